"""Where Gemini keeps its hooks, MCP servers and transcripts."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from dormouse.hosts.setup import (
    FOLDER,
    NOTICE,
    PROBE,
    READ_ONLY_TOOLS,
    SERVER,
    TIMEOUT_SECONDS,
    Extra,
    HostSetup,
    Launch,
    Server,
    SettingsFile,
    Skill,
    folder_named,
)

EVENTS = ("SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool")
_COMMAND = Path("commands", "dormouse.toml")
_POLICY_NAME = "zz-dormouse.toml"  # Of two rules with one priority, that of the first file wins.
# The tools have their full names, since it warns that a short one such as `ask` may be a typo.
_POLICY = f"""\
{NOTICE}
[[rule]]
toolName = {json.dumps([f"mcp_{SERVER}_{tool}" for tool in READ_ONLY_TOOLS])}
decision = "allow"
priority = 0  # The lowest, so that your own rules come first.
"""


def setup(launch: Launch, user_home: Path, environ: Mapping[str, str]) -> HostSetup:
    own = folder_named(environ, "GEMINI_CLI_HOME", user_home) / ".gemini"
    folder = launch.project / ".gemini" if launch.project else own
    # Without a name, its messages show the whole command.
    named = launch.hooks(
        EVENTS, TIMEOUT_SECONDS * 1000, name="Dormouse", command=launch.hook_command(shows_errors=True)
    )
    hooks = replace(named, off_switch=(("hooksConfig", "enabled"), False))
    return HostSetup(
        files=(SettingsFile(folder / "settings.json", hooks, Server("mcpServers", launch.server)),),
        skill=Skill(folder / _COMMAND, twins=(own / _COMMAND,), placeholder="{{args}}"),
        # It reads no policy of a project's, and the setting `tools.allowed` would outrank the user's policies.
        reads=None if launch.project else Extra(own / "policies" / _POLICY_NAME, _POLICY),
        history=tuple(sorted(own.glob("tmp/*/chats"))),
        folder=own,
        program="gemini",
        probe=("AfterAgent", {"session_id": PROBE, "cwd": FOLDER, "prompt_response": PROBE}),
        step="Gemini runs a project's hooks only once you trust its folder." if launch.project else "",
    )
