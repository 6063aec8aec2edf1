"""Copilot's `events.jsonl`. It shares no id with the hooks, so its events go by their content and order."""

import re
from collections.abc import Sequence
from typing import Any

from dormouse.hosts.contract import ImportedEvent, Record, Start, part_of, text_of
from dormouse.hosts.copilot.hooks import result_events
from dormouse.hosts.ends import head
from dormouse.hosts.events import answer_event, as_scripts, expanded_events, prompt_event
from dormouse.hosts.headers import first_record
from dormouse.hosts.tools import refusal_events
from dormouse.lean.records import replace
from dormouse.model.ids import derive_id
from dormouse.model.journal import Event
from dormouse.text.times import time_of

_GUIDANCE = re.compile(r'\n\nTool "[^"\n]*" \w+\. Additional guidance from \w+ hooks:.*', re.DOTALL)
_REFUSAL = "The user rejected this tool call."
_SYSTEM_PROMPT = re.compile(rb'^\{"type": ?"system\.message".{0,600}', re.MULTILINE)
_HEAD = 1 << 20


class TranscriptReader:
    agent = "copilot"
    is_portable = False

    def __init__(self, state: dict[str, Any], path: str) -> None:
        self._state = state
        self._start = part_of(first_record(path), "data") if state.get("at") else {}
        self._calls: dict[str, Record] = {}  # These hold raw text, so they never go into `state`.
        self._sent = ""  # What hooks got for the coming prompt.
        self._is_headless = _is_headless(path)

    @staticmethod
    def recognises(record: Record) -> bool:
        data = part_of(record, "data")
        return record.get("type") == "session.start" and "sessionId" in data and "vscodeVersion" not in data

    @property
    def is_at_rest(self) -> bool:
        return not (self._calls or self._sent)

    def read(self, record: Record, now: float) -> list[ImportedEvent]:
        data, at = part_of(record, "data"), time_of(record.get("timestamp"), self._state, now)
        if record.get("type") == "session.start":
            self._start, self._state["began"] = data, at
        if not (session := text_of(self._start, "sessionId")):
            raise ValueError("no session.start line comes before it")
        subagent, context = text_of(record, "agentId") or text_of(data, "parentToolCallId"), self._start.get("context")
        was_hooked = bool(self._sent)
        events = self._events(text_of(record, "type"), data, at, subagent)
        events = [replace(event, source_id=event.source_id or text_of(record, "id") or None) for event in events]
        cwd, branch, is_copy = text_of(context, "cwd"), text_of(context, "branch"), at < self._state.get("began", 0)
        events = as_scripts(events) if self._is_headless else events
        is_unheard = data.get("delivery") == "steering" and not was_hooked  # It was typed while the agent worked.
        start = _start(context)
        return [
            ImportedEvent(session, e, cwd, branch, start=start, is_copy=is_copy, is_unheard=is_unheard) for e in events
        ]

    def _prompt(self, data: Record, at: float, subagent: str) -> Sequence[Event]:
        """Its `content` is what was typed, or else the reason with which a hook would not let the agent stop."""
        text, sent, self._sent = text_of(data, "content"), self._sent, ""
        is_human = text_of(data, "source") in ("", "user") and derive_id(text.strip()) != self._state.pop("reason", "")
        if is_human:
            self._calls.clear()
        if is_human and sent and not subagent:
            return expanded_events(prompt_event(sent, "", at), text)
        return [prompt_event(text, "", at, subagent=subagent, is_human=is_human)]

    def _events(self, kind: str, data: Record, at: float, subagent: str) -> Sequence[Event]:
        match kind:
            case "hook.start" if data.get("hookType") == "userPromptSubmitted":
                self._sent = text_of(data.get("input"), "prompt")
            case "hook.end" if reason := text_of(data.get("output"), "reason"):
                self._state["reason"] = derive_id(reason.strip())
            case "user.message":
                return self._prompt(data, at, subagent)
            case "assistant.message":
                return [answer_event(text_of(data, "content"), "", at, subagent)]
            case "tool.execution_start":
                self._calls[text_of(data, "toolCallId")] = data
            case "tool.execution_complete" if call := self._calls.pop(text_of(data, "toolCallId"), None):
                text = text_of(data.get("error"), "message") or text_of(
                    data.get("result"), "content", "text_result_for_llm"
                )
                name, failed = text_of(call, "toolName"), data.get("success") is False
                if text_of(data.get("error"), "code") in ("denied", "rejected") and text.startswith(_REFUSAL):
                    reason = text.partition("User feedback: ")[2]
                    return refusal_events(name, call.get("arguments"), reason, at=at, subagent=subagent)
                return result_events(name, call.get("arguments"), _GUIDANCE.sub("", text), at, subagent, failed=failed)
        return ()


def _start(context: object) -> Start:
    host, name = text_of(context, "repositoryHost") or "github.com", text_of(context, "repository")
    rest = (text_of(context, field) for field in ("headCommit", "branch", "gitRoot"))
    return Start(text_of(context, "cwd"), f"https://{host}/{name}" if name else "", *rest)


def _is_headless(path: str) -> bool:
    """Only the start of the system prompt tells, and that follows the first prompt."""
    found = _SYSTEM_PROMPT.search(head(path, _HEAD))
    return found is not None and b"You are running in non-interactive mode" in found[0]
