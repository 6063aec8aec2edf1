"""The steps of redaction: remove whole blocks, find values, find their repeats, and replace them."""

from dormouse.lean.hints import Sequence
from dormouse.redact._blocks import may_hold_blocks, remove_blocks
from dormouse.redact._scan import REDACTED, Span, Text
from dormouse.redact._screen import finder, suspects, suspects_of_each
from dormouse.redact._triggers import RANDOM

_SHORTEST_KEY = 16

# Replacing a value changes what stands around its neighbours, so the text is read again until it settles. That takes
# two passes; the cap keeps the time linear on a text built not to settle.
_MOST_PASSES = 6


def redact(text: str) -> str:
    """Replace each secret's value with `[redacted]`, and each `<private>` span with `[private]`."""
    for _ in range(_MOST_PASSES):
        before, text = text, remove_blocks(text)
        if finders := suspects(text):
            text = _remove_values(text, finders)
        if text == before:
            break
    return text


def redact_name(name: str) -> str:
    """For an id or a name, which may look random without being secret."""
    if len(name) < _SHORTEST_KEY and " " not in name and "=" not in name:
        return remove_blocks(name)
    name = remove_blocks(name)
    return _remove_values(name, suspects(name) - {RANDOM})


def needing_redaction(texts: Sequence[str]) -> set[str]:
    """The few of many texts that `redact` may change."""
    found = {text for text, finders in suspects_of_each(texts).items() if _spans(text, finders)}
    if may_hold_blocks("\n".join(texts)):
        found.update(filter(may_hold_blocks, texts))
    return found


def _spans(raw: str, finders: set[str]) -> set[Span]:
    text = Text(raw)
    return {span for name in finders for span in finder(name)(text)}


def _remove_values(raw: str, finders: set[str]) -> str:
    spans = _spans(raw, finders)
    return _replace(raw, spans) if spans else raw


def _replace(text: str, spans: set[Span]) -> str:
    from dormouse.redact._repeats import find_repeats
    from dormouse.redact._values import LONGEST_WORD, end_of_word

    repeats = find_repeats(text, {text[start:end] for start, end in spans})
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans.union(repeats)):
        if end <= done:
            continue
        if start > done or not parts:
            parts += text[done:start], REDACTED
        # Finders read only so far into a word, so one of just that length may go on.
        done = end_of_word(text, end) if end - start == LONGEST_WORD else end
    return "".join([*parts, text[done:]])
