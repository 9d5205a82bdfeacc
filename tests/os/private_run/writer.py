"""Writes a marker into a folder in every way that Python has, and reads each one back."""

import mmap
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path


def write(folder: Path, marker: str) -> None:
    with open(folder / "old.txt", "a") as file:
        file.write(marker)
    (folder / "text").write_text(marker)
    with (folder / "opened").open("w") as file:
        file.write(marker)
    raw = os.open(folder / "raw", os.O_WRONLY | os.O_CREAT)
    os.write(raw, marker.encode())
    os.close(raw)
    subprocess.run(["sh", "-c", 'echo "$0" > child', marker], cwd=folder, check=True)
    (folder / "draft").write_text(marker)
    (folder / "draft").replace(folder / "replaced.txt")
    with open(folder / "mapped.bin", "r+b") as binary, mmap.mmap(binary.fileno(), 0) as mapped:
        mapped[: len(marker)] = marker.encode()
    database = sqlite3.connect(folder / "notes.db")
    database.execute("PRAGMA journal_mode = WAL")
    with database:
        database.execute("INSERT INTO notes VALUES (?)", (marker,))
    database.close()
    if (folder / "tree").exists():
        shutil.rmtree(folder / "tree")
    (folder / "old.txt").chmod(0o600)


def read_back(folder: Path, marker: str) -> None:
    for name in ["old.txt", "text", "opened", "raw", "child", "replaced.txt", "mapped.bin"]:
        assert marker.encode() in (folder / name).read_bytes(), name
    assert (folder / "old.txt").read_text().startswith("before")
    notes = sqlite3.connect(folder / "notes.db").execute("SELECT * FROM notes").fetchall()
    assert ("before",) in notes and (marker,) in notes


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])
    read_back(Path(sys.argv[1]), sys.argv[2])
    print("read back", sys.argv[2])
