"""The shipped weights were trained on today's examples and features. None of this needs PyTorch."""

import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from dormouse.classifiers import ngrams, relation, speech
from dormouse.classifiers.weights import FOLDER
from dormouse.embeddings.embedder import Embedding, MiniLM
from dormouse.entities.names.features import CONTEXT_LABELS
from dormouse.learning.markers import IN_A_SENTENCE

TRAINING = Path(__file__).resolve().parents[2] / "training"
sys.path.append(str(TRAINING))
import manifest  # noqa: E402
import name_examples  # noqa: E402
import pair_examples  # noqa: E402
import probes  # noqa: E402
import sentence_examples  # noqa: E402


@pytest.fixture
def model(with_model):
    return MiniLM()


def changed(job, model, folder=FOLDER):
    return re.findall(r"Changed: (.*?)\.", manifest.staleness(job, folder, model))


@pytest.mark.parametrize("job", manifest.JOBS)
def test_the_shipped_weights_are_not_stale(job, model):
    stale = manifest.staleness(job, FOLDER, model)

    assert not stale, stale


def test_the_manifest_lists_every_shipped_file():
    listed = {file for job in manifest.JOBS for file in manifest.read(FOLDER)[job]["weights"]}

    assert listed == {path.name for path in FOLDER.iterdir() if path.suffix != ".md"} - {manifest.NAME}


def test_a_changed_label_on_one_sentence_names_the_script_to_run(model, tmp_path, monkeypatch):
    for folder in ("agent", "sessions"):
        shutil.copytree(TRAINING / folder, tmp_path / folder)
    monkeypatch.setattr(sentence_examples, "HERE", tmp_path)
    path = tmp_path / "agent" / "plain-1.txt"
    path.write_text(path.read_text("utf-8").replace("[cure]", "[done]", 1), "utf-8")

    assert manifest.staleness("agent", FOLDER, model) == (
        "The agent-* weights are stale. Changed: examples. Run `python training/sentence_classifier.py --only agent`."
    )


def test_a_changed_file_of_weights_is_noticed(model, tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "trained")
    shutil.copy(folder / "user-words.npz", folder / "agent-words.npz")

    assert changed("agent", model, folder) == ["weights"]


def test_labels_in_another_order_are_noticed(model, monkeypatch):
    monkeypatch.setitem(speech.LABELS, "agent", speech.LABELS["agent"][::-1])

    assert changed("agent", model) == ["labels"]


def test_a_changed_feature_is_noticed(model, monkeypatch):
    monkeypatch.setattr(ngrams, "BUCKETS", ngrams.BUCKETS - 1)

    assert changed("agent", model) == ["features"]


def test_a_changed_sign_is_noticed(model, monkeypatch):
    monkeypatch.setitem(IN_A_SENTENCE, "always or never", re.compile(r"\balways\b", re.IGNORECASE))

    assert changed("lesson", model) == ["features"]


def test_another_layer_of_the_model_is_noticed_and_another_processors_rounding_is_not(model, monkeypatch):
    embed, noise = model.embed, np.random.default_rng(0).normal(0, 0.003, 384)

    def with_phrasing(text, phrasing):
        return Embedding(embed(text).vector, embed(text).tokens, phrasing)

    monkeypatch.setattr(model, "embed", lambda text: with_phrasing(text, embed(text).phrasing + noise))
    assert changed("agent", model) == []
    monkeypatch.setattr(model, "embed", lambda text: with_phrasing(text, embed(text).tokens))
    assert changed("agent", model) == ["model"]


def test_the_probes_show_every_sign(model):
    """A change to a sign that is the same for every probe would go unnoticed."""
    embedder = probes.ExactEmbedder(model)
    rows, pairs = probes.of_lessons(embedder).features["signs"], probes.of_pairs(embedder).features["with the model"]

    assert [name for name in rows[0] if len({row[name] for row in rows}) == 1] == ["bias"]
    for part in ("words", "whole"):
        assert np.ptp(np.vstack([pair[part] for pair in pairs]), axis=0).all()


def test_the_readme_explains_every_label_and_script():
    readme = (TRAINING / "README.md").read_text("utf-8")
    labels = {*speech.LABELS["user"], *speech.LABELS["agent"], *relation.LABELS, *CONTEXT_LABELS}
    labels |= {*name_examples.sections("spellings.txt"), *sum(sentence_examples.PLACES.values(), ())}
    labels |= {line[0] for path in TRAINING.glob("pairs/families/*") for line in pair_examples.lines(path)}

    assert labels - set(re.findall(r"(?m)^\| `([^`]+)` \|", readme)) == set()
    assert [path.name for path in TRAINING.glob("*.py") if path.name not in readme] == []
