"""Fitting a warp to the printed lines of our own sheet, and noticing where the lines are missing.

A *landmark* is a point that the printed lines around it make easy to find: a corner of a cell, or
the point between two boxes for digits. We flatten the photo with a rough warp, find each landmark
by template matching, and fit a better warp to the places where the landmarks really are.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import COLUMNS, ROWS
from village.scanner.coordinates import mesh_of, percentile, square_kernel
from village.scanner.locate.warp import Warp
from village.scanner.recognise.crops import BORDER_MM, FLAT_PX_PER_MM, FLAT_SIZE, to_flat
from village.sheet.layout import CELL_BOXES, CELL_HEIGHT, CELL_WIDTH, GRID, TURN_BOXES, Box, Layout

# Landmarks are matched on a sheet that is flattened at this low resolution, for speed.
MATCH_PX_PER_MM = 3
# The template of a landmark reaches this far from the landmark in each direction.
PATCH_REACH_MM = 9
# The flattened photo and the template of the whole sheet are both padded by this much, so that the
# search for a landmark never runs off either image.
PADDING_PX = 16 * MATCH_PX_PER_MM
# A match with a lower correlation than this is as likely to be a drawing as the print.
MIN_CORRELATION = 0.3
# We match the landmarks and refit the warp in up to three passes, which look this far from each
# landmark's expected place. The first pass must look as far as a fold can move a landmark.
PASS_REACHES_MM = (5.0, 4.0, 2.0)
# Before those passes, we look for each landmark only near its expected place. If we find this share
# of them, and the warp then settles, the sheet lies flat and the passes are skipped. We do not ask
# for all of them, because drawings hide a few landmarks on most sheets. Looking for only half of
# them would be quicker, but a wrong match would then have too few neighbours to show it up.
LIES_FLAT_SHARE = 0.85
# If a pass finds fewer landmarks than this, the photo does not show our sheet.
MIN_LANDMARKS = 16
# A fit drops its outliers and keeps its other points. If the last fit keeps a smaller share of its
# points than this, the photo does not show our sheet.
MIN_KEPT_SHARE = 0.6
# A landmark is an outlier if it is found further than this from where the other points put it. Its
# template has probably matched a player's drawing.
OUTLIER_MM = 1.0
# The warp has settled once a fit moves no landmark as far as this. A further pass would flatten the
# photo in almost the same way, and so would find the same matches.
SETTLED_MM = 0.9
# A side of a box is hidden if it has less than this share of the ink that the same side (the top
# side, for example) has in a typical box.
HIDDEN_LINE_SHARE = 0.2
# To see whether a side of a printed box is there, we compare its ink with the paper that lies this
# far beside it.
BESIDE_LINE_MM = 1.6
# A turn box is the small printed box for the turn number in each cell of our sheet. A grid is ours
# if more than this share of its cells show a turn box.
MIN_TURN_BOX_SHARE = 0.45

# These are the corners of all the cells, with the shape (ROWS + 1, COLUMNS + 1, 2).
NODES_MM = mesh_of(
    GRID.x + CELL_WIDTH * np.arange(COLUMNS + 1),
    GRID.y + CELL_HEIGHT * np.arange(ROWS + 1),
)


class _Matches(NamedTuple):
    """The landmarks that were found, and how far each lies from where the warp put it."""

    landmarks_mm: Array
    shifts_mm: Array


class _Fit(NamedTuple):
    """A warp that was fitted to some matches, and how the fit went."""

    warp: Warp
    # This is the share of the offered points that were not dropped as outliers.
    kept_share: float
    # This is how far the warp has moved the landmark that it moved furthest.
    furthest_move_mm: float

    @property
    def shows_our_sheet(self) -> bool:
        return self.kept_share >= MIN_KEPT_SHARE

    @property
    def has_settled(self) -> bool:
        return self.shows_our_sheet and self.furthest_move_mm < SETTLED_MM


def align(grey: Array, layout: Layout, points_mm: Array, points_px: Array) -> Warp | None:
    """Return a warp that fits both some known points and the printed lines of our sheet.

    The known points are the corners of markers, or the crossings of the grid. `points_mm` gives
    them on the sheet, and `points_px` in the photo. The result is `None` if the photo does not show
    our sheet where the known points say.
    """

    def refit(warp: Warp, matches: _Matches) -> _Fit:
        all_mm = np.vstack([points_mm, matches.landmarks_mm])
        all_px = np.vstack([points_px, warp(matches.landmarks_mm + matches.shifts_mm)])
        fitted = Warp.fit(all_mm, all_px, OUTLIER_MM)
        moves_px = np.hypot(*(fitted(landmarks_mm) - warp(landmarks_mm)).T)
        return _Fit(fitted, len(fitted.anchors_mm) / len(all_mm), moves_px.max() / warp.px_per_mm)

    template = _template(layout)
    landmarks_mm = _landmarks(layout)
    warp = Warp.fit(points_mm, points_px)
    lines = _lines(grey, warp)
    matches = _match_landmarks(lines, template, PASS_REACHES_MM[-1], landmarks_mm)
    if len(matches.landmarks_mm) >= LIES_FLAT_SHARE * len(landmarks_mm):
        fit = refit(warp, matches)
        if fit.has_settled:
            return fit.warp

    for earlier_passes, reach_mm in enumerate(PASS_REACHES_MM):
        if earlier_passes:
            lines = _lines(grey, warp)
        matches = _match_landmarks(lines, template, reach_mm, landmarks_mm)
        if len(matches.landmarks_mm) < MIN_LANDMARKS:
            return None
        fit = refit(warp, matches)
        warp = fit.warp
        if fit.has_settled:
            break
    return warp if fit.shows_our_sheet else None


def _to_match_px(points_mm: Array) -> Array:
    """Return where points of the sheet lie in the images that are matched, before padding."""
    return np.asarray((points_mm + BORDER_MM) * MATCH_PX_PER_MM - 0.5)


@cache
def _landmarks(layout: Layout) -> Array:
    """Return the corners of the cells, and a point between the first two boxes of each number."""
    between_boxes_mm = []
    for first, second, *_ in layout.number_boxes.values():
        between_boxes_mm.append(((first.right + second.x) / 2, second.centre[1]))
    return np.vstack([NODES_MM.reshape(-1, 2), between_boxes_mm])


@cache
def _template(layout: Layout) -> Array:
    """Return the outlines of a layout's cells and boxes, drawn as `_lines` would show them."""
    shape = np.array(FLAT_SIZE[::-1]) // FLAT_PX_PER_MM * MATCH_PX_PER_MM
    image = np.zeros(shape, np.uint8)
    _draw_outlines(image, TURN_BOXES + layout.digit_boxes, level=140)
    _draw_outlines(image, CELL_BOXES, level=255)
    return np.pad(cv2.GaussianBlur(image, (0, 0), 0.8), PADDING_PX)


def _draw_outlines(image: Array, boxes: tuple[Box, ...], level: int) -> None:
    # OpenCV draws between pixels if it is given fixed-point coordinates.
    fraction_bits = 4
    outlines = []
    for box in boxes:
        corners_px = _to_match_px(np.array(box.corners))
        outlines.append(np.rint(corners_px * 2**fraction_bits).astype(np.int32))
    cv2.polylines(image, outlines, True, level, 1, cv2.LINE_AA, fraction_bits)


def _lines(grey: Array, warp: Warp) -> Array:
    """Return the thin dark lines of the flattened sheet, light on black, in any lighting."""
    flat = cv2.GaussianBlur(warp.flatten(grey, MATCH_PX_PER_MM), (3, 3), 0.7)
    paper = cv2.morphologyEx(flat, cv2.MORPH_CLOSE, square_kernel(7))
    ink = cv2.bitwise_not(cv2.divide(flat, paper, scale=255))
    # This curve gives all strong lines about the same level. Otherwise a drawing in felt tip would
    # count for much more in a match than the printed lines do.
    levelling = (255 * np.tanh(np.arange(256) / 60)).astype(np.uint8)
    return np.pad(cv2.LUT(ink, levelling), PADDING_PX)


def _match_landmarks(
    lines: Array, template: Array, reach_mm: float, landmarks_mm: Array
) -> _Matches:
    """Look for each landmark within `reach_mm` of its expected place in `lines`."""
    reach_px = round(reach_mm * MATCH_PX_PER_MM)
    patch_px = PATCH_REACH_MM * MATCH_PX_PER_MM
    area_px = patch_px + reach_px
    expected_px = np.rint(_to_match_px(landmarks_mm)).astype(int) + PADDING_PX
    found_mm = []
    peaks_px = []
    for landmark_mm, middle_px in zip(landmarks_mm, expected_px.tolist(), strict=True):
        patch = _square_around(template, middle_px, patch_px)
        area = _square_around(lines, middle_px, area_px)
        scores = cv2.matchTemplate(area, patch, cv2.TM_CCOEFF_NORMED)
        _, best_score, _, (column, row) = cv2.minMaxLoc(scores)
        # If the best score is on the edge of the searched area, a better one may lie outside it.
        is_peak = 0 < column < 2 * reach_px and 0 < row < 2 * reach_px
        if best_score > MIN_CORRELATION and is_peak:
            peak_x = column + _peak_offset(scores[row, column - 1 : column + 2])
            peak_y = row + _peak_offset(scores[row - 1 : row + 2, column])
            found_mm.append(landmark_mm)
            peaks_px.append((peak_x, peak_y))
    shifts_px = np.reshape(peaks_px, (-1, 2)) - reach_px
    return _Matches(np.reshape(found_mm, (-1, 2)), shifts_px / MATCH_PX_PER_MM)


def _square_around(image: Array, middle_px: list[int], reach_px: int) -> Array:
    x, y = middle_px
    return image[y - reach_px : y + reach_px, x - reach_px : x + reach_px]


def _peak_offset(three_scores: Array) -> float:
    """Return how far the top of a parabola through three scores lies from the middle score."""
    before, middle, after = three_scores.tolist()
    curvature = 2 * middle - before - after
    return float((after - before) / max(1e-6, 2 * curvature))


@cache
def _outline_px(boxes: tuple[Box, ...]) -> Array:
    """Return points along the boxes' sides on a flattened sheet, keeping clear of the corners.

    The shape is (boxes, 4 sides, 8 points, 2). The sides go clockwise from the top.
    """
    corners_mm = np.array([box.corners for box in boxes])
    # Each side runs from one corner to the next. The new axis is for the points along the side.
    starts_mm = corners_mm[:, :, None]
    ends_mm = np.roll(starts_mm, -1, axis=1)
    shares = np.linspace(0.2, 0.8, 8)[:, None]
    points_mm = starts_mm + shares * (ends_mm - starts_mm)
    return np.rint(to_flat(points_mm)).astype(int)


def _side_strengths(widened_ink: Array, boxes: tuple[Box, ...]) -> Array:
    """Return how strongly each side of each box shows, with the shape (boxes, 4).

    We measure the ink at 8 points along a side, and take the level that 6 of them reach. A caller
    that looks for lines must dilate the ink first, so that a line slightly out of place counts.
    """
    points_px = _outline_px(boxes)
    levels = widened_ink[points_px[..., 1], points_px[..., 0]]
    third_weakest = np.sort(levels, axis=2)[:, :, 2]
    return np.asarray(third_weakest, np.float64)


def lost_outlines(ink: Array, boxes: tuple[Box, ...]) -> Array:
    """Return, for each box, whether two or more of its printed sides cannot be seen.

    Glare, a thumb or the photo's edge may hide a side. The boxes are compared with each other, so
    they must all be printed alike.
    """
    strengths = _side_strengths(cv2.dilate(ink, square_kernel(5)), boxes)
    typical_by_side = percentile(strengths, 50, axis=0)
    is_hidden = strengths < HIDDEN_LINE_SHARE * typical_by_side
    return np.asarray(is_hidden.sum(1) >= 2)


def has_turn_boxes(ink: Array) -> bool:
    """Return whether a flattened grid has our sheet's small box in the lower right of its cells."""
    widened = cv2.dilate(ink, square_kernel(3))
    shifted_boxes = tuple(
        box._replace(x=box.x - BESIDE_LINE_MM, y=box.y - BESIDE_LINE_MM) for box in TURN_BOXES
    )
    # The other two sides of a turn box are at the cell's own lines, which every grid has.
    top_and_left = [0, 3]
    on_line = _side_strengths(widened, TURN_BOXES)[:, top_and_left]
    beside_line = _side_strengths(widened, shifted_boxes)[:, top_and_left]
    shows_box = _shows_line(on_line, beside_line).all(1)
    return bool(shows_box.mean() > MIN_TURN_BOX_SHARE)


def count_printed_boxes(ink: Array, layout: Layout) -> int:
    """Return how many of a layout's boxes outside the village show on a flattened sheet.

    A box shows if each of its four sides is clearly darker than the paper just inside that side.
    """
    boxes = (layout.name_box, *layout.digit_boxes)
    widened = cv2.dilate(ink, square_kernel(5))
    on_line = _side_strengths(widened, boxes)
    inside = _side_strengths(ink, tuple(box.inset(BESIDE_LINE_MM) for box in boxes))
    return int(_shows_line(on_line, inside).all(1).sum())


def _shows_line(on_line: Array, beside_line: Array) -> Array:
    """Return where the ink on a line is well above both the ink beside it and the paper's grain."""
    return np.asarray(on_line > 2 * beside_line + 8)
