"""The result of reading a sheet.

Typed games use these classes too, and they must start quickly, so this file may not load NumPy.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TypeVar

from village.game.marks import Field, Game, Mark, Value
from village.game.rules import LAST_TURN, Roll
from village.scoring.breakdown import Breakdown

# The values that a person has given for some of the marks.
Answers = Mapping[Mark, Value]
# For each turn, the cost of each roll that the turn may have had, with the cheapest roll first.
RollCosts = tuple[Mapping[Roll, float], ...]
# The cost of each value that a written number may have, with the cheapest value first. The value
# `None` means that the field is empty. An empty mapping means that the field tells us nothing.
NumberCosts = Mapping[int | None, float]

_Reading = TypeVar("_Reading")


def cheapest(readings: Mapping[_Reading, float]) -> _Reading | None:
    """Returns the cheapest reading of a mark, or `None` if the mark has no readings.

    This relies on the readings being in order of cost, as they are everywhere in this package.
    """
    return next(iter(readings), None)


def count_single_answers(answers: Answers) -> int:
    """Returns how many marks a person has settled one at a time.

    Nine or more rolls, or nine or more scores, are taken for a typed list, and do not count.
    """
    counts = Counter(mark.field for mark in answers)
    for listed_field in (Field.ROLL, Field.SCORE):
        if counts[listed_field] >= LAST_TURN:
            del counts[listed_field]
    return counts.total()


class Habit(StrEnum):
    """A way of filling in a whole sheet that changes what the sheet's numbers mean."""

    # Each score box holds the total so far, and not the points of its own turn.
    RUNNING_TOTALS = auto()
    # The squares box holds a number of squares, and not their points.
    SQUARES_COUNTED = auto()
    # The score box is left empty when a turn scores nothing.
    ZEROS_LEFT_BLANK = auto()
    # The setup is numbered 1, and the last turn is numbered 10.
    TURNS_FROM_ONE = auto()
    # The last two habits stand for any habit that nobody foresaw. The score boxes, or the places
    # for turn numbers, hold something other than what they are meant for.
    OTHER_SCORES = auto()
    OTHER_TURNS = auto()


@dataclass(frozen=True)
class Doubt:
    """A mark that a person should confirm, because its reading matters."""

    mark: Mark
    # The mark's plausible values, with the likeliest value first.
    options: tuple[Value, ...]
    # The other cells that are drawn with the same sign. One answer settles these cells too.
    alike: tuple[int, ...] = ()


@dataclass(frozen=True)
class Overruled:
    """A mark that we read as the rules require, although its ink looks like another value."""

    mark: Mark
    # The value that the ink looks like.
    ink: Value
    # True if we tried every other value of the mark, and each of them breaks more rules.
    only_fit: bool


@dataclass(frozen=True)
class Reading:
    """A sheet's likeliest game, with its score and its doubts.

    The breakdown comes from scoring the game as if a person had typed it. So a saved record of the
    game gets the same score when it is scored again.
    """

    game: Game
    breakdown: Breakdown
    doubts: tuple[Doubt, ...] = ()
    # The index of the view of the scan in which the game was found.
    view_index: int = 0
    overruled: tuple[Overruled, ...] = ()
    habits: frozenset[Habit] = frozenset()
    # True if the search ran out of its budget, so that a likelier game may have been missed, and if
    # some mark is in doubt as well.
    hard_to_read: bool = False
    # How much work the reading of the photo took, in the units of a `Budget`.
    work: int = 0
    # The turns for which the player wrote only the sum of the dice. We worked each of these rolls
    # out from the sum and the drawings.
    summed_rolls: tuple[int, ...] = ()
    # The probability that we misread the sheet in a way that makes its total or its slips wrong.
    chance_of_error: float = 0.0
    # The same probability with extra weight on a wrong total. This number decides whether we ask.
    risk: float = 0.0
