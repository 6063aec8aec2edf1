"""The home's file of compiled patterns, which spares each hook that finds no worker the compiling of its own."""

import marshal
import os
import sys
from _blake2 import blake2b

from dormouse import __version__
from dormouse.lean import patterns
from dormouse.lean.contexts import suppress
from dormouse.settings.home import Home, read_whole, write_whole

_FOLDER, _FILE = "compiled", "patterns"  # Not beside the files in which `forget` looks for the user's words.


def load(home: Home) -> None:
    with suppress(OSError):
        seal, _, data = read_whole(home.at(_FOLDER, _FILE)).partition(b"\n")
        if seal == _seal(data):
            patterns.adopt(marshal.loads(data))


def save(home: Home) -> None:
    """It makes no home, and does no work for one that cannot be written."""
    if os.access(home.at(), os.W_OK) and (programs := patterns.programs()):
        data = marshal.dumps(programs)
        with suppress(OSError):
            write_whole(os.path.join(home.made(_FOLDER), _FILE), _seal(data) + b"\n" + data)


def _seal(data: bytes) -> bytes:
    """Secrets are found by these patterns, so a file that is damaged, or is another Python's, must not be used."""
    return blake2b(f"{sys.version} {__version__} ".encode() + data).hexdigest().encode()
