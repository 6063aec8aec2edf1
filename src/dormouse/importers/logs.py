"""Importing a chat that another tool logged as markdown. Such a file is rewritten, so all is read, and stored once."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import BinaryIO

from dormouse.capture.logged import as_logged
from dormouse.files.json_lines import read_lines
from dormouse.hosts import HOSTS
from dormouse.hosts.contract import ImportedEvent
from dormouse.hosts.logs import LogReader
from dormouse.importers.transcripts import BATCH_EVENTS, Importer
from dormouse.lean.records import replace

_APART_SECONDS = 0.01


def import_log(importer: Importer, file: BinaryIO, path: Path, read: LogReader) -> None:
    intake, bad_lines = importer.intake, list[str]()
    for agent, logged in groupby(read(_lines(file, bad_lines), path.absolute()), key=lambda pair: pair[0]):
        sightings, seen = _in_order(sighting for _, sighting in logged), dict[str, int]()
        while batch := list(islice(sightings, BATCH_EVENTS)):
            for sighting in batch if agent in HOSTS else ():
                sighting.event = as_logged(sighting.event, sighting.session)
            intake.write(intake.cleaned(batch, agent, seen))
    importer.note(path, bad_lines)


def _in_order(sightings: Iterable[ImportedEvent]) -> Iterator[ImportedEvent]:
    """A log gives many events one time. Apart, those before a secret are redacted alike at every import."""
    session, at = "", 0.0
    for sighting in sightings:
        at = max(sighting.event.at, at + _APART_SECONDS if sighting.session == session else 0)
        session, sighting.event = sighting.session, replace(sighting.event, at=at)
        yield sighting


def _lines(file: BinaryIO, bad_lines: list[str]) -> Iterator[str]:
    for number, (_, text, _) in enumerate(read_lines(file), 1):
        if isinstance(text, str):
            yield text.removeprefix("\ufeff").rstrip("\r")
        else:
            bad_lines.append(f"line {number}: {text}.")
