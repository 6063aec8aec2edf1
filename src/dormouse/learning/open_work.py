"""What a session left unfinished. It is briefed, so calling finished work open is the worse mistake."""

import re
from dataclasses import dataclass

from dormouse.learning.completion import ALL_DONE, INCOMPLETE, is_finished_off, names, undone
from dormouse.learning.findings import is_borrowed
from dormouse.learning.outline import SessionOutline, Turn
from dormouse.learning.paragraphs import HeadedList, Paragraph, headed_lists, paragraphs
from dormouse.model.journal import EventType
from dormouse.model.tasks import COMPLETED, open_tasks, task_line
from dormouse.text.resumption import only_goes_on
from dormouse.text.sentences import leans_back, prose, split
from dormouse.text.words import content_terms, overlap

LEAST_CHANCE = 0.4
_SURE = 0.55
TURNS = 6
_MOST_ITEMS = 8
# A heading that leaves no doubt. "Next steps" are as often advice.
_LEFT_TO_DO = re.compile(
    r"\W*(?:(?:here|what)(?:['’]s| is) |what |\w+ (?:things?|items?|tasks?) (?:is |are )?)*"
    r"(?:still (?:to (?:do|come|be \w+)|open|missing|pending|needed|left|outstanding|remaining|needs? \w+)|to[- ]?dos?"
    r"|remain(?:s|ing)?(?: (?:work|tasks?|items?|steps?|to do))?|left(?: to do| open| undone)?|outstanding(?: \w+)?"
    r"|open (?:items?|work|tasks?)|unfinished(?: \w+)?|not (?:yet )?(?:done|implemented|started|finished)(?: yet)?"
    r"|I (?:have|did)(?: not|n['’]t) (?:get to|do|done|finish(?:ed)?)(?: yet)?)"
    r"(?: (?:for|in|on|before) [^:]{1,60})?(?: \(\d+\))?\W*",
    re.IGNORECASE,
)
# What is the user's to choose, or was not this session's work.
_OFFER = re.compile(
    r"\b(?:pre-existing|unrelated|intentional\w*|recommend\w*|optional(?:ly|\W*$|[:)])|would be|want me|let me|consider"
    r"|if you(?:['’]d)? (?:want|like|wish)|(?:I|we|you) (?:can|could|might)(?!['’]t| not)|happy to|your call"
    r"|as expected|not applicable|(?:no|not|n['’]t) need|nothing (?:else |is )?(?:left|remain)\w*)"
    r"|\?$|^(?:none|nothing)\W*$|^\W*✅",
    re.IGNORECASE,
)
# What is over within minutes.
_PASSING = re.compile(
    r"\b(?:CI|checks (?:are|is)|pushed|(?:un)?committed|(?:un)?staged|restart|merged?|background|manual\w*"
    r"|still (?:\w+ )?running|minutes)\b",
    re.IGNORECASE,
)
_FINISHED = re.compile(r"(?i)\b(?:(?:is|are) (?:now )?(?:done|complete|finished|implemented|in)|works)(?:\W*$|,)")
_NEXT_ITEM = re.compile(r"[;,] (?:and )?(?:then )?")
_DEPENDS = re.compile(r"\b(?:so|since|because|which|but)\b|\(")
_BOX = re.compile(r"\[([ xX])\] ")
# Steps of any task. Agents do them, and forget to tick them.
_CHORE = re.compile(
    r"(?:\w+ \d+: )?(?:final\b|(?:full )?(?:build )?(?:run|verif\w+|check|build and|commit|push|merge|wait"
    r"|(?:open|create) (?:\w+ )?PR|explore|ask"
    r"|propose|present|answer|summari[sz]e|report|review|stage|fetch|rebase)\b)",
    re.IGNORECASE,
)
_UNDER_WAY = re.compile(r"\b(?:CI|PR #\d+|a?waiting|running|building|wrap-up|close-out)\b", re.IGNORECASE)
_UNTICKED_ACTIONS = 12  # So many after the agent last touched its list, and then an answer: it has given the list up.
# What follows any work, or is for a person to do. Nobody comes back for it.
_FOLLOW_THROUGH = re.compile(
    r"\b(?:\w*verif\w+|review\w*|re-?test|smoke|human|interactive\w*|yours|docs?|documentation|changelog"
    r"|clean ?up|PRs?|commit|push\w*|merge)\b|\.md\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class OpenWork:
    start: Turn | None  # The turn in which the work was done.
    left: list[str]  # One for each thing, so that each can close by itself.
    is_sure: bool
    said_in: list[Turn]


def open_work(outline: SessionOutline) -> OpenWork:
    """What the last answers left open and no later turn did."""
    left: list[str] = []
    start: Turn | None = None
    said_in: list[Turn] = []
    turns = outline.turns[-TURNS:]
    for at, turn in reversed(list(enumerate(turns))):
        said = left_open(turn) if has_begun(turn) else []
        for later in turns[at + 1 :]:
            said = said and _after(said, later)
        if new := [item for item in said if not (is_borrowed(item, outline) or is_among(item, left))]:
            left, said_in = left + new, [*said_in, turn]
        if left and not start and turn.own_files:
            start = turn
    is_sure = _names_work(left)
    if tasks := [task for task in _unticked(outline) if not is_among(task, left)]:
        if not is_sure and _is_half_done(tasks, outline):
            left, is_sure = [], True
        left += tasks
        start = start or next((turn for turn in reversed(outline.turns) if turn.own_files), None)
    return OpenWork(start, left[:_MOST_ITEMS], is_sure, said_in)


def all_open(outline: SessionOutline) -> list[str]:
    """For an agent that takes the session over, to which chores and a plan that has not begun matter too."""
    last = next((turn for turn in reversed(outline.turns) if turn.answers), None)
    said = [item for item in (left_open(last) if last else []) if not is_borrowed(item, outline)]
    found: list[str] = []
    for item in (*open_tasks(outline.events)[:_MOST_ITEMS], *said[:_MOST_ITEMS], *open_work(outline).left):
        found += [] if is_among(item, found) else [item]
    return found


def left_open(turn: Turn) -> list[str]:
    """By its last answer's own account."""
    if not turn.answers or not (INCOMPLETE.search(turn.answers[-1].text) or "[ ]" in turn.answers[-1].text):
        return []
    lists = headed_lists(turn.answers[-1])
    listed = [item for each in lists for item in _open_items(each, turn)]
    running = (p for p in paragraphs(turn.answers[-1], turn.embedder) if not p.is_list and INCOMPLETE.search(p.text))
    of_lists = {text for each in lists for text in (each.heading, *each.items)}
    said = [text for each in running for text in _open_sentences(each) if text.lstrip("•◦▪ ") not in of_lists]
    return list(dict.fromkeys((*listed, *(text for text in said if not is_among(text, listed)))))


def is_among(item: str, others: list[str]) -> bool:
    return any(overlap(item, other) >= 0.8 or (names(other, item) and names(item, other)) for other in others)


def _after(items: list[str], turn: Turn) -> list[str]:
    """A go-ahead or a subagent does what was proposed, whatever its report calls that."""
    rest = undone(items, turn, left_open(turn), is_same_work=True)
    is_go_ahead = bool(turn.changed) and (not turn.ask or only_goes_on(turn.ask))
    is_delegated = any(action.act is EventType.SUBAGENT for action in turn.actions) and not turn.ask
    return [] if is_finished_off(items, rest, turn) or (rest == items and (is_go_ahead or is_delegated)) else rest


def _names_work(left: list[str]) -> bool:
    """It can be read by itself, and what it says is not done is more than checks and paperwork."""
    return any(not (_FOLLOW_THROUGH.search(text) or leans_back(text)) for text in left)


def _is_half_done(tasks: list[str], outline: SessionOutline) -> bool:
    """A list on which nothing was ticked is only a plan, and so is one that has changed no code."""
    is_kept = any(e.act is EventType.TASK and task_line(COMPLETED, "") in e.text for e in outline.events)
    work = [task for task in tasks if not _FOLLOW_THROUGH.search(task)]
    return is_kept and 2 * len(work) >= len(tasks) and any(map(has_begun, outline.turns))


def has_begun(turn: Turn) -> bool:
    """What a review or a discussion finds missing is not work that was left, even if it wrote a report."""
    return any(not path.endswith(".md") for each in (turn, turn.before) if each for path in each.own_files)


def _open_sentences(paragraph: Paragraph) -> list[str]:
    """The classifier's word is not enough: some sentence must also say so plainly. A label such as "To do:" is."""
    work = [s for s in paragraph.sentences if not (_OFFER.search(s.text) or _PASSING.search(s.text))]
    labelled = [s for s in work if _labelled(s.text)]
    said = [
        s for s in work if s in labelled or s.chance("open") >= LEAST_CHANCE / (1 + bool(INCOMPLETE.search(s.text)))
    ]
    is_plain = labelled or any(s.chance("open") >= _SURE and INCOMPLETE.search(s.text) for s in said)
    whole = [
        s.text for s in said if not (s.text.endswith(":") or _LEFT_TO_DO.fullmatch(s.text) or _is_finished(s.text))
    ]
    items = [item for text in whole for item in _run_in_list(text) or [text]]
    return items if is_plain and len(content_terms(" ".join(whole))) > 2 else []


def _labelled(sentence: str) -> str:
    """What follows a label such as "Still to do:"."""
    label, _, rest = sentence.partition(": ")
    return rest if _LEFT_TO_DO.fullmatch(label) and not _OFFER.search(rest) else ""


def _run_in_list(sentence: str) -> list[str]:
    """The steps of "To do: add a column, fill it in, then drop the old one"."""
    parts = _NEXT_ITEM.split(rest := _labelled(sentence))
    is_list = len(parts) > 1 and not _DEPENDS.search(rest) and all(len(content_terms(part)) > 1 for part in parts)
    return [part[0].upper() + part[1:] for part in parts] if is_list else []


def _is_finished(sentence: str) -> bool:
    return bool(_FINISHED.search(sentence)) and not (_labelled(sentence) or INCOMPLETE.search(sentence.split(": ")[-1]))


def _open_items(listed: HeadedList, turn: Turn) -> list[str]:
    """Empty boxes beside ticked ones, or what stands under a heading which says that it is left."""
    boxes = [(box[1], item[box.end() :]) for item in listed.items if (box := _BOX.match(item))]
    items = [item for mark, item in boxes if mark == " "] if boxes else list(listed.items)
    items = [first for item in items if not _OFFER.search(item) for first in split(item)[:1]]
    if not (_LEFT_TO_DO.fullmatch(listed.heading) or len({mark for mark, _ in boxes}) > 1):
        if not INCOMPLETE.search(listed.heading) or _OFFER.search(listed.heading) or _PASSING.search(listed.heading):
            return []
        items = [item for item in items if not _PASSING.search(item)]
        if all(s.chance("open") < _SURE for s in Paragraph([listed.heading, *items], turn.embedder).sentences):
            return []
        items[:1] = [f"{listed.heading.rstrip(':.')}: {first}" for first in items[:1]]  # It may say what they are.
    return [item.rstrip(":;,") for item in items]


def _unticked(outline: SessionOutline) -> list[str]:
    """A list that the agent stopped keeping while it worked on says nothing of what is left."""
    turn = next((turn for turn in reversed(outline.turns) if turn.actions), None)
    own = [action for action in turn.actions if not action.subagent] if turn else []
    kept = [at for at, action in enumerate(own) if action.act is EventType.TASK]
    if turn is None or not kept:
        return []
    closing = " ".join(text for answer in turn.answers[-1:] for text in prose(answer.text)[:2])
    is_done = ALL_DONE.search(closing) and not INCOMPLETE.search(closing)
    is_given_up = closing and len(own) - kept[-1] > _UNTICKED_ACTIONS
    tasks = [] if is_done or is_given_up else open_tasks(outline.events)
    return [task.lstrip("—- ") for task in tasks if not (_CHORE.match(task) or _UNDER_WAY.search(task))]
