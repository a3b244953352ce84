"""Works out a sheet's *legend*: which of this player's signs stands for which project.

Most players draw the rulebook's shapes, and their sheets need only one legend. For any other sheet:

1. We cluster the drawings into groups that look alike.
2. We shortlist the *namings* that suit the dice. A naming gives each group a meaning.
3. We refine each naming cell by cell. Each labelling that results becomes a legend.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from village.array_type import Array
from village.game.board import CELLS, COLUMNS
from village.reading.mark_classes import SHARPNESS, Shape
from village.reading.marks.drawing_costs import (
    MEANINGS,
    UNLABELLED,
    Drawings,
    one_hot,
    usual_shapes,
)
from village.reading.marks.expected_drawings import Expected, by_column
from village.reading.marks.likeness import NEUTRAL_DISTANCE, nearness

# We name one group for each meaning, and one more in case a project is drawn in two ways.
MAX_GROUPS = len(MEANINGS) + 1
# Shapes that have no usual meaning.
UNUSUAL_SHAPES = [Shape.UNKNOWN, Shape.LINE, Shape.SIGN]


@dataclass(frozen=True, eq=False)
class Legend:
    """One way to understand the signs on a sheet."""

    # (cells, meanings): how well each cell fits each meaning, as `Drawings.fit` returns it.
    fit: Array
    # How unlikely the legend is. Compare this only with the other legends of the same sheet.
    cost: float

    @classmethod
    def of(cls, labels: Array, drawings: Drawings) -> Legend:
        return cls(drawings.fit(labels), _legend_cost(labels, drawings))


def legends(drawings: Drawings, expected: Expected) -> list[Legend]:
    """Returns the few legends that are worth a search."""
    conventional = drawings.conventional()
    if _needs_no_other_legend(conventional, drawings, expected):
        return [Legend.of(conventional, drawings)]
    groups = average_linkage(drawings)[:MAX_GROUPS]
    starts = [conventional]
    for naming in _best_namings(groups, drawings, expected):
        starts.append(_labelling_of(naming, groups))
    return [Legend.of(labels, drawings) for labels in _refined(starts, drawings, expected)]


def _needs_no_other_legend(labels: Array, drawings: Drawings, expected: Expected) -> bool:
    """Returns whether the drawings, except perhaps one, have usual shapes and suit the dice."""
    if round(drawings.weights.sum()) <= 1:
        # There are no two drawings to compare.
        return True
    is_unusual = drawings.shapes[:, UNUSUAL_SHAPES].sum(1) > 0.5
    is_out_of_place = expected.costs[CELLS, labels] > drawings.costs.margin
    odd_drawings = round((is_unusual | is_out_of_place) @ drawings.weights)
    if odd_drawings > 1:
        return False
    counts = by_column(one_hot(labels))
    return bool(expected.miscounted(counts) <= 1)


def average_linkage(
    drawings: Drawings, min_groups: int = MAX_GROUPS, min_log_odds: float = 0
) -> list[list[int]]:
    """Clusters the drawings, and returns the cells of each group, with the largest group first.

    Each drawing starts as its own group. We then keep joining the two groups that are most alike on
    average, until `min_groups` remain or no two groups are alike by `min_log_odds`.

    A cell that is probably empty is left out. The groups are only a starting point for legends,
    and the cell can get a meaning later.
    """
    cells = np.flatnonzero(drawings.weights > drawings.blank).tolist()
    groups = [[cell] for cell in cells]
    sizes = np.ones(len(cells))
    # For every two groups, the sum of the log-odds over all their pairs of drawings.
    sums = drawings.alike[np.ix_(cells, cells)]
    while len(groups) > min_groups:
        above_diagonal = np.triu(np.ones_like(sums), 1)
        pair_counts = np.outer(sizes, sizes)
        means = np.where(above_diagonal, sums / pair_counts, -np.inf)
        kept, absorbed = np.unravel_index(means.argmax(), means.shape)
        if means[kept, absorbed] < min_log_odds:
            break
        groups[kept] += groups.pop(absorbed)
        sums[kept] += sums[absorbed]
        sums[:, kept] += sums[:, absorbed]
        sizes[kept] += sizes[absorbed]
        sums = np.delete(sums, absorbed, axis=0)
        sums = np.delete(sums, absorbed, axis=1)
        sizes = np.delete(sizes, absorbed)
    return sorted(groups, key=len, reverse=True)


def _best_namings(groups: list[list[int]], drawings: Drawings, expected: Expected) -> Array:
    """Returns the cheapest of all possible namings, as (namings, groups) indices of meanings."""
    wanted = drawings.costs.namings_tried
    table_shape = (len(MEANINGS),) * len(groups)
    namings = np.indices(table_shape).reshape(len(groups), -1).T
    costs = _naming_costs(groups, drawings, expected).ravel()

    # Counting a naming's drawings against the dice is slow, and it can only add to the cost. So we
    # first count a few promising namings. Then we count only the namings that could beat them.
    promising = np.argsort(costs)[: wanted**2]
    counting_costs = _counting_costs(namings[promising], groups, drawings, expected)
    cost_to_beat = np.sort(costs[promising] + counting_costs)[:wanted].max()
    could_win = costs <= cost_to_beat
    namings = namings[could_win]
    costs = costs[could_win] + _counting_costs(namings, groups, drawings, expected)

    cheapest_first = np.argsort(costs, kind="stable")
    return np.asarray(namings[cheapest_first[:wanted]])


def _labelling_of(naming: Array, groups: list[list[int]]) -> Array:
    labels = np.full(len(CELLS), UNLABELLED)
    for group, label in zip(groups, naming, strict=True):
        labels[group] = label
    return labels


def _naming_costs(groups: list[list[int]], drawings: Drawings, expected: Expected) -> Array:
    """Returns a rough cost for every naming, from the groups' shapes, places and likeness.

    The result has one axis for each group, and the index along that axis is the group's meaning.
    """
    table_shape = (len(MEANINGS),) * len(groups)
    meanings = np.indices(table_shape, sparse=True)
    costs = np.zeros(table_shape)
    for group, meaning in zip(groups, meanings, strict=True):
        by_shape = _shape_costs(drawings.shapes[group].mean(0))
        by_place = expected.costs[group].sum(0)
        costs += (by_shape + by_place)[meaning]

    # A naming pays if it gives one meaning to groups that look different, or different meanings to
    # groups that look alike.
    for first, second in combinations(range(len(groups)), 2):
        pairs = np.ix_(groups[first], groups[second])
        alike = drawings.alike[pairs].mean()
        has_same_meaning = meanings[first] == meanings[second]
        log_odds_against = np.where(has_same_meaning, -alike, alike)
        smaller_size = min(len(groups[first]), len(groups[second]))
        # We halve the cost so that a pair of drawings pays once, and not once for each drawing.
        costs += smaller_size * np.maximum(log_odds_against, 0) / 2
    return costs


def _counting_costs(
    namings: Array, groups: list[list[int]], drawings: Drawings, expected: Expected
) -> Array:
    """Returns what each naming pays for having more or fewer of a project than the dice ask for.

    `namings` has the shape (namings, groups), and holds indices of meanings.
    """
    # (groups, columns): how many drawings each group has in each column.
    group_counts = np.array(
        [np.bincount(np.array(group) % COLUMNS, minlength=COLUMNS) for group in groups]
    )
    meaning_of_group = np.eye(len(MEANINGS))[namings]
    miscounted = expected.miscounted(group_counts.T @ meaning_of_group)
    # A drawing that is in no group may be one of the drawings that seem to be missing.
    ungrouped = max(0, drawings.marked.sum() - group_counts.sum())
    return np.asarray(drawings.costs.wrong_count * np.maximum(0, miscounted - ungrouped))


def _refined(starts: list[Array], drawings: Drawings, expected: Expected) -> list[Array]:
    """Refines each starting labelling, and returns the different labellings that result.

    The method is iterated conditional modes. In each round, every cell takes the meaning that its
    ink and the dice make likeliest. We stop when a labelling comes up for a second time. If an
    earlier start has already passed through that labelling, this start adds nothing new.
    """
    visited: set[bytes] = set()
    results = []
    for labels in starts:
        visited_from_this_start = set()
        while (key := labels.tobytes()) not in visited:
            visited.add(key)
            visited_from_this_start.add(key)
            labels = (drawings.fit(labels) - expected.costs).argmax(1)
        if key in visited_from_this_start:
            results.append(labels)
    return results


def _legend_cost(labels: Array, drawings: Drawings) -> float:
    """Returns how unlikely it is that a player would mean these labels by these drawings.

    A legend pays for using unusual shapes, and for drawings that are unlike every group.
    """
    members = drawings.members(labels)
    counts = members.sum(0)
    used_meanings = np.flatnonzero(counts > 0.5)
    shares = members[:, used_meanings] / counts[used_meanings]
    shape_costs = _shape_costs(shares.T @ drawings.shapes)
    cost_of_shapes = shape_costs[np.arange(len(used_meanings)), used_meanings].sum()

    # We measure each drawing against its nearest group, and not against the group of its label.
    # If the two differ, the search pays for that difference.
    group_distances = nearness(drawings.distances(labels), members).mean
    to_nearest_group = np.minimum(group_distances.min(1), NEUTRAL_DISTANCE)
    # The embeddings are not trained to tell apart distances that differ by less than one nat, so
    # we add the distance of one nat before taking the logarithm.
    looseness = np.log(to_nearest_group + 1 / SHARPNESS) @ drawings.weights
    return float(cost_of_shapes + drawings.costs.looseness * looseness)


def _shape_costs(mean_shapes: Array) -> Array:
    """Returns the cost of drawing each meaning in a group's shapes, as (..., meanings).

    `mean_shapes` has the mean probability of each shape in the group, as (..., shapes).
    """
    return np.asarray(-np.log(mean_shapes @ usual_shapes().T))
