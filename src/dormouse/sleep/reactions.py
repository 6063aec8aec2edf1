"""What the agent did before and after the user spoke, and what that says of the user's words."""

import re

from dormouse.code.shell import Command, parse
from dormouse.language.failures import signature
from dormouse.language.sentences import joined
from dormouse.language.speech import Sentence
from dormouse.language.stance import numbers, values
from dormouse.language.words import content_terms, overlap, shorten
from dormouse.model.journal import FILE_CHANGES, EventType
from dormouse.model.memory import Cues, Kind
from dormouse.sleep.drafting import distinct
from dormouse.sleep.outline import Turn

_SWEEPING = re.compile(r"\b(?:everywhere|anywhere|whenever|every|all|must)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<=\s)[A-Z]\w+")


def names(text: str) -> list[str]:
    return [name.lower() for name in (*values(text), *_NAME.findall(text)) if len(name) > 2]


def signs(text: str, turn: Turn) -> int:
    """How many things in what followed suggest that these words taught the agent something."""
    was_stuck = bool(turn.before and any(command.failed for command in turn.before.commands[-1:]))
    only_listened = not turn.actions and bool(_SWEEPING.search(text))  # A task this wide would have meant work.
    return (was_redone(turn) or was_stuck) + _was_taken_up(text, turn) + only_listened


def _was_taken_up(text: str, turn: Turn) -> bool:
    """Whether the words brought a name or a command that the agent had not used, and then did."""

    def done(turn: Turn | None) -> str:
        actions = turn.actions if turn else []
        parts = (a.whole if a.act in FILE_CHANGES else a.target for a in actions if a.act is not EventType.FILE_READ)
        return " ".join(parts).lower()

    said = [" ".join(command.words[:2]).lower() for command in _ran(turn) if " ".join(command.words[:2]) in text]
    return any(name in done(turn) and name not in done(turn.before) for name in (*names(text), *said))


def picked_option(sentence: Sentence, turn: Turn) -> str:
    """If the sentence chooses among options that the agent had just laid out: what the agent said of that one."""
    before = turn.before
    if before is None or before.changed or sentence not in turn.said[:2] or sentence.label in ("ask", "gripe"):
        return ""
    if sentence.chance("pick") < 0.2 and len(content_terms(sentence.text)) > 3:
        return ""
    offered = [s.text for _, sentences in before.answered[-1:] for s in sentences if s.label == "talk"]
    asked = set(content_terms(before.prompt.text)) if before.prompt and len(content_terms(sentence.text)) > 4 else set()
    chosen = set(content_terms(sentence.text)[:8]) - asked
    shared = [len(chosen & set(content_terms(option))) for option in offered]
    return shorten(offered[shared.index(max(shared))], 200) if len(offered) > 1 and max(shared) else ""


def was_redone(turn: Turn) -> bool:
    before = turn.before
    if before is None:
        return False
    is_stopped = any(action.is_refused for action in before.actions[-1:])
    return is_stopped or bool(set(before.changed) & set(turn.changed)) or bool(_replaced_commands(turn))


def _ran(turn: Turn) -> list[Command]:
    return [command for event in turn.commands for command in parse(event.target) if not command.only_looks]


def _replaced_commands(turn: Turn) -> list[Command]:
    """Commands of the turn before that the agent now ran in another way."""
    now = _ran(turn)
    earlier = [command for command in (_ran(turn.before) if turn.before else []) if command not in now]
    return [old for old in earlier if any(overlap(" ".join(old.words), " ".join(new.words)) >= 0.5 for new in now)]


def given_up(text: str, turn: Turn) -> tuple[str, ...]:
    """After "we use pnpm", the npm that the agent had run, although the user never named it."""
    named = set(values(text)) | set(content_terms(text))
    programs = {command.program for command in _ran(turn)}
    if programs.isdisjoint(named):
        return ()
    return distinct(old.program for old in _replaced_commands(turn) if old.program not in programs | named)


def cues_for(text: str, turn: Turn, kind: Kind) -> Cues:
    before = turn.before
    is_reaction = kind is Kind.CORRECTION or not turn.ask or kind is Kind.DECISION
    is_choice = kind is Kind.DECISION or bool(before and not before.changed and not before.commands)
    complaint = joined([sentence.text for sentence in turn.said if sentence.label == "gripe"])
    asked = f"{complaint} {before.setting}".strip() if before and is_reaction else turn.ask
    said = set(content_terms(text))
    commands = [c.head for c in _ran(turn) if not said.isdisjoint(content_terms(" ".join(c.words[1:6])))]
    failures = [event for event in (before.commands[-1:] if before else []) if event.failed and not event.is_refused]
    return Cues(
        # A decision is called for when one of the options that lost comes up again.
        situations=distinct((shorten(asked, 320), before.report if before and is_choice else turn.report)),
        files=distinct(path for path in turn.changed if before and kind is Kind.CORRECTION and path in before.changed),
        commands=distinct((*commands, *(c.head for c in _replaced_commands(turn) if commands)))[:4],
        errors=signature(failures[0].text) if failures and commands else (),
    )


def retired_by(text: str, turn: Turn) -> frozenset[str]:
    """Values that gave way to one that the user had just named: in an edit, or in a command that had failed."""
    given = set(values(text)) | numbers(text)
    swaps = [(numbers(edit.replaced), numbers(edit.text)) for edit in turn.actions]
    failed = [event.target for event in (turn.before.commands[-1:] if turn.before else []) if event.failed]
    worked = " ".join(event.target for event in turn.commands if not event.failed)
    swaps += [(set(values(command)) | numbers(command), set(values(worked)) | numbers(worked)) for command in failed]
    return frozenset(value for before, after in swaps if (after - before) & given for value in before - after)
