"""Memories, and the small index of their own that hooks search. Only the librarian calls `put` and `delete`."""

from dormouse.lean import json
from dormouse.lean.caches import lru_cache
from dormouse.lean.hints import Any, Callable, Iterable, Sequence
from dormouse.lean.records import field_names, replace
from dormouse.model.memory import EPISODES, LIVE, RULES, Kind, Memory, State
from dormouse.model.plain import LISTS, memory_from, to_plain
from dormouse.store.database import IN_NUMBERS, Database, Parameters, Row, at_most, listed

_NAMES = field_names(Memory)
_MOST_KEPT = 400  # Twice what a briefing chooses from.
_JSON = ("cues", *LISTS)
_PUT = f"""INSERT INTO memories ({", ".join(_NAMES)}) VALUES ({", ".join(f":{name}" for name in _NAMES)})
           ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _NAMES[1:])}
           RETURNING seq"""
_VISIBLE = "(project = :project OR project IS NULL) AND state IN (SELECT value FROM json_each(:states))"
_MOST_USEFUL = "ORDER BY pinned DESC, graduated DESC, refreshed DESC, seq DESC"
# In the very words of the index `memories_standing`, or SQLite would not use it.
_STANDING = """state IN ('active', 'doubted') AND (pinned OR kind IN ('correction', 'preference', 'rule')
               OR graduated AND kind NOT IN ('episode', 'unfinished'))"""

# Cues that need no lookup by value.
GUARDED = "guarded"
CHECKED = "checked"
FAILURE = "failure"
CONFINED = "confined"


def command_cue(word: str) -> str:
    return f"command:{word.rsplit('/', 1)[-1]}"


def agent_cue(name: str) -> str:
    return f"agent:{name}"


def source_cue(path: str) -> str:
    return f"source:{path}"


def overriding_cue(id: str) -> str:
    return f"overrides:{id}"


def file_cue(path: str) -> str:
    return f"file:{path}"


class Memories:
    def __init__(self, database: Database, terms: Callable[[str], list[str]]) -> None:
        self._db = database
        self._terms = terms
        self._of_each_project = database.dialect.same("project", "p.value")
        # Hooks ask for the same rules again and again. The key is the whole row, so nothing here can be out of date.
        self._decoded = lru_cache(_MOST_KEPT)(_decoded)

    def put(self, memory: Memory, before: Memory | None) -> None:
        row = to_plain(memory)
        row |= {name: json.dumps(row[name]) for name in _JSON}
        with self._db.transaction():
            seq = self._db.write(_PUT, row)[0][0]
            self._index(seq, memory)
            if before and (before.text != memory.text or _code_cues(before) - _code_cues(memory)):
                unanchor(self._db, memory.id)
            if before is None or _meaning(before) != _meaning(memory):
                self._db.write("DELETE FROM memory_vectors WHERE memory = ?", (seq,))
                self._db.write("INSERT INTO unembedded_memories VALUES (?) ON CONFLICT DO NOTHING", (seq,))

    def delete(self, id: str) -> None:
        with self._db.transaction():
            unanchor(self._db, id)
            for (seq,) in self._db.write("DELETE FROM memories WHERE id = ? RETURNING seq", (id,)):
                self._db.write("DELETE FROM memory_words WHERE rowid = ?", (seq,))
                for table in ("memory_cues", "memory_vectors", "unembedded_memories"):
                    self._db.write(f"DELETE FROM {table} WHERE memory = ?", (seq,))

    def reindex(self) -> None:
        for row in self._db.rows("SELECT * FROM memories"):
            self._index(row["seq"], memory_of(row))

    def get(self, id: str) -> Memory | None:
        return next(iter(self._select("WHERE id = ?", (id,))), None)

    def with_ids(self, ids: Iterable[str]) -> dict[str, Memory]:
        return {each.id: each for each in self._select("WHERE id IN (SELECT value FROM json_each(?))", (listed(ids),))}

    def has_any(self, ids: Iterable[str], state: State) -> bool:
        sql = "SELECT 1 FROM memories WHERE id IN (SELECT value FROM json_each(?)) AND state = ? LIMIT 1"
        return bool(self._db.value(sql, (listed(ids), state.value)))

    def at(self, seqs: Iterable[int]) -> dict[int, Memory]:
        rows = self._db.rows(f"SELECT * FROM memories WHERE seq {IN_NUMBERS}", (listed(seqs),))
        return {row["seq"]: memory for row, memory in zip(rows, self._memories(rows), strict=True)}

    def starting(self, prefix: str) -> list[Memory]:
        return self._select("WHERE id >= ? AND id < ? LIMIT 2", (prefix, prefix + "\x7f"))

    def of_project(
        self, project: str, states: Iterable[State] = LIVE, kinds: Iterable[Kind] = Kind, limit: int = -1
    ) -> list[Memory]:
        """Newest first, with those that hold in every project. Of each state and kind, only the newest are read."""
        return self._ranked(
            f"""SELECT seq FROM json_each(:projects) AS p, json_each(:states) AS s, json_each(:kinds) AS k
                CROSS JOIN memories WHERE seq IN (
                    SELECT seq FROM memories WHERE {self._of_each_project} AND state = s.value AND kind = k.value
                    ORDER BY since DESC, seq DESC LIMIT :n)
                ORDER BY since DESC, seq DESC LIMIT :n""",
            {
                "projects": listed([project, None]),
                "states": listed(states),
                "kinds": listed(kinds),
                "n": at_most(limit),
            },
            lambda memory: memory.since,
        )

    def citing(self, project: str, events: Iterable[str], states: Iterable[State]) -> list[Memory]:
        """Those with any of these events among their evidence, oldest first."""
        return self._select(
            f"""WHERE {_VISIBLE} AND EXISTS
                (SELECT 1 FROM json_each(:events) AS e WHERE evidence LIKE '%' || e.value || '%') ORDER BY seq""",
            {"project": project, "states": listed(states), "events": listed(events)},
        )

    def merged_into(self, id: str) -> list[Memory]:
        return self._select("WHERE rival = ? AND state = 'archived'", (id,))

    def everywhere(self) -> list[Memory]:
        return self._select("", ())

    def unrefreshed(self, project: str, clock: int) -> list[Memory]:
        """The project's own, live or candidate, that were last learned, or last helped, at this clock or before."""
        return self._select(
            f"WHERE {_VISIBLE} AND project IS NOT NULL AND refreshed <= :clock",
            {"project": project, "states": listed((*LIVE, State.CANDIDATE)), "clock": clock},
        )

    def on_branches(self, project: str) -> list[Memory]:
        return self._select(f"WHERE {_VISIBLE} AND branch != ''", {"project": project, "states": listed(LIVE)})

    def standing(self, project: str, limit: int) -> list[Memory]:
        """Live rules, and what is pinned or has graduated; the pinned and the most recently useful first."""
        return self._ranked(
            f"""SELECT seq FROM json_each(:projects) AS p CROSS JOIN memories WHERE seq IN (
                    SELECT seq FROM memories WHERE {self._of_each_project} AND {_STANDING} {_MOST_USEFUL} LIMIT :limit)
                {_MOST_USEFUL} LIMIT :limit""",
            {"projects": listed([project, None]), "limit": limit},
            _usefulness,
        )

    def cued(self, project: str, cues: Iterable[str], limit: int = 200) -> list[Memory]:
        """Live memories with any of these cues; the pinned and the most recently useful first."""
        return self._ranked(
            f"""SELECT seq FROM memories {self._db.dialect.not_indexed} WHERE {_VISIBLE} AND seq IN
                (SELECT memory FROM memory_cues WHERE cue IN (SELECT value FROM json_each(:cues)))
                {_MOST_USEFUL} LIMIT :limit""",
            {"project": project, "states": listed(LIVE), "cues": listed(cues), "limit": at_most(limit)},
            _usefulness,
        )

    def matching(self, project: str, terms: Sequence[str], limit: int, states: Iterable[State] = LIVE) -> list[int]:
        """Seqs, best first."""
        if not terms:
            return []
        return self._db.column(  # All are ranked first, so that only the best are looked up. OFFSET keeps that order.
            f"""SELECT seq FROM ({self._db.dialect.ranked_memories}) AS scored CROSS JOIN memories
                WHERE seq = ranked AND {_VISIBLE} {self._db.dialect.in_that_order} LIMIT :limit""",
            {"project": project, "states": listed(states), "query": self._db.dialect.any_of(terms), "limit": limit},
        )

    def rules_matching(self, terms: Sequence[str], limit: int) -> list[Memory]:
        """The best keyword matches among the live rules of all projects."""
        if not terms:
            return []
        seqs = self._db.column(
            f"""SELECT seq FROM ({self._db.dialect.ranked_memories}) AS scored CROSS JOIN memories
                WHERE seq = ranked AND {_STANDING} {self._db.dialect.in_that_order} LIMIT :limit""",
            {"query": self._db.dialect.any_of(terms), "limit": limit},
        )
        return [memory for memory in self.at(seqs).values() if memory.kind in RULES]

    def matching_cued(self, project: str, terms: Sequence[str], cue: str, limit: int = 12) -> list[Memory]:
        """The best keyword matches among the live memories with a cue."""
        if not terms:
            return []
        query = self._db.dialect.any_of(set(terms))
        rows = self._db.rows(
            f"""SELECT memories.* FROM ({self._db.dialect.scored_memories}) AS scored
                CROSS JOIN memory_cues CROSS JOIN memories
                WHERE cue = :cue AND memory = ranked AND seq = memory AND {_VISIBLE}
                ORDER BY score DESC LIMIT :limit""",
            {"project": project, "states": listed(LIVE), "query": query, "cue": cue, "limit": limit},
        )
        return [memory_of(row) for row in rows]

    def words(self, seqs: Iterable[int]) -> dict[int, tuple[set[str], set[str]]]:
        """The terms of each memory's claim, and of its context."""
        sql = f"SELECT rowid, claim, context FROM memory_words WHERE rowid {IN_NUMBERS}"
        return {row[0]: (set(row[1].split()), set(row[2].split())) for row in self._db.rows(sql, (listed(seqs),))}

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """In how many memories each term occurs."""
        return {row[0]: row[1] for row in self._db.rows(self._db.dialect.memory_frequencies, (listed(terms),))}

    def size(self) -> int:
        """How many memories were ever made, in all projects."""
        return int(self._db.value("SELECT max(seq) FROM memories") or 0)

    def newest_project(self) -> str:
        sql = f"SELECT project FROM memories {self._db.dialect.not_indexed} WHERE project != '' ORDER BY seq DESC"
        return self._db.value(f"{sql} LIMIT 1") or ""

    def counts(self, project: str, states: Iterable[State] = LIVE) -> dict[str, int]:
        sql = f"SELECT kind, count(*) FROM memories WHERE {_VISIBLE} GROUP BY 1 ORDER BY 2 DESC"
        return {row[0]: row[1] for row in self._db.rows(sql, {"project": project, "states": listed(states)})}

    def count_rules(self, project: str) -> int:
        """Of those in use."""
        sql = f"""SELECT count(*) FROM json_each(?) AS p CROSS JOIN memories WHERE {self._of_each_project}
                  AND state IN ('active', 'doubted') AND kind IN ('correction', 'preference', 'rule')"""
        return int(self._db.value(sql, (listed([project, None]),)))

    def repeats(self, project: str, kinds: Iterable[Kind]) -> int:
        sql = """SELECT sum(repeats) FROM memories
                 WHERE project = ? AND rival = '' AND state != 'candidate'
                 AND kind IN (SELECT value FROM json_each(?))"""
        return int(self._db.value(sql, (project, listed(kinds))) or 0)

    def _select(self, clauses: str, parameters: Parameters) -> list[Memory]:
        return self._memories(self._db.rows(f"SELECT * FROM memories {clauses}", parameters))

    def _ranked(self, seqs: str, parameters: Parameters, rank: Callable[[Memory], Any]) -> list[Memory]:
        """Highest first, and of equals the newest. SQLite would take as long to sort whole rows as to read them."""
        return sorted(self._select(f"WHERE seq IN ({seqs}) ORDER BY seq DESC", parameters), key=rank, reverse=True)

    def _memories(self, rows: list[Row]) -> list[Memory]:
        names = tuple(rows[0].keys()) if rows else ()
        return [self._decoded(names, tuple(row)) for row in rows]

    def _index(self, seq: int, memory: Memory) -> None:
        context = " ".join((*memory.cues.situations, *memory.cues.files, *memory.cues.errors))
        self._db.write("DELETE FROM memory_words WHERE rowid = ?", (seq,))
        self._db.write(
            "INSERT INTO memory_words (rowid, claim, context) VALUES (?, ?, ?)",
            (seq, " ".join(self._terms(memory.text)), " ".join(self._terms(context))),
        )
        self._db.write("DELETE FROM memory_cues WHERE memory = ?", (seq,))
        if memory.state in LIVE and (memory.pinned or memory.kind not in EPISODES):
            self._db.write_each("INSERT INTO memory_cues VALUES (?, ?)", [(cue, seq) for cue in _cues(memory)])


def _usefulness(memory: Memory) -> tuple[bool, bool, int]:
    """As in `_MOST_USEFUL`."""
    return memory.pinned, memory.graduated, memory.refreshed


def _cues(memory: Memory) -> set[str]:
    cues = memory.cues
    flags = {GUARDED: memory.guards, CHECKED: cues.checks, FAILURE: cues.errors, CONFINED: cues.paths}
    commands = (words[0] for phrase in (*memory.cues.commands, *memory.rejects) if (words := phrase.split()))
    named = (
        *map(file_cue, memory.cues.files),
        *map(agent_cue, memory.cues.agents),
        *map(source_cue, memory.cues.sources),
        *map(overriding_cue, memory.cues.overrides),
    )
    return {*map(command_cue, commands), *named, *(cue for cue in flags if flags[cue])}


def _meaning(memory: Memory) -> object:
    """What its vectors depend on."""
    return memory.text, replace(memory.cues, checks=(), checks_from=())


def _code_cues(memory: Memory) -> set[str]:
    return {*memory.cues.files, *memory.cues.anchors}


def unanchor(database: Database, memory: str, cited: str = "") -> None:
    """Delete one of a memory's anchors, or all. They are drawn from its words, and must not outlast them."""
    sql = "DELETE FROM code_anchors WHERE memory = ? AND ? IN ('', cited) RETURNING seq"
    for (seq,) in database.write(sql, (memory, cited)):
        database.write("DELETE FROM code_anchor_lines WHERE anchor = ?", (seq,))


def memory_of(row: Row) -> Memory:
    return _decoded(row.keys(), row)


def _decoded(names: Iterable[str], values: Iterable[Any]) -> Memory:
    plain = dict(zip(names, values, strict=True))
    del plain["seq"]
    plain.update(zip(_JSON, json.loads(f"[{','.join([plain[name] for name in _JSON])}]"), strict=True))
    return memory_from(plain)
