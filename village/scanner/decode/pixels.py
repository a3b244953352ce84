"""The one way from a decoded picture, of any mode and depth, to upright BGR pixels on white."""

from __future__ import annotations

import cv2
import numpy as np
from PIL import Image

from village.array_type import Array

# Rows of the result made at a time. Converting a whole picture would hold a second copy of it.
STRIP_ROWS = 128


def bgr_of(image: Image.Image, factor: int, orientation: object = None) -> Array:
    """`factor` times smaller each way. `orientation` is EXIF's."""
    deep = image.mode.startswith(("I", "F"))
    tops = range(
        0, image.height, STRIP_ROWS * factor if factor > 1 or image.mode != "RGB" else image.height
    )
    boxes = [(0, top, image.width, min(image.height, top + tops.step)) for top in tops]
    white = max(float(np.nanmax(np.asarray(image.crop(box)))) for box in boxes) if deep else 255
    strips = [_strip(image.crop(box) if len(boxes) > 1 else image, factor, white) for box in boxes]
    return upright(np.vstack(strips) if len(strips) > 1 else strips[0], orientation)


def _strip(strip: Image.Image, factor: int, white: float) -> Array:
    if strip.mode.startswith(("I", "F")):
        strip = Image.fromarray(
            cv2.convertScaleAbs(np.asarray(strip, np.float32), alpha=255 / max(1e-6, white))
        )
    if strip.has_transparency_data:
        strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
    strip = strip if strip.mode == "RGB" else strip.convert("RGB")
    strip = strip.reduce(factor) if factor > 1 else strip
    return np.frombuffer(strip.tobytes("raw", "BGR"), np.uint8).reshape(strip.height, -1, 3)


def upright(pixels: Array, orientation: object) -> Array:
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    for orientations, axis in (((2, 6), 1), ((3, 7), -1), ((4, 8), 0)):
        if orientation in orientations:
            return cv2.flip(pixels, axis)
    return pixels
