"""Every change to a memory, the profile, a link or a record passes here, and leaves a row in the audit log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import fields, replace

from dormouse.language.words import storable
from dormouse.librarian import layers
from dormouse.model.edits import Edit, Layer
from dormouse.model.errors import InputError, NotFoundError
from dormouse.model.ids import new_id, short
from dormouse.model.journal import SPOKEN, Origin
from dormouse.model.memory import LIVE, MAX_TEXT, RULES, Change, Memory, State
from dormouse.redact import redact
from dormouse.store import Store

UNDO = "undo"
FEEDBACK = "feedback"
# The batches of one series end in the same characters. People see only an id's start, which stays its own.
SERIES_LENGTH = 10
_series = ContextVar("series", default="")


class Desk:
    """One batch of changes, which are applied and undone together."""

    def __init__(self, store: Store, actor: str) -> None:
        self.store = store
        self.actor = actor
        self.batch = new_id()[:-SERIES_LENGTH] + (_series.get() or series_of(new_id()))
        self.now = time.time()
        self.changes: list[Change] = []
        self.edits: list[Edit] = []

    def put(self, memory: Memory, reason: str, *, follows: bool = True) -> Memory:
        """Add a memory, or replace the one with its id. A reason never quotes a memory, which may be forgotten.

        Its line in the profile `follows`, unless the caller sees to the profile itself.
        """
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
            if before and before.is_in_profile and follows:
                self._follow_in_profile(before, memory)
        return memory

    def edit(self, edit: Edit) -> None:
        """Change another layer. The profile's file follows once the batch is committed."""
        if edit.before != edit.after:
            edit = replace(edit, batch=self.batch, at=self.now, actor=self.actor)
            layers.apply(self.store, edit)
            self.store.edits.add(edit, self.store.audit.position())
            self.edits.append(edit)

    def undo(self, prefix: str) -> None:
        """Take back what a batch changed, and keep what others changed since. A memory that it added is archived."""
        changes, edits = self.store.audit.of_batch(prefix), self.store.edits.of_batch(prefix)
        states = {(change.batch, change.undone) for change in changes} | {(edit.batch, edit.undone) for edit in edits}
        if len(states) != 1:
            raise NotFoundError(f"No single change has the id {prefix}.")
        [(batch, is_undone)], reason = states, f"undid change {short(prefix)}"
        if is_undone:
            raise InputError(f"Change {short(batch)} is already undone.")
        for change in reversed(changes):
            if current := self.store.memories.get(change.after.id):
                self.put(_reverted(current, change), reason, follows=False)
        for edit in reversed(edits):
            self.edit(replace(edit, before=edit.after, after=edit.before, reason=reason))
        self.store.audit.mark_undone(batch)
        self.store.edits.mark_undone(batch)

    def _follow_in_profile(self, before: Memory, after: Memory) -> None:
        """A line that was written for a memory is reworded with it, goes when it does, and returns when it does."""
        was_live, is_live = before.state in LIVE, after.state in LIVE
        if (was_live, before.text) == (is_live, after.text) or not (found := self.store.audit.profile_line(after.id)):
            return
        page, line = found
        is_its_own = line == layers.line_for(before.text)  # Otherwise it is the user's, in which a value was changed.
        if is_its_own and all(edit.before != line for edit in self.edits):
            old, new = line if was_live else None, layers.line_for(after.text) if is_live else None
            self.edit(Edit(Layer.PROFILE, page, old, new, "follows its memory", after.project, after.id))

    def _validate(self, memory: Memory, before: Memory | None) -> None:
        if memory.origin not in SPOKEN or (
            memory.kind in RULES and memory.origin not in (Origin.USER, Origin.TEAMMATE)
        ):
            raise InputError(f"Words from the {memory.origin} cannot make a {memory.kind}.")
        if before is None and not self.store.journal.get(memory.evidence):
            raise InputError("A memory needs an event as its evidence.")


@contextmanager
def desk(store: Store, actor: str) -> Iterator[Desk]:
    with store.transaction():
        yield (batch := Desk(store, actor))
    if batch.edits:
        layers.finish(store)


@contextmanager
def series() -> Iterator[None]:
    """The batches made inside, though each has its own transaction, are one step to an `undo` that names none."""
    token = _series.set(series_of(new_id()))
    try:
        yield
    finally:
        _series.reset(token)


def series_of(batch: str) -> str:
    return batch[-SERIES_LENGTH:]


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
