"""What the dice lead one to expect in each cell: a rough, quick stand-in for the search, to shortlist legends."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from village.array_type import Array
from village.game.board import BASIC, CELLS, COLUMNS, PROJECTS, ROWS
from village.game.marks import Field
from village.game.rule_variants import RULEBOOK, Rules
from village.game.rules import BONUS, BONUS_TURNS, DRAWINGS_AFTER, SETUP, TURNS, Roll
from village.reading.marks.drawing_costs import EMPTY, MEANINGS, Drawings
from village.reading.marks.field_costs import TurnNumber
from village.reading.sheet_reading import Answers, RollCosts
from village.scoring.evidence import BREAK

# For each project, 1 if the setup may have it. Each of those is also the bonus once.
IN_SETUP = np.array([project in BASIC for project in PROJECTS], int)
# How many of each project a roll asks for on average: one roll in six has a square.
ANY_ROLL = np.where(IN_SETUP, 11 / 18, 1 / 6)


@dataclass(frozen=True)
class Expected:
    # (cells, meanings), in nats.
    costs: Array
    # (columns, projects): the drawings that must be there, which leaves out the columns that may have overflowed.
    demanded: Array
    # For each project, how many the dice and the bonuses put in a finished village. `None` if it is not one.
    totals: Array | None

    def miscounted(self, counts: Array) -> Array:
        """For (..., columns, meanings) numbers of cells: about how many drawings are wrong, missing or extra."""
        if self.totals is None:
            return np.zeros(counts.shape[:-2])
        spare = counts[..., :EMPTY].sum(-2) - self.totals
        # The setup adds one each of two basic projects.
        in_all = np.maximum(-spare, 0).sum(-1) + np.maximum(spare - IN_SETUP, 0).sum(-1)
        in_columns = np.maximum(self.demanded - counts[..., :EMPTY], 0).sum((-2, -1))
        return np.asarray(
            np.maximum(in_all / 2, in_columns) + abs(spare.sum(-1) - DRAWINGS_AFTER[SETUP])
        )


def by_column(members: Array) -> Array:
    """From (cells, ...) to (columns, ...), summed."""
    return np.asarray(members.reshape(ROWS, COLUMNS, *members.shape[1:]).sum(0))


def expect(
    drawings: Drawings,
    numbers: Sequence[TurnNumber],
    rolls: RollCosts,
    answers: Answers,
    rules: Rules = RULEBOOK,
) -> Expected:
    costs = _cell_costs(numbers, rolls, rules, drawings.costs.unasked_drawing)
    for mark, answer in answers.items():
        if mark.field is Field.DRAWING:
            # Enough to name a sign, and too little to rename a clear one.
            costs[mark.at] = [BREAK * (meaning is not answer) for meaning in MEANINGS]

    demanded, totals = np.zeros((COLUMNS, EMPTY)), IN_SETUP * 1.0
    if not all(map(_likeliest, rolls[1:])) or round(drawings.marked.sum()) < DRAWINGS_AFTER[-1] - 1:
        return Expected(costs, demanded, None)
    is_full = by_column(drawings.marked).round() == ROWS
    for turn in TURNS[1:]:
        for project, column in rules.dice_tasks(turn, next(iter(rolls[turn]))):
            totals[MEANINGS.index(project)] += 1
            if column is not None and not is_full[column]:
                demanded[column, MEANINGS.index(project)] += 1
    return Expected(costs, demanded, totals)


def _cell_costs(
    numbers: Sequence[TurnNumber], rolls: RollCosts, rules: Rules, unasked: float
) -> Array:
    """(cells, meanings): by what its column was asked for, in the turns that its number allows."""
    asked = np.array([_asked(turn, _likeliest(rolls[turn]), rules) for turn in TURNS])
    turn_likelihoods = np.exp(-np.array([number.costs for number in numbers]))
    turn_probabilities = turn_likelihoods / turn_likelihoods.sum(1, keepdims=True)
    projects = np.einsum("it,tip->ip", turn_probabilities, asked[:, np.array(CELLS) % COLUMNS])
    probabilities = np.empty((len(CELLS), len(MEANINGS)))
    probabilities[:, :EMPTY] = projects / (projects.sum(1, keepdims=True) + unasked) + unasked
    probabilities[:, EMPTY] = [1 if number.plainest is None else unasked for number in numbers]
    return np.asarray(-np.log(probabilities))


def _likeliest(readings: Mapping[Roll, float]) -> Roll | None:
    """`None` also where two are just as likely, as for dice that are written as their sum."""
    first, second, *_ = *readings.items(), (None, inf), (None, inf)
    return first[0] if second[1] > first[1] else None


def _asked(turn: int, roll: Roll | None, rules: Rules) -> Array:
    """(columns, projects): how many drawings this turn is expected to put there."""
    asked = np.zeros((COLUMNS, EMPTY))
    if not roll:
        return asked + ANY_ROLL / COLUMNS
    for task in (*rules.dice_tasks(turn, roll), *[BONUS] * (turn in BONUS_TURNS)):
        columns = (
            np.full(COLUMNS, 1 / COLUMNS) if task.column is None else np.eye(COLUMNS)[task.column]
        )
        for project in [task.project] if task.project else BASIC:
            asked[:, MEANINGS.index(project)] += columns / (1 if task.project else len(BASIC))
    return asked
