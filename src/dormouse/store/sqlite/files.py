"""A store's file, the side files of its log, and its write lock. `copy_of` is the one way to copy a store."""

import errno
import os
import sqlite3
from contextlib import closing, contextmanager

from dormouse.files.draft import patient
from dormouse.lean.hints import TYPE_CHECKING, Iterator

if TYPE_CHECKING:
    from pathlib import Path

    from filelock import BaseFileLock

WRITE_LOCK = "write.lock"
WRITER_PATIENCE = 120.0
POLL_SECONDS = 0.005


def address_of(path: str) -> str:
    """A file's URI, in which SQLite gives a meaning to only these three marks."""
    escaped = os.path.abspath(path).replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    return "file:///" + escaped.replace(os.sep, "/").removeprefix("/")


def remove_side_files(store: "Path") -> None:
    for suffix in ("-wal", "-shm"):
        store.with_name(store.name + suffix).unlink(missing_ok=True)


def write_lock(store: "Path") -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(store.with_name(WRITE_LOCK), WRITER_PATIENCE, mode=0o600, thread_local=False)


def forbids_writing(store: "Path") -> bool:
    """Whether its folder cannot be written. Only a try tells, since `os.access` knows nothing of some sandboxes."""
    try:
        os.close(patient(os.open)(store.with_name(WRITE_LOCK), os.O_RDWR | os.O_CREAT, 0o600))
    except OSError as error:
        return error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    return False


def rest_stamp(store: str) -> tuple[int, int] | None:
    """What changes when the file does. None while it has a log, which may hold commits that the file lacks."""
    found = os.stat(store)
    return None if os.path.exists(f"{store}-wal") else (found.st_mtime_ns, found.st_size)


def create_if_absent(store: "Path", lock: "BaseFileLock") -> None:
    """Closing any descriptor of an open database would drop this process's SQLite locks on it, so none is opened."""
    if not _is_absent(store):
        return
    with lock.acquire(poll_interval=POLL_SECONDS):
        if _is_absent(store):
            store.unlink(missing_ok=True)  # Another process may still have the old file and its log open.
            remove_side_files(store)
            store.touch(0o600)
            with closing(sqlite3.connect(store)) as first:
                first.execute("PRAGMA journal_mode = WAL")  # With that, it is no longer empty.


def open_immutable(file: "Path") -> "closing[sqlite3.Connection]":
    """For a copy that nothing writes to. It is read as it lies, and gets no side files."""
    return closing(sqlite3.connect(f"{address_of(str(file))}?mode=ro&immutable=1", uri=True))


@contextmanager
def copy_of(source: sqlite3.Connection, target: "Path") -> Iterator[sqlite3.Connection]:
    """Of one moment, while others go on writing. The block may check or change it, and it becomes `target` after."""
    from dormouse.files.atomic import replacing

    with replacing(target) as (_, draft), closing(sqlite3.connect(draft, isolation_level=None)) as copy:
        source.backup(copy)
        yield copy


def _is_absent(store: "Path") -> bool:
    try:
        return not os.stat(store).st_size
    except FileNotFoundError:
        return True
