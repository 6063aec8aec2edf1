"""Where Copilot keeps its hooks, MCP servers and transcripts."""

import json
from collections.abc import Mapping
from pathlib import Path

from dormouse.hosts import shells
from dormouse.hosts.setup import (
    FOLDER,
    IN_SKILLS,
    PROBE,
    TIMEOUT_SECONDS,
    HostSetup,
    Launch,
    OwnFile,
    Server,
    SettingsFile,
    Skill,
    folder_named,
)

EVENTS = (
    "sessionStart",
    "sessionEnd",
    "userPromptSubmitted",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "subagentStart",
    "subagentStop",
    "agentStop",
    "errorOccurred",
)


def setup(launch: Launch, user_home: Path, environ: Mapping[str, str]) -> HostSetup:
    own = folder_named(environ, "COPILOT_HOME", user_home / ".copilot")
    folder, servers = (launch.project / ".github", "mcp.json") if launch.project else (own, "mcp-config.json")
    shell = "powershell" if shells.WINDOWS else "bash"
    hooks = {
        event: [{"type": "command", shell: launch.hook_command(event), "timeoutSec": TIMEOUT_SECONDS}]
        for event in EVENTS
    }
    text = json.dumps({"version": 1, "hooks": hooks}, indent=2)
    return HostSetup(
        files=(
            OwnFile(folder / "hooks" / "dormouse.json", f"{text}\n", launch.marker),
            SettingsFile(
                folder / servers, server=Server("mcpServers", {"type": "local", **launch.server, "tools": ["*"]})
            ),
        ),
        skill=Skill(folder / IN_SKILLS),
        history=(own / "session-state",),
        folder=own,
        program="copilot",
        probe=("subagentStop", {"sessionId": PROBE, "cwd": FOLDER, "response": PROBE}),
        step="Copilot runs a project's hooks only once you trust its folder." if launch.project else "",
    )
