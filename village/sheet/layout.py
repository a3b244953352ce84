"""Where everything is on sheet layout 1.

Lengths are sheet millimetres from the sheet's top left: true size at two sheets to a page, scaled up at one.
Printed sheets must stay readable for ever, so these numbers never change. A new layout takes new markers.
"""

from __future__ import annotations

from typing import NamedTuple

from village.game.board import BASIC, CELL_NAMES, CELLS, COLUMNS, ROWS
from village.game.marks import Field, Mark
from village.game.rules import TURNS


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def corners(self) -> list[tuple[float, float]]:
        """Clockwise from the top left."""
        right, bottom = self.x + self.width, self.y + self.height
        return [(self.x, self.y), (right, self.y), (right, bottom), (self.x, bottom)]

    def inset(self, rim: float) -> Box:
        return Box(self.x + rim, self.y + rim, self.width - 2 * rim, self.height - 2 * rim)


class Marker(NamedTuple):
    """An ArUco marker: `rows` are its 4 × 4 inner modules, `#` for black, inside a black border."""

    box: Box
    rows: tuple[str, ...]


SHEET = Box(0, 0, 130, 196)
CELL_WIDTH, CELL_HEIGHT = 20.0, 19.0
GRID = Box(7, 21, COLUMNS * CELL_WIDTH, ROWS * CELL_HEIGHT)
CELL_BOXES = tuple(
    Box(
        GRID.x + cell % COLUMNS * CELL_WIDTH,
        GRID.y + cell // COLUMNS * CELL_HEIGHT,
        CELL_WIDTH,
        CELL_HEIGHT,
    )
    for cell in CELLS
)

# Ids 0, 1, 2, 4, 6 and 7 of ArUco's 4X4_50. However turned or mirrored, any two differ in four modules or more.
MARKERS = tuple(
    Marker(Box(x, y, 9, 9), tuple(rows.split()))
    for x, y, rows in (
        (0, 0, ".#.. #.#. ##.. ##.#"),
        (121, 0, "#### .... .##. .#.#"),
        (0, 119.5, "##.. ##.. ##.# ..#."),
        (121, 119.5, "#.#. #.## .##. ...#"),
        (0, 187, ".##. ...# ##.# ...#"),
        (121, 187, "..## #.## .... ##.#"),
    )
)


def turn_origin(turn: int) -> tuple[float, float]:
    """The top left of a turn's line: the setup on top, then three blocks that each end in a bonus turn."""
    if turn == 0:
        return 0.0, 132.0
    block, line = divmod(turn - 1, 3)
    return 44.5 * block, 143.4 + 9.4 * line


def _digits(x: float, y: float, count: int) -> tuple[Box, ...]:
    return tuple(Box(round(x + 8 * place, 2), round(y, 2), 7.6, 8.4) for place in range(count))


def _fields() -> dict[str, tuple[Box, ...]]:
    fields: dict[str, tuple[Box, ...]] = {"name": (Box(75, 0.5, 42, 8.5),)}
    for name, cell in zip(CELL_NAMES, CELL_BOXES, strict=True):
        fields[f"symbol.{name}"] = (Box(cell.x + 0.5, cell.y + 2.25, 13.2, 14.5),)
        fields[f"turn.{name}"] = (Box(cell.x + 13.8, cell.y + 11, 6.2, 8),)
    for turn in TURNS:
        x, y = turn_origin(turn)
        for die, box in enumerate(_digits(x + 6.5, y, 2), 1):
            fields[f"die.{turn}.{die}"] = (box,)
        if turn:
            fields[f"score.{turn}"] = _digits(x + 25.2, y, 2)
    for place, project in enumerate(BASIC):
        fields[f"bonus.{project.word}"] = (Box(87.3 + 18.5 * place, 133, 5.5, 5.5),)
    fields["squares"] = _digits(69.7, 172.6, 2)
    fields["total"] = _digits(106.2, 172.6, 3)
    return fields


FIELDS = _fields()
TURN_BOXES = tuple(FIELDS[f"turn.{name}"][0] for name in CELL_NAMES)
# The boxes of each number below the village, left to right. A roll is a number of two figures.
NUMBER_BOXES = {
    **{Mark(Field.ROLL, turn): FIELDS[f"die.{turn}.1"] + FIELDS[f"die.{turn}.2"] for turn in TURNS},
    **{Mark(Field.SCORE, turn): FIELDS[f"score.{turn}"] for turn in TURNS[1:]},
    Mark(Field.SQUARES): FIELDS["squares"],
    Mark(Field.TOTAL): FIELDS["total"],
}
TABLE_BOXES = tuple(box for boxes in NUMBER_BOXES.values() for box in boxes)
