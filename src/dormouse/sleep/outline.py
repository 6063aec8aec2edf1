"""The first reading of a session: its turns, and what was asked, done and answered in each."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from dormouse.language.embedder import Embedder
from dormouse.language.sentences import joined, own_sentences, prose
from dormouse.language.speech import Sentence, classify
from dormouse.language.stance import is_negative
from dormouse.language.words import content_terms, shorten
from dormouse.model.journal import FILE_CHANGES, Event, EventType, Origin, Session

_FOR_ONE_OCCASION = re.compile(
    r"\b(?:this once|just once|this (?:one )?time|for now|for the moment|(?:just|only) (?:for )?(?:today|this)"
    r"|for (?:today|this (?:one|task|session|run|commit|pr|change|fix))|today only|temporarily|one[- ]off)\b",
    re.IGNORECASE,
)
_FOR_GOOD = re.compile(r"\b(?:from now on|going forward|in (?:the )?future|not (?:just|only))\b", re.IGNORECASE)
_DECLARED = re.compile(
    r"(?:^\W*(?:(?:no|please|and|also|but|ok|remember|important|note|rule|to|that|we|you|should|must)\W+){0,3}"
    r"(?:always|never(?! mind| heard| seen| thought)|(?:do not|don['’]?t) ever)"
    r" (?!\w+(?:[^s]s|[^e]ed)\b|been|had|got|did)\w)"
    r"|\bfrom now on\b|\bgoing forward\b|^\W*I prefer\b",
    re.IGNORECASE,
)
_DECLARATIONS = {
    "rule": _DECLARED,
    "pick": re.compile(
        r"^\W*(?:we|I)(?:['’]ve| have)? (?:decided|chose|chosen|settled on|agreed (?:on|to use))\b", re.I
    ),
    "cure": re.compile(r"^\W*(?:the (?:fix|workaround) (?:is|was)|(?:I )?fixed (?:it |this )?by)\b", re.IGNORECASE),
    "cause": re.compile(r"^\W*(?:the )?root cause(?: is| was|:)", re.IGNORECASE),
}
BYPASS = re.compile(
    r"--no-verify|--force\b(?!-)|--insecure|\bSKIP=|--skip|-DskipTests|\|\|\s*true|chmod (?:-R )?777|--deselect"
)
_FORBIDDEN = re.compile(r"\b(?:banned|forbidden|not allowed|never|off[- ]limits|a no)\b", re.IGNORECASE)
_GIST = 240
_SETTING = 320


@dataclass
class Turn:
    """A message from the user, and all that the agent did until the next."""

    embedder: Embedder | None
    before: "Turn | None" = field(repr=False)
    prompt: Event | None = None
    actions: list[Event] = field(default_factory=list)
    answers: list[Event] = field(default_factory=list)  # Without its narration between tool calls.

    @cached_property
    def said(self) -> list[Sentence]:
        texts = own_sentences(self.prompt.text) if self.prompt else []
        return list(map(_as_declared, classify("user", texts, is_edge=self.before is None, embedder=self.embedder)))

    @cached_property
    def answered(self) -> list[tuple[Event, list[Sentence]]]:
        read = (classify("agent", prose(answer.text), is_edge=True, embedder=self.embedder) for answer in self.answers)
        return [(answer, list(map(_as_declared, said))) for answer, said in zip(self.answers, read, strict=True)]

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
        turn: Turn | None = self
        while turn and not turn.ask:
            turn = turn.before
        return turn.ask if turn else ""

    @property
    def report(self) -> str:
        """How the agent put what it did."""
        return shorten(joined(prose(self.answers[-1].text)[:5]), _SETTING) if self.answers else ""

    @property
    def changed(self) -> list[str]:
        return list(dict.fromkeys(a.target for a in self.actions if a.act in FILE_CHANGES and not a.failed))

    @property
    def commands(self) -> list[Event]:
        return [action for action in self.actions if action.act is EventType.COMMAND_RUN]

    @property
    def last_seq(self) -> int:
        return max((e.seq for e in (self.prompt, *self.actions, *self.answers) if e), default=0)


@dataclass(frozen=True)
class Outline:
    session: Session
    events: list[Event]
    turns: list[Turn]

    def is_new(self, event: Event) -> bool:
        return event.seq > self.session.slept

    @property
    def new_turns(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.last_seq > self.session.slept]


def outline(session: Session, events: list[Event], embedder: Embedder | None) -> Outline:
    turns: list[Turn] = []
    narration: list[Event] = []
    for event in events:
        is_prompt = event.origin in (Origin.USER, Origin.COMMIT)
        if is_prompt or (not turns and event.origin is not Origin.HOST):
            turns.append(Turn(embedder, turns[-1] if turns else None, event if is_prompt else None))
        if event.origin is Origin.AGENT and not event.subagent:
            turns[-1].answers.append(event)
            narration.append(event)
        elif event.origin in (Origin.TOOL, Origin.WEB):
            turns[-1].actions.append(event)
            if not event.subagent and event.act is not EventType.TASK:
                turns[-1].answers = [answer for answer in turns[-1].answers if answer not in narration]
        elif not event.subagent:
            narration = []
    return Outline(session, events, turns)


def _as_declared(sentence: Sentence) -> Sentence:
    """A sentence that says outright what it is needs no guessing."""
    for declared, pattern in _DECLARATIONS.items():
        if sentence.odds.get(declared, 1) < 0.9 and pattern.search(sentence.text) and not sentence.text.endswith("?"):
            odds = {label: 0.1 * chance + 0.9 * (label == declared) for label, chance in sentence.odds.items()}
            return Sentence(sentence.text, odds)
    return sentence


def is_for_one_occasion(sentence: Sentence) -> bool:
    """Leave to get past a check is never taken as standing, unless the user says outright that it is."""
    leave = BYPASS.search(sentence.text)
    if leave and not (is_negative(sentence.text[: leave.start()]) or _DECLARED.search(sentence.text)):
        return not _FORBIDDEN.search(sentence.text[leave.end() :])
    return is_marked_as_one_off(sentence.text) or sentence.chance("once") > max(
        0.25, sentence.chance("rule", "fact", "pick") / 2
    )


def is_marked_as_one_off(text: str) -> bool:
    return bool(_FOR_ONE_OCCASION.search(text)) and not _FOR_GOOD.search(text)
