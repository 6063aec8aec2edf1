"""Telling what is stated from what is only asked, proposed or denied."""

import re

_HEDGE = re.compile(
    r"n['’]t\b|\b(?:not|never|no longer|no one|nobody|neither|nor|cannot|without|stopped|used to|previously|formerly"
    r"|could|might|should|would|may(?! \d)|maybe|perhaps|possibly|probably|if|whether|unless|let['’]?s|what about"
    r"|(?:propos|suggest|recommend|consider|evaluat|explor|hop|wonder|suspect|assum|reject|declin|refus|argu|den)"
    r"(?:e|es|s|ed|ing|ied|ies|als?|ions?|ations?)?"
    r"|thinks?|believes?|claims?|wants?|ideas?|options?|rumou?rs?|thinking|against|ruled out"
    r"|(?:want|plan|intend|aim|like|offer|need|tr)(?:s|ed|ned|ning|ing|y|ied|ies)? to)\b",
    re.IGNORECASE,
)
_WITHDRAWN = re.compile(r"[^,;]*\b(?:rejected|ruled out|turned down|untrue|false|only a proposal|undecided|would)\b")
_TO_DO = re.compile(r"[A-Z@]\w+(?: [A-Z]\w+)? to [a-z]")
_NEW_CLAUSE = re.compile(r";|, (?:but|so|and|because|although|while)\b| but | because ")
_OPEN_SECTION = re.compile(
    r"\b(?:alternatives?|options?|proposals?|proposed|ideas|questions|rejected|non-goals)\b", re.I
)


def is_stated(sentence: str, start: int, end: int) -> bool:
    """Whether the clause that holds this stretch is given as true."""
    opening = max((found.end() for found in _NEW_CLAUSE.finditer(sentence, 0, start)), default=0)
    is_asked = sentence.rstrip("\"'”’) ").endswith("?") or _TO_DO.match(sentence)
    return not (is_asked or _HEDGE.search(sentence, opening, end) or _WITHDRAWN.match(sentence, end))


def is_open(heading: str) -> bool:
    """Whether a heading or key says that what follows is not settled."""
    return bool(_OPEN_SECTION.search(heading))
