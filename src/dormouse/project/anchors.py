"""Whether the code that a memory cites is still there."""

import os

from dormouse.lean.hints import Iterable

_LARGEST_FILE = 2 << 20


def missing(anchors: Iterable[str], root: str) -> list[str]:
    """The anchors, each `path` or `path#symbol`, that this checkout lacks."""
    return [anchor for anchor in anchors if not _holds(root, *anchor.split("#", 1))]


def _holds(root: str, path: str, symbol: str = "") -> bool:
    whole = os.path.join(root, path)
    if not symbol or not os.path.isfile(whole):
        return os.path.exists(whole)
    try:
        with open(whole, "rb") as file:
            source = file.read(_LARGEST_FILE)
    except OSError:
        return False
    import re

    return len(source) == _LARGEST_FILE or bool(re.search(re.escape(symbol.encode()) + rb"(?!\w)", source))
