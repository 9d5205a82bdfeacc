"""The throwaway machine of one test: its home, its project, and the programs that run there."""

import json
import socket
import subprocess
from pathlib import Path
from typing import Any

from . import scan
from .terminal import Terminal
from .waiting import PATIENCE

# All of these are in the test's own /tmp, which `isolate` mounts.
HOME = Path("/tmp/home")
PROJECT = Path("/tmp/project")
HARNESS = Path("/tmp/harness")
INSTALLED = HARNESS / "agents/node_modules"

# Made up, and of no shape that masking knows, so that it reaches the store.
PASSWORD = "Plum7Qxharbor-5512Vexotter"


def require_isolation() -> None:
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        raise RuntimeError(f"No agent is started here: the network has {interfaces}, not only lo")
    if f" {HARNESS}/tests " not in Path("/proc/self/mountinfo").read_text():
        raise RuntimeError("No agent is started here: /tmp is not the test's own")


class World:
    def __init__(self) -> None:
        require_isolation()
        self.terminals: list[Terminal] = []
        self.environment = {
            "PATH": f"{HARNESS}/bin:{HARNESS}/agents/node/bin:/usr/bin:/bin",
            "HOME": str(HOME),
            "TMPDIR": str(HOME / "tmp"),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
        }
        (HOME / "tmp").mkdir(parents=True)
        PROJECT.mkdir()
        self.run("git", "init", "-q")

    def run(self, *command: str | Path, exits: int | None = 0, stdin: str = "") -> str:
        """Runs a command in the project and returns its output. `exits=None` takes any status."""
        done = subprocess.run(
            command,
            env=self.environment,
            cwd=PROJECT,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            start_new_session=True,
            check=False,
        )
        if exits not in (None, done.returncode):
            raise AssertionError(
                f"{command} exited {done.returncode}, not {exits}\n{done.stdout}{done.stderr}"
            )
        return done.stdout

    def json(self, *arguments: str, exits: int | None = 0, stdin: str = "") -> Any:
        """Returns the reply of `efface ARGUMENTS --json`."""
        return json.loads(self.run("efface", *arguments, "--json", exits=exits, stdin=stdin))

    def terminal(self, *command: str, columns: int = 80, rows: int = 24) -> Terminal:
        folder = HARNESS / f"terminal-{len(self.terminals)}"
        self.terminals.append(Terminal(command, self.environment, PROJECT, folder, columns, rows))
        return self.terminals[-1]

    def forget(self, *arguments: str, secret: str | None = None, exits: int = 0) -> str:
        """Runs `efface forget` on a terminal, confirms it, and returns all that it showed."""
        terminal = self.terminal("efface", "forget", *arguments)
        if secret is not None:
            terminal.enter_hidden(secret)
        terminal.enter(terminal.wait(r"Type (\d+) to forget:")[1])
        terminal.wait_for_exit(exits)
        return terminal.scrollback()

    def holders(self, secret: str, piece: int = scan.PIECE) -> list[str]:
        """Names each file outside the project that holds `piece` characters of the secret."""
        unpacked_program = HOME / ".cache/copilot/pkg"  # 235 MB
        files = scan.files(HOME.parent, skipped=(PROJECT, HARNESS, unpacked_program))
        return [
            str(file)
            for file in scan.without_copies(files, of=INSTALLED)
            if scan.file_holds(file, secret, piece)
        ]
