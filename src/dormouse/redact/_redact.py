"""The steps of redaction: remove whole blocks, find values, find their repeats, and replace them."""

from __future__ import annotations

from dormouse.redact import _assignments, _commands, _http, _prose, _random, _vendors
from dormouse.redact._blocks import remove_blocks
from dormouse.redact._repeats import find_repeats
from dormouse.redact._scan import REDACTED, Span, Text
from dormouse.redact._values import LONGEST_WORD, end_of_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    Finder = Callable[[Text], Iterable[Span]]

_LABELLED = (_vendors.find, _http.find, _assignments.find, _commands.find, _prose.find)
_FINDERS = (*_LABELLED, _random.find)
_SHORTEST_KEY = 16

# Replacing a value changes what stands around its neighbours, so the text is read again until it settles. That takes
# two passes; the cap keeps the time linear on a text built not to settle.
_MOST_PASSES = 6


def redact(text: str) -> str:
    """Replace each secret's value with `[redacted]`, and each `<private>` span with `[private]`."""
    for _ in range(_MOST_PASSES):
        before, text = text, _remove_values(remove_blocks(text))
        if text == before:
            break
    return text


def redact_name(name: str) -> str:
    """For an id or a name, which may look random without being secret."""
    if len(name) < _SHORTEST_KEY and " " not in name and "=" not in name:
        return remove_blocks(name)
    return _remove_values(remove_blocks(name), _LABELLED)


def _remove_values(raw: str, finders: tuple[Finder, ...] = _FINDERS) -> str:
    text = Text(raw)
    spans = {span for find in finders for span in find(text)}
    spans.update(find_repeats(raw, {raw[start:end] for start, end in spans}))
    return _replace(raw, sorted(spans))


def _replace(text: str, spans: list[Span]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in spans:
        if end <= done:
            continue
        if start > done or not parts:
            parts += text[done:start], REDACTED
        # Finders read only so far into a word, so one of just that length may go on.
        done = end_of_word(text, end) if end - start == LONGEST_WORD else end
    return "".join([*parts, text[done:]])
