"""A memory folder's lock, in the form that agent-memory-daemon uses, so that neither works while the other does.

The file holds its holder's process id, and its time of change is that of the last consolidation. While Dormouse holds
it, a second line keeps that time, so that a holder which dies does not put off the next one.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from dormouse.model.errors import ConflictError
from dormouse.settings.home import write_whole
from dormouse.wire.launch import system

NAME = ".consolidate-lock"
_GUARD = ".dormouse-lock"  # An OS lock, which settles a race between two of our own processes.


@dataclass(slots=True)
class Lock:
    consolidated: float = 0.0
    holder: int = 0
    taken: float = 0.0


def state(folder: Path) -> Lock:
    try:
        words, changed = (folder / NAME).read_text("utf-8-sig", "replace").split(), (folder / NAME).stat().st_mtime
    except FileNotFoundError:
        return Lock()
    lock = Lock(changed, 0, changed)
    with suppress(ValueError, IndexError):
        lock.holder = int(words[0])
        lock.consolidated = float(words[1])
    return lock


@contextmanager
def held(folder: Path, stale_seconds: float) -> Iterator[Lock]:
    """Its `holder` is the one that it was recovered from, if any. Set `consolidated` to record a consolidation."""
    try:
        with FileLock(folder / _GUARD, timeout=0, mode=0o600):
            lock = state(folder)
            if lock.holder != os.getpid() and _is_alive(lock.holder) and abs(time.time() - lock.taken) < stale_seconds:
                raise ConflictError(f"Process {lock.holder} holds the lock of {folder}.")
            write_whole(folder / NAME, f"{os.getpid()}\n{lock.consolidated}\n".encode())
            try:
                yield lock
            finally:
                write_whole(folder / NAME, b"")
                os.utime(folder / NAME, (lock.consolidated, lock.consolidated))
    except Timeout:
        raise ConflictError(f"Another Dormouse holds the lock of {folder}.") from None


def _is_alive(pid: int) -> bool:
    return 0 < pid < 2**31 and system.is_alive(pid)
