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
    events: tuple[Event, ...] = ()
    role: str = ""  # The name that a subagent is defined under.
    scheduled: tuple[str, ...] = ()  # Prompts that the host is to send later, as if they were typed.
    is_attended: bool | None = None  # Whether a person is at the session. With no sign either way, one is.
    workspace: str = ""  # The session's folder, where the host names it apart from its shell's.
    tool: str = ""  # Its name and its input, as the host gave them.
    given: object = None


@frozen
class HookAnswer:
    """What to say back. There is no way to say "allow", which would skip the host's permission prompt."""

    context: str = ""  # For the model.
    line: str = ""  # For the user alone.
    denial: str = ""


@frozen
class Start:
    """Where a session began, and what else its transcript says of that repository, in case the folder is gone."""

    folder: str
    url: str = ""
    commit: str = ""
    branch: str = ""
    root: str = ""  # Of the checkout that held the folder.


class ImportedEvent:
    """An event in a file. With no `cwd`, it belongs to the project that the import was run in."""

    __slots__ = ("branch", "cwd", "event", "is_copy", "is_unheard", "session", "start")

    def __init__(
        self,
        session: str,
        event: Event,
        cwd: str = "",
        branch: str = "",
        *,
        start: Start | None = None,
        is_copy: bool = False,
        is_unheard: bool = False,
    ) -> None:
        self.session, self.event, self.cwd, self.branch = session, event, cwd, branch
        self.start = start  # With none, the session began in `cwd`.
        self.is_copy = is_copy  # From the session that this one was forked from.
        self.is_unheard = is_unheard  # A prompt for which the host runs no hook.


class TranscriptFormat(Protocol):
    """Reads one file's records in order. It keeps in `state` the ids and counts that it needs to resume."""

    agent: str
    is_portable: bool  # Its records name no folder, and its names are unique only within their file.

    def __init__(self, state: dict[str, Any], path: str) -> None: ...

    @staticmethod
    def recognises(record: Record) -> bool: ...

    @property
    def is_at_rest(self) -> bool:
        """Whether `state` is enough to resume from here."""

    def read(self, record: Record, now: float) -> list[ImportedEvent]:
        """Raises ValueError, with the cause, for a bad record."""


@frozen
class Host:
    name: str
    hear: Callable[[Record, float], Call | None]
    reply: Callable[[Call, HookAnswer], str]
    attendance: Callable[[Record, Mapping[str, str]], bool | None]  # From the payload and the hook's environment.
    loads: str  # A pattern for the instruction files that it reads by itself, in the project or under `~/`.
    loads_instead: tuple[str, str] = ("", "")  # A pattern for those that it reads only where the named file is missing.
    deaf_at: tuple[Moment, ...] = ()  # What is said then does not reach its model, and so waits for the next call.
    announces_tools: bool = True  # It calls the hook before a tool, as well as after.
    briefs_late: bool = False  # The first call that finds a session unbriefed briefs it.
    shows_lines: bool = True  # It can show its user a hook's line.
    joins_answers: bool = False  # Its hook gives as one text what its transcript has as several.
    borrows: str = ""  # The host whose file of hooks it reads, since it has none of its own.
    hides_failures: bool = False  # Its hooks may not say that a tool failed. Its module `chats` can.

    @property
    def reader(self) -> type[TranscriptFormat]:
        """Loaded late, since hooks read no transcripts."""
        kind: type[TranscriptFormat] = self.part("transcript").TranscriptReader
        return kind

    def part(self, name: str) -> Any:
        return __import__(f"dormouse.hosts.{self.name.replace('-', '_')}.{name}", fromlist=["*"])


def text_of(record: object, *names: str) -> str:
    """The first of these fields that holds text. Hosts change their payloads, so nothing else is an error."""
    if isinstance(record, dict):
        for name in names:
            if (value := record.get(name)) and isinstance(value, str):
                return value
    return ""


def part_of(record: object, *path: str) -> Record:
    """The object at the end of these fields, or an empty one."""
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record if isinstance(record, dict) else {}


def parts_of(record: object, name: str) -> list[Record]:
    """The objects in this field's list."""
    found = record.get(name) if isinstance(record, dict) else None
    return [part for part in found if isinstance(part, dict)] if isinstance(found, list) else []
