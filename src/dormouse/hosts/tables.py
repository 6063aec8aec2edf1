"""Another program's database, as a translator sees it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from dormouse.hosts.contract import Record


class Tables(Protocol):
    path: Path

    def has(self, table: str, *columns: str) -> bool: ...

    def rows(self, table: str) -> Iterator[Record]:
        """In the order that they were added. A table that is missing has none."""
