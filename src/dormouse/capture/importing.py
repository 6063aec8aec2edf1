"""Importing transcripts, chats and commits: streaming, resumable and idempotent."""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from dormouse.capture.cleaning import clean, identify, label
from dormouse.capture.lines import fingerprint, read_lines
from dormouse.capture.recording import record
from dormouse.hosts import HOSTS
from dormouse.hosts.chat import ChatReader
from dormouse.hosts.contract import Reader, Sighting
from dormouse.language.erasing import without_buried
from dormouse.language.words import storable
from dormouse.model.errors import InputError
from dormouse.model.journal import Cursor, Entry, Event, EventType, Origin, Place, Session
from dormouse.project.history import Commit, commits
from dormouse.project.places import locate
from dormouse.settings.values import Settings
from dormouse.store import Store

_READERS: tuple[type[Reader], ...] = (ChatReader, *(host.reader for host in HOSTS.values()))
_BATCH = 1000
_LINES_TO_DETECT = 200
_PROBLEMS_SHOWN = 10


@dataclass(slots=True)
class Report:
    files: int = 0
    events: int = 0
    known: int = 0  # Events that the store had already.
    paused: int = 0  # Events of projects whose capture is paused.
    bad_lines: int = 0
    problems: list[str] = field(default_factory=list)  # The first few bad lines.
    refused: list[str] = field(default_factory=list)  # Whole files.


class Importer:
    def __init__(self, store: Store, here: Place, settings_for: Callable[[Place], Settings]) -> None:
        self.report = Report()
        self._store = store
        self._here = here
        self._settings_for = settings_for
        self._places: dict[str, tuple[Place, Settings]] = {}

    def file(self, path: Path, progress: Callable[[int], None] = lambda _: None) -> None:
        """Import what the file has gained. Raises InputError if it cannot be read at all."""
        try:
            with path.open("rb") as file:
                if kind := _detect(file, path):
                    self._read(file, path, kind, progress)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from error
        self.report.files += 1

    def git(self) -> None:
        sightings = map(_commit_sighting, commits(self._here))
        while batch := list(islice(sightings, _BATCH)):
            self._write("git", self._cleaned(batch, "git", {}, is_portable=True))

    def fill_in(self, session: Session) -> None:
        """Add the words that no hook carries, such as a comment on a refused tool call, from a live transcript.

        Only turns that hooks recorded are filled in, so what was said during a pause stays out.
        """
        path = Path(session.transcript)
        turns = {event.turn for event in self._store.journal.of_session(session.id)} - {""}
        if not turns or not path.is_file():
            return

        def is_wanted(sighting: Sighting) -> bool:
            return sighting.event.turn in turns and (
                sighting.event.is_refused or sighting.event.act is EventType.CONVERSATION
            )

        with path.open("rb") as file:
            self._read(file, path, HOSTS[session.agent].reader, lambda _: None, is_wanted)

    def _read(
        self,
        file: BinaryIO,
        path: Path,
        kind: type[Reader],
        progress: Callable[[int], None],
        only: Callable[[Sighting], bool] | None = None,
    ) -> None:
        purpose = "live" if only else self._store.projects.find(self._here) if kind.is_portable else "whole"
        source = storable(f"{purpose}:{path.resolve()}")
        cursor = self._store.journal.cursor(source)
        if cursor.fingerprint != fingerprint(file, cursor.offset):
            cursor = Cursor()
        progress(done := cursor.offset)
        state, paused = json.loads(cursor.state), self.report.paused
        reader = kind(state)
        for sightings, end, number, is_complete in self._batches(file, path, reader, cursor):
            events = self._cleaned(filter(only, sightings), kind.agent, state, is_portable=kind.is_portable)
            with self._store.transaction():
                self._write(kind.agent, events, is_live=bool(only))
                if is_complete and reader.is_at_rest and (only or self.report.paused == paused):
                    self._store.journal.advance(source, Cursor(end, number, fingerprint(file, end), json.dumps(state)))
            progress(end - done)
            done = end

    def _batches(
        self, file: BinaryIO, path: Path, reader: Reader, cursor: Cursor
    ) -> Iterator[tuple[list[Sighting], int, int, bool]]:
        """Each with the offset and number of its last line, and whether that line is complete."""
        batch: list[Sighting] = []
        end, number, now, size = cursor.offset, cursor.line, time.time(), 0
        for line in read_lines(file, cursor.offset):
            if not line.is_whole:
                yield batch, end, number, True
                batch = []
            try:
                batch += [] if line.is_blank else reader.read(line.record(), now)
            except ValueError as error:
                self.report.bad_lines += 1
                if len(self.report.problems) < _PROBLEMS_SHOWN:
                    self.report.problems.append(f"{path}, line {number + 1}: {error}.")
            end, number, size = line.end, number + 1, size + line.end - end
            fullness = max(len(batch) / _BATCH, size / (8 << 20))
            if not line.is_whole or fullness >= (1 if reader.is_at_rest else 4):
                yield batch, end, number, line.is_whole
                batch, size = [], 0
            if not line.is_whole:
                return
        yield batch, end, number, True

    def _cleaned(
        self, sightings: Iterable[Sighting], agent: str, state: dict[str, Any], *, is_portable: bool
    ) -> dict[tuple[str, Place], list[Event]]:
        seen: dict[str, int] = state.setdefault("seen", {})

        def occurrence(key: str) -> int:
            seen[key] = seen.get(key, -1) + 1
            return seen[key]

        corpus = (self._store.projects.find(self._here),) if is_portable else ()
        sessions: dict[tuple[str, Place], list[Event]] = {}
        for sighting in sightings:
            place, settings = self._locate(sighting.cwd)
            if not settings.capture:
                self.report.paused += 1
            elif event := clean(sighting.event, sighting.cwd, place, settings):
                name = label(sighting.session)
                if sighting.branch != place.branch and sighting.cwd:
                    place = replace(place, branch="" if sighting.branch == "HEAD" else label(sighting.branch))
                sessions.setdefault((name, place), []).append(identify(event, (*corpus, agent, name), occurrence))
        return sessions

    def _write(self, agent: str, sessions: dict[tuple[str, Place], list[Event]], *, is_live: bool = False) -> None:
        with self._store.transaction():
            tombstones = frozenset() if is_live else self._store.audit.tombstones()
            for (name, place), events in sessions.items():
                if tombstones:
                    project = self._store.projects.find(place)
                    events = [without_buried(event, project, tombstones) for event in events]
                _, added = record(self._store, Entry(Session(name, agent, place), tuple(events), ended=not is_live))
                self.report.events += added
                self.report.known += len(events) - added

    def _locate(self, cwd: str) -> tuple[Place, Settings]:
        if cwd not in self._places:
            folder = storable(cwd)
            place = self._here if not cwd else locate(folder) if os.path.isabs(folder) else Place(folder, folder)
            self._places[cwd] = (place, self._settings_for(place))
        return self._places[cwd]


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and the JSON Lines files under each folder."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            found += sorted(f for f in path.rglob("*") if f.suffix.lower() in (".jsonl", ".ndjson") and f.is_file())
        elif path.is_file():
            found.append(path)
        else:
            raise InputError(f"{path} is not a file or a folder.")
    return list(dict.fromkeys(found))


def _commit_sighting(commit: Commit) -> Sighting:
    sha, at, message = commit.sha, commit.at, commit.message
    return Sighting(
        sha, Event(sha, at, EventType.DECISION, Origin.COMMIT, message, speaker=commit.author, source_id=sha)
    )


def _detect(file: BinaryIO, path: Path) -> type[Reader] | None:
    """None for an empty file."""
    is_empty = True
    for line in islice((line for line in read_lines(file) if not line.is_blank), _LINES_TO_DETECT):
        is_empty = False
        try:
            found = line.record()
        except ValueError:
            continue
        if kind := next((kind for kind in _READERS if kind.recognises(found)), None):
            return kind
    if is_empty:
        return None
    raise InputError(
        f"{path} is neither a Claude Code transcript nor plain chat, "
        'which has one {"session", "role", "text"} object on each line.'
    )
