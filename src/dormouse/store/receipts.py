"""Letting only one try at a call write, when nobody knows whether an earlier try is dead, done or only slow.

A try's ticket is committed with its first write. So a try that left no ticket has written nothing, and once another
has left one, it never will.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from dormouse.model.errors import StoreError
from dormouse.store.schema import RECEIPTS
from dormouse.store.sqlite.connection import SQLite

_KEPT = 100  # The tries at one call are at most minutes apart.
_DONE = (
    "Dormouse was interrupted, but had already stored this, wholly or in part, so it was not done again. "
    "Do not repeat the call unless you have looked and found it missing."
)


@contextmanager
def sole_writer(database: SQLite, ticket: str) -> Iterator[None]:
    """A ticket is `CALL:TRY`."""

    def leave_ticket() -> None:
        if ticket not in (tickets := _unless_taken(database, ticket)):
            database.set_fact(RECEIPTS, " ".join([*tickets, ticket][-_KEPT:]))

    _unless_taken(database, ticket)
    database.at_begin = leave_ticket
    try:
        yield
    finally:
        database.at_begin = None


def _unless_taken(database: SQLite, ticket: str) -> list[str]:
    tickets, call = (database.fact(RECEIPTS) or "").split(), ticket.partition(":")[0]
    if any(other != ticket and other.partition(":")[0] == call for other in tickets):
        raise StoreError(_DONE)
    return tickets
