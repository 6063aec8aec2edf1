"""The built-in model runs in two halves."""

import numpy as np
import pytest

from dormouse.embeddings import models
from dormouse.embeddings.embedder import MiniLM, unit
from dormouse.embeddings.halves import LAST
from dormouse.embeddings.onnx import Network, Pieces

pytestmark = pytest.mark.usefixtures("with_model")


def test_the_halves_make_the_vectors_that_earlier_releases_stored():
    model, pieces, whole = MiniLM(), Pieces(models.TOKENIZER.path), Network(models.WEIGHTS.path)

    for text in ("", "Use pnpm, never npm.", "Ünïcode 日本語 and a long log line. " * 40):
        [last] = whole.run([*pieces.opening, *model.pieces(text), *pieces.closing], [LAST])
        [stored] = model.embed_all([text])
        assert np.array_equal(stored.vector, unit(last.mean(axis=0)))
        assert np.array_equal(stored.tokens, unit(last[1:-1]))


def test_the_second_half_runs_only_for_a_vector_and_only_once(monkeypatch):
    model, runs, go_on = MiniLM(), [], Network.go_on
    monkeypatch.setattr(Network, "go_on", lambda *given: runs.append(1) or go_on(*given))

    assert (model.embed("Run the tests.").phrasing.shape, runs) == ((4, 384), [])
    model.embed_all(["Run the tests.", "run the  tests."])
    assert runs == [1]
