"""VS Code's chats, stored or exported. Words go by their content and calls by their ids, as they do in its hooks."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dormouse.hosts.contract import ImportedEvent, Record, part_of, parts_of, text_of
from dormouse.hosts.events import answer_event
from dormouse.hosts.vscode.chat_files import is_chat, replayed
from dormouse.hosts.vscode.folders import folder_of_storage, path_of
from dormouse.hosts.vscode.hooks import sent_event
from dormouse.hosts.vscode.tools import models_id, result_events
from dormouse.model.journal import Event
from dormouse.text.times import time_of

CHAT_FOLDERS = ("chatSessions", "emptyWindowChatSessions")
_UNFINISHED = (0, 4)  # Of a request's `modelState`: it is being answered, or waits for the user.
_NEVER_RAN = ("Tool execution denied", "The user cancelled the tool call.")
_THROWN = re.compile(r"ERROR(?: while calling tool:|: The tool |: Your input )")
_EMPTY_FENCE = re.compile(r"\A\s*`{3,}\s*\Z")
_FIRST_FOLDER = re.compile(r"a workspace with the following folders:\n- ([^\n]+)")


class StoredChatReader:
    agent = "vscode"
    is_portable = False
    is_at_rest = False  # Any line of a log may change what came before, so all is read again, and stored once.

    def __init__(self, state: dict[str, Any], path: str) -> None:
        self._path, self._is_read = Path(path), False

    @staticmethod
    def recognises(record: Record) -> bool:
        return is_chat(record)

    def read(self, record: Record, now: float) -> list[ImportedEvent]:
        if self._is_read or not is_chat(record):
            return []
        chat, self._is_read = record if "requests" in record else replayed(str(self._path)), True
        session, cwd, outcomes = _session(chat) or self._path.stem, self._folder(chat), _outcomes(chat)
        if cwd == str(Path.home()) and not any(map(_is_finished, parts_of(chat, "requests"))):
            return []  # Its first answer may yet name its folder.
        times = {"at": time_of(chat.get("creationDate"), {}, os.path.getmtime(self._path))}
        events = (event for request in parts_of(chat, "requests") for event in _events(request, outcomes, times))
        return [ImportedEvent(session, event, cwd) for event in events]

    def _folder(self, chat: Record) -> str:
        """An export may be from another machine, and then belongs to the project that it is imported in."""
        told = (_text(_metadata(request).get("renderedGlobalContext")) for request in parts_of(chat, "requests"))
        named = next((found[1].strip() for found in map(_FIRST_FOLDER.search, told) if found), "")
        if self._path.parent.name not in CHAT_FOLDERS:
            return named if os.path.isdir(named) else ""
        own = path_of(text_of(chat, "workingDirectory")) or folder_of_storage(self._path.parent.parent)
        return own or named or str(Path.home())


def outcomes_beside(transcript: str) -> dict[str, bool]:
    """Whether each call failed, by its id. The chat lies near its transcript, unless the window is a remote one."""
    storage, name = Path(transcript).parent.parent.parent, Path(transcript).name
    with suppress(OSError):
        outcomes = _outcomes(chat := replayed(str(storage / CHAT_FOLDERS[0] / name)))
        rounds = (each for request in parts_of(chat, "requests") for each in _rounds(request))
        ids = (text_of(call, "id") for each in rounds for call in parts_of(each, "toolCalls"))
        return {id: outcomes[models_id(id)] for id in ids if models_id(id) in outcomes}
    return {}


def _session(chat: Record) -> str:
    """Hooks know it by the id that is in its results. An export has no other."""
    requests = parts_of(chat, "requests")
    named = (text_of(_metadata(request), "sessionId") for request in requests)
    return next(filter(None, named), "") or text_of(chat, "sessionId") or text_of(next(iter(requests), {}), "requestId")


def _metadata(request: Record) -> Record:
    return part_of(request, "result", "metadata")


def _is_finished(request: Record) -> bool:
    return part_of(request, "modelState").get("value") not in _UNFINISHED


def _rounds(request: Record) -> list[Record]:
    return parts_of(_metadata(request), "toolCallRounds")


def _outcomes(chat: Record) -> dict[str, bool]:
    """Whether each call failed, where the chat shows that. Some models give several calls one id."""
    parts = [part for request in parts_of(chat, "requests") for part in parts_of(request, "response")]
    counts = Counter(text_of(part, "toolCallId") for part in parts)
    found = {text_of(part, "toolCallId"): _has_failed(part) for part in parts}
    return {id: failed for id, failed in found.items() if failed is not None and counts[id] == 1}


def _has_failed(part: Record) -> bool | None:
    code = part_of(part, "toolSpecificData", "terminalCommandState").get("exitCode")
    if isinstance(code, int):
        return code != 0
    return True if part.get("resultError") or part_of(part, "resultDetails").get("isError") else None


def _events(request: Record, outcomes: dict[str, bool], times: dict[str, float]) -> Iterator[Event]:
    at = time_of(request.get("timestamp"), times, 0)
    yield sent_event(_prompt(request), at, is_human=not (request.get("isSystemInitiated") or "confirmation" in request))
    if not _is_finished(request):
        return
    if not (rounds := _rounds(request)):
        yield from (answer_event(text, "", at) for text in _as_shown(parts_of(request, "response")))
    results = part_of(_metadata(request), "toolCallResults")
    for each in rounds:
        at = time_of(each.get("timestamp"), times, 0)
        yield answer_event(text_of(each, "response"), "", at)
        for call in parts_of(each, "toolCalls"):
            id, text = text_of(call, "id"), _text(results.get(text_of(call, "id")))
            if id in results and not text.startswith(_NEVER_RAN):
                failed = bool(_THROWN.match(text)) or outcomes.get(models_id(id))
                yield from result_events(text_of(call, "name"), call.get("arguments"), text, id, at, failed=failed)


def _prompt(request: Record) -> str:
    """As hooks get it, without the name of the participant and of its command."""
    parts = parts_of(request.get("message"), "parts")
    if not any(part.get("kind") in ("agent", "subcommand") for part in parts):
        return text_of(request.get("message"), "text") or text_of(request, "message")
    return "".join(text_of(part, "text") for part in parts if part.get("kind") not in ("agent", "subcommand"))


def _as_shown(parts: list[Record]) -> list[str]:
    """The answers of a request that was cut short, or that another agent served. An edit shows as an empty fence."""
    said = [""]
    for part in parts:
        if part.get("kind") in (None, "markdownContent"):
            said[-1] += text_of(part, "value") or text_of(part.get("content"), "value")
        elif reference := part_of(part, "inlineReference"):
            said[-1] += text_of(reference, "name") or text_of(reference, "path").rpartition("/")[2]
        elif part.get("kind") in ("toolInvocationSerialized", "textEditGroup"):
            said.append("")
    return [text for each in said if (text := _EMPTY_FENCE.sub("", each).strip())]


def _text(value: object, depth: int = 40) -> str:
    """A result is text, or a tree of the prompt's elements with text at its leaves."""
    if isinstance(value, list):
        return "".join(_text(each, depth - 1) for each in value) if depth else ""
    if not isinstance(value, dict) or not depth:
        return value if isinstance(value, str) else ""
    inner = next((value[key] for key in ("text", "content", "value", "node", "children") if key in value), "")
    return "\n" * bool(value.get("lineBreakBefore")) + _text(inner, depth - 1)
