"""Reading a file from its cursor, in stretches that are each stored in one transaction."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from dormouse.capture.lines import Line, read_lines
from dormouse.hosts.contract import Reader, Sighting
from dormouse.model.journal import Cursor

BATCH_EVENTS = 1000
_BATCH_BYTES = 8 << 20
_OVERRUN = 4  # How far a batch may grow while it waits for a point that can be resumed from.


@dataclass(slots=True)
class Batch:
    start: int
    end: int
    line: int  # The number of its last line.
    is_complete: bool = True  # Its last line is not still being written.
    sightings: list[Sighting] = field(default_factory=list)
    bad_lines: list[str] = field(default_factory=list)

    @property
    def fullness(self) -> float:
        return max((len(self.sightings) + len(self.bad_lines)) / BATCH_EVENTS, (self.end - self.start) / _BATCH_BYTES)


def batches(file: BinaryIO, reader: Reader, cursor: Cursor) -> Iterator[Batch]:
    """An unfinished last line is a batch of its own, so that the cursor can stop before it."""
    batch, now = Batch(cursor.offset, cursor.offset, cursor.line), time.time()
    for line in read_lines(file, cursor.offset):
        if not line.is_whole or batch.fullness >= (1 if reader.is_at_rest else _OVERRUN):
            yield batch
            batch = Batch(batch.end, batch.end, batch.line, is_complete=line.is_whole)
        _take(batch, line, reader, now)
    yield batch


def _take(batch: Batch, line: Line, reader: Reader, now: float) -> None:
    batch.end, batch.line = line.end, batch.line + 1
    try:
        batch.sightings += [] if line.is_blank else reader.read(line.record(), now)
    except ValueError as error:
        batch.bad_lines.append(f"line {batch.line}: {error}.")
