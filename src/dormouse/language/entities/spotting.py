"""Finding what may be a name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dormouse.language.entities.known import Known
from dormouse.language.entities.lexicon import (
    famous,
    famous_names,
    is_english,
    is_given_name,
    is_nameless,
    is_ordinary,
    word_list,
)
from dormouse.language.entities.lines import Line
from dormouse.language.entities.nouns import head_type
from dormouse.language.entities.types import MEETING, ORGANISATION
from dormouse.language.words import FUNCTION_WORDS

_LONGEST_NAME = 5  # Words.
_SYLLABLE = r"(?:(?:ch|sh|[bdghjkmsy])[wy]?(?:ae|eo|eu|oo|ee|[aeiou])|eu)(?:ng|[klmn])?"  # As in "Ji-ho".
_WORD = re.compile(
    rf"(?<![\w@#$.-])(?:[A-Z][a-z]{{1,4}}-{_SYLLABLE}\b|[^\W\d_](?:\w|[.&](?=\w)|-(?=[^\Wa-z])|['’](?=[^\Wa-z]))*+[+#]*)"
)
_JOINT = re.compile(r" (?:(?:&|van|von|de|da|di|del|der|den|dos|du|la|le|bin|al|el|ter) ){0,2}(?:al-|el-|d['’])?")
_CODED = re.compile(
    r"(?:[A-Z]{1,6}|[A-Z][a-z])-?\d.*|.*_.*|.*\.[a-z]{1,4}(?<!\.js)(?<!\.io)(?<!\.ai)"
    r"|.\+?|[A-Z](?:\.[A-Z])+|[a-z]{2}.*|.*(?:Error|Exception)"
)
_HANDLE = re.compile(r"(?<![\w`/.*])@[^\W\d_](?:[\w.-]{0,38}\w)?(?![\w/(]|[.-]\w)")
_HASH = re.compile(r"[\da-f]{7,}|[a-z]{1,2}(?:\d.*)?")
_IN_BACKTICKS = re.compile(r"(?<=`)[a-z][a-z\d]*(?:-[a-z\d]+)*(?=[`¤])")
_LOWER_CASE = re.compile(r"(?<![\w@#$./-])[a-z][a-z\d]{2,}(?:-[a-z\d]+)*(?![\w/(]|[.-]\w)")
_TAKES_A_NAME = re.compile(
    r"\b(?:us(?:e[sd]?|ing)|(?:install|adopt)(?:s|ed|ing)?|upgrad(?:e[sd]?|ing)|(?:depends?|runs?) on|built (?:on|with)"
    r"|(?:switch|migrat|mov)\w+ (?:to|from|off)|replac\w+(?: \S+ with)?|instead of|written in|called|set up"
    r"|owns|maintains|needs|requires|ask|ping|cc|thanks to|(?:talk(?:ed)?|spoke|pair(?:ed)?) (?:to|with)"
    r"|tr(?:y|ied)|pin(?:ned)?|bump(?:ed)?|chose|picked) `?",
    re.IGNORECASE,
)
_ACTS = re.compile(
    r" (?:uses|(?:depends|relies|runs) on|replace[sd]|caused|is (?:written|built|owned)|v?\d+\.\d"
    r"|said|says|thinks|wants|asked|owns|fixed|instead of)"
)
_LIST_GOES_ON = re.compile(r"`?(?:,? (?:and|or|\+)|,) `?")
_SERVICE = re.compile(
    r"(?<![\w./-])(?!(?:self|per|multi|cross|inter|non|in|single|micro|full|same)-)(?:[a-z]+-){1,3}"
    r"(?:service|svc|api|worker|gateway|app|web|ui|sdk|cli)(?![\w/-]|\.\w)"
)
_IS_A_SUBJECT = re.compile(
    r" (?:(?:is|was|has|had|will|can|does|did|now|also|still)\b"
    r"|[a-z]+(?:[^su]s|ed) (?:[A-Z]|(?:the|an?|on|to|in|up|it|its|everything|all)\b))"
)
_HAS_A_VERB = re.compile(
    r",? (?:[a-z]+(?:[^su]s|ed)|is|are|w(?:as|ere|ill|ent|ant)|ha[dsv]e?|can(?:not)?|sent|won|said)\b"
)
_IS_A_VERB = re.compile(r" (?:the|an?|it|we|you|this|these|all|be|need|do|not|sure|ahead)\b")
_OPENING = re.compile(r"(?:^|[:;|(\[—–→>\"“]|(?:^|\s)-)[\s\"“'‘*¤]*$")


@dataclass(frozen=True, slots=True)
class Spot:
    line: Line
    start: int  # In the line.
    end: int
    is_sure: bool  # That it is a name. One that is not must show its type to be kept.

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    @property
    def span(self) -> tuple[int, int]:
        """In the passage."""
        return self.line.start + self.start, self.line.start + self.end

    @property
    def before(self) -> str:
        return self.line.text[max(0, self.start - 80) : self.start].removesuffix("`")

    @property
    def after(self) -> str:
        return self.line.text[self.end : self.end + 80].removeprefix("`")

    @property
    def is_code(self) -> bool:
        return self.line.text[: self.start].count("`") % 2 == 1


def spot(lines: list[Line], known: Known) -> list[Spot]:
    """In the order of the text. What is a name in one place is then looked for in all."""
    first = [_apart(_spots(line, known)) for line in lines]
    if not any(first):
        return []
    names = [found.text for spots in first for found in spots if found.is_sure]
    parts = [part for name in names if " " in name for part in name.split() if part[0].isupper() and len(part) > 1]
    seen = Known(dict.fromkeys((*parts, *names), ""))
    return [found for line, spots in zip(lines, first, strict=True) for found in _apart([*spots, *_again(line, seen)])]


def _spots(line: Line, known: Known) -> Iterator[Spot]:
    listed = [*_listed(line, known), *_listed(line, famous_names())]
    yield from listed
    for words in _runs(line):
        yield from _named_by_capitals(line, words, listed)
    text = line.plain
    if "@" in text:
        yield from (Spot(line, *handle.span(), False) for handle in _HANDLE.finditer(text))
    if "`" in text:
        quoted = (Spot(line, *word.span(), False) for word in _IN_BACKTICKS.finditer(text))
        yield from (found for found in quoted if found.is_code and _may_be_a_program(found.text))
    if "-" in text:
        yield from (Spot(line, *service.span(), False) for service in _SERVICE.finditer(text))
    yield from _in_lower_case(line)


def _in_lower_case(line: Line) -> Iterator[Spot]:
    """A word that is not English, where a name would stand."""
    starts = {cue.end() for cue in _TAKES_A_NAME.finditer(line.plain)} | ({0} if line.label or line.is_key else set())
    for word in _LOWER_CASE.finditer(line.plain):
        is_placed = word.start() in starts or is_given_name(word[0]) or _ACTS.match(line.plain, word.end())
        if is_placed and _may_be_a_program(word[0]) and not is_ordinary(word[0]):
            yield Spot(line, *word.span(), False)
        if (is_placed or famous(word[0])) and (joint := _LIST_GOES_ON.match(line.plain, word.end())):
            starts.add(joint.end())


def _may_be_a_program(word: str) -> bool:
    return ("-" in word or not is_ordinary(word)) and not _HASH.fullmatch(word)


def _listed(line: Line, names: Known) -> Iterator[Spot]:
    """A name that is also a word counts only where it is written as a name."""
    for start, end, name in names.find(line.plain):
        found = Spot(line, start, end, True)
        if "-" in line.plain[end : end + 1] and found.text.islower():
            continue
        stands_out = not found.text.islower() and not _opens(line, start)
        if len(name) == 1 and (found.text.islower() or _is_a_letter(found)):
            continue
        if stands_out or not all(map(is_english, name.split())):
            yield found
        elif found.is_code:
            yield Spot(line, start, end, names is not famous_names())
        elif not found.text.islower() and found.text.lower() not in FUNCTION_WORDS:
            yield Spot(line, start, end, " " in name or not found.text.istitle() or _is_a_subject(found))


def _is_a_letter(found: Spot) -> bool:
    """As in "Plan C" and "A, B and C"."""
    return bool(re.search(r"(?:[A-Z][a-z]+|\b[A-Z],?(?: and| or)?) $", found.before) or found.after[:1] in (":", "&"))


def _again(line: Line, seen: Known) -> Iterator[Spot]:
    for start, end, name in seen.find(line.plain):
        text = line.text[start:end]
        is_capitalised = text == name and not text.islower() and not _IS_A_VERB.match(line.text, end)
        if is_capitalised or not all(map(is_ordinary, name.split())):
            yield Spot(line, start, end, False)


def _runs(line: Line) -> Iterator[list[re.Match[str]]]:
    """Words with capitals that stand side by side."""
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(line.plain):
        text = word[0]
        if text.islower() or text == text.upper() == text.lower():
            continue
        is_initial = len(text) == 1 and bool(run) and line.plain.startswith(".", word.end())
        is_given = text.lower() in word_list("given") and (text.lower() == "will" or text.istitle())
        is_grammar = text.lower() in FUNCTION_WORDS and not is_given
        if not is_initial and (is_grammar or _CODED.fullmatch(text) or _parts_names(text, bool(run))):
            continue
        if run and not _joins(run[-1][0], line.plain[run[-1].end() : word.start()], text):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _joins(word: str, gap: str, following: str) -> bool:
    if gap == " of ":
        return head_type(word) is not None
    if gap in ("'s ", "’s "):
        return head_type(following) == ORGANISATION
    return bool(_JOINT.fullmatch(gap))


def _parts_names(word: str, goes_on: bool) -> bool:
    """A job title or an abbreviation stands between names. A place or a month can be part of one."""
    return is_nameless(word) and not any(word.lower() in word_list(name) for name in ("places", "calendar"))


def _named_by_capitals(line: Line, words: list[re.Match[str]], listed: list[Spot]) -> Iterator[Spot]:
    if _is_title_case(line):
        yield from _in_a_title(line, words)
        return
    is_opening = _opens(line, words[0].start())
    if is_opening and len(words) > 1 and _is_only_an_opening(words, line):
        words, is_opening = words[1:], False
    while (
        words and words[-1][0].lower() in word_list("calendar") and not (len(words) == 1 and is_given_name(words[0][0]))
    ):
        words = words[:-1]
    if (
        not words
        or len(words) > _LONGEST_NAME
        or all(is_nameless(word[0]) and not is_given_name(word[0]) for word in words)
    ):
        return
    found = Spot(line, words[0].start(), words[-1].end(), False)
    if found.is_code:
        return
    inside = [other for other in listed if found.start <= other.start and other.end <= found.end]
    if len(inside) > 1 and sum(len(other.text) + 1 for other in inside) > len(found.text) and not _is_vendor(inside[0]):
        return
    is_plain = all(is_ordinary(word[0]) for word in words)
    if len(words) > 1 or not is_opening:
        yield Spot(line, found.start, found.end, not found.text.rstrip("s").isupper())
    elif not is_plain or line.label or is_given_name(found.text):
        yield Spot(line, found.start, found.end, not (is_plain or found.text.isupper()) and _is_a_subject(found))


def _in_a_title(line: Line, words: list[re.Match[str]]) -> Iterator[Spot]:
    """Where every word has a capital, only those that are not English stand out."""
    if len(words) > 1 and (head_type(words[-1][0]) == MEETING or words[0][0] in ("Project", "Operation")):
        yield Spot(line, words[0].start(), words[-1].end(), False)
    yield from (Spot(line, *word.span(), False) for word in words if not is_ordinary(word[0]))


def _is_only_an_opening(words: list[re.Match[str]], line: Line) -> bool:
    """As "Ask" in "Ask Priya", but not "Project" in "Project Atlas" or "Blue" in "Blue Harbour Bank"."""
    first, second = words[0][0], words[1][0]
    if first.lower() in word_list("openers"):
        return True
    if is_given_name(first) or first.lower() in ("project", "operation", "team") or not is_ordinary(first):
        return False
    if famous(second) or is_given_name(second):
        return True
    is_an_entry = bool(line.label) and words[-1].end() - words[0].start() == len(line.text)
    if is_an_entry or head_type(words[-1][0]) or _HAS_A_VERB.match(line.plain, words[-1].end()):
        return first.endswith(("ed", "ing", "ly"))
    return is_english(first) and (not is_ordinary(second) or first.endswith(("ed", "ing", "ly")))


def _is_a_subject(found: Spot) -> bool:
    return bool(_IS_A_SUBJECT.match(found.after))


def _is_vendor(found: Spot) -> bool:
    return (entry := famous(found.text)) is not None and "Organisation" in entry.types


def _is_title_case(line: Line) -> bool:
    return (line.text.isupper() and " " in line.text) or (line.is_heading and not re.search(r"\b[a-z]{4}", line.text))


def _opens(line: Line, start: int) -> bool:
    return _is_title_case(line) or bool(_OPENING.search(line.plain, max(0, start - 12), start)) or start == 0


def _apart(spots: Iterable[Spot]) -> list[Spot]:
    """Of those that overlap, the first, and of those the longest and the surest."""
    kept: list[Spot] = []
    for found in sorted(spots, key=lambda found: (found.start, -found.end, not found.is_sure)):
        if not kept or found.start >= kept[-1].end:
            kept.append(found)
    return kept
