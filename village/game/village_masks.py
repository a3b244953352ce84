"""Villages as bit masks, so that NumPy can score thousands of villages at once.

A *mask* is a set of cells in one integer: bit 0 is A1, and bit 29 is E6. A *board* is one village
as four masks, one for each project in the order of `PROJECTS`. An array named `boards` has the
shape (villages, 4). Words in brackets, such as (villages, columns), always give an array's shape.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

import numpy as np

from village.array_type import Array
from village.game.board import (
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

# The index of the squares' mask in a board. It is last, so `boards[:, :SQUARE]` is the three basic
# projects.
SQUARE = PROJECTS.index(Project.SQUARE)


def mask_of(cells: Iterable[int]) -> int:
    return sum(1 << cell for cell in cells)


# The mask of all 30 cells. Arrays hold masks in 32 bits, so a shift or an inversion can set the two
# bits that belong to no cell. `& EVERY_CELL` clears those bits again.
EVERY_CELL = mask_of(CELLS)
# For each cell, the mask of that cell alone.
BITS = np.array([1 << cell for cell in CELLS], np.uint32)
# For each cell, the mask of its neighbours.
AROUND = np.array([mask_of(cells) for cells in NEIGHBOURS], np.uint32)
# For each column, the mask of its cells.
IN_COLUMN = tuple(mask_of(CELLS[column::COLUMNS]) for column in range(COLUMNS))
# For each row, the mask of its cells.
IN_ROW = np.array([mask_of(range(COLUMNS)) << (row * COLUMNS) for row in Row], np.uint32)
# A cell has 0 to 3 points, which is two binary digits, so two masks can hold all the points.
# These cells have the digit worth 1: they are the cells with 1 or 3 points.
_ONE_POINT_DIGIT = mask_of(cell for cell in CELLS if POINTS[cell] & 1)
# These cells have the digit worth 2: they are the cells with 2 or 3 points.
_TWO_POINT_DIGIT = mask_of(cell for cell in CELLS if POINTS[cell] & 2)
# These cells can move one column to the left without landing in the row above.
_NOT_FIRST_COLUMN = EVERY_CELL ^ IN_COLUMN[0]
# These cells can move one column to the right without landing in the row below.
_NOT_LAST_COLUMN = EVERY_CELL ^ IN_COLUMN[-1]


@cache
def in_columns(columns: tuple[int, ...]) -> int:
    """Return the mask of all the cells in these columns. No column may be listed twice."""
    return sum(IN_COLUMN[column] for column in columns)


def board_of(village: Village) -> list[int]:
    board = [0] * len(PROJECTS)
    for cell, project in enumerate(village.cells):
        if project:
            board[PROJECTS.index(project)] |= 1 << cell
    return board


def village_of(board: Iterable[int]) -> Village:
    cells: list[Project | None] = [None] * len(CELLS)
    for project, mask in zip(PROJECTS, board, strict=True):
        for cell in CELLS:
            if (mask >> cell) & 1:
                cells[cell] = project
    return Village(tuple(cells))


def occupied(boards: Array) -> Array:
    """Return a mask for each village: the cells that hold a drawing."""
    houses, forests, lakes, squares = boards.T
    return np.asarray(houses | forests | lakes | squares)


def empty(boards: Array) -> Array:
    """Return a mask for each village: the cells that hold no drawing."""
    return np.asarray(~occupied(boards) & EVERY_CELL)


def room(boards: Array) -> Array:
    """Return an array (villages, columns) of the number of empty cells in each column."""
    column_masks = np.array(IN_COLUMN, np.uint32)
    empty_by_column = empty(boards)[:, None] & column_masks
    return np.asarray(np.bitwise_count(empty_by_column))


def as_bits(masks: Array) -> Array:
    """Return the masks unpacked along a new last axis, which has a 0 or a 1 for each cell."""
    as_bytes = np.ascontiguousarray(masks, "<u4").view(np.uint8)
    bits = np.unpackbits(as_bytes, bitorder="little").reshape(*masks.shape, 32)
    return bits[..., : len(CELLS)]


def from_each_side(masks: Array) -> tuple[Array, ...]:
    """Return the masks moved by one cell: to the right, to the left, down and up.

    The first result therefore holds the cells whose left neighbour is in the given mask. The other
    three hold the cells whose right, upper and lower neighbour is in it.
    """
    return (
        (masks & _NOT_LAST_COLUMN) << 1,
        (masks & _NOT_FIRST_COLUMN) >> 1,
        (masks << COLUMNS) & EVERY_CELL,
        masks >> COLUMNS,
    )


def beside(masks: Array) -> Array:
    """Return, for each mask, the cells that have a neighbour in the mask."""
    left, right, above, below = from_each_side(masks)
    return np.asarray(left | right | above | below)


def cells_in_at_least(several: Iterable[Array]) -> list[Array]:
    """Return a list whose item n is the cells that are in n or more of the given masks.

    For example, given the cells beside a house, beside a forest and beside a lake, item 3 is the
    cells that are beside all three projects. Item 0 is always the whole village.
    """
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
    """Return the cells of `within` that are joined to a seed through `within`, by a flood fill.

    For example, if the seeds are a row and `within` is the forests, the result is every group of
    forests that reaches into the row.
    """
    groups = seeds & within
    while True:
        larger = groups | (beside(groups) & within)
        if np.array_equal(larger, groups):
            return np.asarray(groups)
        groups = larger


def points_of(masks: Array) -> Array:
    """Return, for each mask, the sum of the points that are printed in its cells."""
    ones = np.bitwise_count(masks & _ONE_POINT_DIGIT)
    twos = np.bitwise_count(masks & _TWO_POINT_DIGIT)
    return np.asarray(ones + 2 * twos, np.int16)


def row_points(masks: Array) -> Array:
    """Return an array (masks, rows) of the points that each mask gives to each row.

    Each mask must hold all the drawings of one basic project in one village, such as its forests.
    """
    # Many villages share a mask, so each distinct mask is scored only once.
    distinct, index_in_distinct = np.unique(masks, return_inverse=True)
    scoring_cells = grown(IN_ROW[:, None], distinct)
    return np.asarray(points_of(scoring_cells).T[index_in_distinct])


def square_points(boards: Array) -> Array:
    """Return what the squares of each village score."""
    beside_each_project = beside(boards[:, :SQUARE])
    beside_all_projects = np.bitwise_and.reduce(beside_each_project, axis=1)
    scoring_squares = boards[:, SQUARE] & beside_all_projects
    return np.asarray(SQUARE_POINTS * np.bitwise_count(scoring_squares), np.int16)


def kinds_beside(boards: Array, cells: Array) -> Array:
    """Return, for each village i, how many different basic projects are next to `cells[i]`."""
    neighbours = AROUND[cells]
    kinds = np.zeros(len(boards), np.int8)
    for project_masks in boards.T[:SQUARE]:
        is_beside = (project_masks & neighbours) > 0
        kinds += is_beside
    return kinds


def each_cell(masks: Array) -> tuple[Array, Array]:
    """List every cell of every mask, sorted by mask and then by cell.

    The result is two arrays of equal length: the index of the mask, and the cell.
    """
    # It is faster to test only the cells that occur in at least one mask.
    in_any_mask = np.bitwise_or.reduce(masks, initial=0)
    candidates = np.flatnonzero(BITS & in_any_mask)
    has_cell = masks[:, None] & BITS[candidates]
    mask_indices, candidate_indices = np.nonzero(has_cell)
    return mask_indices, candidates[candidate_indices]
