"""One hook call, from its bytes to its reply. The worker runs this, and so does a hook that finds no worker."""

import json
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dormouse.api.resources import open_store
from dormouse.capture import spool
from dormouse.capture.cleaning import clean, identify, label
from dormouse.hosts import HOSTS
from dormouse.hosts.contract import Answer, Call, Moment
from dormouse.language.words import count_tokens, shorten, storable
from dormouse.model.errors import InputError
from dormouse.model.journal import Entry, Event, Origin, Session, Showing
from dormouse.project.places import locate
from dormouse.recall import guards, notes
from dormouse.recall.audience import Audience, Message
from dormouse.recall.briefing import briefing
from dormouse.recall.wording import inert, wrapped
from dormouse.settings import faults, values
from dormouse.settings.home import Home
from dormouse.settings.scratch import Scratch
from dormouse.store import Store
from dormouse.store.sessions import session_id

if TYPE_CHECKING:
    from dormouse.search.meaning import Meaning

_STARTS = (Moment.START, Moment.RESUMED, Moment.COMPACTED)
_SUBAGENT_TOKENS = 500


@dataclass(frozen=True, slots=True)
class Outcome:
    reply: str = ""
    wants_worker: bool = False
    has_ended: bool = False


class Hooks:
    """Each step catches its own faults, so that a broken store does not stop capture, nor a full disk recall."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.meaning: Meaning | None = None
        self._recalling = threading.Lock()
        self._reader: tuple[int, Store] | None = None

    def answer(self, arguments: Sequence[str], payload: bytes, cwd: str, overrides: Mapping[str, str]) -> Outcome:
        troubles: list[faults.Fault] = []
        try:
            name, call = self._hear(arguments, payload)
        except Exception as error:  # noqa: BLE001
            faults.report(self.home, "reading a hook's input", error)
            return Outcome()
        if call is None:
            return Outcome()
        answer, wants_worker = Answer(), False
        try:
            call = replace(call, cwd=storable(call.cwd) or cwd)
            session = Session(label(call.session), name, locate(call.cwd), storable(call.transcript))
            settings = values.load(self.home, overrides, session.place)
            wants_worker = settings.worker and (settings.capture or settings.inject)
            answer = self._serve(call, session, settings, troubles)
        except Exception as error:  # noqa: BLE001
            troubles.append(faults.report(self.home, "capturing an event", error))
        if call.moment in _STARTS and (trouble := faults.take_unseen(self.home) or "".join(map(str, troubles[-1:]))):
            warning = inert(f"Dormouse had trouble {shorten(trouble, 200)} Run `dormouse doctor`.")
            answer = Answer(answer.context or wrapped([warning]), warning)
        return Outcome(HOSTS[name].reply(call, answer), wants_worker, call.moment is Moment.END)

    def close(self) -> None:
        if self._reader:
            self._reader[1].close()
            self._reader = None

    def _hear(self, arguments: Sequence[str], payload: bytes) -> tuple[str, Call | None]:
        name = next(iter(arguments), "")
        if name not in HOSTS:
            raise InputError(f"`dormouse hook` knows no host named {shorten(name, 40)!r}.")
        text = payload.decode("utf-8-sig", "replace")
        if not text.strip():
            return name, None
        try:
            record = json.loads(text, strict=False)
        except (ValueError, RecursionError):
            raise InputError(f"{name} sent {len(payload):,} bytes that are not valid JSON.") from None
        if not isinstance(record, dict):
            return name, None
        named = {"hook_event_name": arguments[1]} if len(arguments) > 1 else {}
        return name, HOSTS[name].hear(named | record, time.time())

    def _serve(self, call: Call, session: Session, settings: values.Settings, troubles: list[faults.Fault]) -> Answer:
        if not settings.capture and not settings.inject:
            return Answer()
        event = call.event and clean(call.event, call.cwd, session.place, settings)
        scratch = Scratch(self.home, session.agent, session.name, call.subagent)
        message, is_denial = Message(), False
        try:
            if settings.inject and _calls_for_recall(call, event):
                with self._recalling:
                    message, is_denial = self._recall(call, event, session, settings)
        except Exception as error:  # noqa: BLE001
            troubles.append(faults.report(self.home, "recalling", error))
        now = time.time()
        showings = tuple(Showing(told.memory.id, now, told.trigger, count_tokens(told.line)) for told in message.told)
        is_kept = event is not None and settings.capture and call.moment is not Moment.BEFORE_TOOL
        events = (identify(event, (session.agent, session.name), scratch.occurrence),) if event and is_kept else ()
        try:
            if settings.capture and (events or showings):
                spool.put(self.home, Entry(session, events, showings, ended=call.moment is Moment.END))
        except OSError as error:
            troubles.append(faults.report(self.home, "saving an event", error))
        return Answer(denial=message.text) if is_denial else Answer(message.text)

    def _recall(
        self, call: Call, event: Event | None, session: Session, settings: values.Settings
    ) -> tuple[Message, bool]:
        """The message, and whether it stops a tool."""
        scratch = Scratch(self.home, session.agent, session.name, call.subagent)
        if call.moment in (Moment.START, Moment.COMPACTED):
            scratch.reset()
        if call.moment in _STARTS:
            scratch.mark_briefed(time.time())
        store = self._store()
        project = store.projects.find(session.place) if store else ""
        lead = self._handback(store, project, session) if call.moment is Moment.COMPACTED else []
        if store is None:
            return Message(wrapped(lead[:12])), False
        audience = Audience(
            store, self.meaning if settings.embeddings else None, project, session.place, frozenset(scratch.told())
        )
        if (
            call.moment is Moment.BEFORE_TOOL
            and call.event
            and (stop := guards.objection(audience, call.event, call.cwd)).text
        ):
            return stop, True
        message = _message(audience, call, event, settings.briefing_tokens, lead, scratch)
        scratch.tell([told.memory.id for told in message.told])
        return message, False

    def _handback(self, store: Store | None, project: str, session: Session) -> list[str]:
        from dormouse.recall.handback import handback  # It loads numpy, which no other hook needs.

        spooled = spool.waiting_events(self.home, session)  # Read first, so that a drain cannot hide an event.
        stored = store.journal.of_session(session_id(project, session)) if store else []
        return handback(sorted({event.id: event for event in (*stored, *spooled)}.values(), key=lambda e: e.at))

    def _store(self) -> Store | None:
        """For reading only. None until a writer has made or migrated it."""
        try:
            inode = self.home.store.stat().st_ino
        except (FileNotFoundError, NotADirectoryError):
            return None
        if self._reader is None or self._reader[0] != inode:
            self.close()
            self._reader = (inode, open_store(self.home, writable=False))
        return self._reader[1] if self._reader[1].database.is_current else None


def _calls_for_recall(call: Call, event: Event | None) -> bool:
    if call.moment is Moment.AFTER_TOOL:
        return event is not None and event.failed
    if call.moment is Moment.PROMPT:
        return event is not None and event.origin is Origin.USER
    return call.moment not in (Moment.END, Moment.OTHER)


def _message(
    audience: Audience, call: Call, event: Event | None, tokens: int, lead: list[str], scratch: Scratch
) -> Message:
    if call.moment in _STARTS:
        return briefing(audience, tokens, lead=lead)
    if call.moment is Moment.SUBAGENT_START:
        return briefing(audience, min(tokens, _SUBAGENT_TOKENS), only_rules=True)
    if event is None:
        return Message()
    if call.moment is Moment.BEFORE_TOOL:
        return notes.before_tool(audience, event)
    if call.moment is Moment.AFTER_TOOL:
        return notes.after_failure(audience, event)
    # `/clear` starts a session in the instant that it ends another, before sleep has read that one.
    briefed = scratch.briefed_at()
    late = Message()
    if briefed:
        scratch.mark_briefed(0)
        late = briefing(audience, min(tokens, _SUBAGENT_TOKENS), only_rules=True, after=briefed)
    return late if late.text else notes.for_prompt(audience, event.text)
