"""Taking in what a teammate shared. It never replaces the user's own word, and never brings a guard."""

from collections.abc import Callable
from dataclasses import replace

from dormouse.language.relation import Relation
from dormouse.language.stance import stance
from dormouse.librarian.desk import Desk, checked_text
from dormouse.librarian.learning import IMPORTANCE, doubt, merge, relation_of
from dormouse.model.ids import derive_id
from dormouse.model.journal import Event, Origin
from dormouse.model.memory import LIVE, PRIVATE, Cues, Kind, Memory, State
from dormouse.model.sharing import Share, Shared
from dormouse.search.meaning import Meaning
from dormouse.search.neighbours import neighbours
from dormouse.store import Store

ACTOR = "team"
Witness = Callable[[str], Event]  # Records a teammate's words, since every memory needs an event.
_CONFIDENCE = 0.8


def share_for(store: Store, channel: str, project: str, id: str) -> Share:
    """For an id that is new in this channel. No id from outside can name a private memory, or another project's."""
    own = store.memories.get(id)
    is_own = own is not None and own.project in (None, project) and own.sensitivity != PRIVATE
    return Share(channel, project, id, id if is_own else derive_id("shared", project, id), is_own, state="")


def take(desk: Desk, meaning: Meaning | None, share: Share, shared: Shared, witness: Witness) -> None:
    """A live version: new here, reworded, or back after a retraction."""
    old, text = desk.store.memories.get(share.memory), checked_text(shared.text)
    is_back = share.state not in ("", shared.state)
    if old is None and share.state:
        return  # This user has forgotten it.
    if old and old.text == text and not is_back:
        desk.put(replace(old, sensitivity=shared.sensitivity), "its sensitivity was changed")
        return
    kind, taken = Kind(shared.kind), stance(text)
    cues = {name: tuple(values) for name, values in shared.cues.items()}
    memory = old or Memory(share.memory, share.project, kind, text, Origin.TEAMMATE, (), min(shared.since, desk.now))
    if old is None or old.text != text:
        memory = replace(
            memory,
            text=text,
            kind=kind,
            origin=Origin.TEAMMATE,
            author=shared.author,
            evidence=(*memory.evidence, witness(text).id),
            cues=replace(memory.cues if old else Cues(), **cues),
            favours=taken.favours,
            rejects=taken.rejects,
            salience=IMPORTANCE[kind],
            confidence=_CONFIDENCE,
            refreshed=desk.store.projects.clock(share.project),
        )
    was_put_aside = memory.state not in LIVE and not (is_back or memory.rival)
    memory = memory if was_put_aside else replace(memory, state=State.ACTIVE, rival="", until=None)
    memory = desk.put(replace(memory, sensitivity=shared.sensitivity), "shared by a teammate")
    if not was_put_aside:
        _reconcile(desk, meaning, share.project, memory)


def withdraw(desk: Desk, share: Share) -> None:
    """The user's own memory only stops being shared."""
    memory = desk.store.memories.get(share.memory)
    if memory is None or desk.store.shares.is_live_elsewhere(share):
        return
    if share.memory == share.id:
        desk.put(replace(memory, sensitivity=PRIVATE), "no longer shared")
    else:
        desk.put(replace(memory, state=State.ARCHIVED, rival=""), "retracted by its author")
        for other in desk.store.memories.of_project(share.project, [State.DOUBTED]):
            if other.rival == memory.id:
                desk.put(replace(other, state=State.ACTIVE, rival=""), "its rival was retracted")


def _reconcile(desk: Desk, meaning: Meaning | None, project: str, memory: Memory) -> None:
    near = [each.memory for each in neighbours(desk.store, meaning, project, memory) if each.memory.state in LIVE]
    relations = {other: relation_of(other, memory, meaning) for other in near}
    twins = [other for other in near if relations[other] is Relation.SAME and other.origin is not Origin.TEAMMATE]
    if twins:
        merge(desk, twins[0], memory)
        return
    for other in near:
        if relations[other] in (Relation.REPLACES, Relation.UNCLEAR):
            is_outranked = other.origin is Origin.USER or other.pinned or other.since > memory.since
            doubt(desk, memory, other) if is_outranked else doubt(desk, other, memory)
