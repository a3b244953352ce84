"""How likely a player's own count is to be wrong, on a sheet whose turn scores cannot all be recounted.

Without turn numbers, a miscounted score can pass the audit because some other building order really gives it. That
other order is often one that few players would choose. So we list the other explanations of the written scores: one
more miscount, or a way of counting that is wrong all game. The estimate's model of where players draw then weighs each
explanation against the one that we would report.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from math import inf
from typing import NamedTuple

from village.game.marks import Game
from village.scoring.evidence import TIE_BREAK
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import (
    GAME_WORK,
    GameSearch,
    cheapest_orders,
    orders_with_miscounts,
    other_ways_of_counting,
    search_game,
)
from village.scoring.search.order_graph import END, MAX_MISCOUNT, START, OrderMove
from village.scoring.weighing.count_odds import Explanation, WeighedExplanation, weigh

# A sheet with more miscounts than this is not searched for a further one, since the graph of orders gets too large.
MOST_MISCOUNTS_TO_WIDEN = 2
# A misunderstanding that gives all the written scores is grave if it moves the total by at least this much.
LARGE_ERROR_POINTS = 5
# Such an error must also have at least this chance. Less likely ones befall about one misunderstood game in 10,000.
GRAVE_FROM_CHANCE = 0.002


@dataclass(frozen=True)
class RivalScore:
    """A score that one turn may really have made, in place of the score that we report."""

    turn: int
    points: int
    # The number of points by which the whole total would then be higher; negative if it would be lower.
    gain: int
    # The chance of this rival times the points by which the turn is off: the error that it adds on average.
    risk: float
    # True if it belongs to a misunderstanding that could put the total far off, even if that is unlikely.
    is_grave: bool


class _TurnEnd(NamedTuple):
    """One village that may have been counted at the end of a turn."""

    # A bit for each cell that was built by then.
    built: int
    points: int
    chance: float


@dataclass(frozen=True)
class CountCheck:
    # Only those that would change the total, the riskiest first.
    rivals: tuple[RivalScore, ...]
    # False if the search ran out of its budget, so that there may be other rivals.
    is_complete: bool
    turn_ends: dict[int, list[_TurnEnd]]

    def cell_to_ask_about(self, rival: RivalScore, among: list[int]) -> int | None:
        """Pick the cell whose presence in the rival's turn best tells the rival's score from the others.

        Returns `None` if every one of these cells was surely there, or surely not there.
        """
        ends = self.turn_ends[rival.turn]
        open_cells = [cell for cell in among if len({end.built >> cell & 1 for end in ends}) > 1]
        with_rival = [end for end in ends if end.points == rival.points]
        without_rival = [end for end in ends if end.points != rival.points]

        def contrast(cell: int) -> float:
            return abs(
                _chance_of_being_built(cell, with_rival)
                - _chance_of_being_built(cell, without_rival)
            )

        return max(open_cells, key=contrast, default=None)


def _chance_of_being_built(cell: int, ends: list[_TurnEnd]) -> float:
    in_all = sum(end.chance for end in ends)
    return sum(end.chance for end in ends if end.built >> cell & 1) / in_all if in_all else 0.0


@lru_cache(maxsize=256)
def check_count(game: Game) -> CountCheck:
    """Weigh the written scores of a finished game to which `score_game` gives a total."""
    search = search_game(game, GAME_WORK)
    reported = {
        move.step.turn: move.points for move in search.orders.cheapest() if move.step.task is None
    }
    explanations = list(_explanations(search))
    is_complete = all(orders.width == inf for _, orders in explanations)

    rivals: list[RivalScore] = []
    turn_ends: dict[int, list[_TurnEnd]] = defaultdict(list)
    for explanation in weigh(
        [explanation for explanation in explanations if explanation.orders.cost < inf]
    ):
        is_reported = explanation.counting is search.evidence.rules.counting
        is_a_rival_misunderstanding = explanation.counting is not None and not is_reported
        is_grave = (
            is_a_rival_misunderstanding
            and _chance_of_being_far_off(explanation, reported) >= GRAVE_FROM_CHANCE
        )
        rivals += _rivals(explanation, reported, is_grave)
        moves = zip(
            explanation.orders.moves, explanation.built_after, explanation.move_chances, strict=True
        )
        for move, built, chance in moves:
            if move.step.task is None:
                turn_ends[move.step.turn].append(_TurnEnd(built, move.points, chance))
    rivals.sort(key=lambda rival: -rival.risk)
    return CountCheck(tuple(rivals), is_complete, dict(turn_ends))


def _explanations(search: GameSearch) -> Iterator[Explanation]:
    """The explanation that we report, widened by one more miscount; then each other way of counting."""
    budget, evidence, plans = Budget(GAME_WORK), search.evidence, search.plans
    reported_counting, miscounts = evidence.rules.counting, search.orders.fewest_miscounts
    orders = search.orders
    if miscounts <= MOST_MISCOUNTS_TO_WIDEN:
        wider = orders_with_miscounts(miscounts + 1, evidence, plans, budget)
        orders = (
            wider.within(MAX_MISCOUNT + TIE_BREAK)
            if wider.cost < inf
            else replace(orders, width=wider.width)
        )
    yield Explanation(reported_counting, orders)
    if reported_counting:
        yield Explanation(None, cheapest_orders(evidence.counted_by(None), plans, budget))
    yield from other_ways_of_counting(evidence, plans, budget)


def _chance_of_being_far_off(explanation: WeighedExplanation, reported: dict[int, int]) -> float:
    """The chance that this explanation is the true one, and gives a total that is far from the reported total."""
    # For each state of the graph: the chance of reaching it with each sum of points.
    sums: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    sums[START][0] = explanation.chance
    for move, chance in zip(explanation.orders.moves, explanation.move_chances, strict=True):
        reached = sum(sums[move.start].values())
        for points, share in sums[move.start].items() if reached else ():
            sums[move.end][points + move.points] += chance * share / reached
    reported_sum = sum(reported.values())
    return sum(
        chance
        for points, chance in sums[END].items()
        if abs(points - reported_sum) >= LARGE_ERROR_POINTS
    )


def _rivals(
    explanation: WeighedExplanation, reported: dict[int, int], is_grave: bool
) -> Iterator[RivalScore]:
    """One rival for each turn and score of this explanation that differs from the reported score of that turn."""
    orders = explanation.orders
    moves: dict[tuple[int, int], list[OrderMove]] = defaultdict(list)
    chances: dict[tuple[int, int], float] = defaultdict(float)
    for move, chance in zip(orders.moves, explanation.move_chances, strict=True):
        if move.step.task is None and move.points != reported[move.step.turn]:
            moves[move.step.turn, move.points].append(move)
            chances[move.step.turn, move.points] += chance

    # The rest of the game is taken to have gone in the way that needs the fewest miscounts.
    paths = orders.cheapest_through([min(alike, key=orders.excess) for alike in moves.values()])
    for (turn, points), path in zip(moves, paths, strict=True):
        gain = sum(move.points for move in path) - sum(reported.values())
        if gain:
            yield RivalScore(
                turn, points, gain, chances[turn, points] * abs(points - reported[turn]), is_grave
            )
