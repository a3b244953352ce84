"""A grid without markers, on a page of its own."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from training.simulator.lettering import FONTS, WORDS, print_ink, stamp
from training.simulator.library import Split
from training.simulator.pens import BRIGHT, Paper, Pen
from training.simulator.player import Player
from training.simulator.strokes import line, resample, smooth
from village.array_type import Array
from village.game.board import COLUMNS, ROWS
from village.sheet.layout import Box


def rounded(*edges: float, passes: int) -> Array:
    left, top, right, bottom = edges
    outline = line((left + right) / 2, top, right, top, right, bottom, left, bottom, left, top, (left + right) / 2, top)
    return smooth(resample(outline, min(right - left, bottom - top, 30) / 25), passes)


@dataclass
class Board:
    """`nodes_mm` is (rows + 1, columns + 1, 2): the corners of the cells."""

    paper: Paper
    nodes_mm: Array
    font: str = ""
    # Where each cell's points are shown, if they are.
    points: dict[int, Box] = field(default_factory=dict)
    # True if they are in the middle of the cells, and as dark as a pen.
    bold_centres: bool = False
    # The cells beyond the village that hold its labels.
    labels: list[Box] = field(default_factory=list)

    def cell(self, index: int, inset: float = 0.1) -> Box:
        row, column = divmod(index, self.nodes_mm.shape[1] - 1)
        corners = self.nodes_mm[row : row + 2, column : column + 2]
        width = (corners[:, 1, 0] - corners[:, 0, 0]).mean() * (1 - 2 * inset)
        height = (corners[1, :, 1] - corners[0, :, 1]).mean() * (1 - 2 * inset)
        x, y = corners.mean((0, 1))
        return Box(x - width / 2, y - height / 2, width, height)

    def ring_group(self, rng: Generator) -> None:
        """A few cells ringed in another colour, as rulebooks show a group."""
        row, column = int(rng.integers(ROWS - 1)), int(rng.integers(COLUMNS - 1))
        low, high = (
            self.nodes_mm[row, column],
            self.nodes_mm[min(ROWS, row + int(rng.integers(1, 4))), min(COLUMNS, column + int(rng.integers(1, 3)))],
        )
        inset = rng.uniform(-1, 1.2)
        outline = rounded(*(low + inset), *(high - inset), passes=int(rng.integers(4, 90)))
        self.paper.draw([outline], Pen("print", BRIGHT[rng.integers(3, len(BRIGHT))], rng.uniform(0.4, 1.1), 1, 0))


def blank_board(
    rng: Generator, shape: tuple[int, int], cell_px: float, roomy: bool, room: Array | None = None
) -> Board:
    """`room` is the paper before and after the grid on each axis, in cells, where it is not left to chance."""
    rows, columns = shape
    cell = rng.uniform(13, 24) * np.array([1, rng.uniform(0.87, 1.13)])
    before = rng.uniform(1.0, 2.2 if roomy else 1.2, 2) * cell
    after = rng.uniform((0.6, 1.9), (3, 4.5), 2) * cell if roomy else rng.uniform(0.3, 0.7, 2) * cell
    if room is not None:
        before, after = room * cell.max()
    width, height = ((before + cell * (columns, rows) + after) * cell_px / cell[0]).astype(int)
    image = np.empty((height, width, 3), np.uint8)
    image[:] = 255 - (rng.uniform(0, 1, 3) * (45, 22, 15) if rng.random() < 0.3 else 0)
    nodes = np.stack(np.meshgrid(np.arange(columns + 1), np.arange(rows + 1)), -1) * cell + before
    return Board(Paper(image, cell_px / cell[0], rng), nodes)


def fill_with_text(board: Board, player: Player, rng: Generator, index: int) -> None:
    """What the cells of calendars, sudokus and tables hold."""
    cell, font = board.cell(index), FONTS[Split.TRAIN][rng.integers(7)]
    (x, y), ink, kind = cell.centre, print_ink(rng.uniform(0, 60), 0), rng.integers(5)
    if kind == 0:
        board.paper.write(player.hand.digit(int(rng.integers(4, 10))), cell, player.pen, rng.uniform(0.6, 0.9))
    elif kind == 1:
        stamp(board.paper, str(rng.integers(4, 10)), x, y, cell.height * rng.uniform(0.4, 0.8), font, ink)
    elif kind == 2:
        x, y = np.array([x, y]) + rng.choice([-1, 0, 1], 2) * cell.width * 0.25
        stamp(board.paper, str(rng.integers(10, 99)), x, y, cell.height * rng.uniform(0.2, 0.45), font, ink)
    else:
        count = int(rng.integers(1, 4))
        for row in range(count):
            word = WORDS[rng.integers(len(WORDS))]
            stamp(
                board.paper,
                word,
                x,
                y + (row - (count - 1) / 2) * cell.height * 0.3,
                cell.width * min(0.3, 1.3 / len(word)),
                font,
                ink,
            )
