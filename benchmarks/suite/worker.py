"""Search from the shell through a warm worker, what it and an MCP server then hold, and that it leaves when idle."""

import json
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

from . import corpus, hooks, processes, stores
from .bench import Bench
from .figures import Figure, size_column
from .sandbox import DORMOUSE, Sandbox
from .timing import Stopwatch

TABLE = "Search from the shell, with a warm worker: median, p95"
MEMORY_TABLE = "Resident memory"
SEARCH = "`dormouse search`"
SEARCHES, SESSIONS = 60, 40
MOST_RATIO = {100_000: 4}
MOST_SERVER_MEGABYTES = 70
MOST_MEGABYTES = {100_000: 200, 1_000_000: 400}
_PATIENCE_SECONDS = 120
_MAY_REFUSE = ("graph", "file_history", "revise")  # The project has no files, and no user has asked for a change.


def run(bench: Bench) -> Iterator[Figure]:
    for size in bench.sizes:
        with bench.scratch(stores.ready(bench, size)) as copy:
            sandbox, column = copy.having(worker="on"), size_column(size)
            _configure(sandbox, quiet_seconds=86400)
            launchers = hooks.connect(copy)
            processes.wait_until_calm(worker := processes.start_worker(sandbox))
            hooks.play(sandbox, Stopwatch(sandbox, "", size), launchers, islice(hooks.played(sandbox), SESSIONS))
            yield from _searches(sandbox, size)
            yield from _server(sandbox, size)
            processes.wait_until_calm(worker)

            held, peak = (processes.megabytes(worker, measure) for measure in ("VmRSS", "VmHWM"))
            most = MOST_MEGABYTES.get(size)
            target, is_met = (f"{most} MB at {size:,}", 0 < held <= most) if most else ("", None)
            text, row = f"{held:.0f} MB (peak {peak:.0f})", "The worker, after hooks, searches and tools"
            yield Figure(MEMORY_TABLE, row, column, text, target, is_met, {"megabytes": held, "peak": peak})
            left = _left_once_idle(sandbox, worker)
            yield Figure(
                MEMORY_TABLE,
                "The worker, once idle",
                column,
                f"{left:.0f} MB",
                "nothing",
                not left,
                {"megabytes": left},
            )


def _searches(sandbox: Sandbox, size: int) -> Iterator[Figure]:
    watch, (first, *questions) = Stopwatch(sandbox, TABLE, size), islice(corpus.questions(size), SEARCHES + 1)
    sandbox.dormouse("search", first)  # The worker loads the vectors.
    for question in questions:
        if not json.loads(watch.command(SEARCH, [DORMOUSE, "search", question, "--json"])):
            raise SystemExit(f"Nothing was found for: {question}")
    yield watch.baseline()
    yield watch.figure(SEARCH, MOST_RATIO.get(size))


def _server(sandbox: Sandbox, size: int) -> Iterator[Figure]:
    """The server's memory with that of any child that it keeps, and the most that any tool leaves it with."""
    question = next(corpus.questions(size))
    with processes.mcp_session(sandbox) as (server, send):
        held: dict[str, float] = {}

        def call(name: str, /, **arguments: object) -> dict[str, Any]:
            result = send("tools/call", {"name": name, "arguments": arguments})
            if result.get("isError") and name not in _MAY_REFUSE:
                raise SystemExit(f"{name} failed: {result['content']}")
            held[name] = sum(map(processes.megabytes, processes.family(server)))
            return result.get("structuredContent", {})

        call("show", id=call("search", query=question)["hits"][0]["id"], around=5)
        call("ask", question=question)
        call("graph", name="README.md")
        call("file_history", path="README.md")
        for name in ("brief", "stats", "memories", "recap"):
            call(name)
        call("record", kind="task", text="Rotate the staging keys.")
        call("end_task", task=call("start_task", description=question)["id"])
        memory = call("remember", text="The invoice export test is flaky outside UTC.")["id"]
        call("revise", changes=[{"memory": memory, "action": "retire"}])
        call("contradict", id=memory)
        if missed := {tool["name"] for tool in send("tools/list", {})["tools"]} - held.keys():
            raise SystemExit(f"These tools were not called: {missed}")
    for when, most in (("a search", held["search"]), ("every tool", max(held.values()))):
        row, is_met = f"`dormouse mcp`, after {when}", 0 < most <= MOST_SERVER_MEGABYTES
        target = f"{MOST_SERVER_MEGABYTES} MB"
        yield Figure(MEMORY_TABLE, row, size_column(size), f"{most:.0f} MB", target, is_met, {"megabytes": most})


def _left_once_idle(sandbox: Sandbox, worker: int) -> float:
    """The megabytes that it and its children still hold, once it has been told to wait only a second for work."""
    _configure(sandbox, quiet_seconds=0, idle_seconds=1)
    seen, deadline = {worker}, time.monotonic() + _PATIENCE_SECONDS
    while (left := sum(map(processes.megabytes, seen))) and time.monotonic() < deadline:
        seen.update(processes.family(worker))
        time.sleep(0.05)
    return left


def _configure(sandbox: Sandbox, **settings: int) -> None:
    for name, value in settings.items():
        sandbox.having(worker="off").dormouse("config", name, str(value))
