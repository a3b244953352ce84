"""A quick look at one small frame of video: where the sheet is, and how well it shows. Nothing is read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import COLUMNS, ROWS
from village.scanner.coordinates import percentile, project, resample
from village.scanner.locate.grid_lattice import find_tables
from village.scanner.locate.markers import glance_at_sheets, points_of
from village.scanner.locate.warp import Warp
from village.scanner.recognise.ink import ink_of
from village.sheet.layout import CELL_HEIGHT, CELL_WIDTH, GRID, SHEET, Box

# The longer side of the frames that the page sends.
FRAME_PX = 640
# A grid without markers is sought at these sizes, one in each frame: for one that fills the frame, and a small one.
GRID_SEARCH_PX = (352, 576)
# Any three markers span both the sheet's width and its length, and two do not.
OUTLINING_MARKERS = 3
# A sheet is followed while this share of its grid's nodes move as one, to within each of these in turn.
FLOW_WINDOW, FLOW_AGREEMENT, FLOW_TOLERANCES_PX = (17, 17), 0.75, (4.0, 1.5, 0.8)
# The side of a cell in the flattened grid; and how far a line may stray from its place.
CELL_PX, STRAY_PX = 40, 4
# A dark patch wider than this is a hand or a shadow, and not a stroke.
STROKE_REACH_PX = 14
# A stretch of line that is weaker than this share of the usual one is hidden.
HIDDEN_LINE = 0.25
# Printed sides are about 0.8 as dark as their crossings. Below this share, there is only paper between them.
UNPRINTED_LINE = 0.4
# Out of 255: by this much a pixel is darker than any near it in the other view, if it is new ink.
NEW_INK = 26
# Two views of one sheet line up within this.
ALIGNED_PX = 2
# A cell has changed if this many of its pixels have. The smallest drawing has about twice as many.
CHANGED_PIXELS = 12


@dataclass(frozen=True)
class Glimpse:
    """A sheet in a frame. A table with labels in its cells has more columns or rows than a village."""

    frame: Array
    warp: Warp
    columns: int
    rows: int
    # What must be in view for a photo.
    whole: Box
    # False if so little of it shows that its outline is a guess.
    is_outlined: bool = True

    @property
    def has_markers(self) -> bool:
        return self.whole == SHEET

    @cached_property
    def outline_px(self) -> Array:
        return project(self.warp.homography, np.array(self.whole.corners))

    @cached_property
    def _flat(self) -> Array:
        """The grid and a border, in colour."""
        size = [cells * CELL_PX + 2 * STRAY_PX for cells in (self.columns, self.rows)]
        across, down = ((np.arange(4, side, 8) - STRAY_PX) / CELL_PX for side in size)
        mesh_mm = np.stack(
            np.meshgrid(GRID.x + CELL_WIDTH * across, GRID.y + CELL_HEIGHT * down), -1
        )
        return resample(self.frame, self.warp(mesh_mm), (size[0], size[1]))

    @cached_property
    def ink(self) -> Array:
        return ink_of(self._flat, 2 * STROKE_REACH_PX)

    @property
    def paper_level(self) -> float:
        """Out of 255."""
        return float(percentile(self._flat[::8, ::8, 1], 50))

    @cached_property
    def sharpness(self) -> float:
        """The share of the grid's edges that a slight blur takes away: near 0 if they are blurred already."""
        corners_px = project(
            self.warp.homography, np.array(_grid_box(self.columns, self.rows).corners)
        )
        left, top = np.maximum(corners_px.min(0), 0).astype(int)
        right, bottom = np.maximum(corners_px.max(0), (left + 4, top + 4)).astype(int)
        grey = np.pad(self.frame[top:bottom, left:right, 1], 2, "edge").astype(np.float32)
        blurred = cv2.GaussianBlur(grey, (5, 5), 1.0)
        # A shake blurs one way only.
        return min(1 - _edge_energy(blurred, axis) / _edge_energy(grey, axis) for axis in (0, 1))

    @cached_property
    def hidden_lines(self) -> int:
        """How many of the cells' inner sides cannot be seen, as under a hand.

        Some boards print no sides, only a small cross where cells meet. There the crosses are counted.
        """
        wide = cv2.dilate(self.ink, np.ones((2 * STRAY_PX + 1, 2 * STRAY_PX + 1), np.uint8))
        inside = wide[STRAY_PX:-STRAY_PX, STRAY_PX:-STRAY_PX]
        both_ways = (inside[CELL_PX::CELL_PX], inside.T[CELL_PX::CELL_PX])
        sides = [percentile(lines.reshape(-1, CELL_PX), 25, axis=1) for lines in both_ways]
        crossings = inside[CELL_PX::CELL_PX, CELL_PX::CELL_PX].ravel()
        has_sides = percentile(np.concatenate(sides), 50) > UNPRINTED_LINE * percentile(
            crossings, 50
        )
        return sum(map(_count_hidden, sides)) if has_sides else _count_hidden(crossings)

    def followed_into(self, frame: Array) -> Glimpse | None:
        """The same sheet in a later frame, by the Lucas–Kanade optical flow of its grid; `None` if that is lost.

        Finding it anew would be slower, and would put it in a slightly different place each time.
        """
        if frame.shape != self.frame.shape:
            return None
        nodes = np.stack(np.meshgrid(range(self.columns + 1), range(self.rows + 1)), -1).reshape(
            -1, 1, 2
        )
        nodes_px = self.warp((GRID.x, GRID.y) + nodes * (CELL_WIDTH, CELL_HEIGHT)).astype(
            np.float32
        )
        before, now = (cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in (self.frame, frame))
        moved_px, _, _ = cv2.calcOpticalFlowPyrLK(
            before, now, nodes_px, nodes_px.copy(), winSize=FLOW_WINDOW, maxLevel=2
        )
        agreeing = np.arange(len(nodes))
        for tolerance_px in FLOW_TOLERANCES_PX:
            motion = cv2.findHomography(nodes_px[agreeing], moved_px[agreeing])[0]
            if motion is None:
                return None
            agreeing = np.flatnonzero(
                np.linalg.norm(project(motion, nodes_px) - moved_px, axis=2) < tolerance_px
            )
            if len(agreeing) < FLOW_AGREEMENT * len(nodes):
                return None
        # A grid that has moved by a whole cell would look the same.
        if np.abs(moved_px - nodes_px)[agreeing].max() > self.warp.px_per_mm * CELL_HEIGHT / 2:
            return None
        return replace(
            self, frame=frame, warp=replace(self.warp, homography=motion @ self.warp.homography)
        )

    def cells_unlike(self, other: Glimpse) -> int:
        """How many cells have ink that the other view lacks, or lack ink that it has."""
        if self.ink.shape != other.ink.shape:
            return self.columns * self.rows
        # A grid without markers may be found either way up.
        ways_up = (
            [other.ink]
            if self.has_markers
            else [other.ink, np.ascontiguousarray(other.ink[::-1, ::-1])]
        )
        return min(self._cells_unlike(ink) for ink in ways_up)

    def _cells_unlike(self, other_ink: Array) -> int:
        differs = _is_new(self.ink, other_ink) | _is_new(other_ink, self.ink)
        cells = differs[STRAY_PX:-STRAY_PX, STRAY_PX:-STRAY_PX].reshape(
            self.rows, CELL_PX, self.columns, CELL_PX
        )
        clear_of_lines = cells[:, STRAY_PX:-STRAY_PX, :, STRAY_PX:-STRAY_PX]
        return int((clear_of_lines.sum((1, 3)) >= CHANGED_PIXELS).sum())


def _count_hidden(strengths: Array) -> int:
    """They are compared with one stronger than the median, since a hand may hide half of them."""
    return int((strengths < HIDDEN_LINE * percentile(strengths, 75)).sum())


def _is_new(ink: Array, before: Array) -> Array:
    """A stroke that is only sharper, and so darker, is not new."""
    near = cv2.dilate(before, np.ones((2 * ALIGNED_PX + 1, 2 * ALIGNED_PX + 1), np.uint8))
    return np.asarray(ink > 1.5 * near.astype(np.float32) + NEW_INK)


def _edge_energy(grey: Array, axis: int) -> float:
    """The fourth power leaves the sensor's noise next to no say."""
    squares = np.square(np.diff(grey, axis=axis))
    return float(np.square(squares).mean() ** 0.25) + 1e-6


def _grid_box(columns: int, rows: int) -> Box:
    return Box(GRID.x, GRID.y, columns * CELL_WIDTH, rows * CELL_HEIGHT)


def by_markers(frame: Array) -> Glimpse | None:
    """The one of our sheets that shows most of its markers."""
    sheets = glance_at_sheets(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    if not sheets:
        return None
    markers = max(sheets, key=len)
    return Glimpse(
        frame,
        Warp.fit(*points_of(markers)),
        COLUMNS,
        ROWS,
        SHEET,
        len(markers) >= OUTLINING_MARKERS,
    )


def by_grid(frame: Array, long_side_px: int) -> Glimpse | None:
    table = next(filter(None, find_tables(frame, long_side_px)), None)
    if not table:
        return None
    places, points_px = np.array(list(table)), np.array(list(table.values()))
    whole = _through_crossings(frame, places, points_px)
    if whole.hidden_lines < ROWS - 1:
        return whole
    # The board's border may have passed for an inner line, which adds a row or a column of cells with no sides.
    parts = (
        _through_crossings(frame, places[kept], points_px[kept])
        for kept in _without_an_outer_line(places)
    )
    return next((part for part in parts if not part.hidden_lines), whole)


def _through_crossings(frame: Array, places: Array, points_px: Array) -> Glimpse:
    """`places` has the column and the row of each inner crossing."""
    crossings = places - places.min(0) + 1
    columns, rows = (crossings.max(0) + 1).tolist()
    points_mm = (GRID.x, GRID.y) + crossings * (CELL_WIDTH, CELL_HEIGHT)
    return Glimpse(frame, Warp.fit(points_mm, points_px), columns, rows, _grid_box(columns, rows))


def _without_an_outer_line(places: Array) -> Iterator[Array]:
    """A mask of the crossings for each outermost line of them that a village can spare."""
    for lines, cells in zip(places.T, (COLUMNS, ROWS), strict=True):
        if np.ptp(lines) + 2 > cells:
            yield lines > lines.min()
            yield lines < lines.max()
