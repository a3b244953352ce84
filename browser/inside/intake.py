"""Photos, decoded, turned upright and shrunk by the browser."""

from __future__ import annotations

from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any

import js
from host import cv
from pyodide.ffi import JsException, to_js
from starlette.requests import Request

from browser.inside import opencv
from browser.inside.canvas import finished, new_pen
from browser.inside.opencv.mats import Array
from village.formats.archive import files_in
from village.limits import MAX_PIXELS
from village.reading.scan import Scan
from village.scanner.picture import Picture, check_size
from village.scanner.pipeline import scan_pictures
from village.scanner.witness import NOBODY
from village.web.store.photos import Upload
from village.web.uploads import Intake, uploads_of
from village.words import Lang, Text, VillageError


class BrowserIntake(Intake):
    """Only the flattened sheet is kept, since a phone has the photo already and little room."""

    async def read(self, request: Request, lang: Lang, in_play: bool) -> tuple[list[Upload], int]:
        width, height = map(int, request.headers.get("x-picture-size", "0 0").split())
        check_size((width, height), MAX_PIXELS, Text("page.your_photo").say(lang))
        return await super().read(request, lang, in_play)

    async def scan(self, file: SpooledTemporaryFile[bytes], name: str, in_play: bool) -> tuple[list[Upload], int]:
        found: list[Scan | VillageError] = []
        for inner, data in files_in(file.read(), name):
            try:
                found += [data] if isinstance(data, VillageError) else await _scan_photo(data, inner, in_play)
            except VillageError as error:
                found.append(error)
        return uploads_of(found, {})


async def _scan_photo(data: bytes, name: str, in_play: bool) -> list[Scan | VillageError]:
    try:
        bitmap = await js.createImageBitmap(js.Blob.new(to_js([data])))
    except JsException:
        raise VillageError(_why_not_decoded(data, name)) from None
    try:
        check_size((bitmap.width, bitmap.height), MAX_PIXELS, name)
        picture = Picture(max(bitmap.width, bitmap.height), partial(_pixels, bitmap))
        return scan_pictures([picture], name, True, NOBODY, in_play)
    finally:
        bitmap.close()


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
    pen.drawImage(bitmap, 0, 0, width, height)
    return opencv.cvtColor(finished(pen, height), cv.COLOR_RGBA2BGR)
