"""The time of a search in process, beside the peers'."""

import sqlite3
from collections.abc import Callable, Iterator, Sized
from contextlib import closing
from functools import partial
from itertools import islice
from math import inf
from pathlib import Path

import numpy as np

import dormouse

from . import corpus, stores
from .bench import Bench, corpus_name
from .embeddings import kept_embedder
from .figures import Figure
from .peers import fts5, minilm
from .peers.palace import VERSION, MemPalace
from .timing import Stopwatch

TABLE = "Search in process: median, p95"
OURS = "Dormouse"
QUERIES, LIMIT = 200, 10
MOST_AT_P95 = {100_000: 2, 1_000_000: 8}
LARGEST_PALACE = 100_000  # Filling a larger one would take longer than all the rest.
_FEWEST_QUERIES, _PEER_SECONDS = 20, 5
Search = Callable[[str, int], Sized]


def run(bench: Bench) -> Iterator[Figure]:
    for size in bench.sizes:
        sandbox = stores.ready(bench, size)
        with sandbox.entered(), dormouse.open(sandbox.project) as memory:
            watch = _timed(bench, size, OURS, memory.search)
        yield from (watch.baseline(), watch.figure(OURS, most_at_p95=MOST_AT_P95.get(size)))


def run_peers(bench: Bench) -> Iterator[Figure]:
    for size in bench.sizes:
        for row, search in _peers(bench, size):
            yield _timed(bench, size, row, search, _PEER_SECONDS).figure(row)


def prepare_peers(bench: Bench) -> None:
    for size in bench.sizes:
        _fts5_index(bench, size)
        if size <= LARGEST_PALACE:
            _palace(bench, size)


def _timed(bench: Bench, size: int, row: str, search: Search, most_seconds: float = inf) -> Stopwatch:
    """A slow peer is asked only the first of the questions."""
    first, *questions = islice(corpus.questions(size), QUERIES + 1)
    watch = Stopwatch(bench.sandbox(bench.work / "nobody"), TABLE, size)
    search(first, LIMIT)  # It loads the model and the vectors.
    for count, question in enumerate(questions, 1):
        if not watch.call(row, search, question, LIMIT):
            raise SystemExit(f"{row} found nothing for: {question}")
        if count >= _FEWEST_QUERIES and watch.spent(row) > most_seconds:
            break
    return watch


def _peers(bench: Bench, size: int) -> Iterator[tuple[str, Search]]:
    with closing(sqlite3.connect(_fts5_index(bench, size))) as connection:
        yield "Plain FTS5", partial(fts5.search, connection)

    model, real = minilm.BareModel(), kept_embedder(bench).vectors
    vectors = np.resize(real, (size, real.shape[1]))  # An exact scan takes as long whatever the vectors are.
    yield "Plain MiniLM", lambda query, limit: minilm.nearest(vectors, model.vector(query), limit)

    if size <= LARGEST_PALACE:
        with MemPalace.installed(bench).searching(_palace(bench, size)) as search:
            yield f"MemPalace {VERSION}", search


def _fts5_index(bench: Bench, size: int) -> Path:
    return bench.kept(f"{corpus_name()}/fts5-{size}.db", partial(fts5.fill, bench.chat(size)))


def _palace(bench: Bench, size: int) -> Path:
    fill = partial(MemPalace.installed(bench).file_exchanges, bench.chat(size), kept_embedder(bench).of_events)
    return bench.kept(f"{corpus_name()}/palace-{VERSION}-{size}", fill)
