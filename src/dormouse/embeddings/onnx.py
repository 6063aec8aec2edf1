"""A tokenizer and an ONNX model, run on one thread and one text at a time.

On one thread a batch gains nothing, and would make a quantised vector depend on its batch.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from string import punctuation

import numpy as np
from numpy.typing import NDArray

from dormouse.text.words import storable

MOST_TOKENS = 256
INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
_WORD_STARTS = "▁ĠĊ"  # How SentencePiece writes a space, and byte-level BPE a space and a newline.


class Pieces:
    """Text to token ids. `opening` and `closing` are the special ones that the model expects around them."""

    def __init__(self, file: Path) -> None:
        from tokenizers import Tokenizer, models

        tokenizer = Tokenizer.from_file(str(file))
        tokenizer.truncation = tokenizer.padding = None
        self._glue = tokenizer.model.continuing_subword_prefix if isinstance(tokenizer.model, models.WordPiece) else ""
        self._tokenizer = tokenizer.compile()
        bare, whole = self.of("a", MOST_TOKENS), self._tokenizer.encode("a").ids
        start = whole.index(bare[0])
        self.opening, self.closing = whole[:start], whole[start + len(bare) :]

    def of(self, text: str, limit: int) -> list[int]:
        return self._tokenizer.encode(storable(text[: MOST_TOKENS * 8]), add_special_tokens=False).ids[:limit]

    def words(self, ids: list[int]) -> list[str]:
        """For each token, the lower-case word that it is part of."""
        words: list[list[int]] = []
        last = ""
        for id, piece in zip(ids, self._tokenizer.decode_tokens(ids), strict=True):
            if words and self._continues(last, piece):
                words[-1].append(id)
            else:
                words.append([id])
            last = piece
        return [said for word in words for said in [self._tokenizer.decode(word, False).strip().lower()] * len(word)]

    def _continues(self, last: str, piece: str) -> bool:
        if self._glue:
            return piece.startswith(self._glue)
        return piece[:1] not in _WORD_STARTS + punctuation and last[-1:] not in punctuation


class Network:
    """ONNX Runtime's errors have no base of their own, so any `Exception` may come of a bad file."""

    def __init__(self, graph: Path | bytes) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and is read at import.
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._session.disable_fallback()
        self._session._model_bytes = None  # It would keep these 23 MB, only to fall back on another provider.
        self.inputs = {each.name: np.int32 if "int32" in each.type else np.int64 for each in self._session.get_inputs()}
        self.outputs = [each.name for each in self._session.get_outputs()]

    def run(self, ids: list[int], outputs: Sequence[str]) -> list[NDArray[np.float32]]:
        given = dict(zip(INPUTS, (ids, [1] * len(ids), [0] * len(ids), range(len(ids))), strict=True))
        feed = {name: np.array([given[name]], form) for name, form in self.inputs.items()}
        return [states[0].astype(np.float32, copy=False) for states in self._session.run(list(outputs), feed)]
