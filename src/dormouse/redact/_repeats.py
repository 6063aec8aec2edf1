"""The other places where a value stands, once it is known to be a secret."""

from dormouse.redact._scan import Span, word_set

_SHORTEST = 4
_LONGEST = 512
_MOST_LENGTHS = 16  # Lengths tried at one position. It bounds the work when many values start alike.

# Stock passwords. Removing every "postgres" from a compose file would hide nothing and ruin it.
_STOCK = word_set(
    "admin default demo example guest local mongo mysql pass passwd password postgres private rabbitmq redacted redis "
    "root secret test testing token user"
)


def find_repeats(text: str, values: set[str]) -> list[Span]:
    values = values | {value.rstrip("!") for value in values}  # The mark may have been the sentence's.
    values = {value for value in values if _SHORTEST <= len(value) <= _LONGEST and value.lower() not in _STOCK}
    if not values:
        return []
    lengths = _lengths_by_opening(values)
    spans = []
    done = 0
    for start in range(len(text)):
        for length in lengths.get(text[start : start + _SHORTEST], ()):
            end = start + length
            if done < end <= len(text) and text[start:end] in values and _stands_apart(text, start, end):
                spans.append((start, end))
                done = end
    return spans


def _lengths_by_opening(values: set[str]) -> dict[str, list[int]]:
    lengths: dict[str, set[int]] = {}
    for value in values:
        lengths.setdefault(value[:_SHORTEST], set()).add(len(value))
    return {opening: sorted(found)[:_MOST_LENGTHS] for opening, found in lengths.items()}


def _stands_apart(text: str, start: int, end: int) -> bool:
    """A short word or number turns up inside others by chance. Anything more distinctive does not."""
    value = text[start:end]
    if len(value) >= (9 if value.isalpha() or value.isdigit() else 6):
        return True
    return not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()
