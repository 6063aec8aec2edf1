"""Gemini's hook payloads, and the replies that it accepts."""

from dormouse.hosts.claude_code import hooks as claude_code
from dormouse.hosts.contract import Answer, Call, Moment, Record, part_of, text_of
from dormouse.hosts.events import answer_event, mark_event, prompt_event, without_tags
from dormouse.hosts.tools import output_text, tool_events
from dormouse.lean import json
from dormouse.lean.patterns import pattern
from dormouse.model.journal import Event, EventType

_MOMENTS = {
    "SessionStart": Moment.START,
    "SessionEnd": Moment.END,
    "BeforeAgent": Moment.PROMPT,
    "BeforeTool": Moment.BEFORE_TOOL,
    "AfterTool": Moment.AFTER_TOOL,
    "AfterAgent": Moment.OTHER,
}
_FOOTER = pattern(r"(?m)^(?:(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*\n?)+\Z")
_FAILURE = pattern(r"Exit Code: -?[1-9]")
_ATTACHED = "--- Content from referenced files ---"


def hear(payload: Record, now: float) -> Call | None:
    name, session = text_of(payload, "hook_event_name"), text_of(payload, "session_id")
    if name not in _MOMENTS or not session:
        return None
    moment = Moment.RESUMED if name == "SessionStart" and payload.get("source") == "resume" else _MOMENTS[name]
    # It passes no text on to its model after an error, so there is nothing to say then.
    moment = Moment.OTHER if part_of(payload, "tool_response").get("error") else moment
    return Call(name, moment, session, text_of(payload, "cwd"), events=_events(name, payload, now))


def reply(call: Call, answer: Answer) -> str:
    if answer.denial:
        return json.dumps({"decision": "deny", "reason": answer.denial})
    return claude_code.reply(call, answer)


def typed_event(text: str, at: float, subagent: str = "") -> Event:
    """Without the files that `@` brought in."""
    return prompt_event(text.partition(_ATTACHED)[0], "", at, subagent=subagent)


def result_events(name: str, given: object, text: str, error: str, at: float, subagent: str = "") -> tuple[Event, ...]:
    """A command that fails has no error, only its exit code below its output."""
    text, failed = without_tags(error or text, "hook_context").strip(), bool(error)
    text = text.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
    if name == "run_shell_command" and (footer := _FOOTER.search(text, max(0, len(text) - 400))):
        text, failed = text[: footer.start()].removeprefix("Output: "), failed or bool(_FAILURE.search(footer[0]))
    return tool_events(name, given, text, at=at, failed=failed, subagent=subagent)


def _events(name: str, payload: Record, now: float) -> tuple[Event, ...]:
    match name:
        case "BeforeAgent":
            return (typed_event(text_of(payload, "prompt"), now),)
        case "AfterAgent":
            return (answer_event(text_of(payload, "prompt_response").replace("[no response text]", ""), "", now),)
        case "BeforeTool" | "AfterTool":
            response = part_of(payload, "tool_response")
            text, error = output_text(response.get("llmContent")), text_of(response.get("error"), "message")
            return result_events(text_of(payload, "tool_name"), payload.get("tool_input"), text, error, now)
    return (mark_event(name, EventType.OTHER, f"{name} {text_of(payload, 'source', 'reason')}", now),)
