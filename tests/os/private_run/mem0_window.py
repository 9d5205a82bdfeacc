"""The real mem0 under `efface private run`. EFFACE names the program."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

DIMENSIONS = 64
BEFORE = "The orchard is watered on Mondays"
MARKER = "Zqvkxmwptrhjdbc"


class WordEmbedder:
    """A bag of hashed words: enough to find a sentence again, with no model to fetch."""

    def __init__(self, config: object) -> None:
        self.config = config

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        slots = [zlib.crc32(word.encode()) % DIMENSIONS for word in text.lower().split()]
        return [float(slots.count(slot)) for slot in range(DIMENSIONS)]


def use_mem0(additions: list[str]) -> None:
    """Adds memories, then prints all that mem0 has and what it finds for the marker."""
    from mem0 import Memory
    from mem0.utils.factory import EmbedderFactory

    # The settings accept only the names of mem0's own providers.
    EmbedderFactory.provider_to_class["huggingface"] = "__main__.WordEmbedder"
    vectors = {
        "path": str(Path.home() / ".mem0/vectors"),
        "on_disk": True,
        "embedding_model_dims": DIMENSIONS,
    }
    memory = Memory.from_config(
        {
            "embedder": {"provider": "huggingface"},
            "vector_store": {"provider": "qdrant", "config": vectors},
            "llm": {"provider": "openai", "config": {"api_key": "never used"}},
        }
    )
    for text in additions:
        memory.add(text, user_id="owner", infer=False)
    owner = {"user_id": "owner"}
    replies = {"all": memory.get_all(filters=owner), "found": memory.search(MARKER, filters=owner)}
    print(json.dumps({k: [row["memory"] for row in v["results"]] for k, v in replies.items()}))


class Mem0Window(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ["home", "tmp", "project"]:
            (self.root / name).mkdir()

    def mem0(self, *additions: str, private: bool = False) -> dict[str, list[str]]:
        folders = {"HOME": "home", "TMPDIR": "tmp", "EFFACE_HOME": "store"}
        folders |= {"CLAUDE_CONFIG_DIR": "home/.claude", "CODEX_HOME": "home/.codex"}
        folders |= {f"XDG_{kind}_HOME": f"home/{kind}" for kind in ["CACHE", "CONFIG", "DATA"]}
        env = {name: str(self.root / folder) for name, folder in folders.items()}
        window = [os.environ["EFFACE"], "private", "run", "--"] if private else []
        printed = subprocess.check_output(
            [*window, sys.executable, __file__, *additions],
            env=env | {"MEM0_TELEMETRY": "False"},
            cwd=self.root / "project",
        )
        reply: dict[str, list[str]] = json.loads(printed)
        return reply

    def files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def test_a_memory_added_in_a_window_stays_there(self) -> None:
        self.mem0(BEFORE)
        before = self.files()
        self.assertTrue(any(BEFORE.encode() in contents for contents in before.values()))

        secret = f"Gate code {MARKER}"
        inside = self.mem0(secret, private=True)
        self.assertCountEqual(inside["all"], [BEFORE, secret])
        self.assertEqual(inside["found"][0], secret)

        self.assertEqual(self.files(), before)
        self.assertEqual(self.mem0()["all"], [BEFORE])
        self.assertFalse(any(MARKER.encode() in contents for contents in self.files().values()))

    def test_a_first_use_in_a_window_leaves_no_folder(self) -> None:
        self.assertEqual(self.mem0(MARKER, private=True)["found"], [MARKER])
        self.assertEqual(list((self.root / "home").iterdir()), [])


if __name__ == "__main__":
    use_mem0(sys.argv[1:])
