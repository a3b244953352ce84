"""What the networks can say of a mark. Saved tables keep these orders, so a new class goes at the end."""

from enum import IntEnum, StrEnum, auto

from village.words import Text


class Shape(IntEnum):
    """What a cell looks like. What it means is for the sheet's legend to say."""

    HOUSE = 0
    FOREST = 1
    LAKE = 2
    SQUARE = 3
    BLANK = 4
    # A scribble, words, or a cell that the photo hides.
    UNKNOWN = 5
    # A bare X: a square to some players, an unused cell to others.
    CROSS = 6
    # One straight stroke.
    LINE = 7
    # A letter, or a sign of the player's own.
    SIGN = 8


class Figure(IntEnum):
    """What one place of a number holds, beyond the digits 0 to 9."""

    BLANK = 10
    UNKNOWN = 11
    # A slash, a dash or a cross: nothing scored, unless it is how this player writes 1.
    STROKE = 12
    # In a score that is written as a sum.
    PLUS = 13
    EQUALS = 14


class Cover(StrEnum):
    """What keeps a mark from being seen. Saved tables store these values."""

    PENCIL = auto()
    DIE = auto()
    FINGER = auto()
    OBJECT = auto()
    # Where the print itself is gone, with nothing seen to lie on it.
    GLARE = auto()
    EDGE = auto()

    @property
    def text(self) -> Text:
        return Text(f"report.cover_{self}")


DIGITS = range(10)
# The length of a figure's probabilities.
FIGURE_VALUES = len(DIGITS) + len(Figure)
# A mark is plain if one class has this probability.
PLAIN = 0.9
# The networks are trained so that two marks are one sign with log-odds of SHARPNESS × (their cosine − NEUTRAL_COSINE).
SHARPNESS, NEUTRAL_COSINE = 14.0, 0.55
# The covers that the `objects` network knows, in the order of its classes.
OBJECTS = (Cover.PENCIL, Cover.DIE, Cover.FINGER, Cover.OBJECT)
