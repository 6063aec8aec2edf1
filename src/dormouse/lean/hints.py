"""The names that type hints use, without `typing` and `collections`."""

__all__ = ["TYPE_CHECKING", "Any", "Callable", "Iterable", "Iterator", "Mapping", "Protocol", "Sequence"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any, Protocol
else:
    from _collections_abc import Callable, Iterable, Iterator, Mapping, Sequence

    Any = Protocol = object
