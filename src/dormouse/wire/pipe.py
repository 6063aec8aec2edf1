"""Windows' stand-in for the worker's socket: a named pipe that only its user can open.

Anyone can list pipes, and take the name of one that has closed. So the worker first says a password, which it keeps in
a file that only its user can read, and a caller that hears another word sends nothing and believes nothing.

Every hook on Windows imports this, so it uses only modules that are built in.
"""

import _winapi
import os
import sys
import time

assert sys.platform == "win32"

KEY_FILE = "worker.key"
NAME_BYTES, PASSWORD_BYTES = 16, 32
_LENGTH_BYTES = 8
_NO_IMPERSONATION = 0x110000  # SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION


class Pipe:
    """As much of a socket as `wire` uses. A pipe cannot be half closed, so its one message each way has a length."""

    def __init__(self, handle: int, timeout: float) -> None:
        self.handle = handle
        self._unread: int | None = None
        self.settimeout(timeout)

    def settimeout(self, seconds: float) -> None:
        self._milliseconds = int(seconds * 1000)

    def sendall(self, data: bytes) -> None:
        self.send(len(data).to_bytes(_LENGTH_BYTES) + data)

    def send(self, data: bytes) -> None:
        """It fails if the other end has left, even with nothing to send."""
        _winapi.PeekNamedPipe(self.handle)
        while data:
            data = data[self._finish(_winapi.WriteFile(self.handle, data, overlapped=True)[0]) :]

    def recv(self, size: int) -> bytes:
        if self._unread is None:
            self._unread = int.from_bytes(self.read(_LENGTH_BYTES))
        data = self.read(min(size, self._unread))
        self._unread -= len(data)
        return data

    def read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            self._finish(reading := _winapi.ReadFile(self.handle, size - len(data), overlapped=True)[0])
            data += reading.getbuffer() or b""
        return data

    def shutdown(self, _: int) -> None:
        pass

    def close(self) -> None:
        _winapi.CloseHandle(self.handle)

    def _finish(self, transfer: "_winapi.Overlapped") -> int:
        try:
            _winapi.WaitForMultipleObjects([transfer.event], False, self._milliseconds)
        finally:
            transfer.cancel()
            size, error = transfer.GetOverlappedResult(True)
        if error:
            raise TimeoutError
        return size


def read_key(home: str) -> tuple[str, bytes]:
    """The pipe's name and password. The name has the file's own number, so a copy of a home calls no other's worker."""
    with open(os.path.join(home, KEY_FILE), "rb", buffering=0) as file:
        key, number = file.read(), os.fstat(file.fileno()).st_ino
    if len(key) != NAME_BYTES + PASSWORD_BYTES:
        raise FileNotFoundError  # The worker is only now writing it.
    return rf"\\.\pipe\dormouse-{number:x}-{key[:NAME_BYTES].hex()}", key[NAME_BYTES:]


def connect(home: str, timeout: float) -> Pipe:
    name, password = read_key(home)
    pipe = Pipe(_open(name, timeout), timeout)
    try:
        if pipe.read(PASSWORD_BYTES) != password:
            raise PermissionError(f"{name} is not the worker's.")
    except BaseException:
        pipe.close()
        raise
    return pipe


def _open(name: str, timeout: float) -> int:
    access, flags = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, _winapi.FILE_FLAG_OVERLAPPED | _NO_IMPERSONATION
    deadline = time.monotonic() + timeout
    while True:
        try:
            return _winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY or (left := deadline - time.monotonic()) <= 0:
                raise
        _winapi.WaitNamedPipe(name, int(left * 1000) + 1)  # Another caller has just taken the free instance.
