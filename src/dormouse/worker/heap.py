"""Giving freed memory back to the system."""

import ctypes
import sys

# glibc keeps what loading the model and the vectors has freed: about a quarter of the worker's size.
_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def trim() -> None:
    if _TRIM:
        _TRIM(0)
