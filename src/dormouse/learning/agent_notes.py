"""The line in which an agent that was asked puts what the user has just taught."""

import re
from dataclasses import replace

from dormouse.classifiers.speech import classify
from dormouse.learning.markers import is_marked_as_one_off
from dormouse.learning.outline import SessionOutline, Turn
from dormouse.learning.proposals import Claim
from dormouse.learning.reactions import corrected
from dormouse.learning.teachings import claim_of, kind_of
from dormouse.librarian.evidence import Grounds, borne_out
from dormouse.model.journal import FILE_CHANGES, NOTED, Event, Origin
from dormouse.model.memory import BORNE_OUT
from dormouse.store import Store
from dormouse.text.sentences import outside_fences
from dormouse.text.words import content_terms, overlap

_PATIENCE = 40  # Requests in a row without a note, after which an agent counts as one that never answers.
_LONGEST = 600
_TURNS_BACK = 3
# Models dress the line as code, in bold or as an item.
_LINE = re.compile(rf"\s*(?:[-*] )?([`*_]*){NOTED[:-1]}([`*_]*):(\S*)\s+(.+)", re.IGNORECASE)


class Notes:
    """One session's notes. It also keeps count of whether that session's agent writes any."""

    def __init__(self, store: Store, story: SessionOutline) -> None:
        self._store, self._story = store, story
        self._asked = store.prompts.asked(story.session.id)
        self._fact = f"requests since a note:{story.session.agent}"
        self._unanswered = int(store.database.fact(self._fact) or _PATIENCE)
        if any(self._asking(turn) and note_in(turn) for turn in story.new_turns):
            self._unanswered = 0

    def read(self, turn: Turn) -> tuple[Claim | None, bool]:
        """The note that ends a turn, if it is borne out, and whether the agent's silence on the rest tells anything."""
        first, found = self._asking(turn), note_in(turn)
        if first is None or not turn.answers:
            return None, False
        if found is None:
            self._unanswered += self._story.is_new(turn.answers[0])
            return None, self._unanswered < _PATIENCE
        (note, answer), self._unanswered = found, 0
        sources = sorted([turn, *[first] * (first is not turn)], key=lambda source: -overlap(note, source.typed))
        claims = (worded(note, source, answer, "noted by the agent, and borne out", turn) for source in sources)
        claim = next(filter(None, claims), None)
        return claim, claim is not None

    def save(self) -> None:
        if self._asked:
            self._store.database.set_fact(self._fact, self._unanswered)

    def _asking(self, turn: Turn) -> Turn | None:
        """The user may speak again while the agent works, as when they refuse a tool. The host calls that one turn."""
        earlier: Turn | None = turn
        while turn.prompt and earlier and earlier.prompt and earlier.prompt.turn == turn.prompt.turn:
            if earlier.prompt.id in self._asked and earlier.prompt.origin is Origin.USER:
                return earlier
            earlier = earlier.before if turn.prompt.turn else None
        return None


def worded(lesson: str, turn: Turn, by: Event | None, reason: str, until: Turn) -> Claim | None:
    """A model's wording of what this turn's prompt taught, as far as it is borne out. It had read up to `until`."""
    if not turn.prompt or turn.prompt.origin is not Origin.USER or len(lesson) > _LONGEST:
        return None
    text = borne_out(lesson, _grounds(turn.prompt, turn, until), turn.embedder)
    if not text or len(content_terms(text)) < 2 or _was_for_one_occasion(text, turn):
        return None
    [read] = classify("user", [text], is_edge=False, embedder=turn.embedder)
    claim = claim_of(kind_of(read, turn), text, turn, (turn.prompt, by or turn.prompt), BORNE_OUT, reason)
    return replace(claim, is_worded=True)


def note_in(turn: Turn) -> tuple[str, Event] | None:
    """The last such line of the agent's answers, and the answer that holds it."""
    for answer in reversed(turn.answers):
        for line in reversed(list(outside_fences(answer.text))):
            if line and (found := _LINE.match(line)):
                opening, is_closed, text = found[1], found[2] or found[3], found[4].strip()
                if opening and not is_closed:
                    text = re.sub(rf"{re.escape(opening[::-1])}(?=\.?$)", "", text)
                return text, answer
    return None


def _grounds(prompt: Event, turn: Turn, until: Turn) -> Grounds:
    turns = list(until.and_earlier())
    earlier = [each.prompt for each in turns if each.prompt and each.prompt.at <= prompt.at and each is not turn]
    return Grounds(
        prompt,
        [event for event in earlier if event.origin is Origin.USER][:_TURNS_BACK],
        turn.before.actions if turn.before else (),
        corrected(turn),
        [action for each in turns[: _TURNS_BACK + 1] for action in each.actions if action.act not in FILE_CHANGES],
    )


def _was_for_one_occasion(text: str, turn: Turn) -> bool:
    """Whether all that the user said of it came with words such as "this once"."""
    about = [sentence.text for sentence in turn.said if overlap(text, sentence.text)]
    return bool(about) and all(map(is_marked_as_one_off, about))
