"""Drives the real Codex, Copilot, Gemini and OpenCode, headless or in a terminal, against a scripted model."""

import json
import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from real.installs import pinned
from real.model_mock import URL, call
from real.offline import Job, run_offline
from real.terminal import dialogue

_UNTIL_ANSWERED = """
import json, subprocess, sys
with subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
    print(sys.argv[1], end="", file=server.stdin, flush=True)
    print(next(line for line in server.stdout if json.loads(line).get("id") == 2))
    server.stdin.close()
    server.stdout.read()
"""
_OPENCODE_MODEL = {"m": {"limit": {"context": 100_000, "output": 4000}}}
_OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "models": _OPENCODE_MODEL,
    "options": {"baseURL": f"{URL}/v1", "apiKey": "x"},
}


@dataclass(frozen=True)
class Recipe:
    arguments: tuple[str, ...]  # The prompt follows them.
    shell: tuple[str, str]  # The tool, and its argument.
    tool_name: str  # Of our MCP server's.
    terminal: tuple[tuple[str, ...], str, str]  # Its UI's arguments, the words by which it is ready, and how to leave.
    env: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # In the home.


RECIPES = {
    "codex": Recipe(
        ("exec",),
        ("exec_command", "cmd"),
        "mcp__dormouse.{}",
        (
            ("-a", "never", "-c", 'notice.model_migrations={"gpt-5.5"="gpt-6-sol"}'),
            "GPT-5.5 default",
            "/quit",
        ),
        {"MOCK_KEY": "x"},
        {
            ".codex/config.toml": f'# Mine.\nmodel = "gpt-5.5"\nmodel_provider = "mock"\n\n'
            '[model_providers.mock]\nname = "mock"\n'
            f'base_url = "{URL}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n'
        },
    ),
    "copilot": Recipe(
        ("--allow-all-tools", "-p"),
        ("bash", "command"),
        "dormouse-{}",
        ((), "/ commands", "/exit"),
        {
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": "x",
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
            "COPILOT_ALLOW_ALL": "true",
        },
        {".copilot/settings.json": '{"banner": "never"}'},  # The animation would delay a still screen.
    ),
    "gemini": Recipe(
        ("--yolo", "-m", "gemini-2.5-pro", "-p"),
        ("run_shell_command", "command"),
        "mcp_dormouse_{}",
        (("--yolo", "-m", "gemini-2.5-pro"), "Type your message", "/quit"),
        {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "x", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {
            ".gemini/settings.json": '{\n  // Mine.\n  "security": {"auth": {"selectedType": "gemini-api-key"}},\n'
            '  "privacy": {"usageStatisticsEnabled": false},\n  "general": {"enableAutoUpdate": false}\n}\n'
        },
    ),
    "opencode": Recipe(
        ("run",),
        ("bash", "command"),
        "dormouse_{}",
        ((), "Ask anything", "/exit"),
        {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_offline": "true"},
        {
            ".config/opencode/opencode.json": json.dumps(
                {
                    "$schema": "https://opencode.ai/config.json",
                    "model": "mock/m",
                    "provider": {"mock": _OPENCODE_PROVIDER},
                }
            )
        },
    ),
}


@dataclass(frozen=True)
class Host:
    """It sees its own HOME, and of the caller's environment only what `env` holds."""

    name: str
    home: Path
    project: Path
    env: dict[str, str]
    sandbox: str = "danger-full-access"  # Codex's mode.

    @property
    def recipe(self):
        return RECIPES[self.name]

    def furnish(self):
        for name, text in self.recipe.files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text)
        return self

    def shell(self, command):
        tool, argument = self.recipe.shell
        return call(tool, **{argument: command}, **({"description": "Run it"} if tool == "bash" else {}))

    def edit(self, name, old, new):
        path = str(self.project / name)
        return {
            "codex": call(
                "apply_patch", patch=f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch\n"
            ),
            "copilot": call("edit", path=path, old_str=old, new_str=new),
            "gemini": call("replace", file_path=name, old_string=old, new_string=new, instruction="Change it"),
            "opencode": call("edit", filePath=path, oldString=old, newString=new),
        }[self.name]

    def history(self):
        folders = (".codex/sessions", ".copilot/session-state", ".gemini/tmp", ".local/share/opencode")
        return [self.home / folder for folder in folders if self.name in folder]

    def dormouse(self, tool, **arguments):
        return call(self.recipe.tool_name.format(tool), **arguments)

    def session(self, prompt, script=(), options=()):
        """Each request to the model, as text."""
        *head, last = self.recipe.arguments
        options = [*options, *self._codex_options(script)]
        words = [*head, *options, last] if last.startswith("-") else [*head, last, *options]
        outcome = self.run(*words, prompt, script=script)
        assert not outcome.unplayed, f"It stopped before {outcome.unplayed}: {outcome.stdout}{outcome.stderr}"
        return [json.dumps(request, ensure_ascii=False) for request in outcome.requests]

    def in_terminal(self, turns, script):
        """Each prompt comes with the words to wait for. The outcome's `stdout` is all that the screen showed."""
        arguments, ready, leave = self.recipe.terminal
        options = [*arguments, *self._codex_options(script)]
        outcome = self.run(*options, script=script, typed=dialogue(ready, turns, leave))
        assert not outcome.unplayed, outcome.stdout
        return outcome

    def _codex_options(self, script):
        """It must wait for a server that the script calls, or the mock would answer before that is up."""
        if self.name != "codex":
            return []
        calls_server = any("dormouse" in turn.get("name", "") for turn in script)
        return ["-s", self.sandbox, *["-c", "mcp_servers.dormouse.required=true"] * calls_server]

    def run(self, *arguments, script=(), wrapper=(), typed=()):
        path = os.pathsep.join([self.env["PATH"], os.path.dirname(shutil.which("node"))])
        env = self.env | self.recipe.env | {"HOME": str(self.home), "LANG": "C.UTF-8", "PATH": path, "SHELL": "/bin/sh"}
        command = [*wrapper, str(pinned(self.name)), *map(str, arguments)]
        outcome = run_offline(Job(command, "", str(self.project), env, list(script), list(typed)))
        assert outcome.status == 0, outcome.stdout + outcome.stderr
        return outcome

    def trust_project(self):
        with (self.home / ".codex" / "config.toml").open("a") as config:
            config.write(f'\n[projects.{json.dumps(str(self.project))}]\ntrust_level = "trusted"\n')

    def trust_hooks(self):
        """What Codex's /hooks does: it notes the key and the hash that Codex itself gives for each."""
        requests = (
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project)]}},
        )
        asking = "".join(f"{json.dumps(request)}\n" for request in requests)
        reply = self.run("app-server", wrapper=(sys.executable, "-c", _UNTIL_ANSWERED, asking)).stdout
        hooks = json.loads(reply)["result"]["data"][0]["hooks"]
        with (self.home / ".codex" / "config.toml").open("a") as config:
            config.writelines(
                f'\n[hooks.state.{json.dumps(each["key"])}]\ntrusted_hash = "{each["currentHash"]}"\n' for each in hooks
            )


def beside(machine, name, **choices):
    return Host(name, machine.claude.home, machine.claude.project, machine.claude.env, **choices).furnish()
