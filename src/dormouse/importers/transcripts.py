"""Importing transcripts, chats and commits: streaming, resumable and idempotent."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dormouse.capture.intake import Cleaned, ImportReport, Intake
from dormouse.capture.origins import comes_with, is_prompt
from dormouse.capture.worktrees import Repositories
from dormouse.files.json_lines import fingerprint, is_blank, read_lines, record_in
from dormouse.git.history import Commit, commits
from dormouse.hosts import host_named
from dormouse.hosts.contract import ImportedEvent, Record, TranscriptFormat
from dormouse.importers.outcomes import correct_outcomes
from dormouse.importers.read_ahead import ahead
from dormouse.model.journal import Cursor, Event, EventType, Origin, Place, Session
from dormouse.settings.home import Home
from dormouse.settings.values import Settings
from dormouse.store import Store
from dormouse.text.words import storable

_PROBLEMS_SHOWN = 10
# Bytes. A reader's state can be as large as a batch, so the cursor may lag: what is read again is stored only once.
_READ_FOR_EACH_SAVED = 10
_LAG_SECONDS = 2  # By which a hook may hear of a prompt after the time that the transcript gives it.
_WORTH_A_PROCESS = 1 << 20  # Bytes.

BATCH_EVENTS = 4000
_BATCH_BYTES = 8 << 20
_CLOSING_BYTES = 64 << 10  # A live file often ends inside a tool call, so a batch also ends this near its end.
_OVERRUN = 4  # How far a batch may grow while it waits for a point that can be resumed from.


class _Stretch(NamedTuple):
    cleaned: Cleaned
    cursor: Cursor | None
    size: int
    bad_lines: list[str]


class Importer:
    def __init__(self, store: Store, here: Place, settings_for: Callable[[Place], Settings]) -> None:
        self.report = ImportReport()
        self._store = store
        self._here = here
        self.intake = Intake(store, here, settings_for, self.report)

    def records(self, records: Iterable[Record], path: Path, kind: type[TranscriptFormat]) -> None:
        """Import a database or a whole document. It has no cursor, so all is read again, and stored once."""
        reader, seen, now = kind({}, str(path.absolute())), dict[str, int](), self._store.now()
        sightings = (sighting for record in records for sighting in reader.read(record, now))
        while batch := list(islice(sightings, BATCH_EVENTS)):
            self.intake.write(self.intake.cleaned(batch, kind.agent, seen))

    def git(self) -> None:
        sightings = map(_commit_sighting, commits(self._here))
        while batch := list(islice(sightings, BATCH_EVENTS)):
            self.intake.write(self.intake.cleaned(batch, "git", {}, self._store.projects.find(self._here)))

    def finish(self) -> None:
        """A later file may have shown which repository an earlier one's folder belonged to."""
        store = self._store
        Repositories(store, Home(store.database.path.parent), self._here).place_adrift(self.intake.lost)
        roots = {project: store.projects.root(project) for project in self.report.unplaced}
        self.report.unplaced = {project: root for project, root in roots.items() if root and not os.path.isdir(root)}

    def fill_in(self, session: Session) -> None:
        """Add the words that no hook carries, such as a comment on a refused tool call, from a live transcript.

        Only turns that hooks recorded are filled in, and not the parts of them that fell in a pause. Where a host names
        no turns, all but the user's plain prompts is, from the first event that its hooks sent. A prompt that the
        transcript shows to be no person's stops being the user's.
        """
        path, journal = Path(session.transcript), self._store.journal
        if not path.is_file() or not (first := journal.first_of(session.id)):
            return
        was_read = bool(journal.cursor(_source("live", path)).offset)
        turns = journal.turns_since(session.id, session.slept if was_read else 0)
        host, last = host_named(session.agent), first

        def is_wanted(sighting: ImportedEvent) -> bool:
            nonlocal last
            event, before, last = sighting.event, last, sighting.event
            if not (event.is_refused or event.act is EventType.CONVERSATION or is_prompt(event)) or sighting.is_copy:
                return False
            if event.turn:
                was_heard = event.turn in turns or (not turns and is_prompt(event) and event.origin is not Origin.USER)
            elif event.origin is Origin.AGENT:
                was_heard = not host.joins_answers
            else:
                was_heard = event.origin is not Origin.USER or sighting.is_unheard or comes_with(event, before)
            is_in_time = event.turn in turns or event.at >= first.at - _LAG_SECONDS * is_prompt(event)
            return was_heard and is_in_time

        with path.open("rb") as file:
            self.lines(file, path, host.reader, lambda _: None, is_wanted)
        correct_outcomes(self._store, session)

    def lines(
        self,
        file: BinaryIO,
        path: Path,
        kind: type[TranscriptFormat],
        progress: Callable[[int], None],
        only: Callable[[ImportedEvent], bool] | None = None,
    ) -> None:
        """Import what a file of JSON Lines has gained."""
        project = self._store.projects.find(self._here)
        purpose = "live" if only else project if kind.is_portable else "whole"
        source = _source(purpose, path)
        cursor = self._store.journal.cursor(source)
        if cursor.fingerprint != fingerprint(file, cursor.offset):
            cursor = Cursor()
        progress(cursor.offset)
        stretches = self._stretches(file, path, kind, cursor, corpus := project if kind.is_portable else "", only)
        first = next(stretches)  # It is made here: nothing can overlap with it, and a child's warm caches die with it.
        is_large = os.fstat(file.fileno()).st_size - cursor.offset - first.size > _WORTH_A_PROCESS
        stretches = chain([first], stretches)
        for stretch in ahead(stretches) if is_large and self.intake.may_work_apart(corpus) else stretches:
            self.note(path, stretch.bad_lines)
            with self._store.transaction():
                self.intake.write(stretch.cleaned, is_live=bool(only))
                if stretch.cursor:
                    self._store.journal.advance(source, stretch.cursor)
            progress(stretch.size)

    def _stretches(
        self,
        file: BinaryIO,
        path: Path,
        kind: type[TranscriptFormat],
        cursor: Cursor,
        corpus: str,
        only: Callable[[ImportedEvent], bool] | None,
    ) -> Iterator[_Stretch]:
        state, has_left_out = json.loads(cursor.state), False
        reader, seen = kind(state, str(path.absolute())), state.setdefault("seen", {})
        for batch in batches(file, reader, cursor, self._store.now(), is_live=bool(only)):
            wanted = list(filter(only, batch.sightings)) if only else batch.sightings
            cleaned = self.intake.cleaned(wanted, kind.agent, seen, corpus)
            has_left_out |= bool(cleaned.paused) and not only
            may_resume = batch.is_complete and reader.is_at_rest and not has_left_out
            is_due = batch.is_last or batch.end - cursor.offset >= _READ_FOR_EACH_SAVED * len(cursor.state)
            if has_moved := may_resume and is_due:
                cursor = Cursor(batch.end, batch.line, fingerprint(file, batch.end), json.dumps(state))
            yield _Stretch(cleaned, cursor if has_moved else None, batch.end - batch.start, batch.bad_lines)

    def note(self, path: Path, bad_lines: list[str]) -> None:
        self.report.bad_lines += len(bad_lines)
        self.report.problems += [f"{path}, {bad}" for bad in bad_lines[: _PROBLEMS_SHOWN - len(self.report.problems)]]


def _source(purpose: str, path: Path) -> str:
    """The name of a file's cursor."""
    return storable(f"{purpose}:{path.resolve()}")


def _commit_sighting(commit: Commit) -> ImportedEvent:
    sha, at, message = commit.sha, commit.at, commit.message
    return ImportedEvent(
        sha, Event(sha, at, EventType.DECISION, Origin.COMMIT, message, speaker=commit.author, source_id=sha)
    )


@dataclass(slots=True)
class LineBatch:
    start: int
    end: int
    line: int  # The number of its last line.
    is_complete: bool = True  # Its last line is not still being written.
    is_last: bool = False  # No whole line follows it.
    sightings: list[ImportedEvent] = field(default_factory=list)
    bad_lines: list[str] = field(default_factory=list)

    def is_fuller(self, times: int) -> bool:
        events = len(self.sightings) + len(self.bad_lines)
        return events >= times * BATCH_EVENTS or self.end - self.start >= times * _BATCH_BYTES


def batches(
    file: BinaryIO, reader: TranscriptFormat, cursor: Cursor, now: float, *, is_live: bool = False
) -> Iterator[LineBatch]:
    """An unfinished last line is a batch of its own, so that the cursor can stop before it."""
    batch = LineBatch(cursor.offset, cursor.offset, cursor.line)
    closing = file.seek(0, os.SEEK_END) - _CLOSING_BYTES
    for end, text, is_whole in read_lines(file, cursor.offset):
        is_last_rest = is_live and reader.is_at_rest and batch.start + _CLOSING_BYTES < closing <= end
        if not is_whole or is_last_rest or batch.is_fuller(1 if reader.is_at_rest else _OVERRUN):
            batch.is_last = not is_whole
            yield batch
            batch = LineBatch(batch.end, batch.end, batch.line, is_complete=is_whole)
        batch.end, batch.line = end, batch.line + 1
        try:
            batch.sightings += reader.read(record_in(text), now)
        except ValueError as error:
            if not is_blank(text):
                batch.bad_lines.append(f"line {batch.line}: {error}.")
    batch.is_last = True
    yield batch
