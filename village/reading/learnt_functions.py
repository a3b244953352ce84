"""Loads and applies what `python -m training.reader.fit` has learnt from saved scans.

The folder fitted/ holds two small functions and two tables:

- The function "drawings" says how well a drawing fits a meaning.
- The function "figures" says how well a figure fits a digit or a stroke.
- The table "shapes" says how often players draw each meaning in each shape.
- The table "risk" has the weights with which questions/risk.py judges whether we misread a sheet.
"""

from __future__ import annotations

import json
from functools import cache

import numpy as np

from village.array_type import Array
from village.reading.costs import FITTED, MAX_COST


@cache
def arrays(name: str) -> dict[str, Array]:
    """Returns the arrays in the file fitted/NAME.json, by their keys."""
    saved = json.loads((FITTED / f"{name}.json").read_text(encoding="utf-8"))
    return {key: np.array(values) for key, values in saved.items()}


def predict(name: str, features: Array) -> Array:
    """Applies a learnt function to an array of shape (..., features), and returns shape (...).

    The function is a linear model, corrected by a perceptron with one hidden layer. The correction
    is bounded. So on a sheet whose features lie far outside those of the training sheets, the
    linear model has the larger say.
    """
    weights = arrays(name)
    hidden = np.tanh(features @ weights["hidden"] + weights["bias"])
    linear_part = features @ weights["linear"]
    correction = hidden @ weights["output"]
    return np.asarray(linear_part + correction)


def stacked(features: dict[str, Array]) -> Array:
    """Returns the features as one array, with a new last axis that has a place for each feature.

    Every feature is broadcast to the shape of the first feature. The order must match the learnt
    weights. The names are there only to explain the features to whoever reads the calling code.
    """
    columns = list(features.values())
    table = np.empty((*columns[0].shape, len(columns)))
    for index, column in enumerate(columns):
        table[..., index] = column
    return table


def log_feature(probabilities: Array) -> Array:
    """Returns a scaled logarithm, which is −1 for an impossible value and 0 for a certain value."""
    return np.asarray(np.log(probabilities + np.exp(-MAX_COST)) / MAX_COST)
