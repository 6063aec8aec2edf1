"""The SQL that is PostgreSQL's alone. Its keyword index is its full-text search."""

from collections.abc import Iterable

from dormouse.store.database import Dialect, listed

_TERM = "as_query(json_extract(?, '$[0]'))"
_SEQS = "SELECT string_agg(rowid::text, ',' ORDER BY rowid)"


def _scored(table: str, weight: str = "1") -> str:
    """BM25 for terms that count once each. PostgreSQL's own ranking does not know how rare a term is."""
    return f"""SELECT rowid AS ranked, sum(ln(1 + (total - having_it + 0.5) / (having_it + 0.5)) * weight * 2.2
                   / (weight + 0.3 + 0.9 * size / usual))::float AS score
               FROM (SELECT rowid, {weight} AS weight, length(terms) AS size, avg(length(terms)) OVER () AS usual,
                            count(*) OVER (PARTITION BY value) AS having_it, (SELECT max(rowid) FROM {table}) AS total
                     FROM json_each(:query) JOIN {table} ON terms @@ as_query(value)) AS found GROUP BY 1"""


class PostgresDialect(Dialect):
    new_seq = "next_seq()"
    not_indexed = ""
    index_event = "INSERT INTO event_words (rowid, terms) VALUES (?, as_terms(?))"
    unindex_event = "DELETE FROM event_words WHERE rowid = ?"
    clear_events = "DELETE FROM event_words"
    events_with = f"{_SEQS} FROM event_words WHERE terms @@ {_TERM} AND rowid > ? AND rowid <= ?"
    claims_with = f"""{_SEQS} FROM memory_words, {_TERM} AS term
                      WHERE terms @@ term AND claimed @@ term AND rowid > ? AND rowid <= ?"""
    memory_frequencies = (
        "SELECT value, count(*) FROM json_each(?) JOIN memory_words ON terms @@ as_query(value) GROUP BY 1"
    )
    scored_events = _scored("event_words")
    scored_memories = _scored("memory_words")
    ranked_memories = _scored("memory_words", "CASE WHEN claimed @@ as_query(value) THEN 2 ELSE 1 END")
    in_that_order = "ORDER BY score DESC, seq"

    def any_of(self, terms: Iterable[str]) -> str:
        return listed(dict.fromkeys(terms))

    def all_of(self, terms: Iterable[str]) -> str:
        return listed(terms)

    def same(self, left: str, right: str) -> str:
        return f"({left} = {right} OR {left} IS NULL AND {right} IS NULL)"

    def json_array(self, value: str) -> str:
        return f"coalesce(json_agg({value}), '[]')::text"

    def json_object(self, key: str, value: str) -> str:
        return f"json_object_agg({key}, {value})::text"
