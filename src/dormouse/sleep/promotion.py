"""What recurs in episodes becomes knowledge: a run of commands a procedure, and files changed together a fact."""

from collections.abc import Iterator
from itertools import combinations, groupby

from dormouse.code.shell import parse
from dormouse.language.words import overlap, shorten
from dormouse.librarian.learning import Proposal
from dormouse.model.ids import derive_id
from dormouse.model.journal import Origin
from dormouse.model.memory import Cues, Kind, Memory
from dormouse.sleep.drafting import distinct

SESSIONS = 3
_LONGEST_WORKFLOW = 6
_TOGETHER = 0.75  # Of the sessions that changed either file.


def promotions(episode: Memory, earlier: list[Memory]) -> Iterator[Proposal]:
    episodes = [episode, *(other for other in earlier if other.id != episode.id)]
    yield from _workflow(episodes)
    yield from _companions(episodes)


def _workflow(episodes: list[Memory]) -> Iterator[Proposal]:
    """The longest run of the newest episode's commands that enough others share."""
    heads = [[head for head, _ in _steps(episode)] for episode in episodes]
    for length in range(min(len(heads[0]), _LONGEST_WORKFLOW), 1, -1):
        for start in range(len(heads[0]) - length + 1):
            run = heads[0][start : start + length]
            sharing = [episode for episode, own in zip(episodes, heads, strict=True) if _holds(own, run)]
            if len(sharing) >= SESSIONS and len(set(run)) == length and sum(not h.startswith("git ") for h in run) > 1:
                spellings = [dict(_steps(episode)) for episode in sharing]
                steps = [head if len({own[head] for own in spellings}) > 1 else spellings[0][head] for head in run]
                text = f"The usual steps{_purpose(sharing)}: " + ", then ".join(f"`{step}`" for step in steps) + "."
                yield _proposal(Kind.PROCEDURE, text, run, sharing, Cues(_situations(sharing), commands=(run[0],)))
                return


def _companions(episodes: list[Memory]) -> Iterator[Proposal]:
    for pair in combinations(sorted(episodes[0].cues.files[:6]), 2):
        either = [episode for episode in episodes if not set(pair).isdisjoint(episode.cues.files)]
        both = [episode for episode in either if set(pair) <= set(episode.cues.files)]
        if len(both) >= max(SESSIONS, _TOGETHER * len(either)):
            text = f"`{pair[0]}` and `{pair[1]}` are usually changed together{_purpose(both)}."
            yield _proposal(Kind.FACT, text, list(pair), both, Cues(_situations(both), files=pair, anchors=pair))
            return


def _steps(episode: Memory) -> list[tuple[str, str]]:
    steps = ((command.head, line) for line in episode.cues.commands for command in parse(line)[:1])
    return [next(run) for _, run in groupby(steps, key=lambda step: step[0])]


def _holds(heads: list[str], run: list[str]) -> bool:
    return any(heads[at : at + len(run)] == run for at in range(len(heads)))


def _situations(episodes: list[Memory]) -> tuple[str, ...]:
    """The asks, if they have something in common. Steps that follow every kind of task are cued by none."""
    asks = distinct(situation for episode in episodes for situation in episode.cues.situations)[:3]
    return asks if all(overlap(asks[0], other) > 0 for other in asks[1:]) else ()


def _purpose(episodes: list[Memory]) -> str:
    asks = _situations(episodes)
    return f" for work such as “{shorten(asks[0], 90).rstrip('.')}”" if asks else ""


def _proposal(kind: Kind, text: str, key: list[str], episodes: list[Memory], cues: Cues) -> Proposal:
    newest = episodes[0]
    memory = Memory(
        id=derive_id(kind, newest.project, *key),
        project=newest.project,
        kind=kind,
        text=text,
        origin=Origin.AGENT,
        evidence=distinct(episode.evidence[-1] for episode in episodes),
        since=newest.since,
        agent=newest.agent,
        cues=cues,
        confidence=0.6,
    )
    return Proposal(memory, f"recurred in {len(episodes)} sessions")
