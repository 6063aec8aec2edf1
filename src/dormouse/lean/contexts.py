"""`suppress` without `contextlib`."""

from dormouse.lean.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from contextlib import suppress as suppress
else:

    class suppress:
        def __init__(self, *kinds):
            self._kinds = kinds

        def __enter__(self):
            pass

        def __exit__(self, kind, error, trace):
            return isinstance(error, self._kinds)
