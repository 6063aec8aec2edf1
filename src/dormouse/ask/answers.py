"""Answering a question from the layer that it is about. An answer is its sources, set out; no model writes one."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain

from dormouse.ask import layers, project, records, work
from dormouse.ask.question import SURE, Asked, Finding
from dormouse.ask.topics import sorts_of
from dormouse.code.progress import shortfall
from dormouse.memories.views import Answer
from dormouse.model.errors import InputError
from dormouse.model.records import RecordKind
from dormouse.settings import profile
from dormouse.text.periods import period_in
from dormouse.text.words import storable
from dormouse.workspace import Workspace

LONGEST_QUESTION = 2000
_NOTHING = "Nothing is known about that."
_CLEAR = 0.4  # A question that is less like every example is of no sort, and each layer must match it by itself.
_LIKELY = 0.5
_CLOSE = 0.06  # A sort this near the likeliest is tried too.
# The model hears a question's subject more than these words.
_WHY = re.compile(r"(?i)\b(?:why|how come|(?:reason|reasoning|rationale)s? (?:for|behind))\b")
_HOW_TO = re.compile(r"(?i)how (?:(?:do|can|would) (?:i|you)|to) |where (?:is|are) the ")
_OF_ONES_LIFE = re.compile(r"(?i)(?:what|when|who|which)\b.*\bmy\b|(?:am|did|have) I\b|do I have (?!to\b)")

_LAYERS: dict[str, Callable[[Asked, str], Finding]] = {
    **{page.removesuffix(".md"): layers.from_profile for page in profile.PAGES},
    **dict.fromkeys(map(str, RecordKind), records.from_records),
    "graph": layers.from_graph,
    "similar": layers.from_the_past,
    "recap": work.from_recap,
    "unfinished": work.from_unfinished,
    "why": project.from_reasons,
    "code": project.from_project,
    "memory": project.from_project,
}


def ask(space: Workspace, question: str) -> Answer:
    if len(question) > LONGEST_QUESTION or not question.strip():
        raise InputError(f"A question has from 1 to {LONGEST_QUESTION:,} characters.")
    asked = _read(space, " ".join(storable(question).split()))
    likely = _likely_sorts(asked)
    asked = replace(asked, sureness=max(likely.values(), default=0))
    findings = (_LAYERS[sort.split()[0]](asked, sort) for sort in likely)
    plain = records.by_words(asked, records.PLAINLY) if asked.sureness < SURE else Finding()
    found = plain if plain.sources else next(findings, Finding())
    if not found.sources and asked.sureness < SURE:
        found = Finding()  # That a layer has nothing is worth saying only if it is the right layer.
    if not found.is_final:
        found = _first_answer(chain([found], findings, _whatever_matches(asked, likely))) or found
    text = "\n".join(found.lines) or _NOTHING
    layer = found.sources[0].layer if found.sources else None
    may_be_of_code = any(source.layer == "code" for source in found.sources) or not (found.sources or found.is_final)
    if may_be_of_code and (caveat := shortfall(space.store, space.project)):
        text += f"\n{caveat}"
    return Answer(text=text, layer=layer, sources=tuple(found.sources))


def _first_answer(findings: Iterator[Finding]) -> Finding | None:
    doubtful = None
    for each in (each for each in findings if each.sources):
        if not each.is_doubtful:
            return each
        doubtful = doubtful or each
    return doubtful


def _read(space: Workspace, question: str) -> Asked:
    embedder = meaning.embedder.built_in if (meaning := space.meaning()) else None
    period = period_in(question, space.now())
    timeless = question
    if period:
        timeless = re.sub(
            rf"(?i)\s*(?:\b(?:on|for|in|from|since|by) )?(?:the )?{re.escape(period.words)}(?:['’]s)?", "", question
        )
    return Asked(space, question, timeless, period, embedder, layers.named_in(space, timeless))


def _likely_sorts(asked: Asked) -> dict[str, float]:
    """A question's main clause says what it is after. What follows a colon or a full stop is the matter."""
    masked = asked.timeless
    for name in asked.names:
        masked = re.sub(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", "X", masked)
    parts = [part for part in re.split(r"[:?]|\.\s|\s[-—]\s", masked) if len(part.split()) > 1]
    readings = [sorts_of(part, asked.embedder) for part in dict.fromkeys([masked, *parts[:4]])]
    scores = {sort: max(each[sort] for each in readings) for sort in readings[0] if asked.names or "graph" not in sort}
    best = max(scores.values())
    likely = sorted((sort for sort in scores if scores[sort] >= max(_CLEAR, best - _CLOSE)), key=lambda s: -scores[s])
    is_of_facts = any(_LAYERS[sort.split()[0]] in (records.from_records, layers.from_graph) for sort in likely[:1])
    if is_of_facts and best < SURE and _HOW_TO.match(masked):  # "How do I run a job?" is not about past runs.
        likely.insert(0, "code")
    is_measured = bool(records.signals_in(asked)) and (not likely or likely[0] not in ("similar", "suggestion", "task"))
    plain = ({"why": SURE} if _WHY.search(masked) else {}) | ({"signal": 1.0} if is_measured else {})
    return plain | {sort: scores[sort] for sort in likely if sort not in plain}


def _is_about_the_user(asked: Asked, tried: Collection[str]) -> bool:
    """Then a symbol that shares a word with it is no answer, as a context manager is none to "Who is my manager?"."""
    return (asked.sureness >= _LIKELY and "why" not in tried) or bool(_OF_ONES_LIFE.match(asked.text))


def _whatever_matches(asked: Asked, tried: Collection[str]) -> Iterator[Finding]:
    """Each layer must match it more closely than it must a question of its own sort."""
    if RecordKind.TASK in tried and not asked.period:
        yield work.from_unfinished(asked, "")
    yield layers.from_profile(asked, "")
    if not {"code", "memory"}.intersection(tried):
        yield project.from_memories(asked) if _is_about_the_user(asked, tried) else project.from_project(asked, "")
    yield records.by_words(asked, records.LIKELY)
    yield project.from_what_was_said(asked, "")
