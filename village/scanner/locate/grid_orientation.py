"""Deciding which cells of a grid without markers are the village, and which way up the village is.

Some players rule a *table*: a grid with an extra row or column for labels or scores. A village
then has several possible *positions* in the grid, and each position may lie four ways up.

The four ways up are the `FLIPS`: upright, upside down, and the mirror image of each. The `upright`
network looks at each cell on its own, and gives a cost for each way up. These four costs are the
cell's *vote*, and we add up the votes of all the cells. A lower cost means a likelier way up.
"""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.locate.align import NODES_MM, align, count_printed_boxes, has_turn_boxes
from village.scanner.locate.grid_lattice import Lattice
from village.scanner.locate.located_village import Flat, Located, WayUp
from village.scanner.locate.warp import Warp
from village.scanner.recognise import crops, networks
from village.scanner.recognise.ink import FAINT_CONTRAST, contrast
from village.scanner.recognise.networks import FLIPS
from village.sheet.layout import CELL_HEIGHT, GRID
from village.sheet.printed_layouts import LAYOUTS

# A mirrored way up costs this much, because few photos are mirrored, and drawings alone cannot show
# whether a photo is. For a faint grid, `_mirror_costs` charges the other ways up instead.
MIRROR_NATS = 7.0
# The vote of one cell is capped at this, so that no single cell outvotes several others.
MAX_CELL_VOTE_NATS = 3.0
# If the costs of the best ways up are closer than this, we break the tie by reading the dice sums
# that are printed beside the rows. A way up then costs this much less for each row whose sums can
# be read that way up.
TOO_CLOSE_TO_CALL_NATS = 4.0
# A position's *label cost* is high if some of its cells look like a table's labels. It is the cost
# of supposing that none of them is a label. A position is ruled out if its label cost is this much
# higher than that of the best position.
LABELS_PROVED_NATS = 6.0
# Labels usually stand above a village and to its left. A way up costs this much if it puts labels
# below the village, and this much again if it puts labels to the right.
LABELS_AFTER_NATS = 2.5
# A real village has a lower label cost than this, unless the player writes digits in place of
# drawings.
MAX_LABEL_NATS = 6.0
# A hand-ruled line strays from its place by less than this. A warp ignores a crossing that strays
# further.
OUTLIER_MM = 4


class _Position:
    """A block of 6 × 5 cells that may be the village, with its flip costs and its label cost."""

    def __init__(self, image: Array, lattice: Lattice) -> None:
        self.points_px = np.array(list(lattice.values()))
        # `points_mm`, `warps` and `flip_costs` each have one entry for each of the `FLIPS`.
        self.points_mm: list[Array] = []
        self.warps: list[Warp] = []
        for down, across in FLIPS:
            nodes_mm = NODES_MM[::down, ::across]
            points_mm = np.array([nodes_mm[row, column] for column, row in lattice])
            self.points_mm.append(points_mm)
            self.warps.append(Warp.fit(points_mm, self.points_px, outlier_mm=OUTLIER_MM))
        self.flat = Flat.of(image, self.warps[0])

        logits = networks.run("upright", crops.upright_crops(self.flat.ink))
        cell_costs = -logits[:, : len(FLIPS)]
        above_cheapest_flip = cell_costs - cell_costs.min(1, keepdims=True)
        votes = np.minimum(above_cheapest_flip, MAX_CELL_VOTE_NATS)
        self.flip_costs: Array = votes.sum(0)

        label_log_odds = np.minimum(logits[:, -1], MAX_CELL_VOTE_NATS)
        # For each cell, this is minus the logarithm of the probability that it holds no label.
        no_label_costs = np.logaddexp(0, label_log_odds)
        self.label_cost = float(no_label_costs.sum())


def village_in_grid(image: Array, lattices: list[Lattice]) -> Located:
    """Return the village in one grid. Each lattice has the lines' crossings for one position.

    The best position is the one whose cells look least like labels. If another position is about as
    likely, its ways up are added to the result, so that the rules of the game can choose later.
    """
    positions = [_Position(image, lattice) for lattice in lattices]
    positions.sort(key=lambda position: position.label_cost)
    best, *others = positions
    if not others:
        return _orient(image, best, table_middle_px=None)

    table_middle_px = np.vstack([position.points_px for position in positions]).mean(0)
    located = _orient(image, best, table_middle_px)
    if located.layout:
        return located
    ways_up = list(located.ways_up)
    for position in others:
        extra_cost = position.label_cost - best.label_cost
        if extra_cost < LABELS_PROVED_NATS:
            for cost, warp in _orient(image, position, table_middle_px).ways_up:
                ways_up.append(WayUp(cost + extra_cost, warp))

    # A real table has labels in some positions and none in the best position. A sudoku fails this
    # test, because its figures look like labels in every position.
    label_spread = others[-1].label_cost - best.label_cost
    has_labels = label_spread >= LABELS_PROVED_NATS and best.label_cost < MAX_LABEL_NATS
    return replace(located, ways_up=tuple(ways_up), oversized=not has_labels)


def _orient(image: Array, position: _Position, table_middle_px: Array | None) -> Located:
    """Return the village at one position, with its ways up in order of cost.

    `table_middle_px` is the middle of the table around the village, or `None` if there is no table.
    """
    if our_sheet := _as_our_sheet(image, position):
        return our_sheet

    if table_middle_px is None:
        costs = _costs_on_a_board(image, position)
    else:
        costs = _costs_in_a_table(position, table_middle_px)
    costs -= costs.min()
    ways_up = []
    for flip in np.argsort(costs):
        ways_up.append(WayUp(float(costs[flip]), position.warps[flip]))
    down, across = FLIPS[int(costs.argmin())]
    upright = position.flat.flipped(down, across)
    return Located(tuple(ways_up), layout=None, flat=upright)


def _as_our_sheet(image: Array, position: _Position) -> Located | None:
    """Return the grid's exact place if it is our sheet with its markers unseen, or else `None`."""
    grid_ink = crops.cut(position.flat.ink, GRID)
    for (down, across), points_mm in zip(FLIPS, position.points_mm, strict=True):
        flipped = np.zeros_like(position.flat.ink)
        crops.cut(flipped, GRID)[:] = grid_ink[::down, ::across]
        if not has_turn_boxes(flipped):
            continue
        if located := _in_likeliest_layout(image, points_mm, position.points_px):
            return located
    return None


def _in_likeliest_layout(image: Array, points_mm: Array, points_px: Array) -> Located | None:
    """Return our sheet in the layout that has the most of its printed boxes in the photo.

    If only the village shows, then all the layouts fit equally well, and we take the newest.
    """
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    best = None
    most_boxes = 0
    for layout in LAYOUTS.values():
        warp = align(grey, layout, points_mm, points_px)
        if warp is None:
            continue
        flat = Flat.of(image, warp)
        boxes = count_printed_boxes(flat.ink, layout)
        # `LAYOUTS` lists the oldest layout first, so a newer layout wins a tie.
        if boxes >= most_boxes:
            most_boxes = boxes
            best = replace(Located.our_sheet(warp, layout), flat=flat)
    return best


def _costs_on_a_board(image: Array, position: _Position) -> Array:
    """Return the cost of each of the `FLIPS`, for a grid that has exactly a village's cells."""
    costs: Array = position.flip_costs + _mirror_costs(position.flat)
    tied_flips = np.flatnonzero(costs < costs.min() + TOO_CLOSE_TO_CALL_NATS)
    if len(tied_flips) > 1:
        from village.scanner.locate.printed_sums import sums_beside

        for flip in tied_flips:
            costs[flip] -= TOO_CLOSE_TO_CALL_NATS * sums_beside(image, position.warps[flip])
    return costs


def _costs_in_a_table(position: _Position, table_middle_px: Array) -> Array:
    """Return the cost of each of the `FLIPS`, for a village that is part of a larger table."""
    # On a printed board, the digits of the cells' points show whether the photo is mirrored. A
    # hand-ruled table has no such digits, and a drawing looks as good in a mirror. So here the
    # votes say only which end is the top, and two flips with the same top both get the lower of
    # their two costs.
    downs = np.array([down for down, _ in FLIPS])
    votes = []
    for down in downs:
        has_same_top = downs == down
        votes.append(position.flip_costs[has_same_top].min())
    costs: Array = np.array(votes) + _mirror_costs(position.flat)
    for flip, warp in enumerate(position.warps):
        costs[flip] += LABELS_AFTER_NATS * _labels_below_or_right(warp, table_middle_px)
    return costs


def _mirror_costs(flat: Flat) -> list[float]:
    """Return what each of the `FLIPS` costs for being mirrored, or for not being mirrored.

    A faint grid is probably showing through from the other side of the page. For such a grid the
    mirrored ways up are the likely ways.
    """
    expects_mirror = contrast(flat.lit) < FAINT_CONTRAST
    costs = []
    for down, across in FLIPS:
        is_mirrored = down != across
        costs.append(0.0 if is_mirrored == expects_mirror else MIRROR_NATS)
    return costs


def _labels_below_or_right(warp: Warp, table_middle_px: Array) -> int:
    """Return 1 if the table goes on below the village or to its right, 2 if both, and else 0."""
    offset_mm = warp.to_sheet(table_middle_px) - GRID.centre
    # An extra row or column moves the table's middle half a cell towards it.
    extends_right_and_down = offset_mm > CELL_HEIGHT / 4
    return int(extends_right_and_down.sum())
