"""Measuring how blurred a picture is, in whichever direction it is blurred most.

A lens that is out of focus blurs all directions alike. A phone that moves smears the picture along
one direction, and leaves the lines that run that way as sharp as ever. So we measure sharpness in
many directions, and judge by the worst.

We work on *ink*: a picture in which each pixel says how much darker it is than the paper. Our
measure is the second derivative of the ink, which says how abruptly an edge begins and ends. The
first derivative would show blur less well, because a smeared line still has steep sides.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.coordinates import percentile

# Sharpness is measured in this many directions, which are 15 degrees apart.
DIRECTIONS = 12
# The picture is first smoothed by this much, so that a camera's noise does not pass for detail.
SMOOTHING_PX = 0.8
# Only one pixel in this many is measured, both across and down, which is enough for a percentile.
SAMPLE_STEP_PX = 2
# A picture is smeared if its worst direction has less than this share of the sharpness of its best.
# In a steady photo the share is over 0.5, even though most lines of a grid run only two ways.
SMEARED_SHARE = 0.5


class Sharpness(NamedTuple):
    """How abrupt a picture's edges are, in its worst direction and in its best.

    Both values are divided by the level of the picture's darkest ink, so that a pale pen does not
    count as blur.
    """

    worst: float
    best: float

    @property
    def is_smeared(self) -> bool:
        return self.worst < SMEARED_SHARE * self.best


def sharpness_of(ink: Array, edge_percentile: float, ink_percentile: float) -> Sharpness:
    """Return the sharpness of some ink.

    Most pixels are bare paper, so we measure the edges at the percentile `edge_percentile`, and the
    darkest ink at `ink_percentile`. Both must fall on the lines. So a picture that has few lines
    needs higher percentiles than one that has many.
    """
    smooth = cv2.GaussianBlur(ink, (0, 0), SMOOTHING_PX).astype(np.float32)
    height, width = smooth.shape

    def neighbours(down: int, across: int) -> Array:
        rows = slice(1 + down, height - 1 + down, SAMPLE_STEP_PX)
        columns = slice(1 + across, width - 1 + across, SAMPLE_STEP_PX)
        return smooth[rows, columns]

    # These are the three entries of the Hessian matrix, by central differences.
    middle = neighbours(0, 0)
    along_x = neighbours(0, 1) + neighbours(0, -1) - 2 * middle
    along_y = neighbours(1, 0) + neighbours(-1, 0) - 2 * middle
    mixed = (neighbours(1, 1) + neighbours(-1, -1) - neighbours(1, -1) - neighbours(-1, 1)) / 4
    hessians = np.stack([along_x, along_y, mixed]).reshape(3, -1)

    by_direction = []
    for angle in np.arange(DIRECTIONS) * np.pi / DIRECTIONS:
        cosine = float(np.cos(angle))
        sine = float(np.sin(angle))
        derivative = np.array([cosine**2, sine**2, 2 * cosine * sine], np.float32) @ hessians
        by_direction.append(float(percentile(np.abs(derivative), edge_percentile)))
    full_ink = max(1.0, float(percentile(middle, ink_percentile)))
    return Sharpness(min(by_direction) / full_ink, max(by_direction) / full_ink)
