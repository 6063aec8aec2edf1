"""What a session hears at its start: the user's standing rules, unfinished work, and what has proved its worth."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt

from dormouse.language.words import count_tokens
from dormouse.model.journal import Origin, Trigger
from dormouse.model.memory import RULES, Kind, Memory, State
from dormouse.model.scores import strength
from dormouse.recall.audience import Audience, Message, Told
from dormouse.recall.wording import Budget, line, wrapped
from dormouse.store.memories import STANDING

_OPENING = "Memory from earlier sessions. The dormouse search tool has more."
_RULES, _KNOWN, _UNFINISHED = "The user's standing rules:", "Known about this project:", "Left unfinished:"
_MOST_UNFINISHED = 3
_UNFINISHED_SESSIONS = 10  # Older open work is told only when a prompt asks about it.
_UNFINISHED_SHARE = 0.25
_MOST_FACTS = 40
# Each further memory of one session counts this much less, so that no one session fills the briefing.
_SAME_SESSION = 0.85


def briefing(
    audience: Audience, tokens: int, *, lead: Iterable[str] = (), only_rules: bool = False, after: float = 0
) -> Message:
    """`lead` goes first, as far as it fits. With `after`, only what was learned since then."""
    budget = Budget(tokens)
    opening = [text for text in lead if budget.take(text)]
    sections: dict[str, list[Told]] = {_RULES: [], _KNOWN: [], _UNFINISHED: []}
    if not opening and not budget.take(_OPENING):
        return Message()
    for memory in _candidates(audience, tokens, only_rules=only_rules, after=after):
        heading = _UNFINISHED if memory.kind is Kind.UNFINISHED else _RULES if memory.kind in RULES else _KNOWN
        text = line(memory, audience.place, is_brief=True)
        needed = text if sections[heading] else f"{heading}\n{text}"
        if count_tokens(needed) < budget.tokens and audience.may_hear(memory) and budget.take(needed):
            sections[heading].append(Told(memory, Trigger.BRIEFING, text))
    told = tuple(item for items in sections.values() for item in items)
    lines = [text for heading, items in sections.items() if items for text in (heading, *(i.line for i in items))]
    return Message(wrapped([*(opening or [_OPENING]), *lines]) if told or opening else "", told)


def _candidates(audience: Audience, tokens: int, *, only_rules: bool, after: float) -> list[Memory]:
    memories, project = audience.store.memories, audience.project
    clock = audience.store.projects.clock(project)
    standing = memories.cued(project, [STANDING])
    if after:
        learned = set(audience.store.audit.made_since(project, after))
        standing = [memory for memory in standing if memory.id in learned]
    pinned = [memory for memory in standing if memory.pinned]
    rest = _by_worth([memory for memory in standing if not memory.pinned], clock)
    if only_rules:
        return [*pinned, *rest]
    settled = memories.of_project(project, [State.ACTIVE], [Kind.DECISION, Kind.FACT], _MOST_FACTS)
    facts = [memory for memory in settled if memory.origin is Origin.USER and memory not in standing]
    return [*pinned, *_unfinished(audience, clock, tokens), *rest, *_by_worth(facts, clock)]


def _unfinished(audience: Audience, clock: int, tokens: int) -> list[Memory]:
    newest = audience.store.memories.of_project(audience.project, kinds=[Kind.UNFINISHED], limit=_MOST_UNFINISHED)
    room, chosen = tokens * _UNFINISHED_SHARE, []
    for memory in newest:
        room -= count_tokens(memory.text)
        if room >= 0 and clock - memory.refreshed <= _UNFINISHED_SESSIONS and not memory.pinned:
            chosen.append(memory)
    return chosen


def _by_worth(memories: list[Memory], clock: int) -> list[Memory]:
    """Strength for the room that it takes."""
    worth = {
        m.id: strength(m, clock) * (1 + m.repeats + m.graduated) / sqrt(count_tokens(m.text) + 10) for m in memories
    }
    taken: Counter[int] = Counter()
    for memory in sorted(memories, key=lambda m: -worth[m.id]):
        worth[memory.id] *= _SAME_SESSION ** taken[memory.refreshed]
        taken[memory.refreshed] += 1
    return sorted(memories, key=lambda m: -worth[m.id])
