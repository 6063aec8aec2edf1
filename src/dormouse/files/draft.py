"""The one atomic write. Hooks load it, so it imports nothing slow."""

import os
import sys
import time

from dormouse.lean.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable
    from pathlib import Path
    from typing import BinaryIO, ParamSpec, TypeVar

    P = ParamSpec("P")
    T = TypeVar("T")

_PAUSES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3)  # A hook can spare their sum.


def patient(action: "Callable[P, T]") -> "Callable[P, T]":
    """Windows refuses to replace or delete a file that another process has open, and to open one that is going.

    That process is a hook or a virus scanner, and is soon done. Elsewhere this is the action itself.
    """

    def retrying(*arguments: "P.args", **options: "P.kwargs") -> "T":
        for pause in _PAUSES:
            try:
                return action(*arguments, **options)
            except PermissionError:
                time.sleep(pause)
        return action(*arguments, **options)

    return retrying if sys.platform == "win32" else action


class Draft:
    """A new file at `path` that only its owner can read. It takes the target's place unless the block fails."""

    def __init__(self, path: str, target: "str | Path") -> None:
        self._path, self._target = path, target

    def __enter__(self) -> "BinaryIO":
        self._file = open(self._path, "xb", opener=owner_only)
        return self._file

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            self._file.close()
            if failure is None:
                patient(os.replace)(self._path, self._target)
        finally:
            if os.path.exists(self._path):
                os.unlink(self._path)


def owner_only(path: str, flags: int) -> int:
    if sys.platform == "win32" and flags & os.O_APPEND:
        from dormouse.wire.windows import open_to_append

        return open_to_append(os.fspath(path))
    return os.open(path, flags, 0o600)
