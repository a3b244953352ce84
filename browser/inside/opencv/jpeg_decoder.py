"""A JPEG, decoded at little more than the size that is asked for, and copied into Python only part by part."""

from __future__ import annotations

from math import inf

import numpy as np
from host import decodeJpeg, release
from pyodide.ffi import to_js

from browser.inside.opencv.mats import Array


class DecodedJpeg:
    """As stored, in the decoder's own memory. Raises JsException on a file that is damaged, or in CMYK."""

    def __init__(self, data: bytes, long_side_px: float = inf) -> None:
        copy = to_js(data)
        decoded = decodeJpeg(copy, long_side_px)
        release(copy)
        self._levels, self.shape = decoded.levels, (decoded.height, decoded.width, 3)

    def __getitem__(self, part: tuple[slice, slice]) -> Array:
        height, width, channels = self.shape
        rows, columns = range(height)[part[0]], range(width)[part[1]]
        pixels = np.empty((len(rows), len(columns), channels), np.uint8)
        for row, target in zip(rows, pixels.reshape(len(rows), -1), strict=True):
            start = (row * width + columns.start) * channels
            self._levels.subarray(start, start + len(target)).assign_to(target)
        return pixels
