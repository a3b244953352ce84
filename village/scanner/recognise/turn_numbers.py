"""Finding each cell's turn number, wherever in the cell it is, and telling it from the cell's points."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game.board import CELLS, POINTS
from village.reading.mark_classes import DIGITS, FIGURE_VALUES, Figure
from village.scanner.recognise import crops
from village.scanner.recognise.networks import MAP_SIDE, Cells, FigurePredictions

# A place with lower odds than this, against there being no number, is not worth reading; nor is a cell's second
# place with less than this share of its first. On other boards both are read, since either may show the points.
WORTH_READING, WORTH_SECOND = 0.002, 0.02
# Both networks judge whether there is a number, from the same ink, so each one's log-odds count this much.
EACH_NETWORK = 0.65
# However clear a turn number seems, it has this probability of being meant as each other digit.
ANY_DIGIT = 5e-4
# The points are at one place in every cell. This many cells that show their own points there prove where that is,
POINTS_PROVED_BY, SAME_PLACE_MM = 6, 3.0
# and then a figure there is taken for the points if it has this probability of being them.
MAY_BE_POINTS = 0.02


class Spot(NamedTuple):
    """A place in a cell where its turn number may be."""

    cell: int
    # From the top left of the cell's window.
    at_mm: Array
    height_mm: float
    # Against there being no number.
    odds: float


def spots_of(cells: Cells, is_our_layout: bool) -> list[Spot]:
    maps = cells.number_odds.copy()
    firsts, seconds = (_take_peaks(maps, cells.number_heights) for _ in range(2))
    spots = []
    for first, second in zip(firsts, seconds, strict=True):
        if not is_our_layout:
            spots += [first, second]
        elif first.odds > WORTH_READING:
            spots += (
                [first, second]
                if second.odds > max(WORTH_READING, WORTH_SECOND * first.odds)
                else [first]
            )
    return spots


def _take_peaks(maps: Array, heights: Array) -> list[Spot]:
    """The likeliest place on each cell's map of odds, which is then cleared around it."""
    rows, columns = np.divmod(maps.reshape(len(maps), -1).argmax(1), MAP_SIDE)
    steps, side_mm = np.arange(MAP_SIDE), crops.CELL_WINDOWS[0].width
    is_near = (abs(steps - rows[:, None]) <= 1)[:, :, None] & (abs(steps - columns[:, None]) <= 1)[
        :, None, :
    ]
    totals = (maps * is_near).sum((1, 2)) + 1e-30
    shares, middles = maps * is_near / totals[:, None, None], (steps + 0.5) * side_mm / MAP_SIDE
    places_mm = np.column_stack([shares.sum(1) @ middles, shares.sum(2) @ middles])
    heights_mm = (shares * heights).sum((1, 2)) * side_mm
    maps[is_near] = 0
    return list(map(Spot, CELLS, places_mm, heights_mm.tolist(), totals.tolist()))


def spot_crops(ink: Array, spots: list[Spot]) -> Array:
    """(spots, FIGURE_PX, FIGURE_PX) uint8."""
    cut = [
        crops.turn_crop(ink, spot.at_mm + crops.CELL_WINDOWS[spot.cell][:2], spot.height_mm)
        for spot in spots
    ]
    return np.array(cut, np.uint8).reshape(-1, crops.FIGURE_PX, crops.FIGURE_PX)


def turn_numbers(spots: list[Spot], figures: FigurePredictions) -> FigurePredictions:
    """For each cell, one figure: what its spots show, each weighted by the odds that it is the turn number."""
    blank = figures.probabilities[:, Figure.BLANK] + 1e-9
    written = np.where(np.arange(FIGURE_VALUES) == Figure.BLANK, 0, figures.probabilities) + 1e-12
    weights = (np.array([spot.odds for spot in spots]) * written.sum(1) / blank) ** EACH_NETWORK
    weights[_are_points(spots, figures)] = 0

    odds_against_blank = np.zeros((len(CELLS), FIGURE_VALUES))
    embeddings = np.zeros((len(CELLS), figures.embeddings.shape[1]))
    for index in np.argsort(weights):
        odds_against_blank[spots[index].cell] += (
            weights[index] * written[index] / written[index].sum()
        )
        embeddings[spots[index].cell] = figures.embeddings[index] * (weights[index] > 1)
    odds_against_blank[:, : len(DIGITS)] += ANY_DIGIT * odds_against_blank.sum(1, keepdims=True)
    odds_against_blank[:, Figure.BLANK] = 1
    return FigurePredictions(
        odds_against_blank / odds_against_blank.sum(1, keepdims=True), embeddings
    )


def _are_points(spots: list[Spot], figures: FigurePredictions) -> Array:
    """Which spots show their cell's points. By hand, those look just like a turn number."""
    points = np.array([POINTS[spot.cell] for spot in spots], int)
    as_points = figures.probabilities[np.arange(len(spots)), points]
    places = np.array([spot.at_mm for spot in spots]).reshape(-1, 2)
    near = np.linalg.norm(places[:, None] - places, axis=2) < SAME_PLACE_MM
    votes = near @ ((as_points > 0.5) & (points > 0)).astype(int)
    if votes.max(initial=0) < POINTS_PROVED_BY:
        return np.zeros(len(spots), bool)
    return np.asarray(near[votes.argmax()] & (as_points > MAY_BE_POINTS))
