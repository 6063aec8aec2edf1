"""Text to vectors: what an embedder does, and the built-in one."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from dormouse.embeddings import models
from dormouse.embeddings.onnx import MOST_TOKENS, Network, Pieces
from dormouse.model.errors import ModelError

Vectors = NDArray[np.float32]
_LAST = "last_hidden_state"
_HALFWAY = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"
_TOKENS_KEPT = 3000  # Of recent texts, at 3 kB each. Sleep reads one sentence for several purposes.


@dataclass(frozen=True, slots=True)
class Embedding:
    vector: Vectors  # Of unit length, as is each row of `tokens`.
    tokens: Vectors  # An endpoint gives no rows.
    # The tokens halfway through the model. The last layer keeps what a text is about; this one still shows how it is
    # put, and tells a rule from a request better (average precision 0.96 against 0.93, on an unseen author's examples).
    phrasing: Vectors


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Stored vectors are keyed by this."""

    @property
    def built_in(self) -> "Embedder | None":
        """The model that the classifiers were trained on, if it has arrived. Only it gives `phrasing`."""

    def embed(self, text: str) -> Embedding:
        """A chosen model may raise `ModelError`, here and below. Keywords then serve."""

    def embed_query(self, text: str) -> Embedding:
        """As `embed`, for text that looks for other text. Some models are told which is which."""

    def embed_all(self, texts: Sequence[str]) -> list[Embedding]:
        """As `embed`, for texts that are stored: `phrasing` has no rows."""

    def pieces(self, text: str) -> list[int]:
        """The ids of the tokens that `embed` gives vectors for."""

    def words(self, text: str) -> list[str]:
        """For each row of `tokens`, the whole lower-case word that it is part of. Punctuation is a word of its own."""


class MiniLM:
    """The built-in model."""

    name = models.NAME

    def __init__(self) -> None:
        try:
            self._pieces = Pieces(models.TOKENIZER.path)
            self._network = Network(models.WEIGHTS.path.read_bytes() + _also_output(_HALFWAY))
        except Exception as error:
            folder = models.WEIGHTS.path.parent
            raise ModelError(
                f"The embedding model in {folder} is damaged; `dormouse doctor --fix` fetches it again."
            ) from error
        self._recent: dict[tuple[int, ...], Embedding] = {}  # By token ids, the last used last.
        self._lock = threading.Lock()

    @property
    def built_in(self) -> Embedder:
        return self

    def embed(self, text: str) -> Embedding:
        ids = (*self._pieces.opening, *self.pieces(text), *self._pieces.closing)
        made = self._recent.get(ids) or self._run(list(ids))
        with self._lock:
            self._recent.pop(ids, None)
            self._recent[ids] = made
            while sum(map(len, self._recent)) > _TOKENS_KEPT:
                del self._recent[next(iter(self._recent))]
        return made

    def embed_query(self, text: str) -> Embedding:
        return self.embed(text)

    def embed_all(self, texts: Sequence[str]) -> list[Embedding]:
        return [Embedding(made.vector, made.tokens, made.tokens[:0]) for made in map(self.embed, texts)]

    def pieces(self, text: str) -> list[int]:
        return self._pieces.of(text, MOST_TOKENS - 2)

    def words(self, text: str) -> list[str]:
        return self._pieces.words(self.pieces(text))

    def _run(self, ids: list[int]) -> Embedding:
        last, halfway = self._network.run(ids, (_LAST, _HALFWAY))
        return Embedding(unit(last.mean(axis=0)), unit(last[1:-1]), unit(halfway[1:-1]))


def built_in() -> MiniLM | None:
    """None if it is missing or damaged."""
    try:
        return MiniLM() if models.is_downloaded() else None
    except ModelError:
        return None


def _also_output(name: str) -> bytes:
    """A protobuf `graph { output { name } }`. Appended to a model's file, it merges into the model's own graph."""
    message = name.encode()
    for field in (1, 12, 7):
        message = bytes([field << 3 | 2, len(message)]) + message
    return message


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def pack(vectors: Vectors) -> bytes:
    """One byte a dimension. `unpack` restores the length, so each vector is scaled to use the whole range."""
    peak = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return bytes(np.rint(vectors / peak * 127).astype(np.int8).tobytes())


def unpack(data: bytes, width: int) -> Vectors:
    return unit(np.frombuffer(data, dtype=np.int8).reshape(-1, width).astype(np.float32))
