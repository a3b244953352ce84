"""Procedural marks that are not the rulebook's drawings: capitals, invented signs, waves, strokes and pips."""

import numpy as np
from numpy.random import Generator

from training.simulator.shapes import parse_form, ring
from training.simulator.strokes import Strokes, box, curve, leaning, line, moved, unit
from village.array_type import Array
from village.sheet.symbols import PIPS

# In the notation of `shapes.DIGIT_FORMS`. I, O and X are left out: they are a line, a lake and a cross.
CAPITALS = {
    "A": "09 30|30 69|16 56",
    "B": "00 09|00 40 52 34 04|04 45 67 49 09",
    "C": "61 30 03 06 39 68",
    "D": "00 09|00 41 64 48 09",
    "E": "00 09|00 60|04 44|09 69",
    "F": "00 09|00 60|04 44",
    "G": "61 30 03 06 39 67 65|35 75",
    "H": "00 09|60 69|05 65",
    "K": "00 09|60 05|14 69",
    "L": "00 09|09 59",
    "M": "09 00|00 46|46 80|80 89",
    "N": "09 00|00 69|69 60",
    "P": "00 09|00 40 62 45 05",
    "R": "00 09|00 40 62 45 05|25 69",
    "S": "61 30 02 34 67 39 08",
    "T": "00 80|40 49",
    "U": "00 06 39 66 60",
    "V": "00 39|39 60",
    "W": "00 29|29 43|43 69|69 90",
    "Y": "00 35|60 35|35 39",
    "Z": "00 60|60 09|09 69",
}


def capital(letter: str) -> Strokes:
    return unit([curve(points) for points in parse_form(CAPITALS[letter])])


def _around(radii: Array) -> Array:
    angle = np.linspace(0, 2 * np.pi, len(radii))
    return np.asarray(np.stack([np.sin(angle), -np.cos(angle)], 1) * radii[:, None] / 2)


def _part(rng: Generator) -> Strokes:
    """One of the things that signs are made of, about a unit across."""
    count = int(rng.integers(3, 8))
    match int(rng.integers(13)):
        case 0 | 1:
            part = [line(-0.5, 0, 0.5, 0)]
        case 2:
            part = [ring(rng, 0.02, rng.uniform(0.4, 0.8))]
        case 3:
            part = [ring(rng, 0.02)]
        case 4:
            part = [np.stack([np.linspace(-0.5, 0.5, count), np.arange(count) % 2 * rng.uniform(0.3, 0.9)], 1)]
        case 5:
            part = [curve(rng.uniform(-0.5, 0.5, (count, 2)))]
        case 6:
            part = [rng.integers(-1, 2, (min(count, 5), 2)) / 2 + rng.normal(0, 0.02, 2), line(0, -0.5, 0, 0.1)]
        case 7:
            part = [_around(np.where(np.arange(2 * count + 1) % 2, rng.uniform(0.3, 0.55), 1))]
        case 8:
            part = [_around(np.abs(np.cos(np.linspace(0, np.pi * count, 90))) * 0.7 + 0.3)]
        case 9:
            spiral = ring(rng, 0.01, rng.uniform(1.5, 3))
            part = [spiral * np.linspace(0.1, 1, len(spiral))[:, None]]
        case 10:
            half = curve(line(0, -0.2, 0.25, -0.5, 0.5, -0.2, 0.3, 0.2, 0, 0.5))
            part = [half, half * (-1, 1)]
        case 11:
            part = [leaning([line(-0.5, 0, 0.5, 0)], 180 * ray / (count // 2 + 1))[0] for ray in range(count // 2 + 1)]
        case _:
            part = [box(-0.5, -0.5, 0.5, 0.5) if count % 2 else _around(np.ones(4))]
    return unit(leaning(part, float(rng.choice([0, 0, 0, 90, 90, 180, 270, 45, 135]))))


def invented(rng: Generator) -> Strokes:
    """A sign that a child might make up. It is never one plain line, ring, box or triangle."""
    while True:
        parts = [_part(rng) for _ in range(int(rng.choice([1, 2, 2, 3])))]
        strokes = parts[0]
        for part in parts[1:]:
            strokes = strokes + moved(part, rng.uniform(0.4, 1), *rng.integers(-1, 2, 2) * rng.uniform(0.3, 0.6))
        points = np.vstack(strokes)
        closed = np.allclose(points[0], points[-1], atol=0.1)
        plain_outline = len(strokes) == 1 and closed and np.hypot(*unit(strokes)[0].T).min() > 0.3
        length, width = np.linalg.svd(points - points.mean(0), compute_uv=False)
        if not plain_outline and width > 0.2 * length:
            return unit(strokes)


def waves(rng: Generator, style: int) -> Strokes:
    """A lake with no shore."""
    hand = np.random.default_rng(style)
    count = max(1, int(hand.choice([1, 2, 2, 3, 3, 3, 4]) - (rng.random() < 0.25)))
    crests, height, gap = hand.uniform(1.2, 3.4), hand.uniform(0.04, 0.1), hand.uniform(0.18, 0.36)
    x, strokes = np.linspace(-0.5, 0.5, 40), []
    for row in range(count):
        wave = np.sin(2 * np.pi * crests * x * rng.uniform(0.9, 1.1) + rng.normal(style, 0.5))
        if style % 4 == 0:
            wave = 2 * np.sqrt((wave + 1) / 2) - 1
        strokes.append(np.stack([x * rng.uniform(0.85, 1) + rng.normal(0, 0.03), row * gap + wave * height], 1))
    return unit(strokes)


def stroke(degrees: float) -> Strokes:
    """A straight line: 0 is a dash, and 60 a slash."""
    return unit(leaning([line(-0.5, 0, 0, 0, 0.5, 0)], -degrees))


def cross(rng: Generator) -> Strokes:
    return stroke(rng.normal(47, 4)) + stroke(rng.normal(133, 4))


def pips(face: int, rng: Generator, hollow: bool) -> Strokes:
    """Within a unit square. Each is a dot, unless `hollow`."""
    spots = (np.array(PIPS[face]) - 0.5) * 2 * (1, rng.choice([1, -1]))
    spots = spots[:, ::-1] if rng.random() < 0.2 else spots
    dot = ring(rng)[::4] * (0.24 if hollow else rng.uniform(0.02, 0.1))
    return [dot + spot + rng.normal(0, 0.04, 2) for spot in spots]


def strike(rng: Generator) -> Strokes:
    """What cancels a figure but leaves it in sight: a few lines through it."""
    angle, count = float(rng.choice([0, 10, 25, 45, 60, -40])), int(rng.integers(1, 4))
    if rng.random() < 0.25:
        return cross(rng)
    offsets = (np.arange(count) - (count - 1) / 2) * rng.uniform(0.1, 0.25)
    return [part + (0, offset) for offset in offsets for part in stroke(angle + rng.normal(0, 7))]


def tally(count: int) -> Strokes:
    bars = [line(0.25 * bar + bar // 5 * 0.1, 0, 0.25 * bar + bar // 5 * 0.1, 1) for bar in range(count) if bar % 5 < 4]
    return unit(bars + [line(1.35 * five - 0.15, 0.8, 1.35 * five + 0.9, 0.2) for five in range(count // 5)])


def roman(number: int) -> Strokes:
    """From 1 to 9."""
    forms = {"I": [line(0, 0, 0, 1)], "V": [line(0, 0, 0.3, 1, 0.6, 0)], "X": [line(0, 0, 0.6, 1), line(0.6, 0, 0, 1)]}
    strokes, x = [], 0.0
    for letter in ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")[number - 1]:
        strokes += moved(forms[letter], 1, x, 0)
        x += 0.25 if letter == "I" else 0.85
    return unit(strokes)


def face(rng: Generator) -> Strokes:
    """Two eyes and a smile, to go inside a unit drawing."""
    eye = ring(rng)[::6] * 0.04
    return [eye + (-0.1, 0.05), eye + (0.1, 0.05), curve(line(-0.16, 0.2, 0, 0.3, 0.16, 0.2))]


def plus(rng: Generator) -> Strokes:
    bar = moved(stroke(rng.normal(3, 6)), rng.uniform(0.7, 1.1), *rng.normal(0, 0.06, 2))
    return unit(bar + moved(stroke(rng.normal(86, 6)), rng.uniform(0.7, 1.1), 0, 0))


def scrawl(rng: Generator) -> Strokes:
    """A word in joined-up writing: loops and humps, some of them tall."""
    letters = int(rng.integers(3, 8))
    angle = np.linspace(0, 2 * np.pi * letters, 14 * letters)
    heights = np.repeat(rng.choice([1, 1, 1, 2.2, -1.2], letters), 14)
    loops = np.repeat(rng.uniform(-0.3, 0.35, letters), 14)
    points = np.stack([angle / (2 * np.pi) * 0.8 + loops * np.sin(angle), heights * (np.cos(angle) - 1) / 2], 1)
    return unit([points])
