"""Finds the doubts that would remain even if we had read every mark perfectly.

Only the player knows the answers to these doubts, so we ask them whatever the risk is.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from village.game.board import CELLS, PROJECTS
from village.game.marks import Field, Mark
from village.reading.candidates import Candidate
from village.reading.mark_classes import Shape
from village.reading.marks.drawing_costs import Drawings
from village.reading.sheet_reading import Doubt
from village.scoring.breakdown import Breakdown


def doubts_about(likeliest: Candidate, breakdown: Breakdown) -> list[Doubt]:
    return [*_about_unnamed_signs(likeliest, breakdown), *_about_rubbed_out(likeliest)]


def _about_unnamed_signs(likeliest: Candidate, breakdown: Breakdown) -> Iterator[Doubt]:
    """Yields one doubt for each sign that is not in the rulebook, on a sheet that has no dice.

    Without dice, only the player can say what such a sign means. We ask about the most typical
    drawing of the sign, and the answer settles the other drawings too.
    """
    if breakdown.turns:
        return
    sheet = likeliest.hypothesis.sheet
    drawings = sheet.drawings
    cells = likeliest.game.village.cells
    comparable_cells = [cell for cell in CELLS if drawings.comparable[cell]]
    for project in PROJECTS:
        group = [cell for cell in comparable_cells if cells[cell] is project]
        if not group or not _is_own_sign(group, drawings):
            continue
        marks = [Mark(Field.DRAWING, cell) for cell in group]
        if any(mark in sheet.answers for mark in marks):
            continue
        typical_cell = _most_typical(group, drawings)
        other_projects = [other for other in PROJECTS if other is not project]
        yield Doubt(
            mark=Mark(Field.DRAWING, typical_cell),
            options=(project, *other_projects),
            alike=tuple(cell for cell in group if cell != typical_cell),
        )


def _is_own_sign(group: list[int], drawings: Drawings) -> bool:
    """Returns whether these cells mostly hold a plain stroke, a letter or an invented sign."""
    shapes = drawings.shapes[group]
    probabilities = shapes[:, Shape.SIGN] + shapes[:, Shape.LINE]
    return bool(probabilities.mean() > 0.5)


def _most_typical(group: list[int], drawings: Drawings) -> int:
    """Returns the cell whose drawing is most like the whole group."""
    alike = drawings.alike[np.ix_(group, group)]
    index = int(alike.sum(1).argmax())
    return group[index]


def _about_rubbed_out(likeliest: Candidate) -> Iterator[Doubt]:
    """Yields a doubt for each drawing that stood through several turns and was then rubbed out.

    Such a drawing may have scored in those turns, so we do not ignore it without asking.
    """
    history = likeliest.hypothesis.sheet.view.history
    if not history:
        return
    for old in history.rubbed_out:
        project = likeliest.game.village.cells[old.cell]
        if old.first_turn < old.last_turn and project is not old.project:
            yield Doubt(Mark(Field.DRAWING, old.cell), (project, old.project))
