"""NumPy arrays to OpenCV.js and back. JavaScript never frees OpenCV's memory, so everything is made in an `Arena`."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyodide.ffi import to_js

from browser.inside.scanner_part import cv

Array = NDArray[Any]
# By OpenCV's depth.
_TYPES = (np.uint8, np.int8, np.uint16, np.int16, np.int32, np.float32, np.float64)
_DEPTHS = ("8U", "8S", "16U", "16S", "32S", "32F", "64F")


class Arena:
    """Whatever is made through it is deleted when its `with` ends, whether or not that is by an error."""

    def __enter__(self) -> Arena:
        self._made: list[Any] = []
        return self

    def __exit__(self, *error: object) -> None:
        for made in reversed(self._made):
            made.delete()

    def own(self, made: Any) -> Any:
        self._made.append(made)
        return made

    def empty(self) -> Any:
        return self.own(cv.Mat.new())

    def mat(self, array: Array) -> Any:
        """(rows, columns) or (rows, columns, channels)."""
        rows, columns, channels = (*array.shape, 1, 1)[:3]
        kind = getattr(cv, f"CV_{_DEPTHS[_TYPES.index(array.dtype.type)]}C{channels}")
        mat = self.own(cv.Mat.new(rows, columns, kind))
        mat.data.assign(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
        return mat

    def vector(self, arrays: list[Array]) -> Any:
        vector = self.own(cv.MatVector.new())
        for array in arrays:
            vector.push_back(self.mat(array))
        return vector

    def arrays(self, vector: Any) -> tuple[Array, ...]:
        return tuple(array_of(self.own(vector.get(index))) for index in range(vector.size()))


def array_of(mat: Any) -> Array:
    """A copy, shaped as `cv2` would give it."""
    channels = mat.channels()
    array = np.empty((*mat.matSize, *[channels] * (channels > 1)), _TYPES[mat.depth()])
    if array.size:
        mat.data.assign_to(array.reshape(-1).view(np.uint8))
    return array


def into_new(name: str, sources: list[Array], *arguments: object) -> Array:
    """The usual form of a call: its source images, then its result, then the rest, among which may be more arrays."""
    with Arena() as arena:
        result, rest = arena.empty(), [arena.mat(one) if isinstance(one, np.ndarray) else one for one in arguments]
        getattr(cv, name)(*map(arena.mat, sources), result, *rest)
        return array_of(result)


def size(width_and_height: tuple[int, int] | None) -> Any:
    return cv.Size.new(*map(int, width_and_height or (0, 0)))


def scalar(colour: float | tuple[float, ...]) -> Any:
    levels = colour if isinstance(colour, tuple) else (colour,)
    return to_js([*levels, 0, 0, 0][:4])
