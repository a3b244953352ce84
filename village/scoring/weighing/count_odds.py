"""How likely each explanation of a sheet's written scores is.

An explanation is a way of counting, right or wrong, together with the building orders in which that
way of counting gives the written scores, apart from any miscounts. The weight of an explanation is
the chance that a player builds in one of those orders and writes those scores.

No real players have been measured, so the rates in this file are assumptions.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple

from village.game.rule_variants import Counting
from village.scoring.search.order_graph import OrderMove, Orders

# A player miscounts about one turn in fifty.
MISCOUNTS_PER_TURN = 0.02
# Most miscounts are small. Each further point of difference multiplies the chance by this factor.
RARER_FOR_EACH_POINT = 0.6
# A whole group may be overlooked, so miscounts stop getting rarer beyond this many points.
FAR_OFF_POINTS = 8
# Each wrong way of counting is used by one player in a hundred.
MISUNDERSTANDING_CHANCE = 0.01
# On a 2 or a 12, this is the chance that a player chooses a given row although another scores more.
WORSE_ROW_CHANCE = 0.05


class Explanation(NamedTuple):
    # `None` stands for counting by the rulebook.
    counting: Counting | None
    orders: Orders


class WeighedExplanation(NamedTuple):
    counting: Counting | None
    orders: Orders
    # The chance that this explanation is the true one.
    chance: float
    # For each move of `orders`, the chance that this explanation is true and the move was made.
    move_chances: list[float]
    # For each move of `orders`, a mask with a bit for each cell that is built once it is made.
    built_after: list[int]


def weigh(explanations: Sequence[Explanation]) -> list[WeighedExplanation]:
    """Share the chance out among the explanations by Bayes' rule. Each needs at least one order."""
    # This import loads NumPy, which most typed games never need.
    from village.scoring.weighing.order_chances import move_chances

    all_chances = []
    for explanation in explanations:
        log_factors = [_log_chance_of_score(move) for move in explanation.orders.moves]
        all_chances.append(move_chances(explanation.orders, log_factors))

    # The weights are taken relative to the heaviest, so that they do not all round to zero.
    heaviest = max(chances.log_weight for chances in all_chances)
    weights = []
    for explanation, chances in zip(explanations, all_chances, strict=True):
        prior = MISUNDERSTANDING_CHANCE if explanation.counting else 1.0
        weights.append(prior * exp(chances.log_weight - heaviest))

    weighed = []
    for explanation, chances, weight in zip(explanations, all_chances, weights, strict=True):
        share = weight / sum(weights)
        weighed.append(
            WeighedExplanation(
                counting=explanation.counting,
                orders=explanation.orders,
                chance=share,
                move_chances=[share * chance for chance in chances.of_moves],
                built_after=chances.built_after,
            )
        )
    return weighed


def _log_chance_of_score(move: OrderMove) -> float:
    """Return the log of the chance that a player who made this move writes the sheet's score."""
    if move.written is None:
        return 0.0
    if not move.is_miscounted:
        return log(WORSE_ROW_CHANCE) if move.is_of_a_worse_row else 0.0
    points_off = min(abs(move.written - move.counted), FAR_OFF_POINTS)
    # The size of a miscount has a geometric distribution.
    chance_of_size = (1 - RARER_FOR_EACH_POINT) * RARER_FOR_EACH_POINT ** (points_off - 1)
    # Half of the miscounts are too high, and half are too low.
    share_of_miscounts = chance_of_size / 2
    return log(MISCOUNTS_PER_TURN * share_of_miscounts)
