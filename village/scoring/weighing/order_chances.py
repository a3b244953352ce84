"""Which of a village's legal building orders are likely.

The *weight* of an order is the chance that a player would build that way, by `choice_model.py`.
A player keeps one play style for a whole game, and we do not know which. So each whole order is
weighed under every play style, and those weights are averaged by how common each style is.
"""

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

# The model's weights are multiplied by this factor, which makes each choice a little more even.
# No cell is then ruled out for a player who is unlike all the fitted play styles.
SOFTENING_FACTOR = 0.85

# Several small numbers are packed into one integer key, which NumPy can sort and search. These are
# the numbers of bits that are set aside for each part of a key.
_MASK_BITS = 32
_CELL_BITS = 5
_PROJECT_BITS = 2
_ROW_BITS = 4


class _WeighedGraph(NamedTuple):
    """A graph of orders as arrays. Weights are logarithms, with one column for each play style."""

    # For each move: the node that it leaves, the node that it reaches, and its own weight.
    starts: Array
    ends: Array
    weights: Array
    # The indices of the moves, layer by layer from the empty village. The moves of each layer are
    # sorted by the node that they leave.
    layers: list[Array]
    # For each node, the village so far, as a mask of cells for each project.
    boards: Array
    # For each node, the summed weight of all the ways from that node to the end of the game.
    onward: Array

    def chances_from_start(self, moves: Array | slice) -> Array:
        """Return the chance of each of these moves, for a game that has reached the move's start.

        A move's chance is the weight of the ways to finish the game that begin with the move,
        divided by the weight of all the ways to finish the game from the same node.
        """
        weight_by_move = self.weights[moves] + self.onward[self.ends[moves]]
        weight_by_any_move = self.onward[self.starts[moves]]
        return np.asarray(np.exp(weight_by_move - weight_by_any_move))


class MoveChances(NamedTuple):
    # The logarithm of the summed weight of all the orders in the graph.
    log_weight: float
    # For each move, the chance that the game went through that move.
    of_moves: list[float]
    # For each move, a mask with a bit for each cell that is built once the move is made.
    built_after: list[int]


def move_chances(orders: Orders, log_factors: Sequence[float]) -> MoveChances:
    """Return the chance of each move, by the forward–backward algorithm.

    Each move's weight is multiplied by a further factor, such as the chance of the miscount that
    the move assumes. `log_factors` has the logarithm of that factor for each move.
    """
    graph = _weigh_graph(orders, log_factors)
    log_weight_by_style = np.log(choice_model.play_styles().shares) + graph.onward[START]
    log_weight = np.logaddexp.reduce(log_weight_by_style)

    from_start = graph.chances_from_start(slice(None))
    node_chances = np.zeros_like(graph.onward)
    node_chances[START] = np.exp(log_weight_by_style - log_weight)
    for layer in graph.layers:
        layer_chances = node_chances[graph.starts[layer]] * from_start[layer]
        np.add.at(node_chances, graph.ends[layer], layer_chances)

    chances_by_style = node_chances[graph.starts] * from_start
    built_after = village_masks.occupied(graph.boards[graph.ends])
    return MoveChances(
        log_weight=float(log_weight),
        of_moves=chances_by_style.sum(axis=1).tolist(),
        built_after=built_after.tolist(),
    )


def sampled_orders(orders: Orders, count: int) -> tuple[Array, Array]:
    """Draw `count` orders at random by their chances: backward filtering, then forward sampling.

    Returns the orders, as indices of moves in shape (count, steps), and the logarithm of each
    order's weight. The draw is seeded, so one village always gives the same orders.
    """
    style_shares = choice_model.play_styles().shares
    rng = np.random.default_rng(0)
    graph = _weigh_graph(orders)

    # Each sample first gets a play style, by how well each style explains the village.
    log_weight_by_style = graph.onward[START]
    style_weights = style_shares * np.exp(log_weight_by_style - log_weight_by_style.max())
    styles = rng.choice(len(style_weights), count, p=style_weights / style_weights.sum())

    nodes = np.full(count, START)
    paths = np.zeros((count, len(graph.layers)), int)
    for depth, layer in enumerate(graph.layers):
        chances = graph.chances_from_start(layer)
        picks = _pick_moves(chances, graph.starts[layer], nodes, styles, rng.random(count))
        moves = layer[picks]
        paths[:, depth] = moves
        nodes = graph.ends[moves]

    path_weights_by_style = graph.weights[paths].sum(1) + np.log(style_shares)
    return paths, np.logaddexp.reduce(path_weights_by_style, axis=1)


def _pick_moves(
    chances: Array, starts: Array, nodes: Array, styles: Array, random_numbers: Array
) -> Array:
    """Pick, for each sample, one move out of the sample's node. Returns indices into the layer.

    `chances` and `starts` describe the layer's moves, which are sorted by their starts. Under each
    play style, the chances of the moves that leave one node add up to 1. `nodes`, `styles` and
    `random_numbers` have one entry for each sample.
    """
    first_moves = np.searchsorted(starts, nodes)
    last_moves = np.searchsorted(starts, nodes, "right") - 1
    # One running total goes through all the moves under one style, then under the next style, and
    # so on. The moves of one node then take up a stretch of length 1, in which a sample lands.
    running_total = np.concatenate([[0], np.cumsum(chances.T)])
    style_offsets = styles * len(starts)
    landings = running_total[style_offsets + first_moves] + random_numbers
    picks = np.searchsorted(running_total, landings, "right") - 1 - style_offsets
    # A rounding error could carry a pick just beyond the moves of its node.
    return np.asarray(np.clip(picks, first_moves, last_moves))


def _weigh_graph(orders: Orders, log_factors: Sequence[float] | float = 0.0) -> _WeighedGraph:
    """Weigh each move by the choice model and its factor, and sum the weights from the end back."""
    styles = choice_model.play_styles()
    starts = np.array([move.start for move in orders.moves])
    ends = np.array([move.end for move in orders.moves])
    boards, depths = _boards_and_depths(orders)
    feature_weights = styles.weights * SOFTENING_FACTOR
    choice_weights = _log_chances_of_choices(orders.moves, boards[starts], feature_weights)
    weights = choice_weights + np.reshape(log_factors, (-1, 1))

    move_depths = depths[starts]
    layers = []
    for depth in range(move_depths.max() + 1):
        layer = np.flatnonzero(move_depths == depth)
        by_start = np.argsort(starts[layer], kind="stable")
        layers.append(layer[by_start])

    onward = np.zeros((len(boards), len(styles.shares)))
    for layer in reversed(layers):
        layer_starts = starts[layer]
        first_of_each_node = np.flatnonzero(np.diff(layer_starts, prepend=-1))
        weight_by_move = weights[layer] + onward[ends[layer]]
        nodes = layer_starts[first_of_each_node]
        onward[nodes] = np.logaddexp.reduceat(weight_by_move, first_of_each_node)
    return _WeighedGraph(starts, ends, weights, layers, boards, onward)


def _boards_and_depths(orders: Orders) -> tuple[Array, Array]:
    """Return, for each node, its village and the number of moves that it takes to get there."""
    bitboard_of = {START: 0}
    depth_of = {START: 0}
    for move in orders.moves:
        if move.end in bitboard_of:
            continue
        bitboard = bitboard_of[move.start]
        if move.cell is not None and move.step.project:
            bitboard |= 1 << (move.cell + SHIFTS[move.step.project])
        bitboard_of[move.end] = bitboard
        depth_of[move.end] = depth_of[move.start] + 1

    node_count = len(orders.cost_to)
    nodes = list(bitboard_of)
    boards = np.zeros((node_count, len(PROJECTS)), np.uint32)
    for project_index, shift in enumerate(SHIFTS.values()):
        boards[nodes, project_index] = [
            (bitboard >> shift) & village_masks.EVERY_CELL for bitboard in bitboard_of.values()
        ]
    depths = np.zeros(node_count, int)
    depths[nodes] = list(depth_of.values())
    return boards, depths


def _log_chances_of_choices(moves: list[OrderMove], boards: Array, feature_weights: Array) -> Array:
    """Return the log of the chance that a player picks each move's cell, by move and play style.

    `boards` has the village before each move. A move that closes a turn or misses a drawing is not
    a choice of a cell, and has the chance 1.
    """
    choice_indices = [
        index for index, move in enumerate(moves) if move.cell is not None and move.step.task
    ]
    choices = [moves[index] for index in choice_indices]
    boards_before = boards[choice_indices]
    described = np.fromiter(map(_choice_of, choices), dtype=(np.int64, 5))
    chosen_cells, in_columns, projects, turns, rows = described.T
    on_offer = in_columns & ~village_masks.occupied(boards_before)

    # Moves that leave one node with the same task are alternatives in one decision, and so they get
    # the same key. The model is then run only once for each decision.
    keys = np.array([move.start for move in choices])
    keys = (keys << _MASK_BITS) | on_offer
    keys = (keys << _PROJECT_BITS) | projects
    keys = (keys << _ROW_BITS) | rows
    _, examples, decision_of_choice = np.unique(keys, return_index=True, return_inverse=True)
    decisions = choice_model.Decisions(
        boards=boards_before[examples],
        cells=on_offer[examples].astype(np.uint32),
        projects=projects[examples],
        turns=turns[examples],
        rows=rows[examples],
    )
    offers = choice_model.offers(decisions)
    offer_log_chances = choice_model.log_probabilities(
        offers.decision_indices, offers.features, feature_weights
    )

    # Look up the offer that each move took.
    offer_keys = (offers.decision_indices << _CELL_BITS) | offers.cells
    chosen_keys = (decision_of_choice << _CELL_BITS) | chosen_cells
    chosen_offers = np.searchsorted(offer_keys, chosen_keys)
    log_chances = np.zeros((len(moves), len(feature_weights)))
    log_chances[choice_indices] = offer_log_chances[chosen_offers]
    return log_chances


def _choice_of(move: OrderMove) -> tuple[int, int, int, int, int]:
    """Describe a move as five numbers, so that the moves can be put in one array.

    The numbers are the chosen cell, the mask of the cells in the allowed columns, the project, the
    turn, and the row that scores.
    """
    step = move.step
    cell = move.cell
    assert cell is not None and step.project
    # If the setup's roll was not written down, the dice still gave the column. A slip, too, is
    # taken to be a choice within the column in which it was drawn.
    is_column_given = step.fault or (step.turn == SETUP and not step.roll)
    columns = (cell % COLUMNS,) if is_column_given else step.allowed
    return (
        cell,
        village_masks.in_columns(columns),
        PROJECTS.index(step.project),
        step.turn,
        choice_model.scoring_row(step.turn, step.roll),
    )
