"""What happened: places, sessions, events and showings."""

from dormouse.lean.enums import StrEnum
from dormouse.lean.records import frozen


class EventType(StrEnum):
    FILE_READ = "file_read"
    FILE_WRITE = "file_write"
    FILE_EDIT = "file_edit"
    COMMAND_RUN = "command_run"
    SEARCH = "search"
    WEB_FETCH = "web_fetch"
    CONVERSATION = "conversation"
    ERROR = "error"
    DECISION = "decision"
    DISCOVERY = "discovery"
    SUBAGENT = "subagent"
    NOTIFICATION = "notification"
    TASK = "task"
    IMAGE = "image"
    PASSAGE = "passage"  # Of a document.
    RECORD = "record"  # The words of one, by which search finds it.
    OTHER = "other"


FILE_CHANGES = (EventType.FILE_WRITE, EventType.FILE_EDIT)
FILE_ACTS = (EventType.FILE_READ, EventType.IMAGE, *FILE_CHANGES)


class Origin(StrEnum):
    """Whose words these are, which decides what may be learned from them."""

    USER = "user"
    SCRIPT = "script"  # The prompt of a session that no person attends.
    AGENT = "agent"
    COMMIT = "commit"
    DOCUMENT = "document"
    TEAMMATE = "teammate"
    TOOL = "tool"
    WEB = "web"
    HOST = "host"


PROMPTS = (Origin.USER, Origin.SCRIPT)
SPOKEN = (*PROMPTS, Origin.AGENT, Origin.COMMIT, Origin.DOCUMENT, Origin.TEAMMATE)
ELSEWHERE = "/dev/null/elsewhere"
TASK_PREFIX = "task:"
GUARD_OPENING = "Stopped by a guard that the user set."
NOTED = "Noted for next time:"  # What an agent that is asked for a note starts it with.
REFUSED = "[refused by the user]"


@frozen
class Place:
    """A checkout, with the clues that tell which project it belongs to."""

    root: str
    main: str  # The main checkout of a worktree; otherwise `root`.
    remote: str = ""
    birthmark: str = ""  # Survives moving the folder.
    branch: str = ""
    trunk: str = ""  # The default branch.

    @property
    def is_elsewhere(self) -> bool:
        """A team's server knows a project by its name, and has none of its files."""
        return self.root == ELSEWHERE

    @property
    def born(self) -> str:
        """The part of the birthmark that a copy keeps, and so a move to another file system."""
        return self.birthmark.partition(":")[2]

    def is_checkout_of(self, other: "Place") -> bool:
        """Whether they are one folder, or worktrees of one repository."""
        return self.main == other.main or (bool(self.birthmark) and self.birthmark == other.birthmark)


@frozen
class Session:
    """One conversation in one project."""

    name: str  # What its source calls it; empty for words given directly to Dormouse.
    agent: str
    place: Place
    transcript: str = ""
    id: str = ""  # The store fills in the rest.
    project: str = ""
    slept: int = 0  # The `seq` of the last event that sleep has read.

    @property
    def is_conversation(self) -> bool:
        """Words given directly, and a program's tasks, become memories at once. Sleep has nothing to read in them."""
        return bool(self.name) and not self.name.startswith(TASK_PREFIX)


@frozen
class Event:
    """One thing that happened. Only capture's cleaned events may be written anywhere."""

    id: str
    at: float
    act: EventType  # What was done or tried.
    origin: Origin
    text: str = ""  # The words, or a tool's output.
    target: str = ""  # A tool's path, command, address or query.
    replaced: str = ""  # The text that an edit removed. A prompt or a command keeps its `folder` here.
    failed: bool = False
    tokens: int = 0  # The size of `text` before it was cut.
    turn: str = ""
    speaker: str = ""
    subagent: str = ""
    source_id: str | None = None
    session: str = ""  # The store fills in the rest.
    seq: int = 0

    @property
    def type(self) -> EventType:
        return EventType.ERROR if self.failed else self.act

    @property
    def folder(self) -> str:
        """Where in the project a prompt was typed, or the folder that a command was told to run in."""
        return self.replaced if self.origin in PROMPTS or self.act is EventType.COMMAND_RUN else ""

    @property
    def is_refused(self) -> bool:
        """The user turned this tool call down, so it never ran."""
        return self.failed and self.text == REFUSED

    @property
    def content(self) -> str:
        """What two sources' accounts of it are compared by."""
        return self.target or self.text

    @property
    def whole(self) -> str:
        """The event as search shows it."""
        return f"{self.target}\n{self.text}".strip() if self.target else self.text


class Trigger(StrEnum):
    BRIEFING = "briefing"
    PROMPT = "prompt"
    COMMAND = "command"
    FILE = "file"
    ERROR = "error"
    GUARD = "guard"
    CHECK = "check"
    TASK = "task"


BREACHES = (Trigger.GUARD, Trigger.CHECK)  # The outcome of such a showing is whether the agent then complied.


@frozen
class Showing:
    """That a memory was told to a session, why, and what followed."""

    memory: str
    at: float
    trigger: Trigger
    tokens: int
    outcome: float | None = None  # From 0 (misled) to 1 (helped), once known.


@frozen
class Entry:
    """What one hook call, or one stretch of a transcript, adds to the journal."""

    session: Session
    events: tuple[Event, ...] = ()
    showings: tuple[Showing, ...] = ()
    ended: bool = False
    told: str = ""  # The words that the hook gave, in which the showings were put.
    asked: str = ""  # The id of the prompt whose context asked the agent for a note.
    told_at: float = 0  # When, if there are no showings to say so.


@frozen
class Cursor:
    """How far a source file has been read."""

    offset: int = 0
    line: int = 0
    fingerprint: str = ""
    state: str = "{}"  # The reader's own, as JSON. It holds ids and counts, never text.
