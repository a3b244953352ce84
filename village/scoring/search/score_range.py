"""What a set of building orders leaves open, and which question narrows it most."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from village.game.rules import Roll
from village.scoring.search.order_graph import END, START, Orders


@dataclass(frozen=True)
class Spread:
    # The lowest and highest sum of the turn scores.
    points: tuple[int, int]
    points_by_turn: dict[int, set[int]]
    rolls_by_turn: dict[int, tuple[Roll, ...]]
    # The turns in which each cell may have been built, the commonest first.
    turns_by_cell: dict[int, tuple[int, ...]]
    # The cell whose turn, once known, leaves the narrowest range on average.
    best_question: int | None


def spread_of(orders: Orders) -> Spread:
    """By the forward–backward algorithm, over sums of points and counts of orders."""
    low_to, high_to, ways_to = _sweep(orders, forward=True)
    low_from, high_from, ways_from = _sweep(orders, forward=False)
    points_by_turn: dict[int, set[int]] = defaultdict(set)
    rolls_by_turn: dict[int, dict[Roll | None, None]] = defaultdict(dict)
    # For each (cell, turn): the lowest sum, the highest, and the number of orders.
    answers: dict[tuple[int, int], list[int]] = {}
    for start, end, _, step, cell, points, _, _, _, _, _ in orders.moves:
        if step.task is None:
            points_by_turn[step.turn].add(points)
            rolls_by_turn[step.turn][step.roll] = None
        if cell is not None:
            low, high = (
                low_to[start] + points + low_from[end],
                high_to[start] + points + high_from[end],
            )
            answer = answers.setdefault((cell, step.turn), [low, high, 0])
            if low < answer[0]:
                answer[0] = low
            if high > answer[1]:
                answer[1] = high
            answer[2] += ways_to[start] * ways_from[end]
    turns: dict[int, tuple[int, ...]] = defaultdict(tuple)
    for cell, turn in sorted(answers, key=lambda key: -answers[key][2]):
        turns[cell] += (turn,)

    def width_left(cell: int) -> tuple[float, int, int]:
        ranges = [answers[cell, turn] for turn in turns[cell]]
        mean = sum((high - low) * ways for low, high, ways in ranges) / sum(
            ways for _, _, ways in ranges
        )
        return mean, -len(ranges), cell

    open_cells = [cell for cell in turns if len(turns[cell]) > 1 and low_to[END] < high_to[END]]
    return Spread(
        points=(low_to[END], high_to[END]),
        points_by_turn=dict(points_by_turn),
        rolls_by_turn={
            turn: tuple(sorted(filter(None, rolls))) for turn, rolls in rolls_by_turn.items()
        },
        turns_by_cell=dict(turns),
        best_question=min(open_cells, key=width_left, default=None),
    )


def _sweep(orders: Orders, forward: bool) -> tuple[list[int], list[int], list[int]]:
    """For each state, the fewest points, the most, and the number of ways from the start (or to the end)."""
    states = len(orders.cost_to)
    low, high, ways = [0] * states, [0] * states, [0] * states
    ways[START if forward else END] = 1
    for move in orders.moves if forward else reversed(orders.moves):
        known, new = (move.start, move.end) if forward else (move.end, move.start)
        least, most = low[known] + move.points, high[known] + move.points
        if not ways[new] or least < low[new]:
            low[new] = least
        if most > high[new]:
            high[new] = most
        ways[new] += ways[known]
    return low, high, ways
