"""Asking the LLM, within the day's cap."""

from dataclasses import dataclass
from datetime import date

from dormouse.language.llm import Llm, LlmError, Reply
from dormouse.language.words import count_tokens
from dormouse.sleep.refining.question import INSTRUCTIONS, REPLY_TOKENS, SCHEMA
from dormouse.store import Store


class OutOfTokensError(LlmError):
    """The day's cap is reached. That is no fault: the work waits for tomorrow."""


def spent_today(store: Store) -> int:
    day, _, tokens = (store.database.fact("llm tokens") or "").partition(" ")
    return int(tokens) if day == str(date.today()) else 0


@dataclass(frozen=True, slots=True)
class Capped:
    """An LLM whose every call counts against the cap. Its user holds the sleep lock."""

    store: Store
    llm: Llm
    cap: int

    def ask(self, instructions: str, text: str, schema: dict[str, object], max_tokens: int) -> Reply:
        """The most that a call could cost is booked before it, so that not even a crash can overspend."""
        spent, most = spent_today(self.store), count_tokens(instructions + text + str(schema)) + max_tokens
        if spent + most > self.cap:
            raise OutOfTokensError(f"The LLM's cap of {self.cap:,} tokens a day is reached.", 0)

        def book(tokens: int) -> None:
            self.store.database.set_fact("llm tokens", f"{date.today()} {spent + tokens}")

        book(most)
        try:
            reply = self.llm.ask(instructions, text, schema, max_tokens)
        except LlmError as error:
            book(error.tokens)
            raise
        book(reply.tokens)
        return reply


def ask(store: Store, llm: Llm, request: str, cap: int) -> dict[str, object]:
    reply = Capped(store, llm, cap).ask(INSTRUCTIONS, request, SCHEMA, REPLY_TOKENS)
    if not isinstance(reply.value.get("facts"), list):
        raise LlmError('The LLM\'s reply has no list of "facts".', reply.tokens)
    return reply.value
