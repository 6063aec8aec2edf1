"""The manual names all that exists, and its examples run."""

import re
from pathlib import Path

import pytest
from harness import ask

from dormouse.cli import cli
from dormouse.mcp.server import Tools
from dormouse.settings.values import DEFAULTS

DOCS = Path(__file__).parent.parent / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("interfaces.md", [f"dormouse {name}" for name in cli.list_commands(None)]),
        ("interfaces.md", [name for name in vars(Tools) if not name.startswith("_")]),
        ("configuration.md", list(DEFAULTS)),
    ],
    ids=["commands", "tools", "settings"],
)
def test_nothing_is_missing_from_the_manual(page, names):
    text = (DOCS / page).read_text()
    assert [name for name in names if f"`{name}`" not in text] == []


def test_the_python_example_runs(repo, capsys):
    [example] = blocks("interfaces.md", "python")
    exec(example)
    assert "Amounts are stored in cents." in capsys.readouterr().out


def test_the_plain_chat_example_imports(repo, tmp_path):
    [example] = blocks("interfaces.md", "json")
    (tmp_path / "chat.jsonl").write_text(example)
    assert ask("import", tmp_path / "chat.jsonl")["events"] == 1


def test_the_example_settings_are_read(repo, home):
    repo.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    home.mkdir()
    (home / "config.toml").write_text("\n".join(blocks("configuration.md", "toml")))
    found = ask("config")
    assert (found["briefing_tokens"], found["inject"], found["llm_provider"]) == (1000, False, "openai")
