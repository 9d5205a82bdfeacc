"""The base class that runs each test once per agent, each time in namespaces of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from .agent import Agent
from .claude import Claude
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .opencode import OpenCode
from .pi import Pi
from .waiting import PATIENCE
from .world import World

AGENTS: Sequence[type[Agent]] = (
    Claude,
    Codex,
    Copilot,
    Gemini,
    OpenCode,
    Pi,
)
_ISOLATED = "EFFACE_ISOLATED"


class AgentCase(unittest.TestCase):
    """Turns `test_x(self, agent)` into `test_x_in_claude`, `test_x_in_codex` and so on.

    Each starts itself again in a new process under `isolate`, where it gets a configured agent in
    which efface is not yet set up. `setUp` would run on both sides, so tests do without it.
    """

    agents: ClassVar[Sequence[type[Agent]]] = (Claude, Codex)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, story in list(vars(cls).items()):
            if name.startswith("test_"):
                delattr(cls, name)
                for kind in cls.agents:
                    setattr(cls, f"{name}_in_{kind.name}", _test(story, kind))


def _test(story: Callable[[Any, Agent], None], kind: type[Agent]) -> Callable[[AgentCase], None]:
    def test(case: AgentCase) -> None:
        if _ISOLATED not in os.environ:
            return _run_isolated(case)
        world = World()
        try:
            story(case, kind(world))
        except Exception as error:
            for terminal in world.terminals:
                error.add_note(f"\n--- {terminal.title}\n{terminal.screen()}")
            raise

    return test


def _run_isolated(case: AgentCase) -> None:
    folder = Path(tempfile.mkdtemp(prefix="efface-agents-"))
    try:
        (folder / "harness/bin").mkdir(parents=True)
        shutil.copy(os.environ["EFFACE"], folder / "harness/bin/efface")
        isolate = Path(__file__).with_name("isolate")
        agents = Path(os.environ["EFFACE_AGENTS"]).resolve()
        done = subprocess.run(
            [isolate, folder, agents, sys.executable, "-B", "-m", "unittest", case.id()],
            env={
                "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
                "LANG": "C.UTF-8",
                "EFFACE_PATIENCE": str(PATIENCE),
                _ISOLATED: "1",
            },
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            timeout=10 * PATIENCE,
            check=False,
        )
    finally:
        if os.environ.get("EFFACE_KEEP"):
            print(f"Kept {folder}", file=sys.stderr)
        else:
            shutil.rmtree(folder)
    if done.returncode != 0:
        case.fail(f"\n{done.stderr}")
