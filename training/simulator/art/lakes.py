"""Pictures of lakes, and the one shore that an artist may draw around several cells of lake."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator.art.parts import Material, Part, Picture, as_unit, cloud, lines, oval, placed, tuft, wave
from training.simulator.strokes import Strokes, curve, line, smooth
from village.game.board import NEIGHBOURS
from village.sheet.layout import Box

# A shared shore is traced from an image of the water, which has this resolution.
MAP_PX_PER_MM = 2


def lake(rng: Generator) -> Picture:
    chance = rng.random()
    if chance < 0.12:
        return as_unit(_waves(rng, rows=int(rng.integers(2, 5))) + _thing_in_the_water(rng))
    height = rng.uniform(0.55, 1)
    shore = cloud(rng, 0, 0, 1, height) if chance < 0.2 else oval(rng, 0, 0, 1, height, rng.uniform(0.02, 0.17))
    picture = [Part(shore, Material.WATER), *placed(open_water(rng), np.array([0.6, 0.6 * height]), 0, 0)]
    chance = rng.random()
    if chance < 0.18:
        for x, y in shore[rng.integers(len(shore), size=rng.integers(1, 4))]:
            picture += lines(tuft(x, y, rng.uniform(0.15, 0.3)))
    elif chance < 0.26:
        picture.append(Part(shore * rng.uniform(1.12, 1.25)))
    elif chance < 0.32:
        picture += [Part(oval(rng, x, y, 0.11, 0.08), Material.STONE) for x, y in 1.12 * shore[: len(shore) // 2 : 5]]
    return as_unit(picture)


def open_water(rng: Generator) -> Picture:
    """Return what is drawn inside a shore, within a unit square. It may be nothing."""
    chance = rng.random()
    if chance < 0.12:
        return []
    if chance < 0.55:
        return _waves(rng, rows=int(rng.integers(1, 5)))
    if chance < 0.62:
        return lines([oval(rng, 0, 0, size, 0.8 * size) for size in (0.35, 0.8)[: rng.integers(1, 3)]])
    if chance < 0.8:
        return _thing_in_the_water(rng)
    return placed(_thing_in_the_water(rng), 0.8, 0, -0.15) + placed(_waves(rng, rows=1), 1, 0, 0.35)


def _waves(rng: Generator, rows: int) -> Picture:
    length = rng.uniform(0.35, 1)
    crests = length * rng.uniform(1.5, 3.5)
    height = float(rng.choice([0, 0.04, 0.06, 0.08]))
    is_pointed = rng.random() < 0.35
    waves = []
    for y in (np.arange(rows) - (rows - 1) / 2) * 0.9 / max(rows, 2):
        left = rng.uniform(-0.5, 0.5 - length)
        waves.append(wave(left, left + length, y, crests, height, is_pointed))
    return lines(waves)


def _thing_in_the_water(rng: Generator) -> Picture:
    """Return a fish, a duck, a boat, water lilies or an island, facing either way."""
    match int(rng.choice(5, p=(0.4, 0.2, 0.22, 0.1, 0.08))):
        case 0:
            body = curve(line(0.4, -0.17, 0.15, 0.05, -0.15, 0.17, -0.4, 0, -0.15, -0.17, 0.15, -0.05, 0.4, 0.17))
            thing = [Part(np.vstack([body, body[0]]), Material.ROOF), Part(oval(rng, -0.24, -0.03, 0.03, 0.03))]
        case 1:
            body = curve(line(-0.2, -0.1, -0.25, 0.15, 0.15, 0.2, 0.4, -0.08, 0.1, 0, -0.1, -0.1))
            head = oval(rng, -0.2, -0.22, 0.24, 0.24)
            thing = [Part(body, Material.WALL), Part(head, Material.WALL), Part(line(-0.32, -0.22, -0.45, -0.18))]
        case 2:
            hull = line(-0.4, 0.1, 0.4, 0.1, 0.25, 0.3, -0.25, 0.3, -0.4, 0.1)
            thing = [Part(hull, Material.WOOD), Part(line(0, 0.1, 0, -0.5, 0.3, -0.02, 0, -0.02), Material.ROOF)]
        case 3:
            thing = [Part(oval(rng, x, y, 0.28, 0.2), Material.LEAF) for x, y in ((-0.25, -0.15), (0.2, 0.15))]
        case _:
            thing = [Part(oval(rng, 0, 0.05, 0.5, 0.35, 0.1), Material.LEAF), *lines(tuft(0, 0.05, 0.25))]
    return placed(thing, np.array([rng.choice([-1, 1]), 1]), *rng.normal(0, 0.05, 2))


def shared_shores(lake_cells: dict[int, Box], all_cells: Sequence[Box], rng: Generator) -> Strokes:
    """Return the shores around some cells of lake, in millimetres. Cells that share a side share a shore.

    We paint the cells with 1 on an image of 0s, blur the image, add some smooth noise, and trace the contour at 0.5.
    """
    cell_mm = all_cells[0].width
    corners_mm = np.array([corner for cell in all_cells for corner in cell.corners])
    origin_mm = corners_mm.min(0) - cell_mm / 2
    width_px, height_px = ((corners_mm.max(0) + cell_mm / 2 - origin_mm) * MAP_PX_PER_MM).astype(int)
    water = np.zeros((height_px, width_px), np.float32)
    inset_mm = cell_mm * rng.uniform(0.03, 0.14)
    for cell, box in lake_cells.items():
        for other in (cell, *NEIGHBOURS[cell]):
            if other in lake_cells:
                both_mm = np.array([*box.inset(inset_mm).corners, *lake_cells[other].inset(inset_mm).corners])
                both_px = ((both_mm - origin_mm) * MAP_PX_PER_MM).astype(np.int32)
                cv2.fillConvexPoly(water, cv2.convexHull(both_px), 1)
    depth = cv2.GaussianBlur(water, (0, 0), cell_mm * MAP_PX_PER_MM * rng.uniform(0.1, 0.2))
    lumps = rng.normal(0, rng.uniform(0.04, 0.13), (18, 21)).astype(np.float32)
    depth += cv2.resize(lumps, (width_px, height_px), interpolation=cv2.INTER_CUBIC).clip(-0.25, 0.25)
    shores_px, _ = cv2.findContours((depth > 0.5).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    closed_px = [np.vstack([shore[:, 0], shore[0]]) for shore in shores_px if len(shore) > cell_mm * MAP_PX_PER_MM]
    return [smooth(shore, 4) / MAP_PX_PER_MM + origin_mm for shore in closed_px]
