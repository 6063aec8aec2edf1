"""Importing a chat that another tool logged as markdown. Such a file is rewritten, so all is read, and stored once."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import BinaryIO

from dormouse.capture.intake import Cleaned
from dormouse.files.json_lines import read_lines
from dormouse.hosts import HOSTS
from dormouse.hosts.contract import ImportedEvent
from dormouse.hosts.logs import LogReader
from dormouse.importers.transcripts import BATCH_EVENTS, Importer
from dormouse.lean.records import replace
from dormouse.store import Store

_APART_SECONDS = 0.01


def import_log(store: Store, importer: Importer, file: BinaryIO, path: Path, read: LogReader) -> None:
    intake, bad_lines = importer.intake, list[str]()
    for agent, logged in groupby(read(_lines(file, bad_lines), path.absolute()), key=lambda pair: pair[0]):
        sightings, seen, is_known = _in_order(sighting for _, sighting in logged), dict[str, int](), None
        while batch := list(islice(sightings, BATCH_EVENTS)):
            cleaned = intake.cleaned(batch, agent, seen)
            if is_known is None:  # The first batch decides, since writing it would change the answer.
                is_known = agent in HOSTS and _came_from_its_host(store, cleaned)
            if is_known:
                importer.report.known += sum(map(len, cleaned.sessions.values()))
            else:
                intake.write(cleaned)
    importer.note(path, bad_lines)


def _in_order(sightings: Iterable[ImportedEvent]) -> Iterator[ImportedEvent]:
    """A log gives many events one time. Apart, those before a secret are redacted alike at every import."""
    session, at = "", 0.0
    for sighting in sightings:
        at = max(sighting.event.at, at + _APART_SECONDS if sighting.session == session else 0)
        session, sighting.event = sighting.session, replace(sighting.event, at=at)
        yield sighting


def _came_from_its_host(store: Store, cleaned: Cleaned) -> bool:
    """Its hooks or its own transcript gave this session, with more than a rendering of it has."""
    return any(
        store.sessions.get([store.sessions.id_of(store.projects.find(session.place), session)])
        and not store.journal.get([event.id for event in events])
        for session, events in cleaned.sessions.items()
    )


def _lines(file: BinaryIO, bad_lines: list[str]) -> Iterator[str]:
    for number, (_, text, _) in enumerate(read_lines(file), 1):
        if isinstance(text, str):
            yield text.removeprefix("\ufeff").rstrip("\r")
        else:
            bad_lines.append(f"line {number}: {text}.")
