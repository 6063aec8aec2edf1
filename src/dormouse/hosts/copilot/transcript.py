"""Copilot's `events.jsonl`. It shares no id with the hooks, so its events go by their content and order."""

import re
from collections.abc import Sequence
from typing import Any

from dormouse.hosts.contract import Record, Sighting, part_of, text_of
from dormouse.hosts.copilot.hooks import result_events
from dormouse.hosts.events import answer_event, prompt_event
from dormouse.hosts.headers import first_record
from dormouse.hosts.times import time_of
from dormouse.model.journal import Event

_GUIDANCE = re.compile(r'\n\nTool "[^"\n]*" \w+\. Additional guidance from \w+ hooks:.*', re.DOTALL)


class TranscriptReader:
    agent = "copilot"
    is_portable = False

    def __init__(self, state: dict[str, Any], path: str) -> None:
        self._state = state
        self._start = part_of(first_record(path), "data") if state.get("at") else {}
        self._calls: dict[str, Record] = {}  # They hold raw text, so they never go into `state`.

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") == "session.start" and "sessionId" in part_of(record, "data")

    @property
    def is_at_rest(self) -> bool:
        return not self._calls

    def read(self, record: Record, now: float) -> list[Sighting]:
        data, at = part_of(record, "data"), time_of(record.get("timestamp"), self._state, now)
        if record.get("type") == "session.start":
            self._start = data
        if not (session := text_of(self._start, "sessionId")):
            raise ValueError("no session.start line comes before it")
        subagent, context = text_of(record, "agentId") or text_of(data, "parentToolCallId"), self._start.get("context")
        events = self._events(text_of(record, "type"), data, at, subagent)
        return [Sighting(session, event, text_of(context, "cwd"), text_of(context, "branch")) for event in events]

    def _events(self, kind: str, data: Record, at: float, subagent: str) -> Sequence[Event]:
        match kind:
            case "user.message":
                is_human = text_of(data, "source") in ("", "user")
                if is_human:
                    self._calls.clear()
                return [prompt_event(text_of(data, "content"), "", at, subagent=subagent, is_human=is_human)]
            case "assistant.message":
                return [answer_event(text_of(data, "content"), "", at, subagent)]
            case "tool.execution_start":
                self._calls[text_of(data, "toolCallId")] = data
            case "tool.execution_complete" if call := self._calls.pop(text_of(data, "toolCallId"), None):
                text = text_of(data.get("error"), "message") or text_of(
                    data.get("result"), "content", "text_result_for_llm"
                )
                name, failed = text_of(call, "toolName"), data.get("success") is False
                return result_events(name, call.get("arguments"), _GUIDANCE.sub("", text), at, subagent, failed=failed)
        return ()
