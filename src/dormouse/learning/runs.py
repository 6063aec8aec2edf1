"""A command that the agent ran: which of its steps do work, and whether they really failed or really worked."""

import re
from dataclasses import dataclass
from functools import cached_property

from dormouse.model.journal import Event
from dormouse.source.shell import Command, ShellStep, hides_status, steps
from dormouse.text.failures import reports_failure, signature

# The host's own words in place of an output: the command never ran, or had not ended.
_NO_OUTCOME = re.compile(
    r"<tool_use_error>|\[Request interrupted|\[excluded\]|running in (?:the )?background|Process running with session"
    r"|Permission (?:to use|for this)|PreToolUse:|requires approval|BLOCKED\b"
    r"|running in terminal (?:with )?ID|moved to (?:the background using the|background terminal) ID"
)
_CHECKS = re.compile(
    r"(?:py|vi|mini)?tests?|specs?|e2e|\w*checks?|[\w-]*lint|verify|validate|vet|clippy|audit|jest|rspec|mocha|phpunit|tsc"
    r"|mypy|pyright|ruff|flake8|rubocop|biome|tox|nox|pre-commit|prek|fmt|gofmt|format|prettier|black"
)
_HOUSEKEEPING = frozenset({"git", "mkdir", "touch", "wait", "exit", "set", "read"})
TASK_RUNNERS = frozenset({"make", "just", "task", "rake", "mise"})
LAUNCHERS = frozenset({"npx", "bunx", "uvx", "npm", "pnpm", "yarn", "bun"})
_SIEVES = frozenset({"grep", "egrep", "rg", "wc", "awk"})


@dataclass(frozen=True)
class Run:
    event: Event

    @cached_property
    def steps(self) -> tuple[ShellStep, ...]:
        return steps(self.event.target)

    @cached_property
    def work(self) -> list[ShellStep]:
        """The steps that do something. Failing those, the ones that ask a tool such as `kubectl`."""
        doing = [step for step in self.steps if not step.command.only_looks]
        return doing or [step for step in self.steps if step.command.is_query]

    @cached_property
    def errors(self) -> tuple[str, ...]:
        return signature(self.event.text)

    @property
    def has_ended(self) -> bool:
        return not self.event.is_refused and not _NO_OUTCOME.search(self.event.text[:300])

    @cached_property
    def failed(self) -> bool:
        """A search that finds nothing fails too, and means nothing by it. A log that is read holds others' errors."""
        if not (self.work and self.has_ended):
            return False
        return self.event.failed or (reports_failure(self.event.text) and hides_status(self.event.target))

    @property
    def worked(self) -> bool:
        return bool(self.work) and self.has_ended and not (self.event.failed or self.failed)


def steps_taken(commands: list[Event]) -> list[ShellStep]:
    """Those that did something."""
    worked = (step for run in map(Run, commands) if run.worked for step in run.work)
    return [step for step in worked if not (step.command.only_looks or step.is_conditional)]


def is_check(command: Command) -> bool:
    """Whether it tests, lints or formats the code."""
    return any(_CHECKS.fullmatch(part) for word in command.head.split() for part in (word, *word.split(":")))


def is_housekeeping(command: Command) -> bool:
    return command.program in _HOUSEKEEPING and command.arguments[:1] not in (("submodule",), ("lfs",))


def is_the_projects(command: Command) -> bool:
    """A script or a task of its own, as against a tool that any project has."""
    is_script = command.path.startswith(("./", "bin/", "scripts/"))
    return is_task(command) or is_script or any(word.endswith((".sh", ".ps1", ".py")) for word in command.arguments[:3])


def is_task(command: Command) -> bool:
    """One that the project defines, and which may well do what a tool's own command did not."""
    return command.program in TASK_RUNNERS | LAUNCHERS or command.arguments[:1] == ("xtask",)


def is_sieved(step: ShellStep) -> bool:
    """Whether a filter may have dropped its error along with its status."""
    return any(command.program in _SIEVES for command in step.filters)
