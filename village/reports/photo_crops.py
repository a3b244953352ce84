"""The part of a flattened photo that shows one mark, or the player's name."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

from village.array_type import Array
from village.game.marks import Mark
from village.reading.scan import Edges, Scan
from village.scanner.decode.jpeg import decoded
from village.scanner.recognise.crops import BORDER_MM, FLAT_SIZE
from village.sheet.layout import CELL_BOXES, FIELDS, GRID, NUMBER_BOXES, SHEET, Box
from village.table.result import Result

NAME_BOX = FIELDS["name"][0]
# This far inside a box, its printed border is out of sight.
RIM_MM = 1.2
# What a snippet shows beyond its box.
MARGIN_MM = 2
# Ink is darker than this share of the paper's light, and one initial covers more than this share of the name's box.
INK_BELOW, LEAST_INK = 0.87, 0.006


def is_on_our_layout(result: Result) -> bool:
    return isinstance(result.entry.content, Scan) and result.entry.content.is_our_layout


def _as_box(edges: Edges) -> Box:
    return Box(edges.left, edges.top, edges.right - edges.left, edges.bottom - edges.top)


def box_of(result: Result, mark: Mark) -> Box | None:
    """`None` for a mark that is nowhere on its photo."""
    if not result.view:
        return None
    if mark.cell:
        return CELL_BOXES[mark.at]
    if result.view.area:
        return _as_box(result.view.places[mark]) if mark in result.view.places else None
    if not (is_on_our_layout(result) and mark in NUMBER_BOXES):
        return None
    first, *_, last = NUMBER_BOXES[mark]
    return first._replace(width=last.x + last.width - first.x)


def whole_box(result: Result) -> Box:
    """All that was read: our sheet, or the grid of another and any lists around it."""
    if result.view and result.view.area:
        return _as_box(result.view.area).inset(MARGIN_MM)
    return SHEET if is_on_our_layout(result) else GRID


def snippet(result: Result, box_mm: Box | None, margin_mm: float = MARGIN_MM) -> Array | None:
    """BGR. `None` for a typed game, for boxes that the photographed sheet lacks, and if its picture is damaged."""
    if not (result.view and box_mm) or (box_mm is NAME_BOX and not is_on_our_layout(result)):
        return None
    return _cut(result.view.picture, result.view.area, box_mm, margin_mm)


def _cut(picture: bytes | None, area: Edges | None, box_mm: Box, margin_mm: float) -> Array | None:
    flat, shown = _flat(picture), _as_box(area) if area else SHEET.inset(-BORDER_MM)
    if flat is None or not (area or flat.shape[1::-1] == FLAT_SIZE):
        return None
    corners_px = (
        (np.array(box_mm.inset(-margin_mm).corners) - shown[:2]) * flat.shape[1] / shown.width
    )
    (left, top), _, (right, bottom), _ = np.maximum(0, corners_px.round()).astype(int)
    return flat[top:bottom, left:right]


# A page asks for several parts of one picture in a row.
@lru_cache(maxsize=2)
def _flat(picture: bytes | None) -> Array | None:
    return decoded(picture, 1) if picture else None


def has_picture(result: Result) -> bool:
    return bool(result.view and result.view.picture)


def shows_a_name(result: Result) -> bool:
    """Whether anything is written in the name's box."""
    return is_on_our_layout(result) and bool(
        result.view and _has_a_name(result.view.picture, result.view.area)
    )


@lru_cache(maxsize=128)
def _has_a_name(picture: bytes | None, area: Edges | None) -> bool:
    inside = _cut(picture, area, NAME_BOX, -RIM_MM)
    if inside is None:
        return False
    # Smoothed, or the grain of a dim photo would pass for ink.
    grey = cv2.blur(cv2.cvtColor(inside, cv2.COLOR_BGR2GRAY), (3, 3))
    paper = np.sort(grey, axis=0)[len(grey) * 4 // 5]
    return bool((grey < INK_BELOW * paper).mean() > LEAST_INK)


def jpeg(pixels: Array) -> bytes:
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
