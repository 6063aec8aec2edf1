"""Connecting a host edits the user's own settings, and disconnecting gives them back."""

import json
import os
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dormouse.install import HOSTS, Connection, connect, disconnect, history, inspect
from dormouse.model.errors import HostError, InputError

HOST = "claude-code"
SETTINGS = ".claude/settings.json"
STATE = ".claude.json"
TAIL = "-E -P -c 'from dormouse.__main__ import run; run()' dormouse hook claude-code 2>/dev/null || echo '{}'; }"
EVENTS = {"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"}
EVENTS |= {"PreCompact", "SubagentStart", "SubagentStop", "Notification", "TaskCompleted", "Stop"}
CHIME = {"type": "command", "command": "chime"}
PLAIN = json.dumps({"model": "opus", "hooks": {"Stop": [{"hooks": [CHIME]}]}, "env": {"É": "ü"}}, indent=2) + "\n"
COMMENTED = """\
// Mine.
{
    "model": "opus", // for now
    "hooks": {
        /* a sound */
        "Stop": [
            {"hooks": [{"type": "command", "command": "chime // }"}]}, // keep
        ],
        "PreToolUse": [
            // none yet
        ],
        "Notification": [] // quiet
    },
}
"""
LAYOUTS = {
    "plain": PLAIN,
    "commented": COMMENTED,
    "windows": "\ufeff" + COMMENTED.replace("\n", "\r\n"),
    "tabs": PLAIN.replace("  ", "\t"),
    "one line": json.dumps(json.loads(PLAIN)),
    "empty hooks": '{\n  "hooks": {},\n  "mcpServers": {}\n}\n',
    "repeated key": '{"hooks": {"Stop": []}, "hooks": {}}',
    "empty object": "{}",
}
BLANKS = {"empty": "", "blank": " \n", "bom": "\ufeff", "comment": "// soon", "spaced": '{"hooks": { }}'}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    return folder


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def load(path):
    return json.loads(path.read_bytes())


def rewrite(path, edit):
    """Change a file as the host does: parse it, and write all of it again."""
    value = load(path)
    edit(value)
    write(path, json.dumps(value, indent=2))


def snapshot(folder):
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def keeps_every_byte(before, after):
    remaining = iter(after)
    return all(byte in remaining for byte in before)


def test_a_new_user_gets_a_hook_on_every_event_and_the_mcp_server(home):
    changes = connect(HOST, None)

    command = f"{{ {shlex.quote(sys.executable)} {TAIL}"
    group = {"hooks": [{"type": "command", "command": command, "timeout": 5}]}
    server = {
        "type": "stdio",
        "command": sys.executable,
        "args": ["-E", "-P", "-m", "dormouse", "mcp", "--agent", HOST],
        "env": {},
    }
    assert [change.path for change in changes] == [home / SETTINGS, home / STATE]
    assert load(home / SETTINGS) == {"hooks": {event: [group] for event in EVENTS}}
    assert load(home / STATE) == {"mcpServers": {"dormouse": server}}
    assert mode(home / SETTINGS) == mode(home / STATE) == 0o600
    assert inspect(HOST) == Connection(True, command, ())


@pytest.mark.parametrize("folder_existed", [False, True])
def test_disconnecting_removes_only_the_files_and_folders_that_connecting_made(home, folder_existed):
    if folder_existed:
        (home / ".claude").mkdir()
    before = snapshot(home)
    connect(HOST, None)
    assert len(disconnect(HOST)) == 2
    assert snapshot(home) == before
    assert disconnect(HOST) == []
    assert inspect(HOST) == Connection(False, None, ())


@pytest.mark.parametrize("name", LAYOUTS | BLANKS)
def test_any_layout_is_only_added_to_and_comes_back_byte_for_byte(home, name):
    text = (LAYOUTS | BLANKS)[name]
    files = [write(home / SETTINGS, text), write(home / STATE, text)]
    before = snapshot(home)

    connect(HOST, None)
    assert all(keeps_every_byte(text.encode(), file.read_bytes()) for file in files)
    assert files[0].read_bytes().count(b"dormouse hook claude-code") == len(EVENTS)
    assert connect(HOST, None) == []

    disconnect(HOST)
    assert snapshot(home) == before


@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), (4, "\r\n"), ("\t", "\n"), (0, "\n"), (None, "\n")])
def test_new_entries_follow_the_files_indentation_and_line_ends(home, indent, newline):
    def formatted(value):
        return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", newline).encode()

    file = write(home / SETTINGS, formatted(json.loads(PLAIN)))
    connect(HOST, None)
    assert file.read_bytes() == formatted(load(file))
    assert load(file)["hooks"]["Stop"][0] == {"hooks": [CHIME]}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_comment_added_later_survives_disconnecting(home, name):
    file = write(home / SETTINGS, LAYOUTS[name])
    connect(HOST, None)
    write(file, file.read_bytes() + b"// later")
    disconnect(HOST)
    assert file.read_bytes() == LAYOUTS[name].encode() + b"// later"
    assert list(file.parent.iterdir()) == [file]


def test_what_the_host_and_the_user_add_later_survives_disconnecting(home):
    connect(HOST, None)
    rewrite(home / STATE, lambda state: state.update(numStartups=7))
    rewrite(home / SETTINGS, lambda value: value["hooks"]["Stop"][0]["hooks"].append(CHIME))
    disconnect(HOST)
    assert load(home / STATE) == {"numStartups": 7}
    assert load(home / SETTINGS) == {"hooks": {"Stop": [{"hooks": [CHIME]}]}}
    assert list(home.rglob("*dormouse*")) == []


def test_a_server_that_the_user_named_dormouse_is_given_back(home):
    own = {"mcpServers": {"dormouse": {"command": "dormouse", "args": ["mcp"]}}}
    write(home / STATE, json.dumps(own))
    assert disconnect(HOST) == []
    connect(HOST, None)
    rewrite(home / STATE, lambda state: state.update(numStartups=7))
    disconnect(HOST)
    assert load(home / STATE) == own | {"numStartups": 7}


def test_another_install_replaces_our_entries_and_keeps_the_first_backup(home, monkeypatch):
    file = write(home / SETTINGS, PLAIN)
    before = snapshot(home)
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "executable", "/gone/python")
        connect(HOST, "/gone/home")
    assert [problem.endswith("/gone/python, which no longer exists.") for problem in inspect(HOST).problems] == [1, 1]

    assert len(connect(HOST, None)) == 2
    assert b"/gone" not in file.read_bytes() + (home / STATE).read_bytes()
    assert file.read_text().count("dormouse hook claude-code") == len(EVENTS)
    disconnect(HOST)
    assert snapshot(home) == before


def test_repeated_hooks_and_hooks_on_other_events_are_dropped(home):
    ours = {"hooks": [{"type": "command", "command": "dormouse hook claude-code"}]}
    file = write(home / SETTINGS, json.dumps({"hooks": {"Stop": [ours, ours], "PostCompact": [ours]}}))
    connect(HOST, None)
    assert {event: len(groups) for event, groups in load(file)["hooks"].items()} == dict.fromkeys(EVENTS, 1)
    disconnect(HOST)
    assert load(file) == {}


@pytest.mark.parametrize("harm", [Path.unlink, lambda backup: backup.write_text("{")], ids=["deleted", "damaged"])
def test_disconnecting_needs_no_backup(home, harm):
    file = write(home / SETTINGS, PLAIN)
    connect(HOST, None)
    harm(file.with_name("settings.json.dormouse-backup"))
    disconnect(HOST)
    assert file.read_text() == PLAIN


def test_a_linked_file_keeps_its_link_and_mode_and_is_backed_up_privately_outside_the_dotfiles(home):
    target = write(home / "dotfiles/claude.json", PLAIN)
    target.chmod(0o664)
    (home / STATE).symlink_to("dotfiles/claude.json")
    connect(HOST, None)

    backup = home / ".claude.json.dormouse-backup"
    assert (home / STATE).is_symlink()
    assert "dormouse" in load(target)["mcpServers"]
    assert (mode(target), list(target.parent.iterdir())) == (0o664, [target])
    assert (mode(backup), backup.read_text()) == (0o600, PLAIN)


@pytest.mark.parametrize("link", [STATE, ".claude"])
def test_a_dangling_link_is_followed_and_left_dangling(home, link):
    (home / link).symlink_to("dotfiles/claude/target")
    before = snapshot(home)
    connect(HOST, None)
    assert (home / link).is_symlink()
    assert inspect(HOST).problems == ()
    disconnect(HOST)
    assert snapshot(home) == before


def test_a_dry_run_names_the_same_changes_and_makes_none(home):
    write(home / SETTINGS, PLAIN)
    for act in (lambda **options: connect(HOST, None, **options), lambda **options: disconnect(HOST, **options)):
        before = snapshot(home)
        planned = act(dry_run=True)
        assert snapshot(home) == before
        assert planned == act() != []


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        (SETTINGS, '{\n"hooks": []\n}', 2, '"hooks" must be an object'),
        (SETTINGS, '{"hooks": {\n\n"Stop": null}}', 3, '"hooks.Stop" must be a list'),
        (STATE, '{\n"mcpServers": "none"}', 2, '"mcpServers" must be an object'),
        (STATE, "\n[]", 2, "must hold a JSON object"),
        (STATE, '{/* a\nb */\n"a": 1\n"b": 2}', 4, "expecting ',' delimiter"),
        (STATE, "{'a': 1}", 1, "double quotes"),
        (STATE, '{"a": [,]}', 1, "not valid JSON"),
        (STATE, '{"a": 1}\n{"b": 2}', 2, "extra data"),
        (STATE, '{\n"a": "cut', 2, "unterminated string"),
        (STATE, '{\n"a": "é"}'.encode("latin-1"), 2, "not UTF-8"),
        (STATE, "{}".encode("utf-16"), 1, "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_nothing_changes(home, name, content, line, cause):
    file = write(home / name, content)
    before = snapshot(home)
    with pytest.raises(HostError, match=f"line {line}: .*{cause}") as error:
        connect(HOST, None)
    assert str(file) in str(error.value)
    assert snapshot(home) == before
    assert inspect(HOST).problems == (str(error.value),)


def test_a_read_only_file_is_named_and_nothing_changes(home):
    write(home / STATE, PLAIN).chmod(0o444)
    before = snapshot(home)
    with pytest.raises(HostError, match=r"\.claude\.json: it is read-only"):
        connect(HOST, None)
    assert snapshot(home) == before


def test_a_write_that_fails_late_undoes_the_earlier_ones(home):
    write(home / SETTINGS, PLAIN)
    # The name is short enough to look up, but too long for the draft that is written beside it.
    (home / STATE).symlink_to(Path("dotfiles", "x" * 250))
    before = snapshot(home)
    with pytest.raises(HostError, match="name too long"):
        connect(HOST, None)
    assert snapshot(home) == before


def test_the_hook_command_survives_spaces_and_quotes_and_a_removed_install(home, monkeypatch):
    odd = home / """it's a "$folder" é"""
    python = write(odd / "python", '#!/bin/sh\nprintf "%s\\n" "$DORMOUSE_HOME" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    connect(HOST, str(odd))
    connection = inspect(HOST)

    def run_hook():
        return subprocess.run(connection.hook_command, shell=True, check=True, capture_output=True, text=True).stdout

    assert connection.problems == ()
    assert run_hook().splitlines() == [str(odd), *shlex.split(TAIL)[:-5]]
    assert load(home / STATE)["mcpServers"]["dormouse"]["env"] == {"DORMOUSE_HOME": str(odd)}
    python.unlink()
    assert run_hook() == "{}\n"


def test_a_relative_home_is_written_as_an_absolute_one(home, monkeypatch):
    monkeypatch.chdir(home)
    connect(HOST, "memory")
    assert load(home / STATE)["mcpServers"]["dormouse"]["env"] == {"DORMOUSE_HOME": os.path.abspath("memory")}


def test_inspecting_names_what_keeps_dormouse_from_working(home):
    connect(HOST, None)
    rewrite(home / SETTINGS, lambda value: (value["hooks"].pop("Stop"), value.update(disableAllHooks=True)))
    write(home / SETTINGS, "// Mine.\n" + (home / SETTINGS).read_text())
    (home / STATE).unlink()
    causes = ["comment or a trailing comma near line 1", "hook for Stop", "disableAllHooks", "MCP server"]
    assert all(cause in problem for cause, problem in zip(causes, inspect(HOST).problems, strict=True))


def test_claude_config_dir_moves_both_files_and_the_history(home, monkeypatch):
    moved = home / "work/claude"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(moved))
    assert [change.path for change in connect(HOST, None)] == [moved / "settings.json", moved / ".claude.json"]
    disconnect(HOST)
    assert snapshot(home) == {}
    assert history(HOST) == []
    (moved / "projects").mkdir(parents=True)
    assert history(HOST) == [moved / "projects"]


def test_the_server_goes_in_the_older_state_file_where_the_host_still_uses_it(home):
    older = write(home / ".claude/.config.json", "{}")
    assert connect(HOST, None)[1].path == older


def test_an_unknown_host_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=", ".join(HOSTS)):
        connect("clod", None)


GAPS = st.sampled_from(["", "", " ", "\n", "\r\n\t", "\n    ", " // é, }\n", '/* " ] */'])


@st.composite
def enclosed(draw, brackets, items):
    parts = [draw(GAPS) + item + draw(GAPS) for item in items]
    trailing_comma = "," if parts and draw(st.booleans()) else ""
    return brackets[0] + ",".join(parts) + trailing_comma + draw(GAPS) + brackets[1]


def lists_of(values):
    return st.lists(values, max_size=2).flatmap(lambda items: enclosed("[]", items))


@st.composite
def objects_with(draw, **members):
    keys = draw(st.lists(st.sampled_from(list(members)), unique=True))
    return draw(enclosed("{}", [f'"{key}"{draw(GAPS)}:{draw(GAPS)}{draw(members[key])}' for key in keys]))


SCALARS = (st.none() | st.integers() | st.floats(-1e30, 1e30) | st.text(max_size=8)).map(
    lambda value: json.dumps(value, ensure_ascii=False)
)
GROUPS = lists_of(objects_with(matcher=SCALARS, hooks=lists_of(objects_with(command=SCALARS))))
ROOTS = objects_with(
    hooks=objects_with(Stop=GROUPS, PreToolUse=GROUPS, PostCompact=GROUPS),
    mcpServers=objects_with(other=SCALARS, dormouse=objects_with(command=SCALARS)),
    model=SCALARS,
)


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=st.tuples(st.sampled_from(["", "\ufeff"]), GAPS, ROOTS, GAPS).map("".join))
def test_connecting_then_disconnecting_restores_any_settings_file(home, text):
    shutil.rmtree(home)
    write(home / SETTINGS, text)
    write(home / STATE, text)
    before = snapshot(home)
    connect(HOST, None)
    assert connect(HOST, None) == []
    disconnect(HOST)
    assert snapshot(home) == before
