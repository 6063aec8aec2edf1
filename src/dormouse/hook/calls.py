"""One hook call, from its bytes to its reply. The worker runs this, and so does a hook that finds no worker."""

import os

from dormouse.capture import spool
from dormouse.capture.lengths import ABRIDGED, WHOLE
from dormouse.capture.redaction import clean, identify, label
from dormouse.capture.repeats import Repeats
from dormouse.capture.spool import spool_whole
from dormouse.capture.visits import Visits, within
from dormouse.git.places import locate
from dormouse.hosts import HOSTS, caller, host_named
from dormouse.hosts.contract import Call, HookAnswer, Host, Moment
from dormouse.hosts.events import as_hosts, as_scripts
from dormouse.hosts.starts import first_folder
from dormouse.hosts.tools import is_our_tool
from dormouse.lean import json
from dormouse.lean.caches import cached_property
from dormouse.lean.hints import TYPE_CHECKING, Mapping, Sequence
from dormouse.lean.records import frozen, replace
from dormouse.model.clock import Clock, system_clock
from dormouse.model.errors import InputError
from dormouse.model.ids import new_id
from dormouse.model.journal import PROMPTS, Entry, Event, EventType, Origin, Place, Session
from dormouse.model.paths import whole_path
from dormouse.settings import values
from dormouse.settings.home import Home
from dormouse.settings.scratch import Scratch
from dormouse.text.words import shorten, storable

if TYPE_CHECKING:
    from dormouse.recall.replies import Recall
    from dormouse.resources.opener import Opener
    from dormouse.similarity.meaning import Meaning

_STARTS = (Moment.START, Moment.RESUMED, Moment.COMPACTED)
_ROUTES = ("--project", "--plugin")
_ALARMS = (
    "error",
    "err_",
    "err!",
    "fail",
    "fatal",
    "panic",
    "exception",
    "not found",
    "no module named",
    "bad interpreter",
)


@frozen
class HookResult:
    reply: str = ""
    wants_worker: bool = False
    has_ended: bool = False
    answer: HookAnswer = HookAnswer()  # What the reply puts in its host's form.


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

    def __init__(self, home: Home, *, open_store: "Opener | None" = None, clock: Clock = system_clock) -> None:
        self.home, self._open_store, self._now = home, open_store, clock
        self.meaning: Meaning | None = None

    @cached_property
    def recall(self) -> "Recall":
        from dormouse.recall.replies import Recall
        from dormouse.resources.opener import open_store

        return Recall(self.home, self._open_store or open_store, self._now)

    def answer(self, arguments: Sequence[str], payload: bytes, cwd: str, environ: Mapping[str, str]) -> HookResult:
        heard = None
        with _Troubles(self.home).caught("reading a hook's input"):
            heard = _hear(arguments, payload, cwd, environ, self._now())
        return self.respond(*heard, environ) if heard else HookResult()

    def respond(self, host: Host, call: Call, route: str, environ: Mapping[str, str]) -> HookResult:
        troubles, answer, settings = _Troubles(self.home), HookAnswer(), values.Settings(worker=False)
        with troubles.caught("capturing an event"):
            scratch = Scratch(self.home, host.name, name := label(call.session), "")
            session = Session(name, host.name, self._place(host, call, scratch, environ), storable(call.transcript))
            visits = Visits(self.home, session.place, lambda place: values.load(self.home, environ, place))
            settings = visits.own
            if not (settings.capture or settings.inject) or not _is_its_turn(host, call, scratch, route):
                return HookResult()
            host = replace(host, briefs_late=True) if route else host
            answer = self._serve(host, call, session, visits, scratch, troubles)
        if call.moment in _STARTS:
            may_inject = settings.inject and call.moment not in host.deaf_at
            with troubles.caught("looking at the store"):
                answer = self.recall.with_notices(answer, settings, may_inject=may_inject)
            if trouble := troubles.take_newest():
                answer = _with_warning(host, answer, trouble, may_inject=may_inject)
        return HookResult(host.reply(call, answer), settings.worker, call.moment is Moment.END, answer)

    def close(self) -> None:
        if "recall" in vars(self):
            self.recall.close()

    def _place(self, host: Host, call: Call, scratch: Scratch, environ: Mapping[str, str]) -> Place:
        """A session belongs to the project that it began in, wherever its shell goes."""
        former: list[str] = []
        folder = ""
        if not (start := scratch.start()):
            start = locate(folder := storable(whole_path(call.cwd, first_folder(host.name, call, environ))))
            if call.moment is not Moment.OTHER:  # Such as the one event that `doctor` sends, which leaves no trace.
                scratch.mark_start(start, folder)
            if values.parse(self.home)["projects"]:
                from dormouse.projects.checkouts import remembered

                former = remembered(self.home, start)
        is_just_located = folder == call.cwd and os.path.isdir(folder)
        place = start if is_just_located else within(start, call.cwd)
        values.tie_to_tables(self.home, place, former)
        return place

    def _serve(
        self, host: Host, call: Call, session: Session, visits: Visits, scratch: Scratch, troubles: _Troubles
    ) -> HookAnswer:
        """The events are saved first, so that they are safe if recall runs into the hook's deadline."""
        attributed, answer = _attributed(call, scratch, visits.own), HookAnswer()
        settings = visits.settings(call.cwd, attributed)
        repeats = Repeats(self.home, session.agent, session.name) if attributed and settings.capture else None

        def cleaned(raw: Event, longest: int = WHOLE) -> Event | None:
            return clean(raw, call.cwd, session.place, settings, repeats, longest)

        events = [event for raw in attributed if (event := cleaned(raw, ABRIDGED))]
        if events and settings.capture and call.moment is not Moment.BEFORE_TOOL:
            with troubles.caught("saving an event"):
                events = self._save(call, events, session, scratch)
                spool_whole(self.home, session, events, attributed, cleaned)
        if call.moment is Moment.BEFORE_TOOL and any(map(is_our_tool, events)):
            scratch.mark_call(self._now())
        if settings.inject and _calls_for_recall(host, call, events):
            with troubles.caught("recalling"):
                meaning = self.meaning if settings.embeddings else None
                telling = self.recall.tell(host, call, events, session, settings, meaning)
                answer = telling.answer
                if (told := answer.context or answer.denial) and settings.capture:
                    stopped = tuple(map(_as_stopped, events)) if answer.denial else ()
                    entry = Entry(session, stopped, telling.showings, told=told, asked=telling.asked)
                    spool.put(self.home, replace(entry, told_at=self._now()))
        if call.moment is Moment.BEFORE_TOOL and not answer.denial:
            with troubles.caught("recalling"):
                answer = self._guard_of_visited(host, call, session, visits) or answer
        return answer

    def _guard_of_visited(self, host: Host, call: Call, session: Session, visits: Visits) -> HookAnswer | None:
        """The repository in which the shell stands keeps its guards too."""
        there = locate(call.cwd) if call.cwd != session.place.root else session.place
        if there.is_checkout_of(session.place) or not (settings := visits.of(there)).inject:
            return None
        denial = self.recall.objection_of(there, host, call, session, settings)
        return HookAnswer(denial=denial) if denial else None

    def _save(self, call: Call, events: list[Event], session: Session, scratch: Scratch) -> list[Event]:
        """Returns the events with their ids."""
        named = tuple(identify(event, (session.agent, session.name), scratch.occurrence) for event in events)
        spool.put(self.home, Entry(session, named, (), ended=call.moment is Moment.END))
        return list(named)


def _hear(
    arguments: Sequence[str], payload: bytes, cwd: str, environ: Mapping[str, str], now: float
) -> tuple[Host, Call, str] | None:
    """The arguments are a host's name, perhaps an event's, and an option such as `--plugin` that names the route."""
    named = next(iter(arguments), "")
    if named not in HOSTS:
        raise InputError(f"`dormouse hook` knows no host named {shorten(storable(named), 40)!r}.")
    text = payload.decode("utf-8", "replace").removeprefix("\ufeff")
    if not text.strip():
        return None
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{named} sent {len(payload):,} bytes that are not valid JSON.") from None
    if not isinstance(record, dict):
        return None
    host = host_named(caller(named, record))
    event = {"hook_event_name": arguments[1]} if len(arguments) > 1 and arguments[1] not in _ROUTES else {}
    if (call := host.hear(event | record, now)) is None:
        return None
    route = "".join(
        [named * (named != (host.borrows or host.name)), *(word for word in arguments[1:] if word in _ROUTES)]
    )
    # A relative folder is the hook's to resolve, since the worker stands elsewhere.
    folder = storable(whole_path(cwd, call.cwd))
    matters = call.moment in _STARTS or any(event.origin is Origin.USER for event in call.events)
    is_attended = host.attendance(record, environ) if matters else None
    return host, replace(call, cwd=folder, role=storable(call.role), is_attended=is_attended), route


def _is_its_turn(host: Host, call: Call, scratch: Scratch, route: str) -> bool:
    """A host may run several of our hooks for one event: the user's, a project's, a plugin's, another host's.

    Each signs in at a session's start, and then only the first in order serves. All but the first of all, whose
    route is empty, keep still until then. In a session that began before them, the first to hear a prompt serves.
    """
    if call.moment in _STARTS or (call.moment is Moment.PROMPT and not scratch.routes()):
        scratch.sign_in(route)
    routes = list(scratch.routes())
    if call.moment is Moment.BEFORE_TOOL and not host.announces_tools:  # Only another host's hooks are called then.
        routes = [each for each in routes if each.startswith("claude-code")]
    return route == min(routes, default=route) and not (route and call.moment is Moment.START)


def _attributed(call: Call, scratch: Scratch, settings: values.Settings) -> Sequence[Event]:
    """The call's events, with what no person typed as the host's or a script's."""
    scratch.schedule(call.scheduled)
    if call.is_attended is False and not settings.learn_from_scripts:
        scratch.mark_scripted()
    if not any(event.origin is Origin.USER for event in call.events):
        return call.events
    events = [as_hosts(e) if e.origin is Origin.USER and scratch.is_scheduled(e.text) else e for e in call.events]
    if call.is_attended or settings.learn_from_scripts:
        scratch.mark_attended()
        return events
    return events if call.is_attended is None else as_scripts(events)


def _as_stopped(event: Event) -> Event:
    """It never ran, so it is only a mark for the timeline, from which nothing is learned."""
    return Event(new_id(), event.at, EventType.OTHER, Origin.HOST, target=event.target, subagent=event.subagent)


def _calls_for_recall(host: Host, call: Call, events: list[Event]) -> bool:
    if call.moment is Moment.AFTER_TOOL:
        return Moment.BEFORE_TOOL in host.deaf_at or any(
            event.failed or event.origin is Origin.USER or is_our_tool(event) or _may_hide_failure(event)
            for event in events
        )
    if call.moment is Moment.PROMPT:
        return (host.briefs_late and not call.subagent) or any(event.origin in PROMPTS for event in events)
    return call.moment not in (Moment.END, Moment.OTHER)


def _may_hide_failure(event: Event) -> bool:
    """A pipe loses the exit status. This runs after every tool, so it only looks for plain words."""
    if event.act is not EventType.COMMAND_RUN or "|" not in event.target:
        return False
    output = event.text.lower()
    return any(alarm in output for alarm in _ALARMS)


def _with_warning(host: Host, answer: HookAnswer, trouble: str, *, may_inject: bool) -> HookAnswer:
    """The model hears it where the host shows no lines, or with nothing else to say, as a headless host shows none."""
    from dormouse.recall.lines import fits, inert, wrapped

    warning = inert(f"Dormouse had trouble {shorten(trouble, 600)} Run `dormouse doctor`.")
    context = f"{answer.context}\n{wrapped([warning])}".strip()
    is_heard = may_inject and fits(context) and not (answer.context and host.shows_lines)
    return HookAnswer(context if is_heard else answer.context, f"{warning} {answer.line}".strip())
