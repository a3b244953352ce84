"""Finding the lists of dice and scores that a player has written anywhere around a board.

All the places here are in sheet millimetres, in which a cell is 20 wide whatever its real size.

The same writing can often be understood in several ways. A *pairing* is one of those ways: it takes
some of the numbers for the list of dice, and others for the list of scores.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game.board import COLUMNS, ROW_SUMS, Row
from village.reading.lists.list_finder import Listed, dice_and_scores
from village.reading.lists.word_grouping import FoundFigure
from village.reading.scan import Edges, View
from village.scanner.coordinates import mesh_of, percentile, project, size_of
from village.scanner.locate.warp import Warp
from village.scanner.observer import Observer, ScanStage, with_figures
from village.scanner.recognise import free_writing
from village.scanner.recognise.crops import FLAT_PX_PER_MM, FLAT_SIZE, REACH_MM
from village.sheet.layout import CELL_BOXES, CELL_HEIGHT, CELL_WIDTH, GRID, Box

# Lists are sought within this area around the grid.
PAGE = Box(GRID.x - 200, GRID.y - 180, GRID.width + 400, GRID.height + 420)
# The first look at the page has this resolution.
SEARCH_PX_PER_MM = 2.0
# The labels of a board's columns and rows lie within this distance of the grid.
LABEL_REACH_MM = 26
# The 6 figures that label the columns are recognised once this many of them are seen.
MIN_COLUMN_LABELS = 4
# The 11 figures that label the rows are recognised once this many of them are seen.
MIN_ROW_LABELS = 7
# A figure is in line with the columns' labels if it is less than this many heights of a figure
# above or below them.
COLUMN_LABEL_LINE_HEIGHTS = 0.8
# A figure is in line with the rows' labels if it is less than this far to either side of them. The
# line is wide, because the label of the last row has four figures: "10" and "11".
ROW_LABEL_LINE_HEIGHTS = 2.2
# Some boards label each column with a picture of a die that overlaps the grid's edge. The middle of
# such a die is within this distance of the edge.
PRINTED_DIE_MM = 8


class PicturedView(NamedTuple):
    """One view of a sheet, with the warp that it was read through and its evenly lit picture."""

    view: View
    warp: Warp
    picture: Array


def with_lists(
    image: Array,
    views: list[PicturedView],
    board: Box,
    observer: Observer,
) -> list[PicturedView]:
    """Return views that also have the dice and scores from the writing around `board`.

    There is a view for each pairing, the cheapest first. A list can be read only the right way up,
    so once we find one, we drop the views that are turned or mirrored differently. If there are no
    lists, `views` is returned unchanged.
    """
    for likeliest, *others in _grouped_by_facing(views):
        homography = likeliest.warp.homography
        figures = _figures_around(image, homography, board)
        if figures is None:
            continue
        if figures:
            observer.picture(ScanStage.WRITING, partial(_debug_picture, image, homography, figures))
        pairings = dice_and_scores(figures)
        if not any(pairing.words for pairing in pairings):
            # There are no lists, and no writing looks turned. So we have no reason to think that
            # another way up would show any.
            break

        listed_figures = [figure for pairing in pairings for figure in pairing.taken]
        picture, area = _picture_of(image, homography, listed_figures, board)
        offered = []
        for pairing in pairings:
            view = _with_places(_with_pairing(likeliest.view, pairing), pairing, area)
            offered.append(PicturedView(view, likeliest.warp, picture))
        # The other views face the same way, but put the village elsewhere in its table. Each of
        # them gets only the likeliest pairing.
        for other in others:
            offered.append(other._replace(view=_with_pairing(other.view, pairings[0])))
        return _cheapest_first(offered)
    return views


def _grouped_by_facing(views: list[PicturedView]) -> list[list[PicturedView]]:
    """Return the views in groups that agree on which end is the top, and on being mirrored."""
    first_downward = _downward(views[0].warp)
    groups = defaultdict(list)
    for view in views:
        is_turned = bool(_downward(view.warp) @ first_downward < 0)
        groups[view.warp.is_mirrored, is_turned].append(view)
    return list(groups.values())


def _downward(warp: Warp) -> Array:
    """Return the vector in the photo that runs down the left side of the grid."""
    top_left, _, _, bottom_left = project(warp.homography, np.array(GRID.corners))
    return np.asarray(bottom_left - top_left)


def _figures_around(image: Array, homography: Array, board: Box) -> list[FoundFigure] | None:
    """Return the figures around a board, without its labels, or `None` if they are not upright."""
    page = page_in(image, homography)
    first_look = free_writing.figures_on(image, homography, page, SEARCH_PX_PER_MM, ignoring=board)
    if free_writing.believable(first_look) and not free_writing.are_upright(first_look):
        return None
    first_look = _without_labels(free_writing.as_upright(first_look))
    close_look = free_writing.read_closely(image, homography, first_look, ignoring=board)
    return _without_labels(free_writing.as_upright(close_look))


def page_in(image: Array, homography: Array) -> Box:
    """Return a box around the grid and around the part of `PAGE` that the photo shows."""
    xs_mm = PAGE.x + np.linspace(0, PAGE.width, 60)
    ys_mm = PAGE.y + np.linspace(0, PAGE.height, 60)
    points_mm = mesh_of(xs_mm, ys_mm).reshape(-1, 2)
    points_px = project(homography, points_mm)
    is_in_range = (points_px >= 0) & (points_px < size_of(image))
    is_shown = is_in_range.all(1)
    shown_mm = np.vstack([points_mm[is_shown], GRID.corners])
    # The photo's edge lies somewhere between two of our points, so we add about half of their gap.
    return free_writing.box_between(shown_mm.min(0) - 4, shown_mm.max(0) + 4)


def _without_labels(figures: list[FoundFigure]) -> list[FoundFigure]:
    """Return the figures that are not a board's labels.

    The dice above a board's columns, and the sums beside its rows, would pass for a list.
    """
    above: list[FoundFigure] = []
    below: list[FoundFigure] = []
    left: list[FoundFigure] = []
    right: list[FoundFigure] = []
    for figure in figures:
        column, row = _column_and_row(figure)
        beyond_x_mm, beyond_y_mm = _beyond_grid_mm(figure)
        if 0 <= column < COLUMNS and beyond_y_mm < LABEL_REACH_MM:
            side = above if row < 0 else below
            side.append(figure)
        elif 0 <= row < len(Row) and beyond_x_mm < LABEL_REACH_MM:
            side = left if column < 0 else right
            side.append(figure)
    labels = {
        *_labels_among(above, of_columns=True),
        *_labels_among(below, of_columns=True),
        *_labels_among(left, of_columns=False),
        *_labels_among(right, of_columns=False),
    }
    return [figure for figure in figures if figure not in labels]


def _column_and_row(figure: FoundFigure) -> tuple[int, int]:
    """Return the column and the row that a figure would be in if the grid went on for ever."""
    column = (figure.x - GRID.x) // CELL_WIDTH
    row = (figure.y - GRID.y) // CELL_HEIGHT
    return int(column), int(row)


def _beyond_grid_mm(figure: FoundFigure) -> tuple[float, float]:
    """Return how far a figure is beyond the grid's nearer side, and beyond its top or bottom."""
    centre_x, centre_y = GRID.centre
    beyond_x_mm = abs(figure.x - centre_x) - GRID.width / 2
    beyond_y_mm = abs(figure.y - centre_y) - GRID.height / 2
    return beyond_x_mm, beyond_y_mm


def _labels_among(figures: list[FoundFigure], of_columns: bool) -> list[FoundFigure]:
    """Return the line of labels among the figures on one side of the grid, if there is one.

    A line counts as labels if it shows most of the expected digits, and little else.
    """
    if of_columns:
        offsets_mm = [figure.y for figure in figures]
        line_heights = COLUMN_LABEL_LINE_HEIGHTS
        min_labels = MIN_COLUMN_LABELS
    else:
        offsets_mm = [figure.x for figure in figures]
        line_heights = ROW_LABEL_LINE_HEIGHTS
        min_labels = MIN_ROW_LABELS
    offset_of = dict(zip(figures, offsets_mm, strict=True))
    candidates = [figure for figure in figures if _may_be_label(figure, of_columns)]
    if not candidates:
        return []

    line_mm = percentile([offset_of[figure] for figure in candidates], 50)
    reach_mm = line_heights * free_writing.usual_height(candidates)
    in_line = [figure for figure in figures if abs(offset_of[figure] - line_mm) < reach_mm]
    labels = sum(figure in candidates for figure in in_line)
    other_digits = sum(figure.digit for figure in in_line if figure not in candidates)
    if labels >= min_labels and other_digits < labels / 2:
        return in_line
    return []


def _may_be_label(figure: FoundFigure, of_columns: bool) -> bool:
    """Return whether a figure could be part of the label of the column or the row it is beside."""
    if figure.digit <= 0.3:
        return False
    column, row = _column_and_row(figure)
    if not of_columns:
        return _may_be_digit_of(figure, ROW_SUMS[Row(row)])

    column_middle_mm, _ = CELL_BOXES[column].centre
    if abs(figure.x - column_middle_mm) >= CELL_WIDTH / 4:
        return False
    # The network misreads a die that is printed across the grid's edge. So any figure that close to
    # the edge may be a label, whichever digit it seems to be.
    _, beyond_y_mm = _beyond_grid_mm(figure)
    return beyond_y_mm < PRINTED_DIE_MM or _may_be_digit_of(figure, [column + 1])


def _may_be_digit_of(figure: FoundFigure, numbers: Sequence[int]) -> bool:
    digits = {int(digit) for number in numbers for digit in str(number)}
    return sum(figure.probabilities[digit] for digit in digits) > 0.2


def _picture_of(
    image: Array,
    homography: Array,
    figures: Sequence[FoundFigure],
    board: Box,
) -> tuple[Array, Box]:
    """Return a picture of the board and the figures, and the area that the picture shows.

    The picture is no larger than a flattened sheet.
    """
    around_board = board.inset(-4)
    around_figures = free_writing.around(figures, margin_heights=1.6)
    corners_mm = np.array([*around_board.corners, *around_figures.corners])
    area = free_writing.box_between(corners_mm.min(0).round(), corners_mm.max(0).round())
    max_width_px, max_height_px = FLAT_SIZE
    px_per_mm = min(FLAT_PX_PER_MM, max_width_px / area.width, max_height_px / area.height)
    reach_px = round(REACH_MM * px_per_mm)
    return free_writing.flat_part(image, homography, area, px_per_mm, reach_px), area


def _debug_picture(image: Array, homography: Array, figures: Sequence[FoundFigure]) -> Array:
    picture, area = _picture_of(image, homography, figures, GRID)
    return with_figures(picture, area, figures)


def _with_pairing(view: View, pairing: Listed) -> View:
    """Return the view with the dice and scores of one way to understand the lists, and its cost."""
    figures = {**view.figures, **pairing.figures}
    return replace(view, figures=figures, cost=view.cost + pairing.cost)


def _with_places(view: View, pairing: Listed, area: Box) -> View:
    """Return the view with the place of each listed number, and the area that its picture shows."""
    places = {}
    for mark, word in pairing.words.items():
        rounded_edges = [round(edge, 1) for edge in word.edges]
        places[mark] = Edges(*rounded_edges)
    top_left, _, bottom_right, _ = area.corners
    return replace(view, places=places, area=Edges(*top_left, *bottom_right))


def _cheapest_first(views: list[PicturedView]) -> list[PicturedView]:
    """Return the views in order of cost, with the costs lowered so that the first costs 0."""
    least_cost = min(pictured.view.cost for pictured in views)
    lowered = []
    for pictured in views:
        view = replace(pictured.view, cost=pictured.view.cost - least_cost)
        lowered.append(pictured._replace(view=view))
    return sorted(lowered, key=lambda pictured: pictured.view.cost)
