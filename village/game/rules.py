"""What a roll asks a player to build, and where."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from village.game.board import (
    BASIC,
    COLUMNS,
    ROW_SUMS,
    SQUARE_POINTS,
    Project,
    Row,
    Village,
    score_row,
)

SETUP, LAST_TURN = 0, 9
TURNS = range(SETUP, LAST_TURN + 1)
BONUS_TURNS = (3, 6, 9)
FACES = range(1, 7)
# How many drawings a legal village has after each turn.
DRAWINGS_AFTER = tuple(2 * (turn + 1) + turn // 3 for turn in TURNS)


class Roll(NamedTuple):
    first: int
    second: int

    @property
    def doubles(self) -> bool:
        return self.first == self.second

    @property
    def ways(self) -> int:
        """Of the 36 throws, how many give these two dice in either order."""
        return 1 if self.doubles else 2

    def ordered(self) -> Roll:
        """The same roll with the lower die first: the order of the dice never matters."""
        return Roll(min(self), max(self))

    def __str__(self) -> str:
        return f"{self.first} + {self.second}"


ALL_ROLLS = tuple(Roll(low, high) for low in FACES for high in FACES if low <= high)


class Task(NamedTuple):
    """One drawing that a turn asks for.

    `project` is `None` where the player picks a basic project. `column` counts from 0, and is `None` for anywhere.
    """

    project: Project | None
    column: int | None


BONUS = Task(None, None)


def project_of(die: int) -> Project:
    return BASIC[(die - 1) % len(BASIC)]


@cache
def dice_tasks(turn: int, roll: Roll) -> tuple[Task, Task]:
    """The two drawings that the dice ask for."""
    if turn == SETUP:
        return Task(None, roll.first - 1), Task(None, roll.second - 1)
    first = Task(project_of(roll.first), roll.second - 1)
    return first, Task(Project.SQUARE, None) if roll.doubles else Task(
        project_of(roll.second), roll.first - 1
    )


def turn_tasks(turn: int, roll: Roll) -> tuple[Task, ...]:
    """Every drawing of the turn, the bonus last."""
    return (*dice_tasks(turn, roll), BONUS) if turn in BONUS_TURNS else dice_tasks(turn, roll)


@cache
def rows_on_offer(roll: Roll) -> tuple[Row, ...]:
    """The one row that the dice's sum names. On 2 and 12 it is every row, and the player chooses."""
    return tuple(row for row, sums in ROW_SUMS.items() if sum(roll) in sums) or tuple(Row)


def points_on_offer(village: Village, roll: Roll) -> frozenset[int]:
    """Return the scores that a turn with this roll may take, once its drawings are made."""
    return frozenset(score_row(village, row) for row in rows_on_offer(roll))


def active_row(roll: Roll) -> Row | None:
    """The row to point out, or `None` where the player has a choice."""
    row, *others = rows_on_offer(roll)
    return None if others else row


# For each row, the chance that a roll names it.
ROW_CHANCES = tuple(
    sum(active_row(Roll(a, b)) is row for a in FACES for b in FACES) / len(FACES) ** 2
    for row in Row
)


# What a square is taken to be worth while it has 0, 1, 2 or 3 projects beside it, and room for the others.
SQUARE_HOPES = (5.0, 6.5, 8.0, SQUARE_POINTS)


def open_columns(column: int, room: tuple[int, ...]) -> tuple[int, ...]:
    """Where a drawing meant for `column` may go, given the empty cells of each column."""
    for distance in range(COLUMNS):
        near = [
            c
            for c in sorted({column - distance, column + distance})
            if 0 <= c < COLUMNS and room[c]
        ]
        if near:
            most = max(room[c] for c in near)
            return tuple(c for c in near if room[c] == most)
    return ()
