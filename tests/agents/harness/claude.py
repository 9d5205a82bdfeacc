"""Claude Code."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .agent import FormAgent
from .apis import Messages
from .model import Call
from .terminal import Terminal
from .world import HOME, PROJECT

_KEY = "made-up-key-for-the-mock"


class Claude(FormAgent):
    name = "claude"
    program = "@anthropic-ai/claude-code-linux-*/claude"
    api = Messages()
    quit_command = "/exit"
    ready = "^❯"
    busy = "esc to interrupt"
    pasted = r"\[Pasted text"
    # Tools that run without asking. The default mode would ask the model to judge each call.
    allowed = "Read,Edit,Bash,mcp__efface"

    def configure(self) -> None:
        self.world.environment |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": _KEY,
            "CLAUDE_CODE_TMPDIR": self.world.environment["TMPDIR"],
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }
        settings = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [_KEY[-20:]], "rejected": []},
            "projects": {str(PROJECT): {"hasTrustDialogAccepted": True}},
        }
        (HOME / ".claude.json").write_text(json.dumps(settings))

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def read(self, file: Path) -> Call:
        return Call("Read", {"file_path": str(file)})

    def tool(self, name: str, /, **arguments: Any) -> Call:
        return Call(f"mcp__efface__{name}", arguments)

    def run_headless(self, prompt: str, resume: str | None, flags: Sequence[str]) -> str:
        command = [*self.tui_command(resume), *flags, "--output-format=json", "-p", prompt]
        return str(json.loads(self.world.run(*command))["session_id"])

    def tui_command(self, resume: str | None) -> list[str]:
        command = ["claude", "--permission-mode=manual"]
        command += [f"--allowedTools={self.allowed}"] if self.allowed else []
        return command + ([f"--resume={resume}"] if resume else [])

    def keeps(self, session: str) -> Sequence[str]:
        return (f"{session}.jsonl", "history.jsonl")

    def open_form(self, tui: Terminal) -> str:
        tui.wait("Do you want")
        # A new dialog may ignore keys. An Enter too many moves from the field to the buttons.
        tui.press_until("Enter", r"(?s)\A(?!.*Do you want)")
        tui.wait("Accept")
        return tui.press_until("Up", "❯ .*Type something").string

    def submit_form(self, tui: Terminal, answer: str) -> None:
        tui.type(answer)
        tui.wait(rf"❯ .*:\s+{answer}\s*$")
        tui.press("Enter")
        tui.wait("❯ Accept")
        tui.press("Enter")

    def decline_form(self, tui: Terminal) -> None:
        tui.press("Down")
        tui.wait("❯ Accept")
        tui.press("Right")
        tui.wait("❯ Decline")
        tui.press("Enter")
