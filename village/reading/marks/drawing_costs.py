"""Measures how well each drawing fits each meaning, given what the sheet's other drawings mean.

A *meaning* is one of the four projects, or an empty cell. A *labelling* is an array that gives each
cell an index into `MEANINGS`, or `UNLABELLED`. A meaning's *group* is all the drawings with that
label. A cell's *fit* to a meaning is a log-likelihood. It is high if the cell looks like the
meaning's group, or if the cell has the shape that players usually draw for the meaning.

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
        # The probability that each cell is blank. We never round this to yes or no, because the
        # search decides which cells are blank with the help of the rules.
        self.blank = probabilities[:, Shape.BLANK].copy()
        probabilities[:, Shape.BLANK] = 0
        # The probability that each cell is not blank.
        self.marked = probabilities.sum(1)
        # (cells, shapes): the probability of each shape, supposing that the cell has a mark.
        self.shapes = probabilities / (self.marked[:, None] + TINY)
        # A cell can be compared only if it has an embedding. A cell that the photo hides has none,
        # and neither has any cell of a scan that was saved without embeddings.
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
        for a meaning as often as players use that shape for the meaning. For example, a cross
        counts mostly for a square. A scribble counts a little for every meaning.
        """
        usage_of_other_shapes = usual_shapes()[:, OTHER_SHAPES].T
        from_other_shapes = self.shapes[:, OTHER_SHAPES] @ usage_of_other_shapes
        from_scribble = self.shapes[:, [Shape.UNKNOWN]] * self.costs.scribble
        likelihoods: Array = from_other_shapes + from_scribble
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
        # Two equal colours agree by 1, and two very different colours agree by 0.
        agreement = np.exp(-squared_distances / (2 * costs.colour_spread**2))
        # How well each drawing agrees with a drawing that is picked at random from the sheet. To
        # share a rare colour says more than to share a common colour.
        weights = self.weights * has_colour
        by_chance = (agreement @ weights + TINY) / (weights.sum() + TINY)
        pair_by_chance = np.sqrt(np.outer(by_chance, by_chance))
        beyond_chance = agreement / pair_by_chance
        # The player may have picked up the wrong pen, so the odds never fall to 0.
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
        log_odds_of_other_pen = np.maximum(-self._same_pen, 0)
        # Dividing by `SHARPNESS` turns log-odds into a distance.
        colour_distances = log_odds_of_other_pen / SHARPNESS
        return np.asarray(self._shape_distances + colour_distances)

    def _is_colour_coded(self, labels: Array) -> bool:
        """Returns whether most pairs of drawings with the same label agree in colour."""
        members = self.members(labels)
        has_same_label = (members @ members.T) > 0.5
        # The upper triangle has each pair once, and does not pair a drawing with itself.
        pairs_with_same_label = np.triu(has_same_label, 1)
        agrees = self._same_pen[pairs_with_same_label] > self.costs.colour_coded
        return bool(2 * agrees.sum() > len(agrees))

    def features(self, labels: Array) -> Array:
        """Returns the input of the learnt function "drawings", as (cells, meanings, features).

        The features compare each cell with each meaning's group. The cell itself is always left out
        of the group. Unless a comment says otherwise, each array here is (cells, meanings).
        """
        log_feature = learnt_functions.log_feature
        members = self.members(labels)
        distances = self.distances(labels)
        group = nearness(distances, members)
        group_size = np.maximum(group.size, 1)

        # (cells, cells): the probability that two different cells have the same class of shape.
        has_same_shape = OTHER_CELLS * (self.shapes @ self.shapes.T)
        members_with_same_shape = has_same_shape @ members

        # How many of the group's drawings have the shape that the rulebook gives to their label.
        following_rulebook = OTHER_CELLS @ (members * self._by_rulebook)
        # (cells,): the share of all the other drawings that follow the rulebook in this way.
        other_drawings = np.maximum(group.size.sum(1), 1)
        sheet_follows_rulebook = following_rulebook.sum(1) / other_drawings
        # (cells, 1): the probability that the cell has any of the rulebook's four shapes.
        has_rulebook_shape = self.shapes[:, :EMPTY].sum(1, keepdims=True)

        by_name = {
            "shape by the rulebook": log_feature(self._by_rulebook),
            "share of the group with this shape": log_feature(members_with_same_shape / group_size),
            "mean distance to the group": group.mean,
            "log of that mean distance": log_feature(group.mean),
            "distance to the group's nearest drawing": group.nearest,
            "distance to the nearest drawing of any group": group.nearest.min(1, keepdims=True),
            "group is small": 1 / (1 + group.size),
            "spread of the group": _spreads(distances, members, group_size),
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
        # We shift each cell's values so that its best meaning gets 0. The comparison then says only
        # what a mark would mean. Whether the cell has a mark at all is left to `self.marked`.
        if_marked -= if_marked.max(1, keepdims=True)
        log_marked = np.log(self.marked + TINY)
        fit = if_marked + self.costs.bare_paper * log_marked[:, None]
        # A cell is empty either if it is blank, or if its mark means that the cell is unused.
        log_blank = np.log(self.blank + TINY)
        fit[:, EMPTY] = np.logaddexp(fit[:, EMPTY], log_blank)
        return np.asarray(fit)


def _spreads(distances: Array, members: Array, group_size: Array) -> Array:
    """Returns the mean distance between two drawings of each group, as (cells, meanings).

    Each row leaves its own cell out of the groups, and so does `group_size`.
    """
    # The sum of the distances from each cell to the other drawings of each group.
    to_members = (OTHER_CELLS * distances) @ members
    # The same sum, but only for the group that the cell itself is in.
    own_pairs = members * to_members
    # This total has every pair twice, once from each end. So a cell's own pairs come off twice.
    all_pairs = own_pairs.sum(0)
    other_pairs = all_pairs - 2 * own_pairs
    pair_count = np.maximum(group_size * (group_size - 1), 1)
    return np.asarray(other_pairs / pair_count)


def one_hot(labels: Array) -> Array:
    """Returns a (cells, meanings) mask that is true where the cell is labelled with the meaning."""
    return np.asarray(labels[:, None] == np.arange(len(MEANINGS)))
