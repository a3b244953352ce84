"""Cutting marks out of a flattened sheet. Training and reading both use these same crops.

A *window* is the box on the sheet that is cut out. A *crop* is that box's ink, resized for a
network. Every crop is uint8.
"""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from village.array_type import Array
from village.scanner.coordinates import percentile
from village.sheet.layout import CELL_BOXES, GRID, SHEET, Box, Layout, around

# A sheet is flattened at this resolution, which is enough to keep the line of a ballpoint.
FLAT_PX_PER_MM = 5
# A flattened sheet has a border of this width, to keep marks that cross the sheet's edge.
BORDER_MM = 4
# This is the width and the height of a flattened sheet with its border, in pixels.
FLAT_SIZE = (
    int(SHEET.width + 2 * BORDER_MM) * FLAT_PX_PER_MM,
    int(SHEET.height + 2 * BORDER_MM) * FLAT_PX_PER_MM,
)
# On a flattened sheet, a dark patch wider than this is taken for a shadow. A drawing that is
# coloured in must be narrower.
REACH_MM = 17
REACH_PX = REACH_MM * FLAT_PX_PER_MM

# The `cells` network takes crops with this side.
CELL_PX = 64
# The `numbers` network takes crops of this height.
FIGURE_PX = 40
# The `upright` network takes crops with this side.
UPRIGHT_PX = 56
# The `objects` network takes the whole sheet at this width and height, in pixels.
OBJECT_PICTURE_SIZE = (136, 204)
# In the picture for the `objects` network, paper is scaled to this level out of 255. It is grey so
# that a die that is whiter than the paper can still look lighter.
OBJECT_PAPER_LEVEL = 160

# The window of a turn number is a square whose side is this many times the number's height.
TURN_WINDOW_HEIGHTS = 1.9
# However small a turn number seems, its window has at least this side.
MIN_TURN_WINDOW_MM = 7.0
# However large a turn number seems, its window has at most this side.
MAX_TURN_WINDOW_MM = 12.0


def _square_around(x: float, y: float, side: float) -> Box:
    return Box(x - side / 2, y - side / 2, side, side)


def number_window(boxes: tuple[Box, ...]) -> Box:
    """Return the window of a number that has these boxes."""
    x, y, width, _ = around(boxes)
    return Box(x - 3.2, y - 1.3, width + 6.4, 11)


# Each window is a little larger than its cell or its boxes, because marks often cross the lines.
UPRIGHT_WINDOWS = tuple(Box(cell.x - 1.5, cell.y - 1.4, 23, 21.8) for cell in CELL_BOXES)
CELL_WINDOWS = tuple(_square_around(cell.x + 9.5, cell.y + 9.5, 23) for cell in CELL_BOXES)


def to_flat(points_mm: ArrayLike) -> Array:
    """Return where points of the sheet lie on a flattened sheet, in pixels."""
    return (np.asarray(points_mm, np.float64) + BORDER_MM) * FLAT_PX_PER_MM - 0.5


def _edge_px(edge_mm: float) -> int:
    return max(0, round((edge_mm + BORDER_MM) * FLAT_PX_PER_MM))


def cut(flat: Array, box_mm: Box) -> Array:
    """Return the part of a flattened sheet inside a box. The result is a view, and not a copy."""
    x, y, width, height = box_mm
    rows = slice(_edge_px(y), _edge_px(y + height))
    columns = slice(_edge_px(x), _edge_px(x + width))
    return flat[rows, columns]


def _resized(image: Array, size: tuple[int, int]) -> Array:
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _crops(ink: Array, windows_mm: Iterable[Box], size: tuple[int, int]) -> Array:
    return np.stack([_resized(cut(ink, window), size) for window in windows_mm])


def cell_crops(ink: Array) -> Array:
    """Return the (cells, CELL_PX, CELL_PX) crops for the `cells` network."""
    return _crops(ink, CELL_WINDOWS, (CELL_PX, CELL_PX))


def upright_crops(ink: Array) -> Array:
    """Return the (cells, UPRIGHT_PX, UPRIGHT_PX) crops for the `upright` network.

    Each crop is centred on its cell, so flipping a crop is the same as flipping the cell.
    """
    return _crops(ink, UPRIGHT_WINDOWS, (UPRIGHT_PX, UPRIGHT_PX))


def number_crops(ink: Array, layout: Layout) -> Array:
    """Return a (FIGURE_PX, 2 * FIGURE_PX) crop of each of the layout's numbers, in their order."""
    windows = [number_window(boxes) for boxes in layout.number_boxes.values()]
    return _crops(ink, windows, (2 * FIGURE_PX, FIGURE_PX))


def object_picture(flat: Array) -> Array:
    """Return the (3, height, width) picture of a flattened sheet for the `objects` network.

    The picture is in colour, has about one pixel to a millimetre, and has its paper made grey.
    """
    # This is `flat[1::2, 1::2]`, which NumPy would copy a byte at a time.
    half_size = flat[1::2].take(np.arange(1, flat.shape[1], 2), axis=1)
    small = _resized(half_size, OBJECT_PICTURE_SIZE)
    grid_pixels = cut(flat, GRID)[::16, ::16].reshape(-1, 3)
    paper_colour = percentile(grid_pixels, 50, axis=0) + 1
    balanced = np.minimum(small * (OBJECT_PAPER_LEVEL / paper_colour), 255)
    return np.asarray(balanced.astype(np.uint8).transpose(2, 0, 1))


def turn_crop(ink: Array, centre_mm: ArrayLike, height_mm: float) -> Array:
    """Return a (FIGURE_PX, FIGURE_PX) crop around a figure that may be anywhere on the sheet."""
    wanted_side_mm = TURN_WINDOW_HEIGHTS * height_mm
    side_mm = min(max(wanted_side_mm, MIN_TURN_WINDOW_MM), MAX_TURN_WINDOW_MM)
    side_px = round(side_mm * FLAT_PX_PER_MM)
    corner_px = np.rint(to_flat(centre_mm) - (side_px - 1) / 2)
    last_corner_px = np.array(FLAT_SIZE) - side_px
    left, top = np.clip(corner_px, 0, last_corner_px).astype(int)
    window = ink[top : top + side_px, left : left + side_px]
    return _resized(window, (FIGURE_PX, FIGURE_PX))
