"""Commands that failed and then worked, and what made the difference."""

import re
from collections.abc import Iterator

from dormouse.code.shell import Command, parse
from dormouse.language.failures import signature
from dormouse.language.sentences import addresses_an_ai, split
from dormouse.language.words import content_terms, overlap, shorten
from dormouse.model.journal import FILE_CHANGES, Event, EventType
from dormouse.model.memory import Cues, Kind
from dormouse.sleep.drafting import WHAT_WORKED, Claim, distinct
from dormouse.sleep.markers import BYPASS, is_for_one_occasion
from dormouse.sleep.outline import Turn

_LONGEST_COMMAND = 200
_REACH = 12  # Actions after a failure within which a success still belongs to it.
_ALIKE = 0.5
_INSTRUCTION = re.compile(r"https?:|\|\s*\w*sh\b|\b(?:always|remember|never|please|should)\b", re.IGNORECASE)
_UNKNOWN = re.compile(
    r"no rule to make|missing script|unknown \w+|unrecogni[sz]ed|no such (?:command|task|target)", re.I
)
_ROUTINE = ("git add", "git commit", "git checkout", "git switch", "git stash", "git restore")


def fixes(turn: Turn, *, was_taught: bool) -> Iterator[Claim]:
    """A failure that ended the turn before counts too, unless the user's own words on it were learned."""
    carried = turn.before.actions[-_REACH:] if turn.before and not was_taught else []
    actions = [*carried, *turn.actions]
    settled = 0
    for at, action in enumerate(actions):
        if at < settled or not _is_real_failure(action):
            continue
        following = actions[at + 1 : at + 1 + _REACH]
        success = _success(action, following, turn)
        if success is None:
            continue
        between = following[: following.index(success)]
        settled = at + len(between) + 1
        claim = _claim(action, between, success, turn) if success in turn.actions else None
        if claim and not _was_allowed_once(action, [*between, success], turn):
            yield claim


def _was_allowed_once(failure: Event, later: list[Event], turn: Turn) -> bool:
    """Whether what made the difference came from an instruction for one occasion."""
    brought = {term for action in later if _work(action) for term in content_terms(action.target)}
    allowed = {term for sentence in turn.said if is_for_one_occasion(sentence) for term in content_terms(sentence.text)}
    return bool((brought - set(content_terms(failure.target))) & allowed) or (
        bool(allowed) and failure not in turn.actions
    )


def _is_real_failure(action: Event) -> bool:
    """A search that finds nothing fails too, and means nothing by it."""
    return action.failed and not action.is_refused and bool(_work(action))


def _work(action: Event) -> list[Command]:
    """The commands that do something. Asking a tool such as `kubectl` counts, where it fails with an error."""
    commands = parse(action.target) if action.act is EventType.COMMAND_RUN else ()
    doing = [command for command in commands if not command.only_looks and not command.head.startswith(_ROUTINE)]
    return doing or [command for command in commands if action.failed and command.is_query]


def _tried(action: Event, failure: Event) -> list[Command]:
    """An action's work. A query counts where it asks the tool that had failed."""
    queried = {command.program for command in _work(failure) if command.is_query}
    return _work(action) or [
        c for c in parse(action.target) if action.act is EventType.COMMAND_RUN and c.program in queried
    ]


def _success(failure: Event, following: list[Event], turn: Turn) -> Event | None:
    """The first later success at the same job: the same command, one much like it, or one that the agent credits."""
    worked = [action for action in following if not action.failed and _tried(action, failure)]
    tried = _work(failure)

    def likeness(action: Event) -> float:
        return max(overlap(_spelled(old), _spelled(new)) for old in tried for new in _tried(action, failure))

    again = [a for a in worked if any(old.head == new.head for old in tried for new in _tried(a, failure))]
    alike = [action for action in worked if likeness(action) >= _ALIKE and _does_more_than_prepare(failure, action)]
    credited = [action for action in worked if any(f"`{action.target}`" in answer.text for answer in turn.answers)]
    renamed = [action for action in worked[:1] if _is_the_right_name(failure, action)]
    return next(iter(again or alike or credited[-1:] or renamed), None)


def _is_the_right_name(failure: Event, action: Event) -> bool:
    """The program knew no such target or script, and was next run with one that it does know."""
    old, new = _work(failure)[-1], _tried(action, failure)[-1]
    unknown = " ".join(line for line in failure.text.splitlines() if _UNKNOWN.search(line))
    return old.program == new.program and any(word in unknown for word in set(old.arguments) - set(new.arguments))


def _does_more_than_prepare(failure: Event, action: Event) -> bool:
    """Sharing only the program, as `npm test` and `npm install` do, is not the same job."""
    ours, theirs = (set(content_terms(" ".join(map(_spelled, _tried(event, failure))))) for event in (failure, action))
    programs = {term for command in _work(failure) for term in content_terms(command.program)}
    return bool((ours & theirs) - programs) or ours <= theirs


def _claim(failure: Event, between: list[Event], success: Event, turn: Turn) -> Claim | None:
    errors = signature(failure.text)
    since_last_try = between[max((at + 1 for at, a in enumerate(between) if _is_retry(failure, a)), default=0) :]
    steps = [action for action in since_last_try if not action.failed and _work(action)][-3:]
    was_edited = any(action.act in FILE_CHANGES for action in between)
    failed = f"`{_shown(failure)}` fails" + (f" with “{quoted}”" if (quoted := _quotable(errors)) else "")
    is_same_tool = {command.program for command in _work(failure)} & {c.program for c in _tried(success, failure)}
    was_prepared = steps and is_same_tool and not any(c.environment for c in _work(success) if c not in _work(failure))
    if not was_prepared and _is_variant(failure, success, was_edited):
        remedy, heads = [success], tuple(command.head for command in _work(failure)[-1:])
        text = f"{failed}; {WHAT_WORKED} `{_shown(success)}`."
    elif steps and not any(action.act in FILE_CHANGES for action in since_last_try):
        remedy, heads = steps, ()
        text = f"When {failed}, {WHAT_WORKED} to first run `{' && '.join(map(_shown, steps))}`."
    else:
        return None  # It passed by itself, or the code was at fault.
    # An error that prints its own cure needs no memory, and a tool's output must not get to plant a command.
    if not errors or not all(_is_safe_to_suggest(step) and _shown(step) not in failure.text for step in remedy):
        return None
    cues = Cues(situations=distinct([turn.setting]), commands=heads, errors=errors)
    return Claim(Kind.FIX, text, (success, failure, *steps), 0.7, "a command failed and then worked", cues)


def _is_retry(failure: Event, action: Event) -> bool:
    return action.failed and _work(action) == _work(failure)


def _is_variant(failure: Event, success: Event, was_edited: bool) -> bool:
    """Whether the success brought something new. After an edit, only a new program or environment is the cause."""
    old, new = _work(failure), _tried(success, failure)
    has_new_setting = any(set(c.environment) - {v for o in old for v in o.environment} for c in new)
    if was_edited or has_new_setting:
        return has_new_setting or bool({command.path for command in new} - {command.path for command in old})
    is_narrower = len(old) == len(new) == 1 and old[0].head == new[0].head and _options(old[0]) == _options(new[0])
    is_elsewhere = _folders(failure) != _folders(success)
    return is_elsewhere or (not set(new) <= set(old) and not (is_narrower and old[0].path == new[0].path))


def _options(command: Command) -> set[str]:
    """Each option with the word after it. A command that differs only in its files is other work, not a fix."""
    words = (*command.arguments, "")
    return {f"{word} {words[at + 1]}" for at, word in enumerate(words) if word.startswith("-")} | {
        word for word in words if "=" in word
    }


def _folders(action: Event) -> list[Command]:
    return [command for command in parse(action.target) if command.program == "cd"]


def _spelled(command: Command) -> str:
    return " ".join(command.words)


def _shown(action: Event) -> str:
    return shorten(re.sub(r"\s*2>&1|\s*\|\s*(?:head|tail)\b[^|&;]*", "", action.target), _LONGEST_COMMAND).replace(
        "`", "'"
    )


def _quotable(errors: tuple[str, ...]) -> str:
    """Enough of the error to know it by. It is a tool's output, so anything like an instruction is left out."""
    line = errors[0] if errors else ""
    first = next((sentence for sentence in split(line)[:1] if len(sentence) > 25), line)
    return (
        ""
        if _INSTRUCTION.search(first) or addresses_an_ai(first)
        else shorten(first, 110).rstrip(".").replace("`", "'")
    )


def _is_safe_to_suggest(action: Event) -> bool:
    is_piped_to_shell = any(command.is_shell and not command.arguments for command in parse(action.target))
    is_short = len(action.target) <= _LONGEST_COMMAND + 40 and "\n" not in action.target
    return is_short and not is_piped_to_shell and not BYPASS.search(action.target)
