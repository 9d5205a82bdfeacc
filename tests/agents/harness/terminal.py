"""A program in a tmux window, driven by what its screen shows."""

import os
import re
import subprocess
import termios
from collections.abc import Mapping, Sequence
from pathlib import Path

from .waiting import PATIENCE, wait_for

_SETTINGS = "set -g status off\nset -g history-limit 10000\nset -s escape-time 0\n"
# The window outlives the program, so that its last screen can be read.
# The status comes as its title, which tmux gets only after all that the program printed.
_WRAPPER = r'trap : INT; "$@"; printf "\033]2;exited %d\007" $?; exec sleep infinity'


class Terminal:
    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        cwd: Path,
        folder: Path,
        columns: int,
        rows: int,
    ) -> None:
        self.title = " ".join(command)
        self._environment = environment
        self._folder = folder
        folder.mkdir()
        (folder / "settings").write_text(_SETTINGS)
        variables = [f"{name}={value}" for name, value in environment.items()]
        self._tmux(
            *("-f", str(folder / "settings"), "new-session", "-d", "-c", str(cwd)),
            *("-x", str(columns), "-y", str(rows)),
            *("sh", "-c", _WRAPPER, "sh", "env", "-i", *variables, *command),
        )

    def _tmux(self, *arguments: str, stdin: str = "") -> str:
        return subprocess.run(
            ["tmux", "-u", "-S", self._folder / "socket", *arguments],
            env=self._environment,
            input=stdin,
            stdout=subprocess.PIPE,
            text=True,
            timeout=PATIENCE,
            check=True,
        ).stdout

    def screen(self) -> str:
        """The rows that the window shows now."""
        return self._tmux("capture-pane", "-p").rstrip()

    def scrollback(self) -> str:
        """The screen, after the rows that have scrolled out of it."""
        return self._tmux("capture-pane", "-p", "-S", "-").rstrip()

    def status(self) -> int | None:
        """The program's exit status, once it has ended."""
        ended = re.match(r"exited (\d+)", self._tmux("display-message", "-p", "#{pane_title}"))
        return int(ended[1]) if ended else None

    def shows(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.screen(), re.MULTILINE)

    def wait(self, pattern: str) -> re.Match[str]:
        """Waits until the screen matches. The match's `string` is that screen."""

        def shown() -> re.Match[str] | None:
            status, match = self.status(), self.shows(pattern)
            if not match and status is not None:
                raise AssertionError(f"{self.title} exited {status} before showing {pattern!r}")
            return match

        return wait_for(shown, f"{self.title} to show {pattern!r}")

    def wait_for_exit(self, expected: int = 0) -> None:
        wait_for(lambda: self.status() is not None, f"{self.title} to exit")
        if self.status() != expected:
            raise AssertionError(f"{self.title} exited {self.status()}, not {expected}")

    def press(self, *keys: str) -> None:
        """Sends keys by tmux's names for them, such as `Enter` or `C-c`."""
        self._tmux("send-keys", *keys)

    def press_until(self, key: str, pattern: str) -> re.Match[str]:
        """Repeats a key that the program may ignore at first. One too many must be harmless."""

        def taken() -> re.Match[str] | None:
            if not (match := self.shows(pattern)):
                self.press(key)
            return match

        return wait_for(taken, f"{key} to bring up {pattern!r}", every=1)

    def type(self, text: str) -> None:
        self._tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def paste(self, text: str) -> None:
        self._tmux("load-buffer", "-", stdin=text)
        self._tmux("paste-buffer", "-p", "-d")

    def enter(self, line: str) -> None:
        self.type(line)
        self.press("Enter")

    def enter_hidden(self, line: str) -> None:
        """Answers a prompt for a password, once it is shown and the echo is off."""
        self.wait(r"\S")
        device = self._tmux("display-message", "-p", "#{pane_tty}").strip()
        descriptor = os.open(device, os.O_RDONLY | os.O_NOCTTY)
        try:
            wait_for(lambda: not termios.tcgetattr(descriptor)[3] & termios.ECHO, "echo to be off")
        finally:
            os.close(descriptor)
        self.enter(line)
