"""Adding to one store the rows of another that it lacks. Where both have a memory, the librarian decides."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import Any

from dormouse.lean import json
from dormouse.model.memory import Change, Memory
from dormouse.model.plain import memory_from
from dormouse.store import Store
from dormouse.store.export import ONLY, TABLES
from dormouse.store.merge_ids import Ids
from dormouse.store.schema import REDACTED_BY, UPGRADED

Values = dict[str, Any]
_BATCH = 1000


@dataclass(frozen=True, slots=True)
class MergeRule:
    """How a table's rows are taken in. Ids need no rule: they are put right wherever they stand."""

    known_by: tuple[str, ...] = ()  # For a table that numbers its rows by `seq`: what tells them apart in any store.
    seqs: Mapping[str, str] = field(default_factory=dict)  # The columns that hold a seq, each with that seq's table.
    positions: Mapping[str, str] = field(default_factory=dict)  # The same, where that seq's row need not exist.
    verbatim: tuple[str, ...] = ()  # Columns that hold people's words, and no id.
    key: tuple[str, ...] = ()  # Of two rows that agree in these columns,
    version: str = ""  # the one with more in this column holds.
    whole: str = ""  # The rows that share this column's value come from one side alone.
    is_of_memory: bool = False  # A row comes only with its `memory`, since it is drawn from that one's words.


# All of `dumping.TABLES` are merged, in that order. One with no rule gains the rows whose primary key it lacks.
RULES = {
    "events": MergeRule(("id",), verbatim=("target", "text", "replaced")),
    "memories": MergeRule(("id",)),
    "changes": MergeRule(("batch", "memory", "reason")),
    "edits": MergeRule(("batch", "layer", "key", "reason"), positions={"position": "changes"}),
    "tombstones": MergeRule(verbatim=("hash",)),
    "entity_mentions": MergeRule(seqs={"event": "events"}),
    "entity_links": MergeRule(seqs={"event": "events"}),
    "memory_nodes": MergeRule(is_of_memory=True),
    "memory_entities": MergeRule(is_of_memory=True),
    "code_anchors": MergeRule(("memory", "cited"), is_of_memory=True),
    "code_anchor_lines": MergeRule(seqs={"anchor": "code_anchors"}),
    "folder_lines": MergeRule(whole="folder"),
    "steps": MergeRule(positions={"position": "changes"}),
    "set_aside_events": MergeRule(verbatim=("target", "text", "replaced")),
    "shares": MergeRule(key=("channel", "project", "id"), version="counter"),
}
_APART = ("projects", "sessions", "facts", "sqlite_sequence")  # Each has a method of its own.
_ENTITY_CURSORS = {"entities: event": "events", "entities: change": "changes"}


@dataclass(frozen=True, slots=True)
class ContestedMemory:
    """One memory on the two sides, each with the changes that the other side lacked."""

    ours: Memory
    theirs: Memory
    our_changes: list[Change]
    their_changes: list[Change]


@dataclass(slots=True)
class _Numbering:
    """The seqs of one table. A new row keeps its own where that is still free."""

    base: int  # Our last, before the merge.
    ours: dict[int, int] = field(default_factory=dict)  # By theirs, for all of their rows.
    added: list[int] = field(default_factory=list)  # Theirs, in order.

    def position(self, theirs: int) -> int:
        """Our point that parts the added rows as this point of theirs does."""
        count = bisect_right(self.added, theirs)
        return max(theirs, self.ours[self.added[count - 1]] if count else self.base)

    @property
    def last(self) -> int:
        return self.ours[self.added[-1]] if self.added else self.base


class Merge:
    """Inside one transaction of ours. With `is_later`, their store took over from ours, so its bookkeeping holds."""

    def __init__(self, ours: Store, theirs: Store, ids: Ids, *, is_later: bool) -> None:
        self._store, self._db, self._other = ours, ours.database, theirs.database
        self._ids, self._is_later = ids, is_later
        self._seqs: dict[str, _Numbering] = {}
        self._clocks = {row[0]: row[1] for row in self._db.rows("SELECT id, sessions FROM projects")}
        self._their_clocks = {row[0]: row[1] for row in self._other.rows("SELECT id, sessions FROM projects")}
        self._facts = {row[0]: row[1] for row in self._db.rows("SELECT name, value FROM facts")}
        self.new_projects: set[str] = set()
        self.arrived: set[str] = set()  # The ids of the memories that only they had,
        self.shared: dict[str, Memory] = {}  # and their versions of those that both had.

    def run(self) -> None:
        self._projects()
        self._outdate_documents()
        for table in TABLES:
            if table not in _APART:
                self._table(table, RULES.get(table, MergeRule()))
        self._sessions()
        self._bookkeeping()
        self._counters()
        if self._seqs["events"].added or self.arrived:
            self._store.index_after(self._seqs["events"].base)

    def added(self, table: str) -> int:
        return len(self._seqs[table].added)

    def known(self, table: str) -> int:
        return len(self._seqs[table].ours) - self.added(table)

    def contested(self) -> Iterator[ContestedMemory]:
        """The memories that both had, and that they have changed in ways that we had not heard of."""
        numbering = self._seqs["changes"]
        known = set(numbering.ours.values())
        for id in self._db.column("SELECT DISTINCT memory FROM changes WHERE seq > ? ORDER BY 1", (numbering.base,)):
            if id in self.shared and (own := self._store.memories.get(id)):
                seqs = self._db.column("SELECT seq FROM changes WHERE memory = ? ORDER BY seq", (id,))
                history = dict(zip(seqs, self._store.audit.of_memory(id), strict=True))
                ours = [change for seq, change in history.items() if seq not in known]
                yield ContestedMemory(
                    own, self.shared[id], ours, [history[seq] for seq in seqs if seq > numbering.base]
                )

    def _table(self, table: str, rule: MergeRule) -> None:
        is_numbered = bool(rule.known_by)
        rows = self._theirs(table, rule, "ORDER BY seq" * is_numbered)
        if rule.is_of_memory:
            rows = (row for row in rows if row["memory"] in self.arrived)
        if rule.whole:
            had = set(self._db.column(f"SELECT DISTINCT {rule.whole} FROM {table}"))
            rows = (row for row in rows if row[rule.whole] not in had)
        if rule.version:
            rows = self._overtaking(table, rule, rows)
        self._insert(table, self._numbered(table, rule, rows) if is_numbered else rows)

    def _theirs(self, table: str, rule: MergeRule, order: str = "") -> Iterator[Values]:
        """In our terms. A row that refers to one which was not taken in is left out."""
        for found in self._other.stream(f"SELECT * FROM {table} {ONLY.get(table, '')} {order}"):
            row = {
                name: value if name in rule.verbatim else self._ids.ours(value) for name, value in dict(found).items()
            }
            if table == "memories":  # It stays as many sessions old as it was.
                row["refreshed"] += self._clocks.get(row["project"], 0) - self._their_clocks.get(found["project"], 0)
            row |= {name: self._seqs[of].position(row[name]) for name, of in rule.positions.items()}
            seqs = {name: self._seqs[of].ours.get(row[name]) for name, of in rule.seqs.items()}
            if None not in seqs.values():
                yield row | seqs

    def _numbered(self, table: str, rule: MergeRule, rows: Iterable[Values]) -> Iterator[Values]:
        """The rows that are new, with their seqs here. Rows with one key are paired in their order."""
        ours = defaultdict[tuple[object, ...], list[int]](list)
        for seq, *key in self._db.stream(f"SELECT seq, {', '.join(rule.known_by)} FROM {table} ORDER BY seq DESC"):
            ours[tuple(key)].append(seq)
        highest = self._db.value(f"SELECT coalesce(max(seq), 0) FROM {table}")
        counted = self._db.value("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)) or 0
        numbering = self._seqs[table] = _Numbering(max(highest, counted))
        for row in rows:
            if same := ours.get(tuple(row[name] for name in rule.known_by)):
                numbering.ours[row["seq"]] = seq = same.pop()
                self._note_shared(table, row, seq)
                continue
            numbering.ours[row["seq"]] = seq = max(row["seq"], numbering.last + 1)
            numbering.added.append(row["seq"])
            if table == "memories":
                self.arrived.add(row["id"])
            yield row | {"seq": seq}

    def _note_shared(self, table: str, row: Values, seq: int) -> None:
        if table == "memories":
            nested = {name: json.loads(row[name]) for name in TABLES[table]}
            self.shared[row["id"]] = memory_from({name: row[name] for name in row if name != "seq"} | nested)
        elif row.get("undone"):
            self._db.write(f"UPDATE {table} SET undone = true WHERE seq = ? AND NOT undone", (seq,))

    def _overtaking(self, table: str, rule: MergeRule, rows: Iterable[Values]) -> Iterator[Values]:
        same = " AND ".join(f"{name} = :{name}" for name in rule.key)
        for row in rows:
            self._db.write(f"DELETE FROM {table} WHERE {same} AND {rule.version} < :{rule.version}", row)
            yield row

    def _insert(self, table: str, rows: Iterable[Values]) -> None:
        waiting = iter(rows)
        while batch := list(islice(waiting, _BATCH)):
            names, marks = ", ".join(batch[0]), ", ".join("?" * len(batch[0]))
            sql = f"INSERT INTO {table} ({names}) VALUES ({marks}) ON CONFLICT DO NOTHING"
            self._db.write_each(sql, [list(row.values()) for row in batch])

    def _projects(self) -> None:
        """One that both have keeps our count of sessions, or our memories would age by all of theirs at once."""
        for row in self._theirs("projects", MergeRule()):
            if row["id"] not in self._clocks:
                self._clocks[row["id"]] = row["sessions"]
                self.new_projects.add(row["id"])
                self._insert("projects", [row])
            elif self._is_later:
                sql = "UPDATE projects SET root = :root, remote = coalesce(nullif(:remote, ''), remote) WHERE id = :id"
                self._db.write(sql, row)

    def _outdate_documents(self) -> None:
        """Where each side has read another version of a file, the next `ingest` reads it again."""
        for row in self._theirs("documents", MergeRule()):
            self._db.write("UPDATE documents SET digest = '' WHERE session = :session AND digest != :digest", row)

    def _sessions(self) -> None:
        numbering = self._seqs["events"]
        for found in self._other.rows("SELECT * FROM sessions"):
            row = {name: self._ids.ours(value) for name, value in dict(found).items()}
            theirs = self._other.column("SELECT seq FROM events WHERE session = ?", (found["id"],))
            seqs = self._db.column("SELECT seq FROM events WHERE session = ? ORDER BY seq", (row["id"],))
            old = next(map(dict, self._db.rows("SELECT * FROM sessions WHERE id = ?", (row["id"],))), None)
            own = old or row | {"latest": 0, "slept": 0, "refined": 0}
            new = own | (row if row["active"] > own["active"] else {})
            new |= {
                "started": min(own["started"], row["started"]),
                "transcript": own["transcript"] or row["transcript"],
            }
            added = (seq for seq in seqs if seq > numbering.base and row["latest"])  # A document is never slept on.
            new["latest"] = max([own["latest"], *added])
            for cursor in ("slept", "refined"):  # It passes the events that either side has read, up to the first gap.
                read = {numbering.ours[seq] for seq in theirs if seq <= row[cursor]}
                new[cursor] = max([own[cursor], *takewhile(read.__contains__, (s for s in seqs if s > own[cursor]))])
            if new != old:
                self._db.write("DELETE FROM sessions WHERE id = ?", (row["id"],))
                self._insert("sessions", [new])

    def _bookkeeping(self) -> None:
        for row in self._theirs("facts", MergeRule()):
            name = row["name"]
            if (value := self._fact(name, self._facts.get(name), row["value"])) not in (None, self._facts.get(name)):
                self._db.set_fact(name, value)

    def _fact(self, name: str, ours: str | None, theirs: str) -> str | None:
        kind, _, project = name.partition(":")
        is_new = project in self.new_projects
        if name in (*UPGRADED, REDACTED_BY) or kind in ("widened", "unindexed"):
            return ours
        if name == "last_burial":
            return max(ours or theirs, theirs, key=float)
        if table := _ENTITY_CURSORS.get(name):  # What lies past it is read again, which adds nothing twice.
            numbering = self._seqs[table]
            unread = f"SELECT 1 FROM {table} WHERE seq > ? AND seq <= ? LIMIT 1"
            is_behind = self._db.value(unread, (int(ours or 0), numbering.base)) or (table == "changes" and self.shared)
            return ours if is_behind or not numbering.added else str(numbering.position(int(theirs)))
        if kind == "settled":
            at, clock, position = json.loads(theirs)
            return json.dumps([at, clock, self._seqs["changes"].position(position)]) if is_new else ours
        if kind == "trusted" and not (is_new or self._is_later):
            return ours  # The user may have ended that trust since.
        return theirs if ours is None or self._is_later else ours

    def _counters(self) -> None:
        for name, count in self._other.rows(f"SELECT name, seq FROM sqlite_sequence {ONLY['sqlite_sequence']}"):
            self._db.write("DELETE FROM sqlite_sequence WHERE name = ?", (name,))
            self._db.write("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, max(count, self._seqs[name].last)))
