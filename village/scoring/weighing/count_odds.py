"""How likely each explanation of a sheet's written scores is.

An explanation is a way of counting, with the building orders that then give the written scores, or give them but for
some miscounts. Its weight is the chance that a player builds in one of those orders and writes those scores.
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
# Most miscounts are small. With each further point of difference, a miscount becomes this much rarer.
RARER_FOR_EACH_POINT = 0.6
# A whole group may be overlooked, so miscounts stop getting rarer beyond this many points.
FAR_OFF_POINTS = 8
# Each wrong way of counting is used by one player in a hundred.
PLAYERS_WITH_A_MISUNDERSTANDING = 0.01
# On a 2 or a 12, this share of players choose a given row although another row scores more.
CHOOSES_A_WORSE_ROW = 0.05


class Explanation(NamedTuple):
    # `None` is counting by the rulebook.
    counting: Counting | None
    orders: Orders


class WeighedExplanation(NamedTuple):
    counting: Counting | None
    orders: Orders
    # The chance that this explanation is the true one.
    chance: float
    # For each move of `orders`: the chance that the game went through it, and a bit for each cell built after it.
    move_chances: list[float]
    built_after: list[int]


def weigh(explanations: Sequence[Explanation]) -> list[WeighedExplanation]:
    """Share the chance out among the explanations by Bayes' rule. Each must have at least one order."""
    from village.scoring.weighing.order_chances import move_chances

    found = [
        move_chances(orders, list(map(_log_chance_of_score, orders.moves)))
        for _, orders in explanations
    ]
    heaviest = max(chances.log_weight for chances in found)
    weights = []
    for (counting, _), chances in zip(explanations, found, strict=True):
        prior = PLAYERS_WITH_A_MISUNDERSTANDING if counting else 1.0
        weights.append(prior * exp(chances.log_weight - heaviest))

    weighed = []
    for (counting, orders), chances, weight in zip(explanations, found, weights, strict=True):
        share = weight / sum(weights)
        of_moves = [share * chance for chance in chances.of_moves]
        weighed.append(WeighedExplanation(counting, orders, share, of_moves, chances.built_after))
    return weighed


def _log_chance_of_score(move: OrderMove) -> float:
    """The logarithm of the chance that a player who made this move writes the score that is on the sheet."""
    if move.written is None:
        return 0.0
    if not move.is_miscounted:
        return log(CHOOSES_A_WORSE_ROW) if move.is_of_a_worse_row else 0.0
    points_off = min(abs(move.written - move.counted), FAR_OFF_POINTS)
    # Half of the miscounts are too high, and half are too low.
    share_of_miscounts = (1 - RARER_FOR_EACH_POINT) * RARER_FOR_EACH_POINT ** (points_off - 1) / 2
    return log(MISCOUNTS_PER_TURN * share_of_miscounts)
