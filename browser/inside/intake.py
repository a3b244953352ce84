"""Photos, decoded, turned upright and shrunk by the browser."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import js
from host import cv, release
from pyodide.ffi import JsException, to_js
from starlette.requests import Request

from browser.inside import opencv
from browser.inside.canvas import as_jpeg, finished, new_pen
from browser.inside.opencv.mats import Array
from village.formats.archive import files_in
from village.limits import MAX_PIXELS
from village.reading.scan import Scan
from village.reading.verdict import RollCosts
from village.scanner import jpeg
from village.scanner.observer import Observer
from village.scanner.picture import Picture, check_size
from village.scanner.pipeline import scan_pictures
from village.web.store.photos import Upload
from village.web.uploads import Intake, dice_in, uploads_of
from village.words import Lang, Text, VillageError


class BrowserIntake(Intake):
    """Only the flattened sheet is kept, since a phone has the photo already and little room."""

    async def read(self, request: Request, lang: Lang) -> tuple[list[Upload], int]:
        name = Text("page.your_photo").say(lang)
        found: list[Scan | VillageError] = []
        for inner, data in files_in(await request.body(), name):
            try:
                found += [data] if isinstance(data, VillageError) else await _scan_photo(data, inner)
            except VillageError as error:
                found.append(error)
        return uploads_of(found, {})

    async def read_dice(self, request: Request, lang: Lang) -> list[RollCosts]:
        name = Text("page.your_photo").say(lang)
        async with _opened(await request.body(), name) as picture:
            return dice_in(picture, name)


class _Flats(Observer):
    """Keeps each sheet's flattened pictures, for the browser to encode: it is many times quicker at that."""

    def __init__(self) -> None:
        self._of_scan: dict[Scan, list[Array]] = {}

    def scanned(self, scan: Scan, pictures: list[Array]) -> None:
        self._of_scan[scan] = pictures

    async def with_pictures(self, scan: Scan) -> Scan:
        pairs = zip(scan.views, self._of_scan[scan], strict=True)
        return replace(scan, views=tuple([replace(view, picture=await as_jpeg(flat)) for view, flat in pairs]))


async def _scan_photo(data: bytes, name: str) -> list[Scan | VillageError]:
    flats = _Flats()
    async with _opened(data, name) as picture:
        found = scan_pictures([picture], name, False, flats)
    return [await flats.with_pictures(one) if isinstance(one, Scan) else one for one in found]


@asynccontextmanager
async def _opened(data: bytes, name: str) -> AsyncIterator[Picture]:
    bitmap = await _decoded(data, name)
    try:
        check_size((bitmap.width, bitmap.height), MAX_PIXELS, name)
        yield Picture(max(bitmap.width, bitmap.height), partial(_pixels, bitmap))
    finally:
        bitmap.close()


async def _decoded(data: bytes, name: str) -> Any:
    # Only these two are known before they are decoded, and only these come in such sizes from a phone or a scanner.
    if data.startswith(jpeg.START):
        data = jpeg.with_height(data)
        check_size(jpeg.size_of(data), MAX_PIXELS, name)
    elif data.startswith(b"\x89PNG"):
        check_size((int.from_bytes(data[16:20]), int.from_bytes(data[20:24])), MAX_PIXELS, name)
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


def _pixels(bitmap: Any, long_side_px: int) -> Array:
    """Smaller by a power of two, as a JPEG is natively, and on white."""
    factor = 1 << (max(1, max(bitmap.width, bitmap.height) // long_side_px).bit_length() - 1)
    width, height = -(-bitmap.width // factor), -(-bitmap.height // factor)
    pen = new_pen(width, height, "white")
    # Halving by plain interpolation is already an average of four pixels, and is quicker.
    pen.imageSmoothingQuality = "low" if factor <= 2 else "high"
    pen.drawImage(bitmap, 0, 0, width, height)
    return opencv.cvtColor(finished(pen, height), cv.COLOR_RGBA2BGR)
