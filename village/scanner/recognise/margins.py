"""The dice and scores that are written around a board, wherever they are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game.board import COLUMNS, ROW_SUMS, Row
from village.reading.lists.list_finder import Listed, dice_and_scores
from village.reading.lists.word_grouping import FoundFigure
from village.reading.scan import Edges, View
from village.scanner.coordinates import percentile, project
from village.scanner.locate.warp import Warp
from village.scanner.observer import Observer, ScanStage, with_figures
from village.scanner.recognise import free_writing
from village.scanner.recognise.crops import FLAT_PX_PER_MM, FLAT_SIZE
from village.sheet.layout import CELL_BOXES, CELL_HEIGHT, CELL_WIDTH, GRID, Box

# In sheet millimetres, of which a cell has 20: how far from the grid a list is sought, and at what scale.
PAGE = Box(GRID.x - 200, GRID.y - 180, GRID.width + 400, GRID.height + 420)
SEARCH_PX_PER_MM = 2.0
# A board's labels lie within this of its grid. They are known by so many of their 6 and 11 figures.
LABEL_REACH_MM, COLUMN_LABELS_KNOWN_BY, ROW_LABELS_KNOWN_BY = 26, 4, 7
PRINTED_DIE_MM = 8


class WayUp(NamedTuple):
    view: View
    warp: Warp
    # The picture for its view, evenly lit.
    picture: Array


def with_lists(image: Array, ways: list[WayUp], board: Box, observer: Observer) -> list[WayUp]:
    """Each way up, once for each way to take the writing around `board`. Lists also show which way is up."""
    facing: dict[tuple[bool, bool], list[WayUp]] = {}
    for way in ways:
        is_turned = bool(_downward(way.warp) @ _downward(ways[0].warp) < 0)
        facing.setdefault((way.warp.is_mirrored, is_turned), []).append(way)
    for first, *shifted in facing.values():
        homography = first.warp.homography
        seen = free_writing.figures_on(
            image, homography, page_in(image, homography), SEARCH_PX_PER_MM, but=board
        )
        if free_writing.clear(seen) and not free_writing.are_upright(seen):
            continue
        seen = _without_labels(free_writing.as_upright(seen))
        figures = _without_labels(
            free_writing.as_upright(free_writing.read_closely(image, homography, seen, but=board))
        )
        if figures:
            observer.picture(
                ScanStage.WRITING,
                lambda: with_figures(*_shown(image, homography, figures), figures),
            )  # noqa: B023
        pairings = dice_and_scores(figures)
        if not any(listed.words for listed in pairings):
            break
        picture, area = _shown(
            image, homography, [figure for listed in pairings for figure in listed.taken], board
        )
        offered = [
            WayUp(_placed(first.view, listed, area), first.warp, picture) for listed in pairings
        ]
        offered += [way._replace(view=_with_figures(way.view, pairings[0])) for way in shifted]
        least = min(way.view.cost for way in offered)
        offered = [
            way._replace(view=replace(way.view, cost=way.view.cost - least)) for way in offered
        ]
        return sorted(offered, key=lambda way: way.view.cost)
    return ways


def _downward(warp: Warp) -> Array:
    top, bottom = project(warp.homography, np.array(GRID.corners)[[0, 3]])
    return np.asarray(bottom - top)


def page_in(image: Array, homography: Array) -> Box:
    """The part of `PAGE` that the photo shows."""
    points = np.stack(
        np.meshgrid(
            *(start + np.linspace(0, side, 60) for start, side in np.reshape(PAGE, (2, 2)).T)
        ),
        -1,
    )
    points_px = project(homography, points.reshape(-1, 2))
    is_shown = ((points_px >= 0) & (points_px < image.shape[1::-1])).all(1)
    shown = np.vstack([points.reshape(-1, 2)[is_shown], GRID.corners])
    low, high = shown.min(0) - 4, shown.max(0) + 4
    return Box(*low.tolist(), *(high - low).tolist())


def _without_labels(figures: list[FoundFigure]) -> list[FoundFigure]:
    """The dice above a board's columns and the sums beside its rows would pass for a list."""
    sides: dict[tuple[bool, bool], list[FoundFigure]] = {}
    for figure in figures:
        column, row = _cell_beside(figure)
        beyond_x, beyond_y = np.abs(np.subtract(figure[:2], GRID.centre)) - np.array(GRID[2:]) / 2
        if 0 <= column < COLUMNS and beyond_y < LABEL_REACH_MM:
            sides.setdefault((True, row < 0), []).append(figure)
        elif 0 <= row < len(Row) and beyond_x < LABEL_REACH_MM:
            sides.setdefault((False, column < 0), []).append(figure)
    labels = {
        label
        for (of_columns, _), found in sides.items()
        for label in _labels_among(found, of_columns)
    }
    return [figure for figure in figures if figure not in labels]


def _cell_beside(figure: FoundFigure) -> tuple[int, int]:
    """Its column and row, which may be beyond the grid."""
    return int((figure.x - GRID.x) // CELL_WIDTH), int((figure.y - GRID.y) // CELL_HEIGHT)


def _labels_among(figures: list[FoundFigure], of_columns: bool) -> list[FoundFigure]:
    """Of those on one side of the grid: the line of them that shows its labels, and little else."""
    fitting = [
        figure for figure in figures if figure.digit > 0.3 and _may_be_label(figure, of_columns)
    ]
    if not fitting:
        return []
    axis, reach = (1, 0.8) if of_columns else (0, 2.2)
    middle = percentile([figure[:2][axis] for figure in fitting], 50)
    in_line = [
        figure
        for figure in figures
        if abs(figure[:2][axis] - middle) < reach * free_writing.usual_height(fitting)
    ]
    fit = sum(figure in fitting for figure in in_line)
    others = sum(figure.digit for figure in in_line if figure not in fitting)
    is_known = (
        fit >= (COLUMN_LABELS_KNOWN_BY if of_columns else ROW_LABELS_KNOWN_BY) and others < fit / 2
    )
    return in_line if is_known else []


def _may_be_label(figure: FoundFigure, of_columns: bool) -> bool:
    column, row = _cell_beside(figure)
    digits = {
        int(digit)
        for number in ([column + 1] if of_columns else ROW_SUMS[Row(row)])
        for digit in str(number)
    }
    # A die that is printed across the grid's edge is misread, but it is still right by the grid.
    is_at_the_edge = (
        of_columns and abs(figure.y - GRID.centre[1]) < GRID.height / 2 + PRINTED_DIE_MM
    )
    is_centred = not of_columns or abs(figure.x - CELL_BOXES[column].centre[0]) < CELL_WIDTH / 4
    return is_centred and (
        is_at_the_edge or sum(figure.probabilities[digit] for digit in digits) > 0.2
    )


def _shown(
    image: Array, homography: Array, figures: Sequence[FoundFigure], board: Box = GRID
) -> tuple[Array, Box]:
    """A picture of the board and the figures, no larger than a flattened sheet; and the area that it shows."""
    corners = np.array([*board.inset(-4).corners, *free_writing.around(figures, 1.6).corners])
    low, high = corners.min(0).round(), corners.max(0).round()
    area = Box(*low.tolist(), *(high - low).tolist())
    scale = min(FLAT_PX_PER_MM, FLAT_SIZE[0] / area.width, FLAT_SIZE[1] / area.height)
    return free_writing.flat_part(image, homography, area, scale, reach_px=round(17 * scale)), area


def _with_figures(view: View, listed: Listed) -> View:
    return replace(view, figures={**view.figures, **listed.figures}, cost=view.cost + listed.cost)


def _placed(view: View, listed: Listed, area: Box) -> View:
    places = {
        mark: Edges(*(round(edge, 1) for edge in word.edges)) for mark, word in listed.words.items()
    }
    return replace(
        _with_figures(view, listed), places=places, area=Edges(*area.corners[0], *area.corners[2])
    )
