"""Events for tool calls. Hosts have different names for much the same tools and arguments."""

from dormouse.hosts.contract import part_of, parts_of, text_of
from dormouse.hosts.events import prompt_event
from dormouse.hosts.questions import QUESTION_TOOLS, typed_answers
from dormouse.lean import json
from dormouse.lean.hints import Mapping
from dormouse.lean.patterns import pattern
from dormouse.lean.records import frozen, replace
from dormouse.model.journal import REFUSED, Event, EventType, Origin
from dormouse.model.tasks import PENDING, task_line

_SHELLS = ("bash", "powershell", "shell", "run_shell_command", "exec_command", "shell_command", "run_in_terminal")
_FINDERS = ("grep", "glob", "ls", "lsp", "rg", "list", "list_directory", "grep_search", "search_file_content")
_VSCODE_FINDERS = ("file_search", "semantic_search", "list_dir")
_VSCODE_EDITS = (
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "insert_edit_into_file",
    "edit_notebook_file",
)
_WEB_SEARCHES = ("websearch", "web_search", "google_web_search")
_WHOLE_LISTS = ("todowrite", "write_todos", "update_plan", "manage_todo_list")
TODO_TOOLS = (*_WHOLE_LISTS, "taskcreate", "taskupdate")
_ACTS = {
    **dict.fromkeys(("read", "view", "read_file", "view_image"), EventType.FILE_READ),
    **dict.fromkeys(("write", "create", "write_file", "create_file"), EventType.FILE_WRITE),
    **dict.fromkeys(("edit", "multiedit", "notebookedit", "replace", "strreplace", "delete"), EventType.FILE_EDIT),
    **dict.fromkeys(_VSCODE_EDITS, EventType.FILE_EDIT),
    **dict.fromkeys(_SHELLS, EventType.COMMAND_RUN),
    **dict.fromkeys((*_FINDERS, *_VSCODE_FINDERS, *_WEB_SEARCHES), EventType.SEARCH),
    **dict.fromkeys(("webfetch", "web_fetch", "fetch_webpage"), EventType.WEB_FETCH),
    **dict.fromkeys(("agent", "task", "invoke_agent", "spawn_agent", "collaborationspawn_agent"), EventType.SUBAGENT),
    "runsubagent": EventType.SUBAGENT,
    **dict.fromkeys(TODO_TOOLS, EventType.TASK),
    **dict.fromkeys(("exitplanmode", "askuserquestion"), EventType.DECISION),
}
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
_FILES = ("file_path", "notebook_path", "filePath", "absolute_path", "path")
_TARGETS = ("file_path", "notebook_path", "command", "cmd", "url", "query", "search_term", "pattern", "description")
_OUTPUTS = ("stdout", "stderr", "result", "content", "text", "file", "filenames", "results", "output", "answers")
_TASK_WORDS = ("content", "title", "description", "step")

_CREATED = pattern(r"Task #(\S+) created")

_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def tool_events(
    name: str,
    given: object,
    response: object,
    *,
    at: float,
    failed: bool = False,
    call: str = "",
    turn: str = "",
    subagent: str = "",
    is_hosts_own: bool = True,
) -> tuple[Event, ...]:
    """One event, or for a patch, one for each file. What the user typed in answer to a question follows it."""
    given, tool = unpacked(given), name.lower()
    act = _ACTS.get(tool, EventType.OTHER)
    event = Event(
        id=call and f"call:{call}",
        at=at,
        act=act,
        origin=Origin.WEB
        if tool.startswith("web") or tool in _WEB_SEARCHES or act is EventType.WEB_FETCH
        else Origin.TOOL,
        text=output_text(response) if failed else "",
        failed=failed,
        turn=turn,
        subagent=subagent,
        source_id=call or None,
    )
    if tool == "apply_patch":
        return _patched(
            event, given if isinstance(given, str) else text_of(given, "command", "input", "patch", "patchText")
        )
    target = _target(name, act, given)
    act = EventType.IMAGE if act is EventType.FILE_READ and target.lower().endswith(_IMAGES) else act
    text = event.text if failed else _outcome(act, given, response)
    replaced = _edited(given, "old_string", "old_str", "oldString")
    replaced = text_of(given, "workdir", "dir_path", "directory", "cwd") if act is EventType.COMMAND_RUN else replaced
    event = replace(event, act=act, target=target, text=text, replaced=replaced)
    is_answered = name in QUESTION_TOOLS and is_hosts_own and not (failed or subagent)
    typed = typed_answers(given, unpacked(response)) if is_answered else ""
    return (event, prompt_event(typed, turn, at)) if typed else (event,)


def refusal_events(
    name: str, given: object, reason: str, *, at: float, call: str = "", turn: str = "", subagent: str = ""
) -> tuple[Event, ...]:
    """A call that the user turned down, and the reason that they typed."""
    events = tool_events(name, given, REFUSED, at=at, failed=True, call=call, turn=turn, subagent=subagent)
    return (*events, prompt_event(reason, turn, at)) if reason.strip() else events


def is_our_tool(event: Event) -> bool:
    """Each host spells an MCP tool's name in its own way, and always with its server's."""
    return event.act is EventType.OTHER and "dormouse" in event.target.partition(" ")[0]


def unpacked(value: object) -> object:
    """Some hosts put an object's JSON in a string."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def _patched(event: Event, patch: str) -> tuple[Event, ...]:
    """Files are numbered in order of their names, since a transcript may list them in another order."""
    return tuple(
        replace(
            event,
            id=f"{event.id}#{number}" if event.id and number else event.id,
            act=EventType.FILE_WRITE if edit.is_new else EventType.FILE_EDIT,
            target=edit.path,
            text=event.text or edit.added,
            replaced=edit.removed,
        )
        for number, edit in enumerate(sorted(edits_in(patch), key=lambda edit: edit.path.split("/")[::-1]))
    )


def _target(name: str, act: EventType, given: object) -> str:
    target = text_of(given, *_TARGETS)
    match act:
        case EventType.FILE_READ | EventType.FILE_WRITE | EventType.FILE_EDIT:
            return text_of(given, *_FILES)
        case EventType.COMMAND_RUN if isinstance(given, dict) and isinstance(words := given.get("command"), list):
            return _command_line(list(map(str, words)))
        case EventType.SEARCH:
            return f"{target} {text_of(given, 'path', 'dir_path')} {text_of(given, 'glob')}".strip()
        case EventType.WEB_FETCH if isinstance(urls := part_of(given).get("urls"), list):
            return " ".join(map(str, urls))
        case EventType.TASK:
            return "" if is_whole_list(name, given) else name
        case EventType.OTHER:
            return f"{name} {target or text_of(given, 'path')}".strip()
    return target


def _command_line(words: list[str]) -> str:
    import shlex  # Only transcripts hold a command as a list.

    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc", "-Command") else shlex.join(words)


def output_text(value: object, depth: int = 4) -> str:
    """The text in a tool's response, whatever its shape. An image is only referred to."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and (value.get("type") == "image" or value.get("isImage")):
        return "[image]"
    if isinstance(value, dict):
        value = [value[name] for name in _OUTPUTS if name in value] or [f"{k}: {v}" for k, v in _texts(value)]
    if not isinstance(value, list) or not depth:
        return ""
    return "\n".join(filter(None, (output_text(part, depth - 1) for part in value)))


def _texts(record: Mapping[str, object]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in record.items() if isinstance(value, str) and name != "type"]


def _outcome(act: EventType, given: object, response: object) -> str:
    match act:
        case EventType.FILE_WRITE:
            return text_of(given, "content", "file_text", "contents")
        case EventType.FILE_EDIT:
            return _edited(given, "new_string", "new_source", "new_str", "newString", "code", "newCode")
        case EventType.SUBAGENT:
            return text_of(given, "prompt", "message")
        case EventType.IMAGE:
            return ""
        case EventType.TASK:
            return task_lines(given, response)
    return text_of(given, "plan") or output_text(response)


def _edited(given: object, *names: str) -> str:
    edits = given.get("edits") if isinstance(given, dict) else None
    return "\n".join(text_of(edit, *names) for edit in (edits if isinstance(edits, list) else [given]))


def is_whole_list(tool: str, given: object) -> bool:
    return tool.lower() in _WHOLE_LISTS and not part_of(given).get("merge") and text_of(given, "operation") != "read"


def task_lines(given: object, response: object) -> str:
    """A new task gets its id in the response, and later calls name it by that alone."""
    if todos := parts_of(given, "todos") or parts_of(given, "plan") or parts_of(given, "todoList"):
        has_ids = "merge" in part_of(given)
        return "\n".join(
            task_line(text_of(todo, "status"), text_of(todo, *_TASK_WORDS), _id(todo) * has_ids) for todo in todos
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


@frozen
class PatchedFile:
    path: str
    is_new: bool
    added: str
    removed: str


def edits_in(patch: str) -> list[PatchedFile]:
    """A move is an edit of both of its files."""
    files: list[tuple[str, list[str]]] = []
    for line in patch.splitlines():
        if line.startswith(_HEADS):
            files.append((line, []))
        elif files:
            files[-1][1].append(line)
    return [
        PatchedFile(head.partition(": ")[2].strip(), head.startswith(_HEADS[0]), _side(lines, "+"), _side(lines, "-"))
        for head, lines in files
    ]


def _side(lines: list[str], sign: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(sign))
