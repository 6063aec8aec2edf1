"""The hosts that can be connected, and their wiring for this user and this install."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from dormouse.hosts.claude_code import wiring as claude_code
from dormouse.hosts.wiring import Launch, SettingsFile, Wiring
from dormouse.model.errors import InputError

_WIRINGS = {claude_code.HOST: claude_code.wiring}

HOSTS: tuple[str, ...] = tuple(_WIRINGS)


def wiring_of(host: str, home: str | None = None) -> Wiring:
    if host not in _WIRINGS:
        raise InputError(f"There is no host named {host!r}; choose from {', '.join(HOSTS)}.")
    # The interpreter's symlink is what ties it to its virtual environment, so it is not resolved.
    # Hooks run in each project's folder, so a relative home would name a different place in each.
    launch = Launch(sys.executable, os.path.abspath(os.path.expanduser(home)) if home else None)
    wiring = _WIRINGS[host](launch, Path.home(), os.environ)
    return replace(wiring, files=tuple(_in_use(file) for file in wiring.files))


def history(host: str) -> list[Path]:
    """The folders that hold the host's past transcripts."""
    return [folder for folder in wiring_of(host).history if os.path.isdir(folder)]


def _in_use(file: SettingsFile) -> SettingsFile:
    older = file.older_path
    return replace(file, path=older) if older and os.path.isfile(older) and os.path.getsize(older) else file
