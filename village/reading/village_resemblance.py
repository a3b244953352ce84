"""Whether the marks in a grid of 6 × 5 cells resemble a village's. The dice have the last word, if there are any."""

from __future__ import annotations

import numpy as np

from village.game.board import BASIC, PROJECTS
from village.game.marks import Field, Mark
from village.game.rules import DRAWINGS_AFTER
from village.reading.costs import COSTS
from village.reading.mark_classes import Shape
from village.reading.marks.drawing_costs import Drawings
from village.reading.marks.legend import average_linkage
from village.reading.scan import Objection, View

# A village has seven unused cells to scribble out, and a mistake or two.
MAX_WRITTEN_CELLS = 9
# A village of this many drawings has all three basic projects, and a smaller one two.
ALL_THREE_FROM = 12
# No project has much more than this share of a village.
MAX_ONE_PROJECT = 0.7
# The four projects, and any mark for unused cells, make up this share of a village's marks, or more.
MIN_SORTED = 0.8
# A table of turns has all ten digits.
KINDS_IN_A_TABLE = 10


def objection_to(view: View) -> Objection | None:
    """`None` if the marks sort into a village's few kinds, by the rulebook's shapes or else by their likeness."""
    in_view = [
        seen
        for cell, seen in enumerate(view.drawings)
        if Mark(Field.DRAWING, cell) not in view.covers
    ]
    if not in_view:
        return None
    drawings = Drawings(in_view, COSTS)
    counts = np.bincount(
        np.array([seen.probabilities for seen in in_view]).argmax(1), minlength=len(Shape)
    )
    if counts[Shape.UNKNOWN] > MAX_WRITTEN_CELLS:
        return Objection.WRITING
    shapes = sorted(counts[: len(PROJECTS)].tolist(), reverse=True)
    if not (_too_many_kinds(shapes, counts[Shape.SIGN]) or _too_few_kinds(shapes)):
        return None
    if _too_many_kinds(_cluster_sizes(drawings, min_log_odds=0)):
        return Objection.MANY_KINDS
    return (
        Objection.FEW_KINDS
        if _too_few_kinds(_cluster_sizes(drawings, COSTS.plainly_alike))
        else None
    )


def may_be_figures(view: View) -> bool:
    """Whether it is as like a ruled table of dice and scores: few of the rulebook's shapes, and many kinds of mark."""
    shapes = np.array([seen.probabilities for seen in view.drawings]).argmax(1)
    if sum(shapes == Shape.SIGN) <= sum(shapes < len(PROJECTS)):
        return False
    return (
        len(_cluster_sizes(Drawings(view.drawings, COSTS), COSTS.plainly_alike)) >= KINDS_IN_A_TABLE
    )


def _cluster_sizes(drawings: Drawings, min_log_odds: float) -> list[int]:
    return [len(cluster) for cluster in average_linkage(drawings, 1, min_log_odds)]


def _too_many_kinds(sizes: list[int], unsorted: int = 0) -> bool:
    """`sizes` is how many of the marks are of each kind, the commonest first."""
    marks = sum(sizes) + unsorted
    kinds = len(PROJECTS) + (marks > DRAWINGS_AFTER[-1] + 2)
    return sum(sizes[:kinds]) < MIN_SORTED * marks


def _too_few_kinds(sizes: list[int]) -> bool:
    fewest = len(BASIC) if sum(sizes) >= ALL_THREE_FROM else 2
    return sum(map(bool, sizes)) < fewest or sizes[0] > 2 + MAX_ONE_PROJECT * sum(sizes)
