"""A loopback stand-in for Anthropic's `POST /v1/messages`, which plays a script and records each request."""

import json
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Block = dict[str, Any]


def say(text: str) -> Block:
    """A turn in which the model answers."""
    return {"type": "text", "text": text}


def call(tool: str, **arguments: Any) -> Block:
    """A turn in which the model calls a tool."""
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": tool, "input": arguments}


class Model(ThreadingHTTPServer):
    def __init__(self, script: list[Block]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = list(script)
        self.requests: list[dict[str, Any]] = []

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    def answer(self, request: dict[str, Any]) -> Block:
        # The host's side errands, such as naming a session, offer no tools and must not use up a turn.
        if not request.get("tools"):
            return say("Done.")
        self.requests.append(request)
        return self.script.pop(0) if self.script else say("Done.")


@contextmanager
def playing(script: list[Block]) -> Iterator[Model]:
    with Model(script) as model:
        threading.Thread(target=model.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        request = json.loads(body)
        turn = self.server.answer(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in _stream(turn, request["model"]):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Keep stderr for the host's own messages."""


def _stream(turn: Block, model: str) -> list[dict[str, Any]]:
    if turn["type"] == "text":
        opening, reason = say(""), "end_turn"
        delta = {"type": "text_delta", "text": turn["text"]}
    else:
        opening, reason = turn | {"input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]
