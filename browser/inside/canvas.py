"""The browser's canvas, to and from arrays."""

from __future__ import annotations

from functools import cache
from typing import Any

import js
import numpy as np
from host import release

from browser.inside.opencv import IMWRITE_JPEG_QUALITY, cvtColor, imencode
from browser.inside.opencv.mats import Array
from browser.inside.scanner_part import cv

# Read at a time, so that the browser holds no second copy of a whole photo.
STRIP_ROWS = 256
JPEG_QUALITY = 85
# We test the canvas with a square of this side. A browser's privacy settings may change a level by a few, harmlessly.
TEST_SIDE_PX = 8
HARMLESS_CHANGE_LEVELS = 8


def new_pen(width: int, height: int, ground: str) -> Any:
    pen = js.OffscreenCanvas.new(width, height).getContext("2d", willReadFrequently=True)
    pen.fillStyle, pen.imageSmoothingQuality = ground, "high"
    pen.fillRect(0, 0, width, height)
    return pen


def finished(pen: Any, height: int) -> Array:
    """RGBA, down to `height`. The canvas is emptied, since Safari is slow to free one."""
    rgba = np.empty((height, pen.canvas.width, 4), np.uint8)
    for top in range(0, height, STRIP_ROWS):
        strip = rgba[top : top + STRIP_ROWS]
        levels = pen.getImageData(0, top, pen.canvas.width, len(strip)).data
        levels.assign_to(strip.reshape(-1))
        release(levels)
    pen.canvas.width = pen.canvas.height = 0
    return rgba


def showing(bgr: Array) -> Any:
    """A canvas with this picture on it."""
    height, width = bgr.shape[:2]
    pen = new_pen(width, height, "white")
    pixels = pen.createImageData(width, height)
    pixels.data.assign(cvtColor(bgr, cv.COLOR_BGR2RGBA).reshape(-1))
    pen.putImageData(pixels, 0, 0)
    release(pixels.data)
    return pen.canvas


@cache
def _gives_back_what_is_drawn() -> bool:
    """With "resist fingerprinting", Firefox gives back random stripes from every canvas."""
    white = finished(new_pen(TEST_SIDE_PX, TEST_SIDE_PX, "white"), TEST_SIDE_PX)
    return bool(white.min() >= 255 - HARMLESS_CHANGE_LEVELS)


async def as_jpeg(bgr: Array) -> bytes:
    if not _gives_back_what_is_drawn():
        return imencode(".jpg", bgr, (IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
    canvas = showing(bgr)
    encoded = await (await canvas.convertToBlob(type="image/jpeg", quality=JPEG_QUALITY / 100)).arrayBuffer()
    canvas.width = canvas.height = 0
    return bytes(encoded.to_bytes())
