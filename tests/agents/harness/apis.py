"""The wire formats that the mock model speaks."""

import base64
import json
import os
from collections.abc import Iterator
from itertools import chain, takewhile
from uuid import uuid4

from .model import EVENT_STREAM, Api, Call, Json, Raw, Reply, Request, Say, Step, Think, pieces


class Messages(Api):
    """Anthropic's Messages API."""

    path = "/v1/messages"
    side_reply = "A title"

    def is_turn(self, request: Request) -> bool:
        return bool(request.body.get("tools"))

    def news(self, request: Request) -> list[Json]:
        newest_first = reversed(request.body["messages"])
        return list(takewhile(lambda message: message["role"] != "assistant", newest_first))[::-1]

    def events(self, request: Request, reply: Reply) -> Iterator[Json]:
        usage = {"input_tokens": 100, "output_tokens": 10}
        message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant"}
        rest = {"model": request.body["model"], "content": [], "usage": usage}
        yield {"type": "message_start", "message": message | rest}
        for index, step in enumerate(reply):
            block, deltas = self._block(step)
            yield {"type": "content_block_start", "index": index, "content_block": block}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        reason = "tool_use" if isinstance(reply[-1], Call) else "end_turn"
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}

    def _block(self, step: Step) -> tuple[Json, list[Json]]:
        match step:
            case Say(text):
                deltas = [{"type": "text_delta", "text": piece} for piece in pieces(text)]
                return {"type": "text", "text": ""}, deltas
            case Think(text):
                signature = base64.b64encode(os.urandom(144)).decode()
                return {"type": "thinking", "thinking": "", "signature": ""}, [
                    {"type": "thinking_delta", "thinking": text},
                    {"type": "signature_delta", "signature": signature},
                ]
            case Call(name, arguments):
                block = {"type": "tool_use", "id": f"toolu_{uuid4().hex[:24]}", "name": name}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
                return {**block, "input": {}}, [delta]
            case Raw(value):
                return value, []


class Responses(Api):
    """OpenAI's Responses API."""

    path = "/v1/responses"
    side_reply = '{"title": "A title"}'

    def is_turn(self, request: Request) -> bool:
        return '"thread_title"' not in request.headers.get("x-codex-turn-metadata", "")

    def news(self, request: Request) -> list[Json]:
        def is_input(item: Json) -> bool:
            return item.get("role") != "assistant" and not item.get("type", "").endswith("_call")

        return list(takewhile(is_input, reversed(request.body["input"])))[::-1]

    def events(self, request: Request, reply: Reply) -> Iterator[Json]:
        response = {"id": f"resp_{uuid4().hex}"}
        yield {"type": "response.created", "response": response}
        for step in reply:
            item = self._item(step)
            if isinstance(step, Say):
                yield {"type": "response.output_item.added", "item": item | {"content": []}}
                delta = {"type": "response.output_text.delta", "item_id": item["id"]}
                yield from (delta | {"delta": piece} for piece in pieces(step.text))
            yield {"type": "response.output_item.done", "item": item}
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        yield {"type": "response.completed", "response": {**response, "usage": usage}}

    def _item(self, step: Step) -> Json:
        key = uuid4().hex
        match step:
            case Say(text):
                message = {"type": "message", "id": f"msg_{key}", "role": "assistant"}
                return {**message, "content": [{"type": "output_text", "text": text}]}
            case Think(text):
                sealed = "gAAAAAB" + base64.urlsafe_b64encode(os.urandom(300)).decode()
                summary = [{"type": "summary_text", "text": text}] if text else []
                reasoning = {"type": "reasoning", "id": f"rs_{key}", "encrypted_content": sealed}
                return {**reasoning, "summary": summary}
            case Call(name, arguments, namespace):
                call = {"call_id": f"call_{key}", "name": name}
                if namespace:
                    call["namespace"] = namespace
                if isinstance(arguments, str):
                    return call | {
                        "type": "custom_tool_call",
                        "id": f"ctc_{key}",
                        "input": arguments,
                    }
                encoded = json.dumps(arguments)
                return call | {"type": "function_call", "id": f"fc_{key}", "arguments": encoded}
            case Raw(value):
                return value


class ChatCompletions(Api):
    """OpenAI's Chat Completions API. Its reasoning is plain text."""

    path = "/v1/chat/completions"
    side_reply = "A title"

    def is_turn(self, request: Request) -> bool:
        return bool(request.body.get("tools"))

    def news(self, request: Request) -> list[Json]:
        newest_first = reversed(request.body["messages"])
        return list(takewhile(lambda message: message["role"] != "assistant", newest_first))[::-1]

    def response(self, request: Request, reply: Reply) -> tuple[str, Iterator[str]]:
        if request.body.get("stream"):
            chunks = chain(map(json.dumps, self.events(request, reply)), ["[DONE]"])
            return EVENT_STREAM, (f"data: {chunk}\n\n" for chunk in chunks)
        said = "".join(step.text for step in reply if isinstance(step, Say))
        message: Json = {"role": "assistant", "content": said}
        if calls := [self._call(step) for step in reply if isinstance(step, Call)]:
            message["tool_calls"] = calls
        whole = self._frame(request, "chat.completion", {"message": message} | self._end(reply))
        return "application/json", iter([json.dumps(whole | self._usage())])

    def events(self, request: Request, reply: Reply) -> Iterator[Json]:
        chunk = self._frame(request, "chat.completion.chunk", {})
        for delta in self._deltas(reply):
            choice = {"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": None}
            yield chunk | {"choices": [choice]}
        yield chunk | {"choices": [{"index": 0, "delta": {}} | self._end(reply)]} | self._usage()

    def _deltas(self, reply: Reply) -> Iterator[Json]:
        calls = 0
        for step in reply:
            match step:
                case Say(text):
                    yield from ({"content": piece} for piece in pieces(text))
                case Think(text):
                    yield from ({"reasoning_content": piece} for piece in pieces(text))
                case Call():
                    yield {"tool_calls": [{"index": calls} | self._call(step)]}
                    calls += 1
                case Raw(value):
                    yield value

    def _call(self, call: Call) -> Json:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        return {"id": f"call_{uuid4().hex[:24]}", "type": "function", "function": function}

    def _frame(self, request: Request, kind: str, choice: Json) -> Json:
        head = {"id": f"chatcmpl-{uuid4().hex}", "object": kind, "created": 1}
        return head | {"model": request.body["model"], "choices": [{"index": 0} | choice]}

    def _end(self, reply: Reply) -> Json:
        return {"finish_reason": "tool_calls" if isinstance(reply[-1], Call) else "stop"}

    def _usage(self) -> Json:
        return {"usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}}
