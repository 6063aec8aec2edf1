"""Indexing a project's code: now, when asked, or by itself."""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import partial
from itertools import islice

from filelock import FileLock

from dormouse.code.updates import IndexReport, update
from dormouse.git.history import ignore_files
from dormouse.git.places import locate
from dormouse.lean.garbage import seldom_collecting
from dormouse.model.errors import InputError
from dormouse.model.journal import Place
from dormouse.model.plain import Plain
from dormouse.redact import DEFAULT_EXCLUDES
from dormouse.settings import faults
from dormouse.source.checkout import FoundFile, holds_home, walk
from dormouse.source.crash_guard import outline_with_care
from dormouse.store.failures import blames_the_data
from dormouse.workspace import Workspace

MOST_FILES = 200_000
MOST_FILES_UNASKED = 20_000
_FEW_SYMBOLS = 1000  # So many are embedded in a few seconds. More are left to sleep.

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]  # Given the count of files, it gives a step.


def _unseen(_: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


def index(space: Workspace, progress: Progress = _unseen) -> Plain:
    """Index this checkout, whatever `index_code` says."""
    place = space.place
    if holds_home(place.root):
        raise InputError(f"{place.root} holds your whole home folder. Run this in a project.")
    if (run := _index(space, place, MOST_FILES, progress)) is None:
        raise InputError(
            f"{place.root} has more than {MOST_FILES:,} files. Leave some out with .gitignore or the exclude setting."
        )
    code, project = space.store.code, space.project
    if 0 < len(code.descriptions.waiting(project)) <= _FEW_SYMBOLS:
        from dormouse.learning.vectors import VectorQueue  # It loads numpy, which reading the code does not need.

        sum(VectorQueue(space).symbols([project]))
    return {
        "root": place.root,
        "read": run.read,
        "removed": run.removed,
        "moved": [{"from": asdict(old), "to": asdict(new)} for old, new in run.moves.items()],
        "entities": code.counts(project),
        "dependencies": code.files.count_links(project),
        "skipped": code.files.count_skipped(project),
    }


def refresh(space: Workspace, places: Iterable[Place]) -> None:
    """Index those of these checkouts that may be indexed unasked. Where they share a project, the last one stands."""

    def index_if_wanted(place: Place) -> None:
        if not space.is_read_only and _is_wanted(space, place):
            _index(space, place, MOST_FILES_UNASKED, _unseen)

    in_each_checkout(space, places, "indexing a project's code", index_if_wanted)


def in_each_checkout(space: Workspace, places: Iterable[Place], doing: str, work: Callable[[Place], None]) -> None:
    """Once for each that still exists, as it is now, in the order in which they were last named."""
    for root in reversed(dict.fromkeys(place.root for place in reversed(list(places)))):
        try:
            if space.is_local and os.path.isdir(root):
                work(locate(root))
        except Exception as error:  # One project's code must not keep sleep from its memories.
            if not blames_the_data(error):
                raise
            faults.report(space.home, doing, error)


def is_indexed(space: Workspace, place: Place) -> bool:
    return space.store.code.files.has_any(space.store.projects.find(place))


def _is_wanted(space: Workspace, place: Place) -> bool:
    settings = space.settings_for(place)
    is_project = locate(os.path.join(place.root, "any")).root == place.root  # A mere folder owns nothing below it.
    is_allowed = settings.index_code and settings.capture and not holds_home(place.root)
    return is_allowed and (is_project or is_indexed(space, place))


def _index(space: Workspace, place: Place, most: int, progress: Progress) -> IndexReport | None:
    """None if it has too many files."""
    with FileLock(space.home.make() / "index.lock", mode=0o600):
        if len(found := list(islice(_files(space, place), most + 1))) > most:
            return None
        parse = partial(outline_with_care, space.home)
        with progress(len(found)) as step, seldom_collecting():
            return update(space.store, space.store.projects.enrol(place), place.root, found, parse, step)


def _files(space: Workspace, place: Place) -> Iterable[FoundFile]:
    excludes = (*DEFAULT_EXCLUDES, *space.settings_for(place).exclude)
    return walk(place.root, ignore_files(place), excludes, os.path.realpath(space.home.make()))
