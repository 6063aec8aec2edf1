"""Telling a candidate, as what the user once said. Most are of no use, so they are told sparingly."""

from dormouse.language.words import overlap
from dormouse.model.memory import Memory, State
from dormouse.recall.audience import Audience

_LEAST_CONFIDENCE = 0.3
# One that matches prompt after prompt is about the project at large. So each quotation uses up this much.
_CONFIDENCE_A_TIME = 0.1
_AS_CLOSE = 0.85
_SAME_MATTER = 0.2


def quotation(audience: Audience, scored: list[tuple[float, Memory]], gate: float) -> list[Memory]:
    """At most one in a session: the closest, or a later word on the same matter. A surer one need match less well."""
    store = audience.store
    sure = ((score * (0.9 + m.confidence / 2), m) for score, m in scored if m.confidence >= _LEAST_CONFIDENCE)
    close = [(score, memory) for score, memory in sure if memory.is_quotable and score >= gate]
    if not close or store.memories.has_any(audience.told, State.CANDIDATE):
        return []
    shown = store.showings.times_shown(memory.id for _, memory in close)
    close = [(score, m) for score, m in close if (shown.get(m.id, 0) + 1) * _CONFIDENCE_A_TIME <= m.confidence]
    if not close:
        return []
    best, closest = max(close, key=lambda pair: pair[0])
    near = (m for score, m in close if score >= _AS_CLOSE * best and overlap(closest.text, m.text) >= _SAME_MATTER)
    return [max(near, key=lambda memory: memory.since, default=closest)]
