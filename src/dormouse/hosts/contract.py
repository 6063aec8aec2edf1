"""What every translator gives. Its events are raw: not yet redacted, and with only the source's key as their id."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol

from dormouse.model.journal import Event

Record = Mapping[str, Any]


class Moment(Enum):
    """Why a hook was called, as far as recall cares."""

    START = auto()
    RESUMED = auto()
    COMPACTED = auto()
    SUBAGENT_START = auto()
    PROMPT = auto()
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    END = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Call:
    """One call of the hook."""

    name: str  # The host's own name for it.
    moment: Moment
    session: str
    cwd: str
    transcript: str = ""
    subagent: str = ""
    event: Event | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    """What to say back. There is no way to say "allow", which would skip the host's permission prompt."""

    context: str = ""  # For the model.
    warning: str = ""  # For the user.
    denial: str = ""


@dataclass(frozen=True, slots=True)
class Sighting:
    """An event in a file. With no `cwd`, it belongs to the project that the import was run in."""

    session: str
    event: Event
    cwd: str = ""
    branch: str = ""


class Reader(Protocol):
    """Reads one file's records in order. It keeps in `state` the ids and counts that it needs to resume."""

    agent: str
    is_portable: bool  # Its records name no folder, and its names are unique only within their file.

    def __init__(self, state: dict[str, Any]) -> None: ...

    @staticmethod
    def recognises(record: Record) -> bool: ...

    @property
    def is_at_rest(self) -> bool:
        """Whether `state` is enough to resume from here."""

    def read(self, record: Record, now: float) -> list[Sighting]:
        """Raises ValueError, with the cause, for a bad record."""


@dataclass(frozen=True, slots=True)
class Host:
    name: str
    hear: Callable[[Record, float], Call | None]
    reply: Callable[[Call, Answer], str]
    reader: type[Reader]


def text_of(record: object, *names: str) -> str:
    """The first of these fields that holds text. Hosts change their payloads, so nothing else is an error."""
    if not isinstance(record, Mapping):
        return ""
    return next((value for name in names if isinstance(value := record.get(name), str) and value), "")
