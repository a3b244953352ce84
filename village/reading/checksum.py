"""The written squares and total. They are a checksum on the rest of a sheet, unless the player got them wrong."""

from __future__ import annotations

from dataclasses import replace
from math import inf
from typing import NamedTuple

from village.game.board import score_squares
from village.game.marks import Field, Game, Mark
from village.game.rules import TURNS
from village.reading import habits
from village.reading.costs import Costs
from village.reading.habits import Meant
from village.reading.hypotheses import Hypothesis
from village.reading.sheet_reading import Habit, NumberCosts
from village.scoring.evidence import BREAK


class Sums(NamedTuple):
    squares: int | None
    total: int | None
    cost: float
    habits: frozenset[Habit]


def read_sums(game: Game, points: int, hypothesis: Hypothesis) -> Sums:
    """For a game whose turns score `points` in all."""
    sheet, costs = hypothesis.sheet, hypothesis.sheet.costs
    scores = [score for score in game.scores if score is not None]
    all_written, running = len(scores) == len(TURNS) - 1, Habit.RUNNING_TOTALS in hypothesis.habits
    added, true_squares = sum(scores) if all_written else points, score_squares(game.village)

    ways = (
        habits.ways_to_write_squares(game, added if running else None, costs)
        if sheet.squares
        else []
    )
    squares = _read_as(sheet.squares, ways, true_squares, costs)
    expected = added + (true_squares if squares.number is None else squares.number)
    total = _read_as(sheet.total, [Meant(expected)], expected, costs)

    cost = squares.cost
    # Otherwise other orders, which were not looked at, could give the written total.
    if all_written or sheet.is_fully_numbered:
        cost += total.cost
    if running:
        cost += _running_correction(game, hypothesis)
    if Habit.OTHER_SCORES in hypothesis.habits:
        # With the scores left out of the search, the total is all that can vouch for the game.
        cost += total.cost if sheet.total else BREAK
    # Beside another board nothing says that a number is the total, so a wrong one is not put to the player.
    is_total = sheet.is_our_layout or total.number == expected or Mark(Field.TOTAL) in sheet.answers
    return Sums(
        squares.number,
        total.number if is_total else None,
        cost,
        frozenset([squares.habit] if squares.habit else []),
    )


def as_written(game: Game, points: int, hypothesis: Hypothesis) -> Game | None:
    """A game that was found without its scores, with them put back as their ink has them, right or wrong.

    `None` where they are likelier to be something else: the total shows that the player counted right, or they lie
    beside another board and no total adds them up.
    """
    sheet = hypothesis.sheet
    scores = tuple(next(iter(readings), None) for readings in sheet.scores)
    written, plausible = replace(game, scores=scores), sheet.costs.wide_margin
    if sheet.total.get(written.own_total or -1, inf) < plausible:
        return written
    counted_right = (
        sheet.is_numbered and sheet.total.get(points + score_squares(game.village), inf) < plausible
    )
    return written if sheet.is_our_layout and not counted_right else None


def _running_correction(game: Game, hypothesis: Hypothesis) -> float:
    """The search paid an estimate for each turn's gain. This makes it the exact cost of the running totals."""
    sheet = hypothesis.sheet
    estimated = sum(
        readings.get(score, 0.0)
        for readings, score in zip(hypothesis.scores, game.scores, strict=True)
    )
    read = [
        None if turn in sheet.answered_gains else score for turn, score in enumerate(game.scores)
    ]
    return habits.running_cost(read, sheet.running_totals) - estimated


class _FieldReading(NamedTuple):
    number: int | None
    cost: float
    habit: Habit | None = None


def _read_as(readings: NumberCosts, ways: list[Meant], meaning: int, costs: Costs) -> _FieldReading:
    """What a field says, given the ways to write what it should: `meaning`, or else a miscount."""
    if not readings:
        return _FieldReading(None, 0.0)
    way = min(ways, key=lambda way: readings.get(way.number, inf) + way.cost)
    cost = readings.get(way.number, inf) + way.cost
    if cost < BREAK + costs.blame:
        return _FieldReading(meaning, min(cost, BREAK), way.habit)
    return _FieldReading(next(iter(readings)), BREAK)
