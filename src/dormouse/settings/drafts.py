"""Replacing a user's file only by one that is whole and on disk."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(target: Path) -> Iterator[tuple[BinaryIO, str]]:
    """A draft that only its owner can read, and its path. It takes the target's place unless the block fails."""
    descriptor, draft = tempfile.mkstemp(prefix=f"{target.name}.dormouse-", dir=target.parent)
    try:
        with open(descriptor, "wb") as file:
            yield file, draft
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)
