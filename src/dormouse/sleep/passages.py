"""Which of the user's sentences last, and which of their neighbours belong with them."""

import re
from dataclasses import dataclass

from dormouse.language.relation import announces_change
from dormouse.language.sentences import leans_back
from dormouse.language.speech import Sentence
from dormouse.language.stance import stance, values
from dormouse.language.words import overlap
from dormouse.model.journal import Origin
from dormouse.sleep.markers import is_for_one_occasion
from dormouse.sleep.outline import Turn
from dormouse.sleep.reactions import names, picked_option, retired_by, signs

LASTING = ("rule", "fact", "pick")
LEAST_CHANCE = 0.5  # Halved by each sign in the session's structure that points the same way.
LEAST_CHANCE_OF_UPDATE = 0.06
LEAST_CHANCE_IN_COMMIT = 0.6
_LONGEST_PASSAGE = 360
_LONG_MESSAGE = 300
_NEW_TOPIC = re.compile(r"(?:also|and|oh|btw|by the way|separately|secondly|thirdly|as for|one more)\b", re.IGNORECASE)
_MUSING = re.compile(
    r"\bI(?:['’]m| am| was| have been|['’]ve been) (?:just )?(?:wondering|looking|digging|reading)\b", re.I
)
_NEXT_TASK = re.compile(r"\W*(?:\w+\W+)?now\b", re.IGNORECASE)
_HIDDEN = re.compile(r"\[(?:redacted|private)\]")
_LEAD_IN = re.compile(
    r"(?:(?:no|nope|ok|okay|oh|ah|ugh|well|right|yeah|actually|btw|whoa|hmm|hey|sorry)[,.:!]|and|also,?|but|so|oh)\s+",
    re.I,
)
_POINTS_BACK = re.compile(
    r"\b(?:(?:that|this|the other|the first|the second) one|those|them|do (?:that|it|this))\b", re.I
)


@dataclass(slots=True)
class Passage:
    """A lasting sentence, with the neighbours that explain it."""

    core: Sentence
    first: int
    last: int


def passages(turn: Turn) -> list[Passage]:
    said = turn.said
    found: list[Passage] = []
    for at, sentence in enumerate(said):
        previous = found[-1] if found and found[-1].last == at - 1 else None
        if not _may_last(sentence):
            continue
        if _is_lasting(sentence, turn):
            if previous and _continues(sentence.text, said[previous.first : at]):
                previous.last = at
                previous.core = max(previous.core, sentence, key=_force)
            else:
                found.append(Passage(sentence, at, at))
        elif previous and sentence.chance("why", *LASTING) >= 0.25 and not _NEW_TOPIC.match(sentence.text):
            previous.last = at
    taken = 0
    for passage in found:
        if passage.first > taken and _needs(said[passage.first], said[passage.first - 1]):
            passage.first -= 1
        taken = passage.last + 1
    return found


def could_be_update(sentence: Sentence, turn: Turn) -> bool:
    """A new value often comes as a plain task. It lasts if a memory holds the old one, as the librarian knows."""
    chance = sentence.chance(*LASTING)
    has_value = values(sentence.text) and (chance >= LEAST_CHANCE_OF_UPDATE or retired_by(sentence.text, turn))
    is_news = announces_change(sentence.text) and not _NEXT_TASK.match(sentence.text)
    return (
        bool(has_value or is_news or stance(sentence.text).rejects)
        and _may_last(sentence)
        and not _is_discussion(sentence, turn)
    )


def trimmed(text: str) -> str:
    while (lead := _LEAD_IN.match(text)) and lead.end() < len(text):
        text = text[lead.end() :]
    return text


def refers_back(text: str) -> bool:
    return leans_back(text) or bool(_POINTS_BACK.search(text[:60]))


def _may_last(sentence: Sentence) -> bool:
    is_question = sentence.text.endswith("?") and sentence.chance(*LASTING) < 0.8
    has_gap = "[forgotten]" in sentence.text or (_HIDDEN.search(sentence.text) and "`" not in sentence.text)
    return not (is_question or has_gap or _MUSING.search(sentence.text) or is_for_one_occasion(sentence))


def _is_lasting(sentence: Sentence, turn: Turn) -> bool:
    chance = sentence.chance(*LASTING)
    if turn.prompt and turn.prompt.origin is Origin.COMMIT:
        return chance >= LEAST_CHANCE_IN_COMMIT
    if _is_symptom(sentence, turn) or _is_discussion(sentence, turn):
        return False
    if chance >= LEAST_CHANCE or (chance >= LEAST_CHANCE_OF_UPDATE and picked_option(sentence, turn)):
        return True
    return chance >= LEAST_CHANCE_OF_UPDATE and chance >= LEAST_CHANCE / 2 ** signs(sentence.text, turn)


def _is_symptom(sentence: Sentence, turn: Turn) -> bool:
    """A bug report is worded like a fact. It opens the message, and the agent sets to work on it."""
    if turn.before or not turn.actions or sentence.chance(*LASTING) >= 0.9:
        return False
    is_opening = all(earlier.label == "chat" for earlier in turn.said[: turn.said.index(sentence)])
    was_explained = any(s.label in ("cause", "where") for _, sentences in turn.answered for s in sentences)
    return is_opening and (was_explained or bool(turn.changed))


def _is_discussion(sentence: Sentence, turn: Turn) -> bool:
    """Talk about code is full of true statements that nobody needs told again. It is long, and no work follows it."""
    if turn.actions or turn.prompt is None or len(turn.prompt.text) < _LONG_MESSAGE:
        return False
    is_question = any(other.text.endswith("?") for other in turn.said)
    is_firm = sentence.chance("rule", "pick") >= 0.8 and not sentence.text.endswith("?")
    return not is_firm and (is_question or sentence.chance(*LASTING) < 0.8)


def _force(sentence: Sentence) -> float:
    """How much a sentence is the point of its passage, and not the background to it."""
    return sentence.chance("rule", "pick") + sentence.chance("fact") / 2 + bool(names(sentence.text)) / 4


def _continues(text: str, earlier: list[Sentence]) -> bool:
    """Two points in one breath each name something of their own. A sentence that names nothing is a reason."""
    before = " ".join(sentence.text for sentence in earlier)
    if _NEW_TOPIC.match(text) or len(before) + len(text) > _LONGEST_PASSAGE:
        return False
    return not (names(text) and names(before)) or leans_back(text) or overlap(text, before) >= 0.2


def _needs(sentence: Sentence, earlier: Sentence) -> bool:
    """Whether the sentence before is this one's reason, or holds what it refers to."""
    if not _may_last(earlier) or earlier.label == "chat":
        return False
    return earlier.chance("why", *LASTING) >= 0.4 or (earlier.label == "gripe" and refers_back(trimmed(sentence.text)))
