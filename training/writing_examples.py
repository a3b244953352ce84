"""Patches of free writing, for the network that finds figures wherever they are.

A page is lines of random text, never a list of dice or scores, so no way to lay a list out is trained on.
"""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from training.examples import MARGIN_MM, PAGE, PRINT_PX_PER_MM, Examples, conditions, flattened
from training.simulator import signs
from training.simulator.boards import Board, rounded
from training.simulator.camera import document_mode, photograph
from training.simulator.habits import Habit, training_habits
from training.simulator.lettering import FONTS, WORDS, print_ink, stamp
from training.simulator.library import Library, Split
from training.simulator.numbers import Scribe, Written
from training.simulator.penman import DICE_FACES, LABELS, SCRAWL, STRUCK, Penman
from training.simulator.pens import Paper, Pen, centred
from training.simulator.player import Player
from training.simulator.printer import any_printing, print_page
from training.simulator.ruled_boards import rule_paper
from training.simulator.strokes import box, line, resample, warped
from village.array_type import Array
from village.game.board import PROJECTS
from village.reading.mark_classes import Figure
from village.scanner.coordinates import shrink
from village.scanner.recognise import crops
from village.scanner.recognise.ink import ink_of
from village.scanner.recognise.networks import FIGURE_HEIGHT_PX, WRITING_REACH_PX
from village.sheet.layout import Box

PATCH_PX, PATCHES_A_PAGE = 224, 4
# A patch's figures, each as x, y, width, height and class. Rows that are not used have the class -1.
MAX_FIGURES = 80
# The share of pages that are seen turned or mirrored. Their figures all have the class `UNKNOWN`.
TURNED_SHARE = 0.1
# A page's side, in its figures' height.
PAGE_HEIGHTS = 19


def _number(rng: Generator) -> str:
    low, high = ((0, 10), (1, 7), (10, 20), (10, 100), (100, 160))[rng.choice(5, p=(0.4, 0.1, 0.17, 0.3, 0.03))]
    return str(rng.integers(low, high))


def _word(rng: Generator) -> str:
    return "".join(rng.choice(list(signs.CAPITALS), int(rng.integers(1, 7))))


def _text(rng: Generator, draws_dice: bool) -> str:
    first, second = rng.choice(list(DICE_FACES if draws_dice else "1234561234567890"), 2)
    shares = {
        _number(rng): 8.0,
        first + str(rng.choice(["", "", " ", "-", "-", "+", ",", "/", ".", ":", " - ", " + ", "x"])) + second: 8,
        "+".join(map(str, rng.integers(0, 11, rng.integers(2, 4)))) + rng.choice(["", "", "=" + _number(rng)]): 1.2,
        rng.choice(["", "", "T", "R"]) + _number(rng) + rng.choice([".", ")", ":", ","]): 1.5,
        rng.choice(["=", ">", "+", "= ", "> "]) + _number(rng): 1,
        f"({_number(rng)})": 0.3,
        STRUCK * int(rng.integers(1, 3)) + rng.choice(["", " "]) + _number(rng): 0.7,
        str(rng.choice(list("--//\\\\x"))): 1.2,
        _word(rng): 1,
        SCRAWL: 0.7,
    }
    return str(rng.choice(list(shares), p=np.array(list(shares.values())) / sum(shares.values())))


class _Page:
    def __init__(self, library: Library, rng: Generator) -> None:
        self.rng, self.height = rng, rng.uniform(3.5, 9)
        self.side, px_per_mm = PAGE_HEIGHTS * self.height, 42 / self.height
        image = np.empty((round(self.side * px_per_mm),) * 2 + (3,), np.uint8)
        image[:] = 255 - (rng.uniform(0, 1, 3) * (70, 30, 20) if rng.random() < 0.3 else 0)
        self.paper = Paper(image, px_per_mm, rng)
        habits = training_habits(rng) | ({Habit.REAL_INK} if rng.random() < 0.08 else set())
        habits |= {Habit.HASTY} if rng.random() < 0.35 else set()
        self.player = Player(library, rng, rng.random() < 0.3, habits=habits)
        self.written: list[Written] = []
        if rng.random() < 0.45:
            rule_paper(Board(self.paper, np.array([[[0, 0], [16, 0]], [[0, 16], [16, 16]]])), rng)

    def fill(self) -> None:
        """With bands of lines, each in its own way. Some pages are nearly bare."""
        rng, y = self.rng, self.height * self.rng.uniform(0.6, 2)
        ways = (self._free, self._in_boxes, self._typed, self._drawings)
        bare_share = rng.choice([0.05, 0.6], p=(0.85, 0.15))
        while y < self.side - 2 * self.height:
            penman = Penman(self.player, self.paper, self.height * rng.lognormal(0, 0.15))
            way = ways[rng.choice(len(ways), p=(0.47, 0.4, 0.09, 0.04))]
            pitch = penman.height * rng.uniform(1.25 if way == self._free else 1.0, 2.3)
            lines = min(int(rng.integers(1, 5)), max(1, int((self.side - y) / pitch)))
            if rng.random() > bare_share:
                way(penman, Box(self.height / 2, y, self.side - self.height, lines * pitch), lines)
            self.written += penman.written
            y += lines * pitch + self.height * rng.uniform(0, 0.8)
        if Habit.SMUDGED in self.player.habits:
            x, y = rng.uniform(0, self.side, 2)
            self.paper.smudge(x, y, rng.uniform(3, 9), rng.uniform(0.1, 0.4))

    def _free(self, penman: Penman, band: Box, lines: int) -> None:
        rng, height = self.rng, penman.height
        draws_dice, spacing, slope = rng.random() < 0.04, rng.uniform(0.6, 2), rng.normal(0, 0.015)
        for y in band.y + (np.arange(lines) + 0.5) * band.height / lines:
            x = band.x + height * rng.uniform(0, 2)
            while x < band.width - 3 * height:
                taken = penman.write(_text(rng, draws_dice), x, y + slope * x, room=band.width - x)
                x += taken.width + height * spacing * rng.uniform(0.8, 1.3)
                chance, below = rng.random(), taken.y + 1.2 * height
                if chance < 0.03:
                    self.player.ring(self.paper, taken)
                elif chance < 0.07:
                    self.paper.draw([line(taken.x - 1, below, taken.x + taken.width + 1, below)], penman.pen)

    def _in_boxes(self, penman: Penman, band: Box, lines: int) -> None:
        """A table or rows of boxes, printed or ruled by hand. Some have a small printed number in each."""
        rng, height, by_hand = self.rng, penman.height, self.rng.random() < 0.5
        columns = int(band.width / (height * rng.uniform(1.1, 3.6)))
        width, tall = band.width / columns, band.height / lines
        pen = penman.pen if by_hand else print_ink(rng.uniform(0, 170), rng.uniform(0.15, 0.8))
        self._rule(band, (lines, columns), pen, by_hand, apart=rng.random() < 0.25)
        stray, font = rng.uniform(0.02, 0.17 if self.player.hand.haste else 0.1), self._font()
        # The lines around empty boxes are what a network takes for 1s, so some tables are half empty.
        filled_share = rng.choice([0.9, 0.55], p=(0.75, 0.25))
        has_labels = not by_hand and tall > 1.7 * height and rng.random() < 0.3
        for row, column in np.ndindex(lines, columns):
            x, y = band.x + column * width, band.y + row * tall
            if has_labels:
                self._type(_number(rng)[0], x + 0.12 * height, y + 0.35 * height, 0.42 * height, font, pen)
            if rng.random() < filled_share:
                text = _text(rng, False)
                text = text if len(text) * height < 1.9 * width else _number(rng)[:2]
                across, down = 0.5 + rng.normal(0, stray, 2)
                penman.write(text, x + width * across, y + tall * down, 0.5, width * rng.uniform(0.75, 1))

    def _rule(self, band: Box, shape: tuple[int, int], pen: Pen, by_hand: bool, apart: bool) -> None:
        rng = self.rng
        ys = np.linspace(band.y, band.y + band.height, shape[0] + 1).tolist()
        xs = np.linspace(band.x, band.x + band.width, shape[1] + 1).tolist()
        if apart:
            passes = int(rng.choice([0, 10, 90]))
            corners = [(xs[c], ys[r], xs[c + 1] - 1, ys[r + 1] - 0.5) for r, c in np.ndindex(*shape)]
            strokes = [rounded(*edges, passes=passes) if passes else box(*edges) for edges in corners]
        else:
            strokes = [line(xs[0], y, xs[-1], y) for y in ys] * (rng.random() < 0.9)
            strokes += [line(x, ys[0], x, ys[-1]) for x in xs] * (not strokes or rng.random() < 0.9)
        if by_hand:
            shaken = [resample(stroke + rng.normal(0, 0.3, stroke.shape) * (len(stroke) < 6), 1) for stroke in strokes]
            strokes = warped(shaken, rng, rng.uniform(0, 0.15), 0.2)
        self.paper.draw(strokes, pen)

    def _font(self) -> str:
        return str(self.rng.choice([font for font in FONTS[Split.TRAIN] if font]))

    def _type(self, text: str, x: float, y: float, height: float, font: str, pen: Pen) -> float:
        """A word whole, or else sign by sign. Returns where it ends."""
        if text in WORDS:
            stamp(self.paper, text, x + 0.4 * height * len(text), y, height * 1.1, font, pen)
            return x + 0.8 * height * len(text)
        for character in text:
            tall = {"-": 0.2, "=": 0.4, "+": 0.8, " ": 0}.get(character, 1.08) * height
            if tall:
                stamp(self.paper, character, x + 0.4 * height, y, tall, font, pen)
                self.written.append(Written(LABELS[character], centred(x + 0.4 * height, y, 0.65 * height, height)))
            x += 0.85 * height
        return x

    def _typed(self, penman: Penman, band: Box, lines: int) -> None:
        rng, font, pen = self.rng, self._font(), print_ink(self.rng.uniform(0, 140), 0)
        height = penman.height * rng.uniform(0.45, 1)
        words = [word for word in WORDS if word.isalpha()]
        for y in band.y + (np.arange(lines) + 0.5) * band.height / lines:
            x = band.x
            while x < band.width - 6 * height:
                pair = _number(rng)[0] + rng.choice(["", " ", "-", "+", "/", " + ", " = "]) + _number(rng)
                text = str(rng.choice([rng.choice(words), _number(rng), pair]))
                x = self._type(text, x, y, height, font, pen) + height * rng.uniform(0.5, 2)

    def _drawings(self, penman: Penman, band: Box, lines: int) -> None:
        """Houses and trees. A small lake would be a 0."""
        side = band.height / lines
        for row, column in np.ndindex(lines, int(band.width / side)):
            cell = Box(band.x + column * side, band.y + row * side, side, side)
            project = PROJECTS[int(self.rng.choice([0, 1]))]
            if self.rng.random() < 0.6:
                self.player.draw(self.paper, self.player.motifs[project], penman.pen, cell)


def _table_of(figures: Array) -> Array:
    """Those within a patch, as (MAX_FIGURES, 5)."""
    inside = figures[((figures[:, :2] >= 0) & (figures[:, :2] < PATCH_PX)).all(1)][:MAX_FIGURES]
    return np.vstack([inside, np.full((MAX_FIGURES - len(inside), 5), -1)]).astype(np.float32)


def _patch(ink: Array, figures: Array, turned: bool, rng: Generator) -> tuple[Array, Array]:
    centre = rng.uniform(0, 1, 2) * np.maximum(0, np.array(ink.shape[::-1]) - PATCH_PX * 0.8) + PATCH_PX * 0.4
    degrees = rng.choice([90, 180, 180, 270, rng.uniform(40, 320)]) if turned else 0
    matrix = cv2.getRotationMatrix2D(tuple(centre.round()), degrees, 1)
    matrix[:, 2] += PATCH_PX // 2 - centre.round()
    if turned and rng.random() < 0.15:
        matrix[0] = np.array([0, 0, PATCH_PX]) - matrix[0]
    placed = figures.copy()
    placed[:, :2] = figures[:, :2] @ matrix[:, :2].T + matrix[:, 2]
    if turned:
        placed[:, 4] = Figure.UNKNOWN
    return cv2.warpAffine(ink, matrix, (PATCH_PX, PATCH_PX)), _table_of(placed)


def from_page(library: Library, rng: Generator, split: Split) -> Examples:
    page = _Page(library, rng)
    page.fill()
    side_px = len(page.paper.image)
    limits = replace(conditions(rng, (int(side_px * 0.55), int(side_px * 1.4))), fill=(0.8, 1.2))
    photo = photograph(page.paper.image, rng, replace(limits, tilt_degrees=limits.tilt_degrees * 0.8))
    image = (
        document_mode(photo.image(), rng) if rng.random() < 0.03 and page.player.pen.opacity > 0.8 else photo.image()
    )

    # The page's own diagonal comes first, and gives the photo's scale.
    points_mm = np.array([(0, 0), (page.side, page.side), *(figure.box.centre for figure in page.written)])
    points_px = photo.where(points_mm * page.paper.px_per_mm - 0.5)
    px_per_mm = np.linalg.norm(points_px[1] - points_px[0]) / np.linalg.norm(points_mm[1])
    # Most are at about the size at which figures are read, and the rest at any at which they are sought.
    height_px = FIGURE_HEIGHT_PX * (rng.lognormal(0, 0.18) if rng.random() < 0.7 else 2 ** rng.uniform(-1.4, 1.3))
    scale = height_px / (page.height * px_per_mm)
    ink = ink_of(shrink(image, scale), WRITING_REACH_PX)
    sizes_px = np.array([figure.box[2:] for figure in page.written]).reshape(-1, 2) * px_per_mm * scale
    figures = np.c_[(points_px[2:] + 0.5) * scale - 0.5, sizes_px, [figure.label for figure in page.written]]
    turned = rng.random() < TURNED_SHARE
    patches, tables = zip(*(_patch(ink, figures, turned, rng) for _ in range(PATCHES_A_PAGE)), strict=True)
    return {"writing": np.stack(patches), "writing_y": np.stack(tables)}


def from_own_sheet(library: Library, rng: Generator) -> Examples:
    """Its score boxes, half of them with a sum, as the scanner stacks them."""
    printing = any_printing(rng)
    number_boxes = list(printing.layout.number_boxes.values())
    paper, place = print_page(PAGE, rng, PRINT_PX_PER_MM, printing), PAGE.sheets[0]
    habits = training_habits(rng) - {Habit.PIPS}
    scribe = Scribe(Player(library, rng, rng.random() < 0.4, habits=habits), paper)
    numbers = []
    for boxes in number_boxes:
        on_page, value = [place.on_page(box) for box in boxes], int(_number(rng)[:2])
        numbers.append(scribe.sum(value % 20, on_page) if rng.random() < 0.5 else scribe.score(value, on_page))
    photo = photograph(paper.image, rng, conditions(rng, (850, 1400)))
    mesh_mm = np.stack(np.meshgrid(np.linspace(5, 125, 5), np.linspace(120, 180, 4)), -1).reshape(-1, 2)
    flat = flattened(photo.image(), mesh_mm, photo.where((mesh_mm + MARGIN_MM) * PRINT_PX_PER_MM - 0.5))
    fields = crops.number_crops(ink_of(flat, crops.REACH_PX), printing.layout)

    size = np.array(fields.shape[:0:-1])
    patches, tables = np.zeros((PATCHES_A_PAGE, PATCH_PX, PATCH_PX), np.uint8), []
    for patch in patches:
        figures = []
        for (row, column), index in zip(np.ndindex(5, 2), rng.permutation(len(fields)), strict=False):
            left, top = corner = size * (column, row) + (16 + 32 * column, 12)
            patch[top : top + size[1], left : left + size[0]] = fields[index]
            window = place.on_page(crops.number_window(number_boxes[index]))
            scale = size / window[2:]
            for label, at in numbers[index]:
                middle = (np.array(at.centre) - window[:2]) * scale + corner - 0.5
                figures.append([*middle, at.width * scale[0], max(at.height, 5) * scale[1], label])
        tables.append(_table_of(np.array(figures).reshape(-1, 5)))
    return {"writing": patches, "writing_y": np.stack(tables)}
