"""Taking in a proposed memory: it reinforces one that exists, supersedes one, casts doubt on one, or is new."""

from dataclasses import dataclass, replace

from dormouse.classifiers.relation import Relation, is_sure_update, relate, remainder
from dormouse.librarian.batch import Batch, checked_text
from dormouse.librarian.contexts import in_context, stance_of
from dormouse.librarian.erasures import is_forgotten
from dormouse.model import scores
from dormouse.model.errors import InputError
from dormouse.model.ids import new_id, short
from dormouse.model.journal import Origin
from dormouse.model.memory import LIVE, PRIVATE, RULES, Cues, Kind, Memory, State, is_within
from dormouse.similarity.meaning import Meaning
from dormouse.similarity.neighbours import Neighbour, dormant_neighbours, neighbours
from dormouse.source.shell import parse
from dormouse.text.failures import SAME_ERROR, resemblance
from dormouse.text.stance import announces_change, numbers, stance, values
from dormouse.text.words import overlap, terms

IMPORTANCE = {
    Kind.CORRECTION: 1.0,
    Kind.PREFERENCE: 0.85,
    Kind.RULE: 0.9,
    Kind.DECISION: 0.8,
    Kind.FACT: 0.7,
    Kind.DISCOVERY: 0.7,
    Kind.FIX: 0.7,
    Kind.PROCEDURE: 0.6,
    Kind.LOCATION: 0.5,
    Kind.UNFINISHED: 0.6,
    Kind.EPISODE: 0.2,
}
_OPEN = (*LIVE, State.CANDIDATE)
_MOST_EVIDENCE = 20
_MOST_SITUATIONS = 4
_MOST_CUES = 8


@dataclass(frozen=True, slots=True)
class Proposal:
    memory: Memory
    reason: str
    retired: frozenset[str] = frozenset()  # Values that the session was seen to stop using.
    is_tentative: bool = False  # It is a candidate, and is worth keeping only if it bears on a memory.
    siblings: frozenset[str] = frozenset()  # The ids of its document's other memories, which all hold together.
    is_worded: bool = False  # It is a model's wording of the user's lesson.
    said_in: str = ""  # The folder that the session was at work in, if the words name no scope.
    is_sweeping: bool = False  # It was said of all the project's folders, so none keeps a rule against it.


def learn(batch: Batch, meaning: Meaning | None, project: str, proposal: Proposal, apart_from: str = "") -> Memory:
    """Returns the memory that now holds the claim. It is not compared with the memory whose id is `apart_from`."""
    text = checked_text(proposal.memory.text)
    taken = stance_of(replace(proposal.memory, text=text))
    memory = replace(
        proposal.memory,
        text=text,
        state=State.CANDIDATE if proposal.is_tentative else proposal.memory.state,
        favours=taken.favours,
        rejects=tuple(dict.fromkeys((*proposal.memory.rejects, *taken.rejects))),
        refreshed=batch.store.projects.clock(project),
    )
    proposal = replace(proposal, memory=memory, siblings=proposal.siblings | {apart_from})
    known = batch.store.memories.get(memory.id)
    if known is None and is_forgotten(batch.store, memory):
        raise InputError("The user has had that forgotten, and only they can teach it again.")
    if known is None:
        return place(batch, meaning, project, proposal)
    if known.state is State.CANDIDATE and memory.state in LIVE:
        earned = replace(memory, evidence=_union(known.evidence, memory.evidence, _MOST_EVIDENCE))
        return place(batch, meaning, project, replace(proposal, memory=replace(earned, repeats=known.repeats)))
    if known.state is State.CANDIDATE and memory.origin is Origin.USER and set(memory.evidence) > set(known.evidence):
        # Its session is read again, now that earlier ones have been imported.
        known = replace(known, evidence=memory.evidence, confidence=max(known.confidence, memory.confidence))
    return batch.put(absorbed(known, memory), "learned again") if known.state in _OPEN else known


def promote(batch: Batch, meaning: Meaning | None, project: str, memory: Memory, reason: str) -> Memory:
    """Make a stored candidate active, and compare it as if it were new. Returns the memory that holds its claim."""
    earned = replace(memory, state=State.ACTIVE, refreshed=batch.store.projects.clock(project))
    return place(batch, meaning, project, Proposal(earned, reason))


def place(batch: Batch, meaning: Meaning | None, project: str, proposal: Proposal) -> Memory:
    """Compare it with what is known, and store it. Returns the memory that holds its claim."""
    memory = proposal.memory

    def compared(found: list[Neighbour]) -> dict[Memory, Relation]:
        others = (each.memory for each in found if each.memory.id not in proposal.siblings)
        return {other: relation_of(*_in_order(batch, other, memory), meaning, proposal.retired) for other in others}

    near = neighbours(batch.store, meaning, project, memory)
    across = _across_folders(batch, near, proposal, meaning)
    if home := _folder_meant(across, proposal):
        confined = replace(memory, cues=replace(memory.cues, paths=home))
        return place(batch, meaning, project, replace(proposal, memory=confined))
    relations = compared(near)
    if proposal.is_tentative and set(relations.values()) <= {Relation.APART}:
        raise InputError("It changes nothing that is known.")
    if memory.is_quotable:  # A candidate earns its place by being sure news of a memory that has one.
        replaced = (old.text for old in relations if relations[old] is Relation.REPLACES)
        if any(is_sure_update(old, memory.text, meaning.embedder if meaning else None) for old in replaced):
            memory = replace(memory, state=State.ACTIVE)
    if memory.state in LIVE:
        relations |= compared(dormant_neighbours(batch.store, meaning, project, memory))
    twins = (old for old in relations if relations[old] is Relation.SAME and _covers(batch, old, memory))
    if twin := next(twins, None):
        is_stored = batch.store.memories.get(memory.id) is not None
        held = merge(batch, twin, memory) if is_stored else batch.put(absorbed(twin, memory), "learned again")
    else:
        novelty = 1 - max((neighbour.likeness for neighbour in near), default=0)
        held = batch.put(replace(memory, salience=scores.salience(IMPORTANCE[memory.kind], novelty)), proposal.reason)
    for other, relation in relations.items():
        if memory.state not in LIVE or held.state not in LIVE:
            break
        if other.state is State.CANDIDATE:
            held = _settle_candidate(batch, other, held, relation, said=memory)
        elif other.state in LIVE and twin and relation is Relation.REPLACES and twin.id in other.cues.overrides:
            _end_exception(batch, other, twin, said=memory)
        elif other.state in LIVE and not twin and relation in (Relation.REPLACES, Relation.UNCLEAR):
            held = settle_conflict(batch, other, held, is_clear=relation is Relation.REPLACES)
        elif other.state in LIVE and not twin and relation is Relation.SAME and _takes_in(held, other):
            held = merge(batch, held, other)
    for other, relation in across.items() if memory.state in LIVE and held.state in LIVE else ():
        held = _settle_across(batch, batch.store.memories.get(other.id) or other, held, relation, proposal)
    return held


def make_exception(batch: Batch, narrow: Memory, wide: Memory) -> Memory:
    """Both stand, and where the narrow one holds, the wide one yields. Only the user's words make an exception."""
    if _outranks(wide, narrow) or (narrow.origin is Origin.TEAMMATE and wide.origin is Origin.USER):
        return narrow
    cues = replace(narrow.cues, overrides=_union((wide.id,), narrow.cues.overrides, _MOST_CUES))
    return batch.put(replace(narrow, cues=cues), f"an exception to {short(wide.id)}")


def _end_exception(batch: Batch, exception: Memory, wide: Memory, said: Memory) -> None:
    """The user has said the wider rule again, in the very place where the exception held."""
    if said.project is None or said.since < exception.since or _outranks(exception, said):
        return
    if exception.pinned or exception.guards:
        doubt(batch, exception, wide)
    else:
        ended = replace(exception, state=State.SUPERSEDED, until=said.since, rival=wide.id)
        batch.put(ended, f"superseded by {short(wide.id)}")


def _across_folders(
    batch: Batch, near: list[Neighbour], proposal: Proposal, meaning: Meaning | None
) -> dict[Memory, Relation]:
    """How it bears on the memories of the folders inside its scope, and on those of the scopes around its folder."""
    new = proposal.memory
    others = (each.memory for each in near if each.memory.id not in proposal.siblings)
    nested = (old for old in others if old.cues.paths != new.cues.paths and (old.spans(new) or new.spans(old)))
    return {old: _relation_of_claims(*_in_order(batch, old, new), meaning, proposal.retired) for old in nested}


def _folder_meant(across: dict[Memory, Relation], proposal: Proposal) -> tuple[str, ...]:
    """What is said in a folder, on a matter for which that has its own rule, is said of that rule."""
    if proposal.memory.cues.paths or proposal.memory.project is None:
        return ()
    changed = (old for old in across if across[old] in (Relation.SAME, Relation.REPLACES) and not old.cues.sources)
    return max(
        (old.cues.paths for old in changed if old.folder and is_within(proposal.said_in, old.folder)), default=()
    )


def _settle_across(batch: Batch, other: Memory, memory: Memory, relation: Relation, proposal: Proposal) -> Memory:
    """Returns `memory` as it then stands."""
    if other.state not in LIVE or other.cues.paths == memory.cues.paths:
        return memory
    if relation is Relation.REPLACES and other.spans(memory):
        return make_exception(batch, memory, other)
    if relation is Relation.REPLACES and proposal.is_sweeping:
        return settle_conflict(batch, other, memory, is_clear=True)
    if relation is Relation.REPLACES:
        make_exception(batch, other, memory)
    elif relation is Relation.SAME and memory.spans(other) and is_plain(other) and not _outranks(other, memory):
        return merge(batch, memory, other)
    return memory


def is_plain(memory: Memory) -> bool:
    """Whether nothing would be lost, and no guard would reach further, if it gave way to a wider one."""
    is_special = memory.guards or memory.has_chosen_checks or memory.cues.sources or memory.cues.overrides
    return not is_special and memory.sensitivity == PRIVATE


def relation_of(old: Memory, new: Memory, meaning: Meaning | None, retired: frozenset[str] = frozenset()) -> Relation:
    """Memories conflict only within one folder. A wider one takes in its repeats from the folders within it."""
    if old.cues.paths == new.cues.paths:
        return _relation_of_claims(old, new, meaning, retired)
    is_repeat = old.spans(new) and not new.guards and _relation_of_claims(old, new, meaning, retired) is Relation.SAME
    return Relation.SAME if is_repeat else Relation.APART


def _relation_of_claims(old: Memory, new: Memory, meaning: Meaning | None, retired: frozenset[str]) -> Relation:
    if old.cues.agents != new.cues.agents:
        return Relation.APART  # One agent's exception leaves what holds for the others standing.
    if old.text == new.text:
        return Relation.SAME
    if any(m.kind is Kind.PROCEDURE or (m.kind is Kind.FIX and m.cues.errors) for m in (old, new)):
        return _relation_of_recipes(old, new)
    if old.evidence[0] == new.evidence[0] or (set(old.cues.sources) & set(new.cues.sources) and not new.is_in_profile):
        return Relation.APART  # Said in one breath, or in one file.
    is_given_up = bool(retired & {*numbers(old.text), *old.favours} - {*numbers(new.text), *new.favours})
    relation = relate(old.text, new.text, meaning.embedder if meaning else None, is_given_up=is_given_up)
    relation = in_context(old, new, relation)
    is_heeded = new.origin in (Origin.USER, Origin.TEAMMATE) or (new.origin is Origin.DOCUMENT and _overturns(old, new))
    return relation if relation is Relation.SAME or is_heeded or _gives_other_value(old, new) else Relation.APART


def absorbed(keeper: Memory, repeat: Memory) -> Memory:
    """A memory with the evidence and cues of its repeat.

    The same evidence twice is none. Nor is a document's for the user's own words, which must outlast it.
    """
    if repeat.evidence[0] in keeper.evidence or (repeat.origin is Origin.DOCUMENT and keeper.origin is Origin.USER):
        return keeper
    ours, theirs = keeper.cues, repeat.cues
    if keeper.project is None and repeat.project is not None:
        theirs = Cues()  # A project's prompts and files stay in it.
    checked = repeat.cues if repeat.has_chosen_checks and not keeper.has_chosen_checks else ours
    cues = Cues(
        _union(ours.situations, theirs.situations, _MOST_SITUATIONS),
        _union(ours.files, theirs.files, _MOST_CUES),
        _union(ours.commands, theirs.commands, _MOST_CUES),
        _union(ours.errors, theirs.errors, _MOST_CUES),
        ours.anchors,
        ours.agents,
        _union(ours.sources, theirs.sources, _MOST_CUES),
        ours.paths,
        ours.overrides,
        checked.checks,
        checked.checks_from,
    )
    # The words of a shared memory never give way to ones that were not shared.
    has_earned = repeat.state is not State.CANDIDATE
    is_outranked = has_earned and repeat.origin is Origin.USER and keeper.origin is not Origin.USER
    is_reworded = is_outranked and keeper.sensitivity == PRIVATE
    return replace(
        replace(keeper, kind=repeat.kind, origin=repeat.origin, text=repeat.text) if is_reworded else keeper,
        evidence=_union(keeper.evidence, repeat.evidence, _MOST_EVIDENCE),
        cues=cues,
        state=repeat.state if has_earned and keeper.state not in LIVE else keeper.state,
        branch=keeper.branch if keeper.branch == repeat.branch else "",
        confidence=scores.confirmed(max(keeper.confidence, repeat.confidence)),
        weight=max(keeper.weight, repeat.weight) if repeat.origin is Origin.USER else keeper.weight,
        repeats=keeper.repeats + repeat.repeats + 1,
        refreshed=max(keeper.refreshed, repeat.refreshed),
        pinned=keeper.pinned or repeat.pinned,
        guards=tuple(dict.fromkeys((*keeper.guards, *repeat.guards))),
    )


def merge(batch: Batch, keeper: Memory, repeat: Memory) -> Memory:
    keeper = batch.put(absorbed(keeper, repeat), f"absorbed its duplicate {short(repeat.id)}")
    batch.put(replace(repeat, state=State.ARCHIVED, rival=keeper.id), f"merged into {short(keeper.id)}")
    return keeper


def supersede(batch: Batch, old: Memory, new: Memory) -> Memory:
    """The newer takes over the situations that called for the older. What the older said besides lives on."""
    if rest := remainder(old.text, new.text):
        kept = replace(old, id=new_id(), text=rest, favours=stance(rest).favours, since=max(new.since, old.since))
        kept = replace(kept, cues=replace(kept.cues, checks=(), checks_from=()))
        batch.put(replace(kept, sensitivity=PRIVATE), f"the part of {short(old.id)} that still holds")
    superseded = replace(old, state=State.SUPERSEDED, until=max(new.since, old.since), rival=new.id)
    batch.put(superseded, f"superseded by {short(new.id)}")
    situations = _union(new.cues.situations, old.cues.situations, _MOST_SITUATIONS)
    situations = situations if new.project == old.project else new.cues.situations
    return batch.put(replace(new, cues=replace(new.cues, situations=situations)), f"supersedes {short(old.id)}")


def doubt(batch: Batch, memory: Memory, rival: Memory) -> Memory:
    return batch.put(replace(memory, state=State.DOUBTED, rival=rival.id), f"may conflict with {short(rival.id)}")


def acquit_rivals_of(batch: Batch, project: str, memory: Memory, reason: str = "its rival was superseded") -> None:
    """End the doubt that this memory has cast on others."""
    for other in batch.store.memories.of_project(project, [State.DOUBTED]):
        if other.rival == memory.id:
            batch.put(replace(other, state=State.ACTIVE, rival=""), reason)


def settle_conflict(batch: Batch, other: Memory, memory: Memory, *, is_clear: bool) -> Memory:
    """Returns `memory` as it then stands. An import of old history may make it the older of the two."""
    is_misdated = memory.since <= batch.now < other.since  # It was said while the clock ran ahead.
    is_later = (other.since <= memory.since or is_misdated) and not _was_said_earlier(batch, memory, other)
    older, newer = (other, memory) if is_later else (memory, other)
    if older.project != newer.project and older.project is None:
        excepted = make_exception(batch, newer, older) if is_clear else newer
        return excepted if newer is memory else memory
    is_outranked = _outranks(older, newer)
    is_kept = older.pinned or older.guards
    if is_clear and not (is_kept or is_outranked):
        winner = supersede(batch, older, newer)
        return winner if newer is memory else batch.store.memories.get(memory.id) or memory
    yields = is_outranked and (older.kind in RULES or newer.origin is Origin.DOCUMENT)
    doubted = doubt(batch, newer, older) if yields else doubt(batch, older, newer)
    return doubted if doubted.id == memory.id else memory


def _settle_candidate(batch: Batch, candidate: Memory, memory: Memory, relation: Relation, said: Memory) -> Memory:
    """Returns `memory` as it then stands. It holds the claim that was just `said`."""
    if not memory.spans(candidate):
        return memory
    if relation is Relation.SAME:
        return merge(batch, memory, candidate)
    if relation is Relation.REPLACES and candidate.since <= said.since and not _outranks(candidate, said):
        superseded = replace(candidate, state=State.SUPERSEDED, until=said.since, rival=memory.id)
        batch.put(superseded, f"superseded by {short(memory.id)}")
    return memory


def _takes_in(memory: Memory, twin: Memory) -> bool:
    is_wider = memory.project is None and twin.project is not None and is_plain(twin) and not _outranks(twin, memory)
    return memory.spans(twin) and (twin.origin is Origin.TEAMMATE or is_wider)


def _outranks(older: Memory, newer: Memory) -> bool:
    return older.origin in (Origin.USER, Origin.TEAMMATE) and newer.origin is not Origin.USER


def _in_order(batch: Batch, known: Memory, proposed: Memory) -> tuple[Memory, Memory]:
    """Documents and past sessions are read in any order, and the later of two says what has changed."""
    is_earlier = proposed.origin is Origin.DOCUMENT and proposed.since < known.since
    return (proposed, known) if is_earlier or _was_said_earlier(batch, proposed, known) else (known, proposed)


def _was_said_earlier(batch: Batch, proposed: Memory, known: Memory) -> bool:
    """Whether the user last said what is proposed before they last said what is known."""

    def last_said(memory: Memory) -> float:
        again = batch.store.journal.get(memory.evidence) if memory.repeats else []
        return max([memory.since, *(event.at for event in again if event.origin is Origin.USER)])

    return proposed.origin is known.origin is Origin.USER and last_said(proposed) < last_said(known) <= batch.now


def _covers(batch: Batch, old: Memory, new: Memory) -> bool:
    """A repeat must not be lost in a memory of narrower scope, in a teammate's, or in one that never had a place."""
    if old.origin is Origin.TEAMMATE and new.origin is Origin.USER:
        return False
    if old.state is State.CANDIDATE or not old.spans(new):
        return False
    return old.state in LIVE or any(change.after.state in LIVE for change in batch.store.audit.of_memory(old.id))


def _gives_other_value(old: Memory, new: Memory) -> bool:
    """Two findings on one topic are usually both true. They clash only when they say the same but for a value."""
    return overlap(old.text, new.text) > 0.5 and set(values(old.text)) != set(values(new.text))


def _overturns(old: Memory, new: Memory) -> bool:
    """Whether one is for what the other is against, or the new one says that something has changed."""
    is_opposed = set(old.favours) & set(new.rejects) or set(old.rejects) & set(new.favours)
    return bool(is_opposed) or announces_change(new.text)


def _relation_of_recipes(old: Memory, new: Memory) -> Relation:
    """Fixes are worded by sleep, and all look alike. They are compared by their error and their remedy."""
    if old.kind is not new.kind:
        is_dropped = any(command.mentions(phrase) for command in parse(old.remedy) for phrase in new.rejects)
        return Relation.REPLACES if is_dropped and new.origin is Origin.USER else Relation.APART
    is_same_error = resemblance(old.cues.errors, set(terms(" ".join(new.cues.errors)))) >= SAME_ERROR
    if not is_same_error:
        return Relation.APART
    if min(overlap(new.remedy, old.remedy), overlap(old.remedy, new.remedy)) > 0.7 and numbers(old.remedy) == numbers(
        new.remedy
    ):
        return Relation.SAME
    return Relation.REPLACES if old.remedy and f"`{old.remedy}` fails" in new.text else Relation.APART


def _union(first: tuple[str, ...], second: tuple[str, ...], limit: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*first, *second)))[:limit]
