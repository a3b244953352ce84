"""Measures how well each drawing fits each meaning, given what the sheet's other drawings mean.

A *meaning* is one of the four projects, or an empty cell. A *labelling* is an array that gives each
cell an index into `MEANINGS`, or `UNLABELLED`.

**Invariant: a cell's own label has no effect on that cell's fit.** Without this, a drawing that the
player made by mistake would vouch for whatever label we gave it, and we would miss the slip. The
only exception is a label that tips the decision on whether the sheet is colour-coded.
tests/reading/test_drawings.py checks the invariant.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from village.array_type import Array
from village.game.board import CELLS, PROJECTS
from village.reading import learnt_functions
from village.reading.costs import Costs
from village.reading.mark_classes import SHARPNESS, Shape
from village.reading.marks.field_costs import TINY
from village.reading.marks.likeness import distances_between, log_odds_alike, nearness
from village.reading.scan import Prediction

MEANINGS = (*PROJECTS, None)
# The label of an empty cell. It comes last, so the slice `[:EMPTY]` selects the four projects.
EMPTY = MEANINGS.index(None)
# The label of a cell that is not an example of any meaning.
UNLABELLED = -1
# The first four classes of `Shape` are the rulebook's shapes, in the order of the projects. These
# are the other shapes that a drawing can have.
OTHER_SHAPES = [Shape.CROSS, Shape.LINE, Shape.SIGN]
# A (cells, cells) mask that is 0 on its diagonal. It keeps a cell from being compared with itself.
OTHER_CELLS = 1 - np.eye(len(CELLS))
# Stands in for the colour of a drawing whose colour was not measured.
NO_COLOUR = (0.0, 0.0, 0.0)


def usual_shapes() -> Array:
    """Returns the share of players who draw each meaning in each shape, as (meanings, shapes)."""
    return learnt_functions.arrays("shapes")["shares"]


class Drawings:
    """The drawings of one sheet, compared with each other."""

    def __init__(self, drawings: Sequence[Prediction], costs: Costs) -> None:
        self.costs = costs
        probabilities = np.array([drawing.probabilities for drawing in drawings])
        # The probability that each cell is blank, and that each cell has a mark. We never round
        # these to yes or no, because the search settles that with the help of the rules.
        self.blank = probabilities[:, Shape.BLANK].copy()
        probabilities[:, Shape.BLANK] = 0
        self.marked = probabilities.sum(1)
        # (cells, shapes): the probability of each shape, supposing that the cell has a mark.
        self.shapes = probabilities / (self.marked[:, None] + TINY)
        # A cell can be compared only if it has an embedding. A cell that the photo hides has none,
        # and neither has a scan that was saved without embeddings.
        self.comparable = np.array([drawing.embedding is not None for drawing in drawings])
        # How much each cell counts as an example of how this player draws, from 0 to 1.
        self.weights = self.marked * self.comparable
        self._shape_distances = distances_between(drawings)
        self._same_pen = self._log_odds_of_same_pen(drawings)
        # (cells, cells): the log-odds that two drawings are the same sign, by shape and by colour.
        self.alike = log_odds_alike(self._shape_distances) + self._same_pen
        self._by_rulebook = self._likelihoods_by_rulebook()

    def _likelihoods_by_rulebook(self) -> Array:
        """Returns the likelihood of each cell's shape under each meaning, as (cells, meanings).

        This supposes that the rulebook's shapes mean what the rulebook says. Any other shape counts
        for a meaning as often as players use that shape for the meaning.
        """
        other_shapes = self.shapes[:, OTHER_SHAPES]
        usual_meanings = usual_shapes()[:, OTHER_SHAPES].T
        scribbles = self.shapes[:, [Shape.UNKNOWN]]
        likelihoods: Array = other_shapes @ usual_meanings + scribbles * self.costs.scribble
        likelihoods[:, :EMPTY] += self.shapes[:, :EMPTY]
        return likelihoods

    def _log_odds_of_same_pen(self, drawings: Sequence[Prediction]) -> Array:
        """Returns how much more two drawings agree in colour than by chance, as (cells, cells).

        On a sheet that is drawn with one pen, all the colours agree, so the log-odds are near 0.
        """
        costs = self.costs
        colours = np.array([drawing.colour or NO_COLOUR for drawing in drawings])
        has_colour = self.comparable & colours.any(1)
        squared_distances = np.square(colours[:, None] - colours).sum(2)
        agreement = np.exp(-squared_distances / (2 * costs.colour_spread**2))
        weights = self.weights * has_colour
        by_chance = (agreement @ weights + TINY) / (weights.sum() + TINY)
        beyond_chance = agreement / np.sqrt(np.outer(by_chance, by_chance))
        odds = beyond_chance * (1 - costs.wrong_pen) + costs.wrong_pen
        both_have_colour = np.outer(has_colour, has_colour)
        return np.asarray(np.log(odds) * both_have_colour)

    def conventional(self) -> Array:
        """Returns the labelling for a player who draws the rulebook's shapes.

        A scribble, or a sign of the player's own, is left unlabelled.
        """
        labels = self._by_rulebook.argmax(1)
        likeliest_shapes = self.shapes.argmax(1)
        is_unusual = np.isin(likeliest_shapes, (Shape.SIGN, Shape.UNKNOWN))
        labels[is_unusual] = UNLABELLED
        return np.where(self.marked > self.blank, labels, EMPTY)

    def members(self, labels: Array) -> Array:
        """Returns how much each cell is an example of each meaning, as (cells, meanings)."""
        return np.asarray(one_hot(labels) * self.weights[:, None])

    def distances(self, labels: Array) -> Array:
        """Returns the distance between every two drawings, as (cells, cells).

        If the labelling shows that the player uses a colour for each project, a difference in
        colour adds to the distance.
        """
        if not self._is_colour_coded(labels):
            return self._shape_distances
        colour_distances = np.maximum(-self._same_pen, 0) / SHARPNESS
        return np.asarray(self._shape_distances + colour_distances)

    def _is_colour_coded(self, labels: Array) -> bool:
        """Returns whether most pairs of drawings with the same label agree in colour."""
        members = self.members(labels)
        pairs_with_same_label = np.triu(members @ members.T > 0.5, 1)
        agrees = self._same_pen[pairs_with_same_label] > self.costs.colour_coded
        return bool(2 * agrees.sum() > len(agrees))

    def features(self, labels: Array) -> Array:
        """Returns the input of the learnt function, as (cells, meanings, features).

        The features compare a cell with a *group*: all the other drawings that have one meaning.
        """
        log_feature = learnt_functions.log_feature
        members = self.members(labels)
        distances = self.distances(labels)
        group = nearness(distances, members)
        group_size = np.maximum(group.size, 1)
        same_shape = OTHER_CELLS * (self.shapes @ self.shapes.T) @ members

        # The spread is the mean distance between a group's members. To leave the cell itself out,
        # we add up all the ordered pairs, and subtract the cell's own pairs in both orders.
        to_members = OTHER_CELLS * distances @ members
        weighted_distances = members * to_members
        pair_distances = weighted_distances.sum(0) - 2 * weighted_distances
        pair_count = np.maximum(group_size * (group_size - 1), 1)

        # How many of the other drawings have the shape that the rulebook gives to their label.
        following_rulebook = OTHER_CELLS @ (members * self._by_rulebook)
        other_drawings = np.maximum(group.size.sum(1), 1)
        sheet_follows_rulebook = following_rulebook.sum(1) / other_drawings
        has_rulebook_shape = self.shapes[:, :EMPTY].sum(1, keepdims=True)

        by_name = {
            "shape by the rulebook": log_feature(self._by_rulebook),
            "shape like the group's": log_feature(same_shape / group_size),
            "mean distance": group.mean,
            "log of mean distance": log_feature(group.mean),
            "nearest": group.nearest,
            "nearest in any group": group.nearest.min(1, keepdims=True),
            "group is small": 1 / (1 + group.size),
            "spread of the group": pair_distances / pair_count,
            "group follows the rulebook": following_rulebook / group_size,
            "sheet follows the rulebook": sheet_follows_rulebook[:, None],
            "shape is not in the rulebook": 1 - has_rulebook_shape,
            "meaning is empty": np.arange(len(MEANINGS)) == EMPTY,
        }
        return learnt_functions.stacked(by_name)

    def fit(self, labels: Array) -> Array:
        """Returns the log-likelihood of each cell's ink under each meaning, as (cells, meanings).

        Each row is right only up to a constant, so compare values only within one cell.
        """
        by_comparison = learnt_functions.predict("drawings", self.features(labels))
        by_shape_alone = np.log(self._by_rulebook + TINY)
        if_marked = np.where(self.comparable[:, None], by_comparison, by_shape_alone)
        # The best meaning gets 0. So the question of what a mark would mean has no effect on the
        # question of whether there is a mark.
        if_marked -= if_marked.max(1, keepdims=True)
        log_marked = np.log(self.marked + TINY)
        fit = if_marked + self.costs.bare_paper * log_marked[:, None]
        # A cell is empty either if it is blank, or if its mark means that the cell is unused.
        log_blank = np.log(self.blank + TINY)
        fit[:, EMPTY] = np.logaddexp(fit[:, EMPTY], log_blank)
        return np.asarray(fit)


def one_hot(labels: Array) -> Array:
    """Returns a (cells, meanings) mask that is true where the cell is labelled with the meaning."""
    return np.asarray(labels[:, None] == np.arange(len(MEANINGS)))
