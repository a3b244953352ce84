"""The scanner's one convention for pictures and points, and the functions that work on points.

Images are (height, width) or (height, width, 3) uint8, in BGR order. Points are (..., 2) floats, x then y, with a
pixel's centre at whole numbers. Names end in `_px` for photo pixels and in `_mm` for sheet millimetres.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from village.array_type import Array


def project(homography: Array, points: Array) -> Array:
    points = np.asarray(points, np.float64)
    return cv2.perspectiveTransform(points.reshape(-1, 1, 2), homography).reshape(points.shape)


def percentile(values: ArrayLike, percent: float, axis: int | None = None) -> Any:
    """The nearest rank. NumPy's own, like its median, first imports masked arrays, which takes as long as a network."""
    ranked = np.sort(np.asarray(values, np.float32), axis)
    return np.take(ranked, round((ranked.shape[axis or 0] - 1) * percent / 100), axis or 0)


def shrink(image: Array, scale: float) -> Array:
    """Resize without aliasing. Halving first is several times quicker than one area resize."""
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if image.shape[1::-1] == size:
        return image
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def resample(image: Array, mesh_px: Array, size: tuple[int, int]) -> Array:
    """A picture of `size` (width, height), whose equal tiles are centred on the (rows, columns, 2) `mesh_px`."""
    xs, ys = (cv2.resize(mesh_px[..., axis].astype(np.float32), size) for axis in (0, 1))
    return cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
