"""What all the layouts of our printed sheet have in common, and what a layout may choose.

All lengths are in *sheet millimetres*, measured from the sheet's top left corner. When two sheets
share a page, a sheet millimetre is one millimetre on the paper. A sheet that has a page to itself
is printed larger, so there a sheet millimetre is longer.

Every layout has the same size, and has the same village at the same place. The networks that read
a cell therefore serve all the layouts. The layouts themselves are in `printed_layouts.py`.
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
        """Return this box with `rim` taken off each of its sides."""
        return Box(self.x + rim, self.y + rim, self.width - 2 * rim, self.height - 2 * rim)


def around(boxes: tuple[Box, ...]) -> Box:
    """Return the box around some boxes that stand in a row, from left to right."""
    return boxes[0]._replace(width=boxes[-1].right - boxes[0].x)


class Marker(NamedTuple):
    """An ArUco marker, which is one of the black squares by which the scanner finds the sheet."""

    box: Box
    # The 4 × 4 small squares inside the marker's black border, with "#" for a black square.
    rows: tuple[str, ...]


# Every marker is a square with this side.
MARKER_SIDE = 9.0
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
    # The boxes of everything that a player fills in outside the village, by the names that the
    # layout file gives them. Examples are "name", "die.3.1" and "score.3".
    fields: Mapping[str, tuple[Box, ...]] = field(compare=False, repr=False)
    # Where a sheet that is printed for a named player has the code of that name. This is `None`
    # if the layout has no such code.
    name_code: Box | None = field(compare=False, repr=False)

    @property
    def name_box(self) -> Box:
        return self.fields["name"][0]

    @cached_property
    def number_boxes(self) -> dict[Mark, tuple[Box, ...]]:
        """The boxes of each number below the village, from left to right.

        The two dice of a roll count as one number with two boxes.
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
        """The boxes of all those numbers, in one flat list."""
        return tuple(box for boxes in self.number_boxes.values() for box in boxes)
