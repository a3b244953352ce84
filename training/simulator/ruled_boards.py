"""Grids that players make themselves: ruled by hand on plain, lined or squared paper, or typed as a table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator import signs
from training.simulator.boards import Board, blank_board
from training.simulator.lettering import FONTS, print_ink, stamp
from training.simulator.library import Split
from training.simulator.pens import Pen, centred, random_pen
from training.simulator.player import Player
from training.simulator.strokes import Strokes, curve, moved, warped
from village.array_type import Array
from village.game.board import COLUMNS, POINTS, ROW_SUMS, ROWS
from village.sheet.layout import Box

# Writes a text, centred on x and y, at a height.
Write = Callable[[str, float, float, float], None]
# Each one's slope in degrees; and its length and its drop below the middle, in the figures' height.
SEPARATORS = {"-": (0, 0.4, 0), "/": (70, 1, 0), ",": (65, 0.3, 0.45)}


def rule_paper(board: Board, rng: Generator) -> None:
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


def _rule_grid(board: Board, player: Player, rng: Generator) -> Pen:
    """Moves the board's nodes to where a hand puts them. Returns the pen that it used."""
    side, nodes = board.cell(0, 0).width, board.nodes_mm
    if rng.random() < 0.6:
        rule_paper(board, rng)
    shaky = side * rng.uniform(0.01, 0.065)
    for axis, count in enumerate(nodes.shape[1::-1]):
        shift = np.linspace(rng.normal(0, shaky, count), rng.normal(0, shaky, count), nodes.shape[axis])
        nodes[..., axis] += shift.T if axis else shift
    nodes += rng.normal(0, shaky * 0.25, nodes.shape)
    pen = player.pen if rng.random() < 0.6 else random_pen(rng, str(rng.choice(["pencil", "ballpoint"])))
    strokes: Strokes = []
    for path in (*nodes, *nodes.swapaxes(0, 1)):
        path = path.copy()
        path[[0, -1]] += (path[[0, -1]] - path[[1, -2]]) * rng.normal(0.04, 0.06, (2, 1))
        strokes += warped([curve(path)], rng, shaky * 0.08, 0.4)
    board.paper.draw(strokes, pen)
    return pen


def _write(board: Board, player: Player, pen: Pen, text: str, x: float, y: float, height: float) -> None:
    """Digits, capitals and separators by hand, centred on a point."""
    fine = replace(pen, width_mm=min(pen.width_mm, height / 7))
    for place, letter in enumerate(text):
        at = x + (place - (len(text) - 1) / 2) * height * 0.6
        if letter.isdigit():
            board.paper.write(player.hand.digit(int(letter)), centred(at, y, height, height), fine, 1, 0)
        elif letter.isalpha():
            board.paper.write(signs.capital(letter), centred(at, y, height, height), fine, 1, 0)
        elif letter != " ":
            degrees, size, drop = SEPARATORS[letter]
            board.paper.write(signs.stroke(degrees), centred(at, y + drop * height, height, height), fine, size, 0)


def _add_points(board: Board, rng: Generator, side: float, write: Write) -> None:
    offset = rng.choice([-1, 1], 2) * side * 0.32 * (rng.random() < 0.6)
    height, zeros = side * rng.uniform(0.17, 0.26 if offset.any() else 0.36), rng.random() < 0.15
    board.bold_centres = not offset.any()
    for index, points in enumerate(POINTS):
        if points or zeros:
            x, y = board.cell(index).centre + offset + rng.normal(0, side * 0.02, 2)
            write(str(points), x, y, height)
            board.points[index] = centred(x, y, height * 0.7, height)


def _sums(row: int, separator: str) -> str:
    return separator.join(map(str, list(ROW_SUMS.values())[row % ROWS]))


def ruled_board(
    player: Player, rng: Generator, cell_px: float, shape: tuple[int, int] = (ROWS, COLUMNS), room: Array | None = None
) -> Board:
    board = blank_board(rng, shape, cell_px, True, room)
    side, nodes = board.cell(0, 0).width, board.nodes_mm
    write = partial(_write, board, player, _rule_grid(board, player, rng))
    if rng.random() < 0.6:
        for column, (x, y) in enumerate((nodes[0, 1:] + nodes[0, :-1]) / 2):
            write(str(column + 1), x, y - side * 0.35, side * 0.35)
        for row, (x, y) in enumerate((nodes[1:, 0] + nodes[:-1, 0]) / 2):
            write(_sums(row, " "), x - side * 0.55, y, side * 0.28)
    if shape == (ROWS, COLUMNS) and rng.random() < 0.55:
        _add_points(board, rng, side, write)
    return board


def table_board(player: Player, rng: Generator, split: Split, cell_px: float, labelled: bool = True) -> Board:
    """A table, ruled by hand or typed, whose labels are in an extra row of cells, an extra column, or both."""
    extra_row, extra_column = ((1, 1), (1, 0), (0, 1))[rng.choice(3, p=(0.7, 0.15, 0.15))] if labelled else (0, 0)
    board = blank_board(rng, (ROWS + extra_row, COLUMNS + extra_column), cell_px, roomy=labelled)
    side, nodes = board.cell(0, 0).width, board.nodes_mm
    # Most tables have their labels above and to the left, and some give them narrower cells.
    top, left = extra_row * (rng.random() < 0.9), extra_column * (rng.random() < 0.9)
    nodes[0, :, 1] += top * side * rng.choice([0, rng.uniform(0, 0.45)])
    nodes[:, 0, 0] += left * side * rng.choice([0, rng.uniform(-0.3, 0.25)])
    write = _typed_grid(board, rng, split) if rng.random() < 0.4 else None
    write = write or partial(_write, board, player, _rule_grid(board, player, rng))

    def label_cell(row: int, column: int) -> Box:
        board.labels.append(board.cell(row * (COLUMNS + extra_column) + column, 0))
        return board.labels[-1]

    as_pips, size = rng.random() < 0.25, rng.uniform(0.3, 0.62)
    for column in range(COLUMNS * extra_row):
        cell = label_cell(0 if top else ROWS, left + column)
        if as_pips:
            pips = moved(signs.pips(column + 1, rng, hollow=False), cell.height * size * 0.8, *cell.centre)
            board.paper.draw(pips, replace(player.pen, width_mm=side * 0.07))
        else:
            write(str(column + 1), *cell.centre, cell.height * size)
    separator, as_letters = str(rng.choice([" ", "-", "-", ",", "/"])), rng.random() < 0.12
    for row in range(ROWS * extra_column):
        cell, text = (
            label_cell(top + row, 0 if left else COLUMNS),
            "ABCDE"[row] if as_letters else _sums(row, separator),
        )
        write(text, *cell.centre, min(side * size * 0.8, cell.width * 1.35 / len(text)))

    board.nodes_mm = nodes[top : top + ROWS + 1, left : left + COLUMNS + 1]
    if rng.random() < (0.55 if labelled else 0.2):
        _add_points(board, rng, side, write)
    return board


def _typed_grid(board: Board, rng: Generator, split: Split) -> Write:
    """As a spreadsheet prints it. Returns the way to write in its type."""
    nodes, font = board.nodes_mm, str(rng.choice([font for font in FONTS[split] if font]))
    lines = [path[[0, -1]] for path in (*nodes, *nodes.swapaxes(0, 1))]
    board.paper.draw(lines, print_ink(rng.uniform(0, 150), rng.uniform(0.15, 0.6)))
    return partial(stamp, board.paper, font=font, pen=print_ink(rng.uniform(0, 90), 0))
