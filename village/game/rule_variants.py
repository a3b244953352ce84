"""The rules as a player may have misunderstood them.

The search in `scoring/` works out in which order a finished village was built. It takes a `Rules`
value as an argument, so it can explain a sheet by one misunderstanding, such as "this player never
drew a bonus", instead of by many separate mistakes.
"""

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
    """Wrong ways to build.

    Do not change the values. Game records show them, as the `kind` of each misunderstanding.
    """

    # The player draws each die's project in that die's own column.
    OWN_COLUMN = auto()
    # The player never draws a bonus.
    NO_BONUS = auto()
    # When a column is full, the player treats columns 1 and 6 as neighbours.
    WRAPS = auto()
    # On doubles, the player draws the project twice and draws no square.
    NO_SQUARE = auto()


class Counting(StrEnum):
    """Wrong ways to count a turn. `scoring/search/bitboard.py` counts in each of these ways.

    Do not change the values. Game records show them, as the `kind` of each misunderstanding.
    """

    # The player counts only the cells in the active row, and not the rest of their groups.
    ROW_ONLY = auto()
    # The player also joins drawings that touch at a corner.
    DIAGONALS = auto()
    # The player counts a group again for each of its cells in the active row.
    GROUP_PER_CELL = auto()
    # The player counts every group, whichever row is active.
    WHOLE_VILLAGE = auto()
    # The player counts one point for each drawing in a group, and ignores the printed points.
    ONE_POINT_EACH = auto()


class Rules(NamedTuple):
    """How one player builds and counts. `None` means that the player follows the rulebook."""

    building: Building | None = None
    counting: Counting | None = None

    @property
    def bonus_turns(self) -> tuple[int, ...]:
        return () if self.building is Building.NO_BONUS else BONUS_TURNS

    @property
    def drawings_after(self) -> tuple[int, ...]:
        """How many drawings this player's village has after each turn."""
        return _drawings_after(self.bonus_turns)

    def dice_tasks(self, turn: int, roll: Roll) -> tuple[Task, Task]:
        """Return the two drawings that this player believes the dice ask for."""
        first, second = dice_tasks(turn, roll)
        if roll.doubles:
            if self.building is Building.NO_SQUARE:
                second = first
        elif self.building is Building.OWN_COLUMN and turn != SETUP:
            first = Task(project_of(roll.first), roll.first - 1)
            second = Task(project_of(roll.second), roll.second - 1)
        return first, second

    def open_columns(self, column: int, room: tuple[int, ...]) -> tuple[int, ...]:
        """Return the columns in which this player may put a drawing meant for `column`."""
        return _open_columns(column, room, self.building is Building.WRAPS)


# The rules of a player who has misunderstood nothing.
RULEBOOK = Rules()


@cache
def _drawings_after(bonus_turns: tuple[int, ...]) -> tuple[int, ...]:
    counts = []
    drawings = 0
    for turn in TURNS:
        drawings += 3 if turn in bonus_turns else 2
        counts.append(drawings)
    return tuple(counts)


@cache
def _open_columns(column: int, room: tuple[int, ...], wraps: bool) -> tuple[int, ...]:
    """Return the legal columns, and the columns that a player who wraps may also use.

    A player who wraps treats columns 1 and 6 as neighbours. Such a player may also use a column
    with room that is, counting round the edge, at least as near as the legal column. For example,
    if only column 1 is full, its drawing may go in column 6 as well as in column 2.
    """
    legal = open_columns(column, room)
    if not (wraps and legal):
        return legal
    legal_distance = abs(legal[0] - column)
    columns = set(legal)
    for other in range(COLUMNS):
        distance_round_the_edge = COLUMNS - abs(other - column)
        if room[other] and distance_round_the_edge <= legal_distance:
            columns.add(other)
    return tuple(sorted(columns))
