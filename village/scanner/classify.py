"""Flatten one located village, and have the networks look at each of its marks."""

from __future__ import annotations

import cv2
import numpy as np

from village.reading.classes import Figure, Shape
from village.reading.scan import Advice, Scan, Seen, View
from village.scanner import crops, networks, numbering
from village.scanner.align import unseen
from village.scanner.arrays import Array
from village.scanner.ink import FAINT, colour_of, contrast
from village.scanner.locate import Flat, Located
from village.scanner.quality import advice_for, check_village
from village.scanner.warp import Warp
from village.scanner.witness import Stage, Witness, located_on, side_by_side
from village.scoring.board import CELLS
from village.scoring.game import Field, Mark
from village.sheet.layout import CELL_BOXES, NUMBER_BOXES, TABLE_BOXES, Box
from village.words import Cause, Text, VillageError

MAX_CELLS_OUTSIDE = 3
# A box is outside the photo if more than this share of it, from its rim inward, is.
RIM = 0.3
# Where the print is hidden, whatever seems to be there has these odds of being something else.
HIDDEN_DOUBT = 0.1
# Skin and most objects differ from paper by more than this, in the logarithm of red over blue. Shadows differ less.
OTHER_HUE = 0.25
# The part of each cell whose colour is the drawing's: clear of the lines and of our sheet's points and turn box.
COLOUR_BOXES = tuple(Box(cell.x + 2.5, cell.y + 3, 11, 13) for cell in CELL_BOXES)


def classify_sheet(
    image: Array, located: Located, name: str, keep_picture: bool, witness: Witness, vouched: bool = False
) -> Scan:
    """Raises VillageError if it is blank, too poor to read, or a grid of something else."""
    witness.picture(Stage.LOCATED, lambda: located_on(image, located.warp))
    outside = _outside(image, located.warp, CELL_BOXES).sum()
    if outside > MAX_CELLS_OUTSIDE:
        raise VillageError(Text("error.cut_off" if located.own_sheet else "error.no_village", name=name))
    views: list[View] = []
    advice = None
    for cost, warp in located.ways_up:
        sheet = _FlatSheet(image, warp, located.own_sheet, witness, None if views else located.flat)
        drawings = sheet.drawings()
        if not views:
            if warp.is_mirrored and contrast(sheet.lit) < FAINT:
                raise VillageError(Text("error.show_through", name=name), Cause.NOTHING_THERE)
            advice = Advice.WHOLE if outside else advice_for(sheet.flat, sheet.ink, warp)
            check_village(drawings, sheet.hidden_cells, located.own_sheet, name, advice, vouched)
        picture = cv2.imencode(".jpg", sheet.lit)[1].tobytes() if keep_picture else None
        views.append(View(drawings, sheet.figures(), cost, picture))
    scan = Scan(tuple(views), located.own_sheet, advice)
    witness.scanned(scan)
    return scan


class _FlatSheet:
    """A village flattened one way up."""

    def __init__(self, image: Array, warp: Warp, own_sheet: bool, witness: Witness, flat: Flat | None) -> None:
        self.image, self.warp, self.own_sheet, self.witness = image, warp, own_sheet, witness
        self.flat, self.lit, self.ink = flat or Flat.of(image, warp)
        cell_crops = crops.cell_crops(self.ink)
        witness.picture(Stage.FLAT, lambda: self.lit)
        witness.picture(Stage.INK, lambda: 255 - self.ink)
        witness.picture(Stage.CELLS, lambda: side_by_side(cell_crops))
        self.cells = networks.see_cells(cell_crops)
        self.hidden_cells = _outside(image, warp, CELL_BOXES)
        if own_sheet:
            looks_bare = self.cells.odds[:, Shape.BLANK] > 0.5
            self.hidden_cells |= unseen(self.ink, CELL_BOXES) | (looks_bare & _not_paper(self.flat))

    def drawings(self) -> tuple[Seen, ...]:
        odds = _distrusted(self.cells.odds, self.hidden_cells, Shape.BLANK, Shape.UNKNOWN)
        comparable = ~self.hidden_cells & (odds[:, Shape.BLANK] < 0.5)
        return tuple(
            _seen(odds[cell], self.cells.looks[cell], colour_of(crops.cut(self.lit, COLOUR_BOXES[cell])))
            if comparable[cell]
            else Seen(tuple(odds[cell].tolist()))
            for cell in CELLS
        )

    def figures(self) -> dict[Mark, tuple[Seen, ...]]:
        """The turn numbers and, on our own sheet, the dice and the player's count."""
        spots = numbering.spots_of(self.cells, self.own_sheet)
        spot_crops, field_crops = numbering.spot_crops(self.ink, spots), crops.number_crops(self.ink)
        fields, at_spots = networks.see_numbers(field_crops if self.own_sheet else field_crops[:0], spot_crops)
        turns = numbering.turn_numbers(spots, at_spots)
        figures: dict[Mark, tuple[Seen, ...]] = {
            Mark(Field.TURN, cell): (_seen(turns.odds[cell], turns.looks[cell]),) for cell in CELLS
        }
        if spots:
            self.witness.picture(Stage.TURN_NUMBERS, lambda: side_by_side(spot_crops))
        if self.own_sheet:
            self.witness.picture(Stage.NUMBERS, lambda: side_by_side(field_crops))
            figures |= self._numbers(fields)
        return figures

    def _numbers(self, fields: networks.Figures) -> dict[Mark, tuple[Seen, ...]]:
        hidden = dict(zip(TABLE_BOXES, unseen(self.ink, TABLE_BOXES), strict=True))
        outside = dict(zip(TABLE_BOXES, _outside(self.image, self.warp, TABLE_BOXES), strict=True))
        numbers = {}
        for (mark, boxes), odds, looks in zip(NUMBER_BOXES.items(), fields.odds, fields.looks, strict=True):
            odds, looks = odds[-len(boxes) :], looks[-len(boxes) :]
            if any(outside[box] for box in boxes):
                odds, looks = np.eye(odds.shape[1])[[Figure.UNKNOWN] * len(boxes)], 0 * looks
            elif any(hidden[box] for box in boxes):
                odds = _distrusted(odds, np.ones(len(boxes), bool), Figure.BLANK, Figure.UNKNOWN)
            numbers[mark] = tuple(map(_seen, odds, looks))
        return numbers


def _seen(odds: Array, look: Array, colour: tuple[float, ...] | None = None) -> Seen:
    return Seen(tuple(odds.tolist()), tuple(look.round(3).tolist()) if look.any() else None, colour)


def _outside(image: Array, warp: Warp, boxes: tuple[Box, ...]) -> Array:
    """Which boxes have more than their rim beyond the photo's edge."""
    corners_mm = np.array([box.corners for box in boxes])
    inner_px = warp(corners_mm * (1 - RIM) + corners_mm.mean(1, keepdims=True) * RIM)
    return np.asarray(((inner_px < 0) | (inner_px > image.shape[1::-1])).any((1, 2)))


def _not_paper(flat: Array) -> Array:
    """Which cells are of another hue than the rest. Dividing out the light turns a fingertip into bare paper."""
    blue, _, red = np.array([cv2.mean(crops.cut(flat, box))[:3] for box in COLOUR_BOXES]).T + 1
    warmth = np.log(red / blue)
    return np.asarray(np.abs(warmth - np.median(warmth)) > OTHER_HUE)


def _distrusted(odds: Array, hidden: Array, blank: int, unknown: int) -> Array:
    """Where the print is not seen, bare paper proves nothing."""
    odds = odds.copy()
    odds[hidden, unknown] += odds[hidden, blank] + HIDDEN_DOUBT
    odds[hidden, blank] = 0
    return np.asarray(odds / odds.sum(1, keepdims=True))
