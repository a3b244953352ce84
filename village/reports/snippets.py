"""The part of a flattened photo that shows one mark, or the player's name."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

from village.reading.scan import Scan
from village.scanner.arrays import Array
from village.scanner.crops import FLAT_PX_PER_MM, FLAT_SIZE, to_flat
from village.scanner.jpeg import decoded
from village.scoring.game import Mark
from village.sheet.layout import CELL_BOXES, FIELDS, GRID, NUMBER_BOXES, SHEET, Box
from village.table.result import Result

NAME_BOX = FIELDS["name"][0]
# This far inside a box, its printed border is out of sight.
BORDER_MM = 1.2
# Ink is darker than this share of the paper's light, and one initial covers more than this share of the name's box.
INK_BELOW, LEAST_INK = 0.87, 0.006


def on_own_sheet(result: Result) -> bool:
    return isinstance(result.entry.content, Scan) and result.entry.content.own_sheet


def box_of(mark: Mark) -> Box:
    if mark.cell:
        return CELL_BOXES[mark.at]
    first, *_, last = NUMBER_BOXES[mark]
    return first._replace(width=last.x + last.width - first.x)


def whole_box(result: Result) -> Box:
    """All that was read: our sheet, or only the grid of another."""
    return SHEET if on_own_sheet(result) else GRID


def snippet(result: Result, box_mm: Box, margin_mm: float = 2) -> Array | None:
    """BGR. `None` for a typed game, for boxes that the photographed sheet lacks, and if its picture is damaged."""
    if not (result.view and (on_own_sheet(result) or box_mm in (GRID, *CELL_BOXES))):
        return None
    return _cut(result.view.picture, box_mm, margin_mm)


def _cut(picture: bytes | None, box_mm: Box, margin_mm: float) -> Array | None:
    flat, pad = _flat(picture), margin_mm * FLAT_PX_PER_MM
    (left, top), _, (right, bottom), _ = to_flat(box_mm.corners).tolist()
    rows, columns = (slice(max(0, round(low - pad)), round(high + pad)) for low, high in ((top, bottom), (left, right)))
    return None if flat is None else flat[rows, columns]


# A page asks for several parts of one picture in a row.
@lru_cache(maxsize=2)
def _flat(picture: bytes | None) -> Array | None:
    flat = decoded(picture, 1) if picture else None
    return flat if flat is not None and flat.shape[1::-1] == FLAT_SIZE else None


def shows_a_name(result: Result) -> bool:
    """Whether anything is written in the name's box."""
    return on_own_sheet(result) and bool(result.view and _has_a_name(result.view.picture))


@lru_cache(maxsize=128)
def _has_a_name(picture: bytes | None) -> bool:
    inside = _cut(picture, NAME_BOX, -BORDER_MM)
    if inside is None:
        return False
    # Smoothed, or the grain of a dim photo would pass for ink.
    grey = cv2.blur(cv2.cvtColor(inside, cv2.COLOR_BGR2GRAY), (3, 3))
    paper = np.sort(grey, axis=0)[len(grey) * 4 // 5]
    return bool((grey < INK_BELOW * paper).mean() > LEAST_INK)


def jpeg(pixels: Array) -> bytes:
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
