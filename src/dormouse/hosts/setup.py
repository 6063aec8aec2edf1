"""What a host needs in which of its settings files. These are descriptions; `dormouse.install` acts on them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dormouse.hosts import shells
from dormouse.hosts.shells import HOME_VARIABLE
from dormouse.wire.launch import ISOLATED

SERVER = "dormouse"
PROBE = "dormouse-probe"  # Stands for a session's name and its words, and `FOLDER` for the project's folder.
FOLDER = "dormouse-folder"
# Left unset, a stuck hook could hold the agent for minutes, and a session's last would be killed too soon.
TIMEOUT_SECONDS = 5

# The MCP tools that change nothing, which `init` offers to allow.
READ_ONLY_TOOLS = ("search", "show", "brief", "file_history", "graph", "stats", "ask", "memories", "recap")
IN_SKILLS = Path("skills", "dormouse", "SKILL.md")
NOTICE = "# `dormouse init` writes this file, and `dormouse uninstall` removes it. Delete this line to make it yours."

MCP_ARGUMENTS = (*ISOLATED, "-m", "dormouse", "mcp")


@dataclass(frozen=True)
class Launch:
    """How a host starts one install of Dormouse, for a user or for one project."""

    host: str
    python: str
    home: str | None
    project: Path | None = None

    @property
    def env(self) -> dict[str, str]:
        return {} if self.home is None else {HOME_VARIABLE: self.home}

    @property
    def server(self) -> dict[str, object]:
        """The MCP server, as most clients spell one."""
        return {"command": self.python, "args": self.mcp_arguments, "env": self.env}

    @property
    def mcp_arguments(self) -> list[str]:
        return [*MCP_ARGUMENTS, *(("--agent", self.host) if self.host else ())]

    @property
    def marker(self) -> str:
        """The words by which a hook is known as ours, whichever install wrote it."""
        return f"dormouse hook {self.host}"

    def hook_words(self, event: str = "") -> list[str]:
        return [*self.marker.split(), *([event] if event else []), *(["--project"] if self.project else [])]

    def hook_command(self, event: str = "", *, shows_errors: bool = False) -> str:
        """For this system's shell. A host that `shows_errors` would show a broken install's at every event."""
        if not shells.WINDOWS:
            return shells.posix_line(shells.posix_call(self.python, self.home, self.hook_words(event)))
        call = shells.portable_call(self.python, self.home, self.hook_words(event))
        return shells.windows_line(f"{call} 2>$null" if shows_errors else call)

    def hooks(self, events: Iterable[str], timeout: int = TIMEOUT_SECONDS, **own: str) -> "HookEntries":
        """In Claude Code's shape, which others have taken over."""
        handler = {"type": "command", "command": self.hook_command(), "timeout": timeout, **own}
        return HookEntries(tuple(events), handler, self.marker)


@dataclass(frozen=True)
class HookEntries:
    """One handler for each event, beside other tools': `{key: {EVENT: [{group_key: [handler]}]}}`."""

    events: tuple[str, ...]
    handler: Mapping[str, object]
    marker: str
    key: str = "hooks"
    group_key: str | None = "hooks"  # With none, an event lists its handlers itself.
    off_switch: tuple[tuple[str, ...], bool] | None = None  # A setting, and the value at which no hook runs.
    needs: Mapping[str, object] = field(default_factory=dict)  # Top-level settings without which the file is not read.


@dataclass(frozen=True)
class Server:
    """An MCP server beside other tools': `{key: {name: entry}}`."""

    key: str
    entry: Mapping[str, object]
    name: str = SERVER


@dataclass(frozen=True)
class SettingsFile:
    """The host's, in JSON, or in TOML if it is named so."""

    path: Path
    hooks: HookEntries | None = None
    server: Server | None = None
    plain_json: bool = False  # The host does not read the file if it has a comment or a trailing comma.
    older_path: Path | None = None  # The host reads this file instead, where it exists and is not empty.


@dataclass(frozen=True)
class OwnFile:
    """A file of hooks that is all ours. Each command stands in it as a JSON string."""

    path: Path
    text: str
    marker: str


@dataclass(frozen=True)
class Extra:
    """A file that the hooks can do without. It is ours while it holds `NOTICE`."""

    path: Path
    text: str


@dataclass(frozen=True)
class Skill:
    """Where `/dormouse` goes: a skill or a command in markdown, or in TOML if it is named so."""

    path: Path
    twins: tuple[Path, ...] = ()  # The host also reads these, and would show both.
    placeholder: str = ""  # For the user's words, where the host makes one prompt of them and the text.


@dataclass(frozen=True)
class AllowList:
    """A JSON file with `{"permissions": {"allow": [rule]}}`, in which a rule that denies always wins."""

    path: Path
    spelling: str  # Of the rule for one tool, whose name goes in its braces.


@dataclass(frozen=True)
class HostSetup:
    files: tuple[SettingsFile | OwnFile, ...]
    skill: Skill
    history: tuple[Path, ...]  # Folders or files of past transcripts, which may not exist.
    folder: Path  # The host is installed if this exists, or if its program is on PATH.
    program: str
    probe: tuple[
        str, Mapping[str, object]
    ]  # An event's name and payload, which store some words and call for no reply.
    reads: AllowList | Extra | None = None  # What allows the read-only tools, where the host would ask and has a way.
    uses_heredoc: bool = False  # Outside Windows, it appends a hook's input to the command.
    step: str = ""  # What the user must do before the hooks run,
    lacks_step: Callable[[], bool] | None = None  # and whether that is still to do, where its files tell.


def is_our_server(entry: object) -> bool:
    """Whether some install wrote it. One that the user wrote has other arguments."""
    if not isinstance(entry, Mapping):
        return False
    words = entry["command"][1:] if isinstance(entry.get("command"), list) else entry.get("args")
    return isinstance(words, list) and tuple(words[: len(MCP_ARGUMENTS)]) == MCP_ARGUMENTS


def folder_named(environ: Mapping[str, str], variable: str, usual: Path) -> Path:
    return Path(environ[variable]) if environ.get(variable) else usual
