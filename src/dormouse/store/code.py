"""The files and symbols of each project's code, and the links between them."""

from dormouse.store.database import Database


class Code:
    def __init__(self, database: Database) -> None:
        self._db = database
