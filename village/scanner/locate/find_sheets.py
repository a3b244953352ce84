"""Where the villages are in a photo: by their markers if they have any, or else by their grids."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.coordinates import project
from village.scanner.locate.align import NODES_MM, align, has_turn_boxes
from village.scanner.locate.grid_lattice import Lattice, find_grids
from village.scanner.locate.markers import find_marked_sheets, points_of
from village.scanner.locate.warp import Warp
from village.scanner.recognise import crops, networks
from village.scanner.recognise.ink import FAINT, contrast, evenly_lit, ink_of_lit
from village.sheet.layout import CELL_HEIGHT, GRID, Box

# Sizes at which to look for a grid, the commonest first. Together they cover cells from 1/70 to 1/5 of the photo.
GRID_SEARCH_PX = (720, 1100, 440, 1600)
# In nats. Few photos are mirrored, and drawings alone cannot show it.
MIRROR_COST = 7.0
# No single cell may outvote several others on which way is up.
MAX_CELL_VOTE = 3.0
# A way up that is this much less likely than the best is not even read.
RULED_OUT = 20.0
# In signs that the network does not know, no way up that is not mirrored costs more than this.
UNFAMILIAR_WAY_UP = 5.0
# Closer than this, the printed sums are read to break the tie; each one read is worth this much.
TOO_CLOSE_TO_CALL = 4.0
# A place in a table is ruled out by cells that look this much like labels. At most this many places and ways are read.
LABELS_PROVED, MOST_WAYS_UP = 6.0, 6
# For labels below a village, and again for labels to its right.
LABELS_AFTER = 2.5
# No village's own cells look more like labels than this, unless its signs are digits.
MAX_LABEL_COST = 6.0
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
    """One village. `ways_up` is each (cost, warp) in which it may lie, starting with the likeliest."""

    ways_up: tuple[tuple[float, Warp], ...]
    is_our_layout: bool
    # The likeliest way up, if locating had to flatten it already.
    flat: Flat | None = None
    # True if its grid has more cells, which do not look like labels.
    oversized: bool = False
    # True if the photo also shows a larger grid, of which this one may be a corner.
    by_larger_grid: bool = False

    @property
    def warp(self) -> Warp:
        return self.ways_up[0][1]

    @property
    def middle_px(self) -> Array:
        return self.warp(np.array(GRID.centre))

    def other_ways_up(self, in_own_signs: bool) -> list[tuple[float, Warp]]:
        """Those worth reading, after the likeliest. A sign that seems upside down seems so in all its cells."""
        limit = UNFAMILIAR_WAY_UP if in_own_signs else np.inf
        ways = [
            (cost if warp.is_mirrored else min(cost, limit), warp)
            for cost, warp in self.ways_up[1:]
        ]
        return sorted((way for way in ways if way[0] < RULED_OUT), key=lambda way: way[0])[
            : MOST_WAYS_UP - 1
        ]

    def contains(self, point_px: Array) -> bool:
        x, y = project(np.linalg.inv(self.warp.homography), point_px)
        return bool(
            abs(x - GRID.centre[0]) < GRID.width / 2 and abs(y - GRID.centre[1]) < GRID.height / 2
        )


def by_markers(image: Array) -> tuple[list[Located], int]:
    """Our own sheets, and the number of markers that led to none."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    groups, strays = find_marked_sheets(grey)
    found: list[Located] = []
    for group in sorted(groups, key=len, reverse=True):
        warp = align(grey, *points_of(group))
        if warp is None:
            strays += len(group)
        elif not any(other.contains(warp(np.array(GRID.centre))) for other in found):
            found.append(Located(((0.0, warp),), is_our_layout=True))
    return found, strays


def by_grid(image: Array, long_side_px: int, known: list[Located]) -> tuple[list[Located], bool]:
    """The villages seen at one size, but for those already `known`; and whether a larger grid is there."""
    grids = find_grids(image, long_side_px)
    new = [
        places
        for places in filter(None, grids)
        if not any(other.contains(np.mean(list(places[0].values()), axis=0)) for other in known)
    ]
    return [_in_table(image, places) for places in new], not all(grids)


class _Place:
    """Some 6 × 5 cells of a grid, flattened, and what the `upright` network makes of them."""

    def __init__(self, image: Array, lattice: Lattice) -> None:
        self.points_px = np.array(list(lattice.values()))
        # These two have an entry for each of `FLIPS`.
        self.points_mm = [
            np.array([NODES_MM[::down, ::across][y, x] for x, y in lattice])
            for down, across in networks.FLIPS
        ]
        self.warps = [
            Warp.fit(points_mm, self.points_px, outlier_mm=OUTLIER_MM)
            for points_mm in self.points_mm
        ]
        self.flat = Flat.of(image, self.warps[0])
        logits = networks.run("upright", crops.upright_crops(self.flat.ink))
        votes = -logits[:, : len(networks.FLIPS)]
        self.flip_costs = np.minimum(votes - votes.min(1, keepdims=True), MAX_CELL_VOTE).sum(0)
        # In nats: how much its cells look like labels.
        self.label_cost = float(np.logaddexp(0, np.minimum(logits[:, -1], MAX_CELL_VOTE)).sum())


def _in_table(image: Array, lattices: list[Lattice]) -> Located:
    """A table's village is where its labels are not. Places that are about as likely are all left to the rules."""
    places = sorted(
        (_Place(image, lattice) for lattice in lattices), key=lambda place: place.label_cost
    )
    table_px = np.vstack([place.points_px for place in places]).mean(0) if len(places) > 1 else None
    best = _orient(image, places[0], table_px)
    if best.is_our_layout or len(places) == 1:
        return best
    ways_up = list(best.ways_up)
    for place in places[1:]:
        if (extra := place.label_cost - places[0].label_cost) < LABELS_PROVED:
            ways_up += [
                (cost + extra, warp) for cost, warp in _orient(image, place, table_px).ways_up
            ]
    # A sudoku's figures look like labels wherever they are.
    least, most = places[0].label_cost, places[-1].label_cost
    has_labels = most - least >= LABELS_PROVED and least < MAX_LABEL_COST
    return replace(best, ways_up=tuple(ways_up), oversized=not has_labels)


def _orient(image: Array, place: _Place, table_px: Array | None) -> Located:
    """`table_px` is the middle of the table that the village is in, if it is in one."""
    flat, warps = place.flat, place.warps
    grid = crops.cut(flat.ink, GRID)
    for (down, across), points_mm in zip(networks.FLIPS, place.points_mm, strict=True):
        flipped = np.zeros_like(flat.ink)
        crops.cut(flipped, GRID)[:] = grid[::down, ::across]
        if has_turn_boxes(flipped):
            warp = align(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), points_mm, place.points_px)
            if warp:
                return Located(((0.0, warp),), is_our_layout=True)

    faint = contrast(flat.lit) < FAINT
    # What is faint is likelier to be the mirror image of the page's other side.
    votes = place.flip_costs
    if table_px is not None:
        # A table has no printed points, and its drawings cannot show a mirror: they only say which end is the top.
        tops = np.array([down for down, _ in networks.FLIPS])
        votes = np.array([votes[tops == top].min() for top in tops])
    costs = votes + [MIRROR_COST * ((down != across) != faint) for down, across in networks.FLIPS]
    tied = np.flatnonzero(costs < costs.min() + TOO_CLOSE_TO_CALL)
    if table_px is not None:
        costs += [LABELS_AFTER * _labels_after(warp, table_px) for warp in warps]
    elif len(tied) > 1:
        from village.scanner.locate.printed_sums import sums_beside

        costs[tied] -= [TOO_CLOSE_TO_CALL * sums_beside(image, warps[index]) for index in tied]
    costs -= costs.min()
    ways_up = tuple((float(costs[i]), warps[i]) for i in np.argsort(costs))
    return Located(
        ways_up, is_our_layout=False, flat=flat.flipped(*networks.FLIPS[int(costs.argmin())])
    )


def _labels_after(warp: Warp, table_px: Array) -> int:
    """On how many of its two sides, below and to the right, the table goes on beyond the village."""
    offset_mm = project(np.linalg.inv(warp.homography), table_px) - GRID.centre
    return int((offset_mm > CELL_HEIGHT / 4).sum())
