"""Events, their keyword index, and the cursors of the files that they came from."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, fields
from typing import TYPE_CHECKING

from dormouse.lean import json
from dormouse.lean.caches import cached_property
from dormouse.model.clock import Clock
from dormouse.model.ids import new_id
from dormouse.model.journal import SPOKEN, Cursor, Event, EventType, Origin
from dormouse.model.plain import event_from
from dormouse.store.database import IN_NUMBERS, Database, Row, listed

if TYPE_CHECKING:
    from dormouse.model.steps import Step
    from dormouse.store.steps import Steps

_COLUMNS = ", ".join(f"events.{field.name}" for field in fields(Event))
_INSERTED = """id, project, session, at, act, origin, failed, tokens, turn, speaker, subagent, source_id, target, text,
               replaced"""
_PAGE = 5000
_FEW_EVENTS, _FEW_TEXTS = 1000, 30  # To scan a short session, or any for many texts, is quicker than the keyword index.
_TERMS_SOUGHT = 6
_IS_PROMPT = "act IN ('conversation', 'notification') AND origin IN ('user', 'script', 'host')"


class Journal:
    def __init__(self, database: Database, terms: Callable[[str], str], clock: Clock) -> None:
        self._now = clock
        self._db = database
        self._terms = terms
        self.step: Step | None = None  # The import that is under way.

    @contextmanager
    def adding_for(self, step: "Step | None") -> Iterator[None]:
        """The events that are added inside are this step's, and leave when it is undone."""
        outer, self.step = self.step, step
        try:
            yield
        finally:
            self.step = outer

    def credit(self, step: "Step", added: dict[str, list[str]]) -> None:
        """Note the ids of the events that a step added, by project."""
        from dormouse.store.steps import EVENTS

        for project, ids in added.items():
            if ids:
                self._steps.add(step)
                self._steps.add_part(step.id, EVENTS, ids, project)

    def note_heard(self, session: str, events: Sequence[Event]) -> None:
        """A hook saw these, and some were stored already, perhaps by an import and under another id."""
        same = self.get(event.id for event in events)
        known = {event.id for event in same}
        alike = self.holding([session], (event.content for event in events if event.id not in known))
        self._steps.mark_heard((*same, *alike))

    def add(self, project: str, session: str, events: Iterable[Event]) -> list[int]:
        """Store the events that are new, and return their seqs."""
        return self.add_all([(project, session, list(events))])[0]

    def add_all(self, stretches: Sequence[tuple[str, str, Sequence[Event]]]) -> list[list[int]]:
        """The same for many sessions at once, each with its project. The index is written once for them all."""
        with self._db.transaction():
            last = self._db.value("SELECT coalesce(max(seq), 0) FROM events")
            self._db.write_each(
                f"INSERT INTO events ({_INSERTED}) VALUES (?{', ?' * 14}) ON CONFLICT (id) DO NOTHING",
                (_row(project, session, event) for project, session, events in stretches for event in events),
            )
            sql = f"SELECT {self._db.dialect.json_object('id', 'seq')} FROM events WHERE seq > ?"
            seqs = json.loads(self._db.value(sql, (last,)) or "{}")
            added = [[(seq, e) for e in events if (seq := seqs.pop(e.id, 0))] for _, _, events in stretches]
            self._index([pair for stretch in added for pair in stretch])
            if self.step:
                ids: dict[str, list[str]] = {}
                for (project, _, _), stretch in zip(stretches, added, strict=True):
                    ids.setdefault(project, []).extend(event.id for _, event in stretch)
                self.credit(self.step, ids)
        return [[seq for seq, _ in stretch] for stretch in added]

    def put_back(self, events: Sequence[tuple[str, Event]]) -> set[int]:
        """Each comes with its project. Returns the seqs of those that found their old place free."""
        last = self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'events'") or 0
        placed = {e.seq for _, e in events if e.seq <= last} - {e.seq for e in self.at(e.seq for _, e in events)}
        rows = [(event.seq, *_row(project, event.session, event)) for project, event in events if event.seq in placed]
        self._db.write_each(f"INSERT INTO events (seq, {_INSERTED}) VALUES (?{', ?' * 15})", rows)
        self._index([(event.seq, event) for _, event in events if event.seq in placed])
        self.add_all([(project, event.session, [event]) for project, event in events if event.seq not in placed])
        self._db.write("DELETE FROM search_pages WHERE sort = 'events'")
        self._db.set_fact("revision", new_id())
        return placed

    def rewrite(self, old: Event, new: Event) -> None:
        """Replace an event's text, outcome or origin. Its row stays, so that importing it again adds nothing."""
        with self._db.transaction():
            self._unindex(old)
            self._db.write(
                "UPDATE events SET act = ?, origin = ?, target = ?, text = ?, replaced = ?, failed = ? WHERE seq = ?",
                (new.act.value, new.origin.value, new.target, new.text, new.replaced, int(new.failed), old.seq),
            )
            self._index([(old.seq, new)])

    def delete(self, events: Iterable[Event]) -> None:
        """Remove stored events whole, as when their document no longer says them."""
        with self._db.transaction():
            for event in events:
                self._unindex(event)
                self._db.write("DELETE FROM events WHERE seq = ?", (event.seq,))

    def reindex(self) -> None:
        self._db.write(self._db.dialect.clear_events)
        for page in self.pages(None):
            self.index_words([(event.seq, event) for event in page])

    def name_turn(self, seq: int, turn: str) -> None:
        self._db.write("UPDATE events SET turn = ? WHERE seq = ?", (turn, seq))

    def name_source(self, seq: int, source_id: str, turn: str) -> None:
        self._db.write("UPDATE events SET source_id = ?, turn = ? WHERE seq = ?", (source_id, turn, seq))

    def pages(self, project: str | None) -> Iterator[list[Event]]:
        """All events of one project, or of every one."""
        seq, clauses = 0, "WHERE seq > ?1 AND (?2 IS NULL OR project = ?2) ORDER BY seq LIMIT ?3"
        while page := self._select(clauses, (seq, project, _PAGE)):
            yield page
            seq = page[-1].seq

    def get(self, ids: Iterable[str]) -> list[Event]:
        """In the order of `ids`."""
        return self._select("JOIN json_each(?) AS wanted ON events.id = wanted.value ORDER BY key", (listed(ids),))

    def at(self, seqs: Iterable[int]) -> list[Event]:
        return self._select(f"WHERE seq {IN_NUMBERS}", (listed(seqs),))

    def starting(self, prefix: str) -> list[Event]:
        return self._select("WHERE id >= ? AND id < ? LIMIT 2", (prefix, prefix + "\x7f"))

    def of_session(self, session: str, *, after: int = 0, before: int | None = None) -> list[Event]:
        """All its events, or those between two seqs."""
        clauses = "WHERE session = ? AND seq > ? AND seq < ? ORDER BY at, seq"
        return self._select(clauses, (session, after, sys.maxsize if before is None else before))

    def own_ids(self, session: str, ids: Iterable[str]) -> set[str]:
        """Those that are of this session's events."""
        sql = "SELECT id, session FROM events WHERE id IN (SELECT value FROM json_each(?))"
        return {id for id, owner in self._db.rows(sql, (listed(ids),)) if owner == session}

    def last_prompt(self, session: str, after: int) -> int:
        """The seq of the last thing that the user said in it after that seq, or 0."""
        sql = "SELECT seq FROM events WHERE session = ? AND seq > ? AND origin = 'user' ORDER BY seq DESC LIMIT 1"
        return int(self._db.value(sql, (session, after)) or 0)

    def first_stored(self, session: str) -> Event | None:
        return next(iter(self._select("WHERE session = ? ORDER BY seq LIMIT 1", (session,))), None)

    def first_of(self, session: str) -> Event | None:
        """The earliest of those that were stored first."""
        clauses = "WHERE seq IN (SELECT seq FROM events WHERE session = ? ORDER BY seq LIMIT 100) ORDER BY at, seq"
        return next(iter(self._select(f"{clauses} LIMIT 1", (session,))), None)

    def turns_since(self, session: str, seq: int) -> set[str]:
        """The host's names for the turns of the events after this seq, and of some before it."""
        before = "SELECT turn FROM events WHERE session = ?1 AND seq <= ?2 ORDER BY seq DESC LIMIT 200"
        sql = f"SELECT turn FROM events WHERE session = ?1 AND seq > ?2 UNION SELECT turn FROM ({before}) AS earlier"
        return set(self._db.column(sql, (session, seq))) - {""}

    def with_terms(self, session: str, terms: Iterable[str]) -> list[int]:
        """The seqs of the session's events that have all these terms, among some others."""
        longest = sorted(set(terms), key=lambda term: (-len(term), term))[:_TERMS_SOUGHT]
        first, last = self._span(session)
        found = self._db.value(self._db.dialect.events_with, (self._db.dialect.all_of(longest), first - 1, last))
        return [int(seq) for seq in str(found).split(",")] if found else []

    def naming(self, session: str, name: str) -> list[Event]:
        """Its events whose target or text holds this path or symbol."""
        among, parameters = self._among(session, [name])
        clauses = f"WHERE {among} AND (instr(target, ?) > 0 OR instr(text, ?) > 0) ORDER BY at, seq"
        return self._select(clauses, (*parameters, name, name))

    def latest_of(self, session: str, limit: int) -> list[Event]:
        """Newest first."""
        return self._select("WHERE session = ? ORDER BY seq DESC LIMIT ?", (session, limit))

    def latest_calls(self, project: str, limit: int) -> list[Event]:
        """Of tools, newest first."""
        clauses = """WHERE seq IN
                     (SELECT seq FROM events WHERE project = ? AND origin = 'tool' ORDER BY seq DESC LIMIT ?)
                     ORDER BY at DESC, seq DESC"""
        return self._select(clauses, (project, limit))

    def prompts_of(self, session: str) -> list[Event]:
        """Whoever sent them."""
        return self._select(f"WHERE session = ? AND {_IS_PROMPT} ORDER BY seq", (session,))

    def prompts_like(self, session: str, passages: Mapping[str, str]) -> list[Event]:
        """Among some others, those that have one of these ids, or hold the passage that is given for one."""
        among, parameters = self._among(session, passages.values())
        found = self._select(f"WHERE {among} AND {_IS_PROMPT}", parameters)
        named = f"WHERE id IN (SELECT value FROM json_each(?)) AND session || '' = ? AND {_IS_PROMPT}"
        found += self._select(named, (listed(passages), session))
        return sorted({event.seq: event for event in found}.values(), key=lambda event: event.seq)

    def holding(self, sessions: Iterable[str], contents: Iterable[str]) -> list[Event]:
        """The events of these sessions with one of these as their `content`."""
        return self._select(
            """WHERE session IN (SELECT value FROM json_each(?))
               AND coalesce(nullif(target, ''), text) IN (SELECT value FROM json_each(?))""",
            (listed(sessions), listed(contents)),
        )

    def of_sessions_naming(self, sessions: Iterable[str], source_ids: Iterable[str]) -> list[Event]:
        """All the events of those of the sessions in which any has one of these ids."""
        return self._select(
            """WHERE session IN (SELECT session FROM events WHERE session IN (SELECT value FROM json_each(?))
                                 AND source_id IN (SELECT value FROM json_each(?)))""",
            (listed(sessions), listed(source_ids)),
        )

    def around(self, event: Event, count: int) -> list[Event]:
        """The event, with up to `count` of its session's on either side, in order."""
        place = (event.session, event.at, event.seq, count)
        before = self._select("WHERE session = ? AND (at, seq) < (?, ?) ORDER BY at DESC, seq DESC LIMIT ?", place)
        after = self._select("WHERE session = ? AND (at, seq) > (?, ?) ORDER BY at, seq LIMIT ?", place)
        return [*reversed(before), event, *after]

    def after(self, seq: int, limit: int) -> list[Event]:
        """The next events of any project, in the order that they were stored."""
        return self._select("WHERE seq > ? ORDER BY seq LIMIT ?", (seq, limit))

    def last_said(self, project: str) -> Event | None:
        """By the user, among the latest events of all projects."""
        clauses = """WHERE seq > (SELECT max(seq) FROM events) - 5000 AND project = ? AND origin = 'user' AND text != ''
                     ORDER BY at DESC, seq DESC LIMIT 1"""
        return next(iter(self._select(clauses, (project,))), None)

    def changing(self, project: str, path: str, limit: int) -> list[Event]:
        """The newest writes and edits of a file."""
        return self._select(
            """WHERE project = ? AND target = ? AND act IN ('file_write', 'file_edit') AND NOT failed
               ORDER BY at DESC LIMIT ?""",
            (project, path, limit),
        )

    def turns_saying(self, session: str, texts: Collection[str]) -> dict[tuple[str, str], dict[int, str]]:
        """For each origin and text, the turns in which it was said, by seq."""
        found: dict[tuple[str, str], dict[int, str]] = {}
        among, parameters = self._among(session, texts)
        for origin, text, seq, turn in self._db.rows(
            f"""SELECT origin, text, seq, turn FROM events
               WHERE {among} AND act IN ('conversation', 'notification')
               AND text IN (SELECT value FROM json_each(?)) ORDER BY seq""",
            (*parameters, listed(texts)),
        ):
            found.setdefault((origin, text), {})[seq] = turn
        return found

    def times_answering(self, session: str, texts: Collection[str]) -> set[tuple[float, str]]:
        """When the agent said any of these, in events that have no id of their source's."""
        among, parameters = self._among(session, texts)
        rows = self._db.rows(
            f"""SELECT at, text FROM events WHERE {among} AND origin = 'agent' AND source_id IS NULL
               AND text IN (SELECT value FROM json_each(?))""",
            (*parameters, listed(texts)),
        )
        return {(row[0], row[1]) for row in rows}

    def matching(self, project: str, terms: Sequence[str], limit: int, until: float | None) -> dict[int, float]:
        """BM25 scores by seq."""
        rows = self._db.rows(
            f"""SELECT seq, score FROM ({self._db.dialect.scored_events}) AS scored CROSS JOIN events
                WHERE seq = ranked AND project = :project AND at <= coalesce(:until, at)
                ORDER BY 2 DESC LIMIT :limit""",
            {"query": self._db.dialect.any_of(terms), "project": project, "until": until, "limit": limit},
        )
        return {row[0]: row[1] for row in rows}

    def counts(self, project: str) -> dict[str, int]:
        rows = self._db.rows(
            """SELECT CASE WHEN failed THEN 'error' ELSE act END, count(*) FROM events
               WHERE session IN (SELECT id FROM sessions WHERE project = ?) GROUP BY 1 ORDER BY 2 DESC""",
            (project,),
        )
        return {row[0]: row[1] for row in rows}

    def cursor(self, source: str) -> Cursor:
        rows = self._db.rows("SELECT position, line, fingerprint, state FROM sources WHERE path = ?", (source,))
        return Cursor(*rows[0]) if rows else Cursor()

    def advance(self, source: str, cursor: Cursor) -> None:
        self._db.write("DELETE FROM sources WHERE path = ?", (source,))
        self._db.write("INSERT INTO sources VALUES (?, ?, ?, ?, ?)", (source, *astuple(cursor)))

    def rewind(self) -> None:
        """Have each imported file read from its start the next time. What is stored already is not stored again."""
        self._db.write("DELETE FROM sources WHERE path NOT LIKE 'live:%' AND path NOT LIKE 'watch:%'")

    @cached_property
    def _steps(self) -> "Steps":
        from dormouse.store.steps import Steps

        return Steps(self._db, self._now)

    def _span(self, session: str) -> tuple[int, int]:
        """Its first seq and its last."""
        ends = ", ".join(f"(SELECT {end}(seq) FROM events WHERE session = ?1)" for end in ("min", "max"))
        first, last = self._db.rows(f"SELECT {ends}", (session,))[0]
        return first or 0, last or 0

    def _among(self, session: str, passages: Collection[str]) -> tuple[str, tuple[str, ...]]:
        """A condition, with its parameters, that the session's events meet if they hold any of these passages."""
        first, last = self._span(session)
        if last - first > _FEW_EVENTS and len(passages) <= _FEW_TEXTS:
            sought = [self._terms(passage).split() for passage in passages]
            if all(sought):
                seqs = {seq for terms in sought for seq in self.with_terms(session, terms)}
                return f"seq {IN_NUMBERS} AND session || '' = ?", (listed(seqs), session)
        return "session = ?", (session,)

    def _select(self, clauses: str, parameters: Sequence[object] | dict[str, object]) -> list[Event]:
        return [_event(row) for row in self._db.rows(f"SELECT {_COLUMNS} FROM events {clauses}", parameters)]

    def _index(self, events: list[tuple[int, Event]]) -> None:
        self.index_words(events)
        spoken = [seq for seq, event in events if event.origin in SPOKEN and event.text]
        self._db.write(
            "INSERT INTO unembedded_events SELECT CAST(value AS bigint) FROM json_each(?)", (listed(spoken),)
        )

    def _unindex(self, event: Event) -> None:
        if indexed := self._indexed(event):
            self._db.write(self._db.dialect.unindex_event, (event.seq, indexed))
        self._db.write("DELETE FROM event_vectors WHERE event = ?", (event.seq,))
        self._db.write("DELETE FROM unembedded_events WHERE event = ?", (event.seq,))
        self._db.set_fact("revision", new_id())

    def index_words(self, events: list[tuple[int, Event]]) -> None:
        rows = [(seq, indexed) for seq, event in events if (indexed := self._indexed(event))]
        self._db.write_each(self._db.dialect.index_event, rows)

    def _indexed(self, event: Event) -> str:
        if not (whole := event.whole) or (event.origin is Origin.HOST and event.act is EventType.OTHER):
            return ""
        return self._terms(f"{event.speaker} {whole}")


def _row(project: str, session: str, e: Event) -> tuple[object, ...]:
    """In plain types, since `sqlite3` looks for an adapter for any other."""
    return (
        e.id, project, session, e.at, e.act.value, e.origin.value, 1 if e.failed else 0, e.tokens, e.turn, e.speaker,
        e.subagent, e.source_id, e.target, e.text, e.replaced,
    )  # fmt: skip


def _event(row: Row) -> Event:
    return event_from(dict(row))
