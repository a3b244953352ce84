"""Decides whether two photos show the same sheet, and merges one sheet's photos into one scan.

`same_sheet` is the only function in the program that answers the first question.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from village.game.rules import DRAWINGS_AFTER, LAST_TURN, TURNS
from village.reading.costs import COSTS, Costs
from village.reading.mark_classes import Shape
from village.reading.scan import Scan, View
from village.reading.series.photo_changes import cosine, is_clear_drawing, is_drawn, is_redrawn

# Between two photos of one sheet, the player may have redone the two drawings of a turn.
MAX_REDONE_DRAWINGS = 2
# Besides the redone drawings, the network may misread one drawing in this many.
DRAWINGS_PER_MISREADING = 8
# When we choose which way up an earlier photo is, each drawing that would be lost costs this much.
LOST_DRAWING_NATS = 6.0
# Two photos of the very same strokes give embeddings with a cosine of about 0.99. A drawing that
# somebody else has copied gives about 0.8. This threshold lies between the two.
SAME_STROKES_COSINE = 0.95
# With fewer drawings than this to compare, matching strokes prove nothing.
MIN_DRAWINGS_COMPARED = 6


class Sameness(NamedTuple):
    """How sure we are that two photos show the same sheet."""

    # How many clear drawings of the earlier photo are clearly gone or changed in the later photo.
    lost: int
    # True if we should believe a player who says that the photos show one sheet.
    possibly: bool
    # True if we may say so ourselves, without being told.
    surely: bool


def same_sheet(one: Scan, other: Scan) -> Sameness:
    """Returns how sure we are that two scans show the same sheet, perhaps at different turns.

    The scan with fewer drawings is taken to be the earlier one. In a tie, `one` is the earlier.
    """
    earlier, later = sorted((one, other), key=_count_drawings)
    new = later.views[0]
    old = min(_views_to_try(earlier), key=lambda view: _count_lost(view, new))
    lost = _count_lost(old, new)
    possibly = lost <= _max_lost(old) and len(_printed_names([one, other])) <= 1
    return Sameness(lost, possibly, surely=possibly and _has_same_strokes(old, new))


def _printed_names(scans: Sequence[Scan]) -> set[str]:
    """Returns the names that were read from the codes in some photos.

    Every photo of one sheet shows the same code, so two names mean two different sheets.
    """
    return {scan.printed_name for scan in scans if scan.printed_name}


def _max_lost(old: View) -> int:
    """Returns how many of this view's drawings a later photo of the same sheet may lack.

    One lost drawing is always allowed. Beyond that, fewer than half of the drawings may be lost.
    """
    drawings = sum(map(is_clear_drawing, old.drawings))
    explainable = MAX_REDONE_DRAWINGS + drawings // DRAWINGS_PER_MISREADING
    fewer_than_half = (drawings - 1) // 2
    return max(1, min(explainable, fewer_than_half))


def _has_same_strokes(old: View, new: View) -> bool:
    """Returns whether most of the cells that are drawn in both views have the very same strokes."""
    cosines = [
        cosine(before, after)
        for before, after in zip(old.drawings, new.drawings, strict=True)
        if is_drawn(before) and is_drawn(after)
    ]
    if len(cosines) < MIN_DRAWINGS_COMPARED:
        return False
    matches = sum(value > SAME_STROKES_COSINE for value in cosines)
    return 2 * matches > len(cosines)


class MergedPhotos(NamedTuple):
    """The result of merging several photos that were given as photos of one sheet."""

    scan: Scan
    # The index of the sheet's latest photo.
    last: int
    # The indices of the photos that show some other sheet, and that were left out.
    strangers: list[int]


class _Run(NamedTuple):
    """A series of photos in which each photo may be a later photo of the one before it."""

    indices: list[int]
    # How many drawings are lost from one photo to the next, over the whole run.
    lost: int

    @property
    def merit(self) -> tuple[int, int]:
        """A longer run is better. Of two equally long runs, the one that loses less is better."""
        return len(self.indices), -self.lost


def as_one_scan(scans: Sequence[Scan], costs: Costs = COSTS) -> MergedPhotos:
    """Merges the photos of one sheet, which may be given in any order.

    We take the sheet to be the longest run of photos in which each builds on the photo before.
    """
    indices = _longest_run(scans).indices
    *earlier, last = (scans[index] for index in indices)
    merged = replace(last, views=_views_with_history(last, earlier, costs)) if earlier else last
    # A hand may hide the name's code in the last photo.
    names_in_earlier_photos = sorted(_printed_names(earlier))
    if names_in_earlier_photos and not merged.printed_name:
        merged = replace(merged, printed_name=names_in_earlier_photos[0])
    return MergedPhotos(merged, last=indices[-1], strangers=_left_out(scans, indices))


def strangers_among(scans: Sequence[Scan]) -> list[int]:
    """Returns the indices of the photos that `as_one_scan` would leave out, without merging any."""
    return _left_out(scans, _longest_run(scans).indices)


def _left_out(scans: Sequence[Scan], kept_indices: list[int]) -> list[int]:
    return [index for index in range(len(scans)) if index not in kept_indices]


def _longest_run(scans: Sequence[Scan]) -> _Run:
    """Returns the best run, by dynamic programming over the photos in order of time."""
    counts = list(map(_count_drawings, scans))
    # This list gets the best run that ends at each photo.
    runs: list[_Run] = []
    for index in _in_order_of_time(scans, counts):
        choices = [_Run([index], lost=0)]
        for run in runs:
            sameness = same_sheet(scans[run.indices[-1]], scans[index])
            if sameness.possibly:
                choices.append(_Run([*run.indices, index], run.lost + sameness.lost))
        runs.append(max(choices, key=lambda run: run.merit))

    def final_merit(run: _Run) -> tuple[int, ...]:
        # In a tie, we prefer the run whose last photo is fuller, and then was given earlier.
        last = run.indices[-1]
        return *run.merit, counts[last], -last

    return max(runs, key=final_merit)


def _in_order_of_time(scans: Sequence[Scan], counts: list[int]) -> list[int]:
    """Returns the indices of the scans, earliest first. `counts` has their numbers of drawings."""
    indices = range(len(scans))
    fullest = scans[max(reversed(indices), key=counts.__getitem__)]

    def time_key(index: int) -> tuple[int, int]:
        # If two photos have equally many drawings, the earlier photo is the one with more drawings
        # that have been rubbed out since.
        return counts[index], -same_sheet(scans[index], fullest).lost

    return sorted(indices, key=time_key)


def _count_drawings(scan: Scan) -> int:
    """Returns the expected number of drawings in the scan's likeliest view, rounded."""
    cells = scan.views[0].drawings
    return round(sum(1 - cell.probabilities[Shape.BLANK] for cell in cells))


def turn_shown(scan: Scan) -> int:
    """Returns the turn at whose end a village has about as many drawings as the photo shows.

    If two turns are equally near, the result is the later turn.
    """
    drawings = _count_drawings(scan)
    return min(reversed(TURNS), key=lambda turn: abs(DRAWINGS_AFTER[turn] - drawings))


def turn_begun(scan: Scan) -> int:
    """Returns the turn of the photo's latest drawing, judging by the number of drawings."""
    drawings = _count_drawings(scan)
    return next((turn for turn in TURNS if DRAWINGS_AFTER[turn] >= drawings), LAST_TURN)


def is_midway(scan: Scan) -> bool:
    """Returns whether the number of drawings shows that the photo was taken in mid-turn.

    A village with too many drawings counts as finished.
    """
    drawings = _count_drawings(scan)
    return drawings not in DRAWINGS_AFTER and drawings < DRAWINGS_AFTER[-1]


def _count_lost(old: View, new: View) -> int:
    return sum(map(is_redrawn, new.drawings, old.drawings))


def _views_to_try(scan: Scan) -> list[View]:
    """Returns the views of an earlier photo that may match a later photo.

    If another board has only a few drawings, the scanner may have taken it upside down. So we also
    try each of its views turned round, at the cost of one lost drawing.
    """
    views = list(scan.views)
    if not scan.is_our_layout:
        for view in scan.views:
            cost = view.cost + LOST_DRAWING_NATS
            views.append(replace(view, drawings=view.drawings[::-1], cost=cost))
    return views


def _view_that_matches(scan: Scan, later: View) -> View:
    """Returns the view of an earlier photo that best matches a view of the next photo."""
    return min(
        _views_to_try(scan),
        key=lambda view: view.cost + LOST_DRAWING_NATS * _count_lost(view, later),
    )


def _views_with_history(last: Scan, earlier: list[Scan], costs: Costs) -> tuple[View, ...]:
    """Returns each view of the last photo merged with the earlier photos, the likeliest first.

    For each view, the earlier photos are turned to match it. All the photos have a say in which
    view is right, and the last photo counts as much as the earlier photos together.
    """
    # This import loads NumPy, which a typed game must not wait for.
    from village.reading.series.photo_history import as_one_view

    merged_views = []
    for last_view in last.views:
        views = [last_view]
        for scan in reversed(earlier):
            views.insert(0, _view_that_matches(scan, later=views[0]))
        mean_earlier_cost = sum(view.cost for view in views[:-1]) / len(earlier)
        cost = (last_view.cost + mean_earlier_cost) / 2
        merged_views.append(replace(as_one_view(views, costs), cost=cost))
    least = min(view.cost for view in merged_views)
    merged_views = [replace(view, cost=view.cost - least) for view in merged_views]
    return tuple(sorted(merged_views, key=lambda view: view.cost))
