"""Indexing a project's code: all of it when asked, and a slice at a time by itself."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import asdict
from functools import partial
from math import inf

from filelock import Timeout

from dormouse.code.priorities import by_usefulness
from dormouse.code.progress import MOST_FILES, index_lock, shortfall
from dormouse.code.updates import Update
from dormouse.git.history import ignore_files
from dormouse.git.places import locate
from dormouse.lean.garbage import seldom_collecting
from dormouse.model.code import Unindexed
from dormouse.model.errors import InputError
from dormouse.model.journal import Place
from dormouse.model.plain import Plain
from dormouse.redact import DEFAULT_EXCLUDES
from dormouse.resources import workers
from dormouse.settings import faults
from dormouse.source.checkout import FoundFile, holds_home, walk
from dormouse.source.crash_guard import outline_with_care
from dormouse.store.failures import blames_the_data
from dormouse.workspace import Workspace

SLICE_SECONDS = 2.0  # Of CPU time, for which a question or a session's learning waits. It reads about 700 files.
_LISTING_SECONDS = 3.0  # Before that, on a slow disk.
_BUSY = 3  # On a busy machine, a slice ends after this many times as long by the clock.
_MOMENT = 0.1  # To wait for the lock, which the worker takes to see whether it is free.
_REST = 10  # After a slow slice, a sleep begins no other in that checkout for this many times as long.
_RECOUNT_SECONDS = 86400  # For a checkout that had too many files.
_FEW_FILES = 1000
_FEW_SYMBOLS = 1000  # So many are embedded in a few seconds. More are left to sleep.
_DOING = "indexing a project's code"

Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]  # Given a count of files, it gives a step.


def _unseen(_: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda _: None)


def index(space: Workspace, progress: Progress = _unseen) -> Plain:
    """Index this checkout, whatever `index_code` says."""
    place = space.place
    if holds_home(place.root):
        raise InputError(f"{place.root} holds your whole home folder. Run this in a project.")
    code, project = space.store.code, space.store.projects.enrol(place)
    with index_lock(space.home, project):
        job = _Job(space, place, project)
        if job.update is None:
            raise InputError(shortfall(space.store, project))
        with progress(job.update.left) as step:
            while job.has_more:
                left = job.update.left
                job.work(0.1)
                step(left - job.update.left)
    if 0 < len(code.descriptions.waiting(project)) <= _FEW_SYMBOLS:
        from dormouse.learning.vectors import VectorQueue  # It loads numpy, which reading the code does not need.

        sum(VectorQueue(space).symbols([project]))
    run = job.update.report
    return {
        "root": place.root,
        "read": run.read,
        "removed": run.removed,
        "moved": [{"from": asdict(old), "to": asdict(new)} for old, new in run.moves.items()],
        "entities": code.counts(project),
        "dependencies": code.files.count_links(project),
        "skipped": code.files.count_skipped(project),
    }


def refresh(space: Workspace, places: Iterable[Place], question: str = "") -> None:
    """For a command that needs the index now. What one slice leaves undone, the worker does."""
    indexer = Indexer(space)
    indexer.begin(places, question)
    if indexer.has_begun_more and space.wakes_worker:
        workers.wake(space.home, space.settings)


class Indexer:
    """One sleep's work on the checkouts that may be indexed unasked."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._jobs: dict[str, _Job] = {}  # The unfinished, by project. Where checkouts share one, the last stands.
        self._resting: dict[str, float] = {}  # Until when, by root.
        self._put_off: dict[str, Place] = {}
        self._given_up: set[str] = set()

    @property
    def has_begun_more(self) -> bool:
        return bool(self._jobs)

    def begin(self, places: Iterable[Place], question: str = "") -> None:
        """One slice of each, which is all that most ever need."""
        in_each_checkout(self._space, places, _DOING, partial(self._begin, question=question))

    def go_on(self, project: str | None, seconds: float = inf) -> bool:
        """With what any slice has left, in one project or in all. True if there is more to do."""
        space = self._space
        behind = [each for each, left in space.store.code.files.unindexed().items() if not left.is_too_many]
        for each in dict.fromkeys((*self._put_off, *behind)) if space.is_local else ():
            if project in (None, each) and each not in self._given_up:
                self._given_up.add(each)  # Unless it makes headway: it may be switched off, gone or in other hands.
                in_each_checkout(space, self._place_of(each), _DOING, partial(self._go_on, each, seconds))
                if seconds < inf and each not in self._given_up:
                    return True
        return False

    def _begin(self, place: Place, question: str) -> None:
        space, began = self._space, time.monotonic()
        if not _is_wanted(space, place):
            _give_up_if_switched_off(space, place)
            return
        project = space.store.projects.enrol(place)
        self._given_up.discard(project)
        left = space.store.code.files.unindexed().get(project)
        if left and left.is_too_many and abs(space.now() - left.at) < _RECOUNT_SECONDS:
            return
        if began < self._resting.get(place.root, 0):
            self._put_off[project] = place
            return
        is_long = bool(left and (left.files > _FEW_FILES or not left.of))  # Whoever is at it will not be done soon.
        with self._locked(project, _MOMENT if is_long else _BUSY * SLICE_SECONDS) as is_ours:
            if is_ours:
                job = _Job(space, place, project, question, patience=_LISTING_SECONDS)
                self._work(project, job, SLICE_SECONDS if job.may_end_soon else SLICE_SECONDS / 2)
        if (took := time.monotonic() - began) > SLICE_SECONDS / 4:
            self._resting[place.root] = time.monotonic() + _REST * took

    def _go_on(self, project: str, seconds: float, place: Place) -> None:
        space, is_stale = self._space, bool(self._put_off.pop(project, None))
        if not _is_wanted(space, place) or space.store.projects.find(place) != project:
            _give_up_if_switched_off(space, place)
            return
        with self._locked(project, _MOMENT if seconds < inf else -1) as is_ours:
            if is_ours:
                job = self._jobs.get(project)
                job = job if job and job.is_current and not is_stale else _Job(space, place, project)
                self._work(project, job, seconds)
                self._given_up.discard(project)

    def _work(self, project: str, job: "_Job", seconds: float) -> None:
        self._jobs.pop(project, None)  # One that fails cannot go on.
        job.work(seconds)
        if job.has_more or job.is_cut_short:
            self._jobs[project] = job

    def _place_of(self, project: str) -> list[Place]:
        """The checkout that was being indexed, or else the one that was last worked in."""
        store = self._space.store
        if place := self._put_off.get(project) or (project in self._jobs and self._jobs[project].place):
            return [place]
        roots = [each.place.root for each in store.sessions.active_between(project, 0, store.now(), 1)]
        return [locate(root) for root in (*roots, store.projects.root(project)) if os.path.isdir(root)][:1]

    @contextmanager
    def _locked(self, project: str, patience: float) -> Iterator[bool]:
        lock = index_lock(self._space.home, project)
        with suppress(Timeout):
            lock.acquire(patience, poll_interval=0.005)
        try:
            yield lock.is_locked
        finally:
            lock.release()


class _Job:
    """An update, and the store's record of how far it is. Its caller holds the project's lock while it works."""

    def __init__(self, space: Workspace, place: Place, project: str, question: str = "", patience: float = inf) -> None:
        self._store, self._project, self.place = space.store, project, place
        self._noted = self._store.code.files.unindexed().get(project)
        self.update: Update | None = None
        self.has_more = False
        found, self.is_cut_short = _listed(space, place, time.monotonic() + patience)
        if len(found) > MOST_FILES:
            self._note(Unindexed(len(found), len(found), space.now(), is_too_many=True))
            return
        if self.is_cut_short:
            self._note(Unindexed(len(found), 0, space.now()))
            if is_indexed(space, place):
                return  # What was not listed would pass for gone.
        self.update = Update(space.store, project, place.root, found, partial(outline_with_care, space.home))
        self._steps = self.update.steps(partial(by_usefulness, space.store, project, question))
        self.has_more = self.update.has_work
        self._note_progress(self.update)

    @property
    def is_current(self) -> bool:
        """No other process has worked on the index since this one did."""
        return (
            self.has_more
            and not self.is_cut_short
            and self._noted == self._store.code.files.unindexed().get(self._project)
        )

    @property
    def may_end_soon(self) -> bool:
        return not self.is_cut_short and bool(self.update and self.update.left <= _FEW_FILES)

    def work(self, seconds: float) -> None:
        cpu, clock = time.thread_time() + seconds, time.monotonic() + _BUSY * seconds
        with seldom_collecting():
            while self.update and self.has_more:
                self.has_more = next(self._steps, True) is None and bool(self._store.projects.root(self._project))
                is_over = time.thread_time() > cpu or time.monotonic() > clock
                if is_over or not self.has_more or (self._noted and self._store.now() - self._noted.at > 1):
                    self._note_progress(self.update)
                if is_over:
                    return

    def _note_progress(self, update: Update) -> None:
        if not self.is_cut_short:
            self._note(Unindexed(update.left, update.found, self._store.now()) if self.has_more else None)

    def _note(self, left: Unindexed | None) -> None:
        if left != self._noted:
            self._store.code.files.note_unindexed(self._project, left)
            self._noted = left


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
    """At least in part."""
    return space.store.code.files.has_any(space.store.projects.find(place))


def _is_wanted(space: Workspace, place: Place) -> bool:
    settings = space.settings_for(place)
    is_project = locate(os.path.join(place.root, "any")).root == place.root  # A mere folder owns nothing below it.
    is_allowed = settings.index_code and settings.capture and not holds_home(place.root)
    has_room = not space.is_read_only and not _would_crowd_out_events(space, place)
    return is_allowed and has_room and (is_project or is_indexed(space, place))


def _give_up_if_switched_off(space: Workspace, place: Place) -> None:
    """So that nothing says any longer that sleep will go on with it."""
    files, project = space.store.code.files, space.store.projects.find(place)
    if not (space.is_read_only or space.settings_for(place).index_code) and project in files.unindexed():
        files.note_unindexed(project, None)


def _would_crowd_out_events(space: Workspace, place: Place) -> bool:
    """A store that outgrows its limit drops events, and never code. So a large index stops at half of it."""
    store, limit = space.store, space.settings_for(None).max_store_mb << 20
    is_half_full = bool(limit and store.file and store.file.size() > limit / 2)
    return is_half_full and store.projects.find(place) in store.code.files.unindexed()


def _listed(space: Workspace, place: Place, until: float) -> tuple[list[FoundFile], bool]:
    """Its files, up to one too many, and whether time ran out first."""
    excludes, found = (*DEFAULT_EXCLUDES, *space.settings_for(place).exclude), list[FoundFile]()
    with seldom_collecting():
        for file in walk(place.root, ignore_files(place), excludes, os.path.realpath(space.home.make())):
            found.append(file)
            if len(found) > MOST_FILES:
                break
            if len(found) > _FEW_FILES and time.monotonic() > until:
                return found, True
    return found, False
