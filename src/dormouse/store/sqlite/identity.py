"""How a process that has a store open tells that another has taken its place.

Mostly the file is then another. Windows replaces no open file, so there it is overwritten, and that is counted.
"""

import os
import sys

from dormouse.lean.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

_COUNT = "-overwrites"  # Its size is the count.


def identity(store: str, found: os.stat_result) -> object:
    if sys.platform != "win32":
        return found.st_ino
    return found.st_ino, os.path.exists(store + _COUNT) and os.path.getsize(store + _COUNT)


def count_overwrite(store: "Path") -> None:
    with open(f"{store}{_COUNT}", "ab") as count:
        count.write(b".")
