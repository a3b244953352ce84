"""Judges whether the marks in a grid of 6 × 5 cells resemble a village.

We ask this only about a grid that is not on our own printed sheet. The result is an *objection*,
which does not yet refuse the grid: the grid is still accepted if the game's dice explain its marks.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from village.array_type import Array
from village.game.board import BASIC, PROJECTS, Project
from village.game.marks import Field, Mark
from village.game.rules import DRAWINGS_AFTER, LAST_TURN
from village.reading.costs import COSTS
from village.reading.mark_classes import Shape
from village.reading.marks.drawing_costs import Drawings
from village.reading.marks.legend import average_linkage
from village.reading.scan import Objection, Prediction, View

# A grid is not a village if more cells than this hold words or scribbles. A village has seven
# unused cells that a player may scribble out, and perhaps a mistake or two.
MAX_WRITTEN_CELLS = 9
# We expect a village with at least this many drawings to have a house, a forest and a lake. A
# smaller village has at least two of the three.
DRAWINGS_WITH_ALL_BASIC_PROJECTS = 12
# No project makes up much more than this share of a village's drawings.
MAX_SHARE_OF_ONE_PROJECT = 0.7
# In a village, at least this share of the marks are of the usual kinds. The usual kinds are the
# four projects, and the sign with which the player strikes out unused cells, if there is one.
MIN_SHARE_OF_USUAL_KINDS = 0.8
# A grid may have this many drawings more than one of our limits allows, before we object to it.
SPARE_DRAWINGS = 2
# A ruled table of dice and scores has this many kinds of mark, because it has all ten digits.
KINDS_IN_A_TABLE = 10
# If a grid has more marks than this, some of them can only be marks that strike out unused cells.
MAX_DRAWINGS = DRAWINGS_AFTER[-1] + SPARE_DRAWINGS
# A square is drawn only on doubles, so a village has at most one for each turn.
MAX_SQUARES = LAST_TURN
# Two marks are clearly the same sign above these log-odds. Below them, the marks may be two signs
# that resemble each other.
PLAINLY_ALIKE_LOG_ODDS = 3.0


def objection_to(view: View) -> Objection | None:
    """Returns the reason why the grid may not be a village, or `None` if there is no reason."""
    visible = [
        drawing
        for cell, drawing in enumerate(view.drawings)
        if Mark(Field.DRAWING, cell) not in view.covers
    ]
    if not visible:
        return None
    shape_counts = np.bincount(_likeliest_shapes(visible), minlength=len(Shape))
    if shape_counts[Shape.UNKNOWN] > MAX_WRITTEN_CELLS:
        return Objection.WRITING
    if objection := _objection_to_kinds(visible, shape_counts):
        return objection
    if may_be_figures(view):
        return Objection.MANY_KINDS
    if _is_too_full(shape_counts):
        return Objection.TOO_FULL
    if _fewest_squares(shape_counts) > MAX_SQUARES:
        return Objection.MANY_SQUARES
    return None


def _is_too_full(shape_counts: Array) -> bool:
    """Returns whether the grid has more drawings than a village, as a filled-in table has.

    Usually we count only houses, forests, lakes and squares, because any other mark may just strike
    out an unused cell. But if letters and unknown signs outnumber those four shapes, we count every
    mark, because we cannot tell such signs from the numbers of a table.
    """
    rulebook_shapes = shape_counts[: len(PROJECTS)].sum()
    if shape_counts[Shape.SIGN] > rulebook_shapes:
        return bool(_count_marks(shape_counts) > MAX_DRAWINGS)
    return bool(rulebook_shapes > MAX_DRAWINGS)


def _fewest_squares(shape_counts: Array) -> int:
    """Returns how many of the marks must be squares.

    A drawn box is a square. An X may be a square, or may strike out an unused cell. We suppose that
    each mark beyond a finished village's 23 drawings is an X that strikes out a cell, and count the
    remaining Xs as squares.
    """
    unused_cells = max(0, _count_marks(shape_counts) - DRAWINGS_AFTER[-1])
    crosses = max(0, shape_counts[Shape.CROSS] - unused_cells)
    return int(shape_counts[PROJECTS.index(Project.SQUARE)] + crosses)


def _count_marks(shape_counts: Array) -> int:
    return int(shape_counts.sum() - shape_counts[Shape.BLANK])


def _objection_to_kinds(visible: Sequence[Prediction], shape_counts: Array) -> Objection | None:
    """Returns an objection unless the grid has a few kinds of mark, as a village has.

    We sort the marks by the rulebook's shapes first. If that fails, the player may have signs of
    their own, so we sort the marks by their likeness.
    """
    project_counts = sorted(shape_counts[: len(PROJECTS)].tolist(), reverse=True)
    has_too_many = _too_many_kinds(project_counts, unsorted=shape_counts[Shape.SIGN])
    if not has_too_many and not _too_few_kinds(project_counts):
        return None

    drawings = Drawings(visible, COSTS)
    if _too_many_kinds(_cluster_sizes(drawings, min_log_odds=0)):
        return Objection.MANY_KINDS
    if _too_few_kinds(_cluster_sizes(drawings, min_log_odds=PLAINLY_ALIKE_LOG_ODDS)):
        return Objection.FEW_KINDS
    return None


def may_be_figures(view: View) -> bool:
    """Returns whether the grid may be a ruled table of dice and scores.

    Such a table has more letters and unknown signs than houses, forests, lakes and squares, and it
    has many kinds of mark.
    """
    shapes = _likeliest_shapes(view.drawings)
    unusual_signs = sum(shapes == Shape.SIGN)
    rulebook_shapes = sum(shapes < len(PROJECTS))
    if unusual_signs <= rulebook_shapes:
        return False
    drawings = Drawings(view.drawings, COSTS)
    kinds = len(_cluster_sizes(drawings, min_log_odds=PLAINLY_ALIKE_LOG_ODDS))
    return kinds >= KINDS_IN_A_TABLE


def _likeliest_shapes(drawings: Sequence[Prediction]) -> Array:
    probabilities = np.array([drawing.probabilities for drawing in drawings])
    return np.asarray(probabilities.argmax(1))


def _cluster_sizes(drawings: Drawings, min_log_odds: float) -> list[int]:
    """Sorts the drawings by likeness, and returns the size of each kind, the largest first."""
    clusters = average_linkage(drawings, min_groups=1, min_log_odds=min_log_odds)
    return [len(cluster) for cluster in clusters]


def _too_many_kinds(sizes: list[int], unsorted: int = 0) -> bool:
    """Returns whether the commonest few kinds leave out too many of the marks.

    `sizes` has the number of marks of each kind, the largest first. `unsorted` is the number of
    marks that belong to none of those kinds.
    """
    marks = sum(sizes) + unsorted
    usual_kinds = len(PROJECTS)
    if marks > MAX_DRAWINGS:
        # There are more marks than a village has drawings, so the unused cells are marked too.
        usual_kinds += 1
    return sum(sizes[:usual_kinds]) < MIN_SHARE_OF_USUAL_KINDS * marks


def _too_few_kinds(sizes: list[int]) -> bool:
    """Returns whether a project is missing, or one kind makes up too much of the grid."""
    marks = sum(sizes)
    kinds = sum(size > 0 for size in sizes)
    min_kinds = len(BASIC) if marks >= DRAWINGS_WITH_ALL_BASIC_PROJECTS else 2
    if kinds < min_kinds:
        return True
    return sizes[0] > SPARE_DRAWINGS + MAX_SHARE_OF_ONE_PROJECT * min(marks, MAX_DRAWINGS)
