"""What the user taught: corrections, preferences, rules, facts and decisions, in their own words."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dormouse.language.sentences import joined
from dormouse.language.speech import Sentence
from dormouse.language.words import content_terms, shorten
from dormouse.model.journal import Event, Origin
from dormouse.model.memory import Kind
from dormouse.sleep.drafting import Claim
from dormouse.sleep.markers import is_for_one_occasion
from dormouse.sleep.outline import Turn
from dormouse.sleep.passages import LASTING, Passage, could_be_update, passages, refers_back, trimmed
from dormouse.sleep.reactions import cues_for, given_up, names, picked_option, retired_by, was_redone

_LIKING = re.compile(
    r"\bI(?:['’]d| would)? (?:\w+ )?(?:prefer|like|love|hate|rather|dislike|can['’]?t stand|tend)\b", re.I
)
_BECAUSE = re.compile(r"\b(?:because|since|so that|otherwise|to avoid)\b", re.IGNORECASE)
_ASIDE = re.compile(
    r",? (?:because|since|otherwise|so that|so I|as it|as they|as we|which is why)\b|, (?:as|so|I|it|we had)\b"
)
_REBUKE = re.compile(r"(?:no|nope|wrong|stop|don['’]?t)\b", re.IGNORECASE)


def teachings(turn: Turn) -> Iterator[Claim]:
    if turn.prompt is None or turn.prompt.origin is not Origin.USER:
        return
    found = passages(turn)
    for passage in found:
        kind = _kind(passage, turn)
        text = _standing_alone(passage, turn, kind)
        if len(content_terms(text)) >= 2 or names(text):
            yield replace(_claim(kind, text, passage.core, turn.prompt, turn), gist=_gist(passage, turn, kind, text))
    taken = {at for passage in found for at in range(passage.first, passage.last + 1)}
    for at, sentence in enumerate(turn.said):
        if at not in taken and could_be_update(sentence, turn):
            yield replace(
                _claim(Kind.FACT, joined([trimmed(sentence.text)]), sentence, turn.prompt, turn), is_tentative=True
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


def _gist(passage: Passage, turn: Turn, kind: Kind, text: str) -> str:
    """From the first to the last of the sentences that say what to do or name something, if they stand alone."""
    sentences = turn.said[passage.first : passage.last + 1]
    needed = [s for s in sentences if s is passage.core or s.label == "rule" or names(s.text)]
    core = sentences[sentences.index(needed[0]) : sentences.index(needed[-1]) + 1]
    gist = joined([trimmed(core[0].text), *(sentence.text for sentence in core[1:])])
    if kind is Kind.DECISION:
        return joined([trimmed(sentences[0].text), *(sentence.text for sentence in sentences[1:])])
    if _is_vague(gist):
        return ""
    for aside in _ASIDE.finditer(gist):
        if len(content_terms(gist[: aside.start()])) >= 3 and not names(gist[aside.start() :]):
            return gist[: aside.start()]
    return gist if gist != text else ""


def _is_vague(text: str) -> bool:
    return len(content_terms(text)) < 3 or refers_back(text)


def _kind(passage: Passage, turn: Turn) -> Kind:
    label = max(LASTING, key=passage.core.chance)
    if passage.core.chance("rule") < 0.5 and picked_option(passage.core, turn):
        return Kind.DECISION
    if label != "rule":
        return Kind.FACT if label == "fact" else Kind.DECISION
    is_rebuke = any(s.label == "gripe" or _REBUKE.match(s.text) for s in turn.said[: passage.last + 1])
    if turn.before and (is_rebuke or was_redone(turn)):
        return Kind.CORRECTION
    return Kind.PREFERENCE if _LIKING.search(passage.core.text) else Kind.RULE


def _standing_alone(passage: Passage, turn: Turn, kind: Kind) -> str:
    """The user's words, and what they were about where the words do not say."""
    first, *rest = (sentence.text for sentence in turn.said[passage.first : passage.last + 1])
    first = trimmed(first)
    text = joined([first, *rest])
    is_reply = kind is Kind.DECISION and len(content_terms(first)) < 5
    earlier = [
        s.text for s in turn.said[: passage.first] if s.label in ("task", "gripe") and not is_for_one_occasion(s)
    ]
    about = turn.before.topic if turn.before and (is_reply or not earlier) else " ".join(earlier[-1:])
    if kind is Kind.DECISION and (option := picked_option(passage.core, turn)) and len(text) < 240:
        text = f"{text} The agent had said: {option}"
    return f"{text} (About: {shorten(about, 110)})" if about and (is_reply or _is_vague(text)) else text
