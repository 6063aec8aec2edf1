"""Long-term memory for AI coding agents.

Only the names in `__all__` are public. They load on first use, because every hook runs this file.
"""

__version__ = "0.1.0"
__all__ = ["Answer", "Client", "DormouseError", "Hit", "Note", "Record", "Source", "Task", "open"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dormouse.api.client import Answer, Client, DormouseError, Hit, Note, Record, Source, Task, open


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'dormouse' has no attribute {name!r}")
    from dormouse.api import client

    return getattr(client, name)
