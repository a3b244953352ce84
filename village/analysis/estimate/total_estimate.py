"""The likely total of a village whose building order is unknown, and what to ask the player.

A *building order* says in which turn each cell was drawn. The search in `scoring/` gives a graph of
all the orders that fit the sheet: each path from `START` to `END` is one order, and each edge is
called a *move*. We sample paths by how likely a person is to have played them, and look at the
totals of the samples.

NumPy is imported inside the functions, so that scoring a typed game loads it only for an estimate.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from village.game.board import CELLS, score_squares
from village.game.marks import Game
from village.game.rules import Task
from village.scoring.breakdown import Breakdown, score_game
from village.scoring.search.game_search import GAME_WORK, search_game
from village.scoring.search.order_graph import END, START, OrderMove, Orders

if TYPE_CHECKING:
    from village.array_type import Array

# How many building orders we sample. More would give a steadier estimate, and take longer.
SAMPLED_ORDERS = 3000
# The likely range holds this share of the samples. The manual promises only that the range holds
# the true total in 80% of games. The margin allows for players who play unlike those that our model
# of players' choices was fitted to.
LIKELY_SHARE = 0.84
# A question that offers more cells than this is asked only when no shorter question is left.
EASY_QUESTION_CELLS = 3
# This stands for "no cell" in an array of cells. It is greater than every real cell.
_NO_CELL = len(CELLS)


@dataclass(frozen=True)
class Recall:
    """A question for the player: which of these cells did you draw for this task of this turn?"""

    turn: int
    task: Task
    cells: tuple[int, ...]


@dataclass(frozen=True)
class Estimate:
    """What a game probably scored."""

    # The median of the sampled totals. The median has the smallest mean error in points.
    total: int
    # The lowest and the highest total of the likely range.
    likely: tuple[int, int]
    # Pairs of a total and its chance, with the lowest total first.
    chances: tuple[tuple[int, float], ...]
    # The game, with the turn numbers of the likeliest sampled order that gives `total`.
    order: Game
    # How `order` scores, turn by turn.
    breakdown: Breakdown
    # The questions that would narrow the estimate, with the most useful question first.
    recalls: tuple[Recall, ...]


@lru_cache(maxsize=256)
def estimate(game: Game) -> Estimate:
    """Return the estimate for a finished game that has all its dice."""
    import numpy as np

    from village.scoring.weighing.order_chances import sampled_orders

    orders = search_game(game, GAME_WORK).orders
    # Each path is one sampled order, as indices into `orders.moves`.
    paths, log_weights = sampled_orders(orders, SAMPLED_ORDERS)
    move_points = np.array([move.points for move in orders.moves])
    totals = move_points[paths].sum(1) + score_squares(game.village)
    sorted_totals = np.sort(totals)
    median = int(sorted_totals[SAMPLED_ORDERS // 2])

    weights_at_median = np.where(totals == median, log_weights, -np.inf)
    likeliest_path = paths[np.argmax(weights_at_median)]
    order = _numbered_by(game, [orders.moves[index] for index in likeliest_path])

    distinct_totals, counts = np.unique(totals, return_counts=True)
    chances = counts / SAMPLED_ORDERS
    return Estimate(
        total=median,
        likely=_likely_range(sorted_totals),
        chances=tuple(zip(distinct_totals.tolist(), chances.tolist(), strict=True)),
        order=order,
        breakdown=score_game(order),
        recalls=_ranked_recalls(game, orders, paths, totals),
    )


def highest_order(game: Game) -> Game:
    """Return the game with the turn numbers of the highest-scoring order that fits its sheet."""
    orders = search_game(game, GAME_WORK).orders
    # This finds the longest path. One pass is enough, because each move is listed after all the
    # moves that lead to it.
    most_points = {START: 0}
    best_move_into: dict[int, OrderMove] = {}
    for move in orders.moves:
        points = most_points[move.start] + move.points
        if points > most_points.get(move.end, -1):
            most_points[move.end] = points
            best_move_into[move.end] = move

    path = []
    state = END
    while state != START:
        move = best_move_into[state]
        path.append(move)
        state = move.start
    return _numbered_by(game, path)


def _numbered_by(game: Game, path: list[OrderMove]) -> Game:
    """Return the game with each cell numbered by the turn in which the path builds it."""
    turn_of_cell = {move.cell: move.step.turn for move in path}
    return replace(game, turns=tuple(turn_of_cell.get(cell) for cell in CELLS))


def _likely_range(sorted_totals: Array) -> tuple[int, int]:
    """Return the narrowest range that holds `LIKELY_SHARE` of the totals.

    If several ranges are equally narrow, the most central range is returned.
    """
    span = round(LIKELY_SHARE * len(sorted_totals))
    widths = (sorted_totals[span:] - sorted_totals[:-span]).tolist()

    def narrow_then_central(start: int) -> tuple[int, int]:
        off_centre = abs(2 * start - len(widths))
        return widths[start], off_centre

    start = min(range(len(widths)), key=narrow_then_central)
    return int(sorted_totals[start]), int(sorted_totals[start + span])


def _ranked_recalls(game: Game, orders: Orders, paths: Array, totals: Array) -> tuple[Recall, ...]:
    """Return the questions that we could ask, with the easy questions before the hard ones.

    Among the easy questions, and among the hard ones, a question comes earlier if knowing its
    answer leaves less variance in the sampled totals.
    """
    import numpy as np

    move_cells = [_NO_CELL if move.cell is None else move.cell for move in orders.moves]
    path_cells = np.array(move_cells)[paths]
    variance_left: dict[Recall, float] = {}
    for recall, move_indices in _open_recalls(game, orders):
        # Each sampled order answers with the cell that it drew for the question's task.
        serves_task = np.isin(paths, move_indices, kind="table")
        answers = np.where(serves_task, path_cells, _NO_CELL).min(1)
        samples_by_answer = np.maximum(np.bincount(answers), 1)
        mean_by_answer = np.bincount(answers, totals) / samples_by_answer
        errors = totals - mean_by_answer[answers]
        variance_left[recall] = float(np.square(errors).mean())

    def easy_then_useful(recall: Recall) -> tuple[bool, float]:
        is_hard = len(recall.cells) > EASY_QUESTION_CELLS
        return is_hard, variance_left[recall]

    return tuple(sorted(variance_left, key=easy_then_useful))


def _open_recalls(game: Game, orders: Orders) -> Iterator[tuple[Recall, list[int]]]:
    """Yield a question for each task that two or more unnumbered cells may have served.

    Each question comes with the indices of the moves that serve its task.
    """
    moves_by_task = defaultdict(list)
    cells_by_task = defaultdict(set)
    for index, move in enumerate(orders.moves):
        if move.step.task and move.cell is not None:
            turn_and_task = (move.step.turn, move.step.task)
            moves_by_task[turn_and_task].append(index)
            cells_by_task[turn_and_task].add(move.cell)

    for (turn, task), move_indices in moves_by_task.items():
        cells = sorted(cells_by_task[turn, task])
        unnumbered = tuple(cell for cell in cells if game.turns[cell] is None)
        if len(unnumbered) < 2:
            continue
        # The question offers only unnumbered cells, but a numbered cell may be the one that served
        # this task. The player might then find no true answer. So in that case we ask only if at
        # least one of the offered cells was certainly drawn in this turn.
        has_numbered_cell = len(unnumbered) < len(cells)
        if has_numbered_cell and not _every_order_draws_one_of(unnumbered, turn, orders):
            continue
        yield Recall(turn, task, unnumbered), move_indices


def _every_order_draws_one_of(cells: tuple[int, ...], turn: int, orders: Orders) -> bool:
    """Return whether every order draws at least one of these cells in the given turn."""
    reachable_without = {START}
    for move in orders.moves:
        if move.start not in reachable_without:
            continue
        draws_one = move.step.turn == turn and move.cell in cells
        if not draws_one:
            reachable_without.add(move.end)
    return END not in reachable_without
