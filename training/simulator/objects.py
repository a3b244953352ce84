"""Things left lying on a sheet when it is photographed: a pencil, a die, a finger, or something else."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator.boards import rounded
from training.simulator.pens import BRIGHT, Paper
from training.simulator.strokes import box, leaning, line, moved
from village.array_type import Array
from village.reading.mark_classes import OBJECTS, Cover
from village.sheet.layout import Box
from village.sheet.symbols import PIPS

WOOD, LEAD, METAL = (140, 190, 225), (45, 45, 45), (170, 172, 175)
LIGHT_SKIN, DARK_SKIN = np.array([175, 200, 240]), np.array([45, 65, 100])


class Patch(NamedTuple):
    """One evenly coloured part of an object. Its outline is in millimetres from the object's middle."""

    outline: Array
    colour: Array | tuple[int, int, int]


def _disc(x: float, y: float, radius: float) -> Array:
    angle = np.linspace(0, 2 * np.pi, 32)
    return np.stack([x + radius * np.cos(angle), y + radius * np.sin(angle)], 1)


def _paint_colour(rng: Generator) -> Array:
    chance = rng.random()
    if chance < 0.25:
        return np.full(3, rng.uniform(10, 70))
    return np.array(BRIGHT[rng.integers(len(BRIGHT))]) if chance < 0.7 else rng.uniform(10, 245, 3)


def _pencil(rng: Generator) -> list[Patch]:
    """Or a pen, which has no point of bare wood."""
    half_length, half_width, colour = rng.uniform(35, 90), rng.uniform(3, 5.5), _paint_colour(rng)
    patches = [Patch(rounded(-half_length, -half_width, half_length, half_width, passes=int(rng.integers(90))), colour)]
    for top in (-half_width, half_width / 3)[: rng.integers(3)]:
        facet = box(2 - half_length, top, half_length - 2, top + half_width * 2 / 3)
        patches.append(Patch(facet, colour * rng.uniform(0.65, 1.2)))
    if rng.random() < 0.6:
        point = line(half_length - 2, -half_width, half_length + 18, 0, half_length - 2, half_width)
        patches += [Patch(point, WOOD), Patch((point - point[1]) * 0.3 + point[1], LEAD)]
    for _ in range(rng.integers(4)):
        x, share = rng.uniform(-half_length, half_length - 20), rng.choice([0.3, 1])
        band = box(x, -half_width * share, x + rng.uniform(2, 18), half_width * share)
        patches.append(Patch(band, METAL if rng.random() < 0.5 else _paint_colour(rng)))
    return patches


def _die(rng: Generator) -> list[Patch]:
    half = rng.uniform(6, 10)
    colour = rng.uniform(225, 255) - rng.uniform(0, 20) * np.array([1, 0.3, 0])
    if rng.random() < 0.4:
        colour = _paint_colour(rng)
    face = rounded(-half, -half, half, half, passes=int(rng.integers(1, 25)))
    side = cv2.convexHull(np.vstack([face, face + rng.normal(0, 0.2 * half, 2)]).astype(np.float32))[:, 0]
    patches = [Patch(side * rng.uniform(1, 1.08), colour * rng.uniform(0.35, 0.9)), Patch(face, colour)]
    pip_colour, pip_radius = LEAD if colour.mean() > 150 else (245, 245, 245), half * rng.uniform(0.14, 0.23)
    for x, y in (np.array(PIPS[int(rng.integers(1, 7))]) - 0.5) * 2 * half:
        patches.append(Patch(_disc(x, y, pip_radius), pip_colour))
    return patches


def _finger(rng: Generator) -> list[Patch]:
    """Its tip is at the middle."""
    half = rng.uniform(7.5, 13)
    skin = (LIGHT_SKIN + (DARK_SKIN - LIGHT_SKIN) * rng.random() ** 1.5) * rng.uniform(0.92, 1.06, 3)
    if rng.random() < 0.3:
        outline = _disc(0, 0, half) * (rng.uniform(1, 2.4), 1.15)
    else:
        outline = np.vstack([_disc(0, 0, half), _disc(rng.uniform(30, 110), 0, half * rng.uniform(1, 1.3))])
        outline = cv2.convexHull(outline.astype(np.float32))[:, 0].astype(np.float64)
    if rng.random() < 0.25:
        return [Patch(outline, skin)]
    # It is round, and so darker towards its sides.
    patches = [Patch(outline * (1, 1 - 0.1 * step), skin * (0.78 + 0.04 * step)) for step in range(7)]
    nail = skin * 0.6 + (75, 75, 100) if rng.random() < 0.8 else _paint_colour(rng)
    return [*patches, Patch(_disc(0, 0, half * 0.55) * (1.25, 1), nail)]


def _other(rng: Generator) -> list[Patch]:
    """A coin, an eraser, a pen's cap, a cup."""
    half, colour = rng.uniform(7, 20), _paint_colour(rng) if rng.random() < 0.7 else np.array(METAL)
    outline = _disc(0, 0, half)
    if rng.random() < 0.6:
        outline = rounded(-half * rng.uniform(1, 2), -half * 0.6, half, half * 0.6, passes=int(rng.integers(40)))
    inner = colour * rng.uniform(0.7, 1.2) if rng.random() < 0.6 else _paint_colour(rng)
    return [Patch(outline, colour), Patch(outline * rng.uniform(0.3, 0.95, 2), inner)]


_MAKERS: dict[Cover, Callable[[Generator], list[Patch]]] = {
    Cover.PENCIL: _pencil,
    Cover.DIE: _die,
    Cover.FINGER: _finger,
    Cover.OBJECT: _other,
}


def lay_object(paper: Paper, kind: Cover, over: Box, rng: Generator, scale: float = 1) -> Array:
    """Put one somewhere over a box, with its shadow. Returns a mask of the page: 255 where it lies."""
    x, y = np.array(over[:2]) + rng.random(2) * over[2:]
    degrees = rng.uniform(0, 360)
    if kind is Cover.FINGER:
        # A hand reaches in from the nearest side.
        degrees = np.degrees(np.arctan2(y - over.centre[1], x - over.centre[0])) + rng.normal(0, 20)
    patches = _MAKERS[kind](rng)
    outlines = moved(leaning([patch.outline for patch in patches], degrees), scale, x, y)
    outlines_px = [np.rint(outline * paper.px_per_mm).astype(np.int32) for outline in outlines]
    mask = np.zeros(paper.image.shape[:2], np.uint8)
    for outline in outlines_px:
        cv2.fillPoly(mask, [outline], 255)
    if rng.random() < 0.75:
        _cast_shadow(paper, mask, rng)
    for patch, outline in zip(patches, outlines_px, strict=True):
        cv2.fillPoly(paper.image, [outline], np.clip(patch.colour, 0, 255).tolist(), cv2.LINE_AA)
    return mask


def _cast_shadow(paper: Paper, mask: Array, rng: Generator) -> None:
    shift = np.c_[np.eye(2), rng.normal(0, 1.8, 2) * paper.px_per_mm]
    softness_px = round(rng.uniform(1, 5) * paper.px_per_mm)
    shadow = cv2.blur(cv2.warpAffine(mask, shift, mask.shape[::-1]), (softness_px, softness_px))
    light = cv2.bitwise_not(cv2.convertScaleAbs(shadow, alpha=rng.uniform(0.1, 0.5)))
    cv2.multiply(paper.image, cv2.merge([light] * 3), paper.image, scale=1 / 255)


def lay_objects(paper: Paper, over: Box, rng: Generator, count: int, scale: float = 1) -> Array:
    """Returns a map of the page: 0 where it is clear, and elsewhere what is there, counted in `OBJECTS` from 1."""
    kinds = np.zeros(paper.image.shape[:2], np.uint8)
    for index in rng.choice(len(OBJECTS), count, p=(0.35, 0.3, 0.25, 0.1)):
        kinds[lay_object(paper, OBJECTS[index], over, rng, scale) > 0] = index + 1
    return kinds
