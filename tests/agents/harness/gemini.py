"""Gemini CLI, and the wire format that it speaks."""

import base64
import json
import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from .agent import Agent
from .model import EVENT_STREAM, Api, Call, Json, Raw, Reply, Request, Say, Step, Think, pieces
from .terminal import Terminal
from .waiting import wait_for
from .world import HOME


class GenerateContent(Api):
    """Google's Gemini API."""

    path = "/v1beta/models/"
    side_reply = "A summary"

    def serves(self, path: str) -> bool:
        return path.startswith(self.path)

    def is_turn(self, request: Request) -> bool:
        return bool(request.body.get("tools"))

    def news(self, request: Request) -> list[Json]:
        newest_first = reversed(request.body["contents"])
        return list(takewhile(lambda content: content["role"] != "model", newest_first))[::-1]

    def response(self, request: Request, reply: Reply) -> tuple[str, Iterator[str]]:
        if request.path.endswith(":streamGenerateContent"):
            events = self.events(request, reply)
            return EVENT_STREAM, (f"data: {json.dumps(event)}\n\n" for event in events)
        if request.path.endswith(":countTokens"):
            return "application/json", iter([json.dumps({"totalTokens": self._tokens(request)})])
        parts = [part for step in reply for part in self._parts(step)]
        return "application/json", iter([json.dumps(self._last(request, parts))])

    def events(self, request: Request, reply: Reply) -> Iterator[Json]:
        *parts, last = (part for step in reply for part in self._parts(step))
        yield from ({"candidates": [self._candidate([part])]} for part in parts)
        yield self._last(request, [last])

    def _parts(self, step: Step) -> list[Json]:
        match step:
            case Say(text):
                return [{"text": piece} for piece in pieces(text)]
            case Think(text):
                return [{"text": f"**Thinking** {text}", "thought": True}]
            case Call(name, arguments):
                signature = base64.b64encode(os.urandom(144)).decode()
                call = {"name": name, "args": arguments}
                return [{"functionCall": call, "thoughtSignature": signature}]
            case Raw(value):
                return [value]

    def _candidate(self, parts: list[Json]) -> Json:
        return {"content": {"role": "model", "parts": parts}, "index": 0}

    def _last(self, request: Request, parts: list[Json]) -> Json:
        tokens = self._tokens(request)
        return {
            "candidates": [self._candidate(parts) | {"finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": tokens, "totalTokenCount": tokens},
        }

    def _tokens(self, request: Request) -> int:
        """Gemini CLI keeps a compression only if this count would shrink."""
        return len(request.text) // 4


class Gemini(Agent):
    name = "gemini"
    program = "@google/gemini-cli/bundle/gemini.js"
    api = GenerateContent()
    quit_command = "/quit"
    ready = "Type your message"
    busy = "esc to cancel"
    pasted = r"\[Pasted Text"
    enter_after = 1.0

    def configure(self) -> None:
        self.world.environment |= {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": "made-up-key-for-the-mock",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "tools": {"useRipgrep": False},
        }
        (HOME / ".gemini").mkdir()
        (HOME / ".gemini/settings.json").write_text(json.dumps(settings))

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def read(self, file: Path) -> Call:
        return Call("read_file", {"file_path": str(file)})

    def tool(self, name: str, /, **arguments: Any) -> Call:
        return Call(f"mcp_efface_{name}", arguments)

    def run_headless(self, prompt: str, resume: str | None, flags: Sequence[str]) -> str:
        command = [*self.tui_command(resume), *flags, "--output-format=json", "-p", prompt]
        return str(json.loads(self.world.run(*command))["session_id"])

    def tui_command(self, resume: str | None) -> list[str]:
        command = ["gemini", "--model=gemini-2.5-flash", "--yolo"]
        return command + ([f"--resume={resume}"] if resume else [])

    def keeps(self, session: str) -> Sequence[str]:
        return (f"-{session[:8]}.jsonl", "logs.json", f"tool-outputs/session-{session}")

    def open(self, *flags: str, resume: str | None = None, under: Sequence[str] = ()) -> Terminal:
        tui = super().open(*flags, resume=resume, under=under)
        if resume:
            # It takes a prompt before it has loaded the history, whose replies bear this mark.
            tui.wait("^✦")
        return tui

    def send(self, tui: Terminal, prompt: str, paste: bool = False) -> None:
        # A question mark opens the shortcuts until the input box has been drawn with some text.
        if "?" in prompt and not paste:
            tui.type(prompt[0])
            wait_for(lambda: not tui.shows(self.ready), "the first letter to be shown")
            prompt = prompt[1:]
        super().send(tui, prompt, paste)
