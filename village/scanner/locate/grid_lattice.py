"""Locating a village with no markers, from the 20 points where its inner lines cross."""

from __future__ import annotations

from itertools import product
from typing import TypeVar

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import COLUMNS, ROWS
from village.scanner.coordinates import project, shrink
from village.scanner.recognise import networks
from village.scanner.recognise.ink import ink_of

ACROSS, DOWN = COLUMNS - 1, ROWS - 1
MIN_PEAK = 0.2
MAX_PEAKS = 250
# A crossing is accepted this far, in cells, from where its neighbours put it. Hand-ruled lines stray that much.
TOLERANCE = 0.27
# This share of a grid's crossings must be found.
MIN_FOUND = 0.7
MIN_CROSSINGS = round(MIN_FOUND * ACROSS * DOWN)
# The columns and the rows that a table may have besides its village's, for labels or scores.
EXTRA_LINES = ((0, 0), (1, 1), (1, 0), (0, 1), (2, 1))
# A first cell's sides meet at an angle with this sine or more, and differ in length by this ratio or less.
MIN_SINE, MAX_SIDE_RATIO = 0.85, 1.67
# Its shorter side is at most this many times the distance to the second nearest crossing.
MAX_SKIP = 1.3
# From this many crossings on, perspective can be fitted.
PERSPECTIVE_CROSSINGS = 9
# The grid goes on if a line beyond it is this sure beside those inside.
MAX_BEYOND = 0.6
# Each outermost line of crossings must be this sure, and this many times as sure as any line beyond.
MIN_EDGE, MIN_EDGE_RATIO = 0.35, 1.3
# A lattice with this many times a village's crossings is some other grid, and is not grown again.
OTHER_GRID = 1.4

# A crossing's column and row.
Place = tuple[int, int]
# Photo pixels.
Lattice = dict[Place, Array]
# The same, by each crossing's place in the list of those found.
Indices = dict[Place, int]
_T = TypeVar("_T")


def crossings(image: Array, long_side_px: int) -> tuple[Array, Array]:
    """(n, 2) points in `image` and how sure each is, the surest first. The network knows cells of 22 to 80 pixels."""
    scale = long_side_px / max(image.shape)
    ink = ink_of(shrink(image, scale), networks.GRID_REACH_PX)
    ink = np.pad(ink, [(0, -length % 32) for length in ink.shape])
    heat = np.pad(1 / (1 + np.exp(-np.clip(networks.run("grid", ink[None])[0, 0], -30, 30))), 1)
    rows, columns = np.nonzero(
        (heat >= cv2.dilate(heat, np.ones((5, 5), np.uint8))) & (heat > MIN_PEAK)
    )
    order = np.argsort(-heat[rows, columns])[:MAX_PEAKS]
    rows, columns = rows[order], columns[order]
    steps = np.stack(np.meshgrid([-1, 0, 1], [-1, 0, 1]), -1).reshape(9, 2)
    around = heat[rows[:, None] + steps[:, 1], columns[:, None] + steps[:, 0]] ** 2
    peaks = np.stack([columns, rows], 1) - 1 + around @ steps / around.sum(1, keepdims=True)
    return (peaks * networks.GRID_STRIDE + 0.5) / scale - 0.5, heat[rows, columns]


def _first_cell(points_px: Array, seed: int) -> Indices | None:
    """Four points around a roughly square cell, with the seed at one corner, clockwise."""
    offsets = points_px - points_px[seed]
    lengths = np.hypot(*offsets.T)
    nearest = np.argsort(lengths)[1:6]
    for a in nearest:
        for b in nearest:
            sine = np.linalg.det(offsets[[a, b]]) / max(1e-6, lengths[a] * lengths[b])
            shorter, longer = sorted(lengths[[a, b]])
            squarish = sine > MIN_SINE and longer < MAX_SIDE_RATIO * shorter
            if squarish and shorter < MAX_SKIP * lengths[nearest[1]]:
                misses = np.hypot(*(offsets - offsets[a] - offsets[b]).T)
                if misses.min() < TOLERANCE * lengths[a]:
                    return {
                        (0, 0): seed,
                        (1, 0): int(a),
                        (0, 1): int(b),
                        (1, 1): int(misses.argmin()),
                    }
    return None


def _grow(points_px: Array, found: Indices) -> None:
    """Add the points that continue the lattice, ring by ring, until none does."""
    while True:
        places, known_px = np.array(list(found), np.float64), points_px[list(found.values())]
        if len(found) >= PERSPECTIVE_CROSSINGS:
            back = cv2.findHomography(known_px, places)[0]
        else:
            back = np.vstack(
                [np.linalg.lstsq(np.c_[known_px, np.ones(len(found))], places)[0].T, [0, 0, 1]]
            )
        if back is None:
            return
        at = np.clip(np.nan_to_num(project(back, points_px)), -1000, 1000)
        misses, before = np.hypot(*(at - np.rint(at)).T), len(found)
        near = {(x + dx, y + dy) for x, y in found for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
        for index in np.argsort(misses)[: (misses < TOLERANCE).sum()]:
            place = (round(at[index, 0]), round(at[index, 1]))
            if place in near and place not in found and index not in found.values():
                found[place] = int(index)
        if len(found) == before:
            return


def _solid_part(found: Indices, sureness: Array, across: int, down: int) -> Indices | None:
    """The lattice as so many crossings counted from (0, 0), unless it is smaller or goes on beyond them."""
    windows = []
    for turned in (found, _quarter_turned(found)):
        low = np.min(list(turned), axis=0) - 1
        weights = np.zeros(np.max(list(turned), axis=0) - low + 2)
        for place, index in turned.items():
            weights[tuple(place - low)] = min(1, 1.5 * sureness[index])
        for x in range(1, weights.shape[0] - across):
            for y in range(1, weights.shape[1] - down):
                ring = weights[x - 1 : x + across + 1, y - 1 : y + down + 1]
                windows.append((ring[1:-1, 1:-1].sum(), ring, low + (x, y), turned))
    if not windows:
        return None
    _, ring, (left, top), turned = max(windows, key=lambda window: window[0])
    inside = ring[1:-1, 1:-1]
    beyond = max(side[1:-1].mean() for side in (ring[0], ring[-1], ring[:, 0], ring[:, -1]))
    weakest = min(side.mean() for side in (inside[0], inside[-1], inside[:, 0], inside[:, -1]))
    goes_on, stops_short = (
        beyond > MAX_BEYOND * inside.mean(),
        weakest < max(MIN_EDGE, MIN_EDGE_RATIO * beyond),
    )
    if (inside > 0).mean() < MIN_FOUND or goes_on or stops_short:
        return None
    return _window(turned, int(left), int(top), across, down)


def _quarter_turned(found: dict[Place, _T]) -> dict[Place, _T]:
    return {(y, -x): crossing for (x, y), crossing in found.items()}


def _window(found: dict[Place, _T], left: int, top: int, across: int, down: int) -> dict[Place, _T]:
    moved = {(x - left, y - top): crossing for (x, y), crossing in found.items()}
    return {
        (x, y): crossing for (x, y), crossing in moved.items() if 0 <= x < across and 0 <= y < down
    }


def _village_places(table: Lattice) -> list[Lattice]:
    """Each place in a table that a village could have, either way round."""
    places = []
    for turned in (table, _quarter_turned(table)):
        (left, top), (right, bottom) = (
            np.min(list(turned), axis=0).tolist(),
            np.max(list(turned), axis=0).tolist(),
        )
        for x, y in product(range(left, right - ACROSS + 2), range(top, bottom - DOWN + 2)):
            window = _window(turned, x, y, ACROSS, DOWN)
            if len(window) >= MIN_CROSSINGS:
                places.append(
                    {(column + 1, row + 1): point_px for (column, row), point_px in window.items()}
                )
    return places


def find_tables(image: Array, long_side_px: int) -> list[Lattice]:
    """The inner crossings of each grid seen at this size. A grid too large to be a village's table has none."""
    points_px, sureness = crossings(image, long_side_px)
    tables, taken = [], set[int]()
    for seed in range(len(points_px) if len(points_px) >= MIN_CROSSINGS else 0):
        found = (
            None if seed in taken or sureness[seed] < 2 * MIN_PEAK else _first_cell(points_px, seed)
        )
        if found and not taken & set(found.values()):
            _grow(points_px, found)
            parts = (
                _solid_part(found, sureness, ACROSS + columns, DOWN + rows)
                for columns, rows in EXTRA_LINES
            )
            table = next(filter(None, parts), None) or {}
            if table or len(found) > OTHER_GRID * ACROSS * DOWN:
                taken.update(found.values())
                tables.append({place: points_px[index] for place, index in table.items()})
    return tables


def find_grids(image: Array, long_side_px: int) -> list[list[Lattice]]:
    """Each grid seen at this size, as the places that a village could have in it: not mirrored, but any way up.

    A grid of 6 × 5 cells has one such place, a table with a row or a column more several, and a larger one none.
    """
    return [_village_places(table) if table else [] for table in find_tables(image, long_side_px)]
