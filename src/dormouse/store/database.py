"""What the store needs of a database. `sqlite/` and `postgres/` each provide it.

A query is written in the SQL that both engines accept, and takes the little that they cannot share from `Dialect`.
So `CROSS JOIN`, which fixes SQLite's order of tables, has its condition in `WHERE`; a cast is to `bigint`; and a
column is kept from its index by `|| ''`. Parameters are `?`, `?1` or `:name`.
"""

import sqlite3
from contextlib import AbstractContextManager, contextmanager, nullcontext

from dormouse.lean import json
from dormouse.lean.hints import TYPE_CHECKING, Any, Iterable, Iterator, Protocol, Sequence

if TYPE_CHECKING:
    from pathlib import Path

Row = sqlite3.Row  # Or one that is read in the same ways: by place, by name, and with `keys`.
Parameters = Sequence[object] | dict[str, Any]
# Each takes a `listed` parameter.
IN_TEXTS = "IN (SELECT value FROM json_each(?))"
IN_NUMBERS = "IN (SELECT CAST(value AS bigint) FROM json_each(?))"


def listed(values: Iterable[object]) -> str:
    """A parameter for `json_each`, which takes a list of any length."""
    return json.dumps(list(values))


def at_most(limit: int) -> int:
    """A parameter for `LIMIT`, where a negative number stands for none. Only SQLite would take that as it is."""
    return limit if limit >= 0 else 1 << 62


class Dialect(Protocol):
    """The SQL that the engines cannot share. Text is split into terms above the store, which only looks them up."""

    new_seq: str  # The value that has a row of the code graph numbered.
    not_indexed: str  # After a table that is to be read by its seq alone.
    index_event: str  # Both take a seq and its terms.
    unindex_event: str
    clear_events: str
    events_with: str  # Both give the seqs between two that have a term, in order and as one text with commas.
    claims_with: str
    memory_frequencies: str  # Rows of each listed term, and how many memories have it.
    scored_events: str  # Both give rows of `ranked`, which is a seq, and `score`.
    scored_memories: str
    ranked_memories: str  # Rows of `ranked`. A claim counts twice what its context does.
    in_that_order: str  # What keeps the best of those first, in a query that joins them.

    def any_of(self, terms: Iterable[str]) -> str:
        """The parameter that those queries take for their terms."""

    def all_of(self, terms: Iterable[str]) -> str:
        """The parameter with which `events_with` finds at least the events that have them all. The rarest is first."""

    def same(self, left: str, right: str) -> str:
        """A condition that they are equal or both null, which an index can serve."""

    def json_array(self, value: str) -> str:
        """An aggregate, as text."""

    def json_object(self, key: str, value: str) -> str:
        """An aggregate, as text. It may be null if there are no rows."""


class VectorIndex(Protocol):
    def prepare(self, width: int) -> None:
        """Before vectors of this width are stored."""

    def nearest_events(self, vector: bytes, limit: int, among: list[int] | None) -> list[int]:
        """Seqs, about the nearest first."""


class Database(Protocol):
    """One connection, for one thread at a time. An engine inherits the methods that have a body."""

    dialect: Dialect
    vector_index: VectorIndex | None  # Without one, search keeps its own.

    @property
    def path(self) -> "Path":
        """Its name, within its home."""

    @property
    def version(self) -> int:
        """How many migrations it has had."""

    @property
    def is_readable(self) -> bool:
        """Its version is one that this Dormouse can read as it is."""

    @property
    def has_migrated(self) -> bool:
        """Since it was opened."""

    @property
    def is_in_transaction(self) -> bool: ...

    @property
    def is_replaced(self) -> bool:
        """What is written to this connection would be lost, so it must be opened anew."""

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]: ...

    def stream(self, sql: str) -> Iterator[Row]:
        """In flat memory, inside a snapshot."""

    def write_each(self, sql: str, parameters: Iterable[Parameters]) -> None: ...

    def columns(self, table: str) -> list[str]: ...

    def snapshot(self) -> AbstractContextManager[None]:
        """Reads inside it see one moment, and hold no writer up."""

    def new_transaction(self, *, keep: bool) -> AbstractContextManager[None]:
        """Under the write lock. It is committed if it ends well and is to be kept."""

    def locked(self, name: str = "", *, waits: bool = True) -> AbstractContextManager[None]:
        """The write lock. Only a database that several machines share has others, by name."""

    def close(self) -> None: ...

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def write(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with self.transaction():
            return self.rows(sql, parameters)

    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing. One inside another joins it."""
        return nullcontext() if self.is_in_transaction else self.new_transaction(keep=True)

    def rehearsal(self) -> AbstractContextManager[None]:
        """A transaction that is always rolled back."""
        return self.new_transaction(keep=False)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A part of a transaction that may fail alone."""
        self.rows("SAVEPOINT attempt")
        try:
            yield
        except Exception:
            if self.is_in_transaction:
                self.rows("ROLLBACK TO SAVEPOINT attempt")
            raise
        finally:
            if self.is_in_transaction:
                self.rows("RELEASE attempt")

    def fact(self, name: str) -> str | None:
        """A small fact about the store itself, such as the model that made its vectors."""
        found: str | None = self.value("SELECT value FROM facts WHERE name = ?", (name,))
        return found

    def set_fact(self, name: str, value: object) -> None:
        self.write(
            "INSERT INTO facts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            (name, str(value)),
        )

    def drop_fact(self, name: str) -> None:
        self.write("DELETE FROM facts WHERE name = ?", (name,))
