"""One connection to the SQLite file: its write lock, its migrations and its upkeep."""

import os
import sqlite3
from contextlib import AbstractContextManager, contextmanager, nullcontext

from dormouse.lean.hints import TYPE_CHECKING, Any, Callable, Iterable, Iterator, Sequence
from dormouse.model.errors import ReadOnlyError, StoreError
from dormouse.store.database import Database, Parameters, Row
from dormouse.store.failures import explained, is_unwritable, refuse_unfit_sqlite
from dormouse.store.schema import OLDEST_READABLE, migrations_of, read_script, refuse_newer
from dormouse.store.sqlite.dialect import SQLiteDialect
from dormouse.store.sqlite.files import (
    POLL_SECONDS,
    WRITER_PATIENCE,
    address_of,
    copy_of,
    create_if_absent,
    rest_stamp,
    write_lock,
)
from dormouse.store.sqlite.identity import identity

if TYPE_CHECKING:
    from pathlib import Path

MIGRATIONS = migrations_of("sqlite")
_IMPORT_CACHE_KB = 8000
_READER_PATIENCE = 0.25  # A reader may be a hook.


class SQLite(Database):
    """Every write and checkpoint holds an OS lock.

    SQLite before 3.51.3 can lose commits when two connections write and checkpoint at once. A read-only connection
    never checkpoints, so it needs no lock.
    """

    dialect = SQLiteDialect()
    vector_index = None
    at_begin: "Callable[[], None] | None" = None  # It runs first in each transaction, which it may refuse by raising.

    def __init__(self, path: "str | Path", *, writable: bool, migrations: Sequence[str] = MIGRATIONS) -> None:
        self._file = os.fspath(path)
        self._migrations = migrations
        self._lock: Any = None
        self._is_purge_due = False
        self._stamp: object = None  # The file's, if it is read as it lies.
        with self._explained():
            if writable:
                from dormouse.files.folders import make_private

                refuse_unfit_sqlite()
                make_private(self.path.parent)
                self._lock = write_lock(self.path)
                create_if_absent(self.path, self._lock)
            self._identity = identity(self._file, os.stat(path))
            self._connection = self._connect("rw", WRITER_PATIENCE) if writable else self._connect_to_read()
        try:
            self._refuse_newer()
            if writable:
                self._migrate()
            self._opened_as = self.version
            if self.is_readable and self._opened_as < len(migrations):
                self.add_missing_tables()
        except StoreError:
            self.close()
            raise

    @property
    def path(self) -> "Path":
        from pathlib import Path

        return Path(self._file)

    @property
    def version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    @property
    def is_readable(self) -> bool:
        return self._opened_as >= OLDEST_READABLE

    @property
    def has_migrated(self) -> bool:
        return self.version != self._opened_as

    @property
    def is_in_transaction(self) -> bool:
        return self._connection.in_transaction

    @property
    def is_replaced(self) -> bool:
        """The file was deleted, emptied or swapped."""
        try:
            found = os.stat(self._file)
        except OSError:
            return True
        return identity(self._file, found) != self._identity or not found.st_size

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        try:
            if self._stamp:
                return self._rows_at_rest(sql, parameters)
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise explained(self._file, error) from error

    def stream(self, sql: str) -> Iterator[Row]:
        try:
            yield from self._connection.execute(sql)
        except sqlite3.Error as error:
            raise explained(self._file, error) from error

    def write_each(self, sql: str, parameters: Iterable[Parameters]) -> None:
        with self.transaction(), self._explained():
            self._connection.executemany(sql, parameters)

    def columns(self, table: str) -> list[str]:
        return self.column("SELECT name FROM pragma_table_info(?)", (table,))

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        self.rows("BEGIN")
        try:
            yield
        finally:
            if self.is_in_transaction:
                self.rows("ROLLBACK")

    @contextmanager
    def new_transaction(self, *, keep: bool) -> Iterator[None]:
        with self.locked():
            self.rows("BEGIN IMMEDIATE")
            try:
                self._refuse_newer()  # A newer Dormouse may have migrated it since it was opened.
                if self.at_begin:
                    self.at_begin()
                yield
                self.rows("COMMIT" if keep else "ROLLBACK")
            finally:
                is_purge_due, self._is_purge_due = self._is_purge_due, False
                if self.is_in_transaction:
                    self.rows("ROLLBACK")
            if is_purge_due and keep:
                self.purge()

    @contextmanager
    def locked(self, name: str = "", *, waits: bool = True) -> Iterator[None]:
        if self._lock is None:
            raise ReadOnlyError(self.path.parent)
        self._refuse_replaced()  # Taking the lock would bring back a deleted home.
        with self._explained():
            self._lock.acquire(poll_interval=POLL_SECONDS)
        try:
            self._refuse_replaced()  # It may have been restored while this waited.
            yield
        finally:
            self._lock.release()

    def close(self) -> None:
        may_checkpoint = self._lock and not self.is_replaced  # The last connection to close does.
        with self._explained(), self._lock if may_checkpoint else nullcontext():
            self._connection.close()

    # What only a file can do.

    def expect_many(self) -> None:
        """Ids come in random order, so each batch of an import touches pages all over their index."""
        self.rows(f"PRAGMA cache_size = -{_IMPORT_CACHE_KB}")

    def map_into_memory(self) -> None:
        """Scattered reads then take no system call. The pages count as resident, so the worker does without."""
        self.rows(f"PRAGMA mmap_size = {1 << 31}")

    def call_while_reading(self, function: Callable[[], None]) -> None:
        """Every few dozen rows of any statement, from now on."""
        self._connection.set_progress_handler(function, 1000)

    def purge(self) -> None:
        """Leave no trace of deleted text in the indexes, the file or its log."""
        self._is_purge_due = self.is_in_transaction
        if self._is_purge_due:
            return  # It follows the commit.
        with self.locked():
            if not self.compact():
                raise StoreError(f"Another program holds {self.path} open for reading, so its log keeps the old text.")

    def merge_indexes(self) -> None:
        """Deleted rows leave the keyword indexes only then."""
        with self.locked():
            for index in ("event_words", "memory_words"):
                self.write(f"INSERT INTO {index} ({index}) VALUES ('optimize')")

    def compact(self) -> bool:
        """False if a reader kept the log from being emptied."""
        with self.locked():
            self.merge_indexes()
            self.rows("VACUUM")
            return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def size(self, *, with_free: bool = False) -> int:
        """In bytes."""
        free = 0 if with_free else self.value("PRAGMA freelist_count")
        return int((self.value("PRAGMA page_count") - free) * self.value("PRAGMA page_size"))

    def damage(self, *, is_thorough: bool = False) -> list[str]:
        """The thorough check also compares each index with its table."""
        return [
            line for line in self.column(f"PRAGMA {'integrity' if is_thorough else 'quick'}_check(5)") if line != "ok"
        ]

    def copy(self, target: "Path") -> AbstractContextManager[sqlite3.Connection]:
        return copy_of(self._connection, target)

    def add_missing_tables(self) -> None:
        """Those of the migrations that it has not had, empty and for this connection alone."""
        for migration in MIGRATIONS[self._opened_as :]:
            for rest in f"\n{read_script(migration)}".split("\nCREATE TABLE ")[1:]:
                self.rows(f"CREATE TEMP TABLE {rest.partition(';')[0]}")

    def _connect(self, mode: str, patience: float = _READER_PATIENCE) -> sqlite3.Connection:
        address = f"{address_of(self._file)}?mode={mode}"
        connection = sqlite3.connect(address, timeout=patience, uri=True, isolation_level=None, check_same_thread=False)
        connection.row_factory = Row
        return connection

    def _connect_to_read(self) -> sqlite3.Connection:
        """SQLite reads through a log, and makes one if there is none. Where it cannot, the file is read as it lies."""
        connection, self._stamp = self._connect("ro"), None
        try:
            connection.execute("PRAGMA user_version").fetchall()
        except sqlite3.Error as error:
            connection.close()
            if not is_unwritable(error):
                raise
            self._stamp = rest_stamp(self._file)
            return self._connect("ro&immutable=1" if self._stamp else "ro")
        return connection

    def _rows_at_rest(self, sql: str, parameters: Parameters) -> list[Row]:
        """Such a read takes no lock, so it counts only if no writer has come meanwhile."""
        try:
            found = self._connection.execute(sql, parameters).fetchall()
        except sqlite3.Error:
            if rest_stamp(self._file) == self._stamp:
                raise
        else:
            if rest_stamp(self._file) == self._stamp:
                return found
        if self.is_in_transaction:
            self._connection.rollback()
            raise StoreError(f"{self.path} changed while it was being read. Try again.")
        self._connection.close()
        self._connection = self._connect_to_read()
        return self.rows(sql, parameters)

    def _refuse_replaced(self) -> None:
        if self.is_replaced:
            raise StoreError(f"{self.path} was deleted or replaced while it was in use.")

    def _refuse_newer(self) -> None:
        refuse_newer(self._file, self.version, self._migrations)

    def _migrate(self) -> None:
        self.rows("PRAGMA secure_delete = ON")
        self.rows("PRAGMA synchronous = FULL")  # A spooled event is deleted once it is committed.
        self.rows("PRAGMA journal_size_limit = 16777216")
        if self.version == len(self._migrations):
            return
        with self.locked(), self._explained():
            self._refuse_newer()
            self.rows("PRAGMA journal_mode = WAL")
            if 0 < self.version < len(self._migrations):
                self._back_up()
            for number in range(self.version, len(self._migrations)):
                script = read_script(self._migrations[number])
                self._connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number + 1}; COMMIT")

    def _back_up(self) -> None:
        from dormouse.files.atomic import DRAFT
        from dormouse.files.folders import make_private

        backup = self.path.with_name("backups") / f"store-v{self.version}.db"
        make_private(backup.parent)
        for leftover in backup.parent.glob(f"{backup.name}{DRAFT}*"):
            leftover.unlink()
        with self.copy(backup):
            pass

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise explained(self._file, error) from error
