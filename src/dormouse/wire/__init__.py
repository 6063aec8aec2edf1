"""Where a home and its worker are, and how to call that worker.

Every hook imports this, so speed outranks idiom: it uses `_socket` and `marshal`, which load at no cost,
where `socket`, `json` and `pathlib` would each double the hook's time.
"""

import marshal
import os
import sys

from dormouse import __version__

# A Unix socket's address holds 104 bytes on macOS and 108 on Linux.
_LONGEST_ADDRESS = 100
# A format that every supported Python reads, since the worker may run under another.
_MARSHAL_FORMAT = 4
_SHUT_WR = 1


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


if sys.platform == "win32":
    from dormouse.wire.pipe import Pipe, connect

    Connection = Pipe
else:  # Here and not in `posix`, since one more import would show in a hook's time.
    import _socket

    Connection = _socket.socket

    def address(home: str) -> str:
        """The worker's socket: in the home, or in a folder of the user's own when the home's path is too long."""
        inside = os.path.join(os.path.realpath(home), "worker.sock")
        name = os.fsencode(inside)
        if len(name) <= _LONGEST_ADDRESS:
            return inside
        return f"/tmp/dormouse-{os.getuid()}/{int.from_bytes(name) % (2**89 - 1):x}.sock"

    def connect(home: str, timeout: float) -> Connection:
        path = f"{home}/worker.sock"  # It is mostly there, and to resolve the home's links takes longer than to look.
        if len(os.fsencode(path)) > _LONGEST_ADDRESS or not os.access(path, os.F_OK):
            path = address(home)
        if os.stat(path).st_uid != os.getuid():
            raise PermissionError(f"{path} is another user's.")
        connection = Connection(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            connection.settimeout(timeout)
            connection.connect(path)
        except BaseException:
            connection.close()
            raise
        return connection


def call(home: str, verb: str, *arguments: object, timeout: float) -> object:
    """The worker's answer, or None when no worker gave one in time."""
    try:
        connection = connect(home, timeout)
        try:
            send(connection, (__version__, verb, arguments))
            return receive(connection)
        finally:
            connection.close()
    except (OSError, EOFError, ValueError):
        return None


def send(connection: Connection, message: object) -> None:
    connection.sendall(marshal.dumps(message, _MARSHAL_FORMAT))  # type: ignore[arg-type]
    connection.shutdown(_SHUT_WR)


def receive(connection: Connection) -> object:
    chunks = []
    while chunk := connection.recv(1 << 16):
        chunks.append(chunk)
    return marshal.loads(b"".join(chunks))
