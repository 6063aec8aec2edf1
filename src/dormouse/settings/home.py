"""The folder that holds all state, and where each part lies in it."""

import os
import sys

from dormouse.files.draft import Draft, owner_only, patient
from dormouse.lean.hints import TYPE_CHECKING
from dormouse.lean.records import frozen
from dormouse.wire import home_path

if TYPE_CHECKING:
    from pathlib import Path

CONFIG, STORE, SPOOL, SESSIONS, LOGS = "config.toml", "store.db", "spool", "sessions", "logs"
SIGHTINGS, BACKUPS = "sightings", "backups"
_open = patient(open)


@frozen
class Home:
    """Hooks take its parts as text, from `at` and `made`. The rest take them as paths."""

    folder: "str | Path"
    may_create: bool = True  # A background process must not bring back a home that the user has deleted.

    @classmethod
    def default(cls, *, may_create: bool = True) -> "Home":
        return cls(home_path(), may_create)

    def at(self, *names: str) -> str:
        return os.path.join(self.folder, *names)

    def made(self, *names: str) -> str:
        """Create the home, and one of its folders, for the owner alone."""
        if not os.path.isdir(folder := self.at(*names)):
            from dormouse.files.folders import make_private

            if self.may_create:
                make_private(self.folder)
            else:
                os.stat(self.folder)
            for depth in range(len(names)):  # Each level, or only the last would be the owner's alone.
                make_private(self.at(*names[: depth + 1]))
        return folder

    def make(self, *names: str) -> "Path":
        return _path(self.made(*names))

    @property
    def path(self) -> "Path":
        return _path(self.at())

    @property
    def config(self) -> "Path":
        return self.path / CONFIG

    @property
    def store(self) -> "Path":
        return self.path / STORE

    @property
    def spool(self) -> "Path":
        return _path(self.at(SPOOL))

    @property
    def sessions(self) -> "Path":
        return _path(self.at(SESSIONS))

    @property
    def logs(self) -> "Path":
        return _path(self.at(LOGS))

    @property
    def imports(self) -> "Path":
        """Lists the folders that wait to be imported in the background."""
        return self.path / "imports.json"


def model_cache() -> "Path":
    usual = {"win32": os.environ.get("LOCALAPPDATA"), "darwin": "~/Library/Caches"}.get(sys.platform)
    return _path(os.environ.get("XDG_CACHE_HOME") or usual or "~/.cache").expanduser() / "dormouse" / "models"


def read_whole(path: "str | Path") -> bytes:
    with _open(path, "rb", buffering=0) as file:
        return file.read()


def write_whole(path: "str | Path", data: bytes) -> None:
    """Write a file that only its owner can read, and that no reader sees half written. It waits for no disk."""
    folder, name = os.path.split(path)
    with Draft(os.path.join(folder, f".{name}.{os.urandom(4).hex()}.part"), path) as file:
        file.write(data)


def append_line(path: "str | Path", line: str) -> None:
    with open(path, "ab", buffering=0, opener=owner_only) as file:
        file.write(line.encode("utf-8", "replace") + b"\n")


def _path(text: str) -> "Path":
    from pathlib import Path

    return Path(text)
