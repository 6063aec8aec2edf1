"""Moving in from other tools, and moving out."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from harness import FIXTURES, Repository, ask, files_holding, learned, run, workspace

from dormouse.store import merge
from dormouse.store.export import TABLES

pytestmark = pytest.mark.both_engines

INVOICES = ["Invoices are numbered by a database sequence, so that there are no gaps."]
MEM0 = ["Coupons expire after thirty days.", "Staging runs PostgreSQL 17."]
GRAPH = ["Checkout Service stores sessions in Redis.", "Checkout Service: Listens on port 8443"]
TOOLS = {
    "claude-mem.db": (
        "claude-mem",
        ["Totals were a cent short. Tax was rounded for each line, and is now rounded once for the cart."],
    ),
    "agentmemory.json": ("agentmemory", INVOICES),
    "standalone.json": ("agentmemory", INVOICES),
    "memory.db": (
        "memelord",
        [
            "Always squash commits before merging.",
            "The tests need the fixtures database. Failed approach: pytest. Working approach: make test",
        ],
    ),
    "graph.db": ("myelin", ["Nightly settlement: Refunds are settled in one batch at two."]),
    "history.db": ("mem0", MEM0),
    "mem0.json": ("mem0", MEM0),
    "memory.jsonl": ("mcp-memory", GRAPH),
    "read-graph.json": ("mcp-memory", GRAPH),
}


@pytest.fixture
def tools(repo, tmp_path):
    return Path(shutil.copytree(FIXTURES / "tools", tmp_path / "tools"))


def texts(cwd=None):
    return sorted(memory["text"] for memory in ask("list", cwd=cwd))


def briefed(agent):
    return ask("brief", "--agent", agent)["text"]


@pytest.mark.parametrize("name", TOOLS)
def test_another_tools_store_is_read_once_attributed_and_left_unchanged(name, tools):
    before = {path: path.read_bytes() for path in tools.iterdir()}
    agent, wanted = TOOLS[name]

    assert ask("import", tools / name)["memories"] == len(wanted)
    assert sorted(memory["text"] for memory in learned()) == wanted
    assert {(memory["agent"], memory["origin"]) for memory in learned()} == {(agent, "agent")}
    assert ask("import", tools / name)["events"] == 0
    assert {path: path.read_bytes() for path in tools.iterdir()} == before


def test_another_projects_notes_wait_for_it_and_history_is_only_searchable(tools, tmp_path):
    assert "1 note of the project 'blog'" in run("import", tools / "claude-mem.db").stderr
    assert ask("search", "AsciiDoc") == []
    assert [hit["type"] for hit in ask("search", "loop variable")] == ["event"]

    blog = Repository.create(tmp_path / "blog").root
    run("import", tools / "claude-mem.db", cwd=blog)
    assert texts(blog) == ["Posts are written in AsciiDoc. It was chosen for its includes."]


def test_claude_mems_export_gives_what_its_database_does(tools):
    tables = {
        "observations": "observations",
        "summaries": "session_summaries",
        "prompts": "user_prompts",
        "sessions": "sdk_sessions",
    }
    with closing(sqlite3.connect(tools / "claude-mem.db")) as database:
        database.row_factory = sqlite3.Row
        rows = {name: list(map(dict, database.execute(f"SELECT * FROM {table}"))) for name, table in tables.items()}
    (export := tools / "export.json").write_text(json.dumps({"totalObservations": 3, **rows}, indent=2), "utf-16")

    assert ask("import", export)["events"] == ask("import", tools / "claude-mem.db")["known"] == 6


def test_mem0_for_node_is_read_and_what_has_expired_is_only_searchable(tools):
    with closing(sqlite3.connect(node := tools / "node.db")) as database, database:
        database.execute("CREATE TABLE memory_history (id, memory_id, new_value, action, created_at, is_deleted)")
        changes = [
            ("a", "Staging is old.", "ADD"),
            ("b", "Gone.", "ADD"),
            ("a", MEM0[1], "UPDATE"),
            ("b", None, "DELETE"),
        ]
        database.executemany("INSERT INTO memory_history VALUES (1, ?, ?, ?, '2026-03-01T09:00:00Z', 0)", changes)
    sale = {
        "id": "c",
        "memory": "The sale is on.",
        "createdAt": "2020-01-01T09:00:00Z",
        "expiration_date": "2020-02-01",
    }
    (export := tools / "all.json").write_text(json.dumps({"results": [sale]}))
    run("import", node, export)

    assert texts() == [MEM0[1]]
    assert ask("search", "sale")[0]["time"].startswith("2020-01")


def test_what_myelin_has_superseded_is_only_searchable(tools):
    with closing(sqlite3.connect(tools / "graph.db")) as database, database:
        columns = "source_id, target_id, relationship, created_at, last_reinforced"
        database.execute(f"INSERT INTO edges ({columns}) SELECT 'new', id, 'supersedes', '', '' FROM nodes")
    run("import", tools / "graph.db")
    assert (texts(), len(ask("search", "Refunds are settled")) > 0) == ([], True)


def test_agentmemorys_procedures_and_insights_are_searchable(tools):
    export = json.loads((tools / "agentmemory.json").read_text())
    export["proceduralMemories"] = [{"id": "p", "name": "Release", "triggerCondition": "A tag", "steps": ["Sign it"]}]
    export["insights"] = [{"id": "i", "title": "Flakes", "content": "Clocks cause most."}]
    (tools / "agentmemory.json").write_text(json.dumps(export))
    run("import", tools / "agentmemory.json")
    assert [len(ask("search", word)) for word in ("sign", "clocks")] == [1, 1]
    assert texts() == INVOICES


def test_a_secret_is_not_taken_in_and_what_was_forgotten_does_not_return(tools, home):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    (path := tools / "list.json").write_text(json.dumps([{"id": "1", "memory": f"The bot's token is {key} in CI."}]))
    run("import", path, tools / "mem0.json")
    run("forget", next(memory["id"] for memory in ask("list") if "Coupons" in memory["text"]), "--yes")
    run("import", tools / "mem0.json", tools / "history.db")

    assert len(texts()) == 2
    assert files_holding(home, key) == files_holding(home, "Coupons expire") == []


def test_an_unknown_or_damaged_store_is_refused_by_name(tools):
    with closing(sqlite3.connect(other := tools / "other.db")) as database:
        database.execute("CREATE TABLE memories (a)")
    (cut := tools / "cut.db").write_bytes((tools / "claude-mem.db").read_bytes()[:5000])
    (broken := tools / "broken.json").write_text('{\n  "results": [\n    1,\n  ]\n}')

    assert f"{broken} is not valid JSON, at line" in run("import", broken, status=1).stderr
    assert f"{other} is a database, but not" in run("import", other, status=1).stderr
    assert f"{cut} cannot be read as a database" in run("import", cut, status=1).stderr


@pytest.fixture
def export(repo, tools, tmp_path):
    repo.commit({"cart.py": "def total():\n    return 1\n", "team.md": "Marta Lindqvist owns the Tollgate service."})
    with repo.session() as session:
        session.prompt("We always deploy with make ship, never by hand. 東京\u2028")
        session.bash("make", "no rule", 2)
    run("import", tools / "mem0.json")
    run("ingest", "team.md")
    run("guard", ask("remember", "Never run git push --force.", "--for", "codex")["id"])
    run("remember", "`total` in cart.py leaves out shipping.")
    run("forget", ask("remember", "The vault is behind the painting.")["id"], "--yes")
    learned()
    repo.session()
    run("export", path := tmp_path / "all.jsonl")
    return path


def test_an_export_gives_the_same_store_in_an_empty_home(export, repo, tmp_path, monkeypatch):
    def seen():
        return [
            ask("list", "--all"),
            ask("search", "deploy ship"),
            ask("graph", "Marta"),
            ask("stats"),
            briefed("codex"),
        ]

    before = seen()
    run("export", export)
    monkeypatch.setenv("DORMOUSE_HOME", str(tmp_path / "new"))
    run("import", export)

    old, new = (data.splitlines()[:-1] for data in (export.read_bytes(), run("export").stdout_bytes))
    [step] = set(new) - set(old)
    assert (json.loads(step)["row"]["kind"], sorted(new)) == ("merge", sorted([*old, step]))
    assert seen() == before
    assert ask("consolidate")["changes"] == []
    assert b"painting" not in export.read_bytes()
    assert export.stat().st_mode & 0o077 == 0
    assert ask("import", export)["events"] == 0


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[: data.rindex(b"\n", 0, -1)], "was cut off"),
        (lambda data: data[: len(data) // 2] + b"\n", "Nothing was restored"),
        (lambda data: data.replace(b'"version": 1', b'"version": 2'), "newer Dormouse"),
        (lambda data: data.replace(b'"kind": "rule"', b'"kind": "law"'), "is damaged"),
        (lambda data: data.replace(b'"hash"', b'"hash) --"'), "does not know"),
    ],
)
def test_a_spoiled_export_restores_nothing(export, spoil, cause, tmp_path, monkeypatch):
    export.write_bytes(spoil(export.read_bytes()))
    monkeypatch.setenv("DORMOUSE_HOME", str(tmp_path / "new"))

    assert cause in run("import", export, status=1).stderr
    assert ask("list", "--all") == ask("search", "deploy") == []


@pytest.mark.sqlite_only
def test_every_table_is_exported_or_derived_and_every_exported_field_is_documented(repo):
    derived = (
        "event_",
        "memory_words",
        "memory_vo",
        "memory_ve",
        "memory_cues",
        "unembedded_",
        "search_",
        "code_files",
        "code_symbols",
        "code_depends",
        "code_descriptions",
        "code_vectors",
        "code_bases",
    )
    manual = (Path(__file__).parents[2] / "docs" / "export.md").read_text()
    with workspace() as space:
        column = space.store.database.column
        tables = column("SELECT name FROM sqlite_master WHERE type = 'table'")
        fields = [name for table in TABLES for name in column(f"SELECT name FROM pragma_table_info('{table}')")]
        counting = {t for t in TABLES if {"seq", "event", "anchor"} & set(space.store.database.columns(t))}

    assert {table for table in tables if not table.startswith(derived)} == set(TABLES)
    assert counting - {"sqlite_sequence"} <= merge.RULES.keys()
    assert [name for name in fields if f"`{name}`" not in manual] == []
