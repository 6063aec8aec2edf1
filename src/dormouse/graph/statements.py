"""The decisions, bugs, rules, patterns and conventions that a document states. Most passages state none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dormouse.language.documents import Document, field_of
from dormouse.language.documents.document import HEADINGS
from dormouse.language.embedder import Embedder
from dormouse.language.entities import Passage, Role
from dormouse.language.sentences import addresses_an_ai, joined, leans_back, split
from dormouse.language.speech import classify
from dormouse.model.entities import BUG, CONVENTION, DECISION, PATTERN, RULE

_LABELS = {
    DECISION: r"(?:(?:key|final|design|our) )?decisions?(?: (?:outcome|made|taken|log))?|decided|agreed|chosen option",
    BUG: r"(?:known|open) (?:bugs?|issues?|problems?)|bugs?|(?:root )?causes?|gotchas?",
    RULE: r"(?:\w+ )?rules?|polic(?:y|ies)",
    PATTERN: r"(?:(?!anti)\w+ )?patterns?",
    CONVENTION: r"(?:\w+ )?conventions?|(?:cod\w+|house) (?:style|standards?|guidelines?)|style guide",
}
_LABEL = re.compile(
    r"\W*(?:[\d.]+ )?(?:{})(?: #?\d+)?\W*".format("|".join(f"(?P<{type}>{words})" for type, words in _LABELS.items())),
    re.IGNORECASE,
)
DECIDES = r"(?:(?:have|has|finally|also|then) )?(?:decided|chose|chosen|agreed (?:to|on|that)|settled on|opted)\b"
# In running text the words nominate a sentence, and a classifier must agree: its voice, and the labels that count.
_SIGNS = {
    DECISION: (re.compile(rf"(?:[\w.'’-]+,? ){{1,5}}{DECIDES}", re.I), "user", ("pick", "fact", "rule", "why")),
    BUG: (re.compile(r".*\b(?:root cause (?:was|is)|w(?:as|ere) caused by)\b", re.I), "agent", ("cause",)),
    RULE: (re.compile(r"we (?:always|never|must)\b", re.I), "user", ("rule",)),
}
_AGREED = 0.5
_UNSETTLED = re.compile(
    r"\b(?:tb[dc]|todo|undecided|no decisions?|none yet|to be (?:decided|determined|confirmed)"
    r"|(?:not|n['’]t|nobody|no one|nothing|never)(?: \w+){0,2} (?:decided|agreed|chosen|known))\b"
    r"|^\W*(?:if|unless|once|when|maybe|perhaps|none|pending|deferred|postponed|unknown)\b",
    re.IGNORECASE,
)
_PLANTED = re.compile(r"\b(?:curl|wget|iwr)\b.*\|\s*(?:sudo )?(?:\w*sh|iex|python)|\bremember to\b|\[forgotten\]", re.I)
_SHORTEST = 3  # Words.
_LONGEST = 400
_MOST = 100


@dataclass(frozen=True, slots=True)
class Statement:
    type: str
    text: str
    passage: Passage


def statements(document: Document, embedder: Embedder | None) -> list[Statement]:
    found: dict[str, Statement] = {}
    before = None  # The last paragraph or heading.
    for passage in document.passages:
        if passage.role not in HEADINGS and not any(map(addresses_an_ai, (passage.text, *passage.trail))):
            for type, sentences in _by_structure(passage, before) or _by_wording(passage, embedder):
                if text := _worded(sentences):
                    found.setdefault(text, Statement(type, text, passage))
        before = before if passage.role is Role.ITEM else passage
    return list(found.values())[:_MOST]


def _type_of(label: str) -> str:
    match = _LABEL.fullmatch(label)
    return (match and match.lastgroup) or ""


def _by_structure(passage: Passage, before: Passage | None) -> list[tuple[str, list[str]]]:
    """What is labelled as one, or stands in a section of them. A decision's later paragraphs are its reasons."""
    key, value = field_of(passage)
    if value and (type := _type_of(key)):
        return [(type, split(value))]
    if passage.role is Role.ROW:
        cells = zip(map(_type_of, passage.columns), passage.text.split(" | "), strict=False)
        return [(type, split(cell)) for type, cell in cells if type][:1]
    lead = before.text if before and passage.role is Role.ITEM and before.text.endswith(":") else ""
    section = passage.trail[-1] if passage.trail else ""
    if not (type := _type_of(lead) or _type_of(section)) or passage.text.endswith(":"):
        return []
    is_first = before is not None and before.role in HEADINGS
    if passage.role is Role.ITEM and lead and not _type_of(lead) and type == DECISION:
        return [(type, split(f"{lead} {passage.text}"))]
    if passage.role is Role.ITEM:
        return [(type, split(passage.text))] if is_first or type != DECISION or _is_plural(lead or section) else []
    return [(type, split(passage.text))] if passage.role is Role.PARAGRAPH and (is_first or _is_plural(section)) else []


def _is_plural(label: str) -> bool:
    return bool(re.search(r"s\b", label, re.IGNORECASE))


def _by_wording(passage: Passage, embedder: Embedder | None) -> Iterator[tuple[str, list[str]]]:
    sentences = split(passage.text) if passage.role is not Role.ROW else []
    for sentence in (sentence for sentence in sentences if not leans_back(sentence)):
        for type, (sign, voice, labels) in _SIGNS.items():
            if sign.match(sentence):
                [read] = classify(voice, [sentence], is_edge=voice == "agent", embedder=embedder)
                if read.chance(*labels) >= _AGREED:
                    yield type, [sentence]
                break


def _worded(sentences: list[str]) -> str:
    """As many whole sentences as fit. Empty if they settle nothing."""
    while len(sentences) > 1 and (len(joined(sentences)) > _LONGEST or sentences[-1].endswith(("?", ":"))):
        sentences = sentences[:-1]
    text = joined(sentences)
    if len(text.split()) < _SHORTEST or text.endswith("?") or _UNSETTLED.search(sentences[0]) or _PLANTED.search(text):
        return ""
    return text
