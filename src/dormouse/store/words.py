"""The keyword index's SQL, which is all that SQLite and PostgreSQL cannot share. This is FTS5's."""

from dormouse.lean.hints import Iterable


class Words:
    """Text is split into terms above the store, so the index only has to look them up."""

    index_event = "INSERT INTO event_words (rowid, terms) VALUES (?, ?)"
    unindex_event = "INSERT INTO event_words (event_words, rowid, terms) VALUES ('delete', ?, ?)"
    clear_events = "INSERT INTO event_words (event_words) VALUES ('delete-all')"
    # Seqs between two, in order and as one text with commas.
    events_with = "SELECT group_concat(rowid) FROM event_words WHERE event_words MATCH ? AND rowid > ? AND rowid <= ?"
    claims_with = "SELECT group_concat(rowid) FROM memory_words WHERE claim MATCH ? AND rowid > ? AND rowid <= ?"
    memory_frequencies = "SELECT term, doc FROM json_each(?) CROSS JOIN memory_vocabulary ON term = value"
    # Rows of `ranked`, which is a seq, and `score`.
    scored_events = (
        "SELECT rowid AS ranked, -bm25(event_words) AS score FROM event_words WHERE event_words MATCH :query"
    )
    scored_memories = """SELECT rowid AS ranked, -bm25(memory_words) AS score FROM memory_words
                         WHERE memory_words MATCH :query"""
    # A claim counts twice what its context does. OFFSET keeps the order, so that only the best need be looked up.
    ranked_memories = """SELECT rowid AS ranked FROM memory_words WHERE memory_words MATCH :query
                         ORDER BY bm25(memory_words, 2, 1) LIMIT -1 OFFSET 0"""
    in_that_order = ""

    def any_of(self, terms: Iterable[str]) -> str:
        """Terms are quoted, so that none is read as syntax."""
        return " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms)
