"""The line drawings of the projects, as the sheet's legend shows them, and the pips of a die.

Each drawing is a list of points in a square of side 1, with y running downward.
"""

import math

from village.game.board import Project

# The lake's circle is drawn as a polygon. With this many corners it looks round.
_CIRCLE_CORNERS = 48
# A die's pips stand on a grid of 3 × 3 spots, which are numbered from 0 in reading order.
_SPOTS_OF_FACE = {
    1: (4,),
    2: (2, 6),
    3: (2, 4, 6),
    4: (0, 2, 6, 8),
    5: (0, 2, 4, 6, 8),
    6: (0, 2, 3, 5, 6, 8),
}


def _circle(radius: float) -> list[tuple[float, float]]:
    points = []
    for step in range(_CIRCLE_CORNERS):
        angle = step * math.tau / _CIRCLE_CORNERS
        x = 0.5 + radius * math.cos(angle)
        y = 0.5 + radius * math.sin(angle)
        points.append((x, y))
    return points


def _pip_centres(spots: tuple[int, ...]) -> list[tuple[float, float]]:
    centres = []
    for spot in spots:
        row, column = divmod(spot, 3)
        centres.append((0.26 + 0.24 * column, 0.26 + 0.24 * row))
    return centres


OUTLINES = {
    Project.HOUSE: [(0.5, 0.02), (0.94, 0.42), (0.88, 0.96), (0.12, 0.96), (0.06, 0.42)],
    Project.FOREST: [(0.5, 0.02), (0.98, 0.96), (0.02, 0.96)],
    Project.LAKE: _circle(radius=0.48),
    Project.SQUARE: [(0.08, 0.1), (0.92, 0.1), (0.92, 0.94), (0.08, 0.94)],
}
COLOURS = {
    Project.HOUSE: "#c2452d",
    Project.FOREST: "#2b7d43",
    Project.LAKE: "#1f6fb8",
    Project.SQUARE: "#8a6412",
}
# The centres of the pips on each face of a die.
PIPS = {face: _pip_centres(spots) for face, spots in _SPOTS_OF_FACE.items()}
