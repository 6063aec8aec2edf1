"""A team's server on a real PostgreSQL: laptops, tokens, privacy on every route, and moving a store over."""

import json
import os
import re
from contextlib import ExitStack

import psycopg
import pytest
from harness import ask, eventually, files_holding, run, write_profile
from manual import blocks, follow
from real.test_schema import drive
from server import Server, served

from dormouse.mcp.tools import Tools
from tests.teams.test_shares import RULE, people

pytestmark = pytest.mark.real
SHOP, VAULT = "github.com/acme/shop", "github.com/acme/vault"


@pytest.fixture
def server(database, monkeypatch):
    monkeypatch.setenv("DORMOUSE_DATABASE_URL", database)
    with served(env=os.environ | {"DORMOUSE_WORKER": "on", "DORMOUSE_QUIET_SECONDS": "0"}) as server:
        yield server


@pytest.fixture
def client(server):
    with ExitStack() as stack:
        yield lambda user, *grants: stack.enter_context(
            Server(server.address, ask("token", "add", user, *grants)["token"])
        )


def everything_in(database):
    with psycopg.connect(database) as connection:
        tables = connection.execute(
            "SELECT schemaname, tablename FROM pg_tables WHERE schemaname ~ '^(user_|dormouse)'"
        )
        return "".join(str(connection.execute(f"SELECT * FROM {a}.{b}").fetchall()) for a, b in tables.fetchall())


def test_two_clones_exchange_memories_and_a_forget_reaches_every_copy(server, client, database, postgres, tmp_path):
    ada, ben = people(tmp_path, "Ada", "Ben")
    for each in (ada, ben):
        each.run("team", "join", server.address, "--project", SHOP, stdin=client(each.name, "--write", SHOP).token)
    fleet = client("fleet", "--read", SHOP)
    ada.run("remember", "My own notes are in the cellar.")
    id = ada.shares("The zanzibarian cache lives in Redis.")
    ben.run("consolidate")
    [copy] = ben.knows().values()
    assert (copy["author"], fleet.call("GET", "search", q="zanzibarian")[0]["origin"]) == ("Ada", "teammate")
    assert ("cellar" in everything_in(database), ada.repo.git("status", "--porcelain")) == (False, "")

    postgres.control("stop", "-m", "immediate")
    ben.run("edit", copy["id"], "The zanzibarian cache lives in Valkey.")
    assert "next sync" in ben.run("share", ben.ask("remember", RULE)["id"]).stderr
    postgres.control("start")
    for each in (ben, ada):
        each.run("team", "sync")
    assert {"The zanzibarian cache lives in Valkey.", RULE} <= set(ada.knows())

    ada.run("forget", id, "--yes")
    ben.run("team", "sync")
    assert files_holding(ada.home, "zanzibarian") == files_holding(ben.home, "zanzibarian") == []
    eventually(lambda: "zanzibarian" not in everything_in(database))  # The fleet has not come back.


def test_a_fleets_agent_captures_and_the_server_sleeps_and_any_copy_answers(client, with_model):
    fleet = client("fleet", "--write", SHOP)
    said = [{"role": "user", "text": RULE}, {"role": "assistant", "text": "My dog was sick all night."}]
    fleet.call("POST", "events", {"session": "one", "messages": said, "ended": True})
    eventually(lambda: RULE in fleet.call("GET", "briefing")["text"])
    with served() as other, Server(other.address, fleet.token) as again:
        again.call("POST", "sleep")
        assert again.call("GET", "search", q="ill puppy", kind="event")[0]["text"] == "My dog was sick all night."
        again.call("PUT", f"memories/{again.call('GET', 'memories', kind='rule')['items'][0]['id']}/share", {})
    assert RULE in client("Ben", "--read", SHOP).tool("brief")["structuredContent"]["text"]


def test_tokens_are_hashed_and_revocable_and_the_server_checks_what_it_is_sent(client, database):
    ada, ben = client("Ada", "--write", SHOP), client("Ben", "--write", SHOP)
    sent = {"id": "a1", "state": "live", "counter": 1, "writer": "w", "kind": "fact", "sensitivity": "team"}
    assert (
        "a secret"
        in ada.call("POST", "sync", {"sent": [sent | {"text": "DB_PASSWORD=hunter2hunter2"}]}, 400)["error"]["message"]
    )
    ada.call("POST", "sync", {"sent": [sent | {"text": "Invoices go monthly.", "author": "The boss"}]})
    [held] = ben.call("POST", "sync", {"sent": [sent | {"state": "forgotten", "counter": 9, "writer": "x"}]})["items"]
    assert (held["state"], held["author"]) == ("live", "Ada")

    assert ada.token not in everything_in(database)
    run("token", "revoke", ask("token", "list")[0]["id"])
    ada.call("GET", "overview", status=401)


def furnish(owner, project):
    """Private things of every sort, each with the telltale word. Returns their ids."""

    def call(*arguments, **query):
        return owner.call(*arguments, project=project, **query)

    said = [
        {"role": "user", "text": "Never use Zanzibarian mirrors in this repo. Priya Raman works at Zanzibarian Labs."}
    ]
    call("POST", "events", {"session": "zanzibarian", "messages": said, "ended": True})
    memory = call("POST", "memories", {"text": "We chose the zanzibarian cache.", "pinned": True})["id"]
    call("POST", f"memories/{memory}/contradiction", {"replacement": "The zanzibarian cache is gone."})
    call("POST", "records", {"kind": "signal", "text": "zanzibarian", "fields": {"value": 1}})
    record = call("POST", "records", {"kind": "diary", "text": "A zanzibarian day."})["id"]
    task = call("POST", "tasks", {"description": "Fix the zanzibarian cache"})["id"]
    call("POST", "sleep")
    shown = call("GET", f"memories/{memory}")
    session, entity = call("GET", "sessions")["items"][0]["id"], call("GET", "graph")["centres"][0]
    return [memory, record, task, session, entity, shown["evidence"][0]["id"], shown["history"][-1]["id"]]


def attempts(server, id):
    """A well-formed request for each route and each tool, aimed at this id."""
    bodies = {
        "remember": {"text": "Mine."},
        "edit": {"text": "Taken over.", "archived": True},
        "guard": {"commands": ["ls"]},
        "set_checks": {"checks": ["command:ls"]},
        "decide": {"action": "drop", "memories": [{"id": id}]},
        "undo": {"id": id},
        "erase": {"text": "mirrors"},
        "capture": {"session": "s", "messages": [{"role": "tool", "text": "Hello"}]},
        "recall": {"prompt": "Which cache did we choose?"},
        "start_task": {"description": "Fix the cache"},
        "end_task": {"ratings": {id: 0}},
        "report": {"text": "Which mirrors?", "kind": "user", "task": id},
        "add_record": {"kind": "task", "text": "Mine."},
        "update_record": {"text": "Taken over."},
        "save_page": {"text": "Mine.", "version": ""},
    }
    queries = (
        {"q": "mirrors cache day Priya", "id": id, "state": "all"},
        {"q": "Have I had a day before?", "name": "Priya Raman"},
    )
    for path, methods in server.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            body = bodies.get(operation["operationId"], {}) if "requestBody" in operation else None
            for query in (*queries, {"q": "Zanz"})[: 3 if method == "get" else 1]:
                yield operation["operationId"], method, path.format(id=id, page="goals"), query, body


def tool_calls(id):
    calls = {
        "search": {"query": "mirrors cache"},
        "show": {"id": id, "around": 3},
        "file_history": {"path": "/etc/passwd"},
        "graph": {"name": "Priya Raman"},
        "ask": {"kind": "diary"},
        "record": {"id": id, "text": "Taken over."},
        "remember": {"text": "Mine."},
        "start_task": {"description": "cache"},
        "end_task": {"task": id},
        "contradict": {"id": id},
    }
    yield from ((name, calls.get(name, {})) for name in vars(Tools) if not name.startswith("_"))
    yield from ((name, calls[name] | {"all_projects": True}) for name in ("search", "show"))


@pytest.mark.parametrize("intruder", ["Ben", "Ada"], ids=["another user", "her own token for another project"])
def test_no_route_or_tool_reaches_what_is_private_or_in_another_project(server, client, intruder):
    ada = client("Ada", "--write", SHOP, "--write", VAULT)
    projects = (SHOP, VAULT) if intruder == "Ben" else (VAULT,)
    ids = [id for project in projects for id in furnish(ada, project)][:7]
    other = client(intruder, "--write", SHOP)

    def state():
        return [
            ada.call("GET", path, project=each, state="all") for each in projects for path in ("memories", "records")
        ]

    before, overview = state(), other.call("GET", "overview")
    assert [overview[name] for name in ("sessions", "events", "memories", "tasks")] == [0, 0, {}, 0]
    assert "zanzibarian" in json.dumps(before)
    for id in ids:
        for name, method, path, query, body in attempts(server, id):
            here = other.request(method, path, params=query | {"project": SHOP}, json=body)
            assert here.status_code not in (422, 500, 503), (name, here.text)
            assert "zanzibarian" not in here.text.lower(), name
            if id == ids[0] and name != "projects":
                there = other.request(method, path, params=query | {"project": VAULT}, json=body)
                assert there.json()["error"]["message"] == "This token has no such project.", name
        for name, arguments in tool_calls(id):
            assert "zanzibarian" not in json.dumps(other.tool(name, SHOP, **arguments)).lower(), name
            assert id != ids[0] or other.tool(name, VAULT, **arguments)["isError"], name
    assert state() == before


def test_a_token_that_may_only_read_writes_by_no_route_or_tool(server, client):
    reader = client("Ben", "--read", SHOP)
    for name, method, path, query, body in attempts(server, "abcd"):
        if method != "get" and name not in ("recall", "sync"):
            assert reader.request(method, path, params=query, json=body).status_code == 403, name
    sent = [{"id": "a", "state": "forgotten", "counter": 1, "writer": "w"}]
    reader.call("POST", "sync", {"sent": sent}, 403)
    refused = {name for name, given in tool_calls("abcd") if "only read" in json.dumps(reader.tool(name, **given))}
    assert refused == {"record", "remember", "start_task", "end_task", "contradict"}


def test_a_store_is_moved_verified_and_served(repo, home, server, client, database):
    repo.git("remote", "add", "origin", f"https://{SHOP}.git")
    repo.commit({"cart.py": "def total():\n    return 1\n"})
    with repo.session() as session:
        session.prompt(f"{RULE} Priya Raman works at Initech.")
    run("remember", "The total in cart.py isn't rounded: it's \\ 100% \"exact\".")
    run("record", "task", "Fix the cart", "--due", "2031-01-01")
    write_profile(home, goals="A zanzibarian goal.\n")
    run("consolidate")

    assert ask("move", "Ada")["projects"] == [SHOP]

    ada = client("Ada", "--write", SHOP)
    assert [each["id"] for each in ada.call("GET", "memories")["items"]] == [each["id"] for each in ask("list")]
    assert [hit["id"] for hit in ada.call("GET", "search", q="pnpm")] == [hit["id"] for hit in ask("search", "pnpm")]
    assert ada.call("POST", "memories", {"text": "One more."})["id"]
    assert "zanzibarian" not in everything_in(database)
    assert "already" in run("move", "Ada", status=1).stderr


def test_the_manuals_commands_run(repo, server, client, monkeypatch):
    repo.git("remote", "add", "origin", f"https://{SHOP}.git")
    monkeypatch.setenv("DORMOUSE_TEAM_TOKEN", client("Ben", "--write", SHOP).token)
    for block in blocks("teams.md", "sh"):
        follow(block, {"58dd56de": ask("remember", RULE)["id"], "https://memory.example.com": server.address})
    assert RULE in client("Cy", "--read", SHOP).call("GET", "briefing")["text"]


def test_a_wrong_address_is_named_without_its_password(repo):
    for url in ("postgresql://ada:hunter2@/x?host=/no/such/folder", "hunter2"):
        said = run("token", "list", "--database", url, status=1).stderr
        assert re.match("Error: The database cannot be used", said)
        assert "hunter2" not in said


def test_an_old_pgvector_is_refused_with_the_remedy(repo, database):
    run("token", "list", "--database", database)
    with psycopg.connect(database) as connection:
        connection.execute("UPDATE pg_extension SET extversion = '0.7.4' WHERE extname = 'vector'")
    assert "has pgvector 0.7.4" in run("token", "list", "--database", database, status=1).output


def test_no_request_gives_a_5xx(client, tmp_path):
    drive(client("Ada", "--write", SHOP), tmp_path, examples=5)
