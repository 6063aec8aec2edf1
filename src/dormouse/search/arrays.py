"""The shapes of search's arrays. Events and memories are known by their seqs, and no seq is 0."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Seqs = NDArray[np.int32]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]
NO_SEQS: Seqs = np.zeros(0, np.int32)


def top(scores: NDArray[Any], limit: int) -> NDArray[np.intp]:
    """The places of the highest scores, in no order."""
    return np.argpartition(scores, -limit)[-limit:] if len(scores) > limit else np.arange(len(scores))


def places(known: Seqs, seqs: Seqs) -> NDArray[np.intp]:
    """Where each of `seqs` is in `known`, which is sorted; `len(known)` for one that is not there."""
    at = np.searchsorted(known, seqs)
    return np.where(np.append(known, -1)[at] == seqs, at, len(known))
