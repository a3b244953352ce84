"""Pictures of town squares: paving, and what stands on it. Each picture fits a box of 1 by 1."""

import numpy as np
from numpy.random import Generator

from training.simulator.art.parts import Material, Part, Picture, arch, as_unit, lines, oval, placed, wave
from training.simulator.strokes import box, curve, line


def square(rng: Generator) -> Picture:
    frame = [Part(box(-0.5, -0.5, 0.5, 0.5), Material.STONE)]
    chance = rng.random()
    if chance < 0.35:
        picture = frame + _paving(rng)
    elif chance < 0.42:
        picture = _paving(rng)
    elif chance < 0.75:
        picture = frame + placed(_monument(rng), rng.uniform(0.45, 0.75), 0, 0) + _surroundings(rng)
    elif chance < 0.85:
        picture = _monument(rng, from_the_side=True)
    else:
        picture = frame + _surroundings(rng)
    return as_unit(picture)


def _paving(rng: Generator) -> Picture:
    """Return flagstones, bricks, cobbles, a chequerboard or diagonal tiles."""
    count = int(rng.integers(3, 6))
    edges: list[float] = np.linspace(-0.5, 0.5, count + 1).tolist()
    side = 1 / count
    rows = lines([line(-0.5, y, 0.5, y) for y in edges[1:-1]])
    columns = lines([line(x, -0.5, x, 0.5) for x in edges[1:-1]])
    stones = [(edges[column], edges[row], (row + column) % 2, row % 2) for row, column in np.ndindex(count, count)]
    match int(rng.integers(6)):
        case 0:
            joints = [line(x + side / 2, y, x + side / 2, y + side) for x, y, is_dark, _ in stones if is_dark]
            return rows + lines(joints)
        case 1:
            middles = [(x + side * (0.4 + 0.2 * is_odd_row), y + side / 2) for x, y, _, is_odd_row in stones]
            return lines([oval(rng, x, y, 0.7 * side, 0.6 * side, 0.05) for x, y in middles])
        case 2:
            dark = [Part(box(x, y, x + side, y + side), Material.WOOD) for x, y, is_dark, _ in stones if is_dark]
            return rows + columns + dark
        case 3:
            falling = [line(-0.5, edge, -edge, 0.5) for edge in edges[:-1:2]]
            falling += [stroke[:, ::-1] for stroke in falling[1:]]
            return lines(falling + [stroke * (-1, 1) for stroke in falling])
    return rows + columns


def _monument(rng: Generator, from_the_side: bool = False) -> Picture:
    """Return a fountain, a statue, a market stall or a bench, or else a pool or a plinth seen from above."""
    match int(rng.integers(2 * from_the_side, 7)):
        case 0:
            return [Part(oval(rng, 0, 0, 0.8, 0.8), Material.WATER), Part(oval(rng, 0, 0, 0.2, 0.2))]
        case 1:
            return [Part(line(0, -0.5, 0.5, 0, 0, 0.5, -0.5, 0, 0, -0.5), Material.WALL)]
        case 2 | 3:
            basin = arch(-0.45, 0.45, 0.5, 0.2)
            jet = curve(line(0, -0.15, 0.15, -0.45, 0.35, -0.3, 0.42, 0))
            return [
                Part(np.vstack([basin, basin[0]]), Material.WATER),
                *lines([line(0, 0.2, 0, -0.3), jet, jet * (-1, 1)]),
            ]
        case 4:
            figure = [line(0, -0.3, 0, 0), line(-0.2, -0.25, 0.2, -0.15), line(-0.12, 0.2, 0, 0, 0.12, 0.2)]
            return [Part(box(-0.3, 0.2, 0.3, 0.5), Material.STONE), *lines([*figure, oval(rng, 0, -0.4, 0.2, 0.2)])]
        case 5:
            awning = np.vstack([line(-0.5, -0.2, -0.45, -0.45, 0.45, -0.45), wave(0.5, -0.5, -0.2, 4, 0.04, True)])
            posts = lines([line(x, -0.2, x, 0.2) for x in (-0.4, 0.4)])
            return [Part(awning, Material.ROOF), Part(box(-0.45, 0.2, 0.45, 0.5), Material.WOOD), *posts]
    legs = lines([line(x, -0.3, x, 0.35) for x in (-0.35, 0.35)])
    return [Part(box(-0.5, -0.3, 0.5, -0.12), Material.WOOD), Part(box(-0.5, 0.02, 0.5, 0.14), Material.WOOD), *legs]


def _surroundings(rng: Generator) -> Picture:
    """Return what lies around the middle of a square: paths, bushes, benches, an inner frame, or nothing."""
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    match int(rng.integers(6)):
        case 0:
            return lines([line(0.5 * x, 0.5 * y, 0.2 * x, 0.2 * y) for x, y in corners])
        case 1:
            return [Part(oval(rng, 0.36 * x, 0.36 * y, 0.14, 0.14), Material.LEAF) for x, y in corners]
        case 2:
            return [Part(box(-0.2, 0.34 * side, 0.2, 0.43 * side), Material.WOOD) for side in (-1, 1)]
        case 3:
            return [Part(box(-0.38, -0.38, 0.38, 0.38))]
    return []
