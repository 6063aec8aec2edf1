"""The SQL that is SQLite's alone. Its keyword index is FTS5."""

from dormouse.lean.hints import Iterable
from dormouse.store.database import Dialect


class SQLiteDialect(Dialect):
    new_seq = "NULL"
    not_indexed = "NOT INDEXED"
    index_event = "INSERT INTO event_words (rowid, terms) VALUES (?, ?)"
    unindex_event = "INSERT INTO event_words (event_words, rowid, terms) VALUES ('delete', ?, ?)"
    clear_events = "INSERT INTO event_words (event_words) VALUES ('delete-all')"
    events_with = "SELECT group_concat(rowid) FROM event_words WHERE event_words MATCH ? AND rowid > ? AND rowid <= ?"
    claims_with = "SELECT group_concat(rowid) FROM memory_words WHERE claim MATCH ? AND rowid > ? AND rowid <= ?"
    memory_frequencies = "SELECT term, doc FROM json_each(?) CROSS JOIN memory_vocabulary WHERE term = value"
    scored_events = (
        "SELECT rowid AS ranked, -bm25(event_words) AS score FROM event_words WHERE event_words MATCH :query"
    )
    scored_memories = """SELECT rowid AS ranked, -bm25(memory_words) AS score FROM memory_words
                         WHERE memory_words MATCH :query"""
    # OFFSET keeps the order, so that only the best need be looked up.
    ranked_memories = """SELECT rowid AS ranked FROM memory_words WHERE memory_words MATCH :query
                         ORDER BY bm25(memory_words, 2, 1) LIMIT -1 OFFSET 0"""
    in_that_order = ""

    def any_of(self, terms: Iterable[str]) -> str:
        """Terms are quoted, so that none is read as syntax."""
        return " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms)

    def all_of(self, terms: Iterable[str]) -> str:
        return " AND ".join(self.any_of([term]) for term in terms)

    def same(self, left: str, right: str) -> str:
        return f"{left} IS {right}"

    def json_array(self, value: str) -> str:
        return f"json_group_array({value})"

    def json_object(self, key: str, value: str) -> str:
        return f"json_group_object({key}, {value})"
