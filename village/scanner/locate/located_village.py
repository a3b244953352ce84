"""What locating hands on to recognising: where one village is, and which ways up it may be."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.scanner.locate.warp import Warp
from village.scanner.recognise import crops
from village.scanner.recognise.ink import evenly_lit, ink_of_lit
from village.sheet.layout import GRID, Layout

# A way up that costs this much more than the likeliest way is not even read.
RULED_OUT_NATS = 20.0
# Some players draw signs of their own, such as letters, instead of the rulebook's shapes. For such
# a village, the cost of each way up that is not mirrored is capped at this.
MAX_UNFAMILIAR_NATS = 5.0
# At most this many ways up are read, because each takes another run of the networks.
MAX_WAYS_UP = 6
# This area holds the grid and every crop of a cell. It has the same centre as the grid.
AROUND_GRID = GRID.inset(-7)


class Flat(NamedTuple):
    """Three images of one flattened sheet: as photographed, evenly lit, and as ink."""

    colour: Array
    lit: Array
    ink: Array

    @classmethod
    def of(cls, image: Array, warp: Warp) -> Flat:
        colour = warp.flatten(image)
        lit = evenly_lit(colour, crops.REACH_PX)
        return cls(colour, lit, ink_of_lit(lit))

    def flipped(self, down: int, across: int) -> Flat:
        """Return the sheet as if it had been flattened another way up.

        `down` and `across` are 1, or -1 to reverse that direction. Only `AROUND_GRID` is flipped,
        and the rest of the sheet stays as it was.
        """
        layers = []
        for layer in self:
            copy = layer.copy()
            grid = crops.cut(layer, AROUND_GRID)
            crops.cut(copy, AROUND_GRID)[:] = grid[::down, ::across]
            layers.append(copy)
        return Flat(*layers)


class WayUp(NamedTuple):
    """One way in which a village may lie in the photo.

    If the grid has extra rows or columns for labels, a way up also says which cells to read.
    """

    # The cost is in nats, and is 0 for the way that locating finds likeliest.
    cost: float
    warp: Warp


@dataclass(frozen=True)
class Located:
    """One village in a photo."""

    # The likeliest way comes first.
    ways_up: tuple[WayUp, ...]
    # This is `None` for a board that is not our own sheet.
    layout: Layout | None
    # This is the sheet flattened the likeliest way up, if locating has had to flatten it already.
    flat: Flat | None = None
    # This is true if the grid has more cells than a village, and the extra cells do not look
    # like labels.
    oversized: bool = False
    # This is true if the photo also shows a larger grid, of which this grid may be a corner.
    by_larger_grid: bool = False

    @classmethod
    def our_sheet(cls, warp: Warp, layout: Layout) -> Located:
        """Return the place of one of our own sheets, whose print shows which way is up."""
        return cls((WayUp(0.0, warp),), layout)

    @property
    def warp(self) -> Warp:
        """The warp of the likeliest way up."""
        return self.ways_up[0].warp

    @property
    def middle_px(self) -> Array:
        return self.warp(np.array(GRID.centre))

    def other_ways_up(self, in_own_signs: bool) -> list[WayUp]:
        """Return the ways up that are worth reading after the likeliest way, the cheapest first.

        The cost of a way up is a sum over the cells, as if each cell were independent evidence.
        But if the `upright` network takes a sign of the player's own for upside down, it repeats
        that mistake in every cell that has the sign. So with `in_own_signs` we cap the cost.
        """
        worth_reading = []
        for cost, warp in self.ways_up[1:]:
            if in_own_signs and not warp.is_mirrored:
                cost = min(cost, MAX_UNFAMILIAR_NATS)
            if cost < RULED_OUT_NATS:
                worth_reading.append(WayUp(cost, warp))
        worth_reading.sort(key=lambda way_up: way_up.cost)
        return worth_reading[: MAX_WAYS_UP - 1]

    def contains(self, point_px: Array) -> bool:
        """Return whether a point of the photo lies inside this village's grid."""
        across_mm, down_mm = abs(self.warp.to_sheet(point_px) - GRID.centre)
        return bool(across_mm < GRID.width / 2 and down_mm < GRID.height / 2)
