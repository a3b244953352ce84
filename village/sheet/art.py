"""The village in colour, as polygons that a page, a PDF and a picture can all paint. y runs downward."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from village.game.board import CELLS, COLUMNS, ROWS, Project, Village

Point = tuple[float, float]

INK, CREAM, SUN = "#26323f", "#fff8e7", "#ffc93c"
GRASS, MEADOW = "#bfe08f", "#d7edb0"
# Under each project. Neighbours of one group share one patch of it.
GROUND = {
    Project.HOUSE: "#ffd2b8",
    Project.FOREST: "#86cc8a",
    Project.LAKE: "#b4e2f7",
    Project.SQUARE: "#ffe9a3",
}
# The width of a picture's outlines, as a share of its side.
OUTLINE = 0.045


class Patch(NamedTuple):
    points: tuple[Point, ...]
    fill: str
    outlined: bool = True

    def placed(self, x: float, y: float, scale: float) -> Patch:
        return self._replace(points=tuple((x + u * scale, y + v * scale) for u, v in self.points))


def _polygon(corners: str) -> tuple[Point, ...]:
    """From pairs in hundredths, like `0,0 100,0 50,100`."""
    pairs = (corner.split(",") for corner in corners.split())
    return tuple((int(x) / 100, int(y) / 100) for x, y in pairs)


def oval(x: float, y: float, across: float, down: float, wobble: float = 0) -> tuple[Point, ...]:
    points = []
    for step in range(28):
        angle = step * math.tau / 28
        reach = 1 + wobble * math.sin(3 * angle + 1)
        points.append((x + across * reach * math.cos(angle), y + down * reach * math.sin(angle)))
    return tuple(points)


def rounded(x: float, y: float, width: float, height: float, radius: float) -> tuple[Point, ...]:
    left, top, right, bottom = x + radius, y + radius, x + width - radius, y + height - radius
    points = []
    for quarter, (centre_x, centre_y) in enumerate(
        ((right, bottom), (left, bottom), (left, top), (right, top))
    ):
        for step in range(5):
            angle = (quarter + step / 4) * math.tau / 4
            points.append(
                (centre_x + radius * math.cos(angle), centre_y + radius * math.sin(angle))
            )
    return tuple(points)


# In a unit square, from back to front. Each keeps the outline of the symbol that a player draws.
PICTURES = {
    Project.HOUSE: (
        Patch(_polygon("66,12 79,12 79,38 66,30"), "#b8452f"),
        Patch(_polygon("16,46 50,18 84,46 84,94 16,94"), CREAM),
        Patch(_polygon("50,5 97,47 87,57 50,25 13,57 3,47"), "#ee5a3c"),
        Patch(_polygon("28,94 28,68 32,62 43,62 47,68 47,94"), "#b8452f"),
        Patch(_polygon("58,61 74,61 74,77 58,77"), SUN),
    ),
    Project.FOREST: (
        Patch(_polygon("42,78 58,78 58,96 42,96"), "#9a6235"),
        Patch(_polygon("50,34 93,82 7,82"), "#1f8049"),
        Patch(_polygon("50,17 82,60 18,60"), "#2f9e55"),
        Patch(_polygon("50,3 72,38 28,38"), "#55bd62"),
    ),
    Project.LAKE: (
        Patch(oval(0.5, 0.56, 0.45, 0.38, wobble=0.05), "#3aa0e8"),
        Patch(rounded(0.2, 0.73, 0.22, 0.05, 0.025), CREAM, outlined=False),
        Patch(rounded(0.52, 0.78, 0.16, 0.05, 0.025), CREAM, outlined=False),
        Patch(_polygon("48,7 73,44 48,44"), CREAM),
        Patch(_polygon("31,52 75,52 67,65 39,65"), SUN),
    ),
    Project.SQUARE: (
        Patch(rounded(0.06, 0.09, 0.88, 0.86, 0.06), "#f2b632"),
        Patch(_polygon("9,12 50,12 50,56 9,56"), "#ffdf80", outlined=False),
        Patch(_polygon("50,56 91,56 91,92 50,92"), "#ffdf80", outlined=False),
        Patch(_polygon("27,72 73,72 68,85 32,85"), CREAM),
        Patch(_polygon("45,58 55,58 55,72 45,72"), CREAM),
        Patch(_polygon("35,49 65,49 59,59 41,59"), CREAM),
        Patch(_polygon("8,9 36,9 22,36"), "#ee5a3c"),
        Patch(_polygon("36,9 64,9 50,36"), "#a855c8"),
        Patch(_polygon("64,9 92,9 78,36"), "#3aa0e8"),
    ),
}


def joins(village: Village) -> Iterator[tuple[int, int]]:
    """Each pair of neighbours in one group: a cell, and the one to its right or below it."""
    for group in village.groups():
        for cell in group.cells:
            to_the_right = [cell + 1] if (cell + 1) % COLUMNS else []
            yield from (
                (cell, other) for other in (*to_the_right, cell + COLUMNS) if other in group.cells
            )


def scenery(village: Village) -> Iterator[Patch]:
    """A whole village from back to front, one unit to the cell."""
    yield Patch(rounded(-0.06, -0.06, COLUMNS + 0.12, ROWS + 0.12, 0.24), GRASS, outlined=False)
    for cell in CELLS:
        yield _plot(cell, cell, village.cells[cell])
    for cell, neighbour in joins(village):
        yield _plot(cell, neighbour, village.cells[cell])
    for cell, project in enumerate(village.cells):
        row, column = divmod(cell, COLUMNS)
        for patch in PICTURES[project] if project else ():
            yield patch.placed(column + 0.13, row + 0.19, 0.68)


def _plot(first: int, last: int, project: Project | None) -> Patch:
    (top, left), (bottom, right) = divmod(first, COLUMNS), divmod(last, COLUMNS)
    outline = rounded(left + 0.04, top + 0.04, right - left + 0.92, bottom - top + 0.92, 0.16)
    return Patch(outline, GROUND[project] if project else MEADOW, outlined=False)
