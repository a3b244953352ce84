"""The map from sheet millimetres to photo pixels.

It is a homography, after a smooth correction for paper that is not flat, found by Gaussian-process regression.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.coordinates import project, resample, shrink
from village.scanner.recognise.crops import BORDER_MM, FLAT_PX_PER_MM
from village.sheet.layout import SHEET

# Folds and curls bend a sheet over distances like this.
BEND_MM = 70.0
# The variance of a measured point, as a share of the variance of the bends.
NOISE = 0.004
MESH_MM = 3
# A photo with more than this many pixels to each flat one is halved first, or thin lines would alias.
MAX_SHRINK = 2.2
# Outliers are dropped only while more points than this remain.
MIN_POINTS = 8


def _kernel(a_mm: Array, b_mm: Array) -> Array:
    """A Matérn kernel: smooth, yet able to follow a crease."""
    a, b = a_mm.astype(np.float32), b_mm.astype(np.float32)
    distance = np.hypot(a[:, :1] - b[:, 0], a[:, 1:] - b[:, 1]) / np.float32(BEND_MM)
    return np.asarray((1 + distance) * np.exp(-distance))


def _mesh(width_mm: int, height_mm: int, step_mm: int) -> Array:
    """(rows, columns, 2): the middles of equal tiles over the sheet and its border."""
    x_mm, y_mm = (
        np.arange(step_mm / 2, length, step_mm) - BORDER_MM for length in (width_mm, height_mm)
    )
    return np.stack(np.meshgrid(x_mm, y_mm), -1)


@dataclass(frozen=True)
class Warp:
    homography: Array
    anchors_mm: Array
    weights_mm: Array

    @classmethod
    def fit(cls, points_mm: Array, points_px: Array, outlier_mm: float = np.inf) -> Warp:
        """Through (n, 2) pairs of points. A point further than `outlier_mm` from where the rest put it is dropped."""
        homography = cv2.findHomography(points_mm, points_px)[0]
        off_mm = project(np.linalg.inv(homography), points_px) - points_mm
        inverse = np.linalg.inv(
            _kernel(points_mm, points_mm).astype(np.float64) + NOISE * np.eye(len(points_mm))
        )
        # Leave-one-out residuals come straight from the inverse, which is updated as each outlier is dropped.
        while True:
            weights = inverse @ off_mm
            surprise_mm = np.hypot(*weights.T) / np.diag(inverse)
            worst = int(
                (surprise_mm * np.sqrt(np.diag(inverse)) * (surprise_mm > outlier_mm)).argmax()
            )
            if surprise_mm[worst] <= outlier_mm or len(points_mm) <= MIN_POINTS:
                return cls(homography, points_mm, weights)
            keep = np.arange(len(points_mm)) != worst
            inverse = (inverse - np.outer(inverse[worst], inverse[worst]) / inverse[worst, worst])[
                keep
            ][:, keep]
            points_mm, off_mm = points_mm[keep], off_mm[keep]

    def __call__(self, points_mm: Array) -> Array:
        flat = np.asarray(points_mm, np.float64).reshape(-1, 2)
        bent = flat + _kernel(flat, self.anchors_mm) @ self.weights_mm
        return project(self.homography, bent).reshape(np.shape(points_mm))

    def scaled(self, factor: float, left_px: int = 0, top_px: int = 0) -> Warp:
        """For the same photo at another size, with so many of its new columns and rows cut off."""
        shift = (factor - 1) / 2
        matrix = np.array([[factor, 0, shift - left_px], [0, factor, shift - top_px], [0, 0, 1]])
        return Warp(matrix @ self.homography, self.anchors_mm, self.weights_mm)

    @property
    def _px_per_square_mm(self) -> float:
        """At the middle of the village, and negative in a mirror."""
        origin, right, down = project(self.homography, np.array([[67, 68], [68, 68], [67, 69]]))
        return float(np.linalg.det([right - origin, down - origin]))

    @property
    def px_per_mm(self) -> float:
        return float(np.sqrt(abs(self._px_per_square_mm)))

    @property
    def is_mirrored(self) -> bool:
        return self._px_per_square_mm < 0

    def flatten(self, image: Array, px_per_mm: int = FLAT_PX_PER_MM) -> Array:
        """The sheet and its border, upright and true to scale."""
        if self.px_per_mm > MAX_SHRINK * px_per_mm:
            return self.scaled(0.5).flatten(shrink(image, 0.5), px_per_mm)
        width_mm, height_mm = int(SHEET.width) + 2 * BORDER_MM, int(SHEET.height) + 2 * BORDER_MM
        # The bends are smooth and slow to work out, so they are taken on a coarser mesh than the perspective.
        mesh_mm, coarse_mm = (_mesh(width_mm, height_mm, step) for step in (MESH_MM, 2 * MESH_MM))
        bends_mm = (_kernel(coarse_mm.reshape(-1, 2), self.anchors_mm) @ self.weights_mm).reshape(
            coarse_mm.shape
        )
        mesh_px = project(self.homography, mesh_mm + cv2.resize(bends_mm, mesh_mm.shape[1::-1]))
        return resample(image, mesh_px, (width_mm * px_per_mm, height_mm * px_per_mm))
