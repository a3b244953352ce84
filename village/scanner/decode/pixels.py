"""Converting a Pillow image, of any mode and depth, to upright BGR pixels on a white ground."""

from __future__ import annotations

import cv2
import numpy as np
from PIL import Image

from village.array_type import Array

# The result is made this many rows at a time. Converting a whole image at once would keep a second
# copy of the image in memory.
STRIP_ROWS = 128
# An image with one of these EXIF orientations is stored with its rows and columns exchanged.
TRANSPOSED_ORIENTATIONS = (5, 6, 7, 8)


def bgr_of(image: Image.Image, factor: int, orientation: object = None) -> Array:
    """Return the upright BGR pixels of an image, `factor` times smaller each way.

    `orientation` is the value of the image's EXIF orientation tag.
    """
    boxes = _strip_boxes(image, factor)
    white = 255.0
    if _is_deep_grey(image):
        white = max(_lightest_level(image.crop(box)) for box in boxes)
    if len(boxes) == 1:
        return upright(_converted(image, factor, white), orientation)
    strips = [_converted(image.crop(box), factor, white) for box in boxes]
    return upright(np.vstack(strips), orientation)


def _strip_boxes(image: Image.Image, factor: int) -> list[tuple[int, int, int, int]]:
    """Return the box of each strip. An image that needs no conversion is a single strip."""
    needs_conversion = factor > 1 or image.mode != "RGB"
    rows = STRIP_ROWS * factor if needs_conversion else image.height
    boxes = []
    for top in range(0, image.height, rows):
        bottom = min(image.height, top + rows)
        boxes.append((0, top, image.width, bottom))
    return boxes


def _is_deep_grey(image: Image.Image) -> bool:
    """Return whether the image is grey with more than 8 bits, so that white has no fixed level."""
    return image.mode.startswith(("I", "F"))


def _lightest_level(image: Image.Image) -> float:
    return float(np.nanmax(np.asarray(image)))


def _converted(strip: Image.Image, factor: int, white: float) -> Array:
    """Return one strip as BGR pixels.

    If the strip is grey with more than 8 bits, it is scaled so that the level `white` becomes 255.
    """
    if _is_deep_grey(strip):
        gain = 255 / max(1e-6, white)
        levels = cv2.convertScaleAbs(np.asarray(strip, np.float32), alpha=gain)
        strip = Image.fromarray(levels)
    if strip.has_transparency_data:
        paper = Image.new("RGBA", strip.size, "white")
        strip = Image.alpha_composite(paper, strip.convert("RGBA"))
    if strip.mode != "RGB":
        strip = strip.convert("RGB")
    if factor > 1:
        strip = strip.reduce(factor)
    pixels = np.frombuffer(strip.tobytes("raw", "BGR"), np.uint8)
    return pixels.reshape(strip.height, -1, 3)


def upright(pixels: Array, orientation: object) -> Array:
    """Return the pixels turned and mirrored as an EXIF orientation says.

    A damaged file may have any value for its orientation. An unknown value changes nothing.
    """
    if orientation in TRANSPOSED_ORIENTATIONS:
        pixels = cv2.transpose(pixels)
    # OpenCV's flip code is 1 for left to right, 0 for top to bottom, and -1 for both.
    if orientation in (2, 6):
        return cv2.flip(pixels, 1)
    if orientation in (3, 7):
        return cv2.flip(pixels, -1)
    if orientation in (4, 8):
        return cv2.flip(pixels, 0)
    return pixels
