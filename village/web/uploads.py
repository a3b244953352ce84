"""Taking in photos: a limit on their size, a bounded queue, and scanning off the event loop."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile

import cv2
from starlette.requests import Request

from village.limits import MAX_UPLOAD_BYTES
from village.reading.scan import Scan
from village.scanner.photo import open_pictures
from village.scanner.pipeline import WORKING_PX, scan_file
from village.web.store import Upload
from village.words import Lang, Text, VillageError

# Room for two tables of 20 at once. A phone that finds the queue full tries again by itself.
QUEUE = 40
UPLOAD_TIMEOUT_S = 180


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


def _scan(file: SpooledTemporaryFile[bytes], name: str) -> tuple[list[Upload], int]:
    file.seek(0)
    data = file.read()
    found = scan_file(data, name, keep_pictures=True)
    scans = [scan for scan in found if isinstance(scan, Scan)]
    if isinstance(found[0], VillageError) and not scans:
        raise found[0]
    # Encoding the pixels anew leaves behind every kind of metadata, the place included.
    pages = open_pictures(data, name)
    photos = {
        page: cv2.imencode(".jpg", pages[page].pixels(WORKING_PX), [cv2.IMWRITE_JPEG_QUALITY, 88])[1]
        for page in {s.page for s in scans}
    }
    return [Upload(scan, photos[scan.page].tobytes()) for scan in scans], len(found) - len(scans)


class Intake:
    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
        self.waiting = 0

    async def read(self, request: Request, lang: Lang) -> tuple[list[Upload], int]:
        """The sheets in an uploaded file, and how many more could not be read. Raises if there is none."""
        if self.waiting >= QUEUE:
            raise Refused(503, Text("page.busy"))
        self.waiting += 1
        try:
            with SpooledTemporaryFile(max_size=10**6) as file:
                async with asyncio.timeout(UPLOAD_TIMEOUT_S):
                    async for chunk in limited(
                        request, MAX_UPLOAD_BYTES, Text("page.too_large", limit=MAX_UPLOAD_BYTES // 10**6)
                    ):
                        file.write(chunk)
                return await asyncio.wrap_future(self.pool.submit(_scan, file, Text("page.your_photo").say(lang)))
        except TimeoutError:
            raise Refused(408, Text("page.too_slow")) from None
        finally:
            self.waiting -= 1
