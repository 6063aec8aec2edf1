"""Copilot's hook payloads. Hooks that are registered under Claude Code's names get them in snake case."""

from dormouse.hosts.contract import Call, HookAnswer, Moment, Record, text_of
from dormouse.hosts.events import answer_event, expanded_events, mark_event, prompt_event
from dormouse.hosts.processes import host_process
from dormouse.hosts.tools import tool_events
from dormouse.lean import json
from dormouse.lean.hints import Mapping
from dormouse.lean.patterns import pattern
from dormouse.model.journal import Event, EventType

_MOMENTS = {
    "sessionstart": Moment.START,
    "sessionend": Moment.END,
    "precompact": Moment.COMPACTED,
    "pretooluse": Moment.BEFORE_TOOL,
    "subagentstart": Moment.SUBAGENT_START,
    **dict.fromkeys(("userpromptsubmitted", "userpromptsubmit"), Moment.PROMPT),
    **dict.fromkeys(("posttooluse", "posttoolusefailure"), Moment.AFTER_TOOL),
    **dict.fromkeys(("agentstop", "stop", "subagentstop", "erroroccurred"), Moment.OTHER),
}
_EXIT = pattern(r"\s*<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$")
_SKILL = pattern(r'The user explicitly invoked the "(/[\w:-]+)" skill\.')


def hear(payload: Record, now: float) -> Call | None:
    """A subagent has a session id of its own, and names its parent's."""
    name = text_of(payload, "hook_event_name").lower()
    session = text_of(payload, "parentAgentId", "parent_agent_id", "sessionId", "session_id")
    if name not in _MOMENTS or not session:
        return None
    moment = Moment.RESUMED if name == "sessionstart" and payload.get("source") == "resume" else _MOMENTS[name]
    subagent, role = text_of(payload, "agentId", "agent_id"), text_of(payload, "agentName", "agentType", "agent_type")
    transcript, events = text_of(payload, "transcriptPath", "transcript_path"), _events(name, payload, now, subagent)
    cwd, (tool, given) = text_of(payload, "cwd"), _tool_call(payload)
    return Call(name, moment, session, cwd, transcript, subagent, events, role, tool=tool, given=given)


def attendance(payload: Record, environ: Mapping[str, str]) -> bool | None:
    """As a server it may have an editor or a script before it, and only its transcript tells which."""
    process = host_process(environ, "copilot")
    if not process or process.first_of("--acp", "--server", "--headless", "--stdio"):
        return None
    return process.first_of("-p", "--prompt", "-i", "--interactive") not in ("-p", "--prompt") and process.has_terminal


def reply(call: Call, answer: HookAnswer) -> str:
    if answer.denial:
        return json.dumps({"permissionDecision": "deny", "permissionDecisionReason": answer.denial})
    progress = {"type": "progress", "message": answer.line} if answer.line else {}  # On a line before the reply.
    context = {"additionalContext": answer.context} if answer.context else {}
    return "\n".join(json.dumps(part) for part in (progress, context) if part)


def result_events(name: str, given: object, text: str, at: float, subagent: str, *, failed: bool) -> tuple[Event, ...]:
    """A command that fails is a success, whose last line has its exit code."""
    if ending := _EXIT.search(text, max(0, len(text) - 200)):
        text, failed = text[: ending.start()], failed or ending[1] != "0"
    return tool_events(name, given, text, at=at, failed=failed, subagent=subagent)


def _tool_call(payload: Record) -> tuple[str, object]:
    return text_of(payload, "toolName", "tool_name"), payload.get("toolArgs", payload.get("tool_input"))


def _skill_call(prompt: str) -> str:
    """As it was typed. Other commands' templates show only in the transcript."""
    if not (skill := _SKILL.match(prompt)):
        return ""
    _, mark, arguments = prompt.rpartition("</skill-context>")[0].rpartition("\n\nARGUMENTS: ")
    return f"{skill[1]} {arguments}" if mark else skill[1]


def _events(name: str, payload: Record, now: float, subagent: str) -> tuple[Event, ...]:
    error = text_of(payload, "error") or text_of(payload.get("error"), "message")
    match name:
        case "userpromptsubmitted" | "userpromptsubmit":
            text = text_of(payload, "prompt")
            return expanded_events(prompt_event(text, "", now, subagent=subagent), _skill_call(text))
        case "pretooluse" | "posttooluse" | "posttoolusefailure":
            result = payload.get("toolResult", payload.get("tool_result"))
            text = error or text_of(result, "textResultForLlm", "text_result_for_llm")
            failed = name == "posttoolusefailure" or text_of(result, "resultType", "result_type") not in ("", "success")
            return result_events(*_tool_call(payload), text, now, subagent, failed=failed)
        case "subagentstop":
            return (answer_event(text_of(payload, "response"), "", now, subagent),)
        case "erroroccurred":
            return (mark_event(name, EventType.ERROR, error, now, subagent=subagent),)
    # The answer is only in the transcript, which sleep reads. This mark tells it where that is.
    text = f"{name} {text_of(payload, 'source', 'reason', 'trigger')}"
    return (mark_event(name, EventType.OTHER, text, now, subagent=subagent),)
