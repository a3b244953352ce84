"""Taking in photos, in the browser."""

from __future__ import annotations

from dataclasses import replace

from starlette.requests import Request

from browser.inside.canvas import as_jpeg
from browser.inside.decoding import opened, starts_like_a_picture
from browser.inside.opencv.mats import Array
from village.formats.zip_files import files_in
from village.reading.scan import Scan
from village.reading.sheet_reading import RollCosts
from village.scanner.observer import Observer
from village.scanner.pipeline import scan_pictures
from village.web.store.photo_files import Upload
from village.web.uploads import Intake, dice_in, name_of_upload, uploads_of
from village.words import Lang, VillageError


class BrowserIntake(Intake):
    """Only the flattened sheet is kept, since a phone has the photo already and little room."""

    async def read(self, request: Request, lang: Lang) -> tuple[list[Upload], int]:
        # The program may begin a request again, and all its attempts share one state.
        if not hasattr(request.state, "scanned"):
            request.state.scanned = await self._scan(request, lang)
        scanned: tuple[list[Upload], int] = request.state.scanned
        return scanned

    async def _scan(self, request: Request, lang: Lang) -> tuple[list[Upload], int]:
        name = name_of_upload(request, lang)
        found: list[Scan | VillageError] = []
        for inner, data in files_in(await request.body(), name, starts_like_a_picture):
            try:
                found += [data] if isinstance(data, VillageError) else await _scan_photo(data, inner)
            except VillageError as error:
                found.append(error)
        return uploads_of(found, {})

    async def read_dice(self, request: Request, lang: Lang) -> list[RollCosts]:
        name = name_of_upload(request, lang)
        async with opened(await request.body(), name) as picture:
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
    async with opened(data, name) as picture:
        found = scan_pictures([picture], name, False, flats)
    return [await flats.with_pictures(one) if isinstance(one, Scan) else one for one in found]
