"""Sessions, and how far sleep has read each."""

from dormouse.lean import json
from dormouse.model.ids import derive_id
from dormouse.model.journal import NOTED, Place, Session
from dormouse.store.database import Database, Row, at_most, listed
from dormouse.store.projects import Projects

# A session that is dated a day ahead was recorded before the clock went back, and has gone quiet.
# One whose agent has just noted a lesson is read at once, so that the user sees it learned, and can take it back.
_IS_DUE = f"""(ended OR active <= :quiet OR active > :quiet + 86400 OR EXISTS (
    SELECT 1 FROM events WHERE seq = latest AND origin = 'agent' AND instr(text, '{NOTED[:-1]}') > 0))"""


def session_id(project: str, session: Session) -> str:
    """Words given directly have no session's name, so each checkout keeps its own apart."""
    checkout = (session.place.birthmark, session.place.remote) if session.place.birthmark and not session.name else ()
    return derive_id("session", project, session.agent, session.name, *checkout)


class Sessions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def id_of(self, project: str, session: Session) -> str:
        """The id that it has in the project, or will get. One that a merge or a split has moved keeps its first."""
        own, *others = (session_id(each, session) for each in (project, *Projects(self._db).kin(project)))
        for id in others:
            if self._project_of(id) == project:
                return id
        while others and self._project_of(own) not in (None, project):
            own = derive_id(own)
        return own

    def of_project(self, project: str) -> list[Session]:
        return list(
            map(_session, self._db.rows("SELECT * FROM sessions WHERE project = ? ORDER BY started", (project,)))
        )

    def places(self) -> list[Place]:
        """Every place that a session has been in."""
        return [Place(**json.loads(place)) for place in self._db.column("SELECT DISTINCT place FROM sessions")]

    def touch(self, project: str, session: Session, span: tuple[float, float], latest: int, *, ended: bool) -> None:
        """Note activity over a span of time. The newest word on its branch, and on whether it has ended, holds."""
        self._db.write(
            """INSERT INTO sessions (id, project, name, agent, place, transcript, started, active, ended, latest)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
                   place = CASE WHEN excluded.active >= sessions.active THEN excluded.place ELSE sessions.place END,
                   ended = CASE WHEN excluded.active >= sessions.active THEN excluded.ended ELSE sessions.ended END,
                   transcript = coalesce(nullif(excluded.transcript, ''), sessions.transcript),
                   started = min(sessions.started, excluded.started),
                   active = max(sessions.active, excluded.active),
                   latest = max(sessions.latest, excluded.latest)""",
            (
                session.id or self.id_of(project, session),
                project,
                session.name,
                session.agent,
                json.dumps(session.place),
                session.transcript,
                *span,
                ended,
                latest,
            ),
        )

    def get(self, ids: list[str]) -> dict[str, Session]:
        rows = self._db.rows("SELECT * FROM sessions WHERE id IN (SELECT value FROM json_each(?))", (listed(ids),))
        return {row["id"]: _session(row) for row in rows}

    def started(self, session: str) -> float:
        """Or 0, if it is not stored."""
        return float(self._db.value("SELECT started FROM sessions WHERE id = ?", (session,)) or 0)

    def of_agent(self, project: str, agent: str) -> list[str]:
        return self._db.column("SELECT id FROM sessions WHERE project = ? AND agent = ?", (project, agent))

    def during(self, project: str, agent: str, span: tuple[float, float], limit: int) -> list[str]:
        """The ids of an agent's sessions that ran in a span of time, those that began nearest to its start first."""
        return self._db.column(
            """SELECT id FROM sessions WHERE project = :project AND agent = :agent AND active >= :start
               AND started <= :end ORDER BY abs(started - :start) LIMIT :limit""",
            {"project": project, "agent": agent, "start": span[0], "end": span[1], "limit": limit},
        )

    def active_between(self, project: str, since: float, until: float, limit: int = -1) -> list[Session]:
        """The conversations that ran in a span of time, the last to be active first."""
        rows = self._db.rows(
            """SELECT * FROM sessions WHERE project = ? AND active >= ? AND started <= ? AND name != ''
               AND name NOT LIKE 'document:%' AND name NOT LIKE 'task:%' ORDER BY active DESC LIMIT ?""",
            (project, since, until, at_most(limit)),
        )
        return [_session(row) for row in rows]

    def lately_active(self, project: str, since: float) -> list[tuple[Session, float]]:
        """The conversations that have not ended, the latest first, each with the time of its last event."""
        sql = "SELECT * FROM sessions WHERE project = ? AND active >= ? AND NOT ended ORDER BY active DESC"
        return [(_session(row), row["active"]) for row in self._db.rows(sql, (project, since))]

    def unslept(self, quiet_since: float | None = None, agent: str | None = None, limit: int = -1) -> list[Session]:
        """Sessions with events that sleep has not read; with `quiet_since`, only ended or quiet ones.

        The oldest come first, but a live session does not wait behind imported history.
        """
        rows = self._db.rows(
            f"""SELECT * FROM sessions WHERE latest > slept
               AND (:quiet IS NULL OR {_IS_DUE}) AND (:agent IS NULL OR agent = :agent)
               ORDER BY transcript = '', started, latest LIMIT :limit""",
            {"quiet": quiet_since, "agent": agent, "limit": at_most(limit)},
        )
        return [_session(row) for row in rows]

    def unslept_since(self, active: float, quiet_since: float | None) -> list[Session]:
        """As `unslept`, of those that have been active since this time."""
        rows = self._db.rows(
            f"""SELECT * FROM sessions WHERE latest > slept AND active >= :active
               AND (:quiet IS NULL OR {_IS_DUE}) ORDER BY started, latest""",
            {"quiet": quiet_since, "active": active},
        )
        return [_session(row) for row in rows]

    def backlog(self, quiet_since: float, limit: int) -> dict[tuple[str, int, int], bool]:
        """The newest unread stretches, each as its session and the seqs at its ends, and whether sleep may read it."""
        rows = self._db.rows(
            f"""SELECT id, slept, latest, {_IS_DUE} AS is_due FROM sessions
                WHERE latest > slept ORDER BY started DESC LIMIT :limit""",
            {"quiet": quiet_since, "limit": limit},
        )
        return {(row["id"], row["slept"], row["latest"]): bool(row["is_due"]) for row in rows}

    def unrefined(self) -> list[tuple[Session, int]]:
        """Sessions that sleep has read further than the LLM has, newest first, each with the LLM's cursor."""
        rows = self._db.rows("SELECT * FROM sessions WHERE slept > refined AND name != '' ORDER BY active DESC")
        return [(_session(row), row["refined"]) for row in rows]

    def mark_slept(self, session: str, seq: int) -> None:
        self._db.write("UPDATE sessions SET slept = max(slept, ?) WHERE id = ?", (seq, session))

    def read_again(self, after: int, active: tuple[float, float], steered_since: float) -> None:
        """Have sleep read the events after this seq once more, in the sessions that were last active in a span.

        Not those behind a memory that the user has changed since that time, which they would teach anew.
        """
        self._db.write(
            """UPDATE sessions SET slept = ?1 WHERE slept > ?1 AND name != '' AND active >= ?2 AND active < ?3
               AND id NOT IN (
                   SELECT events.session FROM changes, json_each(json_extract(changes.after, '$.evidence')) AS cited
                   JOIN events ON events.id = cited.value
                   WHERE changes.actor IN ('user', 'chat', 'undo') AND changes.at >= ?4)""",
            (after, *active, steered_since),
        )

    def last_seq(self) -> int:
        return int(self._db.value("SELECT max(latest) FROM sessions") or 0)

    def mark_refined(self, session: str, seq: int) -> None:
        self._db.write("UPDATE sessions SET refined = max(refined, ?) WHERE id = ?", (seq, session))

    def reopen_refining(self, session: str, seq: int) -> None:
        self._db.write("UPDATE sessions SET refined = ?1 WHERE id = ?2 AND refined > ?1", (seq, session))

    def delete(self, session: str) -> None:
        self._db.write("DELETE FROM events WHERE session = ?", (session,))
        self._db.write("DELETE FROM sessions WHERE id = ?", (session,))

    def last_active(self) -> float:
        """The time of the newest event."""
        return float(self._db.value("SELECT at FROM events ORDER BY seq DESC LIMIT 1") or 0)

    def count(self, project: str, since: float = 0) -> int:
        sql = """SELECT count(*) FROM sessions WHERE project = ? AND active >= ?
                 AND name != '' AND name NOT LIKE 'document:%'"""
        return int(self._db.value(sql, (project, since)))

    def _project_of(self, session: str) -> str | None:
        found: str | None = self._db.value("SELECT project FROM sessions WHERE id = ?", (session,))
        return found


def _session(row: Row) -> Session:
    place = Place(**json.loads(row["place"]))
    return Session(row["name"], row["agent"], place, row["transcript"], row["id"], row["project"], row["slept"])
