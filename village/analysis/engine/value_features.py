"""What the engine's network is told of a village between two turns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game import village_masks
from village.game.board import BASIC, CELLS, COLUMNS, ROWS, SQUARE_POINTS
from village.game.rules import LAST_TURN, ROW_CHANCES
from village.game.village_masks import SQUARE

_ROW_CHANCES = np.array(ROW_CHANCES, np.float32)
# The chance of 2 or 12, when the player chooses the row.
_ANY_ROW_CHANCE = 1 - sum(ROW_CHANCES)
# Points are divided by these, so that every feature is near 1 or below.
_USUAL_GAIN, _USUAL_ROW_POINTS = 2, 6


class Described(NamedTuple):
    # (villages, features)
    features: Array
    # (villages, rows): what each row scores as the village stands.
    rows: Array
    # What the rest of the game would score, on average, with nothing more drawn.
    standing_points: Array


def describe(boards: Array, bonuses: Array, turn: int) -> Described:
    """For villages at the end of `turn`."""
    count = len(boards)
    empty = village_masks.empty(boards)
    is_empty = village_masks.as_bits(empty)
    distinct, places = np.unique(boards[:, :SQUARE], return_inverse=True)
    places = places.reshape(count, len(BASIC))
    rows_by_project = village_masks.row_points(distinct)[places]
    rows = rows_by_project.sum(1)
    gains = _gains(distinct)[places] * is_empty[:, None]
    best_in_column = _by_column(gains)
    squares = _Squares(boards, empty)
    columns = [
        village_masks.as_bits(boards),
        gains,
        best_in_column,
        best_in_column.max(2),
        rows_by_project / _USUAL_ROW_POINTS,
        village_masks.room(boards) / ROWS,
        squares.features(),
        bonuses[:, None] >> np.arange(len(BASIC)) & 1,
        np.broadcast_to(np.arange(LAST_TURN) == turn, (count, LAST_TURN)),
    ]
    features = np.concatenate(
        [column.reshape(count, -1) for column in columns], axis=1, dtype=np.float32
    )
    standing_points = (LAST_TURN - turn) * mean_turn_score(rows) + SQUARE_POINTS * np.bitwise_count(
        squares.scoring
    )
    return Described(features, rows, standing_points)


def mean_turn_score(rows: Array) -> Array:
    """Over every roll, for villages whose rows score these points."""
    return np.asarray(rows @ _ROW_CHANCES + _ANY_ROW_CHANCE * rows.max(1))


def _gains(drawn: Array) -> Array:
    """(masks, cells): what one more drawing of the project would add to an average turn."""
    groups = village_masks.grown(village_masks.BITS, drawn[:, None] | village_masks.BITS)
    gains = np.zeros(groups.shape, np.float32)
    for in_row, chance in zip(village_masks.IN_ROW, _ROW_CHANCES, strict=True):
        scored_already = village_masks.grown(in_row, drawn)[:, None]
        gains += chance * (
            village_masks.points_of(groups & ~scored_already) * (groups & in_row > 0)
        )
    return gains / _USUAL_GAIN


def _by_column(of_cells: Array) -> Array:
    """The greatest value in each column, along the last axis."""
    greatest = of_cells[..., :COLUMNS]
    for start in CELLS[COLUMNS::COLUMNS]:
        greatest = np.maximum(greatest, of_cells[..., start : start + COLUMNS])
    return greatest


class _Squares:
    """Masks of how near each village's squares are to scoring."""

    def __init__(self, boards: Array, empty: Array) -> None:
        beside_project = village_masks.beside(boards[:, :SQUARE])
        kinds = village_masks.cells_in_at_least(beside_project.T)
        room = village_masks.cells_in_at_least(village_masks.from_each_side(empty))
        could_score = kinds[3] | kinds[2] & room[1] | kinds[1] & room[2] | room[3]
        hopeful = boards[:, SQUARE] & could_score & ~kinds[3]
        self.empty = empty
        self.scoring = boards[:, SQUARE] & kinds[3]
        # (villages, projects): the squares that wait for it, and those that wait for nothing else.
        self.waiting = hopeful[:, None] & ~beside_project
        self.waiting_last = self.waiting & kinds[2][:, None]
        self.counted = [
            hopeful,
            hopeful & kinds[1],
            hopeful & kinds[2],
            hopeful & (kinds[2] & room[2] | kinds[1] & room[3] | room[4]),
            # Where a square still to come would score, or nearly.
            empty & kinds[3],
            empty & kinds[2] & room[1],
        ]

    def features(self) -> Array:
        wanted = (
            village_masks.beside(np.hstack([self.waiting, self.waiting_last])) & self.empty[:, None]
        )
        wanted_in_column = wanted[:, :, None] & np.array(village_masks.IN_COLUMN, np.uint32) > 0
        counted = np.column_stack([*self.counted, self.waiting, self.waiting_last])
        has_place = np.column_stack(self.counted[-2:]) > 0
        columns = [
            village_masks.as_bits(np.bitwise_or.reduce(wanted, axis=1)),
            village_masks.as_bits(self.counted[-2]),
            wanted_in_column.reshape(len(wanted), -1),
            np.minimum(np.bitwise_count(counted), 3),
            has_place,
        ]
        return np.hstack(columns)
