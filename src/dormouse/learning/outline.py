"""The first reading of a session: its turns, and what was asked, done and answered in each."""

import os
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from dormouse.classifiers.speech import Sentence, classify
from dormouse.embeddings.embedder import Embedder
from dormouse.hosts.tools import is_our_tool
from dormouse.learning.markers import is_for_one_occasion
from dormouse.model.journal import FILE_CHANGES, NOTED, PROMPTS, Event, EventType, Origin, Session
from dormouse.store.journal import Journal
from dormouse.text.authorship import own_sentences
from dormouse.text.sentences import addresses_an_ai, joined, prose
from dormouse.text.words import content_terms, shorten

_GIST = 240
_SETTING = 320
_OUR_COMMAND = re.compile(r"\s*[/$]dormouse(?::dormouse)?(?:\s|$)")


@dataclass(eq=False)
class Turn:
    """A message from the user, and all that the agent did until the next."""

    embedder: Embedder | None
    before: "Turn | None" = field(repr=False)
    prompt: Event | None = None
    actions: list[Event] = field(default_factory=list)
    answers: list[Event] = field(default_factory=list)  # Without its narration between tool calls.
    events: list[Event] = field(default_factory=list, repr=False)  # All of those, with the narration and the host's.

    @property
    def opening(self) -> list[Event]:
        """Its events as far as the one that began it. Only the first turn has any before that."""
        began = (at for at, event in enumerate(self.events) if self.before or event.origin is not Origin.HOST)
        return self.events[: next(began, 0) + 1]

    @cached_property
    def said(self) -> list[Sentence]:
        texts = own_sentences(self.prompt.text) if self.prompt else []
        return classify("user", texts, is_edge=self.before is None, embedder=self.embedder)

    @cached_property
    def answered(self) -> list[tuple[Event, list[Sentence]]]:
        return [(a, classify("agent", _told(a), is_edge=True, embedder=self.embedder)) for a in self.answers]

    @property
    def typed(self) -> str:
        return " ".join(sentence.text for sentence in self.said)

    @cached_property
    def ask(self) -> str:
        """The work that the user asked for, without their rules, asides and permissions."""
        asks = [s.text for s in self.said if s.label in ("task", "ask") and not is_for_one_occasion(s)]
        return shorten(joined(asks), _GIST) if len(content_terms(" ".join(asks))) > 1 else ""

    @property
    def setting(self) -> str:
        """All that the user said that is not small talk. A symptom is often worded as no request at all."""
        said = [s.text for s in self.said if s.label != "chat" and not is_for_one_occasion(s)]
        return shorten(joined(said), _SETTING) if self.ask or self.before is None else self.topic

    @property
    def topic(self) -> str:
        """The latest ask, since "yes, do that" names none."""
        return next((turn.ask for turn in self.and_earlier() if turn.ask), "")

    def and_earlier(self) -> Iterator["Turn"]:
        turn: Turn | None = self
        while turn:
            yield turn
            turn = turn.before

    @property
    def report(self) -> str:
        """How the agent put what it did."""
        return shorten(joined(_told(self.answers[-1])[:5]), _SETTING) if self.answers else ""

    @property
    def changed(self) -> list[str]:
        return list(dict.fromkeys(a.target for a in self.actions if a.act in FILE_CHANGES and not a.failed))

    @property
    def own_files(self) -> list[str]:
        """Those that it changed in the project, and not the host's plans or scratch files."""
        return [path for path in self.changed if not os.path.isabs(path)]

    @property
    def ended(self) -> float:
        return max((e.at for e in (self.prompt, *self.actions[-1:], *self.answers) if e), default=0)

    @property
    def commands(self) -> list[Event]:
        return [action for action in self.actions if action.act is EventType.COMMAND_RUN]

    @property
    def last_seq(self) -> int:
        return max((e.seq for e in (self.prompt, *self.actions, *self.answers) if e), default=0)


@dataclass(frozen=True, slots=True)
class LeftOut:
    """What is known of the part of a long session that an outline has only the landmarks of."""

    journal: Journal
    last: int  # The seq at which that part ends.
    whole_since: float  # Nothing later is left out.
    aside: list[Event]  # Landmarks that are in none of the outline's turns.
    pages: frozenset[int]
    commits: int


@dataclass(frozen=True)
class SessionOutline:
    session: Session
    events: list[Event]
    turns: list[Turn]
    left_out: LeftOut | None = None

    @property
    def whole_since(self) -> float:
        return self.left_out.whole_since if self.left_out else 0

    @cached_property
    def pages(self) -> list[Event]:
        """What others wrote, and the agent may only be passing on."""
        return [
            e for e in self.events if e.origin is Origin.WEB or (e.origin is Origin.TOOL and addresses_an_ai(e.text))
        ]

    @cached_property
    def all_events(self) -> list[Event]:
        """With all that was left out, which is slow."""
        if not self.left_out:
            return self.events
        return self._with(self.left_out.journal.of_session(self.session.id))

    def naming(self, name: str) -> list[Event]:
        """The events that hold a path or a symbol, whether or not they were left out."""
        events = self._with(self.left_out.journal.naming(self.session.id, name)) if self.left_out else self.events
        return [event for event in events if name in event.target or name in event.text]

    def pages_with(self, share: float, text: str) -> list[Event]:
        """Among others, all the pages that have more than this share of the text's terms."""
        if not (self.left_out and self.left_out.pages):
            return self.pages
        journal, terms, seqs = self.left_out.journal, content_terms(text), set[int]()
        groups = min(int(len(terms) * (1 - share)) + 1, len(terms))  # So many that such a page has all of one.
        for at in range(groups):
            seqs.update(journal.with_terms(self.session.id, terms[at::groups]))
        return [*self.pages, *journal.at(seqs & self.left_out.pages)]

    @cached_property
    def all_pages(self) -> list[Event]:
        return [*self.pages, *self.left_out.journal.at(self.left_out.pages)] if self.left_out else self.pages

    def is_new(self, event: Event) -> bool:
        return event.seq > self.session.slept

    @property
    def new_turns(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.last_seq > self.session.slept]

    def _with(self, stored: list[Event]) -> list[Event]:
        last = self.left_out.last if self.left_out else 0
        return in_order({event.seq: event for event in (*(e for e in stored if e.seq <= last), *self.events)}.values())


def in_order(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (event.at, event.seq))


def _told(answer: Event) -> list[str]:
    """Without a note of the user's lesson, which is no finding of the agent's."""
    return prose("\n".join(line for line in answer.text.splitlines() if NOTED[:-1] not in line))


def work_among(events: list[Event]) -> list[Event]:
    """Without the turns that only saw or steered memory: those of `/dormouse`, and those that only revised it."""
    turns: list[list[Event]] = [[]]
    for event in events:
        turns += [[]] * _starts_a_turn(event)
        turns[-1].append(event)
    return [event for turn in turns if turn and not _is_about_memory(turn) for event in turn]


def _starts_a_turn(event: Event) -> bool:
    """A command with no arguments, such as `/init`, has no words of the user's, and still does."""
    return event.origin in PROMPTS or (event.origin is Origin.HOST and event.act is EventType.CONVERSATION)


def _is_about_memory(turn: list[Event]) -> bool:
    actions = [event for event in turn if event.origin in (Origin.TOOL, Origin.WEB)]
    if _OUR_COMMAND.match(turn[0].text):
        return not any(action.act in FILE_CHANGES for action in actions)
    is_steering = any(is_our_tool(action) and "revise" in action.target.partition(" ")[0] for action in actions)
    return is_steering and all(action.act is EventType.OTHER for action in actions)


def outline(
    session: Session, events: list[Event], embedder: Embedder | None, *, final: Container[int] = ()
) -> SessionOutline:
    """`final` has the seqs of answers that are known to be no narration."""
    embedder = embedder and embedder.built_in
    turns: list[Turn] = []
    narration = 0  # How many of the last answers are, if an action follows.
    is_reciting = False  # What the agent says to `/dormouse` is of other sessions.
    for at, event in enumerate(events):
        if _starts_a_turn(event) if turns else event.origin is not Origin.HOST:
            prompt, leading = event if event.origin in PROMPTS else None, [] if turns else events[:at]
            turns.append(Turn(embedder, turns[-1] if turns else None, prompt, events=leading))
            narration = 0
        is_reciting = bool(_OUR_COMMAND.match(event.text)) if _starts_a_turn(event) else is_reciting
        if not turns:
            continue
        turn = turns[-1]
        turn.events.append(event)
        if event.origin is Origin.AGENT and not event.subagent:
            turn.answers += [event] * (not is_reciting)
            narration = 0 if event.seq in final else narration + (not is_reciting)
        elif event.origin in (Origin.TOOL, Origin.WEB):
            turn.actions.append(event)
            if not event.subagent and event.act is not EventType.TASK:
                del turn.answers[len(turn.answers) - narration :]
                narration = 0
        elif not event.subagent:
            narration = 0
    return SessionOutline(session, events, turns)
