"""Boards without markers, of our own design: printed pads, fans' print-outs and grids ruled by hand."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import reportlab
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from training.simulator import shapes
from training.simulator.handwriting import Split
from training.simulator.pens import BRIGHT, Paper, Pen, random_pen
from training.simulator.player import Player
from training.simulator.strokes import Strokes, box, curve, leaning, line, moved, resample, smooth, unit, warped
from village.scanner.arrays import Array
from village.scoring.board import COLUMNS, POINTS, PROJECTS, ROW_SUMS, ROWS
from village.sheet.layout import Box
from village.sheet.symbols import PIPS

# Fonts that come with reportlab; "" is hand lettering. The test styles use type that training never sees.
FONTS = {
    Split.TRAIN: (
        "Vera.ttf",
        "VeraBd.ttf",
        "_a______.pfb",
        "_ab_____.pfb",
        "_er_____.pfb",
        "com_____.pfb",
        "cob_____.pfb",
        "",
        "",
        "",
        "",
    ),
    Split.TUNE: ("_ai_____.pfb", "_ei_____.pfb", ""),
    Split.TEST: ("VeraIt.ttf", "VeraBI.ttf", "_eb_____.pfb", "_ebi____.pfb", "cobo____.pfb", ""),
}
WORDS = (
    "Village",
    "Score",
    "Total",
    "Bonus",
    "Round",
    "Name",
    "Tour",
    "Points",
    "May",
    "lundi",
    "12:30",
    "yes",
    "4.5",
    "Q7",
    "€ 18",
    "item",
    "N/A",
)
FRAMES, LINES, LABELS = ("double", "single", "none"), ("full", "ticks", "dashed"), ("signpost", "tag", "plain", "round")


@cache
def _glyphs(font: str, text: str) -> Array:
    face = ImageFont.truetype(Path(reportlab.__file__).parent / "fonts" / font, 64)
    left, top, right, bottom = face.getbbox(text)
    image = Image.new("L", (int(right - left) + 4, int(bottom - top) + 4))
    ImageDraw.Draw(image).text((2 - left, 2 - top), text, 255, face)
    return np.asarray(image)


def stamp(paper: Paper, text: str, x: float, y: float, height: float, font: str, pen: Pen, style: int = 0) -> None:
    """Printed text centred on a point."""
    if not font and text.isdigit():
        for place, figure in enumerate(text):
            strokes = unit([curve(points) for points in shapes.exact_digit(int(figure), style)])
            at = x + (place - (len(text) - 1) / 2) * height * 0.7
            paper.draw(moved(strokes, height, at, y), replace(pen, width_mm=height * (0.08 + style % 7 / 60)))
        return
    glyphs = _glyphs(font or "Vera.ttf", text)
    scale = height * paper.px_per_mm / glyphs.shape[0]
    size = max(1, int(glyphs.shape[1] * scale)), max(1, int(glyphs.shape[0] * scale))
    left, top = int(x * paper.px_per_mm - size[0] / 2), int(y * paper.px_per_mm - size[1] / 2)
    patch = paper.image[max(0, top) : top + size[1], max(0, left) : left + size[0]]
    if patch.shape[1::-1] == size:
        cover = cv2.resize(glyphs, size, interpolation=cv2.INTER_AREA)[..., None] / 255
        patch[:] = patch * (1 - cover * (1 - np.array(pen.colour) / 255))


def _print(grey: float, width_mm: float) -> Pen:
    return Pen("print", (int(grey),) * 3, width_mm, 1, 0)


def _rounded(*edges: float, passes: int) -> Array:
    left, top, right, bottom = edges
    outline = line((left + right) / 2, top, right, top, right, bottom, left, bottom, left, top, (left + right) / 2, top)
    return smooth(resample(outline, min(right - left, bottom - top, 30) / 25), passes)


@dataclass
class Board:
    """`nodes_mm` is (rows + 1, columns + 1, 2): the corners of the cells."""

    paper: Paper
    nodes_mm: Array
    font: str = ""
    printed_points: bool = False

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
        outline = _rounded(*(low + inset), *(high - inset), passes=int(rng.integers(4, 90)))
        self.paper.draw([outline], Pen("print", BRIGHT[rng.integers(3, len(BRIGHT))], rng.uniform(0.4, 1.1), 1, 0))


def _blank(rng: Generator, shape: tuple[int, int], cell_px: float, roomy: bool) -> Board:
    rows, columns = shape
    cell = rng.uniform(13, 24) * np.array([1, rng.uniform(0.87, 1.13)])
    before = rng.uniform(1.0, 2.2 if roomy else 1.2, 2) * cell
    after = rng.uniform((0.6, 1.9), (3, 4.5), 2) * cell if roomy else rng.uniform(0.3, 0.7, 2) * cell
    width, height = ((before + cell * (columns, rows) + after) * cell_px / cell[0]).astype(int)
    image = np.empty((height, width, 3), np.uint8)
    image[:] = 255 - (rng.uniform(0, 1, 3) * (45, 22, 15) if rng.random() < 0.3 else 0)
    nodes = np.stack(np.meshgrid(np.arange(columns + 1), np.arange(rows + 1)), -1) * cell + before
    return Board(Paper(image, cell_px / cell[0], rng), nodes)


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
    grey = _print(rng.uniform(20, 200) if lines == "full" else rng.uniform(90, 190), rng.uniform(0.2, 0.65))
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
        outline = _rounded(*(nodes[0, 0] - gap), *(nodes[-1, -1] + gap), passes=passes)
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
            leaning([_rounded(-0.5, -0.5, 0.5, 0.5, passes=8), *pips], rng.normal(0, tilt)), die, x, y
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
                paper, _rounded(left, y - height, right, y + height, passes=60 if labels == "round" else 1), ink, colour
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
                [
                    _rounded(
                        x, y + row * pitch, x + pitch * (1 - gap), y + (row + 1 - gap) * pitch, passes=int(gap * 90)
                    )
                ],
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
    rng: Generator, split: Split, cell_px: float, shape: tuple[int, int] = (ROWS, COLUMNS), roomy: bool = True
) -> Board:
    board = _blank(rng, shape, cell_px, roomy)
    board.font = FONTS[split][rng.integers(len(FONTS[split]))]
    frame, lines, labels = _style(rng, split)
    paper, side = board.paper, board.cell(0, 0).width
    ink = _print(rng.uniform(0, 90), rng.uniform(0.25, 0.6))
    if rng.random() < 0.15:
        tint = 255 - (255 - np.array(BRIGHT[rng.integers(len(BRIGHT))])) * rng.uniform(0.08, 0.3)
        for index in np.flatnonzero(rng.random(shape[0] * shape[1]) < 0.5).tolist():
            corners = (np.array(board.cell(index, 0).corners) * paper.px_per_mm).astype(np.int32)
            cv2.fillPoly(paper.image, [corners], tint.tolist())
    _printed_lines(board, rng, frame, lines, ink)
    board.printed_points = shape == (ROWS, COLUMNS) and rng.random() < 0.95
    if board.printed_points:
        cornered, zeros, style = rng.random() < 0.1, rng.random() < 0.3, int(rng.integers(1000))
        height = side * (rng.uniform(0.15, 0.25) if cornered else rng.uniform(0.22, 0.6))
        grey = _print(rng.uniform(110, 205) if rng.random() < 0.85 else rng.uniform(20, 110), 0)
        offset = rng.choice([-1, 1], 2) * side * 0.32 * cornered
        for index, points in enumerate(POINTS):
            if points or zeros:
                x, y = board.cell(index).centre + offset
                stamp(paper, str(points), x, y, height, board.font, grey, style)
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
    board = _blank(rng, shape, cell_px, True)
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
                paper.draw(
                    moved(player.hand.digit(int(figure)), height, at, y),
                    replace(pen, width_mm=min(pen.width_mm, height / 7)),
                )

    if rng.random() < 0.6:
        for column, (x, y) in enumerate((nodes[0, 1:] + nodes[0, :-1]) / 2):
            write(str(column + 1), x, y - side * 0.35, side * 0.35)
        for row, (x, y) in enumerate((nodes[1:, 0] + nodes[:-1, 0]) / 2):
            write(" ".join(map(str, list(ROW_SUMS.values())[row % ROWS])), x - side * 0.55, y, side * 0.28)
    if shape == (ROWS, COLUMNS) and rng.random() < 0.55:
        board.printed_points = True
        offset = rng.choice([-1, 1], 2) * side * 0.32 * (rng.random() < 0.6)
        height, zeros = side * rng.uniform(0.17, 0.26 if offset.any() else 0.36), rng.random() < 0.15
        for index, points in enumerate(POINTS):
            if points or zeros:
                x, y = board.cell(index).centre + offset + rng.normal(0, side * 0.02, 2)
                write(str(points), x, y, height)
    return board


def fill_with_text(board: Board, player: Player, rng: Generator, index: int) -> None:
    """What the cells of calendars, sudokus and tables hold."""
    cell, font = board.cell(index), FONTS[Split.TRAIN][rng.integers(7)]
    (x, y), ink, kind = cell.centre, _print(rng.uniform(0, 60), 0), rng.integers(5)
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
