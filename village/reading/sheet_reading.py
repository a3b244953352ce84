"""What reading a sheet concludes. Typed games use these too, so nothing here may load NumPy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

from village.game.marks import Game, Mark, Value
from village.game.rules import Roll
from village.scoring.breakdown import Breakdown

# What a person has said that some marks are.
Answers = Mapping[Mark, Value]
# For each turn, the rolls that it may have had and their costs, the cheapest first.
RollCosts = tuple[Mapping[Roll, float], ...]
# Likewise for a written number. `None` is an empty field, and no reading at all is a field that says nothing.
NumberCosts = Mapping[int | None, float]


class Habit(StrEnum):
    """One way in which a whole sheet departs from its instructions, and changes what its numbers mean."""

    RUNNING_TOTALS = auto()
    SQUARES_COUNTED = auto()
    ZEROS_LEFT_BLANK = auto()
    # The setup is numbered 1, and the last turn 10.
    TURNS_FROM_ONE = auto()
    # The catch-alls, for habits that nobody foresaw: those boxes hold something, but not what they are for.
    OTHER_SCORES = auto()
    OTHER_TURNS = auto()


@dataclass(frozen=True)
class Doubt:
    """A mark whose reading matters, and its plausible values, the likeliest first."""

    mark: Mark
    options: tuple[Value, ...]
    # Other cells drawn with the same sign, which the same answer settles.
    alike: tuple[int, ...] = ()


@dataclass(frozen=True)
class Overruled:
    """A mark that the rules settled against its ink."""

    mark: Mark
    ink: Value
    # True if every other value was tried, and breaks more rules.
    only_fit: bool


@dataclass(frozen=True)
class Reading:
    """A sheet's likeliest game. Its breakdown is that of the game as if typed, so a record scores again the same."""

    game: Game
    breakdown: Breakdown
    doubts: tuple[Doubt, ...] = ()
    # Which of the scan's views it is.
    view_index: int = 0
    overruled: tuple[Overruled, ...] = ()
    habits: frozenset[Habit] = frozenset()
    # True if the search ran out of its budget, so that a likelier game may have been missed.
    hard_to_read: bool = False
    # What reading a photo took, in a budget's units.
    work: int = 0
    # The turns whose dice are written only as their sum, and were worked out from that and the drawings.
    summed_rolls: tuple[int, ...] = ()
