"""Reading a village that is drawn in small signs, on a grid that has no printed points.

The `cells` network has learnt to look past a small figure in the middle of a cell, because many
boards print their points there. If a sheet shows that it has no points, then such a figure is the
player's sign. We move the sign to where a drawing would be on our own sheet, and add our sheet's
lines, so that the network sees the sign.
"""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import POINTS
from village.scanner.recognise import crops, networks
from village.scanner.recognise.presence import INSIDE, CellInk
from village.sheet.layout import CELL_BOXES, TURN_BOXES, Box

# The signs are moved left by this much. It is exactly one column of the maps in which the `cells`
# network says where the turn number is, so we can undo the move by shifting those maps one column.
SHIFT_PX = crops.CELL_PX // networks.MAP_SIDE
# In a stack of cell crops, small signs keep to this part of each crop.
MIDDLE = np.s_[:, 13:51, 17:50]
# The signs are small if the middles hold more than this share of all the ink inside the cells.
MIDDLE_SHARE = 0.9
# A cell is clean if it has no more than this share of the strength of the sheet's marks.
CLEAN_SHARE = 0.2
# The turn boxes of our own sheet have about this level of ink, out of 255.
TURN_BOX_INK_LEVEL = 90
# The grid of our own sheet has about this level of ink, out of 255.
GRID_INK_LEVEL = 200


def are_small_signs(cell_crops: Array, ink: CellInk) -> bool:
    """Return whether the grid has no printed points, and the marks keep to the cells' middles.

    One clean cell among the cells that score is enough to show that no points are printed.
    """
    strengths = ink.beyond_lines.strength
    # We take the weakest of the strongest third of the cells for a typical mark.
    mark_strength = np.sort(strengths)[-len(strengths) // 3]
    cleanest_scoring_cell = strengths[np.array(POINTS) > 0].min()
    if cleanest_scoring_cell > CLEAN_SHARE * mark_strength:
        return False
    is_inked = cell_crops > mark_strength / 2
    return bool(is_inked[MIDDLE].sum() > MIDDLE_SHARE * is_inked[INSIDE].sum())


def see_as_on_our_sheet(cell_crops: Array) -> networks.Cells:
    """Return what the `cells` network sees once the signs have been moved onto our own sheet."""
    signs = np.zeros_like(cell_crops)
    signs[INSIDE] = cell_crops[INSIDE]
    moved_signs = np.roll(signs, -SHIFT_PX, axis=2)
    cells = networks.see_cells(np.maximum(moved_signs, _our_empty_cells()))
    return cells._replace(
        number_odds=np.roll(cells.number_odds, 1, axis=2),
        number_heights=np.roll(cells.number_heights, 1, axis=2),
    )


@cache
def _our_empty_cells() -> Array:
    """Return the cell crops of a sheet that has only our grid and our turn boxes."""
    ink = np.zeros(crops.FLAT_SIZE[::-1], np.uint8)
    cv2.polylines(ink, _outlines_px(TURN_BOXES), True, TURN_BOX_INK_LEVEL, 1)
    cv2.polylines(ink, _outlines_px(CELL_BOXES), True, GRID_INK_LEVEL, 2)
    return crops.cell_crops(ink)


def _outlines_px(boxes: tuple[Box, ...]) -> list[Array]:
    return [np.rint(crops.to_flat(box.corners)).astype(np.int32) for box in boxes]
