"""Receiving uploaded photos and scanning them, within limits on their size and their number."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import IO, TypeVar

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

# This many uploads may be under way at once, which is room for two tables of 20 players. A phone
# that finds the queue full tries again by itself.
MAX_QUEUED_UPLOADS = 40
# An upload that takes longer than this is refused, so that stalled phones cannot fill the queue.
UPLOAD_TIMEOUT_S = 180
# An upload that is larger than this waits in a temporary file, so that a full queue takes little
# memory.
MAX_IN_MEMORY_BYTES = 10**6
# At most this many photos are scanned at once, and never more than one for each processor.
MAX_SCANNING_THREADS = 4
# A photo that is kept with its sheet is encoded at this JPEG quality.
KEPT_PHOTO_QUALITY = 88

_T = TypeVar("_T")


class Refused(Exception):
    """A request that we will not carry out, with the HTTP status and the message for the player."""

    def __init__(self, status: int, text: Text) -> None:
        self.status = status
        self.text = text


async def read_body(request: Request, limit_bytes: int, complaint: Text) -> bytes:
    """Return the whole body of a request. A body over the limit is refused with `complaint`."""
    chunks = [chunk async for chunk in _body_chunks(request, limit_bytes, complaint)]
    return b"".join(chunks)


async def _body_chunks(request: Request, limit_bytes: int, complaint: Text) -> AsyncIterator[bytes]:
    """Yield the body as it arrives, and raise `Refused` as soon as it is known to be too large."""
    declared_length = request.headers.get("content-length", "")
    if declared_length.isdecimal() and int(declared_length) > limit_bytes:
        raise Refused(413, complaint)
    received_bytes = 0
    async for chunk in request.stream():
        received_bytes += len(chunk)
        if received_bytes > limit_bytes:
            raise Refused(413, complaint)
        yield chunk


def name_of_upload(request: Request, lang: Lang) -> str:
    """Return what an error message calls an upload, which has no file name."""
    is_from_viewfinder = "viewfinder" in request.query_params
    return Text("camera.this_photo" if is_from_viewfinder else "page.your_photo").say(lang)


class Intake:
    """Receives uploaded files, and scans them in a few threads.

    The static site has no threads, and overrides `read` and `read_dice` in a subclass.
    """

    def __init__(self) -> None:
        thread_count = min(MAX_SCANNING_THREADS, os.cpu_count() or 1)
        self._pool = ThreadPoolExecutor(thread_count)
        self._queued_count = 0

    async def read(self, request: Request, lang: Lang) -> tuple[list[Upload], int]:
        """Return the sheets in an uploaded file, and the number of others that could not be read.

        This raises `VillageError` if no sheet could be read.
        """
        return await self._receive_and_scan(request, lang, _scan_sheets)

    async def read_dice(self, request: Request, lang: Lang) -> list[RollCosts]:
        """Return the possible readings of a photo of a list of dice, as `dice_in` does."""
        return await self._receive_and_scan(request, lang, _scan_dice)

    async def _receive_and_scan(
        self, request: Request, lang: Lang, scan: Callable[[IO[bytes], str], _T]
    ) -> _T:
        if self._queued_count >= MAX_QUEUED_UPLOADS:
            raise Refused(503, Text("page.busy"))
        self._queued_count += 1
        try:
            with SpooledTemporaryFile(max_size=MAX_IN_MEMORY_BYTES) as file:
                await _receive(request, file)
                name = name_of_upload(request, lang)
                return await asyncio.wrap_future(self._pool.submit(scan, file, name))
        except TimeoutError:
            raise Refused(408, Text("page.too_slow")) from None
        finally:
            self._queued_count -= 1


async def _receive(request: Request, file: IO[bytes]) -> None:
    """Write the body of the request to the file, and rewind the file."""
    too_large = Text("page.too_large", limit=MAX_UPLOAD_BYTES // 10**6)
    async with asyncio.timeout(UPLOAD_TIMEOUT_S):
        async for chunk in _body_chunks(request, MAX_UPLOAD_BYTES, too_large):
            file.write(chunk)
    file.seek(0)


class _PhotoKeeper(Observer):
    """Watches the scanner, and keeps for each sheet the photo or the page that it was found on.

    We encode the decoded pixels again instead of keeping the uploaded file. That drops all the
    file's metadata, including the place where the photo was taken.
    """

    def __init__(self) -> None:
        self._current_jpeg = b""
        self.jpeg_by_scan: dict[Scan, bytes] = {}

    def picture(self, stage: ScanStage, draw: Callable[[], Array]) -> None:
        if stage is ScanStage.PHOTO:
            options = [cv2.IMWRITE_JPEG_QUALITY, KEPT_PHOTO_QUALITY]
            _, encoded = cv2.imencode(".jpg", draw(), options)
            self._current_jpeg = encoded.tobytes()

    def scanned(self, scan: Scan, pictures: list[Array]) -> None:
        self.jpeg_by_scan[scan] = self._current_jpeg


def _scan_sheets(file: IO[bytes], name: str) -> tuple[list[Upload], int]:
    keeper = _PhotoKeeper()
    outcomes: list[Scan | VillageError] = []
    # The upload may be a zip file with several photos in it.
    for inner_name, data in files_in(file.read(), name):
        if isinstance(data, VillageError):
            outcomes.append(data)
        else:
            outcomes += scan_file(data, inner_name, keep_pictures=True, observer=keeper)
    return uploads_of(outcomes, keeper.jpeg_by_scan)


def uploads_of(
    outcomes: list[Scan | VillageError], jpeg_by_scan: dict[Scan, bytes]
) -> tuple[list[Upload], int]:
    """Return each scanned sheet with its photo, and the number of failures among the outcomes.

    If every outcome is a failure, the first one is raised.
    """
    uploads = []
    failures = []
    for outcome in outcomes:
        if isinstance(outcome, Scan):
            uploads.append(Upload(outcome, jpeg_by_scan.get(outcome, b"")))
        else:
            failures.append(outcome)
    if not uploads:
        raise failures[0]
    return uploads, len(failures)


def _scan_dice(file: IO[bytes], name: str) -> list[RollCosts]:
    from village.scanner.decode.photo_file import open_pictures

    pictures = open_pictures(file.read(), name)
    return dice_in(pictures[0], name)


def dice_in(picture: Picture, name: str) -> list[RollCosts]:
    """Return the possible readings of a handwritten list of dice, the likeliest first.

    This raises `VillageError` if the picture shows no such list.
    """
    readings = read_dice_list(picture)
    if not readings:
        raise VillageError(Text("error.log_photo", name=name))
    return [reading.rolls for reading in readings]
