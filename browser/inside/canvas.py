"""The browser's canvas, to and from arrays."""

from __future__ import annotations

from typing import Any

import js
import numpy as np

from browser.inside.opencv.mats import Array


def new_pen(width: int, height: int, ground: str) -> Any:
    pen = js.OffscreenCanvas.new(width, height).getContext("2d", willReadFrequently=True)
    pen.fillStyle, pen.imageSmoothingQuality = ground, "high"
    pen.fillRect(0, 0, width, height)
    return pen


def finished(pen: Any, height: int) -> Array:
    """RGBA, down to `height`. The canvas is emptied, since Safari is slow to free one."""
    rgba = np.empty((height, pen.canvas.width, 4), np.uint8)
    pen.getImageData(0, 0, pen.canvas.width, height).data.assign_to(rgba.reshape(-1))
    pen.canvas.width = pen.canvas.height = 0
    return rgba
