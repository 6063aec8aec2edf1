"""Changes several files so that either all of them change or none does."""

import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from dormouse.files.atomic import replacing
from dormouse.files.folders import make_private
from dormouse.model.errors import HostError

# Settings and their backups can hold API keys.
PRIVATE_FILE = 0o600


@dataclass(frozen=True)
class Write:
    """A change to one file. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None


def target_of(path: Path) -> Path:
    """Where a path's symlinks lead, whether or not anything is there."""
    return Path(os.path.realpath(path))


def missing_folders(path: Path) -> list[Path]:
    """The folders that writing a file would make, deepest first."""
    return [folder for folder in target_of(path).parents if not os.path.exists(folder)]


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise HostError(f"Cannot read {path}: {_cause(error)}.") from error


def check_writable(path: Path) -> None:
    """A rename would replace a read-only file without complaint, and root may write anything, so modes are read too."""
    target = target_of(path)
    folder = next(folder for folder in target.parents if os.path.exists(folder))
    for place in filter(os.path.exists, (target, folder)):
        if not (os.access(place, os.W_OK) and place.stat().st_mode & 0o222):
            raise HostError(f"Cannot write {path}: {'it' if place == path else place} is read-only.")


def write_all(writes: Sequence[Write]) -> None:
    with ExitStack() as undo:
        for write in writes:
            # A running host rewrites its files at any moment.
            if read(write.path) != write.before:
                raise HostError(f"Cannot write {write.path}: another program has just changed it, so try again.")
            undo.callback(remove_empty_folders, missing_folders(write.path))
            _put(write.path, write.after)
            undo.callback(_put, write.path, write.before)
        undo.pop_all()


def remove_empty_folders(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _put(path: Path, data: bytes | None) -> None:
    try:
        if data is None:
            target_of(path).unlink(missing_ok=True)
            return
        for folder in reversed(missing_folders(path)):
            make_private(folder)
        with replacing(target_of(path)) as (file, draft):
            file.write(data)
            _copy_permissions(target_of(path), draft)
    except OSError as error:
        raise HostError(f"Cannot write {path}: {_cause(error)}.") from error


def _copy_permissions(target: Path, draft: str) -> None:
    if not target.exists():
        os.chmod(draft, PRIVATE_FILE)
        return
    status = target.stat()
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(draft, status.st_uid, status.st_gid)
    os.chmod(draft, stat.S_IMODE(status.st_mode))


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
