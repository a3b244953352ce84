"""A simulated player writing dice and scores, in their boxes or near enough."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from training.simulator import signs
from training.simulator.habits import Habit
from training.simulator.haste import MIN_ADVANCE_HEIGHTS
from training.simulator.library import Glyph
from training.simulator.pens import Paper, centred
from training.simulator.player import Player
from training.simulator.strokes import extent, line, moved, scribble, warped
from village.reading.mark_classes import Figure
from village.scanner.recognise.networks import FIRST_PIPS
from village.sheet.layout import Box


class Written(NamedTuple):
    """One figure on the paper: its class for the `numbers` network, and where it went."""

    label: int
    box: Box


def _span(boxes: Sequence[Box]) -> Box:
    return boxes[0]._replace(width=boxes[-1].x + boxes[-1].width - boxes[0].x)


class Scribe:
    """`correcting` is the share of numbers that a player who strikes out or overwrites gets wrong at first."""

    def __init__(self, player: Player, paper: Paper, correcting: float = 0.25) -> None:
        self.player, self.paper, self.correcting = player, paper, correcting
        self.rng, self.habits = player.rng, player.habits
        self.nil_degrees = float(self.rng.choice([0, 0, 45, 52, 58, 64, 128, -1]))
        if player.hand.haste and self.rng.random() < 0.4:
            # This is a backslash, at any angle.
            self.nil_degrees = self.rng.uniform(115, 150)
        self.hollow_pips, self.pip_mm = self.rng.random() < 0.2, self.rng.uniform(0.6, 1.3)
        self.dice_run_together = Habit.ACROSS_BOXES in self.habits and self.rng.random() < 0.25

    def _glyph(self, label: int) -> Glyph:
        if label == Figure.STROKE:
            nil = (
                signs.cross(self.rng)
                if self.nil_degrees < 0
                else signs.stroke(self.nil_degrees + self.rng.normal(0, 4))
            )
            return warped(self.player.hand.flicked(nil), self.rng, 0.008)
        if label == Figure.PLUS:
            return warped(signs.plus(self.rng), self.rng, 0.01)
        return scribble(self.rng) if label == Figure.UNKNOWN else self.player.hand.digit(label)

    def _size(self) -> float:
        return self.player.digit_size * self.rng.uniform(0.88, 1.14)

    def _in_box(self, label: int, box: Box) -> Written:
        player, rng = self.player, self.rng
        if player.rubs_out() and rng.random() < 0.5:
            self.paper.write(self._glyph(int(rng.integers(10))), box, player.pen.rubbed_out(rng), self._size())
        if Habit.OVERWRITTEN in self.habits and rng.random() < self.correcting:
            faint = replace(player.pen, opacity=player.pen.opacity * 0.7, width_mm=player.pen.width_mm * 0.75)
            self.paper.write(self._glyph(int(rng.integers(10))), box, faint, self._size() * 0.9, 0.03)
            glyph, size = self._glyph(label), self._size()
            for _ in range(2):
                self.paper.write(glyph, box, player.pen, size, 0.025)
            return Written(label, self.paper.write(glyph, box, player.pen, size, 0.025))
        return Written(label, self.paper.write(self._glyph(label), box, player.pen, self._size(), player.digit_stray))

    def _run(self, labels: Sequence[int], room: Box, drift: float = 0.08) -> list[Written]:
        """Figures side by side, as in running handwriting, narrowed if they must be to fit."""
        rng, glyphs = self.rng, [self._glyph(label) for label in labels]
        height = room.height * self._size()
        sizes = np.array([extent(glyph) / extent(glyph).max() * height for glyph in glyphs])
        if Figure.PLUS in labels:
            sizes[np.array(labels) == Figure.PLUS] *= rng.uniform(0.45, 0.95)
        haste = self.player.hand.haste
        gap = height * (haste.gap if haste else rng.uniform(0.06, 0.25))
        natural = sizes[:, 0].sum() + gap * (len(labels) - 1)
        squeeze = min(1, room.width * rng.uniform(0.85, 1.08) / natural)
        sizes *= (squeeze, squeeze**0.35)
        x = room.centre[0] - natural * squeeze / 2 + rng.normal(0, drift) * (room.width - natural * squeeze + 2)
        written, figures_mm = [], []
        pen = replace(self.player.pen, width_mm=min(self.player.pen.width_mm, height * squeeze / 6))
        for label, glyph, (width, tall) in zip(labels, glyphs, sizes, strict=True):
            box = centred(x + width / 2, room.centre[1] + rng.normal(0, 0.04) * room.height, width, tall)
            figures_mm.append(self.paper.put(glyph, box, pen))
            written.append(Written(label, box))
            # Even in haste, the two strokes of an 11 do not fall on each other.
            x += max(width + gap * squeeze, MIN_ADVANCE_HEIGHTS * tall if haste else 0)
        if Figure.PLUS not in labels:
            self.player.hand.draw_links(self.paper, figures_mm, pen)
        return written

    def _cancel(self, room: Box, digits: int = 1) -> None:
        """A wrong number, struck out."""
        wrong = self._run(self.rng.integers(10, size=digits).tolist(), room)
        over = centred(_span([figure.box for figure in wrong]).centre[0], room.centre[1], room.width, room.height)
        if self.rng.random() < 0.35:
            self.paper.write(scribble(self.rng), over, self.player.pen, self._size(), 0.03)
        else:
            self.paper.draw(moved(signs.strike(self.rng), room.width * 0.9, *over.centre), self.player.pen)

    def _corrects(self) -> bool:
        return Habit.STRUCK in self.habits and self.rng.random() < self.correcting

    def score(self, value: int, boxes: Sequence[Box]) -> list[Written]:
        """The figures that count, left to right."""
        rng, habits = self.rng, self.habits
        if value == 0 and Habit.BLANK_ZERO in habits:
            return []
        if 1 < value < 8 and Habit.TALLIES in habits:
            return [Written(Figure.UNKNOWN, self.paper.write(signs.tally(value), _span(boxes), self.player.pen, 0.7))]
        if value > 2 and Habit.SUMS in habits and len(boxes) == 2 and rng.random() < 0.6:
            return self.sum(value, boxes)
        labels = [int(figure) for figure in str(value).zfill(2 if Habit.PADDED in habits else 1)]
        if value == 0 and Habit.ZERO_SLASH in habits:
            labels = [Figure.STROKE]
        if self._corrects():
            wrong_first = rng.random() < 0.5
            self._cancel(boxes[0 if wrong_first else -1], 1 + (rng.random() < 0.2))
            return self._run(labels, _span(boxes[1:] if wrong_first else boxes[:-1]))
        if Habit.ACROSS_BOXES in habits:
            written = self._run(labels, _span(boxes), drift=rng.choice([0.04, 0.15]))
        elif Habit.ONE_BOX in habits:
            written = self._run(labels, boxes[0 if Habit.LEFT_ALIGNED in habits else -1])
        else:
            used = boxes[: len(labels)] if Habit.LEFT_ALIGNED in habits else boxes[-len(labels) :]
            written = [self._in_box(label, box) for label, box in zip(labels, used, strict=True)]
        if Habit.RINGED in habits and rng.random() < 0.6:
            self._emphasise(written)
        return written

    def sum(self, value: int, boxes: Sequence[Box]) -> list[Written]:
        """Two or three groups' points, not added up, like `4+1`."""
        cuts = sorted(self.rng.integers(value + 1, size=1 + (self.rng.random() < 0.2)).tolist())
        text = "+".join(map(str, np.diff([0, *cuts, value])))
        labels = [Figure.PLUS if sign == "+" else int(sign) for sign in text]
        return self._run(labels, _span(boxes).inset(-self.rng.uniform(0, 0.6)))

    def _emphasise(self, written: list[Written]) -> None:
        around = _span([figure.box for figure in written])
        if self.hollow_pips or self.nil_degrees == 0:
            y = around.y + around.height + 0.8
            self.paper.draw([line(around.x - 1, y, around.x + around.width + 1, y - 0.2)], self.player.pen)
        else:
            self.player.ring(self.paper, around)

    def dice(self, faces: Sequence[int], boxes: Sequence[Box]) -> list[Written]:
        if Habit.DICE_SUMS in self.habits:
            return self.score(sum(faces), boxes)
        if self.dice_run_together and Habit.PIPS not in self.habits:
            return self._run(faces, _span(boxes))
        return [self._die(face, box) for face, box in zip(faces, boxes, strict=True)]

    def _die(self, face: int, box: Box) -> Written:
        rng = self.rng
        if Habit.PIPS in self.habits and 1 <= face <= 6:
            spots = signs.pips(face, rng, self.hollow_pips)
            scale = box.width / 7.6
            pen = replace(self.player.pen, width_mm=scale * (0.35 if self.hollow_pips else self.pip_mm))
            x, y = box.centre + rng.normal(0, 0.3, 2)
            self.paper.draw(moved(spots, box.width * rng.uniform(0.42, 0.62), x, y), pen)
            return Written(FIRST_PIPS + face - 1, box)
        if self._corrects() and rng.random() < 0.25:
            halves = [
                centred(box.centre[0] + side * box.width * 0.27, box.centre[1], box.width * 0.5, box.height * 0.8)
                for side in rng.permutation([-1, 1])
            ]
            self._cancel(halves[0])
            return self._run([face], halves[1])[0]
        return self._in_box(face, box)
