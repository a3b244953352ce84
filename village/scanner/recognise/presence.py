"""Whether each cell is drawn in, judged beside the rest of its sheet.

A faint ring is a lake on a sheet in pale pencil, and the ghost of an earlier game on one in black marker. A small 2 is
a cell's points on one board, and a child's sign for a forest on another. No cell can tell that alone, so the `presence`
network is shown each cell's ink beside that of the cells which it should be compared with.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.game.board import CELLS, POINTS
from village.reading.mark_classes import Shape
from village.scanner.recognise import networks

# In a cell's crop: what is clear of its lines, and the corner in which our sheet prints its points.
INSIDE, OUR_POINTS = np.s_[:, 10:54, 10:57], np.s_[:25, 45:]
# The bands from each of its lines to 3 mm inside, their common length, and the gap that an outline may have in one.
TOP, BOTTOM, LEFT, RIGHT, ALONG, GAP_PIXELS = (
    np.s_[4:14],
    np.s_[50:60],
    np.s_[4:14],
    np.s_[53:63],
    np.s_[14:50],
    7,
)
# Ink that all but this many cells have at one place is print.
PRINT_EXCEPTIONS = 5
# A mark's strength is that of its darkest pixels, this many: some 8 mm of a fine line.
DARKEST_PIXELS = 24
# Its amount is the area that has this share of that strength, and more ink than the paper's own grain.
STROKE_SHARE, GRAIN = 0.4, 10
# The `cells` network is never believed beyond these log-odds, and nor is the result.
MAX_CELL_LOG_ODDS, MAX_LOG_ODDS = 8, 12
# `presence` was trained with noise and false leads, so it doubts even clean paper, and a forgotten drawing would be
# supposed there. Its log-odds beyond these count this many times more.
SURE_LOG_ODDS, SURER_BY = 5.5, 2
# How sharply a comparison favours the nearest embeddings, and the strongest marks.
LIKENESS_SHARPNESS, STRENGTH_SHARPNESS = 10, 3
# A figure with this share of the strength of the player's own is as likely a ghost as not. The odds of that fall by a
# factor of e for each step more. Numbers may be in a paler pen than drawings, so those count for this share.
GHOST_SHARE, GHOST_STEP, DRAWINGS_SHARE = 0.4, 0.03, 0.45
# The player's own strength is that of their field of this rank, since a stray line may cross a few.
OWN_FIGURE_RANK = 5

_POINTS = np.array(POINTS)
# Print is not at quite the same place in every crop.
_SLACK = np.ones((5, 5), np.uint8)
_OTHER_CELLS = 1 - np.eye(len(CELLS))


class Ink(NamedTuple):
    """For each cell: how much ink it has, in pixels of its crop, and how dark that is, out of 255."""

    amount: Array
    strength: Array


def strength_of(patches: Array, pixels: int = DARKEST_PIXELS) -> Array:
    """For (n, height, width) ink, the mean of each one's darkest pixels."""
    levels = patches.reshape(len(patches), patches.shape[1] * patches.shape[2]).astype(np.int32)
    return np.asarray(np.partition(levels, -pixels, axis=1)[:, -pixels:].mean(1))


def _ink_beyond(cell_crops: Array, printed: Array) -> Ink:
    added = np.maximum(cell_crops.astype(np.int16) - printed, 0)[INSIDE]
    strength = strength_of(added)
    return Ink(
        (added > np.maximum(GRAIN, STROKE_SHARE * strength)[:, None, None]).sum((1, 2)), strength
    )


class CellInk:
    """The ink that was added to the print of one sheet's cells, measured in three ways."""

    def __init__(self, cell_crops: Array, is_our_layout: bool) -> None:
        self.is_our_layout = is_our_layout
        # What nearly all cells have at the same place.
        by_pixel = cell_crops.transpose(1, 2, 0).astype(np.int32, order="C")
        lines = np.sort(by_pixel)[:, :, PRINT_EXCEPTIONS].astype(np.uint8)
        self.along_lines = _ink_along_lines(cell_crops, lines)
        printed = cv2.dilate(lines, _SLACK)
        if is_our_layout:
            printed[OUR_POINTS] = 255
        self.beyond_lines = _ink_beyond(cell_crops, printed)
        self.beyond_points = _ink_beyond_points(cell_crops)


def _ink_beyond_points(cell_crops: Array) -> Ink:
    """Beyond what every cell with the same points has. That takes off any board's points, but also marks they share."""
    widened = np.stack([cv2.dilate(crop, _SLACK) for crop in cell_crops])
    printed = np.stack([widened[points == _POINTS].min(0) for points in range(_POINTS.max() + 1)])
    return _ink_beyond(cell_crops, printed[_POINTS])


def _ink_along_lines(cell_crops: Array, lines: Array) -> Array:
    """(cells, 2): the added ink all along each cell's two cleanest sides, where a drawing as large as the cell runs."""
    added = np.maximum(cell_crops.astype(np.int16) - cv2.dilate(lines, _SLACK[:3, :3]), 0)
    sides = [added[:, band, ALONG].max(1) for band in (TOP, BOTTOM)]
    sides += [added[:, ALONG, band].max(2) for band in (LEFT, RIGHT)]
    nearly_all_along = np.sort(sides, axis=2)[:, :, GAP_PIXELS]
    return np.asarray(np.sort(nearly_all_along, axis=0)[:2].T)


def features(shape_probabilities: Array, embeddings: Array, ink: CellInk) -> Array:
    """(cells, features): each cell's own, and how they differ from the mean of each kind of other cell."""
    blank = shape_probabilities[:, Shape.BLANK]
    log_odds = np.clip(
        np.log((1 - blank + 1e-9) / (blank + 1e-9)), -MAX_CELL_LOG_ODDS, MAX_CELL_LOG_ODDS
    )
    drawn = 1 / (1 + np.exp(-log_odds))
    inks = ink.beyond_lines, ink.beyond_points
    # The constants keep each measure near the range from -1 to 1.
    amounts = [np.log((amount + 10) / 100) for amount, _ in inks]
    strengths = [np.log((strength + 5) / 60) for _, strength in inks]
    measures = np.stack([log_odds / 6, *amounts, *strengths], axis=1)
    likeness = embeddings @ embeddings.T
    same_points = _POINTS[:, None] == _POINTS
    comparisons = (
        drawn,
        1 - drawn,
        drawn * (inks[1].strength + 1) ** STRENGTH_SHARPNESS,
        drawn * np.exp(LIKENESS_SHARPNESS * likeness),
        same_points,
        ~same_points * np.exp(LIKENESS_SHARPNESS * likeness),
    )
    parts = [measures, np.log((ink.along_lines + 5) / 30), np.eye(_POINTS.max() + 1)[_POINTS]]
    for weights in comparisons:
        shares = weights * _OTHER_CELLS
        shares /= shares.sum(1, keepdims=True)
        parts += [measures - shares @ measures, (shares * likeness).sum(1, keepdims=True)]
    # A board with points has ink in every cell that scores. One clean cell among them shows that it has none.
    for peers in (_POINTS > 0, _POINTS == 0, same_points):
        among = np.broadcast_to(peers, likeness.shape)
        parts += [
            np.where(among, measure, np.inf).min(1, keepdims=True)
            for measure in (amounts[0], strengths[0])
        ]
    parts.append(np.tile([drawn.mean(), ink.is_our_layout], (len(CELLS), 1)))
    return np.hstack(parts).astype(np.float32)


def _marks_only(shape_probabilities: Array) -> Array:
    """The probability of each shape, given that the cell is not blank."""
    marks = np.where(np.arange(len(Shape)) == Shape.BLANK, 0, shape_probabilities + 1e-30)
    return np.asarray(marks / marks.sum(1, keepdims=True))


def judged_by_sheet(cells: networks.Cells, ink: CellInk) -> Array:
    """(cells, shapes): the probability of each shape, with that of a blank as the whole sheet has it."""
    inputs = features(cells.probabilities, cells.embeddings, ink)
    log_odds = networks.forward("presence", inputs[:, :, None, None]).reshape(len(CELLS))
    log_odds += SURER_BY * (log_odds - log_odds.clip(-SURE_LOG_ODDS, SURE_LOG_ODDS))
    drawn = 1 / (1 + np.exp(-log_odds.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)))
    probabilities = _marks_only(cells.probabilities) * drawn[:, None]
    probabilities[:, Shape.BLANK] = 1 - drawn
    return np.asarray(probabilities)


def ghost_probabilities(
    figure_strengths: Array, field_strengths: Array, drawing_strength: float
) -> Array:
    """For each figure, the probability that it is only what is left of one that was wiped off or rubbed out.

    Turn numbers do not show how dark the player writes, since drawings cross them. The fields below the village do.
    """
    strongest_fields = np.sort(field_strengths)[-OWN_FIGURE_RANK:]
    own = max(
        strongest_fields[0] if len(strongest_fields) else 0, DRAWINGS_SHARE * drawing_strength, 1
    )
    return np.asarray(1 / (1 + np.exp((figure_strengths / own - GHOST_SHARE) / GHOST_STEP)))
