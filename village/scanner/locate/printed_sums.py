"""Reading the dice sums that are printed beside a board, to tell which way up the board is.

This needs the optional `tesseract` program.
"""

from __future__ import annotations

import re

import numpy as np

from village.array_type import Array
from village.game.board import ROW_SUMS
from village.scanner.coordinates import mesh_of, resample
from village.scanner.locate.warp import Warp
from village.scanner.printed_text import scattered_words
from village.scanner.recognise.ink import ink_of
from village.sheet.layout import CELL_HEIGHT, CELL_WIDTH, GRID

# The margin is flattened at this resolution for tesseract.
MARGIN_PX_PER_MM = 7
# The sums are sought this far to the left of the grid.
MARGIN_WIDTH_MM = 1.2 * CELL_WIDTH
# A pixel counts as inked if its ink is above this level, out of 255.
INKED_LEVEL = 90
# A margin with a smaller share of inked pixels than this is not read, because starting tesseract
# takes longer than all the rest of the scan.
MIN_INKED_SHARE = 0.004
# The grid's own line lies within this distance of the margin's right edge, and is not counted.
GRID_LINE_PX = 14


def sums_beside(image: Array, warp: Warp) -> int:
    """Return the number of rows for which tesseract reads the right dice sums in the left margin.

    The result is 0 if tesseract cannot be used.
    """
    ink = _left_margin_ink(image, warp)
    inked_share = (ink[:, :-GRID_LINE_PX] > INKED_LEVEL).mean()
    if inked_share < MIN_INKED_SHARE:
        return 0
    legible_rows = 0
    for sums, digits in zip(ROW_SUMS.values(), _digits_by_row(ink), strict=True):
        # For example, the digits "34" must be read beside row A.
        expected = "".join(map(str, sums))
        if expected in digits:
            legible_rows += 1
    return legible_rows


def _left_margin_ink(image: Array, warp: Warp) -> Array:
    pixel_mm = 1 / MARGIN_PX_PER_MM
    xs_mm = np.arange(GRID.x - MARGIN_WIDTH_MM, GRID.x, pixel_mm)
    ys_mm = GRID.y + np.arange(0, CELL_HEIGHT * len(ROW_SUMS), pixel_mm)
    # The mesh has a point in the middle of each tile of 8 × 8 pixels.
    mesh_px = warp(mesh_of(xs_mm[4::8], ys_mm[4::8]))
    margin = resample(image, mesh_px, (len(xs_mm), len(ys_mm)))
    return ink_of(margin, reach_px=41)


def _digits_by_row(ink: Array) -> list[str]:
    """Return the digits that tesseract reads beside each row. They are empty if tesseract fails."""
    rows = len(ROW_SUMS)
    digits = [""] * rows
    for text, middle_px in scattered_words(ink):
        row = min(rows - 1, middle_px * rows // len(ink))
        digits[row] += re.sub(r"\D", "", text)
    return digits
