"""Finding the names in a project's texts, led by those that it knows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from dormouse.graph.familiar import code_names
from dormouse.language.embedder import Embedder
from dormouse.language.entities import Extraction, Known, Passage, Recogniser, extract, refine
from dormouse.language.llm import Llm
from dormouse.model.entities import fold
from dormouse.model.graph import Entity
from dormouse.store import Store

_WORD = re.compile(r"[^\W_]+")
_LEADS = 0.6  # A stored name that is less sure than this never leads, so that one mistake does not spread.
_SURE = 0.9


@dataclass(frozen=True, slots=True)
class Reading:
    """What was found in one document or one message."""

    passages: Sequence[Passage]
    found: Extraction
    known: Known
    code: Mapping[str, str] = field(default_factory=dict)  # The ids of the names that are the code's.


@dataclass(frozen=True, slots=True)
class Reader:
    store: Store
    project: str
    familiar: Mapping[str, str]  # Names with their types.
    types: Mapping[str, str]
    embedder: Embedder | None = None
    recogniser: Recogniser | None = None
    llm: Llm | None = None
    doubted: frozenset[str] = frozenset()  # The ids of stored entities that are not to lead.

    def read(self, passages: Sequence[Passage]) -> Reading:
        """Only the known names that share a word with the text are looked at, however many the project has."""
        text = "\n".join(passage.text for passage in passages)
        folded = fold(text)
        words = set(_WORD.findall(folded))
        near = [e for e in self.store.entities.opening(self.project, words) if e.id not in self.doubted]
        leading = (e for e in near if e.confidence >= _LEADS and e.type in self.types)
        stored = {name: e for e in leading for name in (e.name, *e.aliases)}
        familiar = {name: type for name, type in self.familiar.items() if _first_word(name) in words}
        taken = {*map(fold, familiar)}
        code = {n: found for n, found in code_names(self.store, self.project, text).items() if fold(n) not in taken}
        given = {name: type for name, (_, type) in code.items()} | familiar
        known, found = self._extracted(passages, text, stored, given)
        found = refine(passages, found, self.types, self.llm) if self.llm else found
        # Being found again makes a name no surer than it was.
        led = known.types.keys() - given
        mentions = (replace(m, confidence=stored[m.name].confidence) if m.name in led else m for m in found.mentions)
        ids = {name: id for name, (id, _) in code.items()}
        return Reading(passages, replace(found, mentions=tuple(mentions)), known, ids)

    def _extracted(
        self, passages: Sequence[Passage], text: str, stored: Mapping[str, Entity], given: Mapping[str, str]
    ) -> tuple[Known, Extraction]:
        """A stored name of unsure type is first judged afresh. It leads only if that finds nothing surer."""

        def extracted(apart_from: set[str]) -> tuple[Known, Extraction]:
            known = Known({name: e.type for name, e in stored.items() if e.id not in apart_from} | dict(given))
            return known, extract(passages, known, self.types, self.embedder, self.recogniser)

        doubtful = Known({name: e.type for name, e in stored.items() if e.confidence < _SURE and name not in given})
        unsure = {stored[name].id for _, _, name in doubtful.find(text)}
        known, found = extracted(unsure)
        settled = {
            old.id
            for m in found.mentions
            if (old := stored.get(m.name)) and (m.type == old.type or m.confidence > old.confidence)
        }
        return (known, found) if unsure <= settled else extracted(unsure & settled)


def _first_word(name: str) -> str:
    return fold(found[0]) if (found := _WORD.search(name)) else ""
