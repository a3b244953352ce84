"""The rules as a player may have misunderstood them. The search can explain a sheet by any of these."""

from __future__ import annotations

from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

from village.game.board import COLUMNS
from village.game.rules import (
    BONUS_TURNS,
    SETUP,
    TURNS,
    Roll,
    Task,
    dice_tasks,
    open_columns,
    project_of,
)


class Building(StrEnum):
    """Other ways to build. The values are published, as `kind` in a record's `misunderstandings`."""

    # Each project goes in its own die's column.
    OWN_COLUMN = auto()
    NO_BONUS = auto()
    # Columns 1 and 6 are neighbours.
    WRAPS = auto()
    # Doubles give their project twice.
    NO_SQUARE = auto()


class Counting(StrEnum):
    """Other ways to count a turn, published likewise. `bitboard.py` does the counting."""

    ROW_ONLY = auto()
    DIAGONALS = auto()
    # A group scores again for each of its cells in the row.
    GROUP_PER_CELL = auto()
    # Every group scores, whatever the row.
    WHOLE_VILLAGE = auto()
    # A group scores its number of drawings.
    ONE_POINT_EACH = auto()


class Rules(NamedTuple):
    """How one player builds and counts. `None` is by the rulebook."""

    building: Building | None = None
    counting: Counting | None = None

    @property
    def bonus_turns(self) -> tuple[int, ...]:
        return () if self.building is Building.NO_BONUS else BONUS_TURNS

    @property
    def drawings_after(self) -> tuple[int, ...]:
        return _drawings_after(self.bonus_turns)

    def dice_tasks(self, turn: int, roll: Roll) -> tuple[Task, Task]:
        first, second = dice_tasks(turn, roll)
        if turn != SETUP and self.building is Building.OWN_COLUMN and not roll.doubles:
            return Task(project_of(roll.first), roll.first - 1), Task(
                project_of(roll.second), roll.second - 1
            )
        if self.building is Building.NO_SQUARE and roll.doubles:
            return first, first
        return first, second

    def open_columns(self, column: int, room: tuple[int, ...]) -> tuple[int, ...]:
        return _open_columns(column, room, self.building is Building.WRAPS)


RULEBOOK = Rules()


@cache
def _drawings_after(bonus_turns: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(2 * (turn + 1) + sum(bonus <= turn for bonus in bonus_turns) for turn in TURNS)


@cache
def _open_columns(column: int, room: tuple[int, ...], wraps: bool) -> tuple[int, ...]:
    """A player who wraps may also go round the edge, to a column that is no further that way."""
    usual = open_columns(column, room)
    if not (wraps and usual):
        return usual
    distance = abs(usual[0] - column)
    round_the_edge = [
        other
        for other in range(COLUMNS)
        if room[other] and COLUMNS - abs(other - column) <= distance
    ]
    return tuple(sorted({*usual, *round_the_edge}))
