"""Search over memories and events: a keyword score and a cosine, added."""

from collections.abc import Iterable
from math import log
from typing import TYPE_CHECKING

from dormouse.language.words import content_terms, storable, terms
from dormouse.model.journal import Event, EventType
from dormouse.model.memory import LIVE, Memory, State
from dormouse.model.scores import standing
from dormouse.search.query import Filters, Found
from dormouse.store import Store

if TYPE_CHECKING:
    from dormouse.search.meaning import Meaning

LONGEST_QUERY = 2000
_MOST_TERMS = 48
_CANDIDATES = 200
COSINE_WEIGHT = 2.0
# With no word in common, anything further than this is unrelated. "Use pnpm, never npm" is 0.21 from "package
# manager", and 0.1 from "database".
NEAR_ENOUGH = 0.2
# A memory is the distilled form of its evidence, so it goes before an event that matches as well.
MEMORY_BONUS = 0.3
_GIVEN = (EventType.DECISION, EventType.DISCOVERY)


class Finder:
    """Holds what makes a second search quick. It notices changes to the store by itself. One thread at a time."""

    def search(
        self, store: Store, meaning: "Meaning | None", project: str, query: str, limit: int, filters: Filters
    ) -> list[Found]:
        return search(store, meaning, project, query, limit, filters.as_of)


def search(
    store: Store, meaning: "Meaning | None", project: str, query: str, limit: int, as_of: float | None = None
) -> list[Found]:
    """With `as_of`, what was held true and what had happened at that time."""
    query = storable(query[:LONGEST_QUERY])
    wanted = (content_terms(query) or list(dict.fromkeys(terms(query))))[:_MOST_TERMS]
    if not wanted:
        return []
    pool = max(_CANDIDATES, 2 * limit)
    found = [
        *_memories(store, meaning, project, query, wanted, pool, as_of),
        *_events(store, meaning, project, query, wanted, pool, as_of),
    ]
    return sorted(_without_echoes(found), key=lambda hit: -hit.score)[:limit]


def _without_echoes(found: list[Found]) -> list[Found]:
    """Words given directly are both an event and a memory. The memory stands for the two, at the better score."""
    given = {hit.item.id: hit for hit in found if isinstance(hit.item, Event) and hit.item.act in _GIVEN}
    kept = []
    for hit in found:
        if isinstance(hit.item, Memory):
            twins = [id for id in hit.item.evidence if id in given and given[id].item.text == hit.item.text]
            scores = [given.pop(id).score * standing(hit.item) for id in twins]
            kept.append(Found(hit.item, max([hit.score, *scores])))
        elif hit.item.act not in _GIVEN:
            kept.append(hit)
    return [*kept, *given.values()]


def _events(
    store: Store, meaning: "Meaning | None", project: str, query: str, wanted: list[str], pool: int, as_of: float | None
) -> Iterable[Found]:
    keyword = store.journal.matching(project, wanted, pool, as_of)
    cosines = meaning.near_events(store, project, query, pool, keyword) if meaning else {}
    best = max(keyword.values(), default=1.0)
    for event in store.journal.at({*keyword, *(seq for seq in cosines if cosines[seq] >= NEAR_ENOUGH)}):
        if event.whole and (as_of is None or event.at <= as_of):
            yield Found(event, keyword.get(event.seq, 0) / best + COSINE_WEIGHT * cosines.get(event.seq, 0))


def _memories(
    store: Store, meaning: "Meaning | None", project: str, query: str, wanted: list[str], pool: int, as_of: float | None
) -> Iterable[Found]:
    states = LIVE if as_of is None else (*LIVE, State.SUPERSEDED)
    keyword = store.memories.matching(project, wanted, pool, states)
    near = meaning.near_memories(store, project, query, pool, keyword, only_live=as_of is None) if meaning else {}
    words = store.memories.words(keyword)
    counts = store.memories.frequencies(wanted)
    rarity = {term: log(1 + (store.memories.size() + 1) / (counts.get(term, 0) + 1)) for term in wanted}
    for seq, memory in store.memories.at({*keyword, *near}).items():
        claim = words[seq][0] if seq in words else set()
        share = sum(rarity[term] for term in wanted if term in claim) / sum(rarity.values())
        cosine = near.get(seq, 0.0)
        if memory.state in states and _held_at(memory, as_of) and (share or cosine >= NEAR_ENOUGH):
            bonus = 0 if memory.kind.tier == "episodic" else MEMORY_BONUS * share
            yield Found(memory, (share + COSINE_WEIGHT * cosine + bonus) * standing(memory))


def _held_at(memory: Memory, as_of: float | None) -> bool:
    return as_of is None or (memory.since <= as_of and (memory.until is None or as_of < memory.until))
