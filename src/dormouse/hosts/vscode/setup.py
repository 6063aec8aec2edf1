"""Where VS Code keeps its chats. Its hooks, its skill and the user's MCP servers are in Copilot CLI's files."""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from dormouse.hosts.copilot import setup as copilot
from dormouse.hosts.setup import FOLDER, PROBE, HostSetup, Launch, Server, SettingsFile, folder_named


def setup(launch: Launch, user_home: Path, environ: Mapping[str, str]) -> HostSetup:
    lender = replace(launch, host="copilot")
    usual = copilot.setup(lender, user_home, {})  # It follows COPILOT_HOME for servers only.
    servers = copilot.setup(lender, user_home, environ).files[1]
    if launch.project:
        server = Server("servers", {"type": "stdio", **launch.server})
        servers = SettingsFile(launch.project / ".vscode" / "mcp.json", server=server)
    known = _user_folders(user_home, environ)
    present = [folder for folder in known if os.path.isdir(folder)] or known[:1]
    chats = ("workspaceStorage/*/chatSessions", "globalStorage/emptyWindowChatSessions")
    probe = {"session_id": PROBE, "cwd": FOLDER, "agent_type": PROBE, "timestamp": ""}
    return HostSetup(
        files=(usual.files[0], servers),
        skill=usual.skill,
        history=tuple(found for folder in present for pattern in chats for found in sorted(folder.glob(pattern))),
        folder=present[0],
        program="code",
        probe=("SubagentStop", probe | {"transcript_path": "GitHub.copilot-chat/transcripts/probe.jsonl"}),
        step="For the MCP tools in VS Code, run `MCP: List Servers` there once, start dormouse and trust it.",
    )


def _user_folders(user_home: Path, environ: Mapping[str, str]) -> list[Path]:
    """Of the desktop editor and its Insiders build, of their servers for remote windows, and of code-server."""
    settings = {
        "darwin": user_home / "Library" / "Application Support",
        "win32": folder_named(environ, "APPDATA", user_home / "AppData" / "Roaming"),
    }.get(sys.platform, folder_named(environ, "XDG_CONFIG_HOME", user_home / ".config"))
    return [
        *(settings / name / "User" for name in ("Code", "Code - Insiders")),
        *(user_home / name / "data" / "User" for name in (".vscode-server", ".vscode-server-insiders")),
        folder_named(environ, "XDG_DATA_HOME", user_home / ".local" / "share") / "code-server" / "User",
    ]
