"""A picture that is not yet decoded, by whatever can decode it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from village.scanner.arrays import Array
from village.words import Text, VillageError


@dataclass(frozen=True)
class Picture:
    """A photo or a page. `pixels(n)` is BGR, with a longer side from `n` to twice `n` where it has that many."""

    long_side_px: int
    pixels: Callable[[int], Array]


def check_size(size: tuple[int, int], limit: int, name: str) -> None:
    if size[0] * size[1] > limit:
        raise VillageError(
            Text("error.too_many_pixels", name=name, width=size[0], height=size[1], limit=limit // 10**6)
        )
