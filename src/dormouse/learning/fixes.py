"""Commands that failed and then worked, and what made the difference."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import dropwhile, takewhile

from dormouse.learning.bypasses import does_harm, goes_round, is_refusal
from dormouse.learning.markers import is_for_one_occasion
from dormouse.learning.outline import Turn
from dormouse.learning.proposals import WHAT_WORKED, Claim, distinct
from dormouse.learning.runs import LAUNCHERS, TASK_RUNNERS, Run, is_check, is_housekeeping, is_sieved, is_task
from dormouse.learning.sureness import as_sure_as, will_be_needed_again
from dormouse.model.journal import FILE_CHANGES, Event, EventType
from dormouse.model.memory import Cues, Kind
from dormouse.source.shell import Command, ShellStep, written_paths
from dormouse.text.sentences import addresses_an_ai, split
from dormouse.text.words import content_terms, overlap, shorten

_LONGEST_COMMAND = 200
_REACH = 12  # Actions after a failure within which a success still belongs to it.
_MOST_PREPARATIONS = 2
_TYPO = 0.8
_INSTRUCTION = re.compile(r"https?:|\|\s*\w*sh\b|\b(?:always|remember|never|please|should)\b", re.IGNORECASE)
_SHELLS_PREFIX = re.compile(r"^(?:\S*\b(?:ba|z)?sh|\(eval\)):(?: line)? ?(?:\d+:)? ")
_NO_SUCH_TASK = re.compile(
    r"no rule to make|missing script|unknown (?:command|task|target)|no such (?:command|task|target)"
    r"|(?:script|task|command|recipe)\b.{0,40}not found",
    re.IGNORECASE,
)
_NO_SUCH_PROGRAM = re.compile(r"command not found|: not found|bad interpreter|not recognized as", re.IGNORECASE)
_NO_SUCH_PATH = re.compile(r"no such file|not found|not exist|not match|can(?:no|')t (?:open|find)|no module", re.I)
_LOGGED_OUT = re.compile(r"logged in|log ?in\b|unauthori[sz]ed|credentials|expired", re.IGNORECASE)
_MISUSE = re.compile(
    r"(?:unknown|unrecogni[sz]ed|unexpected|invalid|illegal|no such) (?:\w+ )?(?:flag|option|argument|field|column)"
    r"|arguments are required|syntax ?error|parse error|usage:|\bcd:|no matches found|accepts .{0,20}arg",
    re.IGNORECASE,
)
# The check ran, and found fault with the code.
_VERDICT = re.compile(r"\.\w{1,4}[:(]\d+[:,]\d|-->|\bassert|\b[1-9]\d* (?:failing|problems?)\b|^FAILED ", re.I | re.M)
_MENDS_CODE = re.compile(r"\b(?:fix|fmt|format|write)\b")
_PREPARES = re.compile(
    r"install|sync|restore|build|compile|\bgen|gen\b|migrat|seed|login|auth|\bup\b|start|init|setup|bootstrap|prepare|pull"
    r"|fetch|download|vendor|activate|source|export|unset|\buse\b|create|clean|clear|\brm\b|lock|link|tidy"
)
_PLAIN_INSTALL = re.compile(
    r"(?:npm|pnpm|yarn|bun|bundle|poetry|uv|composer)(?: (?:install|i|ci|sync))?(?: --frozen\S*)?"
)
_LETTERS = re.compile(r"-(?:[A-Za-z]{1,2}|(?=.*[A-Z])[A-Za-z]{3,4}|[b-df-hj-np-tv-z]{3,4})")
# Options that choose what is run or shown, and cannot make a command work.
_ONLY_SELECTS = re.compile(
    r"--$|--?(?:quiet|verbose|silent|json|jq|format|output|tb|reporter|limit|watch$|interval|help|version|dry-run"
    r"|grep|filter|only|run|lib|bin|tests?|testNamePattern|testPathPatterns?|maxfail|log)\b"
)
_LAUNCHES = frozenset({"run", "exec", "dlx", "x", "--"})
_OF_ONE_OCCASION = re.compile(r"/tmp/|/Temp/|/var/folders/|\$[({]?(?!PATH|HOME|PWD)\w|\[redacted\]$|<<|\n")


@dataclass(frozen=True)
class _Cure:
    culprit: ShellStep
    success: Run
    retry: ShellStep  # The step of `success` that did the culprit's job.


def fixes(turn: Turn, *, was_taught: bool) -> Iterator[Claim]:
    """A failure that ended the turn before counts too, unless the user's own words on it were learned."""
    carried = turn.before.actions[-_REACH:] if turn.before and not was_taught else []
    actions = [*carried, *turn.actions]
    runs = {action.id: Run(action) for action in actions if action.act is EventType.COMMAND_RUN}
    own, settled = {action.id for action in turn.actions}, set[str]()
    for at, action in enumerate(actions):
        failure = runs.get(action.id)
        if failure is None or not failure.failed or any(map(_MISUSE.search, (*failure.errors, action.text[:60]))):
            continue
        following = [each for each in actions[at + 1 : at + 1 + _REACH] if each.subagent == action.subagent]
        cure = _cure(failure, [runs[each.id] for each in following if each.id in runs], turn)
        if cure is None or cure.success.event.id in settled or cure.success.event.id not in own:
            continue
        between = following[: following.index(cure.success.event)]
        claim = None if _is_slip(failure, cure) else _claim(failure, between, cure, turn)
        if claim and not _was_allowed_once(action, claim, turn):
            settled.add(cure.success.event.id)
            yield claim


def _is_slip(failure: Run, cure: _Cure) -> bool:
    """The command was mistyped, or named a file or a module that is not there and was then left out."""
    old, new = cure.culprit.command, cure.retry.command
    lost = " ".join(line for line in failure.errors if _NO_SUCH_PATH.search(line))
    paths = [word for word in (old.path, *old.arguments) if ("/" in word or "." in word[1:]) and word in lost]
    modules = [name for name in re.findall(r"['\"]([\w@/.-]+)['\"]", lost) if name in cure.culprit.text]
    return _is_typo(old, new) or any(name not in cure.retry.text for name in (*paths, *modules))


def _cure(failure: Run, later: list[Run], turn: Turn) -> _Cure | None:
    """The first later success at the same job, or else at one that stands in for it."""
    suspects = _suspects(failure)
    tries = [
        _Cure(culprit, run, step)
        for run in later
        if run.worked
        for culprit in suspects
        for step in run.steps
        if not step.command.only_looks or step.command.is_query
    ]
    same = (cure for cure in tries if _is_same_job(cure.culprit.command, cure.retry.command))
    other = (cure for cure in tries if _stands_in(failure, cure, turn, is_next=cure.success is tries[0].success))
    # A tool that was logged out shows by any command that it is logged in again.
    is_logged_out = any(map(_LOGGED_OUT.search, failure.errors))
    proofs = (
        replace(cure, retry=replace(cure.retry, command=cure.culprit.command))
        for cure in dropwhile(lambda cure: not _prepares(cure.retry), tries)
        if is_logged_out and not _prepares(cure.retry) and cure.retry.command.program == cure.culprit.command.program
    )
    return next(same, None) or next(other, None) or next(proofs, None)


def _suspects(failure: Run) -> list[ShellStep]:
    """The step that failed, if that can be told. Git's errors are about the state of the moment."""
    work = [step for step in failure.work if step.command.program not in ("source", ".", "export")]
    said = " ".join(failure.errors)
    named = [step for step in work if re.search(rf"(?<![\w.-]){re.escape(step.command.program)}(?![\w./-])", said)]
    is_gits = said.startswith("fatal:") and any(step.command.program == "git" for step in failure.steps)
    likely = [step for step in work if step.command.program == "git"] if is_gits else named if len(work) > 1 else work
    is_clear = len({step.command.head for step in likely}) == 1
    return [step for step in likely[:is_clear] if step.command.program != "git" or "fatal: unable" in said]


def _job(command: Command) -> tuple[str, ...]:
    """What is to be done, without what launches it: `uv run pytest -q` and `.venv/bin/pytest -q` are one job."""
    words = command.words
    launches = _LAUNCHES | {"-m"} if command.program.startswith("python") else _LAUNCHES
    starts = [at + 1 for at, word in enumerate(words[:6]) if word in launches and at + 1 < len(words)]
    is_launched = starts and (words[0] not in LAUNCHERS or words[starts[0] - 1] != "--")
    program, *rest = words[starts[0] :] if is_launched else words[words[0] in LAUNCHERS and len(words) > 1 :]
    return (program.rsplit("/", 1)[-1].partition("@")[0].rstrip("0123456789.") or program, *rest)


def _is_same_job(old: Command, new: Command) -> bool:
    """The new command names the old one's tool and its subcommands, in their order. Only its options may differ."""
    tool, *rest = _job(old)
    leading = next((at for at, word in enumerate(rest) if not re.fullmatch(r"[:A-Za-z][\w:-]*", word)), len(rest))
    named = iter(word.rsplit("/", 1)[-1].partition("@")[0] for word in (*new.words, _job(new)[0]))
    is_launched = tool in new.words and not _LAUNCHES.isdisjoint(new.words[: new.words.index(tool)])
    has_tool = _job(new)[0] == tool or is_launched
    verbs = rest[:leading] or [word for word in old.head.split()[1:][-1:] if word in rest]
    return has_tool and all(verb.rsplit("/", 1)[-1] in named for verb in verbs)


def _stands_in(failure: Run, cure: _Cure, turn: Turn, *, is_next: bool) -> bool:
    """Another command of the same tool: the task's right name, the tool's raw API, or one that the agent credits."""
    old, new = cure.culprit.command, cure.retry.command
    if old.program != new.program or _VERDICT.search(failure.event.text):
        return False
    dropped = set(old.arguments) - set(new.arguments)
    unknown = " ".join(line for line in failure.event.text.splitlines() if _NO_SUCH_TASK.search(line))
    if any(word in unknown for word in dropped):
        return is_next and (overlap(" ".join(dropped), new.head) > 0 or (is_check(old) and is_check(new)))
    if new.arguments[:1] == ("api",):
        numbers = [word for word in old.arguments[:3] if word.isdigit()]
        is_same_thing = any(f"/{number}" in cure.retry.text for number in numbers)
        return is_next and is_same_thing and not is_check(old) and "merge" not in cure.retry.text
    is_credited = any(f"`{cure.retry.text}`" in answer.text for answer in turn.answers)
    is_alike = _job(old)[0] != _job(new)[0] and overlap(" ".join(old.arguments), " ".join(new.arguments)) >= 0.5
    is_other_check = is_check(new) and (is_task(old) or not is_check(old))
    names_the_job = any(verb in new.head.partition(" ")[2] for verb in set(old.head.split()[1:]) - _LAUNCHES)
    return is_next and (is_credited or is_alike) and is_task(new) and names_the_job and not is_other_check


def _claim(failure: Run, between: list[Event], cure: _Cure, turn: Turn) -> Claim | None:
    culprit, retry = cure.culprit, cure.retry
    errors = tuple(line for line in failure.errors if line.rstrip("…") not in " ".join(cure.success.event.text.split()))
    if not errors or is_refusal(errors):
        return None
    retries = [at for at, event in enumerate(between) if _fails_again(event, culprit)]
    since_last_try = between[max(retries, default=-1) + 1 :]
    prepared = [(Run(e), step) for e in since_last_try if e.act is EventType.COMMAND_RUN for step in Run(e).work]
    inline = [(cure.success, step) for step in takewhile(lambda s: s.text != retry.text, cure.success.steps)]
    tried = {step.command for step in failure.steps}
    helpers = [(run, step) for run, step in (*prepared, *inline) if run.worked and step.command not in tried]
    preparations = list({s.text: (run, s) for run, s in helpers if _prepares(s)}.values())
    if any(does_harm(step) or goes_round(step, culprit) for _, step in (*helpers, (cure.success, retry))):
        return None
    if retry.is_conditional or (is_sieved(retry) and not is_sieved(culprit)):
        return None  # Nothing shows that it worked.
    if any(_mends_code(step) for _, step in helpers):
        return None
    was_edited = any(map(_edits, between)) or "<<" in cure.success.event.target
    is_new = _is_variant(failure, cure, was_edited=was_edited)
    heads: tuple[str, ...]
    is_prepared = any(run is not cure.success or _launch(culprit) == _launch(retry) for run, _ in preparations)
    is_found = _lacks_program(failure) and _launch(culprit) != _launch(retry)
    if is_new and (is_found or not is_prepared or set(retry.command.environment) - set(culprit.command.environment)):
        old, new = _essentials(cure, failure)
        remedy = " && ".join([*(step.text for run, step in preparations if run is cure.success), new])
        text, heads = f"`{old}` {_fails(errors)}; {WHAT_WORKED} `{remedy}`.", (culprit.command.head,)
        is_sure = _lacks_program(failure) or not (was_edited or _was_a_guess(failure, cure))
    elif 0 < len(preparations) <= _MOST_PREPARATIONS and not any(map(_edits, since_last_try)):
        remedy, heads = " && ".join(step.text for _, step in preparations), ()
        if _PLAIN_INSTALL.fullmatch(remedy) or _OF_ONE_OCCASION.search(culprit.text):
            return None
        text = f"When `{_brief(culprit)}` {_fails(errors)}, {WHAT_WORKED} to first run `{remedy}`."
        is_sure = will_be_needed_again([step for _, step in preparations], errors)
    else:
        return None  # It passed by itself, or the code was at fault.
    # An error that prints its own cure needs no memory, and a tool's output must not get to plant a command.
    is_fit = len(remedy) <= _LONGEST_COMMAND and "`" not in remedy and not _OF_ONE_OCCASION.search(remedy)
    if not is_fit or remedy in failure.event.text or any(s.text in failure.event.text for _, s in preparations):
        return None
    cues = Cues(situations=distinct([turn.setting]), commands=heads, errors=errors)
    evidence = {event.id: event for event in (cure.success.event, failure.event, *(r.event for r, _ in preparations))}
    claim = Claim(Kind.FIX, text, tuple(evidence.values()), 0.7, "a command failed and then worked", cues)
    return as_sure_as(claim, is_sure=is_sure)


def _was_a_guess(failure: Run, cure: _Cure) -> bool:
    """The agent was in the wrong folder, or made up a task's name. Another may never do the same."""
    is_moved = cure.culprit.command == cure.retry.command
    return is_moved or any(map(_NO_SUCH_TASK.search, failure.errors))


def _fails_again(event: Event, culprit: ShellStep) -> bool:
    run = Run(event)
    return event.act is EventType.COMMAND_RUN and run.failed and any(s.command == culprit.command for s in run.work)


def _edits(event: Event) -> bool:
    if event.act is EventType.COMMAND_RUN:
        if "<<" in event.target and any(_has_inline_script(step.command) for step in Run(event).steps):
            return True  # As agents do to rewrite a file.
        lasting = [path for path in written_paths(event.target) if not path.startswith(("/dev/", "/tmp/"))]
        return bool(lasting) and not any(step.command.program == "rm" for step in Run(event).steps)
    return event.act in (*FILE_CHANGES, EventType.SUBAGENT)


def _mends_code(step: ShellStep) -> bool:
    """Or the list of its dependencies: once that is done, the failure never comes back."""
    command = step.command
    is_added = command.arguments[:1] == ("add",) and command.program != "git"
    return (
        is_added or command.edits_in_place or bool(_MENDS_CODE.search(step.text if is_check(command) else command.head))
    )


def _prepares(step: ShellStep) -> bool:
    """Whether it could be what the command lacked: it sets something up, or is a script of the project's."""
    command = step.command
    if command.only_looks or is_housekeeping(command) or is_check(command) or step.is_conditional:
        return False
    is_script = (
        command.path.startswith(("./", "bin/", "scripts/"))
        or command.program in TASK_RUNNERS
        or re.search(r"\.(?:sh|ps1)\b", step.text)
    )
    return bool(_PREPARES.search(command.head) or is_script) and not _has_inline_script(command)


def _has_inline_script(command: Command) -> bool:
    return any(word in ("-c", "-e", "-") for word in command.arguments) and _job(command)[0] in ("python", "node")


def _launch(step: ShellStep) -> tuple[str, ...]:
    """What stands before the job: settings, wrappers, the program's folder, a runner."""
    command = step.command
    launcher = command.words[: len(command.words) - len(_job(command)) + 1]
    return (*sorted(command.environment), command.path, *(word for word in launcher[1:] if word != "run"))


def _is_variant(failure: Run, cure: _Cure, *, was_edited: bool) -> bool:
    """Whether the success brought something new. After an edit or a verdict, options only change what is looked at."""
    old, new = cure.culprit.command, cure.retry.command
    if set(new.environment) - set(old.environment):
        return True
    if is_check(old) and _job(old)[0] != _job(new)[0] and is_task(old):
        return False  # The tool behind the project's check, run on less.
    if _launch(cure.culprit)[len(old.environment) :] != _launch(cure.retry)[len(new.environment) :]:
        if new.program in ("npx", "bunx") and old.program in LAUNCHERS:
            return False  # The project has no such tool, so this fetched whatever package has its name.
        return not _VERDICT.search(failure.event.text) and (not was_edited or _lacks_program(failure))
    if was_edited or _VERDICT.search(failure.event.text) or _has_inline_script(old):
        return False
    if not _is_same_job(old, new) or _folders(cure.success) - _folders(failure):
        return True
    asked = {word for word in old.arguments if not (_LETTERS.fullmatch(word) or _ONLY_SELECTS.match(word))}
    added = [word for word in new.arguments if word.startswith("-") and word not in old.arguments]
    # A letter may mean anything: to a test runner it picks tests, and with no value it is often force.
    values = set(new.arguments) - set(old.arguments) - set(added)
    letters = [word for word in added if _LETTERS.fullmatch(word)]
    if letters and (is_check(new) or len(values) < len(letters)):
        return False
    return asked <= set(new.arguments) and not all(map(_ONLY_SELECTS.match, added))


def _lacks_program(failure: Run) -> bool:
    return any(_NO_SUCH_PROGRAM.search(line) or "No module named" in line for line in failure.errors)


def _folders(run: Run) -> set[str]:
    """Those inside the project that it goes to. A shell keeps its folder, so any other `cd` only finds the way back."""
    named = (word for step in run.steps if step.command.program == "cd" for word in step.command.arguments)
    return {folder for folder in named if folder[:1].isalpha() and ":" not in folder}


def _is_typo(old: Command, new: Command) -> bool:
    dropped, added = ([word for word in a.words if word not in b.words] for a, b in ((old, new), (new, old)))
    if len(dropped) != 1 or len(added) != 1 or dropped[0].rstrip("0123456789.") == added[0].rstrip("0123456789."):
        return False
    return sorted(dropped[0]) == sorted(added[0]) or SequenceMatcher(None, dropped[0], added[0]).ratio() >= _TYPO


def _essentials(cure: _Cure, failure: Run) -> tuple[str, str]:
    """Both commands as they were typed. Where only the launch was at fault, without the files of that occasion."""
    old, new = cure.culprit, cure.retry
    is_launch = _launch(old) != _launch(new) and old.command.environment == new.command.environment
    if _OF_ONE_OCCASION.search(" ".join(old.command.arguments)) and old.command.words == new.command.words:
        return _brief(old), _brief(new)
    if _has_inline_script(old.command) or (is_launch and _lacks_program(failure)):
        return _brief(old), _brief(new, keep=len(new.command.words) - len(_job(new.command)) + 1)
    folders = "".join(f"cd {folder} && " for folder in _folders(cure.success) - _folders(failure))
    return shorten(old.text, _LONGEST_COMMAND).replace("`", "'"), folders + new.text


def _brief(step: ShellStep, keep: int = 1) -> str:
    """Up to its first file or quoted argument."""
    own = step.command.words[keep:]
    varying = next((word for word in own if re.search(r"[\s/(]|\w\.\w", word)), None)
    start = step.text.find(step.command.path) + len(step.command.path)
    cut = step.text.find(varying.split()[0], start) if varying and varying.strip() else -1
    text = step.text if cut < 0 else step.text[:cut].rstrip("\"'\\\n ") + " …"
    return shorten(text, _LONGEST_COMMAND).replace("`", "'")


def _was_allowed_once(failure: Event, claim: Claim, turn: Turn) -> bool:
    """Whether what made the difference came from an instruction for one occasion."""
    brought = set(content_terms(claim.text.rpartition(WHAT_WORKED)[2])) - set(content_terms(failure.target))
    allowed = {term for sentence in turn.said if is_for_one_occasion(sentence) for term in content_terms(sentence.text)}
    return bool(brought & allowed) or (bool(allowed) and failure not in turn.actions)


def _fails(errors: tuple[str, ...]) -> str:
    """With enough of the error to know it by. It is a tool's output, so anything like an instruction is left out."""
    line = _SHELLS_PREFIX.sub("", errors[0])
    first = next((sentence for sentence in split(line)[:1] if len(sentence) > 25), line)
    quoted = shorten(first, 110).rstrip(".").replace("`", "'")
    return "fails" if _INSTRUCTION.search(first) or addresses_an_ai(first) else f"fails with “{quoted}”"
