"""The tables that a whole team shares: tokens, shared memories, and whose stores have work waiting."""

import hashlib
import json
import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from dormouse.model.errors import StoreError
from dormouse.model.ids import new_id, short
from dormouse.model.plain import Plain
from dormouse.model.shares import FORGOTTEN, Reply, Shared, merged
from dormouse.store.database import listed
from dormouse.store.postgres.connection import Postgres

SCHEMA = "dormouse"
MIGRATIONS = tuple(str(Path(__file__).with_name(name)) for name in ("team.sql", "functions.sql"))
PAGE = 200  # Of shared memories, each way.


class Team:
    """Threads take turns at its one connection, which is made again if it is lost."""

    def __init__(self, url: str) -> None:
        self._url, self._turn = url, threading.Lock()
        self._db = self._connect()
        # An older one would take our settings without a word, and give searches too few hits.
        version = self._db.value("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
        if tuple(map(int, version.split(".")[:2])) < (0, 8):
            self.close()
            raise StoreError(
                f"This database has pgvector {version}, and Dormouse needs 0.8 or later. "
                "Install that, and run `ALTER EXTENSION vector UPDATE`."
            )

    def issue(self, user: str, grants: Mapping[str, str]) -> tuple[str, str]:
        """A token's id, and the token. It is random, so a plain hash keeps it safe."""
        id, token = short(new_id()), "dm_" + secrets.token_urlsafe(32)
        with self._using() as db:
            db.rows(
                "INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", (_hash(token), id, user, json.dumps(grants), time.time())
            )
        return id, token

    def revoke(self, id: str) -> bool:
        with self._using() as db:
            sql = "UPDATE tokens SET revoked = coalesce(revoked, ?) WHERE id = ? RETURNING 1"
            return bool(db.rows(sql, (time.time(), id)))

    def tokens(self) -> list[Plain]:
        with self._using() as db:
            rows = db.rows("SELECT id, holder, grants, created, revoked FROM tokens ORDER BY created")
        return [dict(row) | {"grants": json.loads(row["grants"])} for row in rows]

    def holder(self, token: str) -> tuple[str, dict[str, str]] | None:
        with self._using() as db:
            rows = db.rows("SELECT holder, grants FROM tokens WHERE hash = ? AND revoked IS NULL", (_hash(token),))
        return (rows[0][0], json.loads(rows[0][1])) if rows else None

    def may_write(self, user: str, project: str) -> bool:
        with self._using() as db:
            grants = db.column("SELECT grants FROM tokens WHERE holder = ? AND revoked IS NULL", (user,))
        return any(json.loads(each).get(project) == "write" for each in grants)

    def position(self, project: str) -> int:
        with self._using() as db:
            return _position(db, project)

    def exchange(self, user: str, project: str, sent: list[Shared], cursor: int) -> Reply:
        with self._using() as db:
            if sent:
                with db.transaction():
                    for each in sent:
                        _take(db, user, project, each)
            sql = "SELECT version, position FROM shared WHERE project = ? AND position > ? ORDER BY position LIMIT ?"
            rows = db.rows(sql, (project, cursor if cursor <= _position(db, project) else 0, PAGE))
            items = {each.id: each for each in (_shared(row[0]) for row in rows)}
            items |= _held(db, project, [each.id for each in sent])
        return Reply(user, list(items.values()), rows[-1][1] if rows else cursor, len(rows) == PAGE)

    def call_for_work(self, user: str, project: str, at: float | None) -> None:
        """With no time, it only notes that this store exists."""
        with self._using() as db:
            db.rows(
                """INSERT INTO spaces VALUES (?, ?, ?) ON CONFLICT (holder, project) DO UPDATE SET due = excluded.due
                   WHERE excluded.due < coalesce(spaces.due, 'infinity')""",
                (user, project, at),
            )

    def take_work(self, lease: float) -> tuple[str, str] | None:
        """A user and a project. It comes due again after the lease, in case this server dies at it."""
        with self._using() as db:
            rows = db.rows(
                """UPDATE spaces SET due = ?2 WHERE (holder, project) = (SELECT holder, project FROM spaces
                   WHERE due <= ?1 ORDER BY due LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING holder, project""",
                (time.time(), lease),
            )
        return (rows[0][0], rows[0][1]) if rows else None

    def finish_work(self, user: str, project: str, lease: float) -> None:
        with self._using() as db:
            db.rows("UPDATE spaces SET due = NULL WHERE holder = ? AND project = ? AND due = ?", (user, project, lease))

    def close(self) -> None:
        self._db.close()

    def _connect(self) -> Postgres:
        return Postgres(self._url, SCHEMA, Path(), MIGRATIONS)

    @contextmanager
    def _using(self) -> Iterator[Postgres]:
        with self._turn:
            if self._db.is_replaced:
                self._db.close()
                self._db = self._connect()
            yield self._db


def _take(db: Postgres, user: str, project: str, sent: Shared) -> None:
    if new := merged(_held(db, project, [sent.id]).get(sent.id), sent, user):
        db.rows(
            """INSERT INTO shared VALUES (?, ?, ?, ?, ?) ON CONFLICT (project, id)
               DO UPDATE SET position = excluded.position, state = excluded.state, version = excluded.version""",
            (project, new.id, _position(db, project) + 1, new.state, json.dumps(asdict(new), ensure_ascii=False)),
        )
        if new.state == FORGOTTEN:  # It must reach the stores of those who never come back, too.
            db.rows("UPDATE spaces SET due = 0 WHERE project = ?", (project,))


def _held(db: Postgres, project: str, ids: list[str]) -> dict[str, Shared]:
    sql = "SELECT version FROM shared WHERE project = ? AND id IN (SELECT value FROM json_each(?))"
    return {each.id: each for each in map(_shared, db.column(sql, (project, listed(ids))) if ids else ())}


def _position(db: Postgres, project: str) -> int:
    return int(db.value("SELECT max(position) FROM shared WHERE project = ?", (project,)) or 0)


def _shared(version: str) -> Shared:
    return Shared(**json.loads(version))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()
