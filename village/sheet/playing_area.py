"""Drawing the parts of the sheet that a player fills in: the village, and the road of turns.

The road winds below the village, and has a *stop* for each turn. The player writes the turn's dice
above its stop, and the turn's score on a *plaque* that hangs below the stop.

Lengths and type sizes are in sheet millimetres. The positions that the scanner relies on come from
the layout. The other numbers here only place labels and decoration.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from village.game.board import BASIC, POINTS, ROW_SUMS, Project
from village.game.marks import Field, Mark
from village.game.rules import BONUS_TURNS, FACES, SETUP, TURNS
from village.sheet.art import SUN, Point, oval
from village.sheet.landscape import MEADOW
from village.sheet.layout import CELL_BOXES, CELL_HEIGHT, CELL_WIDTH, GRID, TURN_BOXES, Box, around
from village.sheet.pen import CENTRE, DISPLAY, GOLD, GREEN, RIGHT, SOFT, WHITE, Pen
from village.sheet.printed_layouts import CURRENT_LAYOUT
from village.words import Lang, Text

# The lines between the cells are hedges. This green is dark enough to survive a copier.
HEDGE = "#458a40"
# The width of the hedge between two cells.
HEDGE_WIDTH = 0.4
# The corners of a cell are rounded with this radius.
CELL_RADIUS = 1.6
# The wood of the signposts beside the rows.
WOOD = "#fbe8c0"
# The sandy colour of the road.
ROAD = "#f8dfa8"
# The brown of the road's edges and arrowheads, and of the signposts' poles.
ROAD_EDGE = "#9c7838"
# The width of the road, without its edges.
ROAD_WIDTH = 2.2
# The scores are written on plaques of this pale gold.
PLAQUE = "#fffce9"
# A quarter circle of this radius is cut out of each corner of a plaque.
PLAQUE_CORNER_RADIUS = 1.1
# The grey along the right and the bottom of a blank die, which makes the die look solid.
DIE_SHADE = "#c3ced6"
# The middle of the road is this far below the dice, and as far above the scores.
ROAD_GAP = 2.4

# The boxes of the rolls, the scores, the squares and the total, in the layout that we print.
_NUMBER_BOXES = CURRENT_LAYOUT.number_boxes


def draw_playing_area(pen: Pen, lang: Lang) -> None:
    _draw_cells(pen)
    _draw_column_and_row_labels(pen)
    _draw_road(pen)
    for turn in TURNS:
        _draw_stop(pen, turn)
    _draw_start(pen, lang)
    _draw_finish(pen, lang)


def draw_cell_print(pen: Pen, turn_box: Box, points: int, points_at: Point, size: float) -> None:
    """Draw what is printed inside a cell: the box for the turn number, and the points if any.

    Only the top and the left of `turn_box` are drawn, because its other sides are the cell's edges.
    The points are centred on `points_at`, which is on their baseline, in type of the size `size`.
    """
    radius = turn_box.width / 6
    top_left_corner = _arc(turn_box.x + radius, turn_box.y + radius, radius, 180, 270)
    corner = [(turn_box.x, turn_box.bottom), *top_left_corner, (turn_box.right, turn_box.y)]
    pen.path(corner, width=0.2, colour=HEDGE)
    if points:
        pen.text(*points_at, str(points), size, font=DISPLAY, colour=GOLD, anchor=CENTRE)


def _draw_signpost(pen: Pen, left: float, middle: float, sums: Sequence[int]) -> None:
    """Draw a sign that points to the right, with a row's sums one above the other."""
    half_height = 0.9 + 1.7 * len(sums)
    top = middle - half_height
    bottom = middle + half_height
    post = Box(left + 1.9, top - 0.8, width=0.9, height=2 * half_height + 3)
    pen.shape(post.corners, ROAD_EDGE, width=0.15)
    board = [(left, top), (left + 4.3, top), (left + 5.8, middle), (left + 4.3, bottom)]
    pen.shape([*board, (left, bottom)], WOOD, width=0.2)
    for place, dice_sum in enumerate(sums):
        baseline = middle + 1.25 + 3.5 * place - 1.75 * (len(sums) - 1)
        pen.text(left + 2.45, baseline, str(dice_sum), size=3.6, font=DISPLAY, anchor=CENTRE)


def draw_star(pen: Pen, x: float, y: float, radius: float) -> None:
    """Draw the star that stands for a bonus, with its middle at `x`, `y`."""
    points = []
    for step in range(10):
        reach = radius * (0.62 if step % 2 else 1)
        angle = step * math.tau / 10
        points.append((x + reach * math.sin(angle), y - reach * math.cos(angle)))
    pen.shape(points, SUN, width=0.2)


def _arc(x: float, y: float, radius: float, start: int, end: int) -> list[Point]:
    """Return part of a circle around `x`, `y`. The angles are degrees, clockwise from the right."""
    step = 15 if end > start else -15
    angles = [math.radians(degrees) for degrees in range(start, end + step, step)]
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


def _draw_cells(pen: Pen) -> None:
    """Draw one green rectangle, and the cells on top. The green between them is the hedges."""
    pen.panel(GRID.inset(-HEDGE_WIDTH), HEDGE, CELL_RADIUS + HEDGE_WIDTH)
    for cell, turn_box, points in zip(CELL_BOXES, TURN_BOXES, POINTS, strict=True):
        pen.panel(cell.inset(HEDGE_WIDTH / 2), MEADOW, CELL_RADIUS)
        draw_cell_print(pen, turn_box, points, points_at=(cell.x + 17.1, cell.y + 5.1), size=5)


def _draw_column_and_row_labels(pen: Pen) -> None:
    """Draw a die above each column, and each row's sums and letter beside the row."""
    for face in FACES:
        column_left = GRID.x + (face - 1) * CELL_WIDTH
        pen.die(face, column_left + 5.9, 14.2, side=5.4)
    for row, sums in ROW_SUMS.items():
        middle = GRID.y + (row + 0.5) * CELL_HEIGHT
        _draw_signpost(pen, 0.4, middle, sums)
        pen.text(128.8, middle + 1, row.name, size=2.8, font=DISPLAY, colour=GREEN, anchor=CENTRE)


def _stop_of(turn: int) -> Point:
    """Return the point of the road that lies between a turn's dice and its score."""
    dice = around(_NUMBER_BOXES[Mark(Field.ROLL, turn)])
    return dice.centre[0], dice.bottom + ROAD_GAP


def _draw_road(pen: Pen) -> None:
    """Draw a road that crosses the sheet, winds back below the scores, and crosses it again."""
    start_x, first_y = _stop_of(SETUP)
    _, last_y = _stop_of(TURNS[-1])
    back_y = (first_y + last_y) / 2
    finish_x = around(_NUMBER_BOXES[Mark(Field.TOTAL)]).right - 2.6
    radius = 4.5
    right = 122.6
    left = 6.3
    road = [
        (start_x, first_y),
        *_arc(right, first_y + radius, radius, -90, 0),
        *_arc(right, back_y - radius, radius, 0, 90),
        *_arc(left, back_y + radius, radius, 270, 180),
        *_arc(left, last_y - radius, radius, 180, 90),
        (finish_x, last_y),
    ]
    pen.path(road, ROAD_WIDTH + 0.36, ROAD_EDGE)
    pen.path(road, ROAD_WIDTH, ROAD)

    # Arrowheads on the road show the way from each stop to the next.
    for turn in TURNS:
        x, y = _stop_of(turn)
        _draw_arrowhead(pen, x + 10.1, y, direction=1)
    for x in (25, 65, 105):
        _draw_arrowhead(pen, x, back_y, direction=-1)


def _draw_arrowhead(pen: Pen, x: float, y: float, direction: int) -> None:
    tail = x - 0.7 * direction
    pen.path([(tail, y - 0.6), (x, y), (tail, y + 0.6)], width=0.3, colour=ROAD_EDGE)


def _draw_stop(pen: Pen, turn: int) -> None:
    """Draw a turn's dice, its score, and its number on the road. A bonus turn has a star."""
    for die in _NUMBER_BOXES[Mark(Field.ROLL, turn)]:
        _draw_blank_die(pen, die)
    if turn != SETUP:
        _draw_plaque(pen, _NUMBER_BOXES[Mark(Field.SCORE, turn)])
    x, y = _stop_of(turn)
    if turn in BONUS_TURNS:
        draw_star(pen, x, y + 0.15, radius=2.9)
    else:
        pen.shape(oval(x, y, 2.2, 2.05), WHITE, width=0.2)
    pen.text(x, y + 1.2, str(turn), size=3.3, font=DISPLAY, anchor=CENTRE)


def _draw_blank_die(pen: Pen, face: Box) -> None:
    """Draw a die with a blank face, and with a shaded side that makes it look solid."""
    pen.panel(face._replace(x=face.x + 0.5, y=face.y + 0.6), DIE_SHADE, radius=2)
    pen.panel(face, WHITE, radius=2)
    pen.outline(face, width=0.28, colour=SOFT, radius=2)


def _draw_plaque(pen: Pen, boxes: tuple[Box, ...]) -> None:
    """Draw the boxes of a score as one gold plaque with notched corners, hanging from the road.

    No ornament may be drawn beside the plaque, because the scanner could read it as another digit.
    """
    plaque = around(boxes)
    for x in (plaque.x + 3.2, plaque.right - 3.2):
        pen.path([(x, plaque.y - ROAD_GAP + ROAD_WIDTH / 2), (x, plaque.y)], width=0.3, colour=GOLD)
    outline = []
    for quarter, (x, y) in enumerate(plaque.corners):
        outline += _arc(x, y, PLAQUE_CORNER_RADIUS, 90 * quarter + 90, 90 * quarter)
    pen.shape(outline, PLAQUE, width=0.3, colour=GOLD)
    for box in boxes[1:]:
        x = box.x - 0.2
        pen.path([(x, box.y), (x, box.bottom)], width=0.2, colour=GOLD)


def _draw_start(pen: Pen, lang: Lang) -> None:
    """Write the labels of the dice, of the start of the road, and of the scores.

    The setup scores nothing, so the label of the scores stands where its plaque would be.
    """
    dice = around(_NUMBER_BOXES[Mark(Field.ROLL, SETUP)])
    x, y = _stop_of(SETUP)
    pen.text(dice.x - 0.6, dice.y + 5, Text("sheet.dice").say(lang), anchor=RIGHT)
    pen.text(x - 2.8, y + 1, Text("sheet.setup").say(lang), 3.2, DISPLAY, GREEN, anchor=RIGHT)
    first_score = around(_NUMBER_BOXES[Mark(Field.SCORE, 1)])
    label = Text("sheet.score").say(lang)
    pen.paragraph(first_score.x - 2.6, first_score.y + 1.2, label, width=12, anchor=RIGHT)


def _draw_finish(pen: Pen, lang: Lang) -> None:
    """Draw the last two stops of the road: the points for town squares, and the total."""
    _, road_y = _stop_of(TURNS[-1])
    squares = _NUMBER_BOXES[Mark(Field.SQUARES)]
    _draw_plaque(pen, squares)
    x, _ = around(squares).centre
    pen.text(x + 4, road_y - 8.9, Text("sheet.squares").say(lang), 2.7, DISPLAY, anchor=CENTRE)
    pen.text(x + 4, road_y - 6.1, Text("sheet.squares_rule").say(lang), anchor=CENTRE)
    for place, project in enumerate(BASIC):
        left = x - 3.1 + 5.4 * place
        pen.picture(project, left, road_y - 5.5, side=3.4)
        if place > 0:
            pen.text(left - 1, road_y - 2.8, "+", anchor=CENTRE)
    pen.picture(Project.SQUARE, x - 2.1, road_y - 2.1, side=4.2)

    total = _NUMBER_BOXES[Mark(Field.TOTAL)]
    _draw_plaque(pen, total)
    x, _ = around(total).centre
    pen.shape(oval(x, road_y, 2.2, 1.7), WHITE, width=0.2)
    top = road_y - 10
    flag = [(x, top), (x + 11, top), (x + 9.9, top + 2.8), (x + 11, top + 5.6), (x, top + 5.6)]
    pen.shape(flag, SUN, width=0.2)
    pen.path([(x, top - 0.4), (x, road_y)], width=0.45)
    pen.text(x + 0.9, top + 4.1, Text("sheet.total").say(lang), size=3.7, font=DISPLAY)
