"""What an LLM was paid for and could not read, so that it is not paid for that at every sleep."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from dormouse.llm import LlmError
from dormouse.model.ids import derive_id
from dormouse.model.journal import Place
from dormouse.settings.values import Settings
from dormouse.store import Store

_FACT = "llm failures"
_TRIES = 3


@dataclass(frozen=True, slots=True)
class Failures:
    rooms: dict[str, int] = field(default_factory=dict)  # By setup: the limit that its replies have needed.
    tries: dict[str, tuple[int, int]] = field(default_factory=dict)  # By session: its cursor, and the paid tries there.
    passed: dict[str, tuple[str, int]] = field(default_factory=dict)  # By session: a setup, and where it first gave up.

    def gives_up(self, setup: str, session: str, cursor: int, error: LlmError) -> bool:
        """Count a failure at this part of a session. One that cost nothing is always tried again."""
        at, tries = self.tries.pop(session, (cursor, 0))
        tries = tries * (at == cursor) + bool(error.tokens)
        if error.is_final or tries >= _TRIES:
            self.passed.setdefault(session, (setup, cursor))
            return True
        if tries:
            self.tries[session] = (cursor, tries)
        return False


def setup_of(settings: Settings) -> str:
    """Names a model with its limits."""
    limits = (settings.llm_reply_tokens, settings.llm_daily_tokens, settings.llm_timeout_seconds)
    return derive_id(settings.llm_provider, settings.llm_model, settings.llm_url, *limits)


def failures_in(store: Store) -> Failures:
    return Failures(**json.loads(store.database.fact(_FACT) or "{}"))


@contextmanager
def changing_failures(store: Store) -> Iterator[Failures]:
    with store.transaction():
        yield (failures := failures_in(store))
        store.database.set_fact(_FACT, json.dumps(asdict(failures)))


def reopen_passed(store: Store, settings_for: Callable[[Place], Settings]) -> None:
    """Another model, or other limits, get their own try at what was passed over."""
    passed = failures_in(store).passed
    for session in store.sessions.get(list(passed)).values():
        setup, cursor = passed[session.id]
        if setup != setup_of(settings_for(session.place)):
            with changing_failures(store) as failures:
                del failures.passed[session.id]
                store.sessions.reopen_refining(session.id, cursor)
