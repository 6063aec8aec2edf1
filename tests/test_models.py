"""The embedding model: the built-in one, and others by folder, repository or endpoint."""

import numpy as np

from dormouse.language.embedder import MiniLM


def test_each_token_knows_its_whole_word(with_model):
    model, text = MiniLM(), "Use PNPM, not npm."

    words = model.words(text)

    assert len(words) == len(model.embed(text).tokens) > 6
    assert list(dict.fromkeys(words)) == ["use", "pnpm", ",", "not", "npm", "."]
    assert model.words("") == []


def test_a_text_has_the_same_vectors_alone_and_in_bulk(with_model):
    model, texts = MiniLM(), ["Use pnpm.", "", "The staging database is reset every night, at three."]

    for text, made in zip(texts, model.embed_all(texts), strict=True):
        assert np.array_equal(made.vector, model.embed(text).vector)
        assert np.array_equal(made.tokens, model.embed(text).tokens)
