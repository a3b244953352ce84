"""The classes into which the networks sort marks.

Saved tables store probabilities in the order of these classes, so add a new class only at the end.
"""

from enum import IntEnum, StrEnum, auto

from village.words import Text


class Shape(IntEnum):
    """What a cell looks like. The sheet's legend decides what each shape means."""

    HOUSE = 0
    FOREST = 1
    LAKE = 2
    SQUARE = 3
    BLANK = 4
    # A scribble, words, or a cell that the photo hides.
    UNKNOWN = 5
    # A bare X. Some players mean a square by an X, and others cross out unused cells.
    CROSS = 6
    # One straight stroke.
    LINE = 7
    # A letter, or a sign of the player's own.
    SIGN = 8


class Figure(IntEnum):
    """What one place of a number may hold, other than the digits 0 to 9."""

    BLANK = 10
    UNKNOWN = 11
    # A slash, a dash or a cross. A stroke means that nothing was scored, unless it is how this
    # player writes the digit 1.
    STROKE = 12
    # These two signs appear in a score that is written as a sum, such as "4+1=5".
    PLUS = 13
    EQUALS = 14


class Cover(StrEnum):
    """What keeps a mark from being seen. Saved tables store these values."""

    PENCIL = auto()
    DIE = auto()
    FINGER = auto()
    OBJECT = auto()
    # The last two covers are not objects. The mark is lost in glare, or beyond the photo's edge.
    GLARE = auto()
    EDGE = auto()

    @property
    def text(self) -> Text:
        return Text(f"report.cover_{self}")


DIGITS = range(10)
# How many probabilities the prediction for one figure has.
FIGURE_VALUES = len(DIGITS) + len(Figure)
# A mark is clear if one of its classes has more than this probability.
CLEAR_PROBABILITY = 0.9
# A network gives each mark an embedding, which is a unit vector that describes how the mark looks.
# The networks are trained so that the log-odds of two marks being the same sign are
# SHARPNESS × (the cosine of their embeddings − NEUTRAL_COSINE). So SHARPNESS is in nats for each
# unit of cosine.
SHARPNESS = 14.0
# At this cosine, two marks are as likely to be the same sign as to be different signs.
NEUTRAL_COSINE = 0.55
# The covers that the `objects` network knows, in the order of its classes.
OBJECTS = (Cover.PENCIL, Cover.DIE, Cover.FINGER, Cover.OBJECT)
