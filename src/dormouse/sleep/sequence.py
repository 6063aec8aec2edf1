"""The one order of a sleep's steps, whether a command, the SDK, a server or the worker runs it."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from dormouse.backups import files
from dormouse.entities.conversations import Extractor
from dormouse.learning.vectors import VectorQueue
from dormouse.librarian.batch import series
from dormouse.librarian.records import log_run
from dormouse.model.errors import ConflictError
from dormouse.model.journal import Session
from dormouse.search.pages import keep_pages
from dormouse.settings import scratch
from dormouse.sleep import steps
from dormouse.sleep.past import take_in_history
from dormouse.sleep.steps import Scope, Sleep, SleepReport
from dormouse.teams import shares
from dormouse.undo.steps import note_sleep
from dormouse.workspace import Workspace

READ = (steps.choose_sessions, steps.index_code, steps.replay_sessions, steps.follow_anchors)
REVIEW = (steps.ask_llm, steps.settle_projects, steps.embed_memories)
# These are slow, and hold no lock for long.
FINISH = (steps.sync_teams, steps.embed_events, steps.extract_entities, steps.finish_index, steps.embed_symbols)


def run_sleep(space: Workspace, scope: Scope) -> SleepReport:
    sleep = Sleep(space, scope)
    if scope.is_rehearsal:
        with series():
            _run(sleep, (*READ, *REVIEW))
        return _reported(sleep)
    with space.sleep_lock(), series():
        space.catch_up()
        sleep.vectors.prepare()
        _run(sleep, (*READ, *REVIEW))
    _run(sleep, FINISH)
    keep_pages(space.store)
    _log(sleep)
    return _reported(sleep)


def consolidate(space: Workspace, *, agent: str | None = None, dry_run: bool = False) -> SleepReport:
    """Sleep now, on every project, and make the day's backup. A dry run is rolled back."""
    if dry_run:
        with space.sleep_lock(), space.store.database.rehearsal():
            return run_sleep(space, Scope("consolidate", agent=agent, is_rehearsal=True))
    report = run_sleep(space, Scope("consolidate", agent=agent))
    report.notices += files.look_after(space)
    return report


def consolidate_here(space: Workspace) -> SleepReport:
    """Sleep now, on this project alone."""
    report = run_sleep(space, Scope("consolidate", space.store.projects.enrol(space.place)))
    note_sleep(space, report.changes)
    return report


def sleep_if_due(
    space: Workspace, job: str = "sleep", *, settles: bool | None = None, dry_run: bool = False
) -> SleepReport:
    """On this project's sessions that have ended or gone quiet. A dry run's caller locks, and rolls it back."""
    project = space.store.projects.enrol(space.place)
    return run_sleep(space, Scope(job, project, waits_for_quiet=True, settles=settles, is_rehearsal=dry_run))


def read_so_far(space: Workspace, session: Session) -> None:
    """Learn now what a live session taught before its last prompt, which the agent is still answering."""
    sleep = Sleep(space, Scope("sleep", session.project, is_mid_turn=True))
    with space.sleep_lock(), series():
        sleep.vectors.prepare()
        sleep.sessions = [each for each in space.store.sessions.unslept(agent=session.agent) if each.id == session.id]
        _run(sleep, (steps.replay_sessions, steps.embed_memories))


@series()
def do_chores(space: Workspace) -> None:
    """The same steps in the background. It starts again after each small part, since a session may have ended."""
    sleep = Sleep(space, Scope("sleep", waits_for_quiet=True, settles=None, is_background=True))
    history, settings = take_in_history(sleep), None
    next(history, False)
    while True:
        space.catch_up()
        if space.settings != settings:
            settings, sleep.extractor = space.settings, Extractor(space)
            sleep.vectors.prepare()
        with space.sleep_lock():
            _run(sleep, READ)
            sleep.vectors.memories()
        if bool(sleep.sessions) or next(history, False):
            continue
        with space.sleep_lock():
            _run(sleep, REVIEW)
        if sleep.report.projects:
            _log(sleep)
        sleep.report = SleepReport(space.now())
        keep_pages(space.store)
        _run(sleep, FINISH)
        if not sleep.has_more:
            break
    shares.keep_in_step(space)
    files.look_after(space)
    scratch.prune(space.home)


def catch_up_briefly(space: Workspace) -> None:
    """Read the newest words into the graph and embed them, for a moment at most, unless a sleep is at it."""
    with suppress(ConflictError), space.sleep_lock(waits=False):
        until, extractor = time.monotonic() + steps.SPELL_SECONDS, Extractor(space)
        while time.monotonic() < until and extractor.step():
            pass
        VectorQueue(space).events()


def _run(sleep: Sleep, chosen: Iterable[Callable[[Sleep], None]]) -> None:
    for step in chosen:
        step(sleep)


def _log(sleep: Sleep) -> None:
    report = sleep.report
    status = "failed" if report.problems or report.is_llm_behind else "ok"
    counts = {"sessions": report.sessions, "changes": len(report.changes)}
    log_run(sleep.space.store, sleep.scope.job, report.started, status=status, **counts)


def _reported(sleep: Sleep) -> SleepReport:
    report = sleep.report
    report.embedded = sleep.vectors.embedded
    if trouble := sleep.extractor.trouble:
        report.notices.append(f"{trouble} New names wait for the next sleep.")
    if trouble := sleep.vectors.trouble:
        report.notices.append(f"{trouble} Search uses keywords for what is not embedded yet.")
    return report
