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

ABOUT = "about"
ATTENDED = "attended"
DECIDED = "decided"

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

    session: str
    path: str
    digest: str
    readers: str = ""
    record: int | None = None  # A decision record's number,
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
