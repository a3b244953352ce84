"""A photo or a page that has not been decoded yet, whichever library is to decode it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from village.array_type import Array
from village.words import Text, VillageError


class Decoded(Protocol):
    """BGR pixels from which a part can be cut.

    This is usually an array. When the scanner runs inside a browser, it is an object that leaves
    the pixels with the browser, and copies into Python only the part that is cut out.
    """

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows_and_columns: tuple[slice, slice], /) -> Array: ...


@dataclass(frozen=True)
class Picture:
    """A photo or a page, which can be decoded at any size."""

    # This is the longer side of the picture at its full size.
    long_side_px: int
    # `decode(n)` returns pixels whose longer side is from `n` to twice `n`. A picture that is
    # smaller than `n` is not enlarged.
    decode: Callable[[int], Decoded]

    def pixels(self, long_side_px: int) -> Array:
        """Return the whole of `decode(long_side_px)` as an array."""
        return self.decode(long_side_px)[:, :]


def check_size(size: tuple[int, int], limit: int, name: str) -> None:
    """Raise VillageError if a picture of `size` (width, height) has more than `limit` pixels."""
    width, height = size
    if width * height > limit:
        megapixels = limit // 10**6
        raise VillageError(
            Text("error.too_many_pixels", name=name, width=width, height=height, limit=megapixels)
        )
