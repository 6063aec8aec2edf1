"""The agent's own to-do list, as its task events record it: one `[status] task` on each line."""

from dormouse.lean.hints import Iterable
from dormouse.model.journal import Event, EventType, Origin

PENDING, COMPLETED = "pending", "completed"


def task_line(status: str, task: str) -> str:
    return f"[{status}] {' '.join(task.split())}"


def open_tasks(events: Iterable[Event]) -> list[str]:
    """An event with no target is the whole list, and replaces what came before. Any other is about one task."""
    statuses: dict[str, str] = {}
    for event in events:
        if event.type is not EventType.TASK or event.subagent:
            continue
        if event.origin is Origin.TOOL and not event.target:
            statuses = {}
        for line in event.text.splitlines():
            status, bracket, task = line.removeprefix("[").partition("] ")
            if bracket and line.startswith("["):
                statuses[task] = status
    return [task for task, status in statuses.items() if status != COMPLETED]
