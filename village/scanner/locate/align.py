"""Fitting a warp to the printed lines of our own sheet, and noticing where they cannot be seen."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import COLUMNS, ROWS
from village.scanner.coordinates import percentile
from village.scanner.locate.warp import Warp
from village.scanner.recognise.crops import BORDER_MM, FLAT_PX_PER_MM, FLAT_SIZE, to_flat
from village.sheet.layout import (
    CELL_BOXES,
    CELL_HEIGHT,
    CELL_WIDTH,
    GRID,
    NUMBER_BOXES,
    TABLE_BOXES,
    TURN_BOXES,
    Box,
)

PX_PER_MM = 3
PATCH_MM = 9
# Correlations below this are as likely to be a drawing as the print.
MIN_MATCH = 0.3
# How far each pass looks for a landmark. The first must reach across a fold's error.
REACHES_MM = (5.0, 4.0, 2.0)
# A sheet lies flat, and needs no more than a glance, if every other landmark is within this of where it should be.
FLAT_MM = 0.9
# With fewer landmarks than this found, or a smaller share of them kept, it is not our sheet.
MIN_LANDMARKS, MIN_KEPT = 16, 0.6
# A landmark further than this from where the others put it has matched a drawing.
OUTLIER_MM = 1.0
# No further pass is needed once this share of the landmarks is found, and nearly all moved less than this.
SETTLED_SHARE, SETTLED_MM = 0.9, 1.5
# A printed line weaker than this share of its like elsewhere is hidden.
HIDDEN_LINE = 0.2
# A turn box's line is twice as dark as the paper this far beside it, in this share of the cells or more.
BESIDE_MM, MIN_TURN_BOXES = 1.6, 0.45
NODES_MM = np.stack(
    np.meshgrid(
        GRID.x + CELL_WIDTH * np.arange(COLUMNS + 1), GRID.y + CELL_HEIGHT * np.arange(ROWS + 1)
    ),
    -1,
)
# The grid's nodes, then the middle of each pair of boxes below it.
_SECOND_BOXES = [boxes[1] for boxes in NUMBER_BOXES.values()]
LANDMARKS_MM = np.vstack(
    [NODES_MM.reshape(-1, 2), [(box.x - 0.2, box.centre[1]) for box in _SECOND_BOXES]]
)


def _to_small(points_mm: Array) -> Array:
    return np.asarray((points_mm + BORDER_MM) * PX_PER_MM - 0.5)


@cache
def _template() -> Array:
    """The printed lines, padded like `_lines`."""
    size = np.array(FLAT_SIZE[::-1]) // FLAT_PX_PER_MM * PX_PER_MM
    image = np.zeros(size, np.uint8)
    for boxes, level in ((TURN_BOXES + TABLE_BOXES, 140), (CELL_BOXES, 255)):
        outlines = [
            np.rint(_to_small(np.array(box.corners)) * 16).astype(np.int32) for box in boxes
        ]
        cv2.polylines(image, outlines, True, level, 1, cv2.LINE_AA, 4)
    return _padded(cv2.GaussianBlur(image, (0, 0), 0.8))


_PAD = 16 * PX_PER_MM


def _padded(image: Array) -> Array:
    return np.pad(image, _PAD)


def _lines(grey: Array, warp: Warp) -> Array:
    """Thin dark lines, whatever the light. They are levelled, so that a felt tip does not drown the print."""
    flat = cv2.GaussianBlur(warp.flatten(grey, PX_PER_MM), (3, 3), 0.7)
    paper = cv2.morphologyEx(flat, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    ink = cv2.bitwise_not(cv2.divide(flat, paper, scale=255))
    return _padded(cv2.LUT(ink, (255 * np.tanh(np.arange(256) / 60)).astype(np.uint8)))


def _matches(
    lines: Array, reach_mm: float, landmarks_mm: Array = LANDMARKS_MM
) -> tuple[Array, Array]:
    """The landmarks that were found, and how far each is from where the warp put it."""
    half, reach = PATCH_MM * PX_PER_MM, round(reach_mm * PX_PER_MM)
    found, shifts = [], []
    for landmark, (x, y) in zip(
        landmarks_mm, np.rint(_to_small(landmarks_mm)).astype(int) + _PAD, strict=True
    ):
        patch = _template()[y - half : y + half, x - half : x + half]
        area = lines[y - half - reach : y + half + reach, x - half - reach : x + half + reach]
        scores = cv2.matchTemplate(area, patch, cv2.TM_CCOEFF_NORMED)
        _, best, _, (column, row) = cv2.minMaxLoc(scores)
        if best > MIN_MATCH and 0 < column < 2 * reach and 0 < row < 2 * reach:
            found.append(landmark)
            shifts.append(
                (
                    column + _peak(scores[row, column - 1 : column + 2]),
                    row + _peak(scores[row - 1 : row + 2, column]),
                )
            )
    return np.reshape(found, (-1, 2)), (np.reshape(shifts, (-1, 2)) - reach) / PX_PER_MM


def _peak(three: Array) -> float:
    before, at, after = three.tolist()
    return float((after - before) / max(1e-6, 2 * (2 * at - before - after)))


def align(grey: Array, points_mm: Array, points_px: Array) -> Warp | None:
    """A warp through some known points and the printed lines, or `None` if our sheet is not there."""
    warp = Warp.fit(points_mm, points_px)
    lines, some_mm = _lines(grey, warp), LANDMARKS_MM[::2]
    found_mm, shifts_mm = _matches(lines, REACHES_MM[-1], some_mm)
    if len(found_mm) == len(some_mm) and np.abs(shifts_mm).max() < FLAT_MM:
        return Warp.fit(
            np.vstack([points_mm, found_mm]), np.vstack([points_px, warp(found_mm + shifts_mm)])
        )
    for reach_mm in REACHES_MM:
        found_mm, shifts_mm = _matches(
            lines if reach_mm == REACHES_MM[0] else _lines(grey, warp), reach_mm
        )
        if len(found_mm) < MIN_LANDMARKS:
            return None
        warp = Warp.fit(
            np.vstack([points_mm, found_mm]),
            np.vstack([points_px, warp(found_mm + shifts_mm)]),
            OUTLIER_MM,
        )
        nearly_all = len(warp.anchors_mm) >= len(points_mm) + SETTLED_SHARE * len(LANDMARKS_MM)
        if nearly_all and percentile(np.abs(shifts_mm), 95) < SETTLED_MM:
            break
    return warp if len(warp.anchors_mm) >= MIN_KEPT * (len(points_mm) + len(found_mm)) else None


@cache
def _outline_px(boxes: tuple[Box, ...]) -> Array:
    """(boxes, 4 sides, 8 points, 2) on a flattened sheet, clockwise from the top and clear of the corners."""
    corners = np.array([box.corners for box in boxes])[:, :, None]
    along = np.linspace(0.2, 0.8, 8)[:, None]
    return np.rint(to_flat(corners + along * (np.roll(corners, -1, 1) - corners))).astype(int)


def line_strength(ink: Array, boxes: tuple[Box, ...]) -> Array:
    """(boxes, 4): the ink along each side. `ink` must be dilated by the error allowed in the lines' place."""
    points = _outline_px(boxes)
    return np.asarray(np.sort(ink[points[..., 1], points[..., 0]], axis=2)[:, :, 2], np.float64)


def unseen(ink: Array, boxes: tuple[Box, ...]) -> Array:
    """Which of some like boxes have lost half their printed outline, to glare, a thumb or the photo's edge."""
    strength = line_strength(cv2.dilate(ink, np.ones((5, 5), np.uint8)), boxes)
    return np.asarray((strength < HIDDEN_LINE * percentile(strength, 50, axis=0)).sum(1) >= 2)


def has_turn_boxes(ink: Array) -> bool:
    """Whether a flattened grid has our sheet's small box in the lower right of its cells."""
    wide = cv2.dilate(ink, np.ones((3, 3), np.uint8))
    beside = tuple(box._replace(x=box.x - BESIDE_MM, y=box.y - BESIDE_MM) for box in TURN_BOXES)
    on, off = (line_strength(wide, boxes)[:, [0, 3]] for boxes in (TURN_BOXES, beside))
    return bool(((on > 2 * off + 8).all(1)).mean() > MIN_TURN_BOXES)
