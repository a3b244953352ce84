"""The product's own pictures of projects and dice, as points in a unit square with y downward."""

import math

from village.game.board import Project

OUTLINES = {
    Project.HOUSE: [(0.5, 0.02), (0.94, 0.42), (0.88, 0.96), (0.12, 0.96), (0.06, 0.42)],
    Project.FOREST: [(0.5, 0.02), (0.98, 0.96), (0.02, 0.96)],
    Project.LAKE: [
        (0.5 + 0.48 * math.cos(step * math.tau / 48), 0.5 + 0.48 * math.sin(step * math.tau / 48))
        for step in range(48)
    ],
    Project.SQUARE: [(0.08, 0.1), (0.92, 0.1), (0.92, 0.94), (0.08, 0.94)],
}
COLOURS = {
    Project.HOUSE: "#c2452d",
    Project.FOREST: "#2b7d43",
    Project.LAKE: "#1f6fb8",
    Project.SQUARE: "#8a6412",
}
PIPS = {
    face: [(0.26 + 0.24 * (int(spot) % 3), 0.26 + 0.24 * (int(spot) // 3)) for spot in spots]
    for face, spots in enumerate(("4", "26", "246", "0268", "02468", "023568"), 1)
}
