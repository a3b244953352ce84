"""From a photo's bytes to a picture for the scanner, within the memory of a phone."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from math import ceil
from typing import Any

import js
from host import cv, release
from pyodide.ffi import JsException, to_js

from browser.inside.canvas import finished, new_pen
from browser.inside.opencv import cvtColor
from browser.inside.opencv.jpeg_decoder import DecodedJpeg
from browser.inside.opencv.mats import Array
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
    """A JPEG, as cameras make it, is decoded small. Any other photo is left to the browser, which decodes it whole."""
    # Only these two are known before they are decoded, and only these come in such sizes from a phone or a scanner.
    if data.startswith(jpeg.START):
        data = jpeg.with_height(data)
        check_size(jpeg.size_of(data), MAX_PIXELS, name)
        if picture := _jpeg_picture(data):
            yield picture
            return
    elif data.startswith(b"\x89PNG"):
        check_size((int.from_bytes(data[16:20]), int.from_bytes(data[20:24])), MAX_PIXELS, name)
    bitmap = await _bitmap(data, name)
    try:
        check_size((bitmap.width, bitmap.height), MAX_PIXELS, name)
        yield Picture(max(bitmap.width, bitmap.height), partial(_ScaledBitmap, bitmap))
    finally:
        bitmap.close()


def _jpeg_picture(data: bytes) -> Picture | None:
    """It is not turned upright, since the scanner reads any way up. `None` for a JPEG that needs the browser."""
    with suppress(JsException):
        if not jpeg.is_stored_mirrored(data):
            # Every reading begins at this size, and only decoding shows whether the file is sound.
            first = {WORKING_PX: DecodedJpeg(data, WORKING_PX)}

            def decode(long_side_px: int) -> Decoded:
                return first.pop(long_side_px, None) or DecodedJpeg(data, long_side_px)

            return Picture(max(jpeg.size_of(data)), decode)
    return None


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
    return Text("page.no_heic" if data[4:8] == b"ftyp" and b"hei" in data[:40] else "page.not_decoded", name=name)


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
