"""The arithmetic for habits that change what a sheet's numbers mean, such as running totals.

A habit holds for the whole sheet, so the reader pays its cost once and not for each number.

In this file, `written` has the readings of each turn's score box. Its first place belongs to the
setup, which has no score.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from village.game.board import POINTS, SQUARE_POINTS, Row, score_row, score_squares
from village.game.marks import Game
from village.game.rules import TURNS
from village.reading.costs import MAX_COST, Costs
from village.reading.sheet_reading import Habit, NumberCosts, cheapest

# No turn can score more points than all the cells of the board show.
MAX_TURN_POINTS = sum(POINTS)


def could_be_running(written: Sequence[NumberCosts]) -> bool:
    """Returns whether the scores could be running totals, allowing for a misread digit."""
    return any(written) and _cost_of_never_falling(written) < MAX_COST


def _cost_of_never_falling(written: Sequence[NumberCosts]) -> float:
    """Returns the least cost of reading the scores so that none is lower than an earlier score."""
    # For each number that the latest box may hold, the cheapest way to read the boxes so far.
    cost_by_total = {0: 0.0}
    for readings in written[1:]:
        reached = {}
        for total, cost in _without_blank(readings).items():
            costs_before = [
                cost_before
                for total_before, cost_before in cost_by_total.items()
                if total_before <= total
            ]
            reached[total] = cost + min(costs_before, default=inf)
        if reached:
            cost_by_total = reached
    return min(cost_by_total.values())


def _without_blank(readings: NumberCosts) -> dict[int, float]:
    return {number: cost for number, cost in readings.items() if number is not None}


def turn_scores_from_running(written: Sequence[NumberCosts]) -> tuple[NumberCosts, ...]:
    """Returns what each turn may have scored, if the boxes hold running totals.

    A turn's score is unknown if its own box or the box before it is blank.
    """
    scores: list[NumberCosts] = [{}]
    totals_before = {0: 0.0}
    for turn in TURNS[1:]:
        totals_after = _without_blank(written[turn])
        scores.append(_gains_between(totals_before, totals_after))
        totals_before = totals_after
    return tuple(scores)


def _gains_between(totals_before: dict[int, float], totals_after: dict[int, float]) -> NumberCosts:
    """Returns the possible differences between two running totals, the cheapest first, at 0."""
    gains: dict[int | None, float] = {}
    for before, cost_before in totals_before.items():
        for after, cost_after in totals_after.items():
            gain = after - before
            if 0 <= gain <= MAX_TURN_POINTS:
                # Each total is part of two gains, so each gain pays half of the total's cost. This
                # is an estimate. `running_cost` gives the exact cost once the scores are chosen.
                cost = (cost_before + cost_after) / 2
                gains[gain] = min(gains.get(gain, inf), cost)
    least = min(gains.values(), default=0.0)
    cheapest_first = sorted(gains, key=gains.__getitem__)
    return {gain: gains[gain] - least for gain in cheapest_first}


def running_cost(scores: Sequence[int | None], written: Sequence[NumberCosts]) -> float:
    """Returns the cost of reading the boxes as the running totals of these turn scores."""
    cost_by_total = {0: 0.0}
    for score, readings in zip(scores[1:], written[1:], strict=True):
        if score is None:
            # The turn's score is unknown, so the count starts again from whatever its box holds.
            least = min(cost_by_total.values())
            totals = _without_blank(readings)
            cost_by_total = {total: least + cost for total, cost in totals.items()}
            if not cost_by_total:
                cost_by_total = {0: least}
        else:
            cost_by_total = {
                total + score: cost + readings.get(total + score, MAX_COST)
                for total, cost in cost_by_total.items()
            }
    return min(cost_by_total.values())


def impossible_scores(game: Game) -> int:
    """Returns how many written scores are higher than the best row of the finished village.

    Groups only grow during a game, so no turn can have scored more than that row does.
    """
    if not any(game.scores):
        return 0
    best_row_points = max(score_row(game.village, row) for row in Row)
    return sum(score > best_row_points for score in game.scores if score)


def as_turn_scores(game: Game) -> Game | None:
    """Returns a typed game with its scores converted from running totals to turn scores.

    Returns `None` if the scores cannot be running totals.
    """
    written: list[NumberCosts] = [{} if score is None else {score: 0.0} for score in game.scores]
    if not could_be_running(written):
        return None
    scores = tuple(cheapest(gains) for gains in turn_scores_from_running(written))
    return replace(game, scores=scores)


class RightNumber(NamedTuple):
    """A number that a player who made no slip might have written in a field.

    If writing this number takes a habit, `habit` names the habit and `cost` is the habit's cost.
    """

    number: int
    cost: float = 0.0
    habit: Habit | None = None


def ways_to_write_squares(game: Game, running_total: int | None, costs: Costs) -> list[RightNumber]:
    """Returns every number that a player who made no slip might have put in the squares box.

    `running_total` is the total of the nine turns if the player writes running totals.
    """
    points = score_squares(game.village)
    scoring_squares = points // SQUARE_POINTS
    all_squares = len(game.village.squares())
    numbers = [
        RightNumber(points),
        RightNumber(scoring_squares, costs.squares_counted, Habit.SQUARES_COUNTED),
        RightNumber(all_squares, costs.squares_counted, Habit.SQUARES_COUNTED),
    ]
    if running_total is not None:
        numbers.append(RightNumber(running_total + points))
    return numbers


def with_blank_zeros(game: Game) -> Game | None:
    """Returns the game with 0 in place of each blank score, or `None` if that is not justified.

    It is justified if the other scores and the squares already add up to the written total.
    """
    written = [score for score in game.scores if score is not None]
    is_partly_blank = 0 < len(written) < len(TURNS) - 1
    if not is_partly_blank:
        return None
    if game.total != sum(written) + score_squares(game.village):
        return None
    turn_scores = [score or 0 for score in game.scores[1:]]
    return replace(game, scores=(None, *turn_scores))
