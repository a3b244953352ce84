"""A sheet has one hand: each figure is weighed by its likeness to the others that the player wrote."""

from __future__ import annotations

import numpy as np

from village.array_type import Array
from village.game.marks import Field, Mark
from village.reading import learnt_functions
from village.reading.mark_classes import DIGITS, FIGURE_VALUES, Figure
from village.reading.marks.field_costs import TINY, Numbers
from village.reading.marks.likeness import distances_between, nearness
from village.reading.scan import View

# What a written figure can be: the digits, and then a stroke for nothing scored.
WRITTEN = [*DIGITS, Figure.STROKE]
STROKE = WRITTEN.index(Figure.STROKE)
_COUNTS = (Field.SCORE, Field.SQUARES, Field.TOTAL)


class Figures:
    """The figures of one sheet that have an embedding, compared with each other."""

    def __init__(self, view: View) -> None:
        self._view = view
        # Each as its mark, and its place in that number from the left.
        self.places = [
            (mark, place)
            for mark, figures in view.figures.items()
            for place, figure in enumerate(figures)
            if figure.embedding
        ]
        figures = [view.figures[mark][place] for mark, place in self.places]
        self._distances = distances_between(figures) if figures else np.zeros((0, 0))
        self._is_turn = np.array([mark.field is Field.TURN for mark, _ in self.places], bool)
        self.alone = np.array(
            [_stands_alone(mark, place, view) for mark, place in self.places], bool
        )
        by_network = np.array([_with_strokes(view, *place) for place in self.places])
        by_network = by_network.reshape(len(figures), FIGURE_VALUES)[:, WRITTEN]
        # The probability that each is written at all, and (figures, WRITTEN) what it is if so.
        self._written = by_network.sum(1, keepdims=True)
        self._by_network = by_network / (self._written + TINY)

    def numbers(self, weight: float) -> Numbers:
        """All of the sheet's figures. Blanks and scribbles stay as likely as the network has them."""
        numbers = {
            mark: [_with_strokes(self._view, mark, place) for place in range(len(figures))]
            for mark, figures in self._view.figures.items()
        }
        if self.places:
            logits = weight * learnt_functions.predict("figures", self.features())
            likelihoods = np.exp(logits - logits.max(1, keepdims=True))
            likelihoods[~self.alone, STROKE] = 0
            probabilities = self._written * likelihoods / likelihoods.sum(1, keepdims=True)
            for (mark, place), row in zip(self.places, probabilities.tolist(), strict=True):
                numbers[mark][place][: len(DIGITS)], numbers[mark][place][Figure.STROKE] = (
                    row[:STROKE],
                    row[STROKE],
                )
        return numbers

    def features(self) -> Array:
        """(figures, WRITTEN, features), for the learnt function."""
        by_network, examples = self._by_network, self._by_network * self._written
        # A lone stroke must not vouch that the next one is a 1.
        examples[self.alone, 1] = 0
        others = 1 - np.eye(len(examples))
        near = nearness(self._distances, examples)
        # If the network often hesitates between this player's 5s and 6s, then a 5 may well be a 6.
        taken_alike = (others * (by_network @ by_network.T)) @ examples / np.maximum(near.size, 1)
        doubt = 1 - by_network.max(1)
        same_kind = self._is_turn[:, None] == self._is_turn
        one_or_stroke = self.alone[:, None] & np.isin(WRITTEN, (1, Figure.STROKE))
        by_name = {
            "by the network": learnt_functions.log_feature(by_network),
            "taken for the same as this class's others": learnt_functions.log_feature(taken_alike),
            "mean distance": near.mean,
            "nearest": near.nearest,
            "nearest of any class": nearness(self._distances, self._written).nearest,
            "class has few others": 1 / (1 + near.size),
            "doubt about this figure": learnt_functions.log_feature(doubt.clip(0))[:, None],
            "doubt about its kind": np.sqrt(same_kind @ doubt.clip(0) / same_kind.sum(1))[:, None],
            "is a turn number": self._is_turn[:, None],
            "class is the stroke": np.arange(len(WRITTEN)) == STROKE,
            "is a lone 1 or a stroke": one_or_stroke
            * by_network[:, [1, STROKE]].sum(1, keepdims=True),
            "player writes 0 as a digit": one_or_stroke
            * (others * self.alone * by_network[:, 0]).max(1)[:, None],
        }
        return learnt_functions.stacked(by_name)


def _stands_alone(mark: Mark, place: int, view: View) -> bool:
    """Whether it is all that a field of the player's count holds, so that it could be a stroke for nothing."""
    if mark.field not in _COUNTS:
        return False
    others = [figure for index, figure in enumerate(view.figures[mark]) if index != place]
    return all(figure.probabilities[Figure.BLANK] > 0.5 for figure in others)


def _with_strokes(view: View, mark: Mark, place: int) -> list[float]:
    """The network's probabilities for a figure. Where it does not stand alone, a stroke is a 1."""
    probabilities = list(view.figures[mark][place].probabilities)
    if not _stands_alone(mark, place, view):
        probabilities[1] += probabilities[Figure.STROKE]
        probabilities[Figure.STROKE] = 0.0
    return probabilities
