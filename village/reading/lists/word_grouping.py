"""Figures found in free writing, and the ways in which neighbours may form a number or a roll.

Nothing is decided here. The figures "1 2" give the words "1", "2" and "12", each with a cost for
its ink and its spacing, and the search for lists chooses among them.
"""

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

# Two digits of one number are seldom further apart than this.
MAX_GAP_IN_A_NUMBER_HEIGHTS = 0.6
# Two different numbers are seldom closer together than this.
MIN_GAP_BETWEEN_NUMBERS_HEIGHTS = 0.32
# A sign such as "-", "/" or "+" joins two digits only if it is this close to each of them.
MAX_SIGN_GAP_HEIGHTS = 1.0
# Two digits that are joined by a sign are scored as if they stood this far apart.
JOINED_BY_SIGN_GAP_HEIGHTS = 0.2
# A gap that is too wide or too narrow costs this much for each height by which it is off.
GAP_NATS_PER_HEIGHT = 10
# The two dice of a roll are at most this far apart, and one height more for each figure between.
MAX_GAP_IN_A_ROLL_HEIGHTS = 2.6
# No more figures than this may stand between the two dice of a roll.
MAX_FIGURES_BETWEEN_DICE = 2
# The middles of two neighbours in a line are at most this far apart.
MAX_STEP_IN_A_LINE_HEIGHTS = 9
# The next figure in a line may be this far up or down, even if the line does not slope.
LINE_DRIFT_HEIGHTS = 0.55
# A line may slope by this much, so a figure that is further along may be further up or down.
MAX_LINE_SLOPE = 0.1
# However far along the next figure in a line is, it is less than this far up or down.
MAX_LINE_DRIFT_HEIGHTS = 1
# The middle of a die that is written under another die is more than this far down.
MIN_STACKED_STEP_HEIGHTS = 0.8
# The middle of a die that is written under another die is less than this far down.
MAX_STACKED_STEP_HEIGHTS = 3
# A die that is written under another die is less than this far to one side.
MAX_STACKED_OFFSET_HEIGHTS = 0.6
# The gap between two dice costs this much for each height, so that closer pairs are preferred.
ROLL_GAP_NATS_PER_HEIGHT = 0.2
# A die should be closer to its partner than to any other digit, by at least this much.
CROWDING_MARGIN_HEIGHTS = 0.1
# A die costs this much for each height by which another digit is too close.
CROWDING_NATS_PER_HEIGHT = 4
# That cost is capped at this if the other digit is too far from the die to form a number with it.
# Both gaps are then wide, and it means little that one of them is the wider.
MAX_WIDE_CROWDING_NATS = 0.4
# The figures of one line differ in height by less than this factor. The small labels in printed
# boxes differ more from the handwriting beside them.
MAX_HEIGHT_RATIO = 1.75
# A narrow figure, such as a 1, still takes up this much of its line.
MIN_WIDTH_HEIGHTS = 0.45
# A score may be written as a sum, such as "3+2+4=9". Longer rows of figures are not tried.
MAX_FIGURES_IN_A_SUM = 8
# Each sign in a sum costs this much, because "3+4" is more often a roll than a score.
SUM_SIGN_NATS = 1.0
# It costs at most this much to end a word although another digit stands right beside it, as when
# the "1" of "12" is taken for a word of its own.
MAX_CUT_NATS = 3
# A word that costs more than this is not worth trying.
MAX_WORD_NATS = 6

# The network that reads the figures may take one figure for another. So a share of the probability
# that it gives to one figure also counts for a figure that would fit the word better.

# A 1 between two dice may be a slash. This share of its probability of being a 1 counts as a slash.
ONE_AS_SLASH_SHARE = 0.3
# A stroke in a roll, or in a number of several figures, may be a 1.
STROKE_AS_DIGIT_SHARE = 0.05
# Any digit in a roll, even a 7, may be a die that was misread.
DIGIT_AS_DIE_SHARE = 0.02
# A stroke that stands alone may be a score of nothing.
STROKE_AS_SCORE_SHARE = 0.5

# The character that stands for each digit and then for each `Figure`. A stroke counts as a 0.
_CHARACTERS = "0123456789 ?0+="


class FoundFigure(NamedTuple):
    """One figure that was found on a page: a digit, a sign, or perhaps nothing at all."""

    # The middle of the figure.
    x: float
    y: float
    width: float
    height: float
    # The probability of each digit and of each `Figure`. `Figure.BLANK` means that there is none.
    probabilities: tuple[float, ...]
    embedding: tuple[float, ...] | None = None

    @property
    def prediction(self) -> Prediction:
        return Prediction(self.probabilities, self.embedding)

    @property
    def digit(self) -> float:
        """The probability that this figure is a digit."""
        return sum(self.probabilities[: len(DIGITS)])

    @property
    def is_joining_sign(self) -> bool:
        """Whether this figure is probably a stroke or a plus, which may join two digits."""
        return self.probabilities[Figure.STROKE] + self.probabilities[Figure.PLUS] > 0.5

    @property
    def left(self) -> float:
        width = max(self.width, MIN_WIDTH_HEIGHTS * self.height)
        return self.x - width / 2

    @property
    def right(self) -> float:
        return 2 * self.x - self.left


@dataclass(frozen=True, eq=False)
class Word:
    """Figures that may together be one turn's score, roll or label."""

    figures: tuple[FoundFigure, ...]
    # The cost of the figures' ink and of their spacing.
    cost: float
    # All the figures that the word uses up: `figures`, and any sign between the dice of a roll.
    taken: frozenset[FoundFigure]
    # How far apart the middles of a roll's dice are, in heights. A player spaces all rolls alike.
    dice_spacing: float = 0.0

    @cached_property
    def edges(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of the word."""
        left = min(figure.left for figure in self.figures)
        top = min(figure.y - figure.height / 2 for figure in self.figures)
        right = max(figure.right for figure in self.figures)
        bottom = max(figure.y + figure.height / 2 for figure in self.figures)
        return left, top, right, bottom

    @property
    def height(self) -> float:
        return max(figure.height for figure in self.figures)

    @cached_property
    def text(self) -> str:
        """The likeliest character for each figure. A figure that is likely not there is a space."""
        classes = [int(np.argmax(figure.probabilities)) for figure in self.figures]
        return "".join(_CHARACTERS[likeliest] for likeliest in classes)

    @cached_property
    def value(self) -> int:
        """The number that the text gives. Both "3+4" and "3+4=7" give 7."""
        text = self.text.replace(" ", "")
        _, _, after_equals = text.rpartition("=")
        return sum(int(term) for term in after_equals.split("+") if term.isdigit())

    def probability_as_label(self, number: int) -> float:
        """Return the probability that this word is a label for the turn with this number.

        The word may have one figure too many, at half the probability, because a letter before the
        number or a bracket after the number may have been taken for a figure.
        """
        digits = [int(digit) for digit in str(number)]
        spare_figures = len(self.figures) - len(digits)
        if spare_figures not in (0, 1):
            return 0.0
        probabilities = []
        for start in range(spare_figures + 1):
            pairs = zip(self.figures[start:], digits, strict=False)
            probabilities.append(prod(figure.probabilities[digit] for figure, digit in pairs))
        return 0.5**spare_figures * max(probabilities)


class _Outsider(NamedTuple):
    """The figure that stands next to a word, and is not part of the word."""

    gap_heights: float
    digit_probability: float


class Lines:
    """The figures of a page, linked into lines, and the words that those figures may form.

    `after` maps a figure to the next figure in its line, `before` to the previous one, and `below`
    to the figure under it. A figure that has no such neighbour is not a key.
    """

    def __init__(self, figures: Sequence[FoundFigure]) -> None:
        self.figures = figures
        boxes = np.array([figure[:4] for figure in figures]).reshape(-1, 4)
        x, y, _, heights = boxes.T

        # Each of these arrays has one entry for each pair of figures. For example, `across[i, j]`
        # is how far figure j is to the right of figure i, in heights.
        mean_height = (heights + heights[:, None]) / 2
        across = (x - x[:, None]) / mean_height
        down = (y - y[:, None]) / mean_height
        taller = np.maximum(heights, heights[:, None])
        shorter = np.minimum(heights, heights[:, None])
        is_alike = taller < MAX_HEIGHT_RATIO * shorter

        drift = LINE_DRIFT_HEIGHTS + MAX_LINE_SLOPE * across
        max_drift = np.minimum(drift, MAX_LINE_DRIFT_HEIGHTS)
        is_to_the_right = (across > 0) & (across < MAX_STEP_IN_A_LINE_HEIGHTS)
        is_in_line = is_to_the_right & (abs(down) < max_drift)
        is_lower = (down > MIN_STACKED_STEP_HEIGHTS) & (down < MAX_STACKED_STEP_HEIGHTS)
        is_under = is_lower & (abs(across) < MAX_STACKED_OFFSET_HEIGHTS)

        # A figure that is out of line counts as further away, so that one in line is preferred.
        self.after = self._nearest(across + 4 * abs(down), is_alike & is_in_line)
        self.below = self._nearest(down + 2 * abs(across), is_alike & is_under)
        # Several figures may have the same figure after them. `before` leads back to the rightmost.
        left_to_right = sorted(self.after, key=lambda figure: figure.x)
        self.before = {self.after[figure]: figure for figure in left_to_right}

    def _nearest(self, distances: Array, is_allowed: Array) -> dict[FoundFigure, FoundFigure]:
        """Return the nearest allowed neighbour of each figure that has one."""
        rows = np.flatnonzero(is_allowed.any(1)).tolist()
        if not rows:
            return {}
        allowed_distances = np.where(is_allowed, distances, np.inf)
        nearest = allowed_distances[rows].argmin(1)
        return {
            self.figures[row]: self.figures[column]
            for row, column in zip(rows, nearest, strict=True)
        }

    def onward(self, figure: FoundFigure) -> Iterator[FoundFigure]:
        """Yield the figures that follow this figure in its line, from left to right."""
        while following := self.after.get(figure):
            yield following
            figure = following

    def close_by(self, word: Word) -> list[FoundFigure]:
        """Return the figures before and after a word that are close enough to be part of it."""
        close_figures = []
        for end, neighbours in ((word.figures[0], self.before), (word.figures[-1], self.after)):
            neighbour = neighbours.get(end)
            if neighbour and _gap(end, neighbour) < MAX_SIGN_GAP_HEIGHTS:
                close_figures.append(neighbour)
        return close_figures

    def _outsiders(self, first: FoundFigure, last: FoundFigure) -> list[_Outsider]:
        """Return what stands to the left of `first` and to the right of `last`, if anything does.

        If a sign joins the word to a further figure, that further figure is the outsider.
        """
        outsiders = []
        for end, neighbours in ((first, self.before), (last, self.after)):
            neighbour = neighbours.get(end)
            if not neighbour:
                continue
            gap = _gap(end, neighbour)
            beyond = neighbours.get(neighbour)
            if beyond and _joins(neighbour, end, beyond):
                outsiders.append(_Outsider(JOINED_BY_SIGN_GAP_HEIGHTS, beyond.digit))
            else:
                outsiders.append(_Outsider(gap, neighbour.digit))
        return outsiders

    def _cut_cost(self, first: FoundFigure, last: FoundFigure) -> float:
        """Return the cost of ending a word at these figures although a digit stands close by."""
        return sum(
            digit_probability * min(_gap_cost(MIN_GAP_BETWEEN_NUMBERS_HEIGHTS - gap), MAX_CUT_NATS)
            for gap, digit_probability in self._outsiders(first, last)
        )

    def numbers(self) -> list[Word]:
        """Return every word that may be a number: a few digits, a stroke for nothing, or a sum."""
        words = []
        for first in self.figures:
            for word in self._numbers_from(first):
                if word.cost < MAX_WORD_NATS:
                    words.append(word)
        return words

    def _numbers_from(self, first: FoundFigure) -> Iterator[Word]:
        """Yield the words that start with this figure, each one figure longer than the last."""
        figures = [first]
        spacing_cost = 0.0
        while True:
            last = figures[-1]
            cost = _cost_as_a_number(figures) + spacing_cost + self._cut_cost(first, last)
            yield Word(tuple(figures), cost, frozenset(figures))

            following = self.after.get(last)
            if following is None or len(figures) == MAX_FIGURES_IN_A_SUM:
                return
            if spacing_cost > MAX_WORD_NATS:
                return
            if last.is_joining_sign or following.is_joining_sign:
                max_gap = MAX_SIGN_GAP_HEIGHTS
            else:
                max_gap = MAX_GAP_IN_A_NUMBER_HEIGHTS
            spacing_cost += _gap_cost(_gap(last, following) - max_gap)
            figures.append(following)

    def rolls(self) -> list[Word]:
        """Return every word that may be two dice side by side, with or without a sign between."""
        words = []
        for first in self.figures:
            between: list[FoundFigure] = []
            for second in self.onward(first):
                is_too_far = _gap(first, second) > MAX_GAP_IN_A_ROLL_HEIGHTS + len(between)
                if is_too_far or len(between) > MAX_FIGURES_BETWEEN_DICE:
                    break
                words.append(self._roll(first, between, second))
                between.append(second)
        return [word for word in words if word.cost < MAX_WORD_NATS]

    def _roll(self, first: FoundFigure, between: list[FoundFigure], second: FoundFigure) -> Word:
        is_joined = any(sign.probabilities[Figure.BLANK] < 0.5 for sign in between)
        inner_gap = JOINED_BY_SIGN_GAP_HEIGHTS if is_joined else _gap(first, second)

        dice_cost = _cost_as_a_die(first) + _cost_as_a_die(second)
        signs_cost = sum(_cost_as_a_separator(sign) for sign in between)
        crowding_cost = sum(
            digit_probability * _crowding_cost(inner_gap, outer_gap)
            for outer_gap, digit_probability in self._outsiders(first, second)
        )
        width_cost = ROLL_GAP_NATS_PER_HEIGHT * max(0, inner_gap)
        return Word(
            figures=(first, second),
            cost=dice_cost + signs_cost + crowding_cost + width_cost,
            taken=frozenset([first, second, *between]),
            dice_spacing=2 * (second.x - first.x) / (first.height + second.height),
        )

    def stacked_rolls(self) -> list[Word]:
        """Return every word that may be one die written above the other die."""
        words = []
        for upper, lower in self.below.items():
            dice = (upper, lower)
            cost = sum(_cost_as_a_die(die) + self._cut_cost(die, die) for die in dice)
            if cost < MAX_WORD_NATS:
                words.append(Word(dice, cost, frozenset(dice)))
        return words


def _gap(first: FoundFigure, second: FoundFigure) -> float:
    """Return the space between two figures, in heights. Either figure may be on the left."""
    space = max(second.left - first.right, first.left - second.right)
    return 2 * space / (first.height + second.height)


def _joins(sign: FoundFigure, first: FoundFigure, second: FoundFigure) -> bool:
    """Return whether `sign` is a sign that joins the figures on either side of it."""
    if not sign.is_joining_sign:
        return False
    return max(_gap(first, sign), _gap(sign, second)) < MAX_SIGN_GAP_HEIGHTS


def _gap_cost(excess_heights: float) -> float:
    """Return the cost of a gap that is this far on the wrong side of its limit.

    This is the softplus function: the cost is nearly 0 well within the limit, and rises steadily
    beyond the limit. The exponent is capped so that it cannot overflow.
    """
    exponent = min(GAP_NATS_PER_HEIGHT * excess_heights, 50)
    return log1p(exp(exponent))


def _crowding_cost(inner_gap: float, outer_gap: float) -> float:
    """Return the cost of a die's being closer to some other digit than to its own partner."""
    too_close_by = max(0, inner_gap - outer_gap + CROWDING_MARGIN_HEIGHTS)
    cost = CROWDING_NATS_PER_HEIGHT * too_close_by
    if outer_gap < MAX_GAP_IN_A_NUMBER_HEIGHTS:
        return min(cost, MAX_CUT_NATS)
    return min(cost, MAX_WIDE_CROWDING_NATS)


def _cost_as_a_separator(figure: FoundFigure) -> float:
    """Return the cost of taking a figure between two dice for a sign, or for nothing."""
    # The extra 0.01 keeps the cost finite for a figure that is surely a digit.
    not_a_digit = 1.01 - figure.digit
    slash_that_looks_like_1 = ONE_AS_SLASH_SHARE * figure.probabilities[1]
    return -log(min(1, not_a_digit + slash_that_looks_like_1))


def _cost_as_a_die(figure: FoundFigure) -> float:
    """Return the cost of taking a figure for a die.

    Even a digit that no die shows, such as a 7, is cheap enough to stay in a roll. It may be a die
    that was misread, and the village's drawings can later show what was rolled.
    """
    is_a_face = sum(figure.probabilities[face] for face in FACES)
    stroke_that_is_a_1 = STROKE_AS_DIGIT_SHARE * figure.probabilities[Figure.STROKE]
    misread_digit = DIGIT_AS_DIE_SHARE * figure.digit
    return -log(is_a_face + stroke_that_is_a_1 + misread_digit + TINY)


def _cost_as_a_number(figures: Sequence[FoundFigure]) -> float:
    """Return the cost of taking figures for digits in a row, or for a sum such as "3+4=7"."""
    if len(figures) == 1:
        figure = figures[0]
        stroke_for_nothing = STROKE_AS_SCORE_SHARE * figure.probabilities[Figure.STROKE]
        return -log(figure.digit + stroke_for_nothing + TINY)

    cost = 0.0
    digits_in_term = 0
    last_place = len(figures) - 1
    for place, figure in enumerate(figures):
        probabilities = figure.probabilities
        sign_probability = probabilities[Figure.PLUS]
        # An equals sign can only come after a sum, which takes at least three figures.
        if place > 2:
            sign_probability += probabilities[Figure.EQUALS]

        if sign_probability > 0.5 and digits_in_term and place < last_place:
            cost = cost - log(sign_probability) + SUM_SIGN_NATS
            digits_in_term = 0
        else:
            digits_in_term += 1
            stroke = STROKE_AS_DIGIT_SHARE * probabilities[Figure.STROKE]
            blank_or_stroke = probabilities[Figure.BLANK] + stroke
            ink_cost = -log(figure.digit + blank_or_stroke + TINY)
            # Few scores have three digits.
            length_cost = 2 * max(0, digits_in_term - 2) ** 2
            cost += ink_cost + length_cost

    # Any one of the figures may be blank, but not all of them.
    all_blank = prod(figure.probabilities[Figure.BLANK] for figure in figures)
    return cost - log(1 - all_blank + TINY)
