"""Plain chat: JSON Lines of `session`, `role` and `text`, with optional `time`, `speaker` and `id`."""

from typing import Any

from dormouse.hosts.contract import Record, Sighting
from dormouse.hosts.times import read_time
from dormouse.model.journal import Event, EventType, Origin

_ORIGINS = {
    **dict.fromkeys(("user", "human"), Origin.USER),
    **dict.fromkeys(("assistant", "agent", "ai", "bot", "model"), Origin.AGENT),
    **dict.fromkeys(("system", "developer"), Origin.HOST),
}


class ChatReader:
    agent = "chat"
    is_portable = True
    is_at_rest = True

    def __init__(self, state: dict[str, Any]) -> None:
        self._sessions: dict[str, tuple[int, float]] = state.setdefault("sessions", {})

    @staticmethod
    def recognises(record: Record) -> bool:
        return {"session", "role", "text"} <= _fields(record).keys()

    def read(self, record: Record, now: float) -> list[Sighting]:
        fields = _fields(record)
        session, role, text = (_required(fields, name) for name in ("session", "role", "text"))
        session, source_id = session.strip(), _optional(fields, "id")
        position, last_time = self._sessions.get(session, (0, now))
        at = read_time(time) if (time := _optional(fields, "time")) else last_time
        self._sessions[session] = (position + 1, at)
        event = Event(
            id=f"id:{source_id}" if source_id else f"position:{position}",
            at=at,
            act=EventType.CONVERSATION,
            origin=_ORIGINS.get(role.strip().lower(), Origin.TOOL),
            text=text,
            speaker=_optional(fields, "speaker"),
            source_id=source_id or None,
        )
        return [Sighting(session, event)]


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
