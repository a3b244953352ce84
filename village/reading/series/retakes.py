"""Decides which answers about a sheet no longer hold when the sheet is photographed again."""

from __future__ import annotations

from village.game.marks import Field, Mark
from village.reading.mark_classes import Figure
from village.reading.scan import Scan, View
from village.reading.series.photo_changes import clear_class, is_drawn, is_redrawn
from village.reading.sheet_reading import Answers


def outdated(answers: Answers, new: Scan, old: Scan) -> list[Mark]:
    """Returns the answered marks that the player has made or changed since the old photo."""
    new_view = new.views[0]
    old_view = old.views[0]
    has_played_on = _count_drawings(new_view) > _count_drawings(old_view)

    def is_outdated(mark: Mark) -> bool:
        if _was_changed(mark, new_view, old_view):
            return True
        if not _has_ink(new_view, mark):
            return False
        if not _has_ink(old_view, mark):
            return True
        # Both photos have ink here. If the player answered that nothing was there, the old ink was
        # a smudge. Once play has gone on, the player may have written over the smudge, so that
        # answer no longer holds.
        return has_played_on and answers[mark] is None

    return [mark for mark in answers if is_outdated(mark)]


def _count_drawings(view: View) -> int:
    return sum(map(is_drawn, view.drawings))


def _has_ink(view: View, mark: Mark) -> bool:
    if mark.field is Field.DRAWING:
        return is_drawn(view.drawings[mark.at])
    figures = view.figures.get(mark, ())
    return any(figure.probabilities[Figure.BLANK] < 0.5 for figure in figures)


def _was_changed(mark: Mark, new: View, old: View) -> bool:
    """Returns whether the mark was clearly one thing, and is now clearly another.

    A turn number also counts as changed if the drawing in its cell has changed.
    """
    if mark.cell and is_redrawn(new.drawings[mark.at], old.drawings[mark.at]):
        return True
    if mark.field is Field.DRAWING:
        return False
    new_figures = _clear_figures(new, mark)
    old_figures = _clear_figures(old, mark)
    return bool(new_figures and old_figures) and new_figures != old_figures


def _clear_figures(view: View, mark: Mark) -> list[int]:
    """Returns the class of each figure that is not blank, or [] if any figure is unclear."""
    classes = []
    for figure in view.figures.get(mark, ()):
        figure_class = clear_class(figure)
        if figure_class is None or figure_class == Figure.UNKNOWN:
            return []
        if figure_class != Figure.BLANK:
            classes.append(figure_class)
    return classes
