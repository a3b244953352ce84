"""Habits that change what a sheet's numbers mean. Each is one hypothesis about the whole sheet, with one cost."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from village.game.board import POINTS, SQUARE_POINTS, Row, score_row, score_squares
from village.game.marks import Game
from village.game.rules import TURNS
from village.reading.costs import MAX_COST, Costs
from village.reading.sheet_reading import Habit, NumberCosts


def could_be_running(written: Sequence[NumberCosts]) -> bool:
    """Whether the scores, but for a misread digit, never fall."""
    return any(written) and min(_cheapest_chains(written)[-1].values(), default=inf) < MAX_COST


def _cheapest_chains(written: Sequence[NumberCosts]) -> list[dict[int, float]]:
    """For each turn, the least that it costs to reach each running total, by totals that never fall."""
    chains = [{0: 0.0}]
    for readings in written[1:]:
        before = chains[-1]
        reached = {
            total: cost
            + min((so_far for earlier, so_far in before.items() if earlier <= total), default=inf)
            for total, cost in readings.items()
            if total is not None
        }
        chains.append(reached or before)
    return chains


def turn_scores_from_running(written: Sequence[NumberCosts]) -> tuple[NumberCosts, ...]:
    """What each turn may have scored. A turn next to a blank is unknown."""
    totals = [
        {0: 0.0},
        *({n: cost for n, cost in readings.items() if n is not None} for readings in written[1:]),
    ]
    scores: list[NumberCosts] = [{}]
    for turn in TURNS[1:]:
        gains: dict[int | None, float] = {}
        for before, first in totals[turn - 1].items():
            for after, second in totals[turn].items():
                if 0 <= after - before <= sum(POINTS):
                    # A total is part of two gains, and each pays half. `running_cost` gives the exact figure.
                    gains[after - before] = min(
                        gains.get(after - before, inf), (first + second) / 2
                    )
        least = min(gains.values(), default=0.0)
        scores.append({gain: gains[gain] - least for gain in sorted(gains, key=gains.__getitem__)})
    return tuple(scores)


def running_cost(scores: Sequence[int | None], written: Sequence[NumberCosts]) -> float:
    """What it costs for the boxes to hold the running totals of these turn scores."""
    chain = {0: 0.0}
    for score, readings in zip(scores[1:], written[1:], strict=True):
        if score is None:
            least = min(chain.values())
            chain = {
                total: least + cost for total, cost in readings.items() if total is not None
            } or {0: least}
        else:
            chain = {
                total + score: cost + readings.get(total + score, MAX_COST)
                for total, cost in chain.items()
            }
    return min(chain.values())


def impossible_scores(game: Game) -> int:
    """How many scores are more than any row of the finished village makes. Groups only grow, so no turn made more."""
    most = max(score_row(game.village, row) for row in Row) if any(game.scores) else 0
    return sum(score > most for score in game.scores if score)


def as_turn_scores(game: Game) -> Game | None:
    """A typed game with its scores taken as running totals, if they could be."""
    written: list[NumberCosts] = [{} if score is None else {score: 0.0} for score in game.scores]
    if not could_be_running(written):
        return None
    return replace(
        game, scores=tuple(next(iter(gains), None) for gains in turn_scores_from_running(written))
    )


class Meant(NamedTuple):
    """A number that a player who made no slip might have written in a field, and what that habit costs."""

    number: int
    cost: float = 0.0
    habit: Habit | None = None


def ways_to_write_squares(game: Game, running_total: int | None, costs: Costs) -> list[Meant]:
    points = score_squares(game.village)
    counts = (points // SQUARE_POINTS, len(game.village.squares()))
    ways = [
        Meant(points),
        *(Meant(count, costs.squares_counted, Habit.SQUARES_COUNTED) for count in counts),
    ]
    return ways if running_total is None else [*ways, Meant(running_total + points)]


def with_blank_zeros(game: Game) -> Game | None:
    """The game with 0 for each blank score, if the written total leaves no point for them."""
    written = [score for score in game.scores if score is not None]
    if not 0 < len(written) < len(TURNS) - 1 or game.total != sum(written) + score_squares(
        game.village
    ):
        return None
    return replace(game, scores=(None, *(score or 0 for score in game.scores[1:])))
