"""Every failure that Dormouse expects. Each message is one plain sentence, fit to show to a user.

DormouseError
├── InputError      an argument, file or setting that cannot be used
│   ├── NotFoundError
│   ├── ForbiddenError
│   └── ConflictError
├── StoreError      the store is busy, damaged, unwritable or too new
│   └── ReadOnlyError
├── UnreachableError  a team's server does not answer
├── HostError       a host's settings cannot be read or changed
├── ModelError      the embedding model or the LLM cannot be had
└── WorkerError     the worker does not start or stop
"""


class DormouseError(Exception):
    """The root of the family."""


class InputError(DormouseError):
    """An argument, file or setting cannot be used."""


class NotFoundError(InputError):
    """No memory, event or change has this id."""


class ForbiddenError(InputError):
    """A token does not allow this."""


class ConflictError(InputError):
    """What was to be changed has been changed by someone else."""


class StoreError(DormouseError):
    """The store is busy, damaged, unwritable or too new."""


class ReadOnlyError(StoreError):
    """The home cannot be written from this process."""

    def __init__(self, home: object) -> None:
        super().__init__(
            f"This has to write to {home}, which is read-only here. "
            "In an agent's sandbox, use Dormouse's MCP tools, or run the command outside it."
        )


class UnreachableError(DormouseError):
    """A team's server does not answer."""


class HostError(DormouseError):
    """A host's settings cannot be read or changed."""


class ModelError(DormouseError):
    """The embedding model or the LLM cannot be had."""


class WorkerError(DormouseError):
    """The worker does not start or stop."""


def unnameable(error: UnicodeEncodeError) -> InputError:
    """For a path or an argument with bytes that are not UTF-8, which neither the store nor the settings can hold."""
    before, after = error.object[: error.start].split("\n")[-1], error.object[error.start :].split("\n")[0]
    name = (before[-200:] + after[:200]).encode("utf-8", "replace").decode()
    return InputError(f"{name} has a name that is not valid UTF-8, at the question mark. Rename it.")


def unusable(error: OSError) -> InputError:
    return InputError(f"{error.filename or 'A file'} cannot be used: {error.strerror}.")
