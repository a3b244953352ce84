"""Whether a located grid is a village worth scoring, and what would make a better photo of it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from village.reading.classes import Shape
from village.reading.costs import COSTS
from village.reading.legend import groups_of
from village.reading.looks import Looks
from village.reading.scan import Advice, Seen
from village.scanner import crops
from village.scanner.arrays import Array
from village.scanner.warp import Warp
from village.scoring.board import BASIC
from village.scoring.rules import DRAWINGS_AFTER
from village.sheet.layout import GRID
from village.words import Cause, Text, VillageError

# Below this a turn number is under 15 pixels high.
SMALL_PX_PER_MM = 3.0
# Paper darker than this, out of 255, was photographed in too little light.
DIM_PAPER = 75
# The steepest edges of a sharp sheet climb this share of full ink in one pixel, or more.
SOFT_EDGES = 0.16
# A cell is unreadable if no shape has these odds, and plainly drawn if a project has these.
READABLE, PLAIN = 0.7, 0.9
# With more unreadable cells than this in a poor photo, asking about each is worse than a new one.
MAX_UNREADABLE = 9
# A sheet that looks bare is blank, unless more cells than this are in doubt.
MAX_SPECKS = 2
# A village of this many drawings has all three basic projects, and a smaller one two.
ALL_THREE_FROM = 12
# No project has much more than this share of a village, and at least this share of its drawings are plain.
MAX_ONE_PROJECT, MIN_PLAIN = 0.65, 0.55
# A player may draw this many too many.
MAX_EXTRA = 4
# In a village of a player's own signs, each basic project has this many drawings or more, and few match no other.
MIN_SIGN_GROUP, MAX_LONE_SIGNS = 3, 5


def advice_for(flat: Array, ink: Array, warp: Warp) -> Advice | None:
    """`None` for a photo that is good enough."""
    if warp.px_per_mm < SMALL_PX_PER_MM:
        return Advice.CLOSER
    if np.median(crops.cut(flat, GRID)[::8, ::8, 1]) < DIM_PAPER:
        return Advice.LIGHT
    rows = crops.cut(ink, GRID)[::4].astype(np.int16)
    if np.percentile(np.abs(np.diff(rows)), 99) < SOFT_EDGES * np.percentile(rows, 99.5):
        return Advice.STILL
    return None


def check_village(
    drawings: Sequence[Seen], hidden: Array, own_sheet: bool, name: str, advice: Advice | None, vouched: bool = False
) -> None:
    """Raises VillageError for a blank, for another kind of grid, or for a photo too poor to read.

    A good photo passes whatever is drawn on it, if it is of our own sheet or is `vouched` to be of a village.
    """
    odds = np.array([seen.odds for seen in drawings])
    shapes = odds.argmax(1)
    unreadable = (hidden | (odds.max(1) < READABLE) | (shapes == Shape.UNKNOWN)).sum()
    bare = (shapes == Shape.BLANK).all()
    if bare and unreadable <= MAX_SPECKS:
        if own_sheet:
            raise VillageError(Text("error.blank", name=name), Cause.NOTHING_THERE)
        raise VillageError(Text("error.blank_grid", name=name))
    if not (own_sheet or vouched) and not (
        (_has_projects(odds) and unreadable <= MAX_UNREADABLE) or _has_signs(drawings)
    ):
        raise VillageError(Text("error.no_village", name=name))
    if bare or (unreadable if advice else hidden.sum()) > MAX_UNREADABLE:
        raise VillageError(Text("error.too_poor", name=name, advice=(advice or Advice.GENERAL).text))


def _has_projects(odds: Array) -> bool:
    """A form of ticks or rings has the grid too, but not a village's mix of projects."""
    counts = np.bincount(odds.argmax(1), minlength=len(Shape))
    projects, drawn = counts[: Shape.BLANK], counts[: Shape.BLANK].sum()
    kinds = (projects[: len(BASIC)] > 0).sum()
    mixed = kinds >= (2 if drawn < ALL_THREE_FROM else 3) and projects.max() <= 2 + MAX_ONE_PROJECT * drawn
    plain = (odds[:, : Shape.BLANK].max(1) > PLAIN).sum()
    legible = plain >= MIN_PLAIN * (drawn + counts[Shape.UNKNOWN] + counts[Shape.SIGN])
    return bool(mixed and legible and drawn <= DRAWINGS_AFTER[-1] + MAX_EXTRA)


def _has_signs(drawings: Sequence[Seen]) -> bool:
    """A finished village in a player's own signs: three of them many times over, and not much else."""
    looks = Looks(drawings, COSTS)
    written = looks.odds[:, Shape.UNKNOWN] > 0.5
    struck = looks.odds[:, [Shape.LINE, Shape.CROSS]].sum(1) > 0.5
    marked, finished = looks.marked.sum(), DRAWINGS_AFTER[-1]
    if written.sum() > MAX_EXTRA or not finished - 2 <= marked <= finished + 2 + struck.sum():
        return False
    sizes = [len(group) for group in groups_of(looks, fewest=1)] + [0] * len(BASIC)
    mixed = sizes[len(BASIC) - 1] >= MIN_SIGN_GROUP and sizes[0] <= MAX_ONE_PROJECT * marked
    return bool(mixed and sum(sizes[len(BASIC) + 1 + (marked > finished + 2) :]) <= MAX_LONE_SIGNS)
