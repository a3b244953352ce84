"""Scanned ink as pixels: leant as a hand leans it, and real rings bent into the other projects."""

import cv2
import numpy as np
from numpy.random import Generator

from village.array_type import Array

SIDE_PX = 96


def leant(ink: Array, degrees: float, slant: float, stretch: float = 1) -> Array:
    """Turned, slanted and widened, and cropped again."""
    if max(ink.shape) < 30:
        # MNIST's strokes are thick for their size. Keeping only their cores makes them a pen's.
        large = cv2.resize(ink, None, fx=2.5, fy=2.5, interpolation=cv2.INTER_CUBIC)
        ink = (255 * (cv2.GaussianBlur(large, (0, 0), 1.2) / 255) ** 2.5).astype(np.uint8)
    side = 2 * max(ink.shape)
    linear = cv2.getRotationMatrix2D((0, 0), -degrees, 1)[:, :2] @ np.array([[stretch, -slant], [0, 1]])
    matrix = np.c_[linear, side / 2 - linear @ np.array(ink.shape[::-1]) / 2]
    turned = cv2.warpAffine(ink, matrix, (side, side))
    x, y, width, height = cv2.boundingRect((turned > 0.2 * turned.max()).astype(np.uint8))
    return turned[y : y + height, x : x + width]


def bent(ring: Array, outline: Array | None, paper: float, rng: Generator) -> Array:
    """A scanned circle made to follow a convex unit `outline`, or left round.

    Its wobble, gaps and doubled lines go along, and so does its paper, which `paper` keeps from 0 to 1. So real
    paper never means a lake.
    """
    ring = np.ascontiguousarray(np.rot90(ring, int(rng.integers(4))))
    x, y = np.meshgrid(*[np.arange(SIDE_PX, dtype=np.float32) - (SIDE_PX - 1) / 2] * 2)
    distance = np.hypot(x, y)
    rings = distance.astype(int).ravel()
    profile = np.bincount(rings, ring.ravel().astype(float)) / np.bincount(rings)
    radius = 20 + int(np.convolve(profile, np.ones(5), "same")[20:44].argmax())
    off = distance - radius
    if outline is not None:
        inside = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
        cv2.fillConvexPoly(inside, cv2.convexHull(np.rint(outline * 76 + 47.5).astype(np.int32)), 1)
        off = cv2.distanceTransform(1 - inside, cv2.DIST_L2, 5) - cv2.distanceTransform(inside, cv2.DIST_L2, 5)
        off = cv2.GaussianBlur(off, (0, 0), rng.uniform(0.8, 3))
        middle = np.argwhere(inside).mean(0) - 47.5
        angle = np.arctan2(y - middle[0], x - middle[1])
        reach = np.maximum(0, radius + off)
        maps = [(47.5 + reach * part).astype(np.float32) for part in (np.cos(angle), np.sin(angle))]
        ring = cv2.remap(ring, maps[0], maps[1], cv2.INTER_LINEAR)
    level = np.clip(ring / max(40.0, float(np.percentile(ring[np.abs(off) < 8], 93))), 0, 1)
    pen = np.clip((level - 0.25) / 0.75, 0, 1) * np.clip((14 - np.abs(off)) / 3, 0, 1)
    return np.asarray((255 * np.maximum(pen, level * paper))[4:-4, 4:-4], np.uint8)
