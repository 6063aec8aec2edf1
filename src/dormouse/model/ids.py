"""Ids are global, so that stores can be merged."""

import os
from _blake2 import blake2b  # The one in `hashlib`, which also loads OpenSSL.

_BYTES = 12


def derive_id(*parts: object) -> str:
    """The same parts give the same id on every machine."""
    joined = "\0".join(map(str, parts)).encode("utf-8", "replace")
    return blake2b(joined, digest_size=_BYTES).hexdigest()


def new_id() -> str:
    return os.urandom(_BYTES).hex()


def short(id: str) -> str:
    """The form that people and agents see. Any unambiguous start of an id finds its owner."""
    return id[:8]
