"""What a roll asks a player to build, where the drawings may go, and which row scores."""

from __future__ import annotations

from functools import cache
from itertools import combinations_with_replacement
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

# The setup counts as turn 0. It has a roll and two drawings, but it scores nothing.
SETUP = 0
# Nine scoring turns follow the setup.
LAST_TURN = 9
# Every turn, including the setup.
TURNS = range(SETUP, LAST_TURN + 1)
# In these turns the player also draws one basic project of their choice, in any empty cell.
BONUS_TURNS = (3, 6, 9)
# The numbers that a die can show.
FACES = range(1, 7)
# How many drawings a legal village has after each turn: two for every turn, and the bonuses.
DRAWINGS_AFTER = tuple(2 * (turn + 1) + turn // 3 for turn in TURNS)
# This is an estimate for the analysis, not a rule. Item n is the points that we expect from a
# square that has n different basic projects beside it, and enough empty neighbours for the rest.
SQUARE_HOPES = (5.0, 6.5, 8.0, SQUARE_POINTS)


class Roll(NamedTuple):
    """The two dice of one turn."""

    first: int
    second: int

    @property
    def doubles(self) -> bool:
        return self.first == self.second

    @property
    def ways(self) -> int:
        """How many of the 36 possible throws give these two dice, in either order."""
        return 1 if self.doubles else 2

    def ordered(self) -> Roll:
        """Return the same roll with the lower die first. The order of the dice never matters."""
        return Roll(min(self), max(self))

    def __str__(self) -> str:
        return f"{self.first} + {self.second}"


# The 21 different rolls, each with its lower die first.
ALL_ROLLS = tuple(Roll(*dice) for dice in combinations_with_replacement(FACES, 2))


class Task(NamedTuple):
    """One drawing that a turn asks for, such as "a lake in the fifth column"."""

    # This is `None` if the player picks a basic project, as in the setup and for a bonus.
    project: Project | None
    # Columns count from 0. This is `None` if the drawing may go in any empty cell.
    column: int | None


# A bonus is a basic project of the player's choice, in any empty cell.
BONUS = Task(project=None, column=None)


def project_of(die: int) -> Project:
    """Return the project that a die names: 1 and 4 a house, 2 and 5 a forest, 3 and 6 a lake."""
    return BASIC[(die - 1) % len(BASIC)]


@cache
def dice_tasks(turn: int, roll: Roll) -> tuple[Task, Task]:
    """Return the two drawings that the dice ask for.

    After the setup, each die's project goes in the other die's column. For example, 3 and 5 ask for
    a lake in column 5 and a forest in column 3. Doubles ask for their project once, and a square.
    """
    first_column = roll.first - 1
    second_column = roll.second - 1
    if turn == SETUP:
        return Task(None, first_column), Task(None, second_column)
    first_task = Task(project_of(roll.first), second_column)
    if roll.doubles:
        return first_task, Task(Project.SQUARE, None)
    return first_task, Task(project_of(roll.second), first_column)


def turn_tasks(turn: int, roll: Roll) -> tuple[Task, ...]:
    """Return every drawing that the turn asks for. If the turn has a bonus, the bonus is last."""
    if turn in BONUS_TURNS:
        return (*dice_tasks(turn, roll), BONUS)
    return dice_tasks(turn, roll)


def open_columns(column: int, room: tuple[int, ...]) -> tuple[int, ...]:
    """Return the columns that may take a drawing meant for `column`.

    `room` is the number of empty cells in each column. If `column` is full, the drawing goes to the
    nearest column that has room. If two columns are equally near, the emptier column takes the
    drawing. If they are also equally empty, both are returned and the player chooses.
    """
    for distance in range(COLUMNS):
        at_distance = sorted({column - distance, column + distance})
        with_room = [other for other in at_distance if 0 <= other < COLUMNS and room[other]]
        if with_room:
            most_room = max(room[other] for other in with_room)
            return tuple(other for other in with_room if room[other] == most_room)
    return ()


@cache
def rows_on_offer(roll: Roll) -> tuple[Row, ...]:
    """Return the one row that the sum of the dice names, or every row on a sum of 2 or 12."""
    for row, sums in ROW_SUMS.items():
        if sum(roll) in sums:
            return (row,)
    return tuple(Row)


def points_on_offer(village: Village, roll: Roll) -> frozenset[int]:
    """Return the scores that the player may write for a turn with this roll.

    The village must already hold the turn's drawings. There is more than one score only on a sum of
    2 or 12, where the player chooses the row.
    """
    return frozenset(score_row(village, row) for row in rows_on_offer(roll))


def active_row(roll: Roll) -> Row | None:
    """Return the row that scores, or `None` if the player chooses the row."""
    rows = rows_on_offer(roll)
    return rows[0] if len(rows) == 1 else None


def _chance_of(row: Row) -> float:
    throws = sum(roll.ways for roll in ALL_ROLLS if active_row(roll) is row)
    return throws / len(FACES) ** 2


# For each row, the chance that a roll makes it the active row. The sums 2 and 12 are not counted
# for any row, so the chances add up to 34/36.
ROW_CHANCES = tuple(_chance_of(row) for row in Row)
