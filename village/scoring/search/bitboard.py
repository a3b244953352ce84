"""A village as one integer, 30 bits for each project: what the search scores by the ten thousand."""

from collections.abc import Iterable
from functools import lru_cache

from village.game.board import CELLS, COLUMNS, NEIGHBOURS, POINTS, PROJECTS, Project, Row
from village.game.rule_variants import Counting

SHIFTS = {project: len(CELLS) * index for index, project in enumerate(PROJECTS)}
_FORESTS_SHIFT = SHIFTS[Project.FOREST]
_LAKES_SHIFT = SHIFTS[Project.LAKE]
_ONE_PROJECT = (1 << len(CELLS)) - 1
# For each cell, its bit under every project.
ANY_PROJECT = tuple(sum(1 << cell + shift for shift in SHIFTS.values()) for cell in CELLS)

_WITH_CORNERS = tuple(
    tuple(
        other
        for other in CELLS
        if abs(other // COLUMNS - row) <= 1 and abs(other % COLUMNS - column) <= 1
    )
    for row in Row
    for column in range(COLUMNS)
)
# The cells that each cell forms a group with, for a player who has that wrong.
_JOINED: dict[Counting | None, tuple[tuple[int, ...], ...]] = {
    Counting.ROW_ONLY: ((),) * len(CELLS),
    Counting.DIAGONALS: _WITH_CORNERS,
}


@lru_cache(maxsize=1 << 14)
def _project_scores(cells: int, counting: Counting | None) -> tuple[int, ...]:
    scores, joined = [0] * len(Row), _JOINED.get(counting, NEIGHBOURS)
    while cells:
        group = [cells.bit_length() - 1]
        cells ^= 1 << group[0]
        for cell in group:
            for other in joined[cell]:
                if cells >> other & 1:
                    cells ^= 1 << other
                    group.append(other)
        points = (
            len(group)
            if counting is Counting.ONE_POINT_EACH
            else sum(POINTS[cell] for cell in group)
        )
        for row in _rows_scored_in(group, counting):
            scores[row] += points
    return tuple(scores)


def _rows_scored_in(group: list[int], counting: Counting | None) -> Iterable[int]:
    if counting is Counting.WHOLE_VILLAGE:
        return Row
    rows = [cell // COLUMNS for cell in group]
    return rows if counting is Counting.GROUP_PER_CELL else set(rows)


def row_scores(board: int, rows: tuple[int, ...], counting: Counting | None = None) -> list[int]:
    houses = _project_scores(board & _ONE_PROJECT, counting)
    forests = _project_scores(board >> _FORESTS_SHIFT & _ONE_PROJECT, counting)
    lakes = _project_scores(board >> _LAKES_SHIFT & _ONE_PROJECT, counting)
    if len(rows) == 1:
        return [houses[rows[0]] + forests[rows[0]] + lakes[rows[0]]]
    return [houses[row] + forests[row] + lakes[row] for row in rows]
