"""What all the layouts of our printed sheet have in common, and what a layout may choose.

All lengths are in *sheet millimetres*, measured from the sheet's top left corner. When two sheets
share a page, a sheet millimetre is one millimetre on the paper. A sheet that has a page to itself
is printed larger, so there a sheet millimetre is longer.

A *layout* is one design of the sheet. Every layout has the same size, and has the village's cells
at the same places. The scanner can therefore read the cells of all the layouts with the same neural
networks. The layouts themselves are in `printed_layouts.py`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from village.game.board import CELLS, COLUMNS, ROWS
from village.game.marks import Field, Mark
from village.game.rules import TURNS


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
        left, top, right, bottom = self.x, self.y, self.right, self.bottom
        return [(left, top), (right, top), (right, bottom), (left, bottom)]

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def inset(self, rim: float) -> Box:
        """Return this box with `rim` taken off each of its sides. A negative `rim` enlarges it."""
        return Box(self.x + rim, self.y + rim, self.width - 2 * rim, self.height - 2 * rim)


def around(boxes: tuple[Box, ...]) -> Box:
    """Return the box around some boxes that stand in a row, from left to right."""
    return boxes[0]._replace(width=boxes[-1].right - boxes[0].x)


class Marker(NamedTuple):
    """An ArUco marker, which is one of the black squares by which the scanner finds the sheet."""

    box: Box
    # The 4 × 4 small squares inside the marker's black border, as one string for each row. A black
    # square is "#", and a white square is ".".
    rows: tuple[str, ...]


# Every marker is a square with this side.
MARKER_SIDE = 9.0
# The whole sheet.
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


# The box of each cell, row by row from the top left. The next two tuples have the same order.
CELL_BOXES = tuple(_cell_box(cell) for cell in CELLS)
# A cell has room for its drawing on the left.
DRAWING_BOXES = tuple(Box(x + 0.5, y + 2.25, width=13.2, height=14.5) for x, y, _, _ in CELL_BOXES)
# A cell has a small box for its turn number at the bottom right.
TURN_BOXES = tuple(Box(x + 13.8, y + 11, width=6.2, height=8) for x, y, _, _ in CELL_BOXES)


@dataclass(frozen=True)
class Layout:
    """One design of our sheet. The markers in a photo tell the scanner which layout it shows."""

    # Saved readings store this number. Two layouts are equal if they have the same version.
    version: int
    markers: tuple[Marker, ...] = field(compare=False, repr=False)
    # A field is something that a player fills in outside the village. It has a name, and one box or
    # several. For example, "die.3.1" is the first die of turn 3, and "score.3" has a box for each
    # digit of that turn's score. `pages.py` publishes these names in the layout file.
    fields: Mapping[str, tuple[Box, ...]] = field(compare=False, repr=False)
    # A sheet that is printed for a named player has that name as a code in this box. The code is
    # described in `name_code.py`. This is `None` if the layout has no room for a code.
    name_code: Box | None = field(compare=False, repr=False)

    @property
    def name_box(self) -> Box:
        return self.fields["name"][0]

    @cached_property
    def number_boxes(self) -> dict[Mark, tuple[Box, ...]]:
        """The boxes of each number that a player writes below the village, from left to right.

        The numbers are the rolls, the turns' scores, the points for squares, and the total. The two
        dice of a roll count as one number with two boxes.
        """
        boxes = {}
        for turn in TURNS:
            first_die = self.fields[f"die.{turn}.1"]
            second_die = self.fields[f"die.{turn}.2"]
            boxes[Mark(Field.ROLL, turn)] = first_die + second_die
        for turn in TURNS[1:]:
            boxes[Mark(Field.SCORE, turn)] = self.fields[f"score.{turn}"]
        boxes[Mark(Field.SQUARES)] = self.fields["squares"]
        boxes[Mark(Field.TOTAL)] = self.fields["total"]
        return boxes

    @cached_property
    def digit_boxes(self) -> tuple[Box, ...]:
        """All the boxes of `number_boxes`, in one flat tuple."""
        return tuple(box for boxes in self.number_boxes.values() for box in boxes)
