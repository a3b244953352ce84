"""Printed pads and fans' print-outs, in many styles of our own design."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator import shapes
from training.simulator.boards import Board, blank_board, rounded
from training.simulator.lettering import FONTS, WORDS, print_ink, stamp
from training.simulator.library import Split
from training.simulator.pens import BRIGHT, Paper, Pen, centred
from training.simulator.strokes import box, leaning, line, moved, resample, warped
from village.array_type import Array
from village.game.board import COLUMNS, POINTS, PROJECTS, ROW_SUMS, ROWS
from village.sheet.symbols import PIPS

FRAMES, LINES, LABELS = ("double", "single", "none"), ("full", "ticks", "dashed"), ("signpost", "tag", "plain", "round")


def _style(rng: Generator, split: Split) -> tuple[str, str, str]:
    """A frame, lines and labels. A quarter of the combinations is kept for the test alone."""
    while True:
        frame, lines, labels = rng.choice(3, p=(0.55, 0.3, 0.15)), rng.choice(3, p=(0.5, 0.4, 0.1)), rng.integers(4)
        if ((frame + lines + labels) % 4 == 0) == (split is Split.TEST) and (frame, lines) != (2, 1):
            return FRAMES[frame], LINES[lines], LABELS[labels]


def _sticker(paper: Paper, outline: Array, pen: Pen, colour: tuple[int, ...] = (255, 255, 255)) -> None:
    cv2.fillPoly(paper.image, [(outline * paper.px_per_mm).astype(np.int32)], colour)
    paper.draw([outline], pen)


def _printed_lines(board: Board, rng: Generator, frame: str, lines: str, ink: Pen) -> None:
    paper, nodes = board.paper, board.nodes_mm
    side = nodes[0, 1, 0] - nodes[0, 0, 0]
    grey = print_ink(rng.uniform(20, 200) if lines == "full" else rng.uniform(90, 190), rng.uniform(0.2, 0.65))
    if lines == "ticks":
        arm = side * rng.uniform(0.05, 0.17)
        strokes = [
            line(x - a, y - b, x + a, y + b) + rng.normal(0, 0.08, (2, 2))
            for x, y in nodes[1:-1, 1:-1].reshape(-1, 2)
            for a, b in ((arm, 0), (0, arm))
        ]
        grey = replace(grey, width_mm=grey.width_mm + 0.1)
    else:
        edge = slice(None) if frame == "none" or rng.random() < 0.3 else slice(1, -1)
        strokes = [resample(path, side / rng.choice([9, 14])) for path in (*nodes[edge], *nodes.swapaxes(0, 1)[edge])]
        strokes = warped(strokes, rng, rng.choice([0, 0.12]), 0.15)
        if lines == "dashed":
            strokes = [path[start : start + 2] for path in strokes for start in range(0, len(path) - 1, 2)]
    paper.draw(strokes, grey)
    gap, passes = rng.choice([0, rng.uniform(0, 0.1) * side]), int(rng.integers(0, 16))
    for _ in range({"double": 2, "single": 1, "none": 0}[frame]):
        outline = rounded(*(nodes[0, 0] - gap), *(nodes[-1, -1] + gap), passes=passes)
        paper.draw(warped([outline], rng, rng.uniform(0, 0.2), 0.08), replace(ink, width_mm=rng.uniform(0.3, 1.1)))
        gap += side * rng.uniform(0.06, 0.16)


def _printed_labels(board: Board, rng: Generator, labels: str, ink: Pen) -> None:
    paper, nodes = board.paper, board.nodes_mm
    side = nodes[0, 1, 0] - nodes[0, 0, 0]
    die, tilt = side * rng.uniform(0.4, 0.68), rng.choice([0, 10])
    y = nodes[0, 0, 1] - die * rng.uniform(0.15, 0.9)
    for column, x in enumerate((nodes[0, 1:, 0] + nodes[0, :-1, 0]) / 2):
        pips = [np.array([spot, spot]) - 0.5 for spot in PIPS[column % 6 + 1]]
        outline, *pips = moved(
            leaning([rounded(-0.5, -0.5, 0.5, 0.5, passes=8), *pips], rng.normal(0, tilt)), die, x, y
        )
        _sticker(paper, outline, ink)
        paper.draw(pips, replace(ink, width_mm=die * 0.17))
    width, height, gap = side * rng.uniform(0.6, 0.85), side * rng.uniform(0.18, 0.3), side * rng.uniform(-0.03, 0.2)
    colour = (255, 255, 255) if rng.random() < 0.6 else (120, 190, 225)
    for row, y in enumerate((nodes[1:, 0, 1] + nodes[:-1, 0, 1]) / 2):
        right = nodes[0, 0, 0] - gap
        left = right - width
        if labels == "signpost":
            paper.draw([box(left + width * 0.4, y, left + width * 0.5, y + side * 0.45)], ink)
            _sticker(
                paper,
                line(
                    left,
                    y - height,
                    right - height,
                    y - height,
                    right,
                    y,
                    right - height,
                    y + height,
                    left,
                    y + height,
                    left,
                    y - height,
                ),
                ink,
                colour,
            )
        elif labels != "plain":
            _sticker(
                paper, rounded(left, y - height, right, y + height, passes=60 if labels == "round" else 1), ink, colour
            )
        text = "-,/ "[int(side * 10) % 4].join(map(str, list(ROW_SUMS.values())[row % ROWS]))
        stamp(paper, text, left + width * 0.45, y, min(height * 1.2, width * 1.2 / len(text)), board.font, ink)


def _surroundings(board: Board, rng: Generator, ink: Pen) -> None:
    """A title, a score area and some words."""
    paper, nodes = board.paper, board.nodes_mm
    side, (left, top), (right, bottom) = nodes[0, 1, 0] - nodes[0, 0, 0], nodes[0, 0], nodes[-1, -1]
    stamp(paper, "Village", (left + right) / 2, top - side * 1.25, side * 0.55, board.font, ink)
    count, y = int(rng.integers(8, 13)), bottom + side * rng.uniform(0.3, 0.8)
    pitch, gap = (right - left) / count, rng.choice([0, 0.15])
    for row in range(rng.integers(1, 4)):
        for place in range(count):
            x = left + place * pitch
            paper.draw(
                [rounded(x, y + row * pitch, x + pitch * (1 - gap), y + (row + 1 - gap) * pitch, passes=int(gap * 90))],
                ink,
            )
            if rng.random() < 0.6:
                stamp(
                    paper,
                    str(rng.integers(15)),
                    x + pitch * 0.45,
                    y + (row + 0.45) * pitch,
                    pitch * 0.45,
                    "",
                    ink,
                    int(rng.integers(99)),
                )
    for place in range(rng.integers(5)):
        y = top + side * (place + 0.5)
        paper.draw(moved(shapes.exact_drawing(PROJECTS[place], rng, 0), side * 0.5, right + side * 0.8, y), ink)
        stamp(paper, WORDS[rng.integers(len(WORDS))], right + side * 1.8, y, side * 0.25, board.font, ink)


def printed_board(
    rng: Generator,
    split: Split,
    cell_px: float,
    shape: tuple[int, int] = (ROWS, COLUMNS),
    roomy: bool = True,
    room: Array | None = None,
) -> Board:
    board = blank_board(rng, shape, cell_px, roomy, room)
    board.font = FONTS[split][rng.integers(len(FONTS[split]))]
    frame, lines, labels = _style(rng, split)
    paper, side = board.paper, board.cell(0, 0).width
    ink = print_ink(rng.uniform(0, 90), rng.uniform(0.25, 0.6))
    if rng.random() < 0.15:
        tint = 255 - (255 - np.array(BRIGHT[rng.integers(len(BRIGHT))])) * rng.uniform(0.08, 0.3)
        for index in np.flatnonzero(rng.random(shape[0] * shape[1]) < 0.5).tolist():
            corners = (np.array(board.cell(index, 0).corners) * paper.px_per_mm).astype(np.int32)
            cv2.fillPoly(paper.image, [corners], tint.tolist())
    _printed_lines(board, rng, frame, lines, ink)
    if shape == (ROWS, COLUMNS) and rng.random() < 0.95:
        cornered, zeros, style = rng.random() < 0.2, rng.random() < 0.3, int(rng.integers(1000))
        height = side * (rng.uniform(0.15, 0.25) if cornered else rng.uniform(0.22, 0.6))
        grey = print_ink(rng.uniform(110, 205) if rng.random() < 0.85 else rng.uniform(20, 110), 0)
        offset = rng.choice([-1, 1], 2) * side * 0.32 * cornered
        board.bold_centres = not cornered and grey.colour[0] < 150
        for index, points in enumerate(POINTS):
            if points or zeros:
                x, y = board.cell(index).centre + offset
                stamp(paper, str(points), x, y, height, board.font, grey, style)
                board.points[index] = centred(x, y, height * 0.7, height)
    if rng.random() < 0.92:
        _printed_labels(board, rng, labels, ink)
    rim = resample(box(*(board.nodes_mm[0, 0] - side * 0.15), *(board.nodes_mm[-1, -1] + side * 0.15)), 1)
    for _ in range(rng.integers(9) if frame != "none" else 0):
        outline = shapes.exact_drawing(PROJECTS[rng.integers(3)], rng, int(rng.integers(999)))[0]
        _sticker(
            paper,
            moved([outline], side * rng.uniform(0.2, 0.55), *rim[rng.integers(len(rim))])[0],
            ink,
            BRIGHT[rng.integers(3, len(BRIGHT))],
        )
    if roomy:
        _surroundings(board, rng, ink)
    return board
