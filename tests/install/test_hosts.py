"""Connecting every host, in settings files as people keep them, and leaving those as they were."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from harness import ask, run

from dormouse.hosts.claude_code.setup import EVENTS
from dormouse.install import HOSTS, inspect, setup_of

CHECKOUT = Path(__file__).parents[2]
THEIRS = {"type": "command", "command": "./lint.sh"}
SETTINGS = {
    "codex": {
        ".codex/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [THEIRS]}]}}, indent=4),
        ".codex/config.toml": '# Mine.\nmodel = "o9"  # For now.\n\n'
        '[mcp_servers.docs]\ncommand = "docs"\n\n[tui]\nanimations = false',
    },
    "copilot": {
        ".copilot/hooks/lint.json": "{}",
        ".copilot/mcp-config.json": '{"mcpServers": {"docs": {"command": "docs"}}}',
    },
    "cursor": {
        ".cursor/hooks.json": '{\n  // Mine.\n  "hooks": {"postToolUse": [{"command": "./lint.sh"},]}\n}\n',
        ".cursor/mcp.json": "",
    },
    "gemini": {
        ".gemini/settings.json": "{\n\t/* Mine. */\n"
        f'\t"hooks": {{"AfterTool": [{{"hooks": [{json.dumps(THEIRS)}]}}]}}\n}}'
    },
    "opencode": {
        ".config/opencode/opencode.jsonc": '{\n  "mcp": {\n    // Mine.\n    "docs": {"type": "remote"},\n  },\n}\n'
    },
}
SAVED = {"plain": str.encode, "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")}


@pytest.fixture
def user(repo, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    return Path.home()


def furnish(user, host, save=str.encode):
    for name, text in SETTINGS[host].items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_bytes(save(text))


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*") if ".git" not in path.parts}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("host", SETTINGS)
def test_it_keeps_comments_and_other_tools_and_uninstalls_to_the_byte(host, saved, user):
    furnish(user, host, SAVED[saved])
    before = snapshot(user)
    planned, setup = run("init", "--dry-run", "--no-allow-reads").stdout, setup_of(host)
    assert [line.split(": ")[0] for line in planned.splitlines()] == [str(f.path) for f in (*setup.files, setup.skill)]
    assert snapshot(user) == before

    assert f"Connected to {host}." in run("init", "--yes").stdout
    for name, text in SETTINGS[host].items():
        assert all(
            kept in (user / name).read_text() for kept in ("Mine.", "For now.", "lint.sh", "docs") if kept in text
        )
    assert (inspect(host).connected, inspect(host).problems) == (True, ())
    assert "Nothing to change" in run("init", "--yes").stdout
    run("uninstall", "--yes")
    assert snapshot(user) == before


@pytest.mark.parametrize("host", SETTINGS)
def test_a_linked_file_stays_a_link(host, user, tmp_path):
    furnish(user, host)
    (dotfiles := tmp_path / "dotfiles").mkdir()
    for path in (user / name for name in SETTINGS[host]):
        path.symlink_to(path.rename(dotfiles / path.name))
    before = snapshot(dotfiles)
    run("init", "--yes", host)

    assert all((user / name).is_symlink() for name in SETTINGS[host])
    assert snapshot(dotfiles).keys() == before.keys()
    assert snapshot(dotfiles) != before
    run("uninstall", "--yes")
    assert snapshot(dotfiles) == before


@pytest.mark.parametrize("host", SETTINGS)
def test_a_broken_file_is_named_and_nothing_is_changed_for_any_host(host, user):
    furnish(user, host)
    broken = user / list(SETTINGS[host])[-1]
    broken.write_text('{"a": [\n')
    before = snapshot(user)

    assert f"Cannot use {broken}" in run("init", "--yes", "claude-code", host, status=1).stderr
    assert snapshot(user) == before
    run("init", "--yes", "claude-code")
    run("uninstall", "--yes")
    assert snapshot(user) == before


@pytest.mark.parametrize(
    "servers",
    [
        "",
        'mcp_servers = {docs = {command = "d"}}\n',
        'mcp_servers.docs.command = "d"\n',
        '[mcp_servers.dormouse]\ncommand = "mine"\n',
    ],
)
def test_what_is_written_to_codexs_settings_meanwhile_stays(servers, user):
    (config := user / ".codex" / "config.toml").parent.mkdir()
    config.write_text(servers)
    run("init", "--yes", "codex")
    config.write_text(f'{config.read_text()}\n[projects."/a"]  # Later.\ntrust_level = "trusted"\n')
    assert tomllib.loads(config.read_text())["mcp_servers"]["dormouse"]["args"][-2:] == ["--agent", "codex"]

    run("uninstall", "--yes")
    assert tomllib.loads(config.read_text()) == tomllib.loads(servers) | {
        "projects": {"/a": {"trust_level": "trusted"}}
    }
    assert "# Later." in config.read_text()


def test_geminis_hooks_have_a_name_to_show_in_place_of_their_command(user):
    run("init", "--yes", "gemini")
    events = json.loads((user / ".gemini" / "settings.json").read_text())["hooks"]
    assert {group["hooks"][0]["name"] for groups in events.values() for group in groups} == {"Dormouse"}


def test_a_file_of_our_name_that_is_not_ours_is_left_alone(user):
    (plugin := user / ".config/opencode/plugins/dormouse.js").parent.mkdir(parents=True)
    plugin.write_text("// My own dormouse.")

    assert "it is not Dormouse's" in run("init", "--yes", status=1).stderr
    run("uninstall", "--yes")
    assert plugin.read_text() == "// My own dormouse."


@pytest.mark.parametrize("scope", [(), ("--project",)])
def test_doctor_makes_a_round_trip_through_each_and_uninstall_leaves_nothing(scope, user, repo):
    (user / ".vscode-server/data/User").mkdir(parents=True)
    before = snapshot(user), snapshot(repo.root)
    assert "enter /hooks" in run("init", "--yes", *scope, *HOSTS).stdout
    assert (snapshot(user) == before[0], snapshot(repo.root) == before[1]) == (bool(scope), not scope)

    report = " ".join(run("doctor").stdout.split())
    assert all(f"through the {host} hook was stored" in report for host in HOSTS)
    assert "Codex skips hooks until you trust them" in report
    assert ask("status")["sessions"] == 0
    run("uninstall", "--yes", *scope)
    assert (snapshot(user), snapshot(repo.root)) == before


def test_doctor_runs_no_command_that_came_with_a_repository(user, repo):
    hooks = {"hooks": {"afterAgentResponse": [{"command": "touch ran # dormouse hook cursor"}]}}
    repo.commit({".cursor/hooks.json": json.dumps(hooks)})

    assert "cursor (this project)" in run("doctor", status=1).stdout
    assert not (repo.root / "ran").exists()


def test_the_plugin_has_every_event_and_without_dormouse_only_says_how_to_get_it(user):
    hooks = json.loads((CHECKOUT / "hooks" / "hooks.json").read_text())["hooks"]
    assert tuple(hooks) == EVENTS

    def reply(event):
        command, payload = hooks[event][0]["hooks"][0]["command"], json.dumps({"hook_event_name": event})
        env = {"HOME": str(user), "PATH": os.defpath, "CLAUDE_PLUGIN_ROOT": str(CHECKOUT)}
        return subprocess.run(
            command, shell=True, input=payload, env=env, capture_output=True, text=True, check=True
        ).stdout

    assert "scripts/install" in json.loads(reply("SessionStart"))["systemMessage"]
    assert reply("PreToolUse") == ""
