"""Embedding in the background, by a real worker's child, against bare ONNX Runtime on the same texts."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass

from . import processes, stores
from .bench import Bench
from .figures import Figure
from .peers.minilm import BareModel
from .peers.palace import VERSION, MemPalace

TABLE = "Embedding in the background"
EVENTS = 2000
LEAST_SHARE = 0.8
PALACE_EVENTS = 1000
_PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Look:
    """The child's progress, just after it has stored a batch."""

    waiting: list[int]
    seconds: float
    cpu_seconds: float
    niceness: int


def run(bench: Bench) -> Iterator[Figure]:
    events, looks = _watch(bench)
    first, last = looks[0], looks[-1]
    texts = [events[seq] for seq in set(first.waiting) - set(last.waiting)]
    ours = {"By the clock": last.seconds - first.seconds, "By CPU time": last.cpu_seconds - first.cpu_seconds}
    for (column, took), bare in zip(ours.items(), _bare(texts), strict=True):
        for row, seconds in (("Bare ONNX Runtime", bare), ("Dormouse", took)):
            yield _rate(row, column, len(texts), seconds)
        share = bare / took
        yield Figure(
            TABLE, "Share", column, f"{share:.0%}", f"{LEAST_SHARE:.0%}", share >= LEAST_SHARE, {"share": share}
        )
    lower = last.niceness - os.getpriority(os.PRIO_PROCESS, 0)
    is_low = lower > 0 or last.niceness == 19
    yield Figure(TABLE, "Priority", "By the clock", f"nice {lower:+}", "low", is_low, {"niceness": lower})
    is_newest_first = all(sorted(look.waiting) == sorted(events)[: len(look.waiting)] for look in looks)
    text = "newest first" if is_newest_first else "other"
    yield Figure(TABLE, "Order", "By the clock", text, "newest first", is_newest_first)


def run_peers(bench: Bench) -> Iterator[Figure]:
    """MemPalace cannot search what it has not embedded, so this is its import."""
    peer, chat = MemPalace.installed(bench), bench.chat(PALACE_EVENTS)
    with bench.scratch() as sandbox:
        started = time.perf_counter()
        peer.mine(chat, sandbox.user / "palace")
        yield _rate(f"MemPalace {VERSION}, mining", "By the clock", PALACE_EVENTS, time.perf_counter() - started)


def _watch(bench: Bench) -> tuple[dict[int, str], list[Look]]:
    """The texts that waited at the start, by seq, and how the queue went down."""
    with bench.scratch() as sandbox:
        sandbox.dormouse("import", bench.chat(EVENTS))
        with sandbox.workspace() as space:
            stores.skip_sleep(space)
            looks, vectors, deadline = [], space.store.vectors, time.monotonic() + _PATIENCE_SECONDS
            events = {event.seq: event.text for event in space.store.journal.at(vectors.waiting_events(EVENTS))}
            left, worker = vectors.backlog(), processes.start_worker(sandbox.having(worker="on"))
            while now := vectors.backlog():
                if time.monotonic() > deadline:
                    raise SystemExit(f"The worker left {now} events without a vector.")
                if now < left and (waiting := vectors.waiting_events(EVENTS)):
                    child, left = processes.family(worker)[-1], now
                    niceness = os.getpriority(os.PRIO_PROCESS, child)
                    looks.append(Look(waiting, time.perf_counter(), processes.cpu_seconds(child), niceness))
                time.sleep(0.02)
    return events, looks


def _bare(texts: list[str]) -> tuple[float, float]:
    model = BareModel()
    model.vector("The first run is the slowest.")
    started, cpu = time.perf_counter(), time.process_time()
    for text in texts:
        model.vector(text)
    return time.perf_counter() - started, time.process_time() - cpu


def _rate(row: str, column: str, count: int, seconds: float) -> Figure:
    return Figure(TABLE, row, column, f"{count / seconds:.0f} events/s", raw={"events": count, "seconds": seconds})
