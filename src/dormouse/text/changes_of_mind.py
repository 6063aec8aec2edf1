"""Changes of mind within a conversation: which earlier words a later message overrules.

Only the words that gave way are struck out, and only where it is plain which they are. A change that cannot be placed
is still reported, so that it can be told after what it changes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise, takewhile

from dormouse.text.sentences import clauses
from dormouse.text.spans import Span
from dormouse.text.stance import is_negative, is_value, rival_tools, stance
from dormouse.text.words import content_terms

STRUCK = "[changed later]"
_MAKE_IT = r"make (?:it|that|them)(?! so\b)"
_SETTING_VERBS = "use|make|set|keep|cap|limit|go with"
# Signs of a change of mind: sure ones, and those that count only beside a value which they could change.
_SURELY_TURNING = re.compile(
    r"(?i)^\W*(?:(?:oh|ok(?:ay)?|hmm+|ah|um|and|but|so|no|wait|let['’]?s|I)\W+)*(?:actually|correction)\b"
    r"|\b(?:instead|after all|second thoughts?|on reflection|chang\w+ (?:my mind|of plans?)|I meant|I['’]d rather"
    r"|never ?mind"
    r"|(?:scratch|scrap|ignore|forget) (?:that|what I said)|switch(?: \w+)? to)\b"
)
_TURNING = re.compile(
    rf"{_SURELY_TURNING.pattern}|^\W*(?:(?:oh|hmm+|no)\W+)?(?:wait|sorry|oops|no)[,.!]|\btoo \w+[,;.]"
    rf"|\b(?:rather than|any ?more|no longer|{_MAKE_IT}|(?<!come )back to|(?:is|be) better"
    r"|(?:changed?|switch(?:ed)?|moved?|rename|bump|raise|lower|increase|reduce|drop|cut)\b[^.]{0,50} to)\b"
)
# With no such sign, a sentence must lay its value down.
_DIRECTING = re.compile(
    rf"(?i)^(?:please |now )?(?:{_SETTING_VERBS})\b"
    r"|\b(?:should|must|let['’]?s|now|is|want|decided)\b"
)
_REPLACING = re.compile(r"(?i)(?:\b(?:instead of|rather than|(?:don['’]?t|do not|stop) us(?:e|ing))|^not) (.+)")
_ALLOWING = re.compile(r"(?i)\b(?:you (?:can|may)|go ahead|feel free|fine|ok(?:ay)? to|after all|do)\b")
# With one of these two, a message may change its own words.
_CORRECTING = re.compile(r"(?i)\b(?:actually|wait|sorry|oops|I meant?|scratch that)\b")
_RESETTING = re.compile(rf"(?i)\b{_MAKE_IT}\b")
_SETTING = re.compile(r"(?i)\b(?:to|at|use|be) $")
_ASSIGNING = re.compile(rf"(?i)\b(?:{_SETTING_VERBS}|be|is|to|at)\b")
_FROM = re.compile(r"(?i)\bfrom (\S+) to\b")
# What was seen changes no request.
_OBSERVING = re.compile(
    r"(?i)\b(?:I (?:\w+ )?(?:see|get|got)|you \w+ed|we wanted|if you|seems?|shows|only has|took|there (?:is|are))\b"
)
# Free words give way only to a plain correction that points at them.
_REDOING = re.compile(r"(?i)^\W*(?:(?:oh|hmm+)\W+)?(?:no\W+)?(?:no|wait)[,.!]|\brename\b|\bchange (?:it|that) to\b")
_POINTING = re.compile(r"(?i)\b(?:it|them|that)\b")
_CHOOSING = re.compile(r"(?i)\b(?:use|switch|go with)\b")
_ADDING = re.compile(r"(?i)\b(?:also|as well|too\W*$|another|additional|a second)\b")
_TAKING_BACK = re.compile(
    r"(?i)^\W*(?:(?:actually|oh|ok(?:ay)?|no|wait|sorry|please)\W+)*"
    r"(?:(?:scratch|scrap|ignore|forget|undo|revert|cancel|don['’]?t do) (?:that|it|this)(?: change)?|never ?mind)"
    r"(?:,? please)?\W*$"
)
_DROPPING = re.compile(
    r"(?i)\b(?:(?P<sure>(?<!n't )(?<!not )forget|never ?mind|scrap|leave out|no need for"
    r"|(?:don['’]?t|no longer) need(?! to))"
    r"|skip|drop|cancel|remove|delete|don['’]?t (?:want|bother with))(?: about)?\s(?P<what>(?:(?! to )[^,;])+)$"
)
_WONDERING = re.compile(r"(?i)^(?!.*\b(?:can|could|would|will) (?:you|we)\b|.*\b(?:please|(?:how|what) about)\b).*\?$")
_UNITS = {
    "time": r"ms|s|m|h|d|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|months?",
    "size": r"[kmgt]i?b|bytes?",
    "share": r"%|percent",
    "length": r"px|r?em|pt",
}
_QUANTITY = re.compile(
    r"(?i)(?<![\w#./:,-])(?<!\w\()(?:[$€£v]?\d+(?:[.,:]\d+)*k?"
    r"|(?:two|three|four|five|six|seven|eight|nine|ten"
    r"|twenty|thirty|fifty|sixty|(?:an?|one)(?= (?:minute|hour|day|week|month))))"
    rf"(?:[ -]?(?:{'|'.join(f'(?P<{kind}>{units})' for kind, units in _UNITS.items())}))?(?![\w/]|\.\w)"
)
_NUMBERED = re.compile(r"(?i)\b(?:step|phase|stage|week|item|task|option|issue|pr|line|part|batch) $")
# Of each row, a thing has only one.
_CHOICES = (
    "red orange yellow green blue purple pink black white grey gray teal",
    "json yaml toml xml csv ini parquet",
    "ascending descending",
    "left right top bottom",
    "monday tuesday wednesday thursday friday saturday sunday",
    "hourly daily nightly weekly monthly",
)
_WORD = re.compile(r"`[^`]+`|\"[^\"]+\"|[\w/.#@-]*[\w/]")
_LEADS = frozenset(("in", "by", "as", "on", "at", "from", "use"))
_SAME_ROLE = {"into": "in", "under": "in", "using": "use", "with": "use", "via": "use"}
_NAMING = ("call", "name", "rename")
_CODE = re.compile(r"[`\"_/]|\w\.\w|[a-z][A-Z]|^--")
# How a change is put, whatever it is about.
_MANNER = frozenset(
    content_terms(
        """actually wait sorry oops correction instead rather second thought reflection change mind plan mean meant
        anymore longer scratch scrap ignore forget said never nevermind make go going back switch move rename bump raise
        lower increase reduce drop cut set use keep put store want need try think better fine enough oh hmm ah um call
        name low high short long small big slow much many prefer stick decided"""
    )
)
_CAPS = frozenset(content_terms("max maximum limit ceiling"))
_FIRST_CLAUSES, _LAST_CLAUSES = 40, 300  # Those that are compared with a new one.
_LONGEST = 1000  # Characters. A longer sentence was not typed.
_MOST_WORDS = 30  # A longer sentence is about too many things.
_NEAR = 3  # Messages. "It" reaches no further back.


@dataclass
class Clause:
    message: int
    text: str
    sentence: str
    struck: list[Span] = field(default_factory=list)
    inherited: set[str] = field(default_factory=set)  # What "it" stands for in "make it 60s".

    @cached_property
    def values(self) -> list[tuple[str, str, Span]]:
        """Each quantity or choice, with its kind."""
        amounts = (each for each in _QUANTITY.finditer(self.text) if not _NUMBERED.search(self.text, 0, each.start()))
        found = [(_kind(each), "".join(each[0].lower().split()), each.span()) for each in amounts]
        return found + [(kind, w[0].lower(), w.span()) for w in self.words if (kind := _row(w[0].strip("`").lower()))]

    @cached_property
    def words(self) -> list[re.Match[str]]:
        return list(_WORD.finditer(self.text))

    @cached_property
    def is_correcting(self) -> bool:
        return bool(_CORRECTING.search(self.sentence) or _RESETTING.search(self.text))

    @cached_property
    def own_subject(self) -> list[str]:
        return _terms(_without(self.text, [span for _, _, span in self.values], ""))

    @property
    def subject(self) -> set[str]:
        return {*self.own_subject, *self.inherited}


class Revisions:
    """Hear each message's sentences in order."""

    def __init__(self) -> None:
        self._clauses: list[Clause] = []
        self._last = ""
        self.changes: list[tuple[int, str]] = []  # The sentences that change something, with their messages' numbers.

    def hear(self, message: int, sentences: list[str], *, is_own: bool = True) -> None:
        """A pasted text or a plan can be overruled, and overrules nothing."""
        was_turning = False
        for sentence in sentences:
            before, self._last = self._last, sentence
            if len(sentence) > _LONGEST or _WONDERING.match(sentence):
                continue
            if is_own and sentence == sentences[-1] and _TAKING_BACK.match(sentence):
                return self._take_back(Clause(message, sentence, sentence), before)
            may_change = is_own and len(sentence.split()) <= _MOST_WORDS and not _OBSERVING.search(sentence)
            is_turning, has_changed = was_turning or ", not " in sentence, False
            for text in clauses(sentence):
                is_turning |= bool(_TURNING.search(f"{text},"))
                new = Clause(message, text, sentence)
                has_changed |= may_change and self._overrule(new, is_turning=is_turning and not _ADDING.search(text))
                self._clauses.append(new)
            is_sure = is_own and bool(_SURELY_TURNING.search(sentence))
            if has_changed or (is_sure and message and _terms(sentence)):
                self.changes.append((message, sentence))
            was_turning = is_sure and not has_changed and len(_terms(sentence)) < 2

    def standing(self, message: int, text: str) -> str:
        """Some of a message's text, with a mark where words gave way."""
        for clause in (each for each in self._clauses if each.message == message and each.struck):
            text = text.replace(clause.text, _without(clause.text, clause.struck, STRUCK), 1)
        return text

    def without_old_values(self, text: str) -> str:
        """For the agent's own words, which may be older than the change."""
        line = Clause(0, text, text)
        old = {value for c in self._clauses if c.subject & line.subject for _, value, at in c.values if at in c.struck}
        kept = {value for c in self._clauses for _, value, at in c.values if c.inherited and at not in c.struck}
        return _without(text, [span for _, value, span in line.values if value in old - kept], STRUCK)

    def _take_back(self, new: Clause, sentence: str) -> None:
        """As a message's last word, "scratch that" withdraws the sentence before it, and has no more to say."""
        self._clauses.append(new)
        for clause in (each for each in self._clauses if each is new or each.sentence == sentence):
            clause.struck = [(0, len(clause.text))]

    def _overrule(self, new: Clause, *, is_turning: bool) -> bool:
        heard = (*self._clauses[:_FIRST_CLAUSES], *self._clauses[_FIRST_CLAUSES:][-_LAST_CLAUSES:])
        earlier = [old for old in reversed(heard) if new.is_correcting or old.message < new.message]
        found = [*_refused(new, earlier, is_turning=is_turning), *_other_values(new, earlier, is_turning=is_turning)]
        if is_turning and not found and not _REPLACING.search(new.sentence):  # Else it has said what gives way.
            found = list(islice(_other_words(new, earlier), 1))
        for old, span in found:
            old.struck.append(span)
            new.inherited |= old.subject
        return bool(found)


def is_spent(text: str, told: str) -> bool:
    """Whether words were struck from it, and the rest adds nothing to what is told."""
    return STRUCK in text and set(_terms(text.replace(STRUCK, ""))) <= set(_terms(told))


def _other_values(new: Clause, earlier: list[Clause], *, is_turning: bool) -> Iterator[tuple[Clause, Span]]:
    """A value of the same kind for the same thing. With no sign of a change, all that it says of the thing must fit."""
    if not new.values:
        return
    refused = stance(new.text).refused_words
    former = [Clause(0, words, words) for words in (*_FROM.findall(new.text), *_REPLACING.findall(new.text))]
    leaving = {value for clause in former for _, value, _ in clause.values}
    named = {value for _, value, _ in new.values}
    for kind, value, at in (each for each in new.values if each[1] not in refused):
        if kind == "number" and not is_turning and _is_label(new, at):
            continue
        rivals = [
            (old, had, span)
            for old in earlier
            for had_kind, had, span in old.values
            if span not in old.struck
            and had != value
            and (had_kind == kind or (kind == "number" and had_kind in _UNITS and is_turning))
            and _is_same_thing(new, old, is_turning=is_turning, is_tool=bool(rival_tools((value,))))
            and (had_kind != "number" or had in leaving or _is_same_number(new, old, span))
        ]
        rivals = [r for r in rivals if not is_negative(r[0].text[: r[2][0]]) and (not former or r[1] in leaving)]
        if rivals and not is_negative(new.text.partition(value)[0]):
            best, gone, _ = max(rivals, key=lambda r: (r[1] in named, _nearness(new, r[0], r[2])))
            same = [(old, span) for old, had, span in rivals if had == gone]
            if best.message == new.message and (before := [each for each in same if each[0].message < new.message]):
                yield before[0]  # As after "30s is too short".
            else:
                yield from ((old, span) for old, span in same if old is best or old.subject & new.subject)


def _is_same_thing(new: Clause, old: Clause, *, is_turning: bool, is_tool: bool) -> bool:
    if not is_turning:
        is_directing = bool(_DIRECTING.search(new.text)) or "please" in new.sentence.lower()
        return is_directing and bool(new.subject or is_tool) and new.subject <= old.subject
    if not new.subject:
        return is_tool or new.message - old.message <= _NEAR or any(kind != "number" for kind, _, _ in new.values)
    for shared in new.subject & old.subject:  # The "read timeout" is not the "write timeout".
        ours, theirs = _modifier(new, shared), _modifier(old, shared)
        if ours and theirs and ours not in old.subject:
            return False
    return not new.subject.isdisjoint({*old.subject, *_terms(old.sentence)} if is_tool else old.subject)


def _modifier(clause: Clause, term: str) -> str:
    """The word of substance right before it, unless that opens the clause, as a verb does. Or else what it is "for"."""
    pairs = pairwise(word[0] for word in clause.words[1:])
    before = next(("".join(_terms(a)) for a, b in pairs if _terms(b) == [term] and not _QUANTITY.match(a)), "")
    return before or "".join(each for each in _terms(clause.text.partition(" for ")[2])[:1] if each != term)


def _is_label(clause: Clause, span: Span) -> bool:
    """Nothing sets this number, and it counts nothing, as in "now review chapter 4"."""
    return not _ASSIGNING.search(clause.text, 0, span[0]) and not _terms(clause.text[span[1] :])


def _is_same_number(new: Clause, old: Clause, span: Span) -> bool:
    """Most bare numbers are labels. Short of a plain correction, one must have been set, or be named again."""
    is_correction = new.is_correcting or _REDOING.search(new.sentence)
    beside = [*_terms(old.text[: span[0]])[-1:], *_terms(old.text[span[1] :])[:1]]
    return bool(is_correction or _SETTING.search(old.text, 0, span[0]) or new.subject.intersection(beside))


def _nearness(new: Clause, old: Clause, span: Span) -> float:
    """How much of the new clause's subject stands beside this value."""
    near = (1 / (1 + abs(w.start() - span[0]) / 40) for w in old.words if new.subject.intersection(_terms(w[0])))
    return round(sum(near) + len(new.subject & old.inherited), 2)


def _refused(new: Clause, earlier: list[Clause], *, is_turning: bool) -> Iterator[tuple[Clause, Span]]:
    """What it turns down by name, and a ban that it lifts.

    Common words after "instead of" mostly tell how the code is now, so they give way only where they were chosen.
    """
    found = _DROPPING.search(new.text.rstrip(".!"))
    dropped = [found["what"]] if found and (found["sure"] or is_turning) else []
    turned_down = _REPLACING.findall(new.text) if is_turning or not new.text.lower().startswith("not ") else []
    is_lifting = is_turning and not is_negative(new.text) and _ALLOWING.search(new.text)
    for old in (old for old in earlier if (dropped or turned_down or is_lifting) and old.sentence != new.sentence):
        if is_negative(old.text):
            if is_lifting and 2 * len(old.subject & new.subject) >= len(old.subject) > 0:
                yield old, (0, len(old.text))
            continue
        for wanted in filter(None, (set(_terms(phrase)) for phrase in (*dropped, *turned_down))):
            words = [word for word in old.words if wanted.intersection(content_terms(word[0]))]
            span = (words[0].start(), words[-1].end()) if words else (0, 0)
            said = old.text[slice(*span)]
            if set(_terms(said)) != wanted or span in old.struck:
                continue
            was_chosen = new.message - old.message <= _NEAR and _role(old, old.words.index(words[0])) - {"from"}
            if dropped or was_chosen or is_value(said) or (_is_name(said) and said in new.text):
                yield old, span


def _other_words(new: Clause, earlier: list[Clause]) -> Iterator[tuple[Clause, Span]]:
    """It says nothing new but one phrase, and that stands where another did: "in Redis", and then "in memory".

    If nothing else ties the two together, both must be names.
    """
    for old in (old for old in earlier if new.message - old.message <= _NEAR or old.subject & new.subject):
        known = {*_terms(old.sentence), *old.inherited}
        fresh = [at for at, word in enumerate(new.words) if not known.issuperset(_terms(word[0]))]
        if not fresh or fresh[-1] - fresh[0] > 2 or is_negative(new.text) or not _is_about_it(new, old):
            continue
        role = set() if new.words[fresh[0]][0].isdigit() else _role(new, fresh[0])
        is_echo = new.message - old.message == 1 and role == {"use"} and old.text.lower().startswith("use ")
        is_tied = old.subject & new.subject or is_echo or (role != {"use"} and _POINTING.search(new.text))
        for at in (at for at in range(1, len(old.words)) if role & _role(old, at)):
            phrase = list(takewhile(lambda word: set(content_terms(word[0])) - new.subject, old.words[at : at + 3]))
            is_fitting = phrase and (is_tied or (_is_name(phrase[0][0]) and _is_name(new.words[fresh[0]][0])))
            if is_fitting and (span := (phrase[0].start(), phrase[-1].end())) not in old.struck:
                yield old, span


def _is_about_it(new: Clause, old: Clause) -> bool:
    """It is a plain change of mind about the same thing, and not, say, a move to the next task."""
    is_plain = _SURELY_TURNING.search(new.sentence) or _REDOING.search(new.sentence)
    return bool(is_plain and (old.subject & new.subject or _POINTING.search(new.text) or _CHOOSING.search(new.text)))


def _role(clause: Clause, at: int) -> set[str]:
    """What leads to a word: a preposition, or a verb of choosing or naming."""
    before = [w[0].lower() for w in clause.words[:at] if w[0].lower() not in ("the", "a", "an", "it", "them", "that")]
    if not before or not content_terms(clause.words[at][0]):
        return set()
    is_last = at == len(clause.words) - 1
    if any(word.startswith(_NAMING) for word in before):
        is_name = is_last or before[-1] in ("called", "named") or _CODE.search(clause.words[at][0])
        return {"name"} if is_name else set()
    if "make" in before and is_last and before[-1] not in _LEADS:
        return {"make"}
    if before[-1] == "to" and "change" in before:
        return {"use", "make", "name"}
    if before[-1] == "to" and "switch" in before:
        return {"use"}
    return {_SAME_ROLE.get(before[-1], before[-1])} & _LEADS


def _is_name(words: str) -> bool:
    return not words.islower() or is_value(words)


def _kind(quantity: re.Match[str]) -> str:
    return next((kind for kind in _UNITS if quantity[kind]), "number")


def _row(word: str) -> str:
    rivals = rival_tools((word,))
    return " ".join(sorted((word, *rivals))) if rivals else next((r for r in _CHOICES if word in r.split()), "")


def _terms(text: str) -> list[str]:
    return ["cap" if term in _CAPS else term for term in content_terms(text) if term not in _MANNER]


def _without(text: str, spans: list[Span], mark: str) -> str:
    end = len(text)
    for start, stop in sorted(set(spans), key=lambda span: (-span[1], span[0])):
        if start < end:
            text, end = text[:start] + mark * (stop <= end) + text[min(stop, end) :], start
    return text
