"""Where in the project a command or a prompt is at work."""

import os
from itertools import pairwise

from dormouse.git.places import folder_in
from dormouse.lean.hints import Iterator
from dormouse.model.journal import Place
from dormouse.model.memory import is_within
from dormouse.model.paths import whole_path
from dormouse.source.shell import Command, parse

_MOVES = ("-C", "--cwd", "--dir", "--prefix", "--directory", "--project", "--manifest-path")
_PICKS = ("--filter", "-F", "--workspace", "-w", "workspace", "--package", "-p", "--scope")  # A package, by its name.
_MOST_WORDS = 40


class PlacedCommand:
    """One command of a line, with the folder that the shell is in by then."""

    def __init__(self, command: Command, folder: str, place: Place) -> None:
        self.command, self._place = command, place
        words = [part for word in command.arguments[:_MOST_WORDS] for part in _split_option(word)]
        pairs = list(pairwise(words))
        moved = [value for option, value in pairs if option in _MOVES]
        self._whole = _entered(folder, moved[-1]) if moved else folder
        self._packages = [value.strip("./^").rpartition("/")[2] for option, value in pairs if option in _PICKS]
        self._words = [word for word in (command.path, *words) if word and not word.startswith("-")]

    @property
    def paths(self) -> list[str]:
        """That in which it runs, and those that it names. A bare word counts if there is such a file."""
        named = ((word, os.path.join(self._whole, word.partition("::")[0])) for word in self._words)
        paths = (path for word, path in named if "/" in word or (word != self.command.path and os.path.lexists(path)))
        return [known for path in (self._whole, *paths) if (known := folder_in(self._place, path))]

    def is_in(self, folder: str) -> bool:
        return folder.rpartition("/")[2] in self._packages or any(is_within(path, folder) for path in self.paths)


def runs(line: str, cwd: str, place: Place) -> list[PlacedCommand]:
    """A `cd` counts as run in the folder that it enters."""
    found, folders = [], [cwd or place.root]
    for part, depth in _subshells(line.replace("\0", "")):
        folders = [*folders, folders[-1]][: depth + 1]
        for command in parse(part):
            if command.program in ("cd", "pushd", "popd"):
                target = next((word for word in command.arguments if not word.startswith("-")), "")
                folders[-1] = _entered(folders[-1], target) if target else cwd or place.root
                command = Command(command.path)
            found.append(PlacedCommand(command, folders[-1], place))
    return found


def is_named(folder: str, prompt: str) -> bool:
    """By a path that leads into it, or by its own name."""
    name = folder.rpartition("/")[2].lower()
    words = (word.strip("`'\"()[]@,.:;!?").removesuffix("'s") for word in prompt[:4000].lower().split())
    return any(word == name or f"/{folder.lower()}/" in f"/{word}/" for word in words)


def _subshells(line: str) -> Iterator[tuple[str, int]]:
    """The `cd` of `(cd web && make)` ends with its bracket."""
    while (start := line.find("(cd ")) >= 0 and (end := line.find(")", start)) > 0:
        if line.count('"', 0, start) % 2 or line.count("'", 0, start) % 2:
            break
        yield from ((line[:start].rstrip("$ &|;"), 0), (line[start + 1 : end], 1))
        line = line[end + 1 :].lstrip(" &|;")
    yield line, 0


def _entered(folder: str, target: str) -> str:
    return whole_path(folder, os.path.expanduser(target))


def _split_option(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]
