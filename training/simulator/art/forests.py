"""Pictures of forests: one tree or several. A tree stands on y = 0.5, and is about 1 high."""

import numpy as np
from numpy.random import Generator

from training.simulator.art.parts import Material, Part, Picture, arch, as_unit, cloud, ground, lines, oval, placed
from training.simulator.strokes import box, curve, leaning, line

FOOT = 0.5
# Where the trees of a grove stand, by the number of trees.
GROVES = {
    2: ((-0.22, -0.05), (0.22, 0.05)),
    3: ((-0.28, 0.18), (0.28, 0.2), (0, -0.22)),
    4: ((-0.25, -0.25), (0.2, -0.27), (-0.18, 0.25), (0.28, 0.22)),
    5: ((-0.2, -0.24), (0.2, -0.26), (-0.36, 0.22), (0, 0.26), (0.36, 0.2)),
    7: ((-0.2, -0.34), (0.2, -0.34), (-0.38, 0), (0, 0), (0.38, 0), (-0.2, 0.34), (0.2, 0.34)),
}


def forest(rng: Generator) -> Picture:
    chance = rng.random()
    if chance < 0.5:
        picture = _any_tree(rng)
    elif chance < 0.78:
        picture = _grove(rng)
    elif chance < 0.92:
        picture = _row_of_trees(rng)
    else:
        picture = _one_crown_on_several_trunks(rng)
    picture = as_unit(picture)
    if rng.random() < 0.2:
        picture += ground(rng, max(part.outline[:, 1].max() for part in picture))
    return as_unit(picture)


def _any_tree(rng: Generator) -> Picture:
    kinds = (_leafy_tree, _scribbled_tree, _fir, _fir_of_lines, _bare_tree, _palm, _willow)
    return kinds[rng.choice(len(kinds), p=(0.36, 0.08, 0.33, 0.1, 0.05, 0.05, 0.03))](rng)


def _grove(rng: Generator) -> Picture:
    count = int(rng.choice(list(GROVES), p=(0.3, 0.4, 0.12, 0.12, 0.06)))
    size = rng.uniform(0.95, 1.2) / count**0.55
    is_mixed = rng.random() < 0.4
    tree = _any_tree(rng)
    picture = []
    for x, y in np.array(GROVES[count]) + rng.normal(0, 0.03, (count, 2)):
        tree = _any_tree(rng) if is_mixed else tree
        picture += placed(tree, size * rng.uniform(0.8, 1.1) * np.array([0.85, 1]), x, y)
    return picture


def _row_of_trees(rng: Generator) -> Picture:
    tree = _any_tree(rng)
    pitch = rng.uniform(0.3, 0.5)
    picture = []
    for index in range(rng.integers(2, 4)):
        height = rng.uniform(0.65, 1)
        picture += placed(tree, np.array([0.55, height]), index * pitch, FOOT * (1 - height))
    return picture


def _one_crown_on_several_trunks(rng: Generator) -> Picture:
    picture = [Part(cloud(rng, 0, -0.15, 1.1, 0.65), Material.LEAF)]
    for x in np.linspace(-0.3, 0.3, rng.integers(2, 5)):
        picture += placed(_trunk(rng, 0.13), np.array([0.6, 1]), x, 0)
    return picture


def _trunk(rng: Generator, top: float) -> Picture:
    half = rng.uniform(0.04, 0.11)
    match int(rng.integers(3)):
        case 0:
            return [Part(line(0, top, 0, FOOT))]
        case 1:
            return [Part(box(-half, top, half, FOOT), Material.WOOD)]
    side = curve(line(1.3 * half, top, half, (top + FOOT) / 2, 2.2 * half, FOOT))
    return [Part(np.vstack([side, side[::-1] * (-1, 1)]), Material.WOOD)]


def _leafy_tree(rng: Generator) -> Picture:
    width = rng.uniform(0.4, 0.95)
    height = rng.uniform(0.5, 0.8)
    middle = height / 2 - 0.5
    crown = cloud(rng, 0, middle, width, height) if rng.random() < 0.7 else oval(rng, 0, middle, width, height, 0.05)
    picture = [Part(crown, Material.LEAF), *_trunk(rng, height - 0.53)]
    chance = rng.random()
    spots = rng.uniform(-0.27, 0.27, (rng.integers(3, 7), 2)) * (width, height) + (0, middle)
    if chance < 0.2:
        picture += [Part(oval(rng, x, y, 0.08, 0.08), Material.ROOF) for x, y in spots]
    elif chance < 0.35:
        picture += lines([arch(x - 0.05, x + 0.05, y + 0.05, y) for x, y in spots])
    elif chance < 0.55:
        picture += lines([line(0, height - 0.5, x, y) for x, y in spots[:3]])
    return picture


def _scribbled_tree(rng: Generator) -> Picture:
    """Return a tree whose crown is one line of loops."""
    angles = np.linspace(0, 2 * np.pi, 200)
    loops = angles * rng.integers(7, 14)
    radius, loop_radius = rng.uniform(0.15, 0.28), rng.uniform(0.07, 0.16)
    xs = radius * np.cos(angles) + loop_radius * np.cos(loops)
    ys = 0.8 * radius * np.sin(angles) + loop_radius * np.sin(loops) - 0.18
    return [Part(np.stack([xs, ys], 1), Material.LEAF), *_trunk(rng, 0.1)]


def _fir(rng: Generator) -> Picture:
    tiers = int(rng.choice([1, 2, 3, 3, 4, 5]))
    half = rng.uniform(0.22, 0.45)
    notch = rng.uniform(0.25, 0.7)
    bottom = rng.uniform(0.22, 0.38)
    droop = rng.uniform(0, 0.05)
    right_side = [(0.0, -0.5)]
    for share in np.arange(1, tiers + 1) / tiers:
        reach, y = half * (0.3 + 0.7 * share), share * (bottom + 0.5) - 0.5
        right_side += [(reach, y + droop), (reach * notch, y)]
    right = np.array(right_side)
    return [Part(np.vstack([right, right[::-1] * (-1, 1)]), Material.LEAF), *_trunk(rng, bottom)]


def _fir_of_lines(rng: Generator) -> Picture:
    """Return a fir whose branches are single lines, or one zigzag that widens downwards."""
    shares = np.linspace(0.15, 1, rng.integers(4, 9))
    half = rng.uniform(0.22, 0.42)
    if rng.random() < 0.4:
        sides = np.resize([1, -1], len(shares))
        branches = [np.vstack([(0, -0.5), np.stack([sides * shares * half, 0.8 * shares - 0.5], 1)])]
    else:
        drop = rng.uniform(-0.08, 0.2)
        levels = zip(shares * half, 0.7 * shares - 0.55, strict=True)
        branches = [line(-reach, y + drop, 0, y, reach, y + drop) for reach, y in levels]
    return lines([*branches, line(0, -0.5, 0, FOOT)])


def _bare_tree(rng: Generator) -> Picture:
    picture = _trunk(rng, 0.05)
    for degrees in np.linspace(-55, 55, rng.integers(3, 6)) + rng.normal(0, 5):
        branch = [line(0, 0, 0, -0.5), line(0, -0.25, rng.choice([-0.1, 0.1]), -0.42)]
        picture += placed(lines(leaning(branch, degrees)), 1, 0, 0.05)
    return picture


def _palm(rng: Generator) -> Picture:
    stem = curve(line(rng.normal(0, 0.1), FOOT, rng.normal(0, 0.06), 0.1, 0, -0.25))
    picture = [Part(np.vstack([stem - (0.03, 0), stem[::-1] + (0.03, 0)]), Material.WOOD)]
    has_wide_leaves = rng.random() < 0.5
    for side in (-1, 1):
        for degrees in (-45, -10, 25):
            leaf = arch(0, 0.4, -0.1, 0)
            leaf = np.vstack([leaf, leaf[0]]) if has_wide_leaves else leaf
            (turned,) = leaning([leaf], degrees)
            picture.append(Part(turned * (side, 1) + (0, -0.25), Material.LEAF if has_wide_leaves else None))
    return picture


def _willow(rng: Generator) -> Picture:
    picture = _trunk(rng, -0.25)
    for reach in np.linspace(-0.42, 0.42, 6):
        picture.append(Part(curve(line(0, -0.25, 0.5 * reach, -0.45, 0.9 * reach, -0.2, reach, rng.uniform(0, 0.3)))))
    return picture
