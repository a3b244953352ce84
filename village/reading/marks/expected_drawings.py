"""Estimates from the dice which project each cell should hold.

This is a rough and quick stand-in for the search. legend.py uses it to choose the few legends that
are worth a real search.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from village.array_type import Array
from village.game.board import BASIC, CELLS, COLUMNS, PROJECTS, ROWS
from village.game.marks import Field
from village.game.rule_variants import RULEBOOK, Rules
from village.game.rules import BONUS, BONUS_TURNS, DRAWINGS_AFTER, SETUP, TURNS, Roll
from village.reading.marks.drawing_costs import EMPTY, MEANINGS, Drawings
from village.reading.marks.field_costs import TurnNumber
from village.reading.sheet_reading import Answers, RollCosts, cheapest
from village.scoring.evidence import BREAK

# For each project, 1 if it is a house, a forest or a lake, and 0 if it is the square.
IS_BASIC = np.array([project in BASIC for project in PROJECTS], int)
# How many drawings of each project an unknown roll asks for on average. One roll in six is a double
# and asks for a square. The three basic projects share the rest of the roll's two drawings, so
# each of them gets (2 − 1/6) / 3 = 11/18.
DRAWINGS_PER_UNKNOWN_ROLL = np.where(IS_BASIC, 11 / 18, 1 / 6)
# The column of each cell.
COLUMN_OF_CELL = np.array(CELLS) % COLUMNS


@dataclass(frozen=True)
class Expected:
    """What the dice, the turn numbers and a person's answers lead us to expect in the village."""

    # (cells, meanings): the cost of each meaning in each cell, in nats.
    costs: Array
    # (columns, projects): how many drawings the dice demand in each column. A full column has no
    # demands here, because some of its drawings may have gone to a neighbouring column.
    demanded: Array
    # How many drawings of each project the dice and the bonuses ask for after the setup. This is
    # `None` if the village is unfinished or a roll is unknown.
    totals: Array | None

    def miscounted(self, counts: Array) -> Array:
        """Returns roughly how many drawings are wrong, missing or extra.

        `counts` has the number of cells with each meaning in each column, with the shape
        (..., columns, meanings). The result has the shape (...).
        """
        if self.totals is None:
            return np.zeros(counts.shape[:-2])
        project_counts = counts[..., :EMPTY]

        # We first count over the whole village. `spare` says how many more drawings each project
        # has than `totals` asks for. `totals` leaves out the setup, so in a right village two
        # different basic projects have one spare drawing each.
        spare = project_counts.sum(-2) - self.totals
        missing = np.maximum(-spare, 0).sum(-1)
        extra = np.maximum(spare - IS_BASIC, 0).sum(-1)
        # A drawing of the wrong project shows twice, as one missing and one extra drawing.
        wrong_in_village = (missing + extra) / 2

        # We then count column by column. Both counts may find the same wrong drawing, so we take
        # the larger count and not their sum.
        unmet_demands = np.maximum(self.demanded - project_counts, 0)
        wrong_in_columns = unmet_demands.sum(axis=(-2, -1))
        wrong = np.maximum(wrong_in_village, wrong_in_columns)

        too_many_or_too_few = abs(spare.sum(-1) - DRAWINGS_AFTER[SETUP])
        return np.asarray(wrong + too_many_or_too_few)


def by_column(values: Array) -> Array:
    """Adds up the cells of each column, which turns the shape (cells, ...) into (columns, ...)."""
    grid = values.reshape(ROWS, COLUMNS, *values.shape[1:])
    return np.asarray(grid.sum(0))


def expect(
    drawings: Drawings,
    numbers: Sequence[TurnNumber],
    rolls: RollCosts,
    answers: Answers,
    rules: Rules = RULEBOOK,
) -> Expected:
    """Returns what to expect in a village that was built from these rolls by these rules."""
    costs = _cell_costs(numbers, rolls, rules, drawings.costs.unasked_drawing)
    for mark, answer in answers.items():
        if mark.field is Field.DRAWING:
            # Every meaning but the answered one costs `BREAK`. That is enough for one answer to
            # give an unusual sign its meaning. It is too little for one answer to change the
            # meaning of a sign that is already clear.
            costs[mark.at] = [0.0 if meaning is answer else BREAK for meaning in MEANINGS]

    demanded = np.zeros((COLUMNS, EMPTY))
    is_every_roll_known = all(map(_likeliest_roll, rolls[1:]))
    # A village still counts as finished if it lacks one drawing.
    is_finished = round(drawings.marked.sum()) >= DRAWINGS_AFTER[-1] - 1
    if not is_every_roll_known or not is_finished:
        return Expected(costs, demanded, totals=None)

    # The totals start with the three bonuses, which add one drawing of each basic project.
    totals = IS_BASIC.astype(float)
    is_full = by_column(drawings.marked).round() == ROWS
    for turn in TURNS[1:]:
        roll = next(iter(rolls[turn]))
        for project, column in rules.dice_tasks(turn, roll):
            label = MEANINGS.index(project)
            totals[label] += 1
            if column is not None and not is_full[column]:
                demanded[column, label] += 1
    return Expected(costs, demanded, totals)


def _cell_costs(
    numbers: Sequence[TurnNumber], rolls: RollCosts, rules: Rules, unasked_probability: float
) -> Array:
    """Returns the cost of each meaning in each cell, as (cells, meanings).

    A project is cheap if the dice asked for it in the cell's column, in a turn that the cell's
    turn number allows.
    """
    # (turns, columns, projects)
    asked_by_turn = np.array(
        [_asked_drawings(turn, _likeliest_roll(rolls[turn]), rules) for turn in TURNS]
    )
    # (cells, turns): when each cell was drawn, judging by its turn number.
    turn_costs = np.array([number.costs for number in numbers])
    turn_likelihoods = np.exp(-turn_costs)
    turn_probabilities = turn_likelihoods / turn_likelihoods.sum(1, keepdims=True)
    # (cells, projects): what the dice asked for in each cell's column, averaged over the turns in
    # which the cell may have been drawn. In the subscripts, i is the cell, t is the turn and p is
    # the project.
    asked = np.einsum("it,tip->ip", turn_probabilities, asked_by_turn[:, COLUMN_OF_CELL])
    shares = asked / (asked.sum(1, keepdims=True) + unasked_probability)

    probabilities = np.empty((len(CELLS), len(MEANINGS)))
    probabilities[:, :EMPTY] = shares + unasked_probability
    # A cell that has a turn number is unlikely to be empty.
    probabilities[:, EMPTY] = [
        1 if number.face_value is None else unasked_probability for number in numbers
    ]
    return np.asarray(-np.log(probabilities))


def _likeliest_roll(readings: Mapping[Roll, float]) -> Roll | None:
    """Returns the cheapest roll, or `None` if there is no roll or the two cheapest rolls tie.

    Rolls tie, for example, when the player wrote only the sum of the dice.
    """
    if len(readings) > 1:
        least_cost, next_cost = islice(readings.values(), 2)
        if next_cost <= least_cost:
            return None
    return cheapest(readings)


def _asked_drawings(turn: int, roll: Roll | None, rules: Rules) -> Array:
    """Returns how many drawings the turn is expected to add, as (columns, projects).

    Where the player may choose the column or the project, the choices share the drawing equally.
    """
    asked = np.zeros((COLUMNS, EMPTY))
    if not roll:
        return asked + DRAWINGS_PER_UNKNOWN_ROLL / COLUMNS
    tasks = list(rules.dice_tasks(turn, roll))
    if turn in BONUS_TURNS:
        tasks.append(BONUS)
    for task in tasks:
        if task.column is None:
            column_shares = np.full(COLUMNS, 1 / COLUMNS)
        else:
            column_shares = np.eye(COLUMNS)[task.column]
        projects = [task.project] if task.project else BASIC
        for project in projects:
            asked[:, MEANINGS.index(project)] += column_shares / len(projects)
    return asked
