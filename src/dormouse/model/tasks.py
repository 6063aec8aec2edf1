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
        is_whole = event.origin is Origin.TOOL and not event.target
        if not event.subagent and (is_whole or event.text in _CLOSED):  # If some task was closed, any may have been.
            tasks = {}
        for key, status, words in _changes(
            event.text if event.origin is Origin.TOOL else event.text.partition("\n")[0]
        ):
            # A subagent has a list of its own, but may finish a task that it was given by its id.
            if not event.subagent or (key in tasks and key != words and not is_whole):
                had_status, had_words = tasks.get(key, (PENDING, ""))
                tasks[key] = status or had_status, words or had_words
    return list(dict.fromkeys(words for status, words in tasks.values() if words and status not in _CLOSED))


def _changes(text: str) -> Iterable[tuple[str, str, str]]:
    for line in text.splitlines():
        status, bracket, task = line.removeprefix("[").partition("] ")
        if bracket and line.startswith("["):
            id, _, words = task.partition(" ")
            yield (id, status, words) if id.startswith("#") else (task, status, task)
