"""The agent's own to-do list, as its task events record it: one `[status] #id task` on each line."""

from dormouse.lean.hints import Iterable
from dormouse.model.journal import Event, EventType, Origin

PENDING, COMPLETED = "pending", "completed"
_CLOSED = (COMPLETED, "deleted", "cancelled")


def task_line(status: str, task: str, id: str = "") -> str:
    """A change to a task that has an id leaves empty what stays as it was."""
    return " ".join([f"[{status}]", *([f"#{''.join(id.split())}"] if id else ()), *task.split()])


def open_tasks(events: Iterable[Event]) -> list[str]:
    """An event with no target is the whole list, and replaces what came before. Any other changes some tasks."""
    tasks: dict[str, tuple[str, str]] = {}  # The status and the words of each, by its id or else by its words.
    for event in events:
        if event.type is not EventType.TASK:
            continue
        if _starts_afresh(event):
            tasks = {}
        for key, status, words in _changes(event):
            # A subagent has a list of its own, but may finish a task that it was given by its id.
            if not event.subagent or (key in tasks and key != words and not _is_whole(event)):
                had_status, had_words = tasks.get(key, (PENDING, ""))
                tasks[key] = status or had_status, words or had_words
    return list(dict.fromkeys(words for status, words in tasks.values() if words and status not in _CLOSED))


def telling_tasks(events: list[Event], kept: list[Event]) -> list[Event]:
    """Those of these task events that, beside the ones that are kept anyway, leave the same tasks open as all do."""
    start = max((at for at, e in enumerate(events) if e.type is EventType.TASK and _starts_afresh(e)), default=0)
    since, left = events[start:], set(open_tasks(events))
    keys = {key for event in since for key, _, words in _changes(event) if words in left}
    keys |= {key for event in (*since[:1], *kept) for key, _, _ in _changes(event)}
    while True:
        telling = [event for event in since if any(key in keys for key, _, _ in _changes(event))]
        if not (more := {key for event in telling for key, _, _ in _changes(event)} - keys):
            return [*since[:1], *telling]
        keys |= more


def _is_whole(event: Event) -> bool:
    return event.origin is Origin.TOOL and not event.target


def _starts_afresh(event: Event) -> bool:
    """If some task was closed, any may have been."""
    return not event.subagent and (_is_whole(event) or event.text in _CLOSED)


def _changes(event: Event) -> Iterable[tuple[str, str, str]]:
    text = event.text if event.origin is Origin.TOOL else event.text.partition("\n")[0]
    for line in text.splitlines():
        status, bracket, task = line.removeprefix("[").partition("] ")
        if bracket and line.startswith("["):
            id, _, words = task.partition(" ")
            yield (id, status, words) if id.startswith("#") else (task, status, task)
