"""What each provider's wire format is translated from and to."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Ending = Literal["finished", "cut off", "refused", "malformed"]


@dataclass(frozen=True, slots=True)
class LlmQuestion:
    instructions: str
    text: str
    schema: dict[str, object]
    max_tokens: int


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    headers: dict[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    certificates: str | None = None
    causes: dict[int, str] = field(default_factory=dict)  # What a status means, where that is not the usual.


class Provider(Protocol):
    """Reading a body of the wrong shape may raise `LookupError`, `TypeError` or `AttributeError`."""

    def request(self, question: LlmQuestion) -> Request: ...

    def answer(self, body: Any) -> tuple[str, Ending]: ...

    def usage(self, body: Any) -> list[object]:
        """The counts that add up to the bill."""
