"""Turning one located village into a `Scan`: a view of its marks for each way up it may be."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import CELLS
from village.reading.mark_classes import Cover, Shape
from village.reading.marks.field_costs import is_written
from village.reading.scan import Objection, PhotoAdvice, Scan, View
from village.reading.village_resemblance import objection_to
from village.scanner.coordinates import size_of
from village.scanner.locate.located_village import Located
from village.scanner.observer import Observer, ScanStage, located_on
from village.scanner.quality import advice_for, check_legible
from village.scanner.recognise.covers import outside
from village.scanner.recognise.flat_sheet import FlatSheet
from village.scanner.recognise.ink import FAINT_CONTRAST, contrast
from village.scanner.recognise.margins import PicturedView, with_lists
from village.scanner.recognise.printed_name import printed_name
from village.sheet.layout import CELL_BOXES, GRID, SHEET
from village.words import Cause, Text, VillageError

# If more cells than this have their middles beyond the photo's edge, the village is cut off.
MAX_CELLS_OUTSIDE = 3
# Lists of dice and scores are sought only once a game is nearly over, which means that the village
# has more drawings than this.
NEARLY_OVER_DRAWINGS = 17
# If a smaller share of the drawings than this are the rulebook's shapes, the player has drawn the
# village in signs of their own.
MIN_RULEBOOK_SHARE = 0.7


def classify_sheet(
    image: Array,
    located: Located,
    name: str,
    keep_picture: bool,
    observer: Observer,
    refuse_doubtful: bool,
) -> Scan:
    """Return what the networks see of one village in a photo.

    Raise VillageError if the village is cut off, hidden or blank, if it only shows through from
    the other side of the page, or if the photo is too poor to read. With `refuse_doubtful`, an
    objection to the grid raises the error too, which saves reading the other ways up and the lists.
    """
    observer.picture(ScanStage.LOCATED, lambda: located_on(image, located.warp))
    _check_in_photo(image, located, name)
    layout = located.layout
    is_our_layout = layout is not None
    likeliest = FlatSheet(image, located.warp, layout, observer, located.flat)
    if located.warp.is_mirrored and contrast(likeliest.lit) < FAINT_CONTRAST:
        raise VillageError(Text("error.show_through", name=name), Cause.NOTHING_THERE)
    advice = _advice(likeliest, located)
    check_legible(likeliest.drawings, likeliest.hidden_cells, is_our_layout, name, advice)

    # These counts are expected values, so they need not be whole numbers.
    drawings = len(CELLS) - likeliest.shape_probabilities[:, Shape.BLANK].sum()
    rulebook_drawings = likeliest.shape_probabilities[:, : Shape.BLANK].sum()
    in_own_signs = rulebook_drawings < MIN_RULEBOOK_SHARE * drawings

    likeliest_view = likeliest.view(cost=0.0)
    objection = _objection(located, likeliest_view, in_own_signs)
    if objection and refuse_doubtful:
        raise VillageError(Text("error.no_village", name=name))

    pictured_views = [PicturedView(likeliest_view, located.warp, likeliest.lit)]
    for cost, warp in located.other_ways_up(in_own_signs):
        sheet = FlatSheet(image, warp, layout, observer)
        pictured_views.append(PicturedView(sheet.view(cost), warp, sheet.lit))

    # A player who has used the boxes of our own sheet has no need of a list beside the sheet.
    if drawings > NEARLY_OVER_DRAWINGS and not _has_dice_or_scores(likeliest_view):
        board = SHEET if is_our_layout else GRID.inset(-1)
        pictured_views = with_lists(image, pictured_views, board, observer)

    views = tuple(_final_view(pictured, keep_picture) for pictured in pictured_views)
    scan = Scan(views, layout, advice, objection, _name_in_code(image, located))
    observer.scanned(scan, [pictured.picture for pictured in pictured_views])
    return scan


def _check_in_photo(image: Array, located: Located, name: str) -> None:
    middles_mm = np.array([box.centre for box in CELL_BOXES])
    is_outside = outside(located.warp(middles_mm), size_of(image))
    if is_outside.sum() > MAX_CELLS_OUTSIDE:
        raise VillageError(Text("error.cut_off", name=name))


def _name_in_code(image: Array, located: Located) -> str | None:
    if not (located.layout and located.layout.name_code):
        return None
    return printed_name(image, located.warp, located.layout.name_code)


def _advice(sheet: FlatSheet, located: Located) -> PhotoAdvice | None:
    if any(hidden.cover is Cover.EDGE for hidden in sheet.hidden_cells):
        return PhotoAdvice.WHOLE
    return advice_for(sheet.colour, sheet.ink, located.warp)


def _has_dice_or_scores(view: View) -> bool:
    """Return whether more than one of the numbers below the village has been filled in."""
    written = 0
    for mark, figures in view.figures.items():
        if not mark.cell and is_written([figure.probabilities for figure in figures]):
            written += 1
    return written > 1


def _objection(located: Located, view: View, in_own_signs: bool) -> Objection | None:
    """Return a reason to doubt that the grid is a village, or `None` if there is no reason."""
    if located.layout:
        return None
    if located.oversized or (located.by_larger_grid and in_own_signs):
        return Objection.OTHER_SIZE
    return objection_to(view)


def _final_view(pictured: PicturedView, keep_picture: bool) -> View:
    if not keep_picture:
        return pictured.view
    _, jpeg = cv2.imencode(".jpg", pictured.picture)
    return replace(pictured.view, picture=jpeg.tobytes())
