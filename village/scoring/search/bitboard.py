"""Fast scoring of a village that is held in one integer, a *bitboard*.

A bitboard has 30 bits for each project, one bit for each cell. The search scores tens of thousands
of villages for one game, which would be too slow with `Village`.
"""

from collections.abc import Iterable
from functools import lru_cache

from village.game.board import CELLS, COLUMNS, NEIGHBOURS, POINTS, PROJECTS, Project, Row
from village.game.rule_variants import Counting

# Where each project's bits start. A lake in some cell is the bit `cell + SHIFTS[Project.LAKE]`.
SHIFTS = {project: len(CELLS) * index for index, project in enumerate(PROJECTS)}
_FORESTS_SHIFT = SHIFTS[Project.FOREST]
_LAKES_SHIFT = SHIFTS[Project.LAKE]
_ONE_PROJECT_MASK = (1 << len(CELLS)) - 1


def _bits_of_every_project(cell: int) -> int:
    return sum(1 << (cell + shift) for shift in SHIFTS.values())


def _cells_around(cell: int) -> tuple[int, ...]:
    """Return the block of up to three by three cells that has `cell` in its middle."""
    row, column = divmod(cell, COLUMNS)
    return tuple(
        other
        for other in CELLS
        if abs(other // COLUMNS - row) <= 1 and abs(other % COLUMNS - column) <= 1
    )


# A cell is occupied if `board & ANY_PROJECT[cell]` is not zero.
ANY_PROJECT = tuple(map(_bits_of_every_project, CELLS))

# Two misunderstandings change which cells form a group, and use this table instead of `NEIGHBOURS`.
# With `ROW_ONLY` no cell has neighbours, so only the cells in the row itself score. With
# `DIAGONALS`, cells that touch at a corner are neighbours too.
_MISUNDERSTOOD_NEIGHBOURS: dict[Counting | None, tuple[tuple[int, ...], ...]] = {
    Counting.ROW_ONLY: ((),) * len(CELLS),
    Counting.DIAGONALS: tuple(map(_cells_around, CELLS)),
}


def row_scores(board: int, rows: tuple[int, ...], counting: Counting | None = None) -> list[int]:
    """Return what the village scores in each of `rows`. With no `counting`, the rulebook counts."""
    houses = _project_scores(board & _ONE_PROJECT_MASK, counting)
    forests = _project_scores((board >> _FORESTS_SHIFT) & _ONE_PROJECT_MASK, counting)
    lakes = _project_scores((board >> _LAKES_SHIFT) & _ONE_PROJECT_MASK, counting)
    # Most rolls offer a single row, and a comprehension would be slower for that case.
    if len(rows) == 1:
        row = rows[0]
        return [houses[row] + forests[row] + lakes[row]]
    return [houses[row] + forests[row] + lakes[row] for row in rows]


@lru_cache(maxsize=1 << 14)
def _project_scores(cells: int, counting: Counting | None) -> tuple[int, ...]:
    """Return what one project scores in each row. `cells` has a bit for each of its drawings."""
    scores = [0] * len(Row)
    neighbours = _MISUNDERSTOOD_NEIGHBOURS.get(counting, NEIGHBOURS)
    while cells:
        # A flood fill takes one group out of `cells`. The list grows while the loop reads it.
        first_cell = cells.bit_length() - 1
        cells ^= 1 << first_cell
        group = [first_cell]
        for cell in group:
            for neighbour in neighbours[cell]:
                if (cells >> neighbour) & 1:
                    cells ^= 1 << neighbour
                    group.append(neighbour)

        if counting is Counting.ONE_POINT_EACH:
            points = len(group)
        else:
            points = sum(POINTS[cell] for cell in group)
        for row in _rows_scored_in(group, counting):
            scores[row] += points
    return tuple(scores)


def _rows_scored_in(group: list[int], counting: Counting | None) -> Iterable[int]:
    """Return the rows in which a group scores. A row that is repeated scores the group again."""
    if counting is Counting.WHOLE_VILLAGE:
        return Row
    rows = [cell // COLUMNS for cell in group]
    if counting is Counting.GROUP_PER_CELL:
        return rows
    return set(rows)
