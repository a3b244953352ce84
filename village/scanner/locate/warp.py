"""The map from millimetres on a sheet to pixels in a photo.

The map has two steps. A small, smooth shift first corrects for paper that is not flat, and a
homography then applies the camera's perspective. We call that shift the *bend*. It is measured at
some points, the *anchors*, and Gaussian-process regression estimates it everywhere else.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.coordinates import mesh_of, project, resample, shrink, size_of
from village.scanner.recognise.crops import BORDER_MM, FLAT_PX_PER_MM
from village.sheet.layout import SHEET

# This is the kernel's length scale. Folds and curls bend a sheet over distances like this.
BEND_MM = 70.0
# This is the variance of the error in measuring a point, as a share of the variance of the bends.
NOISE_SHARE = 0.004
# To flatten a sheet, we work out the map only at points this far apart, and interpolate the rest.
MESH_STEP_MM = 3
# A photo with more than this many times the resolution of the flattened sheet is halved first.
# Otherwise thin lines would alias.
MAX_SHRINK_RATIO = 2.2
# Outliers are dropped only while more points than this remain.
MIN_POINTS = 8
# The scale is measured from a point near the middle of the village, and from the points one
# millimetre to its right and one millimetre below it.
SCALE_PROBE_MM = np.array([[67, 68], [68, 68], [67, 69]])


def _kernel(first_mm: Array, second_mm: Array) -> Array:
    """Return how alike the bend is at each of the first points and each of the second points.

    This is a Matérn kernel, which is smooth and yet can follow a crease.
    """
    first = first_mm.astype(np.float32)
    second = second_mm.astype(np.float32)
    across_mm = first[:, :1] - second[:, 0]
    down_mm = first[:, 1:] - second[:, 1]
    # `np.hypot` would take several times as long.
    distance = np.sqrt(across_mm**2 + down_mm**2) / np.float32(BEND_MM)
    return np.asarray((1 + distance) * np.exp(-distance))


@cache
def _tile_middles(width_mm: int, height_mm: int, step_mm: int) -> Array:
    """Return the (rows, columns, 2) middles of equal tiles that cover the sheet and its border."""
    xs_mm = np.arange(step_mm / 2, width_mm, step_mm) - BORDER_MM
    ys_mm = np.arange(step_mm / 2, height_mm, step_mm) - BORDER_MM
    return mesh_of(xs_mm, ys_mm)


@dataclass(frozen=True)
class Warp:
    """Call a warp with (..., 2) points on the sheet to get their places in the photo."""

    homography: Array
    # These are the (n, 2) points on the sheet that the warp was fitted to, without the outliers.
    anchors_mm: Array
    # Each anchor has an (x, y) weight. The bend at any point is the sum of these weights, each
    # multiplied by the kernel between that point and the weight's anchor.
    weights_mm: Array

    @classmethod
    def fit(cls, points_mm: Array, points_px: Array, outlier_mm: float = np.inf) -> Warp:
        """Return the warp that takes (n, 2) points on the sheet to their places in the photo.

        A point is dropped if it is further than `outlier_mm` from where the other points put it.
        """
        homography = cv2.findHomography(points_mm, points_px)[0]
        bends_mm = project(np.linalg.inv(homography), points_px) - points_mm
        covariance = _kernel(points_mm, points_mm).astype(np.float64)
        precision = np.linalg.inv(covariance + NOISE_SHARE * np.eye(len(points_mm)))
        while True:
            weights_mm = precision @ bends_mm
            # A point's leave-one-out residual is its distance from where the other points put it.
            # The precision matrix gives all these residuals without fitting again.
            residuals_mm = np.hypot(*weights_mm.T) / np.diag(precision)
            # A point that is far from the others is harder to predict. So we drop the outlier whose
            # residual is the most standard deviations, which may not be the most millimetres.
            standard_scores = residuals_mm * np.sqrt(np.diag(precision))
            outlier_scores = np.where(residuals_mm > outlier_mm, standard_scores, 0)
            worst = int(outlier_scores.argmax())
            if residuals_mm[worst] <= outlier_mm or len(points_mm) <= MIN_POINTS:
                return cls(homography, points_mm, weights_mm)

            # A rank-one update removes the worst point from the matrix without a new inversion.
            update = np.outer(precision[worst], precision[worst]) / precision[worst, worst]
            keep = np.arange(len(points_mm)) != worst
            precision = (precision - update)[keep][:, keep]
            points_mm = points_mm[keep]
            bends_mm = bends_mm[keep]

    def __call__(self, points_mm: Array) -> Array:
        listed_mm = np.asarray(points_mm, np.float64).reshape(-1, 2)
        bent_mm = listed_mm + self._bends_at(listed_mm)
        return project(self.homography, bent_mm).reshape(np.shape(points_mm))

    def _bends_at(self, points_mm: Array) -> Array:
        return np.asarray(_kernel(points_mm, self.anchors_mm) @ self.weights_mm)

    def to_sheet(self, points_px: Array) -> Array:
        """Return roughly where points of the photo lie on the sheet. The bends are ignored."""
        return project(np.linalg.inv(self.homography), points_px)

    def scaled(self, factor: float, left_px: int = 0, top_px: int = 0) -> Warp:
        """Return the warp for the same photo, resized by `factor` and then cropped.

        `left_px` and `top_px` say how many columns and rows were cut off the resized photo.
        """
        # Whole numbers are the centres of pixels, so resizing also moves the origin a little.
        shift_px = (factor - 1) / 2
        resize_and_crop = np.array(
            [
                [factor, 0, shift_px - left_px],
                [0, factor, shift_px - top_px],
                [0, 0, 1],
            ]
        )
        return Warp(resize_and_crop @ self.homography, self.anchors_mm, self.weights_mm)

    @property
    def _px_per_square_mm(self) -> float:
        """The area in pixels of a square millimetre of the village. It is negative in a mirror."""
        origin, right, below = project(self.homography, SCALE_PROBE_MM)
        return float(np.linalg.det([right - origin, below - origin]))

    @property
    def px_per_mm(self) -> float:
        return float(np.sqrt(abs(self._px_per_square_mm)))

    @property
    def is_mirrored(self) -> bool:
        return self._px_per_square_mm < 0

    def flatten(self, image: Array, px_per_mm: int = FLAT_PX_PER_MM) -> Array:
        """Return an image of the sheet and its border, upright and true to scale."""
        if self.px_per_mm > MAX_SHRINK_RATIO * px_per_mm:
            return self.scaled(0.5).flatten(shrink(image, 0.5), px_per_mm)
        width_mm = int(SHEET.width) + 2 * BORDER_MM
        height_mm = int(SHEET.height) + 2 * BORDER_MM
        mesh_mm = _tile_middles(width_mm, height_mm, MESH_STEP_MM)
        # The bends are smooth and slow to work out, so they use a coarser mesh than the homography.
        coarse_mm = _tile_middles(width_mm, height_mm, 2 * MESH_STEP_MM)
        coarse_bends_mm = self._bends_at(coarse_mm.reshape(-1, 2)).reshape(coarse_mm.shape)
        bends_mm = cv2.resize(coarse_bends_mm, size_of(mesh_mm))
        mesh_px = project(self.homography, mesh_mm + bends_mm)
        return resample(image, mesh_px, (width_mm * px_per_mm, height_mm * px_per_mm))
