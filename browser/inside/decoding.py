"""From a photo's bytes to a picture for the scanner, within the memory of a phone."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from math import ceil
from typing import Any

import js
from host import release
from pyodide.ffi import JsException, to_js

from browser.inside import png_file
from browser.inside.canvas import finished, new_pen
from browser.inside.opencv import cvtColor
from browser.inside.opencv.decoded_rows import DecodedRows, decoded_jpeg
from browser.inside.opencv.mats import Array
from browser.inside.scanner_part import codecs, cv
from village.limits import MAX_PIXELS
from village.scanner.decode import jpeg
from village.scanner.decode.picture import Decoded, Picture, check_size
from village.scanner.pipeline import WORKING_PX
from village.words import Text, VillageError

# Older iPhones have no canvas with more pixels than a square of this side.
MAX_CANVAS_PX = 4096
# How the picture formats start. The site has no Pillow to ask, and a browser tells only by decoding a whole file.
PICTURE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|%PDF-\d|RIFF....WEBP|II\*\0|MM\0\*|GIF8[79]a|BM....\0{4}|....ftyp(?:hei|mif|avi)", re.DOTALL
)


def starts_like_a_picture(head: bytes) -> bool:
    """Whether a file in a zip is worth decoding, although its name is not a picture's."""
    return bool(PICTURE_START.match(head))


@asynccontextmanager
async def opened(data: bytes, name: str) -> AsyncIterator[Picture]:
    """Yield the picture in a file. Raises VillageError.

    We decode JPEG, PNG and HEIC ourselves, at a fraction of their size, since phones and scanners make very large
    ones. Any other file is left to the browser, which decodes it whole.
    """
    if data.startswith(jpeg.START):
        data = jpeg.with_height(data)
    picture = None
    with suppress(JsException, png_file.UnusualPng):
        picture = await _own_picture(data, name)
    if picture:
        yield picture
        return
    bitmap = await _bitmap(data, name)
    try:
        check_size((bitmap.width, bitmap.height), MAX_PIXELS, name)
        yield Picture(max(bitmap.width, bitmap.height), partial(_ScaledBitmap, bitmap))
    finally:
        bitmap.close()


async def _own_picture(data: bytes, name: str) -> Picture | None:
    """Return the picture if we have a decoder for it. The scanner reads any way up, so we need not turn it upright."""
    if data.startswith(jpeg.START):
        check_size(jpeg.size_of(data), MAX_PIXELS, name)
        return None if jpeg.is_stored_mirrored(data) else _picture(jpeg.size_of(data), partial(decoded_jpeg, data))
    if data.startswith(png_file.START):
        check_size(png_file.size_of(data), MAX_PIXELS, name)
        return _picture(png_file.size_of(data), partial(png_file.decoded, data))
    if data[4:8] == b"ftyp":
        open_heic = await codecs.loadHeicDecoder()
        copy = to_js(data)
        file = open_heic(copy)
        release(copy)
        check_size((file.width, file.height), MAX_PIXELS, name)
        return _picture((file.width, file.height), lambda long_side_px: DecodedRows(file.shrunk(long_side_px)))
    return None


def _picture(size: tuple[int, int], decode: Callable[[int], Decoded]) -> Picture:
    # Every reading begins at this size, and only decoding shows whether the file is sound.
    first = {WORKING_PX: decode(WORKING_PX)}
    return Picture(max(size), lambda long_side_px: first.pop(long_side_px, None) or decode(long_side_px))


async def _bitmap(data: bytes, name: str) -> Any:
    copy = to_js(data)
    file = js.Blob.new(js.Array.of(copy))
    release(copy)
    try:
        return await js.createImageBitmap(file)
    except JsException:
        raise VillageError(_why_not_decoded(data, name)) from None


def _why_not_decoded(data: bytes, name: str) -> Text:
    if not data:
        return Text("error.empty", name=name)
    if b"%PDF-" in data[:1024]:
        return Text("page.no_pdf")
    return Text("page.not_decoded", name=name)


class _ScaledBitmap:
    """Smaller by a power of two where that fits a canvas, and on white. Only the part that is cut from it is drawn."""

    def __init__(self, bitmap: Any, long_side_px: int) -> None:
        own_side_px = max(bitmap.width, bitmap.height)
        halvings = max(1, own_side_px // long_side_px).bit_length() - 1
        self._bitmap, self._factor = bitmap, max(2**halvings, own_side_px / MAX_CANVAS_PX)
        self.shape = (ceil(bitmap.height / self._factor), ceil(bitmap.width / self._factor), 3)

    def __getitem__(self, part: tuple[slice, slice]) -> Array:
        height, width, _ = self.shape
        rows, columns = range(height)[part[0]], range(width)[part[1]]
        pen = new_pen(len(columns), len(rows), "white")
        # Halving by plain interpolation is already an average of four pixels, and is quicker.
        pen.imageSmoothingQuality = "low" if self._factor <= 2 else "high"
        pen.drawImage(self._bitmap, -columns.start, -rows.start, width, height)
        return cvtColor(finished(pen, len(rows)), cv.COLOR_RGBA2BGR)
