"""pi."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .agent import Agent
from .apis import ChatCompletions
from .model import Call
from .world import HOME


class Pi(Agent):
    name = "pi"
    program = "@earendil-works/pi-coding-agent/dist/bundle/cli.js"
    api = ChatCompletions()
    quit_command = "/quit"
    ready = r"\d%/\d+k"
    busy = "Working"
    pasted = r"\[paste #\d"

    def configure(self) -> None:
        self.world.environment |= {
            "PI_OFFLINE": "1",
            "PI_SKIP_VERSION_CHECK": "1",
            "PI_TELEMETRY": "0",
        }
        provider = {
            "baseUrl": f"{self.model.url}/v1",
            "api": "openai-completions",
            "apiKey": "made-up-key-for-the-mock",
            "models": [{"id": "mock"}],
        }
        folder = HOME / ".pi/agent"
        folder.mkdir(parents=True)
        (folder / "models.json").write_text(json.dumps({"providers": {"mock": provider}}))

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def read(self, file: Path) -> Call:
        return Call("read", {"path": str(file)})

    def tool(self, name: str, /, **arguments: Any) -> Call:
        return Call(f"mcp__efface__{name}", arguments)

    def run_headless(self, prompt: str, resume: str | None, flags: Sequence[str]) -> str:
        events = self.world.run(*self.tui_command(resume), *flags, "--mode", "json", "-p", prompt)
        return str(json.loads(events.split("\n")[0])["id"])

    def tui_command(self, resume: str | None) -> list[str]:
        return ["pi", "--model", "mock/mock", *(["--session", resume] if resume else [])]

    def keeps(self, session: str) -> Sequence[str]:
        return (f"{session}.jsonl", "tmp/pi-bash-")
