"""Where OpenCode keeps its plugins, MCP servers and sessions."""

import json
from collections.abc import Mapping
from pathlib import Path

from dormouse.hosts.setup import (
    FOLDER,
    PROBE,
    HostSetup,
    Launch,
    OwnFile,
    Server,
    SettingsFile,
    Skill,
    folder_named,
)
from dormouse.hosts.shells import portable_call


def setup(launch: Launch, user_home: Path, environ: Mapping[str, str]) -> HostSetup:
    own = folder_named(environ, "XDG_CONFIG_HOME", user_home / ".config") / "opencode"
    data = folder_named(environ, "XDG_DATA_HOME", user_home / ".local" / "share") / "opencode"
    folder = launch.project / ".opencode" if launch.project else own
    template = Path(__file__).with_name("plugin.js").read_text("utf-8")
    plugin = template.replace("__COMMAND__", json.dumps(portable_call(launch.python, launch.home, launch.hook_words())))
    entry = {"type": "local", "command": [launch.python, *launch.mcp_arguments], "environment": launch.env}
    return HostSetup(
        files=(
            OwnFile(folder / "plugins" / "dormouse.js", plugin, launch.marker),
            SettingsFile(folder / "opencode.json", server=Server("mcp", entry), older_path=folder / "opencode.jsonc"),
        ),
        skill=Skill(folder / "commands" / "dormouse.md", placeholder="$ARGUMENTS"),
        history=(data / "opencode.db",),
        folder=own,
        program="opencode",
        probe=(
            "experimental.text.complete",
            {"input": {"sessionID": PROBE}, "output": {"text": PROBE}, "directory": FOLDER},
        ),
    )
