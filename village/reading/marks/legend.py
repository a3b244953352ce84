"""The sheet as its own legend: which sign is which project, in this player's hand."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from village.array_type import Array
from village.game.board import CELLS, COLUMNS
from village.reading.mark_classes import SHARPNESS, Shape
from village.reading.marks.drawing_costs import MEANINGS, UNLABELLED, Drawings, usual_shapes
from village.reading.marks.expected_drawings import Expected, by_column
from village.reading.marks.likeness import NEUTRAL_DISTANCE, nearness

# One for each meaning, and one to spare for a project that is drawn in two ways.
MAX_GROUPS = len(MEANINGS) + 1


@dataclass(frozen=True, eq=False)
class Legend:
    # (cells, meanings), as `Drawings.fit` gives it.
    fit: Array
    # Comparable between the legends of one sheet.
    cost: float

    @classmethod
    def of(cls, labels: Array, drawings: Drawings) -> Legend:
        return cls(drawings.fit(labels), _legend_cost(labels, drawings))


def legends(drawings: Drawings, expected: Expected) -> list[Legend]:
    """The few that are worth a search."""
    usual = drawings.conventional()
    if _speaks_for_itself(usual, drawings, expected):
        return [Legend.of(usual, drawings)]
    starts = [usual, *_namings(average_linkage(drawings), drawings, expected)]
    return [Legend.of(labels, drawings) for labels in _settled(starts, drawings, expected)]


def _speaks_for_itself(labels: Array, drawings: Drawings, expected: Expected) -> bool:
    """Whether the drawings are the rulebook's and agree with the dice, but for one, so that no other need be tried."""
    if round(drawings.weights.sum()) <= 1:
        return True
    unusual = drawings.shapes[:, [Shape.UNKNOWN, Shape.LINE, Shape.SIGN]].sum(1) > 0.5
    out_of_place = expected.costs[CELLS, labels] > drawings.costs.margin
    odd_drawings = round((unusual | out_of_place) @ drawings.weights)
    return bool(odd_drawings <= 1 and expected.miscounted(_counts(labels)) <= 1)


def average_linkage(
    drawings: Drawings, min_groups: int = MAX_GROUPS, min_log_odds: float = 0
) -> list[list[int]]:
    """The drawings in clusters, the largest first. The two most alike on average are joined, again and again.

    These are only where legends start from, so a cell that is likelier empty is left out.
    """
    cells = np.flatnonzero(drawings.weights > drawings.blank).tolist()
    groups = [[cell] for cell in cells]
    sums, sizes = drawings.alike[np.ix_(cells, cells)], np.ones(len(cells))
    while len(groups) > min_groups:
        means = np.where(np.triu(np.ones_like(sums), 1), sums / np.outer(sizes, sizes), -np.inf)
        first, second = np.unravel_index(means.argmax(), means.shape)
        if means[first, second] < min_log_odds:
            break
        groups[first] += groups.pop(second)
        sums[first] += sums[second]
        sums[:, first] += sums[:, second]
        sizes[first] += sizes[second]
        sums, sizes = np.delete(np.delete(sums, second, 0), second, 1), np.delete(sizes, second)
    return sorted(groups, key=len, reverse=True)


def _namings(groups: list[list[int]], drawings: Drawings, expected: Expected) -> list[Array]:
    """The likeliest ways to give each of the large groups a meaning, of all the ways that there are."""
    groups, wanted = groups[:MAX_GROUPS], drawings.costs.namings_tried
    namings = np.indices((len(MEANINGS),) * len(groups)).reshape(len(groups), -1).T
    costs = _naming_costs(groups, drawings, expected).ravel()
    # Counting against the dice is slow, and only adds. So a few are counted, and then those that could beat them.
    few = np.argsort(costs)[: wanted**2]
    to_beat = np.sort(costs[few] + _counting_costs(namings[few], groups, drawings, expected))[
        :wanted
    ].max()
    namings, costs = namings[costs <= to_beat], costs[costs <= to_beat]
    costs += _counting_costs(namings, groups, drawings, expected)

    labellings = []
    for naming in namings[np.argsort(costs, kind="stable")[:wanted]]:
        labels = np.full(len(CELLS), UNLABELLED)
        for group, label in zip(groups, naming, strict=True):
            labels[group] = label
        labellings.append(labels)
    return labellings


def _naming_costs(groups: list[list[int]], drawings: Drawings, expected: Expected) -> Array:
    """Roughly, by shapes, places and likeness. It has an axis for each group, along which are its meanings."""
    meanings = np.indices((len(MEANINGS),) * len(groups), sparse=True)
    costs = np.zeros((len(MEANINGS),) * len(groups))
    for group, meaning in zip(groups, meanings, strict=True):
        alone = _shape_costs(drawings.shapes[group].mean(0)) + expected.costs[group].sum(0)
        costs += alone[meaning]
    for a, b in combinations(range(len(groups)), 2):
        alike = drawings.alike[np.ix_(groups[a], groups[b])].mean()
        against = np.where(meanings[a] == meanings[b], -alike, alike)
        # Each pair of drawings has its log-odds once, not once for each of the two.
        costs += min(len(groups[a]), len(groups[b])) * np.maximum(against, 0) / 2
    return costs


def _counting_costs(
    namings: Array, groups: list[list[int]], drawings: Drawings, expected: Expected
) -> Array:
    """For (namings, groups) indices of meanings: the cost of having more or fewer of a project than the dice ask."""
    in_columns = np.array(
        [np.bincount(np.array(group) % COLUMNS, minlength=COLUMNS) for group in groups]
    )
    miscounted = expected.miscounted(in_columns.T @ np.eye(len(MEANINGS))[namings])
    left_out = max(0, drawings.marked.sum() - in_columns.sum())
    return np.asarray(drawings.costs.wrong_count * np.maximum(0, miscounted - left_out))


def _settled(starts: list[Array], drawings: Drawings, expected: Expected) -> list[Array]:
    """Iterated conditional modes: each drawing goes to the meaning that its ink and the dice make likeliest.

    A start is followed until it stops changing, or comes to a labelling that was met before.
    """
    met: set[bytes] = set()
    ends = []
    for labels in starts:
        own_path = set()
        while labels.tobytes() not in met:
            met.add(labels.tobytes())
            own_path.add(labels.tobytes())
            labels = (drawings.fit(labels) - expected.costs).argmax(1)
        if labels.tobytes() in own_path:
            ends.append(labels)
    return ends


def _legend_cost(labels: Array, drawings: Drawings) -> float:
    """How strange a player would have to be to mean these things by these drawings."""
    costs, members, distances = drawings.costs, drawings.members(labels), drawings.distances(labels)
    counts = members.sum(0)
    used = np.flatnonzero(counts > 0.5)
    shares = members[:, used] / counts[used]
    odd_shapes = _shape_costs(shares.T @ drawings.shapes)[np.arange(len(used)), used].sum()
    # By each drawing's nearest group, not its label: the search pays for the difference.
    nearest_group = np.minimum(nearness(distances, members).mean.min(1), NEUTRAL_DISTANCE)
    # The embeddings are not trained to tell apart distances that are within a nat of each other.
    looseness = np.log(nearest_group + 1 / SHARPNESS) @ drawings.weights
    return float(odd_shapes + costs.looseness * looseness)


def _shape_costs(mean_shapes: Array) -> Array:
    """(groups, meanings): the cost of drawing each meaning in the shapes that some groups have on average."""
    return np.asarray(-np.log(mean_shapes @ usual_shapes().T))


def _counts(labels: Array) -> Array:
    """(columns, meanings)."""
    return by_column(labels[:, None] == np.arange(len(MEANINGS)))
