"""The half of a hook that reads: what to tell a session at this moment. A hook that only captures never loads it."""

import _thread
import os
import time
from contextlib import contextmanager

from dormouse.api.resources import open_store
from dormouse.capture import spool
from dormouse.hosts.contract import Answer, Call, Moment
from dormouse.language.words import count_tokens
from dormouse.lean.hints import TYPE_CHECKING, Iterator
from dormouse.lean.records import frozen, replace
from dormouse.model.errors import StoreError
from dormouse.model.journal import Event, Session, Showing
from dormouse.recall import guards, notes
from dormouse.recall.audience import Audience, Message
from dormouse.recall.briefing import briefing
from dormouse.recall.checkout import Checkout
from dormouse.recall.wording import wrapped
from dormouse.search.cueing import matches
from dormouse.settings.home import STORE, Home
from dormouse.settings.scratch import Scratch
from dormouse.settings.values import Settings
from dormouse.store import Store

if TYPE_CHECKING:
    from dormouse.search.meaning import Meaning

_SUBAGENT_TOKENS = 500
_HANDBACK_LINES = 12
_ANY_PROMPT = "The first run is the slowest."


@frozen
class Telling:
    answer: Answer
    showings: tuple[Showing, ...] = ()


class Teller:
    """Holds one read-only connection, at which threads take turns."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._turn = _thread.allocate_lock()
        self._store: Store | None = None

    def tell(
        self, call: Call, event: Event | None, session: Session, settings: Settings, meaning: "Meaning | None"
    ) -> Telling:
        """`event` is the call's own, cleaned."""
        with self._reading() as store:
            scratch = Scratch(self._home, session.agent, session.name, call.subagent)
            if call.moment in (Moment.START, Moment.COMPACTED):
                scratch.reset()
            if call.moment in (Moment.START, Moment.RESUMED, Moment.COMPACTED):
                scratch.mark_briefed(time.time())
            project = store.projects.find(session.place) if store else ""
            lead = self._handback(store, project, session) if call.moment is Moment.COMPACTED else []
            if store is None:
                return Telling(Answer(wrapped(lead[:_HANDBACK_LINES])))
            checkout = Checkout(self._home, store, project, session.place, settings.exclude)
            audience = Audience(store, meaning, project, session.place, checkout, frozenset(scratch.told()))
            if (objection := _objection(audience, call)).text:
                return Telling(Answer(denial=objection.text), _showings(objection))
            message = _message(audience, call, event, settings.briefing_tokens, lead, scratch)
            scratch.tell([told.memory.id for told in message.told])
            return Telling(Answer(message.text), _showings(message))

    def warm_up(self, meaning: "Meaning") -> None:
        """Do now what would slow the first prompt, for the project that is likeliest to send it."""
        meaning.embedder.embed_query(_ANY_PROMPT)
        with self._reading() as store:
            if store:
                matches(store, meaning, store.memories.newest_project(), _ANY_PROMPT)

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None

    @contextmanager
    def _reading(self) -> Iterator[Store | None]:
        """None until a writer has made the store."""
        with self._turn:
            try:
                if self._store and (self._store.database.is_replaced or self._store.database.has_migrated):
                    self.close()
                if self._store is None and os.path.exists(self._home.at(STORE)):
                    self._store = open_store(self._home, writable=False)
                yield self._store if self._store and self._store.database.is_readable else None
            except StoreError:
                self.close()  # The next call sees the store afresh, in case it was mended.
                raise

    def _handback(self, store: Store | None, project: str, session: Session) -> list[str]:
        from dormouse.recall.handback import handback  # It loads numpy, which no other hook needs.
        from dormouse.store.sessions import session_id

        spooled = spool.waiting_events(self._home, session)  # Read first, so that a drain cannot hide an event.
        stored = store.journal.of_session(session_id(project, session)) if store else []
        events = {event.id: event for event in (*stored, *spooled)}
        return handback(sorted(events.values(), key=lambda event: event.at), session.place.root)


def _objection(audience: Audience, call: Call) -> Message:
    if call.moment is Moment.BEFORE_TOOL and call.event:
        return guards.objection(audience, call.event, call.cwd)
    return Message()


def _message(
    audience: Audience, call: Call, event: Event | None, tokens: int, lead: list[str], scratch: Scratch
) -> Message:
    match call.moment:
        case Moment.START | Moment.RESUMED | Moment.COMPACTED:
            return briefing(audience, tokens, lead=lead)
        case Moment.SUBAGENT_START:
            return briefing(audience, min(tokens, _SUBAGENT_TOKENS), only_rules=True)
        case Moment.BEFORE_TOOL if event:
            return notes.before_tool(audience, event)
        case Moment.AFTER_TOOL if event:
            return notes.after_failure(audience, event)
        case Moment.PROMPT if event:
            late = _late_rules(audience, tokens, scratch)
            told = audience.told | {item.memory.id for item in late.told}
            noted = notes.for_prompt(replace(audience, told=told), event.text)
            return Message(f"{late.text}\n{noted.text}".strip(), (*late.told, *noted.told))
    return Message()


def _late_rules(audience: Audience, tokens: int, scratch: Scratch) -> Message:
    """`/clear` starts a session in the instant that it ends another, before sleep has read that one."""
    briefed = scratch.briefed_at()
    if not briefed:
        return Message()
    scratch.mark_briefed(0)
    return briefing(audience, min(tokens, _SUBAGENT_TOKENS), only_rules=True, after=briefed)


def _showings(message: Message) -> tuple[Showing, ...]:
    now = time.time()
    return tuple(Showing(told.memory.id, now, told.trigger, count_tokens(told.line)) for told in message.told)
