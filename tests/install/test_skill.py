"""`init` gives each host the `/dormouse` skill once, and never at the cost of a user's file or of the hooks."""

import json
import tomllib
from pathlib import Path

import pytest
from harness import run

from dormouse.files import front_matter
from dormouse.hosts.events import prompt_event
from dormouse.hosts.setup import IN_SKILLS, NOTICE
from dormouse.install import HOSTS, connect, inspect, setup_of
from dormouse.model.journal import Origin

CHECKOUT = Path(__file__).parents[2]
pytestmark = pytest.mark.usefixtures("repo")


def place(host, project=None):
    return setup_of(host, project=project).skill.path


def prompt_of(host):
    text = place(host).read_text()
    return tomllib.loads(text)["prompt"] if host == "gemini" else front_matter.split(text)[1]


def test_every_host_gets_the_text_that_the_plugin_carries():
    folder = CHECKOUT / json.loads((CHECKOUT / ".claude-plugin" / "plugin.json").read_text())["skills"]
    front, body = front_matter.split((folder.parent / IN_SKILLS).read_text())
    for host in HOSTS:
        assert f"{place(host)}: add the /dormouse skill" in run("init", "--yes", host).stdout
        assert body in prompt_of(host)
        assert front_matter.as_yaml(front)["description"] in place(host).read_text()
        run("uninstall", "--yes", host)


@pytest.mark.parametrize("host", ["gemini", "opencode"])
def test_of_a_template_that_is_sent_as_a_prompt_only_the_typed_words_are_the_users(host):
    run("init", "--yes", host)
    bare, worded = (
        prompt_event(prompt_of(host).replace(setup_of(host).skill.placeholder, words), "", 0) for words in ("", "recap")
    )
    assert (bare.origin, bare.text) == (Origin.HOST, "/dormouse")
    assert (worded.origin, worded.text) == (Origin.USER, "/dormouse recap")


@pytest.mark.parametrize("obstacle", ["own", "empty", "for its folder", "read-only"])
@pytest.mark.posix
def test_what_is_in_its_way_stays_and_the_hooks_are_connected(obstacle):
    path = place("claude-code").parent if obstacle == "for its folder" else place("claude-code")
    path.parent.mkdir(parents=True)
    if obstacle == "read-only":
        path.parent.chmod(0o555)
    else:
        path.write_text("" if obstacle == "empty" else "Feed my dormouse.")
    before = {each: each.is_file() and each.read_bytes() for each in Path.home().rglob("*")}

    assert run("init", "--yes", "claude-code", "gemini").stderr.count(str(place("claude-code"))) == 1
    assert (inspect("claude-code").connected, inspect("claude-code").problems) == (True, ())
    assert place("gemini").exists()
    run("uninstall", "--yes")
    assert {each: each.is_file() and each.read_bytes() for each in Path.home().rglob("*")} == before


def test_an_older_text_is_updated_until_the_user_makes_it_theirs():
    run("init", "--yes", "codex")
    written = place("codex").read_text()
    place("codex").write_text(written.replace("stand-up", "meeting"))
    assert "update the /dormouse skill" in run("init", "--yes", "codex").stdout
    assert place("codex").read_text() == written

    place("codex").write_text(written.replace(NOTICE, ""))
    run("init", "--yes", "codex")
    run("uninstall", "--yes")
    assert [(path.name, NOTICE in path.read_text()) for path in place("codex").parent.iterdir()] == [
        ("SKILL.md", False)
    ]


def test_cursor_gets_no_copy_beside_codexs_which_it_reads_too():
    assert str(place("cursor")) not in run("init", "--dry-run", "cursor", "codex").stdout
    run("init", "--yes", "cursor")
    assert "remove a second copy" in run("init", "--yes", "cursor", "codex").stdout
    assert (place("cursor").exists(), place("codex").exists()) == (False, True)


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_project_gets_no_copy_that_would_conflict_with_the_users(host, repo):
    run("init", "--yes", "--project", host)
    assert place(host, repo.root).exists()
    run("init", "--yes", host)
    assert "remove a second copy" in run("init", "--dry-run", "--project", host).stdout
    run("init", "--yes", "--project", host)
    assert (place(host).exists(), place(host, repo.root).exists()) == (True, False)


def test_hosts_may_share_a_linked_folder_of_skills(tmp_path):
    (shared := tmp_path / "skills").mkdir()
    for host in (hosts := ("codex", "copilot", "cursor")):
        place(host).parents[2].mkdir()
        place(host).parents[1].symlink_to(shared)
    assert "SKILL.md" not in run("init", "--yes", *hosts).stderr
    assert all(place(host).exists() for host in hosts)
    run("uninstall", "--yes")
    assert list(shared.iterdir()) == []


def test_an_install_without_it_is_sound_and_doctor_says_how_to_get_it():
    connect("claude-code", None)
    assert "claude-code is connected; run `dormouse init` to add the /dormouse skill" in " ".join(
        run("doctor").stdout.split()
    )
    run("init", "--yes", "claude-code")
    assert "/dormouse skill" not in " ".join(run("doctor").stdout.split())
