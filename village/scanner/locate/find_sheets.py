"""Finding the villages in a photo: by their markers if they have any, or else by their grids."""

from __future__ import annotations

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.locate.align import align
from village.scanner.locate.grid_lattice import find_grids
from village.scanner.locate.grid_orientation import village_in_grid
from village.scanner.locate.located_village import Located
from village.scanner.locate.markers import find_marked_sheets, points_of

# A grid is sought with the photo's longer side resized to each of these lengths, the most useful
# length first. Between them, they find any grid whose cells are from 1/70 to 1/5 of that side.
GRID_SEARCH_PX = (720, 1100, 440, 1600)


def by_markers(image: Array) -> tuple[list[Located], int]:
    """Return our own sheets in a photo, and the number of markers that led to no sheet."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    groups, stray_markers = find_marked_sheets(grey)
    sheets: list[Located] = []
    for group in sorted(groups, key=len, reverse=True):
        layout = group[0].layout
        warp = align(grey, layout, *points_of(group))
        if warp is None:
            stray_markers += len(group)
            continue
        located = Located.our_sheet(warp, layout)
        if not _is_inside_any(located.middle_px, sheets):
            sheets.append(located)
    return sheets, stray_markers


def by_grid(image: Array, long_side_px: int, known: list[Located]) -> tuple[list[Located], bool]:
    """Look for grids with the photo's longer side resized to `long_side_px`.

    Return the villages that are not already `known`, and whether there is also a grid in which no
    village fits, such as a much larger grid.
    """
    villages = []
    has_larger_grid = False
    for positions in find_grids(image, long_side_px):
        if not positions:
            has_larger_grid = True
            continue
        middle_px = np.mean(list(positions[0].values()), axis=0)
        if not _is_inside_any(middle_px, known):
            villages.append(village_in_grid(image, positions))
    return villages, has_larger_grid


def _is_inside_any(point_px: Array, villages: list[Located]) -> bool:
    return any(village.contains(point_px) for village in villages)
