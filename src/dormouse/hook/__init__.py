"""`dormouse hook HOST`: a guest in the host's process tree, which exits 0 within its deadline whatever happens.

With a worker it only passes bytes along. Imports are its whole cost, so speed outranks idiom here, as in `wire`.
"""

import _thread
import os
import sys
import time

from dormouse import wire

DEADLINE_SECONDS = 4.4  # Hosts are told to wait for 5.
LARGEST_INPUT = 32 << 20
_WORKER_SECONDS = 1.5
_STUCK_SECONDS = 2.4
_HOSTS_VARIABLES = (
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
)
# Cursor runs Claude Code's hook before each tool, and is reported to take silence for a refusal. `{}` decides nothing.
_silence = b"{}" if "CURSOR_VERSION" in os.environ else b""
_turn_to_reply = _thread.allocate_lock()


def serve(arguments: list[str]) -> None:
    reply = b""
    try:
        _thread.start_new_thread(_keep_deadline, ())
        reply = _encoded(_answer(arguments))
    except BaseException as error:  # noqa: BLE001
        _report("running a hook", error)
    finally:
        _leave(reply)


def _answer(arguments: list[str]) -> str:
    home, environ, payload = wire.home_path(), _environment(), _read_input()
    try:
        cwd = os.getcwd()
    except OSError:
        cwd = os.sep
    if environ.get("DORMOUSE_WORKER") != "off":
        reply = wire.call(home, "hook", arguments, payload, cwd, environ, timeout=_WORKER_SECONDS)
        if isinstance(reply, str):
            return reply

    import gc

    gc.disable()  # The process is about to end, and its imports make many objects but little garbage.
    from dormouse.hook import compiled
    from dormouse.hook.standalone import answer_alone
    from dormouse.settings.home import Home

    compiled.load(Home(home))
    reply = answer_alone(arguments, payload, cwd, environ)
    compiled.save(Home(home))
    return reply


def _environment() -> dict[str, str]:
    """The settings, and what tells whether a person attends the session."""
    hosts = {name: os.environ[name] for name in _HOSTS_VARIABLES if name in os.environ}
    return wire.overrides() | hosts | {"PPID": str(os.getppid())}


def _read_input() -> bytes:
    """Input past the limit is still read, so that the host's write does not fail."""
    global _silence
    chunks, size = [], 0
    while chunk := _read_chunk():
        if b'"preToolUse"' in chunk:
            _silence = b"{}"
        size += len(chunk)
        if size <= LARGEST_INPUT:
            chunks.append(chunk)
    if size > LARGEST_INPUT:
        from dormouse.model.errors import InputError

        raise InputError(f"An event of {size >> 20} MB was skipped; the limit is {LARGEST_INPUT >> 20} MB.")
    return b"".join(chunks)


def _read_chunk() -> bytes:
    while True:
        try:
            return os.read(0, 1 << 16)
        except BlockingIOError:  # The host left its pipe non-blocking, and has not written yet.
            time.sleep(0.002)


def _encoded(reply: str) -> bytes:
    """PowerShell may read it in the console's code page, so on Windows the JSON is written in ASCII."""
    data = reply.encode("utf-8", "replace")
    if sys.platform != "win32" or data.isascii():
        return data
    from _json import encode_basestring_ascii

    return "".join(each if each.isascii() else encode_basestring_ascii(each)[1:-1] for each in data.decode()).encode()


def _leave(reply: bytes) -> None:
    try:
        reply = (reply or _silence) if _turn_to_reply.acquire(timeout=0.1) else b""
        while reply:
            reply = reply[os.write(1, reply) :]
    except OSError:
        pass  # The host has stopped listening, which is no fault of ours.
    finally:
        os._exit(0)


def _keep_deadline() -> None:
    """A hook that is stuck leaves early. One that is only slow, on a busy machine, gets all the time there is."""
    deadline, used = time.monotonic() + DEADLINE_SECONDS, -1.0
    time.sleep(_STUCK_SECONDS)
    while time.monotonic() < deadline - 0.1 and time.process_time() - used > 0.001:
        used = time.process_time()
        time.sleep(0.5)
    _thread.start_new_thread(_report, ("running a hook", TimeoutError(0, "It reached its deadline, and gave up")))
    time.sleep(0.3)  # The disk may be what hangs, so the report gets only this long.
    _leave(b"")


def _report(doing: str, error: BaseException) -> None:
    from dormouse.settings.faults import report
    from dormouse.settings.home import Home

    report(Home.default(), doing, error)
