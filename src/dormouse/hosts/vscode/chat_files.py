"""A chat as VS Code stores it: one object, or a log that starts with that object and then lists each change to it."""

from contextlib import suppress
from typing import Any

from dormouse.files.json_lines import read_lines, record_in
from dormouse.hosts.contract import Record, part_of

_WHOLE, _SET, _PUSH, _DELETE = range(4)


def is_chat(record: Record) -> bool:
    chat = part_of(record, "v") if record.get("kind") == _WHOLE else record
    return isinstance(chat.get("requests"), list) and ("responderUsername" in chat or "sessionId" in chat)


def replayed(path: str) -> Record:
    """A change that cannot be read or made is passed over."""
    chat: dict[str, Any] = {}
    with open(path, "rb") as file:
        for _, text, _ in read_lines(file):
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                chat = _changed(chat, record_in(text))
    return chat


def _changed(chat: dict[str, Any], change: Record) -> dict[str, Any]:
    if change["kind"] == _WHOLE:
        return {**change["v"]}
    *path, last = change["k"]
    holder: Any = chat
    for key in path:
        holder = holder[key]
    if change["kind"] == _PUSH:
        holder[last] = [*(holder.get(last) or [])[: change.get("i")], *change.get("v", ())]
    elif change["kind"] in (_SET, _DELETE):
        holder[last] = change.get("v")
    return chat
