"""The worker's lock, processes and endpoint on Linux and macOS. `windows` has the same names."""

import os
import sys
import time

from dormouse import wire

assert sys.platform != "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen


def take_lock(path: str) -> int | None:
    import fcntl

    opened = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    # With stdout closed it would be descriptor 1, which the worker's own stdout replaces.
    lock = fcntl.fcntl(opened, fcntl.F_DUPFD_CLOEXEC, 3)
    os.close(opened)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return None
    return lock


def inherited_lock(word: str) -> int:
    return int(word)


def start_worker(command: list[str], environment: dict[str, str], lock: int) -> int:
    """Without `subprocess` if it can, whose import would double the time of the hook that asks."""
    command = [*command, str(lock)]
    try:
        others = {int(name) for name in os.listdir("/dev/fd")} - {0, 1, 2, lock}
        os.set_inheritable(lock, True)
        return os.posix_spawn(
            command[0],
            command,
            environment,
            file_actions=[
                *((os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)),
                *((os.POSIX_SPAWN_CLOSE, other) for other in others if os.path.exists(f"/dev/fd/{other}")),
            ],
            setsid=True,
        )
    except (OSError, NotImplementedError):  # Not every system lists descriptors, or starts a session this way.
        return spawn(command, environment, (lock,), detach=True).pid


def spawn(command: list[str], environment: dict[str, str], keep: tuple[int, ...], detach: bool) -> "Popen[bytes]":
    import subprocess

    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.sep,
        env=environment,
        pass_fds=keep,
        start_new_session=detach,
    )


def lower_priority() -> None:
    os.nice(10)


def signature(pid: int) -> str:
    return str(pid)


def kill(signed: str) -> None:
    import signal

    if (pid := int(signed)) > 1:
        os.kill(pid, signal.SIGKILL)


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def wait_for_parent(pid: int) -> None:
    while os.getppid() == pid:
        time.sleep(0.2)


class SocketEndpoint:
    def __init__(self, home: str) -> None:
        self._home = home
        self.path = wire.address(home)

    def open(self) -> None:
        import socket
        import stat
        from contextlib import suppress

        folder = os.path.dirname(self.path)
        if folder != os.path.realpath(self._home):
            os.makedirs(folder, 0o700, exist_ok=True)
            found = os.lstat(folder)
            if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
                raise PermissionError(0, "It is not this user's alone, so the socket cannot lie there", folder)
        with suppress(FileNotFoundError):
            os.unlink(self.path)  # Left by a worker that was killed.
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        self._socket.bind(self.path)
        self._socket.listen(128)

    def accept(self) -> wire.Connection:
        return self._socket.accept()[0]


Endpoint = SocketEndpoint


def make_private_folder(path: str) -> None:
    os.mkdir(path, 0o700)
