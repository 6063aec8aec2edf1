"""What a host needs in which of its settings files. These are descriptions; `dormouse.connect` acts on them."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dormouse.wire.launch import ISOLATED

HOME_VARIABLE = "DORMOUSE_HOME"

MCP_ARGUMENTS = (*ISOLATED, "-m", "dormouse", "mcp")
_HOOK_ARGUMENTS = (*ISOLATED, "-c", "from dormouse.__main__ import run; run()")


@dataclass(frozen=True)
class Launch:
    """How a host starts one install of Dormouse."""

    python: str
    home: str | None

    @property
    def env(self) -> dict[str, str]:
        return {} if self.home is None else {HOME_VARIABLE: self.home}

    def hook_command(self, host: str) -> str:
        """A shell command. Some hosts block the user when a hook fails, as it would once Dormouse is removed."""
        variables = [f"{name}={shlex.quote(value)}" for name, value in self.env.items()]
        return " ".join([*variables, shlex.join([self.python, *_HOOK_ARGUMENTS]), hook_marker(host), "|| true"])


def hook_marker(host: str) -> str:
    """The words by which a hook is known as ours, whichever install wrote it."""
    return f"dormouse hook {host}"


@dataclass(frozen=True)
class Hooks:
    """One handler for each event, beside other tools': `{key: {EVENT: [{group_key: [handler]}]}}`."""

    key: str
    group_key: str
    events: tuple[str, ...]
    handler: Mapping[str, object]
    marker: str
    off_switch: str | None = None  # A top-level key that, when true, makes the host skip every hook.


@dataclass(frozen=True)
class Server:
    """An MCP server beside other tools': `{key: {name: entry}}`."""

    key: str
    name: str
    entry: Mapping[str, object]


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    hooks: Hooks | None = None
    server: Server | None = None
    plain_json: bool = False  # The host does not read the file if it has a comment or a trailing comma.
    older_path: Path | None = None  # The host reads this file instead, where it exists and is not empty.


@dataclass(frozen=True)
class Wiring:
    files: tuple[SettingsFile, ...]
    history: tuple[Path, ...]  # Folders of past transcripts, which may not exist.
