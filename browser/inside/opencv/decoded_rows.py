"""Pixels that one of the site's decoders has made, and that are copied into Python only part by part."""

from __future__ import annotations

from math import inf
from typing import Any

import numpy as np
from host import release
from pyodide.ffi import to_js

from browser.inside.opencv.mats import Array
from browser.inside.scanner_part import codecs


class DecodedRows:
    """Wraps a JavaScript object that has a `width`, a `height`, and its rows of BGR in `levels`."""

    def __init__(self, decoded: Any) -> None:
        self._levels = decoded.levels
        self.shape = (decoded.height, decoded.width, 3)

    def __getitem__(self, part: tuple[slice, slice]) -> Array:
        height, width, channels = self.shape
        rows, columns = range(height)[part[0]], range(width)[part[1]]
        pixels = np.empty((len(rows), len(columns), channels), np.uint8)
        # Rows of the full width follow each other in memory, so one copy takes them all.
        run_count = 1 if len(columns) == width else len(rows)
        for row, target in zip(rows, pixels.reshape(run_count, -1), strict=False):
            start = (row * width + columns.start) * channels
            self._levels.subarray(start, start + len(target)).assign_to(target)
        return pixels


def decoded_jpeg(data: bytes, long_side_px: float = inf) -> DecodedRows:
    """Return the pixels as they are stored. Raises JsException on a file that is damaged, or in CMYK."""
    decode = codecs.decodeJpeg
    copy = to_js(data)
    decoded = decode(copy, long_side_px)
    release(copy)
    return DecodedRows(decoded)
