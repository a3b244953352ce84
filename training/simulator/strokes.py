"""Pen strokes as lists of (n, 2) arrays, y downward, and the ways a hand distorts them."""

import numpy as np
from numpy.random import Generator

from village.array_type import Array

Strokes = list[Array]


def line(*coordinates: float) -> Array:
    return np.array(coordinates, np.float64).reshape(-1, 2)


def box(left: float, top: float, right: float, bottom: float) -> Array:
    return line(left, top, right, top, right, bottom, left, bottom, left, top)


def resample(stroke: Array, step: float) -> Array:
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(stroke, axis=0).T))])
    at = np.linspace(0, along[-1], max(2, int(along[-1] / step) + 1))
    return np.stack([np.interp(at, along, stroke[:, 0]), np.interp(at, along, stroke[:, 1])], 1)


def smooth(stroke: Array, passes: int) -> Array:
    stroke = stroke.astype(np.float64)
    for _ in range(passes):
        stroke[1:-1] = (stroke[:-2] + 2 * stroke[1:-1] + stroke[2:]) / 4
    return stroke


def curve(points: Array) -> Array:
    """A curve through the points, by the four-point subdivision rule."""
    for _ in range(3 if len(points) > 2 else 0):
        padded = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
        finer = np.empty((2 * len(points) - 1, 2))
        finer[::2] = points
        finer[1::2] = (9 * (padded[1:-2] + padded[2:-1]) - padded[:-3] - padded[3:]) / 16
        points = finer
    return points


def unit(strokes: Strokes) -> Strokes:
    """Centred on the origin, with the longer side 1."""
    points = np.vstack(strokes)
    low, high = points.min(0), points.max(0)
    return [(stroke - (low + high) / 2) / max(1e-6, (high - low).max()) for stroke in strokes]


def extent(glyph: Strokes | Array) -> Array:
    """The width and height of some strokes, or of a picture."""
    if not isinstance(glyph, list):
        return np.array(glyph.shape[::-1], float)
    return np.asarray(np.maximum(np.ptp(np.vstack(glyph), axis=0), 1e-3))


def moved(strokes: Strokes, scale: float | Array, x: float, y: float) -> Strokes:
    return [stroke * scale + (x, y) for stroke in strokes]


def leaning(strokes: Strokes, degrees: float, slant: float = 0) -> Strokes:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.array([[cos, -sin], [sin, cos]]) @ np.array([[1, -slant], [0, 1]])
    return [stroke @ matrix.T for stroke in strokes]


def warped(strokes: Strokes, rng: Generator, amount: float, waves: float = 4) -> Strokes:
    """Bent by one smooth random field, so that strokes that meet still meet."""
    frequency, phase, push = rng.normal(0, waves, (2, 4)), rng.uniform(0, 7, 4), rng.normal(0, amount, (4, 2))
    return [stroke + np.sin(stroke @ frequency + phase) @ push for stroke in strokes]


def freehand(strokes: Strokes, rng: Generator) -> Strokes:
    """Ruler-straight unit strokes as a hand draws them: soft corners, gaps, overshoots and a tremor."""
    sloppy, passes = rng.uniform(0.003, 0.022), int(rng.choice([0, 0, 1, 2, 4]))
    drawn = []
    for stroke in strokes:
        if len(stroke) < 12:
            stroke = stroke + rng.normal(0, sloppy, stroke.shape)
        drawn.append(smooth(resample(stroke, 0.035), passes) + rng.normal(0, sloppy / 2, 2))
    return warped(drawn, rng, rng.uniform(0, 0.005), 18)


def opened(strokes: Strokes, rng: Generator, largest_radius: float = 0.17) -> Strokes:
    """Unit strokes with a gap somewhere, as when an outline does not meet itself."""
    strokes = [resample(stroke, 0.03) for stroke in strokes]
    points = np.vstack(strokes)
    gap, radius = points[rng.integers(len(points))], rng.uniform(0.04, largest_radius)
    pieces = []
    for stroke in strokes:
        kept = np.flatnonzero(np.hypot(*(stroke - gap).T) > radius)
        pieces += [stroke[run] for run in np.split(kept, np.flatnonzero(np.diff(kept) > 1) + 1) if len(run) > 1]
    return pieces or strokes


def hatching(strokes: Strokes, degrees: float, pitch: float, joined: bool) -> Strokes:
    """Parallel lines across the inside of a drawing. `joined` makes them one zigzag."""
    points = np.vstack(leaning([resample(stroke, pitch / 4) for stroke in strokes], degrees))
    rows = []
    for y in np.arange(points[:, 1].min() + pitch / 2, points[:, 1].max(), pitch):
        across = points[np.abs(points[:, 1] - y) < pitch / 3, 0]
        if len(across) > 1:
            rows.append(line(across.min(), y, across.max(), y))
    return leaning([np.vstack(rows)] if joined and rows else rows, -degrees)


def scribble(rng: Generator) -> Strokes:
    """What crosses a mistake out."""
    strokes = []
    for _ in range(rng.integers(1, 3)):
        count = int(rng.integers(9, 24))
        if rng.random() < 0.75:
            points = np.stack(
                [np.linspace(-0.5, 0.5, count), (np.arange(count) % 2 - 0.5) * rng.uniform(0.7, 1, count)], 1
            )
            stroke = smooth(resample(points + rng.normal(0, 0.04, points.shape), 0.06), 1)
        else:
            stroke = curve(rng.uniform(-0.5, 0.5, (count, 2)))
        strokes += leaning([stroke], rng.uniform(0, 180), rng.uniform(-0.5, 0.5))
    return unit(strokes)
