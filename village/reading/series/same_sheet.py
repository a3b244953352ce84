"""Whether two photos are of one sheet, which only `same_sheet` answers; and one sheet's photos as one scan."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from village.game.rules import DRAWINGS_AFTER, LAST_TURN, TURNS
from village.reading.costs import COSTS, Costs
from village.reading.mark_classes import Shape
from village.reading.scan import Scan, View
from village.reading.series.photo_changes import cosine, is_drawn, is_plain_drawing, is_redrawn

# From one photo to the next a player may redo a turn's two drawings, and one in this many may be misread besides.
REDONE, MISREAD_ONE_IN = 2, 8
# In nats, against a way up, for each drawing that it loses.
LOST_DRAWING = 6.0
# Most drawings' embeddings have a higher cosine than this between two photos of the very same strokes: about 0.99,
# against 0.8 in a village that somebody else has copied. Fewer drawings than these prove nothing.
SAME_STROKES, FEWEST_COMPARED = 0.95, 6


class Sameness(NamedTuple):
    # The earlier photo's plain drawings that the later one plainly lacks.
    lost: int
    # Enough to take a player's word that they are one sheet; and enough to say so unasked.
    possibly: bool
    surely: bool


def same_sheet(one: Scan, other: Scan) -> Sameness:
    """The photo with fewer drawings is the earlier, or else the first."""
    earlier, later = sorted((one, other), key=_drawings)
    new = later.views[0]
    old = min(_ways_up(earlier), key=lambda view: _lost(view, new))
    lost, drawn = _lost(old, new), sum(map(is_plain_drawing, old.drawings))
    possibly = lost <= max(1, min(REDONE + drawn // MISREAD_ONE_IN, (drawn - 1) // 2))
    pairs = zip(old.drawings, new.drawings, strict=True)
    cosines = [cosine(before, now) for before, now in pairs if is_drawn(before) and is_drawn(now)]
    is_same_hand = (
        2 * sum(value > SAME_STROKES for value in cosines) > len(cosines) >= FEWEST_COMPARED
    )
    return Sameness(lost, possibly, possibly and is_same_hand)


class MergedPhotos(NamedTuple):
    """The photos of the sheet as one scan, and the places of those that are not of it."""

    scan: Scan
    last: int
    strangers: list[int]


def as_one_scan(scans: Sequence[Scan], costs: Costs = COSTS) -> MergedPhotos:
    """The sheet is the longest run of photos in which each builds on the one before."""
    counts = list(map(_drawings, scans))
    fullest = scans[max(range(len(scans)), key=lambda place: (counts[place], place))]
    # Of two photos of one turn, the one that has more drawings rubbed out since is the earlier.
    order = sorted(
        range(len(scans)),
        key=lambda place: (counts[place], -same_sheet(scans[place], fullest).lost),
    )
    runs: list[tuple[int, list[int]]] = []
    for place in order:
        ways = [(0, [place])]
        for lost_before, run in runs:
            sameness = same_sheet(scans[run[-1]], scans[place])
            if sameness.possibly:
                ways.append((lost_before + sameness.lost, [*run, place]))
        runs.append(max(ways, key=lambda way: (len(way[1]), -way[0])))
    _, run = max(runs, key=lambda way: (len(way[1]), -way[0], counts[way[1][-1]], -way[1][-1]))
    *earlier, last = (scans[place] for place in run)
    scan = replace(last, views=_with_history(last, earlier, costs)) if earlier else last
    return MergedPhotos(scan, run[-1], [place for place in range(len(scans)) if place not in run])


def _drawings(scan: Scan) -> int:
    return round(sum(1 - seen.probabilities[Shape.BLANK] for seen in scan.views[0].drawings))


def turn_shown(scan: Scan) -> int:
    """The turn after which the photo was taken, by its number of drawings. Midway counts as that turn."""
    return min(reversed(TURNS), key=lambda turn: abs(DRAWINGS_AFTER[turn] - _drawings(scan)))


def turn_begun(scan: Scan) -> int:
    """The turn of its latest drawing, by their number."""
    return next((turn for turn in TURNS if DRAWINGS_AFTER[turn] >= _drawings(scan)), LAST_TURN)


def is_midway(scan: Scan) -> bool:
    """Whether its number of drawings is that of no turn's end. A village with too many is finished."""
    return _drawings(scan) not in DRAWINGS_AFTER and _drawings(scan) < DRAWINGS_AFTER[-1]


def _lost(old: View, new: View) -> int:
    return sum(map(is_redrawn, new.drawings, old.drawings))


def _ways_up(scan: Scan) -> list[View]:
    """A board with a few drawings may have been taken upside down, so it is also tried turned round."""
    turned = [
        replace(view, drawings=view.drawings[::-1], cost=view.cost + LOST_DRAWING)
        for view in scan.views
    ]
    return [*scan.views, *(turned if not scan.is_our_layout else ())]


def _with_history(last: Scan, earlier: list[Scan], costs: Costs) -> tuple[View, ...]:
    """For each way up of the last photo, the others are turned to match it. They all have a say on which is right."""
    from village.reading.series.photo_history import as_one_view

    merged = []
    for view in last.views:
        views = [view]
        for scan in reversed(earlier):
            views.insert(
                0,
                min(_ways_up(scan), key=lambda way: way.cost + LOST_DRAWING * _lost(way, views[0])),
            )
        cost = (view.cost + sum(way.cost for way in views[:-1]) / len(earlier)) / 2
        merged.append(replace(as_one_view(views, costs), cost=cost))
    least = min(view.cost for view in merged)
    return tuple(
        sorted(
            (replace(view, cost=view.cost - least) for view in merged), key=lambda view: view.cost
        )
    )
