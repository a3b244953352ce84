"""A quick guess at what unfinished villages will still gain, when all the dice are known.

The guess takes one basic project at a time. For example, it adds all the later houses to a village
as if no more forests or lakes were to come. It puts each later drawing in the cell of its column
that gains most, given the drawings so far. A drawing whose column is full gains nothing. The guess
is only used to rank villages, so these drawings need not make a legal game.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import permutations
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game import village_masks
from village.game.board import BASIC, COLUMNS, Project
from village.game.marks import Rolls
from village.game.rules import BONUS_TURNS, SETUP, Task, rows_on_offer, turn_tasks

# We multiply the bonuses' gain by this before adding it to the dice's gain. The bonuses' gain
# is optimistic: each bonus gets the best free cell, although another drawing may need that cell.
BONUS_GAIN_WEIGHT = 0.55


class _ComingDrawing(NamedTuple):
    """A drawing that the dice will ask for."""

    turn: int
    column: int


@dataclass(frozen=True)
class KnownDice:
    """All the rolls of a game. Only the roll of the setup may be unknown."""

    rolls: Rolls

    def turns_from(self, first_turn: int) -> range:
        return range(first_turn, len(self.rolls))

    def tasks(self, turn: int) -> tuple[Task, ...]:
        """Return the turn's tasks. If the setup's roll is unknown, its drawings may go anywhere."""
        roll = self.rolls[turn]
        if roll:
            return turn_tasks(turn, roll)
        anywhere = Task(project=None, column=None)
        return anywhere, anywhere

    def turn_points(self, rows: Array, turn: int) -> Array:
        """Return what each village scores in a turn, given what each of its rows scores."""
        roll = self.rolls[turn]
        if turn == SETUP or not roll:
            return np.zeros(len(rows), np.int16)
        return reduce(np.maximum, (rows[:, row] for row in rows_on_offer(roll)))


def still_to_gain(
    dice: KnownDice,
    boards: Array,
    bonuses: Array,
    turn: int,
    waiting: Sequence[Task],
) -> Array:
    """Return a guess at the points that the later drawings will add to each village.

    `waiting` is the tasks that the dice still ask for in this turn.
    """
    occupied = village_masks.occupied(boards)
    dice_gains = np.zeros(len(boards))
    bonus_gains = np.zeros((len(boards), len(BASIC), len(BONUS_TURNS)))
    for index, project in enumerate(BASIC):
        coming = _coming_drawings(dice, project, turn, waiting)
        gains, final_masks = _greedy_gains(dice, boards[:, index], occupied, coming)
        dice_gains += gains
        can_be_bonus = ((bonuses >> index) & 1) == 0
        if can_be_bonus.any():
            bonus_gains[can_be_bonus, index] = _gains_as_bonus(
                dice, final_masks[can_be_bonus], occupied[can_be_bonus]
            )
    # All the villages are at the same moment of play, so they have used equally many bonuses.
    bonuses_left = len(BASIC) - int(bonuses[0]).bit_count()
    bonus_gain = _gain_of_best_bonus_order(bonus_gains, bonuses_left)
    return np.asarray(dice_gains + BONUS_GAIN_WEIGHT * bonus_gain)


def _coming_drawings(
    dice: KnownDice,
    project: Project,
    turn: int,
    waiting: Sequence[Task],
) -> list[_ComingDrawing]:
    """Return the drawings of one project that the dice still ask for, in the order of play."""
    coming = []
    for later_turn in dice.turns_from(turn):
        tasks = waiting if later_turn == turn else dice.tasks(later_turn)
        for task in tasks:
            if task.project is project and task.column is not None:
                coming.append(_ComingDrawing(later_turn, task.column))
    return coming


def _greedy_gains(
    dice: KnownDice,
    masks: Array,
    occupied: Array,
    coming: list[_ComingDrawing],
) -> tuple[Array, Array]:
    """Put each coming drawing of one project in the cell of its column that gains most.

    `masks` is the project's drawings in each village. The result is the points that each village
    gains, and the project's mask after the coming drawings.
    """
    # Two villages gain the same if they agree in this project, and in the occupied cells of the
    # columns that it needs. We pack both masks into one key, and work on each distinct key once.
    needed_columns = {drawing.column for drawing in coming}
    needed_cells = village_masks.in_columns(tuple(sorted(needed_columns)))
    keys = (masks.astype(np.uint64) << 32) | (occupied & needed_cells)
    distinct, index_in_distinct = np.unique(keys, return_inverse=True)
    drawn = (distinct >> 32).astype(np.uint32)
    taken = distinct.astype(np.uint32)

    gains = np.zeros(len(distinct))
    each_key = np.arange(len(distinct))
    for turn, column in coming:
        column_bits = village_masks.BITS[column::COLUMNS]
        free_bits = column_bits & ~taken[:, None]
        (gain_by_cell,) = _gains_by_cell(dice, drawn, column_bits, [turn])
        # A taken cell must lose even to a free cell that gains nothing.
        gain_by_cell = np.where(free_bits > 0, gain_by_cell, -1)
        best_row = gain_by_cell.argmax(1)
        gains += np.maximum(gain_by_cell[each_key, best_row], 0)
        new_bit = free_bits[each_key, best_row]
        drawn = drawn | new_bit
        taken = taken | new_bit
    return gains[index_in_distinct], drawn[index_in_distinct]


def _gains_as_bonus(dice: KnownDice, masks: Array, occupied: Array) -> Array:
    """Return an array (villages, bonus turns) of what the project gains as that turn's bonus.

    `masks` is the project's drawings in each village. The bonus goes in the best empty cell.
    """
    is_free = (occupied[:, None] & village_masks.BITS) == 0
    best_gains = []
    for gain_by_cell in _gains_by_cell(dice, masks, village_masks.BITS, BONUS_TURNS):
        best_gains.append((gain_by_cell * is_free).max(1))
    return np.stack(best_gains, axis=1)


def _gain_of_best_bonus_order(bonus_gains: Array, bonuses_left: int) -> Array:
    """Return what each village gains if it takes its remaining bonuses in the best order.

    `bonus_gains` is (villages, basic projects, bonus turns), with 0 for a project that is used up.
    """
    gains_by_order = []
    for latest_first in permutations(range(len(BASIC)), bonuses_left):
        gains = np.zeros(len(bonus_gains))
        for from_end, project in enumerate(latest_first, 1):
            gains += bonus_gains[:, project, -from_end]
        gains_by_order.append(gains)
    return np.asarray(np.max(gains_by_order, axis=0))


def _gains_by_cell(
    dice: KnownDice,
    masks: Array,
    cell_bits: Array,
    turns: Iterable[int],
) -> list[Array]:
    """Return what one more drawing of a project would add to the rest of the game.

    The result has an array (masks, cells) for each of the `turns`. The array holds the gain if the
    drawing is made in that turn, in each of the cells of `cell_bits`.
    """
    distinct, index_in_distinct = np.unique(masks, return_inverse=True)
    # The last candidate adds no cell. It gives the points that the other candidates must beat.
    candidates = distinct[:, None] | np.append(cell_bits, np.uint32(0))
    rows = village_masks.row_points(candidates.ravel())
    gains_by_turn = []
    for turn in turns:
        points = sum(dice.turn_points(rows, later) for later in dice.turns_from(turn))
        points_by_candidate = np.reshape(points, candidates.shape)
        with_drawing = points_by_candidate[:, :-1]
        without_drawing = points_by_candidate[:, -1:]
        gains = with_drawing - without_drawing
        gains_by_turn.append(gains[index_in_distinct])
    return gains_by_turn
