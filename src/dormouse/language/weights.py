"""Running the small trained networks that ship with the package."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from dormouse.language.embedder import Vectors

FOLDER = Path(__file__).with_name("trained")


@cache
def load_weights(name: str) -> Mapping[str, Vectors]:
    with np.load(FOLDER / f"{name}.npz") as file:
        return {layer: file[layer].astype(np.float32) for layer in file.files}


def dense(values: Vectors, weights: Mapping[str, Vectors], layer: str) -> Vectors:
    return values @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]


def bagged(features: list[int], weights: Mapping[str, Vectors]) -> Vectors:
    bag: Vectors = weights["wording.weight"][features].sum(axis=0) / np.sqrt(len(features))
    return bag


def softmax(values: Vectors) -> Vectors:
    raised = np.exp(values - values.max(axis=-1, keepdims=True))
    odds: Vectors = raised / raised.sum(axis=-1, keepdims=True)
    return odds
