"""What a picture is made of, and the small shapes that many pictures share. In a picture, y points down."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from training.simulator.shapes import ring
from training.simulator.strokes import Strokes, line
from village.array_type import Array


class Material(Enum):
    """What a part is made of. Only its colour matters, so an apple or a fish borrows the red of `ROOF`."""

    ROOF = auto()
    WALL = auto()
    WOOD = auto()
    LEAF = auto()
    WATER = auto()
    STONE = auto()


class Part(NamedTuple):
    """One line of a picture. A line with a material encloses an area that may be coloured in."""

    outline: Array
    material: Material | None = None


Picture = list[Part]


def lines(strokes: Strokes) -> Picture:
    """Return parts that are never coloured in."""
    return [Part(stroke) for stroke in strokes]


def placed(picture: Picture, scale: float | Array, x: float, y: float) -> Picture:
    return [part._replace(outline=part.outline * scale + (x, y)) for part in picture]


def as_unit(picture: Picture) -> Picture:
    """Return the picture centred on the origin, with its longer side 1."""
    points = np.vstack([part.outline for part in picture])
    low, high = points.min(0), points.max(0)
    scale = 1 / (high - low).max()
    return placed(picture, scale, *(-(low + high) / 2 * scale))


def oval(rng: Generator, x: float, y: float, width: float, height: float, lumpy: float = 0.02) -> Array:
    return np.asarray(ring(rng, lumpy) * (width, height) + (x, y))


def cloud(rng: Generator, x: float, y: float, width: float, height: float) -> Array:
    """Return a closed line of round bumps or of spikes, like the crown of a tree."""
    angles = np.linspace(0, 2 * np.pi, 120)
    bumps = np.abs(np.sin(angles * rng.integers(6, 14) / 2))
    if rng.random() < 0.25:
        bumps = 1 - bumps
    depth = rng.uniform(0.12, 0.3)
    radii = (1 - depth + depth * bumps) / 2
    turned = angles + rng.uniform(0, 7)
    return np.stack([x + width * radii * np.cos(turned), y + height * radii * np.sin(turned)], 1)


def arch(left: float, right: float, top: float, foot: float) -> Array:
    """Return half an oval that stands on the line y = `foot`."""
    angles = np.linspace(0, np.pi, 16)
    return np.stack([left + (right - left) * (1 - np.cos(angles)) / 2, foot - (foot - top) * np.sin(angles)], 1)


def wave(left: float, right: float, y: float, crests: float, height: float, pointed: bool = False) -> Array:
    xs = np.linspace(left, right, max(8, int(10 * crests)))
    phases = np.linspace(0, 2 * np.pi * crests, len(xs))
    heights = 2 * np.abs(np.sin(phases / 2)) - 1 if pointed else np.sin(phases)
    return np.stack([xs, y + height * heights], 1)


def tuft(x: float, foot: float, height: float) -> Strokes:
    """Return three blades of grass or reeds."""
    return [line(x + lean * height / 4, foot, x + lean * height / 2, foot - height) for lean in (-1, 0, 1)]


def ground(rng: Generator, level: float) -> Picture:
    """Return the ground that something stands on: a line, a wavy line or tufts of grass."""
    half = rng.uniform(0.45, 0.65)
    match int(rng.integers(3)):
        case 0:
            return [Part(line(-half, level, half, level))]
        case 1:
            return [Part(wave(-half, half, level, rng.uniform(3, 8), 0.03, pointed=True))]
    return lines(tuft(-half * 0.8, level, 0.13) + tuft(half * 0.8, level, 0.13))
