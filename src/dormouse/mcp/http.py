"""MCP over streamable HTTP: on loopback only, behind a token, and refusing other hosts' names and origins."""

import hmac
import secrets
import socket
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs

from filelock import FileLock

from dormouse.hosts.wiring import SERVER
from dormouse.model.errors import InputError
from dormouse.settings.home import Home, read_whole, write_whole

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer
    from starlette.types import Receive, Scope, Send

_LOOPBACK = "127.0.0.1"


def address(port: int) -> str:
    return f"http://{_LOOPBACK}:{port}/mcp"


def snippet(home: Home, port: int) -> dict[str, object]:
    entry = {"type": "http", "url": address(port), "headers": {"Authorization": f"Bearer {token(home)}"}}
    return {"mcpServers": {SERVER: entry}}


def token(home: Home) -> str:
    """Made on first use. Deleting its file makes a new one."""
    path = home.make() / "http.token"
    with FileLock(home.path / "write.lock", mode=0o600):
        if not path.exists() or not read_whole(path).strip():
            write_whole(path, secrets.token_urlsafe(32).encode())
        return read_whole(path).decode("utf-8-sig", "replace").strip()


def listening(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}.") from error


def serve(server: "MCPServer[Any]", listener: socket.socket, secret: str) -> None:
    import uvicorn
    from starlette.responses import PlainTextResponse

    tools = server.streamable_http_app(host=_LOOPBACK)  # For loopback, the SDK checks Host and Origin.
    refusal = PlainTextResponse("It needs the token that `dormouse mcp --port PORT --config` prints.\n", 401)

    async def guarded(scope: "Scope", receive: "Receive", send: "Send") -> None:
        is_let_in = scope["type"] == "lifespan" or hmac.compare_digest(_offered(scope), secret.encode())
        await (tools if is_let_in else refusal)(scope, receive, send)

    config = uvicorn.Config(guarded, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])


def _offered(scope: "Scope") -> bytes:
    """In the header, or for a client that takes only an address, as `?token=`."""
    scheme, _, bearer = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
    asked = parse_qs(scope["query_string"].decode("ascii", "replace")).get("token", [""])[0]
    return bytes(bearer.strip()) if scheme.lower() == b"bearer" else asked.encode()
