"""What a database's error means: whose fault it is, and how to say so."""

import sqlite3

from dormouse.model.errors import StoreError

_REFUSALS = (sqlite3.IntegrityError, sqlite3.ProgrammingError, sqlite3.InterfaceError, sqlite3.DataError)
_REFUSAL_CLASSES = ("22", "23")  # Of PostgreSQL's states: bad data, and a broken constraint.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def blames_the_data(error: Exception) -> bool:
    """Whether one piece of work is at fault, and not the store, so that other work may go on."""
    cause = error.__cause__
    is_refused = isinstance(cause, _REFUSALS) or str(getattr(cause, "sqlstate", "")).startswith(_REFUSAL_CLASSES)
    return not isinstance(error, StoreError) or is_refused


def is_damage(error: StoreError) -> bool:
    """Whether the file's content is at fault, and not the disk, a lock or its version."""
    cause = error.__cause__
    return isinstance(cause, sqlite3.Error) and _code(cause) in (None, sqlite3.SQLITE_ERROR, *_DAMAGE)


def is_unwritable(error: sqlite3.Error) -> bool:
    """Whether SQLite could not make a file that it needs."""
    return _code(error) in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)


def explained(store: str, error: Exception) -> StoreError:
    cause = "another process has held its write lock for too long" if isinstance(error, TimeoutError) else error
    advice = " `dormouse doctor --fix` salvages it." * (_code(error) in _DAMAGE)
    return StoreError(f"The store at {store} cannot be used: {cause}.{advice}")


def refuse_unfit_sqlite() -> None:
    """Before anything is written. Hooks go on queuing events, which are stored once it is mended."""
    from dormouse.store.sqlite import library

    if shortcoming := library.shortcoming():
        raise StoreError(f"This Python {shortcoming}. {library.REMEDY}")


def _code(error: Exception) -> int | None:
    """None if SQLite itself did not raise it, as when a value is not UTF-8."""
    code = getattr(error, "sqlite_errorcode", None)
    return None if code is None else int(code) & 0xFF
