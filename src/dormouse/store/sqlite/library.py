"""What the store needs of the SQLite that Python was built with.

The installer runs this file by itself on each Python that it considers, so it imports nothing of Dormouse's.
"""

import sqlite3

OLDEST = (3, 35)  # For `RETURNING`.
_EXTENSIONS = {"FTS5": "CREATE VIRTUAL TABLE words USING fts5 (word)", "JSON": "SELECT * FROM json_each('[]')"}
REMEDY = (
    "Install Dormouse on uv's own Python: run `scripts/install` again, "
    "or add `--managed-python --reinstall` to `uv tool install`. With pipx, name a newer Python with `--python`."
)


def shortcoming() -> str:
    """Words that go on from "This Python", or none if it will do."""
    has = f"has SQLite {sqlite3.sqlite_version}"
    if sqlite3.sqlite_version_info < OLDEST:
        return f"{has}, and Dormouse needs {OLDEST[0]}.{OLDEST[1]} or later"
    trial = sqlite3.connect(":memory:")
    try:
        for name, use in _EXTENSIONS.items():
            try:
                trial.execute(use)
            except sqlite3.OperationalError:
                return f"{has} without its {name} extension, which Dormouse needs"
    finally:
        trial.close()
    return ""
