"""From what a file held to the journal: placed in its project, cleaned, named and checked against tombstones."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from dormouse.capture.forks import without_copies
from dormouse.capture.journal import identified, record, record_all
from dormouse.capture.logged import without_doubles
from dormouse.capture.redaction import already_clean, clean, event_id, label, typed_where
from dormouse.capture.repeats import Repeats
from dormouse.capture.visits import Visits, within
from dormouse.capture.worktrees import Repositories
from dormouse.hosts import HOSTS
from dormouse.hosts.contract import ImportedEvent, Start
from dormouse.lean.caches import cache
from dormouse.lean.records import replace
from dormouse.model.journal import Entry, Event, Origin, Place, Session
from dormouse.settings import editor
from dormouse.settings.home import Home
from dormouse.settings.scratch import Scratch
from dormouse.settings.values import Settings
from dormouse.store import Store
from dormouse.text.words import count_tokens, storable


@dataclass(slots=True)
class Cleaned:
    sessions: dict[Session, list[Event]] = field(default_factory=dict)
    paused: int = 0
    copied: set[str] = field(default_factory=set)  # The ids of the events that a fork took from its parent.
    gone: dict[Place, Start] = field(default_factory=dict)  # The places whose folder no longer exists.


@dataclass(slots=True)
class ImportReport:
    files: int = 0
    events: int = 0
    memories: int = 0  # Taken from other tools and from instruction files. Transcripts wait for sleep.
    records: int = 0  # Calendar entries that are new, changed or gone.
    known: int = 0  # Events that the store had already.
    paused: int = 0  # Events of projects whose capture is paused, or was when they happened.
    bad_lines: int = 0
    problems: list[str] = field(default_factory=list)  # The first few bad lines.
    refused: list[str] = field(default_factory=list)  # Whole files.
    left_out: list[str] = field(default_factory=list)  # What instruction files say that no memory holds, and why.
    elsewhere: dict[str, int] = field(default_factory=dict)  # Notes left out, by the name of their unknown project.
    merged: list[str] = field(default_factory=list)  # What an export brought besides, in sentences.
    unplaced: dict[str, str] = field(default_factory=dict)  # Folders that are gone, by the id of their project.


class Intake:
    def __init__(
        self, store: Store, here: Place, settings_for: Callable[[Place], Settings], report: ImportReport
    ) -> None:
        self._store = store
        self._home = Home(store.database.path.parent)
        self._here = here
        self._report = report
        self.repositories = Repositories(store, self._home, here)
        self.lost: set[str] = set()  # The folders of sessions that were placed though they are gone.
        self._visits = cache(lambda place: Visits(self._home, place, settings_for))
        self._kin = cache(store.projects.kin)

    def cleaned(self, sightings: list[ImportedEvent], agent: str, seen: dict[str, int], corpus: str = "") -> Cleaned:
        """The slow part. `seen` counts the repeats of events that have no key.

        `corpus` is the project's id, for a source whose names are unique only within it.
        """

        def occurrence(key: str) -> int:
            seen[key] = seen.get(key, -1) + 1
            return seen[key]

        found, kin = Cleaned(), self._kin(corpus) if corpus else []

        @cache
        def scratch(name: str) -> Scratch:
            return Scratch(self._home, agent, label(name), "")

        @cache
        def destination(
            name: str, cwd: str, branch: str, start: Start | None
        ) -> tuple[Place, Visits, tuple[str, ...], list[Event]]:
            place = self._here
            if start := start if start and start.folder else Start(cwd, branch=branch) if cwd else None:
                heard = scratch(name).start() if agent in HOSTS else None  # So that hooks and transcript agree.
                place = within(heard or self.repositories.place_of(start), storable(cwd or start.folder))
                found.gone |= {} if os.path.isdir(place.root) else {place: start}
            session = Session(label(name), agent, _on_branch(place, branch) if start else place)
            scope = (*[corpus] * bool(corpus), agent, session.name)
            return place, self._visits(place), scope, found.sessions.setdefault(session, [])

        @cache
        def repeats(scope: tuple[str, ...]) -> Repeats:
            """The users of a team's server share a home, and each has a store."""
            return Repeats(self._home, *scope, *([self._store.database.path.name] if corpus else []))

        pauses = cache(lambda place: editor.pauses(self._home, place) if agent in HOSTS else [])
        for sighting, is_clean in zip(sightings, already_clean([each.event for each in sightings]), strict=True):
            place, visits, scope, events = destination(sighting.session, sighting.cwd, sighting.branch, sighting.start)
            raw = sighting.event
            settings = visits.settings(sighting.cwd, (raw,))
            if raw.origin is Origin.SCRIPT and (settings.learn_from_scripts or scratch(sighting.session).is_attended()):
                raw = replace(raw, origin=Origin.USER)
            if not settings.capture or any(start <= raw.at <= end for start, end in pauses(place)):
                found.paused += 1
                continue
            is_clean = is_clean and not (repeats(scope).marks or typed_where(raw, sighting.cwd, place))
            if not (event := raw if is_clean else clean(raw, sighting.cwd, place, settings, repeats(scope))):
                continue
            id = event_id(event, scope, occurrence)
            if kin:
                id = self._held([event_id(event, (other, *scope[1:]), occurrence) for other in kin], corpus) or id
            events.append(replace(event, id=id, tokens=count_tokens(raw.text) if is_clean else event.tokens))
            if sighting.is_copy:
                found.copied.add(events[-1].id)
        return found

    def may_work_apart(self, corpus: str) -> bool:
        """Whether `cleaned` can do without the store from now on, as it must in another process."""
        self.repositories.load()
        return not (corpus and self._kin(corpus))

    def write(self, cleaned: Cleaned, *, is_live: bool = False) -> None:
        sessions = {session: events for session, events in cleaned.sessions.items() if events}
        self._report.paused += cleaned.paused
        with self._store.transaction():
            stones, entries, added = self._store.audit.tombstones(), [], 0
            for session, events in sessions.items():
                kept = self._unburied(session, events, stones, is_live) if stones else events
                if session.agent in HOSTS:  # At once, since the next may be its fork.
                    known = identified(self._store, session, self._store.projects.find(session.place))
                    fresh = without_doubles(self._store, known.id, kept)
                    own = without_copies(self._store, known, fresh, cleaned.copied)
                    added += record(self._store, Entry(session, tuple(own), ended=not is_live))[1]
                else:
                    entries.append(Entry(session, tuple(kept), ended=not is_live))
            added += sum(count for _, count in record_all(self._store, entries))
            self.lost |= {place.root for place in cleaned.gone if place.remote or place.birthmark}
            for place, start in cleaned.gone.items():
                if project := self.repositories.note_gone(place, start):
                    self._report.unplaced[project] = place.main
        self._report.events += added
        self._report.known += sum(map(len, sessions.values())) - added

    def _unburied(self, session: Session, events: list[Event], stones: frozenset[str], is_live: bool) -> list[Event]:
        """What the user says in a live session after forgetting it, they are teaching again."""
        from dormouse.text.erasure import without_buried  # Slow to load, and few stores hold a tombstone.

        project, buried_at = self._store.projects.find(session.place), self._store.audit.last_burial()
        return [
            e if is_live and e.origin is Origin.USER and e.at > buried_at else without_buried(e, project, stones)
            for e in events
        ]

    def _held(self, ids: list[str], project: str) -> str | None:
        """The one of an event's ids from before a merge or a split under which the project has it."""
        stored = self._store.journal.get(ids)
        sessions = self._store.sessions.get([event.session for event in stored])
        return next((event.id for event in stored if sessions[event.session].project == project), None)


def _on_branch(place: Place, branch: str) -> Place:
    return place if branch == place.branch else replace(place, branch="" if branch == "HEAD" else label(branch))
