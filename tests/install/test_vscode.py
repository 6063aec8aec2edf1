"""VS Code is connected through Copilot CLI's files."""

import json
import os
import sys
from pathlib import Path

import pytest
from harness import ask, run

from dormouse.install import history, inspect, installed, setup_of


@pytest.fixture(autouse=True)
def user(repo, monkeypatch):
    monkeypatch.setenv("PATH", os.path.join(os.sep, "nowhere"))
    monkeypatch.delenv("APPDATA", raising=False)
    return Path.home()


@pytest.fixture
def editor(user):
    (folder := user / ".vscode-server/data/User").mkdir(parents=True)
    return folder


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if ".git" not in path.parts)


def test_alone_it_is_found_checked_and_removed_without_a_trace(editor, user):
    before = files_in(user)

    assert "Connected to vscode." in run("init", "--yes").stdout
    assert installed() == ("vscode",)
    assert "through the vscode hook was stored" in " ".join(run("doctor").stdout.split())
    assert ask("status")["sessions"] == 0
    assert "Disconnected." in run("uninstall", "--yes", "vscode").stdout
    assert files_in(user) == before


@pytest.mark.parametrize("scope", [(), ("--project",)])
@pytest.mark.parametrize(("leaving", "staying"), [("copilot", "vscode"), ("vscode", "copilot")])
def test_uninstalling_one_leaves_the_other_whole(editor, user, repo, scope, leaving, staying):
    (user / ".copilot").mkdir()
    (user / ".copilot/settings.json").write_text("{}")
    before, project = (files_in(user), files_in(repo.root)), repo.root if scope else None
    assert run("init", "--yes", *scope).stdout.count("add Dormouse's hooks") == 1

    said = run("uninstall", "--yes", *scope, leaving).stdout
    assert f"`{' '.join(['dormouse uninstall', *scope, leaving, staying])}` disconnects both." in said
    assert (inspect(staying, project).connected, inspect(staying, project).problems) == (True, ())
    assert setup_of(staying, project=project).skill.path.exists()
    run("uninstall", "--yes", *scope, leaving, staying)
    assert (files_in(user), files_in(repo.root)) == before


@pytest.mark.parametrize("scope", [(), ("--project",)])
def test_a_user_of_copilot_alone_hears_nothing_of_it(scope):
    said = [run(*words).stdout for words in (("init", "--yes", *scope, "copilot"), ("doctor",))]
    said.append(run("uninstall", "--yes", *scope, "copilot").stdout)

    assert "vscode" not in "".join(said)
    assert "Disconnected." in said[-1]


def test_a_project_gets_the_server_where_vscode_looks(repo):
    run("init", "--yes", "--project", "vscode")

    assert json.loads((repo.root / ".vscode/mcp.json").read_text())["servers"]["dormouse"]["args"][-1] == "vscode"


def test_its_hooks_stay_in_the_usual_folder_when_copilots_home_is_moved(user, tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))

    assert [file.path for file in setup_of("vscode").files] == [
        user / ".copilot/hooks/dormouse.json",
        tmp_path / "mcp-config.json",
    ]


@pytest.mark.parametrize(
    ("system", "settings"),
    [("linux", ".config"), ("darwin", "Library/Application Support"), ("win32", "AppData/Roaming")],
)
def test_the_chats_of_each_build_are_found(user, monkeypatch, system, settings):
    names = ("Code/User/workspaceStorage/1a/chatSessions", "Code - Insiders/User/globalStorage/emptyWindowChatSessions")
    for folder in (folders := [user / settings / name for name in names]):
        folder.mkdir(parents=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        assert history("vscode") == folders


def test_init_offers_its_chats_in_both_forms(editor):
    (chats := editor / "workspaceStorage/1a/chatSessions").mkdir(parents=True)
    for name in ("a.json", "b.jsonl", "../state.json"):
        (chats / name).touch()

    assert "import 2 past transcripts" in run("init", "--yes").stdout
