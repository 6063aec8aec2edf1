"""Looking for an anchor's code in a checkout where its file has changed. Most hooks never load this."""

import os
import posixpath
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, takewhile

from dormouse.model.anchors import Anchor, Location, address_of, path_of, symbol_of
from dormouse.model.code import Address
from dormouse.redact import DEFAULT_EXCLUDES, redact_name
from dormouse.settings.home import Home
from dormouse.source import baselines
from dormouse.source.baselines import Baseline
from dormouse.source.checkout import FoundFile, holds_home, walk
from dormouse.source.crash_guard import outline_with_care
from dormouse.source.presence import missing
from dormouse.source.sketches import ALIKE, likeness
from dormouse.source.sources import Sources, SourceText
from dormouse.store import Store

_CLOCK_LAG = 0.016 if os.name == "nt" else 0.004  # A file's times may be this much behind the clock.


class Tracker:
    def __init__(
        self, home: Home, store: Store, project: str, root: str, exclude: Sequence[str], deadline: float
    ) -> None:
        self._home, self._code, self._project, self._root = home, store.code, project, root
        self._excludes = (*DEFAULT_EXCLUDES, *exclude)
        self._deadline = deadline
        self._sources = Sources(root, partial(outline_with_care, home))

    def find(self, anchor: Anchor, last: Location | None, since: float, lead: str) -> Location:
        """It tries the addresses that the code is known to have had, and then searches the files touched `since`.

        `lead` is a file to search first.
        """
        baseline = baselines.restored(anchor.baseline)
        source = self._sources.at(anchor.path)
        is_comparable = baseline and source and not source.is_skipped
        if not is_comparable and not missing([anchor.address], self._root):
            return Location(anchor.address)
        if baseline is None:
            return Location()
        known = self._at_known_address(anchor, baseline, last)
        # A file that has just been emptied may have left only a stub behind.
        may_be_stub = known and known.is_changed and baseline.form == baselines.FILE and known != last
        if known and not may_be_stub:
            return known
        found = self._search(anchor, baseline, since, lead) or known
        return found or self._search_as_indexed(anchor, baseline, since, lead) or self._still_used(anchor, baseline)

    def _at_known_address(self, anchor: Anchor, baseline: Baseline, last: Location | None) -> Location | None:
        starts = (Address(path_of(each), symbol_of(each)) for each in dict.fromkeys((anchor.seen, anchor.address)))
        onward = [address_of(to.path, to.name) for at in starts for to in self._code.moves.after(self._project, at)]
        addresses = [anchor.address, anchor.cited, anchor.seen, last.address if last else ""]
        addresses += [each for each in onward if self._is_new(anchor, baseline, each)]
        found = [each for at in dict.fromkeys(filter(None, addresses)) if (each := self._sighted(baseline, at))]
        return min(found, key=lambda sighting: sighting.is_changed, default=None)

    def _search(self, anchor: Anchor, baseline: Baseline, since: float, lead: str) -> Location | None:
        name, home = symbol_of(anchor.address), self._sources.at(anchor.path)
        renamed = baselines.moved_symbol(baseline, anchor.address, [home]) if home else None
        if renamed and not renamed.is_changed:
            return renamed
        others = partial(self._touched, anchor, since, lead)
        if (not name or not home) and (path := self._moved_file(anchor, baseline, others())):
            if found := self._sighted(baseline, address_of(path, name)):
                return found
            home = self._sources.at(path)  # The symbol was renamed as well, or went elsewhere.
        if not name or baseline.form == baselines.WORD:
            return None
        address = address_of(home.path, name) if home else anchor.address
        rest = (source for source in others() if not home or source.path != home.path)
        return baselines.moved_symbol(baseline, address, chain([home] if home else [], rest))

    def _search_as_indexed(self, anchor: Anchor, baseline: Baseline, since: float, lead: str) -> Location | None:
        """Code may have changed beyond recognition before it moved. The index has a later likeness of it."""
        for file in self._code.files.get(self._project, [path_of(anchor.seen)]):
            later = baselines.as_indexed(baseline, file, symbol_of(anchor.seen))
            if file.digest != anchor.digest and later:
                found = self._search(replace(anchor, address=anchor.seen, digest=file.digest), later, since, lead)
                return found and self._sighted(baseline, found.address)
        return None

    def _moved_file(self, anchor: Anchor, baseline: Baseline, sources: Iterator[SourceText]) -> str:
        """The likest, and of those the one that keeps most of the path. A file that was already there is no move."""
        older = self._code.files.older(self._project, anchor.taken)
        ranked = []
        for source in (source for source in sources if source.path not in older):
            is_same = source.digest == anchor.digest and (bool(baseline.file) or source.is_skipped)
            alike = likeness(source.sketch, baseline.file)
            if is_same or alike >= ALIKE:
                kept = posixpath.commonprefix([source.path[::-1], anchor.path[::-1]])
                ranked.append((is_same, alike, len(kept), source.path))
        return max(ranked)[-1] if ranked else ""

    def _still_used(self, anchor: Anchor, baseline: Baseline) -> Location:
        """A value whose file still names it may only be given in a way that is not recognised."""
        source = self._sources.at(anchor.path)
        is_used = baseline.form == baselines.VALUE and source and source.mentions(symbol_of(anchor.address))
        return Location(anchor.address if is_used else "")

    def _is_new(self, anchor: Anchor, baseline: Baseline, address: str) -> bool:
        if baseline.form == baselines.FILE:
            return address not in self._code.files.older(self._project, anchor.taken)
        return not baselines.is_rival(baseline, address)

    def _sighted(self, baseline: Baseline, address: str) -> Location | None:
        source = self._sources.at(path_of(address))
        return baselines.sighted(baseline, source, symbol_of(address)) if source else None

    def _touched(self, anchor: Anchor, since: float, lead: str) -> Iterator[SourceText]:
        """Likeliest first, for as long as there is time. A file that moved with its folder keeps its stamp."""
        since, base = max(since, anchor.taken) - _CLOCK_LAG, posixpath.basename(anchor.path)
        files = [file for file in self._files if file.touched >= since or (file.stamp and file.stamp == anchor.stamp)]
        files.sort(key=lambda file: (file.path != lead, posixpath.basename(file.path) != base, -file.touched))
        for path in (file.path for file in files if file.path != anchor.path):
            if time.monotonic() > self._deadline:
                return
            may_be_told = path.isprintable() and "#" not in path and redact_name(path) == path
            if may_be_told and (source := self._sources.at(path)):
                yield source

    @cached_property
    def _files(self) -> list[FoundFile]:
        """A walk may take half of the time that is left."""
        if holds_home(self._root):
            return []
        until = (time.monotonic() + self._deadline) / 2
        files = walk(self._root, (), self._excludes, os.path.realpath(self._home.at()))
        return list(takewhile(lambda _: time.monotonic() < until, files))
