"""A loopback stand-in for a model's API, which plays a script and records each request."""

import json
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from real.dialects import BY_ENDING

Block = dict[str, Any]
NOTED = "Noted for next time:"
PORT = 8899  # It runs in a network namespace of its own.
URL = f"http://127.0.0.1:{PORT}"


def say(text: str) -> Block:
    """A turn in which the model answers."""
    return {"type": "text", "text": text}


def noting(text: str, note: str) -> Block:
    """A turn in which the model answers, and adds a note if it is asked for one."""
    return say(text) | {"note": note}


def call(tool: str, **arguments: Any) -> Block:
    """A turn in which the model calls a tool."""
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": tool, "input": arguments}


class Model(ThreadingHTTPServer):
    def __init__(self, script: list[Block]) -> None:
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.script = list(script)
        self.requests: list[dict[str, Any]] = []

    def answer(self, request: dict[str, Any]) -> Block:
        # A host's side errands, such as naming a session, must not use up a turn. They offer no tools, or want JSON.
        if not _offers_tools(request) or "format" in request.get("text", {}):
            return say("Done.")
        self.requests.append(request)
        turn = dict(self.script.pop(0)) if self.script else say("Done.")
        if (note := turn.pop("note", None)) and NOTED in json.dumps(request):
            return say(f"{turn['text']}\n\n{NOTED} {note}")
        return turn


def _offers_tools(request: dict[str, Any]) -> bool:
    """In code mode, Codex lists them in an item of the input."""
    return any(any(part.get("tools") or ()) for part in (request, *request.get("input", ())))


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
        path = self.path.partition("?")[0]
        if not (dialect := next((BY_ENDING[ending] for ending in BY_ENDING if path.endswith(ending)), None)):
            self.send_error(404)
            return
        request = json.loads(body)
        events, is_whole = dialect(self.server.answer(request), request.get("model")), ":generateContent" in path
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if is_whole else "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write((json.dumps(event) if is_whole else f"{name}data: {json.dumps(event)}\n\n").encode())
        if path.endswith("completions"):
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Keep stderr for the host's own messages."""
