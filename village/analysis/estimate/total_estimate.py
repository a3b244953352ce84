"""The likely total of a village whose building order is open, and the question that would narrow it most."""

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

SAMPLES = 3000
# The likely range holds this much of the model's weight. It promises 80%, to players unlike those fitted too.
LIKELY = 0.84
# A question with more cells than this to choose from is asked only when no other is left.
FEW_CELLS = 3


@dataclass(frozen=True)
class Recall:
    """A question: which of these cells was drawn for this task of this turn?"""

    turn: int
    task: Task
    cells: tuple[int, ...]


@dataclass(frozen=True)
class Estimate:
    # The median, which is the least wrong on average.
    total: int
    likely: tuple[int, int]
    # The chance of each total, the lowest total first.
    chances: tuple[tuple[int, float], ...]
    # The game with the turn numbers of the likeliest order that gives `total`.
    order: Game
    breakdown: Breakdown
    # The most useful first.
    recalls: tuple[Recall, ...]


@lru_cache(maxsize=256)
def estimate(game: Game) -> Estimate:
    """For a finished game with all its dice."""
    import numpy as np

    from village.scoring.weighing.order_chances import sampled_orders

    orders = search_game(game, GAME_WORK).orders
    paths, weights = sampled_orders(orders, SAMPLES)
    totals = np.array([move.points for move in orders.moves])[paths].sum(1) + score_squares(
        game.village
    )
    ranked = np.sort(totals)
    median = int(ranked[SAMPLES // 2])
    likeliest = paths[np.argmax(np.where(totals == median, weights, -np.inf))]
    order = _numbered_by(game, [orders.moves[index] for index in likeliest])
    values, counts = np.unique(totals, return_counts=True)
    return Estimate(
        total=median,
        likely=_likely_range(ranked),
        chances=tuple(zip(values.tolist(), (counts / SAMPLES).tolist(), strict=True)),
        order=order,
        breakdown=score_game(order),
        recalls=_ranked_recalls(game, orders, paths, totals),
    )


def _numbered_by(game: Game, path: list[OrderMove]) -> Game:
    turns = {move.cell: move.step.turn for move in path}
    return replace(game, turns=tuple(turns.get(cell) for cell in CELLS))


def _likely_range(ranked: Array) -> tuple[int, int]:
    """The narrowest that holds enough of the sorted totals; of several, the most central."""
    span = round(LIKELY * len(ranked))
    widths = (ranked[span:] - ranked[:-span]).tolist()
    start = min(range(len(widths)), key=lambda start: (widths[start], abs(2 * start - len(widths))))
    return int(ranked[start]), int(ranked[start + span])


def _recalls(game: Game, orders: Orders) -> Iterator[tuple[Recall, list[int]]]:
    """Each task that more than one cell may have served, with the indices of its moves."""
    moves: dict[tuple[int, Task], list[int]] = defaultdict(list)
    for index, move in enumerate(orders.moves):
        if move.step.task and move.cell is not None:
            moves[move.step.turn, move.step.task].append(index)
    for (turn, task), indices in moves.items():
        cells = sorted({orders.moves[index].cell or 0 for index in indices})
        unnumbered = tuple(cell for cell in cells if game.turns[cell] is None)
        # A cell already given for this turn may have served this task, or the turn's other one.
        is_answered = len(unnumbered) < len(cells) and not _draws_one_of(unnumbered, turn, orders)
        if len(unnumbered) > 1 and not is_answered:
            yield Recall(turn, task, unnumbered), indices


def _draws_one_of(cells: tuple[int, ...], turn: int, orders: Orders) -> bool:
    """Whether every order draws one of these cells in the turn."""
    without = {START}
    for move in orders.moves:
        if move.start in without and not (move.step.turn == turn and move.cell in cells):
            without.add(move.end)
    return END not in without


def _ranked_recalls(game: Game, orders: Orders, paths: Array, totals: Array) -> tuple[Recall, ...]:
    import numpy as np

    drawn = np.array([len(CELLS) if move.cell is None else move.cell for move in orders.moves])
    left_open: dict[Recall, float] = {}
    for recall, indices in _recalls(game, orders):
        answers = np.where(np.isin(paths, indices, kind="table"), drawn[paths], len(CELLS)).min(1)
        means = np.bincount(answers, totals) / np.maximum(np.bincount(answers), 1)
        left_open[recall] = float(np.square(totals - means[answers]).mean())
    return tuple(
        sorted(left_open, key=lambda recall: (len(recall.cells) > FEW_CELLS, left_open[recall]))
    )


def highest_order(game: Game) -> Game:
    """The game, numbered in the order that scores most of those that fit it."""
    orders = search_game(game, GAME_WORK).orders
    best: dict[int, tuple[int, OrderMove | None]] = {START: (0, None)}
    for move in orders.moves:
        points = best[move.start][0] + move.points
        if points > best.get(move.end, (-1, None))[0]:
            best[move.end] = points, move
    path, state = [], END
    while last := best[state][1]:
        path.append(last)
        state = last.start
    return _numbered_by(game, path)
