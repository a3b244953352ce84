"""Dividing the lighting out of an image, so that only what is on the paper remains.

An *evenly lit* image is in colour, with white paper everywhere. *Ink* has one channel, from 0 for
bare paper to 255 for black.
"""

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.coordinates import percentile, size_of, square_kernel

# We take this quantile of a sheet's ink for the level of print and pen. On any sheet, the few
# pixels that are darker still belong to printed or written lines.
FULL_INK_QUANTILE = 0.995
# The ink of a washed-out photo is stretched until print and pen reach this level, out of 255.
FULL_INK_LEVEL = 200
# Ink is never stretched by more than this, or the grain of blank paper would become marks.
MAX_GAIN = 3.0
# At least this share of any sheet is bare paper. So we take this quantile of the ink for the level
# of the paper, and subtract that level from every pixel.
BARE_PAPER_SHARE = 0.4
# Ink is a mix of a pixel's darkest channel, with this weight, and its grey level. The weight is
# enough to see a yellow pen, without all the noise of a single channel.
DARKEST_CHANNEL_WEIGHT = 0.65
# A pixel shows a pen's colour only if its darkness, summed over the three channels, is above this.
MIN_COLOUR_DARKNESS = 45
# The pixel must also have more than this share of the darkness of its patch's darkest pixel.
MIN_COLOUR_SHARE = 0.35
# The contrast of a page is the darkness that this share of its pixels reach.
DARKEST_MARKS_SHARE = 0.002
# Marks with less contrast than this are showing through from the other side of the paper. Pale
# pencil has more contrast, and print has far more.
FAINT_CONTRAST = 0.28
# The ground of a page in dark mode is no lighter than this level, out of 255.
DARK_GROUND_LEVEL = 128
# A pixel is part of a line if it differs from the ground around it by more than this many levels.
LINE_STEP_LEVELS = 40
# In dark mode, light lines cover more than this share of the page.
MIN_LIGHT_LINE_SHARE = 0.002
# In dark mode, light lines also cover more than this many times as much as dark lines do.
MIN_LIGHT_LINE_RATIO = 2


def evenly_lit(image: Array, reach_px: int) -> Array:
    """Return a colour image as it would look on white paper in even light.

    We estimate the paper by a morphological closing, which wipes out every dark mark narrower than
    `reach_px`, and divide the image by that estimate. A wider dark patch is taken for a shadow.
    """
    width, height = size_of(image)
    half_size = ((width + 1) // 2, (height + 1) // 2)
    half = cv2.resize(image, half_size, interpolation=cv2.INTER_LINEAR)
    half = cv2.blur(half, (3, 3))
    odd_side_px = reach_px // 2 | 1
    half_paper = cv2.morphologyEx(half, cv2.MORPH_CLOSE, square_kernel(odd_side_px))
    paper = cv2.resize(half_paper, (width, height), interpolation=cv2.INTER_LINEAR)
    return cv2.divide(image, paper, scale=255)


def ink_of(image: Array, reach_px: int) -> Array:
    """Return the ink of a colour image in any light. `evenly_lit` explains `reach_px`."""
    return ink_of_lit(evenly_lit(image, reach_px))


def ink_of_lit(lit: Array) -> Array:
    """Return the ink of an image that is already evenly lit. Even a yellow pen counts as ink."""
    blue, green, red = cv2.split(lit)
    darkest = cv2.min(cv2.min(blue, green), red)
    grey = cv2.cvtColor(lit, cv2.COLOR_BGR2GRAY)
    mixed = cv2.addWeighted(darkest, DARKEST_CHANNEL_WEIGHT, grey, 1 - DARKEST_CHANNEL_WEIGHT, 0)
    ink = cv2.bitwise_not(mixed)

    sample = ink[::3, ::3]
    share_up_to_level = _pixels_up_to_level(sample) / sample.size
    paper_level, pen_level = np.searchsorted(
        share_up_to_level, (BARE_PAPER_SHARE, FULL_INK_QUANTILE)
    )
    wanted_gain = FULL_INK_LEVEL / max(1, pen_level - paper_level)
    gain = min(MAX_GAIN, max(1.0, wanted_gain))
    new_levels = np.clip((np.arange(256) - paper_level) * gain, 0, 255)
    return cv2.LUT(ink, new_levels.astype(np.uint8))


def _pixels_up_to_level(channel: Array) -> Array:
    """Return a cumulative histogram: for each level, the number of pixels at or below it."""
    return np.cumsum(np.bincount(channel.ravel(), minlength=256))


def colours_of(patches: Array) -> list[tuple[float, ...] | None]:
    """Return the colour of the ink in each evenly lit patch, or `None` for a patch with no ink.

    A colour says how the ink's darkness is shared among blue, green and red. The shares sum to 1.
    """
    darkness = 255 - patches.reshape(len(patches), -1, 3).astype(np.float32)
    total_darkness = darkness @ np.ones(3, np.float32)
    darkest = total_darkness.max(1, keepdims=True)
    is_inked = total_darkness > np.maximum(MIN_COLOUR_DARKNESS, MIN_COLOUR_SHARE * darkest)
    # This product sums each channel over the inked pixels of each patch.
    channel_sums = is_inked[:, None].astype(np.float32) @ darkness
    return [_as_shares(sums) for sums in channel_sums[:, 0].tolist()]


def _as_shares(amounts: list[float]) -> tuple[float, ...] | None:
    total = sum(amounts)
    if not total:
        return None
    return tuple(amount / total for amount in amounts)


def contrast(lit: Array) -> float:
    """Return how dark the darkest marks of an evenly lit image are, from 0 to 1."""
    green = lit[::2, ::2, 1]
    darkest_pixels = DARKEST_MARKS_SHARE * green.size
    darkest_level = np.searchsorted(_pixels_up_to_level(green), darkest_pixels)
    return 1 - int(darkest_level) / 255


def is_dark_mode(image: Array) -> bool:
    """Return whether an image shows light lines on a dark ground, like a screen in dark mode.

    Paper in a dim room is dark too, but its lines are still darker than the paper.
    """
    if percentile(image[::16, ::16, 1], 50) > DARK_GROUND_LEVEL:
        return False
    green = np.ascontiguousarray(image[::2, ::2, 1])
    detail = green.astype(np.int16) - cv2.medianBlur(green, 5)
    light_pixels = np.count_nonzero(detail > LINE_STEP_LEVELS)
    dark_pixels = np.count_nonzero(detail < -LINE_STEP_LEVELS)
    has_light_lines = light_pixels > MIN_LIGHT_LINE_SHARE * green.size
    return bool(has_light_lines and light_pixels > MIN_LIGHT_LINE_RATIO * dark_pixels)
