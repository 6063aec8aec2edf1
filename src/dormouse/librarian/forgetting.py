"""The one act that destroys: a memory, its evidence, its earlier versions and every copy of its sentences."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from dormouse.language.erasing import erased_from, eraser, phrases, tombstone
from dormouse.language.sentences import split
from dormouse.language.words import overlap, terms
from dormouse.model.journal import SPOKEN, Event
from dormouse.model.memory import EPISODES, Memory, State
from dormouse.store import Store

_SOURCE_OF_CLAIM = 0.6  # The share of a sentence's content that shows a memory was worded from it.


@dataclass(frozen=True, slots=True)
class Forgotten:
    memories: int
    events: int
    elsewhere: int  # Memories of other projects that say the same, and were left alone.


def forget(store: Store, target: Memory | Event) -> Forgotten:
    """Forgetting an event takes with it the memories that it began."""
    with store.transaction():
        everything = store.memories.everywhere()
        memories = _doomed(target, everything)
        versions = [*memories, *(change.after for memory in memories for change in store.audit.of_memory(memory.id))]
        evidence = {id for memory in versions if memory.kind not in EPISODES for id in memory.evidence}
        events = store.journal.get({*evidence, target.id})
        erased = _phrases(versions, events, target)
        project = target.project if isinstance(target, Memory) else _project_of(store, target)
        for memory in memories:
            store.memories.delete(memory.id)
            store.audit.erase(memory.id)
        for event in events:
            store.journal.rewrite(event, replace(event, text="", target="", replaced=""))
        erase = eraser(erased)
        touched = _scrub_events(store, project, erased, erase)
        elsewhere = _scrub_memories(store, project, [m for m in everything if m not in memories], erase)
        store.audit.bury(tombstone(project, phrase) for phrase in erased)
    store.database.purge()
    return Forgotten(len(memories), len(events) + touched, elsewhere)


def _doomed(target: Memory | Event, everything: list[Memory]) -> list[Memory]:
    if isinstance(target, Event):
        return [memory for memory in everything if memory.evidence[0] == target.id]
    merged = [memory for memory in everything if memory.rival == target.id and memory.state is State.ARCHIVED]
    return [target, *merged]


def _phrases(versions: list[Memory], events: list[Event], target: Memory | Event) -> set[str]:
    """The memory's own sentences, and the ones that it was worded from."""
    texts = {version.text for version in versions}
    said = [sentence for event in events if event.origin in SPOKEN for sentence in split(event.text)]
    sources = [s for s in said if any(overlap(s, text) >= _SOURCE_OF_CLAIM for text in texts)]
    return phrases([*texts, *sources, target.text])


def _project_of(store: Store, event: Event) -> str:
    return store.sessions.get([event.session])[event.session].project


def _scrub_events(store: Store, project: str | None, erased: set[str], erase: Callable[[str], str]) -> int:
    suspects = {event for phrase in erased for event in store.journal.mentioning(project, terms(phrase))}
    changed = {event: scrubbed for event in suspects if (scrubbed := erased_from(event, erase)) != event}
    for event, scrubbed in changed.items():
        store.journal.rewrite(event, scrubbed)
    return len(changed)


def _scrub_memories(store: Store, project: str | None, others: list[Memory], erase: Callable[[str], str]) -> int:
    """Returns how many lie outside the project."""

    def scrub(memory: Memory) -> Memory:
        cues = memory.cues
        cues = replace(cues, situations=tuple(map(erase, cues.situations)), errors=tuple(map(erase, cues.errors)))
        text = erase(memory.text)
        named = {"favours": memory.favours, "rejects": memory.rejects}
        kept = {name: tuple(v for v in values if v.lower() in text.lower()) for name, values in named.items()}
        if text == memory.text:
            return replace(memory, cues=cues)
        return replace(memory, text=text, cues=cues, favours=kept["favours"], rejects=kept["rejects"])

    changed = [memory for memory in others if scrub(memory) != memory]
    inside = [memory for memory in changed if project in (None, memory.project)]
    for memory in inside:
        store.memories.put(scrub(memory), memory)
    store.audit.rewrite(project, scrub)
    return len(changed) - len(inside)
