"""The folder that a user's statement is about. A wrong one would silence it elsewhere, so any doubt means none."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from dormouse.git.history import git
from dormouse.model.journal import Place
from dormouse.model.memory import is_within
from dormouse.model.paths import is_absolute
from dormouse.text.sentences import split

_MANIFESTS = (
    *("package.json", "pyproject.toml", "setup.py", "requirements.txt", "Cargo.toml", "go.mod", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs", "pubspec.yaml", "deno.json"),
    "Package.swift",
)
_SHELVES = ("packages", "apps", "services", "libs", "crates")  # Each folder in one is a package.
_NOT_OURS = frozenset({"node_modules", "vendor", "third_party", "fixtures", "testdata", "examples"})
_UNIT = r"(?:sub-?)?(?:package|service|app|crate|library|module|folder|directory|dir)"
_NAME = r"`?(?P<name>[\w@.\[][\w@.\[\]/-]*[\w\]/])(?:\*\*)?`?"
_WHERE = rf"(?:this (?P<this>{_UNIT})|(?:the |our )?(?:{_UNIT} )?{_NAME}(?: (?P<unit>{_UNIT}|code))?)"
_OPENING = r"^\W*?(?:(?:no|ok|okay|also|and|btw|note|remember(?: that)?|please|from now on|going forward|only)\b\W+)*"
_STATES = r"(?:we|i|you|always|never|use|prefer|do|don['’]t|please|all|every|only|keep|run|avoid|no)\b"
# The place is the setting of the whole sentence, as in "In web/, use yarn" and "The api service uses poetry".
_FRONTED = re.compile(
    rf"{_OPENING}(?:(?:when(?:ever)? (?:you(?:['’]re| are)? )?work(?:ing)? )?(?:in|inside|within|under|for|on) {_WHERE}"
    rf"(?: only)?(?:[,:] | (?={_STATES})))",
    re.IGNORECASE,
)
_SUBJECT = re.compile(rf"{_OPENING}{_WHERE} (?:always |only |never )?uses\b", re.IGNORECASE)
_TRAILING = re.compile(
    rf"\b(?:in|inside|within|under|for) {_WHERE}(?: only)?(?=[,;.!]?(?:$| (?:and|not|never|because)\b)|[,;] )", re.I
)
_HERE = re.compile(
    r"^\W*(?:in )?here,? (?:we|always|never|use)\b|(?<!from )(?<!to )\bhere(?=[,;.!]|$| (?:and|not|never|because)\b)",
    re.I,
)
# Where things go must be known before one is there, and so must what to keep out of.
_PLACES_THINGS = re.compile(
    r"\b(?:put|plac|keep|kept|stor|sav|creat|add|writ|liv|go|goes|belong|mov|generat|defin|look|find|found|check|search"
    r"|is|are|edit|touch|chang|modif|delet|work|import|log|record|document|updat)(?:e|es|s|ed|ing|y)?\b",
    re.IGNORECASE,
)
_BEYOND = re.compile(
    r"\b(?:elsewhere|everywhere|anywhere|except|outside|too|as well|like in|same as|other\w*|both)\b", re.I
)
_EVERY_FOLDER = re.compile(
    r"\beverywhere\b|\b(?:whole|entire) (?:mono)?(?:repo|project|codebase)|\b(?:mono)?repo-wide\b"
    rf"|\b(?:all|every|each)(?: of)?(?: the| our)? {_UNIT}s?\b",
    re.IGNORECASE,
)
_THE_PROJECT = re.compile(r"\b(?:this|the|our) (?:mono)?(?:repo|repository|project|codebase)\b", re.IGNORECASE)
_OF_THE_REPOSITORY = re.compile(
    r"\b(?:git|commit|push|branch|merg|rebas|PRs?\b|pull request|main\b|me\b)", re.IGNORECASE
)


@dataclass(frozen=True)
class Whereabouts:
    """Where a session was when the user spoke."""

    place: Place
    cwd: str = ""
    touched: Sequence[str] = ()  # The files of that turn and the one before.

    def folder_of(self, text: str) -> str:
        """Only the first sentence can confine the rest, and only if no other place comes into it."""
        first = next(iter(split(text)), "")
        if _BEYOND.search(text) or is_sweeping(text) or not (folder := self._setting_of(first)):
            return ""
        words = {word.strip("`.,;:()") for word in text.split()}
        named = (self._named(word) for word in words if "/" in word or word in self._package_names)
        return "" if any(each and not is_within(each, folder) for each in named) else folder

    def at_work_in(self, text: str) -> str:
        """For words that name no scope."""
        return "" if _THE_PROJECT.search(text) or is_sweeping(text) else self.cwd or self._package_at_hand

    def _setting_of(self, sentence: str) -> str:
        if found := _FRONTED.match(sentence):
            return self._meant(found)
        if found := _SUBJECT.match(sentence):
            return self._meant(found) if found["this"] or found["unit"] else ""
        clause_end = re.search(r"[,;] (?:and|but|then|also)\b|;|$", sentence)
        for found in _TRAILING.finditer(sentence[: clause_end.start() if clause_end else None]):
            if not _PLACES_THINGS.search(sentence[: found.start()]) and (folder := self._meant(found)):
                return folder if found["this"] or found["unit"] or "/" in found["name"] else ""
        is_here = _HERE.search(sentence) and not (_THE_PROJECT.search(sentence) or _OF_THE_REPOSITORY.search(sentence))
        return self._package_at_hand if is_here and not re.search(r"(?i)\b(?:put|go|goes|belongs?)\b", sentence) else ""

    def _meant(self, found: re.Match[str]) -> str:
        if not found["this"]:
            return self._named(found["name"], is_marked=bool(found["unit"]) or "`" in found[0])
        is_plain_folder = found["this"].lower().endswith(("folder", "directory", "dir"))
        return self.cwd if self.cwd and (is_plain_folder or not self._is_on_disk) else self._package_at_hand

    def _named(self, name: str, *, is_marked: bool = False) -> str:
        """A bare word is a folder only if a package has that name: "in tests" is about any test."""
        path = posixpath.normpath(name)
        if path.startswith(("..", "/")) or path == ".":
            return ""
        if "/" in name or is_marked:
            paths = (posixpath.join(self.cwd, path), path)
            if found := next(filter(self._is_folder, paths), ""):
                return found
        alike = [
            each for each in self._packages if f"/{each.lower()}".endswith("/" + re.sub(r"^@[^/]*/", "", path.lower()))
        ]
        return alike[0] if len(alike) == 1 and self._has_several_packages else ""

    @cached_property
    def _package_at_hand(self) -> str:
        """That of the shell or, from the root of a monorepo, the only one in which the session was at work."""
        if self.cwd:
            return self._package_of(self.cwd)
        touched = {self._package_of(posixpath.dirname(path)) for path in self.touched if not is_absolute(path)}
        return touched.pop() if len(touched) == 1 and self._has_several_packages else ""

    def _package_of(self, folder: str) -> str:
        return next((each for each in _upwards(folder) if self._is_package(each)), "")

    def _is_package(self, folder: str) -> bool:
        whole = os.path.join(self.place.root, folder)
        return posixpath.dirname(folder) in _SHELVES or any(os.path.isfile(os.path.join(whole, n)) for n in _MANIFESTS)

    def _is_folder(self, path: str) -> bool:
        is_seen = any(is_within(each, path) for each in (self.cwd, *map(posixpath.dirname, self.touched)))
        return is_seen or os.path.isdir(os.path.join(self.place.root, path))

    @property
    def _is_on_disk(self) -> bool:
        return os.path.isdir(os.path.join(self.place.root, self.cwd))

    @property
    def _has_several_packages(self) -> bool:
        return len(self._packages) + self._is_package("") > 1

    @cached_property
    def _package_names(self) -> set[str]:
        return set(map(posixpath.basename, self._packages))

    @cached_property
    def _packages(self) -> set[str]:
        globs = (f":(glob)*/**/{name}" for name in _MANIFESTS)
        listed = git(self.place, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *globs) or ""
        seen = (self._package_of(each) for each in (self.cwd, *map(posixpath.dirname, self.touched)))
        found = {*map(posixpath.dirname, listed.split("\0")), *seen}
        return {each for each in found if each and not is_absolute(each) and _NOT_OURS.isdisjoint(each.split("/"))}


def is_sweeping(text: str) -> bool:
    return bool(_EVERY_FOLDER.search(text))


def is_local(text: str) -> bool:
    """Whether it says that it is about the place in which it was said."""
    return bool(
        _THE_PROJECT.search(text) or re.search(rf"(?i)\bhere\b|\bthis (?:{_UNIT}|one|team|client|branch)\b", text)
    )


def _upwards(folder: str) -> Iterator[str]:
    while folder.strip("/"):
        yield folder
        folder = posixpath.dirname(folder)
