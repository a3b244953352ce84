"""Finding figures wherever they are written: by a board, on a scrap of paper, or in a sum.

The `writing` network finds and reads the figures. The writing lies in a *plane*, and a homography
maps that plane into the photo. Around a board, the plane's units are sheet millimetres. For a list
on its own, they are the photo's pixels.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import hypot

import cv2
import numpy as np

from village.array_type import Array
from village.reading.lists.list_finder import FEWEST_FIGURES
from village.reading.lists.word_grouping import FoundFigure
from village.reading.mark_classes import DIGITS, Figure
from village.reading.marks.field_costs import TINY
from village.scanner.coordinates import mesh_of, percentile, project, resample, shrink
from village.scanner.recognise import networks
from village.scanner.recognise.crops import FIGURE_PX
from village.scanner.recognise.ink import evenly_lit, ink_of_lit
from village.scanner.recognise.networks import (
    FIGURE_HEIGHT_PX,
    TILE_PX,
    WRITING_CHANNELS,
    WRITING_REACH_PX,
    WRITING_STRIDE,
)
from village.sheet.layout import Box

# The *heat* of a place is the network's probability that the middle of a figure is there. A peak
# with no more heat than this is passed over.
MIN_HEAT = 0.2
# A peak with this much heat is surely a figure.
SURE_HEAT = 0.6
# Two peaks belong to the same figure if they are no further apart than this.
SAME_FIGURE_HEIGHTS = 0.15
# However clear a figure seems to both networks, every digit keeps about this probability. The
# `writing` network's own reading, before any second opinion, keeps only the square of this.
ANY_DIGIT_PROBABILITY = 3e-5
# When both networks read a digit, the log-probabilities of `writing` have this weight.
FIRST_OPINION_WEIGHT = 0.65
# When both networks read a digit, the log-probabilities of `numbers` have this weight.
SECOND_OPINION_WEIGHT = 0.55
# `numbers` was not trained on free writing, so we do not let it rule out any digit. This much is
# added to each of its probabilities.
SECOND_OPINION_FLOOR = 1e-4
# The crop of a figure for `numbers` is a square with this side.
CROP_SIDE_HEIGHTS = 1.75
# Only this many of the clearest figures are kept. A page of print has more, and we do not seek a
# list among so many.
MAX_FIGURES = 260
# To bound the time, no image for the network has more pixels than this.
MAX_PIXELS = 1_300_000
# The network halves an image three times, so the image's sides must be multiples of this.
SIDE_STEP_PX = 8
# The network was not trained on the very edge of an image, so we add a blank rim of this width.
RIM_PX = 16
# A figure with no other figure within this distance is a speck, or is at least not part of a list.
MAX_NEIGHBOUR_HEIGHTS = 5
# A score is read as a sum if a figure in it has more than this probability of being a plus sign.
MIN_PLUS_PROBABILITY = 0.4


def figures_on(
    image: Array,
    homography: Array,
    area: Box,
    scale: float,
    ignoring: Box | None = None,
    closely: bool = False,
) -> list[FoundFigure]:
    """Return the figures in an area of a plane, with their places and sizes in the plane's units.

    The area is viewed at `scale` pixels to a unit, or fewer if the area is very large. Whatever
    lies inside `ignoring` is blanked out. With `closely`, a second network also reads each figure.
    """
    largest_scale = (MAX_PIXELS / (area.width * area.height)) ** 0.5
    scale = min(scale, largest_scale)
    ink = ink_of_lit(flat_part(image, homography, area, scale, WRITING_REACH_PX))
    if ignoring:
        corners_px = (np.array(ignoring.corners) - (area.x, area.y)) * scale
        (left, top), _, (right, bottom), _ = np.maximum(0, corners_px).astype(int)
        ink[top:bottom, left:right] = 0
    figures = figures_in(ink)
    if closely:
        figures = _with_second_opinion(figures, ink)
    return [_in_plane_units(figure, area, scale) for figure in figures]


def _in_plane_units(figure: FoundFigure, area: Box, scale: float) -> FoundFigure:
    return figure._replace(
        x=(figure.x + 0.5) / scale + area.x,
        y=(figure.y + 0.5) / scale + area.y,
        width=figure.width / scale,
        height=figure.height / scale,
    )


def read_closely(
    image: Array,
    homography: Array,
    first_look: Sequence[FoundFigure],
    ignoring: Box | None = None,
) -> list[FoundFigure]:
    """Read the area around the figures of `first_look` again, and return the figures found there.

    This time the area is scaled so that the figures have the height that the network reads best.
    The result is empty if the first look found too few figures for a list.
    """
    figures = believable(first_look)
    if len(figures) < FEWEST_FIGURES:
        return []
    area = around(figures, margin_heights=4)
    scale = FIGURE_HEIGHT_PX / usual_height(figures)
    return figures_on(image, homography, area, scale, ignoring, closely=True)


def flat_part(image: Array, homography: Array, area: Box, scale: float, reach_px: int) -> Array:
    """Return an evenly lit picture of an area of a plane, at `scale` pixels to a unit."""
    width_px = max(1, round(area.width * scale))
    height_px = max(1, round(area.height * scale))
    xs = area.x + _tile_middles(width_px) * area.width
    ys = area.y + _tile_middles(height_px) * area.height
    mesh_px = project(homography, mesh_of(xs, ys))

    # A photo with much more detail than the result is shrunk first, or thin lines would alias.
    steps_px = np.diff(mesh_px, axis=1).reshape(-1, 2)
    tile_in_photo_px = float(percentile(np.hypot(*steps_px.T), 50))
    tile_in_result_px = width_px / len(xs)
    factor = min(1.0, 1.3 * tile_in_result_px / tile_in_photo_px)
    shrunk_mesh_px = (mesh_px + 0.5) * factor - 0.5
    flat = resample(shrink(image, factor), shrunk_mesh_px, (width_px, height_px))
    return evenly_lit(flat, reach_px)


def _tile_middles(side_px: int) -> Array:
    """Return the middles of equal tiles, each up to 8 pixels long, as shares of a side."""
    tiles = side_px // 8 + 2
    return (np.arange(tiles) + 0.5) / tiles


def figures_in(ink: Array) -> list[FoundFigure]:
    """Return the figures in (height, width) ink, measured in its pixels, the clearest first."""
    outputs = _writing_outputs(ink)
    heat = networks.sigmoid(outputs[..., 0].clip(-30).astype(np.float32))
    highest_nearby = cv2.dilate(heat, np.ones((3, 3), np.uint8))
    highest_in_column = cv2.dilate(heat, np.ones((3, 1), np.uint8))
    is_peak = (heat > MIN_HEAT) & (heat >= highest_nearby)
    # The two strokes of an 11 may be too close to have a peak each. So a very hot place also counts
    # if it is at least as hot as the places just above and below it, whatever lies to either side.
    is_shoulder = (heat > SURE_HEAT) & (heat >= highest_in_column)
    peaks = np.argwhere(is_peak | is_shoulder).tolist()
    peaks.sort(key=lambda peak: -heat[peak[0], peak[1]])

    figures: list[FoundFigure] = []
    for row, column in peaks[: 2 * MAX_FIGURES]:
        figure = _figure_at(outputs, heat, row, column)
        is_new = all(
            hypot(figure.x - other.x, figure.y - other.y) > SAME_FIGURE_HEIGHTS * other.height
            for other in figures
        )
        if is_new:
            figures.append(figure)
    return figures[:MAX_FIGURES]


def _writing_outputs(ink: Array) -> Array:
    """Return the network's (rows, columns, WRITING_CHANNELS) outputs, for every fourth pixel."""
    padding = [(RIM_PX, RIM_PX + -side % SIDE_STEP_PX) for side in ink.shape]
    packed = networks.run("writing", np.pad(ink, padding)[None], TILE_PX)[0]
    # Each position of the packed output holds the results for 2 × 2 places.
    _, rows, columns = packed.shape
    by_place = packed.reshape(WRITING_CHANNELS, 2, 2, rows, columns)
    # The axes become: the row, the row within it, the column, the column within it, the channel.
    unpacked = by_place.transpose(3, 1, 4, 2, 0)
    outputs = unpacked.reshape(2 * rows, 2 * columns, WRITING_CHANNELS)
    rim = RIM_PX // WRITING_STRIDE
    return np.asarray(outputs[rim:-rim, rim:-rim])


def _figure_at(outputs: Array, heat: Array, row: int, column: int) -> FoundFigure:
    """Return the figure at one peak. The places just above and below it also vote on its class."""
    offset = outputs[row, column, 1:3]
    log_size = outputs[row, column, 3:5]
    middle_in_places = np.array([column, row]) + 0.5 + offset
    x, y = middle_in_places * WRITING_STRIDE - 0.5
    width, height = np.exp(log_size) * FIGURE_HEIGHT_PX

    voting_rows = slice(max(0, row - 1), row + 2)
    heats = heat[voting_rows, column]
    logits = outputs[voting_rows, column, 5:]
    mean_logits = heats @ logits / heats.sum()
    probabilities = networks.softmax(mean_logits)
    probabilities[: len(DIGITS)] += ANY_DIGIT_PROBABILITY**2
    probability_there = min(1.0, float(heats.max()) / SURE_HEAT) ** 2
    probabilities *= probability_there / probabilities.sum()
    probabilities[Figure.BLANK] += 1 - probability_there
    return FoundFigure(
        x=float(x),
        y=float(y),
        width=float(width),
        height=float(height),
        probabilities=tuple(probabilities.tolist()),
    )


def _with_second_opinion(figures: list[FoundFigure], ink: Array) -> list[FoundFigure]:
    """Return the figures after the `numbers` network has also said which digit each one is.

    That network was made for the boxes of our own sheet. It makes different mistakes from the
    `writing` network, and it gives each figure an embedding.
    """
    if not figures:
        return figures
    no_fields = np.zeros((0, FIGURE_PX, 2 * FIGURE_PX), np.uint8)
    figure_crops = np.stack([_crop_alone(figure, ink) for figure in figures])
    _, opinions = networks.see_numbers(no_fields, figure_crops)
    return list(map(_combined, figures, opinions.probabilities, opinions.embeddings))


def _combined(figure: FoundFigure, second_opinion: Array, embedding: Array) -> FoundFigure:
    """Return one figure with both opinions on which digit it is.

    The second opinion has no say on whether the figure is a digit at all.
    """
    probabilities = np.array(figure.probabilities)
    first = probabilities[DIGITS] ** FIRST_OPINION_WEIGHT
    second = (second_opinion[DIGITS] + SECOND_OPINION_FLOOR) ** SECOND_OPINION_WEIGHT
    both = first * second + TINY
    given_a_digit = both / both.sum() + ANY_DIGIT_PROBABILITY
    probabilities[DIGITS] = given_a_digit * figure.digit
    may_be_digit = figure.digit + probabilities[Figure.UNKNOWN] > 0.5
    kept_embedding = None
    if may_be_digit and embedding.any():
        kept_embedding = tuple(embedding.round(3).tolist())
    return figure._replace(probabilities=tuple(probabilities.tolist()), embedding=kept_embedding)


def _crop_alone(figure: FoundFigure, ink: Array) -> Array:
    """Return a (FIGURE_PX, FIGURE_PX) crop of one figure, with its neighbours faded out."""
    shares_from_middle = (np.arange(FIGURE_PX) + 0.5) / FIGURE_PX - 0.5
    offsets_px = shares_from_middle * CROP_SIDE_HEIGHTS * figure.height
    xs = (figure.x + offsets_px).astype(np.float32)
    ys = (figure.y + offsets_px).astype(np.float32)
    map_x, map_y = np.meshgrid(xs, ys)
    crop = cv2.remap(ink, map_x, map_y, cv2.INTER_LINEAR)
    fade_across = _fade(offsets_px, reach_px=figure.width / 2 + 0.13 * figure.height)
    fade_down = _fade(offsets_px, reach_px=0.68 * figure.height)
    return np.asarray(crop * fade_across * fade_down[:, None], np.uint8)


def _fade(offsets_px: Array, reach_px: float) -> Array:
    """Return 1 for offsets within reach and 0 for offsets beyond it, with a ramp of two pixels."""
    within_reach_px = reach_px - abs(offsets_px)
    return np.asarray(np.clip(within_reach_px / 2 + 0.5, 0, 1))


def believable(figures: Sequence[FoundFigure]) -> list[FoundFigure]:
    """Return the figures that probably exist, except those that stand far from all the others."""
    likely = [figure for figure in figures if figure.probabilities[Figure.BLANK] < 0.5]
    middles = np.array([complex(figure.x, figure.y) for figure in likely])
    all_distances = abs(middles - middles[:, None])
    kept = []
    for figure, distances in zip(likely, all_distances, strict=True):
        # This count includes the figure itself.
        nearby = sum(distances < MAX_NEIGHBOUR_HEIGHTS * figure.height)
        if nearby > 1:
            kept.append(figure)
    return kept


def are_upright(figures: Sequence[FoundFigure]) -> bool:
    """Return whether some writing is the right way up.

    The network calls a figure `UNKNOWN` if the figure looks turned. Some figures look turned in
    any writing, but nearly all do in writing that really is turned.
    """
    turned = sum(figure.probabilities[Figure.UNKNOWN] for figure in figures)
    upright = sum(figure.digit for figure in figures)
    return upright > turned / 2


def as_upright(figures: Sequence[FoundFigure]) -> list[FoundFigure]:
    """Return the figures with the probability of being turned shared among digits and strokes.

    Once we know which way is up, a figure that looks turned is an oddly written digit, or else a
    stroke. For example, a backslash for nothing scored looks just like a slash that is turned.
    """
    digit_or_stroke = [*DIGITS, Figure.STROKE]
    upright = []
    for figure in figures:
        probabilities = np.array(figure.probabilities)
        turned = probabilities[Figure.UNKNOWN]
        probabilities[digit_or_stroke] *= 1 + turned / (probabilities[digit_or_stroke].sum() + TINY)
        probabilities[Figure.UNKNOWN] = 0
        upright.append(figure._replace(probabilities=tuple(probabilities.tolist())))
    return upright


def middles_of(figures: Sequence[FoundFigure]) -> Array:
    return np.array([(figure.x, figure.y) for figure in figures])


def box_between(top_left: Array, bottom_right: Array) -> Box:
    x, y = top_left.tolist()
    width, height = (bottom_right - top_left).tolist()
    return Box(x, y, width, height)


def around(figures: Sequence[FoundFigure], margin_heights: float) -> Box:
    """Return the box that holds the middles of all the figures, with a margin on each side."""
    middles = middles_of(figures)
    margin = margin_heights * usual_height(figures)
    return box_between(middles.min(0) - margin, middles.max(0) + margin)


def usual_height(figures: Sequence[FoundFigure]) -> float:
    """Return the typical height of the handwritten figures.

    We take a height somewhat above the median, because small print may outnumber the handwriting.
    """
    heights = [figure.height for figure in figures]
    return float(percentile(heights, 65))


def sums_in(fields: Array) -> dict[int, list[FoundFigure]]:
    """Find sums like `4+1` in (n, height, width) crops of score boxes.

    Return the figures of each sum from left to right, by the index of the crop that holds it.
    """
    count, height, width = fields.shape
    # The crops are stacked into one tall image, so that the network runs only once.
    stacked = fields.reshape(count * height, width)
    figures = sorted(figures_in(stacked), key=lambda figure: figure.x)
    if not any(map(_is_plus, figures)):
        return {}
    figures = _with_second_opinion(figures, stacked)
    sums = {}
    for index in range(count):
        in_field = [figure for figure in figures if figure.y // height == index]
        # The plus sign of a sum has a figure on each side.
        if any(map(_is_plus, in_field[1:-1])):
            sums[index] = in_field
    return sums


def _is_plus(figure: FoundFigure) -> bool:
    return figure.probabilities[Figure.PLUS] > MIN_PLUS_PROBABILITY
