"""Replacing a user's file only by one that is whole and on disk."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from dormouse.files.draft import Draft, patient
from dormouse.files.text import Saved
from dormouse.model.errors import InputError

DRAFT = ".dormouse-"  # In the name of a file that is not finished.
_TRIES = 20


@contextmanager
def replacing(target: Path) -> Iterator[tuple[BinaryIO, str]]:
    """A draft that only its owner can read, and its path. It takes the target's place unless the block fails."""
    draft = os.path.abspath(_beside(target))
    with Draft(draft, target) as file:
        yield file, draft
        file.flush()
        os.fsync(file.fileno())


def amend(path: Path, change: Callable[[str | None], str | None]) -> bool:
    """Change a text file that its owner may be saving at the same moment. None stands for no file.

    If the file differs by the time that its draft is ready, `change` is given the new text. False if nothing changed.
    """
    for _ in range(_TRIES):
        data = _bytes_of(path)
        saved = Saved.of(data or b"", path)
        old = None if data is None else saved.text
        if (new := change(old)) == old:
            return False
        with suppress(_Overtaken):
            _swap(path, data, None if new is None else saved.with_text(new))
            return True
    raise InputError(f"{path} keeps changing, so it was left alone.")


class _Overtaken(Exception):
    """Someone else has saved the file."""


def _swap(path: Path, old: bytes | None, new: bytes | None) -> None:
    """A second name keeps the old file within reach, so that a write which lands in it at the last moment is seen."""
    spare = _beside(path)

    def check() -> None:
        with suppress(OSError):  # There is no file, or its file system has no links.
            os.link(path, spare)
        if _bytes_of(path) != old:
            raise _Overtaken

    try:
        if new is None:
            check()
            patient(path.unlink)()
        else:
            with replacing(path) as (file, draft):
                file.write(new)
                file.flush()
                os.fsync(file.fileno())
                with suppress(FileNotFoundError):
                    shutil.copymode(path, draft)
                check()
        if _bytes_of(spare) not in (None, old):
            patient(os.replace)(spare, path)
            raise _Overtaken
    finally:
        patient(spare.unlink)(missing_ok=True)


def _beside(path: Path) -> Path:
    return path.parent / f"{path.name}{DRAFT}{os.urandom(4).hex()}"


def _bytes_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
