"""Events for what was said. A hook and a transcript both come through here, so that both give the same ids."""

from dormouse.lean.patterns import pattern
from dormouse.model.journal import Event, EventType, Origin

_HOST_TAG = pattern(
    r"\s*(?:<(?:task-notification|local-command-\w+|bash-(?:input|stdout|stderr)|teammate-message|channel|tick"
    r"|system_notification|subagent_notification|user_shell_command|turn_aborted|hook_prompt)\b"
    r"|\[Request interrupted|This session is being continued from a previous conversation)"
)
_SLASH_COMMAND = pattern(r"/[\w:-]+(?:\s|$)")
_INSERTED = (
    "system-reminder",
    "system_reminder",
    "hook_context",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
)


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


def mark_event(
    name: str, act: EventType, text: str, at: float, *, key: str = "", turn: str = "", subagent: str = ""
) -> Event:
    """Something that the host did, which no transcript holds."""
    return Event(key or f"{name}:{at}", at, act, Origin.HOST, text.strip(), turn=turn, subagent=subagent)


def _as_typed(text: str) -> str:
    """Without what the host put into it. A transcript spells a slash command in tags, and a hook as it was typed."""
    if text.lstrip().startswith(("<command-name>", "<command-message>")):
        return f"{_between(text, 'command-name')} {_between(text, 'command-args')}".strip()
    return without_tags(text, *_INSERTED).strip()


def without_tags(text: str, *tags: str) -> str:
    for tag in tags if "<" in text else ():
        head, *rest = text.split(f"<{tag}>")
        text = head + "".join(part.partition(f"</{tag}>")[2] if f"</{tag}>" in part else part for part in rest)
    return text


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
