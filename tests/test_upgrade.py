"""What a release stored opens whole. Each fixture was written by that release."""

import gzip
import sqlite3
from contextlib import closing

import pytest
from harness import FIXTURES, ask, run

CART = "def total(items):\n    return round(sum(items), 2)\n"


@pytest.fixture
def released(repo, home):
    repo.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    repo.commit({"cart.py": CART})
    home.mkdir()
    (home / "store.db").write_bytes(gzip.decompress((FIXTURES / "released" / "store-1.db.gz").read_bytes()))
    return home / "store.db"


def rows(path, table, columns="*"):
    with closing(sqlite3.connect(path)) as connection:
        cursor = connection.execute(f"SELECT {columns} FROM {table} ORDER BY 1")
        return ", ".join(column[0] for column in cursor.description), cursor.fetchall()


def test_every_row_survives_the_migration_and_is_backed_up_first(released, home):
    before = {table: rows(released, table) for table in ("events", "memories", "changes", "sessions", "showings")}

    assert len(ask("list")) == 4

    [backup] = (home / "backups").iterdir()
    for path in (released, backup):
        assert {table: rows(path, table, columns) for table, (columns, _) in before.items()} == before


def test_its_vectors_serve_before_and_after_they_are_made_again(released, with_model):
    for waiting in (True, False):
        assert bool(ask("status")["unembedded"]) is waiting
        assert ask("search", "ill puppy")[0]["text"] == "My dog was sick all night."
        assert ask("search", "which database do we use")[0]["text"] == "Customer records are stored in PostgreSQL."
        run("consolidate")


def test_hooks_tell_its_rules_and_check_its_anchors_before_anything_has_migrated_it(released, repo, home):
    def told():
        session = repo.session()
        return session.briefing + session.prompt("why does total in cart.py round the amount?") + session.read("a.py")

    repo.commit({"a.py": CART})
    assert "pnpm" in told()
    assert "rounds" in told()
    repo.commit({"cart.py": None})
    assert "rounds" not in told()
    assert rows(released, "pragma_user_version")[1] == [(1,)]
    assert not (home / "logs").exists()
