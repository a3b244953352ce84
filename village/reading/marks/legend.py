"""Works out a sheet's *legend*: which of this player's signs stands for which project.

Most players draw the rulebook's shapes, and their sheets need only one legend. For any other sheet:

1. We cluster the drawings into groups that look alike.
2. We shortlist the *namings* that suit the dice. A naming gives each group a meaning.
3. We turn each naming into a labelling, which gives each cell a meaning (see drawing_costs.py), and
   we refine the labelling cell by cell. Each labelling that results becomes a legend.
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

# Only this many of the largest groups get a meaning in a naming. That allows one group for each
# meaning, and one more group in case a project is drawn in two ways.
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
    # A drawing is out of place if the dice make its label implausible in its cell.
    is_out_of_place = expected.costs[CELLS, labels] > drawings.costs.margin
    is_odd = is_unusual | is_out_of_place
    odd_drawings = round(is_odd @ drawings.weights)
    if odd_drawings > 1:
        return False
    counts = by_column(one_hot(labels))
    return bool(expected.miscounted(counts) <= 1)


def average_linkage(
    drawings: Drawings, min_groups: int = MAX_GROUPS, min_log_odds: float = 0
) -> list[list[int]]:
    """Clusters the drawings, and returns the cells of each group, with the largest group first.

    Each drawing starts as its own group. We then keep joining the two groups that are most alike on
    average, until `min_groups` remain, or until the mean log-odds that those two groups are the
    same sign fall below `min_log_odds`.

    A cell is left out if it is probably blank, or if it has no embedding. The groups are only a
    starting point for legends, so such a cell can still get a meaning later.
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
    # Every possible naming, in the same order as the flattened table of costs.
    namings = np.indices(table_shape).reshape(len(groups), -1).T
    costs = _naming_costs(groups, drawings, expected).ravel()

    # `_counting_costs` is slow, and it can only add to a naming's cost. So we first call it for a
    # few promising namings, which shows what cost is low enough to make the shortlist. Then we call
    # it only for the namings whose rough cost is not already higher than that.
    promising = np.argsort(costs)[: wanted**2]
    counting_costs = _counting_costs(namings[promising], groups, drawings, expected)
    full_costs = costs[promising] + counting_costs
    cost_to_beat = np.sort(full_costs)[:wanted].max()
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
    # `meanings[n]` runs through the meanings along axis n, and broadcasts along the other axes.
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
        # Each drawing of the smaller group pays. The log-odds belong to a pair of drawings, so one
        # drawing pays only half of them.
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
    # (namings, groups, meanings): 1 where the naming gives that meaning to the group.
    meaning_of_group = np.eye(len(MEANINGS))[namings]
    # (namings, columns, meanings): how many drawings of each meaning each column then has.
    meaning_counts = group_counts.T @ meaning_of_group
    miscounted = expected.miscounted(meaning_counts)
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
            log_likelihoods = drawings.fit(labels) - expected.costs
            labels = log_likelihoods.argmax(1)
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
    # (cells, used meanings): each cell's share of each group.
    shares = members[:, used_meanings] / counts[used_meanings]
    mean_shapes = shares.T @ drawings.shapes
    # (used meanings, meanings): each group pays only for the meaning that its label gives it.
    shape_costs = _shape_costs(mean_shapes)
    cost_of_shapes = shape_costs[np.arange(len(used_meanings)), used_meanings].sum()

    # We measure each drawing against its nearest group, and not against the group of its label. A
    # drawing that is nearer to another group fits its own label badly, and the search already
    # charges for a bad fit.
    group_distances = nearness(drawings.distances(labels), members).mean
    to_nearest_group = np.minimum(group_distances.min(1), NEUTRAL_DISTANCE)
    # A distance of 1 / SHARPNESS changes the log-odds by one nat, and the embeddings are not
    # trained to be more exact than that. We add that distance so that the logarithm does not make
    # much of smaller differences.
    log_distances = np.log(to_nearest_group + 1 / SHARPNESS)
    looseness = log_distances @ drawings.weights
    return float(cost_of_shapes + drawings.costs.looseness * looseness)


def _shape_costs(mean_shapes: Array) -> Array:
    """Returns the cost of each meaning for a group, by its shapes alone, as (..., meanings).

    For example, a group of crosses is cheaper as squares than as lakes.
    `mean_shapes` has the mean probability of each shape in the group, as (..., shapes).
    """
    return np.asarray(-np.log(mean_shapes @ usual_shapes().T))
