"""Dividing out the light, so that only what is on the paper remains."""

import cv2
import numpy as np

from village.scanner.arrays import Array

# The darkest half per cent of a sheet is print or pen. A washed-out photo is stretched until that reaches this level.
FULL_INK = 200
MAX_GAIN = 3.0


def evenly_lit(image: Array, reach_px: int) -> Array:
    """The same colour image on white paper, in any light. A dark patch wider than `reach_px` is taken for a shadow."""
    height, width = image.shape[:2]
    half = cv2.blur(cv2.resize(image, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_LINEAR), (3, 3))
    side = reach_px // 2 | 1
    paper = cv2.morphologyEx(half, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    return cv2.divide(image, cv2.resize(paper, (width, height), interpolation=cv2.INTER_LINEAR), scale=255)


def ink_of(image: Array, reach_px: int) -> Array:
    """A colour image as one channel: 0 for bare paper in any light, 255 for black. Yellow counts as ink."""
    ratio = evenly_lit(image, reach_px)
    blue, green, red = cv2.split(ratio)
    darkest = cv2.min(cv2.min(blue, green), red)
    ink = cv2.bitwise_not(cv2.addWeighted(darkest, 0.65, cv2.cvtColor(ratio, cv2.COLOR_BGR2GRAY), 0.35, 0))
    share = np.cumsum(np.bincount(ink[::3, ::3].ravel(), minlength=256)) / ink[::3, ::3].size
    floor, top = np.searchsorted(share, (0.4, 0.995))
    gain = min(MAX_GAIN, max(1.0, FULL_INK / max(1, top - floor)))
    return cv2.LUT(ink, np.clip((np.arange(256) - floor) * gain, 0, 255).astype(np.uint8))
