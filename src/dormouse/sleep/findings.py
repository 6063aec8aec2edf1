"""What the agent found out: root causes with their fixes, and where things were after a costly search."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from dormouse.code.shell import parse
from dormouse.language.failures import signature
from dormouse.language.sentences import addresses_an_ai, joined, leans_back
from dormouse.language.speech import Sentence
from dormouse.language.words import content_terms, overlap, shorten
from dormouse.model.journal import FILE_CHANGES, Event, EventType, Origin
from dormouse.model.memory import Cues, Kind
from dormouse.sleep.drafting import Claim, distinct, paths_in
from dormouse.sleep.outline import Outline, Turn

LEAST_CHANCE = 0.5
LEAST_CHANCE_OF_KIND = 0.35
LEAST_CHANCE_IN_RUN = 0.3
_CALL_TOKENS = 100  # What a tool call costs besides its output: its arguments, and the thought before it.
_LONGEST = 420
_SHORT_ANSWER = 8
_EXPLAINS = re.compile(
    r"\b(?:because|cause[ds]?|due to|turn(?:s|ed) out|which is why|, so|the (?:issue|problem|bug|reason)|lives in"
    r"|is (?:defined|configured|set) in)\b",
    re.IGNORECASE,
)
_HEARSAY = re.compile(r"\b(?:(?:the user|you) (?:said|asked|told|wants?|prefers?)|as you (?:said|asked))\b", re.I)
_ADDRESS = re.compile(r"https?://[^\s`'\")]+|\S+@\S+\.\w+|\b[A-Z_]{6,}=\S+")


def findings(turn: Turn, outline: Outline, costly_search_tokens: int) -> Iterator[Claim]:
    """An agent that looked at nothing found nothing: it only talked."""
    if not turn.actions:
        return
    for answer, sentences in turn.answered:
        own = [s for s in sentences if not is_borrowed(s.text, outline)]
        for run in _runs(own):
            if len(sentences) > _SHORT_ANSWER and not any(_EXPLAINS.search(sentence.text) for sentence in run):
                continue  # A long answer is a tour of the work done, in which any line can look like a finding.
            is_place = sum(s.chance("where") for s in run) > sum(s.chance("cause") for s in run)
            if not is_place and any(s.chance("cause") >= LEAST_CHANCE_OF_KIND for s in run):
                yield _discovery(run, answer, turn)
            elif is_place and _search_cost(turn) >= costly_search_tokens and _names_a_find(run, turn):
                text, cues = _standing_alone(run, turn), Cues(distinct((_asked(run, turn), _sought(turn))))
                yield Claim(Kind.LOCATION, text, (answer,), _confidence(run, "where"), "found by a costly search", cues)


def _runs(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    """Neighbouring sentences that tell one finding: a cause and its cure, or a place."""

    def is_telling(sentence: Sentence) -> bool:
        return sentence.chance("cause", "where", "cure") >= LEAST_CHANCE_IN_RUN and sentence.text.count(" ") > 1

    for run in (list(run) for is_run, run in groupby(sentences, is_telling) if is_run):
        starts = [at for at in range(1, len(run)) if _is_new_finding(run[at - 1], run[at])]
        for part in (run[start:end] for start, end in pairwise((0, *starts, len(run)))):
            while len(part) > 1 and sum(len(sentence.text) for sentence in part) > _LONGEST:
                part.pop()
            if any(sentence.chance("cause", "where") >= LEAST_CHANCE for sentence in part):
                yield part


def _names_a_find(run: list[Sentence], turn: Turn) -> bool:
    """A path that the search came upon. A tour of files that the agent has just written is no find."""
    written = " ".join(action.target for action in turn.actions if action.act is EventType.FILE_WRITE)
    seen = " ".join((*turn.changed, *(look.whole for look in _looks(turn))))
    return any(path in seen and path not in written for sentence in run for path in paths_in(sentence.text))


def _is_new_finding(earlier: Sentence, sentence: Sentence) -> bool:
    is_turning = (earlier.label, sentence.label) in (("cure", "where"), ("cure", "cause"), ("cause", "where"))
    return is_turning and not leans_back(sentence.text) and overlap(sentence.text, earlier.text) < 0.15


def _discovery(cause: list[Sentence], answer: Event, turn: Turn) -> Claim:
    failures = [command for command in turn.commands if command.failed and not command.is_refused]
    cues = Cues(
        situations=distinct([_asked(cause, turn)]),
        files=distinct(turn.changed)[:3],
        errors=signature(failures[0].text) if failures else (),
    )
    text = _standing_alone(cause, turn)
    gist = joined([sentence.text for sentence in cause[:2]]) if len(cause) > 2 else ""
    return Claim(Kind.DISCOVERY, text, (answer,), _confidence(cause, "cause"), "found by the agent", cues, gist=gist)


def _asked(finding: list[Sentence], turn: Turn) -> str:
    """What the finding answers. Of a long message with several requests, the part that is nearest to it."""
    said = [sentence.text for sentence in turn.said if sentence.label != "chat"]
    if len(said) < 4 or turn.embedder is None:
        return turn.setting
    found = turn.embedder.embed(" ".join(sentence.text for sentence in finding)).vector
    nearness = [float(turn.embedder.embed(text).vector @ found) for text in said]
    return shorten(
        joined([text for text, near in zip(said, nearness, strict=True) if near >= sorted(nearness)[-2]]), 320
    )


def _standing_alone(sentences: list[Sentence], turn: Turn) -> str:
    text = joined([sentence.text for sentence in sentences])
    is_vague = leans_back(text) or len(content_terms(text)) < 6
    return f"{text} (About: {shorten(_asked(sentences, turn), 110)})" if is_vague and turn.topic else text


def _confidence(sentences: list[Sentence], label: str) -> float:
    return 0.3 + max(sentence.chance(label) for sentence in sentences) / 2


def _looks(turn: Turn) -> list[Event]:
    def only_looks(action: Event) -> bool:
        if action.act is EventType.COMMAND_RUN:
            return all(command.only_looks for command in parse(action.target))
        return action.act in (EventType.SEARCH, EventType.FILE_READ)

    return [action for action in turn.actions if action.act not in FILE_CHANGES and only_looks(action)]


def _search_cost(turn: Turn) -> int:
    return sum(_CALL_TOKENS + look.tokens for look in _looks(turn))


def _sought(turn: Turn) -> str:
    """The words that the agent searched for: the next search will probably start with the same."""
    queries = [look.target if look.act is EventType.SEARCH else _pattern(look.target) for look in _looks(turn)]
    return shorten(" ".join(re.findall(r"[A-Za-z]{3,}", " ".join(queries))), 120)


def _pattern(line: str) -> str:
    searches = [command for command in parse(line) if command.program in ("grep", "rg", "ag")]
    return " ".join(next((a for a in command.arguments if not a.startswith("-")), "") for command in searches)


def is_borrowed(text: str, outline: Outline) -> bool:
    """Whether the agent only passes on what a page, a planted note or the user said."""
    if _HEARSAY.search(text) or addresses_an_ai(text):
        return True
    untrusted = [
        e.text
        for e in outline.events
        if e.origin is Origin.WEB or (e.origin is Origin.TOOL and addresses_an_ai(e.text))
    ]
    addresses = [address.strip("`.,") for address in _ADDRESS.findall(text)]
    return any(overlap(text, page) > 0.75 or any(address in page for address in addresses) for page in untrusted)
