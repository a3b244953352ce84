"""The steps that a photo goes through, from a file's bytes to the marks on each sheet in it.

Each page of the file is decoded and searched for our sheet's markers. If the markers show no
sheet, or if several markers are left over, the page is also searched for grids. Each village that
is located is then read.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.reading.scan import PhotoAdvice, Scan
from village.reading.village_resemblance import may_be_figures
from village.scanner.coordinates import project, size_of
from village.scanner.decode.picture import Decoded, Picture
from village.scanner.locate.find_sheets import GRID_SEARCH_PX, by_grid, by_markers
from village.scanner.locate.located_village import Located, WayUp
from village.scanner.observer import NO_OBSERVER, Observer, ScanStage
from village.scanner.quality import advice_without_a_grid, is_bare_page, is_dark
from village.scanner.recognise.classify import classify_sheet
from village.scanner.recognise.ink import is_dark_mode
from village.scanner.recognise.margins import page_in
from village.sheet.layout import GRID
from village.words import Cause, Text, VillageError

# A photo is first decoded with a longer side of at least this length. That is about half the side
# of a 12-megapixel photo, which JPEG decodes quickly. It is enough unless the sheet is small in
# the photo.
WORKING_PX = 1900
# A sheet with a lower resolution than this is read from a sharper copy of the photo.
ENOUGH_PX_PER_MM = 4.2
# The sharper copy is decoded only if the photo at its full size is more than this many times as
# wide as the copy that we already have.
WORTH_DECODING_RATIO = 1.3
# A photo with a side shorter than this is refused as too small to show a village.
MIN_SIDE_PX = 120
# A stray marker is one that led to no sheet. A single stray marker may be a chance pattern, but
# this many mean that the photo shows part of one of our sheets.
MIN_STRAY_MARKERS = 2
# To put the sheets of a photo in reading order, we sort them into rows. A sheet starts a new row if
# it lies more than this many heights of a grid below the sheet before it.
NEXT_ROW_GRID_HEIGHTS = 0.8


def scan_file(
    data: bytes,
    name: str,
    keep_pictures: bool = False,
    observer: Observer = NO_OBSERVER,
) -> list[Scan | VillageError]:
    """Return a scan or an error for each sheet in a file, and an error for each page that failed.

    The list is in reading order, and is never empty. `name` stands for the file in messages. With
    `keep_pictures`, each view of a scan also holds a JPEG of the flattened sheet.
    """
    from village.scanner.decode.photo_file import open_pictures

    try:
        pictures = open_pictures(data, name)
    except VillageError as error:
        observer.failure(error)
        return [error]
    return scan_pictures(pictures, name, keep_pictures, observer)


def scan_pictures(
    pictures: list[Picture],
    name: str,
    keep_pictures: bool,
    observer: Observer,
) -> list[Scan | VillageError]:
    """Return what `scan_file` returns, for a file whose pages have already been opened."""
    results: list[Scan | VillageError] = []
    for number, picture in enumerate(pictures, 1):
        page_name = f"{name} (page {number})" if len(pictures) > 1 else name
        try:
            on_page = _scan_page(_Page(picture, page_name, keep_pictures, observer))
            results += _without_unplayed(on_page, Cause.PERHAPS_NOTHING_THERE)
        except VillageError as error:
            observer.failure(error)
            results.append(error)
    results = _without_unplayed(results, Cause.NOTHING_THERE)
    return results or [VillageError(Text("error.no_village", name=name))]


def _without_unplayed(
    results: list[Scan | VillageError], cause: Cause
) -> list[Scan | VillageError]:
    """Return the results without the errors of this cause, if some sheet among them was played.

    The unused half of an uncut page, or the blank back of a scanned sheet, is not worth an error.
    """
    if not any(isinstance(result, Scan) for result in results):
        return results
    return [result for result in results if isinstance(result, Scan) or result.cause is not cause]


class _Attempt(NamedTuple):
    """Where a village was located, and what came of reading it."""

    located: Located
    result: Scan | VillageError


class _Page:
    """One decoded photo or page, from which villages can be read.

    The constructor raises VillageError if the picture cannot be decoded or is too small.
    """

    def __init__(
        self, picture: Picture, name: str, keep_pictures: bool, observer: Observer
    ) -> None:
        self.name = name
        self._picture = picture
        self._keep_pictures = keep_pictures
        self._observer = observer
        image = picture.pixels(WORKING_PX)
        observer.picture(ScanStage.PHOTO, lambda: image)
        width, height = size_of(image)
        if min(width, height) < MIN_SIDE_PX:
            raise VillageError(Text("error.tiny", name=name, width=width, height=height))
        self._is_dark_mode = is_dark_mode(image)
        self.image = self._on_white(image)

    def read(self, located: Located, refuse_doubtful: bool = False) -> Scan | VillageError:
        """Return the scan of one village on this page, or the reason why it cannot be read.

        `classify_sheet` explains `refuse_doubtful`.
        """
        pixels = self.image
        is_small = located.warp.px_per_mm < ENOUGH_PX_PER_MM
        has_more_pixels = self._picture.long_side_px > WORTH_DECODING_RATIO * max(pixels.shape)
        if is_small and has_more_pixels:
            part, located = _sharper_part(self.image, self._sharper, located)
            pixels = self._on_white(part)
        try:
            return classify_sheet(
                pixels, located, self.name, self._keep_pictures, self._observer, refuse_doubtful
            )
        except VillageError as error:
            return error

    @cached_property
    def _sharper(self) -> Decoded:
        return self._picture.decode(2 * WORKING_PX)

    def _on_white(self, pixels: Array) -> Array:
        if self._is_dark_mode:
            return cv2.bitwise_not(pixels)
        return pixels


class _GridSearch(NamedTuple):
    """What a search for grids found on one page."""

    # These grids are our own sheet, or clearly look like a village.
    villages: list[_Attempt]
    # These grids may be something else, such as a ruled table of scores. They are used only if the
    # page shows no other village.
    doubtful: list[_Attempt]
    # This is true if the page shows a grid that has too many cells to be a village.
    has_larger_grid: bool


def _scan_page(page: _Page) -> list[Scan | VillageError]:
    """Return a result for each village on a page. Raise VillageError if the page has none."""
    marked_sheets, stray_markers = by_markers(page.image)
    villages = [_Attempt(located, page.read(located)) for located in marked_sheets]
    if marked_sheets and stray_markers < MIN_STRAY_MARKERS:
        return _in_reading_order(villages)

    search = _search_for_grids(page, marked_sheets)
    villages += search.villages
    if not villages:
        villages = _that_were_read(search.doubtful)
    if not villages:
        raise _why_no_village(page, stray_markers, search)
    return _in_reading_order(villages)


def _search_for_grids(page: _Page, marked_sheets: list[Located]) -> _GridSearch:
    """Look for grids at one size after another, and stop at the first size that shows a village."""
    villages: list[_Attempt] = []
    doubtful: list[_Attempt] = []
    has_larger_grid = False
    for long_side_px in GRID_SEARCH_PX:
        # If an earlier size has given a doubtful grid that we could read, we collect no more. A
        # further doubtful grid is more likely a pattern in that sheet's writing than another sheet.
        wants_doubtful = not _that_were_read(doubtful)
        grids, shows_larger_grid = by_grid(page.image, long_side_px, marked_sheets)
        has_larger_grid |= shows_larger_grid
        for located in grids:
            keeps_doubtful = wants_doubtful and not _is_among(located, doubtful)
            in_context = replace(located, by_larger_grid=has_larger_grid)
            result = page.read(in_context, refuse_doubtful=not keeps_doubtful)
            if located.layout or _is_clearly_a_village(result):
                villages.append(_Attempt(located, result))
            elif keeps_doubtful:
                doubtful.append(_Attempt(located, result))
        if villages:
            break
    return _GridSearch(villages, doubtful, has_larger_grid)


def _that_were_read(attempts: list[_Attempt]) -> list[_Attempt]:
    return [attempt for attempt in attempts if isinstance(attempt.result, Scan)]


def _is_among(located: Located, attempts: list[_Attempt]) -> bool:
    return any(attempt.located.contains(located.middle_px) for attempt in attempts)


def _is_clearly_a_village(result: Scan | VillageError) -> bool:
    if not isinstance(result, Scan) or result.objection:
        return False
    return not may_be_figures(result.views[0])


def _sharper_part(image: Array, sharper: Decoded, located: Located) -> tuple[Array, Located]:
    """Cut a village, with the page around it, out of a sharper copy of the photo.

    Return the part that was cut out, and where the village is in that part.
    """
    factor = max(sharper.shape) / max(image.shape)
    page_corners_px = []
    for way_up in located.ways_up:
        homography = way_up.warp.homography
        page_mm = page_in(image, homography)
        page_corners_px.append(project(homography, np.array(page_mm.corners)))
    corners_px = factor * np.vstack(page_corners_px)
    top_left_px = np.maximum(corners_px.min(0), 0)
    bottom_right_px = np.ceil(corners_px.max(0))
    left, top = top_left_px.astype(int).tolist()
    right, bottom = bottom_right_px.astype(int).tolist()

    ways_up = []
    for cost, warp in located.ways_up:
        ways_up.append(WayUp(cost, warp.scaled(factor, left, top)))
    located_in_part = replace(located, ways_up=tuple(ways_up), flat=None)
    return sharper[top:bottom, left:right], located_in_part


def _why_no_village(page: _Page, stray_markers: int, search: _GridSearch) -> VillageError:
    """Return the most helpful error for a page on which no village could be read."""
    name = page.name
    if is_dark(page.image):
        return VillageError(Text("error.too_dark", name=name))
    if is_bare_page(page.image):
        return VillageError(Text("error.empty_page", name=name), Cause.NOTHING_THERE)
    advice = advice_without_a_grid(page.image)
    # A blurred or tiny photo loses markers and lines, so the sheet may well be whole. In a tiny
    # photo, the boxes of our own sheet may even look like a larger grid.
    if advice and (advice is PhotoAdvice.CLOSER or not search.has_larger_grid):
        return VillageError(Text("error.poor_and_no_village", name=name, advice=advice.text))
    if stray_markers >= MIN_STRAY_MARKERS:
        return VillageError(Text("error.cut_off", name=name))
    for located, result in search.doubtful:
        has_wrong_size = located.oversized or search.has_larger_grid
        if isinstance(result, VillageError) and not has_wrong_size:
            return result
    if search.has_larger_grid or search.doubtful:
        return VillageError(Text("error.other_grid", name=name))
    return VillageError(Text("error.no_village", name=name))


def _in_reading_order(villages: list[_Attempt]) -> list[Scan | VillageError]:
    """Return the results row by row and left to right, as seen with the first village upright."""
    warp = villages[0].located.warp
    top_left, top_right, _, bottom_left = GRID.corners
    origin_px = warp(np.array(top_left))
    grid_sides_px = warp(np.array([top_right, bottom_left])) - origin_px
    middles_px = np.array([village.located.middle_px for village in villages])
    # These coordinates are in widths and heights of the first village's grid.
    pixels_to_grids = np.linalg.inv(grid_sides_px)
    xs, ys = (middles_px @ pixels_to_grids).T

    top_to_bottom = np.argsort(ys)
    starts_a_row = np.diff(ys[top_to_bottom]) > NEXT_ROW_GRID_HEIGHTS
    rows = np.zeros(len(villages))
    rows[top_to_bottom[1:]] = np.cumsum(starts_a_row)
    by_row_and_then_x = np.lexsort((xs, rows))
    return [villages[index].result for index in by_row_and_then_x]
