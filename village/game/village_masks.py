"""Many villages at once. A *mask* has a bit for each cell, and *boards* are (villages, 4): a mask for each project."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

import numpy as np

from village.array_type import Array
from village.game.board import (
    BASIC,
    CELLS,
    COLUMNS,
    NEIGHBOURS,
    POINTS,
    PROJECTS,
    SQUARE_POINTS,
    Project,
    Row,
    Village,
)

SQUARE = PROJECTS.index(Project.SQUARE)


def mask_of(cells: Iterable[int]) -> int:
    return sum(1 << cell for cell in cells)


EVERY_CELL = mask_of(CELLS)
BITS = np.array([1 << cell for cell in CELLS], np.uint32)
AROUND = np.array([mask_of(cells) for cells in NEIGHBOURS], np.uint32)
IN_COLUMN = tuple(mask_of(CELLS[column::COLUMNS]) for column in range(COLUMNS))
IN_ROW = np.array(
    [mask_of(cell for cell in CELLS if cell // COLUMNS == row) for row in Row], np.uint32
)
# A cell's points in binary: the cells with an odd number, and those with two or more.
_ONES, _TWOS = (mask_of(cell for cell in CELLS if POINTS[cell] & bit) for bit in (1, 2))
_NOT_FIRST, _NOT_LAST = EVERY_CELL ^ IN_COLUMN[0], EVERY_CELL ^ IN_COLUMN[-1]


@cache
def in_columns(columns: tuple[int, ...]) -> int:
    return sum(IN_COLUMN[column] for column in columns)


def board_of(village: Village) -> list[int]:
    return [
        mask_of(cell for cell in CELLS if village.cells[cell] is project) for project in PROJECTS
    ]


def village_of(board: Iterable[int]) -> Village:
    drawn = {
        cell: project
        for project, mask in zip(PROJECTS, board, strict=True)
        for cell in CELLS
        if mask >> cell & 1
    }
    return Village(tuple(map(drawn.get, CELLS)))


def occupied(boards: Array) -> Array:
    return np.asarray(boards[:, 0] | boards[:, 1] | boards[:, 2] | boards[:, 3])


def empty(boards: Array) -> Array:
    return np.asarray(~occupied(boards) & EVERY_CELL)


def room(boards: Array) -> Array:
    """(villages, columns): the number of empty cells."""
    return np.asarray(np.bitwise_count(empty(boards)[:, None] & np.array(IN_COLUMN, np.uint32)))


def as_bits(masks: Array) -> Array:
    """With one more axis: 0 or 1 for each cell."""
    as_bytes = np.ascontiguousarray(masks, "<u4").view(np.uint8)
    bits = np.unpackbits(as_bytes, bitorder="little").reshape(*masks.shape, 32)
    return bits[..., : len(CELLS)]


def from_each_side(masks: Array) -> tuple[Array, ...]:
    """The cells that have one of the mask's to their left, to their right, above, and below."""
    return (
        (masks & _NOT_LAST) << 1,
        (masks & _NOT_FIRST) >> 1,
        masks << COLUMNS & EVERY_CELL,
        masks >> COLUMNS,
    )


def beside(masks: Array) -> Array:
    """The cells next to any in each mask."""
    left, right, above, below = from_each_side(masks)
    return np.asarray(left | right | above | below)


def cells_in_at_least(several: Iterable[Array]) -> list[Array]:
    """At each index n: the cells that n or more of the masks have."""
    at_least = [np.array(EVERY_CELL, np.uint32)]
    for masks in several:
        with_one_more = [cells & masks for cells in at_least]
        at_least = [
            at_least[0],
            *map(np.bitwise_or, at_least[1:], with_one_more),
            with_one_more[-1],
        ]
    return at_least


def grown(seeds: Array, within: Array) -> Array:
    """The groups of `within` that the seeds are in."""
    groups = seeds & within
    while True:
        larger = groups | beside(groups) & within
        if np.array_equal(larger, groups):
            return np.asarray(groups)
        groups = larger


def points_of(masks: Array) -> Array:
    return np.asarray(
        np.bitwise_count(masks & _ONES) + 2 * np.bitwise_count(masks & _TWOS), np.int16
    )


def row_points(masks: Array) -> Array:
    """(masks, rows): what one project's drawings score in each row."""
    distinct, places = np.unique(masks, return_inverse=True)
    return np.asarray(points_of(grown(IN_ROW[:, None], distinct)).T[places])


def square_points(boards: Array) -> Array:
    beside_all = np.bitwise_and.reduce(beside(boards[:, :SQUARE]), axis=1)
    return np.asarray(SQUARE_POINTS * np.bitwise_count(boards[:, SQUARE] & beside_all), np.int16)


def kinds_beside(boards: Array, cells: Array) -> Array:
    """How many of the basic projects are next to one cell of each village."""
    return np.asarray(
        sum((boards[:, index] & AROUND[cells] > 0).astype(np.int8) for index in range(len(BASIC)))
    )


def each_cell(masks: Array) -> tuple[Array, Array]:
    """Every cell of every mask, in order: the mask's index, and the cell."""
    used = np.flatnonzero(BITS & np.bitwise_or.reduce(masks, initial=0))
    index, place = np.nonzero(masks[:, None] & BITS[used])
    return index, used[place]
