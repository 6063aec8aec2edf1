"""Claude Code's transcripts."""

from collections.abc import Iterator
from typing import Any

from dormouse.hosts.contract import Record, Sighting, text_of
from dormouse.hosts.events import answer_event, prompt_event
from dormouse.hosts.times import time_of
from dormouse.hosts.tools import output_text, tool_events
from dormouse.model.journal import REFUSED, Event, EventType, Origin

_REFUSAL = "The user doesn't want to proceed"
_COMMENT = "the user said:"


class TranscriptReader:
    agent = "claude-code"
    is_portable = False

    def __init__(self, state: dict[str, Any], path: str) -> None:
        self._state = state
        self._calls: dict[str, Record] = {}  # They hold raw text, so they never go into `state`.

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        return kind in ("summary", "file-history-snapshot") or (bool(kind) and "sessionId" in record)

    @property
    def is_at_rest(self) -> bool:
        return not self._calls

    def read(self, record: Record, now: float) -> list[Sighting]:
        record = _queued_as_prompt(record)
        subagent = (text_of(record, "agentId") or "subagent") if record.get("isSidechain") else ""
        if record.get("type") not in ("user", "assistant") or _is_made_by_host(record, subagent):
            return []
        session, blocks = text_of(record, "sessionId"), _blocks(record.get("message"))
        if not session:
            raise ValueError('it has no "sessionId"')
        at = time_of(record.get("timestamp"), self._state, now)
        read = self._user if record["type"] == "user" else self._assistant
        cwd, branch = text_of(record, "cwd"), text_of(record, "gitBranch")
        return [Sighting(session, event, cwd, branch) for event in read(record, blocks, at, subagent)]

    def _assistant(self, record: Record, blocks: list[Record], at: float, subagent: str) -> Iterator[Event]:
        if text := _words(blocks):
            yield answer_event(text, self._state.get("turn", ""), at, subagent)
        self._calls |= {text_of(block, "id"): block for block in blocks if block.get("type") == "tool_use"}

    def _user(self, record: Record, blocks: list[Record], at: float, subagent: str) -> Iterator[Event]:
        turn = self._state["turn"] = text_of(record, "promptId") or self._state.get("turn", "")
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            yield from self._result(block, record if len(results) == 1 else {}, at, subagent)
        if results:
            return
        if not record.get("isQueued"):
            self._calls.clear()
        if text := _words(blocks):
            is_human = text_of(record.get("origin"), "kind") in ("", "human") and record.get("promptSource") != "system"
            yield prompt_event(text, turn, at, subagent=subagent, is_human=is_human)
        for number, block in enumerate(blocks):
            if block.get("type") == "image":
                where = f"{text_of(record, 'uuid')}#{number}"
                label = f"{text_of(block.get('source'), 'media_type')} pasted in message {where}"
                yield Event(f"image:{where}", at, EventType.IMAGE, Origin.HOST, label, turn=turn)

    def _result(self, block: Record, record: Record, at: float, subagent: str) -> Iterator[Event]:
        id, turn, failed = text_of(block, "tool_use_id"), self._state["turn"], bool(block.get("is_error"))
        if (call := self._calls.pop(id, None)) is None:
            return
        said, response = output_text(block.get("content")), record.get("toolUseResult")
        is_marked = record.get("toolDenialKind") == "user-rejected"
        name, given = text_of(call, "name"), call.get("input")
        # Only the host can begin a failure this way: a command's own output follows its exit code.
        is_refused = failed and said.startswith(_REFUSAL) and (is_marked or not name.startswith("mcp__"))
        response = REFUSED if is_refused else said if failed or response is None else response
        yield from tool_events(name, given, response, call=id, failed=failed, turn=turn, at=at, subagent=subagent)
        if is_refused and (comment := said.partition(_COMMENT)[2].partition("\n\nNote: ")[0].strip()):
            yield prompt_event(comment, turn, at)


def _queued_as_prompt(record: Record) -> Record:
    """What the user types while the agent works is written down as an attachment."""
    queued = record.get("attachment")
    if not isinstance(queued, dict) or (queued.get("type"), queued.get("commandMode")) != (
        "queued_command",
        "prompt",
    ):
        return record
    message = {"content": queued.get("prompt")}
    marks = {"origin": queued.get("origin"), "isMeta": queued.get("isMeta"), "isQueued": True}
    return {**record, "type": "user", "message": message, **marks}


def _is_made_by_host(record: Record, subagent: str) -> bool:
    is_marked = any(record.get(flag) for flag in ("isMeta", "isCompactSummary", "isApiErrorMessage"))
    return is_marked or subagent.startswith("acompact") or text_of(record.get("message"), "model") == "<synthetic>"


def _blocks(message: object) -> list[Record]:
    content = message.get("content") if isinstance(message, dict) else None
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    if not isinstance(content, list):
        raise ValueError("its message has no content")
    return [block for block in content if isinstance(block, dict)]


def _words(blocks: list[Record]) -> str:
    return "\n".join(text_of(block, "text") for block in blocks if block.get("type") == "text").strip()
