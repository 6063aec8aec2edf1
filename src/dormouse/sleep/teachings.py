"""What the user taught: corrections, preferences, rules, facts and decisions, in their own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from dormouse.language.sentences import joined
from dormouse.language.speech import Sentence
from dormouse.language.stance import values
from dormouse.language.words import content_terms, overlap, shorten
from dormouse.model.journal import Event, Origin
from dormouse.model.memory import Kind
from dormouse.sleep.drafting import Claim
from dormouse.sleep.outline import Turn, is_for_one_occasion
from dormouse.sleep.reactions import cues_for, given_up, names, picked_option, retired_by, signs, was_redone

LASTING = ("rule", "fact", "pick")
LEAST_CHANCE = 0.5  # Halved by each sign in the session's structure that points the same way.
LEAST_CHANCE_OF_UPDATE = 0.06
LEAST_CHANCE_IN_COMMIT = 0.6

_LIKING = re.compile(
    r"\bI(?:['’]d| would)? (?:\w+ )?(?:prefer|like|love|hate|rather|dislike|can['’]?t stand|tend)\b", re.I
)
_BECAUSE = re.compile(r"\b(?:because|since|so that|otherwise|to avoid)\b", re.IGNORECASE)
_ASIDE = re.compile(
    r",? (?:because|since|otherwise|so that|so I|as it|as they|as we|which is why)\b|, (?:as|so|I|it|we had)\b"
)
_NEW_TOPIC = re.compile(r"(?:also|and|oh|btw|by the way|separately|secondly|thirdly|as for|one more)\b", re.IGNORECASE)
_LONGEST_GROUP = 360
_LONG_MESSAGE = 300
_MUSING = re.compile(
    r"\bI(?:['’]m| am| was| have been|['’]ve been) (?:just )?(?:wondering|looking|digging|reading)\b", re.I
)
_HIDDEN = re.compile(r"\[(?:redacted|private)\]")
_REBUKE = re.compile(r"(?:no|nope|wrong|stop|don['’]?t)\b", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"(?:(?:no|nope|ok|okay|oh|ah|ugh|well|right|yeah|actually|btw)[,.:!]|and|also,?|but|so|oh)\s+", re.I
)
_LEANS_BACK = re.compile(
    r"(?:it|its|it['’]s|that|that['’]?s|those|they|them|these|this|the others?|so|otherwise)\b", re.I
)
_POINTS_BACK = re.compile(
    r"\b(?:(?:that|this|the other|the first|the second) one|those|them|do (?:that|it|this))\b", re.I
)


@dataclass(slots=True)
class _Group:
    """A lasting sentence, with the neighbours that explain it."""

    core: Sentence
    first: int
    last: int


def teachings(turn: Turn) -> Iterator[Claim]:
    if turn.prompt is None:
        return
    is_commit = turn.prompt.origin is Origin.COMMIT
    groups = _groups(turn)
    for group in groups:
        kind = Kind.DECISION if is_commit else _kind(group, turn)
        text = _standing_alone(group, turn, kind)
        has_reason = group.last > group.first or _BECAUSE.search(text)
        if len(content_terms(text)) >= 2 and (has_reason or not is_commit):
            yield replace(_claim(kind, text, group.core, turn.prompt, turn), gist=_gist(group, turn, kind, text))
    taken = {at for group in groups for at in range(group.first, group.last + 1)}
    for at, sentence in enumerate(turn.said):
        if at not in taken and not is_commit and _could_be_update(sentence, turn):
            yield replace(
                _claim(Kind.FACT, joined([_trimmed(sentence.text)]), sentence, turn.prompt, turn), is_tentative=True
            )


def _claim(kind: Kind, text: str, core: Sentence, prompt: Event, turn: Turn) -> Claim:
    is_commit = prompt.origin is Origin.COMMIT
    return Claim(
        kind,
        text,
        (prompt, *turn.answers[-1:]),
        confidence=0.4 + 0.6 * core.chance(*LASTING) - 0.2 * is_commit,
        reason="stated in a commit message" if is_commit else "stated by the user",
        cues=cues_for(text, turn, kind),
        rejects=given_up(text, turn) if kind is Kind.CORRECTION else (),
        retired=retired_by(text, turn),
    )


def _gist(group: _Group, turn: Turn, kind: Kind, text: str) -> str:
    """From the first to the last of the sentences that say what to do or name something, if they stand alone."""
    sentences = turn.said[group.first : group.last + 1]
    needed = [s for s in sentences if s is group.core or s.label == "rule" or names(s.text)]
    core = sentences[sentences.index(needed[0]) : sentences.index(needed[-1]) + 1]
    gist = joined([_trimmed(core[0].text), *(sentence.text for sentence in core[1:])])
    if kind is Kind.DECISION:
        return joined([_trimmed(sentences[0].text), *(sentence.text for sentence in sentences[1:])])
    if _is_vague(gist):
        return ""
    for aside in _ASIDE.finditer(gist):
        if len(content_terms(gist[: aside.start()])) >= 3 and not names(gist[aside.start() :]):
            return gist[: aside.start()]
    return gist if gist != text else ""


def _is_vague(text: str) -> bool:
    return len(content_terms(text)) < 3 or bool(_LEANS_BACK.match(text) or _POINTS_BACK.search(text[:60]))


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


def _could_be_update(sentence: Sentence, turn: Turn) -> bool:
    """A new value often comes as a plain task. It lasts if a memory holds the old one, as the librarian knows."""
    is_plausible = sentence.chance(*LASTING) >= LEAST_CHANCE_OF_UPDATE or retired_by(sentence.text, turn)
    return bool(is_plausible and values(sentence.text)) and _may_last(sentence) and not _is_discussion(sentence, turn)


def _groups(turn: Turn) -> list[_Group]:
    said = turn.said
    groups: list[_Group] = []
    for at, sentence in enumerate(said):
        previous = groups[-1] if groups and groups[-1].last == at - 1 else None
        if not _may_last(sentence):
            continue
        if _is_lasting(sentence, turn):
            if previous and _continues(sentence.text, said[previous.first : at]):
                previous.last = at
                previous.core = max(previous.core, sentence, key=_force)
            else:
                groups.append(_Group(sentence, at, at))
        elif previous and sentence.chance("why", *LASTING) >= 0.25 and not _NEW_TOPIC.match(sentence.text):
            previous.last = at
    taken = 0
    for group in groups:
        if group.first > taken and _needs(said[group.first], said[group.first - 1]):
            group.first -= 1
        taken = group.last + 1
    return groups


def _force(sentence: Sentence) -> float:
    """How much a sentence is the point of its group, and not the background to it."""
    return sentence.chance("rule", "pick") + sentence.chance("fact") / 2 + bool(names(sentence.text)) / 4


def _continues(text: str, earlier: list[Sentence]) -> bool:
    """Two points in one breath each name something of their own. A sentence that names nothing is a reason."""
    before = " ".join(sentence.text for sentence in earlier)
    if _NEW_TOPIC.match(text) or len(before) + len(text) > _LONGEST_GROUP:
        return False
    return not (names(text) and names(before)) or bool(_LEANS_BACK.match(text)) or overlap(text, before) >= 0.2


def _needs(sentence: Sentence, earlier: Sentence) -> bool:
    """Whether the sentence before is this one's reason, or holds what it refers to."""
    text = _trimmed(sentence.text)
    refers = bool(_LEANS_BACK.match(text) or _POINTS_BACK.search(text))
    if not _may_last(earlier) or earlier.label == "chat":
        return False
    return earlier.chance("why", *LASTING) >= 0.4 or (refers and earlier.label == "gripe")


def _kind(group: _Group, turn: Turn) -> Kind:
    label = max(LASTING, key=group.core.chance)
    if group.core.chance("rule") < 0.5 and picked_option(group.core, turn):
        return Kind.DECISION
    if label != "rule":
        return Kind.FACT if label == "fact" else Kind.DECISION
    is_rebuke = any(s.label == "gripe" or _REBUKE.match(s.text) for s in turn.said[: group.last + 1])
    if turn.before and (is_rebuke or was_redone(turn)):
        return Kind.CORRECTION
    return Kind.PREFERENCE if _LIKING.search(group.core.text) else Kind.RULE


def _standing_alone(group: _Group, turn: Turn, kind: Kind) -> str:
    """The user's words, and what they were about where the words do not say."""
    first, *rest = (sentence.text for sentence in turn.said[group.first : group.last + 1])
    first = _trimmed(first)
    text = joined([first, *rest])
    is_reply = kind is Kind.DECISION and len(content_terms(first)) < 5
    earlier = [s.text for s in turn.said[: group.first] if s.label in ("task", "gripe") and not is_for_one_occasion(s)]
    about = turn.before.topic if turn.before and (is_reply or not earlier) else " ".join(earlier[-1:])
    if kind is Kind.DECISION and (option := picked_option(group.core, turn)) and len(text) < 240:
        text = f"{text} The agent had said: {option}"
    return f"{text} (About: {shorten(about, 110)})" if about and (is_reply or _is_vague(text)) else text


def _trimmed(text: str) -> str:
    while (lead := _LEAD_IN.match(text)) and lead.end() < len(text):
        text = text[lead.end() :]
    return text
