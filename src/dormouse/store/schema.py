"""The store's format, as numbered scripts. Append to `MIGRATIONS`; never change one that was released."""

import os

_FOLDER = os.path.join(os.path.dirname(__file__), "migrations")
MIGRATIONS = tuple(os.path.join(_FOLDER, f"{name}.sql") for name in ("1-first", "2-search", "3-code", "4-entities"))
