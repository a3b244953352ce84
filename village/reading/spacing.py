"""Figures found in free writing, and the ways in which neighbours may form one number or one roll."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp, log, log1p, prod
from typing import NamedTuple

import numpy as np

from village.reading.classes import DIGITS, Figure
from village.reading.fields import TINY
from village.reading.learnt import Array
from village.reading.scan import Prediction
from village.scoring.rules import FACES

# Lengths are in the height of the figures concerned.
# A gap of the first is as likely within a number as not, and the second is as likely between two numbers as not.
WIDEST_WITHIN, NARROWEST_BETWEEN = 0.55, 0.28
# In nats for each height by which a gap is on the wrong side of those.
GAP_SLOPE = 12
# The two dice of a roll are at most this far apart, and neighbours in a line at most that.
WIDEST_IN_A_ROLL, WIDEST_IN_A_LINE = 2.6, 9
# Figures in one line differ in height by less than this factor. The small labels in printed boxes differ more.
HEIGHT_RATIO = 1.75
# A narrow figure, such as a 1, takes up this much of its line.
LEAST_WIDTH = 0.45
MAX_FIGURES_IN_A_SUM = 8
# A word that costs more than this is not worth trying.
MAX_WORD_COST = 7


class Sighting(NamedTuple):
    """One figure: its middle, its size, and the probability of each digit and `Figure`. `BLANK` is no figure."""

    x: float
    y: float
    width: float
    height: float
    probabilities: tuple[float, ...]
    embedding: tuple[float, ...] | None = None

    @property
    def prediction(self) -> Prediction:
        return Prediction(self.probabilities, self.embedding)

    @property
    def digit(self) -> float:
        return sum(self.probabilities[: len(DIGITS)])

    @property
    def left(self) -> float:
        return self.x - max(self.width, LEAST_WIDTH * self.height) / 2

    @property
    def right(self) -> float:
        return 2 * self.x - self.left


@dataclass(frozen=True, eq=False)
class Word:
    """Figures that may be one turn's score, roll or label. `cost` is for their ink and their spacing."""

    figures: tuple[Sighting, ...]
    cost: float
    # Those, and any separator between them.
    taken: frozenset[Sighting]

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        left, right = min(figure.left for figure in self.figures), max(figure.right for figure in self.figures)
        top = min(figure.y - figure.height / 2 for figure in self.figures)
        return left, top, right, max(figure.y + figure.height / 2 for figure in self.figures)

    @property
    def height(self) -> float:
        return max(figure.height for figure in self.figures)

    @property
    def text(self) -> str:
        """Each figure as it is likeliest, with a space for one that is likelier not there."""
        return "".join("0123456789 ?0+="[int(np.argmax(figure.probabilities))] for figure in self.figures)

    def probability_of(self, number: int) -> float:
        digits = [int(digit) for digit in str(number)]
        if len(digits) != len(self.figures):
            return 0.0
        return prod(figure.probabilities[digit] for figure, digit in zip(self.figures, digits, strict=True))


def _gap(first: Sighting, second: Sighting) -> float:
    return 2 * (second.left - first.right) / (first.height + second.height)


def _softly_above(excess: float) -> float:
    return log1p(exp(min(GAP_SLOPE * excess, 50)))


class Lines:
    """Each figure's neighbour to the right and below."""

    def __init__(self, figures: Sequence[Sighting]) -> None:
        self.figures = figures
        x, y, _, heights = np.array([figure[:4] for figure in figures]).reshape(-1, 4).T
        height = (heights + heights[:, None]) / 2
        across, down = (x - x[:, None]) / height, (y - y[:, None]) / height
        alike = np.maximum(heights, heights[:, None]) < HEIGHT_RATIO * np.minimum(heights, heights[:, None])
        in_line = (across > 0) & (across < WIDEST_IN_A_LINE) & (abs(down) < np.minimum(0.55 + 0.1 * across, 1))
        self.after = self._nearest(across + 4 * abs(down), alike & in_line)
        self.below = self._nearest(down + 2 * abs(across), alike & (down > 0.8) & (down < 3) & (abs(across) < 0.6))
        self.before = {second: first for first, second in sorted(self.after.items(), key=lambda pair: pair[0].x)}

    def _nearest(self, distances: Array, allowed: Array) -> dict[Sighting, Sighting]:
        rows = np.flatnonzero(allowed.any(1)).tolist()
        nearest = np.where(allowed, distances, np.inf)[rows].argmin(1) if len(rows) else []
        return {self.figures[row]: self.figures[other] for row, other in zip(rows, nearest, strict=True)}

    def onward(self, figure: Sighting) -> Iterator[Sighting]:
        """The rest of its line."""
        while following := self.after.get(figure):
            yield following
            figure = following

    def _cut_cost(self, first: Sighting, last: Sighting) -> float:
        """For there being a digit close before the first of some figures, or close after the last."""
        cost = 0.0
        if before := self.before.get(first):
            cost += before.digit * _softly_above(NARROWEST_BETWEEN - _gap(before, first))
        if after := self.after.get(last):
            cost += after.digit * _softly_above(NARROWEST_BETWEEN - _gap(last, after))
        return cost

    def numbers(self) -> list[Word]:
        """Up to three digits, a stroke for nothing, or a sum."""
        words = []
        for first in self.figures:
            figures, spacing = [first], 0.0
            for following in (*self.onward(first), None):
                ink = _as_a_number(figures)
                words.append(
                    Word(tuple(figures), ink + spacing + self._cut_cost(first, figures[-1]), frozenset(figures))
                )
                if following is None or len(figures) == MAX_FIGURES_IN_A_SUM or spacing > MAX_WORD_COST:
                    break
                by_a_sign = min(following.digit, figures[-1].digit) < 0.5
                spacing += _softly_above(_gap(figures[-1], following) - WIDEST_WITHIN * (1 + by_a_sign))
                figures.append(following)
        return [word for word in words if word.cost < MAX_WORD_COST]

    def rolls(self) -> list[Word]:
        """Two dice side by side, with or without a sign between them; or one above the other."""
        words = []
        for first in self.figures:
            between: list[Sighting] = []
            for second in self.onward(first):
                if _gap(first, second) > WIDEST_IN_A_ROLL + len(between) or len(between) > 1:
                    break
                # A slash may be taken for a 1.
                skipped = sum(-log(1 - sign.digit + 0.1 * sign.probabilities[1] + 0.01) for sign in between)
                # Of three digits in a line, the two that are closer are likelier the dice.
                spacing = 0.3 * max(0, _gap(first, second) - len(between)) + self._cut_cost(first, second)
                cost = _as_a_die(first) + _as_a_die(second) + skipped + spacing
                words.append(Word((first, second), cost, frozenset([first, second, *between])))
                between.append(second)
            if lower := self.below.get(first):
                spacing = 0.5 + self._cut_cost(first, first) + self._cut_cost(lower, lower)
                cost = _as_a_die(first) + _as_a_die(lower) + spacing
                words.append(Word((first, lower), cost, frozenset([first, lower])))
        return [word for word in words if word.cost < MAX_WORD_COST]


def _as_a_die(figure: Sighting) -> float:
    """The drawings can settle one that is misread, so a figure that is plainly there never costs much."""
    face = sum(figure.probabilities[face] for face in FACES) + 0.3 * figure.probabilities[Figure.STROKE] ** 2 / 10
    return -log(face + 0.02 * figure.digit + TINY)


def _as_a_number(figures: Sequence[Sighting]) -> float:
    """Digits in a row, or with signs of a sum between them. Few scores have three digits."""
    if len(figures) == 1:
        return -log(figures[0].digit + 0.3 * figures[0].probabilities[Figure.STROKE] + TINY)
    cost, digits = 0.0, 0
    for place, figure in enumerate(figures):
        sign = figure.probabilities[Figure.PLUS] + figure.probabilities[Figure.EQUALS] * (place > 2)
        if sign > 0.5 and digits and place < len(figures) - 1:
            cost, digits = cost - log(sign), 0
        else:
            digits += 1
            doubtful = figure.probabilities[Figure.BLANK] + 0.05 * figure.probabilities[Figure.STROKE]
            cost += -log(figure.digit + doubtful + TINY) + 2 * max(0, digits - 2) ** 2
    return cost - log(1 - prod(figure.probabilities[Figure.BLANK] for figure in figures) + TINY)
