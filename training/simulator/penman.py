"""A simulated player writing freely: numbers, signs and words, outside any box of ours."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from training.simulator import shapes, signs
from training.simulator.haste import MIN_ADVANCE_HEIGHTS
from training.simulator.library import Glyph
from training.simulator.numbers import Written
from training.simulator.pens import Paper, centred
from training.simulator.player import Player
from training.simulator.strokes import Strokes, box, curve, extent, leaning, line, moved, scribble, unit, warped
from village.reading.mark_classes import Figure
from village.sheet.layout import Box

# In a text: a figure that is struck out, a word in joined-up writing, and a die drawn with its pips.
STRUCK, SCRAWL, DICE_FACES = "#", "~", "⚀⚁⚂⚃⚄⚅"
LABELS = {
    **{str(digit): digit for digit in range(10)},
    **{face: number for number, face in enumerate(DICE_FACES, 1)},
    **dict.fromkeys("-/\\x", Figure.STROKE),
    "+": Figure.PLUS,
    "=": Figure.EQUALS,
}
# Each sign's longer side, and how far its middle is below the line's, both in the figures' height.
SIGNS = {
    "-": (0.5, 0), "/": (1.05, 0), "x": (0.55, 0.1), "+": (0.62, 0), "=": (0.55, 0), ",": (0.3, 0.5),
    ".": (0.07, 0.45), ":": (0.5, 0.12), ")": (1.15, 0), "(": (1.15, 0), ">": (0.95, 0), SCRAWL: (2.6, 0.1),
    "\\": (1.05, 0),
}  # fmt: skip


class _Letter(NamedTuple):
    character: str
    glyph: Glyph
    # From the start and the middle of its line.
    box: Box


class Penman:
    """`written` collects each figure that it has put on the paper. Lengths are in millimetres."""

    def __init__(self, player: Player, paper: Paper, height: float) -> None:
        self.player, self.paper, self.height, self.rng = player, paper, height, player.rng
        rng = self.rng
        self.pen = replace(player.pen, width_mm=min(player.pen.width_mm, height / rng.uniform(6, 9)))
        self.gap, self.space = rng.uniform(0.04, 0.3), rng.uniform(0.35, 0.8)
        self.narrowness, self.sign_size = rng.uniform(0.75, 1.05), rng.uniform(0.75, 1.25)
        self.unevenness, self.slash_degrees = rng.uniform(0.03, 0.1), rng.uniform(48, 72)
        if haste := player.hand.haste:
            self.gap, self.unevenness = haste.gap, rng.uniform(0.06, 0.13)
        self.written: list[Written] = []

    def write(self, text: str, x: float, y: float, align: float = 0, room: float = np.inf) -> Box:
        """On the line whose middle is `y`. `align` 0 starts at `x`, and 1 ends there. It is narrowed to fit `room`."""
        letters = self._laid_out(text)
        natural = max((letter.box.x + letter.box.width for letter in letters), default=self.height)
        squeeze = min(1, room / natural)
        left = x - align * natural * squeeze
        number_mm: list[Strokes] = []
        for character, glyph, (start, top, width, height) in letters:
            middle = left + (start + width / 2) * squeeze, y + top + height / 2
            place = centred(*middle, width * squeeze, height * squeeze**0.35)
            strokes_mm = self._draw(character, glyph, place)
            number_mm.append(strokes_mm if character.isdigit() else [])
            if character in LABELS:
                tall = place.height if character.isdigit() else self.height * squeeze**0.35
                self.written.append(Written(LABELS[character], centred(*middle, place.width, tall)))
        if " " not in text:
            self.player.hand.draw_links(self.paper, number_mm, self.pen)
        return Box(left, y - self.height / 2, natural * squeeze, self.height)

    def _laid_out(self, text: str) -> list[_Letter]:
        rng, letters, x = self.rng, [], 0.0
        for character in text:
            if character == " ":
                x += self.height * self.space * rng.uniform(0.8, 1.25)
                continue
            glyph = self._glyph(character)
            size, drop = SIGNS.get(character, (1.2 if character in DICE_FACES else 1, 0))
            size *= self.height * rng.lognormal(0, self.unevenness) * (self.sign_size if size < 1 else 1)
            width, height = extent(glyph) / extent(glyph).max() * size
            width *= self.narrowness if character.isalnum() else 1
            middle = self.height * (drop + rng.normal(0, self.unevenness * 0.7))
            letters.append(_Letter(character, glyph, Box(x, middle - height / 2, width, height)))
            gap = self.gap + rng.normal(0, 0.04)
            if self.player.hand.haste and character.isdigit():
                x += max(width + self.height * gap, MIN_ADVANCE_HEIGHTS * size)
            else:
                # A narrow 1 has more room around it than its ink takes.
                x += width + self.height * max(0.1 * (width < 0.2 * size), gap)
        return letters

    def _glyph(self, character: str) -> Glyph:
        rng = self.rng
        if character.isdigit() or character == STRUCK:
            return self.player.hand.digit(int(character) if character.isdigit() else int(rng.integers(10)))
        if character in signs.CAPITALS:
            return unit(warped(leaning(signs.capital(character), 0, self.player.hand.slant), rng, 0.015))
        dot, bow = shapes.ring(rng)[::6] * 0.1, curve(line(0, -0.5, 0.16, 0, 0, 0.5))
        forms: dict[str, Callable[[], Strokes]] = {
            "-": lambda: signs.stroke(rng.normal(3, 5)),
            "/": lambda: signs.stroke(self.slash_degrees + rng.normal(0, 3)),
            "\\": lambda: signs.stroke(180 - self.slash_degrees + rng.normal(8, 6)),
            ",": lambda: signs.stroke(rng.normal(62, 8)),
            "x": lambda: signs.cross(rng),
            "+": lambda: signs.plus(rng),
            "=": lambda: [line(-0.5, -0.22, 0.5, -0.25), line(-0.5, 0.22, rng.uniform(0.3, 0.6), 0.2)],
            ".": lambda: [dot],
            ":": lambda: [dot + (0, -0.5), dot + (0, 0.5)],
            ")": lambda: [bow],
            "(": lambda: [-bow],
            ">": lambda: [line(-0.5, 0, 0.5, 0), line(0.25, -0.2, 0.5, 0, 0.25, 0.2)],
            SCRAWL: lambda: signs.scrawl(rng),
        }
        strokes = forms.get(character, lambda: [box(0, 0, 1, 1)])()
        if LABELS.get(character) == Figure.STROKE:
            strokes = self.player.hand.flicked(strokes)
        return unit(warped(strokes, rng, 0.012))

    def _draw(self, character: str, glyph: Glyph, place: Box) -> Strokes:
        """Draw one character, and return the strokes on the page that another figure could be linked to."""
        rng, paper = self.rng, self.paper
        if character in ".:,-" and isinstance(glyph, list):
            # These are too small for `put`, which would thin the pen to suit them.
            paper.draw(moved(glyph, max(place.width, place.height), *place.centre), self.pen)
            return []
        strokes_mm = paper.put(glyph, place, self.pen)
        if character in DICE_FACES:
            pips = moved(signs.pips(LABELS[character], rng, hollow=False), place.width * 0.5, *place.centre)
            paper.draw(pips, replace(self.pen, width_mm=place.width * rng.uniform(0.1, 0.15)))
        elif character == STRUCK:
            over = scribble(rng) if rng.random() < 0.5 else signs.strike(rng)
            paper.draw(moved(over, self.height * 1.15, *place.centre), self.pen)
        return strokes_mm
