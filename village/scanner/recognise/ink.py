"""Dividing out the light, so that only what is on the paper remains."""

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.coordinates import percentile

# The darkest half per cent of a sheet is print or pen. A washed-out photo is stretched until that reaches this level.
FULL_INK = 200
MAX_GAIN = 3.0
# At least this much of any sheet is bare paper, whose level is taken off.
BARE_SHARE = 0.4
# How much the darkest colour counts beside grey: enough to see yellow, without all of its noise.
DARKEST_SHARE = 0.65
# A pixel shows a pen's colour if it is this dark, summed over the three colours, and this share of the darkest.
FAINTEST_COLOUR, STROKE_SHARE = 45, 0.35
# The share of a page that its darkest marks cover at least.
DARKEST_MARKS = 0.002
# Marks with less contrast than this are what shows through a sheet. Pale pencil has more, and print far more.
FAINT = 0.28
# A page in dark mode is no lighter than this, out of 255. Its lines stand out by this much, cover this share of it,
DARK_GROUND, LINE_STEP, MIN_LINE_SHARE = 128, 40, 0.002
# and are this many times as common as dark ones.
LIGHT_LINES = 2


def evenly_lit(image: Array, reach_px: int) -> Array:
    """The same colour image on white paper, in any light. A dark patch wider than `reach_px` is taken for a shadow."""
    height, width = image.shape[:2]
    half = cv2.blur(
        cv2.resize(image, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_LINEAR),
        (3, 3),
    )
    side = reach_px // 2 | 1
    paper = cv2.morphologyEx(half, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    return cv2.divide(
        image, cv2.resize(paper, (width, height), interpolation=cv2.INTER_LINEAR), scale=255
    )


def ink_of(image: Array, reach_px: int) -> Array:
    """A colour image as one channel: 0 for bare paper in any light, 255 for black. Yellow counts as ink."""
    return ink_of_lit(evenly_lit(image, reach_px))


def ink_of_lit(ratio: Array) -> Array:
    """The same, for an image that is already evenly lit."""
    blue, green, red = cv2.split(ratio)
    darkest = cv2.min(cv2.min(blue, green), red)
    ink = cv2.bitwise_not(
        cv2.addWeighted(
            darkest, DARKEST_SHARE, cv2.cvtColor(ratio, cv2.COLOR_BGR2GRAY), 1 - DARKEST_SHARE, 0
        )
    )
    share = np.cumsum(np.bincount(ink[::3, ::3].ravel(), minlength=256)) / ink[::3, ::3].size
    floor, top = np.searchsorted(share, (BARE_SHARE, 0.995))
    gain = min(MAX_GAIN, max(1.0, FULL_INK / max(1, top - floor)))
    return cv2.LUT(ink, np.clip((np.arange(256) - floor) * gain, 0, 255).astype(np.uint8))


def colours_of(patches: Array) -> list[tuple[float, ...] | None]:
    """How the ink in each evenly lit patch shares its darkness among blue, green and red; `None` if there is none."""
    darkness = 255 - patches.reshape(len(patches), -1, 3).astype(np.float32)
    depth = darkness @ np.ones(3, np.float32)
    is_inked = depth > np.maximum(FAINTEST_COLOUR, STROKE_SHARE * depth.max(1, keepdims=True))
    inks = (is_inked[:, None].astype(np.float32) @ darkness)[:, 0].tolist()
    return [tuple(part / sum(ink) for part in ink) if any(ink) else None for ink in inks]


def contrast(lit: Array) -> float:
    """How dark the darkest marks of an evenly lit image are, from 0 to 1."""
    counts = np.bincount(lit[::2, ::2, 1].ravel(), minlength=256)
    return 1 - int(np.searchsorted(np.cumsum(counts), DARKEST_MARKS * counts.sum())) / 255


def is_dark_mode(image: Array) -> bool:
    """Whether a picture is light lines on a dark ground. Paper in a dim room still has its lines darker than itself."""
    if percentile(image[::16, ::16, 1], 50) > DARK_GROUND:
        return False
    grey = np.ascontiguousarray(image[::2, ::2, 1])
    detail = grey.astype(np.int16) - cv2.medianBlur(grey, 5)
    return bool(
        (detail > LINE_STEP).sum()
        > max(MIN_LINE_SHARE * grey.size, LIGHT_LINES * (detail < -LINE_STEP).sum())
    )
