"""Plain chat: JSON Lines of `session`, `role` and `text`, with optional `time`, `speaker` and `id`."""

import unicodedata
from typing import Any

from dormouse.hosts.contract import Record, Sighting
from dormouse.hosts.times import read_time
from dormouse.model.ids import derive_id
from dormouse.model.journal import Event, EventType, Origin

_ORIGINS = {
    **dict.fromkeys(("user", "human"), Origin.USER),
    **dict.fromkeys(("assistant", "agent", "ai", "bot", "model"), Origin.AGENT),
    **dict.fromkeys(("system", "developer"), Origin.HOST),
}
_OPEN_SESSIONS = 1000  # How many may be interleaved. Keeping every one would make memory grow with the file.


class ChatReader:
    agent = "chat"
    is_portable = True
    is_at_rest = True

    def __init__(self, state: dict[str, Any]) -> None:
        self._sessions: dict[str, dict[str, float]] = state.setdefault("sessions", {})

    @staticmethod
    def recognises(record: Record) -> bool:
        return {"session", "role", "text"} <= _fields(record).keys()

    def read(self, record: Record, now: float) -> list[Sighting]:
        fields = _fields(record)
        session, role, text = (_required(fields, name) for name in ("session", "role", "text"))
        session, source_id = session.strip(), _optional(fields, "id")
        given = read_time(time) if (time := _optional(fields, "time")) else None
        past = self._past(session)
        past["at"] = past.get("at", now) if given is None else given
        event = Event(
            id=f"id:{source_id}" if source_id else f"said:{given}:{_count(past, text)}",
            at=past["at"],
            act=EventType.CONVERSATION,
            origin=_ORIGINS.get(unicodedata.normalize("NFKC", role).strip(" \t.:").lower(), Origin.TOOL),
            text=text,
            speaker=_optional(fields, "speaker"),
            source_id=source_id or None,
        )
        return [Sighting(session, event)]

    def _past(self, session: str) -> dict[str, float]:
        """The session's last time, and its counts. The name is hashed, since it is not redacted yet."""
        key = derive_id(session)
        self._sessions[key] = self._sessions.pop(key, {})
        if len(self._sessions) > _OPEN_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        return self._sessions[key]


def _count(past: dict[str, float], text: str) -> float:
    """Tells a message from its repeats. Unlike a position, it holds when a bad line above is mended.

    The hash is short so that the counts stay few. Texts that share one still get different numbers.
    """
    key = derive_id(text)[:4]
    past[key] = past.get(key, 0) + 1
    return past[key]


def _fields(record: Record) -> dict[str, Any]:
    return {name.strip().lower(): value for name, value in record.items()}


def _required(fields: Record, name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str | int | float) or (name != "text" and not str(value).strip()):
        raise ValueError(f'it has no "{name}"' if value in (None, "") else f'its "{name}" is not text')
    return str(value)


def _optional(fields: Record, name: str) -> str:
    value = fields.get(name)
    return str(value).strip() if isinstance(value, str | int | float) else ""
