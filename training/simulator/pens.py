"""Ballpoint, pencil, felt tip and crayon on paper."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator.strokes import Strokes, extent, moved, scribble
from village.scanner.arrays import Array
from village.sheet.layout import Box

KINDS = ("ballpoint", "pencil", "felt tip", "crayon")
# Blue, green, red, as OpenCV orders them.
DARK = ((35, 30, 30), (150, 55, 30), (120, 40, 25), (50, 40, 190), (60, 120, 30))
BRIGHT = (
    *DARK,
    (50, 215, 245),
    (40, 140, 245),
    (225, 165, 70),
    (80, 190, 100),
    (175, 110, 235),
    (150, 60, 130),
    (40, 80, 130),
)


@dataclass(frozen=True)
class Pen:
    kind: str
    colour: tuple[int, int, int]
    width_mm: float
    opacity: float
    grain: float
    smear_mm: float = 0.0

    def rubbed_out(self, rng: Generator) -> Pen:
        opacity = self.opacity * rng.uniform(0.08, 0.24)
        return replace(self, colour=(80, 80, 80), opacity=opacity, smear_mm=rng.uniform(0.1, 0.5))


def random_pen(rng: Generator, kind: str | None = None) -> Pen:
    kind = kind or KINDS[rng.integers(len(KINDS))]
    if kind == "ballpoint":
        return Pen(kind, DARK[rng.integers(len(DARK))], rng.uniform(0.25, 0.55), rng.uniform(0.7, 1), 0.25)
    if kind == "pencil":
        return Pen(kind, (75, 72, 72), rng.uniform(0.3, 0.7), rng.uniform(0.5, 0.95), rng.uniform(0.3, 0.6))
    colour = BRIGHT[rng.integers(len(BRIGHT))]
    if kind == "felt tip":
        return Pen(kind, colour, rng.uniform(0.55, 1.15), rng.uniform(0.85, 1), 0.08)
    return Pen(kind, colour, rng.uniform(0.6, 1.3), rng.uniform(0.7, 1), rng.uniform(0.45, 0.8))


@cache
def _tooth() -> Array:
    """Paper grain with slow changes of pressure, between 0 and 1."""
    noise = np.random.default_rng(0).normal(0, 1, (2, 1024, 1024)).astype(np.float32)
    fine, slow = cv2.GaussianBlur(noise[0], (0, 0), 0.7), cv2.GaussianBlur(noise[1], (0, 0), 12)
    return np.asarray(np.clip(0.4 + 0.3 * fine / fine.std() + 0.22 * slow / slow.std(), 0, 1))


class Paper:
    """A page to write on, in millimetres. `image` is BGR uint8."""

    def __init__(self, image: Array, px_per_mm: float, rng: Generator) -> None:
        self.image, self.px_per_mm, self.rng = image, px_per_mm, rng

    def draw(self, strokes_mm: Strokes, pen: Pen, fill: float = 0.0) -> None:
        """`fill` colours the inside in, from 0 to 1."""
        paths = [stroke * self.px_per_mm - 0.5 for stroke in strokes_mm]
        points, pad = np.vstack(paths), (pen.width_mm + 3 * pen.smear_mm) * self.px_per_mm + 2
        low = np.maximum(0, points.min(0) - pad).astype(int)
        high = np.minimum(self.image.shape[1::-1], points.max(0) + pad).astype(int)
        width, height = high - low
        if min(width, height) < 1:
            return
        # Drawn at twice the size, because OpenCV's line widths are whole pixels.
        mask = np.zeros((2 * height, 2 * width), np.uint8)
        fixed = [((path - low) * 16 + 4).astype(np.int32) for path in paths]
        if fill:
            cv2.fillPoly(mask, [np.vstack(fixed)] if len(fixed) == 1 else fixed[:2], int(255 * fill), shift=3)
        cv2.polylines(mask, fixed, False, 255, max(1, round(2 * pen.width_mm * self.px_per_mm - 0.5)), shift=3)
        cover: Array = cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32) * (
            pen.opacity / 255
        )
        if pen.smear_mm:
            cover = cv2.GaussianBlur(cover, (0, 0), pen.smear_mm * self.px_per_mm)
        if pen.grain:
            tooth = _tooth() if max(width, height) < 1024 else cv2.resize(_tooth(), (width + 1, height + 1))
            y, x = self.rng.integers(tooth.shape[0] - height), self.rng.integers(tooth.shape[1] - width)
            cover *= 1 - pen.grain * tooth[y : y + height, x : x + width]
        patch = self.image[low[1] : high[1], low[0] : high[0]]
        through = cv2.merge([1 - cover * (1 - channel / 255) for channel in pen.colour])
        patch[:] = cv2.multiply(patch, through, dtype=cv2.CV_8U)

    def write(self, strokes: Strokes, box: Box, pen: Pen, size: float, stray: float = 0.05, fill: float = 0.0) -> None:
        """Unit strokes in a box. `size` 1 touches its sides; `stray` is the spread of the centre, in boxes."""
        room = np.array([box.width, box.height])
        fit = room / extent(strokes)
        # People narrow a wide figure rather than shrink it.
        scale = np.minimum(fit, fit.min() * self.rng.uniform(1, 1.2)) * size
        x, y = box.centre + np.clip(self.rng.normal(0, stray, 2), -2.2 * stray, 2.2 * stray) * room
        # Nobody writes small with a pen so thick that it blots.
        width_mm = min(pen.width_mm, (extent(strokes) * scale).max() / 5.5)
        self.draw(moved(strokes, scale, x, y), replace(pen, width_mm=width_mm), fill)

    def redraw(self, wrong: Strokes, right: Strokes, box: Box, pen: Pen) -> None:
        """A mistake scribbled out, and the right drawing beside it."""
        rng = self.rng
        small, large = rng.uniform(0.35, 0.55), rng.uniform(0.55, 0.8)
        side = np.array([rng.choice([-1, 1]) * rng.uniform(0.3, 1), rng.choice([-1, 1])]) * (box.width, box.height)
        (x1, y1), (x2, y2) = side * (1.05 - small) / 2, -side * (1.05 - large) / 2
        mistake = box._replace(x=box.x + x1, y=box.y + y1)
        self.write(wrong, mistake, pen, small, 0)
        self.write(scribble(rng), mistake, pen, small * 1.1, 0.01)
        self.write(right, box._replace(x=box.x + x2, y=box.y + y2), pen, large, 0.01)
