"""Keeps secrets out of everything that Dormouse writes.

This package is on the hook's path, so it imports nothing slow, and each finder waits until some word calls for it.
"""

from dormouse.redact._everyday import everyday_words
from dormouse.redact._excerpt import excerpt
from dormouse.redact._paths import DEFAULT_EXCLUDES, is_excluded, may_hold_excluded, names_excluded
from dormouse.redact._redact import (
    is_distinctive,
    needing_redaction,
    printed_secrets,
    redact,
    redact_name,
    secrets_in,
    stored_secrets,
    without_values,
)
from dormouse.redact._scan import REDACTED

VERSION = 2  # It rises whenever the rules' results change, and what is stored is then redacted again.

__all__ = [
    "DEFAULT_EXCLUDES",
    "REDACTED",
    "VERSION",
    "everyday_words",
    "excerpt",
    "is_distinctive",
    "is_excluded",
    "may_hold_excluded",
    "names_excluded",
    "needing_redaction",
    "printed_secrets",
    "redact",
    "redact_name",
    "secrets_in",
    "stored_secrets",
    "without_values",
]
