"""Whether a photo is good enough to read, and what to tell the player if it is not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from village.array_type import Array
from village.reading.mark_classes import Shape
from village.reading.scan import PhotoAdvice, Prediction
from village.scanner.blur import sharpness_of
from village.scanner.coordinates import percentile, square_kernel
from village.scanner.locate.warp import Warp
from village.scanner.recognise import crops
from village.scanner.recognise.covers import GLARE_SHARE, Hidden
from village.scanner.recognise.ink import FAINT_CONTRAST, contrast, evenly_lit
from village.sheet.layout import GRID
from village.words import Cause, Text, VillageError

# At a lower resolution than this, a turn number is under 15 pixels high.
SMALL_PX_PER_MM = 3.0
# Paper that is darker than this level, out of 255, was photographed in too little light.
DIM_PAPER_LEVEL = 75
# A flattened sheet is out of focus if it has less sharpness than this in its best direction.
# `blur.py` explains the measure. Steady simulated photos have over 0.1.
SOFT_SHEET_SHARPNESS = 0.08
# A sheet that a moving phone has smeared counts as blurred only if its sharpness in the direction
# of the smear is below this. At a higher sharpness, the smear is too short to make a digit unclear.
SMEARED_SHEET_SHARPNESS = 0.09
# If no grid was found, we measure the whole photo, at half its size. The photo is blurred if it has
# less sharpness than this in its worst direction.
BLURRED_PHOTO_SHARPNESS = 0.1
# A picture has no colour if its channels nowhere differ by more than this many levels, out of 255.
# In a colour photo, the light and the camera's noise make them differ by more, even if the sheet
# has only black print and grey pencil.
COLOURLESS_LEVELS = 2
# A cell is unreadable if no shape reaches this probability.
READABLE_PROBABILITY = 0.6
# A sheet is blank if every cell has more than this probability of being blank. The limit can be
# this low because a cell that holds a drawing gets an even lower probability. One such cell shows
# that the sheet was played, and the two drawings of the setup are enough to give one.
MAY_BE_BLANK_PROBABILITY = 0.05
# If more cells than this are hidden, or are unreadable in a poor photo, a new photo is less
# trouble for the player than a question about each cell.
MAX_UNREADABLE_CELLS = 9
# If more cells than this are almost wholly hidden, the search in `village.reading` may miss
# the game that was really played, and blame the player for a mistake.
MAX_WHOLLY_HIDDEN_CELLS = 3
# A cell counts as wholly hidden once more than this share of it cannot be seen.
WHOLLY_HIDDEN_SHARE = 0.7
# The paper of a bare page is lighter than this level, out of 255.
BARE_PAGE_LEVEL = 200
# A document scanner leaves a shadow just inside the page's edge, over this share of the page.
PAGE_RIM_SHARE = 0.04
# A village cannot be made out if it has fewer pixels a side than this.
SMALLEST_VILLAGE_PX = 300


def advice_for(flat: Array, ink: Array, warp: Warp) -> PhotoAdvice | None:
    """Return what would improve the photo of a flattened sheet, or `None` if it is good enough."""
    if warp.px_per_mm < SMALL_PX_PER_MM:
        return PhotoAdvice.CLOSER
    # We check for blur before darkness, because the advice on blur asks for more light too.
    if _is_blurred_sheet(ink):
        return PhotoAdvice.STILL
    sampled_pixels = crops.cut(flat, GRID)[::8, ::8]
    if percentile(sampled_pixels[..., 1], 50) < DIM_PAPER_LEVEL:
        return PhotoAdvice.LIGHT
    if np.ptp(sampled_pixels, axis=2).max() <= COLOURLESS_LEVELS:
        return PhotoAdvice.COLOUR
    return None


def _is_blurred_sheet(ink: Array) -> bool:
    sharpness = sharpness_of(crops.cut(ink, GRID), edge_percentile=99, ink_percentile=99.5)
    if sharpness.is_smeared and sharpness.worst < SMEARED_SHEET_SHARPNESS:
        return True
    return sharpness.best < SOFT_SHEET_SHARPNESS


def check_legible(
    drawings: Sequence[Prediction],
    hidden_cells: Sequence[Hidden],
    is_our_layout: bool,
    name: str,
    advice: PhotoAdvice | None,
) -> None:
    """Raise VillageError if the sheet is blank, or if the photo shows too little of the village.

    `advice` is `None` for a good photo. We refuse a photo for its unreadable drawings only if it is
    a poor photo. In a good photo, a drawing that we cannot read is just an unusual drawing.
    """
    covers = Counter(
        hidden.cover for hidden in hidden_cells if hidden.cover and hidden.share >= GLARE_SHARE
    )
    wholly_hidden = sum(hidden.share > WHOLLY_HIDDEN_SHARE for hidden in hidden_cells)
    if covers.total() > MAX_UNREADABLE_CELLS or wholly_hidden > MAX_WHOLLY_HIDDEN_CELLS:
        if advice and advice.is_for_blur:
            raise VillageError(Text("error.too_poor", name=name, advice=advice.text))
        commonest_cover, _ = covers.most_common(1)[0]
        raise VillageError(Text("error.hidden", name=name, cover=commonest_cover.text))

    uncovered = [
        drawing.probabilities
        for drawing, hidden in zip(drawings, hidden_cells, strict=True)
        if not hidden.cover
    ]
    probabilities = np.array(uncovered).reshape(-1, len(Shape))
    is_unsure = probabilities.max(1) < READABLE_PROBABILITY
    is_unknown = probabilities.argmax(1) == Shape.UNKNOWN
    unreadable = (is_unsure | is_unknown).sum()
    is_blank = (probabilities[:, Shape.BLANK] > MAY_BE_BLANK_PROBABILITY).all()
    shows_too_little = unreadable > MAX_UNREADABLE_CELLS or (is_blank and unreadable)
    if advice and advice is not PhotoAdvice.COLOUR and shows_too_little:
        raise VillageError(Text("error.too_poor", name=name, advice=advice.text))
    if is_blank and not covers:
        if advice is PhotoAdvice.COLOUR:
            cause = Cause.PERHAPS_NOTHING_THERE if is_our_layout else Cause.BAD_INPUT
            raise VillageError(Text("error.blank_without_colour", name=name), cause)
        if is_our_layout:
            raise VillageError(Text("error.blank", name=name), Cause.NOTHING_THERE)
        raise VillageError(Text("error.blank_grid", name=name))


def is_dark(image: Array) -> bool:
    """Return whether even the lightest part of a photo is too dim to be well-lit paper."""
    lightest_level = percentile(image[::8, ::8, 1], 99)
    return bool(lightest_level < DIM_PAPER_LEVEL)


def is_bare_page(image: Array) -> bool:
    """Return whether a photo is light paper with nothing on it that is more than faint.

    A document scanner may leave a dark edge around the page. That edge is ignored.
    """
    half_size = image[::2, ::2]
    is_light = half_size[..., 1] > BARE_PAGE_LEVEL
    light_rows = np.flatnonzero(is_light.mean(1) > 0.5)
    light_columns = np.flatnonzero(is_light.mean(0) > 0.5)
    shorter_side = min(len(light_rows), len(light_columns))
    if not shorter_side:
        return False
    rim = round(PAGE_RIM_SHARE * shorter_side)
    rows = slice(light_rows[rim], light_rows[-1 - rim] + 1)
    columns = slice(light_columns[rim], light_columns[-1 - rim] + 1)
    page = evenly_lit(half_size[rows, columns], crops.REACH_PX)
    return contrast(page) < FAINT_CONTRAST


def advice_without_a_grid(image: Array) -> PhotoAdvice | None:
    """Return what would improve a photo in which no grid was found.

    The result is `None` if the photo is sharp and close enough to have shown any village in it.
    """
    detail = _dark_detail(image)
    rows, columns = np.nonzero(detail > detail.max() / 2)
    if len(rows):
        # The factor undoes the halving of the photo.
        extent_px = 2 * max(np.ptp(rows), np.ptp(columns))
        if extent_px < SMALLEST_VILLAGE_PX:
            return PhotoAdvice.CLOSER
    sharpness = sharpness_of(detail, edge_percentile=99.9, ink_percentile=99.9)
    # A picture with no edges at all has a sharpness of 0, but it is not blurred.
    if 0 < sharpness.worst < BLURRED_PHOTO_SHARPNESS:
        return PhotoAdvice.STILL
    return None


def _dark_detail(image: Array) -> Array:
    """Return how much darker each pixel is than the paper around it, at half the photo's size.

    This is a black-hat transform.
    """
    grey = cv2.cvtColor(image[::2, ::2], cv2.COLOR_BGR2GRAY)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square_kernel(21))
    return np.asarray(paper - grey)
