"""Measures how alike the marks of one sheet are.

The *distance* between two marks is 1 minus the cosine of their embeddings, so two marks that look
exactly alike are at the distance 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.reading.mark_classes import NEUTRAL_COSINE, SHARPNESS
from village.reading.scan import Prediction

# At this distance, two marks are as likely to be the same sign as to be different signs.
NEUTRAL_DISTANCE = 1 - NEUTRAL_COSINE


def distances_between(marks: Sequence[Prediction]) -> Array:
    """Returns the distance between every two marks, as (marks, marks).

    The distance is neutral if either mark has no embedding.
    """
    lengths = [len(mark.embedding) for mark in marks if mark.embedding]
    no_embedding = (0.0,) * max(lengths, default=1)
    embeddings = np.array([mark.embedding or no_embedding for mark in marks])
    has_embedding = embeddings.any(1)
    both_have_embeddings = np.outer(has_embedding, has_embedding)
    distances = np.maximum(1 - embeddings @ embeddings.T, 0)
    return np.where(both_have_embeddings, distances, NEUTRAL_DISTANCE)


def log_odds_alike(distances: Array) -> Array:
    """Returns the log-odds that two marks at each of these distances are the same sign."""
    return np.asarray(SHARPNESS * (NEUTRAL_DISTANCE - distances))


class Nearness(NamedTuple):
    """How near each mark is to the *other* marks of each class.

    Each array has the shape (marks, classes). If a class has no other mark, both of the distances
    are neutral.
    """

    # How many other marks the class has.
    size: Array
    # The mean distance to the other marks.
    mean: Array
    # A soft minimum of the distances to the other marks. It is about the distance to the nearest
    # mark, and a little less if several marks are that near.
    nearest: Array


def nearness(distances: Array, members: Array) -> Nearness:
    """Returns how near each mark is to each class.

    A class is a meaning if the marks are drawings, and a digit or a stroke if they are figures.
    `members` says how much each mark is an example of each class, from 0 to 1, as (marks, classes).

    **Invariant: a mark's own row of `members` has no effect on the mark's row of the result.**
    """
    other_marks = 1 - np.eye(len(members))
    size = other_marks @ members
    # If the other marks of a class add up to less than one whole example, we add an imaginary mark
    # at the neutral distance, which has the weight that is lacking.
    imaginary = np.maximum(1 - size, 0)
    distance_sums = (other_marks * distances) @ members + imaginary * NEUTRAL_DISTANCE
    # For the soft minimum, we add up the odds of being the same sign, and then turn the sum back
    # into a distance. The odds of the imaginary mark are 1.
    odds = np.exp(log_odds_alike(distances))
    odds_sums = (other_marks * odds) @ members + imaginary
    return Nearness(
        size=size,
        mean=distance_sums / (size + imaginary),
        nearest=NEUTRAL_DISTANCE - np.log(odds_sums) / SHARPNESS,
    )
