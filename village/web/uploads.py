"""Taking in photos: a limit on their size, a bounded queue, and scanning off the event loop."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import TypeVar

import cv2
from starlette.requests import Request

from village.array_type import Array
from village.formats.zip_files import files_in
from village.limits import MAX_UPLOAD_BYTES
from village.reading.scan import Scan
from village.reading.sheet_reading import RollCosts
from village.scanner.decode.picture import Picture
from village.scanner.dice_list import read_dice_list
from village.scanner.observer import Observer, ScanStage
from village.scanner.pipeline import scan_file
from village.web.store.photo_files import Upload
from village.words import Lang, Text, VillageError

# Room for two tables of 20 at once. A phone that finds the queue full tries again by itself.
QUEUE = 40
UPLOAD_TIMEOUT_S = 180
_T = TypeVar("_T")


class Refused(Exception):
    def __init__(self, status: int, text: Text) -> None:
        self.status, self.text = status, text


async def limited(request: Request, limit: int, complaint: Text) -> AsyncIterator[bytes]:
    """The body, cut off as soon as it is known to be over the limit."""
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise Refused(413, complaint)
    size = 0
    async for chunk in request.stream():
        size += len(chunk)
        if size > limit:
            raise Refused(413, complaint)
        yield chunk


class _Photos(Observer):
    """Keeps each page as the scanner decodes it. Encoded anew, it loses every kind of metadata, the place included."""

    def __init__(self) -> None:
        self.page, self.of_scan = b"", dict[Scan, bytes]()

    def picture(self, stage: ScanStage, draw: Callable[[], Array]) -> None:
        if stage is ScanStage.PHOTO:
            self.page = cv2.imencode(".jpg", draw(), [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()

    def scanned(self, scan: Scan, pictures: list[Array]) -> None:
        self.of_scan[scan] = self.page


def _scan(file: SpooledTemporaryFile[bytes], name: str) -> tuple[list[Upload], int]:
    photos, found = _Photos(), list[Scan | VillageError]()
    for inner, data in files_in(file.read(), name):
        found += [data] if isinstance(data, VillageError) else scan_file(data, inner, True, photos)
    return uploads_of(found, photos.of_scan)


def uploads_of(
    found: list[Scan | VillageError], photos: dict[Scan, bytes]
) -> tuple[list[Upload], int]:
    scans = [scan for scan in found if isinstance(scan, Scan)]
    if isinstance(found[0], VillageError) and not scans:
        raise found[0]
    return [Upload(scan, photos.get(scan, b"")) for scan in scans], len(found) - len(scans)


def dice_in(picture: Picture, name: str) -> list[RollCosts]:
    if lists := read_dice_list(picture):
        return [listed.rolls for listed in lists]
    raise VillageError(Text("error.log_photo", name=name))


def _scan_dice(file: SpooledTemporaryFile[bytes], name: str) -> list[RollCosts]:
    from village.scanner.decode.photo_file import open_pictures

    return dice_in(open_pictures(file.read(), name)[0], name)


class Intake:
    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
        self.waiting = 0

    async def read(self, request: Request, lang: Lang) -> tuple[list[Upload], int]:
        """The sheets in an uploaded file, and how many more could not be read. Raises if there is none."""
        return await self._taken_in(request, lang, _scan)

    async def read_dice(self, request: Request, lang: Lang) -> list[RollCosts]:
        """The ways to read a photo of a list of dice. Raises if there is none."""
        return await self._taken_in(request, lang, _scan_dice)

    async def _taken_in(
        self, request: Request, lang: Lang, scan: Callable[[SpooledTemporaryFile[bytes], str], _T]
    ) -> _T:
        if self.waiting >= QUEUE:
            raise Refused(503, Text("page.busy"))
        self.waiting += 1
        try:
            with SpooledTemporaryFile(max_size=10**6) as file:
                async with asyncio.timeout(UPLOAD_TIMEOUT_S):
                    async for chunk in limited(
                        request,
                        MAX_UPLOAD_BYTES,
                        Text("page.too_large", limit=MAX_UPLOAD_BYTES // 10**6),
                    ):
                        file.write(chunk)
                file.seek(0)
                name = Text("page.your_photo").say(lang)
                return await asyncio.wrap_future(self.pool.submit(scan, file, name))
        except TimeoutError:
            raise Refused(408, Text("page.too_slow")) from None
        finally:
            self.waiting -= 1
