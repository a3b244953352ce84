"""Seeing small signs on a grid that has no points.

The `cells` network has learnt to look past a small figure in the middle of a cell, since many boards have their points
there. Where the sheet shows that it has none, such marks are moved to where a drawing is on our own sheet.
"""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import POINTS
from village.scanner.recognise import crops, networks
from village.scanner.recognise.presence import INSIDE, CellInk
from village.sheet.layout import CELL_BOXES, TURN_BOXES

# One place of the map of turn numbers, so that the map can be moved back.
SHIFT_PX = crops.CELL_PX // networks.MAP_SIDE
# Marks are small and in the middle if this part of the crops holds this share of what is drawn in them.
MIDDLE, MIDDLE_SHARE = np.s_[:, 13:51, 17:50], 0.9
# A cell is clean if it has no more than this share of the strength of the sheet's marks.
CLEAN_SHARE = 0.2
# The ink of our sheet's turn boxes and of its grid, out of 255.
TURN_BOX_INK, GRID_INK = 90, 200


def are_small_signs(cell_crops: Array, ink: CellInk) -> bool:
    """Whether the marks keep to the middles of their cells, and a cell that scores is clean, with no points in it."""
    strength = ink.beyond_lines.strength
    of_marks = np.sort(strength)[-len(strength) // 3]
    if strength[np.array(POINTS) > 0].min() > CLEAN_SHARE * of_marks:
        return False
    inked = cell_crops > of_marks / 2
    return bool(inked[MIDDLE].sum() > MIDDLE_SHARE * inked[INSIDE].sum())


def see_as_on_our_sheet(cell_crops: Array) -> networks.Cells:
    marks = np.zeros_like(cell_crops)
    marks[INSIDE] = cell_crops[INSIDE]
    cells = networks.see_cells(np.maximum(np.roll(marks, -SHIFT_PX, axis=2), _our_empty_cells()))
    probabilities, heights = (
        np.roll(layer, 1, axis=2) for layer in (cells.number_odds, cells.number_heights)
    )
    return cells._replace(number_odds=probabilities, number_heights=heights)


@cache
def _our_empty_cells() -> Array:
    ink = np.zeros(crops.FLAT_SIZE[::-1], np.uint8)
    for boxes, level, thickness in ((TURN_BOXES, TURN_BOX_INK, 1), (CELL_BOXES, GRID_INK, 2)):
        outlines = [np.rint(crops.to_flat(box.corners)).astype(np.int32) for box in boxes]
        cv2.polylines(ink, outlines, True, level, thickness)
    return crops.cell_crops(ink)
