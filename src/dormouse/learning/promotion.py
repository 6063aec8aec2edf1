"""What recurs becomes knowledge: a run of commands a procedure, files changed together a fact, a candidate a memory."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, groupby, takewhile

from dormouse.classifiers.relation import Relation
from dormouse.learning.outline import SessionOutline
from dormouse.learning.proposals import distinct
from dormouse.learning.runs import is_check, is_housekeeping, is_the_projects
from dormouse.librarian.batch import Batch
from dormouse.librarian.proposals import Proposal, promote, relation_of
from dormouse.model.ids import derive_id
from dormouse.model.journal import Origin
from dormouse.model.memory import SURE, Cues, Kind, Memory, State
from dormouse.source.shell import Command, parse
from dormouse.text.words import overlap, shorten

SESSIONS = 3
_LONGEST_WORKFLOW = 6
_SMALL_CHANGE = 4  # Files.
_ONE_KIND = 0.5  # The share of an ask's words that another has.
_CHORES = frozenset({"gh", "glab", "curl", "rm", "cp", "mv", "kill", "pkill", "chmod", "source", "export", "sed"})
_ACCOMPANIES = re.compile(r"(?:\b|_)(?:tests?|specs?)(?:\b|_)|Tests?\b|\.(?:mdx?|rst|txt)$|\block\b")
_TOGETHER = 0.75  # Of the sessions that changed either file.
_APART = {Kind.FIX: 0, Kind.DISCOVERY: 86_400}  # Seconds. Within a day, a cause that is told twice is one bug.
_CANDIDATES_COMPARED = 200


def promotions(episode: Memory, earlier: list[Memory]) -> Iterator[Proposal]:
    episodes = [episode, *(other for other in earlier if other.id != episode.id)]
    yield from _workflow(episodes)
    yield from _companions(episodes)


def promoted_from(episodes: list[Memory]) -> dict[str, Memory]:
    """All that a project's episodes, newest first, bear out, by id. An earlier release promoted more."""
    proposals = (p for at in reversed(range(len(episodes))) for p in promotions(episodes[at], episodes[at:][:50]))
    return {proposal.memory.id: proposal.memory for proposal in proposals if proposal.memory.state is State.ACTIVE}


def confirm_recurring(batch: Batch, outline: SessionOutline) -> None:
    """A fix or a cause that waits as a candidate has earned its place once another session comes upon it too."""
    project = outline.session.project
    waiting = batch.store.memories.of_project(project, [State.CANDIDATE], list(_APART), _CANDIDATES_COMPARED)
    cited = (id for memory in waiting for id in memory.evidence if outline.events)
    ids = batch.store.journal.own_ids(outline.session.id, cited)
    earlier = [memory for memory in waiting if ids.isdisjoint(memory.evidence)]
    for memory in (memory for memory in waiting if memory.evidence[0] in ids):
        current = batch.store.memories.get(memory.id)  # It may have been merged into one that went before.
        if current and current.state is State.CANDIDATE and any(_is_met_again(old, current) for old in earlier):
            promote(batch, None, project, replace(current, confidence=SURE), "recurred in another session")


def _is_met_again(old: Memory, new: Memory) -> bool:
    is_comparable = old.kind is new.kind and old.origin is new.origin is Origin.AGENT
    is_apart = abs(new.since - old.since) > _APART[new.kind]
    is_alike = is_comparable and is_apart and overlap(old.text, new.text) >= _ONE_KIND
    return is_alike and relation_of(old, new, None) is Relation.SAME


def _workflow(episodes: list[Memory]) -> Iterator[Proposal]:
    """The longest run of the newest episode's commands that enough others share."""
    heads = [[head for head, _ in _steps(episode)] for episode in episodes]
    own = {head for head, line in _steps(episodes[0]) if not _is_routine(parse(line)[0])}
    for length in range(min(len(heads[0]), _LONGEST_WORKFLOW), 1, -1):
        for start in range(len(heads[0]) - length + 1):
            run = heads[0][start : start + length]
            sharing = [episode for episode, theirs in zip(episodes, heads, strict=True) if _holds(theirs, run)]
            is_telling = len(set(run)) == length and len(own.intersection(run)) > max(1, length / 2)
            if is_telling and len(sharing) >= SESSIONS and _situations(sharing):
                steps = [_common([dict(_steps(episode))[head] for episode in sharing]) for head in run]
                text = f"The usual steps{_purpose(sharing)}: " + ", then ".join(f"`{step}`" for step in steps) + "."
                found = _proposal(Kind.PROCEDURE, text, run, sharing, Cues(_situations(sharing), commands=(run[0],)))
                is_sure = any(
                    is_the_projects(parse(line)[0]) for head, line in _steps(episodes[0]) if head in own & {*run}
                )
                waiting = replace(found.memory, state=State.CANDIDATE, confidence=SURE / 2)
                yield found if is_sure else replace(found, memory=waiting)
                return


def _companions(episodes: list[Memory]) -> Iterator[Proposal]:
    """Of a large change any two files go together, and so do those of a feature that took several sessions."""
    files = sorted(episodes[0].cues.files)
    for pair in filter(_is_surprising, combinations(files if len(files) <= _SMALL_CHANGE else (), 2)):
        either = [episode for episode in episodes if not set(pair).isdisjoint(episode.cues.files)]
        both = [episode for episode in either if set(pair) <= set(episode.cues.files)]
        small = [episode for episode in both if len(episode.cues.files) <= _SMALL_CHANGE]
        if len(small) >= SESSIONS and len(both) >= _TOGETHER * len(either) and _situations(both):
            text = f"`{pair[0]}` and `{pair[1]}` are usually changed together{_purpose(both)}."
            yield _proposal(Kind.FACT, text, list(pair), both, Cues(_situations(both), files=pair, anchors=pair))
            return


def _is_routine(command: Command) -> bool:
    """Any agent checks, compiles and commits without being told."""
    is_chore = command.program in _CHORES or bool(re.match(r"\S+ (?:run )?(?:install|build)\b", command.head))
    return is_chore or is_check(command) or is_housekeeping(command)


def _is_surprising(pair: tuple[str, str]) -> bool:
    """That code goes with its test or its notes, or with a file outside the project, is no news."""
    return not any(os.path.isabs(path) or _ACCOMPANIES.search(path) for path in pair)


def _common(spellings: list[str]) -> str:
    """A step as far as all the sessions typed it alike."""
    columns = zip(*(spelling.split() for spelling in spellings), strict=False)
    shared = [words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns)]
    return spellings[0] if len(set(spellings)) == 1 or not shared else f"{' '.join(shared)} …"


def _steps(episode: Memory) -> list[tuple[str, str]]:
    steps = ((command.head, line) for line in episode.cues.commands for command in parse(line)[:1])
    return [next(run) for _, run in groupby(steps, key=lambda step: step[0])]


def _holds(heads: list[str], run: list[str]) -> bool:
    return any(heads[at : at + len(run)] == run for at in range(len(heads)))


def _situations(episodes: list[Memory]) -> tuple[str, ...]:
    """The asks, if they are for one kind of work. What follows every kind of task needs no telling."""
    asks = [" ".join(episode.cues.situations[:1]) for episode in episodes[:SESSIONS]]
    return distinct(asks) if all(overlap(asks[0], other) >= _ONE_KIND for other in asks[1:]) else ()


def _purpose(episodes: list[Memory]) -> str:
    return f" for work such as “{shorten(_situations(episodes)[0], 90).rstrip('.')}”"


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
