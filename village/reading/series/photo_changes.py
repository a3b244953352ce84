"""What plainly differs between two photos of a village."""

from __future__ import annotations

from village.reading.mark_classes import NEUTRAL_COSINE, PLAIN, Shape
from village.reading.scan import Prediction


def plain(seen: Prediction) -> int | None:
    return (
        seen.probabilities.index(max(seen.probabilities))
        if max(seen.probabilities) > PLAIN
        else None
    )


def is_drawn(seen: Prediction) -> bool:
    return seen.probabilities[Shape.BLANK] < 0.5


def is_plain_drawing(seen: Prediction) -> bool:
    return plain(seen) not in (None, Shape.UNKNOWN, Shape.BLANK, Shape.LINE)


def cosine(one: Prediction, other: Prediction) -> float:
    """Of their embeddings; 0 if either has none."""
    return sum(a * b for a, b in zip(one.embedding or (), other.embedding or (), strict=False))


def is_redrawn(new: Prediction, old: Prediction) -> bool:
    """Whether a plain drawing is now plainly gone, or another."""
    if not is_plain_drawing(old) or plain(new) in (None, Shape.UNKNOWN):
        return False
    if Shape.SIGN in (plain(new), plain(old)) and new.embedding and old.embedding:
        return cosine(new, old) < NEUTRAL_COSINE
    return plain(new) != plain(old)
