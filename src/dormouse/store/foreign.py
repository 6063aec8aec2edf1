"""Reading another program's SQLite database, and leaving its folder exactly as it was."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from dormouse.model.errors import InputError

MAGIC = b"SQLite format 3\0"


class Foreign:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._connection = connection
        connection.row_factory = sqlite3.Row
        connection.text_factory = lambda data: data.decode("utf-8", "replace")

    def has(self, table: str, *columns: str) -> bool:
        found = {name for (name,) in self._connection.execute("SELECT name FROM pragma_table_info(?)", (table,))}
        return bool(found) and found.issuperset(columns)

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        if self.has(table):
            yield from map(dict, self._connection.execute(f'SELECT * FROM "{table}" ORDER BY rowid'))


@contextmanager
def reading(path: Path) -> Iterator[Foreign]:
    """Even a reader makes the side files of a write-ahead log, so each case is opened in its own way."""
    file = path.resolve()
    log, index = (file.with_name(file.name + suffix) for suffix in ("-wal", "-shm"))
    with ExitStack() as stack:
        with file.open("rb") as start:
            uses_log = start.read(20)[18:] == b"\2\2"
        if log.exists() and not index.exists():
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            shutil.copy(log, folder)
            address = Path(shutil.copy(file, folder)).as_uri()
        else:
            address = file.as_uri() + ("?immutable=1" if uses_log and not log.exists() else "?mode=ro")
        try:
            connection = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
            connection.execute("BEGIN")  # One snapshot, while its owner may be writing.
            yield Foreign(file, connection)
        except sqlite3.Error as error:
            raise InputError(f"{path} cannot be read as a database: {error}.") from error
