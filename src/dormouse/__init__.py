"""Long-term memory for AI coding agents.

Only the names in `__all__` are public. They load on first use, because every hook runs this file.
"""

__version__ = "0.2.0"
__all__ = [
    "Answer",
    "AsyncClient",
    "Client",
    "DormouseError",
    "Erasure",
    "Hit",
    "MemoryCheck",
    "Message",
    "Note",
    "Record",
    "Source",
    "Task",
    "open",
    "open_async",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dormouse.sdk.asynchronous import AsyncClient, open_async
    from dormouse.sdk.client import (
        Answer,
        Client,
        DormouseError,
        Erasure,
        Hit,
        MemoryCheck,
        Message,
        Note,
        Record,
        Source,
        Task,
        open,
    )


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'dormouse' has no attribute {name!r}")
    if "async" in name.lower():
        from dormouse.sdk import asynchronous

        return getattr(asynchronous, name)
    from dormouse.sdk import client

    return getattr(client, name)
