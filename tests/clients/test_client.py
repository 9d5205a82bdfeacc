"""The official Python client searches, previews and forgets. EFFACE names the program."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.client.session import ClientRequestContext
from mcp.types import ElicitRequestParams, ElicitResult

PROGRAM = os.environ["EFFACE"]
SECRET = "Zq7vkx4mwp9trhjd"
FOLDERS = ["HOME", "TMPDIR", "EFFACE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_RUNTIME_DIR"]
FOLDERS += [f"XDG_{kind}_HOME" for kind in ("CACHE", "CONFIG", "DATA", "STATE")]


class Forgetting(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        env = {name: str(root / name) for name in FOLDERS}
        line = json.dumps({"id": "a", "text": f"The shed code is {SECRET}."}) + "\n"
        command = [PROGRAM, "import", "-"]
        subprocess.run(command, cwd=root, env=env, input=line.encode(), check=True)
        self.store = root / "EFFACE_HOME"
        self.server = StdioServerParameters(command=PROGRAM, args=["mcp"], cwd=root, env=env)

    def is_stored(self) -> bool:
        return any(SECRET.encode() in file.read_bytes() for file in self.store.iterdir())

    async def test_with_a_handshake(self) -> None:
        await self.forget("legacy", "2025-11-25")

    async def test_stateless(self) -> None:
        await self.forget("auto", "2026-07-28")

    async def forget(self, mode: str, version: str) -> None:
        answers = [
            ElicitResult(action="decline"),
            ElicitResult(action="accept", content={"confirm": "1"}),
        ]

        async def owner(context: ClientRequestContext, params: ElicitRequestParams) -> ElicitResult:
            self.assertRegex(params.message, r"(?s)s1 .*Type 1 to forget$")
            return answers.pop(0)

        async with Client(self.server, elicitation_callback=owner, mode=mode) as client:

            async def call(tool: str, **arguments: object) -> str:
                return (await client.call_tool(tool, arguments)).model_dump_json()

            self.assertEqual(client.protocol_version, version)
            self.assertIn("forget_apply", [tool.name for tool in (await client.list_tools()).tools])
            self.assertIn("s1 ", await call("search", query="shed", no_text=True))
            self.assertIn("1 source erased", await call("forget_preview", sources=["s1"]))
            self.assertIn("form was declined", await call("forget_apply", sources=["s1"]))
            self.assertTrue(self.is_stored())
            self.assertIn("Forgotten: 1 source", await call("forget_apply", sources=["s1"]))
            self.assertFalse(self.is_stored())
            self.assertIn("Nothing matches", await call("search", query="shed"))
