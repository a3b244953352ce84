"""Flatten one located village, and have the networks look at each of its marks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import CELLS
from village.game.marks import Field, Mark
from village.reading.mark_classes import PLAIN, Cover, Figure, Shape
from village.reading.marks.field_costs import is_written
from village.reading.scan import Objection, PhotoAdvice, Prediction, Scan, View
from village.reading.village_resemblance import objection_to
from village.scanner.locate.find_sheets import Flat, Located
from village.scanner.locate.warp import Warp
from village.scanner.observer import Observer, ScanStage, located_on, side_by_side
from village.scanner.quality import advice_for, check_legible
from village.scanner.recognise import crops, free_writing, networks, presence, turn_numbers
from village.scanner.recognise.covers import Covers, Hidden, outside
from village.scanner.recognise.ink import FAINT, colours_of, contrast
from village.scanner.recognise.margins import WayUp, with_lists
from village.scanner.recognise.networks import FigurePredictions
from village.scanner.recognise.small_signs import are_small_signs, see_as_on_our_sheet
from village.sheet.layout import CELL_BOXES, GRID, NUMBER_BOXES, SHEET, TABLE_BOXES, TURN_BOXES, Box
from village.words import Cause, Text, VillageError

# With the middles of more cells than this beyond the photo's edge, it shows only part of a village.
MAX_CELLS_OUTSIDE = 3
FEWEST_DRAWINGS_FOR_LISTS = 17
# With a smaller share of the rulebook's shapes than this, a village is in its player's own signs.
RULEBOOK_SHARE = 0.7
# Nothing can be told of a drawing, or of a figure, once this share of its box is hidden.
DRAWING_LOST, FIGURE_LOST = 0.8, 0.5
# From this share on, what is left of a drawing is not compared with others, and bare paper beside it proves nothing.
PARTLY_HIDDEN = 0.2
# A figure's strength is taken this far inside its printed box, or from so many pixels in the middle of its crop.
BOX_RIM_MM, SPOT_PIXELS, MIDDLE_OF_SPOT = 1.2, 12, np.s_[:, 11:29, 12:28]
# The part of each cell whose colour is the drawing's: clear of the lines and of our sheet's points and turn box.
COLOUR_BOXES = tuple(Box(cell.x + 2.5, cell.y + 3, 11, 13) for cell in CELL_BOXES)


def classify_sheet(
    image: Array, located: Located, name: str, keep_picture: bool, observer: Observer
) -> Scan:
    """Raises VillageError if it is cut off, blank, or too poor a photo to read."""
    observer.picture(ScanStage.LOCATED, lambda: located_on(image, located.warp))
    middles_px = located.warp(np.array([box.centre for box in CELL_BOXES]))
    if outside(middles_px, image.shape[1::-1]).sum() > MAX_CELLS_OUTSIDE:
        raise VillageError(Text("error.cut_off", name=name))
    first = _FlatSheet(image, located.warp, located.is_our_layout, observer, located.flat)
    if located.warp.is_mirrored and contrast(first.lit) < FAINT:
        raise VillageError(Text("error.show_through", name=name), Cause.NOTHING_THERE)
    cut_off = any(hidden.cover is Cover.EDGE for hidden in first.hidden_cells)
    advice = PhotoAdvice.WHOLE if cut_off else advice_for(first.flat, first.ink, located.warp)
    check_legible(first.drawings, first.hidden_cells, located.is_our_layout, name, advice)

    ways = [WayUp(first.view(0.0), located.warp, first.lit)]
    blank = first.shape_probabilities[:, Shape.BLANK].sum()
    in_own_signs = first.shape_probabilities[:, : Shape.BLANK].sum() < RULEBOOK_SHARE * (
        len(CELLS) - blank
    )
    for cost, warp in located.other_ways_up(in_own_signs):
        other = _FlatSheet(image, warp, located.is_our_layout, observer, None)
        ways.append(WayUp(other.view(cost), warp, other.lit))
    objection = _objection(located, ways[0].view, in_own_signs)
    # Lists are sought only once a game is nearly over, and beside our own sheet only if its boxes are unused.
    if len(CELLS) - blank > FEWEST_DRAWINGS_FOR_LISTS and not _has_dice_or_scores(ways[0].view):
        ways = with_lists(image, ways, SHEET if located.is_our_layout else GRID.inset(-1), observer)

    views = [
        replace(way.view, picture=_jpeg(way.picture)) if keep_picture else way.view for way in ways
    ]
    scan = Scan(tuple(views), located.is_our_layout, advice, objection)
    observer.scanned(scan, [way.picture for way in ways])
    return scan


def _has_dice_or_scores(view: View) -> bool:
    numbers = (figures for mark, figures in view.figures.items() if not mark.cell)
    return sum(is_written([figure.probabilities for figure in figures]) for figures in numbers) > 1


def _jpeg(picture: Array) -> bytes:
    return cv2.imencode(".jpg", picture)[1].tobytes()


def _objection(located: Located, view: View, in_own_signs: bool) -> Objection | None:
    if located.is_our_layout:
        return None
    if located.oversized or (located.by_larger_grid and in_own_signs):
        return Objection.OTHER_SIZE
    return objection_to(view)


class _FlatSheet:
    """A village flattened one way up."""

    def __init__(
        self, image: Array, warp: Warp, is_our_layout: bool, observer: Observer, flat: Flat | None
    ) -> None:
        self.is_our_layout, self.observer = is_our_layout, observer
        self.flat, self.lit, self.ink = flat or Flat.of(image, warp)
        self.cell_crops = crops.cell_crops(self.ink)
        observer.picture(ScanStage.FLAT, lambda: self.lit)
        observer.picture(ScanStage.INK, lambda: 255 - self.ink)
        observer.picture(ScanStage.CELLS, lambda: side_by_side(self.cell_crops))
        self.cell_ink = presence.CellInk(self.cell_crops, is_our_layout)
        small_signs = not is_our_layout and are_small_signs(self.cell_crops, self.cell_ink)
        self.cells = (
            see_as_on_our_sheet(self.cell_crops)
            if small_signs
            else networks.see_cells(self.cell_crops)
        )
        self.shape_probabilities = presence.judged_by_sheet(self.cells, self.cell_ink)

        covers = Covers(image, warp, self.flat)
        self.hidden_cells = covers.over(CELL_BOXES, self.ink if is_our_layout else None)
        # On another board a turn number may be anywhere in its cell.
        self.hidden_turns = covers.over(TURN_BOXES) if is_our_layout else self.hidden_cells
        by_box = (
            dict(zip(TABLE_BOXES, covers.over(TABLE_BOXES, self.ink), strict=True))
            if is_our_layout
            else {}
        )
        self.hidden_numbers = {
            mark: [by_box[box] for box in boxes] for mark, boxes in NUMBER_BOXES.items() if by_box
        }

    def view(self, cost: float) -> View:
        return View(self.drawings, self._figures(), cost, covers=self._covers())

    def _covers(self) -> dict[Mark, Cover]:
        hidden = {
            **{Mark(Field.DRAWING, cell): self.hidden_cells[cell] for cell in CELLS},
            **{Mark(Field.TURN, cell): self.hidden_turns[cell] for cell in CELLS},
            **{mark: _most_hidden(boxes) for mark, boxes in self.hidden_numbers.items()},
        }
        return {mark: cover for mark, (_, cover) in hidden.items() if cover}

    @cached_property
    def drawings(self) -> tuple[Prediction, ...]:
        drawings = []
        colours = colours_of(np.stack([crops.cut(self.lit, box)[::2, ::2] for box in COLOUR_BOXES]))
        for cell, hidden in enumerate(self.hidden_cells):
            seen = _distrusted(
                self.shape_probabilities[cell],
                hidden.share,
                DRAWING_LOST,
                Shape.BLANK,
                Shape.UNKNOWN,
            )
            if hidden.share >= PARTLY_HIDDEN:
                drawings.append(Prediction(tuple(seen.tolist())))
            else:
                drawings.append(_seen(seen, self.cells.embeddings[cell], colours[cell]))
        return tuple(drawings)

    def _figures(self) -> dict[Mark, tuple[Prediction, ...]]:
        """The turn numbers and, on our own sheet, the dice and the player's count."""
        spots = turn_numbers.spots_of(self.cells, self.is_our_layout)
        spot_crops, field_crops = (
            turn_numbers.spot_crops(self.ink, spots),
            crops.number_crops(self.ink),
        )
        fields, at_spots = networks.see_numbers(
            field_crops if self.is_our_layout else field_crops[:0], spot_crops
        )
        fields, at_spots = self._without_ghosts(fields, at_spots, spot_crops)
        turns = turn_numbers.turn_numbers(spots, at_spots)
        figures: dict[Mark, tuple[Prediction, ...]] = {
            Mark(Field.TURN, cell): (
                _figure(turns.probabilities[cell], turns.embeddings[cell], self.hidden_turns[cell]),
            )
            for cell in CELLS
        }
        if spots:
            self.observer.picture(ScanStage.TURN_NUMBERS, lambda: side_by_side(spot_crops))
        if self.is_our_layout:
            self.observer.picture(ScanStage.NUMBERS, lambda: side_by_side(field_crops))
        for (mark, boxes), probabilities, embeddings in zip(
            self.hidden_numbers.items(), fields.probabilities, fields.embeddings, strict=True
        ):
            # A figure that is not seen may belong to any place of its number, but each die has its own box.
            hidden = boxes if mark.field is Field.ROLL else [_most_hidden(boxes)] * len(boxes)
            figures[mark] = tuple(
                map(_figure, probabilities[-len(boxes) :], embeddings[-len(boxes) :], hidden)
            )
        return figures | _sums(figures, field_crops) if self.is_our_layout else figures

    def _without_ghosts(
        self, fields: FigurePredictions, at_spots: FigurePredictions, spot_crops: Array
    ) -> tuple[FigurePredictions, FigurePredictions]:
        """A number far fainter than this player's others is likely left from an earlier game."""
        in_fields = np.array(
            [self._strength_in(boxes) for boxes in NUMBER_BOXES.values() if self.is_our_layout]
        )
        in_spots = presence.strength_of(spot_crops[MIDDLE_OF_SPOT], SPOT_PIXELS)
        drawn = 1 - self.shape_probabilities[:, Shape.BLANK]
        drawing_strength = self.cell_ink.beyond_lines.strength @ drawn / drawn.sum()
        of_fields = presence.ghost_probabilities(in_fields, in_fields, drawing_strength)
        of_spots = presence.ghost_probabilities(in_spots, in_fields, drawing_strength)
        return _faded(fields, of_fields[:, None, None]), _faded(at_spots, of_spots[:, None])

    def _strength_in(self, boxes: Sequence[Box]) -> float:
        insides = (crops.cut(self.ink, box.inset(BOX_RIM_MM)) for box in boxes)
        return max(float(presence.strength_of(inside[None])[0]) for inside in insides)


def _sums(
    figures: dict[Mark, tuple[Prediction, ...]], field_crops: Array
) -> dict[Mark, tuple[Prediction, ...]]:
    """The scores that are written like `4+1`. The network for numbers sees those as two figures, or as a scribble."""
    crowded = {
        mark: crop
        for mark, crop in zip(NUMBER_BOXES, field_crops, strict=True)
        if mark.field is Field.SCORE and not _is_one_plain_figure(figures[mark])
    }
    found = free_writing.sums_in(np.array(list(crowded.values()))) if crowded else {}
    marks = list(crowded)
    return {marks[index]: tuple(figure.prediction for figure in found[index]) for index in found}


def _is_one_plain_figure(number: Sequence[Prediction]) -> bool:
    tens, units = number
    return (
        tens.probabilities[Figure.BLANK] > PLAIN and units.probabilities[Figure.UNKNOWN] < 1 - PLAIN
    )


def _faded(figures: FigurePredictions, ghost_probabilities: Array) -> FigurePredictions:
    blank = np.arange(figures.probabilities.shape[-1]) == Figure.BLANK
    return FigurePredictions(
        figures.probabilities * (1 - ghost_probabilities) + blank * ghost_probabilities,
        figures.embeddings * (ghost_probabilities < 0.5),
    )


def _most_hidden(boxes: Sequence[Hidden]) -> Hidden:
    return max(boxes, key=lambda hidden: hidden.share)


def _figure(probabilities: Array, embedding: Array, hidden: Hidden) -> Prediction:
    seen = _distrusted(probabilities, hidden.share, FIGURE_LOST, Figure.BLANK, Figure.UNKNOWN)
    return _seen(seen, embedding * (hidden.share < PARTLY_HIDDEN))


def _seen(
    probabilities: Array, embedding: Array, colour: tuple[float, ...] | None = None
) -> Prediction:
    return Prediction(
        tuple(probabilities.tolist()),
        tuple(embedding.round(3).tolist()) if embedding.any() else None,
        colour,
    )


def _distrusted(
    probabilities: Array, hidden_share: float, lost_at: float, blank: int, unknown: int
) -> Array:
    """The more of a mark is hidden, the more of its probability goes to its being unknown."""
    lost = min(1.0, hidden_share / lost_at)
    kept = probabilities * (1 - lost)
    if hidden_share >= PARTLY_HIDDEN:
        kept[blank] = 0
    kept[unknown] += max(0.0, 1 - kept.sum())
    return np.asarray(kept)
