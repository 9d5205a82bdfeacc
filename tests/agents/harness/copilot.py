"""GitHub's Copilot CLI."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .agent import FormAgent
from .apis import ChatCompletions
from .model import Call
from .terminal import Terminal
from .world import HOME, PROJECT

_FOLDER = HOME / ".copilot"


class Copilot(FormAgent):
    name = "copilot"
    program = "@github/copilot-linux-*/copilot"
    api = ChatCompletions()
    quit_command = "/exit"
    ready = "/ commands"
    busy = "(?i)esc (to )?(cancel|interrupt)"
    pasted = r"\[(Paste|Saved pasted)"

    def configure(self) -> None:
        self.world.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "made-up-key-for-the-mock",
            "COPILOT_MODEL": "gpt-4.1",
        }
        _FOLDER.mkdir()
        settings = {"trustedFolders": [str(PROJECT)], "banner": "never"}
        (_FOLDER / "config.json").write_text(json.dumps(settings))

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def read(self, file: Path) -> Call:
        return Call("view", {"path": str(file)})

    def tool(self, name: str, /, **arguments: Any) -> Call:
        return Call(f"efface-{name}", arguments)

    def run_headless(self, prompt: str, resume: str | None, flags: Sequence[str]) -> str:
        self.world.run(*self.tui_command(resume), *flags, "-p", prompt)
        transcripts = _FOLDER.glob("session-state/*/events.jsonl")
        return max(transcripts, key=lambda file: file.stat().st_mtime_ns).parent.name

    def tui_command(self, resume: str | None) -> list[str]:
        return ["copilot", *([f"--resume={resume}"] if resume else [])]

    def keeps(self, session: str) -> Sequence[str]:
        own = (f"{session}/events.jsonl", f"{session}/workspace.yaml")
        return (*own, "session-store.db", "command-history-state.json")

    def open_form(self, tui: Terminal) -> str:
        tui.wait("enter accept")
        # Of a message that is taller than the window it shows the end.
        return tui.press_until("PageUp", r"to forget: \d").string

    def submit_form(self, tui: Terminal, answer: str) -> None:
        tui.press_until("PageDown", "enter accept")
        tui.type(answer)
        tui.wait(rf"❯ {answer}\s*$")
        tui.press("Enter")

    def decline_form(self, tui: Terminal) -> None:
        tui.press("C-d")
