"""How well each drawing fits each meaning, given what the sheet's other drawings mean.

A *labelling* gives each cell an index into `MEANINGS`, or `UNLABELLED`.

**Invariant: a cell's own label has no effect on its own fit,** unless it decides that the sheet is colour-coded. So a
slip still looks like what it is. tests/reading/test_drawings.py checks this.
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
EMPTY, UNLABELLED = MEANINGS.index(None), -1
# The first classes of `Shape` are the rulebook's, in the order of the projects. These are the other drawings.
OTHER_SHAPES = [Shape.CROSS, Shape.LINE, Shape.SIGN]
OTHER_CELLS = 1 - np.eye(len(CELLS))


def usual_shapes() -> Array:
    """(meanings, shapes): the share of players who give each meaning each shape."""
    return learnt_functions.arrays("shapes")["shares"]


class Drawings:
    """The drawings of one sheet, compared with each other."""

    def __init__(self, drawings: Sequence[Prediction], costs: Costs) -> None:
        self.costs = costs
        probabilities = np.array([drawing.probabilities for drawing in drawings])
        # The probability that each cell has a mark. Nothing here rounds it: that is for the search to settle.
        self.blank = probabilities[:, Shape.BLANK].copy()
        probabilities[:, Shape.BLANK] = 0
        self.marked = probabilities.sum(1)
        # (cells, shapes): the probability of each shape, if there is a mark.
        self.shapes = probabilities / (self.marked[:, None] + TINY)
        # Readings saved without embeddings, and cells that the photo hides, can teach nothing.
        self.comparable = np.array([drawing.embedding is not None for drawing in drawings])
        # How much each cell counts as an example of this player's drawing.
        self.weights = self.marked * self.comparable
        self._shape_distances = distances_between(drawings)
        self._same_colour = self._log_odds_of_one_pen(drawings)
        # (cells, cells): the log-odds that two drawings are one sign, by shape and colour.
        self.alike = log_odds_alike(self._shape_distances) + self._same_colour
        # (cells, meanings): the likelihood of each cell's shape, if the rulebook's shapes mean what it says.
        self._by_rulebook = self.shapes[:, OTHER_SHAPES] @ usual_shapes()[:, OTHER_SHAPES].T
        self._by_rulebook += self.shapes[:, [Shape.UNKNOWN]] * costs.scribble
        self._by_rulebook[:, :EMPTY] += self.shapes[:, :EMPTY]

    def _log_odds_of_one_pen(self, drawings: Sequence[Prediction]) -> Array:
        """(cells, cells). They are near 0 on a sheet in one pen, where any two drawings agree by chance."""
        colours = np.array([drawing.colour or (0.0, 0.0, 0.0) for drawing in drawings])
        known = self.comparable & colours.any(1)
        squared_distances = np.square(colours[:, None] - colours).sum(2)
        agreement = np.exp(-squared_distances / (2 * self.costs.colour_spread**2))
        weights = self.weights * known
        by_chance = (agreement @ weights + TINY) / (weights.sum() + TINY)
        beyond_chance = agreement / np.sqrt(np.outer(by_chance, by_chance))
        odds = beyond_chance * (1 - self.costs.wrong_pen) + self.costs.wrong_pen
        return np.asarray(np.log(odds) * np.outer(known, known))

    def conventional(self) -> Array:
        """The labelling of a player who draws as the rulebook does. A sign of their own stays unlabelled."""
        labels = self._by_rulebook.argmax(1)
        labels[np.isin(self.shapes.argmax(1), (Shape.SIGN, Shape.UNKNOWN))] = UNLABELLED
        return np.where(self.marked > self.blank, labels, EMPTY)

    def members(self, labels: Array) -> Array:
        """(cells, meanings): how much a drawing is an example of that meaning, from 0 to 1."""
        return np.asarray((labels[:, None] == np.arange(len(MEANINGS))) * self.weights[:, None])

    def distances(self, labels: Array) -> Array:
        """(cells, cells). If this labelling has a colour for each project, another colour adds to the distance."""
        members = self.members(labels)
        together = np.triu(members @ members.T > 0.5, 1)
        agreeing = self._same_colour[together] > self.costs.colour_coded
        if 2 * agreeing.sum() > len(agreeing):
            return np.asarray(self._shape_distances + np.maximum(-self._same_colour, 0) / SHARPNESS)
        return self._shape_distances

    def features(self, labels: Array) -> Array:
        """(cells, meanings, features), for the learnt function. A *group* is the other drawings of one meaning."""
        members, distances = self.members(labels), self.distances(labels)
        group = nearness(distances, members)
        group_size = np.maximum(group.size, 1)
        same_shape = OTHER_CELLS * (self.shapes @ self.shapes.T) @ members
        # Over all of a group's pairs, less the two ways in which the cell itself is in each of its own.
        to_members = OTHER_CELLS * distances @ members
        pair_distances = (members * to_members).sum(0) - 2 * members * to_members
        as_in_rulebook = OTHER_CELLS @ (members * self._by_rulebook)
        by_name = {
            "shape by the rulebook": learnt_functions.log_feature(self._by_rulebook),
            "shape like the group's": learnt_functions.log_feature(same_shape / group_size),
            "mean distance": group.mean,
            "log of mean distance": learnt_functions.log_feature(group.mean),
            "nearest": group.nearest,
            "nearest in any group": group.nearest.min(1, keepdims=True),
            "group is small": 1 / (1 + group.size),
            "spread of the group": pair_distances / np.maximum(group_size * (group_size - 1), 1),
            "group follows the rulebook": as_in_rulebook / group_size,
            "sheet follows the rulebook": (
                as_in_rulebook.sum(1) / np.maximum(group.size.sum(1), 1)
            )[:, None],
            "shape is not in the rulebook": 1 - self.shapes[:, :EMPTY].sum(1, keepdims=True),
            "meaning is empty": np.arange(len(MEANINGS)) == EMPTY,
        }
        return learnt_functions.stacked(by_name)

    def fit(self, labels: Array) -> Array:
        """(cells, meanings): the log-likelihood of each cell's ink, up to a constant for each cell."""
        as_compared = learnt_functions.predict("drawings", self.features(labels))
        as_mark = np.where(self.comparable[:, None], as_compared, np.log(self._by_rulebook + TINY))
        # The best meaning gets 0, so that what a mark would be never decides whether there is one.
        as_mark -= as_mark.max(1, keepdims=True)
        fit = as_mark + self.costs.bare_paper * np.log(self.marked + TINY)[:, None]
        fit[:, EMPTY] = np.logaddexp(fit[:, EMPTY], np.log(self.blank + TINY))
        return np.asarray(fit)
