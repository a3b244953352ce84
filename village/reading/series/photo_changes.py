"""Tells whether a mark has clearly changed between two photos of a sheet."""

from __future__ import annotations

from village.reading.mark_classes import CLEAR_PROBABILITY, NEUTRAL_COSINE, Shape
from village.reading.scan import Prediction


def clear_class(mark: Prediction) -> int | None:
    """Returns the class of a drawing or a figure, or `None` if the network is not sure of it."""
    highest = max(mark.probabilities)
    return mark.probabilities.index(highest) if highest > CLEAR_PROBABILITY else None


def is_drawn(cell: Prediction) -> bool:
    """Returns whether the cell is probably not blank."""
    return cell.probabilities[Shape.BLANK] < 0.5


def is_clear_drawing(cell: Prediction) -> bool:
    """Returns whether the cell clearly holds a drawing, and not just a scribble or a line."""
    return clear_class(cell) not in (None, Shape.UNKNOWN, Shape.BLANK, Shape.LINE)


def cosine(first: Prediction, second: Prediction) -> float:
    """Returns the cosine of two marks' embeddings, or 0 if either mark has no embedding."""
    if not first.embedding or not second.embedding:
        return 0
    return sum(a * b for a, b in zip(first.embedding, second.embedding, strict=False))


def is_redrawn(new: Prediction, old: Prediction) -> bool:
    """Returns whether a cell held a clear drawing, and is now clearly blank or something else."""
    new_shape = clear_class(new)
    if not is_clear_drawing(old) or new_shape in (None, Shape.UNKNOWN):
        return False
    old_shape = clear_class(old)
    if Shape.SIGN in (new_shape, old_shape) and new.embedding and old.embedding:
        # All of a player's own signs share one class, so only the embeddings can tell them apart.
        return cosine(new, old) < NEUTRAL_COSINE
    return new_shape != old_shape
