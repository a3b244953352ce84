"""Where everything is on our printed sheet. This is version 1 of the layout.

All lengths are in *sheet millimetres*, measured from the sheet's top left corner. When two sheets
share a page, a sheet millimetre is one millimetre on the paper. A sheet that has a page to itself
is printed larger, so there a sheet millimetre is longer.

Sheets that people have printed must stay readable for ever, so these numbers never change. A new
layout must have other markers (see `Marker`), so that the scanner can tell the layouts apart.
"""

from __future__ import annotations

from typing import NamedTuple

from village.game.board import BASIC, CELL_NAMES, CELLS, COLUMNS, ROWS
from village.game.marks import Field, Mark
from village.game.rules import SETUP, TURNS


class Box(NamedTuple):
    """A rectangle whose top left corner is at `x`, `y`."""

    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def corners(self) -> list[tuple[float, float]]:
        """The four corners, clockwise from the top left."""
        right = self.x + self.width
        bottom = self.y + self.height
        return [(self.x, self.y), (right, self.y), (right, bottom), (self.x, bottom)]

    def inset(self, rim: float) -> Box:
        """Return this box with `rim` taken off each of its sides."""
        return Box(self.x + rim, self.y + rim, self.width - 2 * rim, self.height - 2 * rim)


class Marker(NamedTuple):
    """An ArUco marker, which is one of the black squares by which the scanner finds the sheet."""

    box: Box
    # The 4 × 4 small squares inside the marker's black border, with "#" for a black square.
    rows: tuple[str, ...]


SHEET = Box(x=0, y=0, width=130, height=196)
# The width of one cell of the village.
CELL_WIDTH = 20.0
# The height of one cell of the village.
CELL_HEIGHT = 19.0
# The village, without the dice above it and the sums beside it.
GRID = Box(x=7, y=21, width=COLUMNS * CELL_WIDTH, height=ROWS * CELL_HEIGHT)


def _cell_box(cell: int) -> Box:
    row, column = divmod(cell, COLUMNS)
    x = GRID.x + column * CELL_WIDTH
    y = GRID.y + row * CELL_HEIGHT
    return Box(x, y, CELL_WIDTH, CELL_HEIGHT)


CELL_BOXES = tuple(_cell_box(cell) for cell in CELLS)


def _marker(x: float, y: float, rows: str) -> Marker:
    return Marker(Box(x, y, width=9, height=9), tuple(rows.split()))


# These are the markers 0, 1, 2, 4, 6 and 7 of ArUco's dictionary 4X4_50. However they are turned or
# mirrored, any two of them differ in at least four small squares.
MARKERS = (
    _marker(0, 0, ".#.. #.#. ##.. ##.#"),
    _marker(121, 0, "#### .... .##. .#.#"),
    _marker(0, 119.5, "##.. ##.. ##.# ..#."),
    _marker(121, 119.5, "#.#. #.## .##. ...#"),
    _marker(0, 187, ".##. ...# ##.# ...#"),
    _marker(121, 187, "..## #.## .... ##.#"),
)


def turn_origin(turn: int) -> tuple[float, float]:
    """Return the top left corner of a turn's line in the table below the village.

    The setup's line is on top. Below it, three blocks of three turns stand side by side, so that
    each block ends with a bonus turn.
    """
    if turn == SETUP:
        return 0.0, 132.0
    block, line = divmod(turn - 1, 3)
    return 44.5 * block, 143.4 + 9.4 * line


def _digit_boxes(x: float, y: float, count: int) -> tuple[Box, ...]:
    """Return a row of boxes, each for one digit, whose top left corner is at `x`, `y`."""
    return tuple(
        Box(round(x + 8 * place, 2), round(y, 2), width=7.6, height=8.4) for place in range(count)
    )


def _fields() -> dict[str, tuple[Box, ...]]:
    fields: dict[str, tuple[Box, ...]] = {}
    fields["name"] = (Box(x=75, y=0.5, width=42, height=8.5),)

    # A cell has room for its drawing on the left, and for its turn number at the bottom right.
    for cell_name, cell in zip(CELL_NAMES, CELL_BOXES, strict=True):
        drawing_box = Box(cell.x + 0.5, cell.y + 2.25, width=13.2, height=14.5)
        turn_box = Box(cell.x + 13.8, cell.y + 11, width=6.2, height=8)
        fields[f"symbol.{cell_name}"] = (drawing_box,)
        fields[f"turn.{cell_name}"] = (turn_box,)

    for turn in TURNS:
        x, y = turn_origin(turn)
        first_die, second_die = _digit_boxes(x + 6.5, y, count=2)
        fields[f"die.{turn}.1"] = (first_die,)
        fields[f"die.{turn}.2"] = (second_die,)
        if turn != SETUP:
            fields[f"score.{turn}"] = _digit_boxes(x + 25.2, y, count=2)

    for place, project in enumerate(BASIC):
        tick_box = Box(x=87.3 + 18.5 * place, y=133, width=5.5, height=5.5)
        fields[f"bonus.{project.word}"] = (tick_box,)

    fields["squares"] = _digit_boxes(69.7, 172.6, count=2)
    fields["total"] = _digit_boxes(106.2, 172.6, count=3)
    return fields


# The boxes of everything that a player fills in, by name. `pages.layout_json` publishes these names
# for other programs. Examples are "symbol.B4", "turn.B4", "die.3.1" and "score.3".
FIELDS = _fields()
# The box for each cell's turn number.
TURN_BOXES = tuple(FIELDS[f"turn.{name}"][0] for name in CELL_NAMES)


def _number_boxes() -> dict[Mark, tuple[Box, ...]]:
    boxes = {}
    for turn in TURNS:
        boxes[Mark(Field.ROLL, turn)] = FIELDS[f"die.{turn}.1"] + FIELDS[f"die.{turn}.2"]
    for turn in TURNS[1:]:
        boxes[Mark(Field.SCORE, turn)] = FIELDS[f"score.{turn}"]
    boxes[Mark(Field.SQUARES)] = FIELDS["squares"]
    boxes[Mark(Field.TOTAL)] = FIELDS["total"]
    return boxes


# The boxes of each number in the table below the village, from left to right. The two dice of a
# roll count as one number with two boxes.
NUMBER_BOXES = _number_boxes()
# The same boxes in one flat list.
TABLE_BOXES = tuple(box for boxes in NUMBER_BOXES.values() for box in boxes)
