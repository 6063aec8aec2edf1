"""A file's symbols as they are searched for: short, without secrets, and without what the user has erased."""

import re

from dormouse.model.code import CONFIG, FUNCTION, METHOD, Definition, Description, SourceFile, Standing
from dormouse.redact import needing_redaction, redact
from dormouse.text.erasure import unburied
from dormouse.text.symbols import with_terms
from dormouse.text.words import shorten, storable

_LONGEST_SIGNATURE, _LONGEST_SUMMARY = 160, 320
_ASIDE = re.compile(
    r"(?:^|/)_*(?:tests?|test-d|testdata|specs?|e2e|fixtures?|mocks|examples|benchmarks?|vendor|third_party|dist)_*/"
    r"|(?:^|/)(?:test_|conftest\.)|[._-](?:test|spec|pb2?|generated)\.\w+$|Tests?[./]"
)
_EXAMPLE = re.compile(r"(?ms)```.*?(?:```|\Z)|^\s*(?:>>>|@example|\.\. \w+::).*?(?:\n\s*\n|\Z)")
_MARKUP = re.compile(r"</?(?:summary|remarks|para|p|param|returns|c|code)\b[^>\n]*>|:\w+:(?=`)|\*\*")


def describe(file: SourceFile, project: str, tombstones: frozenset[str]) -> dict[Definition, Description]:
    """Of overloads, only the best documented. A function within another is a detail of that one."""
    definitions = [each for each in file.outline.definitions if each.type != CONFIG]
    functions = {each.name for each in definitions if each.type in (FUNCTION, METHOD)}
    outer = (each for each in definitions if each.parent not in functions)
    chosen = {each.name: each for each in sorted(outer, key=lambda each: len(each.documentation))}.values()
    suspects = needing_redaction([text for each in chosen for text in (each.signature, each.documentation)])

    def clean(text: str) -> str:
        return unburied(storable(redact(text) if text in suspects else text), project, tombstones)

    def description(each: Definition) -> Description:
        signature = shorten(clean(each.signature), _LONGEST_SIGNATURE).removesuffix("=>").rstrip(": ")
        summary = shorten(_MARKUP.sub("", _EXAMPLE.sub("", clean(each.documentation))), _LONGEST_SUMMARY)
        standing = Standing.ASIDE if stands_aside else _standing(each)
        return with_terms(Description(file.path, each.name, each.type, each.lines, signature, summary, "", standing))

    stands_aside = is_aside(file.path)
    return {each: description(each) for each in chosen}


def is_aside(path: str) -> bool:
    """Whether it is a test, an example, or code that was vendored or generated."""
    return bool(_ASIDE.search(path))


def _standing(definition: Definition) -> Standing:
    is_private = any(part.startswith(("_", "#")) for part in definition.name.split("."))
    is_shown = bool(definition.documentation.strip()) or not definition.parent
    return Standing.MAIN if is_shown and not is_private else Standing.DETAIL
