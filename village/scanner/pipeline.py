"""The way of a photo, from a file's bytes to the marks on each sheet in it."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from village.array_type import Array
from village.reading.scan import Scan
from village.reading.village_resemblance import may_be_figures
from village.scanner.coordinates import project
from village.scanner.decode.picture import Decoded, Picture
from village.scanner.locate.find_sheets import GRID_SEARCH_PX, Located, by_grid, by_markers
from village.scanner.observer import NO_OBSERVER, Observer, ScanStage
from village.scanner.quality import advice_without_a_grid, is_bare_page, is_dark
from village.scanner.recognise.classify import classify_sheet
from village.scanner.recognise.ink import is_dark_mode
from village.scanner.recognise.margins import page_in
from village.sheet.layout import GRID
from village.words import Cause, Text, VillageError

# Half of a 12-megapixel photo's side, which JPEG decodes quickly. It is enough unless the sheet is small in the frame.
WORKING_PX = 1900
ENOUGH_PX_PER_MM = 4.2
MIN_SIDE_PX = 120
# A small sheet is decoded again only if the file has this many times the pixels a side.
WORTH_DECODING = 1.3
# One stray marker may be a chance pattern. This many mean part of a sheet.
STRAY_MARKERS = 2
# Sheets this many grid heights apart are in different rows.
NEXT_ROW = 0.8

# Where each grid is, and what came of reading it.
Grids = list[tuple[Located, Scan | VillageError]]


def scan_file(
    data: bytes, name: str, keep_pictures: bool = False, observer: Observer = NO_OBSERVER
) -> list[Scan | VillageError]:
    """An entry for each sheet found and for each page that failed, in reading order. Never empty."""
    from village.scanner.decode.photo_file import open_pictures

    try:
        pictures = open_pictures(data, name)
    except VillageError as error:
        observer.failure(error)
        return [error]
    return scan_pictures(pictures, name, keep_pictures, observer)


def scan_pictures(
    pictures: list[Picture], name: str, keep_pictures: bool, observer: Observer
) -> list[Scan | VillageError]:
    """The same, for a file that is already open."""
    results: list[Scan | VillageError] = []
    for number, picture in enumerate(pictures, 1):
        page = f"{name} (page {number})" if len(pictures) > 1 else name
        try:
            results += _scan_picture(picture, page, keep_pictures, observer)
        except VillageError as error:
            observer.failure(error)
            results.append(error)
    # The unused half of an uncut page, or the back of a scanned sheet, is not a failure of the file.
    if any(isinstance(result, Scan) for result in results):
        results = [r for r in results if isinstance(r, Scan) or r.cause is not Cause.NOTHING_THERE]
    return results or [VillageError(Text("error.no_village", name=name))]


def _scan_picture(
    picture: Picture, name: str, keep_pictures: bool, observer: Observer
) -> list[Scan | VillageError]:
    image = picture.pixels(WORKING_PX)
    observer.picture(ScanStage.PHOTO, lambda: image)
    if min(image.shape[:2]) < MIN_SIDE_PX:
        raise VillageError(
            Text("error.tiny", name=name, width=image.shape[1], height=image.shape[0])
        )
    on_white = cv2.bitwise_not if is_dark_mode(image) else lambda pixels: pixels
    image, sharper = on_white(image), cache(lambda: picture.decode(2 * WORKING_PX))

    def read(located: Located) -> Scan | VillageError:
        pixels = image
        if (
            located.warp.px_per_mm < ENOUGH_PX_PER_MM
            and picture.long_side_px > WORTH_DECODING * max(image.shape)
        ):
            part, located = _sheets_part(image, sharper(), located)
            pixels = on_white(part)
        try:
            return classify_sheet(pixels, located, name, keep_pictures, observer)
        except VillageError as error:
            return error

    places, strays = by_markers(image)
    results = [read(located) for located in places]
    # Grids that may be something else. They count only if the photo shows no likelier village.
    doubtful: Grids = []
    other_grid = False
    for long_side_px in GRID_SEARCH_PX if not places or strays >= STRAY_MARKERS else ():
        before = len(places)
        # Once one is found, another at a new size is likelier a pattern in its writing than a second sheet.
        has_doubtful = any(isinstance(result, Scan) for _, result in doubtful)
        grids, other_sizes = by_grid(image, long_side_px, places)
        other_grid |= other_sizes
        for located in grids:
            result = read(replace(located, by_larger_grid=other_grid))
            if located.is_our_layout or _is_plainly_a_village(result):
                places.append(located)
                results.append(result)
            elif not has_doubtful and not any(
                other.contains(located.middle_px) for other, _ in doubtful
            ):
                doubtful.append((located, result))
        if len(places) > before:
            break
    if not results:
        places = [located for located, result in doubtful if isinstance(result, Scan)]
        results = [result for _, result in doubtful if isinstance(result, Scan)]
    if not results:
        raise _why_nothing(image, name, strays, doubtful, other_grid)
    return [results[index] for index in _reading_order(places)]


def _sheets_part(image: Array, sharper: Decoded, located: Located) -> tuple[Array, Located]:
    """From a sharper copy of the photo: the sheet with the page around it, and where the sheet is in that."""
    factor = max(sharper.shape) / max(image.shape)
    homographies = [warp.homography for _, warp in located.ways_up]
    corners_px = np.vstack(
        [
            project(homography, np.array(page_in(image, homography).corners))
            for homography in homographies
        ]
    )
    left, top = np.maximum(factor * corners_px.min(0), 0).astype(int).tolist()
    right, bottom = np.ceil(factor * corners_px.max(0)).astype(int).tolist()
    ways_up = tuple((cost, warp.scaled(factor, left, top)) for cost, warp in located.ways_up)
    return sharper[top:bottom, left:right], replace(located, ways_up=ways_up, flat=None)


def _is_plainly_a_village(result: Scan | VillageError) -> bool:
    return isinstance(result, Scan) and not result.objection and not may_be_figures(result.views[0])


def _why_nothing(
    image: Array, name: str, strays: int, doubtful: Grids, other_grid: bool
) -> VillageError:
    if is_dark(image):
        return VillageError(Text("error.too_dark", name=name))
    if is_bare_page(image):
        return VillageError(Text("error.empty_page", name=name), Cause.NOTHING_THERE)
    if strays >= STRAY_MARKERS:
        return VillageError(Text("error.cut_off", name=name))
    for located, result in doubtful:
        if isinstance(result, VillageError) and not (located.oversized or other_grid):
            return result
    if other_grid or doubtful:
        return VillageError(Text("error.other_grid", name=name))
    if advice := advice_without_a_grid(image):
        return VillageError(Text("error.poor_and_no_village", name=name, advice=advice.text))
    return VillageError(Text("error.no_village", name=name))


def _reading_order(places: list[Located]) -> list[int]:
    """Row by row, left to right, as seen with the first sheet upright."""
    back = np.linalg.inv(
        places[0].warp(np.array([GRID.corners[1], GRID.corners[3]]))
        - places[0].warp(np.array(GRID.corners[0]))
    )
    centres = np.array([located.middle_px for located in places]) @ back
    rows = np.zeros(len(places))
    downward = np.argsort(centres[:, 1])
    rows[downward[1:]] = np.cumsum(np.diff(centres[downward, 1]) > NEXT_ROW)
    return [int(index) for index in np.lexsort((centres[:, 0], rows))]
