"""Reads the written squares and the written total, which we call the *sums*.

The sums act as a checksum on the rest of the sheet. A game that agrees with the sums is likelier
than a game that does not, although the player may also have added up wrongly.
"""

from __future__ import annotations

from dataclasses import replace
from math import inf
from typing import NamedTuple

from village.game.board import score_squares
from village.game.marks import Field, Game, Mark
from village.game.rules import TURNS
from village.reading import habits
from village.reading.costs import Costs
from village.reading.habits import RightNumber
from village.reading.hypotheses import Hypothesis
from village.reading.sheet_reading import Habit, NumberCosts, cheapest
from village.scoring.evidence import BREAK


class Sums(NamedTuple):
    """The squares and the total as they are read for one game, and what that reading costs."""

    squares: int | None
    total: int | None
    cost: float
    habits: frozenset[Habit]


def read_sums(game: Game, points: int, hypothesis: Hypothesis) -> Sums:
    """Returns the reading of the written squares and total that suits this game best.

    `points` is what the game's turns score together. If all nine scores are written, their sum is
    used instead, because those are the numbers that the player added up.
    """
    sheet = hypothesis.sheet
    scores = [score for score in game.scores if score is not None]
    is_every_score_written = len(scores) == len(TURNS) - 1
    turn_points = sum(scores) if is_every_score_written else points
    has_running_totals = Habit.RUNNING_TOTALS in hypothesis.habits

    true_squares = score_squares(game.village)
    right_squares = []
    if sheet.squares:
        running_total = turn_points if has_running_totals else None
        right_squares = habits.ways_to_write_squares(game, running_total, sheet.costs)
    squares = _read_field(sheet.squares, right_squares, true_squares, sheet.costs)

    square_points = true_squares if squares.number is None else squares.number
    right_total = turn_points + square_points
    total = _read_field(sheet.total, [RightNumber(right_total)], right_total, sheet.costs)

    cost = squares.cost
    # The total counts against a game only if the sheet fixes the turn scores. Otherwise another
    # building order, which we have not looked at, could give the written total.
    if is_every_score_written or sheet.is_fully_numbered:
        cost += total.cost
    if has_running_totals:
        cost += _running_correction(game, hypothesis)
    if Habit.OTHER_SCORES in hypothesis.habits:
        # The search left the scores out, so only the total can support this game.
        cost += total.cost if sheet.total else BREAK

    # Beside another board, no label says that a number is the total. A number that does not match
    # may be something else, so we do not tell the player that their total is wrong.
    is_really_the_total = (
        sheet.is_our_layout or total.number == right_total or Mark(Field.TOTAL) in sheet.answers
    )
    return Sums(
        squares=squares.number,
        total=total.number if is_really_the_total else None,
        cost=cost,
        habits=frozenset([squares.habit] if squares.habit else []),
    )


def with_written_scores(game: Game, points: int, hypothesis: Hypothesis) -> Game | None:
    """Puts the written scores, right or wrong, back into a game that was found without them.

    `points` is what the game's turns score together. If the numbers in the score boxes add up to
    the written total, they are scores. If they do not, they are probably something else in two
    cases, and the result is then `None`:

    - The drawings are numbered, and the written total is the game's true total. A player who had
      miscounted the turns would hardly have reached the true total.
    - The board is not our sheet, so no label says that the numbers are scores.
    """
    sheet = hypothesis.sheet

    def total_may_be(number: int) -> bool:
        return sheet.total.get(number, inf) < sheet.costs.rival_margin

    with_scores = replace(game, scores=tuple(map(cheapest, sheet.scores)))
    own_total = with_scores.own_total
    if own_total and total_may_be(own_total):
        return with_scores
    counted_right = sheet.is_numbered and total_may_be(points + score_squares(game.village))
    if counted_right or not sheet.is_our_layout:
        return None
    return with_scores


def _running_correction(game: Game, hypothesis: Hypothesis) -> float:
    """Returns the exact cost of the running totals, less the estimate that the search paid."""
    sheet = hypothesis.sheet
    estimate = sum(
        readings.get(score, 0.0)
        for readings, score in zip(hypothesis.scores, game.scores, strict=True)
    )
    # A score that a person gave was not read from the running totals.
    scores_from_ink = [
        None if turn in sheet.answered_gains else score for turn, score in enumerate(game.scores)
    ]
    return habits.running_cost(scores_from_ink, sheet.running_totals) - estimate


class _FieldReading(NamedTuple):
    number: int | None
    cost: float
    habit: Habit | None = None


def _read_field(
    readings: NumberCosts, right_numbers: list[RightNumber], right_value: int, costs: Costs
) -> _FieldReading:
    """Returns what the squares box or the total box says.

    `right_numbers` are the ways in which a player might write `right_value`. If the ink can be read
    as one of them, the box says `right_value`. Otherwise the player miscounted, and the box says
    whatever its ink looks most like.
    """
    if not readings:
        return _FieldReading(None, 0.0)

    def cost_of(right: RightNumber) -> float:
        return readings.get(right.number, inf) + right.cost

    likeliest = min(right_numbers, key=cost_of)
    cost = cost_of(likeliest)
    if cost < BREAK + costs.blame:
        return _FieldReading(right_value, min(cost, BREAK), likeliest.habit)
    return _FieldReading(cheapest(readings), BREAK)
