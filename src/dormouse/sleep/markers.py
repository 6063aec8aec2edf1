"""Words by which a speaker says outright how long something holds. They overrule the classifier."""

import re

from dormouse.language.speech import Sentence
from dormouse.language.stance import is_negative

_FOR_ONE_OCCASION = re.compile(
    r"\b(?:this once|just once|this (?:one )?time|for now|for the moment|(?:just|only) (?:for )?(?:today|this)"
    r"|for (?:today|this (?:one|task|session|run|commit|pr|change|fix))|today only|temporarily|one[- ]off)\b",
    re.IGNORECASE,
)
_FOR_GOOD = re.compile(r"\b(?:from now on|going forward|in (?:the )?future|not (?:just|only))\b", re.IGNORECASE)
_DECLARED = re.compile(
    r"(?:(?:^\W*|, so )"
    r"(?:(?:no|please|and|also|but|ok|remember|important|note|rule|to|that|we|you|should|must)\W+){0,3}"
    r"(?:always|never(?! mind| heard| seen| thought)|(?:do not|don['’]?t) ever)"
    r" (?!\w+(?:[^s]s|[^e]ed|\w\wing)\b|been|had|got|did)\w)"
    r"|\bfrom now on\b|\bgoing forward\b|^\W*I prefer\b|\b(?:is|are) off[- ]limits\b",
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
_POLITE_REQUEST = re.compile(r"\W*(?:please |and )?(?:can|could|would|will) you\b", re.IGNORECASE)
_FORBIDDEN = re.compile(r"\b(?:banned|forbidden|not allowed|never|off[- ]limits|a no)\b", re.IGNORECASE)


def as_declared(sentence: Sentence) -> Sentence:
    """A sentence that says outright what it is needs no guessing."""
    is_question = sentence.text.endswith("?") and not _POLITE_REQUEST.match(sentence.text)
    for declared, pattern in _DECLARATIONS.items():
        if sentence.odds.get(declared, 1) < 0.9 and pattern.search(sentence.text) and not is_question:
            odds = {label: 0.1 * chance + 0.9 * (label == declared) for label, chance in sentence.odds.items()}
            return Sentence(sentence.text, odds)
    return sentence


def is_for_one_occasion(sentence: Sentence) -> bool:
    """Leave to get past a check is never taken as standing, unless the user says outright that it is."""
    leave = BYPASS.search(sentence.text)
    if leave and not (is_negative(sentence.text[: leave.start()]) or _DECLARED.search(sentence.text)):
        return not _FORBIDDEN.search(sentence.text[leave.end() :])
    least = max(0.3, sentence.chance("rule", "fact", "pick"))
    return is_marked_as_one_off(sentence.text) or sentence.chance("once") > least


def is_marked_as_one_off(text: str) -> bool:
    return bool(_FOR_ONE_OCCASION.search(text)) and not _FOR_GOOD.search(text)
