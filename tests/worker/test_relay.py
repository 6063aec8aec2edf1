"""`dormouse mcp` has other processes run its tools, and a write is done once whatever becomes of them."""

import asyncio
import json
import os
import sys

import mcp
import pytest
from harness import PROGRAM, WINDOWS, ask, run
from processes import RULE, logged_faults, worker_pid

from dormouse.mcp import calls
from dormouse.mcp.calls import ToolCall
from dormouse.model.errors import StoreError
from dormouse.records import entries
from dormouse.resources import workers
from dormouse.settings.home import Home
from dormouse.startup import new_workspace
from dormouse.worker import client, relay

TASK = ToolCall("record", {"kind": "task", "text": "Rotate the keys."})


@pytest.fixture
def space(repo, monkeypatch):
    """A server's, which may use a worker."""
    monkeypatch.delenv("DORMOUSE_WORKER")
    with new_workspace() as space:
        yield space
    workers.stop(Home.default())


def tasks():
    return [record["text"] for record in ask("records")]


def test_a_server_starts_a_worker_when_it_needs_one_and_itself_loads_no_search(space, repo, tmp_path):
    with repo.session() as session:
        session.prompt(RULE)
    run("consolidate")
    repo.session().prompt("Forget the rule about pnpm.")
    command = ["-X", "importtime", *PROGRAM[1:], "mcp"]
    server = mcp.StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))

    async def converse(log):
        async with mcp.Client(mcp.stdio_client(server, log)) as agent:
            found = await agent.call_tool("search", {"query": "pnpm", "kind": "rule"})
            change = {"memory": found.structured_content["hits"][0]["id"], "action": "retire"}
            assert workers.stop(Home.default())
            kept = await agent.call_tool("remember", {"text": "Panels load lazily."})
            assert worker_pid()  # On Windows, this client ends it along with the server.
            return kept, await agent.call_tool("revise", {"changes": [change]})

    with (tmp_path / "imports").open("w") as log:
        kept, revised = asyncio.run(converse(log))

    assert kept.structured_content["text"] == "Panels load lazily."
    assert revised.content[0].text.startswith("Retired")
    loaded = {line.rpartition("|")[2].strip() for line in (tmp_path / "imports").read_text().splitlines()}
    assert "mcp.server.stdio" in loaded
    assert loaded.isdisjoint(
        {"numpy", "dormouse.tasks", "dormouse.steering", "uvicorn", "httpx2._client", "cryptography.utils"}
    )
    assert (bool(WINDOWS or worker_pid()), logged_faults()) == (True, [])


def test_the_worker_takes_the_servers_folder_agent_and_settings(space, repo, tmp_path, monkeypatch):
    workers.start(Home.default())
    there = space.beside(repo.create(tmp_path / "other").root)
    there.agent, note = "zed", ToolCall("remember", {"text": "Panels load lazily."})
    monkeypatch.setattr(calls, "perform", None)  # Not in this process.

    assert relay.Relay().perform(there, note).data["text"] == "Panels load lazily."
    assert ([memory["agent"] for memory in ask("list", cwd=there.folder)], ask("list")) == (["zed"], [])
    monkeypatch.setenv("DORMOUSE_CAPTURE", "off")
    assert "has paused Dormouse's capture" in relay.Relay().perform(there, note).text


@pytest.fixture
def silent_worker(space, monkeypatch):
    """Takes what a worker does with each request, of which the server then hears nothing."""

    def install(serve):
        monkeypatch.setattr(client, "is_answering", lambda _: True)
        monkeypatch.setattr(client, "ask", lambda _, __, *request, patience: serve(request) and None)

    return install


def in_a_worker(request):
    with new_workspace() as space:
        return json.loads(calls.answer(space, *request))


def test_a_write_whose_reply_was_lost_is_not_done_again(space, silent_worker):
    silent_worker(in_a_worker)

    reply = relay.Relay().perform(space, TASK)

    assert (reply.data, "had already stored this" in reply.text, tasks()) == (None, True, ["Rotate the keys."])


def test_a_write_that_a_silent_worker_had_not_done_is_done_here_and_not_by_it_later(space, silent_worker):
    waiting = []
    silent_worker(waiting.append)

    assert relay.Relay().perform(space, TASK).data["text"] == "Rotate the keys."

    assert [in_a_worker(request)["data"] for request in waiting] == [None, None]
    assert tasks() == ["Rotate the keys."]


def test_a_try_that_was_under_way_cannot_write_once_another_has(space):
    with calls.turn_once(space, "call:slow")(True):
        in_a_worker(calls.request(TASK, "", "call:quick"))
        with pytest.raises(StoreError, match="had already stored this"):
            entries.add(space, "task", "Rotate the keys.", {})

    assert tasks() == ["Rotate the keys."]


def test_a_worker_that_cannot_be_started_is_waited_for_only_once(space, monkeypatch):
    tries = []
    monkeypatch.setattr(relay, "_start_worker", lambda _: tries.append(1) or False)
    server = relay.Relay()

    assert [bool(server.perform(space, call).data) for call in (TASK, ToolCall("stats", {}))] == [True, True]
    assert (len(tries), tasks()) == (1, ["Rotate the keys."])


def test_a_server_that_was_not_given_the_llms_key_starts_no_worker(space, monkeypatch):
    for name, value in {"PROVIDER": "openai", "MODEL": "small", "URL": "http://127.0.0.1:1/v1"}.items():
        monkeypatch.setenv(f"DORMOUSE_LLM_{name}", value)
    monkeypatch.setenv("DORMOUSE_LLM_KEY_VARIABLE", "WITHHELD_KEY")

    with new_workspace() as keyless:
        assert relay.Relay().perform(keyless, TASK).data["text"] == "Rotate the keys."
    assert not workers.stop(Home.default())
