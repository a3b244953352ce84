"""What plainly differs between two photos of a village."""

from __future__ import annotations

from village.reading.classes import Shape
from village.reading.costs import COSTS
from village.reading.scan import Seen

# A mark is plain if one class has these odds.
PLAIN = 0.9


def plain(seen: Seen) -> int | None:
    return seen.odds.index(max(seen.odds)) if max(seen.odds) > PLAIN else None


def is_drawn(seen: Seen) -> bool:
    return seen.odds[Shape.BLANK] < 0.5


def is_plain_drawing(seen: Seen) -> bool:
    return plain(seen) not in (None, Shape.UNKNOWN, Shape.BLANK, Shape.LINE)


def cosine(one: Seen, other: Seen) -> float:
    """Of their looks; 0 if either has none."""
    return sum(a * b for a, b in zip(one.look or (), other.look or (), strict=False))


def is_redrawn(new: Seen, old: Seen) -> bool:
    """Whether a plain drawing is now plainly gone, or another."""
    if not is_plain_drawing(old) or plain(new) in (None, Shape.UNKNOWN):
        return False
    if Shape.SIGN in (plain(new), plain(old)) and new.look and old.look:
        return cosine(new, old) < COSTS.even_odds
    return plain(new) != plain(old)
