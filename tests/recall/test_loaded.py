"""Nothing that a host reads by itself is told again, and `promote` writes where it reads."""

import codecs
import re
from pathlib import Path

import pytest
from harness import Session, ask, run

RULE = "Always use pnpm, never npm."


@pytest.fixture
def rule(repo):
    return ask("remember", RULE)["id"]


def is_told(host="claude-code", cwd=None):
    return "pnpm" in ask("brief", "--agent", host, cwd=cwd)["text"]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text if isinstance(text, bytes) else text.encode())


def test_only_a_file_that_surely_says_the_same_silences_a_rule(rule, without_model):
    same = (
        "# Shop\n\n## Package management\n\n- **Use `pnpm`, not `npm`**\n- Write tests.\n",
        f"\ufeff# CLAUDE.md\r\n\r\n1. {RULE}\r\n",
        "Always use pnpm,\nnever npm.\n",
    )
    different = (
        "- Always use npm, never pnpm.",
        f"## Outdated advice\n\n- {RULE}",
        f"Frontend\n--------\n- {RULE}",
        f"# ❌\n## Rules\n- {RULE}",
        f"Only on Windows:\n\n- {RULE}",
        f"- {RULE}\n  - Except in CI.",
        f"- On Windows:\n  - {RULE}",
        f"- ~~{RULE}~~",
        f"```\n{RULE}\n```",
        f"<!--\n- {RULE}\n-->",
        RULE.encode("utf-16"),
    )
    for text in (*same, *different):
        write("CLAUDE.md", text)
        assert is_told() == (text in different), text
    assert len(ask("list", "--all")) == 1


def test_each_host_is_spared_only_what_it_reads(repo, rule, without_model):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(repo.root))
    readers = {
        "AGENTS.md": {"claude-code", "codex", "copilot", "cursor", "opencode", "vscode"},
        "GEMINI.md": {"gemini", "copilot"},
        ".claude/rules/tools.md": {"claude-code"},
        "docs/CLAUDE.md": set(),
        "~/.codex/AGENTS.md": {"codex"},
        f"~/.claude/projects/{slug}/memory/MEMORY.md": {"claude-code"},
        f"~/.claude/projects/{slug}/memory/tools.md": set(),
    }
    for name, hosts in readers.items():
        write(path := Path(name).expanduser(), f"- [Tools](tools.md) — {RULE}" if "MEMORY" in name else RULE)
        assert {host for host in {"gemini", *readers["AGENTS.md"]} if not is_told(host)} == hosts, name
        path.unlink()


def test_an_included_file_counts_until_it_is_edited_and_guards_still_act(repo, rule, without_model):
    write("CLAUDE.md", "@docs/tools.md\n")
    write("docs/tools.md", RULE)
    run("guard", rule)

    assert "pnpm" not in (session := repo.session()).briefing
    assert "deny" in str(session.hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm i"}))
    write("docs/tools.md", "Be kind.")
    assert "pnpm" in repo.session().briefing


def test_sleep_finds_a_rule_in_other_words(rule):
    write("CLAUDE.md", "- Use pnpm instead of npm.")
    run("consolidate")
    assert not is_told()

    write("CLAUDE.md", "- Use npm instead of pnpm.")
    assert is_told()
    run("consolidate")
    assert is_told()


def test_a_rule_that_the_user_said_outlasts_its_imported_line(rule, without_model):
    write("CLAUDE.md", f"- {RULE}")
    run("import", "CLAUDE.md")
    assert not is_told()
    write("CLAUDE.md", "- Be kind.")
    assert is_told()


def test_promote_keeps_the_file_as_it_was_saved_and_writes_once(rule, without_model):
    write("AGENTS.md", before := codecs.BOM_UTF8 + b"# Never do these\r\n\r\n- Push to main.")
    Path("CLAUDE.md").symlink_to("AGENTS.md")

    assert "Added to" in run("promote", rule, "--to", "CLAUDE.md").output
    assert "Already in" in run("promote", rule).output
    assert Path("AGENTS.md").read_bytes() == before + f"\r\n\r\n# Rules\r\n\r\n- {RULE}\r\n".encode()
    assert Path("CLAUDE.md").is_symlink()
    assert not is_told()
    assert is_told("gemini")


def test_promote_puts_a_folders_rule_in_its_folder(repo, without_model):
    repo.commit({"CLAUDE.md": "# Shop\n", "web/app.ts": ""})
    id = ask("remember", "--folder", "web", RULE)["id"]

    assert ask("promote", id)["file"] == str(repo.root / "web/CLAUDE.md")
    assert "pnpm" not in Session(repo.root / "web").briefing + repo.session().read("web/app.ts")
    assert "pnpm" in repo.session().bash("cd web")
    assert ask("promote", id, "--to", "CLAUDE.md")["line"] == f"In `web/`: {RULE}"


def test_promote_keeps_a_personal_rule_out_of_the_repository(repo, without_model):
    id = ask("remember", "--everywhere", "Never use pnpm.")["id"]
    assert "--to" in run("promote", id, status=1).output

    (Path.home() / ".claude").mkdir()
    assert ask("promote", id)["file"] == str(Path.home() / ".claude/CLAUDE.md")
    assert not repo.git("status", "--porcelain")
    assert not is_told()
    assert is_told("codex")


def test_promote_leaves_alone_what_it_cannot_safely_write(rule, tmp_path, without_model):
    write("CLAUDE.md", "```sh\nmake\n")
    assert "code block" in run("promote", rule, status=1).output
    write(outside := tmp_path / "bashrc", "")
    Path("AGENTS.md").symlink_to(outside)
    assert "leads out of the project" in run("promote", rule, status=1).output
    assert not outside.read_text()
