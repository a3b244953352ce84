"""Corrects the reading of each figure by comparing it with the player's other figures.

One person fills in a whole sheet, so the figures are evidence about each other. For example, a
slash that looks unlike this player's 1s probably means that nothing was scored.
"""

from __future__ import annotations

import numpy as np

from village.array_type import Array
from village.game.marks import Field, Mark
from village.reading import learnt_functions
from village.reading.mark_classes import DIGITS, FIGURE_VALUES, Figure
from village.reading.marks.field_costs import TINY, Numbers
from village.reading.marks.likeness import distances_between, nearness
from village.reading.scan import View

# The classes that the comparison chooses between: the digits, and a stroke for nothing scored.
WRITTEN = [*DIGITS, Figure.STROKE]
# The index of the stroke in `WRITTEN`.
STROKE = WRITTEN.index(Figure.STROKE)
# The fields in which the player counts points. A stroke can mean 0 only in these fields.
_POINTS_FIELDS = (Field.SCORE, Field.SQUARES, Field.TOTAL)


class Figures:
    """The figures of one sheet that have an embedding, compared with each other."""

    def __init__(self, view: View) -> None:
        self._view = view
        # Each figure's mark, and its place in that mark's number, counted from the left. The
        # arrays below have one row for each of these figures.
        self.places: list[tuple[Mark, int]] = []
        figures = []
        for mark, figures_of_mark in view.figures.items():
            for place, figure in enumerate(figures_of_mark):
                if figure.embedding:
                    self.places.append((mark, place))
                    figures.append(figure)
        self._distances = distances_between(figures) if figures else np.zeros((0, 0))
        is_turn = [mark.field is Field.TURN for mark, _ in self.places]
        self._is_turn = np.array(is_turn, dtype=bool)
        # Whether each figure is the only figure of a score, of the squares or of the total.
        self.alone = np.array(
            [_stands_alone(view, mark, place) for mark, place in self.places], bool
        )
        rows = [_network_probabilities(view, mark, place) for mark, place in self.places]
        probabilities = np.array(rows).reshape(len(figures), FIGURE_VALUES)[:, WRITTEN]
        # (figures, 1): the probability that each figure is a digit or a stroke at all.
        self._written = probabilities.sum(1, keepdims=True)
        # (figures, WRITTEN): the network's probability for each class, supposing that the figure is
        # a digit or a stroke.
        self._by_network = probabilities / (self._written + TINY)

    def numbers(self, weight: float) -> Numbers:
        """Returns the corrected probabilities of all the figures on the sheet.

        Only the digits and the stroke are corrected. A blank or a scribble stays as likely as the
        network says. `weight` multiplies the learnt function's log-likelihoods.
        """
        view = self._view
        numbers = {
            mark: [_network_probabilities(view, mark, place) for place in range(len(figures))]
            for mark, figures in view.figures.items()
        }
        if not self.places:
            return numbers
        logits = weight * learnt_functions.predict("figures", self.features())
        likelihoods = np.exp(logits - logits.max(1, keepdims=True))
        # Only a figure that stands alone can be a stroke for nothing scored.
        likelihoods[~self.alone, STROKE] = 0
        probabilities = self._written * likelihoods / likelihoods.sum(1, keepdims=True)
        for (mark, place), corrected in zip(self.places, probabilities.tolist(), strict=True):
            figure = numbers[mark][place]
            figure[: len(DIGITS)] = corrected[:STROKE]
            figure[Figure.STROKE] = corrected[STROKE]
        return numbers

    def features(self) -> Array:
        """Returns the input of the learnt function "figures", as (figures, WRITTEN, features)."""
        log_feature = learnt_functions.log_feature
        by_network = self._by_network
        # How much each figure counts as an example of each class.
        examples = by_network * self._written
        # A lone 1 may really be a stroke, so it must not be evidence that other strokes are 1s.
        examples[self.alone, 1] = 0
        other_figures = 1 - np.eye(len(examples))
        near = nearness(self._distances, examples)
        near_any_class = nearness(self._distances, self._written)

        # (figures, figures): the probability that the network gives two figures the same class.
        same_class = other_figures * (by_network @ by_network.T)
        # The mean of that probability over the other examples of each class. If the network often
        # hesitates between this player's 5s and 6s, a figure that looks like a 5 may well be a 6.
        same_class_as_examples = (same_class @ examples) / np.maximum(near.size, 1)

        # The probability that the network's first choice for each figure is wrong.
        doubt = (1 - by_network.max(1)).clip(0)
        # We also average that doubt over each of two kinds of figure: the turn numbers, and all the
        # other figures.
        same_kind = self._is_turn[:, None] == self._is_turn
        mean_doubt_of_kind = (same_kind @ doubt) / same_kind.sum(1)

        # The last two features help only to tell a lone 1 from a stroke. So they are 0 except for a
        # figure that stands alone, and except for those two classes.
        applies = self.alone[:, None] & np.isin(WRITTEN, (1, Figure.STROKE))
        is_one_or_stroke = by_network[:, [1, STROKE]].sum(1, keepdims=True)
        # A player who writes a lone digit 0 in another box probably does not use a stroke for 0.
        is_lone_zero = self.alone * by_network[:, 0]
        has_zero_elsewhere = (other_figures * is_lone_zero).max(1)

        by_name = {
            "probability by the network": log_feature(by_network),
            "network reads the class's examples alike": log_feature(same_class_as_examples),
            "mean distance to the class's examples": near.mean,
            "distance to the class's nearest example": near.nearest,
            "distance to the nearest figure of any class": near_any_class.nearest,
            "class has few examples": 1 / (1 + near.size),
            "doubt about this figure": log_feature(doubt)[:, None],
            "doubt about this kind of figure": np.sqrt(mean_doubt_of_kind)[:, None],
            "is a turn number": self._is_turn[:, None],
            "class is the stroke": np.arange(len(WRITTEN)) == STROKE,
            "is a lone 1 or a stroke": applies * is_one_or_stroke,
            "player writes 0 as a digit": applies * has_zero_elsewhere[:, None],
        }
        return learnt_functions.stacked(by_name)


def _stands_alone(view: View, mark: Mark, place: int) -> bool:
    """Returns whether the figure is alone in a field of points, where a stroke can mean 0."""
    if mark.field not in _POINTS_FIELDS:
        return False
    return all(
        figure.probabilities[Figure.BLANK] > 0.5
        for other_place, figure in enumerate(view.figures[mark])
        if other_place != place
    )


def _network_probabilities(view: View, mark: Mark, place: int) -> list[float]:
    """Returns the network's probabilities for a figure. A stroke that is not alone counts as 1."""
    probabilities = list(view.figures[mark][place].probabilities)
    if not _stands_alone(view, mark, place):
        probabilities[1] += probabilities[Figure.STROKE]
        probabilities[Figure.STROKE] = 0.0
    return probabilities
