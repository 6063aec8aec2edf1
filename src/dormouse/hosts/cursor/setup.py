"""Where Cursor keeps its hooks, MCP servers and transcripts."""

from collections.abc import Mapping
from pathlib import Path

from dormouse.hosts.setup import (
    FOLDER,
    IN_SKILLS,
    PROBE,
    TIMEOUT_SECONDS,
    AllowList,
    HookEntries,
    HostSetup,
    Launch,
    Server,
    SettingsFile,
    Skill,
    folder_named,
)

# No `preToolUse`: a reply that Cursor cannot read blocks the tool, and no test here can run Cursor.
EVENTS = (
    "sessionStart",
    "sessionEnd",
    "beforeSubmitPrompt",
    "afterAgentResponse",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
)


def setup(launch: Launch, user_home: Path, environ: Mapping[str, str]) -> HostSetup:
    own, folder = user_home / ".cursor", (launch.project or user_home) / ".cursor"
    handler = {"command": launch.hook_command(), "timeout": TIMEOUT_SECONDS}
    hooks = HookEntries(EVENTS, handler, launch.marker, group_key=None, needs={"version": 1})
    also_read = (own, user_home / ".codex", folder.with_name(".codex"))
    # Only its CLI's. A list for the editor would replace the one that the user keeps in the editor's settings.
    usual = Path(environ["XDG_CONFIG_HOME"], "cursor") if environ.get("XDG_CONFIG_HOME") else own
    config = folder_named(environ, "CURSOR_CONFIG_DIR", usual) / "cli-config.json"
    return HostSetup(
        files=(
            SettingsFile(folder / "hooks.json", hooks=hooks),
            SettingsFile(folder / "mcp.json", server=Server("mcpServers", launch.server)),
        ),
        skill=Skill(folder / IN_SKILLS, twins=tuple(each / IN_SKILLS for each in also_read)),
        reads=AllowList(folder / "cli.json" if launch.project else config, "Mcp(dormouse:{})"),
        history=tuple(sorted(own.glob("projects/*/agent-transcripts"))),
        folder=own,
        program="cursor-agent",
        probe=("afterAgentResponse", {"conversation_id": PROBE, "workspace_roots": [FOLDER], "text": PROBE}),
        uses_heredoc=True,
        step="Cursor runs a project's hooks only once you trust its folder." if launch.project else "",
    )
