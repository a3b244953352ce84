"""Deciding whether each cell is drawn in, by comparing the cell with the rest of its sheet.

A faint ring is a lake on a sheet in pale pencil. On a sheet in black marker, the same ring is a
*ghost*: what is left of an earlier game that was wiped off. A small 2 is a cell's points on one
board, and a child's sign for a forest on another board. No cell can tell us this alone, so the
`presence` network is shown each cell's ink beside the ink of the cells it should be compared with.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import CELLS, POINTS
from village.reading.mark_classes import Shape
from village.scanner.coordinates import square_kernel
from village.scanner.recognise import networks

# In a stack of cell crops, this part of each crop is clear of the cell's lines.
INSIDE = np.s_[:, 10:54, 10:57]
# In one cell crop, our sheet prints the cell's points in this corner.
OUR_POINTS_CORNER = np.s_[:25, 45:]
# These rows of a crop reach from the cell's top line, and from its bottom line, to 3 mm inside.
HORIZONTAL_BANDS = (np.s_[4:14], np.s_[50:60])
# These columns of a crop reach from the cell's left line, and from its right line, to 3 mm inside.
VERTICAL_BANDS = (np.s_[4:14], np.s_[53:63])
# Each band is measured along this stretch, which keeps clear of the cell's corners.
ALONG_BAND = np.s_[14:50]
# Ink still counts as running all along a band if its gaps add up to no more than this length.
MAX_GAP_PX = 7
# Ink is print if all the cells have it at the same place, except at most this many.
PRINT_EXCEPTION_CELLS = 5
# Print is not at quite the same place in every crop, so we widen it with a square of this side.
PRINT_SLACK_PX = 5
# The strength of a mark is the mean of this many of its darkest pixels: about 8 mm of a fine line.
DARKEST_PIXELS = 24
# A pixel adds to the amount of a mark if it has more than this share of the mark's strength.
STROKE_SHARE = 0.4
# A pixel adds nothing unless it also has more ink than this, which is the paper's own grain.
GRAIN_LEVEL = 10
# We never believe the `cells` network beyond these log-odds that a cell is drawn in, or is blank.
MAX_CELL_LOG_ODDS = 8
# We never believe our own result beyond these log-odds.
MAX_LOG_ODDS = 12
# `presence` was trained on noisy and sometimes misleading features, so it is never quite sure, even
# of clean paper. `village.reading` might then suppose a drawing in a clean cell, where the player
# had forgotten to make one. So we make log-odds that are beyond this size more extreme.
SURE_LOG_ODDS = 5.5
# The part beyond `SURE_LOG_ODDS` is added again this many times. For example, 6.5 becomes 8.5.
SURER_BY = 2
# A cell is compared with a weighted mean of the cells that look like it. The higher this value is,
# the more of the weight goes to the most similar cells.
LIKENESS_SHARPNESS = 10
# A cell is also compared with a weighted mean of the drawings, in which each drawing counts by its
# strength to this power. The higher the power is, the more of the weight goes to the darkest.
STRENGTH_SHARPNESS = 3
# A figure with this share of the player's usual strength is as likely to be a ghost as not.
GHOST_SHARE = 0.4
# Each time that share rises by this much, the odds of a ghost fall by a factor of e.
GHOST_STEP_SHARE = 0.03
# The player's usual figure is taken to have at least this share of the strength of the drawings.
# The share is low because numbers may be written in a paler pen than drawings.
DRAWINGS_SHARE = 0.45
# A field is the boxes of one roll or one score, below the village. With the fields sorted from the
# strongest, the field at this rank shows the player's usual strength. We pass over the stronger
# fields, because a stray line may have crossed a few of them.
USUAL_FIELD_RANK = 5

_POINTS = np.array(POINTS)
_POINT_VALUES = _POINTS.max() + 1
# For each pair of cells, this says whether the two have the same points.
_SAME_POINTS = _POINTS[:, None] == _POINTS
# For each pair of cells, this is 1 unless the two are the same cell.
_OTHER_CELLS = 1 - np.eye(len(CELLS))


class Ink(NamedTuple):
    """The ink of each cell."""

    # The amount is the inked area, in pixels of the cell's crop.
    amount: Array
    # The strength is how dark the ink is, out of 255.
    strength: Array


class CellInk:
    """The ink that a player has added to the print of each cell, measured in three ways.

    - `beyond_lines` leaves out what nearly all cells have in common, and our own sheet's points.
    - `beyond_points` leaves out what all the cells with the same points have in common.
    - `along_lines` measures ink close to the cell's lines, where the other two do not look.
    """

    def __init__(self, cell_crops: Array, is_our_layout: bool) -> None:
        self.is_our_layout = is_our_layout
        cells_by_pixel = cell_crops.transpose(1, 2, 0).astype(np.int32, order="C")
        faintest_cell_first = np.sort(cells_by_pixel)
        # At each pixel, this is the level of ink that all but a few of the cells reach.
        lines = faintest_cell_first[:, :, PRINT_EXCEPTION_CELLS].astype(np.uint8)
        printed = _widened(lines)
        if is_our_layout:
            printed[OUR_POINTS_CORNER] = 255
        self.beyond_lines = _ink_beyond(cell_crops, printed)
        self.beyond_points = _ink_beyond_points(cell_crops)
        self.along_lines = _ink_along_lines(cell_crops, lines)


def strength_of(patches: Array, pixels: int = DARKEST_PIXELS) -> Array:
    """Return the mean of the darkest `pixels` pixels of each (n, height, width) patch of ink."""
    count, height, width = patches.shape
    levels = patches.reshape(count, height * width).astype(np.int32)
    # Sorting is quicker here than `np.partition`, which is slow when most values are the same.
    darkest = np.sort(levels, axis=1)[:, -pixels:]
    return np.asarray(darkest.mean(1))


def _widened(printed: Array, side_px: int = PRINT_SLACK_PX) -> Array:
    return cv2.dilate(printed, square_kernel(side_px))


def _without_print(cell_crops: Array, printed: Array) -> Array:
    return np.asarray(np.maximum(cell_crops.astype(np.int16) - printed, 0))


def _ink_beyond(cell_crops: Array, printed: Array) -> Ink:
    added = _without_print(cell_crops, printed)[INSIDE]
    strength = strength_of(added)
    stroke_level = np.maximum(GRAIN_LEVEL, STROKE_SHARE * strength)
    is_stroke = added > stroke_level[:, None, None]
    return Ink(is_stroke.sum((1, 2)), strength)


def _ink_beyond_points(cell_crops: Array) -> Ink:
    """Return the ink beyond what every cell with the same points has.

    This removes the printed points of any board. It also removes a drawing that all those cells
    happen to share, which is why `CellInk` has the other measures too.
    """
    widened = np.stack([_widened(crop) for crop in cell_crops])
    printed_by_points = []
    for points in range(_POINT_VALUES):
        crops_with_these_points = widened[points == _POINTS]
        printed_by_points.append(crops_with_these_points.min(0))
    printed_by_cell = np.stack(printed_by_points)[_POINTS]
    return _ink_beyond(cell_crops, printed_by_cell)


def _ink_along_lines(cell_crops: Array, lines: Array) -> Array:
    """Return, as (cells, 2), the added ink that runs all along each cell's two cleanest sides.

    A drawing that is as large as its cell has ink along all four sides, so even its cleanest sides
    have some. Ink that only strays over one line from the next cell leaves the other sides clean.
    """
    added = _without_print(cell_crops, _widened(lines, side_px=3))
    sides = []
    for rows in HORIZONTAL_BANDS:
        sides.append(added[:, rows, ALONG_BAND].max(1))
    for columns in VERTICAL_BANDS:
        sides.append(added[:, ALONG_BAND, columns].max(2))
    # `sides` has the shape (4, cells, pixels along the side). We pass over the faintest few pixels
    # of each side, and take the level that all its other pixels reach.
    nearly_all_along = np.sort(sides, axis=2)[:, :, MAX_GAP_PX]
    two_cleanest = np.sort(nearly_all_along, axis=0)[:2]
    return np.asarray(two_cleanest.T)


def features(shape_probabilities: Array, embeddings: Array, ink: CellInk) -> Array:
    """Return the (cells, PRESENCE_FEATURES) input of the `presence` network.

    The first features of a cell measure the cell itself. The next features compare it with several
    groups of other cells, such as the blank cells. For each group, they give how the cell's
    measures differ from the group's mean, and how much the cell looks like the group. The network
    was trained on the features in this order.
    """
    blank = shape_probabilities[:, Shape.BLANK]
    odds_drawn = (1 - blank + 1e-9) / (blank + 1e-9)
    log_odds = np.clip(np.log(odds_drawn), -MAX_CELL_LOG_ODDS, MAX_CELL_LOG_ODDS)
    drawn = networks.sigmoid(log_odds)
    # The constants here and in the two `_scaled` functions keep each feature near -1 to 1.
    amount = _scaled_amount(ink.beyond_lines)
    strength = _scaled_strength(ink.beyond_lines)
    measures = np.stack(
        [
            log_odds / 6,
            amount,
            _scaled_amount(ink.beyond_points),
            strength,
            _scaled_strength(ink.beyond_points),
        ],
        axis=1,
    )
    along_lines = np.log((ink.along_lines + 5) / 30)
    one_hot_points = np.eye(_POINT_VALUES)[_POINTS]
    columns = [measures, along_lines, one_hot_points]

    likeness = embeddings @ embeddings.T
    for weights in _comparison_weights(drawn, likeness, ink):
        shares = weights * _OTHER_CELLS
        shares /= shares.sum(1, keepdims=True)
        mean_measures = shares @ measures
        mean_likeness = (shares * likeness).sum(1, keepdims=True)
        columns.append(measures - mean_measures)
        columns.append(mean_likeness)

    # A board that prints points has ink in every cell that scores. If even one of those cells is
    # clean, the board prints no points. So the network also gets the least ink in each of three
    # groups: the cells that score, the cells that do not, and the cells with this cell's points.
    for peers in (_POINTS > 0, _POINTS == 0, _SAME_POINTS):
        is_peer = np.broadcast_to(peers, likeness.shape)
        for measure in (amount, strength):
            of_peers = np.where(is_peer, measure, np.inf)
            columns.append(of_peers.min(1, keepdims=True))

    of_whole_sheet = [drawn.mean(), ink.is_our_layout]
    columns.append(np.tile(of_whole_sheet, (len(CELLS), 1)))
    return np.hstack(columns).astype(np.float32)


def _scaled_amount(ink: Ink) -> Array:
    return np.asarray(np.log((ink.amount + 10) / 100))


def _scaled_strength(ink: Ink) -> Array:
    return np.asarray(np.log((ink.strength + 5) / 60))


def _comparison_weights(drawn: Array, likeness: Array, ink: CellInk) -> list[Array]:
    """Return an array of weights for each group of cells that a cell is compared with.

    The last axis says how much each cell counts in the group. If the group depends on the cell
    that is being judged, the array has a row for each such cell.
    """
    similar = np.exp(LIKENESS_SHARPNESS * likeness)
    blank = 1 - drawn
    strongest_drawings = drawn * (ink.beyond_points.strength + 1) ** STRENGTH_SHARPNESS
    similar_drawings = drawn * similar
    similar_with_other_points = ~_SAME_POINTS * similar
    return [
        drawn,
        blank,
        strongest_drawings,
        similar_drawings,
        _SAME_POINTS,
        similar_with_other_points,
    ]


def _given_not_blank(shape_probabilities: Array) -> Array:
    """Return the probability of each shape, given that the cell is not blank."""
    weights = shape_probabilities + 1e-30
    weights[:, Shape.BLANK] = 0
    return np.asarray(weights / weights.sum(1, keepdims=True))


def judged_by_sheet(cells: networks.Cells, ink: CellInk) -> Array:
    """Return the probability of each shape in each cell, as (cells, shapes).

    The `presence` network, which compares a cell with the whole sheet, says how likely the cell is
    to be blank. The `cells` network only shares the remaining probability among the other shapes.
    """
    inputs = features(cells.probabilities, cells.embeddings, ink)
    log_odds = networks.forward("presence", inputs[:, :, None, None]).reshape(len(CELLS))
    beyond_sure = log_odds - log_odds.clip(-SURE_LOG_ODDS, SURE_LOG_ODDS)
    log_odds += SURER_BY * beyond_sure
    drawn = networks.sigmoid(log_odds.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS))
    probabilities = _given_not_blank(cells.probabilities) * drawn[:, None]
    probabilities[:, Shape.BLANK] = 1 - drawn
    return np.asarray(probabilities)


def ghost_probabilities(
    figure_strengths: Array, field_strengths: Array, drawing_strength: float
) -> Array:
    """Return the probability that each figure is a ghost, left after wiping or rubbing out.

    We learn how dark the player writes from the fields below the village, and from the drawings.
    Turn numbers cannot tell us, because drawings often cross them.
    """
    strongest_fields = np.sort(field_strengths)[-USUAL_FIELD_RANK:]
    by_fields = strongest_fields[0] if len(strongest_fields) else 0
    by_drawings = DRAWINGS_SHARE * drawing_strength
    usual_strength = max(by_fields, by_drawings, 1)
    shares = figure_strengths / usual_strength
    return networks.sigmoid((GHOST_SHARE - shares) / GHOST_STEP_SHARE)
