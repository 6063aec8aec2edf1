"""What the doors show: small frozen values, and plain JSON."""

from dataclasses import dataclass
from datetime import UTC, datetime

from dormouse.model.journal import Event
from dormouse.model.memory import Change, Memory
from dormouse.model.plain import Plain
from dormouse.model.scores import strength


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """One search result."""

    id: str
    type: str  # "memory" or "event".
    text: str
    score: float
    session: str | None  # As its source named them. A memory takes those of its first evidence.
    source_id: str | None
    kind: str  # The memory's kind, or the event's type.
    origin: str
    time: str  # ISO 8601.


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """A memory, as a program is given it."""

    id: str
    text: str
    kind: str
    origin: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    """A piece of work, with the memories that bear on it."""

    id: str
    memories: tuple[Note, ...]


def note(memory: Memory) -> Note:
    return Note(id=memory.id, text=memory.text, kind=memory.kind.value, origin=memory.origin.value)


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")


def memory_view(memory: Memory, clock: int) -> Plain:
    return {
        "id": memory.id,
        "text": memory.text,
        "kind": memory.kind.value,
        "tier": memory.kind.tier,
        "state": memory.state.value,
        "scope": memory.scope,
        "branch": memory.branch or None,
        "origin": memory.origin.value,
        "agent": memory.agent or None,
        "since": iso(memory.since),
        "until": iso(memory.until) if memory.until else None,
        "rival": memory.rival or None,
        "pinned": memory.pinned,
        "guards": list(memory.guards),
        "salience": round(memory.salience, 3),
        "confidence": round(memory.confidence, 3),
        "weight": round(memory.weight, 3),
        "strength": round(strength(memory, clock), 3),
        "repeats": memory.repeats,
        "helped": memory.helped,
    }


def event_view(event: Event, session: str | None) -> Plain:
    return {
        "id": event.id,
        "text": event.whole,
        "kind": event.type.value,
        "origin": event.origin.value,
        "time": iso(event.at),
        "session": session or None,
        "source_id": event.source_id,
    }


def change_view(change: Change) -> Plain:
    return {
        "id": change.batch,
        "time": iso(change.at),
        "actor": change.actor,
        "action": _action(change),
        "reason": change.reason,
        "undone": change.undone,
        "memory": change.after.id,
        "kind": change.after.kind.value,
        "text": change.after.text,
    }


def _action(change: Change) -> str:
    before, after = change.before, change.after
    if before is None:
        return "added"
    if before.state is not after.state:
        return "restored" if after.state.value == "active" else after.state.value
    return "reworded" if before.text != after.text else "reinforced" if before.repeats < after.repeats else "updated"
