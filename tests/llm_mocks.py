"""A loopback server that speaks OpenAI's chat completions, Anthropic's messages and Bedrock's Converse.

    with LlmServer({"memories": []}, RATE_LIMIT) as server:
        environment = server.environment("anthropic")

Each valid request plays the next behaviour: a JSON value, a `Says`, `Raw` or `Stall`, or a function from the request's
text to any of those. When the queue is empty it plays `server.default`, which starts as an HTTP 500.
"""

import json
import os
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import Any, Self
from urllib.parse import unquote, urlsplit

PROVIDERS = ("openai", "anthropic", "bedrock")
KEY = "mock-key-4f9a"
MODEL = "mock.model-v1:0"
INPUT_TOKENS, OUTPUT_TOKENS = 100, 20
TOKENS = INPUT_TOKENS + OUTPUT_TOKENS


@dataclass(frozen=True)
class Says:
    """The model's exact text, and why it stopped: finished, cut off, refused or filtered."""

    text: str
    ending: str = "finished"
    usage: bool = True


@dataclass(frozen=True)
class Raw:
    """An HTTP reply. With no body, it is the provider's own form of error, and echoes the key and the prompt."""

    status: int
    body: bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Stall:
    """Sends its start, and then its drop again and again until either side closes. With no drop, it hangs up."""

    start: bytes = b""
    drop: bytes | None = b""


CUT_OFF = Says('{"memories": [{"text": "whole"}, {"text": "ha', "cut off")
REFUSAL = Says("I cannot help with that.", "refused")
FILTERED = Says("", "filtered")
RATE_LIMIT = Raw(429, headers={"Retry-After": "0"})
GARBAGE = Raw(200, b"<html>\xff not JSON")
OVERSIZED = Raw(200, b" " * 5 * 2**20)
HANG = Stall()
HANG_UP = Stall(drop=None)
DRIP = Stall(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n", b" ")
DRIP_HEADERS = Stall(b"HTTP/1.1 200 OK\r\nX-Slow: ", b"x")


@dataclass
class Received:
    """`problem` says why the request was rejected, if it was."""

    provider: str
    path: str
    headers: dict[str, str]
    body: Any = None
    instructions: str = ""
    text: str = ""
    problem: str = ""


class LlmServer:
    def __init__(self, *behaviours: object, key: str | None = KEY) -> None:
        """With `key=None` it asks for no key, like a local server."""
        self.key = key
        self.requests: list[Received] = []
        self.default: object = Raw(500)
        self.closing = Event()
        self._queue = deque(behaviours)

    def __enter__(self) -> Self:
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), lambda *arguments: _Handler(self, *arguments))
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def queue(self, *behaviours: object) -> None:
        self._queue.extend(behaviours)

    def environment(self, provider: str) -> dict[str, str]:
        """The variables that point Dormouse at this server. The key must reach `os.environ`, not only the settings."""
        shared = {
            "DORMOUSE_LLM_PROVIDER": provider,
            "DORMOUSE_LLM_MODEL": MODEL,
            "DORMOUSE_LLM_URL": self.url + ("/v1" if provider == "openai" else ""),
        }
        if provider != "bedrock":
            return shared | ({"DORMOUSE_LLM_KEY_VARIABLE": "MOCK_KEY", "MOCK_KEY": self.key} if self.key else {})
        return shared | {
            "DORMOUSE_LLM_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": self.key or KEY,
            "AWS_SECRET_ACCESS_KEY": "mock-secret",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "BOTO_CONFIG": os.devnull,
        }

    def respond(self, path: str, headers: dict[str, str], data: bytes) -> Raw | Stall:
        provider = next((name for name, route in _ROUTES.items() if re.fullmatch(route, urlsplit(path).path)), "")
        request = Received(provider, unquote(path), headers)
        self.requests.append(request)
        if status := self._rejection(request, data):
            return Raw(status, _error(provider, status, request.problem))
        behaviour = self._queue.popleft() if self._queue else self.default
        return _play(behaviour(request.text) if callable(behaviour) else behaviour, request)

    def _rejection(self, request: Received, data: bytes) -> int | None:
        if not request.provider:
            request.problem = "unknown path"
            return 404
        if self.key and _presented_key(request) != self.key:
            request.problem = "wrong key"
            return 403 if request.provider == "bedrock" else 401
        try:
            _need(request.headers["content-type"] == "application/json", "content type")
            request.body = json.loads(data)
            json.dumps(request.body, ensure_ascii=False).encode()  # Providers reject lone surrogates.
            request.instructions, request.text = _READERS[request.provider](request.body, request.headers)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            request.problem = repr(error)
            return 400
        return None


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, owner: LlmServer, *arguments: Any) -> None:
        self.owner = owner
        super().__init__(*arguments)

    def do_POST(self) -> None:
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.owner.respond(self.path, {name.lower(): value for name, value in self.headers.items()}, data)
        with suppress(OSError):
            self._stall(reply) if isinstance(reply, Stall) else self._send(reply)

    def log_message(self, *_: Any) -> None:
        pass

    def _send(self, reply: Raw) -> None:
        self.send_response(reply.status)
        usual = {"Content-Type": "application/json", "Content-Length": str(len(reply.body))}
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def _stall(self, reply: Stall) -> None:
        self.wfile.write(reply.start)
        while reply.drop is not None and not self.owner.closing.wait(0.05):
            self.wfile.write(reply.drop)


def _play(behaviour: object, request: Received) -> Raw | Stall:
    if isinstance(behaviour, Raw) and behaviour.body is None:
        echo = f"{_presented_key(request)}: {request.text}"
        return Raw(behaviour.status, _error(request.provider, behaviour.status, echo), behaviour.headers)
    if isinstance(behaviour, Raw | Stall):
        return behaviour
    says = behaviour if isinstance(behaviour, Says) else Says(json.dumps(behaviour))
    body = _WRITERS[request.provider](says)
    return Raw(200, json.dumps({name: part for name, part in body.items() if says.usage or name != "usage"}).encode())


def _presented_key(request: Received) -> str:
    if request.provider == "anthropic" and "x-api-key" in request.headers:
        return request.headers["x-api-key"]
    authorization = request.headers.get("authorization", "")
    signed = re.match(r"AWS4-HMAC-SHA256 Credential=([^/]+)/\d{8}/[\w-]+/bedrock/aws4_request, ", authorization)
    if signed and request.provider == "bedrock":
        return signed[1]
    return authorization[7:] if authorization.startswith("Bearer ") else ""


def _need(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"invalid {what}")


def _need_only(body: dict[str, Any], names: str) -> None:
    _need(body.keys() <= set(names.split()), f"field among {sorted(body)}")


def _need_limit(limit: object) -> None:
    _need(isinstance(limit, int) and limit > 0, "token limit")


def _schemas(schema: dict[str, Any]) -> list[dict[str, Any]]:
    parts = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", [])]
    parts += [schema["items"]] if "items" in schema else []
    return [schema, *(inner for part in parts for inner in _schemas(part))]


def _read_openai(body: Any, _: dict[str, str]) -> tuple[str, str]:
    _need_only(body, "model messages response_format max_tokens max_completion_tokens temperature store stream")
    _need(not (re.match(r"o\d|gpt-5", body["model"]) and "max_tokens" in body), "max_tokens for this model")
    _need(not ("max_tokens" in body and "max_completion_tokens" in body), "pair of limits")
    _need_limit(body.get("max_tokens", body.get("max_completion_tokens")))
    form = body["response_format"]["json_schema"]
    _need(body["response_format"]["type"] == "json_schema" and re.fullmatch(r"[\w-]{1,64}", form["name"]), "format")
    for schema in _schemas(form["schema"]):
        if form.get("strict") and schema.get("type") == "object":
            _need(schema.get("additionalProperties") is False, "open object")
            _need(set(schema.get("required", ())) == set(schema["properties"]), "optional property")
    said = {message["role"]: message["content"] for message in body["messages"]}
    _need_only(said, "system developer user assistant")
    return said.get("system", ""), said["user"]


def _read_anthropic(body: Any, headers: dict[str, str]) -> tuple[str, str]:
    _need(headers["anthropic-version"] in ("2023-06-01", "2026-10-21"), "version")
    _need_only(body, "model messages max_tokens system output_config stream")
    _need(body["model"], "model")
    _need_limit(body["max_tokens"])
    form = body["output_config"]["format"]
    _need(form["type"] == "json_schema", "format")
    for schema in _schemas(form["schema"]):
        _need(schema.get("type") != "object" or schema.get("additionalProperties") is False, "open object")
        _need(not schema.keys() & {"minimum", "maximum", "minLength", "maxLength", "maxItems", "oneOf"}, "keyword")
    said = {message["role"]: message["content"] for message in body["messages"]}
    _need_only(said, "user assistant")
    _need(said["user"].strip(), "blank text")
    return body.get("system", ""), said["user"]


def _read_bedrock(body: Any, _: dict[str, str]) -> tuple[str, str]:
    _need_only(body, "messages system inferenceConfig")
    _need_limit(body["inferenceConfig"]["maxTokens"])
    first = body["messages"][0]
    _need(first["role"] == "user" and all(block["text"].strip() for block in first["content"]), "first message")
    return "".join(block["text"] for block in body.get("system", [])), first["content"][0]["text"]


def _write_openai(says: Says) -> dict[str, object]:
    content, refusal = (None, says.text) if says.ending == "refused" else (says.text, None)
    message = {"role": "assistant", "content": content, "refusal": refusal}
    reason = {"cut off": "length", "filtered": "content_filter"}.get(says.ending, "stop")
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": [{"index": 0, "message": message, "finish_reason": reason, "logprobs": None}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": TOKENS},
    }


def _write_anthropic(says: Says) -> dict[str, object]:
    thought = {"type": "thinking", "thinking": '{"draft": true}', "signature": "c2ln"}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": MODEL,
        "content": [thought, {"type": "text", "text": says.text}] if says.text else [],
        "stop_reason": {"finished": "end_turn", "cut off": "max_tokens"}.get(says.ending, "refusal"),
        "stop_sequence": None,
        "usage": {
            "input_tokens": INPUT_TOKENS - 30,
            "cache_read_input_tokens": 30,
            "cache_creation_input_tokens": None,
            "output_tokens": OUTPUT_TOKENS,
        },
    }


def _write_bedrock(says: Says) -> dict[str, object]:
    thought = {"reasoningContent": {"reasoningText": {"text": '{"draft": true}'}}}
    reasons = {"cut off": "max_tokens", "refused": "guardrail_intervened", "filtered": "content_filtered"}
    return {
        "output": {"message": {"role": "assistant", "content": [thought, {"text": says.text}]}},
        "stopReason": reasons.get(says.ending, "end_turn"),
        "usage": {"inputTokens": INPUT_TOKENS, "outputTokens": OUTPUT_TOKENS, "totalTokens": TOKENS},
        "metrics": {"latencyMs": 1},
    }


def _error(provider: str, status: int, message: str) -> bytes:
    kinds = {401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error", 500: "api_error"}
    error = {"type": kinds.get(status, "invalid_request_error"), "message": message}
    forms = {"anthropic": {"type": "error", "error": error}, "bedrock": {"message": message}}
    return json.dumps(forms.get(provider, {"error": error | {"param": None, "code": None}})).encode()


_ROUTES = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages", "bedrock": "/model/[^/]+/converse"}
_READERS = {"openai": _read_openai, "anthropic": _read_anthropic, "bedrock": _read_bedrock}
_WRITERS = {"openai": _write_openai, "anthropic": _write_anthropic, "bedrock": _write_bedrock}
