"""The village in colour, as polygons that the web page, a PDF and a picture can all paint.

In all coordinates, y runs downward.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from village.game.board import CELLS, COLUMNS, ROWS, Project, Village

Point = tuple[float, float]

# The dark blue of outlines and text.
INK = "#26323f"
# The warm white of walls and sails.
CREAM = "#fff8e7"
# The yellow of a lit window and of a boat.
SUN = "#ffc93c"
# The green that lies behind the whole village.
GRASS = "#bfe08f"
# The paler green of an empty cell.
MEADOW = "#d7edb0"
# The colour of the ground under each project. The cells of one group share one patch of ground.
GROUND = {
    Project.HOUSE: "#ffd2b8",
    Project.FOREST: "#86cc8a",
    Project.LAKE: "#b4e2f7",
    Project.SQUARE: "#ffe9a3",
}
# The width of a picture's outlines, as a share of its side.
OUTLINE = 0.045
# An oval is drawn as a polygon. With this many corners it looks smooth.
_OVAL_CORNERS = 28
# Each round corner of a rectangle is drawn as this many straight lines.
_LINES_PER_CORNER = 4


class Patch(NamedTuple):
    """A polygon that is filled with one colour."""

    points: tuple[Point, ...]
    fill: str
    outlined: bool = True

    def placed(self, x: float, y: float, scale: float) -> Patch:
        """Return this patch, enlarged by `scale` and with its origin moved to `x`, `y`."""
        points = tuple((x + across * scale, y + down * scale) for across, down in self.points)
        return self._replace(points=points)


def _polygon(corners: str) -> tuple[Point, ...]:
    """Return the points of a text like "0,0 100,0 50,100", whose numbers are hundredths."""
    points = []
    for corner in corners.split():
        x, y = corner.split(",")
        points.append((int(x) / 100, int(y) / 100))
    return tuple(points)


def oval(x: float, y: float, across: float, down: float, wobble: float = 0) -> tuple[Point, ...]:
    """Return an oval with its centre at `x`, `y`, and with the radii `across` and `down`.

    `wobble` gives the oval three bulges, each of that share of its radius.
    """
    points = []
    for step in range(_OVAL_CORNERS):
        angle = step * math.tau / _OVAL_CORNERS
        reach = 1 + wobble * math.sin(3 * angle + 1)
        point_x = x + across * reach * math.cos(angle)
        point_y = y + down * reach * math.sin(angle)
        points.append((point_x, point_y))
    return tuple(points)


def rounded(x: float, y: float, width: float, height: float, radius: float) -> tuple[Point, ...]:
    """Return a rectangle with round corners, whose top left is at `x`, `y`."""
    # Each corner is a quarter of a circle. These lines pass through the centres of the circles.
    left = x + radius
    top = y + radius
    right = x + width - radius
    bottom = y + height - radius
    centres = ((right, bottom), (left, bottom), (left, top), (right, top))
    points = []
    for quarter, (centre_x, centre_y) in enumerate(centres):
        for step in range(_LINES_PER_CORNER + 1):
            angle = (quarter + step / _LINES_PER_CORNER) * math.tau / 4
            point_x = centre_x + radius * math.cos(angle)
            point_y = centre_y + radius * math.sin(angle)
            points.append((point_x, point_y))
    return tuple(points)


# The picture of each project in a square of side 1, with its patches from back to front. Each
# picture has roughly the shape of the symbol that a player draws for that project.
PICTURES = {
    # A chimney, the walls, the roof, a door and a window.
    Project.HOUSE: (
        Patch(_polygon("66,12 79,12 79,38 66,30"), "#b8452f"),
        Patch(_polygon("16,46 50,18 84,46 84,94 16,94"), CREAM),
        Patch(_polygon("50,5 97,47 87,57 50,25 13,57 3,47"), "#ee5a3c"),
        Patch(_polygon("28,94 28,68 32,62 43,62 47,68 47,94"), "#b8452f"),
        Patch(_polygon("58,61 74,61 74,77 58,77"), SUN),
    ),
    # The trunk of a fir, and three tiers of branches.
    Project.FOREST: (
        Patch(_polygon("42,78 58,78 58,96 42,96"), "#9a6235"),
        Patch(_polygon("50,34 93,82 7,82"), "#1f8049"),
        Patch(_polygon("50,17 82,60 18,60"), "#2f9e55"),
        Patch(_polygon("50,3 72,38 28,38"), "#55bd62"),
    ),
    # The water, two ripples, and the sail and the hull of a boat.
    Project.LAKE: (
        Patch(oval(0.5, 0.56, 0.45, 0.38, wobble=0.05), "#3aa0e8"),
        Patch(rounded(0.2, 0.73, 0.22, 0.05, 0.025), CREAM, outlined=False),
        Patch(rounded(0.52, 0.78, 0.16, 0.05, 0.025), CREAM, outlined=False),
        Patch(_polygon("48,7 73,44 48,44"), CREAM),
        Patch(_polygon("31,52 75,52 67,65 39,65"), SUN),
    ),
    # The paving with two paler slabs, a fountain in three parts, and three flags.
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
    """Yield each pair of neighbours in one group, as a cell and the cell to its right or below."""
    for group in village.groups():
        for cell in group.cells:
            to_the_right = cell + 1
            below = cell + COLUMNS
            is_in_last_column = cell % COLUMNS == COLUMNS - 1
            if not is_in_last_column and to_the_right in group.cells:
                yield cell, to_the_right
            if below in group.cells:
                yield cell, below


def scenery(village: Village) -> Iterator[Patch]:
    """Yield the patches of a whole village, from back to front. Each cell is a square of side 1."""
    lawn = rounded(x=-0.06, y=-0.06, width=COLUMNS + 0.12, height=ROWS + 0.12, radius=0.24)
    yield Patch(lawn, GRASS, outlined=False)
    for cell in CELLS:
        yield _ground(cell, cell, village.cells[cell])
    for cell, neighbour in joins(village):
        yield _ground(cell, neighbour, village.cells[cell])
    for cell, project in enumerate(village.cells):
        if project:
            row, column = divmod(cell, COLUMNS)
            for patch in PICTURES[project]:
                yield patch.placed(column + 0.13, row + 0.19, scale=0.68)


def _ground(first_cell: int, last_cell: int, project: Project | None) -> Patch:
    """Return the ground under one cell or under two neighbours, with a rim of grass around it."""
    top, left = divmod(first_cell, COLUMNS)
    bottom, right = divmod(last_cell, COLUMNS)
    outline = rounded(
        x=left + 0.04,
        y=top + 0.04,
        width=right - left + 0.92,
        height=bottom - top + 0.92,
        radius=0.16,
    )
    colour = GROUND[project] if project else MEADOW
    return Patch(outline, colour, outlined=False)
