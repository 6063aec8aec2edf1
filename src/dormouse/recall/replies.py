"""The half of a hook that reads: what to tell a session at this moment. A hook that only captures never loads it."""

import _thread
import os
from contextlib import contextmanager

from dormouse.git.places import folder_in
from dormouse.hosts.contract import Call, HookAnswer, Host, Moment
from dormouse.lean.hints import TYPE_CHECKING, Iterator
from dormouse.lean.records import frozen, replace
from dormouse.model.clock import Clock, system_clock
from dormouse.model.errors import StoreError
from dormouse.model.journal import PROMPTS, Event, Origin, Place, Session, Showing
from dormouse.recall import announcements, notes
from dormouse.recall.audience import Audience, Injection
from dormouse.recall.briefing import briefing, without_a_store
from dormouse.recall.checkout import Checkout
from dormouse.recall.lines import fits, inert, wrapped
from dormouse.recall.loaded import LoadedFiles
from dormouse.recall.profile import Profile
from dormouse.recall.recent import RecentSessions
from dormouse.redact import redact, secrets_in, without_values
from dormouse.resources import losses, sizes
from dormouse.resources.opener import Opener, open_store
from dormouse.settings.faults import take_notices
from dormouse.settings.home import STORE, Home
from dormouse.settings.scratch import Scratch
from dormouse.settings.values import Settings
from dormouse.similarity.cues import matches
from dormouse.store import Store
from dormouse.store.memories import CHECKED, GUARDED
from dormouse.text.resumption import asks_to_go_on
from dormouse.text.words import count_tokens

if TYPE_CHECKING:
    from dormouse.recall.guards import Watch
    from dormouse.similarity.meaning import Meaning

_SUBAGENT_TOKENS = 500
_HANDBACK_LINES = 12
_MOST_FILES = 3  # Of one patch, that get notes.
_SPOKEN_AT = (Moment.PROMPT, Moment.AFTER_TOOL)  # A typed answer to the agent's question comes as a tool's result.
_ANY_PROMPT = "First runs take far longer, so we warm up here.\nWhat about `rest`?"


@frozen
class Recalled:
    answer: HookAnswer
    showings: tuple[Showing, ...] = ()
    asked: str = ""  # The id of the prompt about which the agent is asked for a note.


class Recall:
    """Holds one read-only connection, at which threads take turns."""

    def __init__(self, home: Home, open_store: Opener = open_store, clock: Clock = system_clock) -> None:
        self._home, self._open_store, self._now = home, open_store, clock
        self._turn = _thread.allocate_lock()
        self._store: Store | None = None

    def tell(
        self,
        host: Host,
        call: Call,
        events: list[Event],
        session: Session,
        settings: Settings,
        meaning: "Meaning | None",
    ) -> Recalled:
        """`events` are the call's own, cleaned."""
        with self._reading() as store:
            scratch = Scratch(self._home, session.agent, session.name, call.subagent)
            if call.moment in (Moment.START, Moment.COMPACTED):
                scratch.reset(is_compacted=call.moment is Moment.COMPACTED)
            briefs = _is_time_to_brief(host, call, scratch)
            hands_back = briefs and call.moment is not Moment.RESUMED and scratch.is_compacted()
            project = store.projects.find(session.place) if store else ""
            lead = self._handback(store, project, session) if hands_back else []
            message, profile = Injection(), Profile(self._home)
            if store:
                audience = self._audience(store, project, session.place, host, call, settings)
                audience = _situated(replace(audience, meaning=meaning, profile=profile), call, session, scratch)
                watch = self._watch(audience, call, session, events)
                if watch and call.moment is Moment.BEFORE_TOOL and (objection := watch.objection()).text:
                    return Recalled(HookAnswer(denial=_redacted(objection, store)), _showings(objection, self._now()))
                message = _reminder(watch, host, call.moment) if watch else Injection()
                if briefs := briefs and not message.text:  # A late briefing can wait for the next call.
                    with store.database.snapshot():  # One lock for its dozens of queries.
                        message = briefing(audience, settings.briefing_tokens, lead=lead)
                if call.moment not in host.deaf_at:
                    message = _with_notes(message, audience, call, events, settings.briefing_tokens, scratch)
            elif briefs:
                message = without_a_store(profile, settings.briefing_tokens, lead[:_HANDBACK_LINES])
            if call.moment is Moment.PROMPT:
                message = _with_handover(message, RecentSessions(self._home, store, project), session, events, scratch)
            if briefs:
                scratch.mark_briefed(self._now())
            scratch.tell([told.memory.id for told in message.told])
            line = ""
            if settings.announce and host.shows_lines and not call.subagent and scratch.is_watched():
                line = self._line(store, project, session, message, scratch, greets=_greets(call, briefs, scratch))
            telling = Recalled(HookAnswer(_redacted(message, store), line), _showings(message, self._now()))
        may_ask = call.moment in _SPOKEN_AT and call.moment not in host.deaf_at and settings.capture
        return self._with_request(telling, events, meaning) if may_ask and settings.ask_agent else telling

    def objection_of(self, place: Place, host: Host, call: Call, session: Session, settings: Settings) -> str:
        """That of a guard in another project than the session's."""
        with self._reading() as store:
            audience = store and self._audience(store, store.projects.find(place), place, host, call, settings)
            watch = audience and self._watch(audience, call, session, [])
            return _redacted(watch.objection(), store) if watch else ""

    def with_notices(self, answer: HookAnswer, settings: Settings, *, may_inject: bool) -> HookAnswer:
        """Of a lost store, a large one, or dropped text. Few hosts show a warning, so the model hears it too."""
        with self._reading() as store:
            was_gone = store is None and losses.is_gone_unrecorded(self._home)
            record = losses.as_it_stands(self._home, store.database if store else None, was_gone=was_gone)
        found = (losses.warning(self._home, record), sizes.reminder(self._home, settings.max_store_mb))
        if not (notices := [inert(words) for words in (*found, *take_notices(self._home)) if words]):
            return answer
        context = f"{answer.context}\n{wrapped([f'Tell the user: {words}' for words in notices])}".strip()
        line = " ".join([*notices, answer.line]).strip()
        return HookAnswer(context if may_inject and fits(context) else answer.context, line)

    def warm_up(self, meaning: "Meaning") -> None:
        """Do now what would slow the first prompt, for the project that is likeliest to send it."""
        from dormouse.classifiers.lessons import by_wording
        from dormouse.text.authorship import own_sentences
        from dormouse.text.english import is_english

        meaning.embedder.embed_query(_ANY_PROMPT)
        by_wording(_ANY_PROMPT, meaning.embedder.built_in)
        is_english(" ".join(own_sentences(_ANY_PROMPT)))
        with self._reading() as store:
            if store:
                matches(store, meaning, store.memories.newest_project(), _ANY_PROMPT)

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None

    def _audience(
        self, store: Store, project: str, place: Place, host: Host, call: Call, settings: Settings
    ) -> Audience:
        checkout = Checkout(self._home, store, project, place, settings.exclude)
        return Audience(store, None, project, place, checkout, names=(host.name, call.role), host=host)

    def _watch(self, audience: Audience, call: Call, session: Session, events: list[Event]) -> "Watch | None":
        is_late = call.moment is Moment.AFTER_TOOL and audience.host and Moment.BEFORE_TOOL in audience.host.deaf_at
        if not (is_late or call.moment is Moment.BEFORE_TOOL):
            return None
        if not (rules := audience.store.memories.cued(audience.project, (GUARDED, CHECKED), -1)):
            return None
        from dormouse.recall.guards import Watch  # Other hooks need none of the judging.

        return Watch(self._home, audience, rules, call, session, events)

    def _line(
        self, store: Store | None, project: str, session: Session, message: Injection, scratch: Scratch, *, greets: bool
    ) -> str:
        parts = announcements.standing(store, project) if greets else []
        if greets:
            scratch.mark_greeted()
        quoting = [*announcements.news(self._home, store, project, session.place), announcements.recalled(message.told)]
        if not (store and store.needs_rescan):  # A quotation that is cut short can hide a secret from the rules.
            parts += quoting
        return announcements.announcement(parts)

    def _with_request(self, telling: Recalled, events: list[Event], meaning: "Meaning | None") -> Recalled:
        if not (typed := [event for event in events if event.origin is Origin.USER]):
            return telling
        from dormouse.recall.request import REQUEST, should_ask

        embedder = meaning.embedder.built_in if meaning else None
        for event in typed:
            if should_ask(self._home, event.text, embedder):
                context = f"{telling.answer.context}\n{wrapped([REQUEST])}".strip()
                return replace(telling, answer=replace(telling.answer, context=context), asked=event.id)
        return telling

    @contextmanager
    def _reading(self) -> Iterator[Store | None]:
        """None until a writer has made the store."""
        with self._turn:
            try:
                if self._store and (self._store.database.is_replaced or self._store.database.has_migrated):
                    self.close()
                if self._store is None and os.path.exists(self._home.at(STORE)):
                    self._store = self._open_store(self._home, writable=False, clock=self._now)
                yield self._store if self._store and self._store.database.is_readable else None
            except StoreError:
                self.close()  # The next call sees the store afresh, in case it was mended.
                raise

    def _handback(self, store: Store | None, project: str, session: Session) -> list[str]:
        from dormouse.recall.handback import handback  # It loads numpy, which few hooks need.

        return handback(RecentSessions(self._home, store, project), session)


def _with_handover(
    message: Injection, recent: RecentSessions, session: Session, events: list[Event], scratch: Scratch
) -> Injection:
    """A prompt to go on with another session's work is told that work."""
    prompt = next((event for event in events if event.origin in PROMPTS and asks_to_go_on(event.text)), None)
    if not (prompt and recent.is_meant_by(prompt, session)):
        return message
    from dormouse.recall.resumption import resumption  # It loads numpy too.

    handed = resumption(recent, session, prompt, scratch.told() | {told.memory.id for told in message.told})
    return replace(message, text=both) if fits(both := f"{message.text}\n{handed}".strip()) else message


def _is_time_to_brief(host: Host, call: Call, scratch: Scratch) -> bool:
    if call.moment in host.deaf_at:
        return False
    if call.moment in (Moment.START, Moment.RESUMED, Moment.COMPACTED):
        return True
    return host.briefs_late and not call.subagent and scratch.briefed_at() is None


def _greets(call: Call, briefs: bool, scratch: Scratch) -> bool:
    """Once for each time that the user opens the session. A plugin's hook is silent until the first prompt."""
    return call.moment is Moment.RESUMED or ((briefs or call.moment is Moment.START) and not scratch.is_greeted())


def _situated(audience: Audience, call: Call, session: Session, scratch: Scratch) -> Audience:
    """A subagent may be given none of its host's instruction files."""
    began_in = folder_in(session.place, scratch.first_folder())
    loaded = None if call.subagent else LoadedFiles(session.agent, session.place, began_in, session.transcript)
    return replace(audience, told=frozenset(scratch.told()), folder=folder_in(session.place, call.cwd), loaded=loaded)


def _reminder(watch: "Watch", host: Host, moment: Moment) -> Injection:
    """A call is judged before it runs wherever that can be done, even if the host can be told only after."""
    if moment is Moment.AFTER_TOOL:
        return watch.held_reminder() if host.announces_tools else watch.reminder()
    if moment not in host.deaf_at:
        return watch.reminder()
    watch.hold_reminder()
    return Injection()


def _with_notes(
    message: Injection, audience: Audience, call: Call, events: list[Event], tokens: int, scratch: Scratch
) -> Injection:
    """As many as fit in one reply. A host that takes no note before a tool gets it after."""

    def add(more: Injection) -> None:
        nonlocal message, audience
        joined = Injection(f"{message.text}\n{more.text}".strip(), (*message.told, *more.told))
        message = joined if not message.text or fits(joined.text) else message
        audience = replace(audience, told=audience.told | {item.memory.id for item in message.told})

    add(Injection())
    is_late = audience.host is not None and Moment.BEFORE_TOOL in audience.host.deaf_at
    if call.moment is Moment.SUBAGENT_START:
        add(briefing(audience, min(tokens, _SUBAGENT_TOKENS), only_rules=True))
    for event in events[:_MOST_FILES]:
        if call.moment is Moment.PROMPT and event.origin in PROMPTS:
            add(_late_rules(audience, tokens, scratch))
            add(notes.for_prompt(audience, event.text, began=scratch.began_at()))
        if call.moment is Moment.AFTER_TOOL:
            add(notes.after_failure(audience, event))
        if call.moment is (Moment.AFTER_TOOL if is_late else Moment.BEFORE_TOOL):
            add(notes.before_tool(audience, event))
    return message


def _late_rules(audience: Audience, tokens: int, scratch: Scratch) -> Injection:
    """`/clear` starts a session in the instant that it ends another, before sleep has read that one."""
    briefed = scratch.briefed_at()
    if not briefed:
        return Injection()
    scratch.mark_briefed(0)
    return briefing(audience, min(tokens, _SUBAGENT_TOKENS), only_rules=True, after=briefed)


def _redacted(message: Injection, store: Store | None) -> str:
    """Until a writer has rescanned it, a store may hold secrets that earlier rules let through."""
    if not (message.text and store) or not store.needs_rescan:
        return message.text
    secrets = {secret for told in message.told for secret in secrets_in(told.memory.text)}
    return "\n".join(without_values(redact(line), secrets) for line in message.text.split("\n"))


def _showings(message: Injection, now: float) -> tuple[Showing, ...]:
    return tuple(Showing(told.memory.id, now, told.trigger, count_tokens(told.line)) for told in message.told)
