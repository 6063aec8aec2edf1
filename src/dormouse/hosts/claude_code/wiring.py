"""Where Claude Code keeps its hooks, MCP servers and transcripts."""

from collections.abc import Mapping
from pathlib import Path

from dormouse.hosts.wiring import MCP_ARGUMENTS, Hooks, Launch, Server, SettingsFile, Wiring, hook_marker

HOST = "claude-code"
EVENTS = (
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
    "SubagentStart",
    "SubagentStop",
    "Notification",
    "TaskCompleted",
    "Stop",
)
# Left unset, a stuck hook could hold the agent for ten minutes, and SessionEnd's would be killed after 1.5 s.
TIMEOUT_SECONDS = 5


def wiring(launch: Launch, user_home: Path, environ: Mapping[str, str]) -> Wiring:
    moved = environ.get("CLAUDE_CONFIG_DIR")
    folder = Path(moved) if moved else user_home / ".claude"
    # By default this file lies beside the folder, but it moves into a folder that the user names.
    state = (folder if moved else user_home) / ".claude.json"
    return Wiring(
        files=(
            SettingsFile(folder / "settings.json", hooks=_hooks(launch), plain_json=True),
            SettingsFile(state, server=_server(launch), plain_json=True, older_path=folder / ".config.json"),
        ),
        history=(folder / "projects",),
    )


def _hooks(launch: Launch) -> Hooks:
    return Hooks(
        key="hooks",
        group_key="hooks",
        events=EVENTS,
        handler={"type": "command", "command": launch.hook_command(HOST), "timeout": TIMEOUT_SECONDS},
        marker=hook_marker(HOST),
        off_switch="disableAllHooks",
    )


def _server(launch: Launch) -> Server:
    entry = {"type": "stdio", "command": launch.python, "args": list(MCP_ARGUMENTS), "env": launch.env}
    return Server(key="mcpServers", name="dormouse", entry=entry)
