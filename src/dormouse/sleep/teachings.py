"""What the user taught: corrections, preferences, rules, facts and decisions, in their own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dormouse.code.shell import Command, parse
from dormouse.language.failures import signature
from dormouse.language.sentences import joined
from dormouse.language.speech import Sentence
from dormouse.language.stance import numbers, values
from dormouse.language.words import content_terms, overlap, shorten
from dormouse.model.journal import Origin
from dormouse.model.memory import Cues, Kind
from dormouse.sleep.drafting import Claim, distinct
from dormouse.sleep.outline import Turn, is_for_one_occasion

LASTING = ("rule", "fact", "pick")
LEAST_CHANCE = 0.45
# The agent had to do its work again, so the user probably corrected it.
LEAST_CHANCE_AFTER_REDO = 0.3
LEAST_CHANCE_IN_COMMIT = 0.7

_LIKING = re.compile(
    r"\bI(?:['’]d| would)? (?:\w+ )?(?:prefer|like|love|hate|rather|dislike|can['’]?t stand|tend)\b", re.I
)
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
    least = LEAST_CHANCE_IN_COMMIT if is_commit else LEAST_CHANCE_AFTER_REDO if _was_redone(turn) else LEAST_CHANCE
    for group in _groups(turn.said, least):
        kind = Kind.DECISION if is_commit else _kind(group, turn)
        text = _standing_alone(group, turn, kind)
        has_reason = group.last > group.first
        if len(content_terms(text)) < 2 or (is_commit and not has_reason):
            continue
        yield Claim(
            kind,
            text,
            (turn.prompt, *turn.answers[-1:]),
            confidence=0.5 + group.core.chance(*LASTING) / 2 - 0.2 * is_commit,
            reason="stated in a commit message" if is_commit else "stated by the user",
            cues=_cues(text, turn, kind),
            rejects=_given_up(text, turn) if kind is Kind.CORRECTION else (),
            retired=_retired(text, turn),
        )


def _groups(said: list[Sentence], least: float) -> list[_Group]:
    groups: list[_Group] = []
    for at, sentence in enumerate(said):
        previous = groups[-1] if groups and groups[-1].last == at - 1 else None
        if is_for_one_occasion(sentence):
            continue
        if sentence.chance(*LASTING) >= least and not (sentence.text.endswith("?") and sentence.label == "ask"):
            if previous and _continues(sentence.text, said[at - 1].text):
                previous.last = at
            else:
                groups.append(_Group(sentence, at, at))
        elif previous and sentence.chance("why", *LASTING) >= 0.4:
            previous.last = at
    taken = 0
    for group in groups:
        if group.first > taken and _needs(said[group.first], said[group.first - 1]):
            group.first -= 1
        taken = group.last + 1
    return groups


def _continues(text: str, earlier: str) -> bool:
    is_new_topic = re.match(r"(?:also|and|oh|btw|separately|second)\b", text, re.IGNORECASE)
    is_short = min(len(content_terms(text)), len(content_terms(earlier))) < 4
    return not is_new_topic and (is_short or bool(_LEANS_BACK.match(text)) or overlap(text, earlier) >= 0.2)


def _needs(sentence: Sentence, earlier: Sentence) -> bool:
    """Whether the sentence before is this one's reason, or holds what it refers to."""
    text = _trimmed(sentence.text)
    refers = bool(_LEANS_BACK.match(text) or _POINTS_BACK.search(text))
    if is_for_one_occasion(earlier) or earlier.label == "chat":
        return False
    return earlier.chance("why", *LASTING) >= 0.4 or (refers and earlier.label == "gripe")


def _kind(group: _Group, turn: Turn) -> Kind:
    label = max(LASTING, key=group.core.chance)
    if label != "rule":
        return Kind.FACT if label == "fact" else Kind.DECISION
    is_rebuke = any(s.label == "gripe" or _REBUKE.match(s.text) for s in turn.said[: group.last + 1])
    if turn.before and (is_rebuke or _was_redone(turn)):
        return Kind.CORRECTION
    return Kind.PREFERENCE if _LIKING.search(group.core.text) else Kind.RULE


def _standing_alone(group: _Group, turn: Turn, kind: Kind) -> str:
    """The user's words, and what they were about where the words do not say."""
    first, *rest = (sentence.text for sentence in turn.said[group.first : group.last + 1])
    first = _trimmed(first)
    text = joined([first, *rest])
    is_reply = kind is Kind.DECISION and len(content_terms(first)) < 5
    is_vague = len(content_terms(text)) < 3 or _LEANS_BACK.match(first) or _POINTS_BACK.search(first)
    earlier = [s.text for s in turn.said[: group.first] if s.label in ("task", "gripe") and not is_for_one_occasion(s)]
    about = turn.before.topic if turn.before and (is_reply or not earlier) else " ".join(earlier[-1:])
    if kind is Kind.DECISION and not rest and (option := _option(text, turn)):
        text = f"{text} The agent had said: {option}"
    return f"{text} (About: {shorten(about, 110)})" if about and (is_reply or is_vague) else text


def _trimmed(text: str) -> str:
    while (lead := _LEAD_IN.match(text)) and lead.end() < len(text):
        text = text[lead.end() :]
    return text


def _option(pick: str, turn: Turn) -> str:
    """What the agent had said of the option that the user then picked without giving a reason."""
    offered = [s.text for _, sentences in (turn.before.answered if turn.before else []) for s in sentences]
    if len(content_terms(pick)) > 4 or not offered:
        return ""
    best = max(offered, key=lambda sentence: overlap(pick, sentence))
    return shorten(best, 200) if overlap(pick, best) >= 0.3 else ""


def _was_redone(turn: Turn) -> bool:
    before = turn.before
    if before is None:
        return False
    is_stopped = any(action.is_refused for action in before.actions[-1:])
    return is_stopped or bool(set(before.changed) & set(turn.changed)) or bool(_replaced_commands(turn))


def _ran(turn: Turn) -> list[Command]:
    return [command for event in turn.commands for command in parse(event.target) if not command.only_looks]


def _replaced_commands(turn: Turn) -> list[Command]:
    """Commands of the turn before that the agent now ran in another way."""
    now = _ran(turn)
    earlier = [command for command in (_ran(turn.before) if turn.before else []) if command not in now]
    return [old for old in earlier if any(overlap(" ".join(old.words), " ".join(new.words)) >= 0.5 for new in now)]


def _given_up(text: str, turn: Turn) -> tuple[str, ...]:
    """After "we use pnpm", the npm that the agent had run, although the user never named it."""
    named = set(values(text)) | set(content_terms(text))
    programs = {command.program for command in _ran(turn)}
    if programs.isdisjoint(named):
        return ()
    return distinct(old.program for old in _replaced_commands(turn) if old.program not in programs | named)


def _cues(text: str, turn: Turn, kind: Kind) -> Cues:
    before = turn.before
    is_reaction = kind is Kind.CORRECTION or not turn.ask or kind is Kind.DECISION
    complaint = joined([sentence.text for sentence in turn.said if sentence.label == "gripe"])
    asked = f"{before.topic} {complaint}".strip() if before and is_reaction else turn.ask
    said = set(content_terms(text))
    commands = [c.head for c in _ran(turn) if not said.isdisjoint(content_terms(" ".join(c.words[1:6])))]
    failures = [event for event in (before.commands[-1:] if before else []) if event.failed and not event.is_refused]
    return Cues(
        situations=distinct((shorten(asked, 300), turn.report)),
        files=distinct(path for path in turn.changed if before and kind is Kind.CORRECTION and path in before.changed),
        commands=distinct((*commands, *(c.head for c in _replaced_commands(turn) if commands)))[:4],
        errors=signature(failures[0].text) if failures and commands else (),
    )


def _retired(text: str, turn: Turn) -> frozenset[str]:
    """Values that an edit replaced by one that the user had just given."""
    retired: set[str] = set()
    for edit in turn.actions:
        before, after = numbers(edit.replaced), numbers(edit.text)
        if (after - before) & numbers(text):
            retired |= before - after
    return frozenset(retired)
