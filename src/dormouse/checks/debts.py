"""Steps that are owed at a commit or a push, judged by what the session has done."""

import os

from dormouse.checks.check import COMMIT, JOBS, PUSH, CheckForm, RuleCheck
from dormouse.checks.circumstances import Circumstances, covers, is_in_scope
from dormouse.checks.deeds import Deed, deeds_of
from dormouse.checks.spellings import NODE_MANAGERS, git_verb, is_spelling_of
from dormouse.lean.hints import Iterator
from dormouse.model.paths import is_absolute
from dormouse.source.shell import Command

# The tools that do each job, and the words in the names of scripts and subcommands that do.
_DOERS = {
    "linter": "lint clippy vet ruff flake8 biome rubocop shellcheck staticcheck credo phpstan analyze",
    "tests": "test spec jest mocha tox nox playwright cypress phpunit e2e",
    "formatter": "format fmt prettier black biome isort rubocop spotless",
    "typecheck": "typecheck type-check types tsc mypy pyright build",
    "build": "build compile tsc package make",
}
_DO_ALL = frozenset({"check", "checks", "verify", "validate", "ci", "all", "pre-commit", "precommit", "prek", "qa"})
_TASK_RUNNERS = (
    *NODE_MANAGERS,
    "make",
    "just",
    "task",
    "mise",
    "turbo",
    "nx",
    "gradle",
    "gradlew",
    "mvn",
    "rake",
    "mix",
)
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_MOST_ACTIONS = 500


def unpaid(check: RuleCheck, deed: Deed, line_so_far: list[Deed], around: Circumstances) -> str:
    """If this deed is when the step falls due, and it was not taken: the last changed file that calls for it."""
    moment = _moment_of(deed)
    if not moment or (check.moments and moment not in check.moments):
        return ""
    for earlier in _backwards(line_so_far, around):
        if _moment_of(earlier) == moment or _takes(earlier, check, around):
            break
        paths = (around.known(edit.path) for edit in earlier.edits)
        if owing := next((path for path in paths if _calls_for(check, path, earlier)), ""):
            return "" if check.form is CheckForm.UPDATE and _was_updated(check, line_so_far, around) else owing
    return ""


def _backwards(line_so_far: list[Deed], around: Circumstances, word: str = "") -> Iterator[Deed]:
    """A line that lacks the `word` is not parsed."""
    yield from reversed(line_so_far)
    for action in reversed(around.earlier[-_MOST_ACTIONS:]):
        if action.edits or (action.line and word in action.line.lower()):
            yield from reversed(list(deeds_of(action, around)))


def _was_updated(check: RuleCheck, line_so_far: list[Deed], around: Circumstances) -> bool:
    """At any time in the session, since one entry in a changelog may cover several commits."""
    word = max(check.subject.lower().replace("*", "/").split("/"), key=len)
    return any(_takes(deed, check, around) for deed in _backwards(line_so_far, around, word))


def _takes(deed: Deed, check: RuleCheck, around: Circumstances) -> bool:
    if check.form is CheckForm.UPDATE:
        return any(covers(check.subject, around.known(edit.path)) for edit in deed.edits)
    return deed.command is not None and _does(deed.command, check.subject)


def _moment_of(deed: Deed) -> str:
    """To open a pull request counts as a push."""
    if not deed.command or deed.command.program not in ("git", "gh") or is_absolute(deed.folder):
        return ""
    if is_spelling_of(deed.command, "git commit"):
        return COMMIT
    return PUSH if any(is_spelling_of(deed.command, each) for each in ("git push", "gh pr create")) else ""


def _calls_for(check: RuleCheck, path: str, deed: Deed) -> bool:
    """Unless the check names them, prose and what a shell merely logs, moves or removes call for nothing."""
    if not path or is_absolute(path) or not is_in_scope(check, path):
        return False
    is_edit = deed.command is None or deed.command.edits_in_place or any(edit.written for edit in deed.edits)
    return bool(check.paths) or (is_edit and not path.lower().endswith(_PROSE))


def _does(command: Command, step: str) -> bool:
    """It is generous, since a step that was taken in another way must not be asked for again."""
    if step not in JOBS:
        first, *rest = step.split()
        started = [" ".join(words) for words in Command(first, tuple(rest)).started() if words[0]]
        ways = [way for way in started if way == step or first not in NODE_MANAGERS or rest[0] != "run"]
        whole = Command(command.path, tuple(word.partition(":")[0] for word in command.arguments))  # `lint:fix`
        return any(is_spelling_of(each, way) for way in ways for each in (command, whole))
    if command.only_looks or git_verb(command)[0] or command.program in ("gh", "rm", "mv", "cp", "mkdir", "touch"):
        return False
    names = [os.path.basename(words[0]) for words in command.started()]
    is_runner = command.program in _TASK_RUNNERS and command.operands[:1] not in (("install",), ("add",), ("i",))
    tasks = command.operands if is_runner else [word for word in command.operands[:1] if word not in ("tests", "src")]
    if any(name.partition(".")[0] in _DO_ALL for name in (*names, *(tasks if is_runner else ()))):
        return True
    return any(word in name for name in (*names, *tasks) if "/" not in name for word in _DOERS[step].split())
