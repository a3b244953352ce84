"""Cutting marks out of a flattened sheet, the same way for training and for reading."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from village.array_type import Array
from village.scanner.coordinates import percentile
from village.sheet.layout import CELL_BOXES, GRID, NUMBER_BOXES, SHEET, Box

# A flattened sheet: 5 pixels a millimetre keep a ballpoint's line, and a border keeps what crosses the edge.
FLAT_PX_PER_MM = 5
BORDER_MM = 4
FLAT_SIZE = (
    int(SHEET.width + 2 * BORDER_MM) * FLAT_PX_PER_MM,
    int(SHEET.height + 2 * BORDER_MM) * FLAT_PX_PER_MM,
)
# Wider than a drawing that is coloured in, which must not pass for a shadow.
REACH_PX = 17 * FLAT_PX_PER_MM

# The sides of the crops that the networks take.
CELL_PX, FIGURE_PX, UPRIGHT_PX = 64, 40, 56
# The picture in which objects are sought, and the level of its paper, which leaves room for a die to be whiter.
OBJECT_PICTURE_SIZE, OBJECT_PAPER = (136, 204), 160


def _around(x: float, y: float, side: float) -> Box:
    return Box(x - side / 2, y - side / 2, side, side)


# Each window takes in a little of the neighbours, because marks cross their lines.
UPRIGHT_WINDOWS = tuple(Box(cell.x - 1.5, cell.y - 1.4, 23, 21.8) for cell in CELL_BOXES)
CELL_WINDOWS = tuple(_around(cell.x + 9.5, cell.y + 9.5, 23) for cell in CELL_BOXES)
NUMBER_WINDOWS = tuple(
    Box(first.x - 3.2, first.y - 1.3, last.x + last.width - first.x + 6.4, 11)
    for first, *_, last in NUMBER_BOXES.values()
)
# A turn number's window is this many times its height, within these sides.
TURN_WINDOW_HEIGHTS, TURN_WINDOW_MM = 1.9, (7.0, 12.0)


def to_flat(points_mm: ArrayLike) -> Array:
    return (np.asarray(points_mm, np.float64) + BORDER_MM) * FLAT_PX_PER_MM - 0.5


def cut(flat: Array, box_mm: Box) -> Array:
    """The part of a flattened sheet inside a box."""
    edges_mm = (box_mm.x, box_mm.y, box_mm.x + box_mm.width, box_mm.y + box_mm.height)
    left, top, right, bottom = (
        max(0, round((edge + BORDER_MM) * FLAT_PX_PER_MM)) for edge in edges_mm
    )
    return flat[top:bottom, left:right]


def _squares(ink: Array, windows_mm: Iterable[Box], side: int) -> Array:
    """(windows, side, side) uint8."""
    return np.stack(
        [
            cv2.resize(cut(ink, box), (side, side), interpolation=cv2.INTER_AREA)
            for box in windows_mm
        ]
    )


def cell_crops(ink: Array) -> Array:
    """(cells, CELL_PX, CELL_PX) uint8."""
    return _squares(ink, CELL_WINDOWS, CELL_PX)


def upright_crops(ink: Array) -> Array:
    """(cells, UPRIGHT_PX, UPRIGHT_PX) uint8, each centred on its cell so that it can be flipped."""
    return _squares(ink, UPRIGHT_WINDOWS, UPRIGHT_PX)


def number_crops(ink: Array) -> Array:
    """(numbers, FIGURE_PX, 2 * FIGURE_PX) uint8, in the order of `NUMBER_BOXES`."""
    size = (2 * FIGURE_PX, FIGURE_PX)
    return np.stack(
        [cv2.resize(cut(ink, box), size, interpolation=cv2.INTER_AREA) for box in NUMBER_WINDOWS]
    )


def object_picture(flat: Array) -> Array:
    """(3, height, width) uint8: a flattened sheet in colour, at about a pixel a millimetre, with its paper grey."""
    small = cv2.resize(flat[1::2, 1::2], OBJECT_PICTURE_SIZE, interpolation=cv2.INTER_AREA)
    paper = percentile(cut(flat, GRID)[::16, ::16].reshape(-1, 3), 50, axis=0) + 1
    return np.asarray(
        np.minimum(small * (OBJECT_PAPER / paper), 255).astype(np.uint8).transpose(2, 0, 1)
    )


def turn_crop(ink: Array, centre_mm: ArrayLike, height_mm: float) -> Array:
    """(FIGURE_PX, FIGURE_PX) uint8, around a figure that may be anywhere on the sheet."""
    side_px = round(
        min(max(TURN_WINDOW_HEIGHTS * height_mm, TURN_WINDOW_MM[0]), TURN_WINDOW_MM[1])
        * FLAT_PX_PER_MM
    )
    corner = np.clip(
        np.rint(to_flat(centre_mm) - (side_px - 1) / 2), 0, np.array(FLAT_SIZE) - side_px
    )
    left, top = corner.astype(int)
    patch = ink[top : top + side_px, left : left + side_px]
    return cv2.resize(patch, (FIGURE_PX, FIGURE_PX), interpolation=cv2.INTER_AREA)
