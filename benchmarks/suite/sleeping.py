"""What sleep costs after one new session, and what an event takes on disk."""

import json
from collections.abc import Iterator
from itertools import count, islice
from statistics import median

from . import corpus, long_sessions, stores
from .bench import Bench
from .figures import Figure, size_column
from .processes import Cost, cost_of
from .sandbox import DORMOUSE, Sandbox

TABLE = "Sleep, by `dormouse consolidate`"
SESSIONS, EVENTS = 3, 40
MOST_GROWTH = 1.5  # Against the smallest size. Past this, the cost is taken to follow the store's size.


def run(bench: Bench) -> Iterator[Figure]:
    medians = []
    for size in bench.sizes:
        with bench.scratch(stores.ready(bench, size)) as sandbox:
            idle = [cost_of(sandbox, DORMOUSE, "consolidate") for _ in range(SESSIONS)]
            costs = [_after(sandbox, session) for session in islice(_new_sessions(), SESSIONS)]
        medians.append(median(cost.seconds for cost in costs))
        target = f"{MOST_GROWTH}x the smallest size's" if len(medians) > 1 else ""
        is_met = medians[-1] <= MOST_GROWTH * medians[0] if target else None
        yield _figure("With nothing new", size, idle)
        yield _figure(f"After a session of {EVENTS} events", size, costs, target, is_met)
    yield from long_sessions.run(bench)


def run_disk(bench: Bench) -> Iterator[Figure]:
    table, before = "On disk", _bytes(stores.memories_only(bench))
    for size in bench.sizes:
        whole, column = _bytes(stores.ready(bench, size)), size_column(size)
        each, line = (whole - before) / size, bench.chat(size).stat().st_size / size
        yield Figure(table, "The store", column, f"{whole / 1e6:,.0f} MB", raw={"bytes": whole})
        yield Figure(table, "Bytes an event", column, f"{each:,.0f}", raw={"bytes": each})
        yield Figure(table, "Bytes a line of the imported file", column, f"{line:,.0f}", raw={"bytes": line})


def _new_sessions() -> Iterator[list[corpus.Message]]:
    sessions = (corpus.session(number, seed=1) for number in count())
    return (list(islice(corpus.messages(session), EVENTS)) for session in sessions if session.length >= EVENTS)


def _after(sandbox: Sandbox, session: list[corpus.Message]) -> Cost:
    chat = sandbox.user / f"{session[0]['session']}.jsonl"
    chat.write_text("".join(f"{json.dumps(message)}\n" for message in session), "utf-8")
    sandbox.dormouse("import", chat)
    cost = cost_of(sandbox, DORMOUSE, "consolidate")
    with sandbox.workspace() as space:
        if space.store.sessions.unslept() or space.store.vectors.backlog():
            raise SystemExit("Sleep left work undone.")
    return cost


def _figure(row: str, size: int, costs: list[Cost], target: str = "", is_met: bool | None = None) -> Figure:
    seconds, cpu = [cost.seconds for cost in costs], [cost.cpu_seconds for cost in costs]
    text = f"{median(seconds):.2f} s ({median(cpu):.2f} s of CPU)"
    return Figure(TABLE, row, size_column(size), text, target, is_met, {"seconds": seconds, "cpu_seconds": cpu})


def _bytes(sandbox: Sandbox) -> int:
    return sum(path.stat().st_size for path in sandbox.home.glob("store.db*"))
