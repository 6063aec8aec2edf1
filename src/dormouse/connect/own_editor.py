"""A file that is all ours."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from dormouse.hosts.wiring import OwnFile
from dormouse.model.errors import HostError

_STRING = re.compile(r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"')


@dataclass(frozen=True)
class OwnEditor:
    file: OwnFile

    def check(self, data: bytes) -> None:
        if data.strip() and not self.has_entries(data):
            raise HostError(f"Cannot use {self.file.path}: it is not Dormouse's, so move it or rename it.")

    def has_entries(self, data: bytes) -> bool:
        return self.file.marker.encode() in data

    def added(self, data: bytes) -> bytes:
        return self.file.text.encode()

    def removed(self, data: bytes, original: bytes) -> bytes:
        return b""

    def commands(self, data: bytes) -> list[str]:
        return [
            json.loads(text) for text in _STRING.findall(data.decode("utf-8", "replace")) if self.file.marker in text
        ]

    def server(self, data: bytes) -> object:
        return None

    def problems(self, data: bytes) -> Iterator[str]:
        if self._without_commands(data.decode("utf-8-sig", "replace")) != self._without_commands(self.file.text):
            yield f"{self.file.path} is missing, changed or out of date; `dormouse init` writes it anew."

    def _without_commands(self, text: str) -> list[str]:
        return _STRING.sub(lambda found: "" if self.file.marker in found[0] else found[0], text).split()
