"""Asking the LLM, within the day's cap."""

from datetime import date

from dormouse.language.llm import Llm, LlmError
from dormouse.language.words import count_tokens
from dormouse.sleep.refining.question import INSTRUCTIONS, REPLY_TOKENS, SCHEMA
from dormouse.store import Store


class OutOfTokensError(LlmError):
    """The day's cap is reached. That is no fault: the work waits for tomorrow."""


def spent_today(store: Store) -> int:
    day, _, tokens = (store.database.fact("llm tokens") or "").partition(" ")
    return int(tokens) if day == str(date.today()) else 0


def ask(store: Store, llm: Llm, request: str, cap: int) -> dict[str, object]:
    """The most that a call could cost is booked before it, so that not even a crash can overspend."""
    spent, most = spent_today(store), count_tokens(INSTRUCTIONS + request + str(SCHEMA)) + REPLY_TOKENS
    if spent + most > cap:
        raise OutOfTokensError(f"The LLM's cap of {cap:,} tokens a day is reached.", 0)

    def book(tokens: int) -> None:
        store.database.set_fact("llm tokens", f"{date.today()} {spent + tokens}")

    book(most)
    try:
        reply = llm.ask(INSTRUCTIONS, request, SCHEMA, REPLY_TOKENS)
    except LlmError as error:
        book(error.tokens)
        raise
    book(reply.tokens)
    if not isinstance(reply.value.get("facts"), list):
        raise LlmError('The LLM\'s reply has no list of "facts".', reply.tokens)
    return reply.value
