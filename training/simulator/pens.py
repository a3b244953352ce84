"""Ballpoint, pencil, felt tip and crayon on paper."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator.library import Glyph
from training.simulator.strokes import Strokes, extent, leaning, moved, scribble
from village.array_type import Array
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
# The share of its ink that a wiped mark keeps, at most.
GHOST_SHARE = (0.08, 0.32)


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
        self._stain(cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA), low, pen)

    def colour_in(self, outlines_mm: Strokes, pen: Pen, degrees: float, pitch_mm: float) -> None:
        """Colour the inside of some outlines with strokes that are about `pitch_mm` apart.

        The colour is darker where two strokes overlap, and the paper shows where they leave a gap.
        """
        rng = self.rng
        # Nobody keeps exactly within the lines.
        paths = [(outline + rng.normal(0, 0.2, 2)) * self.px_per_mm for outline in outlines_mm]
        points = np.vstack(paths)
        low = np.maximum(0, points.min(0)).astype(int)
        width, height = np.minimum(self.image.shape[1::-1], points.max(0) + 1).astype(int) - low
        if min(width, height) < 2:
            return
        inside = np.zeros((height, width), np.uint8)
        cv2.fillPoly(inside, [(path - low).astype(np.int32) for path in paths], 1)

        # The strokes go to and fro across a square that covers the area. Each direction is a layer of its own.
        reach = np.hypot(width, height) / 2
        pitch = pitch_mm * self.px_per_mm
        levels = np.arange(-reach, reach + 2 * pitch, pitch)
        levels += rng.normal(0, 0.3 * pitch, len(levels))
        zigzag = np.stack([np.resize([-reach, reach], len(levels)), levels], 1)
        (turned,) = leaning([zigzag], degrees)
        corners = (turned + (width / 2, height / 2)).astype(np.int32)
        cover = np.zeros((height, width), np.float32)
        for first in (0, 1):
            layer = np.zeros_like(inside)
            strokes = [corners[start : start + 2] for start in range(first, len(corners) - 1, 2)]
            cv2.polylines(layer, strokes, False, 1, max(1, round(1.3 * pen.width_mm * self.px_per_mm)))
            cover += 0.8 * layer * (1 - cover)
        self._stain(cv2.GaussianBlur(cover * inside * 255, (0, 0), 0.8).astype(np.uint8), low, pen)

    def lay(self, ink: Array, box: Box, pen: Pen) -> None:
        """A picture of real ink, stretched to a box, in the pen's colour."""
        size = np.maximum(2, np.rint(np.array([box.width, box.height]) * self.px_per_mm)).astype(int)
        # Writing small does not make a pen's line finer.
        line_px = 2 * ink.sum() / max(1, np.abs(np.diff(np.pad(ink, 1).astype(int))).sum() * 1.5)
        missing_px = round(min(pen.width_mm, 0.45) * max(ink.shape) / max(box.width, box.height) - line_px)
        if missing_px > 0:
            ink = cv2.dilate(np.pad(ink, 1), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (missing_px + 1,) * 2))
        mask = cv2.resize(ink, tuple(size), interpolation=cv2.INTER_AREA)
        low = np.clip(np.rint(np.array(box[:2]) * self.px_per_mm), 0, self.image.shape[1::-1] - size).astype(int)
        self._stain(mask, low, replace(pen, grain=pen.grain / 2))

    def smudge(self, x_mm: float, y_mm: float, radius_mm: float, darkness: float) -> None:
        """Graphite spread by a hand or an eraser."""
        sweep = self.rng.normal(0, radius_mm, (3, 2)) / 2 + (x_mm, y_mm)
        self.draw([sweep], Pen("smudge", (70, 70, 70), radius_mm, darkness, 0.2, radius_mm / 3))

    @contextmanager
    def wiped_afterwards(self) -> Iterator[None]:
        """What is written inside this block is wiped off, as a marker is from a laminated sheet, leaving a ghost."""
        clean = self.image.copy()
        yield
        ink = cv2.GaussianBlur(cv2.subtract(clean, self.image), (0, 0), self.rng.uniform(0.04, 0.25) * self.px_per_mm)
        unevenness = cv2.resize(self.rng.uniform(150, 255, (9, 7, 1)).repeat(3, 2).astype(np.uint8), clean.shape[1::-1])
        left = cv2.multiply(ink, unevenness, scale=self.rng.uniform(*GHOST_SHARE) / 255)
        cv2.subtract(clean, left, self.image)

    def _stain(self, mask: Array, low: Array, pen: Pen) -> None:
        """Ink through a uint8 mask whose top left is at the pixel `low`."""
        height, width = mask.shape
        high = low + (width, height)
        cover: Array = mask.astype(np.float32) * (pen.opacity / 255)
        if pen.smear_mm:
            cover = cv2.GaussianBlur(cover, (0, 0), pen.smear_mm * self.px_per_mm)
        if pen.grain:
            tooth = _tooth() if max(width, height) < 1024 else cv2.resize(_tooth(), (width + 1, height + 1))
            y, x = self.rng.integers(tooth.shape[0] - height), self.rng.integers(tooth.shape[1] - width)
            cover *= 1 - pen.grain * tooth[y : y + height, x : x + width]
        patch = self.image[low[1] : high[1], low[0] : high[0]]
        through = cv2.merge([1 - cover * (1 - channel / 255) for channel in pen.colour])
        patch[:] = cv2.multiply(patch, through, dtype=cv2.CV_8U)

    def put(self, glyph: Glyph, box: Box, pen: Pen, fill: float = 0.0) -> Strokes:
        """Stretch a glyph to exactly this box. Return its strokes on the page, of which a picture of ink has none."""
        if not isinstance(glyph, list):
            self.lay(glyph, box, pen)
            return []
        # Nobody writes small with a pen so thick that it blots.
        pen = replace(pen, width_mm=min(pen.width_mm, max(box.width, box.height) / 5.5))
        strokes_mm = moved(glyph, np.array([box.width, box.height]) / extent(glyph), *box.centre)
        self.draw(strokes_mm, pen, fill)
        return strokes_mm

    def write(self, glyph: Glyph, box: Box, pen: Pen, size: float, stray: float = 0.05, fill: float = 0.0) -> Box:
        """Returns where it went. `size` 1 touches the box's sides; `stray` is the spread of the centre, in boxes."""
        room = np.array([box.width, box.height])
        fit = room / extent(glyph)
        # People narrow a wide figure rather than shrink it.
        width, height = extent(glyph) * np.minimum(fit, fit.min() * self.rng.uniform(1, 1.2)) * size
        x, y = box.centre + np.clip(self.rng.normal(0, stray, 2), -2.2 * stray, 2.2 * stray) * room
        place = centred(x, y, width, height)
        self.put(glyph, place, pen, fill)
        return place

    def redraw(self, wrong: Glyph, right: Glyph, box: Box, pen: Pen) -> Box:
        """A mistake scribbled out, and the right drawing beside it."""
        rng = self.rng
        small, large = rng.uniform(0.35, 0.55), rng.uniform(0.55, 0.8)
        side = np.array([rng.choice([-1, 1]) * rng.uniform(0.3, 1), rng.choice([-1, 1])]) * (box.width, box.height)
        (x1, y1), (x2, y2) = side * (1.05 - small) / 2, -side * (1.05 - large) / 2
        mistake = box._replace(x=box.x + x1, y=box.y + y1)
        self.write(wrong, mistake, pen, small, 0)
        self.write(scribble(rng), mistake, pen, small * 1.1, 0.01)
        return self.write(right, box._replace(x=box.x + x2, y=box.y + y2), pen, large, 0.01)


def centred(x: float, y: float, width: float, height: float) -> Box:
    return Box(x - width / 2, y - height / 2, width, height)
