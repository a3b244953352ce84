"""The way of a photo, from a file's bytes to the marks on each sheet in it."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

import numpy as np

from village.scanner.arrays import Array
from village.scanner.locate import GRID_SEARCH_PX, Located, by_grid, by_markers
from village.scanner.marks import Scan
from village.scanner.photo import Picture, open_pictures
from village.scanner.read import DIM_PAPER, read_sheet
from village.sheet.layout import GRID
from village.words import Text, VillageError

# Half of a 12-megapixel photo's side, which JPEG decodes quickly. It is enough unless the sheet is small in the frame.
WORKING_PX = 1900
ENOUGH_PX_PER_MM = 4.2
MIN_SIDE_PX = 120


def scan_file(data: bytes, name: str, keep_pictures: bool = False) -> list[Scan | VillageError]:
    """An entry for each sheet found and for each page that failed, in reading order. Never empty."""
    try:
        pictures = open_pictures(data, name)
    except VillageError as error:
        return [error]
    results: list[Scan | VillageError] = []
    for number, picture in enumerate(pictures, 1):
        page = f"{name} (page {number})" if len(pictures) > 1 else name
        try:
            found = _scan_picture(picture, page, keep_pictures)
            results += [replace(scan, page=number - 1) if isinstance(scan, Scan) else scan for scan in found]
        except VillageError as error:
            results.append(error)
    # The unused half of an uncut page, or the back of a scanned sheet, is not a failure of the file.
    if any(isinstance(result, Scan) for result in results):
        results = [r for r in results if isinstance(r, Scan) or r.text.key not in ("error.blank", "error.empty_page")]
    return results or [VillageError(Text("error.no_village", name=name))]


def _scan_picture(picture: Picture, name: str, keep_pictures: bool) -> list[Scan | VillageError]:
    image = picture.pixels(WORKING_PX)
    if min(image.shape[:2]) < MIN_SIDE_PX:
        raise VillageError(Text("error.no_village", name=name))
    sharper = cache(lambda: picture.pixels(2 * WORKING_PX))

    def read(located: Located) -> Scan | VillageError:
        pixels = image
        if located.warp.px_per_mm < ENOUGH_PX_PER_MM and picture.long_side_px > 1.3 * max(image.shape):
            pixels = sharper()
            factor = max(pixels.shape) / max(image.shape)
            located = Located(tuple((cost, warp.scaled(factor)) for cost, warp in located.ways_up), located.own_sheet)
        try:
            return read_sheet(pixels, located, name, keep_pictures)
        except VillageError as error:
            return error

    places, strays = by_markers(image)
    results = [read(located) for located in places]
    refusals: list[VillageError] = []
    for long_side_px in GRID_SEARCH_PX if not places or strays >= 2 else ():
        before = len(places)
        for located in by_grid(image, long_side_px, places):
            result = read(located)
            if isinstance(result, Scan) or located.own_sheet:
                places.append(located)
                results.append(result)
            else:
                refusals.append(result)
        if len(places) > before:
            break
    if not results:
        raise VillageError(_why_nothing(image, name, strays, refusals))
    return [results[index] for index in _reading_order(places)]


def _why_nothing(image: Array, name: str, strays: int, refusals: list[VillageError]) -> Text:
    sample = image[::8, ::8, 1]
    if np.percentile(sample, 99) < DIM_PAPER:
        return Text("error.too_dark", name=name)
    if strays >= 2:
        return Text("error.cut_off", name=name)
    if refusals:
        return refusals[0].text
    return Text("error.empty_page" if np.percentile(sample, 0.2) > 200 else "error.no_village", name=name)


def _reading_order(places: list[Located]) -> list[int]:
    """Row by row, left to right, as seen with the first sheet upright."""
    back = np.linalg.inv(
        places[0].warp(np.array([GRID.corners[1], GRID.corners[3]])) - places[0].warp(np.array(GRID.corners[0]))
    )
    centres = np.array([located.warp(np.array(GRID.centre)) for located in places]) @ back
    rows = np.zeros(len(places))
    downward = np.argsort(centres[:, 1])
    rows[downward[1:]] = np.cumsum(np.diff(centres[downward, 1]) > 0.8)
    return [int(index) for index in np.lexsort((centres[:, 0], rows))]
