"""Grids ruled by hand, on plain, lined or squared paper."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator.boards import Board, blank_board
from training.simulator.pens import centred, random_pen
from training.simulator.player import Player
from training.simulator.strokes import Strokes, curve, warped
from village.scoring.board import COLUMNS, POINTS, ROW_SUMS, ROWS


def _rule_paper(board: Board, rng: Generator) -> None:
    """Squared or lined paper. Half of the players follow its lines."""
    paper, origin, side = board.paper, board.nodes_mm[0, 0], board.cell(0, 0)
    pitch, axes = np.full(2, rng.choice([5.0, 5.0, 8.0])), ((1,), (0, 1))[int(rng.random() < 0.65)]
    if rng.random() < 0.5:
        pitch = np.array([side.width, side.height]) / np.round(side.width / pitch)
    else:
        origin = rng.uniform(0, 5, 2)
    colour = 255 - rng.uniform(25, 85) * np.array([rng.uniform(0.2, 1), 0.8, 1])
    size = paper.image.shape[1::-1]
    for axis in axes:
        for at in np.arange(origin[axis] % pitch[axis], size[axis] / paper.px_per_mm, pitch[axis]) * paper.px_per_mm:
            ends = np.array([[at, 0], [at, size[1 - axis]]])[:, :: 1 - 2 * axis]
            cv2.polylines(paper.image, [(ends * 8).astype(np.int32)], False, colour.tolist(), 1, cv2.LINE_AA, 3)


def ruled_board(player: Player, rng: Generator, cell_px: float, shape: tuple[int, int] = (ROWS, COLUMNS)) -> Board:
    board = blank_board(rng, shape, cell_px, True)
    paper, side = board.paper, board.cell(0, 0).width
    if rng.random() < 0.6:
        _rule_paper(board, rng)
    shaky, nodes = side * rng.uniform(0.01, 0.065), board.nodes_mm
    for axis, count in enumerate((shape[1] + 1, shape[0] + 1)):
        shift = np.linspace(rng.normal(0, shaky, count), rng.normal(0, shaky, count), nodes.shape[axis])
        nodes[..., axis] += shift.T if axis else shift
    nodes += rng.normal(0, shaky * 0.25, nodes.shape)
    pen = player.pen if rng.random() < 0.6 else random_pen(rng, str(rng.choice(["pencil", "ballpoint"])))
    strokes: Strokes = []
    for path in (*nodes, *nodes.swapaxes(0, 1)):
        path = path.copy()
        path[[0, -1]] += (path[[0, -1]] - path[[1, -2]]) * rng.normal(0.04, 0.06, (2, 1))
        strokes += warped([curve(path)], rng, shaky * 0.08, 0.4)
    paper.draw(strokes, pen)

    def write(text: str, x: float, y: float, height: float) -> None:
        for place, figure in enumerate(text):
            if figure != " ":
                at = x + (place - (len(text) - 1) / 2) * height * 0.6
                fine = replace(pen, width_mm=min(pen.width_mm, height / 7))
                paper.write(player.hand.digit(int(figure)), centred(at, y, height, height), fine, 1, 0)

    if rng.random() < 0.6:
        for column, (x, y) in enumerate((nodes[0, 1:] + nodes[0, :-1]) / 2):
            write(str(column + 1), x, y - side * 0.35, side * 0.35)
        for row, (x, y) in enumerate((nodes[1:, 0] + nodes[:-1, 0]) / 2):
            write(" ".join(map(str, list(ROW_SUMS.values())[row % ROWS])), x - side * 0.55, y, side * 0.28)
    if shape == (ROWS, COLUMNS) and rng.random() < 0.55:
        offset = rng.choice([-1, 1], 2) * side * 0.32 * (rng.random() < 0.6)
        height, zeros = side * rng.uniform(0.17, 0.26 if offset.any() else 0.36), rng.random() < 0.15
        board.bold_centres = not offset.any()
        for index, points in enumerate(POINTS):
            if points or zeros:
                x, y = board.cell(index).centre + offset + rng.normal(0, side * 0.02, 2)
                write(str(points), x, y, height)
                board.points[index] = centred(x, y, height * 0.7, height)
    return board
