"""Finding the ArUco markers of our own sheets, and working out which markers share a sheet."""

from __future__ import annotations

from functools import cache
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.coordinates import percentile, project, shrink
from village.sheet.layout import MARKER_SIDE, Layout
from village.sheet.printed_layouts import LAYOUTS

# These are the markers of all our layouts.
MARKERS = tuple(marker for layout in LAYOUTS.values() for marker in layout.markers)
# This gives the layout of each marker, in the same order as `MARKERS`.
MARKER_LAYOUTS = tuple(layout for layout in LAYOUTS.values() for _ in layout.markers)
# These are the corners of each marker on its sheet, with the shape (markers, 4, 2).
CORNERS_MM = np.array([marker.box.corners for marker in MARKERS], np.float64)
# We first take a *quick look* for markers, with the photo's longer side resized to this. If a sheet
# fills half the photo, its markers are then still 20 pixels wide. If markers may have been missed,
# we take a *closer look*, at twice this size.
QUICK_LOOK_PX = 1000
# If the markers are smaller than this in the quick look, others of their size may have been missed.
SURE_SIDE_PX = 21
# Markers may belong to one sheet only if a single homography puts all their corners within this
# distance of where they are printed. The distance allows for a fold in the paper. A group of more
# than four markers is allowed twice as much.
AGREEMENT_MM = 3.5
# One look keeps no more markers than this, because grouping compares every pair of them.
MAX_MARKERS = 120
# If two markers are on one sheet, their sizes and angles in the photo predict where the second lies
# from the first. The pair may be grouped only if the second marker misses that place by at most
# this share of the predicted distance between the two.
MAX_OFFSET_SHARE = 0.25
# A marker is made of 6 × 6 small squares. A marker whose outline is shorter than this has too few
# pixels to show them.
MIN_PERIMETER_PX = 44
# A sheet has six markers. If we have found this many, the missing one is not worth a closer look.
NEARLY_ALL_MARKERS = 5


class MarkerSighting(NamedTuple):
    """One marker in a photo."""

    # This is the marker's index in `MARKERS`.
    marker: int
    mirrored: bool
    # The corners are in the same order as the marker's corners on the sheet.
    corners_px: Array

    @property
    def layout(self) -> Layout:
        return MARKER_LAYOUTS[self.marker]


# A group holds the markers that were seen of one sheet. It has at least two, all of one layout.
Group = list[MarkerSighting]


def find_marked_sheets(grey: Array) -> tuple[list[Group], int]:
    """Return the markers of each sheet in a photo, and the number of markers that fit no sheet."""
    sightings = _detect(grey, QUICK_LOOK_PX, (21, 21, 1))
    sheets, strays = _group(sightings)
    are_complete = all(len(sheet) >= NEARLY_ALL_MARKERS for sheet in sheets)
    if sheets and are_complete and not strays and _are_large(sightings, grey):
        return sheets, strays

    windows_px = (15, 45, 30) if sightings else (25, 25, 1)
    closer_sightings = _detect(grey, 2 * QUICK_LOOK_PX, windows_px)
    # The closer look may miss a marker that the quick look found.
    for sighting in sightings:
        if not any(_is_at_same_place(sighting, other) for other in closer_sightings):
            closer_sightings.append(sighting)
    return _group(closer_sightings)


def glance_at_sheets(grey: Array) -> list[Group]:
    """Return the markers of each sheet in a small frame of video."""
    long_side_px = max(grey.shape)
    sightings = _detect(grey, long_side_px, (15, 15, 1))
    if 0 < len(sightings) < NEARLY_ALL_MARKERS:
        closer_sightings = _detect(grey, 2 * long_side_px, (25, 25, 1))
        sightings = max(sightings, closer_sightings, key=len)
    sheets, _ = _group(sightings)
    return sheets


def points_of(group: Group) -> tuple[Array, Array]:
    """Return the (n, 2) corners of a group's markers on the sheet, and then in the photo."""
    points_mm = np.vstack([CORNERS_MM[sighting.marker] for sighting in group])
    points_px = np.vstack([sighting.corners_px for sighting in group])
    return points_mm, points_px


@cache
def _dictionary() -> cv2.aruco.Dictionary:
    """Return our markers followed by their mirror images, to find mirrored sheets as well."""
    patterns = []
    for marker in MARKERS:
        is_white = np.array([list(row) for row in marker.rows]) == "."
        patterns.append(is_white.astype(np.uint8))
    mirror_images = [np.ascontiguousarray(pattern[:, ::-1]) for pattern in patterns]
    codes = [cv2.aruco.Dictionary.getByteListFromBits(bits) for bits in patterns + mirror_images]
    # A marker has 4 × 4 small squares inside its border, and one wrong square may be corrected.
    return cv2.aruco.Dictionary(np.concatenate(codes), 4, 1)


def _detect(
    grey: Array, long_side_px: int, windows_px: tuple[int, int, int]
) -> list[MarkerSighting]:
    """Return the markers that show when the photo's longer side is resized to `long_side_px`.

    A small photo is enlarged to at most twice its size. `windows_px` gives the sizes of the windows
    for adaptive thresholding: the smallest, the largest and the step between them. The corners are
    returned in the pixels of `grey`.
    """
    scale = min(2.0, long_side_px / max(grey.shape))
    resized = shrink(grey, scale)
    smallest_px, largest_px, step_px = windows_px
    settings = cv2.aruco.DetectorParameters()
    settings.adaptiveThreshWinSizeMin = smallest_px
    settings.adaptiveThreshWinSizeMax = largest_px
    settings.adaptiveThreshWinSizeStep = step_px
    settings.minMarkerPerimeterRate = MIN_PERIMETER_PX / max(resized.shape)
    settings.maxMarkerPerimeterRate = 0.6
    settings.polygonalApproxAccuracyRate = 0.05
    settings.perspectiveRemoveIgnoredMarginPerCell = 0.25
    settings.maxErroneousBitsInBorderRate = 0.15
    settings.minDistanceToBorder = 0
    settings.errorCorrectionRate = 1
    outlines, codes, _ = cv2.aruco.ArucoDetector(_dictionary(), settings).detectMarkers(resized)
    if not len(outlines):
        return []

    sightings = []
    for code, outline in zip(np.ravel(codes), outlines, strict=True):
        mirrored, marker = divmod(int(code), len(MARKERS))
        resized_px = outline.reshape(4, 2).astype(np.float64)
        corners_px = (resized_px + 0.5) / scale - 0.5
        if mirrored:
            # A mirror exchanges the left corners with the right corners.
            corners_px = corners_px[[1, 0, 3, 2]]
        sightings.append(MarkerSighting(marker, bool(mirrored), corners_px))
    return sightings[:MAX_MARKERS]


def _side_px(sighting: MarkerSighting) -> float:
    area = cv2.contourArea(sighting.corners_px.astype(np.float32))
    return float(np.sqrt(area))


def _are_large(sightings: list[MarkerSighting], grey: Array) -> bool:
    """Return whether the quick look can be trusted to find every marker of this size."""
    side_px = percentile([_side_px(sighting) for sighting in sightings], 50)
    return bool(side_px * QUICK_LOOK_PX / max(grey.shape) >= SURE_SIDE_PX)


def _is_at_same_place(sighting: MarkerSighting, other: MarkerSighting) -> bool:
    between_middles_px = (sighting.corners_px - other.corners_px).mean(0)
    distance_px = np.linalg.norm(between_middles_px)
    return bool(distance_px <= _side_px(sighting))


def _group(sightings: list[MarkerSighting]) -> tuple[list[Group], int]:
    """Return the markers of each sheet, and the number of markers that belong to no sheet.

    Each marker starts in a group of its own. We go through the pairs of markers, starting with the
    lowest `_offset_share`, and merge a pair's two groups if all their markers may be on one sheet.
    """
    pairs = []
    for (i, first), (j, second) in combinations(enumerate(sightings), 2):
        are_alike = first.layout == second.layout and first.mirrored == second.mirrored
        if are_alike and first.marker != second.marker:
            pairs.append((_offset_share(first, second), i, j))

    group_of = {index: {index} for index in range(len(sightings))}
    for offset_share, i, j in sorted(pairs):
        if offset_share > MAX_OFFSET_SHARE or group_of[i] is group_of[j]:
            continue
        joined = group_of[i] | group_of[j]
        if _may_be_one_sheet([sightings[index] for index in joined]):
            for index in joined:
                group_of[index] = joined

    sheets = []
    strays = 0
    for index, members in group_of.items():
        if len(members) == 1:
            strays += 1
        elif index == min(members):
            sheets.append([sightings[member] for member in sorted(members)])
    return sheets, strays


def _offset_share(first: MarkerSighting, second: MarkerSighting) -> float:
    """Return how far `second` is from where it should be if both markers are on one sheet.

    The markers' sizes and angles say where it should be. The result is a share of the expected
    distance between the two markers.
    """
    # These two vectors are the sheet's rightward and downward directions in the photo. Each is the
    # sum of four sides, two from each marker, so it stands for four widths of a marker.
    axes_px = _summed_sides(first) + _summed_sides(second)
    axis_length_mm = 4 * MARKER_SIDE
    step_mm = CORNERS_MM[second.marker, 0] - CORNERS_MM[first.marker, 0]
    expected_px = step_mm @ axes_px / axis_length_mm
    actual_px = second.corners_px.mean(0) - first.corners_px.mean(0)
    distance_px = max(1.0, float(np.linalg.norm(expected_px)))
    return float(np.linalg.norm(actual_px - expected_px) / distance_px)


def _summed_sides(sighting: MarkerSighting) -> Array:
    """Return two vectors: the sum of a marker's rightward sides, and of its downward sides."""
    top_left, top_right, bottom_right, bottom_left = sighting.corners_px
    rightward = top_right + bottom_right - top_left - bottom_left
    downward = bottom_right + bottom_left - top_left - top_right
    return np.array([rightward, downward])


def _may_be_one_sheet(group: Group) -> bool:
    """Return whether the markers are all different, and one homography fits all their corners."""
    if len({sighting.marker for sighting in group}) < len(group):
        return False
    points_mm, points_px = points_of(group)
    to_sheet = cv2.findHomography(points_px, points_mm)[0]
    if to_sheet is None:
        return False
    error_mm = np.abs(project(to_sheet, points_px) - points_mm).max()
    allowed_mm = 2 * AGREEMENT_MM if len(group) > 4 else AGREEMENT_MM
    return bool(error_mm < allowed_mm)
