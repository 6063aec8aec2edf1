"""A session as pieces of work: for each, what was asked and what came of it, in the words that were used."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from dormouse.classifiers.speech import Sentence
from dormouse.embeddings.embedder import Embedder
from dormouse.learning.commits import SessionCommit, commits
from dormouse.learning.completion import FAILED, INCOMPLETE
from dormouse.learning.findings import is_borrowed
from dormouse.learning.outline import SessionOutline, Turn
from dormouse.learning.paragraphs import paragraphs
from dormouse.learning.proposals import distinct
from dormouse.learning.runs import is_housekeeping, steps_taken
from dormouse.model.journal import PROMPTS, Event, Origin
from dormouse.text.changes_of_mind import Revisions
from dormouse.text.forms import IRREGULAR_PASTS
from dormouse.text.resumption import only_goes_on
from dormouse.text.sentences import joined, leans_back, split
from dormouse.text.words import content_terms, shorten

_PLAN = re.compile(
    r"(?i)\s*(?:please )?implement th(?:e following|is) plan:?\s+#+ "
    r"(?:(?:implementation )?plan: *)?(?!context$|summary$)(.+)",
    re.MULTILINE,
)
# Plans, questions, advice, and the looking and checking that go with any work.
_NO_REPORT = re.compile(
    r"(?i)^\W*(?:now|let|here|next|first|if|please|check|try|you|want|would|should|before)\b|\blet me\b|\?$"
    r"|\b(?:I|we)(?:['’]ll| will| (?:now )?(?:have|see) (?:a|the|enough|what))\b"
    r"|^\W*(?:I(?:['’]ve| have)? )?(?:verified|checked|confirmed|tested|ran|read|reviewed|looked|pushed|committed)\b"
)
_DEED = re.compile(
    r"(?i)\W*(?:[^:—]{1,60}(?::| —| -) )?(?:(?:I|we)(?:['’]ve| have)? (?:\w+ly |also )?)?"
    rf"(?:(?:\w{{2,}}[^e\W]ed|{'|'.join(IRREGULAR_PASTS)}|built|split|set up) (?!by\b|on\b|in\b|to\b|with\b))"
)
_NEW_STATE = re.compile(r"(?i)(?<!should )\b(?:now|no longer|instead of)\b")
_DONE_STATE = re.compile(
    r"(?i)\b(?:works|exists|(?:is|are|been) (?:fully )?(?:\w+ed|done|complete|live|(?:in|up)(?=[.,;:]| and)))\b"
)
_DANGLING = re.compile(r"(?i)\b(?:to|with|in|at|by|for|including|following|these|so|that|now)\b(?: \w+)?:$")
# What any request or report may say, whatever the work was.
_ROUTINE = frozenset(
    content_terms(
        """done complete finished fixed fix implemented implementation changes changed updated made applied verified
        verification test pass passing green clean build compiles lint typecheck check error warning summary status
        successfully perfect great good work everything file commit committed push pr merge branch main create open
        go ahead proceed continue next phase step task batch ready result look right sure automated two three four"""
    )
)
_TELLING = 2  # Terms that are not routine.
_READ_SENTENCES = 8
_SURE = 0.6
_LONGEST_TITLE, _LONGEST_RESULT = 120, 200


@dataclass(frozen=True)
class WorkPiece:
    """The turns that served one request."""

    asked: str  # Empty if nobody said what the work was for.
    turns: list[Turn]
    outline: SessionOutline
    amendments: tuple[Turn, ...] = ()  # Those in which the user changed the request.

    @property
    def prompts(self) -> list[Event]:
        """Those that `asked` may quote."""
        return [turn.prompt for turn in (self.turns[0], *self.amendments) if turn.prompt]

    @property
    def title(self) -> str:
        return shorten(" ".join(split(self.asked)[:2]), _LONGEST_TITLE).rstrip(".")

    @property
    def files(self) -> tuple[str, ...]:
        return distinct(path for turn in self.turns for path in turn.own_files)

    @cached_property
    def commits(self) -> list[SessionCommit]:
        return commits(self.turns)

    @property
    def result(self) -> str:
        return self.report[0] if self.report else ""

    @cached_property
    def report(self) -> tuple[str, Event] | None:
        """The latest sentence that says what came of it, with its answer. "Pushed" must not hide what was changed."""
        turns = [turn for turn in self.turns if turn.changed] or self.turns
        answers = ((max(t.answers, key=lambda answer: len(answer.text)), t) for t in reversed(turns) if t.answers)
        told = ((_result(answer, turn.embedder), answer) for answer, turn in answers)
        return next(((text, answer) for text, answer in told if text and not is_borrowed(text, self.outline)), None)


def pieces(outline: SessionOutline, turns: list[Turn]) -> list[WorkPiece]:
    """A go-ahead, a commit or a change of mind belongs to the work before it."""
    found, last = list[WorkPiece](), ""
    for turn in turns:
        asked = request_of(turn)[0]
        if found and (asked == last or _only_tidies(turn)):
            found[-1].turns.append(turn)
            continue
        if found and (amended := _amended(found[-1], turn)):
            found[-1] = WorkPiece(amended, [*found[-1].turns, turn], outline, (*found[-1].amendments, turn))
        else:
            found.append(WorkPiece(asked, [turn], outline))
        last = asked
    return found


def first_and_last(every: list[WorkPiece]) -> list[WorkPiece]:
    named = [piece for piece in every if piece.asked] or every[:1]
    named = [piece for piece in named if piece.files] or named
    return [named[0], *named[1:][-1:]]


def _amended(piece: WorkPiece, turn: Turn) -> str:
    """The request as it stands after this turn, if that changes some of its words and goes on with its files."""
    if not turn.own_files or set(piece.files).isdisjoint(turn.own_files):
        return ""
    revisions = Revisions()
    revisions.hear(0, split(piece.title))
    revisions.hear(1, [sentence.text for sentence in turn.said])
    standing = revisions.standing(0, piece.title)
    return joined([standing, revisions.changes[-1][1]]) if standing != piece.title and revisions.changes else ""


def has_worked(turn: Turn) -> bool:
    return bool(turn.changed or steps_taken(turn.commands))


def _only_tidies(turn: Turn) -> bool:
    steps = steps_taken(turn.commands)
    return bool(steps) and not turn.changed and all(is_housekeeping(step.command) for step in steps)


def request_of(turn: Turn) -> tuple[str, Turn | None]:
    """What its work was for, and where that was said: the latest request or approved plan, and else any ask at all."""
    end = turn.actions[0].seq if turn.actions else turn.last_seq or sys.maxsize
    for each in turn.and_earlier():
        for event in (event for event in reversed(each.events) if event.seq <= end):
            if plan := plan_in(event):
                return plan, each
            if event is each.prompt and _is_telling(each.ask) and not only_goes_on(each.ask):
                is_aside = each is not turn and not each.changed and each.ask.endswith("?")
                if not is_aside:
                    return each.ask, each
    asking = next((each for each in turn.and_earlier() if each.ask), None)
    return ("", None) if asking is None else ("" if only_goes_on(asking.ask) else asking.ask, asking)


def plan_in(event: Event) -> str:
    """The title of a plan that was approved."""
    plan = _PLAN.match(event.text) if event.origin in (*PROMPTS, Origin.HOST) else None
    return plan[1].strip() if plan else ""


def _result(answer: Event, embedder: Embedder | None) -> str:
    """The first sentence that says what was done, or that it could not be; or else what was wrong."""
    told = [s for s in islice(_statements(answer, embedder), _READ_SENTENCES) if not _NO_REPORT.search(s.text)]
    told = [s for s in told if _is_telling(s.text) and not leans_back(s.text)]
    done = (s for s in told if _reports_deed(s.text) or FAILED.search(s.text) or _reports_state(s))
    found = next(done, None) or next((s for s in told if s.chance("cause") >= _SURE), None)
    return shorten(found.text.rstrip(":"), _LONGEST_RESULT) if found else ""


def _statements(answer: Event, embedder: Embedder | None) -> Iterator[Sentence]:
    """Sentences that stand by themselves. A heading or an item of a list does only if it reports a deed."""
    for paragraph in paragraphs(answer, embedder):
        if paragraph.is_list and INCOMPLETE.search(paragraph.lines[0]):
            return
        for sentence in paragraph.sentences:
            is_whole = not paragraph.is_list and sentence.text.rstrip(")`").endswith((".", "!", "。"))
            if is_whole or (_reports_deed(sentence.text) and not _DANGLING.search(sentence.text)):
                yield sentence


def _reports_deed(text: str) -> bool:
    return bool(_DEED.match(text)) and len(text.split()) > 3


def _reports_state(sentence: Sentence) -> bool:
    chance = sentence.chance("done", "cure")
    return any(
        state.search(sentence.text) and chance >= least for state, least in ((_NEW_STATE, 0.3), (_DONE_STATE, _SURE))
    )


def _is_telling(text: str) -> bool:
    return sum(term not in _ROUTINE and not any(map(str.isdigit, term)) for term in content_terms(text)) >= _TELLING
