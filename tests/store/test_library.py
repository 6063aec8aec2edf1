"""A Python whose SQLite cannot hold the store."""

import sqlite3

import pytest
from harness import run

from dormouse.store.sqlite import library


@pytest.fixture(params=["has SQLite 3.34.1, and Dormouse needs 3.35", "without its FTS5 extension"])
def unfit(request, monkeypatch):
    def become():
        if "3.34" in request.param:
            monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
            monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
        else:
            monkeypatch.setitem(library._EXTENSIONS, "FTS5", "CREATE VIRTUAL TABLE words USING absent (word)")
        return request.param

    return become


def test_doctor_names_the_remedy_and_its_repair_leaves_the_store_alone(repo, home, unfit):
    run("remember", "Always use pnpm.")
    before, cause = (home / "store.db").read_bytes(), unfit()

    for command in (["remember", "Never use npm."], ["doctor"], ["doctor", "--fix"]):
        said = run(*command, status=1).output
        assert cause in said
        assert "uv's own Python" in said
    assert (home / "store.db").read_bytes() == before
