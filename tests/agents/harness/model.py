"""A scripted model on loopback, which keeps every request that it gets."""

import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from . import scan

Json = dict[str, Any]
EVENT_STREAM = "text/event-stream"


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Think:
    """Reasoning that is signed or encrypted, as the provider's own would be."""

    text: str = ""


@dataclass(frozen=True)
class Call:
    """A tool call. A string for `arguments` makes it a call of a free-form tool."""

    name: str
    arguments: Json | str
    namespace: str | None = None


@dataclass(frozen=True)
class Raw:
    """A block or an item in the API's own shape."""

    value: Json


Step = Say | Think | Call | Raw
Reply = Sequence[Step]


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]
    text: str

    @property
    def body(self) -> Json:
        body: Json = json.loads(self.text)
        return body


class Api(ABC):
    """One provider's wire format."""

    path: str
    side_reply: str

    @abstractmethod
    def is_turn(self, request: Request) -> bool:
        """False for a side call, such as the one for a session's title."""

    @abstractmethod
    def news(self, request: Request) -> list[Json]:
        """What follows the model's last reply."""

    @abstractmethod
    def events(self, request: Request, reply: Reply) -> Iterator[Json]:
        """The reply as server-sent events."""

    def serves(self, path: str) -> bool:
        return path == self.path

    def response(self, request: Request, reply: Reply) -> tuple[str, Iterator[str]]:
        """The content type and the parts of the body."""
        events = self.events(request, reply)
        return EVENT_STREAM, (f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events)


def pieces(text: str) -> list[str]:
    """Splits a reply as tokens would. Each piece is too short for the scan to find by itself."""
    return [text[start : start + 5] for start in range(0, len(text), 5)]


class Model(ThreadingHTTPServer):
    def __init__(self, api: Api, log: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api = api
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self.pending: list[tuple[str, Reply]] = []
        self._log = log
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def script(self, *replies: Reply, when: str = "") -> None:
        """Queues replies. Each answers one request: the next that has `when` in its news."""
        with self._lock:
            self.pending += [(when, reply) for reply in replies]

    def turns(self) -> list[Request]:
        return [request for request in self.requests if self._is_turn(request)]

    def news(self) -> str:
        """The prompt or tool result that the model was last sent, as JSON."""
        return json.dumps(self.api.news(self.turns()[-1]))

    def was_sent(self, secret: str, since: int = 0) -> bool:
        """Whether a request from the `since`th on, side calls included, has a piece of it."""
        sent = (f"{request.headers}{request.text}" for request in self.requests[since:])
        return any(scan.holds(text.encode(), secret) for text in sent)

    def answer(self, request: Request) -> Reply:
        with self._lock:
            self.requests.append(request)
            with self._log.open("a") as log:
                print(json.dumps(vars(request)), file=log)
            if not self._is_turn(request):
                return [Say(self.api.side_reply)]
            news = json.dumps(self.api.news(request))
            for index, (when, reply) in enumerate(self.pending):
                if when in news:
                    del self.pending[index]
                    return reply
            return [Say("No reply was scripted.")]

    def _is_turn(self, request: Request) -> bool:
        return self.api.serves(request.path) and self.api.is_turn(request)


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        text = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path.partition("?")[0], headers, text)
        reply = self.server.answer(request)
        if not self.server.api.serves(request.path):
            return self.send_error(404)
        with suppress(ConnectionError):  # The agent gave up on the request.
            kind, parts = self.server.api.response(request, reply)
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            for part in parts:
                self.wfile.write(part.encode())

    do_GET = do_POST
