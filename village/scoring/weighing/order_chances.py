"""Which of a village's legal orders are likely: each is weighed by the chance that a player would build that way."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game import village_masks
from village.game.board import COLUMNS, PROJECTS
from village.game.rules import SETUP
from village.scoring.search.bitboard import SHIFTS
from village.scoring.search.order_graph import START, OrderMove, Orders
from village.scoring.weighing import choice_model

# So that no cell is ruled out by a player who is unlike all those fitted, each choice is this much flatter.
SOFTENING = 0.85


class _WeighedGraph(NamedTuple):
    """A graph of orders as arrays. Every weight is a logarithm, with one column for each play style."""

    # For each move: the state that it leaves, the state that it reaches, and its own weight.
    starts: Array
    ends: Array
    weights: Array
    # The indices of the moves, layer by layer from the empty village. Each layer is sorted by its moves' starts.
    layers: list[Array]
    # For each state: its village, and the summed weight of all the ways on from there.
    boards: Array
    onward: Array


def _weighed(orders: Orders, log_factors: Sequence[float] | float = 0.0) -> _WeighedGraph:
    """Weigh each move by the choice model and by its further factor, then add the weights up from the end backward."""
    fitted = choice_model.play_styles()
    starts, ends = np.array([move[:2] for move in orders.moves]).T
    boards, depths = _states(orders)
    weights = _log_weights(orders.moves, boards[starts], fitted.weights * SOFTENING) + np.reshape(
        log_factors, (-1, 1)
    )
    layers = [np.flatnonzero(depths[starts] == depth) for depth in range(depths[starts].max() + 1)]
    layers = [layer[np.argsort(starts[layer], kind="stable")] for layer in layers]

    onward = np.zeros((len(boards), len(fitted.shares)))
    for layer in reversed(layers):
        firsts = np.flatnonzero(np.diff(starts[layer], prepend=-1))
        onward[starts[layer[firsts]]] = np.logaddexp.reduceat(
            weights[layer] + onward[ends[layer]], firsts
        )
    return _WeighedGraph(starts, ends, weights, layers, boards, onward)


class MoveChances(NamedTuple):
    # The logarithm of the summed weight of all the graph's orders.
    log_weight: float
    # For each move: the chance that the game went through it, and a bit for each cell that is built after it.
    of_moves: list[float]
    built_after: list[int]


def move_chances(orders: Orders, log_factors: Sequence[float]) -> MoveChances:
    """The forward-backward algorithm. `log_factors` has a further weight for each move, such as that of a miscount."""
    starts, ends, weights, layers, boards, onward = _weighed(orders, log_factors)
    by_play_style = np.log(choice_model.play_styles().shares) + onward[START]
    log_weight = np.logaddexp.reduce(by_play_style)

    # The chance of reaching a state is shared out among the moves that leave it, by the weight of what lies ahead.
    shares_of_start = np.exp(weights + onward[ends] - onward[starts])
    reached = np.zeros_like(onward)
    reached[START] = np.exp(by_play_style - log_weight)
    for layer in layers:
        np.add.at(reached, ends[layer], reached[starts[layer]] * shares_of_start[layer])
    chances = (reached[starts] * shares_of_start).sum(axis=1)
    return MoveChances(
        float(log_weight), chances.tolist(), village_masks.occupied(boards[ends]).tolist()
    )


def sampled_orders(orders: Orders, count: int) -> tuple[Array, Array]:
    """Orders drawn by their chance, as (count, steps) indices of moves, and the logarithm of each one's weight.

    This is backward filtering, then forward sampling. The draw is seeded, so one village always gives the same.
    """
    fitted, rng = choice_model.play_styles(), np.random.default_rng(0)
    starts, ends, weights, layers, _, onward = _weighed(orders)
    shares = fitted.shares * np.exp(onward[START] - onward[START].max())
    play_styles, states = (
        rng.choice(len(shares), count, p=shares / shares.sum()),
        np.full(count, START),
    )
    paths = np.zeros((count, len(layers)), int)
    for depth, layer in enumerate(layers):
        chances = np.exp(weights[layer] + onward[ends[layer]] - onward[starts[layer]])
        paths[:, depth] = layer[
            _draw(chances, starts[layer], states, play_styles, rng.random(count))
        ]
        states = ends[paths[:, depth]]
    return paths, np.logaddexp.reduce(weights[paths].sum(1) + np.log(fitted.shares), axis=1)


def _draw(chances: Array, starts: Array, states: Array, play_styles: Array, dice: Array) -> Array:
    """One move out of each state. The moves are sorted by their starts, and each start's chances add up to 1."""
    first, last = np.searchsorted(starts, states), np.searchsorted(starts, states, "right") - 1
    running = np.concatenate([[0], np.cumsum(chances.T)])
    offsets = play_styles * len(starts)
    drawn = np.searchsorted(running, running[offsets + first] + dice, "right") - 1 - offsets
    return np.asarray(np.clip(drawn, first, last))


def _states(orders: Orders) -> tuple[Array, Array]:
    """For each state: its village, and the number of moves that lead to it."""
    known = {START: (0, 0)}
    for move in orders.moves:
        if move.end not in known:
            board, depth = known[move.start]
            if move.cell is not None and move.step.project:
                board |= 1 << (move.cell + SHIFTS[move.step.project])
            known[move.end] = board, depth + 1
    boards, depths = (
        np.zeros((len(orders.cost_to), len(PROJECTS)), np.uint32),
        np.zeros(len(orders.cost_to), int),
    )
    for index, shift in enumerate(SHIFTS.values()):
        boards[list(known), index] = [
            board >> shift & village_masks.EVERY_CELL for board, _ in known.values()
        ]
    depths[list(known)] = [depth for _, depth in known.values()]
    return boards, depths


def _log_weights(moves: list[OrderMove], boards: Array, weights: Array) -> Array:
    """(moves, play styles). A move that is no choice of a cell has the weight 1."""
    places = [place for place, move in enumerate(moves) if move.cell is not None and move.step.task]
    moments = np.array([_moment(moves[place]) for place in places])
    chosen, drawn = moments[:, 0], boards[places]
    moments[:, 1] &= ~village_masks.occupied(drawn)
    # Moves that leave one state with one task are alternatives in one decision.
    keys = np.array([moves[place].start for place in places]) << 32 | moments[:, 1]
    keys = keys << 6 | moments[:, 2] << 4 | moments[:, 4]
    _, examples, decision_of = np.unique(keys, return_index=True, return_inverse=True)
    _, allowed, projects, turns, rows = moments[examples].T
    decisions = choice_model.Decisions(
        drawn[examples], allowed.astype(np.uint32), projects, turns, rows
    )
    index, cells, features = choice_model.offers(decisions)
    found = np.zeros((len(moves), len(weights)))
    offered = np.searchsorted(index << 5 | cells, decision_of << 5 | chosen)
    found[places] = choice_model.log_probabilities(index, features, weights)[offered]
    return found


def _moment(move: OrderMove) -> tuple[int, int, int, int, int]:
    """The cell chosen, the mask of the columns on offer, the project, the turn, and the row that scores."""
    step, cell = move.step, move.cell
    assert cell is not None and step.project
    # A setup without its roll had its columns given all the same, and a slip was a choice within its own column.
    given = step.fault or (step.turn == SETUP and not step.roll)
    allowed = village_masks.in_columns((cell % COLUMNS,) if given else step.allowed)
    return (
        cell,
        allowed,
        PROJECTS.index(step.project),
        step.turn,
        choice_model.scoring_row(step.turn, step.roll),
    )
