"""The manual names all that exists, and its examples run."""

import re
from collections import Counter
from pathlib import Path

import pytest
from harness import ask, run
from manual import DOCS, blocks, follow, shell
from server import served

from dormouse.cli import cli
from dormouse.mcp.tools import Tools
from dormouse.settings.values import DEFAULTS


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("commands.md", [f"dormouse {name}" for name in cli.list_commands(None)]),
        ("mcp.md", [name for name in vars(Tools) if not name.startswith("_")]),
        ("settings.md", list(DEFAULTS)),
    ],
    ids=["commands", "tools", "settings"],
)
def test_nothing_is_missing_from_the_manual(page, names):
    text = (DOCS / page).read_text()
    assert [name for name in names if f"`{name}`" not in text] == []


@pytest.mark.parametrize(("number", "said"), [(0, "Amounts are stored in cents."), (1, "Always use pnpm")])
def test_the_python_examples_run(repo, capsys, number, said):
    exec(blocks("sdk.md", "python")[number], {})
    assert said in capsys.readouterr().out


@pytest.mark.parametrize(
    "page", sorted({page.name for page in DOCS.glob("*.md") if blocks(page, "sh")} - {"rest.md", "teams.md"})
)
@pytest.mark.posix
def test_the_commands_run(repo, page):
    repo.commit({"src/cart.py": "class Cart:\n    def total(self):\n        return 1\n"})
    Path("notes.md").write_text("Tollgate uses PostgreSQL.\n")
    for folder in ("memory", "sessions", Path.home() / ".claude"):
        Path(folder).mkdir()
    run("ingest", "notes.md")
    id = ask("remember", "Always use pnpm here.")["id"]
    for block in blocks(page, "sh"):
        follow(block, {"58dd56de": id, "3f9a01c2": id})


@pytest.mark.posix
def test_the_rest_example_runs(repo):
    with served() as server:
        said = shell(blocks("rest.md", "sh")[0], {"http://127.0.0.1:7317": server.address})
    assert said.count('"text":"Amounts are stored in cents."') == 2


@pytest.mark.posix
def test_the_tour_goes_as_the_readme_shows_it(repo, with_model):
    with repo.session() as session:
        session.prompt("Add lodash to the cart package")
        session.bash("npm install lodash")
        session.prompt("No, we use pnpm here, never npm. The npm lockfile breaks our CI.")
        session.bash("pnpm add lodash")
        session.bash("pnpm test", "Error: @prisma/client did not initialize yet", status=1)
        session.bash("pnpm codegen")
        session.bash("pnpm test", "12 passed")
        session.say("Added with pnpm, and all 12 tests pass.")
    run("consolidate")
    id = next(each["id"] for each in ask("list") if each["kind"] == "correction")

    def words(text):
        return re.sub(r"\b[0-9a-f]{8,}\b|\d{4}-\d\d-\d\d", "", text).split()

    for block in blocks("../README.md", "console"):
        command, _, shown = block.removeprefix("$ ").partition("\n")
        assert sorted(words(shell(command, {"58dd56de": id}))) == sorted(words(shown))


def test_every_link_leads_somewhere():
    root = DOCS.parent
    for page in (*root.glob("*.md"), root / "benchmarks/README.md", root / "training/README.md", *DOCS.glob("*.md")):
        for name, anchor in re.findall(r"\]\((?!https:)([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in titles], page.name


def test_no_page_repeats_a_paragraph_or_has_a_broken_table():
    for page in (*DOCS.parent.glob("*.md"), *DOCS.glob("*.md")):
        paragraphs = page.read_text().strip().split("\n\n")
        assert [each for each, count in Counter(paragraphs).items() if count > 1 and len(each) > 100] == [], page.name
        for table in (each for each in paragraphs if each.startswith("|")):
            assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, table


def test_the_readme_leads_to_every_page():
    readme = (DOCS.parent / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_plain_chat_example_imports(repo, tmp_path):
    [example] = blocks("importers.md", "json")
    (tmp_path / "chat.jsonl").write_text(example)
    assert ask("import", tmp_path / "chat.jsonl")["events"] == 1


def test_the_example_settings_are_read(repo, home):
    repo.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    home.mkdir()
    (home / "config.toml").write_text("\n".join(blocks("settings.md", "toml")))
    found = ask("config")
    assert (found["briefing_tokens"], found["inject"], found["llm_provider"]) == (1500, False, "openai")
