"""People, tools and concepts, with their aliases, mentions and links."""

from dormouse.store.database import Database


class Entities:
    def __init__(self, database: Database) -> None:
        self._db = database
