"""Asking the LLM, within the day's cap."""

from dataclasses import dataclass
from datetime import date

from dormouse.learning.llm.failures import changing_failures, failures_in, setup_of
from dormouse.learning.llm.question import INSTRUCTIONS, REPLY_TOKENS, SCHEMA
from dormouse.llm import CutOffError, Llm, LlmError, LlmReply
from dormouse.settings.values import Settings
from dormouse.store import Store
from dormouse.text.words import count_tokens

_GROWTH = 5


class OutOfTokensError(LlmError):
    """The day's cap is reached. That is no fault: the work waits for tomorrow."""


def spent_today(store: Store) -> int:
    day, _, tokens = (store.database.fact("llm tokens") or "").partition(" ")
    return int(tokens) if day == str(date.fromtimestamp(store.now())) else 0


@dataclass(frozen=True, slots=True)
class Capped:
    """An LLM whose every call counts against the cap. Its user holds the sleep lock."""

    store: Store
    llm: Llm
    settings: Settings

    def ask(self, instructions: str, text: str, schema: dict[str, object], max_tokens: int) -> LlmReply:
        """A model's reasoning counts against `max_tokens`, so one that is cut off gets more, now and from now on.

        None gets more to begin with, since small models and local servers reject a high limit.
        """
        usual = failures_in(self.store).rooms.get(setup_of(self.settings), 0)
        most = min(self.settings.llm_reply_tokens, self.settings.llm_daily_tokens // 2)
        room, paid = min(max(max_tokens, usual), most), 0
        while True:
            try:
                return self._booked(instructions, text, schema, room)
            except OutOfTokensError:
                raise
            except LlmError as error:
                error.tokens = paid = paid + error.tokens
                if not isinstance(error, CutOffError) or room >= most:
                    self._keep_room(usual)  # More did not help.
                    raise
            self._keep_room(room := min(room * _GROWTH, most))

    def _keep_room(self, room: int) -> None:
        with changing_failures(self.store) as failures:
            failures.rooms[setup_of(self.settings)] = room

    def _booked(self, instructions: str, text: str, schema: dict[str, object], max_tokens: int) -> LlmReply:
        """The most that a call could cost is booked before it, so that not even a crash can overspend."""
        spent, most = spent_today(self.store), count_tokens(instructions + text + str(schema)) + max_tokens
        if spent + most > (cap := self.settings.llm_daily_tokens):
            raise OutOfTokensError(f"The LLM's cap of {cap:,} tokens a day is reached.", 0)

        def book(tokens: int) -> None:
            self.store.database.set_fact("llm tokens", f"{date.fromtimestamp(self.store.now())} {spent + tokens}")

        book(most)
        try:
            reply = self.llm.ask(instructions, text, schema, max_tokens)
        except LlmError as error:
            book(error.tokens)
            raise
        book(reply.tokens)
        return reply


def ask(llm: Capped, request: str) -> dict[str, object]:
    reply = llm.ask(INSTRUCTIONS, request, SCHEMA, REPLY_TOKENS)
    if not isinstance(reply.value.get("facts"), list):
        raise LlmError('The LLM\'s reply has no list of "facts".', reply.tokens)
    return reply.value
