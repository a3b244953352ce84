"""What the ink of each single mark says, in one form for every kind of mark."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from village.game.marks import Field, Mark, Value
from village.game.rules import Roll
from village.reading.candidates import Candidate
from village.reading.costs import MAX_COST
from village.reading.marks.field_costs import cost_in_either_order
from village.reading.sheet_reading import Habit

_HABITS_OF_THE_SQUARES_BOX = (Habit.SQUARES_COUNTED, Habit.RUNNING_TOTALS)


def readings_of(mark: Mark, candidate: Candidate) -> Mapping[Any, float]:
    """Returns the cost of each value that a mark may have, under the candidate's hypothesis.

    The result is empty if the ink says nothing, as for a box that was left blank.
    """
    hypothesis = candidate.hypothesis
    sheet = hypothesis.sheet
    match mark.field:
        case Field.DRAWING:
            return hypothesis.ink[mark.at]
        case Field.TURN:
            return _turn_readings(mark.at, candidate)
        case Field.ROLL:
            return sheet.rolls[mark.at]
        case Field.SCORE:
            # The search may have left the scores out, and the candidate may have put them back.
            were_put_back = Habit.OTHER_SCORES in hypothesis.habits - candidate.habits
            return sheet.scores[mark.at] if were_put_back else hypothesis.scores[mark.at]
        case Field.SQUARES:
            # With these habits the box need not hold the squares' points, so its ink says little.
            holds_points = candidate.habits.isdisjoint(_HABITS_OF_THE_SQUARES_BOX)
            return sheet.squares if holds_points else {}
        case Field.TOTAL:
            return {} if _is_some_other_number(candidate) else sheet.total


def _is_some_other_number(candidate: Candidate) -> bool:
    """Returns whether the number that looks like a total has nothing to do with our reading.

    Beside a board that we did not print, we ignore a total that does not match our own total. The
    mismatch may mean that we misread a score, but only if some score was read from the photo.
    """
    sheet = candidate.hypothesis.sheet
    game = candidate.game
    has_a_score_from_ink = any(
        score is not None and Mark(Field.SCORE, turn) not in sheet.answers
        for turn, score in enumerate(game.scores)
    )
    return game.total is None and not sheet.is_our_layout and not has_a_score_from_ink


def _turn_readings(cell: int, candidate: Candidate) -> dict[int, float]:
    has_a_number = candidate.game.turns[cell] is not None
    should_have_one = candidate.hypothesis.sheet.is_numbered and candidate.game.village.cells[cell]
    if not (has_a_number or should_have_one):
        return {}
    costs = candidate.hypothesis.turn_numbers[cell].costs
    return {turn: cost for turn, cost in enumerate(costs) if cost < MAX_COST}


def ink_cost(mark: Mark, value: Value, candidate: Candidate) -> float:
    """Returns how unlike a value the mark's ink is, from 0 to `MAX_COST`."""
    readings = readings_of(mark, candidate)
    if not readings:
        return 0.0
    if isinstance(value, Roll):
        return min(cost_in_either_order(readings, value), MAX_COST)
    if mark.field is Field.TURN and value is None:
        is_legible = candidate.hypothesis.turn_numbers[mark.at].face_value is not None
        return MAX_COST if is_legible else 0.0
    return readings.get(value, MAX_COST)
