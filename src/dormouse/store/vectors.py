"""Stored vectors, all from one model, and the queues of what has none yet."""

from collections.abc import Iterable

from dormouse.model.journal import SPOKEN
from dormouse.model.memory import LIVE, QUOTABLE
from dormouse.store.database import IN_NUMBERS, Database, Row, listed


class Vectors:
    def __init__(self, database: Database) -> None:
        self._db = database

    @property
    def model(self) -> str | None:
        return self._db.fact("model")

    def adopt(self, model: str) -> None:
        """Make this the store's model. Another model's vectors are dropped, and all is queued again."""
        if self.model == model:
            return
        with self._db.transaction():
            self._db.write("DELETE FROM event_vectors")
            self._db.write("DELETE FROM memory_vectors")
            self._db.write("DELETE FROM code_vectors")
            self.queue_all()
            self._db.set_fact("model", model)

    def queue_all(self) -> None:
        """To be embedded, and then to have their gates calibrated anew."""
        with self._db.transaction():
            self._db.write(
                """INSERT INTO unembedded_events SELECT seq FROM events
                   WHERE text != '' AND origin IN (SELECT value FROM json_each(?)) ON CONFLICT DO NOTHING""",
                (listed(SPOKEN),),
            )
            self._db.write("INSERT INTO unembedded_memories SELECT seq FROM memories WHERE true ON CONFLICT DO NOTHING")
            self._db.write("DELETE FROM facts WHERE name LIKE 'gate:meaning:%' OR name = 'calibrated'")

    def queue_missing(self) -> None:
        """Those that have no vector, and are in no queue."""
        with self._db.transaction():
            self.queue_all()
            self._db.write("DELETE FROM unembedded_events WHERE event IN (SELECT event FROM event_vectors)")
            self._db.write("DELETE FROM unembedded_memories WHERE memory IN (SELECT memory FROM memory_vectors)")

    def count(self) -> int:
        sql = "SELECT (SELECT count(*) FROM event_vectors) + (SELECT count(*) FROM memory_vectors)"
        return int(self._db.value(sql))

    def backlog(self) -> int:
        sql = "SELECT (SELECT count(*) FROM unembedded_events) + (SELECT count(*) FROM unembedded_memories)"
        return int(self._db.value(sql))

    def waiting_events(self, limit: int) -> list[int]:
        """From the queue's newer end. That is its start after an import of history, which stores the newest first."""
        ends = "SELECT at FROM events WHERE seq = (SELECT {}(event) FROM unembedded_events)"
        first, last = (self._db.value(ends.format(end)) or 0 for end in ("min", "max"))
        order = "ASC" if first > last else "DESC"
        return self._db.column(f"SELECT event FROM unembedded_events ORDER BY 1 {order} LIMIT ?", (limit,))

    def waiting_memories(self, limit: int) -> list[int]:
        return self._db.column("SELECT memory FROM unembedded_memories ORDER BY 1 DESC LIMIT ?", (limit,))

    def put_events(self, made: dict[int, tuple[bytes, bytes]]) -> None:
        """By seq: an event's vector, and the signs of its words' vectors. One that is no longer waiting is left."""
        with self._db.transaction():
            sql = f"DELETE FROM unembedded_events WHERE event {IN_NUMBERS} RETURNING event"
            rows = [(seq, *made[seq]) for seq in sorted(self._db.column(sql, (listed(made),)))]
            sql = f"DELETE FROM event_vectors WHERE event {IN_NUMBERS}"
            self._db.write(sql, (listed(row[0] for row in rows),))
            if index := self._db.vector_index:
                for width in {len(row[1]) for row in rows}:
                    index.prepare(width)
            self._db.write_each(
                "INSERT INTO event_vectors (event, project, vector) SELECT seq, project, ?2 FROM events WHERE seq = ?1",
                [row[:2] for row in rows],
            )
            self._db.write_each("INSERT INTO event_word_vectors VALUES (?, ?)", [row[::2] for row in rows if row[2]])

    def put_memory(self, memory: int, facets: bytes, tokens: bytes) -> None:
        if self._db.write("DELETE FROM unembedded_memories WHERE memory = ? RETURNING 1", (memory,)):
            sql = "INSERT INTO memory_vectors (memory, facets, tokens) VALUES (?, ?, ?)"
            self._db.write(sql, (memory, facets, tokens))

    def of_memories(self, project: str, after: int) -> list[Row]:
        """Rows of `seq`, `memory` and `facets`, in the order that they were made."""
        return self._db.rows(
            """SELECT v.seq, memory, facets FROM memory_vectors AS v CROSS JOIN memories
               WHERE memories.seq = memory AND v.seq > ? AND (project = ? OR project IS NULL) ORDER BY v.seq""",
            (after, project),
        )

    def live_memories(self, project: str) -> list[int]:
        """Without finished episodes, which are searched for but never volunteered."""
        return self._db.column(
            """SELECT seq FROM memories WHERE (project = ? OR project IS NULL) AND kind != 'episode'
               AND state IN (SELECT value FROM json_each(?))""",
            (project, listed(LIVE)),
        )

    def quotable_memories(self, project: str) -> list[int]:
        return self._db.column(
            """SELECT seq FROM memories WHERE (project = ? OR project IS NULL) AND state = 'candidate'
               AND origin = 'user' AND confidence >= ?""",
            (project, QUOTABLE),
        )

    def memory_tokens(self, memories: Iterable[int]) -> dict[int, bytes]:
        sql = f"SELECT memory, tokens FROM memory_vectors WHERE memory {IN_NUMBERS}"
        return {row[0]: row[1] for row in self._db.rows(sql, (listed(memories),))}
