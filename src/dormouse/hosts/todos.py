"""The calls by which an agent keeps its to-do list, as the lines of a task event."""

from dormouse.hosts.contract import part_of, parts_of, text_of
from dormouse.lean.patterns import pattern
from dormouse.model.tasks import PENDING, task_line

_WHOLE_LISTS = ("todowrite", "write_todos", "update_plan")
TODO_TOOLS = (*_WHOLE_LISTS, "taskcreate", "taskupdate")
_CREATED = pattern(r"Task #(\S+) created")


def is_whole_list(tool: str, given: object) -> bool:
    return tool.lower() in _WHOLE_LISTS and not part_of(given).get("merge")


def task_lines(given: object, response: object) -> str:
    """A new task gets its id in the response, and later calls name it by that alone."""
    if todos := parts_of(given, "todos") or parts_of(given, "plan"):
        has_ids = "merge" in part_of(given)
        return "\n".join(
            task_line(text_of(todo, "status"), text_of(todo, "content", "description", "step"), _id(todo) * has_ids)
            for todo in todos
        )
    if part_of(response).get("success") is False:
        return ""
    status, subject = text_of(given, "status"), text_of(given, "subject")
    if id := _id(given, "taskId"):
        return task_line(status, subject, id) if status or subject else ""
    created = _CREATED.match(response) if isinstance(response, str) else None
    id = created[1] if created else _id(part_of(response, "task"))
    return task_line(status or PENDING, subject, id) if subject else status


def _id(record: object, name: str = "id") -> str:
    id = part_of(record).get(name)
    return str(id) if isinstance(id, str | int) else ""
