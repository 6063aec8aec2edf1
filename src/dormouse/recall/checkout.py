"""Checking memories against the code as it is now. The usual case costs one `stat` for each anchor."""

import os
import time

from dormouse.lean import json
from dormouse.lean.caches import cached_property
from dormouse.lean.contexts import suppress
from dormouse.lean.hints import TYPE_CHECKING, Sequence
from dormouse.lean.records import frozen
from dormouse.model.anchors import Anchor, Location, Verdict, path_of
from dormouse.model.ids import derive_id
from dormouse.model.journal import Place
from dormouse.model.memory import Memory
from dormouse.model.paths import is_absolute
from dormouse.recall.verdicts import verdict
from dormouse.settings.home import SIGHTINGS, Home, read_whole, write_whole
from dormouse.source.checkout import read, stamp_of
from dormouse.source.presence import missing
from dormouse.source.sketches import digest, line_hashes
from dormouse.source.text import as_utf8, why_skipped
from dormouse.store import Store

if TYPE_CHECKING:
    from dormouse.recall.moves import Tracker

_SECONDS = 0.7  # For all of one hook's parsing and searching. Past it, code is only checked for being there.
_SECONDS_IN_SLEEP = 60.0


@frozen
class _Record:
    """A sighting that took a parse or a search. It holds while these paths keep their stamps."""

    sighting: Location
    branch: str
    stamps: dict[str, str]
    searched: float = 0  # When sleep last searched the whole checkout for it in vain.


class Checkout:
    """One look at a work tree. What it finds is kept in the home, so that each change is looked into only once."""

    def __init__(
        self, home: Home, store: Store, project: str, place: Place, exclude: Sequence[str], *, in_sleep: bool = False
    ) -> None:
        self._home, self._store, self._project, self._place, self._exclude = home, store, project, place, exclude
        self._in_sleep = in_sleep
        self._verdicts: dict[str, Verdict] = {}

    def verdict(self, memory: Memory) -> Verdict:
        if memory.id not in self._verdicts:
            anchors = self.anchors(memory)
            self._verdicts[memory.id] = verdict(memory, {anchor: self.sighting(anchor) for anchor in anchors})
        return self._verdicts[memory.id]

    def anchors(self, memory: Memory) -> list[Anchor]:
        """Until a memory's anchors are taken, its cues stand in for them."""
        if self._place.is_elsewhere:
            return []
        return self._store.anchors.of(memory.id) or [Anchor(memory.id, cited) for cited in memory.cues.anchors]

    def may_be_about(self, path: str) -> list[Memory]:
        """The memories whose code was last seen in this file, or has lines that the file has too."""
        anchors = self._store.anchors
        if is_absolute(path) or not anchors.has_any(self._project):
            return []
        text = as_utf8(self._bytes(path) or b"")
        lines = () if why_skipped(path, text) else line_hashes(text)
        found = (*anchors.memories(self._project, path), *anchors.resembled(self._project, path, lines))
        return list({memory.id: memory for memory in found}.values())

    def is_about(self, memory: Memory, path: str) -> bool:
        return any(path_of(self.sighting(anchor, path).address) == path for anchor in self.anchors(memory))

    def sighting(self, anchor: Anchor, lead: str = "") -> Location:
        """`lead` is a file to which the code may have moved."""
        if not anchor.address:
            return self._present(anchor.cited)
        if anchor.stamp and self._stamp(anchor.path) == anchor.stamp:
            return Location(anchor.address)
        record = self._recorded(anchor)
        if record and self._holds(record, lead):
            return record.sighting
        if (data := self._bytes(anchor.path)) is not None and digest(data) == anchor.digest:
            return Location(anchor.address)
        if time.monotonic() > self._deadline:
            return self._present((record and record.sighting.address) or anchor.address)
        return self._tracked(anchor, record, lead)

    def _tracked(self, anchor: Anchor, last: _Record | None, lead: str) -> Location:
        """What sleep finds gone, it has sought everywhere. After a hook, a change nearby calls for another look."""
        began, searched = time.time(), last.searched if last else 0
        stamps = {path: self._stamp(path) for path in (anchor.path, path_of(anchor.cited))}
        found = self._tracker.find(anchor, last.sighting if last else None, searched, lead)
        if found.address:
            watched, searched = [path_of(found.address)], 0
        elif self._in_sleep:
            watched, searched = [], began if time.monotonic() < self._deadline else searched
        else:
            watched = [*_folders(anchor.path), *[lead] * bool(lead)]
        stamps = {path: self._stamp(path) for path in watched} | stamps
        with suppress(OSError):  # Then it is looked into again.
            self._home.made(SIGHTINGS)
            write_whole(self._file(anchor), json.dumps(_Record(found, self._place.branch, stamps, searched)).encode())
        return found

    def _holds(self, record: _Record, lead: str) -> bool:
        is_worth_a_search = self._in_sleep or record.branch != self._place.branch or lead not in ("", *record.stamps)
        if not record.sighting.address and is_worth_a_search:
            return False
        return all(stamp and stamp == self._stamp(path) for path, stamp in record.stamps.items())

    def _recorded(self, anchor: Anchor) -> _Record | None:
        try:
            fields = json.loads(read_whole(self._file(anchor)).decode())
            return _Record(**fields | {"sighting": Location(**fields["sighting"])})
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def _file(self, anchor: Anchor) -> str:
        return self._home.at(SIGHTINGS, derive_id(self._place.root, anchor.memory, anchor.cited, anchor.taken))

    def _present(self, address: str) -> Location:
        return Location("" if missing([address], self._place.root) else address)

    def _stamp(self, path: str) -> str:
        return stamp_of(os.path.join(self._place.root, path))

    def _bytes(self, path: str) -> bytes | None:
        try:
            return read(os.path.join(self._place.root, path))
        except (OSError, ValueError):
            return None

    @cached_property
    def _deadline(self) -> float:
        return time.monotonic() + (_SECONDS_IN_SLEEP if self._in_sleep else _SECONDS)

    @cached_property
    def _tracker(self) -> "Tracker":
        from dormouse.recall.moves import Tracker

        return Tracker(self._home, self._store, self._project, self._place.root, self._exclude, self._deadline)


def _folders(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts))]
