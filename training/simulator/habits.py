"""The ways in which simulated players depart from the sheet's instructions."""

from enum import StrEnum

from numpy.random import Generator


class Habit(StrEnum):
    ZERO_SLASH = "zero-slash"
    RUNNING = "running"
    ONE_BOX = "one-box"
    STRUCK = "struck"
    SQUARES_COUNT = "squares-count"
    LETTERS = "letters"
    WAVES = "waves"
    SHADED = "shaded"
    TURN_INSIDE = "turn-inside"
    ACROSS_BOXES = "across-boxes"
    PIPS = "pips"
    EMPTIES_STRUCK = "empties-struck"
    GROUP_LINKS = "group-links"

    SIGNS = "signs"
    REAL_INK = "real-ink"
    SLOPPY = "sloppy"
    TURN_CORNER = "turn-corner"
    OVERWRITTEN = "overwritten"
    LEFT_ALIGNED = "left-aligned"
    PADDED = "padded"
    RINGED = "ringed"
    POINTS_MARKED = "points-marked"
    GROUP_OUTLINES = "group-outlines"
    SMUDGED = "smudged"
    DIGIT_SIGNS = "digit-signs"
    SMALL = "small"
    UNEVEN = "uneven"
    OVER_LINES = "over-lines"
    GHOSTS = "ghosts"
    SUMS = "sums"
    DICE_SUMS = "dice-sums"
    TURNS_FROM_ONE = "turns-from-one"
    HASTY = "hasty"
    PICTURES = "pictures"

    COLOUR_ONLY = "colour-only"
    TALLIES = "tallies"
    ROMAN_TURNS = "roman-turns"
    BLANK_ZERO = "blank-zero"
    DOUBLE_LINES = "double-lines"
    FACES = "faces"


EVERYDAY = tuple(Habit)[: list(Habit).index(Habit.SIGNS)]
# No network sees these, so that the benchmark can show what becomes of a habit that nobody foresaw.
UNTRAINED = tuple(Habit)[list(Habit).index(Habit.COLOUR_ONLY) :]
# The share of training sheets that have each. Those about what a number means change nothing in its ink.
_TRAINING_SHARES = {
    Habit.ZERO_SLASH: 0.3,
    Habit.ONE_BOX: 0.17,
    Habit.STRUCK: 0.3,
    Habit.WAVES: 0.15,
    Habit.SHADED: 0.12,
    Habit.TURN_INSIDE: 0.2,
    Habit.ACROSS_BOXES: 0.22,
    Habit.PIPS: 0.08,
    Habit.EMPTIES_STRUCK: 0.2,
    Habit.GROUP_LINKS: 0.12,
    Habit.REAL_INK: 0.3,
    Habit.SLOPPY: 0.3,
    Habit.TURN_CORNER: 0.15,
    Habit.OVERWRITTEN: 0.15,
    Habit.LEFT_ALIGNED: 0.12,
    Habit.PADDED: 0.05,
    Habit.RINGED: 0.06,
    Habit.POINTS_MARKED: 0.08,
    Habit.GROUP_OUTLINES: 0.07,
    Habit.SMUDGED: 0.3,
    Habit.DIGIT_SIGNS: 0.12,
    Habit.SMALL: 0.14,
    Habit.UNEVEN: 0.15,
    Habit.OVER_LINES: 0.14,
    Habit.GHOSTS: 0.16,
    Habit.HASTY: 0.45,
    Habit.PICTURES: 0.3,
}
# These habits are ways of forming a mark. Most of the other habits add clutter around a mark or make the mark faint.
_STYLES = (Habit.REAL_INK, Habit.HASTY, Habit.PICTURES)
# With the shares above, a sheet has about five habits, and many of its marks are illegible even to a person. So
# that the networks also learn the fine differences between legible marks, this share of the training sheets is tidier.
TIDY_SHEET_SHARE = 0.5
# On a tidy sheet, the share of each habit that is not a style is multiplied by this.
TIDY_FACTOR = 0.4


def training_habits(rng: Generator) -> frozenset[Habit]:
    is_tidy = rng.random() < TIDY_SHEET_SHARE
    habits = set()
    for habit, share in _TRAINING_SHARES.items():
        factor = TIDY_FACTOR if is_tidy and habit not in _STYLES else 1
        if rng.random() < share * factor:
            habits.add(habit)
    return frozenset(habits)
