"""Every change to a memory passes here, and leaves a row in the audit log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import fields, replace

from dormouse.language.words import storable
from dormouse.model.errors import InputError, NotFoundError
from dormouse.model.ids import new_id, short
from dormouse.model.journal import SPOKEN, Origin
from dormouse.model.memory import MAX_TEXT, RULES, Change, Memory, State
from dormouse.redact import redact
from dormouse.store import Store

UNDO = "undo"
FEEDBACK = "feedback"
# The batches of one series end in the same characters. People see only an id's start, which stays its own.
_SERIES_LENGTH = 10
_series = ContextVar("series", default="")


class Desk:
    """One batch of changes, which are applied and undone together."""

    def __init__(self, store: Store, actor: str) -> None:
        self.store = store
        self.actor = actor
        self.batch = new_id()[:-_SERIES_LENGTH] + (_series.get() or series_of(new_id()))
        self.now = time.time()
        self.changes: list[Change] = []

    def put(self, memory: Memory, reason: str) -> Memory:
        """Add a memory, or replace the one with its id. A reason never quotes a memory, which may be forgotten."""
        before = self.store.memories.get(memory.id)
        if before is None or before.text != memory.text:
            memory = replace(memory, text=checked_text(memory.text))
        if memory.gist not in memory.text:
            memory = replace(memory, gist="")
        if memory != before:
            self._validate(memory, before)
            change = Change(self.batch, self.now, self.actor, reason, before, memory)
            self.store.memories.put(memory, before)
            self.store.audit.add(change)
            self.changes.append(change)
        return memory

    def undo(self, batch: str) -> None:
        """Take back what a batch changed, and keep what others changed since. What it added is archived."""
        changes = self.store.audit.of_batch(batch)
        if len({change.batch for change in changes}) != 1:
            raise NotFoundError(f"No single change has the id {batch}.")
        if changes[0].undone:
            raise InputError(f"Change {short(batch)} is already undone.")
        for change in reversed(changes):
            if current := self.store.memories.get(change.after.id):
                self.put(_reverted(current, change), f"undid change {short(batch)}")
        self.store.audit.mark_undone(changes[0].batch)

    def _validate(self, memory: Memory, before: Memory | None) -> None:
        if memory.origin not in SPOKEN or (memory.kind in RULES and memory.origin is not Origin.USER):
            raise InputError(f"Words from the {memory.origin} cannot make a {memory.kind}.")
        if before is None and not self.store.journal.get(memory.evidence):
            raise InputError("A memory needs an event as its evidence.")


@contextmanager
def desk(store: Store, actor: str) -> Iterator[Desk]:
    with store.transaction():
        yield Desk(store, actor)


@contextmanager
def series() -> Iterator[None]:
    """The batches made inside, though each has its own transaction, are one step to an `undo` that names none."""
    token = _series.set(series_of(new_id()))
    try:
        yield
    finally:
        _series.reset(token)


def series_of(batch: str) -> str:
    return batch[-_SERIES_LENGTH:]


def checked_text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise InputError(f"A memory is a sentence or two, of at most {MAX_TEXT:,} characters; this has {len(text):,}.")
    text = redact(storable(text)).strip()
    if not any(map(str.isalnum, text.replace("[private]", "").replace("[redacted]", ""))):
        raise InputError("There is nothing to remember: the text is empty, or all of it is secret or private.")
    return text


def _reverted(current: Memory, change: Change) -> Memory:
    before = change.before or replace(change.after, state=State.ARCHIVED)
    changed = [f.name for f in fields(Memory) if getattr(before, f.name) != getattr(change.after, f.name)]
    untouched = [name for name in changed if getattr(current, name) == getattr(change.after, name)]
    if change.before and {"text", "state"} & (set(changed) - set(untouched)):
        raise InputError(f"Memory {short(current.id)} has changed again since; undo that change first.")
    return replace(current, **{name: getattr(before, name) for name in untouched})
