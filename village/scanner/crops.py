"""Cutting marks out of a flattened sheet, the same way for training and for reading."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from village.scanner.arrays import Array
from village.sheet.layout import CELL_BOXES, DIGIT_BOXES, SHEET, Box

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
