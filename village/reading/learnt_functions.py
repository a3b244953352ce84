"""What `python -m training.reader.fit` has learnt from saved scans: two small functions, and a table."""

from __future__ import annotations

import json
from functools import cache

import numpy as np

from village.array_type import Array
from village.reading.costs import FITTED, MAX_COST


@cache
def arrays(name: str) -> dict[str, Array]:
    saved = json.loads((FITTED / f"{name}.json").read_text(encoding="utf-8"))
    return {key: np.array(values) for key, values in saved.items()}


def predict(name: str, features: Array) -> Array:
    """From (..., features) to (...): a linear model, corrected by a perceptron with one hidden layer.

    The correction is bounded, so on a sheet unlike any that was learnt from, the linear part decides.
    """
    weights = arrays(name)
    hidden = np.tanh(features @ weights["hidden"] + weights["bias"])
    return np.asarray(features @ weights["linear"] + hidden @ weights["output"])


def stacked(features: dict[str, Array]) -> Array:
    """Along a new last axis, each spread to the shape of the first. The names are only for whoever reads the code."""
    columns = list(features.values())
    table = np.empty((*columns[0].shape, len(columns)))
    for index, column in enumerate(columns):
        table[..., index] = column
    return table


def log_feature(probabilities: Array) -> Array:
    """A logarithm that runs from −1, for what is ruled out, to 0."""
    return np.asarray(np.log(probabilities + np.exp(-MAX_COST)) / MAX_COST)
