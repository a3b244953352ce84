"""A picture that is not yet decoded, by whatever can decode it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from village.array_type import Array
from village.words import Text, VillageError


class Decoded(Protocol):
    """BGR pixels. They may be an array, or lie outside Python until a part is cut from them."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows_and_columns: tuple[slice, slice], /) -> Array: ...


@dataclass(frozen=True)
class Picture:
    """A photo or a page. `decode(n)` has a longer side from `n` to twice `n`, where it has that many pixels."""

    long_side_px: int
    decode: Callable[[int], Decoded]

    def pixels(self, long_side_px: int) -> Array:
        return self.decode(long_side_px)[:, :]


def check_size(size: tuple[int, int], limit: int, name: str) -> None:
    if size[0] * size[1] > limit:
        raise VillageError(
            Text(
                "error.too_many_pixels",
                name=name,
                width=size[0],
                height=size[1],
                limit=limit // 10**6,
            )
        )
