"""Having the networks look at every mark of a village that has been flattened one way up."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from village.array_type import Array
from village.game.board import CELLS
from village.game.marks import Field, Mark
from village.reading.mark_classes import CLEAR_PROBABILITY, Cover, Figure, Shape
from village.reading.scan import Prediction, View
from village.scanner.locate.located_village import Flat
from village.scanner.locate.warp import Warp
from village.scanner.observer import Observer, ScanStage, side_by_side
from village.scanner.recognise import crops, free_writing, networks, presence, turn_numbers
from village.scanner.recognise.covers import Covers, Hidden
from village.scanner.recognise.ink import colours_of
from village.scanner.recognise.networks import FigurePredictions
from village.scanner.recognise.small_signs import are_small_signs, see_as_on_our_sheet
from village.sheet.layout import CELL_BOXES, TURN_BOXES, Box, Layout

# Nothing can be told of a drawing once this share of its cell is hidden.
DRAWING_LOST_SHARE = 0.8
# Nothing can be told of a figure once this share of its box is hidden.
FIGURE_LOST_SHARE = 0.5
# Once this share of a box is hidden, its mark gets no embedding or colour, so it is not compared
# with other marks. The box also cannot be called blank, since a mark may be in the hidden part.
PARTLY_HIDDEN_SHARE = 0.2
# The strength of a figure in a printed box is measured this far inside the box, clear of the print.
BOX_RIM_MM = 1.2
# The strength of a turn number is measured in this part of each crop, clear of the drawing.
MIDDLE_OF_SPOT = np.s_[:, 11:29, 12:28]
# A turn number is small, so its strength is the mean of only this many of its darkest pixels.
SPOT_PIXELS = 12
# The colour of a drawing is measured in this part of its cell. The part is clear of the lines, and
# of the points and the turn box of our own sheet.
COLOUR_BOXES = tuple(Box(cell.x + 2.5, cell.y + 3, 11, 13) for cell in CELL_BOXES)

# Each turn number, roll and score has a prediction for each of its figures, from left to right.
Figures = dict[Mark, tuple[Prediction, ...]]


class FlatSheet:
    """A village flattened one way up, and what the networks see on it.

    The constructor looks only at the cells and at what hides them, which is enough to refuse a
    sheet. `view` then reads the figures too. Pass `flat` if the sheet has been flattened already.
    """

    def __init__(
        self,
        image: Array,
        warp: Warp,
        layout: Layout | None,
        observer: Observer,
        flat: Flat | None = None,
    ) -> None:
        self._layout = layout
        self._observer = observer
        self.colour, self.lit, self.ink = flat or Flat.of(image, warp)
        cell_crops = crops.cell_crops(self.ink)
        observer.picture(ScanStage.FLAT, lambda: self.lit)
        observer.picture(ScanStage.INK, lambda: 255 - self.ink)
        observer.picture(ScanStage.CELLS, lambda: side_by_side(cell_crops))

        self._cell_ink = presence.CellInk(cell_crops, is_our_layout=layout is not None)
        if not layout and are_small_signs(cell_crops, self._cell_ink):
            self._cells = see_as_on_our_sheet(cell_crops)
        else:
            self._cells = networks.see_cells(cell_crops)
        self.shape_probabilities = presence.judged_by_sheet(self._cells, self._cell_ink)

        covers = Covers(image, warp, self.colour)
        self._hidden_numbers: dict[Mark, list[Hidden]] = {}
        if layout:
            self.hidden_cells = covers.over(CELL_BOXES, printed_in=self.ink)
            self._hidden_turns = covers.over(TURN_BOXES)
            hidden_boxes = covers.over(layout.digit_boxes, printed_in=self.ink)
            by_box = dict(zip(layout.digit_boxes, hidden_boxes, strict=True))
            for mark, boxes in layout.number_boxes.items():
                self._hidden_numbers[mark] = [by_box[box] for box in boxes]
        else:
            self.hidden_cells = covers.over(CELL_BOXES)
            # On another board, a turn number may be anywhere in its cell.
            self._hidden_turns = self.hidden_cells

    def view(self, cost: float) -> View:
        """Return all the marks of this way up, which locating has given `cost` nats."""
        return View(self.drawings, self._figures(), cost, covers=self._covers())

    @cached_property
    def drawings(self) -> tuple[Prediction, ...]:
        """The prediction for the drawing in each cell."""
        patches = [crops.cut(self.lit, box)[::2, ::2] for box in COLOUR_BOXES]
        colours = colours_of(np.stack(patches))
        drawings = []
        for cell, hidden in enumerate(self.hidden_cells):
            probabilities = _distrusted(
                self.shape_probabilities[cell],
                hidden.share,
                lost_share=DRAWING_LOST_SHARE,
                blank=Shape.BLANK,
                unknown=Shape.UNKNOWN,
            )
            if hidden.share >= PARTLY_HIDDEN_SHARE:
                drawings.append(Prediction(probabilities))
            else:
                embedding = _stored_embedding(self._cells.embeddings[cell])
                drawings.append(Prediction(probabilities, embedding, colours[cell]))
        return tuple(drawings)

    def _covers(self) -> dict[Mark, Cover]:
        """Return what hides each mark that is wholly or partly hidden."""
        by_mark = {}
        for cell in CELLS:
            by_mark[Mark(Field.DRAWING, cell)] = self.hidden_cells[cell]
        for cell in CELLS:
            by_mark[Mark(Field.TURN, cell)] = self._hidden_turns[cell]
        for mark, hidden_boxes in self._hidden_numbers.items():
            by_mark[mark] = _most_hidden(hidden_boxes)
        return {mark: hidden.cover for mark, hidden in by_mark.items() if hidden.cover}

    def _figures(self) -> Figures:
        """Return the turn numbers and, on our own sheet, the numbers in the fields below them."""
        spots = turn_numbers.spots_of(self._cells, is_our_layout=self._layout is not None)
        spot_crops = turn_numbers.spot_crops(self.ink, spots)
        if self._layout:
            field_crops = crops.number_crops(self.ink, self._layout)
        else:
            field_crops = np.zeros((0, crops.FIGURE_PX, 2 * crops.FIGURE_PX), np.uint8)
        in_fields, at_spots = networks.see_numbers(field_crops, spot_crops)
        in_fields, at_spots = self._without_ghosts(in_fields, at_spots, spot_crops)

        figures = self._turn_figures(turn_numbers.turn_numbers(spots, at_spots))
        if spots:
            self._observer.picture(ScanStage.TURN_NUMBERS, lambda: side_by_side(spot_crops))
        if self._layout:
            self._observer.picture(ScanStage.NUMBERS, lambda: side_by_side(field_crops))
            figures |= self._field_figures(in_fields)
            figures |= _scores_written_as_sums(figures, field_crops, self._layout)
        return figures

    def _turn_figures(self, turns: FigurePredictions) -> Figures:
        figures: Figures = {}
        for cell, hidden in enumerate(self._hidden_turns):
            figure = _figure(turns.probabilities[cell], turns.embeddings[cell], hidden)
            figures[Mark(Field.TURN, cell)] = (figure,)
        return figures

    def _field_figures(self, in_fields: FigurePredictions) -> Figures:
        figures: Figures = {}
        for field, (mark, hidden_boxes) in enumerate(self._hidden_numbers.items()):
            places = len(hidden_boxes)
            # If one box of a number is hidden, we distrust all its figures: a visible 4 may be the
            # whole number, or the tens, or the units. The exception is a roll, in which each die
            # has a box of its own.
            if mark.field is not Field.ROLL:
                hidden_boxes = [_most_hidden(hidden_boxes)] * places
            # The network always reads three places. A field with two boxes uses the last two.
            probabilities = in_fields.probabilities[field, -places:]
            embeddings = in_fields.embeddings[field, -places:]
            figures[mark] = tuple(map(_figure, probabilities, embeddings, hidden_boxes))
        return figures

    def _without_ghosts(
        self,
        in_fields: FigurePredictions,
        at_spots: FigurePredictions,
        spot_crops: Array,
    ) -> tuple[FigurePredictions, FigurePredictions]:
        """Return both sets of figures, with the faintest figures moved towards being blank.

        A number that is far fainter than the player's other marks is probably a ghost, left from
        an earlier game.
        """
        field_strengths = self._field_strengths()
        spot_strengths = presence.strength_of(spot_crops[MIDDLE_OF_SPOT], SPOT_PIXELS)
        drawn = 1 - self.shape_probabilities[:, Shape.BLANK]
        cell_strengths = self._cell_ink.beyond_lines.strength
        # This is a weighted mean, in which each cell counts by its probability of being drawn in.
        drawing_strength = cell_strengths @ drawn / drawn.sum()
        field_ghosts = presence.ghost_probabilities(
            field_strengths, field_strengths, drawing_strength
        )
        spot_ghosts = presence.ghost_probabilities(
            spot_strengths, field_strengths, drawing_strength
        )
        faded_fields = _faded(in_fields, field_ghosts[:, None, None])
        faded_spots = _faded(at_spots, spot_ghosts[:, None])
        return faded_fields, faded_spots

    def _field_strengths(self) -> Array:
        """Return the strength of the darkest box of each field. Another board has no fields."""
        strengths = []
        if self._layout:
            for boxes in self._layout.number_boxes.values():
                strengths.append(max(self._strength_in(box) for box in boxes))
        return np.array(strengths)

    def _strength_in(self, box: Box) -> float:
        inside = crops.cut(self.ink, box.inset(BOX_RIM_MM))
        return float(presence.strength_of(inside[None])[0])


def _scores_written_as_sums(figures: Figures, field_crops: Array, layout: Layout) -> Figures:
    """Return new figures for the scores that are written as a sum, like `4+1`.

    The `numbers` network sees a sum as two figures or as a scribble. So every score that is not
    clearly a single figure is shown to the `writing` network, which knows the plus sign.
    """
    marks = []
    crowded_crops = []
    for mark, crop in zip(layout.number_boxes, field_crops, strict=True):
        if mark.field is Field.SCORE and not _is_clearly_one_figure(figures[mark]):
            marks.append(mark)
            crowded_crops.append(crop)
    if not marks:
        return {}
    sums: Figures = {}
    for index, sum_figures in free_writing.sums_in(np.array(crowded_crops)).items():
        sums[marks[index]] = tuple(figure.prediction for figure in sum_figures)
    return sums


def _is_clearly_one_figure(score: Sequence[Prediction]) -> bool:
    tens, units = score
    has_no_tens = tens.probabilities[Figure.BLANK] > CLEAR_PROBABILITY
    has_legible_units = units.probabilities[Figure.UNKNOWN] < 1 - CLEAR_PROBABILITY
    return has_no_tens and has_legible_units


def _faded(figures: FigurePredictions, ghost_probabilities: Array) -> FigurePredictions:
    """Return the figures with the probability of being a ghost given to `Figure.BLANK`.

    A figure that is probably a ghost also loses its embedding, since it is not of this game.
    """
    is_blank_class = np.arange(figures.probabilities.shape[-1]) == Figure.BLANK
    if_real = figures.probabilities * (1 - ghost_probabilities)
    if_ghost = is_blank_class * ghost_probabilities
    is_real = ghost_probabilities < 0.5
    return FigurePredictions(if_real + if_ghost, figures.embeddings * is_real)


def _most_hidden(hidden_boxes: Sequence[Hidden]) -> Hidden:
    return max(hidden_boxes, key=lambda hidden: hidden.share)


def _figure(probabilities: Array, embedding: Array, hidden: Hidden) -> Prediction:
    """Return the prediction for one figure, allowing for how much of its box is hidden."""
    distrusted = _distrusted(
        probabilities,
        hidden.share,
        lost_share=FIGURE_LOST_SHARE,
        blank=Figure.BLANK,
        unknown=Figure.UNKNOWN,
    )
    if hidden.share >= PARTLY_HIDDEN_SHARE:
        return Prediction(distrusted)
    return Prediction(distrusted, _stored_embedding(embedding))


def _stored_embedding(embedding: Array) -> tuple[float, ...] | None:
    """Return an embedding as a `Prediction` keeps it. An array of zeros means no embedding."""
    if not embedding.any():
        return None
    return tuple(embedding.round(3).tolist())


def _distrusted(
    probabilities: Array,
    hidden_share: float,
    lost_share: float,
    blank: int,
    unknown: int,
) -> tuple[float, ...]:
    """Return a mark's probabilities, allowing for the share of its box that is hidden.

    The more is hidden, the more probability moves to the class `unknown`. At `lost_share`, all of
    the probability has moved.
    """
    lost = min(1.0, hidden_share / lost_share)
    kept = probabilities * (1 - lost)
    if hidden_share >= PARTLY_HIDDEN_SHARE:
        kept[blank] = 0
    kept[unknown] += max(0.0, 1 - kept.sum())
    return tuple(kept.tolist())
