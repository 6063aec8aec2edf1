"""The steps of a sleep. `sequence` puts them in order."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from dormouse import llm
from dormouse.code import anchors
from dormouse.code.indexer import Indexer
from dormouse.code.progress import shortfall
from dormouse.entities.conversations import Extractor
from dormouse.importers.transcripts import Importer
from dormouse.learning.llm import Capped, OutOfTokensError, PassedOverError, refine, reopen_passed
from dormouse.learning.replay import replay
from dormouse.learning.vectors import VectorQueue
from dormouse.model.errors import InputError
from dormouse.model.journal import Place, Session
from dormouse.model.memory import Change
from dormouse.settings import faults
from dormouse.sleep import scopes
from dormouse.sleep.settlement import follow_merges, is_due, settle
from dormouse.store.failures import blames_the_data
from dormouse.teams import shares
from dormouse.workspace import Workspace

SPELL_SECONDS = 1.0  # Of slow work, between two looks for more urgent work.
_SESSIONS_AT_ONCE = 20
_LLM_FAILURES = 3


@dataclass(frozen=True, slots=True)
class Scope:
    """What a sleep is for. By default it is all that has been captured, at once."""

    job: str  # Its name in the record of runs.
    project: str | None = None
    agent: str | None = None
    waits_for_quiet: bool = False  # It leaves a session that is still going on.
    settles: bool | None = True  # With None, the projects that are due.
    is_rehearsal: bool = False  # Its caller holds the lock, and rolls it back. So it asks no LLM, and reads no code.
    is_mid_turn: bool = False  # A session's last turn is left unread.
    is_background: bool = False  # Each step does only a little, and the caller runs it again.

    @property
    def is_whole_home(self) -> bool:
        return self.project is None and not self.is_background

    def covers(self, session: Session) -> bool:
        return self.project in (None, session.project) and self.agent in (None, session.agent)


@dataclass(slots=True)
class SleepReport:
    """What one sleep did."""

    started: float
    sessions: int = 0
    embedded: int = 0
    changes: list[Change] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # Work that failed. It is tried again.
    notices: list[str] = field(default_factory=list)
    projects: set[str] = field(default_factory=set)
    is_llm_behind: bool = False


class Sleep:
    """What the steps share."""

    def __init__(self, space: Workspace, scope: Scope) -> None:
        self.space, self.scope, self.report = space, scope, SleepReport(space.now())
        self.vectors, self.extractor = VectorQueue(space), Extractor(space)
        self.indexer = Indexer(space)
        self.sessions: list[Session] = []  # Those that are being read,
        self.places: list[Place] = []  # and the checkouts whose code is looked at.
        self.tried: set[tuple[str, int]] = set()
        self.has_more = False  # Slow work is left, which a step in the background has put off.
        self.live_since: float | None = None  # During an import of history, sessions active since then go first,
        self.is_holding_history = False  # and the others wait until older ones have been stored.


def choose_sessions(sleep: Sleep) -> None:
    space, scope, sessions = sleep.space, sleep.scope, sleep.space.store.sessions
    quiet_since = space.now() - space.settings.quiet_seconds if scope.waits_for_quiet else None
    if scope.is_background:  # One that failed is not tried again in this run, unless it has moved on.
        due = sessions.unslept_since(sleep.live_since, quiet_since) if sleep.live_since else []
        rest = (
            []
            if sleep.is_holding_history
            else sessions.unslept(quiet_since, limit=len(sleep.tried) + _SESSIONS_AT_ONCE)
        )
        due += [session for session in rest if session not in due]
        sleep.tried &= {(session.id, session.slept) for session in due}
        sleep.sessions = [each for each in due if (each.id, each.slept) not in sleep.tried][:_SESSIONS_AT_ONCE]
        sleep.tried |= {(session.id, session.slept) for session in sleep.sessions}
    else:
        sleep.sessions = list(filter(scope.covers, sessions.unslept(quiet_since)))
        sleep.report.projects |= {scope.project} if scope.project else set(space.store.projects.roots())
    places = [*(session.place for session in sleep.sessions), *[space.place] * (not scope.is_background)]
    sleep.places = [] if scope.is_rehearsal else places


def index_code(sleep: Sleep) -> None:
    sleep.indexer.begin(sleep.places)


def replay_sessions(sleep: Sleep) -> None:
    space, report = sleep.space, sleep.report
    for session in sleep.sessions:
        with _apart(sleep, f"learning from session {session.name}"):
            _fill_in(space, session)
            sleep.vectors.memories()
            meaning, settings = sleep.vectors.meaning(), space.settings_for(session.place)
            changes = replay(space.store, meaning, session, settings, is_mid_turn=sleep.scope.is_mid_turn)
            report.changes += changes
            report.sessions += session.is_conversation
            report.projects.add(session.project)
            anchors.anchor_learned(space, session.place, changes)


def follow_anchors(sleep: Sleep) -> None:
    anchors.follow(sleep.space, sleep.places)


def ask_llm(sleep: Sleep) -> None:
    space, report, failures = sleep.space, sleep.report, 0
    if sleep.scope.is_rehearsal or not report.projects or not space.settings_for(None).llm_provider:
        return
    reopen_passed(space.store, space.settings_for)
    for session, cursor in (each for each in space.store.sessions.unrefined() if sleep.scope.covers(each[0])):
        try:
            _refine(sleep, session, cursor)
        except OutOfTokensError as error:
            report.notices.append(str(error))
            report.is_llm_behind = True
            return
        except (llm.LlmError, InputError) as error:
            fate = "passes over a part of a session" if isinstance(error, PassedOverError) else "is put off"
            report.notices.append(f"The LLM's reading {fate}, {faults.report(space.home, 'asking the LLM', error)}")
            report.is_llm_behind = True
            if (failures := failures + 1) == _LLM_FAILURES or isinstance(error, InputError):
                return


def settle_projects(sleep: Sleep) -> None:
    space, scope, report = sleep.space, sleep.scope, sleep.report
    sleep.vectors.memories()
    for project in sorted(report.projects):  # The order decides which copy of a shared rule stays.
        with _apart(sleep, "settling a project's memories"):
            if scope.agent is None and space.is_local:
                report.changes += follow_merges(space.store, project)
                report.changes += scopes.keep_true(space.store, sleep.vectors.meaning(), project)
            if is_due(space.store, project, space.settings) if scope.settles is None else scope.settles:
                report.changes += settle(space.store, sleep.vectors.meaning(), project, scope.agent)


def embed_memories(sleep: Sleep) -> None:
    sleep.vectors.memories()
    sleep.vectors.calibrate(sleep.report.projects)


def sync_teams(sleep: Sleep) -> None:
    if sleep.scope.is_whole_home:
        sleep.report.notices += shares.keep_in_step(sleep.space)


def embed_events(sleep: Sleep) -> None:
    until, sleep.has_more = time.monotonic() + SPELL_SECONDS, False
    while sleep.vectors.events():
        sleep.has_more = sleep.scope.is_background
        if sleep.has_more and time.monotonic() > until:
            return


def extract_entities(sleep: Sleep) -> None:
    """In the background, only once all is embedded."""
    while not sleep.has_more and _extract_a_while(sleep):
        sleep.has_more = sleep.scope.is_background


def finish_index(sleep: Sleep) -> None:
    """In the background a slice at a time, once names are read. Of other sleeps, only `consolidate` takes the time."""
    if sleep.scope.is_background:
        sleep.has_more = sleep.has_more or sleep.indexer.go_on(None, SPELL_SECONDS)
    elif not sleep.scope.waits_for_quiet:
        sleep.indexer.go_on(sleep.scope.project)
        sleep.report.notices += filter(None, [shortfall(sleep.space.store, sleep.space.project)])


def embed_symbols(sleep: Sleep) -> None:
    """In the background, only once all else is done."""
    until, scope = time.monotonic() + SPELL_SECONDS, sleep.scope
    projects = [scope.project] if scope.project else sleep.space.store.projects.roots()
    for _ in () if sleep.has_more else sleep.vectors.symbols(projects):
        if scope.is_background and time.monotonic() > until:
            sleep.has_more = True
            return


def _fill_in(space: Workspace, session: Session) -> None:
    try:
        if session.transcript and space.is_local:
            Importer(space.store, session.place, space.settings_for).fill_in(session)
    except OSError as error:
        faults.report(space.home, "reading a live transcript", error)


def _refine(sleep: Sleep, session: Session, cursor: int) -> None:
    space, settings = sleep.space, sleep.space.settings_for(session.place)
    if model := llm.configured(settings):
        for changes in refine(Capped(space.store, model, settings), sleep.vectors.meaning(), session, cursor):
            sleep.report.changes += changes
            anchors.anchor_learned(space, session.place, changes)


def _extract_a_while(sleep: Sleep) -> bool:
    """False if there is nothing more to do. The lock is let go between spells, so that a `forget` need not wait."""
    until = time.monotonic() + SPELL_SECONDS
    with sleep.space.sleep_lock():
        while sleep.extractor.step():
            if time.monotonic() > until:
                return True
    return False


@contextmanager
def _apart(sleep: Sleep, doing: str) -> Iterator[None]:
    """One session's or project's fault does not stall the others."""
    try:
        yield
    except Exception as error:
        if not blames_the_data(error):
            raise
        sleep.report.problems.append(str(faults.report(sleep.space.home, doing, error)))
