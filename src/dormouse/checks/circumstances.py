"""All that judging asks of the world. Nothing is read until a check needs it."""

import os
import stat

from dormouse.checks.actions import Action, FileEdit
from dormouse.checks.check import TESTS, RuleCheck
from dormouse.git.places import is_inside, locate, relative
from dormouse.lean import json
from dormouse.lean.caches import cached_property
from dormouse.lean.hints import Callable, Iterable
from dormouse.model.journal import Place
from dormouse.model.paths import is_absolute, is_on_network
from dormouse.redact import is_excluded
from dormouse.settings.home import Home, read_whole

_LARGEST_FILE = 1 << 20
_TEST_FILES = ("test", "tests", "__tests__", "e2e", "test_*", "*_test.*", "*.test.*", "*.spec.*", "conftest.py")


class Circumstances:
    """Those of one action.

    `earlier` gives what the session has done, oldest first, without refused calls and failed edits. With a `home`, a
    file that crashes the parser does so only once. `at` is the time of an action that is past.
    """

    def __init__(
        self,
        place: Place,
        cwd: str = "",
        earlier: Callable[[], Iterable[Action]] = tuple,
        *,
        home: Home | None = None,
        at: float | None = None,
    ) -> None:
        self.place, self.cwd, self.home = place, cwd or place.root, home
        self._earlier, self._at = earlier, at
        self._known: dict[str, str] = {}

    @cached_property
    def earlier(self) -> list[Action]:
        return list(self._earlier())

    def known(self, path: str) -> str:
        """A path as the project knows it. One that is elsewhere, or starts with an unknown variable, is absolute."""
        if path not in self._known:
            self._known[path] = self._located(path)
        return self._known[path]

    def _located(self, path: str) -> str:
        for name, folder in (("HOME", "~"), ("PWD", "."), ("CLAUDE_PROJECT_DIR", self.place.root)):
            if path.startswith((f"${name}", f"${{{name}}}")):
                path = folder + "".join(path.partition("/")[1:])
        if path.startswith("$") or "\0" in path or is_on_network(path, self.place.root):
            return "/" + path.lstrip("/\\")
        known = relative(os.path.expanduser(path), self.cwd, self.place)
        return "" if known == self.place.root else known

    def whole(self, *known: str) -> str:
        return os.path.join(self.place.root, *known)

    def branch_in(self, folder: str) -> str:
        """Of a `known` folder. Another repository's branches are no business of this project's checks."""
        if self._at is not None or "\0" in folder:
            return self.place.branch * (not is_absolute(folder))
        there = locate(self.whole(folder)) if folder else self.place
        if there.root == self.place.root or is_inside(self.place.root, there.root):
            return self.place.branch * (not is_absolute(folder))
        return there.branch * there.is_checkout_of(self.place)

    def is_committed(self, path: str) -> bool:
        """This runs git, but only for a change to a file that a `committed:` check names."""
        if is_absolute(path) or (self._at is None and not os.path.lexists(self.whole(path))):
            return False
        from dormouse.git.history import git

        if self._at is None:
            return git(self.place, "cat-file", "-e", f"HEAD:{path}") is not None
        return bool(git(self.place, "rev-list", "-1", f"--before={int(self._at)}", "HEAD", "--", path))

    def versions(self, edit: FileEdit) -> tuple[str, str]:
        """The file before and after. Where the edit cannot be placed in it, they are the edit's own two sides."""
        text = text_of(self.whole(self.known(edit.source or edit.path)))
        if edit.content is not None:
            old = text if self._at is None else self._as_committed(self.known(edit.path), self._at)
            return old if edit.cell is None else _cell(old, edit.cell), _plain(edit.content)
        swaps = [(_plain(swap.old), _plain(swap.new), swap.is_everywhere) for swap in edit.swaps]
        if self._at is None and (after := _swapped(text, swaps)) is not None:
            return text, after
        undone = [(new, old, False) for old, new, _ in reversed(swaps)]
        if self._at is not None and all(new for new, _, _ in undone) and (before := _swapped(text, undone)) is not None:
            return before, text
        return "\n".join(old for old, _, _ in swaps), "\n".join(new for _, new, _ in swaps)

    def _as_committed(self, path: str, at: float) -> str:
        """The nearest that can be had to what a past write replaced."""
        if is_absolute(path) or not os.path.lexists(self.whole(path)):
            return ""
        from dormouse.git.history import git

        commit = (git(self.place, "rev-list", "-1", f"--before=@{int(at)}", "HEAD") or "").strip()
        return _plain((commit and git(self.place, "cat-file", "blob", f"{commit}:{path}")) or "")


def text_of(path: str) -> str:
    """Empty for what is missing, huge, or no plain file: to open a pipe would hang."""
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode) or found.st_size > _LARGEST_FILE:
            return ""
        data = read_whole(path)
    except (OSError, ValueError):
        return ""
    return _plain(data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", "replace"))


def covers(pattern: str, path: str) -> bool:
    """A pattern is about the project's own files, unless it spells out a place elsewhere."""
    return (not is_absolute(path) or is_absolute(pattern) or pattern.startswith("~")) and is_excluded(path, [pattern])


def is_in_scope(check: RuleCheck, path: str) -> bool:
    return not _is_in(check.exceptions, path) and (not check.paths or _is_in(check.paths, path))


def _is_in(patterns: tuple[str, ...], path: str) -> bool:
    return any(covers(each, path) for pattern in patterns for each in (_TEST_FILES if pattern == TESTS else [pattern]))


def is_among(branch: str, patterns: Iterable[str]) -> bool:
    """A `*` stands for anything, as in `release/*`."""
    for start, star, end in (pattern.partition("*") for pattern in patterns):
        if branch and (branch.startswith(start) and branch.endswith(end) if star else branch == start):
            return True
    return False


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _swapped(text: str, swaps: list[tuple[str, str, bool]]) -> str | None:
    for old, new, is_everywhere in swaps:
        if old not in text or (is_everywhere and text.count(old) * len(new) > _LARGEST_FILE):
            return None
        text = text.replace(old, new, -1 if is_everywhere else 1) if old else f"{text}\n{new}"
    return text


def _cell(notebook: str, id: str) -> str:
    try:
        cells = json.loads(notebook)["cells"]
        return next("".join(cell["source"]) for at, cell in enumerate(cells) if id in (cell.get("id"), f"cell-{at}"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, StopIteration):
        return ""
