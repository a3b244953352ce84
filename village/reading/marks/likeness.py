"""How alike the marks of one sheet are, by their embeddings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.reading.mark_classes import NEUTRAL_COSINE, SHARPNESS
from village.reading.scan import Prediction

# A *distance* is 1 − cosine. At this one, two marks are as likely to be one sign as two.
NEUTRAL_DISTANCE = 1 - NEUTRAL_COSINE


def distances_between(marks: Sequence[Prediction]) -> Array:
    """(marks, marks). Neutral where either has no embedding."""
    length = max((len(mark.embedding) for mark in marks if mark.embedding), default=1)
    embeddings = np.array([mark.embedding or (0.0,) * length for mark in marks])
    known = embeddings.any(1)
    return np.where(
        np.outer(known, known), np.maximum(1 - embeddings @ embeddings.T, 0), NEUTRAL_DISTANCE
    )


def log_odds_alike(distances: Array) -> Array:
    """That two marks at these distances are the same sign."""
    return np.asarray(SHARPNESS * (NEUTRAL_DISTANCE - distances))


class Nearness(NamedTuple):
    """How near each mark is to the *other* marks of each class. Each is (marks, classes)."""

    # How many others there are,
    size: Array
    # their mean distance,
    mean: Array
    # and a soft minimum of their distances. Both distances are neutral where there is none.
    nearest: Array


def nearness(distances: Array, members: Array) -> Nearness:
    """`members` is (marks, classes): how much each mark is an example of each class, from 0 to 1.

    **Invariant: a mark's own row of `members` has no effect on its row of the result.**
    """
    others = 1 - np.eye(len(members))
    count = others @ members
    # Less than one example is made up to one with an imaginary mark at the neutral distance.
    imaginary = np.maximum(1 - count, 0)
    mean = ((others * distances) @ members + imaginary * NEUTRAL_DISTANCE) / (count + imaginary)
    odds = (others * np.exp(log_odds_alike(distances))) @ members + imaginary
    return Nearness(count, mean, NEUTRAL_DISTANCE - np.log(odds) / SHARPNESS)
