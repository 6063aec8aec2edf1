"""What callers may expect of an LLM."""

from dataclasses import dataclass
from typing import Protocol

from dormouse.model.errors import ModelError


@dataclass(frozen=True, slots=True)
class LlmReply:
    """The model's JSON object, and the tokens billed for input and output together."""

    value: dict[str, object]
    tokens: int


class LlmError(ModelError):
    """A question got no usable answer. `tokens` is what it cost all the same."""

    is_final = False  # The same question would fare no better.

    def __init__(self, message: str, tokens: int = 0) -> None:
        super().__init__(message)
        self.tokens = tokens


class CutOffError(LlmError):
    is_final = True


class RefusalError(LlmError):
    is_final = True


class Llm(Protocol):
    def ask(self, instructions: str, text: str, schema: dict[str, object], max_tokens: int) -> LlmReply:
        """Makes one request, or raises `LlmError`. Not every model obeys the schema, so check the value's fields."""
