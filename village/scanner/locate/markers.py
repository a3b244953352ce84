"""Locating our own sheets by their markers."""

from __future__ import annotations

from functools import cache
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.coordinates import percentile, project, shrink
from village.sheet.layout import MARKERS

CORNERS_MM = np.array([marker.box.corners for marker in MARKERS], np.float64)
# The quick look. A marker of a sheet that fills half the photo is still 20 pixels wide.
GLANCE_PX = 1000
# Below this, some markers of the same size may have been missed.
SURE_SIDE_PX = 21
# Markers of one sheet agree this well on where each other's corners are, even across a fold.
AGREEMENT_MM = 3.5
MAX_MARKERS = 120
# Two markers are on one sheet only if each is within this share of their distance of where the other puts it.
MAX_OFFSET = 0.25
# A smaller outline has too few pixels for a marker's 6 × 6 modules.
MIN_PERIMETER_PX = 44


class MarkerSighting(NamedTuple):
    marker: int
    mirrored: bool
    # In the order of the marker's own corners on the sheet.
    corners_px: Array


def points_of(group: list[MarkerSighting]) -> tuple[Array, Array]:
    """Matching (n, 2) points on the sheet and in the photo."""
    return np.vstack([CORNERS_MM[seen.marker] for seen in group]), np.vstack(
        [seen.corners_px for seen in group]
    )


@cache
def _dictionary() -> cv2.aruco.Dictionary:
    """The markers, then their mirror images, so that one pass finds selfies too."""
    bits = [
        np.array([[module == "." for module in row] for row in marker.rows], np.uint8)
        for marker in MARKERS
    ]
    codes = [
        cv2.aruco.Dictionary.getByteListFromBits(np.ascontiguousarray(b))
        for b in bits + [b[:, ::-1] for b in bits]
    ]
    return cv2.aruco.Dictionary(np.concatenate(codes), 4, 1)


def _detect(
    grey: Array, long_side_px: int, windows_px: tuple[int, int, int]
) -> list[MarkerSighting]:
    scale = min(2.0, long_side_px / max(grey.shape))
    small = shrink(grey, scale)
    settings = cv2.aruco.DetectorParameters()
    (
        settings.adaptiveThreshWinSizeMin,
        settings.adaptiveThreshWinSizeMax,
        settings.adaptiveThreshWinSizeStep,
    ) = windows_px
    settings.minMarkerPerimeterRate = MIN_PERIMETER_PX / max(small.shape)
    settings.maxMarkerPerimeterRate = 0.6
    settings.polygonalApproxAccuracyRate = 0.05
    settings.perspectiveRemoveIgnoredMarginPerCell = 0.25
    settings.maxErroneousBitsInBorderRate = 0.15
    settings.minDistanceToBorder = 0
    settings.errorCorrectionRate = 1
    corners, ids, _ = cv2.aruco.ArucoDetector(_dictionary(), settings).detectMarkers(small)
    sightings = []
    for code, found in zip(np.ravel(ids) if len(corners) else (), corners, strict=True):
        mirrored, marker = divmod(int(code), len(MARKERS))
        corners_px = (found.reshape(4, 2).astype(np.float64) + 0.5) / scale - 0.5
        sightings.append(
            MarkerSighting(
                marker, bool(mirrored), corners_px[[1, 0, 3, 2]] if mirrored else corners_px
            )
        )
    return sightings[:MAX_MARKERS]


def _side_px(seen: MarkerSighting) -> float:
    return float(np.sqrt(cv2.contourArea(seen.corners_px.astype(np.float32))))


def _disagreement_mm(group: list[MarkerSighting]) -> float:
    points_mm, points_px = points_of(group)
    back = cv2.findHomography(points_px, points_mm)[0]
    return np.inf if back is None else float(np.abs(project(back, points_px) - points_mm).max())


def _offset(a: MarkerSighting, b: MarkerSighting) -> float:
    """How far `b` is from where the size and angle of the two would put it, as a share of their distance."""
    axes = sum(
        (c[1] + c[2] - c[0] - c[3], c[2] + c[3] - c[0] - c[1]) * np.ones((2, 2))
        for c in (a.corners_px, b.corners_px)
    )
    expected = (
        (CORNERS_MM[b.marker, 0] - CORNERS_MM[a.marker, 0]) @ axes / (4 * MARKERS[0].box.width)
    )
    found = b.corners_px.mean(0) - a.corners_px.mean(0)
    return float(np.linalg.norm(found - expected) / max(1.0, float(np.linalg.norm(expected))))


def _group(sightings: list[MarkerSighting]) -> tuple[list[list[MarkerSighting]], int]:
    """The markers of each sheet, and how many belong to none. The best-matched pairs are joined first."""
    pairs = sorted(
        (_offset(a, b), i, j)
        for (i, a), (j, b) in combinations(enumerate(sightings), 2)
        if a.marker != b.marker and a.mirrored == b.mirrored
    )
    groups = {index: {index} for index in range(len(sightings))}
    for offset, i, j in pairs:
        joined = groups[i] | groups[j]
        members = [sightings[index] for index in joined]
        if (
            offset > MAX_OFFSET
            or groups[i] is groups[j]
            or len({seen.marker for seen in members}) < len(members)
        ):
            continue
        if _disagreement_mm(members) < AGREEMENT_MM * (1 + (len(members) > 4)):
            groups.update(dict.fromkeys(joined, joined))
    sheets = [
        [sightings[i] for i in sorted(group)]
        for first, group in groups.items()
        if first == min(group) and len(group) > 1
    ]
    return sheets, len(sightings) - sum(map(len, sheets))


def glance_at_sheets(grey: Array) -> list[list[MarkerSighting]]:
    """In a small frame of video: the markers of each sheet that shows two or more."""
    sightings = _detect(grey, max(grey.shape), (15, 15, 1))
    if 0 < len(sightings) < len(MARKERS) - 1:
        sightings = max(sightings, _detect(grey, 2 * max(grey.shape), (25, 25, 1)), key=len)
    sheets, _ = _group(sightings)
    return sheets


def find_marked_sheets(grey: Array) -> tuple[list[list[MarkerSighting]], int]:
    """The markers seen of each sheet that shows two or more, and the number of stray markers."""
    sightings = _detect(grey, GLANCE_PX, (21, 21, 1))
    sheets, strays = _group(sightings)
    side_px = percentile([_side_px(seen) for seen in sightings], 50) if sightings else 0
    large = side_px * GLANCE_PX / max(grey.shape) >= SURE_SIDE_PX
    if large and sheets and not strays and all(len(sheet) >= len(MARKERS) - 1 for sheet in sheets):
        return sheets, strays
    closer = _detect(grey, 2 * GLANCE_PX, (15, 45, 30) if sightings else (25, 25, 1))
    for seen in sightings:
        if all(
            np.linalg.norm((seen.corners_px - other.corners_px).mean(0)) > _side_px(seen)
            for other in closer
        ):
            closer.append(seen)
    return _group(closer)
