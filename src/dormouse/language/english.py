"""Whether text is in English, the only language that the built-in model and the classifiers read."""

from dormouse.language.words import FUNCTION_WORDS
from dormouse.lean.caching import cache
from dormouse.lean.patterns import pattern
from dormouse.redact import everyday_words

# Names, paths and code are alike in every language.
_CODE = pattern(r"`[^`]*`|[!-~]*(?:[/\\_@=0-9]|[a-z]\.[a-z]|[a-z][A-Z])[!-~]*")
_WORD = pattern(r"[^\W\d_]+")
_READ = 600  # Characters.
_LAST_LATIN = "\u024f"
_START = 6  # Letters by which a word is known, whatever its ending.
_FEWEST_WORDS = 3


def is_english(text: str) -> bool:
    """What has too few words to tell counts as English."""
    words = _WORD.findall(_CODE.sub(" ", text[:_READ]))
    letters = "".join(words)
    if not letters.isascii() and sum(letter > _LAST_LATIN for letter in letters) > min(len(letters) / 8, 5):
        return False
    plain = [word.lower() for at, word in enumerate(words) if len(word) > 1 and (word.islower() or not at)]
    grammar = sum(len(word) > 2 and word in FUNCTION_WORDS for word in plain)
    if len(plain) < _FEWEST_WORDS or grammar > len(plain) / 4:
        return True
    unknown = sum(2 - word.isascii() for word in plain if not is_everyday(word))
    return unknown - 2 * grammar <= len(plain) / 2 + 0.5


def is_everyday(word: str) -> bool:
    forms = (word[:_START], *(word.removesuffix(ending) for ending in ("s", "d", "ed", "ing")))
    return not _known().isdisjoint(forms)


@cache
def _known() -> frozenset[str]:
    words = (*everyday_words(), *FUNCTION_WORDS)
    return frozenset(form for word in words for form in (word[:_START], word.removesuffix("s")))
