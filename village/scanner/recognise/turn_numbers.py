"""Finding each cell's turn number, wherever it is in the cell, and telling it from the points.

The `cells` network suggests up to two *spots* in each cell. The `numbers` network reads each spot,
and the readings of a cell's spots are then combined into one figure.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game.board import CELLS, POINTS
from village.reading.mark_classes import DIGITS, FIGURE_VALUES, Figure
from village.scanner.recognise import crops
from village.scanner.recognise.networks import MAP_SIDE, Cells, FigurePredictions

# On our own sheet, a spot is worth reading only if its odds are above this.
MIN_SPOT_ODDS = 0.002
# On our own sheet, a cell's second spot must also have more than this share of the first's odds.
MIN_SECOND_SPOT_SHARE = 0.02
# Both networks judge whether a spot holds a number, but they judge from the same ink. So the
# log-odds of each network count only this much.
NETWORK_WEIGHT = 0.65
# However clear a turn number seems, every digit keeps at least about this probability, so that the
# rules of the game can still overrule the reading.
ANY_DIGIT_PROBABILITY = 5e-4
# A board has its points at the same place in every cell, such as the top right corner. We take it
# as proved that the points are at some place once this many spots at that place each show the
# digit that their own cell is worth.
POINTS_PROVED_BY_SPOTS = 6
# Two spots are at the same place in their cells if they are closer than this.
SAME_PLACE_MM = 3.0
# A figure at that place is then taken for the points, and not for a turn number, if it has more
# than this probability of being the digit that its cell is worth.
MAY_BE_POINTS_PROBABILITY = 0.02


class Spot(NamedTuple):
    """A place in a cell where the turn number may be."""

    cell: int
    # The middle of the spot is measured from the top left of the cell's window.
    at_mm: Array
    height_mm: float
    # These are the odds that the turn number is here, against the cell having no turn number.
    odds: float


def spots_of(cells: Cells, is_our_layout: bool) -> list[Spot]:
    """Return the spots that are worth reading, at most two for each cell."""
    odds_maps = cells.number_odds.copy()
    first_spots = _take_peaks(odds_maps, cells.number_heights)
    second_spots = _take_peaks(odds_maps, cells.number_heights)
    spots = []
    for first, second in zip(first_spots, second_spots, strict=True):
        if not is_our_layout:
            # On another board we always read both spots, because either may show the points.
            spots += [first, second]
        elif first.odds > MIN_SPOT_ODDS:
            spots.append(first)
            if second.odds > max(MIN_SPOT_ODDS, MIN_SECOND_SPOT_SHARE * first.odds):
                spots.append(second)
    return spots


def _take_peaks(odds_maps: Array, height_maps: Array) -> list[Spot]:
    """Return the likeliest spot of each cell, and clear that spot from the cell's map of odds.

    A spot is made from the 3 × 3 places around the map's highest value. Its odds are the sum of
    their odds. Its middle and its height are means over those places, weighted by their odds.
    """
    highest = odds_maps.reshape(len(odds_maps), -1).argmax(1)
    peak_rows, peak_columns = np.divmod(highest, MAP_SIDE)
    steps = np.arange(MAP_SIDE)
    is_near_row = abs(steps - peak_rows[:, None]) <= 1
    is_near_column = abs(steps - peak_columns[:, None]) <= 1
    is_near = is_near_row[:, :, None] & is_near_column[:, None, :]
    near_odds = odds_maps * is_near
    odds_maps[is_near] = 0

    total_odds = near_odds.sum((1, 2)) + 1e-30
    shares = near_odds / total_odds[:, None, None]
    window_mm = crops.CELL_WINDOWS[0].width
    middles_mm = (steps + 0.5) * window_mm / MAP_SIDE
    shares_by_column = shares.sum(1)
    shares_by_row = shares.sum(2)
    xs_mm = shares_by_column @ middles_mm
    ys_mm = shares_by_row @ middles_mm
    places_mm = np.column_stack([xs_mm, ys_mm])
    heights_mm = (shares * height_maps).sum((1, 2)) * window_mm
    return list(map(Spot, CELLS, places_mm, heights_mm.tolist(), total_odds.tolist()))


def spot_crops(ink: Array, spots: list[Spot]) -> Array:
    """Return a crop of each spot, as (spots, FIGURE_PX, FIGURE_PX) uint8."""
    stack = np.zeros((len(spots), crops.FIGURE_PX, crops.FIGURE_PX), np.uint8)
    for index, spot in enumerate(spots):
        window = crops.CELL_WINDOWS[spot.cell]
        centre_mm = spot.at_mm + (window.x, window.y)
        stack[index] = crops.turn_crop(ink, centre_mm, spot.height_mm)
    return stack


def turn_numbers(spots: list[Spot], figures: FigurePredictions) -> FigurePredictions:
    """Return one figure for each cell, given the figure that was read at each spot.

    Each spot counts by its odds of being the turn number. A cell with no spots is blank.
    """
    blank = figures.probabilities[:, Figure.BLANK] + 1e-9
    is_blank_class = np.arange(FIGURE_VALUES) == Figure.BLANK
    written = np.where(is_blank_class, 0, figures.probabilities) + 1e-12
    odds_by_cells_network = np.array([spot.odds for spot in spots])
    # The `numbers` network's odds are those of something being written, against a blank.
    odds_by_both_networks = odds_by_cells_network * written.sum(1) / blank
    spot_odds = odds_by_both_networks**NETWORK_WEIGHT
    spot_odds[_are_points(spots, figures)] = 0

    # For each cell, these are the odds of each class against the cell having no turn number.
    odds = np.zeros((len(CELLS), FIGURE_VALUES))
    embeddings = np.zeros((len(CELLS), figures.embeddings.shape[1]))
    # The likeliest spot comes last, so that a cell ends up with the embedding of that spot.
    for index in np.argsort(spot_odds):
        cell = spots[index].cell
        odds[cell] += spot_odds[index] * written[index] / written[index].sum()
        if spot_odds[index] > 1:
            embeddings[cell] = figures.embeddings[index]
    odds[:, : len(DIGITS)] += ANY_DIGIT_PROBABILITY * odds.sum(1, keepdims=True)
    odds[:, Figure.BLANK] = 1
    return FigurePredictions(odds / odds.sum(1, keepdims=True), embeddings)


def _are_points(spots: list[Spot], figures: FigurePredictions) -> Array:
    """Return, for each spot, whether it shows its cell's points rather than a turn number.

    Points that are written by hand look just like turn numbers. Only their pattern gives them away.
    """
    points = np.array([POINTS[spot.cell] for spot in spots], int)
    match_probabilities = figures.probabilities[np.arange(len(spots)), points]
    shows_points = (match_probabilities > 0.5) & (points > 0)
    places_mm = np.array([spot.at_mm for spot in spots]).reshape(-1, 2)
    steps_mm = places_mm[:, None] - places_mm
    is_same_place = np.linalg.norm(steps_mm, axis=2) < SAME_PLACE_MM
    # For each spot, this counts the spots at the same place that show their cells' points.
    votes = is_same_place @ shows_points.astype(int)
    if votes.max(initial=0) < POINTS_PROVED_BY_SPOTS:
        return np.zeros(len(spots), bool)
    is_at_proved_place = is_same_place[votes.argmax()]
    return np.asarray(is_at_proved_place & (match_probabilities > MAY_BE_POINTS_PROBABILITY))
