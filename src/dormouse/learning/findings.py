"""What the agent found out: root causes with their fixes, and where things were after a costly search."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from dormouse.classifiers.speech import Sentence
from dormouse.learning.outline import SessionOutline, Turn
from dormouse.learning.paragraphs import Paragraph, paragraphs
from dormouse.learning.proposals import Claim, distinct, paths_in
from dormouse.learning.runs import Run
from dormouse.learning.sureness import as_sure_as, draws_a_lesson, is_history, is_of_a_revision, tells_of_a_product
from dormouse.model.journal import Event, EventType
from dormouse.model.memory import Cues, Kind
from dormouse.source.shell import parse
from dormouse.text.sentences import addresses_an_ai, joined, leans_back, prose
from dormouse.text.words import content_terms, overlap, shorten

LEAST_CHANCE = 0.58
LEAST_CHANCE_OF_PLACE = 0.35
LEAST_CHANCE_IN_RUN = 0.3
_LIKELY, _CLEAR, _SURE = 0.5, 0.65, 0.8
_CALL_TOKENS = 100  # What a tool call costs besides its output: its arguments, and the thought before it.
_LONGEST = 420
_BORROWED = 0.75  # The share of a sentence's terms that a page has.
_BARE_ANSWER, _SHORT_ANSWER, _LONG_ANSWER = 250, 500, 2000  # Characters.
_DIAGNOSES = re.compile(
    r"\b(?:root cause|(?:real|the) cause|culprit|turn(?:s|ed) out|gotcha|quirk|snag|work(?:ed)? ?around)\b",
    re.IGNORECASE,
)
_REPORTS_A_CHANGE = re.compile(
    r"(?:I(?:['’]ve)? (?:also )?)?(?:add|updat|chang|remov|renam|mov|replac|implement|switch|wir)ed\b|summary\b"
    r"|(?:the|this|my) (?:\w+ )?(?:fix|change|patch|commit|PR)\b|now\b",
    re.IGNORECASE,
)
_GUESSES = re.compile(
    r"\b(?:likely|probably|perhaps|possibly|maybe|might|must have|suspect|looks (?:like|clean|good|fine)|seems"
    r"|try|waiting)\b",
    re.I,
)
_LOCATES = re.compile(
    r"\b(?:lives?|(?:is|are) (?:\w+ly )?(?:defined|set|configured|implemented|handled)|comes? from)\b"
)
_HEARSAY = re.compile(r"\b(?:(?:the user|you) (?:said|asked|told|wants?|prefers?)|as you (?:said|asked))\b", re.I)
_ADDRESS = re.compile(r"https?://[^\s`'\")]+|\S+@\S+\.\w+|\b[A-Z_]{6,}=\S+")


def findings(turn: Turn, outline: SessionOutline, costly_search_tokens: int) -> Iterator[Claim]:
    """An agent that looked at nothing found nothing: it only talked."""
    for answer in filter(outline.is_new, turn.answers) if turn.actions else ():
        for run in _told_in(answer, turn):
            if _REPORTS_A_CHANGE.match(run[0].text) or any(is_borrowed(sentence.text, outline) for sentence in run):
                continue
            if _best(run, "where") < _best(run, "cause"):
                if _is_diagnosis(run, answer, turn):
                    yield as_sure_as(_discovery(run, answer, turn), is_sure=_will_last(run, answer))
            elif _is_place(run, answer, turn, outline) and _search_cost(turn) >= costly_search_tokens:
                text, cues = _standing_alone(run, turn), Cues(distinct((_asked(run, turn), _sought(turn))))
                place = Claim(
                    Kind.LOCATION, text, (answer,), _confidence(run, "where"), "found by a costly search", cues
                )
                yield as_sure_as(place, is_sure=len(answer.text) <= _SHORT_ANSWER or _is_opening(run, answer))


def _told_in(answer: Event, turn: Turn) -> Iterator[list[Sentence]]:
    """A list is a tour of changes or of a review's points. A long answer is mostly a plan, a review or a report."""
    is_long = len(answer.text) > _LONG_ANSWER
    for paragraph in paragraphs(answer, turn.embedder):
        if not paragraph.is_list and (not is_long or _DIAGNOSES.search(paragraph.text)):
            yield from _runs(paragraph.sentences) if len(answer.text) <= _SHORT_ANSWER or _may_tell(paragraph) else ()
        elif len(answer.text) <= _SHORT_ANSWER:  # It may answer several requests, by their numbers.
            numbered = (Paragraph([line], turn.embedder) for line in paragraph.lines if line[0].isdigit())
            yield from (run for item in numbered for run in _runs(item.sentences))


def _may_tell(paragraph: Paragraph) -> bool:
    """The least that `_is_diagnosis` and `_is_place` ask of an answer that is not short. It spares the model."""
    text = " ".join(sentence.text for sentence in paragraph.sentences)
    return bool(_DIAGNOSES.search(text) or _LOCATES.search(text)) or paragraph.highest_possible("cause") >= _SURE


def _runs(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    """Neighbouring sentences that tell one finding: a cause and its cure, or a place."""

    def is_telling(sentence: Sentence) -> bool:
        is_whole = sentence.text.count(" ") > 1 and not sentence.text.endswith((":", "?"))
        return is_whole and sentence.chance("cause", "where", "cure") >= LEAST_CHANCE_IN_RUN

    for run in (list(run) for is_run, run in groupby(sentences, is_telling) if is_run):
        starts = [at for at in range(1, len(run)) if _is_new_finding(run[at - 1], run[at])]
        for part in (run[start:end] for start, end in pairwise((0, *starts, len(run)))):
            while len(part) > 1 and sum(len(sentence.text) for sentence in part) > _LONGEST:
                part.pop()
            yield part


def _best(run: list[Sentence], label: str) -> float:
    return max(sentence.chance(label) for sentence in run)


def _is_diagnosis(run: list[Sentence], answer: Event, turn: Turn) -> bool:
    """The more an answer says, the more of it looks like a cause by chance. So does a second go at the same files."""
    text = " ".join(sentence.text for sentence in run)
    chance, is_short = _best(run, "cause"), len(answer.text) <= _SHORT_ANSWER
    leans = leans_back(re.sub(r"^It turn", "", text))
    if len(content_terms(text)) < 4 or _GUESSES.search(text) or (leans and not is_short):
        return False
    if len(answer.text) > _BARE_ANSWER and is_history(run):
        return False
    if _DIAGNOSES.search(text) and not leans:
        return chance >= (_LIKELY if len(answer.text) <= _LONG_ANSWER else _SURE)
    # Unannounced, it must answer something that the user said, and come with its cure or be most of what is said.
    is_second_go = bool(turn.before and set(turn.changed) & set(turn.before.changed))
    least = LEAST_CHANCE if is_short and not is_second_go else _SURE
    is_cured = _best(run, "cure") >= (LEAST_CHANCE_IN_RUN if is_short else _LIKELY)
    is_complete = is_cured or (is_short and sum(sentence.label == "cause" for sentence in run) > 1)
    return chance >= least and is_complete and len(content_terms(turn.typed)) > 2


def _will_last(run: list[Sentence], answer: Event) -> bool:
    """Most causes are bugs that are now gone. One that lasts is general, lies outside the code, or is the answer."""
    is_general = draws_a_lesson(run)
    is_announced = is_general or any(_DIAGNOSES.search(sentence.text) for sentence in run)
    if is_of_a_revision(run) or _best(run, "cause") < (_CLEAR if is_announced else _SURE):
        return False
    return is_general or len(answer.text) <= _SHORT_ANSWER or tells_of_a_product(run, answer.text)


def _is_opening(run: list[Sentence], answer: Event) -> bool:
    return run[0].text in prose(paragraphs(answer, None)[0].text)


def _is_place(run: list[Sentence], answer: Event, turn: Turn, outline: SessionOutline) -> bool:
    """An agent that was looking for a place opens with it. Further down, paths are those of what it changed."""
    text = " ".join(sentence.text for sentence in run)
    is_opening = _is_opening(run, answer)
    is_plain = (is_opening and len(answer.text) <= _SHORT_ANSWER) or _LOCATES.search(text)
    is_sure = _best(run, "where") >= (LEAST_CHANCE_OF_PLACE if is_opening and "/" in text else LEAST_CHANCE)
    return bool(is_plain) and is_sure and not _GUESSES.search(text) and _names_a_find(run, turn, outline)


def _names_a_find(run: list[Sentence], turn: Turn, outline: SessionOutline) -> bool:
    """A path that the search came upon. A tour of files that the agent has just written is no find."""
    for path in (path for sentence in run for path in paths_in(sentence.text) if "." in path):
        is_cut = turn.events[0].at < outline.whole_since
        actions = (
            [e for e in outline.naming(path) if turn.events[0].at <= e.at <= turn.ended] if is_cut else turn.actions
        )
        is_seen = any(path in each for each in (*turn.changed, *(a.whole for a in actions if _only_looks(a))))
        if is_seen and not any(path in a.target for a in actions if a.act is EventType.FILE_WRITE):
            return True
    return False


def _is_new_finding(earlier: Sentence, sentence: Sentence) -> bool:
    is_turning = (earlier.label, sentence.label) in (("cure", "where"), ("cure", "cause"), ("cause", "where"))
    return is_turning and not leans_back(sentence.text) and overlap(sentence.text, earlier.text) < 0.15


def _discovery(cause: list[Sentence], answer: Event, turn: Turn) -> Claim:
    failure = next((run for run in map(Run, turn.commands) if run.failed), None)
    cues = Cues(
        situations=distinct([_asked(cause, turn)]),
        files=distinct(turn.changed)[:3],
        errors=failure.errors if failure else (),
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
    return 0.3 + _best(sentences, label) / 2


def looks(turn: Turn) -> Iterator[Event]:
    return filter(_only_looks, turn.actions)


def _only_looks(action: Event) -> bool:
    if action.act is EventType.COMMAND_RUN:
        return all(command.only_looks for command in parse(action.target))
    return action.act in (EventType.SEARCH, EventType.FILE_READ)


def _search_cost(turn: Turn) -> int:
    return sum(_CALL_TOKENS + look.tokens for look in looks(turn))


def _sought(turn: Turn) -> str:
    """The words that the agent searched for: the next search will probably start with the same."""
    queries = [look.target if look.act is EventType.SEARCH else _pattern(look.target) for look in looks(turn)]
    return shorten(" ".join(re.findall(r"[A-Za-z]{3,}", " ".join(queries))), 120)


def _pattern(line: str) -> str:
    searches = [command for command in parse(line) if command.program in ("grep", "rg", "ag")]
    return " ".join(next((a for a in command.arguments if not a.startswith("-")), "") for command in searches)


def is_borrowed(text: str, outline: SessionOutline) -> bool:
    """Whether the agent only passes on what a page, a planted note or the user said."""
    if _HEARSAY.search(text) or addresses_an_ai(text):
        return True
    if any(overlap(text, page.text) > _BORROWED for page in outline.pages_with(_BORROWED, text)):
        return True
    addresses = (address.strip("`.,") for address in _ADDRESS.findall(text))
    return any(address in page.text for address in addresses for page in outline.all_pages)
