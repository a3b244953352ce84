"""One simulated player's way of drawing and writing, from public handwriting or procedural strokes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from training.simulator import real_ink, shapes, signs
from training.simulator.habits import Habit
from training.simulator.haste import Haste, hasty_digit, link_between
from training.simulator.library import Glyph, Library
from training.simulator.pens import Paper, Pen
from training.simulator.strokes import Strokes, extent, freehand, leaning, opened, resample, smooth, unit, warped
from village.game.board import PROJECTS, Project
from village.reading.mark_classes import Shape

# A hurried writer has a hasty form for this share of the ten digits, and hurries through a usual form for the others.
HASTY_FORM_SHARE = 0.45


@dataclass(frozen=True)
class Motif:
    """One thing that a player draws again and again. Motifs of different families are never the same sign."""

    shape: Shape
    family: str
    make: Callable[[], Glyph]


class Hand:
    """It keeps to one writer or style for each symbol."""

    def __init__(self, library: Library, rng: Generator, habits: frozenset[Habit] = frozenset()) -> None:
        self.library, self.rng, self.habits = library, rng, habits
        self.slant, self.tilt = rng.normal(0.04, 0.11), rng.normal(0, 3)
        sloppy = Habit.SLOPPY in habits
        self.rounding = int(rng.integers(2, 12)) if sloppy else 0
        self.gap_share = rng.uniform(0.1, 0.7) if sloppy else 0.0
        self.wobble = rng.uniform(0.015, 0.028) if sloppy else 0.014
        self.paper = float(rng.choice([0, 0, rng.uniform(0.3, 0.8)]))
        # The same two numbers pick the writer of all ten digits.
        real, which = rng.random(2)
        self._digits = [(self._digit_pool(str(value), real, which), int(rng.integers(10_000))) for value in range(10)]
        self._ring_writer, self._bends = rng.random(), rng.random() < 0.5
        # Scanned ink has no path that haste could change.
        self.haste = Haste(rng) if Habit.HASTY in habits and Habit.REAL_INK not in habits else None
        self._in_hasty_form = [bool(self.haste) and rng.random() < HASTY_FORM_SHARE for _ in range(10)]

    def _pool(self, label: str, which: float) -> list[Any]:
        """One writer's samples. `which` picks the writer, from 0 to 1, in proportion to what each wrote."""
        writers = self.library.get(label, {})
        names = sorted(writers)
        weights = np.cumsum([min(len(writers[name]), 500 if label.isdigit() else 250) for name in names])
        return writers[names[int(np.searchsorted(weights, which * weights[-1]))]] if names else []

    def _digit_pool(self, label: str, real: float, which: float) -> list[Any]:
        if Habit.REAL_INK in self.habits:
            return self._pool(f"ink:{label}", which)
        return self._pool(label, which) if real < 0.8 else []

    def _any(self, pool: list[Any]) -> Any:
        return pool[self.rng.integers(len(pool))]

    def _drawn(self, glyph: Glyph, wobble: float = 0, tilt: float = 4) -> Glyph:
        """As this hand puts a drawing on paper: never twice the same."""
        rng = self.rng
        width, height = extent(glyph)
        # Players draw to fit a cell, so the long shapes of the public sets are squared up, but not a lone stroke.
        squared = np.clip(width / height, 0.65, 1.6) / (width / height) if 0.3 < width / height < 3.5 else 1
        stretch, degrees = squared * rng.uniform(0.88, 1.14), self.tilt + rng.normal(0, tilt)
        if not isinstance(glyph, list):
            return real_ink.leant(glyph, degrees, self.slant / 3, stretch)
        strokes = [stroke * (stretch, 1) for stroke in glyph]
        if self.rounding:
            strokes = [smooth(resample(stroke, 0.05), self.rounding) for stroke in strokes]
        if rng.random() < self.gap_share:
            strokes = opened(strokes, rng)
        return unit(warped(leaning(strokes, degrees, self.slant / 3), rng, wobble + rng.uniform(0, self.wobble)))

    def project_motif(self, project: Project) -> Motif:
        """One of the usual ways to draw it."""
        rng, shape, style = self.rng, Shape(PROJECTS.index(project)), int(self.rng.integers(10_000))
        if project is Project.LAKE and Habit.WAVES in self.habits:
            return Motif(shape, "waves", lambda: self._drawn(signs.waves(rng, style)))
        pool = (
            self._pool(project.value, rng.random()) if rng.random() < (0.35 if shape is Shape.SQUARE else 0.5) else []
        )
        if Habit.REAL_INK in self.habits and "ink:ring" in self.library:
            if project is Project.LAKE or self._bends:
                return Motif(shape, project.value, lambda: self._drawn(self._ring(project, style)))
            pool = self._pool(f"ink:{project.value}", self._ring_writer)
        if pool:
            return Motif(shape, project.value, lambda: self._drawn(self._any(pool)))
        if project is Project.SQUARE and shapes.is_bare_cross(style):
            return self.cross_motif()
        return Motif(shape, project.value, lambda: self._drawn(shapes.drawing(project, rng, style)))

    def public_drawing(self, project: Project) -> Strokes:
        """Return anybody's drawing of a project from Quick, Draw!, or no strokes if there is no public data."""
        pool = self.library.get(project.value, {}).get("quickdraw/")
        return self._any(pool) if pool else []

    def _ring(self, project: Project, style: int) -> Glyph:
        # The first styles of each project are its plain outlines.
        outline = None if project is Project.LAKE else shapes.exact_drawing(project, self.rng, style % 2)
        ring = self._any(self._pool("ink:ring", self._ring_writer))
        return real_ink.bent(ring, np.vstack(outline) if outline else None, self.paper, self.rng)

    def cross_motif(self) -> Motif:
        return Motif(Shape.CROSS, "cross", lambda: self._drawn(freehand(signs.cross(self.rng), self.rng)))

    def line_motif(self, degrees: float) -> Motif:
        return Motif(Shape.LINE, "line", lambda: self._drawn(signs.stroke(degrees + self.rng.normal(0, 3))))

    def exemplar_motif(self, shape: Shape, family: str, strokes: Strokes) -> Motif:
        """One sign, made again with a new wobble and its strokes a little out of place."""
        rng = self.rng

        def make() -> Glyph:
            apart = [stroke * rng.uniform(0.93, 1.07, 2) + rng.normal(0, 0.018, 2) for stroke in strokes]
            return self._drawn([resample(stroke, 0.04) for stroke in apart], wobble=0.012)

        return Motif(shape, family, make)

    def character_motif(self, label: str, quarter_turns: int = 0, mirrored: bool = False) -> Motif:
        """A character of a public alphabet. Each time it is another person's, which is harder than one player's."""
        pool = self._pool(label, 0)

        def make() -> Glyph:
            strokes = [stroke * (-1 if mirrored else 1, 1) for stroke in self._any(pool)]
            return self._drawn(leaning(strokes, 90 * quarter_turns), tilt=2)

        return Motif(Shape.SIGN, f"{label}/{quarter_turns}{mirrored}", make)

    def digit_motif(self, value: int) -> Motif:
        """A digit as a sign. Nothing tells a 0 from a lake."""
        shape, family = (Shape.SIGN, str(value)) if value else (Shape.LAKE, Project.LAKE.value)
        return Motif(shape, family, lambda: self.digit(value))

    def invented_motif(self) -> Motif:
        return self.exemplar_motif(Shape.SIGN, f"invented/{self.rng.integers(10**9)}", signs.invented(self.rng))

    def characters(self) -> list[str]:
        return sorted(label for label in self.library if label.startswith("sign:"))

    def digit(self, value: int) -> Glyph:
        rng, (pool, style) = self.rng, self._digits[value]
        glyph: Glyph
        if self._in_hasty_form[value]:
            glyph = hasty_digit(value, rng, style)
        else:
            glyph = self._any(pool) if pool else shapes.digit(value, rng, style)
        degrees, slant, stretch = (
            self.tilt + rng.normal(0, 3),
            self.slant * (0.6 if pool else 1.4),
            rng.uniform(0.85, 1.15),
        )
        if not isinstance(glyph, list):
            return real_ink.leant(glyph, degrees, slant, stretch)
        upright = self.haste.of(glyph) if self.haste else leaning(glyph, 0, slant)
        strokes = [stroke * (stretch, 1) for stroke in leaning(upright, degrees)]
        return unit(warped(strokes, rng, rng.uniform(0, self.wobble)))

    def flicked(self, strokes: Strokes) -> Strokes:
        """Return a dash, a slash or a cross as this hand makes it. In haste, it is bowed and has hooks at its ends."""
        if not self.haste:
            return strokes
        bowed = warped([resample(stroke, 0.05) for stroke in strokes], self.rng, 0.035, 3)
        return unit([self.haste.followed_loosely(stroke) for stroke in bowed])

    def draw_links(self, paper: Paper, figures_mm: list[Strokes], pen: Pen) -> None:
        """Draw the fine lines that a hurried pen leaves between the figures of one number."""
        links = []
        for first, second in pairwise(figures_mm):
            if self.haste and first and second and self.rng.random() < self.haste.linked_share:
                links.append(link_between(first, second))
        if links:
            paper.draw(links, replace(pen, width_mm=0.7 * pen.width_mm))
