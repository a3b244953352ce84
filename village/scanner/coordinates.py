"""The scanner's one convention for images and points, and the basic functions that work on them.

An image is a uint8 array of shape (height, width), or (height, width, 3) in BGR order. Points are
a float array of shape (..., 2), x and then y. The centre of a pixel lies at whole numbers. A name
ends in `_px` if it is in pixels, and in `_mm` if it is in millimetres on the sheet. A name ends
in `_heights` if it is a multiple of the height of a written figure.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from village.array_type import Array


def project(homography: Array, points: Array) -> Array:
    """Return the points mapped through a 3 × 3 homography, in an array of the same shape."""
    points = np.asarray(points, np.float64)
    projected = cv2.perspectiveTransform(points.reshape(-1, 1, 2), homography)
    return projected.reshape(points.shape)


def mesh_of(xs: ArrayLike, ys: ArrayLike) -> Array:
    """Return the point for every pair of an x and a y, with the shape (len(ys), len(xs), 2)."""
    return np.stack(np.meshgrid(xs, ys), -1)


def size_of(image: Array) -> tuple[int, int]:
    """Return the width and the height of an image, which is the order that OpenCV expects."""
    height, width = image.shape[:2]
    return width, height


def square_kernel(side_px: int) -> Array:
    """Return a square structuring element, for a dilation or a morphological closing."""
    return np.ones((side_px, side_px), np.uint8)


def percentile(values: ArrayLike, percent: float, axis: int | None = None) -> Any:
    """Return a percentile of the values, by the nearest-rank method.

    We avoid NumPy's own `percentile` and `median`, because their first call imports masked arrays.
    That import takes as long as running a network.
    """
    numbers = np.asarray(values, np.float32)
    count = numbers.size if axis is None else numbers.shape[axis]
    rank = round((count - 1) * percent / 100)
    return np.take(np.partition(numbers, rank, axis), rank, axis)


def shrink(image: Array, scale: float) -> Array:
    """Return the image resized by `scale`, without aliasing. A scale above 1 enlarges the image.

    The image is first halved as often as possible. That is several times quicker than a single
    resize with `INTER_AREA`, which would also avoid aliasing.
    """
    width = max(1, round(image.shape[1] * scale))
    height = max(1, round(image.shape[0] * scale))
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        even_height = image.shape[0] // 2 * 2
        even_width = image.shape[1] // 2 * 2
        even = image[:even_height, :even_width]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if size_of(image) == (width, height):
        return image
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def resample(image: Array, mesh_px: Array, size: tuple[int, int]) -> Array:
    """Return a new image of `size` (width, height), sampled from `image` along a mesh.

    Think of the new image as cut into equal tiles. `mesh_px` has the shape (rows, columns, 2), and
    says where the middle of each tile lies in `image`. The pixels between are interpolated.
    """
    xs = cv2.resize(mesh_px[..., 0].astype(np.float32), size)
    ys = cv2.resize(mesh_px[..., 1].astype(np.float32), size)
    return cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
