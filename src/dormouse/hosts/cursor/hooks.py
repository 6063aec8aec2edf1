"""Cursor's hook payloads. Its transcripts have no ids, so those of the hooks are not used either."""

import os

from dormouse.hosts.contract import Call, HookAnswer, Moment, Record, part_of, text_of
from dormouse.hosts.events import answer_event, mark_event, prompt_event
from dormouse.hosts.processes import host_process
from dormouse.hosts.tools import tool_events, unpacked
from dormouse.lean import json
from dormouse.lean.hints import Any, Mapping
from dormouse.model.journal import Event, EventType

_CODE_PAGE = "mbcs" if os.name == "nt" else ""
_MOMENTS = {
    "sessionStart": Moment.START,
    "sessionEnd": Moment.END,
    "preCompact": Moment.COMPACTED,
    "beforeSubmitPrompt": Moment.PROMPT,
    "preToolUse": Moment.BEFORE_TOOL,
    "postToolUse": Moment.AFTER_TOOL,
    "postToolUseFailure": Moment.AFTER_TOOL,
    "afterAgentResponse": Moment.OTHER,
}


def hear(payload: Record, now: float) -> Call | None:
    """A user's hooks run in Cursor's own folder, so the project is the workspace's."""
    payload = _decoded_again(payload) if _CODE_PAGE else payload
    name, session = text_of(payload, "hook_event_name"), text_of(payload, "conversation_id", "session_id")
    roots = payload.get("workspace_roots")
    folder = str(roots[0]) if isinstance(roots, list) and roots else text_of(payload, "cwd")
    if name not in _MOMENTS or not session or not folder:
        return None
    folder = _as_path(folder)
    cwd = os.path.join(folder, _as_path(text_of(payload, "cwd")))
    events, tool, given = _events(name, payload, now), text_of(payload, "tool_name"), payload.get("tool_input")
    return Call(name, _MOMENTS[name], session, cwd, events=events, workspace=folder, tool=tool, given=given)


def attendance(payload: Record, environ: Mapping[str, str]) -> bool | None:
    process = host_process(environ, "cursor-agent", "agent")
    return False if process and process.first_of("-p", "--print") else None


def reply(call: Call, answer: HookAnswer) -> str:
    if answer.denial:
        return json.dumps({"permission": "deny", "agent_message": answer.denial, "user_message": answer.denial})
    going_on = {"continue": True} if call.moment is Moment.PROMPT else {}
    return json.dumps({**going_on, "additional_context": answer.context}) if answer.context else ""


def _as_path(folder: str) -> str:
    """On Windows it gives the path of a URL, such as `/c:/shop`."""
    return folder[1:] if folder[:1] == "/" and folder[2:4] == ":/" else folder


def _decoded_again(value: Any) -> Any:
    """It sends the payload through a file, whose UTF-8 Windows PowerShell 5.1 reads in the system's code page."""
    if isinstance(value, dict):
        return {name: _decoded_again(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_decoded_again(each) for each in value]
    try:
        return value.encode(_CODE_PAGE).decode() if isinstance(value, str) else value
    except UnicodeError:  # It came whole.
        return value


def _events(name: str, payload: Record, now: float) -> tuple[Event, ...]:
    match name:
        case "beforeSubmitPrompt":
            return (prompt_event(text_of(payload, "prompt"), "", now),)
        case "afterAgentResponse":
            return (answer_event(text_of(payload, "text"), "", now),)
        case "preToolUse" | "postToolUse" | "postToolUseFailure":
            output = text_of(payload, "error_message") or unpacked(payload.get("tool_output"))
            failed = name == "postToolUseFailure" or bool(part_of(output).get("exitCode"))
            return tool_events(text_of(payload, "tool_name"), payload.get("tool_input"), output, at=now, failed=failed)
    return (mark_event(name, EventType.OTHER, f"{name} {text_of(payload, 'reason', 'trigger')}", now),)
