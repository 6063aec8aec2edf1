"""What every translator gives. Its events are raw: not yet redacted, and with only the source's key as their id."""

from dormouse.lean.enums import StrEnum
from dormouse.lean.hints import Any, Callable, Mapping, Protocol
from dormouse.lean.records import frozen
from dormouse.model.journal import Event

Record = Mapping[str, Any]


class Moment(StrEnum):
    """Why a hook was called, as far as recall cares."""

    START = "start"
    RESUMED = "resumed"
    COMPACTED = "compacted"
    SUBAGENT_START = "subagent_start"
    PROMPT = "prompt"
    BEFORE_TOOL = "before_tool"
    AFTER_TOOL = "after_tool"
    END = "end"
    OTHER = "other"


@frozen
class Call:
    """One call of the hook."""

    name: str  # The host's own name for it.
    moment: Moment
    session: str
    cwd: str
    transcript: str = ""
    subagent: str = ""
    event: Event | None = None


@frozen
class Answer:
    """What to say back. There is no way to say "allow", which would skip the host's permission prompt."""

    context: str = ""  # For the model.
    warning: str = ""  # For the user.
    denial: str = ""


class Sighting:
    """An event in a file. With no `cwd`, it belongs to the project that the import was run in."""

    __slots__ = ("branch", "cwd", "event", "session")

    def __init__(self, session: str, event: Event, cwd: str = "", branch: str = "") -> None:
        self.session, self.event, self.cwd, self.branch = session, event, cwd, branch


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


@frozen
class Host:
    name: str
    hear: Callable[[Record, float], Call | None]
    reply: Callable[[Call, Answer], str]
    load_reader: Callable[[], type[Reader]]  # Hooks read no transcripts.

    @property
    def reader(self) -> type[Reader]:
        return self.load_reader()


def text_of(record: object, *names: str) -> str:
    """The first of these fields that holds text. Hosts change their payloads, so nothing else is an error."""
    if isinstance(record, dict):
        for name in names:
            if (value := record.get(name)) and isinstance(value, str):
                return value
    return ""
