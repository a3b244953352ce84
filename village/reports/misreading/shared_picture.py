"""The picture of a sheet that goes into a misreading report.

We start from the flattened picture that the networks read, and copy only the parts that are needed
onto a white ground. Every box here is measured in millimetres on the sheet.
"""

from __future__ import annotations

from itertools import pairwise

import cv2
import numpy as np

from village.array_type import Array
from village.game.marks import Field
from village.reading.scan import Edges, Scan, View
from village.scanner.decode.jpeg import decoded
from village.scanner.locate.find_sheets import by_markers
from village.scanner.recognise.crops import BORDER_MM
from village.sheet.layout import GRID, SHEET, Box, Layout

# At this JPEG quality a sheet takes about 200 kB, and a faint pencil line survives.
JPEG_QUALITY = 90
# We keep a margin this wide around our sheet and around a grid, because handwriting strays over the
# lines. The networks look no further above the grid's top row than this.
STRAY_MM = 2
# We keep a margin this wide around each of the markers by which the scanner finds our sheet, in
# case the picture is a little askew.
MARKER_MARGIN_MM = 1
# We keep a margin around each number of a handwritten list. The margin's width is the number's
# height times this factor.
NUMBER_MARGIN_HEIGHTS = 0.5
# We also keep the paper between two neighbouring numbers of a list, since it may hold a number that
# we missed. The numbers of two successive turns are neighbours if their middles are at most this
# many times a number's height apart. For turns 3 and 5, the limit is twice as far.
MAX_NEIGHBOUR_STEP_HEIGHTS = 6
# The level of white, out of 255.
WHITE = 255

# A flattened picture shows this area. If it also shows handwritten lists, its area is `View.area`.
FLAT_AREA = SHEET.inset(-BORDER_MM)


def picture_of_scan(scan: Scan, view: View, keep_name: bool) -> bytes | None:
    """Return the JPEG to share of one view of a scan, or `None` if its picture has been lost."""
    flat = decoded(view.picture, 1) if view.picture else None
    if flat is None:
        return None
    kept = _parts_of_board(scan.layout, keep_name)
    if not view.area:
        return jpeg_without_metadata(_with_only(flat, FLAT_AREA, kept))
    # The views disagree on which numbers belong to the lists of dice and scores. The view that we
    # chose may be the wrong one, so we keep the numbers of every view.
    for other_view in scan.views:
        kept += _parts_of_lists(other_view)
    return jpeg_without_metadata(_with_only(flat, _box_around(view.area), kept))


def picture_by_markers(photo: Array, keep_name: bool) -> bytes | None:
    """Return the JPEG to share of a photo that was refused, for example because it is blurred.

    Returns `None` unless the photo shows the markers of exactly one of our sheets. Without markers,
    we cannot tell the sheet from its surroundings, and do not know where the player's name is.
    """
    sheets, _ = by_markers(photo)
    if len(sheets) != 1:
        return None
    (sheet,) = sheets
    kept = _parts_of_board(sheet.layout, keep_name)
    return jpeg_without_metadata(_with_only(sheet.warp.flatten(photo), FLAT_AREA, kept))


def jpeg_without_metadata(pixels: Array) -> bytes:
    _, jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return jpeg.tobytes()


def _parts_of_board(layout: Layout | None, keep_name: bool) -> list[Box]:
    """Return the boxes to keep of a board. `layout` is `None` if the board is not our own sheet."""
    grid = GRID.inset(-STRAY_MM)
    if not layout:
        # On another board, a name may be written anywhere around the grid.
        return [grid]
    sheet = SHEET.inset(-STRAY_MM)
    if keep_name:
        return [sheet]
    # In every layout, the player's name and the printed code that spells it are above the grid. We
    # leave out everything above the grid, since a handwritten name may run far out of its box. Only
    # the markers up there are kept, because the scanner needs them to find the sheet.
    from_grid_down = Box(sheet.x, grid.y, sheet.width, sheet.bottom - grid.y)
    markers = [marker.box.inset(-MARKER_MARGIN_MM) for marker in layout.markers]
    return [from_grid_down, *markers]


def _parts_of_lists(view: View) -> list[Box]:
    """Return a box around each number in the view's lists, and around each pair of neighbours."""
    parts = []
    for field in (Field.ROLL, Field.SCORE):
        marks = sorted(mark for mark in view.places if mark.field is field)
        for earlier, later in pairwise(marks):
            pair = (view.places[earlier], view.places[later])
            if _are_neighbours(*pair, turns_apart=later.at - earlier.at):
                parts.append(_with_margin(*pair))
    return parts + [_with_margin(place) for place in view.places.values()]


def _are_neighbours(first: Edges, second: Edges, turns_apart: int) -> bool:
    """Whether two numbers stand near each other, in one row or in one column."""
    first_box, second_box = _box_around(first), _box_around(second)
    height = max(first_box.height, second_box.height)
    distances = np.abs(np.subtract(first_box.centre, second_box.centre))
    is_in_line = distances.min() < 2 * height
    return bool(is_in_line and distances.max() <= MAX_NEIGHBOUR_STEP_HEIGHTS * height * turns_apart)


def _with_margin(*numbers: Edges) -> Box:
    height = max(number.bottom - number.top for number in numbers)
    return _box_around(*numbers).inset(-NUMBER_MARGIN_HEIGHTS * height)


def _box_around(*places: Edges) -> Box:
    left = min(place.left for place in places)
    top = min(place.top for place in places)
    right = max(place.right for place in places)
    bottom = max(place.bottom for place in places)
    return Box(left, top, right - left, bottom - top)


def _with_only(picture: Array, area: Box, kept: list[Box]) -> Array:
    """Return a copy of a picture of `area` that is white everywhere but in the kept boxes."""
    px_per_mm = picture.shape[1] / area.width
    shared = np.full_like(picture, WHITE)
    for box in kept:
        edges_mm = (box.x - area.x, box.y - area.y, box.right - area.x, box.bottom - area.y)
        left, top, right, bottom = (max(0, round(edge * px_per_mm)) for edge in edges_mm)
        shared[top:bottom, left:right] = picture[top:bottom, left:right]
    return shared
