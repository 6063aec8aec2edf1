"""Keeps secrets out of everything that Dormouse writes.

This room is on the hook's path, so it imports nothing slow: even `re` waits until a text holds the literal part of
some pattern.
"""

from dormouse.redact._excerpt import excerpt
from dormouse.redact._paths import DEFAULT_EXCLUDES, is_excluded, names_excluded
from dormouse.redact._redact import redact

__all__ = ["DEFAULT_EXCLUDES", "excerpt", "is_excluded", "names_excluded", "redact"]
