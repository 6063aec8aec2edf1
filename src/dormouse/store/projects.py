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
                if clue != clues[-1] or not self._is_newcomer(place, row["remote"]):
                    return str(row["id"])
        return derive_id("project", place.remote or clues[0])

    def enrol(self, place: Place) -> str:
        """Find or create the project, and keep this checkout's clues for it."""
        with self._db.transaction():
            project = self.find(place)
            self._db.write(
                """INSERT INTO projects (id, root, remote) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE
                   SET root = CASE WHEN ? THEN excluded.root ELSE projects.root END,
                       remote = coalesce(nullif(excluded.remote, ''), projects.remote)""",
                (project, place.main, place.remote, bool(place.birthmark or place.remote)),
            )
            clues = _clues(place)
            self._db.write("DELETE FROM project_clues WHERE clue = ?", (clues[-1],))
            clues += [_repository_mark(place)] if place.birthmark else []
            self._db.write_each(
                "INSERT INTO project_clues VALUES (?, ?) ON CONFLICT DO NOTHING", [(clue, project) for clue in clues]
            )
        return project

    def roots(self) -> dict[str, str]:
        return {row["id"]: row["root"] for row in self._db.rows("SELECT id, root FROM projects")}

    def remotes(self) -> dict[str, str]:
        return {row["id"]: row["remote"] for row in self._db.rows("SELECT id, remote FROM projects")}

    def clock(self, project: str | None) -> int:
        """How many sessions the project has had."""
        return int(self._db.value("SELECT sessions FROM projects WHERE id = ?", (project,)) or 0)

    def tick(self, project: str) -> None:
        self._db.write("UPDATE projects SET sessions = sessions + 1 WHERE id = ?", (project,))

    def _is_newcomer(self, place: Place, known_remote: str) -> bool:
        """Whether a checkout that only its path ties to a project has taken the place of another."""
        if place.remote and known_remote not in ("", place.main):
            return True
        was_repository = self._db.value("SELECT 1 FROM project_clues WHERE clue = ?", (_repository_mark(place),))
        return bool(place.birthmark and was_repository)


def _clues(place: Place) -> list[str]:
    """A local clone's remote is a path, which then matches the path of the repository that it came from.

    A repository restored from a backup has a new inode, but the same path and time of birth.
    """
    born = (f"born:{place.birthmark}", f"born:{place.birthmark.partition(':')[2]}:{place.main}")
    return [*(born if place.birthmark else ()), *(f"at:{where}" for where in (place.remote, place.main) if where)]


def _repository_mark(place: Place) -> str:
    return f"repository:{place.main}"
