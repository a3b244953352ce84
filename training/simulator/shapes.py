"""Procedural drawings: every way of drawing a project that the rules name, and some more."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from training.simulator.strokes import Strokes, box, curve, freehand, leaning, line, moved, unit
from village.array_type import Array
from village.game.board import Project


def ring(rng: Generator, lumpy: float = 0.0, turns: float = 1.0) -> Array:
    angle = rng.uniform(0, 7) + np.linspace(0, 2 * np.pi * turns, int(48 * turns))
    radius = 0.5 + sum(rng.normal(0, lumpy / k) * np.sin(k * angle + rng.uniform(0, 7)) for k in (2, 3, 4, 5))
    radius = radius * np.linspace(1, rng.uniform(0.9, 1.1), len(angle))
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1)


def _house(rng: Generator, style: int) -> Strokes:
    if style % 6 == 0:
        angle = np.arange(6) * 2 * np.pi / 5
        return [np.stack([np.sin(angle), -np.cos(angle)], 1) / 2]
    half, eave, peak = rng.uniform(0.3, 0.55), rng.uniform(-0.22, 0.1), rng.normal(0, 0.04)
    if style % 6 in (1, 2):
        foot = half * rng.uniform(0.8, 1.03)
        strokes = [line(-foot, 0.5, -half, eave, peak, -0.5, half, eave, foot, 0.5, -foot, 0.5)]
    else:
        wide = half + rng.choice([0, rng.uniform(0.03, 0.2)])
        flat = rng.uniform(0.1, 0.25) if rng.random() < 0.1 else 0
        roof = line(-wide, eave, peak - flat, -0.5, peak + flat, -0.5, wide, eave)
        strokes = [line(-half, eave, -half, 0.5, half, 0.5, half, eave), roof if flat else roof[[0, 1, 3]]]
        if rng.random() < 0.88:
            strokes.append(line(-wide, eave, wide, eave))
    if style % 6 in (2, 4, 5) and rng.random() < 0.8:
        x, top = rng.uniform(-0.15, 0.15), rng.uniform(0.15, 0.28)
        strokes.append(line(x - 0.09, 0.5, x - 0.09, top, x + 0.09, top, x + 0.09, 0.5))
    if style % 6 == 5:
        for side in (-1, 1)[: rng.integers(3)]:
            strokes.append(box(side * half * 0.4, eave + 0.08, side * half * 0.8, eave + 0.22))
        if rng.random() < 0.5:
            strokes.append(
                line(half * 0.45, eave * 0.45 - 0.27, half * 0.45, -0.5, half * 0.75, -0.5, half * 0.75, eave - 0.1)
            )
    return strokes


def _trunk(rng: Generator, top: float) -> Array:
    half, foot = rng.uniform(0.04, 0.12), top + rng.uniform(0.15, 0.35)
    if rng.random() < 0.5:
        return line(0, top, 0, foot)
    return line(-half, top, -half, foot, half, foot, half, top)


def _forest(rng: Generator, style: int) -> Strokes:
    half, peak, tiers = rng.uniform(0.3, 0.6), rng.normal(0, 0.07), int(rng.integers(2, 5))
    triangle = np.roll(line(-half, 0.5, peak, -0.5, half, 0.5), rng.integers(3), 0)[[0, 1, 2, 0]]
    levels = [(half * (0.35 + 0.65 * (k + 1) / tiers), -0.5 + (k + 1) / tiers) for k in range(tiers)]
    match style % 9:
        case 0 | 1:
            return [triangle]
        case 2:
            return [triangle, _trunk(rng, 0.5)]
        case 3:
            notch = rng.uniform(0.25, 0.6)
            right = np.array([(0, -0.5)] + [point for x, y in levels for point in ((x, y), (x * notch, y))][:-1])
            return [np.vstack([right, right[::-1] * (-1, 1)]), _trunk(rng, 0.5)][: 1 + (rng.random() < 0.85)]
        case 4:
            rise = rng.uniform(1, 1.5) / tiers
            return [line(-x, y, 0, y - rise, x, y, -x, y) for x, y in levels] + [_trunk(rng, 0.5)]
        case 5:
            return [line(-x, y, 0, y - 1 / tiers, x, y) for x, y in levels] + [line(0, -0.5, 0, 0.75)]
        case 6 | 7:
            crown = ring(rng, 0.03) * (rng.uniform(0.7, 1.1), 0.8)
            if style % 9 == 7:
                crown *= 0.9 + 0.2 * np.abs(np.sin(np.linspace(0, np.pi * rng.integers(5, 10), len(crown))))[:, None]
            trunk = _trunk(rng, 0) * (1, rng.uniform(1.4, 2.2)) + (0, 0.38)
            return [crown, trunk] + ([line(0, 0, 0, 0.4)] if rng.random() < 0.15 else [])
    kind, spots = int(rng.choice([0, 2, 2, 3, 6])), ((-0.3, 0.15), (0.3, 0.2), (0, -0.35))[: rng.integers(2, 4)]
    return [stroke for x, y in spots for stroke in moved(unit(_forest(rng, kind)), 0.6, x, y)]


def _lake(rng: Generator, style: int) -> Strokes:
    turns = rng.uniform(1.7, 3.1) if rng.random() < 0.1 else rng.uniform(0.94, 1.15)
    flat = rng.uniform(0.85, 1.1) if style % 3 == 0 else rng.uniform(0.5, 0.9)
    strokes = [ring(rng, rng.uniform(0.05, 0.14) if style % 3 == 2 else 0.02, turns) * (1, flat)]
    if style % 5 < 2:
        count = int(rng.integers(1, 4))
        for y in (np.arange(count) - (count - 1) / 2) * 0.22 * flat:
            x = np.linspace(-1, 1, 20)
            wave = np.sin(x * rng.uniform(3, 9) + rng.uniform(0, 7))
            height = (np.abs(wave) if style % 4 == 0 else wave) * rng.uniform(0.02, 0.06)
            strokes.append(np.stack([x * rng.uniform(0.14, 0.36) + rng.normal(0, 0.04), y + height], 1))
    return strokes


def _square(rng: Generator, style: int) -> Strokes:
    half, bar = rng.uniform(0.4, 0.62), rng.uniform(0.13, 0.25)
    frame = [np.roll(box(-half, -0.5, half, 0.5)[:4], rng.integers(4), 0)[[0, 1, 2, 3, 0]]]
    if rng.random() < 0.25:
        over = rng.uniform(1, 1.2)
        frame = [line(s * half, -over / 2, s * half, over / 2) for s in (-1, 1)]
        frame += [line(-half * over, s / 2, half * over, s / 2) for s in (-1, 1)]
    cross = [line(-half, -0.5, half, 0.5), line(half, -0.5, -half, 0.5)]
    bars = [line(s * bar, -0.5, s * bar, 0.5) for s in (-1, 1)] + [line(-half, s * bar, half, s * bar) for s in (-1, 1)]
    plus = [line(0, -0.5, 0, 0.5), line(-half, 0, half, 0)]
    crossed = frame + moved(cross, rng.uniform(0.7, 1.05), 0, 0)
    hashed = leaning(bars, 0, rng.uniform(0, 0.3))
    return [frame, frame, frame, crossed, crossed, hashed, hashed, cross, cross, frame + plus, frame + bars][style % 11]


def is_bare_cross(style: int) -> bool:
    """Whether a square in this style is only an X."""
    return style % 11 in (7, 8)


_MAKERS: dict[Project, Callable[[Generator, int], Strokes]] = {
    Project.HOUSE: _house,
    Project.FOREST: _forest,
    Project.LAKE: _lake,
    Project.SQUARE: _square,
}


def exact_drawing(project: Project, rng: Generator, style: int) -> Strokes:
    """With a ruler's lines. `style` is any whole number; equal styles give the same kind of drawing."""
    return unit(_MAKERS[project](rng, style))


def drawing(project: Project, rng: Generator, style: int) -> Strokes:
    return unit(freehand(exact_drawing(project, rng, style), rng))


# Each form is strokes parted by `|`, each stroke a curve through points `xy` on a grid 7 wide and 10 high.
DIGIT_FORMS = {
    0: (
        "30 12 05 18 39 58 65 52 30 21",
        "40 21 04 17 39 57 63 51 30",
        "30 51 64 57 39 17 04 11 40",
        "40 12 06 29 57 63 40 22",
        "30 12 05 18 39 58 65 52 30|60 09",
    ),
    1: (
        "30 39",
        "40 29",
        "13 40|40 49",
        "05 23 40|40 49",
        "12 30|30 39|19 59",
        "21 30|30 39",
        "06 40|40 59",
        "08 34 50|50 59",
    ),
    2: ("02 11 30 51 53 36 09|09 69", "12 30 52 45 28 09 07 27 49 69", "11 30 51 44 19|19 38 69", "01 50|50 09|09 69"),
    3: ("11 30 51 43 24|24 55 57 39 08", "00 60|60 24|24 55 57 39 08", "10 40 52 34|34 56 58 39 19"),
    4: ("20 13 06|06 66|43 49", "40 06|06 66|40 49", "10 05|05 55|50 59", "10 04 25 54|50 49", "30 06 17 66|44 39"),
    5: (
        "60 10|10 04|04 33 55 57 39 08",
        "10 14|14 44 56 48 29 08|10 60",
        "60 20 12 34 56 48 29 08",
        "21 14 45 57 39 18|21 70",
    ),
    6: ("50 21 04 07 29 58 56 35 16 08", "40 13 07 29 58 56 35 07", "51 30 12 06 29 57 45 26 29"),
    7: ("00 60|60 29", "00 60|60 29|15 65", "02 00|00 60|60 44 39", "01 20 41 60|60 44 29|25 64", "10 50|50 49|25 74"),
    8: ("51 30 11 23 46 58 39 18 16 43 51", "30 11 13 34 53 51 30|34 16 18 39 58 56 34", "40 20 12 45 58 29 07 34 60"),
    9: (
        "51 30 11 03 25 44 51|51 55 49",
        "51 30 11 03 25 44 51|51 56 48 29 08",
        "50 20 03 24 52|50 39",
        "54 25 03 20 51 55 39",
    ),
}


def exact_digit(value: int, style: int) -> Strokes:
    return parse_form(DIGIT_FORMS[value][style % len(DIGIT_FORMS[value])])


def parse_form(form: str) -> Strokes:
    return [np.array([[int(x), int(y)] for x, y in map(tuple, part.split())], float) for part in form.split("|")]


def digit(value: int, rng: Generator, style: int) -> Strokes:
    jitter = rng.uniform(0.08, 0.3)
    strokes = [curve(points + rng.normal(0, jitter, points.shape)) for points in exact_digit(value, style)]
    return unit(freehand(unit(strokes), rng))


def words(rng: Generator) -> Strokes:
    """A few lines of scrawl."""
    rows = [np.stack([np.linspace(0, 1, 16), np.full(16, 0.3 * row)], 1) for row in range(rng.integers(1, 4))]
    return unit([curve(row + rng.normal(0, 0.055, row.shape)) for row in rows])
