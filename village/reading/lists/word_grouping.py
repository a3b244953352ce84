"""Figures found in free writing, and the ways in which neighbours may form one number or one roll."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, log, log1p, prod
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game.rules import FACES
from village.reading.mark_classes import DIGITS, Figure
from village.reading.marks.field_costs import TINY
from village.reading.scan import Prediction

# Lengths are in the height of the figures concerned.
# A gap of the first is as likely within a number as not, and the second is as likely between two numbers as not.
WIDEST_WITHIN, NARROWEST_BETWEEN = 0.6, 0.32
# A dash, a slash or a plus lies within the first of both its digits. They then belong together as if by the second.
WIDEST_BY_A_SIGN, ACROSS_A_SIGN = 1.0, 0.2
# In nats for each height by which a gap is on the wrong side of those.
GAP_SLOPE = 10
# The two dice of a roll are at most this far apart, and neighbours in a line at most that.
WIDEST_IN_A_ROLL, WIDEST_IN_A_LINE = 2.6, 9
# Figures in one line differ in height by less than this factor. The small labels in printed boxes differ more.
HEIGHT_RATIO = 1.75
# A narrow figure, such as a 1, takes up this much of its line.
LEAST_WIDTH = 0.45
MAX_FIGURES_IN_A_SUM = 8
# In nats, for each sign. Dice are written with a plus more often than scores are.
SUM_COST = 1.0
# A word that costs more than this is not worth trying.
MAX_WORD_COST = 6


class FoundFigure(NamedTuple):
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
    def joins(self) -> float:
        """The probability that it is a sign that joins two digits."""
        return self.probabilities[Figure.STROKE] + self.probabilities[Figure.PLUS]

    @property
    def left(self) -> float:
        return self.x - max(self.width, LEAST_WIDTH * self.height) / 2

    @property
    def right(self) -> float:
        return 2 * self.x - self.left


@dataclass(frozen=True, eq=False)
class Word:
    """Figures that may be one turn's score, roll or label. `cost` is for their ink and their spacing."""

    figures: tuple[FoundFigure, ...]
    cost: float
    # Those, and any separator between them.
    taken: frozenset[FoundFigure]
    # How far apart a roll's dice are. One player writes them all alike.
    spread: float = 0.0

    @cached_property
    def edges(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        left, right = (
            min(figure.left for figure in self.figures),
            max(figure.right for figure in self.figures),
        )
        top = min(figure.y - figure.height / 2 for figure in self.figures)
        return left, top, right, max(figure.y + figure.height / 2 for figure in self.figures)

    @property
    def height(self) -> float:
        return max(figure.height for figure in self.figures)

    @cached_property
    def text(self) -> str:
        """Each figure as it is likeliest, with a space for one that is likelier not there."""
        return "".join(
            "0123456789 ?0+="[int(np.argmax(figure.probabilities))] for figure in self.figures
        )

    def probability_of(self, number: int) -> float:
        """As a label. A letter before it, or a bracket after it, may have been taken for one figure more."""
        digits = [int(digit) for digit in str(number)]
        spare = len(self.figures) - len(digits)
        starts = range(spare + 1) if spare <= 1 else ()
        places = (zip(self.figures[start:], digits, strict=False) for start in starts)
        return 0.5**spare * max(
            (prod(one.probabilities[digit] for one, digit in pairs) for pairs in places), default=0
        )


def _gap(first: FoundFigure, second: FoundFigure) -> float:
    """Whichever is on the left."""
    return (
        2
        * max(second.left - first.right, first.left - second.right)
        / (first.height + second.height)
    )


def _softly_above(excess: float) -> float:
    return log1p(exp(min(GAP_SLOPE * excess, 50)))


class Lines:
    """Each figure's neighbour to the right and below."""

    def __init__(self, figures: Sequence[FoundFigure]) -> None:
        self.figures = figures
        x, y, _, heights = np.array([figure[:4] for figure in figures]).reshape(-1, 4).T
        height = (heights + heights[:, None]) / 2
        across, down = (x - x[:, None]) / height, (y - y[:, None]) / height
        alike = np.maximum(heights, heights[:, None]) < HEIGHT_RATIO * np.minimum(
            heights, heights[:, None]
        )
        in_line = (
            (across > 0)
            & (across < WIDEST_IN_A_LINE)
            & (abs(down) < np.minimum(0.55 + 0.1 * across, 1))
        )
        self.after = self._nearest(across + 4 * abs(down), alike & in_line)
        self.below = self._nearest(
            down + 2 * abs(across), alike & (down > 0.8) & (down < 3) & (abs(across) < 0.6)
        )
        self.before = {
            second: first
            for first, second in sorted(self.after.items(), key=lambda pair: pair[0].x)
        }

    def _nearest(self, distances: Array, allowed: Array) -> dict[FoundFigure, FoundFigure]:
        rows = np.flatnonzero(allowed.any(1)).tolist()
        nearest = np.where(allowed, distances, np.inf)[rows].argmin(1) if len(rows) else []
        return {
            self.figures[row]: self.figures[other] for row, other in zip(rows, nearest, strict=True)
        }

    def onward(self, figure: FoundFigure) -> Iterator[FoundFigure]:
        """The rest of its line."""
        while following := self.after.get(figure):
            yield following
            figure = following

    def close_by(self, word: Word) -> list[FoundFigure]:
        """The figures before and after it that could be part of it."""
        ends = ((word.figures[0], self.before), (word.figures[-1], self.after))
        return [
            next_to[end]
            for end, next_to in ends
            if end in next_to and _gap(end, next_to[end]) < WIDEST_BY_A_SIGN
        ]

    def _gaps_outside(self, first: FoundFigure, last: FoundFigure) -> list[tuple[float, float]]:
        """On each side of some figures: the gap to the next digit, and the probability that it is one."""
        gaps = []
        for end, next_to in ((first, self.before), (last, self.after)):
            if not (neighbour := next_to.get(end)):
                continue
            gap, beyond = _gap(end, neighbour), next_to.get(neighbour)
            if (
                neighbour.joins > 0.5
                and beyond
                and max(gap, _gap(neighbour, beyond)) < WIDEST_BY_A_SIGN
            ):
                gaps.append((ACROSS_A_SIGN, beyond.digit))
            else:
                gaps.append((gap, neighbour.digit))
        return gaps

    def _cut_cost(self, first: FoundFigure, last: FoundFigure) -> float:
        """For there being a digit close by, which is left out."""
        return sum(
            digit * min(_softly_above(NARROWEST_BETWEEN - gap), 3)
            for gap, digit in self._gaps_outside(first, last)
        )

    def numbers(self) -> list[Word]:
        """Up to three digits, a stroke for nothing, or a sum."""
        words = []
        for first in self.figures:
            figures, spacing = [first], 0.0
            for following in (*self.onward(first), None):
                cost = _as_a_number(figures) + spacing + self._cut_cost(first, figures[-1])
                words.append(Word(tuple(figures), cost, frozenset(figures)))
                if (
                    following is None
                    or len(figures) == MAX_FIGURES_IN_A_SUM
                    or spacing > MAX_WORD_COST
                ):
                    break
                widest = (
                    WIDEST_BY_A_SIGN
                    if max(following.joins, figures[-1].joins) > 0.5
                    else WIDEST_WITHIN
                )
                spacing += _softly_above(_gap(figures[-1], following) - widest)
                figures.append(following)
        return [word for word in words if word.cost < MAX_WORD_COST]

    def rolls(self) -> list[Word]:
        """Two dice side by side, with or without a sign between them."""
        words = []
        for first in self.figures:
            between: list[FoundFigure] = []
            for second in self.onward(first):
                if _gap(first, second) > WIDEST_IN_A_ROLL + len(between) or len(between) > 2:
                    break
                # A slash may be taken for a 1.
                skipped = sum(
                    -log(min(1, 1.01 - sign.digit + 0.3 * sign.probabilities[1]))
                    for sign in between
                )
                is_joined = any(sign.probabilities[Figure.BLANK] < 0.5 for sign in between)
                inside = ACROSS_A_SIGN if is_joined else _gap(first, second)
                crowding = (
                    digit * _crowding(inside, gap)
                    for gap, digit in self._gaps_outside(first, second)
                )
                cost = (
                    _as_a_die(first)
                    + _as_a_die(second)
                    + skipped
                    + sum(crowding)
                    + 0.2 * max(0, inside)
                )
                spread = 2 * (second.x - first.x) / (first.height + second.height)
                words.append(
                    Word((first, second), cost, frozenset([first, second, *between]), spread)
                )
                between.append(second)
        return [word for word in words if word.cost < MAX_WORD_COST]

    def stacked_rolls(self) -> list[Word]:
        """One die above the other."""
        words = []
        for upper, lower in self.below.items():
            cost = sum(_as_a_die(die) + self._cut_cost(die, die) for die in (upper, lower))
            words.append(Word((upper, lower), cost, frozenset([upper, lower])))
        return [word for word in words if word.cost < MAX_WORD_COST]


def _crowding(inside: float, outside: float) -> float:
    """The cost of a die being closer to another digit than to its own partner. Wide gaps say little."""
    return min(4 * max(0, inside - outside + 0.1), 3 if outside < WIDEST_WITHIN else 0.4)


def _as_a_die(figure: FoundFigure) -> float:
    """The drawings can settle one that is misread, so a figure that is plainly there never costs much."""
    face = (
        sum(figure.probabilities[face] for face in FACES)
        + 0.05 * figure.probabilities[Figure.STROKE]
    )
    return -log(face + 0.02 * figure.digit + TINY)


def _as_a_number(figures: Sequence[FoundFigure]) -> float:
    """Digits in a row, or with signs of a sum between them. Few scores have three digits."""
    if len(figures) == 1:
        return -log(figures[0].digit + 0.5 * figures[0].probabilities[Figure.STROKE] + TINY)
    cost, digits = 0.0, 0
    for place, figure in enumerate(figures):
        sign = figure.probabilities[Figure.PLUS] + figure.probabilities[Figure.EQUALS] * (place > 2)
        if sign > 0.5 and digits and place < len(figures) - 1:
            cost, digits = cost - log(sign) + SUM_COST, 0
        else:
            digits += 1
            doubtful = (
                figure.probabilities[Figure.BLANK] + 0.05 * figure.probabilities[Figure.STROKE]
            )
            cost += -log(figure.digit + doubtful + TINY) + 2 * max(0, digits - 2) ** 2
    return cost - log(1 - prod(figure.probabilities[Figure.BLANK] for figure in figures) + TINY)
