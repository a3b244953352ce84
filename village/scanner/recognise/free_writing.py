"""Finding figures wherever they are written: around a board, on a scrap of paper, or as a sum in a score box."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from village.array_type import Array
from village.reading.lists.list_finder import FEWEST_FIGURES
from village.reading.lists.word_grouping import FoundFigure
from village.reading.mark_classes import DIGITS, Figure
from village.reading.marks.field_costs import TINY
from village.scanner.coordinates import percentile, project, resample, shrink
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

# The network's output at a figure's middle: below the first it is passed over, and from the second it is surely there.
FAINTEST, SURELY_THERE = 0.2, 0.6
# Two middles closer than this many heights are one figure's.
SAME_FIGURE = 0.15
# However clear a figure seems, it has this probability of being each other digit.
ANY_DIGIT = 3e-5
# How much the two networks' log-probabilities of a digit count; and the side of the second's crop, in heights.
OPINIONS, CROP_HEIGHTS = (0.65, 0.55), 1.75
# It never saw figures out of their boxes, so it rules nothing out.
SECOND_OPINION_FLOOR = 1e-4
# A page of print has more, and no list is sought among so many. The clearest are kept.
MAX_FIGURES = 260
# No picture for the network has more pixels than this.
MAX_PIXELS = 1_300_000
# The network halves a picture three times, and is not trained on its very edge.
SIDE_STEP_PX, RIM_PX = 8, 16
# A figure with no other within this many heights is a speck, or a stray one.
COMPANY_WITHIN = 5


def figures_in(ink: Array) -> list[FoundFigure]:
    """In the pixels of (height, width) uint8 ink."""
    ink = np.pad(ink, [(RIM_PX, RIM_PX + -side % SIDE_STEP_PX) for side in ink.shape])
    tiles = networks.run("writing", ink[None], TILE_PX)[0]
    rows, columns = 2 * tiles.shape[1], 2 * tiles.shape[2]
    maps = (
        tiles.reshape(WRITING_CHANNELS, 2, 2, *tiles.shape[1:])
        .transpose(3, 1, 4, 2, 0)
        .reshape(rows, columns, -1)
    )
    rim = RIM_PX // WRITING_STRIDE
    maps = maps[rim:-rim, rim:-rim]
    heat = 1 / (1 + np.exp(-maps[..., 0].clip(-30).astype(np.float32)))
    highest_near, highest_in_column = (
        cv2.dilate(heat, np.ones((3, width), np.uint8)) for width in (3, 1)
    )
    # The two strokes of an 11 may be too close to have a peak each.
    is_shoulder = (heat > SURELY_THERE) & (heat >= highest_in_column)
    peaks = np.argwhere((heat > FAINTEST) & (heat >= highest_near) | is_shoulder)
    found: list[FoundFigure] = []
    for row, column in sorted(peaks.tolist(), key=lambda peak: -heat[peak[0], peak[1]])[
        : 2 * MAX_FIGURES
    ]:
        around = np.s_[max(0, row - 1) : row + 2, column]
        figure = _sighting(maps[around], heat[around], maps[row, column], row, column)
        if all(
            np.hypot(figure.x - other.x, figure.y - other.y) > SAME_FIGURE * other.height
            for other in found
        ):
            found.append(figure)
    return found[:MAX_FIGURES]


def _sighting(near: Array, heats: Array, at_peak: Array, row: int, column: int) -> FoundFigure:
    """Its class is by the places just above and below its peak too."""
    x, y = (np.array([column, row]) + 0.5 + at_peak[1:3]) * WRITING_STRIDE - 0.5
    width, height = np.exp(at_peak[3:5]) * FIGURE_HEIGHT_PX
    probabilities = networks.softmax(heats @ near[:, 5:] / heats.sum())
    probabilities[: len(DIGITS)] += ANY_DIGIT**2
    is_there = min(1.0, float(heats.max()) / SURELY_THERE) ** 2
    probabilities *= is_there / probabilities.sum()
    probabilities[Figure.BLANK] += 1 - is_there
    return FoundFigure(
        float(x), float(y), float(width), float(height), tuple(probabilities.tolist())
    )


def flat_part(image: Array, homography: Array, area: Box, scale: float, reach_px: int) -> Array:
    """An area of the plane that `homography` maps into the photo, evenly lit, at `scale` pixels a unit."""
    size = max(1, round(area.width * scale)), max(1, round(area.height * scale))
    middles = [(np.arange(side // 8 + 2) + 0.5) / (side // 8 + 2) for side in size]
    mesh = np.stack(
        np.meshgrid(area.x + middles[0] * area.width, area.y + middles[1] * area.height), -1
    )
    mesh_px = project(homography, mesh)
    step_px = float(percentile(np.hypot(*np.diff(mesh_px, axis=1).reshape(-1, 2).T), 50))
    # Shrunk first, or thin lines would alias.
    factor = min(1.0, 1.3 * (size[0] / len(middles[0])) / step_px)
    return evenly_lit(
        resample(shrink(image, factor), (mesh_px + 0.5) * factor - 0.5, size), reach_px
    )


def figures_on(
    image: Array,
    homography: Array,
    area: Box,
    scale: float,
    but: Box | None = None,
    closely: bool = False,
) -> list[FoundFigure]:
    """In the plane's own units. What lies inside `but` is not looked at."""
    scale = min(scale, (MAX_PIXELS / (area.width * area.height)) ** 0.5)
    ink = ink_of_lit(flat_part(image, homography, area, scale, WRITING_REACH_PX))
    if but:
        (left, top), _, (right, bottom), _ = np.maximum(
            0, (np.array(but.corners) - area[:2]) * scale
        ).astype(int)
        ink[top:bottom, left:right] = 0
    figures = _with_second_opinion(figures_in(ink), ink) if closely else figures_in(ink)
    return [
        FoundFigure(
            (x + 0.5) / scale + area.x,
            (y + 0.5) / scale + area.y,
            width / scale,
            tall / scale,
            classes,
            embedding,
        )
        for x, y, width, tall, classes, embedding in figures
    ]


def _with_second_opinion(figures: list[FoundFigure], ink: Array) -> list[FoundFigure]:
    """The network for our own boxes also says which digit each is. It errs differently, and gives an embedding."""
    if not figures:
        return figures
    no_fields = np.zeros((0, FIGURE_PX, 2 * FIGURE_PX), np.uint8)
    _, second = networks.see_numbers(
        no_fields, np.stack([_on_its_own(figure, ink) for figure in figures])
    )
    weighed = []
    for figure, theirs, embedding in zip(figures, *second, strict=True):
        classes = np.array(figure.probabilities)
        both = (
            classes[DIGITS] ** OPINIONS[0] * (theirs[DIGITS] + SECOND_OPINION_FLOOR) ** OPINIONS[1]
            + TINY
        )
        classes[DIGITS] = (both / both.sum() + ANY_DIGIT) * figure.digit
        is_comparable = figure.digit + classes[Figure.UNKNOWN] > 0.5 and embedding.any()
        kept = tuple(embedding.round(3).tolist()) if is_comparable else None
        weighed.append(figure._replace(probabilities=tuple(classes.tolist()), embedding=kept))
    return weighed


def _on_its_own(figure: FoundFigure, ink: Array) -> Array:
    """(FIGURE_PX, FIGURE_PX) uint8, with its neighbours faded out."""
    steps = ((np.arange(FIGURE_PX) + 0.5) / FIGURE_PX - 0.5) * CROP_HEIGHTS * figure.height
    xs, ys = np.meshgrid(
        (figure.x + steps).astype(np.float32), (figure.y + steps).astype(np.float32)
    )
    reaches = (figure.width / 2 + 0.13 * figure.height, 0.68 * figure.height)
    across, down = (np.clip((reach - abs(steps)) / 2 + 0.5, 0, 1) for reach in reaches)
    return np.asarray(cv2.remap(ink, xs, ys, cv2.INTER_LINEAR) * across * down[:, None], np.uint8)


def clear(figures: Sequence[FoundFigure]) -> list[FoundFigure]:
    """Those that are likelier there than not, and have company."""
    there = [figure for figure in figures if figure.probabilities[Figure.BLANK] < 0.5]
    middles = np.array([complex(figure.x, figure.y) for figure in there])
    distances = abs(middles - middles[:, None])
    return [
        figure
        for figure, row in zip(there, distances, strict=True)
        if sum(row < COMPANY_WITHIN * figure.height) > 1
    ]


def are_upright(figures: Sequence[FoundFigure]) -> bool:
    """Nearly all look turned in writing that is, and some do in any."""
    turned = sum(figure.probabilities[Figure.UNKNOWN] for figure in figures)
    return sum(figure.digit for figure in figures) > turned / 2


def as_upright(figures: Sequence[FoundFigure]) -> list[FoundFigure]:
    """Once it is known which way is up, a figure that looks turned is only an oddly written digit."""
    upright = []
    for figure in figures:
        classes = np.array(figure.probabilities)
        classes[: len(DIGITS)] *= 1 + classes[Figure.UNKNOWN] / (figure.digit + TINY)
        classes[Figure.UNKNOWN] = 0
        upright.append(figure._replace(probabilities=tuple(classes.tolist())))
    return upright


def around(figures: Sequence[FoundFigure], heights: float) -> Box:
    """The box that holds them all, with a margin of so many heights."""
    middles, margin = np.array([figure[:2] for figure in figures]), heights * usual_height(figures)
    low, high = middles.min(0) - margin, middles.max(0) + margin
    return Box(*low.tolist(), *(high - low).tolist())


def usual_height(figures: Sequence[FoundFigure]) -> float:
    """Above the median, since small print may outnumber the handwriting."""
    return float(percentile([figure.height for figure in figures], 65))


def read_closely(
    image: Array, homography: Array, seen: Sequence[FoundFigure], but: Box | None = None
) -> list[FoundFigure]:
    """The figures of a first look, and any near them, at the size at which the network reads best."""
    seen = clear(seen)
    if len(seen) < FEWEST_FIGURES:
        return []
    return figures_on(
        image, homography, around(seen, 4), FIGURE_HEIGHT_PX / usual_height(seen), but, closely=True
    )


def sums_in(fields: Array) -> dict[int, list[FoundFigure]]:
    """Of (n, height, width) crops of score boxes, those that hold a sum like `4+1`, each with its figures."""
    count, height, width = fields.shape
    stacked = fields.reshape(count * height, width)
    figures = sorted(figures_in(stacked), key=lambda figure: figure.x)
    figures = _with_second_opinion(figures, stacked) if any(map(_is_plus, figures)) else []
    by_field = {
        index: [figure for figure in figures if figure.y // height == index]
        for index in range(count)
    }
    return {index: found for index, found in by_field.items() if any(map(_is_plus, found[1:-1]))}


def _is_plus(figure: FoundFigure) -> bool:
    return figure.probabilities[Figure.PLUS] > 0.4
