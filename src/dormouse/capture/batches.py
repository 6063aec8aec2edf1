"""Reading a file from its cursor, in stretches that are each stored in one transaction."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from dormouse.capture.lines import is_blank, read_lines, record_in
from dormouse.hosts.contract import Reader, Sighting
from dormouse.model.journal import Cursor

BATCH_EVENTS = 4000
_BATCH_BYTES = 8 << 20
_OVERRUN = 4  # How far a batch may grow while it waits for a point that can be resumed from.


@dataclass(slots=True)
class Batch:
    start: int
    end: int
    line: int  # The number of its last line.
    is_complete: bool = True  # Its last line is not still being written.
    is_last: bool = False  # No whole line follows it.
    sightings: list[Sighting] = field(default_factory=list)
    bad_lines: list[str] = field(default_factory=list)

    def is_fuller(self, times: int) -> bool:
        events = len(self.sightings) + len(self.bad_lines)
        return events >= times * BATCH_EVENTS or self.end - self.start >= times * _BATCH_BYTES


def batches(file: BinaryIO, reader: Reader, cursor: Cursor) -> Iterator[Batch]:
    """An unfinished last line is a batch of its own, so that the cursor can stop before it."""
    batch, now = Batch(cursor.offset, cursor.offset, cursor.line), time.time()
    for end, text, is_whole in read_lines(file, cursor.offset):
        if not is_whole or batch.is_fuller(1 if reader.is_at_rest else _OVERRUN):
            batch.is_last = not is_whole
            yield batch
            batch = Batch(batch.end, batch.end, batch.line, is_complete=is_whole)
        batch.end, batch.line = end, batch.line + 1
        try:
            batch.sightings += reader.read(record_in(text), now)
        except ValueError as error:
            if not is_blank(text):
                batch.bad_lines.append(f"line {batch.line}: {error}.")
    batch.is_last = True
    yield batch
