"""Taking back one change, or one command, sleep, import or undo."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field

from dormouse.importers import history
from dormouse.librarian.batch import FEEDBACK, UNDO, Batch, open_batch
from dormouse.librarian.selection import led_to, with_companions
from dormouse.librarian.undo import Reversal, reverse
from dormouse.memories.edits import make_findable
from dormouse.memories.lookup import find_memory
from dormouse.memories.views import batch_view, iso
from dormouse.model.counts import counted
from dormouse.model.edits import Edit
from dormouse.model.errors import InputError, NotFoundError
from dormouse.model.ids import short
from dormouse.model.memory import Change
from dormouse.model.plain import Plain
from dormouse.model.steps import FINAL, Step, StepKind, step_of
from dormouse.store import Store
from dormouse.store.steps import EVENTS, MARKED, UNMARKED
from dormouse.text.words import storable
from dormouse.undo.steps import BYSTANDERS, Log, way_back
from dormouse.workspace import Workspace

_SHORTEST_ID = 4
_FRESH_SECONDS = 86400  # For so long, a command is still the one that is meant, though other things have followed it.
_NEVER_UNASKED = {"team", "policy"}


@dataclass(frozen=True, slots=True)
class Undone:
    id: str  # Undoing this takes it back.
    summary: str
    rows: list[Plain]  # Each has that id too.


@dataclass(frozen=True, slots=True)
class _Target:
    id: str
    changes: list[Change]
    edits: list[Edit] = field(default_factory=list)
    step: Step | None = None  # If it is the whole of one.

    @property
    def subject(self) -> StepKind:
        """The kind of step with which it began."""
        if self.step is None:
            return StepKind.CHANGE
        return self.step.subject if self.step.kind is StepKind.UNDO else self.step.kind

    @property
    def name(self) -> str:
        return f"{self.step.kind if self.step else StepKind.CHANGE} {short(self.id)}"


def undo(space: Workspace, id: str | None = None) -> Undone:
    """The id is a change's or a step's, or that of a memory or a record whose latest change is meant.

    With none, it is the user's latest command here. That passes over what other such undos did, and so steps back.
    """
    is_import = _target(space, id).subject is StepKind.IMPORT
    with space.sleep_lock() if is_import else nullcontext():  # A sleep must not be reading the events that leave.
        with open_batch(space.store, UNDO) as batch:
            target = _target(space, id)
            undone = _take_back(space, batch, target, is_named=id is not None)
        history.end(space, target.id)
    if space.store.vectors.waiting_memories(1):
        make_findable(space)
    return undone


def _take_back(space: Workspace, batch: Batch, target: _Target, *, is_named: bool) -> Undone:
    store = space.store
    step = Step(
        step_of(batch.batch), StepKind.UNDO, space.project, is_own=is_named, target=target.id, subject=target.subject
    )
    back, gone = _move_events(store, target, step)
    changes = _merged(store, target.changes, led_to(store, gone)) if gone else target.changes
    done = reverse(
        batch,
        [change for change in changes if not change.undone],
        [edit for edit in target.edits if not edit.undone],
        f"undid {target.name}",
        is_strict=target.subject is StepKind.CHANGE,
    )
    if not (done.changes or done.edits or back or gone):
        raise InputError(f"Nothing was changed, since all that {target.name} did has been built upon or replaced.")
    _mark(store, target, done, step.id)
    store.audit.steps.add(step)
    return _undone(space, batch, target, done, {"set aside": len(gone), "restored": back})


def _target(space: Workspace, id: str | None) -> _Target:
    log = Log(space.store, space.project)
    target = _whole(log, _latest(log, space.now())) if id is None else _named(space, log, storable(id).strip().lower())
    step = target.step
    if step and (what := FINAL.get(step.kind)):
        start = f"There is nothing to undo. Your last command was {what}, which" if id is None else what.capitalize()
        raise InputError(
            f"{start} cannot be undone. Nothing was changed; `dormouse changes` lists what can be."
            + way_back(space, step)
        )
    if step and (undo := log.undone_by(step)):
        raise InputError(f"{target.name.capitalize()} is already undone. `dormouse undo {short(undo)}` brings it back.")
    is_spent = all(row.undone for rows in (target.changes, target.edits) for row in rows)
    if is_spent and (step is None or log.is_undone(step)):
        raise InputError(f"{target.name.capitalize()} is already undone.")
    return target


def _latest(log: Log, now: float) -> Step:
    """What happened unasked is meant only if it is the very last thing, and no command was given in the past day."""
    steps = [s for s in log.steps if s.kind is not StepKind.REREAD and _NEVER_UNASKED.isdisjoint(log.actors(s.id))]
    if steps and steps[0].kind is StepKind.SLEEP and not log.actors(steps[0].id):
        raise InputError(
            f"Your last sleep changed only other projects. `dormouse undo {short(steps[0].id)}` undoes it."
        )
    unasked = None
    for step in (step for step in steps if not log.is_undone(step)):
        if step.is_own and (unasked is None or now - step.at < _FRESH_SECONDS):
            return step
        if step.is_own:
            break
        if step.kind is not StepKind.UNDO:
            unasked = unasked or step
    if unasked is None:
        raise NotFoundError("There is nothing to undo.")
    if unasked is not steps[0] or unasked.kind is StepKind.IMPORT:
        raise InputError(
            f"The next thing to undo is {unasked.kind} {short(unasked.id)}, which you did not ask for here. "
            "Name it, or another that `dormouse changes` lists."
        )
    return unasked


def _whole(log: Log, step: Step) -> _Target:
    return _Target(step.id, *log.rows(step), step)


def _named(space: Workspace, log: Log, prefix: str) -> _Target:
    found = list(_starting(space, log, prefix)) if len(prefix) >= _SHORTEST_ID else []
    records = space.store.records.starting(space.project, prefix) if len(prefix) >= _SHORTEST_ID else []
    if len(found) + len(records) + (len(space.store.memories.starting(prefix)) if found else 0) > 1:
        raise InputError(f"More than one id starts with {prefix}; give more of it.")
    if found:
        return found[0]
    if edits := [each for record in records for each in space.store.edits.of_record(record.id) if _is_open(each)]:
        return _Target(edits[-1].id, [], edits[-1:])
    history = [] if records else list(filter(_is_open, space.store.audit.of_memory(find_memory(space, prefix).id)))
    if not history:
        raise NotFoundError("There is nothing to undo.")
    latest = [change for change in history if change.batch == history[-1].batch]
    return _one(space.store, log, latest)


def _is_open(row: Change | Edit) -> bool:
    return not row.undone and row.actor not in (UNDO, FEEDBACK)


def _starting(space: Workspace, log: Log, prefix: str) -> Iterator[_Target]:
    """On the user's own machine, another project's can be named too. A sleep that changed this one means that part."""
    store = space.store
    steps = {step.id: _whole(log, step) for step in log.steps if step.id.startswith(prefix)}
    if space.is_local:
        everywhere = Log(store, None)
        for step in (step for step in everywhere.steps if step.id.startswith(prefix)):
            if step.kind is not StepKind.SLEEP or not (step.id in steps and steps[step.id].changes):
                steps[step.id] = _whole(everywhere, step)
    yield from steps.values()
    for target in _rows_starting(store, log, prefix):
        projects = {change.after.project for change in target.changes} | {edit.project for edit in target.edits}
        if space.is_local or projects <= {None, space.project}:
            yield target


def _rows_starting(store: Store, log: Log, prefix: str) -> Iterator[_Target]:
    """Earlier releases printed the id of a row's batch, which names all of its rows."""
    for id, (_, _, memory) in store.audit.places().items():
        if id.startswith(prefix):
            yield _one(store, log, [change for change in store.audit.of_memory(memory) if change.id == id])
    yield from (_Target(edit.id, [], [edit]) for edit in store.edits.everywhere() if edit.id.startswith(prefix))
    for batch in {row.batch for rows in (store.audit.of_batch(prefix), store.edits.of_batch(prefix)) for row in rows}:
        yield _Target(batch, store.audit.of_batch(batch), store.edits.of_batch(batch))


def _one(store: Store, log: Log, named: list[Change]) -> _Target:
    """Rows of one memory in one batch, with all that went with them. So an undo of one change goes whole."""
    first = named[0]
    step = log.step(step_of(first.batch))
    if step.kind is StepKind.UNDO and step.target and step.subject is StepKind.CHANGE and not first.undone:
        return _Target(step.id, store.audit.of_batch(first.batch), store.edits.of_batch(first.batch), step)
    batch = store.audit.of_batch(first.batch)
    ids = {first.id} if first.undone else {each.id for change in named for each in with_companions(change, batch)}
    changes = [change for change in batch if change.id in ids]
    opening = {change.after.id: change.id for change in reversed(batch)}  # A memory's edits go with its first row.
    owners = {memory for memory, id in opening.items() if id in ids}
    edits = [edit for edit in store.edits.of_batch(first.batch) if edit.memory in owners and not first.undone]
    return _Target(first.id, changes, edits)


def _move_events(store: Store, target: _Target, step: Step) -> tuple[int, set[str]]:
    """What the target took out of the journal returns, and what it added leaves. Gives how many, and which."""
    if target.step is None or target.subject is not StepKind.IMPORT:
        return 0, set()
    journal, steps = store.journal, store.audit.steps
    back, added = store.set_aside.give_back(target.id), steps.part(target.id, EVENTS)
    for project, ids in back.items():
        steps.add_part(step.id, EVENTS, ids, project)
    heard = steps.heard(added)
    if gone := store.set_aside.take(step.id, [id for id in added if id not in heard]):
        journal.rewind()
    return sum(map(len, back.values())), set(gone)


def _merged(store: Store, first: list[Change], second: list[Change]) -> list[Change]:
    places = store.audit.places()
    return sorted({change.id: change for change in (*first, *second)}.values(), key=lambda change: places[change.id])


def _mark(store: Store, target: _Target, done: Reversal, step: str) -> None:
    """The reversed rows are undone. Where those were an undo's, what it had marked is put back as it was."""
    places = store.audit.places()
    edits = {edit.id: edit for edit in store.edits.everywhere()}
    marks = {MARKED: [row.id for rows in (done.changes, done.edits) for row in rows], UNMARKED: []}
    touched = {change.after.id for change in done.changes} | {edit.key for edit in done.edits}
    owners = {id: place[2] for id, place in places.items()} | {id: edit.key for id, edit in edits.items()}
    rows: list[Change | Edit] = [*done.changes, *done.edits]
    undos = {step_of(row.batch) for row in rows if row.actor == UNDO}
    for undo in undos:
        is_whole = target.id == undo
        for sort, other in ((MARKED, UNMARKED), (UNMARKED, MARKED)):
            ids = (id for id in store.audit.steps.part(undo, sort) if id in owners)
            marks[other] += [id for id in ids if owners[id] in touched or (is_whole and owners[id] not in done.kept)]
    for sort, listed in marks.items():
        store.audit.mark((places[id][0] for id in listed if id in places), undone=sort == MARKED)
        store.edits.mark((edits[id].seq for id in listed if id in edits), undone=sort == MARKED)
        store.audit.steps.add_part(step, sort, listed)


def _folders_changed(space: Workspace, target: _Target) -> list[str]:
    """Those of the other projects in which something of this step still stands."""
    changes, roots = space.store.audit.of_step(target.id), space.store.projects.roots()
    projects = {each.after.project for each in changes if not each.undone and each.actor not in BYSTANDERS}
    projects -= {change.after.project for change in target.changes}
    return sorted(roots[project] for project in roots if project in projects)


def _undone(space: Workspace, batch: Batch, target: _Target, done: Reversal, events: dict[str, int]) -> Undone:
    id, store = step_of(batch.batch), space.store
    rows = batch_view(store, batch.changes, batch.edits)
    blank = {"time": iso(batch.now), "actor": UNDO, "undone": False, "memory": "", "before": None, "step": id}
    for memory in store.memories.with_ids(done.kept).values():
        said = {"memory": memory.id, "kind": memory.kind.value, "text": memory.text, "reason": done.kept[memory.id]}
        rows.append(blank | said | {"action": "kept"})
    parts = _in_words(rows) + [f"{action} {counted(count, 'event')}" for action, count in events.items() if count]
    for action, count in events.items():
        said = {"action": action, "kind": "events", "text": counted(count, "event"), "reason": f"undid {target.name}"}
        rows += [blank | said] * bool(count)
    summary = f"Undid {target.name}: {', '.join(parts) or 'nothing had to change'}."
    if space.is_local and target.subject is StepKind.SLEEP and (folders := _folders_changed(space, target)):
        summary += f" What it did in {', '.join(folders)} stays until you undo it there."
    return Undone(id, summary, [row | {"id": id, "summary": summary} for row in rows])


def _in_words(rows: list[Plain]) -> list[str]:
    counts: dict[tuple[str, str], int] = {}
    for row in rows:
        noun = {"link": "link", "record": "record"}.get(row["kind"], "profile line" if "." in row["kind"] else "memory")
        counts[row["action"], noun] = counts.get((row["action"], noun), 0) + 1
    said = ((action, counted(n, noun, "memories" * (noun == "memory"))) for (action, noun), n in counts.items())
    return [f"left {some} waiting for review" if action == "candidate" else f"{action} {some}" for action, some in said]
