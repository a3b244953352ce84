"""The `cv2` calls that village makes, on OpenCV.js. Only the arguments that it uses are taken."""

from __future__ import annotations

import numpy as np
from pyodide.ffi import JsException, to_js

from browser.inside.opencv import aruco, dnn
from browser.inside.opencv.decoded_rows import decoded_jpeg
from browser.inside.opencv.mats import Arena, Array, array_of, into_new, scalar, size
from browser.inside.scanner_part import codecs, cv

__all__ = ["aruco", "dnn"]

# These are OpenCV's own values. They are written out because the scanner's modules name them as they are imported,
# which is before OpenCV.js has arrived.
BORDER_CONSTANT = 0
BORDER_REPLICATE = 1
COLOR_BGR2GRAY = 6
INTER_AREA = 3
INTER_LINEAR = 1
LINE_8 = 8
LINE_AA = 16
MORPH_CLOSE = 3
TM_CCOEFF_NORMED = 5
IMREAD_COLOR, IMREAD_IGNORE_ORIENTATION, IMWRITE_JPEG_QUALITY = 1, 128, 1
IMREAD_REDUCED_COLOR_2, IMREAD_REDUCED_COLOR_4, IMREAD_REDUCED_COLOR_8 = 17, 33, 65
_USUAL_QUALITY = 90

Pair = tuple[int, int]


def GaussianBlur(image: Array, ksize: Pair, sigma: float) -> Array:
    return into_new("GaussianBlur", [image], size(ksize), sigma)


def LUT(image: Array, table: Array) -> Array:
    return into_new("LUT", [image, table])


def addWeighted(first: Array, alpha: float, second: Array, beta: float, gamma: float) -> Array:
    with Arena() as arena:
        cv.addWeighted(arena.mat(first), alpha, arena.mat(second), beta, gamma, result := arena.empty())
        return array_of(result)


def bitwise_not(image: Array) -> Array:
    return np.invert(image)


def blur(image: Array, ksize: Pair) -> Array:
    return into_new("blur", [image], size(ksize))


def calcOpticalFlowPyrLK(
    before: Array, after: Array, points: Array, guesses: Array, winSize: Pair, maxLevel: int
) -> tuple[Array, None, None]:
    """Without which points were lost, or by how much."""
    with Arena() as arena:
        *given, moved = map(arena.mat, (before, after, points, guesses))
        cv.calcOpticalFlowPyrLK(*given, moved, arena.empty(), arena.empty(), size(winSize), maxLevel)
        return array_of(moved), None, None


def circle(image: Array, centre: Pair, radius: int, colour: tuple[float, ...], thickness: int) -> Array:
    with Arena() as arena:
        cv.circle(mat := arena.mat(image), cv.Point.new(*centre), radius, scalar(colour), thickness)
        image[...] = array_of(mat)
    return image


def contourArea(points: Array) -> float:
    with Arena() as arena:
        return float(cv.contourArea(arena.mat(points.reshape(-1, 1, 2))))


def cvtColor(image: Array, code: int) -> Array:
    return into_new("cvtColor", [image], code)


def dilate(image: Array, kernel: Array) -> Array:
    return into_new("dilate", [image], kernel)


def divide(image: Array, by: Array, scale: float) -> Array:
    return into_new("divide", [image, by], scale)


def findHomography(source: Array, target: Array) -> tuple[Array | None, None]:
    """Without the mask of the points that fit."""
    with Arena() as arena:
        points = (arena.mat(np.asarray(side, np.float64).reshape(-1, 1, 2)) for side in (source, target))
        found = arena.own(cv.findHomography(*points))
        return None if found.empty() else array_of(found), None


def imdecode(data: Array, flags: int) -> Array | None:
    """Only JPEG, at full size."""
    try:
        return decoded_jpeg(data.tobytes())[:, :]
    except JsException:
        return None


def imencode(suffix: str, image: Array, options: Pair = (IMWRITE_JPEG_QUALITY, _USUAL_QUALITY)) -> tuple[bool, Array]:
    """Only JPEG."""
    rgba = to_js(cvtColor(image, cv.COLOR_BGR2RGBA).reshape(-1))
    jpeg = codecs.encodeJpeg(rgba, image.shape[1], len(image), options[1])
    return True, np.frombuffer(jpeg.to_bytes(), np.uint8)


def matchTemplate(image: Array, patch: Array, method: int) -> Array:
    return into_new("matchTemplate", [image, patch], method)


def medianBlur(image: Array, ksize: int) -> Array:
    return into_new("medianBlur", [image], ksize)


def min(first: Array, second: Array) -> Array:
    return np.asarray(np.minimum(first, second))


def minMaxLoc(image: Array) -> tuple[float, float, Pair, Pair]:
    lowest, highest = (divmod(int(place), image.shape[1])[::-1] for place in (image.argmin(), image.argmax()))
    return float(image.min()), float(image.max()), lowest, highest


def morphologyEx(image: Array, operation: int, kernel: Array) -> Array:
    return into_new("morphologyEx", [image], operation, kernel)


def perspectiveTransform(points: Array, homography: Array) -> Array:
    return into_new("perspectiveTransform", [points], homography)


def polylines(
    image: Array,
    lines: list[Array],
    closed: bool,
    colour: float | tuple[float, ...],
    thickness: int,
    kind: int = LINE_8,
    shift: int = 0,
) -> Array:
    with Arena() as arena:
        outlines = arena.vector([line.reshape(-1, 1, 2) for line in lines])
        cv.polylines(mat := arena.mat(image), outlines, closed, scalar(colour), thickness, kind, shift)
        image[...] = array_of(mat)
    return image


def remap(image: Array, xs: Array, ys: Array, interpolation: int, borderMode: int = BORDER_CONSTANT) -> Array:
    return into_new("remap", [image], xs, ys, interpolation, borderMode)


def resize(image: Array, dsize: Pair | None, fx: float = 0, fy: float = 0, interpolation: int = INTER_LINEAR) -> Array:
    return into_new("resize", [image], size(dsize), fx, fy, interpolation)


def split(image: Array) -> tuple[Array, ...]:
    return tuple(np.ascontiguousarray(image[..., channel]) for channel in range(image.shape[2]))
