"""Keeps secrets out of everything that Dormouse writes.

This room is on the hook's path, so it imports nothing slow, and each finder waits until some word calls for it.
"""

from dormouse.redact._everyday import everyday_words
from dormouse.redact._excerpt import excerpt
from dormouse.redact._paths import DEFAULT_EXCLUDES, is_excluded, names_excluded
from dormouse.redact._redact import needing_redaction, redact, redact_name

__all__ = [
    "DEFAULT_EXCLUDES",
    "everyday_words",
    "excerpt",
    "is_excluded",
    "names_excluded",
    "needing_redaction",
    "redact",
    "redact_name",
]
