"""A board's printed sums, through the optional `tesseract` program."""

from __future__ import annotations

import re

import numpy as np

from village.array_type import Array
from village.game.board import ROW_SUMS
from village.scanner.coordinates import resample
from village.scanner.locate.warp import Warp
from village.scanner.recognise.ink import ink_of
from village.sheet.layout import CELL_HEIGHT, CELL_WIDTH, GRID

TIMEOUT_S = 20
# Starting the program takes longer than all the rest, so a margin with less ink than this, beside the grid's own line,
# is not read.
INKED, MIN_INKED_SHARE, GRID_LINE_PX = 90, 0.004, 14


def sums_beside(image: Array, warp: Warp) -> int:
    """How many rows have their dice sums legibly to their left. 0 without `tesseract`."""
    x_mm, y_mm = (
        np.arange(GRID.x - 1.2 * CELL_WIDTH, GRID.x, 1 / 7),
        np.arange(0, CELL_HEIGHT * len(ROW_SUMS), 1 / 7),
    )
    strip = resample(
        image,
        warp(np.stack(np.meshgrid(x_mm[4::8], GRID.y + y_mm[4::8]), -1)),
        (len(x_mm), len(y_mm)),
    )
    ink = ink_of(strip, 41)
    if (ink[:, :-GRID_LINE_PX] > INKED).mean() < MIN_INKED_SHARE:
        return 0
    try:
        import pytesseract

        words = pytesseract.image_to_data(
            255 - ink, config="--psm 11", output_type=pytesseract.Output.DICT, timeout=TIMEOUT_S
        )
    except (ImportError, OSError, RuntimeError):
        return 0
    digits = [""] * len(ROW_SUMS)
    for text, top, height in zip(words["text"], words["top"], words["height"], strict=True):
        digits[min(len(digits) - 1, (top + height // 2) * len(digits) // len(y_mm))] += re.sub(
            r"\D", "", text
        )
    return sum(
        "".join(map(str, sums)) in read
        for sums, read in zip(ROW_SUMS.values(), digits, strict=True)
    )
