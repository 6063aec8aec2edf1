"""One hook call, from its bytes to its reply. The worker runs this, and so does a hook that finds no worker."""

import os
import time

from dormouse.capture import spool
from dormouse.capture.cleaning import clean, identify, label
from dormouse.hosts import HOSTS
from dormouse.hosts.contract import Answer, Call, Moment
from dormouse.language.words import shorten, storable
from dormouse.lean import json
from dormouse.lean.caching import cached_property
from dormouse.lean.hints import TYPE_CHECKING, Mapping, Sequence
from dormouse.lean.records import frozen, replace
from dormouse.model.errors import InputError
from dormouse.model.journal import Entry, Event, Origin, Session
from dormouse.project.places import locate
from dormouse.settings import values
from dormouse.settings.home import Home
from dormouse.settings.scratch import Scratch

if TYPE_CHECKING:
    from dormouse.api.telling import Teller
    from dormouse.search.meaning import Meaning

_STARTS = (Moment.START, Moment.RESUMED, Moment.COMPACTED)


@frozen
class Outcome:
    reply: str = ""
    wants_worker: bool = False
    has_ended: bool = False


class _Troubles:
    """The faults of one call. They are held here too, since a full disk cannot log them."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._doing: list[str] = []
        self._last = ""

    def caught(self, doing: str) -> "_Troubles":
        self._doing.append(doing)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        doing = self._doing.pop()
        if isinstance(error, Exception):
            from dormouse.settings.faults import report

            self._last = str(report(self._home, doing, error))
        return isinstance(error, Exception)

    def take_newest(self) -> str:
        from dormouse.settings.faults import take_unseen

        unseen = take_unseen(self._home)
        return self._last or unseen


class Hooks:
    """Each step catches its own faults, so that a broken store does not stop capture, nor a full disk recall."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.meaning: Meaning | None = None

    @cached_property
    def teller(self) -> "Teller":
        from dormouse.api.telling import Teller

        return Teller(self.home)

    def answer(self, arguments: Sequence[str], payload: bytes, cwd: str, overrides: Mapping[str, str]) -> Outcome:
        troubles, call = _Troubles(self.home), None
        with troubles.caught("reading a hook's input"):
            call = _hear(arguments, payload, cwd)
        if call is None:
            return Outcome()
        host, answer, settings = arguments[0], Answer(), values.Settings(worker=False)
        with troubles.caught("capturing an event"):
            session = Session(label(call.session), host, locate(call.cwd), storable(call.transcript))
            settings = values.load(self.home, overrides, session.place)
            answer = self._serve(call, session, settings, troubles)
        is_on = settings.capture or settings.inject
        if is_on and call.moment in _STARTS and (trouble := troubles.take_newest()):
            answer = _with_warning(answer, trouble, settings)
        return Outcome(HOSTS[host].reply(call, answer), is_on and settings.worker, call.moment is Moment.END)

    def close(self) -> None:
        if "teller" in vars(self):
            self.teller.close()

    def _serve(self, call: Call, session: Session, settings: values.Settings, troubles: _Troubles) -> Answer:
        """The event is saved first, so that it is safe if recall runs into the hook's deadline."""
        if not settings.capture and not settings.inject:
            return Answer()
        event, answer = call.event and clean(call.event, call.cwd, session.place, settings), Answer()
        if event and settings.capture and call.moment is not Moment.BEFORE_TOOL:
            with troubles.caught("saving an event"):
                self._save(call, event, session)
        if settings.inject and _calls_for_recall(call, event):
            with troubles.caught("recalling"):
                telling = self.teller.tell(
                    call, event, session, settings, self.meaning if settings.embeddings else None
                )
                answer = telling.answer
                if telling.showings and settings.capture:
                    spool.put(self.home, Entry(session, (), telling.showings))
        return answer

    def _save(self, call: Call, event: Event, session: Session) -> None:
        scratch = Scratch(self.home, session.agent, session.name, call.subagent)
        event = identify(event, (session.agent, session.name), scratch.occurrence)
        spool.put(self.home, Entry(session, (event,), (), ended=call.moment is Moment.END))


def _hear(arguments: Sequence[str], payload: bytes, cwd: str) -> Call | None:
    host = next(iter(arguments), "")
    if host not in HOSTS:
        raise InputError(f"`dormouse hook` knows no host named {shorten(storable(host), 40)!r}.")
    text = payload.decode("utf-8", "replace").removeprefix("\ufeff")
    if not text.strip():
        return None
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{host} sent {len(payload):,} bytes that are not valid JSON.") from None
    if not isinstance(record, dict):
        return None
    named = {"hook_event_name": arguments[1]} if len(arguments) > 1 else {}
    call = HOSTS[host].hear(named | record, time.time())
    # A relative folder is the hook's to resolve, since the worker stands elsewhere.
    return call and replace(call, cwd=storable(os.path.normpath(os.path.join(cwd, call.cwd))))


def _calls_for_recall(call: Call, event: Event | None) -> bool:
    if call.moment is Moment.AFTER_TOOL:
        return event is not None and event.failed
    if call.moment is Moment.PROMPT:
        return event is not None and event.origin is Origin.USER
    return call.moment not in (Moment.END, Moment.OTHER)


def _with_warning(answer: Answer, trouble: str, settings: values.Settings) -> Answer:
    """The model hears it too when there is nothing else to say, since a headless host shows the user no warnings."""
    from dormouse.recall.wording import inert, wrapped

    warning = inert(f"Dormouse had trouble {shorten(trouble, 600)} Run `dormouse doctor`.")
    return Answer(answer.context or (wrapped([warning]) if settings.inject else ""), warning)
