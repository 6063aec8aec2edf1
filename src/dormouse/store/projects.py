"""Which project a checkout belongs to."""

from dormouse.model.ids import derive_id
from dormouse.model.journal import Place
from dormouse.store.database import Database


class Projects:
    def __init__(self, database: Database) -> None:
        self._db = database

    def find(self, place: Place) -> str:
        """The project's id, or the one that it will get.

        The strongest clue decides. A path is the weakest: another repository may have been cloned there since.
        """
        clues = _clues(place)
        for clue in clues:
            for row in self._db.rows(
                "SELECT id, remote FROM project_clues JOIN projects ON id = project WHERE clue = ?", (clue,)
            ):
                if clue != clues[-1] or not (place.remote and row["remote"]):
                    return str(row["id"])
        return derive_id("project", place.remote or clues[0])

    def enrol(self, place: Place) -> str:
        """Find or create the project, and keep this checkout's clues for it."""
        with self._db.transaction():
            project = self.find(place)
            self._db.write(
                """INSERT INTO projects (id, root, remote) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE
                   SET root = excluded.root, remote = coalesce(nullif(excluded.remote, ''), remote)""",
                (project, place.main, place.remote),
            )
            clues = _clues(place)
            self._db.write("DELETE FROM project_clues WHERE clue = ?", (clues[-1],))
            self._db.write_each(
                "INSERT INTO project_clues VALUES (?, ?) ON CONFLICT DO NOTHING", [(clue, project) for clue in clues]
            )
        return project

    def roots(self) -> dict[str, str]:
        return {row["id"]: row["root"] for row in self._db.rows("SELECT id, root FROM projects")}

    def clock(self, project: str | None) -> int:
        """How many sessions the project has had."""
        return int(self._db.value("SELECT sessions FROM projects WHERE id = ?", (project,)) or 0)

    def tick(self, project: str) -> None:
        self._db.write("UPDATE projects SET sessions = sessions + 1 WHERE id = ?", (project,))


def _clues(place: Place) -> list[str]:
    """A local clone's remote is a path, which then matches the path of the repository that it came from."""
    strong = [f"born:{place.birthmark}"] if place.birthmark else []
    return [*strong, *(f"at:{where}" for where in (place.remote, place.main) if where)]
