"""Whether a photo is good enough to read, what would make a better one, and why one shows no village."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from village.array_type import Array
from village.reading.mark_classes import Shape
from village.reading.scan import PhotoAdvice, Prediction
from village.scanner.coordinates import percentile
from village.scanner.locate.warp import Warp
from village.scanner.recognise import crops
from village.scanner.recognise.covers import GLARE_SHARE, Hidden
from village.scanner.recognise.ink import FAINT, contrast, evenly_lit
from village.sheet.layout import GRID
from village.words import Cause, Text, VillageError

# Below this a turn number is under 15 pixels high.
SMALL_PX_PER_MM = 3.0
# Paper darker than this, out of 255, was photographed in too little light.
DIM_PAPER = 75
# The steepest edges of a sharp sheet climb this share of full ink in one pixel, or more.
SOFT_EDGES = 0.16
# Likewise in a whole photo, at half its size.
SOFT_PHOTO = 0.25
# A cell is unreadable if no shape has this probability.
READABLE = 0.6
# A sheet is blank if every cell has this probability of being so. Even the setup's two drawings leave no such doubt.
MAY_BE_BLANK = 0.05
# With more cells than this hidden, or unreadable in a poor photo, asking about each is worse than a new photo.
MAX_UNREADABLE = 9
# With more cells than this all but lost to sight, the search may miss the game and blame the player.
MAX_WHOLLY_HIDDEN, WHOLLY_HIDDEN = 3, 0.7
# A page lighter than this, out of 255, with nothing on it that is more than faint, is bare.
BARE_PAGE = 200
# A scanner leaves a shadow along this share of a page, inside its dark edge.
PAGE_RIM = 0.04
# A village cannot be made out in fewer pixels a side than this.
SMALLEST_PX = 300


def advice_for(flat: Array, ink: Array, warp: Warp) -> PhotoAdvice | None:
    """`None` for a photo that is good enough."""
    if warp.px_per_mm < SMALL_PX_PER_MM:
        return PhotoAdvice.CLOSER
    if percentile(crops.cut(flat, GRID)[::8, ::8, 1], 50) < DIM_PAPER:
        return PhotoAdvice.LIGHT
    rows = crops.cut(ink, GRID)[::4].astype(np.int16)
    if percentile(np.abs(np.diff(rows)), 99) < SOFT_EDGES * percentile(rows, 99.5):
        return PhotoAdvice.STILL
    return None


def check_legible(
    drawings: Sequence[Prediction],
    hidden: Sequence[Hidden],
    is_our_layout: bool,
    name: str,
    advice: PhotoAdvice | None,
) -> None:
    """Raises VillageError for a blank, or for a photo that shows too little. A good one passes whatever is drawn."""
    covers = Counter(cell.cover for cell in hidden if cell.cover and cell.share >= GLARE_SHARE)
    if (
        covers.total() > MAX_UNREADABLE
        or sum(cell.share > WHOLLY_HIDDEN for cell in hidden) > MAX_WHOLLY_HIDDEN
    ):
        raise VillageError(Text("error.hidden", name=name, cover=covers.most_common(1)[0][0].text))
    probabilities = np.array(
        [seen.probabilities for seen, cell in zip(drawings, hidden, strict=True) if not cell.cover]
    )
    probabilities = probabilities.reshape(-1, len(Shape))
    shapes = probabilities.argmax(1)
    unreadable = ((probabilities.max(1) < READABLE) | (shapes == Shape.UNKNOWN)).sum()
    bare = (probabilities[:, Shape.BLANK] > MAY_BE_BLANK).all()
    if advice and (unreadable > MAX_UNREADABLE or (bare and unreadable)):
        raise VillageError(Text("error.too_poor", name=name, advice=advice.text))
    if bare and not covers:
        if is_our_layout:
            raise VillageError(Text("error.blank", name=name), Cause.NOTHING_THERE)
        raise VillageError(Text("error.blank_grid", name=name))


def is_dark(image: Array) -> bool:
    return bool(percentile(image[::8, ::8, 1], 99) < DIM_PAPER)


def is_bare_page(image: Array) -> bool:
    """Whether it is light paper with nothing on it, within whatever dark edge a scanner has left."""
    light = image[::2, ::2, 1] > BARE_PAGE
    rows, columns = (np.flatnonzero(light.mean(axis) > 0.5) for axis in (1, 0))
    if not (len(rows) and len(columns)):
        return False
    rim = round(PAGE_RIM * min(len(rows), len(columns)))
    page = image[::2, ::2][rows[rim] : rows[-1 - rim] + 1, columns[rim] : columns[-1 - rim] + 1]
    return contrast(evenly_lit(page, crops.REACH_PX)) < FAINT


def advice_without_a_grid(image: Array) -> PhotoAdvice | None:
    """For a photo in which nothing was found. `None` if it is sharp and close enough to have shown a village."""
    grey = cv2.cvtColor(image[::2, ::2], cv2.COLOR_BGR2GRAY)
    detail = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((21, 21), np.uint8)) - grey
    rows, columns = np.nonzero(detail > detail.max() / 2)
    if len(rows) and 2 * max(np.ptp(rows), np.ptp(columns)) < SMALLEST_PX:
        return PhotoAdvice.CLOSER
    steepest = percentile(np.abs(np.diff(detail.astype(np.int16))), 99.9)
    return PhotoAdvice.STILL if steepest < SOFT_PHOTO * percentile(detail, 99.9) else None
