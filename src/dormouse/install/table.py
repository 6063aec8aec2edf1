"""The hosts that can be connected, and their setup for this user and this install."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from dormouse.hosts import HOSTS, host_named
from dormouse.hosts.setup import SERVER, HostSetup, Launch, OwnFile, SettingsFile
from dormouse.model.errors import InputError


def setup_of(host: str, home: str | None = None, project: Path | None = None) -> HostSetup:
    if host not in HOSTS:
        raise InputError(f"There is no host named {host!r}; choose from {', '.join(HOSTS)}.")
    setup: HostSetup = host_named(host).part("setup").setup(_launch(host, home, project), Path.home(), os.environ)
    return replace(setup, files=tuple(map(_in_use, setup.files)))


def installed() -> tuple[str, ...]:
    wirings = {host: setup_of(host) for host in HOSTS}
    return tuple(host for host, each in wirings.items() if _is_used(each.folder) or shutil.which(each.program))


def history(host: str) -> list[Path]:
    """The folders and files that hold the host's past transcripts."""
    return [path for path in setup_of(host).history if os.path.exists(path)]


def snippet(home: str | None, agent: str) -> dict[str, object]:
    """The server's entry for any other MCP client."""
    return {"mcpServers": {SERVER: _launch(agent, home, None).server}}


def _is_used(folder: Path) -> bool:
    """Connecting VS Code makes Copilot's folder, with only our files in it."""
    ours = {"hooks", "skills", "mcp-config.json", "mcp-config.json.dormouse-created"}
    return os.path.isdir(folder) and {each.name for each in folder.glob("*")} != ours


def _launch(host: str, home: str | None, project: Path | None) -> Launch:
    # The interpreter's symlink is what ties it to its virtual environment, so it is not resolved.
    # Hooks run in each project's folder, so a relative home would name a different place in each.
    return Launch(host, sys.executable, os.path.abspath(os.path.expanduser(home)) if home else None, project)


def _in_use(file: SettingsFile | OwnFile) -> SettingsFile | OwnFile:
    older = file.older_path if isinstance(file, SettingsFile) else None
    return replace(file, path=older) if older and os.path.isfile(older) and os.path.getsize(older) else file
