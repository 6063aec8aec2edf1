"""VS Code's hook payloads. They look like Claude Code's, but name no turn, and mark nothing as a subagent's."""

from dormouse.hosts.contract import Call, Moment, Record, text_of
from dormouse.hosts.events import mark_event, prompt_event
from dormouse.hosts.vscode.subagents import SUBAGENT_TOOL, running_subagent
from dormouse.hosts.vscode.tools import result_events
from dormouse.lean.patterns import pattern
from dormouse.model.journal import Event, EventType

_MOMENTS = {
    "SessionStart": Moment.START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "PreCompact": Moment.COMPACTED,
    "SubagentStart": Moment.SUBAGENT_START,
    **dict.fromkeys(("Stop", "SubagentStop"), Moment.OTHER),
}
# What a terminal reports, and what a click on one of the chat's buttons sends.
_UNTYPED = pattern(r'\[Terminal \S+ notification:|(?:Try Again|(?:Continue|Pause|Cancel|Accept|Dismiss): "[^\n]*")\Z')


def hear(payload: Record, now: float) -> Call | None:
    name, session = text_of(payload, "hook_event_name"), text_of(payload, "session_id")
    if name not in _MOMENTS or not session:
        return None
    cwd, transcript = text_of(payload, "cwd"), text_of(payload, "transcript_path")
    tool, given = text_of(payload, "tool_name"), payload.get("tool_input")
    is_parents = name in ("SessionStart", "Stop") or tool == SUBAGENT_TOOL
    subagent = text_of(payload, "agent_id") or ("" if is_parents else running_subagent(transcript))
    role = text_of(payload, "agent_type") if subagent else ""
    # A window with no folder keeps no transcript, and still its subagent's prompt must not pass for the user's.
    coming = (text_of(given, "prompt"),) if tool == SUBAGENT_TOOL else ()
    events = _events(name, payload, now, subagent)
    return Call(name, _MOMENTS[name], session, cwd, transcript, subagent, events, role, coming, tool=tool, given=given)


def sent_event(text: str, at: float, subagent: str = "", *, is_human: bool = True) -> Event:
    return prompt_event(text, "", at, subagent=subagent, is_human=is_human and not _UNTYPED.match(text.strip()))


def _events(name: str, payload: Record, now: float, subagent: str) -> tuple[Event, ...]:
    if name == "UserPromptSubmit":
        return (sent_event(text_of(payload, "prompt"), now, subagent),)
    if name in ("PreToolUse", "PostToolUse"):
        tool, call, text = (text_of(payload, field) for field in ("tool_name", "tool_use_id", "tool_response"))
        return result_events(tool, payload.get("tool_input"), text, call, now, subagent=subagent)
    if name in ("SubagentStart", "SubagentStop"):
        text = f"{'Started' if name == 'SubagentStart' else 'Finished'} {text_of(payload, 'agent_type')}"
        return (mark_event(name, EventType.SUBAGENT, text, now, subagent=subagent),)
    # The answer is only in the transcript, which sleep reads. This mark tells it where that is.
    text = f"{name} {text_of(payload, 'source', 'trigger')}"
    return (mark_event(name, EventType.OTHER, text, now, subagent=subagent),)
