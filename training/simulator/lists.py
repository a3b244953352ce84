"""Dice and scores written down where there are no boxes of ours: in lists, rows and tables of many layouts."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.random import Generator

from training.simulator.boards import Board
from training.simulator.lettering import print_ink, stamp
from training.simulator.library import Split
from training.simulator.penman import SCRAWL, STRUCK, Penman
from training.simulator.pens import Paper
from training.simulator.player import Player
from training.simulator.ruled_boards import rule_paper
from training.simulator.strokes import line, resample, warped
from village.array_type import Array
from village.game.marks import Game
from village.game.rules import TURNS
from village.sheet.layout import Box

# A line for each turn, in 1, 2 or 3 blocks side by side; a row for each kind of number, in 1 or 2 bands; or run on.
SHAPES = ("lines", "lines", "lines-2", "lines-2", "lines-3", "rows", "rows", "rows-2", "run-on")
SEPARATORS = ("", " ", "-", "-", "+", ",", "/", "  ")
LABELS = ("", "", "", "{}", "{}.", "{})", "T{}", "{}:")
# Texts by column, then by row.
Table = list[list[str]]


@dataclass(frozen=True)
class Layout:
    shape: str
    separator: str
    label: str
    ruled: bool

    @classmethod
    def pick(cls, rng: Generator, split: Split, shapes: tuple[str, ...] = SHAPES) -> Layout:
        """A third of the combinations is kept for the test alone."""
        while True:
            shape, separator, label = (str(rng.choice(options)) for options in (shapes, SEPARATORS, LABELS))
            if (zlib.crc32(f"{shape} {separator} {label}".encode()) % 3 == 0) == (split is Split.TEST):
                return cls(shape, separator, label, ruled=shape != "run-on" and rng.random() < 0.3)


def table_of(game: Game, layout: Layout, rng: Generator) -> Table:
    """A column for each kind of number that the game has, with a text for each turn and then any squares and total."""
    has_dice, has_scores = any(game.rolls), None not in game.scores[1:]
    turns = TURNS if has_dice and rng.random() < 0.85 else TURNS[1:]
    table = []
    if layout.label:
        from_one = len(turns) == len(TURNS) and rng.random() < 0.2
        table.append([layout.label.format(turn + from_one) for turn in turns])
    if has_dice:
        table.append([layout.separator.join(map(str, game.rolls[turn] or ())) for turn in turns])
    if has_scores:
        table += _score_columns(game, len(turns) == len(TURNS), has_dice and not layout.ruled, rng)
    length = max(map(len, table))
    corrects = rng.random() < 0.1
    for column in table[bool(layout.label) :] if corrects else ():
        place = int(rng.integers(1, len(turns)))
        column[place] = f"{STRUCK} {column[place]}"
    return [column + [""] * (length - len(column)) for column in table]


def _score_columns(game: Game, with_setup: bool, linked: bool, rng: Generator) -> Table:
    """Each turn's points, running totals, or both."""
    points = [score or 0 for score in game.scores[1:]]
    columns = ([points], [list(accumulate(points))], [points, list(accumulate(points))])[
        rng.choice(3, p=(0.8, 0.1, 0.1))
    ]
    link = str(rng.choice(["", "", "", "= ", "> "])) * linked
    nothing, setup = str(rng.choice(["0"] * 7 + ["-", "/"])), str(rng.choice(["", "", "", "-", "0"]))
    ending = ([], [game.total], [game.squares, game.total])[rng.choice(3, p=(0.45, 0.25, 0.3))]
    texts = [
        [setup] * with_setup + [link + (str(value) if value else nothing) for value in column] for column in columns
    ]
    texts[0] += [str(value) for value in ending]
    return texts


def _in_shape(table: Table, shape: str) -> Table:
    """As it lies on the paper. An empty column or row parts its blocks."""
    count, blocks = len(table[0]), int(shape[-1]) if shape[-1].isdigit() else 1
    if shape == "run-on":
        turns = [" ".join(filter(None, texts)) for texts in zip(*table, strict=True)]
        per_line = 10 // len(table) if len(table) > 1 else 5
        return [[",  ".join(turns[start : start + per_line]) for start in range(0, count, per_line)]]
    size = -(-min(count, len(TURNS)) // blocks)
    parts = [slice(size * block, size * (block + 1) if block < blocks - 1 else None) for block in range(blocks)]
    length = max(len(table[0][part]) for part in parts)
    laid: Table = []
    for part in parts:
        laid += [[""] * length] * bool(laid) + [(column[part] + [""] * length)[:length] for column in table]
    return [list(row) for row in zip(*laid, strict=True)] if shape.startswith("rows") else laid


class WrittenList:
    """A table of texts, measured for a hand that writes figures 1 high."""

    def __init__(self, game: Game, layout: Layout, rng: Generator) -> None:
        self.layout, self.table = layout, _in_shape(table_of(game, layout, rng), layout.shape)
        gap = rng.uniform(0.7, 1.8)
        self.widths = np.array([0.78 * max(map(len, column)) + gap for column in self.table])
        if layout.shape.startswith("rows"):
            self.widths[:] = self.widths.max()
        self.pitch = rng.uniform(1.7, 2.4) if layout.ruled else rng.uniform(1.35, 2.2)
        self.has_heading = rng.random() < 0.3

    @property
    def size(self) -> Array:
        return np.array([self.widths.sum(), self.pitch * (len(self.table[0]) + self.has_heading)])

    def write(self, paper: Paper, player: Player, corner: Array, height: float, font: str = "") -> None:
        """With a `font`, its lines and its labels are printed."""
        rng, penman = player.rng, Penman(player, paper, height)
        if self.has_heading:
            penman.write(str(rng.choice(["SCRE", "DES", "PTS", SCRAWL])), corner[0], corner[1] + height * 0.6)
        xs = corner[0] + np.concatenate([[0], np.cumsum(self.widths)]) * height
        ys = corner[1] + (np.arange(len(self.table[0]) + 1) + self.has_heading) * self.pitch * height
        is_ruled = self.layout.ruled
        if is_ruled:
            self._rule(paper, penman, xs, ys, printed=bool(font))
        align = 0.5 if is_ruled else float(rng.choice([0, 0, 0.5, 1])) * (self.layout.shape != "run-on")
        # A free hand drifts: its lines rise or fall, and its columns lean.
        slope, lean = rng.normal(0, (0.02, 0.03)) * (not is_ruled)
        for column, texts in enumerate(self.table):
            for row, text in enumerate(texts):
                room = Box(xs[column], ys[row], xs[column + 1] - xs[column], ys[row + 1] - ys[row]).inset(0.2 * height)
                x, y = np.array([room.x + align * room.width, room.centre[1]]) + rng.normal(0, (0.12, 0.07)) * height
                x, y = x + lean * (y - ys[0]), y + slope * (x - xs[0])
                if font and is_ruled and text and self._is_label(column, row):
                    stamp(paper, text, x, y, height * 0.6, font, print_ink(60, 0))
                elif text:
                    penman.write(text, x, y, align, room.width)

    def _is_label(self, column: int, row: int) -> bool:
        return bool(self.layout.label) and (row if self.layout.shape.startswith("rows") else column) == 0

    def _rule(self, paper: Paper, penman: Penman, xs: Array, ys: Array, printed: bool) -> None:
        strokes = [line(xs[0], y, xs[-1], y) for y in ys] + [line(x, ys[0], x, ys[-1]) for x in xs]
        if printed:
            paper.draw(strokes, print_ink(penman.rng.uniform(0, 140), penman.rng.uniform(0.2, 0.6)))
        else:
            shaken = [resample(stroke + penman.rng.normal(0, 0.3, (2, 2)), 2) for stroke in strokes]
            paper.draw(warped(shaken, penman.rng, 0.12, 0.15), penman.pen)


class Margins:
    """Lists to go around a board: the first below it or to its right, and any second on the other of those sides.

    Lengths are in cells. One page in six has them above and to the left instead.
    """

    def __init__(self, lists: list[WrittenList], rng: Generator) -> None:
        self.lists, self.is_before = lists, rng.random() < 1 / 6
        self.height, self.gap = rng.uniform(0.28, 0.5), rng.uniform(0.5, 1.2) + self.is_before * 0.8
        first_is_wide = bool(lists[0].size[0] > lists[0].size[1]) or rng.random() < 0.3
        # Each list lies beyond the board on this axis.
        self.axes = [int(first_is_wide), int(not first_is_wide)][: len(lists)]
        self.height = min(self.height, *(9 / max(listed.size) for listed in lists))
        # A second list lies clear of the end of the first.
        overhang = lists[0].size[1 - self.axes[0]] * self.height - (6, 5)[1 - self.axes[0]]
        self.gaps = [self.gap, self.gap + max(0, overhang) * (not self.is_before)]

    @property
    def room(self) -> Array:
        """Before and after the board, on each axis."""
        room = np.full((2, 2), 1.3)
        for listed, axis, gap in zip(self.lists, self.axes, self.gaps, strict=False):
            size, side = listed.size * self.height, int(not self.is_before)
            room[side, axis] = max(room[side, axis], size[axis] + gap + 0.6)
            room[1, 1 - axis] = max(room[1, 1 - axis], size[1 - axis] - (6, 5)[1 - axis] + 0.6)
        return room

    def write(self, board: Board, player: Player) -> None:
        cell, low, high = board.cell(0, 0).width, board.nodes_mm[0, 0], board.nodes_mm[-1, -1]
        for listed, axis, gap in zip(self.lists, self.axes, self.gaps, strict=False):
            corner, size = low - 0.3 * cell, listed.size * self.height * cell
            corner[axis] = low[axis] - gap * cell - size[axis] if self.is_before else high[axis] + gap * cell
            listed.write(board.paper, player, corner, self.height * cell, board.font)


def scrap(listed: WrittenList, player: Player, rng: Generator) -> Array:
    """A piece of paper with only the list on it, anywhere."""
    height = rng.uniform(4, 9)
    size = listed.size * height
    page = np.maximum(size + rng.uniform(15, 60, 2), size.max() * rng.uniform(0.5, 1.1))
    px_per_mm = 1300 / page.max()
    image = np.empty((*(page[::-1] * px_per_mm).astype(int), 3), np.uint8)
    image[:] = 255 - (rng.uniform(0, 1, 3) * (90, 22, 15) if rng.random() < 0.3 else 0)
    corner = 5 + (page - size - 10) * rng.uniform(0, 1, 2)
    board = Board(Paper(image, px_per_mm, rng), np.array([[[0, 0], [16, 0]], [[0, 16], [16, 16]]]))
    if rng.random() < 0.5:
        rule_paper(board, rng)
    listed.write(board.paper, player, corner, height)
    return board.paper.image
