"""Text to vectors, through ONNX Runtime."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from dormouse.language import models
from dormouse.language.words import storable
from dormouse.model.errors import ModelError

Vectors = NDArray[np.float32]
_MAX_TOKENS = 256
_HALFWAY = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"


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

    def embed(self, text: str) -> Embedding: ...

    def embed_query(self, text: str) -> Embedding:
        """As `embed`, for text that looks for other text. Some models are told which is which."""

    def embed_all(self, texts: Sequence[str]) -> list[Embedding]:
        """As `embed`, for texts that are stored: nothing is cached, and `phrasing` has no rows."""

    def pieces(self, text: str) -> list[int]:
        """The ids of the tokens that `embed` gives vectors for."""

    def words(self, text: str) -> list[str]:
        """For each row of `tokens`, the whole lower-case word that it is part of. Punctuation is a word of its own."""


class MiniLM:
    """One text a call: on one thread a batch gains nothing, and would make a quantised vector depend on its batch."""

    name = models.NAME

    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and is read at import.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        try:
            graph = models.WEIGHTS.path.read_bytes() + _also_output(_HALFWAY)
            tokenizer = Tokenizer.from_file(str(models.TOKENIZER.path))
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no base of their own.
            folder = models.WEIGHTS.path.parent
            raise ModelError(f"The embedding model is damaged; delete {folder} to fetch it again.") from error
        tokenizer.truncation = Truncation(_MAX_TOKENS)
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._recent = lru_cache(maxsize=64)(self._run)

    def embed(self, text: str) -> Embedding:
        return self._recent(text)

    def embed_query(self, text: str) -> Embedding:
        return self._recent(text)

    def embed_all(self, texts: Sequence[str]) -> list[Embedding]:
        lasts = (self._states(text, "last_hidden_state")[0] for text in texts)
        return [Embedding(unit(last.mean(axis=0)), unit(last[1:-1]), last[:0].copy()) for last in lasts]

    def pieces(self, text: str) -> list[int]:
        return self._ids(text)[1:-1]

    def words(self, text: str) -> list[str]:
        words: list[list[str]] = []
        for piece in self._tokenizer.decode_tokens(self.pieces(text)):
            if piece.startswith("##") and words:
                words[-1].append(piece[2:])
            else:
                words.append([piece.lower()])
        return [word for pieces in words for word in ["".join(pieces)] * len(pieces)]

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(storable(text[: _MAX_TOKENS * 8])).ids

    def _run(self, text: str) -> Embedding:
        last, halfway = self._states(text, "last_hidden_state", _HALFWAY)
        return Embedding(unit(last.mean(axis=0)), unit(last[1:-1]), unit(halfway[1:-1]))

    def _states(self, text: str, *layers: str) -> list[Vectors]:
        ids = np.array([self._ids(text)], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return [states[0] for states in self._session.run(list(layers), feed)]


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
