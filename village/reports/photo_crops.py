"""Cutting out the part of a flattened photo that shows one mark, a name or the whole sheet.

A flattened photo shows the sheet as if from straight above. Such a cut-out part is a *snippet*.
"Our sheet" and "our layout" mean the sheet that this program prints. Players may also use another
grid, and write their dice and scores in lists beside it. Every box here is measured in millimetres
on the sheet.
"""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

from village.array_type import Array
from village.game.marks import Mark
from village.reading.scan import Edges, Scan
from village.scanner.decode.jpeg import decoded
from village.scanner.recognise.crops import BORDER_MM, FLAT_SIZE
from village.sheet.layout import CELL_BOXES, GRID, SHEET, Box, Layout, around
from village.table.result import Result

# A crop that stays this far inside a box does not show the box's printed border.
RIM_MM = 1.2
# A snippet shows this much around its box, because handwriting strays over the lines.
MARGIN_MM = 2
# The picture of a name shows this much around the name's box.
NAME_MARGIN_MM = 0.6
# A pixel counts as ink if it is darker than this share of the paper's brightness.
MAX_INK_BRIGHTNESS_SHARE = 0.87
# Even a single initial covers more than this share of the name's box with ink.
MIN_NAME_INK_SHARE = 0.006


def _layout_of(result: Result) -> Layout | None:
    content = result.entry.content
    return content.layout if isinstance(content, Scan) else None


def is_on_our_layout(result: Result) -> bool:
    """Return whether the result is of a photo of the sheet that we print."""
    return _layout_of(result) is not None


def has_picture(result: Result) -> bool:
    return bool(result.view and result.view.picture)


def box_of(result: Result, mark: Mark) -> Box | None:
    """Return where a mark is on the sheet, or `None` if the mark is not on the photo."""
    view = result.view
    if not view:
        return None
    if mark.cell:
        return CELL_BOXES[mark.at]
    # `view.area` is set only if the numbers were read from handwritten lists beside the grid.
    if view.area:
        return _as_box(view.places[mark]) if mark in view.places else None
    layout = _layout_of(result)
    if not (layout and mark in layout.number_boxes):
        return None
    # On our sheet, a number or a roll takes up several boxes in a row.
    return around(layout.number_boxes[mark])


def whole_box(result: Result) -> Box:
    """Return a box around all that was read: our sheet, or another grid and any lists near it."""
    if result.view and result.view.area:
        # The picture shows nothing beyond the area, so we leave room for the snippet's margin.
        return _as_box(result.view.area).inset(MARGIN_MM)
    return SHEET if is_on_our_layout(result) else GRID


def snippet(result: Result, box_mm: Box | None, margin_mm: float = MARGIN_MM) -> Array | None:
    """Return the BGR pixels of a box and its margin.

    Returns `None` for a typed game, if `box_mm` is `None`, or if the picture is missing or
    damaged.
    """
    if not (result.view and box_mm):
        return None
    return _crop(result.view.picture, result.view.area, box_mm, margin_mm)


def name_picture(result: Result) -> Array | None:
    """Return the BGR pixels of the name's box, or `None` if the result has no picture of one."""
    layout = _layout_of(result)
    return snippet(result, layout.name_box, NAME_MARGIN_MM) if layout else None


def shows_a_name(result: Result) -> bool:
    """Return whether anything is written or printed in the name's box."""
    layout = _layout_of(result)
    if not (layout and result.view):
        return False
    return _has_ink_in(layout.name_box, result.view.picture, result.view.area)


def jpeg(pixels: Array) -> bytes:
    _, data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])
    return data.tobytes()


def _as_box(edges: Edges) -> Box:
    width = edges.right - edges.left
    height = edges.bottom - edges.top
    return Box(edges.left, edges.top, width, height)


def _crop(picture: bytes | None, area: Edges | None, box_mm: Box, margin_mm: float) -> Array | None:
    """Cut a box out of a picture that shows `area`, or else the whole sheet and its border."""
    pixels = _decoded_picture(picture)
    if pixels is None:
        return None
    height_px, width_px = pixels.shape[:2]
    if area:
        pictured_mm = _as_box(area)
    elif (width_px, height_px) == FLAT_SIZE:
        pictured_mm = SHEET.inset(-BORDER_MM)
    else:
        return None

    corners_mm = np.array(box_mm.inset(-margin_mm).corners)
    origin_mm = (pictured_mm.x, pictured_mm.y)
    corners_px = (corners_mm - origin_mm) * width_px / pictured_mm.width
    corners_px = np.maximum(0, corners_px.round()).astype(int)
    # The corners run clockwise from the top left.
    left, top = corners_px[0]
    right, bottom = corners_px[2]
    return pixels[top:bottom, left:right]


# A page asks for several parts of one picture in a row, so we keep the latest pictures decoded.
@lru_cache(maxsize=2)
def _decoded_picture(picture: bytes | None) -> Array | None:
    return decoded(picture, 1) if picture else None


@lru_cache(maxsize=128)
def _has_ink_in(box_mm: Box, picture: bytes | None, area: Edges | None) -> bool:
    inside = _crop(picture, area, box_mm, -RIM_MM)
    if inside is None:
        return False
    grey = cv2.cvtColor(inside, cv2.COLOR_BGR2GRAY)
    # Without smoothing, the grain of a dim photo would pass for ink.
    grey = cv2.blur(grey, (3, 3))
    # In each column of pixels, the 80th percentile of the brightness stands for the bare paper.
    paper = np.sort(grey, axis=0)[len(grey) * 4 // 5]
    is_ink = grey < MAX_INK_BRIGHTNESS_SHARE * paper
    return bool(is_ink.mean() > MIN_NAME_INK_SHARE)


def forget_pictures() -> None:
    """Empty the caches that hold pictures. The static site does so to save a phone's memory."""
    _decoded_picture.cache_clear()
    _has_ink_in.cache_clear()
