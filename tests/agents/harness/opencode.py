"""OpenCode."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .agent import Agent
from .apis import ChatCompletions
from .model import Call
from .waiting import wait_for


class OpenCode(Agent):
    name = "opencode"
    program = "opencode-linux-x64-baseline/bin/opencode"
    api = ChatCompletions()
    quit_command = "/exit"
    ready = r"ctrl\+p"
    busy = r"esc\s+interrupt"
    pasted = r"\[Pasted ~"

    def configure(self, snapshots: bool = False) -> None:
        """Its snapshots copy the project's files, which efface names but cannot clean."""
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "made-up"},
            "models": {"mock": {"limit": {"context": 128000, "output": 4096}}},
        }
        settings = {
            "model": "mock/mock",
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
            "share": "disabled",
            "autoupdate": False,
            "snapshot": snapshots,
        }
        self.world.environment |= {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
        }

    def shell(self, command: str) -> Call:
        """Lingers until the database has its last line, as unread output is dropped at the exit."""
        stored = "grep -qs end-$$ ~/.local/share/opencode/opencode.db*"
        command = f"trap 'echo end-$$; until {stored}; do sleep 0.1; done' EXIT; {command}"
        return Call("bash", {"command": command, "description": "Runs a command"})

    def read(self, file: Path) -> Call:
        return Call("read", {"filePath": str(file)})

    def tool(self, name: str, /, **arguments: Any) -> Call:
        return Call(f"efface_{name}", arguments)

    def run_headless(self, prompt: str, resume: str | None, flags: Sequence[str]) -> str:
        command = ["opencode", "run", "--format=json", *self.tui_command(resume)[1:], *flags]
        # It puts quotes around an argument that has spaces.
        events = self.world.run(*command, stdin=prompt).splitlines()
        return str(json.loads(events[0])["sessionID"])

    def tui_command(self, resume: str | None) -> list[str]:
        return ["opencode", *([f"--session={resume}"] if resume else [])]

    def wait_for_capture(self, words: str) -> None:
        wait_for(lambda: words in self.world.run("efface", "export"), f"{words!r} to be captured")

    def keeps(self, session: str) -> Sequence[str]:
        return ("opencode.db", "prompt-history.jsonl", "tool-output")
