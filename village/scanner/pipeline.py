"""The way of a photo, from a file's bytes to the marks on each sheet in it."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from village.reading.scan import Scan
from village.scanner import crops
from village.scanner.arrays import Array
from village.scanner.classify import classify_sheet
from village.scanner.ink import FAINT, contrast, evenly_lit, is_dark_mode
from village.scanner.locate import GRID_SEARCH_PX, Located, by_grid, by_markers
from village.scanner.picture import Picture
from village.scanner.quality import DIM_PAPER
from village.scanner.witness import NOBODY, Stage, Witness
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
# A page lighter than this, out of 255, with nothing on it that is more than faint, is bare.
BARE_PAGE = 200
# Sheets this many grid heights apart are in different rows.
NEXT_ROW = 0.8


def scan_file(
    data: bytes, name: str, keep_pictures: bool = False, witness: Witness = NOBODY, in_play: bool = False
) -> list[Scan | VillageError]:
    """An entry for each sheet found and for each page that failed, in reading order. Never empty.

    A village `in_play` may have too few drawings to be told from any other grid, so its grid is taken on trust.
    """
    from village.scanner.photo import open_pictures

    try:
        pictures = open_pictures(data, name)
    except VillageError as error:
        witness.failure(error)
        return [error]
    return scan_pictures(pictures, name, keep_pictures, witness, in_play)


def scan_pictures(
    pictures: list[Picture], name: str, keep_pictures: bool, witness: Witness, in_play: bool
) -> list[Scan | VillageError]:
    """The same, for a file that is already open."""
    results: list[Scan | VillageError] = []
    for number, picture in enumerate(pictures, 1):
        page = f"{name} (page {number})" if len(pictures) > 1 else name
        try:
            results += _scan_picture(picture, page, keep_pictures, witness, in_play)
        except VillageError as error:
            witness.failure(error)
            results.append(error)
    # The unused half of an uncut page, or the back of a scanned sheet, is not a failure of the file.
    if any(isinstance(result, Scan) for result in results):
        results = [r for r in results if isinstance(r, Scan) or r.cause is not Cause.NOTHING_THERE]
    return results or [VillageError(Text("error.no_village", name=name))]


def _scan_picture(
    picture: Picture, name: str, keep_pictures: bool, witness: Witness, in_play: bool
) -> list[Scan | VillageError]:
    image = picture.pixels(WORKING_PX)
    witness.picture(Stage.PHOTO, lambda: image)
    if min(image.shape[:2]) < MIN_SIDE_PX:
        raise VillageError(Text("error.no_village", name=name))
    on_white = cv2.bitwise_not if is_dark_mode(image) else lambda pixels: pixels
    image, sharper = on_white(image), cache(lambda: on_white(picture.pixels(2 * WORKING_PX)))

    def read(located: Located, vouched: bool = False) -> Scan | VillageError:
        pixels = image
        if located.warp.px_per_mm < ENOUGH_PX_PER_MM and picture.long_side_px > WORTH_DECODING * max(image.shape):
            pixels = sharper()
            factor = max(pixels.shape) / max(image.shape)
            located = Located(tuple((cost, warp.scaled(factor)) for cost, warp in located.ways_up), located.own_sheet)
        try:
            return classify_sheet(pixels, located, name, keep_pictures, witness, vouched)
        except VillageError as error:
            return error

    places, strays = by_markers(image)
    results = [read(located) for located in places]
    refusals: list[tuple[Located, VillageError]] = []
    for long_side_px in GRID_SEARCH_PX if not places or strays >= STRAY_MARKERS else ():
        before = len(places)
        for located in by_grid(image, long_side_px, places):
            result = read(located)
            if isinstance(result, Scan) or located.own_sheet:
                places.append(located)
                results.append(result)
            else:
                refusals.append((located, result))
        if len(places) > before:
            break
    if not results and in_play and refusals and isinstance(trusted := read(refusals[0][0], vouched=True), Scan):
        return [trusted]
    if not results:
        raise _why_nothing(image, name, strays, [error for _, error in refusals])
    return [results[index] for index in _reading_order(places)]


def _why_nothing(image: Array, name: str, strays: int, refusals: list[VillageError]) -> VillageError:
    sample = image[::8, ::8, 1]
    if np.percentile(sample, 99) < DIM_PAPER:
        return VillageError(Text("error.too_dark", name=name))
    if np.median(sample) > BARE_PAGE and contrast(evenly_lit(image[::2, ::2], crops.REACH_PX)) < FAINT:
        return VillageError(Text("error.empty_page", name=name), Cause.NOTHING_THERE)
    if strays >= STRAY_MARKERS:
        return VillageError(Text("error.cut_off", name=name))
    if refusals:
        return refusals[0]
    return VillageError(Text("error.no_village", name=name))


def _reading_order(places: list[Located]) -> list[int]:
    """Row by row, left to right, as seen with the first sheet upright."""
    back = np.linalg.inv(
        places[0].warp(np.array([GRID.corners[1], GRID.corners[3]])) - places[0].warp(np.array(GRID.corners[0]))
    )
    centres = np.array([located.warp(np.array(GRID.centre)) for located in places]) @ back
    rows = np.zeros(len(places))
    downward = np.argsort(centres[:, 1])
    rows[downward[1:]] = np.cumsum(np.diff(centres[downward, 1]) > NEXT_ROW)
    return [int(index) for index in np.lexsort((centres[:, 0], rows))]
