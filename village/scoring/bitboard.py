"""A village as one integer, 30 bits for each project: what the search scores by the ten thousand."""

from functools import lru_cache

from village.scoring.board import CELLS, COLUMNS, NEIGHBOURS, POINTS, PROJECTS, Row

SHIFTS = {project: len(CELLS) * index for index, project in enumerate(PROJECTS)}
_ONE_PROJECT = (1 << len(CELLS)) - 1
# For each cell, its bit under every project.
ANY_PROJECT = tuple(sum(1 << cell + shift for shift in SHIFTS.values()) for cell in CELLS)


@lru_cache(maxsize=1 << 14)
def _project_scores(cells: int) -> tuple[int, ...]:
    scores = [0] * len(Row)
    while cells:
        group = [cells.bit_length() - 1]
        cells ^= 1 << group[0]
        for cell in group:
            for other in NEIGHBOURS[cell]:
                if cells >> other & 1:
                    cells ^= 1 << other
                    group.append(other)
        points = sum(POINTS[cell] for cell in group)
        for row in {cell // COLUMNS for cell in group}:
            scores[row] += points
    return tuple(scores)


def row_scores(board: int, rows: tuple[int, ...]) -> list[int]:
    houses = _project_scores(board & _ONE_PROJECT)
    forests = _project_scores(board >> len(CELLS) & _ONE_PROJECT)
    lakes = _project_scores(board >> 2 * len(CELLS) & _ONE_PROJECT)
    return [houses[row] + forests[row] + lakes[row] for row in rows]
