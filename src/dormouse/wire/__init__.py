"""Where a home and its worker are, and how to call that worker.

Every hook imports this, so speed outranks idiom: it uses `_socket` and `marshal`, which load at no cost,
where `socket`, `json` and `pathlib` would each double the hook's time.
"""

import _socket
import marshal
import os
import sys

from dormouse import __version__

# A Unix socket's address holds 104 bytes on macOS and 108 on Linux.
_LONGEST_ADDRESS = 100
# A format that every supported Python reads, since the worker may run under another.
_MARSHAL_FORMAT = 4


def home_path() -> str:
    if chosen := os.environ.get("DORMOUSE_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    data = {
        "win32": os.environ.get("LOCALAPPDATA"),
        "darwin": "~/Library/Application Support",
    }.get(sys.platform, os.environ.get("XDG_DATA_HOME"))
    return os.path.abspath(os.path.expanduser(os.path.join(data or "~/.local/share", "dormouse")))


def overrides() -> dict[str, str]:
    """The settings in this process's environment. They travel with each call, since the worker has its own."""
    return {name: os.environ[name] for name in os.environ if name.startswith("DORMOUSE_")}


def address(home: str) -> str:
    """The worker's socket: in the home, or in a folder of the user's own when the home's path is too long."""
    inside = os.path.join(os.path.realpath(home), "worker.sock")
    name = os.fsencode(inside)
    if len(name) <= _LONGEST_ADDRESS:
        return inside
    return f"/tmp/dormouse-{os.getuid()}/{int.from_bytes(name) % (2**89 - 1):x}.sock"


def call(home: str, verb: str, *arguments: object, timeout: float) -> object:
    """The worker's answer, or None when no worker gave one in time."""
    if not hasattr(_socket, "AF_UNIX"):
        return None
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        path = address(home)
        if os.stat(path).st_uid != os.getuid():
            return None
        connection.settimeout(timeout)
        connection.connect(path)
        send(connection, (__version__, verb, arguments))
        return receive(connection)
    except (OSError, EOFError, ValueError):
        return None
    finally:
        connection.close()


def send(connection: _socket.socket, message: object) -> None:
    connection.sendall(marshal.dumps(message, _MARSHAL_FORMAT))  # type: ignore[arg-type]
    connection.shutdown(_socket.SHUT_WR)


def receive(connection: _socket.socket) -> object:
    chunks = []
    while chunk := connection.recv(1 << 16):
        chunks.append(chunk)
    return marshal.loads(b"".join(chunks))
