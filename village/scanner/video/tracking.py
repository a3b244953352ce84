"""A quick look at one small frame of video: where the sheet is, and how well the sheet shows.

No marks are read here. We only compare the ink of one frame with the ink of another.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import COLUMNS, ROWS
from village.scanner.coordinates import mesh_of, percentile, project, resample, square_kernel
from village.scanner.locate.grid_lattice import find_tables
from village.scanner.locate.markers import glance_at_sheets, points_of
from village.scanner.locate.warp import Warp
from village.scanner.recognise.ink import ink_of
from village.sheet.layout import CELL_HEIGHT, CELL_WIDTH, GRID, SHEET, Box

# The page sends frames whose longer side has this length.
FRAME_PX = 640
# A grid without markers is sought with the frame's longer side resized to one of these lengths.
# The first suits a grid that fills the frame, and the second suits a small grid.
GRID_SEARCH_PX = (352, 576)
# We need this many markers to trust the sheet's outline. Two markers lie along one line, so they
# say little about how far the sheet reaches to either side of that line.
OUTLINING_MARKERS = 3
# Optical flow follows each corner of a cell by the pixels in a window of this size around it.
FLOW_WINDOW_PX = (17, 17)
# The sheet is lost unless at least this share of those corners move together.
FLOW_AGREEMENT_SHARE = 0.75
# We fit one homography to the corners' motion in three rounds. After each round, only the corners
# that it predicts to within that round's tolerance are kept.
FLOW_TOLERANCES_PX = (4.0, 1.5, 0.8)
# Each cell has this side in the flattened grid.
CELL_PX = 40
# A line may stray this far from its place. The flattened grid has a border of the same width.
STRAY_PX = 4
# A dark patch wider than this is a hand or a shadow, and not a stroke.
SHADOW_PX = 28
# A side of a cell is hidden if it has less than this share of the ink of a typical side.
HIDDEN_LINE_SHARE = 0.25
# A crossing is a point where four cells meet. A printed side of a cell has about 0.8 times the ink
# of a crossing. If the typical side has no more than this share, the board prints only crossings.
UNPRINTED_LINE_SHARE = 0.4
# A pixel is new ink only if it is darker than the other frame by a margin of this many levels.
NEW_INK_LEVELS = 26
# Two flattened frames of one sheet line up to within this distance.
ALIGNED_PX = 2
# A cell has changed if this many of its pixels have. The smallest drawing has about twice as many.
CHANGED_PIXELS = 12

# This slice takes the border off a flattened grid, or the rim off a cell, along one axis.
_CLEAR_OF_RIM = slice(STRAY_PX, -STRAY_PX)
# Along one axis of a flattened grid without its border, this slice picks the inner lines.
_INNER_LINES = slice(CELL_PX, None, CELL_PX)


@dataclass(frozen=True)
class Glimpse:
    """A sheet as it appears in one frame."""

    frame: Array
    warp: Warp
    # These are more than a village's if the player has ruled extra columns or rows for labels.
    columns: int
    rows: int
    # All of this box must be in view for a photo: the whole of our sheet, or else the grid.
    whole: Box
    # This is false if so little of the sheet shows that its outline is a guess.
    is_outlined: bool = True

    @property
    def has_markers(self) -> bool:
        return self.whole == SHEET

    @property
    def cell_count(self) -> int:
        return self.columns * self.rows

    @cached_property
    def outline_px(self) -> Array:
        return project(self.warp.homography, np.array(self.whole.corners))

    @cached_property
    def _flat(self) -> Array:
        """The flattened grid and its border, in colour."""
        width_px = self.columns * CELL_PX + 2 * STRAY_PX
        height_px = self.rows * CELL_PX + 2 * STRAY_PX
        # The mesh has a point in the middle of each tile of 8 × 8 pixels.
        across_cells = (np.arange(4, width_px, 8) - STRAY_PX) / CELL_PX
        down_cells = (np.arange(4, height_px, 8) - STRAY_PX) / CELL_PX
        mesh_mm = _cells_to_mm(mesh_of(across_cells, down_cells))
        return resample(self.frame, self.warp(mesh_mm), (width_px, height_px))

    @cached_property
    def ink(self) -> Array:
        return ink_of(self._flat, SHADOW_PX)

    @property
    def paper_level(self) -> float:
        """How light the paper is, out of 255."""
        return float(percentile(self._flat[::8, ::8, 1], 50))

    @cached_property
    def sharpness(self) -> float:
        """How sharp the grid is, from 0 to 1.

        We blur the grid slightly, and measure what share of their strength its edges lose. Sharp
        edges lose a lot, and edges that are blurred already lose almost nothing.
        """
        grid = _grid_box(self.columns, self.rows)
        corners_px = project(self.warp.homography, np.array(grid.corners))
        left, top = np.maximum(corners_px.min(0), 0).astype(int)
        least_corner_px = (left + 4, top + 4)
        right, bottom = np.maximum(corners_px.max(0), least_corner_px).astype(int)
        green = self.frame[top:bottom, left:right, 1]
        original = np.pad(green, 2, "edge").astype(np.float32)
        blurred = cv2.GaussianBlur(original, (5, 5), 1.0)
        # A shake blurs in only one direction, so the worse direction counts.
        losses = []
        for axis in (0, 1):
            losses.append(1 - _edge_energy(blurred, axis) / _edge_energy(original, axis))
        return min(losses)

    @cached_property
    def hidden_lines(self) -> int:
        """How many of the cells' inner sides cannot be seen, for example under a hand.

        Some boards print no sides, but only a small cross where four cells meet. On such a board
        we count the hidden crosses instead.
        """
        widened = cv2.dilate(self.ink, square_kernel(2 * STRAY_PX + 1))
        grid = widened[_CLEAR_OF_RIM, _CLEAR_OF_RIM]
        horizontal_sides = _side_strengths(grid[_INNER_LINES])
        vertical_sides = _side_strengths(grid.T[_INNER_LINES])
        crossings = grid[_INNER_LINES, _INNER_LINES].ravel()
        usual_side = percentile(np.concatenate([horizontal_sides, vertical_sides]), 50)
        if usual_side > UNPRINTED_LINE_SHARE * percentile(crossings, 50):
            return _count_hidden(horizontal_sides) + _count_hidden(vertical_sides)
        return _count_hidden(crossings)

    def followed_into(self, frame: Array) -> Glimpse | None:
        """Return the same sheet in a later frame, or `None` if we have lost the sheet.

        We follow the corners of the cells by Lucas–Kanade optical flow. Finding the sheet anew
        would be slower, and would put it in a slightly different place each time.
        """
        if frame.shape != self.frame.shape:
            return None
        vertical_lines = range(self.columns + 1)
        horizontal_lines = range(self.rows + 1)
        nodes = mesh_of(vertical_lines, horizontal_lines).reshape(-1, 1, 2)
        nodes_px = self.warp(_cells_to_mm(nodes)).astype(np.float32)
        earlier = cv2.cvtColor(self.frame, cv2.COLOR_BGR2GRAY)
        later = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        moved_px, _, _ = cv2.calcOpticalFlowPyrLK(
            earlier, later, nodes_px, nodes_px.copy(), winSize=FLOW_WINDOW_PX, maxLevel=2
        )

        agreeing = np.arange(len(nodes))
        for tolerance_px in FLOW_TOLERANCES_PX:
            motion = cv2.findHomography(nodes_px[agreeing], moved_px[agreeing])[0]
            if motion is None:
                return None
            errors_px = np.linalg.norm(project(motion, nodes_px) - moved_px, axis=2)
            agreeing = np.flatnonzero(errors_px < tolerance_px)
            if len(agreeing) < FLOW_AGREEMENT_SHARE * len(nodes):
                return None

        # A grid that has moved by a whole cell looks as if it had not moved, so we do not trust a
        # move of more than half a cell.
        longest_move_px = np.abs(moved_px - nodes_px)[agreeing].max()
        if longest_move_px > self.warp.px_per_mm * CELL_HEIGHT / 2:
            return None
        moved_warp = replace(self.warp, homography=motion @ self.warp.homography)
        return replace(self, frame=frame, warp=moved_warp)

    def cells_unlike(self, other: Glimpse) -> int:
        """Return how many cells have ink that the other glimpse lacks, or lack ink that it has."""
        if self.ink.shape != other.ink.shape:
            return self.cell_count
        changed_cells = self._changed_cells(other.ink)
        if self.has_markers:
            return changed_cells
        # A grid without markers may have been found the other way up.
        turned_ink = np.ascontiguousarray(other.ink[::-1, ::-1])
        return min(changed_cells, self._changed_cells(turned_ink))

    def _changed_cells(self, other_ink: Array) -> int:
        differs = _is_new(self.ink, other_ink) | _is_new(other_ink, self.ink)
        in_grid = differs[_CLEAR_OF_RIM, _CLEAR_OF_RIM]
        by_cell = in_grid.reshape(self.rows, CELL_PX, self.columns, CELL_PX)
        changed_pixels = by_cell[:, _CLEAR_OF_RIM, :, _CLEAR_OF_RIM].sum((1, 3))
        return int((changed_pixels >= CHANGED_PIXELS).sum())


def _cells_to_mm(points_in_cells: Array) -> Array:
    """Return sheet millimetres for points that are measured in cells from the grid's top left."""
    return np.asarray((GRID.x, GRID.y) + points_in_cells * (CELL_WIDTH, CELL_HEIGHT))


def _grid_box(columns: int, rows: int) -> Box:
    return Box(GRID.x, GRID.y, columns * CELL_WIDTH, rows * CELL_HEIGHT)


def _side_strengths(lines: Array) -> Array:
    """Return, for each side of a cell along these lines, the level of ink that 3/4 of it has."""
    sides = lines.reshape(-1, CELL_PX)
    return np.asarray(percentile(sides, 25, axis=1))


def _count_hidden(strengths: Array) -> int:
    """Return how many sides, or crosses, are far weaker than a typical one."""
    # A hand may hide half of them, so the median would not be typical of those that show.
    typical = percentile(strengths, 75)
    return int((strengths < HIDDEN_LINE_SHARE * typical).sum())


def _is_new(ink: Array, other_ink: Array) -> Array:
    """Return which pixels of `ink` have nothing like them nearby in `other_ink`."""
    darkest_nearby = cv2.dilate(other_ink, square_kernel(2 * ALIGNED_PX + 1))
    # The factor allows for an old stroke that is only in better focus, and therefore darker.
    return np.asarray(ink > 1.5 * darkest_nearby.astype(np.float32) + NEW_INK_LEVELS)


def _edge_energy(grey: Array, axis: int) -> float:
    """Return how strong the edges are along one axis.

    We average the fourth powers of the steps, so that the sensor's noise hardly counts.
    """
    squares = np.square(np.diff(grey, axis=axis))
    return float(np.square(squares).mean() ** 0.25) + 1e-6


def by_markers(frame: Array) -> Glimpse | None:
    """Return whichever of our own sheets shows the most markers, or `None` if none shows two."""
    sheets = glance_at_sheets(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    if not sheets:
        return None
    markers = max(sheets, key=len)
    warp = Warp.fit(*points_of(markers))
    is_outlined = len(markers) >= OUTLINING_MARKERS
    return Glimpse(frame, warp, COLUMNS, ROWS, SHEET, is_outlined)


def by_grid(frame: Array, long_side_px: int) -> Glimpse | None:
    """Return the first village or table that shows with the frame resized to `long_side_px`."""
    tables = [table for table in find_tables(frame, long_side_px) if table]
    if not tables:
        return None
    places = np.array(list(tables[0]))
    points_px = np.array(list(tables[0].values()))
    glimpse = _through_crossings(frame, places, points_px)
    if glimpse.hidden_lines < ROWS - 1:
        return glimpse
    # The board's border may have passed for an inner line. That mistake adds a row or a column of
    # cells that have no sides, so we try the grid without each outermost line.
    for is_kept in _without_an_outer_line(places):
        smaller = _through_crossings(frame, places[is_kept], points_px[is_kept])
        if not smaller.hidden_lines:
            return smaller
    return glimpse


def _through_crossings(frame: Array, places: Array, points_px: Array) -> Glimpse:
    """Return the grid whose inner crossings have these columns and rows, and lie at `points_px`."""
    # The first inner crossing is one cell to the right of the grid's corner, and one cell down.
    crossings = places - places.min(0) + 1
    columns, rows = (crossings.max(0) + 1).tolist()
    warp = Warp.fit(_cells_to_mm(crossings), points_px)
    return Glimpse(frame, warp, columns, rows, _grid_box(columns, rows))


def _without_an_outer_line(places: Array) -> Iterator[Array]:
    """Yield masks of the crossings, each without the first or the last column or row of them.

    A column or a row is left out only if the grid would still be large enough for a village.
    """
    for lines, village_cells in zip(places.T, (COLUMNS, ROWS), strict=True):
        grid_cells = np.ptp(lines) + 2
        if grid_cells > village_cells:
            yield lines > lines.min()
            yield lines < lines.max()
