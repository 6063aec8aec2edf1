"""A memory folder's files. Only plain files directly in it are read or written, and no link is followed."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from dormouse.files.atomic import DRAFT, amend
from dormouse.files.text import Saved
from dormouse.folder import index
from dormouse.folder.topics import Topic
from dormouse.model.errors import InputError
from dormouse.source.checkout import read
from dormouse.source.text import LARGEST_FILE
from dormouse.text.words import storable


@dataclass(slots=True)
class Folder:
    path: Path
    is_dry: bool = False
    topics: dict[str, Topic] = field(default_factory=dict)
    times: dict[str, float] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)  # Why, by name. Their memories are left as they are.
    index: str | None = None
    written: list[str] = field(default_factory=list)

    def read(self) -> None:
        for name in sorted(os.listdir(self.path)) if self.path.is_dir() else ():
            if DRAFT in name[1:] and not self.is_dry:  # The name of our lock starts that way.
                (self.path / name).unlink(missing_ok=True)  # Its writer died.
            elif name.lower().endswith(".md") and not name.startswith(".") and name == storable(name):
                self._read(name)

    def put(self, name: str, topic: Topic | None) -> bool:
        """False if the file has been changed since it was read. It then waits for the next sync."""
        old = self.topics.get(name)
        if not self._swap(name, old.text if old else None, topic.text if topic else None):
            return False
        self.topics = {each: held for each, held in (self.topics | {name: topic}).items() if held}
        return True

    def put_index(self, text: str) -> None:
        if index.NAME not in self.unread and self._swap(index.NAME, self.index, text):
            self.index = text

    def free_name(self, stem: str) -> str:
        taken = {
            name.lower() for name in (*self.topics, *self.unread, index.NAME, "claude.md", "agents.md", "gemini.md")
        }
        names = (f"{stem}{f'-{number}' * (number > 1)}.md" for number in range(1, len(taken) + 2))
        return next(name for name in names if name.lower() not in taken)

    def _read(self, name: str) -> None:
        try:
            data = read(str(self.path / name))
            self.times[name] = (self.path / name).stat().st_mtime
            if len(data) > LARGEST_FILE:
                raise InputError(f"it is larger than {LARGEST_FILE >> 20} MB")
            text = Saved.of(data).text
        except OSError as error:
            self.unread[name] = f"it is a link, or cannot be read ({error.strerror or 'not a regular file'})"
        except InputError as error:
            self.unread[name] = str(error)
        else:
            if name == index.NAME:
                self.index = text
            else:
                self.topics[name] = Topic.of(text)

    def _swap(self, name: str, old: str | None, new: str | None) -> bool:
        change: Callable[[str | None], str | None] = lambda text: new if text == old else text  # noqa: E731
        if old == new:
            return True
        if not (self.is_dry or (not (self.path / name).is_symlink() and amend(self.path / name, change))):
            return False
        self.written.append(name)
        return True
