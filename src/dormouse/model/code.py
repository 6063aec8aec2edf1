"""What a source file defines and imports, and where code has moved."""

from dataclasses import dataclass, field
from enum import IntEnum

FILE, CLASS, INTERFACE, ENUM = "File", "Class", "Interface", "Enum"
METHOD, FUNCTION, CONFIG = "Method", "Function", "Config"
TYPES = (CLASS, INTERFACE, ENUM)
EXTENDS = "extends"  # The link from a type to one that it extends or implements.


@dataclass(frozen=True, slots=True)
class Definition:
    type: str
    name: str  # Qualified within its file, with dots in every language: `Cart.total`. Overloads share one.
    lines: tuple[int, int]  # The first and the last, from 1.
    fingerprint: str  # Of its text without layout, comments or its own name, so a move or a rename keeps it.
    parent: str = ""  # The name of what holds it.
    # These are as the file has them. The index keeps them apart, so a definition that it gives back has none.
    signature: str = field(default="", compare=False)
    documentation: str = field(default="", compare=False)
    bases: tuple[str, ...] = field(default=(), compare=False)  # What it extends or implements, with dots.

    @property
    def bare(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_trivial(self) -> bool:
        """So short a body recurs by chance. To be known again, it must keep its name or its file."""
        return self.lines[1] - self.lines[0] < 2


class Standing(IntEnum):
    """How likely a symbol is to be what a question is about."""

    MAIN = 0
    DETAIL = 1  # It is private, or is a method without documentation.
    ASIDE = 2  # It is in a test, an example, or code that was vendored or generated.


@dataclass(frozen=True, slots=True)
class Description:
    """A symbol as it is searched for."""

    path: str
    name: str
    type: str
    lines: tuple[int, int]
    signature: str
    summary: str  # The start of its documentation.
    terms: str  # Of all those, with spaces between.
    standing: Standing

    @property
    def bare(self) -> str:
        return self.name.rpartition(".")[2]


@dataclass(frozen=True, slots=True)
class Import:
    source: str  # As the code spells it: `..cart`, `./cart.js`, `crate::cart::{Cart, Line}`.
    member: str = ""  # What is taken from it, where that may be a file of its own.
    within: str = ""  # The module or namespace inside the file in which it stands.


@dataclass(frozen=True, slots=True)
class Outline:
    definitions: tuple[Definition, ...] = ()  # In the file's order.
    imports: tuple[Import, ...] = ()
    # Where an import names a whole package, these tell which of its files is meant.
    packages: tuple[str, ...] = ()  # Those that the file says it belongs to,
    uses: tuple[str, ...] = ()  # and the names that it takes from elsewhere.


@dataclass(frozen=True, slots=True, order=True)
class Address:
    """A file, or a symbol in it."""

    path: str
    name: str = ""


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file as the index last read it."""

    path: str
    stamp: str  # Its size and times. While they stay the same, it is not read again.
    digest: str = ""
    skipped: str = ""  # Why it is no entity: "binary", say.
    lines: int = 0
    sketch: tuple[int, ...] = ()  # A sample of its lines' hashes, by which a very like file is known.
    outline: Outline = Outline()


@dataclass(frozen=True, slots=True)
class Unindexed:
    """What a project's index still lacks."""

    files: int  # With none, only imports wait to be resolved.
    of: int  # Or 0, if there was no time to list them all.
    at: float
    is_too_many: bool = False  # So many files are not indexed at all.
