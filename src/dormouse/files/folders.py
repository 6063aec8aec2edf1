"""Making and removing folders alike on every system."""

import os

from dormouse.lean.hints import TYPE_CHECKING
from dormouse.wire.launch import system

if TYPE_CHECKING:
    from pathlib import Path


def make_private(folder: "str | Path") -> None:
    """For its owner alone, if it is not there yet. The folders above it are made as usual."""
    if os.path.isdir(folder):
        return
    os.makedirs(os.path.dirname(os.path.abspath(folder)), exist_ok=True)
    try:
        system.make_private_folder(os.fspath(folder))
    except FileExistsError:
        if not os.path.isdir(folder):
            raise


def remove_tree(folder: "str | Path", *, ignore_errors: bool = False) -> None:
    """Windows deletes no read-only file, which each of git's objects is."""
    import shutil

    if os.name == "nt":
        for parent, _, names in os.walk(folder):
            for path in (os.path.join(parent, name) for name in names):
                if not os.access(path, os.W_OK):
                    os.chmod(path, 0o600)
    shutil.rmtree(folder, ignore_errors)


class StagingFolder:
    """A temporary one, for what is then moved into place beside it.

    On Windows, a file that is moved out of one of `tempfile`'s keeps rights that may shut its user out.
    """

    def __init__(self, parent: "Path", prefix: str = "tmp") -> None:
        self._path = parent / f"{prefix}{os.urandom(6).hex()}"

    def __enter__(self) -> str:
        system.make_private_folder(folder := str(self._path))
        return folder

    def __exit__(self, *_: object) -> None:
        remove_tree(self._path, ignore_errors=True)
