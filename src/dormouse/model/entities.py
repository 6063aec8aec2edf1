"""The graph's half that comes from words: how names compare, and which memories are nodes."""

import re
import unicodedata
from dataclasses import dataclass

DECISION = "Decision"
BUG = "Bug"
RULE = "Rule"
PATTERN = "Pattern"
CONVENTION = "Convention"
NODE = "memory:"  # Before a memory's id, it makes the id of its node.
DOCUMENT_PREFIX = "document:"  # Of the name of a document's session.

ABOUT = "about"
ATTENDED = "attended"
DECIDED = "decided"
LEFT = "left"
MEMBER_OF = "member_of"
WORKS_AT = "works_at"

_CATEGORIES = {
    "people": ("Person", "Organisation"),
    "technology": ("Tool", "Project"),
    "work": ("Initiative", "Meeting"),
    "knowledge": ("Concept", DECISION, BUG, RULE, PATTERN, CONVENTION),
}
_HALF_SALIENT = 3  # Events that name it.
_GAP = re.compile(r"[\s_`‐-–-]+")
_ACCENT = re.compile(r"[\u0300-\u036f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Ingested:
    """A document, as it was last read."""

    key: str  # A hash of its path, since `path` may have been redacted or partly forgotten.
    digest: str
    session: str = ""
    path: str = ""
    aids: frozenset[str] = frozenset()  # The models and the types that it was read with.
    number: int | None = None  # A decision record's,
    retires: tuple[int, ...] = ()  # those of the records that it supersedes,
    retired: bool = False  # and whether another supersedes it.


def fold(name: str) -> str:
    """What is left of a name without its letter case, accents and hyphens."""
    plain = name if name.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", name)).replace("’", "'")
    return _GAP.sub(" ", plain.casefold()).strip()


def category(type: str) -> str:
    return next((name for name, types in _CATEGORIES.items() if type in types), "custom")


def salience(events: int) -> float:
    return events / (events + _HALF_SALIENT)
