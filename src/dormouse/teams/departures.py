"""What may leave the machine, and the check that it passes first. What arrives passes a check too."""

import os
import re
from dataclasses import replace

from dormouse.librarian.checks import checked_check
from dormouse.model.errors import InputError
from dormouse.model.memory import EPISODES, MAX_TEXT, PUBLIC, TEAM, Kind, Memory
from dormouse.model.shares import CUES, FORGOTTEN, LIVE, RETRACTED, Shared
from dormouse.redact import redact
from dormouse.text.words import TERMINAL_CODE, shorten, storable

KINDS = tuple(kind for kind in Kind if kind not in EPISODES)
_MOST_CUES, _LONGEST_CUE = 8, 500
_LAST_SECOND = 32_503_680_000
_PERSONAL = {
    "an e-mail address": r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?!example\.)"
    r"(?:[a-z][\w-]{0,62}\.){1,6}[a-z]{2,24}\b(?![:/])",
    "a phone number": r"(?<![\w.+-])(?:\+\d{1,3}(?:[ .-]?\(?\d\)?){7,12}"
    r"|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}|0\d{2,4} \d{3,4} ?\d{3,4})(?![\w-])",
    "a national id": r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])",
    "a bank account": r"\b(?-i:[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?)\b",
    "a path in someone's home": r"(?<![\w.~}-])(?:/home/|(?-i:/Users/))[\w.-]+|(?<![\w.~-])/root/"
    r"|\b[a-z]:[\\/]+Users[\\/]+\w",
    "a private span": r"\[private\]",
}
# Terminal codes, controls and Unicode's tags: an agent would read them, and the reviewer of a pull request would not.
_UNSEEN = re.compile(TERMINAL_CODE.pattern + r"|[\x01-\x08\x0e-\x1f\x7f\u202a-\u202e\U000e0000-\U000e007f]")


def outgoing(memory: Memory, id: str) -> Shared:
    """Its words and its cues. Its evidence and the prompts that led to it stay, and its checks go only to remind."""
    own = replace(memory.cues, checks=tuple(check for check in memory.cues.checks if not _found(check)))
    cues = {name: list(values) for name in CUES if (values := getattr(own, name))}
    return Shared(
        id, text=memory.text, kind=memory.kind.value, sensitivity=memory.sensitivity, since=memory.since, cues=cues
    )


def objection(memory: Memory) -> str:
    """Why it cannot be shared, if it cannot."""
    if memory.is_in_profile:
        return "it is part of your profile"
    if memory.kind in EPISODES:
        return "it is an account of a session"
    return finding(outgoing(memory, memory.id))


def finding(shared: Shared) -> str:
    """It names the sort of thing and where it is, and never repeats it."""
    parts = {"text": shared.text} | {name: "\n".join(values) for name, values in shared.cues.items()}
    return next((f"there is {what} in its {part}" for part, text in parts.items() if (what := _found(text))), "")


def checked(shared: Shared) -> Shared:
    """One from outside, which may be anything."""
    if not re.fullmatch(r"[\w-]{1,64}", shared.id, re.ASCII) or shared.state not in (LIVE, RETRACTED, FORGOTTEN):
        raise InputError("its id or its state is not valid")
    if shared.state != LIVE:
        return shared
    if shared.kind not in KINDS or shared.sensitivity not in (TEAM, PUBLIC):
        raise InputError(f"its kind must be one of {', '.join(KINDS)}, and its sensitivity team or public")
    shared = replace(shared, text=_UNSEEN.sub("", shared.text).replace("\xa0", " "))
    if not any(map(str.isalnum, shared.text)) or len(shared.text) > MAX_TEXT or not 0 <= shared.since < _LAST_SECOND:
        raise InputError(f"it needs a date, and a text of at most {MAX_TEXT:,} characters")
    cues = {name: _cues(name, shared.cues[name]) for name in CUES if name in shared.cues}
    return replace(shared, text=storable(shared.text).strip(), cues=cues, author=shorten(storable(shared.author), 80))


def _cues(name: str, values: list[str]) -> list[str]:
    """A path that leads out of the project would have hooks look there."""
    kept = [redact(storable(value)) for value in values[:_MOST_CUES] if 0 < len(value.strip()) <= _LONGEST_CUE]
    if name == "checks":
        return [value for value in kept if _is_check(value)]
    is_path = name in ("files", "anchors", "paths")
    return [value for value in kept if not (is_path and re.search(r"^[/\\~]|^\w:|(?:^|[/\\])\.\.(?:[/\\]|$)", value))]


def _is_check(text: str) -> bool:
    try:
        return bool(checked_check(text))
    except InputError:
        return False


def _found(text: str) -> str:
    home = os.path.expanduser("~")
    if redact(text) != text:
        return "a secret"
    if len(home) > 5 and os.path.normcase(home + os.sep) in os.path.normcase(text):
        return "a path in your home"
    return next((what for what, pattern in _PERSONAL.items() if re.search(pattern, text, re.IGNORECASE)), "")
