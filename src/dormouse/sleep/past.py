"""Taking in the history that `init` found, in the background.

Recent work must be usable at once, but a session is understood only after those before it: it may take back their
rules, repeat their words or finish their work. So the newest are learned at once, and again when their turn comes.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from pathlib import Path

from dormouse.importers import history, sources
from dormouse.importers.history import HistoryProgress, Round
from dormouse.learning.duplicates import SETTLE
from dormouse.librarian.batch import open_batch
from dormouse.model.steps import Step, StepKind
from dormouse.sleep.steps import SPELL_SECONDS, Sleep
from dormouse.store import Store

_SLACK_SESSIONS = 10  # Sessions overlap, so their count gives a memory's age only roughly.


def take_in_history(sleep: Sleep) -> Iterator[bool]:
    """At each pause, the caller learns from the sessions that are due. The first comes before any work."""
    space = sleep.space
    while now := history.progress(space):
        sleep.live_since, sleep.is_holding_history = now.began, not now.is_read
        yield True
        if not now.is_read:
            yield from _read(sleep, now)
        sleep.is_holding_history = False
        yield True
        with space.sleep_lock():
            if history.waiting_step(space.home) == now.step:
                with space.store.transaction():
                    _correct_ages(space.store)
                    _read_again(space.store, now, (now.began, inf))
                history.end(space, now.step)
        yield True


def _read(sleep: Sleep, now: HistoryProgress) -> Iterator[bool]:
    """Store every file. Only the first round is learned and embedded meanwhile."""
    space, rounds = sleep.space, list(history.rounds(sleep.space.home))
    sizes = [size for files in rounds for size in files.values()]
    now = history.save(space.home, replace(now, files=len(sizes), bytes=sum(sizes)))
    is_resumed_later = bool(rounds) and now.files_read > len(rounds[0])
    count = size = 0
    for number, files in enumerate(rounds):
        sleep.is_holding_history = number > 0 or is_resumed_later
        for done in _imported(sleep, now.step, files):
            count, size = count + len(done), size + sum(done.values())
            if count > now.files_read:
                now = history.save(space.home, replace(now, files_read=count, bytes_read=size))
            yield True
        while not sleep.is_holding_history and sleep.vectors.events():
            yield True
    with space.sleep_lock():
        if history.waiting_step(space.home) == now.step:
            if len(rounds) > 1:
                _read_again(space.store, now, (0, now.began))
            history.save(space.home, replace(now, files_read=now.files, bytes_read=now.bytes, is_read=True))


def _imported(sleep: Sleep, step: str, files: Round) -> Iterator[Round]:
    """Those of each spell. An undo comes between two, and is the end of it."""
    space, waiting = sleep.space, list(reversed(files))

    def for_a_spell(done: Round) -> Iterator[Path]:
        until = time.monotonic() + SPELL_SECONDS
        while waiting and time.monotonic() < until:
            yield (path := waiting.pop())
            done[path] = files[path]

    while waiting:
        with space.sleep_lock():
            if history.waiting_step(space.home) != step:
                return
            done: Round = {}
            sources.import_files(
                space, for_a_spell(done), git=False, progress=lambda _: None, step=Step(step, StepKind.IMPORT, None)
            )
        yield done


def _read_again(store: Store, now: HistoryProgress, active: tuple[float, float]) -> None:
    """Not once something is forgotten, since nothing then tells which sessions said it in other words."""
    if store.audit.last_burial() < now.began:
        store.sessions.read_again(now.after, active, now.began)


def _correct_ages(store: Store) -> None:
    """Age is counted in sessions, and those that came before a memory must not count."""
    with open_batch(store, SETTLE) as batch:
        for project in store.projects.roots():
            clock = store.projects.clock(project)
            for memory in store.memories.unrefreshed(project, clock - _SLACK_SESSIONS):
                refreshed = clock - store.sessions.count(project, memory.since)
                if refreshed > memory.refreshed + _SLACK_SESSIONS:
                    batch.put(replace(memory, refreshed=refreshed), "newer than the history that was imported")
