"""How likely a player's own count is to be wrong, on a sheet whose turns cannot all be recounted.

Without turn numbers, a miscounted score can pass the audit, because some other building order
really gives that score. That other order is often one that few players would choose. So we list
the other explanations of the written scores: one more miscount, or a way of counting that is wrong
all game. The model of where players draw then weighs each explanation against the explanation that
we would report.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from math import inf
from typing import NamedTuple

from village.game.marks import Game
from village.limits import MAX_RECORD_SHEETS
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
from village.scoring.search.order_graph import END, START, OrderMove, Orders
from village.scoring.search.score_readings import MAX_MISCOUNT_FACTOR
from village.scoring.weighing.count_odds import Explanation, WeighedExplanation, weigh

# A sheet with more miscounts than this is not searched for a further miscount, because the graph of
# orders would get too large.
MAX_MISCOUNTS_TO_WIDEN = 2
# The reported total is far off if it differs from the true total by at least this many points.
LARGE_ERROR_POINTS = 5
# A possible misunderstanding is *grave* if there is at least this chance that the player has it and
# that the reported total is then far off. The player is asked about a grave misunderstanding. The
# value is a trade: a lower one asks about more right sheets. `training.benchmarks.claims` measures
# both sides of that trade.
MIN_GRAVE_CHANCE = 0.002


@dataclass(frozen=True)
class RivalScore:
    """A score that one turn may really have made, in place of the score that we report."""

    turn: int
    points: int
    # The whole total would then be this many points higher. The gain is negative for a lower total.
    gain: int
    # The rival's chance, times the points by which it differs from the turn's reported score.
    risk: float
    # True if the rival belongs to a misunderstanding that could put the total far off, even if that
    # misunderstanding is unlikely.
    is_grave: bool


class _TurnEnd(NamedTuple):
    """One village that may have been counted at the end of a turn."""

    # A mask with a bit for each cell that was built by then.
    built: int
    points: int
    chance: float

    def has_built(self, cell: int) -> bool:
        return bool((self.built >> cell) & 1)


@dataclass(frozen=True)
class CountCheck:
    # The rivals that would change the total, the riskiest first.
    rivals: tuple[RivalScore, ...]
    # False if the search ran out of its budget, so that there may be other rivals.
    is_complete: bool
    turn_ends: dict[int, list[_TurnEnd]]

    def cell_to_ask_about(self, rival: RivalScore, among: list[int]) -> int | None:
        """Return the best cell about which to ask "was this already drawn in the rival's turn?".

        The best cell is the one for which the answer depends most on whether the rival is true.

        Returns `None` if each of the cells in `among` was surely built by then, or surely not.
        """
        ends = self.turn_ends[rival.turn]
        with_rival = [end for end in ends if end.points == rival.points]
        without_rival = [end for end in ends if end.points != rival.points]

        def is_open(cell: int) -> bool:
            possible_answers = {end.has_built(cell) for end in ends}
            return len(possible_answers) > 1

        def contrast(cell: int) -> float:
            chance_with_rival = _chance_of_being_built(cell, with_rival)
            chance_without_rival = _chance_of_being_built(cell, without_rival)
            return abs(chance_with_rival - chance_without_rival)

        return max(filter(is_open, among), key=contrast, default=None)


def _chance_of_being_built(cell: int, ends: list[_TurnEnd]) -> float:
    """Return the chance that the cell was built, given that the turn ended in one of these ways."""
    total_chance = sum(end.chance for end in ends)
    if not total_chance:
        return 0.0
    return sum(end.chance for end in ends if end.has_built(cell)) / total_chance


# A table needs each sheet's check twice: first for the sheet alone, and then against its opponents.
# So the cache must hold all the sheets of a large table. One check takes about 40 kB.
@lru_cache(maxsize=MAX_RECORD_SHEETS)
def check_count(game: Game) -> CountCheck:
    """Weigh the written scores of a finished game to which `score_game` gives a total."""
    search = search_game(game, GAME_WORK)
    reported_points = _points_by_turn(search.orders.cheapest())
    explanations = list(_explanations(search))
    is_complete = all(explanation.orders.width == inf for explanation in explanations)
    fitting = [explanation for explanation in explanations if explanation.orders.cost < inf]
    weighed = weigh(fitting)

    rivals: list[RivalScore] = []
    for explanation in weighed:
        is_grave = False
        if explanation.counting not in (None, search.evidence.rules.counting):
            is_grave = _chance_of_being_far_off(explanation, reported_points) >= MIN_GRAVE_CHANCE
        rivals += _rivals(explanation, reported_points, is_grave)
    rivals.sort(key=lambda rival: -rival.risk)
    return CountCheck(tuple(rivals), is_complete, _turn_ends(weighed))


def _points_by_turn(path: list[OrderMove]) -> dict[int, int]:
    return {move.step.turn: move.points for move in path if move.step.task is None}


def _explanations(search: GameSearch) -> Iterator[Explanation]:
    """Yield the reported explanation, with one more miscount allowed, and then the others.

    Each of the others is a different way of counting.
    """
    budget = Budget(GAME_WORK)
    reported_counting = search.evidence.rules.counting
    yield Explanation(reported_counting, _with_one_more_miscount(search, budget))
    if reported_counting:
        by_rulebook = search.evidence.counted_by(None)
        yield Explanation(None, cheapest_orders(by_rulebook, search.plans, budget))
    yield from other_ways_of_counting(search.evidence, search.plans, budget)


def _with_one_more_miscount(search: GameSearch, budget: Budget) -> Orders:
    """Return the orders of the search, together with the orders that need one more miscount."""
    miscounts = search.orders.fewest_miscounts
    if miscounts > MAX_MISCOUNTS_TO_WIDEN:
        return search.orders
    wider = orders_with_miscounts(miscounts + 1, search.evidence, search.plans, budget)
    if wider.cost < inf:
        return wider.within(MAX_MISCOUNT_FACTOR + TIE_BREAK)
    # The wider search ran out of its budget before it found any order. We keep the orders that we
    # had, but with the finite width of that search, so that the check counts as incomplete.
    return replace(search.orders, width=wider.width)


def _turn_ends(explanations: list[WeighedExplanation]) -> dict[int, list[_TurnEnd]]:
    turn_ends: dict[int, list[_TurnEnd]] = defaultdict(list)
    for explanation in explanations:
        moves = explanation.orders.moves
        for move, built, chance in zip(
            moves, explanation.built_after, explanation.move_chances, strict=True
        ):
            if move.step.task is None:
                turn_ends[move.step.turn].append(_TurnEnd(built, move.points, chance))
    return dict(turn_ends)


def _chance_of_being_far_off(
    explanation: WeighedExplanation, reported_points: dict[int, int]
) -> float:
    """Return the chance that this explanation is true and puts the total far from the reported."""
    # For each node of the graph, the chance of reaching the node with each sum of points.
    sums_at: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    sums_at[START][0] = explanation.chance
    for move, move_chance in zip(explanation.orders.moves, explanation.move_chances, strict=True):
        sums_before = sums_at[move.start]
        chance_of_start = sum(sums_before.values())
        if not chance_of_start:
            continue
        sums_after = sums_at[move.end]
        for points, chance in sums_before.items():
            sums_after[points + move.points] += move_chance * chance / chance_of_start

    reported_sum = sum(reported_points.values())
    return sum(
        chance
        for points, chance in sums_at[END].items()
        if abs(points - reported_sum) >= LARGE_ERROR_POINTS
    )


def _rivals(
    explanation: WeighedExplanation, reported_points: dict[int, int], is_grave: bool
) -> Iterator[RivalScore]:
    """Yield each score that this explanation gives to a turn in place of the reported score.

    A score that would leave the total as it is does not count as a rival.
    """
    orders = explanation.orders
    # Both of these are keyed by (turn, points).
    rival_moves: dict[tuple[int, int], list[OrderMove]] = defaultdict(list)
    chances: dict[tuple[int, int], float] = defaultdict(float)
    for move, chance in zip(orders.moves, explanation.move_chances, strict=True):
        turn = move.step.turn
        if move.step.task is None and move.points != reported_points[turn]:
            rival_moves[turn, move.points].append(move)
            chances[turn, move.points] += chance

    # The rest of the game is taken to have gone in the way that needs the fewest miscounts.
    cheapest_moves = [min(moves, key=orders.excess) for moves in rival_moves.values()]
    paths = orders.cheapest_through(cheapest_moves)
    reported_sum = sum(reported_points.values())
    for (turn, points), path in zip(rival_moves, paths, strict=True):
        gain = sum(move.points for move in path) - reported_sum
        if gain:
            points_off = abs(points - reported_points[turn])
            risk = chances[turn, points] * points_off
            yield RivalScore(turn, points, gain, risk, is_grave)
