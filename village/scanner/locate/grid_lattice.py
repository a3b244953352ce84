"""Finding a grid that has no markers, from the points where its inner lines cross.

A village has 5 × 4 such *crossings*. A network marks every likely crossing in the photo. We pick
one crossing, the *seed*, and three more that form a first cell with it. From that cell we grow a
*lattice*, which gives each crossing a column and a row. We then look in the lattice for a *block*:
a rectangle of crossings that has the size of a village, or of a *table*. A table is a village with
extra rows or columns for labels.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import COLUMNS, ROWS
from village.scanner.coordinates import mesh_of, project, shrink, square_kernel
from village.scanner.recognise import networks
from village.scanner.recognise.ink import ink_of

# A village has this many crossings in each row of crossings.
CROSSINGS_ACROSS = COLUMNS - 1
# A village has this many crossings in each column of crossings.
CROSSINGS_DOWN = ROWS - 1
VILLAGE_CROSSINGS = CROSSINGS_ACROSS * CROSSINGS_DOWN
# The sides of the `grid` network's input must be multiples of this.
INPUT_STEP_PX = 32
# A peak in the network's output is a possible crossing if its probability is above this.
MIN_PEAK_PROBABILITY = 0.2
# A lattice is grown only from a crossing that has at least this probability.
MIN_SEED_PROBABILITY = 2 * MIN_PEAK_PROBABILITY
# Only this many of the likeliest peaks are kept, which bounds the time spent on lattices.
MAX_PEAKS = 250
# A crossing may lie this far from where the rest of the lattice predicts it, as a share of a cell's
# side. Hand-ruled lines stray that much.
TOLERANCE_CELLS = 0.27
# At least this share of a grid's crossings must be found.
MIN_FOUND_SHARE = 0.7
MIN_CROSSINGS = round(MIN_FOUND_SHARE * VILLAGE_CROSSINGS)
# A table may have these numbers of extra (columns, rows), for labels or scores.
EXTRA_LINES = ((0, 0), (1, 1), (1, 0), (0, 1), (2, 1))
# The sides of the first cell must meet at nearly a right angle: its sine must be above this.
MIN_SINE = 0.85
# The longer side of the first cell must be less than this many times the shorter side.
MAX_SIDE_RATIO = 1.67
# The shorter side of the first cell must be less than this many times the distance from the seed
# to its second nearest crossing. A longer side has probably skipped a crossing.
MAX_SKIP_RATIO = 1.3
# With this many crossings we can fit a homography. With fewer we fit only an affine map.
MIN_PERSPECTIVE_CROSSINGS = 9
# Each place in a lattice has a weight, from 0 for no crossing to 1 for a sure crossing. A block is
# only part of a larger grid if a row or column just outside it has a mean weight of more than this
# share of the mean weight inside it.
MAX_BEYOND_SHARE = 0.6
# Each outermost row and column of a block must have at least this mean weight. Otherwise the real
# grid is smaller than the block.
MIN_EDGE_WEIGHT = 0.35
# Each outermost row and column must also have this many times the mean weight of any row or column
# just outside the block.
MIN_EDGE_RATIO = 1.3
# A lattice with more than this many times a village's crossings, if it is not a table, is some
# other grid. Its crossings are not used to grow another lattice.
OTHER_GRID_RATIO = 1.4
# Along one axis, these steps reach a place and its two neighbours.
NEIGHBOUR_STEPS = (-1, 0, 1)

# A place is the column and the row of a crossing.
Place = tuple[int, int]
# A lattice gives the point in the photo, in pixels, of the crossing at each place.
Lattice = dict[Place, Array]
# While a lattice grows, it gives each crossing as an index into the array of all the peaks.
IndexLattice = dict[Place, int]
_Crossing = TypeVar("_Crossing")


def find_grids(image: Array, long_side_px: int) -> list[list[Lattice]]:
    """Return, for each grid seen at this size, the positions that a village could have in it.

    A grid of 6 × 5 cells has one position, a table has several, and a larger grid has none. No
    position is mirrored, but a position may be upside down.
    """
    tables = find_tables(image, long_side_px)
    return [_village_positions(table) if table else [] for table in tables]


def find_tables(image: Array, long_side_px: int) -> list[Lattice]:
    """Return the crossings of each grid seen with the photo's longer side at `long_side_px`.

    A grid that is too large to be a village or a table is returned as an empty lattice.
    """
    points_px, probabilities = _find_crossings(image, long_side_px)
    if len(points_px) < MIN_CROSSINGS:
        return []
    tables = []
    used: set[int] = set()
    for seed in range(len(points_px)):
        if seed in used or probabilities[seed] < MIN_SEED_PROBABILITY:
            continue
        lattice = _first_cell(points_px, seed)
        if not lattice or not used.isdisjoint(lattice.values()):
            continue
        _grow(points_px, lattice)
        table = _table_in(lattice, probabilities)
        if table or len(lattice) > OTHER_GRID_RATIO * VILLAGE_CROSSINGS:
            used.update(lattice.values())
            tables.append({place: points_px[index] for place, index in table.items()})
    return tables


def _find_crossings(image: Array, long_side_px: int) -> tuple[Array, Array]:
    """Return the (n, 2) likely crossings in `image` and their probabilities, the likeliest first.

    The network finds a grid's crossings if the cells are 22 to 80 pixels wide in the resized image.
    """
    scale = long_side_px / max(image.shape)
    ink = ink_of(shrink(image, scale), networks.GRID_REACH_PX)
    up_to_next_step = [(0, -length % INPUT_STEP_PX) for length in ink.shape]
    ink = np.pad(ink, up_to_next_step)
    log_odds = networks.run("grid", ink[None])[0, 0]
    probabilities = networks.sigmoid(np.clip(log_odds, -30, 30))
    # The padding gives every peak of this heat map eight neighbours.
    heat = np.pad(probabilities, 1)
    is_highest_nearby = heat >= cv2.dilate(heat, square_kernel(5))
    rows, columns = np.nonzero(is_highest_nearby & (heat > MIN_PEAK_PROBABILITY))
    likeliest = np.argsort(-heat[rows, columns])[:MAX_PEAKS]
    rows = rows[likeliest]
    columns = columns[likeliest]

    unpadded_peaks = np.stack([columns, rows], 1) - 1
    peaks = unpadded_peaks + _offsets_to_centre(heat, rows, columns)
    resized_px = peaks * networks.GRID_STRIDE
    points_px = (resized_px + 0.5) / scale - 0.5
    return points_px, heat[rows, columns]


def _offsets_to_centre(heat: Array, rows: Array, columns: Array) -> Array:
    """Return the (x, y) step from each peak to the centre of mass of the 3 × 3 values around it."""
    steps = mesh_of(NEIGHBOUR_STEPS, NEIGHBOUR_STEPS).reshape(-1, 2)
    steps_across, steps_down = steps.T
    nearby_rows = rows[:, None] + steps_down
    nearby_columns = columns[:, None] + steps_across
    weights = heat[nearby_rows, nearby_columns] ** 2
    total_weights = weights.sum(1, keepdims=True)
    return np.asarray(weights @ steps / total_weights)


def _first_cell(points_px: Array, seed: int) -> IndexLattice | None:
    """Return four crossings that form a roughly square cell with the seed at (0, 0), if any do.

    The second axis is a clockwise quarter turn from the first, so the lattice is never mirrored.
    """
    offsets = points_px - points_px[seed]
    lengths = np.hypot(*offsets.T)
    nearest = np.argsort(lengths)[1:6]
    for right, below in product(nearest, nearest):
        area = np.linalg.det(offsets[[right, below]])
        sine = area / max(1e-6, lengths[right] * lengths[below])
        shorter, longer = sorted(lengths[[right, below]])
        if sine <= MIN_SINE or longer >= MAX_SIDE_RATIO * shorter:
            continue
        skips_a_crossing = shorter >= MAX_SKIP_RATIO * lengths[nearest[1]]
        if skips_a_crossing:
            continue
        from_fourth_corner = offsets - offsets[right] - offsets[below]
        misses_px = np.hypot(*from_fourth_corner.T)
        if misses_px.min() < TOLERANCE_CELLS * lengths[right]:
            return {
                (0, 0): seed,
                (1, 0): int(right),
                (0, 1): int(below),
                (1, 1): int(misses_px.argmin()),
            }
    return None


def _grow(points_px: Array, lattice: IndexLattice) -> None:
    """Extend the lattice with the points that fall on its empty places, until there are no more.

    Each round fits a map to the crossings so far, and fills only places next to those crossings.
    """
    while True:
        to_places = _fit_places(points_px, lattice)
        if to_places is None:
            return
        # A homography sends a point near its horizon to infinity, so we keep the results finite.
        exact_places = np.nan_to_num(project(to_places, points_px))
        exact_places = np.clip(exact_places, -1000, 1000)
        from_nearest_place = exact_places - np.rint(exact_places)
        misses_cells = np.hypot(*from_nearest_place.T)
        closest_first = np.argsort(misses_cells)
        close_count = (misses_cells < TOLERANCE_CELLS).sum()
        within_reach = _with_neighbours(lattice)
        size_before = len(lattice)
        for index in closest_first[:close_count]:
            x, y = exact_places[index]
            place = (round(x), round(y))
            if place in within_reach and place not in lattice and index not in lattice.values():
                lattice[place] = int(index)
        if len(lattice) == size_before:
            return


def _fit_places(points_px: Array, lattice: IndexLattice) -> Array | None:
    """Return the 3 × 3 map from pixels to the lattice's places, or `None` if no map fits."""
    places = np.array(list(lattice), np.float64)
    known_px = points_px[list(lattice.values())]
    if len(lattice) >= MIN_PERSPECTIVE_CROSSINGS:
        return cv2.findHomography(known_px, places)[0]
    homogeneous_px = np.c_[known_px, np.ones(len(lattice))]
    affine = np.linalg.lstsq(homogeneous_px, places)[0].T
    return np.vstack([affine, [0, 0, 1]])


def _with_neighbours(lattice: IndexLattice) -> set[Place]:
    """Return the places of a lattice and the eight places around each of them."""
    places: set[Place] = set()
    for across, down in product(NEIGHBOUR_STEPS, repeat=2):
        places.update(_shifted(lattice, across, down))
    return places


def _table_in(lattice: IndexLattice, probabilities: Array) -> IndexLattice:
    """Return the part of a lattice that is a whole village or table. It is empty if none is."""
    for extra_columns, extra_rows in EXTRA_LINES:
        across = CROSSINGS_ACROSS + extra_columns
        down = CROSSINGS_DOWN + extra_rows
        blocks = _blocks(lattice, probabilities, across, down)
        best = max(blocks, key=lambda block: block.inner_weights.sum(), default=None)
        if best and best.is_whole_grid():
            return _cropped(best.lattice, best.left, best.top, across, down)
    return {}


class _Block(NamedTuple):
    """A rectangle of places in a lattice, which may be exactly the crossings of one grid."""

    lattice: IndexLattice
    left: int
    top: int
    # Each place has a weight from 0, for no crossing, to 1, for a sure crossing. The array is
    # indexed by column and then row, and includes a ring of places around the rectangle.
    weights: Array

    @property
    def inner_weights(self) -> Array:
        return self.weights[1:-1, 1:-1]

    def is_whole_grid(self) -> bool:
        """Return whether the grid in the photo is exactly this block: no smaller and no larger."""
        inner = self.inner_weights
        strongest_beyond = max(side[1:-1].mean() for side in _sides(self.weights))
        weakest_edge = min(side.mean() for side in _sides(inner))
        is_sparse = (inner > 0).mean() < MIN_FOUND_SHARE
        goes_on = strongest_beyond > MAX_BEYOND_SHARE * inner.mean()
        stops_short = weakest_edge < max(MIN_EDGE_WEIGHT, MIN_EDGE_RATIO * strongest_beyond)
        return not (is_sparse or goes_on or stops_short)


def _sides(weights: Array) -> list[Array]:
    """Return the four outermost lines of an array."""
    left, *_, right = weights
    top, *_, bottom = weights.T
    return [left, right, top, bottom]


def _blocks(
    lattice: IndexLattice, probabilities: Array, across: int, down: int
) -> Iterator[_Block]:
    """Yield each block of `across` × `down` places in a lattice, and in the lattice on its side."""
    for turned in (lattice, _quarter_turned(lattice)):
        left, top, right, bottom = _bounds(turned)
        width = right - left + 1
        height = bottom - top + 1
        weights = np.zeros((width, height))
        for place, index in _shifted(turned, -left, -top).items():
            weights[place] = min(1, 1.5 * probabilities[index])
        # A block at the edge of the lattice also needs a ring of places around it.
        weights = np.pad(weights, 1)
        for x in range(width - across + 1):
            columns = slice(x, x + across + 2)
            for y in range(height - down + 1):
                rows = slice(y, y + down + 2)
                yield _Block(turned, left + x, top + y, weights[columns, rows])


def _village_positions(table: Lattice) -> list[Lattice]:
    """Return each position that a village could have in a table, or in the table on its side.

    A position is the crossings of a block of 6 × 5 cells. Its first crossing has the place (1, 1),
    because (0, 0) stands for the village's top left corner, where no inner lines cross.
    """
    positions = []
    for turned in (table, _quarter_turned(table)):
        left, top, right, bottom = _bounds(turned)
        lefts = range(left, right - CROSSINGS_ACROSS + 2)
        tops = range(top, bottom - CROSSINGS_DOWN + 2)
        for x, y in product(lefts, tops):
            crossings = _cropped(turned, x, y, CROSSINGS_ACROSS, CROSSINGS_DOWN)
            if len(crossings) >= MIN_CROSSINGS:
                positions.append(_shifted(crossings, 1, 1))
    return positions


def _bounds(lattice: dict[Place, _Crossing]) -> tuple[int, int, int, int]:
    """Return the first column, the first row, the last column and the last row of a lattice."""
    columns, rows = zip(*lattice, strict=True)
    return min(columns), min(rows), max(columns), max(rows)


def _quarter_turned(lattice: dict[Place, _Crossing]) -> dict[Place, _Crossing]:
    return {(y, -x): crossing for (x, y), crossing in lattice.items()}


def _shifted(lattice: dict[Place, _Crossing], columns: int, rows: int) -> dict[Place, _Crossing]:
    return {(x + columns, y + rows): crossing for (x, y), crossing in lattice.items()}


def _cropped(
    lattice: dict[Place, _Crossing], left: int, top: int, across: int, down: int
) -> dict[Place, _Crossing]:
    """Return the crossings in a rectangle of places, with the rectangle's top left as (0, 0)."""
    return {
        (x, y): crossing
        for (x, y), crossing in _shifted(lattice, -left, -top).items()
        if 0 <= x < across and 0 <= y < down
    }
