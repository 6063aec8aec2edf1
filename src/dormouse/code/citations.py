"""Taking a memory's anchors: the code that it names or that its evidence touched, as that code is now."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from dormouse.git.history import files_matching, is_ignored
from dormouse.git.revisions import committed, last_committed
from dormouse.model.anchors import Anchor, address_of, path_of, symbol_of
from dormouse.model.code import CONFIG, FILE
from dormouse.model.journal import Place
from dormouse.model.memory import Kind, Memory
from dormouse.redact import is_excluded, redact_name
from dormouse.source import baselines
from dormouse.source.sketches import Sketch
from dormouse.source.sources import Sources, SourceText
from dormouse.source.summary import Parse
from dormouse.store import Store

_MOST_NAMES = 6
_MOST_FILES = 50  # A name that more files hold is not worth parsing them all for.
_NAME = re.compile(r"(?<![\w/@.-])[A-Za-z_]\w*(?:(?:\.|::|#|(?<=[a-z])-(?=[A-Z]))[A-Za-z_]\w*)*(?![\w/-])")
_WORD = re.compile(r"[\w./-]*\w")
_ALONE = "(^|[^A-Za-z0-9_.]){}([^A-Za-z0-9_]|$)"  # For git grep: a whole word that follows no dot.
_LIKE_CODE = re.compile(r"[a-z][A-Z]|_|[.:#-]")
_SEPARATOR = re.compile(r"::|#")
_RECIPES = (Kind.FIX, Kind.PROCEDURE)  # They quote errors and commands, whose names need not exist.


class AnchorTaker:
    def __init__(self, store: Store, project: str, place: Place, parse: Parse, excludes: Sequence[str]) -> None:
        self._code, self._project, self._place, self._excludes = store.code, project, place, excludes
        self._now = store.now
        self._is_partial = bool((left := store.code.files.unindexed().get(project)) and left.files)
        self._sources = Sources(place.root, parse)
        self._is_ignored = cache(partial(is_ignored, place))

    def cited_by(self, memory: Memory, *, is_indexed: bool) -> list[Anchor]:
        """A ban holds whatever becomes of the code that it bans, so that code is only followed."""
        refused = " ".join(memory.rejects)
        banned = (word for word in _WORD.findall(refused) if "." in word and self._source(word))
        files = list(dict.fromkeys([*map(path_of, memory.cues.anchors), *memory.cues.files, *banned]))
        is_named = dict.fromkeys(memory.cues.anchors, True)
        for name, address in self._symbols(memory, files, is_indexed=is_indexed):
            is_named.setdefault(address, name not in refused)
        is_named |= {path: False for path in files if path not in map(path_of, is_named)}
        return [Anchor(memory.id, cited, is_named[cited]) for cited in is_named]

    def taken(self, memory: Memory, anchor: Anchor, address: str) -> tuple[Anchor, Sketch] | None:
        """With the code that is at `address` as its baseline, and the hashes of that code's lines."""
        return self._from(self._source(path_of(address)), memory, replace(anchor, taken=self._now()), address)

    def taken_first(self, memory: Memory, anchor: Anchor) -> tuple[Anchor, Sketch]:
        """The checkout may have left the memory's branch by now, and the code may have moved. Then git has it."""
        past, is_elsewhere = replace(anchor, taken=memory.since), memory.branch not in ("", self._place.branch)
        found = None
        if is_elsewhere:
            found = self._from_git(memory, past, committed(self._place, f"refs/heads/{memory.branch}", anchor.path))
        found = found or self.taken(memory, anchor, anchor.cited)
        if not found and anchor.is_named:
            found = self._from_git(memory, past, last_committed(self._place, anchor.path, symbol_of(anchor.cited)))
        return found or (replace(anchor, repeats=memory.repeats), ())

    def _symbols(self, memory: Memory, files: list[str], *, is_indexed: bool) -> Iterator[tuple[str, str]]:
        """The names in its text that its cues lack and that have one home, each with that address."""
        near = [source for path in files if (source := self._source(path))]
        for name, stands_alone in () if memory.kind in _RECIPES else _names(memory.text):
            if name in files or any(f".{name}".endswith(f".{symbol_of(each)}") for each in memory.cues.anchors):
                continue
            homes = _homes(name, near) or [address_of(source.path, name) for source in near if name in source.values]
            if not homes and stands_alone:
                homes = self._far_homes(name, is_indexed=is_indexed)
            if len(homes) == 1:
                yield name, homes[0]

    def _from_git(self, memory: Memory, anchor: Anchor, data: bytes | None) -> tuple[Anchor, Sketch] | None:
        is_fit = data is not None and self._may_read(anchor.path)
        source = SourceText(self._sources.parse, anchor.path, data or b"") if is_fit else None
        return self._from(source, memory, anchor, anchor.cited)

    def _from(
        self, source: SourceText | None, memory: Memory, anchor: Anchor, address: str
    ) -> tuple[Anchor, Sketch] | None:
        if source is None:
            return None
        if name := symbol_of(address):
            name = qualified[0] if len(qualified := source.defined(name)) == 1 else name
            baseline = baselines.of_symbol(source, name, self._rivals(source, name))
        else:
            baseline = baselines.of_file(source, memory.text)
        if baseline is None:
            return None
        address = address_of(source.path, name)
        anchor = replace(anchor, address=address, seen=address, stamp=source.stamp, digest=source.digest)
        return replace(anchor, baseline=baseline.stored(), repeats=memory.repeats), baseline.body or baseline.file

    def _rivals(self, source: SourceText, name: str) -> list[str]:
        body = source.definitions.get(name)
        found = self._code.files.alike(self._project, name, body.fingerprint if body and not body.is_trivial else "")
        # What the index has and the checkout lacks is on another branch, where it may be this very symbol.
        present = (each for each in found if os.path.exists(os.path.join(self._place.root, each.path)))
        return [address_of(each.path, each.name) for each in present if each.path != source.path]

    def _far_homes(self, name: str, *, is_indexed: bool) -> list[str]:
        """Unless the index is known to be up to date, git is also asked. A partial one may lack some homes."""
        *outer, bare = name.split(".")
        known = (each for each in self._code.named(self._project, name) if each.type not in (FILE, CONFIG))
        homes = self._homes_among({(each.path, each.name) for each in known if each.name.split(".")[-1] == bare})
        if (homes or is_indexed) and not self._is_partial:
            return homes
        holding = [set(files_matching(self._place, _ALONE.format(word))) for word in (*outer[-1:], bare)]
        return self._homes_among({(path, name) for path in set.intersection(*holding)})

    def _homes_among(self, places: set[tuple[str, str]]) -> list[str]:
        """Of these paths, each with a name, the addresses at which the checkout defines it."""
        if len(places) > _MOST_FILES:
            return []
        sources = ((self._sources.at(path), name) for path, name in sorted(places) if self._may_read(path))
        return list(dict.fromkeys(home for source, name in sources if source for home in _homes(name, [source])))

    def _source(self, path: str) -> SourceText | None:
        source = self._sources.at(path) if self._may_read(path) else None
        return None if source is None or self._is_ignored(path) else source

    def _may_read(self, path: str) -> bool:
        is_inside = not os.path.isabs(path) and ".." not in path.split("/")
        whole = os.path.join(self._place.root, path)
        return is_inside and "#" not in path and not is_excluded(whole, self._excludes) and redact_name(path) == path


def _names(text: str) -> Iterator[tuple[str, bool]]:
    """What may be a symbol, and whether it is so plainly one that it is sought beyond the memory's own files."""
    found = {}
    for match in _NAME.finditer(text):
        name, before, after = match[0], text[: match.start()], text[match.end() :]
        is_quoted, is_capital = before.endswith("`"), name[0].isupper()
        stands_alone = bool(_LIKE_CODE.search(name)) or after.startswith("(") or (is_quoted and is_capital)
        is_proper = is_capital and before.rstrip()[-1:].isalpha()
        if stands_alone or is_quoted or is_proper:
            found[_SEPARATOR.sub(".", name)] = stands_alone
    yield from sorted(found.items(), key=lambda item: not item[1])[:_MOST_NAMES]


def _homes(name: str, sources: list[SourceText]) -> list[str]:
    return [address_of(source.path, qualified) for source in sources for qualified in source.defined(name)]
