"""Events from the parts that hook payloads and transcripts share, so that both give the same ids."""

from dormouse.hosts.contract import text_of
from dormouse.lean.hints import Mapping
from dormouse.lean.patterns import pattern
from dormouse.model.journal import Event, EventType, Origin
from dormouse.model.tasks import PENDING, task_line

_ACTS = {
    "read": EventType.FILE_READ,
    "write": EventType.FILE_WRITE,
    **dict.fromkeys(("edit", "multiedit", "notebookedit"), EventType.FILE_EDIT),
    **dict.fromkeys(("bash", "powershell"), EventType.COMMAND_RUN),
    **dict.fromkeys(("grep", "glob", "ls", "lsp", "websearch"), EventType.SEARCH),
    "webfetch": EventType.WEB_FETCH,
    **dict.fromkeys(("agent", "task"), EventType.SUBAGENT),
    **dict.fromkeys(("todowrite", "taskcreate", "taskupdate"), EventType.TASK),
    **dict.fromkeys(("exitplanmode", "askuserquestion"), EventType.DECISION),
}
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
_TARGETS = ("file_path", "notebook_path", "command", "url", "query", "pattern", "description")
_OUTPUTS = ("stdout", "stderr", "result", "content", "text", "file", "filenames", "results", "output", "answers")
_HOST_TAG = pattern(
    r"\s*(?:<(?:task-notification|local-command-\w+|bash-(?:input|stdout|stderr)|teammate-message|channel|tick)\b"
    r"|\[Request interrupted|This session is being continued from a previous conversation)"
)
_SLASH_COMMAND = pattern(r"/[\w:-]+(?:\s|$)")
_INSERTED = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")


def prompt_event(text: str, turn: str, at: float, *, subagent: str = "", is_human: bool = True) -> Event:
    """Not every prompt is the user's: the host and parent agents send theirs the same way."""
    text = _as_typed(text)
    key, source_id = turn and f"prompt:{turn}", turn or None
    if subagent:
        return Event(key, at, EventType.SUBAGENT, Origin.HOST, text, turn=turn, subagent=subagent, source_id=source_id)
    if not is_human or _HOST_TAG.match(text) or _SLASH_COMMAND.match(text):
        return Event(key, at, EventType.NOTIFICATION, Origin.HOST, text, turn=turn, source_id=source_id)
    return Event(key, at, EventType.CONVERSATION, Origin.USER, text, turn=turn, source_id=source_id)


def answer_event(text: str, turn: str, at: float, subagent: str = "") -> Event:
    """What a subagent says is its report of what it found."""
    act = EventType.DISCOVERY if subagent else EventType.CONVERSATION
    key = f"report:{subagent}" if subagent else turn and f"answer:{turn}"
    return Event(key, at, act, Origin.AGENT, text, turn=turn, subagent=subagent)


def tool_event(
    name: str, given: object, response: object, *, call: str, failed: bool, turn: str, at: float, subagent: str
) -> Event:
    act = _ACTS.get(name.lower(), EventType.OTHER)
    target = text_of(given, *_TARGETS)
    if act is EventType.FILE_READ and target.lower().endswith(_IMAGES):
        act = EventType.IMAGE
    elif act is EventType.SEARCH:
        target = f"{target} {text_of(given, 'path')} {text_of(given, 'glob')}".strip()
    elif act is EventType.TASK:
        target = "" if name.lower() == "todowrite" else name
    elif act is EventType.OTHER:
        target = f"{name} {target or text_of(given, 'path')}".strip()
    return Event(
        id=call and f"call:{call}",
        at=at,
        act=act,
        origin=Origin.WEB if name.lower().startswith("web") else Origin.TOOL,
        text=output_text(response) if failed else _outcome(act, given, response),
        target=target,
        replaced=_edited(given, "old_string"),
        failed=failed,
        turn=turn,
        subagent=subagent,
        source_id=call or None,
    )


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
            return text_of(given, "content")
        case EventType.FILE_EDIT:
            return _edited(given, "new_string", "new_source")
        case EventType.SUBAGENT:
            return text_of(given, "prompt")
        case EventType.IMAGE:
            return ""
        case EventType.TASK:
            return _tasks(given)
    return text_of(given, "plan") or output_text(response)


def _tasks(given: object) -> str:
    todos = given.get("todos") if isinstance(given, dict) else None
    if isinstance(todos, list):
        return "\n".join(task_line(text_of(todo, "status"), text_of(todo, "content")) for todo in todos)
    subject = text_of(given, "subject")
    return task_line(text_of(given, "status") or PENDING, subject) if subject else text_of(given, "status")


def _edited(given: object, *names: str) -> str:
    edits = given.get("edits") if isinstance(given, dict) else None
    return "\n".join(text_of(edit, *names) for edit in (edits if isinstance(edits, list) else [given]))


def _as_typed(text: str) -> str:
    """Without what the host put into it. A transcript spells a slash command in tags, and a hook as it was typed."""
    if text.lstrip().startswith(("<command-name>", "<command-message>")):
        return f"{_between(text, 'command-name')} {_between(text, 'command-args')}".strip()
    for tag in _INSERTED:
        head, *rest = text.split(f"<{tag}>")
        text = head + "".join(part.partition(f"</{tag}>")[2] if f"</{tag}>" in part else part for part in rest)
    return text.strip()


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
