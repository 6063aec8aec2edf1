"""The worker's lock, processes and endpoint on Windows. `posix` has the same names."""

import _winapi
import msvcrt
import os
import sys
import time

from dormouse.lean.contexts import suppress
from dormouse.lean.hints import TYPE_CHECKING, Any
from dormouse.wire import pipe

assert sys.platform == "win32"

if TYPE_CHECKING:
    from subprocess import Popen

_SHARE_READ, _SHARE_WRITE, _SHARE_DELETE = 1, 2, 4
_APPEND_ONLY = 0x100084  # With the rights to wait for it, and to read its attributes.
_CREATE_NEW, _OPEN_ALWAYS = 1, 4
_SHARING_VIOLATION = 32
_THIS_PROCESS = -1
_TERMINATE, _QUERY = 0x1, 0x1000
_LOCAL_CLIENTS_ONLY = 8
_BUFFER_BYTES = 1 << 16


def take_lock(path: str) -> int | None:
    """The lock is the right to write the file. It lasts until every process that inherited it has let go."""
    try:
        return _open(path, _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, _SHARE_READ | _SHARE_DELETE, _OPEN_ALWAYS)
    except OSError as error:
        if error.winerror != _SHARING_VIOLATION:
            raise
        return None


def inherited_lock(word: str) -> int:
    return msvcrt.open_osfhandle(int(word), os.O_NOINHERIT)


def start_worker(command: list[str], environment: dict[str, str], lock: int) -> int:
    return spawn([*command, str(msvcrt.get_osfhandle(lock))], environment, (lock,), detach=True).pid


def spawn(command: list[str], environment: dict[str, str], keep: tuple[int, ...], detach: bool) -> "Popen[bytes]":
    """A host may end all processes in its job, so one that is detached leaves that job where it is allowed to.

    It gets a console without a window. With none at all, each `git` that it ran would open one.
    """
    if not detach:  # The worker's own child shares the worker's.
        return _start(command, environment, keep, 0 if keep else _winapi.CREATE_NO_WINDOW)
    flags = _winapi.CREATE_NO_WINDOW | _winapi.CREATE_NEW_PROCESS_GROUP
    try:
        return _start(command, environment, keep, flags | _winapi.CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:
        return _start(command, environment, keep, flags)


def _start(command: list[str], environment: dict[str, str], keep: tuple[int, ...], flags: int) -> "Popen[bytes]":
    """A virtual environment's `python.exe` only starts the real one, which is started here as it would be."""
    import subprocess

    python = getattr(sys, "_base_executable", None) or command[0]
    for handle in (handles := list(map(msvcrt.get_osfhandle, keep))):
        os.set_handle_inheritable(handle, True)
    return subprocess.Popen(
        [python, *command[1:]],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.environ.get("SYSTEMROOT"),
        env=environment | ({"__PYVENV_LAUNCHER__": command[0]} if python != command[0] else {}),
        startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
        creationflags=flags,
    )


def lower_priority() -> None:
    from ctypes import c_void_p

    _call("kernel32", "SetPriorityClass", c_void_p(_THIS_PROCESS), _winapi.BELOW_NORMAL_PRIORITY_CLASS)


def signature(pid: int) -> str:
    """With its time of birth, since Windows soon reuses an id, and a virus scanner can make a free lock look taken."""
    import ctypes

    times, handle = (ctypes.c_uint64 * 4)(), _winapi.OpenProcess(_QUERY, False, pid)
    try:
        _call("kernel32", "GetProcessTimes", ctypes.c_void_p(handle), *(ctypes.byref(times, 8 * n) for n in range(4)))
    finally:
        _winapi.CloseHandle(handle)
    return f"{pid} {times[0]}"


def kill(signed: str) -> None:
    handle = _winapi.OpenProcess(_TERMINATE, False, pid := int(signed.partition(" ")[0]))
    try:
        if signature(pid) == signed:
            _winapi.TerminateProcess(handle, 1)
    finally:
        _winapi.CloseHandle(handle)


def is_alive(pid: int) -> bool:
    try:
        return not _ends(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)


def wait_for_parent(pid: int) -> None:
    with suppress(OSError):  # It has gone already.
        _ends(pid, _winapi.INFINITE)


def _ends(pid: int, milliseconds: int) -> bool:
    handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
    try:
        return _winapi.WaitForSingleObject(handle, milliseconds) == _winapi.WAIT_OBJECT_0
    finally:
        _winapi.CloseHandle(handle)


class PipeEndpoint:
    """Each caller gets an instance of the pipe. One is always free, so that its name is never to be had."""

    def __init__(self, home: str) -> None:
        self.path = os.path.join(home, pipe.KEY_FILE)

    def open(self) -> None:
        self._security = _Security("(A;;FA;;;{user})")
        for _ in range(50):  # A hook may be reading the last worker's.
            with suppress(PermissionError, FileNotFoundError):
                os.unlink(self.path)
            if not os.path.exists(self.path):
                break
            time.sleep(0.01)
        with open(_open(self.path, _winapi.GENERIC_WRITE, 0, _CREATE_NEW, self._security.address), "wb") as file:
            file.write(os.urandom(pipe.NAME_BYTES + pipe.PASSWORD_BYTES))
        self._name, self._password = pipe.read_key(os.path.dirname(self.path))
        self._free = self._instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)

    def accept(self) -> pipe.Pipe:
        with suppress(BrokenPipeError):  # The caller came and went.
            _winapi.ConnectNamedPipe(self._free, overlapped=True).GetOverlappedResult(True)
        taken, self._free = pipe.Pipe(self._free, timeout=1), self._instance()
        with suppress(OSError):  # Serving it will fail too, and close it.
            taken.send(self._password)
        return taken

    def _instance(self, flags: int = 0) -> int:
        flags |= _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
        sizes = (_winapi.PIPE_UNLIMITED_INSTANCES, _BUFFER_BYTES, _BUFFER_BYTES)
        return _winapi.CreateNamedPipe(self._name, flags, _LOCAL_CLIENTS_ONLY, *sizes, 0, self._security.address)


Endpoint = PipeEndpoint


def open_to_append(path: str) -> int:
    """The C library appends by a seek and a write, so two hooks would write over each other."""
    return _open(path, _APPEND_ONLY, _SHARE_READ | _SHARE_WRITE | _SHARE_DELETE, _OPEN_ALWAYS)


def _open(path: str, access: int, sharing: int, creation: int, security: int = 0) -> int:
    """A descriptor. `_winapi` loads quicker, but early in Python 3.11 it garbled a name that is not ASCII."""
    try:
        if path.isascii():
            handle = _winapi.CreateFile(path, access, sharing, security, creation, 0, 0)
        else:
            import ctypes

            create = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW  # A handle fits in an `int`.
            handle = create(path, ctypes.c_ulong(access), sharing, ctypes.c_void_p(security), creation, 0, None)
            if handle == -1:
                raise ctypes.WinError(ctypes.get_last_error())
    except OSError as error:
        raise OSError(error.errno, error.strerror, path, error.winerror) from None
    return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)


def make_private_folder(path: str) -> None:
    """Within the user's profile, a folder inherits its privacy.

    Python's mode 0o700 would not do: it names the owner, and in an administrator's terminal that is not the user.
    """
    from ctypes import c_void_p

    if os.path.normcase(os.path.abspath(path)).startswith(os.path.normcase(os.path.expanduser("~\\"))):
        return os.mkdir(path)
    security = _Security("(A;OICI;FA;;;{user})(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)")
    try:
        _call("kernel32", "CreateDirectoryW", path, c_void_p(security.address))
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


class _Security:
    """The SECURITY_ATTRIBUTES of something new, which give these rights and inherit none."""

    def __init__(self, rights: str) -> None:
        from ctypes import addressof, byref, c_size_t, c_void_p, sizeof

        descriptor, text = c_void_p(), "D:P" + rights.format(user=user_id())
        _call("advapi32", "ConvertStringSecurityDescriptorToSecurityDescriptorW", text, 1, byref(descriptor), None)
        self._fields = (c_size_t * 3)(3 * sizeof(c_size_t), descriptor.value or 0, False)
        self.address = addressof(self._fields)


def user_id() -> str:
    """The SID of this process's user, as text."""
    from ctypes import byref, c_ulong, c_void_p, c_wchar_p, sizeof

    token, user, text = c_void_p(), (c_void_p * 32)(), c_wchar_p()
    _call("advapi32", "OpenProcessToken", c_void_p(_THIS_PROCESS), 8, byref(token))  # TOKEN_QUERY
    try:
        _call("advapi32", "GetTokenInformation", token, 1, user, sizeof(user), byref(c_ulong()))  # TokenUser
    finally:
        _winapi.CloseHandle(token.value or 0)
    _call("advapi32", "ConvertSidToStringSidW", c_void_p(user[0]), byref(text))
    return text.value or ""


def _call(library: str, function: str, *arguments: Any) -> None:
    import ctypes

    if not ctypes.WinDLL(library, use_last_error=True)[function](*arguments):
        raise ctypes.WinError(ctypes.get_last_error())
