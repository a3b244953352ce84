"""What the networks saw on one sheet, as plain numbers that can be stored and weighed without OpenCV."""

from __future__ import annotations

from dataclasses import dataclass, field

from village.words import Text

# A drawing is one of the four projects in their order, or one of these. A digit is 0 to 9, or one of these.
DRAWING_BLANK, DRAWING_OTHER = 4, 5
DIGIT_BLANK, DIGIT_OTHER = 10, 11

Odds = list[float]


@dataclass(frozen=True)
class Marks:
    """Probabilities for each cell's drawing, and for each digit box by its field in the layout."""

    drawings: list[Odds]
    digits: dict[str, list[Odds]] = field(default_factory=dict)
    # In nats: how much less likely it is that the sheet is this way up than the likeliest way.
    cost: float = 0.0
    # The flattened sheet as a JPEG, if it was asked for.
    picture: bytes | None = None


@dataclass(frozen=True)
class Scan:
    """One sheet, read each way up that may be right, the likeliest first."""

    ways_up: tuple[Marks, ...]
    own_sheet: bool
    # What would make a better photo, if the photo is poor.
    advice: Text | None = None
    # The page of its file that it is on, from 0.
    page: int = 0
