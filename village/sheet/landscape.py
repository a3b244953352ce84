"""Drawing the sheet's scenery: the sky, the hills, the title, and the towers that bear the markers.

Lengths and type sizes are in sheet millimetres. Large areas are pale, to spare ink. A copier turns
pale colours white, so everything that matters also has a dark outline.
"""

from __future__ import annotations

import math

from village.game.board import Project
from village.sheet.art import INK, SUN, Point, oval
from village.sheet.layout import GRID, SHEET, Box, Marker
from village.sheet.pen import DISPLAY, GREEN, SOFT, WHITE, Pen
from village.sheet.printed_layouts import CURRENT_LAYOUT
from village.words import Lang, Text

# The pale blue behind the title.
SKY = "#e3f2fb"
# The green of the back row of hills, and of the hill under the hamlet.
FAR_HILLS = "#d7edb0"
# The colour of the cells, and also of the land around the village. Because the two are the same,
# the scanner treats this colour as bare paper. If the land were darker than the cells, the scanner
# would mistake the land for ink.
MEADOW = "#f2f9e2"
# The red of the towers' roofs, and of the berries on the bushes.
ROOF = "#f0765a"
# The green of the bushes' leaves.
BUSH = "#8fd07e"
# The orange of the sun's rays.
SUNBEAM = "#f2a81d"
# The grey of the lines at the sides of a tower.
STONE = "#9a8f7d"
# The width of the white margin around a marker. The scanner needs a margin to find the marker.
MARKER_MARGIN = 1.7
# The height of a tower's roof, which stands on that margin.
ROOF_HEIGHT = 3.1
# A marker is this many small squares wide: four of its pattern, and a border on each side.
_MARKER_SQUARES = 6
# The corners of the whole picture are rounded with this radius.
_CORNER_RADIUS = 3
# Sheep, bushes and fences stand on this line, which keeps them out of the scanner's crops of row A.
_HILLSIDE_Y = 18.6


def draw_landscape(pen: Pen, lang: Lang) -> None:
    _draw_sky_and_land(pen)
    # A die is printed above each column, and this scenery stands between those dice. It has no
    # house, forest or lake, because a child could think that the column is meant for that project.
    for x in (22, 82.4, 105.6):
        _draw_sheep(pen, x, _HILLSIDE_Y)
    for x in (27.6, 47.4, 61, 100.4):
        _draw_bush(pen, x, _HILLSIDE_Y)
    for x in (40.4, 65.6):
        _draw_fence(pen, x, _HILLSIDE_Y)
    for marker in CURRENT_LAYOUT.markers:
        _draw_tower(pen, marker)
    _draw_title(pen, lang)


def draw_hilltop(pen: Pen, box: Box) -> None:
    """Draw the sun and a hamlet on a hill, in the box where a named sheet has its code."""
    sun_x = box.right - 4.6
    sun_y = box.y + 4.4
    for ray in range(12):
        across = math.cos(ray * math.tau / 12)
        down = math.sin(ray * math.tau / 12)
        ends = [(sun_x + reach * across, sun_y + reach * down) for reach in (3, 3.9)]
        pen.path(ends, width=0.4, colour=SUNBEAM)
    pen.shape(oval(sun_x, sun_y, 2.2, 2.2), SUN, width=0.2)

    foot = box.bottom + 1.7
    hill = []
    for step in range(31):
        rise = abs(math.sin(step * math.pi / 30)) ** 0.7
        hill.append((box.x - 1 + step * (box.width + 1) / 30, foot - 5.6 * rise))
    pen.shape(hill, FAR_HILLS)
    hamlet = (
        (Project.FOREST, 0.6, 6.8, 5.6),
        (Project.FOREST, 14.6, 3.6, 6.2),
        (Project.HOUSE, 4.6, 5.2, 5.8),
        (Project.HOUSE, 9.2, 2.6, 7.4),
        (Project.LAKE, 19.8, 8.4, 4.6),
    )
    for project, across, down, side in hamlet:
        pen.picture(project, box.x + across, box.y + down, side)


def _draw_puffs(pen: Pen, puffs: list[tuple[float, float, float]], fill: str) -> None:
    """Draw circles, each given by its x, y and radius, as one shape with one outline."""
    # We draw the circles with outlines, and then again without. The second pass covers the parts of
    # the outlines that lie inside the shape.
    for outline_width in (0.35, 0):
        for x, y, radius in puffs:
            pen.shape(oval(x, y, radius, radius), fill, outline_width)


def _draw_sheep(pen: Pen, left: float, ground: float) -> None:
    for x in (left + 1, left + 2.6):
        pen.path([(x, ground - 1), (x, ground)], width=0.3)
    wool = [(0.8, -1.7), (1.4, -2.3), (2.3, -2.3), (2.8, -1.6), (1.8, -1.4)]
    _draw_puffs(pen, [(left + x, ground + y, 0.8) for x, y in wool], WHITE)
    pen.shape(oval(left + 3.7, ground - 2.3, 0.7, 0.55), INK)


def _draw_bush(pen: Pen, left: float, ground: float) -> None:
    leaves = [(0.8, -0.8, 0.8), (1.8, -1.2, 1.2), (2.9, -0.8, 0.8)]
    _draw_puffs(pen, [(left + x, ground + y, radius) for x, y, radius in leaves], BUSH)
    for x, y in ((1, -0.8), (1.9, -1.6), (2.6, -0.7)):
        pen.shape(oval(left + x, ground + y, 0.25, 0.25), ROOF)


def _draw_fence(pen: Pen, left: float, ground: float) -> None:
    pen.path([(left - 0.3, ground - 1.1), (left + 5.7, ground - 1.1)], width=0.2)
    for picket in range(4):
        x = left + 1.5 * picket
        outline = [(0, 0), (0, -1.9), (0.45, -2.5), (0.9, -1.9), (0.9, 0)]
        pen.shape([(x + across, ground + down) for across, down in outline], WHITE, width=0.17)


def _draw_sky_and_land(pen: Pen) -> None:
    pen.panel(SHEET, MEADOW, _CORNER_RADIUS)
    pen.panel(SHEET._replace(height=GRID.y), SKY, _CORNER_RADIUS)
    pen.shape(_hills(top=13.2, wavelength=41, phase=1.0, bottom=GRID.y), FAR_HILLS)
    pen.shape(_hills(top=17, wavelength=20, phase=3.2, bottom=GRID.y + 1), MEADOW)


def _hills(top: float, wavelength: float, phase: float, bottom: float) -> list[Point]:
    """Return a polygon as wide as the sheet, whose upper edge is a gentle wave."""
    height = wavelength / 14
    ridge: list[Point] = []
    for x in range(int(SHEET.width) + 1):
        dip = (1 + math.sin(x * math.tau / wavelength + phase)) / 2
        ridge.append((x, top + height * dip))
    return [*ridge, (SHEET.width, bottom), (0, bottom)]


def _draw_tower(pen: Pen, marker: Marker) -> None:
    """Draw a white tower with a red roof, which has the marker as its front."""
    wall = marker.box.inset(-MARKER_MARGIN)
    pen.panel(wall, WHITE)
    # The wall has no line at its foot. That line would close a square around the marker, and the
    # scanner could mistake the square for the marker's own outline.
    for x in (wall.x + 0.1, wall.right - 0.1):
        pen.path([(x, wall.y), (x, wall.bottom - 0.1)], width=0.2, colour=STONE)
    middle_x, _ = wall.centre
    roof = [
        (wall.x, wall.y),
        (middle_x - 3, wall.y - 1.3),
        (middle_x, wall.y - ROOF_HEIGHT),
        (middle_x + 3, wall.y - 1.3),
        (wall.right, wall.y),
    ]
    pen.shape(roof, ROOF, width=0.2)
    pen.shape(oval(middle_x, wall.y - 1.25, 0.65, 0.65), SUN, width=0.15)
    _draw_marker(pen, marker)


def _draw_marker(pen: Pen, marker: Marker) -> None:
    border = "#" * _MARKER_SQUARES
    inner_rows = [f"#{row}#" for row in marker.rows]
    side = marker.box.width / _MARKER_SQUARES
    black_squares = []
    for row, squares in enumerate([border, *inner_rows, border]):
        for column, square in enumerate(squares):
            if square == "#":
                x = marker.box.x + column * side
                y = marker.box.y + row * side
                black_squares.append(Box(x, y, side, side))
    pen.blocks(black_squares)


def _draw_title(pen: Pen, lang: Lang) -> None:
    """Draw the game's title, and the empty box for the player's name."""
    pen.text(15, 5.9, "Rolling", size=6.8, font=DISPLAY, colour=GREEN)
    pen.text(17, 11.9, "Village", size=6.8, font=DISPLAY, colour=GREEN)
    name_box = CURRENT_LAYOUT.name_box
    pen.panel(name_box, WHITE, radius=2.2)
    pen.outline(name_box, width=0.25, colour=SOFT, radius=2.2)
    label = Text("sheet.name").say(lang)
    pen.text(name_box.x + 1.6, name_box.y - 0.7, label, size=2.7, font=DISPLAY, colour=INK)
