"""Which memories a prompt calls for, and how sure that is."""

from dataclasses import dataclass
from functools import cache
from math import log, sqrt
from pathlib import Path
from typing import TYPE_CHECKING

from dormouse.language.sentences import split
from dormouse.language.words import content_terms, storable
from dormouse.store import Store

if TYPE_CHECKING:
    from dormouse.search.meaning import Meaning

_LONGEST_PROMPT = 600
_MOST_TERMS = 40
_CANDIDATES = 24
CONTEXT_WEIGHT = 0.6


@dataclass(frozen=True, slots=True)
class Match:
    seq: int
    score: float


@cache
def ordinary_prompts() -> list[str]:
    """Model-written prompts about nothing in particular: what an unrelated prompt looks like."""
    return Path(__file__).with_name("ordinary_prompts.txt").read_text("utf-8").splitlines()


@cache
def _ordinary_counts() -> dict[str, int]:
    counts: dict[str, int] = {}
    for prompt in ordinary_prompts():
        for term in content_terms(prompt):
            counts[term] = counts.get(term, 0) + 1
    return counts


def matches(store: Store, meaning: "Meaning | None", project: str, prompt: str) -> list[Match]:
    prompt = storable(prompt[:_LONGEST_PROMPT])
    wanted = content_terms(prompt)[:_MOST_TERMS]
    if not wanted:
        return []
    counts, size = store.memories.frequencies(wanted), store.memories.size()
    rarity = {
        term: min(log((size + 20) / (counts.get(term, 0) + 0.5)), log(400 / (_ordinary_counts().get(term, 0) + 1)))
        for term in wanted
    }
    keyword = store.memories.matching(project, [term for term in wanted if term in counts], _CANDIDATES)
    near = meaning.near_memories(store, project, [prompt], _CANDIDATES, keyword) if meaning else {}
    found = []
    for seq, (claim, context) in store.memories.words({*keyword, *near}).items():
        shared = sum(rarity[t] * (1 if t in claim else CONTEXT_WEIGHT if t in context else 0) for t in wanted)
        cosine = max(near[seq].claim, near[seq].situation) if seq in near else 0
        found.append(Match(seq, cosine + 0.06 * shared / sqrt(len(wanted))))
    return sorted(found, key=lambda match: -match.score)


def gate(store: Store, meaning: "Meaning | None", project: str) -> float:
    return 0.4


def calibrate(store: Store, meaning: "Meaning | None", project: str) -> None:
    split("")
