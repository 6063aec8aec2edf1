"""Bringing a project's code graph up to date with a checkout, in steps that are each short and can each be the last."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TypeVar

from dormouse import redact
from dormouse.code.descriptions import describe
from dormouse.model.code import Address, SourceFile
from dormouse.source import checkout
from dormouse.source.fingerprints import VERSION
from dormouse.source.imports import affects_others, dependencies, spellings
from dormouse.source.imports.tree import Tree
from dormouse.source.moves import moves
from dormouse.source.sketches import digest
from dormouse.source.summary import Parse, source_file
from dormouse.store import Store
from dormouse.text import words

# For one transaction, which then holds the store's lock for some tens of milliseconds.
_FILES_AT_ONCE, _SYMBOLS_AT_ONCE = 100, 2500
_COMPARED_AT_ONCE = 2000  # Files whose outlines are held together, to see what moved among them.
_MANY_FILES = 5000  # Past this, to resolve every file's imports again takes seconds.
_MOST_SPELLINGS = 40
_EDITION = f"{VERSION}.{redact.VERSION}.{words.VERSION}"  # A file that was read under another is read again.

T = TypeVar("T")


@dataclass(slots=True)
class IndexReport:
    """What one run of the index did."""

    read: int = 0
    removed: int = 0
    moves: dict[Address, Address] = field(default_factory=dict)


class Update:
    """Each step leaves the store such that another update finishes the work."""

    def __init__(self, store: Store, project: str, root: str, found: Iterable[checkout.FoundFile], parse: Parse):
        self._store, self._files, self._project, self._root, self._parse = store, store.code.files, project, root, parse
        self._known = self._files.states(project)
        self._here = {words.storable(file.path): file for file in found}
        self._gone = [path for path in self._known if path not in self._here]
        self._due = [path for path, file in self._here.items() if not self._is_as_known(path, file)]
        self._stamps: dict[str, str] = {}
        self._has_unlinked_all = False
        self.report, self.found, self.left = IndexReport(), len(self._here), len(self._due)

    @property
    def has_work(self) -> bool:
        return bool(self._due or self._gone or self._files.unlinked(self._project))

    def steps(self, by_usefulness: Callable[[list[str]], list[str]]) -> Iterator[None]:
        """What may have moved comes first, since it is known only while the index has its old place."""
        compared = self._worth_comparing()
        # Read backwards, a path lies beside the one that it had before its folder moved.
        for paths in _batches(sorted(compared, key=lambda path: path[::-1]), _COMPARED_AT_ONCE):
            yield from self._compare(paths)
        rest = [path for path in self._due if path not in compared]
        yield from self._add(by_usefulness(rest) if len(rest) > _FILES_AT_ONCE else rest)
        yield from self._link()

    def _is_as_known(self, path: str, file: checkout.FoundFile) -> bool:
        return bool(file.stamp) and path in self._known and self._known[path][0] == f"{_EDITION} {file.stamp}"

    def _worth_comparing(self) -> set[str]:
        """Of very many new files, only the namesakes of those that are gone, and the newest."""
        if not (old := {*self._gone, *(path for path in self._due if path in self._known)}):
            return old
        names = set(map(posixpath.basename, self._gone))
        new = [path for path in self._due if path not in old]
        if len(old) + len(new) <= _COMPARED_AT_ONCE:
            return old.union(new)
        new.sort(key=lambda path: (posixpath.basename(path) not in names, -self._here[path].touched))
        return old.union(new[: len(self._gone) + _FILES_AT_ONCE])

    def _compare(self, paths: list[str]) -> Iterator[None]:
        gone, changed = [path for path in paths if path not in self._here], list[SourceFile]()
        for path in (path for path in paths if path in self._here):
            changed += filter(None, [self._read(path)])
            yield
        old = {file.path: file for file in self._files.get(self._project, [*gone, *(file.path for file in changed)])}
        if moved := moves(list(old.values()), changed):
            self._store.code.moves.record(self._project, moved, self._store.now())
            self.report.moves |= moved
        felt = [file for file in changed if file.path not in old or affects_others(old[file.path], file)]
        self._unlink([*felt, *(old[path] for path in (*gone, *(file.path for file in felt)) if path in old)])
        for files in _loads(changed):
            self._put(files)
            yield
        for batch in _batches(gone):
            self._files.delete(self._project, batch)
            self.report.removed += len(batch)
            yield
        self._restamp()

    def _add(self, paths: list[str]) -> Iterator[None]:
        for files in _loads(filter(None, map(self._read, paths))):
            self._unlink(files, are_all=len(paths) > _FILES_AT_ONCE)
            self._put(files)
            yield

    def _read(self, path: str) -> SourceFile | None:
        """None for a file that was only touched, as by another checkout, or whose name holds a secret."""
        self.left -= 1
        file = self._here[path]
        stamp, (old_stamp, old_digest, _) = f"{_EDITION} {file.stamp}", self._known.get(path, ("", "", ""))
        if not old_stamp and redact.redact_name(path) != path:
            return None
        try:
            data = checkout.read(os.path.join(self._root, file.path))
        except OSError:
            return SourceFile(path, stamp, skipped="unreadable")
        if old_stamp.startswith(f"{_EDITION} ") and digest(data) == old_digest:
            self._stamps[path] = stamp
            if len(self._stamps) >= 5 * _FILES_AT_ONCE:
                self._restamp()
            return None
        return source_file(self._parse, path, data, stamp)

    def _restamp(self) -> None:
        if self._stamps:
            self._files.restamp(self._project, self._stamps)
            self._stamps = {}

    def _put(self, files: list[SourceFile]) -> None:
        """They are described outside the transaction, and so once more if something is forgotten meanwhile."""
        store, project = self._store, self._project
        while store.projects.root(project):  # It may be removed or merged at any time.
            stones = store.audit.tombstones()
            described = {file.path: describe(file, project, stones) for file in files}
            with store.transaction():
                if stones == store.audit.tombstones() and store.projects.root(project):
                    self._files.put(project, files, described, store.now())
                    self.report.read += len(files)
                    return

    def _unlink(self, files: Sequence[SourceFile], *, are_all: bool = False) -> None:
        """Others' imports may mean something else now. In a large project, only those that could name these do."""
        if not files or self._has_unlinked_all:
            return
        names = None if are_all or len(self._known) <= _MANY_FILES else spellings(files)
        self._has_unlinked_all = names is None or len(names) > _MOST_SPELLINGS
        self._files.unlink(self._project, None if self._has_unlinked_all else names)

    def _link(self) -> Iterator[None]:
        if not (waiting := self._files.unlinked(self._project)):
            return
        load = partial(self._files.get, self._project, top_level=True)
        paths = (path for path, (_, _, skipped) in self._files.states(self._project).items() if not skipped)
        tree = Tree(paths, lambda path: checkout.read_text(os.path.join(self._root, path)), load)
        for batch in _batches(waiting, 5 * _FILES_AT_ONCE):
            self._files.link(self._project, {f.path: dependencies(tree, f.path, f.outline) for f in load(batch)})
            yield


def _loads(files: Iterable[SourceFile]) -> Iterator[list[SourceFile]]:
    """As many as one transaction should take."""
    load, symbols = list[SourceFile](), 0
    for file in files:
        load.append(file)
        symbols += len(file.outline.definitions)
        if len(load) >= _FILES_AT_ONCE or symbols >= _SYMBOLS_AT_ONCE:
            yield load
            load, symbols = [], 0
    if load:
        yield load


def _batches(items: Iterable[T], size: int = _FILES_AT_ONCE) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
