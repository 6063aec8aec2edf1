"""Salience, decay and feedback, as pure functions."""

from dormouse.model.memory import EPISODES, NEUTRAL_WEIGHT, RULES, Memory

# In sessions of the project, so that a holiday forgets nothing.
HALF_LIFE = {"episodic": 20, "semantic": 150, "procedural": 300}
# Three bad ratings in a row take a new memory below `MISLEADING`; one does not.
LEARNING_RATE = 0.3
MISLEADING = 0.2
TOP_RATING = 3


def salience(importance: float, novelty: float) -> float:
    return 0.7 * importance + 0.3 * novelty


def confirmed(confidence: float) -> float:
    """Each further piece of evidence removes a third of the doubt."""
    return confidence + (1 - confidence) / 3


def rated(weight: float, outcome: float) -> float:
    """A moving average of outcomes, each from 0 (misled) to 1 (helped)."""
    return weight + LEARNING_RATE * (outcome - weight)


def strength(memory: Memory, sessions: int) -> float:
    """How much a memory counts, from 0 to 1, in a project that has had this many sessions."""
    if memory.pinned:
        return 1.0
    age = 0 if memory.project is None else max(0, sessions - memory.refreshed)
    half_life = HALF_LIFE[memory.kind.tier] * (1 + memory.repeats)
    fresh = memory.salience * memory.confidence * memory.weight / NEUTRAL_WEIGHT
    return float(min(1.0, fresh) * 0.5 ** (age / half_life))


def standing(memory: Memory) -> float:
    """What feedback does to a memory's rank: a factor from 0.7 to 1.3."""
    return 1 + 0.6 * (memory.weight - NEUTRAL_WEIGHT)


def is_graduating(memory: Memory) -> bool:
    """It has helped, and is on its way into the briefing."""
    is_in_briefing = memory.graduated or memory.pinned or memory.kind in RULES
    return memory.helped > 0 and memory.weight > NEUTRAL_WEIGHT and not is_in_briefing and memory.kind not in EPISODES
