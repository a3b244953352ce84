"""A way to watch the scanner's stages, without the scanner writing anything itself."""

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

CROPS_PER_ROW = 6
GREEN, MAGENTA = (0, 200, 0), (200, 0, 200)


class ScanStage(StrEnum):
    PHOTO = "photo"
    LOCATED = "located"
    FLAT = "flat"
    INK = "ink"
    CELLS = "cells"
    TURN_NUMBERS = "turn-numbers"
    NUMBERS = "numbers"
    # What was searched for lists around a board, with a box on each figure found.
    WRITING = "writing"


class Observer:
    """Sees nothing. `--debug` and the page's uploads have ones that do."""

    def picture(self, stage: ScanStage, draw: Callable[[], Array]) -> None:
        """`draw` makes the stage's picture, and is called only if someone wants it."""

    def scanned(self, scan: Scan, pictures: list[Array]) -> None:
        """A sheet found in the last photo, and the picture for each of its views."""

    def failure(self, error: Exception) -> None:
        """An error that is about to become a plain message."""


NO_OBSERVER = Observer()


def located_on(image: Array, warp: Warp) -> Array:
    """The photo with the cells where the warp puts them, and the points that it was fitted to."""
    drawn, thickness = image.copy(), max(1, round(warp.px_per_mm / 4))
    outlines = warp(np.array([box.corners for box in CELL_BOXES]))
    cv2.polylines(drawn, list(np.rint(outlines).astype(np.int32)), True, GREEN, thickness)
    for point in np.rint(warp(warp.anchors_mm)).astype(int).tolist():
        cv2.circle(drawn, point, 3 * thickness, MAGENTA, -1)
    return drawn


def with_figures(picture: Array, area: Box, figures: Sequence[FoundFigure]) -> Array:
    """A picture of an area, with a box round each figure: green if it is taken for a digit."""
    drawn, scale = picture.copy(), picture.shape[1] / area.width
    for figure in figures:
        box = Box(
            figure.x - figure.width / 2, figure.y - figure.height / 2, figure.width, figure.height
        )
        outline = np.rint((np.array(box.corners) - area[:2]) * scale).astype(np.int32)
        cv2.polylines(drawn, [outline], True, GREEN if figure.digit > 0.5 else MAGENTA, 1)
    return drawn


def side_by_side(crops: Array) -> Array:
    """(n, height, width) ink as one picture, dark on light."""
    framed = np.pad(
        255 - crops, ((0, -len(crops) % CROPS_PER_ROW), (2, 2), (2, 2)), constant_values=128
    )
    return np.vstack(
        [
            np.hstack(list(framed[at : at + CROPS_PER_ROW]))
            for at in range(0, len(framed), CROPS_PER_ROW)
        ]
    )
