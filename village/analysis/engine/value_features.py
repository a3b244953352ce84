"""The features that describe a village to the engine's network, between two turns.

The weights in `value.npz` were trained on exactly these features, in this order. If you change a
feature, train the network again with `training/self_play.py`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game import village_masks
from village.game.board import BASIC, CELLS, COLUMNS, ROWS, SQUARE_POINTS
from village.game.rules import LAST_TURN, ROW_CHANCES
from village.game.village_masks import SQUARE

# For each row, the chance that a roll names it, in the precision that the network uses.
_ROW_CHANCES = np.array(ROW_CHANCES, np.float32)
# The chance of a sum of 2 or 12, on which the player chooses the row.
_ANY_ROW_CHANCE = 1 - sum(ROW_CHANCES)
# The gain from one more drawing is divided by this, so that the feature is near 1 or below.
_USUAL_GAIN_POINTS = 2
# A project's score in a row is divided by this, so that the feature is near 1 or below.
_USUAL_ROW_POINTS = 6
# Counts of squares and of cells for squares are capped at this, so that those features stay small.
_MAX_COUNTED_CELLS = 3


class Described(NamedTuple):
    """What `describe` works out. Each array has one entry for each village."""

    # (villages, features): the network's input.
    features: Array
    # (villages, rows): what each row scores as the village stands.
    rows: Array
    # What the later turns and the squares would score on average, if nothing more were drawn.
    standing_points: Array


def describe(boards: Array, bonuses: Array, turn: int) -> Described:
    """Describe villages as they stand at the end of `turn`."""
    count = len(boards)
    empty = village_masks.empty(boards)
    is_empty = village_masks.as_bits(empty)

    # The villages differ in only a few drawings, so most of their masks are the same. We work on
    # each distinct mask once, and then spread the results to (villages, basic projects).
    distinct, index_in_distinct = np.unique(boards[:, :SQUARE], return_inverse=True)
    index_in_distinct = index_in_distinct.reshape(count, len(BASIC))
    rows_by_project = village_masks.row_points(distinct)[index_in_distinct]
    gain_by_cell = _gains_from_one_more(distinct)[index_in_distinct] * is_empty[:, None]

    best_gain_by_column = _greatest_in_each_column(gain_by_cell)
    squares = _SquareProspects(boards, empty)
    was_bonus = (bonuses[:, None] >> np.arange(len(BASIC))) & 1
    is_this_turn = np.arange(LAST_TURN) == turn
    feature_blocks = [
        village_masks.as_bits(boards),
        gain_by_cell,
        best_gain_by_column,
        best_gain_by_column.max(2),
        rows_by_project / _USUAL_ROW_POINTS,
        village_masks.room(boards) / ROWS,
        squares.features(),
        was_bonus,
        np.broadcast_to(is_this_turn, (count, LAST_TURN)),
    ]
    flat_blocks = [block.reshape(count, -1) for block in feature_blocks]
    features = np.concatenate(flat_blocks, axis=1, dtype=np.float32)

    rows = rows_by_project.sum(1)
    later_turn_points = (LAST_TURN - turn) * mean_turn_score(rows)
    square_points = SQUARE_POINTS * np.bitwise_count(squares.scoring)
    return Described(features, rows, later_turn_points + square_points)


def mean_turn_score(rows: Array) -> Array:
    """Return each village's score in an average turn, given what each of its rows scores."""
    from_named_rows = rows @ _ROW_CHANCES
    from_chosen_row = _ANY_ROW_CHANCE * rows.max(1)
    return np.asarray(from_named_rows + from_chosen_row)


def _gains_from_one_more(masks: Array) -> Array:
    """Return an array (masks, cells) of what one more drawing would add to an average turn.

    Each mask is the drawings of one project. The result is in units of `_USUAL_GAIN_POINTS`, and
    leaves out sums of 2 and 12.
    """
    with_new_cell = masks[:, None] | village_masks.BITS
    new_groups = village_masks.grown(village_masks.BITS, with_new_cell)
    gains = np.zeros(new_groups.shape, np.float32)
    for row_mask, chance in zip(village_masks.IN_ROW, _ROW_CHANCES, strict=True):
        scored_already = village_masks.grown(row_mask, masks)[:, None]
        new_points = village_masks.points_of(new_groups & ~scored_already)
        reaches_row = (new_groups & row_mask) > 0
        gains += chance * (new_points * reaches_row)
    return gains / _USUAL_GAIN_POINTS


def _greatest_in_each_column(by_cell: Array) -> Array:
    """Reduce a last axis of 30 cells to 6 columns, keeping the greatest value in each column."""
    greatest = by_cell[..., :COLUMNS]
    for row_start in range(COLUMNS, len(CELLS), COLUMNS):
        row = by_cell[..., row_start : row_start + COLUMNS]
        greatest = np.maximum(greatest, row)
    return greatest


class _SquareProspects:
    """Masks that say how near the squares of each village are to scoring."""

    def __init__(self, boards: Array, empty: Array) -> None:
        self.empty = empty
        squares = boards[:, SQUARE]
        beside_project = village_masks.beside(boards[:, :SQUARE])
        # `kinds[n]` is the cells that are next to at least n different basic projects.
        kinds = village_masks.cells_in_at_least(beside_project.T)
        # `room[n]` is the cells that have at least n empty neighbours.
        room = village_masks.cells_in_at_least(village_masks.from_each_side(empty))

        one_kind_short = kinds[2] & room[1]
        two_kinds_short = kinds[1] & room[2]
        could_score = kinds[3] | one_kind_short | two_kinds_short | room[3]
        # A cell has spare room if it has more empty neighbours than the projects that it lacks.
        has_spare_room = (kinds[2] & room[2]) | (kinds[1] & room[3]) | room[4]

        self.scoring = squares & kinds[3]
        # A hopeful square does not score yet, but has room for the projects that it lacks.
        self.hopeful = squares & could_score & ~kinds[3]
        self.hopeful_with_one_kind = self.hopeful & kinds[1]
        self.hopeful_with_two_kinds = self.hopeful & kinds[2]
        self.hopeful_with_spare_room = self.hopeful & has_spare_room
        # (villages, basic projects): the hopeful squares that lack the project.
        self.waiting = self.hopeful[:, None] & ~beside_project
        # (villages, basic projects): the hopeful squares that lack only that project.
        self.waiting_for_last = self.waiting & kinds[2][:, None]
        # The empty cells in which a later square would score at once.
        self.ready_sites = empty & kinds[3]
        # The empty cells in which a later square would lack at most one project, and would have an
        # empty neighbour.
        self.nearly_ready_sites = empty & one_kind_short

    def features(self) -> Array:
        """Return an array (villages, features) about the squares.

        The features say where a drawing would help a square, and how many squares may yet score.
        """
        # Each village has six masks of waiting squares: for each basic project, the squares that
        # lack it, and the squares that lack only it. A helpful cell is an empty cell beside such a
        # square, where the project could still be drawn.
        waiting_squares = np.hstack([self.waiting, self.waiting_for_last])
        helpful_cells = village_masks.beside(waiting_squares) & self.empty[:, None]
        column_masks = np.array(village_masks.IN_COLUMN, np.uint32)
        is_helpful_column = (helpful_cells[:, :, None] & column_masks) > 0

        sites = np.column_stack([self.ready_sites, self.nearly_ready_sites])
        masks_to_count = np.column_stack(
            [
                self.hopeful,
                self.hopeful_with_one_kind,
                self.hopeful_with_two_kinds,
                self.hopeful_with_spare_room,
                sites,
                waiting_squares,
            ]
        )
        feature_blocks = [
            village_masks.as_bits(np.bitwise_or.reduce(helpful_cells, axis=1)),
            village_masks.as_bits(self.ready_sites),
            is_helpful_column.reshape(len(helpful_cells), -1),
            np.minimum(np.bitwise_count(masks_to_count), _MAX_COUNTED_CELLS),
            sites > 0,
        ]
        return np.hstack(feature_blocks)
