"""Runs efface inside real coding agents, against a mock model. See docs/testing.md."""

from .agent import Agent, FormAgent, long_output
from .case import AGENTS, AgentCase
from .claude import Claude
from .codex import Codex
from .gemini import Gemini
from .model import Call, Raw, Say, Think
from .opencode import OpenCode
from .pi import Pi
from .terminal import Terminal
from .waiting import wait_for
from .world import HOME, PASSWORD, PROJECT

__all__ = [
    "AGENTS",
    "HOME",
    "PASSWORD",
    "PROJECT",
    "Agent",
    "AgentCase",
    "Call",
    "Claude",
    "Codex",
    "FormAgent",
    "Gemini",
    "OpenCode",
    "Pi",
    "Raw",
    "Say",
    "Terminal",
    "Think",
    "long_output",
    "wait_for",
]
