"""The user's prompts: which of them asked the agent for a note, and what was said in earlier sessions."""

from dormouse.store.database import Database

_SESSIONS_SEEN = 60


class Prompts:
    def __init__(self, database: Database) -> None:
        self._db = database

    def mark_asked(self, session: str, prompt: str) -> None:
        self._db.write("INSERT INTO note_requests VALUES (?, ?) ON CONFLICT DO NOTHING", (session, prompt))

    def asked(self, session: str) -> set[str]:
        """The ids of the prompts at which the agent was asked for a note."""
        return set(self._db.column("SELECT prompt FROM note_requests WHERE session = ?", (session,)))

    def before(self, project: str, session: str, limit: int) -> list[int]:
        """The seqs of the newest, in the project's last sessions before this one."""
        return self._db.column(
            """SELECT seq FROM events WHERE origin = 'user' AND act = 'conversation' AND session IN (
                   SELECT id FROM sessions WHERE project = :project AND id != :session
                   AND started <= (SELECT started FROM sessions WHERE id = :session) AND slept > 0
                   ORDER BY active DESC LIMIT :sessions)
               ORDER BY at DESC, seq DESC LIMIT :limit""",
            {"project": project, "session": session, "sessions": _SESSIONS_SEEN, "limit": limit},
        )
