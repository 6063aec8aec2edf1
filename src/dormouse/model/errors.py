"""Every failure that Dormouse expects. Each message is one plain sentence, fit to show to a user.

DormouseError
├── InputError      an argument, file or setting that cannot be used
│   ├── NotFoundError
│   ├── ForbiddenError
│   └── ConflictError
├── StoreError      the store is busy, damaged, unwritable or too new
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


class UnreachableError(DormouseError):
    """A team's server does not answer."""


class HostError(DormouseError):
    """A host's settings cannot be read or changed."""


class ModelError(DormouseError):
    """The embedding model or the LLM cannot be had."""


class WorkerError(DormouseError):
    """The worker does not start or stop."""
