"""Where Codex keeps its hooks, MCP servers and transcripts."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from functools import partial
from hashlib import sha256
from pathlib import Path

from dormouse.hosts import shells
from dormouse.hosts.contract import Record, part_of, parts_of, text_of
from dormouse.hosts.setup import (
    FOLDER,
    IN_SKILLS,
    PROBE,
    HostSetup,
    Launch,
    Server,
    SettingsFile,
    Skill,
    folder_named,
)

EVENTS = (
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "SubagentStart",
    "SubagentStop",
    "Stop",
)
_LONGEST_TIMEOUT = 3  # At a session's end. It warns of a longer one.
_PASSED_ON = [shells.HOME_VARIABLE, "XDG_DATA_HOME", "XDG_CACHE_HOME"]  # A server inherits almost nothing else.


def setup(launch: Launch, user_home: Path, environ: Mapping[str, str]) -> HostSetup:
    own = folder_named(environ, "CODEX_HOME", user_home / ".codex")
    folder = launch.project / ".codex" if launch.project else own
    hooks = launch.hooks(EVENTS, _LONGEST_TIMEOUT, command=_command(launch))
    return HostSetup(
        files=(
            SettingsFile(folder / "hooks.json", hooks=hooks, plain_json=True),
            SettingsFile(
                folder / "config.toml", server=Server("mcp_servers", launch.server | {"env_vars": _PASSED_ON})
            ),
        ),
        # Not in `.agents`, where Gemini would find it too, and warn of a conflict with its command.
        skill=Skill(folder / IN_SKILLS, twins=(own / IN_SKILLS,)),
        history=(own / "sessions", own / "archived_sessions"),
        folder=own,
        program="codex",
        probe=("Stop", {"session_id": PROBE, "turn_id": PROBE, "cwd": FOLDER, "last_assistant_message": PROBE}),
        step="Codex skips hooks until you trust them: start it, enter /hooks, and trust Dormouse's.",
        lacks_step=partial(_lacks_trust, folder / "hooks.json", own / "config.toml", launch.marker),
    )


def _command(launch: Launch) -> str:
    """Any change to it makes Codex skip the hooks until the user trusts them again."""
    if shells.WINDOWS:
        return launch.hook_command()
    return f"{shells.posix_call(launch.python, launch.home, launch.hook_words())} || true"


def _lacks_trust(hooks: Path, config: Path, marker: str) -> bool:
    """Trust is kept for a handler's place in its file, with a hash of its definition."""
    try:
        events = part_of(json.loads(hooks.read_text("utf-8-sig")), "hooks")
        states = part_of(tomllib.loads(config.read_text("utf-8-sig")), "hooks", "state")
    except (OSError, ValueError, RecursionError):
        return True
    trusted = {
        (os.path.realpath(path), *place): text_of(state, "trusted_hash")
        for key, state in states.items()
        if part_of(state).get("enabled") is not False
        for path, *place in [key.rsplit(":", 3)]
    }
    return any(
        trusted.get((os.path.realpath(hooks), _snake(event), str(at), str(within))) != _hash(_snake(event), handler)
        for event in events
        for at, group in enumerate(parts_of(events, event))
        for within, handler in enumerate(parts_of(group, "hooks"))
        if marker in text_of(handler, "command")
    )


def _snake(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


def _hash(event: str, handler: Record) -> str:
    definition = {"event_name": event, "hooks": [{"async": False, **handler}]}
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{sha256(text.encode(errors='replace')).hexdigest()}"
