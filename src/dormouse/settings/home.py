"""The folder that holds all state, and where each part lies in it."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from dormouse.wire import home_path


@dataclass(frozen=True, slots=True)
class Home:
    path: Path
    may_create: bool = True  # A background process must not bring back a home that the user has deleted.

    @classmethod
    def default(cls, *, may_create: bool = True) -> "Home":
        return cls(Path(home_path()), may_create)

    @property
    def config(self) -> Path:
        return self.path / "config.toml"

    @property
    def store(self) -> Path:
        return self.path / "store.db"

    @property
    def spool(self) -> Path:
        return self.path / "spool"

    @property
    def sessions(self) -> Path:
        return self.path / "sessions"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def imports(self) -> Path:
        """Lists the folders that wait to be imported in the background."""
        return self.path / "imports.json"

    def make(self, folder: Path | None = None) -> Path:
        """Create the home, and one of its folders, for the owner alone."""
        if self.may_create:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
        else:
            self.path.stat()
        if folder:
            folder.mkdir(0o700, exist_ok=True)
        return folder or self.path


def model_cache() -> Path:
    usual = {"win32": os.environ.get("LOCALAPPDATA"), "darwin": "~/Library/Caches"}.get(sys.platform)
    return Path(os.environ.get("XDG_CACHE_HOME") or usual or "~/.cache").expanduser() / "dormouse" / "models"


def write_whole(path: Path, data: bytes) -> None:
    """Write a file that only its owner can read, and that no reader sees half written."""
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with open(partial, "xb", opener=_owner_only) as file:
            file.write(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def append_line(path: Path, line: str) -> None:
    with open(path, "ab", buffering=0, opener=_owner_only) as file:
        file.write(line.encode("utf-8", "replace") + b"\n")


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
