"""A way for a caller to watch the scanner's stages, so that the scanner itself writes no files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import StrEnum

import cv2
import numpy as np

from village.array_type import Array
from village.reading.lists.word_grouping import FoundFigure
from village.reading.scan import Scan
from village.scanner.locate.warp import Warp
from village.sheet.layout import CELL_BOXES, Box

# With this many crops in a row, a picture of the cells is laid out like the village.
CROPS_PER_ROW = 6
# Green outlines the cells, and the figures that are taken for digits.
GREEN = (0, 200, 0)
# Magenta marks the points that a warp was fitted to, and the figures that are not digits.
MAGENTA = (200, 0, 200)


class ScanStage(StrEnum):
    """A stage of which the scanner can draw a picture."""

    PHOTO = "photo"
    LOCATED = "located"
    FLAT = "flat"
    INK = "ink"
    CELLS = "cells"
    TURN_NUMBERS = "turn-numbers"
    NUMBERS = "numbers"
    # This picture shows a board and the writing around it, with a box on each figure.
    WRITING = "writing"


class Observer:
    """A listener that the scanner tells about its progress.

    This base class ignores everything. `--debug` and the web page's uploads use subclasses.
    """

    def picture(self, stage: ScanStage, draw: Callable[[], Array]) -> None:
        """Receive a stage. An observer that wants the stage's picture calls `draw` to make it."""

    def scanned(self, scan: Scan, pictures: list[Array]) -> None:
        """Receive the scan of a sheet that has just been read, and a picture of each view of it."""

    def failure(self, error: Exception) -> None:
        """Receive an error, before the error is reduced to a message for the user."""


NO_OBSERVER = Observer()


def located_on(image: Array, warp: Warp) -> Array:
    """Return a copy of the photo that shows the warp's cells and the points it was fitted to."""
    drawn = image.copy()
    thickness = max(1, round(warp.px_per_mm / 4))
    corners_mm = np.array([box.corners for box in CELL_BOXES])
    outlines_px = np.rint(warp(corners_mm)).astype(np.int32)
    cv2.polylines(drawn, list(outlines_px), True, GREEN, thickness)
    anchors_px = np.rint(warp(warp.anchors_mm)).astype(int)
    for anchor_px in anchors_px.tolist():
        cv2.circle(drawn, anchor_px, 3 * thickness, MAGENTA, -1)
    return drawn


def with_figures(picture: Array, area: Box, figures: Sequence[FoundFigure]) -> Array:
    """Return a copy of a picture of `area`, with a box round each figure: green for a digit."""
    drawn = picture.copy()
    scale = picture.shape[1] / area.width
    for figure in figures:
        left = figure.x - figure.width / 2
        top = figure.y - figure.height / 2
        box = Box(left, top, figure.width, figure.height)
        corners_in_area = np.array(box.corners) - (area.x, area.y)
        outline_px = np.rint(corners_in_area * scale).astype(np.int32)
        colour = GREEN if figure.digit > 0.5 else MAGENTA
        cv2.polylines(drawn, [outline_px], True, colour, 1)
    return drawn


def side_by_side(crops: Array) -> Array:
    """Return (n, height, width) crops of ink as one picture, dark on light, in grey frames."""
    spare_places = -len(crops) % CROPS_PER_ROW
    padding = ((0, spare_places), (2, 2), (2, 2))
    framed = np.pad(255 - crops, padding, constant_values=128)
    rows = []
    for start in range(0, len(framed), CROPS_PER_ROW):
        rows.append(np.hstack(list(framed[start : start + CROPS_PER_ROW])))
    return np.vstack(rows)
