"""Looks for a secret in files and requests. It shares no code with efface, whose work it judges."""

import filecmp
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

# This many consecutive characters of a secret count as a copy of it.
PIECE = 10

_ESCAPE = re.compile(rb"\\+u([0-9a-fA-F]{4})|\\+([\"/nrt])")
_CONTROLS = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}
# How Codex logs each streamed piece of a reply.
_STREAMED = re.compile(rb'push_delta: "((?:[^"\\]|\\.)*)"')


def files(root: Path, skipped: Collection[Path] = ()) -> Iterator[Path]:
    """Every regular file under `root`. Links are not followed."""
    with suppress(FileNotFoundError):  # A running agent deletes its temporary folders.
        for path in sorted(root.iterdir()):
            if path in skipped or path.is_symlink():
                continue
            if path.is_dir():
                yield from files(path, skipped)
            elif path.is_file():
                yield path


def without_copies(paths: Iterable[Path], of: Path) -> Iterator[Path]:
    """Leaves out exact copies of installed files: Codex puts 400 MB of them in the home."""
    installed = _by_name(of)
    for path in paths:
        with suppress(FileNotFoundError):
            if path.name not in installed or not filecmp.cmp(path, installed[path.name]):
                yield path


@cache
def _by_name(root: Path) -> dict[str, Path]:
    return {file.name: file for file in files(root)}


def file_holds(file: Path, secret: str, piece: int = PIECE) -> bool:
    try:
        data = file.read_bytes()
    except FileNotFoundError:
        return False
    if holds(data, secret, piece):
        return True
    if not data.startswith(b"SQLite format 3\0"):
        return False
    while True:
        before = _written(file)
        try:
            return any(holds(cell, secret, piece) for cell in _cells(file))
        except sqlite3.DatabaseError:
            # A copy that was made during a write can be torn.
            if _written(file) == before:
                raise


def _written(database: Path) -> list[int]:
    times = []
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError):
            times.append(os.stat(f"{database}{suffix}").st_mtime_ns)
    return times


def holds(data: bytes, secret: str, piece: int = PIECE) -> bool:
    """Whether any reading of `data` has `piece` characters of the secret, in any letter case."""
    starts = range(max(len(secret) - piece, 0) + 1)
    parts = [secret[start : start + piece] for start in starts]
    needles = [part.encode(codec).lower() for part in parts for codec in ("utf-8", "utf-16-le")]
    return any(needle in view for view in map(bytes.lower, _views(data)) for needle in needles)


def _views(data: bytes) -> Iterator[bytes]:
    yield data
    if b"\\" in data:
        yield _ESCAPE.sub(_unescaped, data)
    if pieces := _STREAMED.findall(data):
        yield from _views(b"".join(pieces))
        # SQLite fills a page from its end.
        yield from _views(b"".join(reversed(pieces)))
    if unpacked := _unpacked(data):
        yield from _views(unpacked)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    """Undoes a JSON escape at any depth of nesting."""
    if escape[1]:
        return chr(int(escape[1], 16)).encode(errors="replace")
    return _CONTROLS.get(escape[2], escape[2])


def _unpacked(data: bytes) -> bytes:
    if data.startswith(b"\x28\xb5\x2f\xfd"):
        return subprocess.run(["zstd", "-dc"], input=data, capture_output=True, check=False).stdout
    unpacked = b""
    with suppress(zlib.error):  # Neither gzip nor zlib, or the end of their members.
        while data:
            member = zlib.decompressobj(wbits=32 + zlib.MAX_WBITS)
            unpacked += member.decompress(data)
            data = member.unused_data
    return unpacked


def _cells(database: Path) -> Iterator[bytes]:
    """Each blob, and each column's texts in the order of their rows.

    Reads a copy, since opening the database could checkpoint its WAL and so change the evidence.
    """
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{database}{suffix}", os.path.join(folder, f"copy{suffix}"))
        with closing(sqlite3.connect(os.path.join(folder, "copy"))) as connection:
            connection.text_factory = lambda text: text.decode(errors="replace")
            # A virtual table has no pages, and keeps its content in ordinary tables.
            tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
            for (table,) in connection.execute(tables).fetchall():
                for column in zip(*connection.execute(f'SELECT * FROM "{table}"'), strict=True):
                    yield "".join(cell for cell in column if isinstance(cell, str)).encode()
                    yield from (cell for cell in column if isinstance(cell, bytes))
