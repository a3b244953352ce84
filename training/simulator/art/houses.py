"""Pictures of houses. A building's wall stands on y = 0.5, and its roof reaches up to about y = -0.5.

Throughout this file, `half` is half the width of a wall, and `eave` is the y of the top of the wall.
"""

import numpy as np
from numpy.random import Generator

from training.simulator.art.parts import Material, Part, Picture, arch, as_unit, ground, lines, oval, placed, wave
from training.simulator.strokes import box, leaning, line

FOOT = 0.5


def house(rng: Generator) -> Picture:
    kinds = (_cottage, _seen_from_a_corner, _tall_house, _with_a_tower, _with_a_wing, _terrace, _round_hut)
    picture = kinds[rng.choice(len(kinds), p=(0.42, 0.14, 0.11, 0.09, 0.08, 0.1, 0.06))](rng)
    if rng.random() < 0.12:
        picture += _fence(rng, max(part.outline[:, 0].max() for part in picture))
    if rng.random() < 0.15:
        picture += ground(rng, FOOT)
    return as_unit(picture)


def _cottage(rng: Generator) -> Picture:
    half = rng.uniform(0.28, 0.55)
    eave = rng.uniform(-0.2, 0.08)
    picture = [Part(box(-half, eave, half, FOOT), Material.WALL), *_roof(rng, half, eave, -0.5)]
    picture += _door_and_windows(rng, half, eave)
    if rng.random() < 0.5:
        picture += _chimney(rng, half, eave)
    if rng.random() < 0.12:
        picture += lines([line(-half, y, half, y) for y in np.arange(eave + 0.13, FOOT, 0.13)])
    return picture


def _roof(rng: Generator, half: float, eave: float, top: float) -> Picture:
    """Return a gable, a hipped roof, a barn's roof or a roof that slopes one way, perhaps with tiles."""
    wide = half + float(rng.choice([0, rng.uniform(0.03, 0.15)]))
    kind = rng.choice(4, p=(0.66, 0.2, 0.09, 0.05))
    ridge = half * rng.uniform(0.4, 0.75) if kind == 1 else 0.0
    knee = eave + 0.65 * (top - eave)
    corners = (
        line(-wide, eave, 0, top, wide, eave),
        line(-wide, eave, -ridge, top, ridge, top, wide, eave),
        line(-wide, eave, -0.7 * wide, knee, 0, top, 0.7 * wide, knee, wide, eave),
        line(-wide, eave, -half, top, wide, eave),
    )[kind]
    picture = [Part(np.vstack([corners, corners[0]]), Material.ROOF)]
    chance = rng.random()
    if chance < 0.22 and kind < 3:
        has_scallops = rng.random() < 0.5
        for share in (0.45, 0.72):
            reach = ridge + share * (wide - ridge)
            picture.append(Part(wave(-reach, reach, top + share * (eave - top), 9 * reach, 0.03 * has_scallops, True)))
    elif chance < 0.34:
        picture += lines([line(x * (ridge + 0.05), top + 0.05, x * wide, eave) for x in (-0.5, 0, 0.5)])
    elif chance < 0.48:
        picture.append(Part(oval(rng, 0, eave + 0.4 * (top - eave), 0.13, 0.13)))
    return picture


def _window(rng: Generator, x: float, y: float, side: float, kind: int) -> Picture:
    """Return a window. Kind 0 is square and kind 1 is round. Kinds 2 and 3 are the same, with crossed bars."""
    half = side / 2
    frame = oval(rng, x, y, side, side) if kind % 2 else box(x - half, y - half, x + half, y + half)
    bars = [line(x - half, y, x + half, y), line(x, y - half, x, y + half)] if kind >= 2 else []
    return lines([frame, *bars])


def _door_and_windows(rng: Generator, half: float, eave: float) -> Picture:
    picture = []
    door_x = float(rng.choice([0, 0, -0.5, 0.5])) * half
    door_half = rng.uniform(0.06, 0.11)
    door_top = FOOT - (FOOT - eave) * rng.uniform(0.4, 0.68)
    if rng.random() < 0.88:
        left, right = door_x - door_half, door_x + door_half
        door = arch(left, right, door_top, FOOT) if rng.random() < 0.35 else box(left, door_top, right, FOOT)
        picture.append(Part(door, Material.WOOD))
    kind = int(rng.choice(4, p=(0.4, 0.08, 0.45, 0.07)))
    places = [-door_x] if door_x else [-0.6 * half, 0.6 * half]
    for x in places if rng.random() < 0.8 else ():
        picture += _window(rng, x, eave + 0.3 * (FOOT - eave), half * rng.uniform(0.35, 0.5), kind)
    return picture


def _chimney(rng: Generator, half: float, eave: float) -> Picture:
    side = float(rng.choice([-1, 1]))
    inner, outer = side * half * 0.4, side * half * 0.72
    slope = eave + 0.5
    picture = [
        Part(line(inner, 0.35 * slope - 0.5, inner, -0.5, outer, -0.5, outer, 0.65 * slope - 0.5), Material.ROOF)
    ]
    if rng.random() < 0.55:
        smoke = leaning([wave(0, rng.uniform(0.15, 0.3), 0, 2, 0.03)], -90 + side * rng.uniform(0, 60))
        picture += placed(lines(smoke), 1, (inner + outer) / 2, -0.54)
    return picture


def _seen_from_a_corner(rng: Generator) -> Picture:
    half = rng.uniform(0.18, 0.28)
    eave = rng.uniform(-0.12, 0.08)
    top = eave - rng.uniform(0.25, 0.42)
    depth = rng.uniform(0.3, 0.6)
    rise = float(rng.choice([0, rng.uniform(0.05, 0.18)]))
    far = half + depth
    picture = [
        Part(line(-half, FOOT, -half, eave, 0, top, half, eave, half, FOOT, -half, FOOT), Material.WALL),
        Part(line(half, FOOT, far, FOOT - rise, far, eave - rise, half, eave), Material.WALL),
        Part(line(0, top, depth, top - rise, far, eave - rise, half, eave), Material.ROOF),
        Part(box(-0.07, eave + 0.2, 0.07, FOOT), Material.WOOD),
    ]
    kind = int(rng.choice([0, 2]))
    for share in np.linspace(0, 1, rng.integers(2, 5))[1:-1]:
        picture += _window(rng, half + share * depth, eave + 0.18 - share * rise, 0.13, kind)
    return placed(picture, np.array([rng.choice([-1, 1]), 1]), 0, 0)


def _tall_house(rng: Generator) -> Picture:
    """Return a house of several floors. One in three is a block of flats, with a flat roof."""
    half = rng.uniform(0.22, 0.34)
    has_roof = rng.random() < 2 / 3
    eave = -0.25 if has_roof else -0.5
    picture = [Part(box(-half, eave, half, FOOT), Material.WALL), Part(box(-0.06, 0.3, 0.06, FOOT), Material.WOOD)]
    if has_roof:
        picture += _roof(rng, half, eave, -0.55)
    columns = np.linspace(-half, half, rng.integers(4, 6))[1:-1] * 1.25
    for y in np.linspace(eave + 0.13, 0.16, rng.integers(2, 4)):
        for x in columns:
            picture += _window(rng, x, y, 0.3 * half, 0)
    return picture


def _with_a_tower(rng: Generator) -> Picture:
    """Return a church or a small castle, with a pointed tower on one side or on both."""
    picture = placed(_cottage(rng), 0.7, 0, 0.3 * FOOT)
    wall = picture[0].outline[:, 0].max()
    for side in rng.permutation([-1, 1])[: rng.integers(1, 3)]:
        x = side * (wall + 0.12)
        picture.append(Part(box(x - 0.12, -0.2, x + 0.12, FOOT), Material.WALL))
        picture.append(Part(line(x - 0.15, -0.2, x, -0.55, x + 0.15, -0.2), Material.ROOF))
        picture += _window(rng, x, -0.03, 0.1, int(rng.integers(2)))
    return picture


def _with_a_wing(rng: Generator) -> Picture:
    picture = _cottage(rng)
    wall = picture[0].outline[:, 0].max()
    end = wall + rng.uniform(0.25, 0.4)
    picture.append(Part(line(wall, 0.05, end, rng.uniform(0.05, 0.22), end, FOOT, wall, FOOT), Material.WALL))
    picture += _window(rng, (wall + end) / 2, 0.33, 0.14, int(rng.choice([0, 2])))
    return placed(picture, np.array([rng.choice([-1, 1]), 1]), 0, 0)


def _terrace(rng: Generator) -> Picture:
    """Return two or three narrow houses side by side."""
    picture = []
    pitch = rng.uniform(0.4, 0.5)
    for index in range(rng.integers(2, 4)):
        eave = rng.uniform(-0.15, 0.12)
        one = [Part(box(-0.2, eave, 0.2, FOOT), Material.WALL), *_roof(rng, 0.2, eave, eave - 0.3)]
        one.append(Part(box(-0.05, 0.3, 0.05, FOOT), Material.WOOD))
        picture += placed(one, 1, index * pitch, 0)
    return as_unit(picture)


def _round_hut(rng: Generator) -> Picture:
    half = rng.uniform(0.28, 0.4)
    wide = half + rng.uniform(0.02, 0.15)
    dome = arch(-wide, wide, rng.uniform(-0.5, -0.3), 0)
    picture = [Part(box(-half, 0, half, FOOT), Material.WALL), Part(np.vstack([dome, dome[0]]), Material.ROOF)]
    return picture + _door_and_windows(rng, half, 0)


def _fence(rng: Generator, start: float) -> Picture:
    end = start + rng.uniform(0.18, 0.3)
    posts = [line(x, FOOT, x, FOOT - 0.2) for x in np.linspace(start + 0.05, end, 3)]
    return lines([*posts, line(start - 0.05, FOOT - 0.12, end + 0.03, FOOT - 0.12)])
