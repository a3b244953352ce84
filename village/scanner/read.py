"""Flatten, crop and classify one located village, and judge whether the result is worth scoring."""

from __future__ import annotations

import cv2
import numpy as np

from village.scanner import crops, networks
from village.scanner.align import TURN_BOXES, unseen
from village.scanner.arrays import Array
from village.scanner.ink import evenly_lit, ink_of
from village.scanner.locate import Located
from village.scanner.marks import DRAWING_BLANK, DRAWING_OTHER, Marks, Odds, Scan
from village.scanner.warp import Warp
from village.scoring.rules import DRAWINGS_AFTER
from village.sheet.layout import CELL_BOXES, DIGIT_BOXES, GRID, Box
from village.words import Text, VillageError

TABLE_BOXES = tuple(box for _, box in DIGIT_BOXES[len(TURN_BOXES) :])
# Below this a turn number is under 15 pixels high.
SMALL_PX_PER_MM = 3.0
# Paper darker than this, out of 255, was photographed in too little light.
DIM_PAPER = 75
# The steepest edges of a sharp sheet climb this share of full ink in one pixel, or more.
SOFT_EDGES = 0.16
# With more unreadable cells than this, asking about each is worse than a new photo.
MAX_UNREADABLE = 9
MAX_CELLS_OUTSIDE = 3


def read_sheet(image: Array, located: Located, name: str, keep_picture: bool) -> Scan:
    """Raises VillageError if it is blank, too poor to read, or a grid of something else."""
    outside = _outside(image, located.warp, CELL_BOXES).sum()
    if outside > MAX_CELLS_OUTSIDE:
        raise VillageError(Text("error.cut_off" if located.own_sheet else "error.no_village", name=name))
    ways_up: list[Marks] = []
    advice = None
    for cost, warp in located.ways_up:
        flat = warp.flatten(image)
        ink = ink_of(flat, crops.REACH_PX)
        windows = crops.OWN_DRAWING_WINDOWS if located.own_sheet else crops.BOARD_DRAWING_WINDOWS
        drawings = networks.classify("drawings", crops.crops(ink, windows, crops.DRAWING_PX))
        hidden = _outside(image, warp, CELL_BOXES) | (located.own_sheet and unseen(ink, CELL_BOXES))
        _distrust(drawings, hidden)
        if not ways_up:
            advice = Text("error.advice_whole") if outside else _advice(flat, ink, warp)
            _refuse_unless_village(drawings, hidden, located.own_sheet, name, advice)
        digits = _digits(image, warp, ink) if located.own_sheet else {}
        picture = cv2.imencode(".jpg", evenly_lit(flat, crops.REACH_PX))[1].tobytes() if keep_picture else None
        ways_up.append(Marks(drawings.tolist(), digits, cost, picture))
    return Scan(tuple(ways_up), located.own_sheet, advice)


def _digits(image: Array, warp: Warp, ink: Array) -> dict[str, list[Odds]]:
    odds = networks.classify("digits", crops.crops(ink, crops.DIGIT_WINDOWS, crops.DIGIT_PX))
    hidden = np.concatenate([unseen(ink, TURN_BOXES), unseen(ink, TABLE_BOXES)])
    _distrust(odds, hidden)
    odds[_outside(image, warp, TURN_BOXES + TABLE_BOXES)] = np.eye(odds.shape[1])[-1]
    digits: dict[str, list[Odds]] = {}
    for (field, _), box_odds in zip(DIGIT_BOXES, odds.tolist(), strict=True):
        digits.setdefault(field, []).append(box_odds)
    return digits


def _outside(image: Array, warp: Warp, boxes: tuple[Box, ...]) -> Array:
    """Which boxes have more than their rim beyond the photo's edge."""
    corners_mm = np.array([box.corners for box in boxes])
    inner_px = warp(corners_mm * 0.7 + corners_mm.mean(1, keepdims=True) * 0.3)
    return np.asarray(((inner_px < 0) | (inner_px > image.shape[1::-1])).any((1, 2)))


def _distrust(odds: Array, hidden: Array) -> None:
    """Where the print is not seen, bare paper proves nothing. The last two classes are blank and other."""
    odds[hidden, -1] += odds[hidden, -2] + 0.1
    odds[hidden, -2] = 0
    odds /= odds.sum(1, keepdims=True)


def _advice(flat: Array, ink: Array, warp: Warp) -> Text | None:
    if warp.px_per_mm < SMALL_PX_PER_MM:
        return Text("error.advice_closer")
    if np.median(crops.cut(flat, GRID)[::8, ::8, 1]) < DIM_PAPER:
        return Text("error.advice_light")
    rows = crops.cut(ink, GRID)[::4].astype(np.int16)
    if np.percentile(np.abs(np.diff(rows)), 99) < SOFT_EDGES * np.percentile(rows, 99.5):
        return Text("error.advice_still")
    return None


def _refuse_unless_village(drawings: Array, hidden: Array, own_sheet: bool, name: str, advice: Text | None) -> None:
    counts = np.bincount(drawings.argmax(1), minlength=drawings.shape[1])
    projects, drawn = counts[:DRAWING_BLANK], counts[:DRAWING_BLANK].sum()
    unreadable = (hidden | (drawings.max(1) < 0.7) | (drawings.argmax(1) == DRAWING_OTHER)).sum()
    if counts[DRAWING_BLANK] == len(drawings) and unreadable <= 2:
        raise VillageError(Text("error.blank" if own_sheet else "error.blank_grid", name=name))
    if not own_sheet:
        # A form of ticks or rings has the grid too, but not a village's mix of projects.
        mixed = (projects[:-1] > 0).sum() >= (2 if drawn < 12 else 3) and projects.max() <= 2 + 0.65 * drawn
        plain = (drawings[:, :DRAWING_BLANK].max(1) > 0.9).sum() >= 0.55 * (drawn + counts[DRAWING_OTHER])
        if not (mixed and plain) or drawn > DRAWINGS_AFTER[-1] + 4 or unreadable > MAX_UNREADABLE:
            raise VillageError(Text("error.no_village", name=name))
    if unreadable > MAX_UNREADABLE or not drawn:
        raise VillageError(Text("error.too_poor", name=name, advice=advice or Text("error.advice_general")))
