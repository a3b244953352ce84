"""Cutting marks out of a flattened sheet, the same way for training and for reading."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from village.scanner.arrays import Array
from village.scoring.rules import TURNS
from village.sheet.layout import CELL_BOXES, DIGIT_BOXES, FIELDS, SHEET, Box

# A flattened sheet: 5 pixels a millimetre keep a ballpoint's line, and a border keeps what crosses the edge.
FLAT_PX_PER_MM = 5
BORDER_MM = 4
FLAT_SIZE = (int(SHEET.width + 2 * BORDER_MM) * FLAT_PX_PER_MM, int(SHEET.height + 2 * BORDER_MM) * FLAT_PX_PER_MM)
# Wider than a drawing that is coloured in, which must not pass for a shadow.
REACH_PX = 17 * FLAT_PX_PER_MM

DRAWING_PX, DIGIT_PX = 56, 32


def _around(x: float, y: float, side: float) -> Box:
    return Box(x - side / 2, y - side / 2, side, side)


# Each window takes in a little of the neighbours, because marks cross their lines.
OWN_DRAWING_WINDOWS = tuple(_around(cell.x + 8.4, cell.y + 9.5, 22) for cell in CELL_BOXES)
BOARD_DRAWING_WINDOWS = tuple(Box(cell.x - 1.5, cell.y - 1.4, 23, 21.8) for cell in CELL_BOXES)
DIGIT_WINDOWS = tuple(_around(*box.centre, 11) for _, box in DIGIT_BOXES)


def to_flat(points_mm: ArrayLike) -> Array:
    return (np.asarray(points_mm, np.float64) + BORDER_MM) * FLAT_PX_PER_MM - 0.5


def cut(flat: Array, box_mm: Box) -> Array:
    """The part of a flattened sheet inside a box."""
    (left, top), _, (right, bottom), _ = np.maximum(0, np.rint(to_flat(np.array(box_mm.corners)) + 0.5)).astype(int)
    return flat[top:bottom, left:right]


def crops(ink: Array, windows_mm: Iterable[Box], side: int) -> Array:
    """(windows, side, side) uint8."""
    return np.stack([cv2.resize(cut(ink, box), (side, side), interpolation=cv2.INTER_AREA) for box in windows_mm])


CELL_PX, FIGURE_PX = 64, 40
CELL_WINDOWS = tuple(_around(cell.x + 9.5, cell.y + 9.5, 23) for cell in CELL_BOXES)
# The boxes of each number that is read as a whole, left to right. A roll is a number of two figures.
NUMBER_BOXES = {
    **{f"dice.{turn}": FIELDS[f"die.{turn}.1"] + FIELDS[f"die.{turn}.2"] for turn in TURNS},
    **{name: boxes for name, boxes in FIELDS.items() if name.startswith(("score", "squares", "total"))},
}
NUMBER_WINDOWS = tuple(
    Box(first.x - 3.2, first.y - 1.3, last.x + last.width - first.x + 6.4, 11)
    for first, *_, last in NUMBER_BOXES.values()
)
# A turn number's window is this many times its height, within these sides.
TURN_WINDOW_HEIGHTS, TURN_WINDOW_MM = 1.9, (7.0, 12.0)


def cell_crops(ink: Array) -> Array:
    """(cells, CELL_PX, CELL_PX) uint8."""
    return crops(ink, CELL_WINDOWS, CELL_PX)


def number_crops(ink: Array) -> Array:
    """(numbers, FIGURE_PX, 2 * FIGURE_PX) uint8, in the order of `NUMBER_BOXES`."""
    size = (2 * FIGURE_PX, FIGURE_PX)
    return np.stack([cv2.resize(cut(ink, box), size, interpolation=cv2.INTER_AREA) for box in NUMBER_WINDOWS])


def turn_crop(ink: Array, centre_mm: ArrayLike, height_mm: float) -> Array:
    """(FIGURE_PX, FIGURE_PX) uint8, around a figure that may be anywhere on the sheet."""
    side_px = round(min(max(TURN_WINDOW_HEIGHTS * height_mm, TURN_WINDOW_MM[0]), TURN_WINDOW_MM[1]) * FLAT_PX_PER_MM)
    corner = np.clip(np.rint(to_flat(centre_mm) - (side_px - 1) / 2), 0, np.array(FLAT_SIZE) - side_px)
    left, top = corner.astype(int)
    patch = ink[top : top + side_px, left : left + side_px]
    return cv2.resize(patch, (FIGURE_PX, FIGURE_PX), interpolation=cv2.INTER_AREA)
