"""Papers that somebody may photograph by mistake: other games' score cards, and homework.

None of them shows a village or a list of dice. Each function in `KINDS` makes up the texts of one kind of paper,
row by row, and `other_paper` draws them on a page.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from training.simulator.boards import Board
from training.simulator.lettering import FONTS, print_ink, stamp
from training.simulator.library import Split
from training.simulator.penman import SCRAWL, Penman
from training.simulator.pens import Paper
from training.simulator.player import Player
from training.simulator.ruled_boards import rule_paper
from training.simulator.strokes import line, resample, warped
from village.array_type import Array

# A text that starts with this sign is printed, and any other text is written by hand.
PRINTED = "@"
# The longer side of a page has this many pixels.
PAGE_PX = 1400
YAHTZEE_ROWS = ("Ones", "Twos", "Threes", "Fours", "Fives", "Sixes", "Total", "Three", "Four", "Full", "Small", "Large")


class Contents(NamedTuple):
    rows: list[list[str]]
    is_ruled: bool = True


def golf_card(rng: Generator) -> Contents:
    """A golf card has a row for each player, with the strokes taken at each hole, or the strokes over par.

    Some cards have a column for each player instead, as minigolf cards do.
    """
    holes, players = int(rng.choice([6, 9, 9, 9, 18])), int(rng.integers(2, 7))
    pars = rng.choice([3, 4, 4, 5], holes)
    base = pars * (rng.random() < 0.5) + rng.integers(2)
    rows = [[str(strokes) for strokes in base + rng.poisson(1.1, holes)] for _ in range(players)]
    if rng.random() < 0.5:
        rows = [[*row, str(sum(map(int, row)))] for row in rows]
    if rng.random() < 0.6:
        headings = [[f"{PRINTED}{number}" for number in numbers] for numbers in (range(1, holes + 1), pars)]
        rows = headings[: rng.integers(1, 3)] + rows
    rows += [[""]] * int(rng.integers(3))
    return Contents(_turned(rows) if rng.random() < 0.35 else rows)


def yahtzee_pad(rng: Generator) -> Contents:
    """A Yahtzee pad has columns for six games, and at least one is filled in.

    Half of the time, only the pad's upper rows are returned, as in a photo of a part of the pad.
    """
    played, lines = int(rng.integers(1, 7)), int(rng.choice([5, 6, 7, 12, 12, 12]))
    columns = [[PRINTED + name for name in YAHTZEE_ROWS]]
    for _ in range(played):
        upper = [face * int(rng.integers(1, 5)) for face in range(1, 7)]
        lower = [*rng.integers(11, 29, 2), 25, 30, 40]
        columns.append([*map(str, upper), str(sum(upper)), *(str(n) if rng.random() < 0.7 else "-" for n in lower)])
    columns += [[""]] * (6 - played)
    return Contents(_turned(columns[int(rng.random() < 0.3) :])[:lines])


def score_pad(rng: Generator) -> Contents:
    """Each player of a card game has a column of points, or of running totals."""
    rounds, players, most = int(rng.integers(5, 13)), int(rng.integers(2, 7)), int(rng.choice([6, 10, 25, 60]))
    points = rng.integers(0, most + 1, (players, rounds)).tolist()
    if rng.random() < 0.4:
        points = [list(accumulate(column)) for column in points]
    return Contents(_turned([list(map(str, column)) for column in points]), rng.random() < 0.7)


def sums(rng: Generator) -> Contents:
    """Homework, with one sum on each line, in one to three columns."""
    most, sign = int(rng.choice([6, 9, 20, 60])), str(rng.choice(["+", "+", "-", "x"]))

    def one_sum() -> str:
        small, large = sorted(rng.integers(1, most + 1, 2).tolist())
        answer = {"+": large + small, "-": large - small, "x": large * small}[sign]
        return f"{large}{sign}{small}={answer}"

    columns = int(rng.integers(1, 4))
    return Contents([[one_sum() for _ in range(columns)] for _ in range(rng.integers(5, 13))], is_ruled=False)


def number_table(rng: Generator) -> Contents:
    """Homework in a table that has about as many rows and columns as a village.

    The table holds a multiplication table, or three to five digits that repeat, or random digits.
    """
    height, width = (5, 6) if rng.random() < 0.6 else rng.integers(5, 8, 2)
    numbers = (
        np.outer(np.arange(height) + rng.integers(1, 4), np.arange(width) + 1),
        rng.choice(rng.permutation(10)[: rng.integers(3, 6)], (height, width)),
        rng.integers(0, 10, (height, width)),
    )[rng.integers(3)]
    filled = rng.choice([1, rng.uniform(0.65, 1)])
    return Contents([[str(number) if rng.random() < filled else "" for number in row] for row in numbers])


def tally_card(rng: Generator) -> Contents:
    """A chart for darts or for chores, of about a village's size, in which most cells hold the same sign."""
    height, width = (5, 6) if rng.random() < 0.7 else rng.integers(5, 8, 2)
    signs = rng.permutation(["x", "0", "/", "-", "+", SCRAWL])[:3]
    marks = rng.choice([*signs, ""], (height, width), p=(0.7, 0.08, 0.04, 0.18))
    return Contents(marks.tolist())


KINDS: dict[str, Callable[[Generator], Contents]] = {
    "golf": golf_card,
    "yahtzee": yahtzee_pad,
    "score-pad": score_pad,
    "sums": sums,
    "table": number_table,
    "tally": tally_card,
}


def _turned(rows: list[list[str]]) -> list[list[str]]:
    """The table with its rows as columns. Short rows are filled up with empty texts."""
    width = max(map(len, rows))
    return [list(column) for column in zip(*(row + [""] * (width - len(row)) for row in rows), strict=True)]


def other_paper(kind: str, player: Player, rng: Generator, split: Split) -> Array:
    """A page with one of `KINDS` on it."""
    rows, is_ruled = KINDS[kind](rng)
    columns, height = _turned(rows), rng.uniform(4.5, 8)
    pitch = height * rng.uniform(1.5, 2.6)
    longest = [max(len(text) for text in column) for column in columns]
    widths = np.maximum(height * (0.75 * np.array(longest) + rng.uniform(0.6, 1.4)), pitch * rng.uniform(0.85, 1.3))
    corner = rng.uniform(6, 25, 2)
    xs = corner[0] + np.concatenate([[0], np.cumsum(widths)])
    ys = corner[1] + pitch * np.arange(len(rows) + 1)
    size = np.array([xs[-1], ys[-1]]) + rng.uniform(6, 25, 2)
    px_per_mm = PAGE_PX / size.max()
    paper = Paper(np.full((*(size[::-1] * px_per_mm).astype(int), 3), 255, np.uint8), px_per_mm, rng)
    penman = Penman(player, paper, height)

    lines = [line(xs[0], y, xs[-1], y) for y in ys] + [line(x, ys[0], x, ys[-1]) for x in xs]
    if not is_ruled:
        rule_paper(Board(paper, np.array([[[0, 0], [16, 0]], [[0, 16], [16, 16]]])), rng)
    elif rng.random() < 0.7:
        paper.draw(lines, print_ink(rng.uniform(0, 140), rng.uniform(0.2, 0.5)))
    else:
        paper.draw(warped([resample(stroke, 2) for stroke in lines], rng, 0.12, 0.15), penman.pen)

    font = str(rng.choice([font for font in FONTS[split] if font]))
    for left, width, column in zip(xs, widths, columns, strict=False):
        for top, text in zip(ys, column, strict=False):
            x, y = left + width / 2, top + pitch / 2
            if text.startswith(PRINTED):
                stamp(paper, text.removeprefix(PRINTED), x, y, height * 0.6, font, print_ink(40, 0))
            elif text:
                penman.write(text, x + rng.normal(0, 0.1) * height, y, 0.5, width * 0.9)
    return paper.image
