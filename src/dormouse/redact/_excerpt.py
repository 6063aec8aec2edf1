"""The head and tail of a long text, cut only after redaction."""

from dormouse.redact._blocks import remove_blocks
from dormouse.redact._redact import redact
from dormouse.redact._scan import PRIVATE, REDACTED

_MARGIN = 16_384  # How much more is redacted at each end than can be kept.
_GUARD = 4_096  # Near a window's edge a value may be parted from its label. No finder reaches this far.
_NOTE_LENGTH = 40


def excerpt(text: str, limit: int) -> str:
    """The redacted text in about `limit` characters at most: its head, a note of what was cut, and its tail."""
    text = remove_blocks(text)
    share = max(0, limit - _NOTE_LENGTH) // 2
    window = share + _MARGIN
    if len(text) > 2 * window:
        head, tail = _redact_ends(text, window)
    else:
        head = tail = text = redact(text)
        if len(text) <= limit:
            return text
    head, tail = _keep_head(head, share), _keep_tail(tail, share)
    note = f"[... {len(text) - len(head) - len(tail):,} characters cut ...]"
    return "\n".join(part for part in (head, note, tail) if part)


def _redact_ends(text: str, window: int) -> tuple[str, str]:
    """Both ends, redacted as one text so that a value labelled in one is removed from the other."""
    head, tail = text[:window], _last_window(text, window)
    whole = redact(f"{head}\n{tail}")
    if len(head) + len(tail) - len(whole) < _MARGIN - _GUARD:
        return whole, whole
    # So much was removed that the seam could be kept. Trust only what does not depend on where the seam lies.
    narrow = redact(f"{head[:-_GUARD]}\0\n\0{tail[_GUARD:]}")
    return _shared_start(whole, narrow), _shared_start(whole[::-1], narrow[::-1])[::-1]


def _last_window(text: str, window: int) -> str:
    """The text's end. If that is all one word, the word's start comes too, since a label would stand there."""
    start = len(text) - window
    word = max(text.rfind(space, 0, start + _GUARD) for space in " \n") + 1
    if word >= start:
        return text[start:]
    reach = _GUARD // 8
    return text[max(0, word - reach) : min(start, word + reach)] + text[start:]


def _shared_start(one: str, other: str) -> str:
    length = next((index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(other))
    return one[:length]


def _keep_head(text: str, share: int) -> str:
    if len(text) <= share:
        return text
    line_end = text.rfind("\n", share // 2, share + 1)
    return text[: line_end if line_end >= 0 else _marker_around(text, share)[0]]


def _keep_tail(text: str, share: int) -> str:
    if len(text) <= share:
        return text
    start = len(text) - share
    line_end = text.find("\n", start - 1, start + share // 2)
    return text[line_end + 1 if line_end >= 0 else _marker_around(text, start)[1] :]


def _marker_around(text: str, position: int) -> tuple[int, int]:
    """The bounds of the marker that a cut here would split, or else the position twice."""
    for marker in (REDACTED, PRIVATE):
        start = text.find(marker, max(0, position - len(marker) + 1), position + len(marker) - 1)
        if start >= 0:
            return start, start + len(marker)
    return position, position
