"""What a session hears at its start: the user's standing rules, unfinished work, and what has proved its worth."""

from collections import Counter
from math import sqrt

from dormouse.lean.hints import Iterable, Iterator
from dormouse.model.context import context_of, is_ban
from dormouse.model.journal import Origin, Trigger
from dormouse.model.memory import RULES, SURE, Kind, Memory, State
from dormouse.model.scores import strength
from dormouse.recall.audience import Audience, Injection, Told
from dormouse.recall.lines import Budget, wrapped
from dormouse.recall.profile import Profile, told_as
from dormouse.recall.unfinished import worth_briefing
from dormouse.settings.profile import words_of
from dormouse.store.memories import CONFINED, agent_cue
from dormouse.text.words import count_tokens

_OPENING = "From earlier sessions (dormouse search has more)."
_RULES, _KNOWN, _UNFINISHED = "The user's rules:", "Known:", "Unfinished:"
_MOST_RULES = 150
_SHORTEST_LINE = 6
_MOST_FACTS = 40
_PROFILE_SHARE = 4  # Who the user is and what they like get at most one part in so many.
# Each further memory of one session counts this much less, so that no one session fills the briefing.
_SAME_SESSION = 0.85
_FORBIDS = 2  # Of a file's many rules, those that forbid count this much more.


def briefing(
    audience: Audience, tokens: int, *, lead: Iterable[str] = (), only_rules: bool = False, after: float = 0
) -> Injection:
    """`lead` goes first, as far as it fits. With `after`, only what was learned since then.

    Many rules without their reasons are worth more than a few with them, so gists go in first, and then grow.
    """
    budget, profile = Budget(tokens), None if after else audience.profile
    profile = profile.without(audience.loaded.hold) if profile and audience.loaded else profile
    banned = profile.prohibitions(budget) if profile else []
    opening = [text for text in lead if budget.take(text)]
    if not opening and not budget.take(_OPENING):
        return Injection(wrapped(banned))
    about = profile.about_the_user(budget, budget.tokens // _PROFILE_SHARE) if profile and not only_rules else []
    chosen: dict[str, dict[Memory, str]] = {_RULES: {}, _KNOWN: {}, _UNFINISHED: {}}
    for tier in _tiers(audience, only_rules=only_rules, after=after):
        for memory in tier:
            if not (memory.is_in_profile and _is_among(memory, [*banned, *about], audience)):
                _add(chosen, memory, audience, budget)
        if budget.tokens < _SHORTEST_LINE:
            break  # The further tiers are not even read.
    for section in (chosen[_RULES], chosen[_KNOWN]):  # Unfinished work stays short.
        for memory, gist in section.items():
            if memory.gist and budget.swap(gist, whole := audience.line(memory, is_brief=True)):
                section[memory] = whole
    told = tuple(Told(m, Trigger.BRIEFING, text) for section in chosen.values() for m, text in section.items())
    lines = [text for heading, section in chosen.items() if section for text in (heading, *section.values())]
    lines = [*banned, *lines, *about]
    return Injection(wrapped([*(opening or [_OPENING]), *lines]) if lines or opening else "", told)


def without_a_store(profile: Profile, tokens: int, lead: list[str]) -> Injection:
    """The profile may be there before anything has been captured."""
    budget = Budget(tokens)
    banned = profile.prohibitions(budget)
    opening = [text for text in lead if budget.take(text)]
    return Injection(wrapped([*opening, *banned, *profile.about_the_user(budget, budget.tokens)]))


def _is_among(memory: Memory, lines: list[str], audience: Audience) -> bool:
    written = audience.store.audit.profile_line(memory.id)
    words = told_as(words_of(written[1]) if written else memory.text)
    return any(line == words or line.endswith(f":{words[1:]}") for line in lines)


def _add(chosen: dict[str, dict[Memory, str]], memory: Memory, audience: Audience, budget: Budget) -> None:
    heading = _UNFINISHED if memory.kind is Kind.UNFINISHED else _RULES if memory.kind in RULES else _KNOWN
    if budget.tokens < _SHORTEST_LINE or (memory.cues.agents and memory in chosen[heading]):
        return
    if count_tokens(memory.gist or memory.text) >= budget.tokens or not audience.may_hear(memory):
        return
    text = audience.line(memory, is_brief=True, is_gist=True)
    needed = text if chosen[heading] else f"{heading}\n{text}"
    if count_tokens(needed) < budget.tokens and budget.take(needed):
        chosen[heading][memory] = text


def _tiers(audience: Audience, *, only_rules: bool, after: float) -> Iterator[list[Memory]]:
    """In order of their claim on the budget. The work of the very last session goes before the rules."""
    memories, project = audience.store.memories, audience.project
    clock = audience.store.projects.clock(project)
    learned = set(audience.store.audit.made_since(project, after)) if after else None
    if learned is not None and not learned:
        return
    standing = [m for m in memories.standing(project, _MOST_RULES) if learned is None or m.id in learned]
    recent = [] if only_rules else worth_briefing(audience, clock)
    just_left = [memory for memory in recent[:1] if memory.refreshed == clock]
    own = memories.cued(project, (agent_cue(name.lower()) for name in audience.names if name), _MOST_RULES)
    yield [memory for memory in standing if memory.pinned]
    yield _by_worth([m for m in own if (learned is None or m.id in learned) and not m.folder], clock)
    yield just_left
    confined = memories.cued(project, [CONFINED], -1) if audience.folder else []
    local = (m for m in confined if audience.is_in(m) and not m.pinned and (learned is None or m.id in learned))
    yield _by_worth([m for m in local if m.confidence >= SURE and (m.kind in RULES or not only_rules)], clock)
    yield _by_worth([m for m in standing if not m.pinned and m.confidence >= SURE and not m.cues.paths], clock)
    if not only_rules:
        yield [memory for memory in recent if memory not in just_left]
        settled = memories.of_project(project, [State.ACTIVE], [Kind.DECISION, Kind.FACT], _MOST_FACTS)
        facts = (m for m in settled if m.origin in (Origin.USER, Origin.TEAMMATE) and not (m.pinned or m.graduated))
        yield _by_worth([memory for memory in facts if memory.confidence >= SURE and not memory.cues.paths], clock)


def _by_worth(memories: list[Memory], clock: int) -> list[Memory]:
    """Strength for the tokens that it takes."""
    worth = {m.id: strength(m, clock) * (1 + m.repeats + m.graduated) * _brevity(m) for m in memories}
    taken: Counter[int] = Counter()
    for memory in sorted(memories, key=lambda m: -worth[m.id]):
        worth[memory.id] *= _SAME_SESSION ** taken[memory.refreshed]
        taken[memory.refreshed] += 1
    return sorted(memories, key=lambda m: -worth[m.id])


def _brevity(memory: Memory) -> float:
    """A rule is not ranked lower for the headings that it must be told with."""
    if not memory.is_from_instructions:
        return 1 / sqrt(count_tokens(memory.gist or memory.text) + 10)
    context = context_of(memory)
    weight = _FORBIDS if memory.rejects or is_ban(context) else 1
    return weight / sqrt(count_tokens(memory.text[len(context) :]) + 10)
