"""One editor for each kind of file. Each takes the file's bytes, and raises HostError if it cannot read them."""

from collections.abc import Iterator
from typing import Protocol

from dormouse.connect.json_editor import JsonEditor
from dormouse.connect.own_editor import OwnEditor
from dormouse.connect.toml_editor import TomlEditor
from dormouse.hosts.wiring import OwnFile, SettingsFile


class Editor(Protocol):
    def check(self, data: bytes) -> None:
        """Refuse a file that our entries cannot be added to."""

    def has_entries(self, data: bytes) -> bool: ...

    def added(self, data: bytes) -> bytes: ...

    def removed(self, data: bytes, original: bytes) -> bytes:
        """`original` is the file before it was connected, and tells which empty containers are the user's."""

    def commands(self, data: bytes) -> list[str]:
        """Our hooks' shell commands."""

    def server(self, data: bytes) -> object:
        """The entry under our server's name."""

    def problems(self, data: bytes) -> Iterator[str]:
        """What keeps our hooks from running."""


def editor_of(file: SettingsFile | OwnFile) -> Editor:
    if isinstance(file, OwnFile):
        return OwnEditor(file)
    return TomlEditor(file.path, file.server) if file.server and file.path.suffix == ".toml" else JsonEditor(file)
