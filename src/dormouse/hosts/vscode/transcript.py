"""The transcript that VS Code names to hooks. It holds no results, so only what was said is read from it."""

from pathlib import Path
from typing import Any

from dormouse.hosts.contract import ImportedEvent, Record, part_of, text_of
from dormouse.hosts.events import answer_event
from dormouse.hosts.vscode.folders import folder_of_storage
from dormouse.hosts.vscode.hooks import sent_event
from dormouse.hosts.vscode.subagents import Subagents
from dormouse.text.times import time_of


class TranscriptReader:
    agent = "vscode"
    is_portable = False

    def __init__(self, state: dict[str, Any], path: str) -> None:
        self._state, self._subagents = state, Subagents()
        self._session, self._cwd = Path(path).stem, folder_of_storage(Path(path).parent.parent.parent)

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") == "session.start" and "vscodeVersion" in part_of(record, "data")

    @property
    def is_at_rest(self) -> bool:
        return not self._subagents.current

    def read(self, record: Record, now: float) -> list[ImportedEvent]:
        self._subagents.follow(record)
        kind, text = record.get("type"), text_of(record.get("data"), "content")
        if self._subagents.current or kind not in ("user.message", "assistant.message"):
            return []
        at = time_of(record.get("timestamp"), self._state, now)
        event = sent_event(text, at) if kind == "user.message" else answer_event(text, "", at)
        return [ImportedEvent(self._session, event, self._cwd)]
