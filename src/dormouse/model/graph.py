"""The graph: people, tools, concepts, files and symbols, joined by typed, dated links."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    type: str  # "Person", "Class", or one of the user's own.
    name: str
    aliases: tuple[str, ...] = ()
    path: str = ""  # Of code: its file, from the project's root,
    lines: tuple[int, int] | None = None  # and its first and last lines.
    salience: float = 0.5
    confidence: float = 1.0
    agent: str = ""  # Whose session or command first named it.
    category: str = ""
    namespace: str = ""


@dataclass(frozen=True, slots=True)
class Link:
    """From one entity to another, by their ids. One pair may have links of several types."""

    source: str
    type: str
    target: str
    at: float | None = None
    sentence: str = ""  # The words that say so,
    event: str = ""  # and the id of the event that holds them.
    confidence: float = 1.0
    until: float | None = None  # When it stopped holding.

    def other(self, end: str) -> str:
        return self.target if self.source == end else self.source

    def holds(self, at: float | None = None) -> bool:
        """Then, or now."""
        return self.until is None if at is None else (self.at or 0) <= at and (self.until is None or at < self.until)
