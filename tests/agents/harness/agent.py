"""What the stories need of an agent. A new agent is one subclass, added to `AGENTS`."""

import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from .model import Api, Call, Model, Reply, Say
from .terminal import Terminal
from .waiting import wait_for
from .world import HARNESS, INSTALLED, World, require_isolation


def long_output(command: str) -> str:
    """A script that prints so much that an agent shows only its start or its end: `command`'s.

    It stays under 100 kB, since OpenCode may drop all but the last read of a longer output.
    """
    return f"{command}\nseq 15000\n{command}\n"


class Agent(ABC):
    name: ClassVar[str]  # Its command, and its name in `efface setup`.
    program: ClassVar[str]  # A glob under node_modules.
    api: ClassVar[Api]
    quit_command: ClassVar[str]
    late_copies: ClassVar[Sequence[str]] = ()  # Files that its TUI writes replies to in batches.
    # Patterns of its TUI's screen.
    ready: ClassVar[str]
    busy: ClassVar[str]
    pasted: ClassVar[str]  # What stands for a long paste in the input box.
    # Seconds within which it may take an Enter after other keys for a pasted line break.
    enter_after: ClassVar[float] = 0

    def __init__(self, world: World) -> None:
        require_isolation()
        self.world = world
        self.model = Model(self.api, HARNESS / f"{self.name}-requests.jsonl")
        programs = sorted(INSTALLED.glob(self.program))
        if not programs:
            raise RuntimeError(f"EFFACE_AGENTS has no node_modules/{self.program}. Run .ci/agents.")
        (HARNESS / "bin" / self.name).symlink_to(programs[0])
        self.configure()

    @abstractmethod
    def configure(self) -> None:
        """Points it at the mock, trusts the project, and turns telemetry and updates off."""

    def set_up(self, *flags: str) -> None:
        """Runs `efface setup`, and does what that asks of the owner."""
        self.world.run("efface", "setup", self.name, *flags)

    @abstractmethod
    def shell(self, command: str) -> Call:
        """The model's call that runs a command."""

    @abstractmethod
    def read(self, file: Path) -> Call:
        """The model's call that reads a file."""

    @abstractmethod
    def tool(self, name: str, /, **arguments: Any) -> Call:
        """The model's call of one of efface's MCP tools."""

    @abstractmethod
    def run_headless(self, prompt: str, resume: str | None, flags: Sequence[str]) -> str:
        """Runs one turn without the TUI, and returns the session's id."""

    @abstractmethod
    def tui_command(self, resume: str | None) -> list[str]: ...

    @abstractmethod
    def keeps(self, session: str) -> Sequence[str]:
        """A part of the path of each file in which its TUI must have kept a session's prompts."""

    def sessions(self) -> list[str]:
        """The ids of the sessions that efface has captured."""
        return [session["session"] for session in self.world.json("list", "--sessions")["sessions"]]

    def captured(self, session: str) -> list[tuple[str, str]]:
        """The author and the text of each message that efface has of a session."""
        rows = list(map(json.loads, self.world.run("efface", "export").splitlines()))
        ids = [
            row["row"] for row in rows if row.get("type") == "session" and row["name"] == session
        ]
        sources = (row for row in rows if row.get("type") == "source" and row["session"] in ids)
        sources = (row for row in sources if row["kind"] != "action")
        return [(source["author"], source["text"]) for source in sources]

    def wait_for_copies(self, secret: str) -> None:
        """Waits until an open TUI has written the secret to the places that it is slow to fill."""

        def written() -> bool:
            holders = "\n".join(self.world.holders(secret))
            return all(place in holders for place in self.late_copies)

        wait_for(written, f"the secret to reach {self.late_copies}", every=1)

    def wait_for_capture(self, words: str) -> None:
        """Waits until a reply is stored, in an agent whose exit runs no hook that would do it."""
        return

    def wait_until_released(self) -> None:
        """Waits until nothing keeps a session in memory, after every TUI was quit."""
        return

    def ask(
        self, prompt: str, *replies: Reply, resume: str | None = None, flags: Sequence[str] = ()
    ) -> str:
        """Runs one headless turn in which the model gives `replies`. Returns the session's id."""
        self.model.script(*replies or [[Say("Noted.")]])
        session = self.run_headless(prompt, resume, flags)
        if self.model.pending:
            raise AssertionError(f"The turn ended before {self.model.pending}")
        return session

    def open(self, *flags: str, resume: str | None = None, under: Sequence[str] = ()) -> Terminal:
        """Starts the TUI at 80 by 24, as an argument of the command `under` if there is one."""
        tui = self.world.terminal(*under, *self.tui_command(resume), *flags)
        tui.wait(self.ready)
        return tui

    def send(self, tui: Terminal, prompt: str, paste: bool = False) -> None:
        """Types or pastes a prompt, and submits it once the input box has it all."""
        before = tui.screen()
        (tui.paste if paste else tui.type)(prompt)
        ending = r"\s*".join(map(re.escape, "".join(prompt.split())[-20:]))
        pattern = f"{ending}|{self.pasted}" if paste else ending
        wait_for(lambda: tui.screen() != before and tui.shows(pattern), "the prompt to be shown")
        time.sleep(self.enter_after)
        tui.press("Enter")

    def clear_input(self, tui: Terminal) -> None:
        """Empties the input box, if a blocked prompt was put back there."""
        tui.press("C-u")

    def chat(self, tui: Terminal, prompt: str, *replies: Reply, paste: bool = False) -> None:
        """Runs one turn in the TUI. The last reply must end with a `Say` that is new on screen."""
        self.model.script(*replies)
        self.send(tui, prompt, paste)
        self.finish_turn(tui, replies[-1])

    def finish_turn(self, tui: Terminal, reply: Reply) -> None:
        last = reply[-1]
        if not isinstance(last, Say):
            raise TypeError("A turn ends with a Say")
        wait_for(lambda: not self.model.pending, "the agent to ask for every scripted reply")
        tui.wait(r"\s+".join(map(re.escape, last.text.split()[-4:])))
        wait_for(lambda: not tui.shows(self.busy), "the turn to end")

    def quit(self, tui: Terminal) -> None:
        self.send(tui, self.quit_command)
        tui.wait_for_exit()


class FormAgent(Agent):
    """An agent that shows an MCP server's form."""

    @abstractmethod
    def open_form(self, tui: Terminal) -> str:
        """Allows the call of `forget_apply`, and returns the screen that has its form."""

    @abstractmethod
    def submit_form(self, tui: Terminal, answer: str) -> None: ...

    @abstractmethod
    def decline_form(self, tui: Terminal) -> None: ...
