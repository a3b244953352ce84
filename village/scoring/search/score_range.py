"""What a set of building orders leaves open, and which question would narrow the total most."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from village.game.rules import Roll
from village.scoring.search.order_graph import END, START, Orders


@dataclass(frozen=True)
class Spread:
    """The scores, rolls and turns that occur in at least one of a game's building orders."""

    # The lowest and the highest sum of the turn scores. The squares are not included.
    points: tuple[int, int]
    points_by_turn: dict[int, set[int]]
    rolls_by_turn: dict[int, tuple[Roll, ...]]
    # The turns in which each cell may have been built. The turn with the most orders comes first.
    turns_by_cell: dict[int, tuple[int, ...]]
    # The cell whose turn, once known, leaves the narrowest range of points on average.
    best_question: int | None


class _Sweep(NamedTuple):
    """For each node, a summary of all the paths between the node and one end of the graph."""

    fewest_points: list[int]
    most_points: list[int]
    path_counts: list[int]


@dataclass(slots=True)
class _Answer:
    """The orders that would remain if the player told us in which turn one cell was built."""

    fewest_points: int
    most_points: int
    order_count: int = 0


def spread_of(orders: Orders) -> Spread:
    """Summarise the orders, by the forward–backward algorithm over points and counts of paths."""
    from_start = _sweep(orders, forward=True)
    to_end = _sweep(orders, forward=False)
    fewest_points = from_start.fewest_points[END]
    most_points = from_start.most_points[END]

    points_by_turn: dict[int, set[int]] = defaultdict(set)
    rolls_by_turn: dict[int, set[Roll | None]] = defaultdict(set)
    for move in orders.moves:
        step = move.step
        if step.task is None:
            points_by_turn[step.turn].add(move.points)
            rolls_by_turn[step.turn].add(step.roll)

    answers = _answers_by_cell(orders, from_start, to_end)
    return Spread(
        points=(fewest_points, most_points),
        points_by_turn=dict(points_by_turn),
        rolls_by_turn={turn: _known_rolls(rolls) for turn, rolls in rolls_by_turn.items()},
        turns_by_cell={cell: tuple(by_turn) for cell, by_turn in answers.items()},
        best_question=_best_question(answers) if fewest_points < most_points else None,
    )


def _known_rolls(rolls: set[Roll | None]) -> tuple[Roll, ...]:
    return tuple(sorted(roll for roll in rolls if roll))


def _sweep(orders: Orders, forward: bool) -> _Sweep:
    """Summarise the paths from `START` to each node, or else those from each node to `END`."""
    node_count = len(orders.cost_to)
    fewest_points = [0] * node_count
    most_points = [0] * node_count
    path_counts = [0] * node_count
    path_counts[START if forward else END] = 1
    moves = orders.moves if forward else reversed(orders.moves)
    for move in moves:
        source = move.start if forward else move.end
        target = move.end if forward else move.start
        fewest = fewest_points[source] + move.points
        most = most_points[source] + move.points
        if not path_counts[target] or fewest < fewest_points[target]:
            fewest_points[target] = fewest
        if most > most_points[target]:
            most_points[target] = most
        path_counts[target] += path_counts[source]
    return _Sweep(fewest_points, most_points, path_counts)


def _answers_by_cell(
    orders: Orders, from_start: _Sweep, to_end: _Sweep
) -> dict[int, dict[int, _Answer]]:
    """Return each possible answer by cell and then by turn, those with the most orders first."""
    fewest_before, most_before, paths_before = from_start
    fewest_after, most_after, paths_after = to_end
    answers: dict[tuple[int, int], _Answer] = {}
    for move in orders.moves:
        if move.cell is None:
            continue
        start = move.start
        end = move.end
        fewest = fewest_before[start] + move.points + fewest_after[end]
        most = most_before[start] + move.points + most_after[end]
        key = (move.cell, move.step.turn)
        answer = answers.get(key)
        if answer is None:
            answer = _Answer(fewest, most)
            answers[key] = answer
        if fewest < answer.fewest_points:
            answer.fewest_points = fewest
        if most > answer.most_points:
            answer.most_points = most
        answer.order_count += paths_before[start] * paths_after[end]

    by_cell: dict[int, dict[int, _Answer]] = defaultdict(dict)
    for cell, turn in sorted(answers, key=lambda key: -answers[key].order_count):
        by_cell[cell][turn] = answers[cell, turn]
    return by_cell


def _best_question(answers_by_cell: dict[int, dict[int, _Answer]]) -> int | None:
    """Return the cell whose turn is most worth asking for, or `None` if every turn is known."""

    def rank(cell: int) -> tuple[float, int, int]:
        answers = answers_by_cell[cell].values()
        summed_ranges = 0
        order_count = 0
        for answer in answers:
            range_left = answer.most_points - answer.fewest_points
            summed_ranges += range_left * answer.order_count
            order_count += answer.order_count
        # Where two cells leave the same range on average, the cell with more answers is better.
        return summed_ranges / order_count, -len(answers), cell

    open_cells = [cell for cell, answers in answers_by_cell.items() if len(answers) > 1]
    return min(open_cells, key=rank, default=None)
