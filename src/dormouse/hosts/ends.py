"""The start and the end of a host's file, which is as much as a hook has time to read."""

import os


def head(path: str, size: int) -> bytes:
    return _read(path, size, is_tail=False)


def tail(path: str, size: int) -> bytes:
    return _read(path, size, is_tail=True)


def _read(path: str, size: int, *, is_tail: bool) -> bytes:
    """Nothing, of what is no readable file."""
    try:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - size) if is_tail else 0)
            return file.read(size)
    except (OSError, ValueError):
        return b""
