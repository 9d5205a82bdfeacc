"""The harness itself: the scan finds what it claims to, and no agent starts outside isolation."""

import gzip
import json
import sqlite3
import subprocess
import tempfile
import unittest
import zlib
from contextlib import closing
from pathlib import Path
from unittest import mock

from harness import PASSWORD, scan
from harness.model import pieces
from harness.world import World

LINE = f"the login is {PASSWORD} today"


class Scan(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def database(self, rows):
        file = self.folder / "log.sqlite"
        connection = self.enterContext(closing(sqlite3.connect(file, isolation_level=None)))
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE log (body)")
        connection.executemany("INSERT INTO log VALUES (?)", [(row,) for row in rows])
        return file, connection

    def test_finds_each_form_and_only_where_it_is(self):
        def escaped(text):
            return "".join(f"\\u{ord(character):04x}" for character in text)

        def zstd(data):
            return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout

        forms = {
            "raw": str.encode,
            "other case": lambda text: text.upper().encode(),
            "a long piece": lambda text: text[17:27].encode(),
            "UTF-16": lambda text: text.encode("utf-16"),
            "escaped": lambda text: escaped(text).encode(),
            "escaped twice": lambda text: json.dumps(escaped(text)).encode(),
            "gzip": lambda text: gzip.compress(b"first") + gzip.compress(escaped(text).encode()),
            "zlib": lambda text: zlib.compress(escaped(text).encode()),
            "zstd": lambda text: zstd(escaped(text).encode()),
        }
        for name, encode in forms.items():
            with self.subTest(name):
                self.assertTrue(scan.holds(encode(LINE), PASSWORD))
                self.assertFalse(scan.holds(encode(LINE.replace(PASSWORD, "_" * 26)), PASSWORD))

    def test_unpacks_a_cell_that_is_only_in_the_wal(self):
        file, _ = self.database([gzip.compress(LINE.encode())])
        self.assertFalse(scan.holds(file.read_bytes(), PASSWORD))
        self.assertTrue(scan.file_holds(file, PASSWORD))

    def test_joins_streamed_pieces_even_after_their_rows_were_deleted(self):
        file, connection = self.database(f'push_delta: "{piece}"' for piece in pieces(LINE))
        self.assertTrue(scan.file_holds(file, PASSWORD))
        connection.execute("DELETE FROM log")
        wal = Path(f"{file}-wal")
        self.assertNotIn(PASSWORD[: scan.PIECE].encode(), wal.read_bytes())
        self.assertTrue(scan.file_holds(wal, PASSWORD))

    def test_leaves_out_only_exact_copies_of_installed_files(self):
        for name, text in (("installed", "program"), ("same", "program"), ("changed", LINE)):
            (self.folder / name).mkdir()
            (self.folder / name / "agent").write_text(text)
        installed = self.folder / "installed"
        scanned = scan.without_copies(scan.files(self.folder, [installed]), of=installed)
        self.assertEqual(list(scanned), [self.folder / "changed/agent"])


class Isolation(unittest.TestCase):
    def test_refuses_another_interface(self):
        with mock.patch("socket.if_nameindex", return_value=[(1, "lo"), (2, "eth0")]):
            self.assertRaisesRegex(RuntimeError, "eth0", World)

    def test_refuses_a_shared_tmp(self):
        with mock.patch("socket.if_nameindex", return_value=[(1, "lo")]):
            self.assertRaisesRegex(RuntimeError, "/tmp", World)
