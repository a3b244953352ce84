"""Where the villages are in a photo: by their markers if they have any, or else by their grids."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from village.scanner import crops, networks
from village.scanner.align import NODES_MM, align, has_turn_boxes
from village.scanner.arrays import Array, project
from village.scanner.aruco import find_marked_sheets, points_of
from village.scanner.ink import FAINT, contrast, evenly_lit, ink_of_lit
from village.scanner.lattice import Lattice, find_lattices
from village.scanner.warp import Warp
from village.sheet.layout import GRID, Box

# Sizes at which to look for a grid, the commonest first. Together they cover cells from 1/70 to 1/5 of the photo.
GRID_SEARCH_PX = (720, 1100, 440, 1600)
# In nats. Few photos are mirrored, and drawings alone cannot show it.
MIRROR_COST = 7.0
# No single cell may outvote several others on which way is up.
MAX_CELL_VOTE = 3.0
# A way up that is this much less likely than the best is not even read.
RULED_OUT = 20.0
# Closer than this, the printed sums are read to break the tie; each one read is worth this much.
TOO_CLOSE_TO_CALL = 4.0
# A hand-ruled line strays from its place by less than this.
OUTLIER_MM = 4
AROUND_GRID = Box(GRID.x - 7, GRID.y - 7, GRID.width + 14, GRID.height + 14)


class Flat(NamedTuple):
    """A sheet flattened: as photographed, evenly lit, and as ink."""

    colour: Array
    lit: Array
    ink: Array

    @classmethod
    def of(cls, image: Array, warp: Warp) -> Flat:
        colour = warp.flatten(image)
        lit = evenly_lit(colour, crops.REACH_PX)
        return cls(colour, lit, ink_of_lit(lit))

    def flipped(self, down: int, across: int) -> Flat:
        """As if it had been flattened another way up. Only the grid and a border around it are kept."""
        flipped = Flat(*(layer.copy() for layer in self))
        for target, layer in zip(flipped, self, strict=True):
            crops.cut(target, AROUND_GRID)[:] = crops.cut(layer, AROUND_GRID)[::down, ::across]
        return flipped


@dataclass(frozen=True)
class Located:
    """One village. `ways_up` is each (cost, warp) that may be right, the likeliest first."""

    ways_up: tuple[tuple[float, Warp], ...]
    own_sheet: bool
    # The likeliest way up, if locating had to flatten it already.
    flat: Flat | None = None

    @property
    def warp(self) -> Warp:
        return self.ways_up[0][1]

    def covers(self, point_px: Array) -> bool:
        x, y = project(np.linalg.inv(self.warp.homography), point_px)
        return bool(abs(x - GRID.centre[0]) < GRID.width / 2 and abs(y - GRID.centre[1]) < GRID.height / 2)


def by_markers(image: Array) -> tuple[list[Located], int]:
    """Our own sheets, and the number of markers that led to none."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    groups, strays = find_marked_sheets(grey)
    found: list[Located] = []
    for group in sorted(groups, key=len, reverse=True):
        warp = align(grey, *points_of(group))
        if warp is None:
            strays += len(group)
        elif not any(other.covers(warp(np.array(GRID.centre))) for other in found):
            found.append(Located(((0.0, warp),), own_sheet=True))
    return found, strays


def by_grid(image: Array, long_side_px: int, known: list[Located]) -> list[Located]:
    """The grids of 6 × 5 cells seen at one size, but for those already `known`."""
    return [
        _orient(image, lattice)
        for lattice in find_lattices(image, long_side_px)
        if not any(other.covers(np.mean(list(lattice.values()), axis=0)) for other in known)
    ]


def _orient(image: Array, lattice: Lattice) -> Located:
    points_px = np.array(list(lattice.values()))
    places = [np.array([NODES_MM[::down, ::across][y, x] for x, y in lattice]) for down, across in networks.FLIPS]
    warps = [Warp.fit(points_mm, points_px, outlier_mm=OUTLIER_MM) for points_mm in places]
    flat = Flat.of(image, warps[0])
    ink = flat.ink

    grid = crops.cut(ink, GRID)
    for (down, across), points_mm in zip(networks.FLIPS, places, strict=True):
        flipped = np.zeros_like(ink)
        crops.cut(flipped, GRID)[:] = grid[::down, ::across]
        if has_turn_boxes(flipped) and (warp := align(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), points_mm, points_px)):
            return Located(((0.0, warp),), own_sheet=True)

    votes = -networks.run("upright", crops.upright_crops(ink))
    costs = np.minimum(votes - votes.min(1, keepdims=True), MAX_CELL_VOTE).sum(0)
    faint = contrast(flat.lit) < FAINT
    # What is faint is likelier to be the mirror image of the page's other side.
    costs += [MIRROR_COST * ((down != across) != faint) for down, across in networks.FLIPS]
    tied = np.flatnonzero(costs < costs.min() + TOO_CLOSE_TO_CALL)
    if len(tied) > 1:
        from village.scanner.printed import sums_beside

        costs[tied] -= [TOO_CLOSE_TO_CALL * sums_beside(image, warps[index]) for index in tied]
    costs -= costs.min()
    ways_up = tuple((float(costs[i]), warps[i]) for i in np.argsort(costs) if costs[i] < RULED_OUT)
    return Located(ways_up, own_sheet=False, flat=flat.flipped(*networks.FLIPS[int(costs.argmin())]))
