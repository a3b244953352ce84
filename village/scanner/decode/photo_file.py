"""From a file as it arrives to upright colour pixels, decoding no more of them than needed."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from PIL import Image, ImageFile

from village.array_type import Array
from village.file_kind import PDFIUM_LOCK, FileKind, kind_of, pillow_decoder
from village.limits import (
    MAX_COSTLY_PIXELS,
    MAX_HEIC_PIXELS,
    MAX_JPEG_PIXELS,
    MAX_PAGE_MM,
    MAX_PAGES,
    MAX_PIXELS,
)
from village.scanner.decode import jpeg
from village.scanner.decode.picture import Picture, check_size
from village.scanner.decode.pixels import STRIP_ROWS, bgr_of, upright
from village.words import Text, VillageError

EXIF_ORIENTATION = 0x0112
# A TIFF page with the lowest bit of this tag set is a reduced copy of another, and with the third a mask.
TIFF_SUBFILE_TYPE, NOT_A_PAGE = 254, 0b101
# Where a JPEG's data runs out, the decoder fills the rest with this grey.
NO_DATA = 128
# PDF pages have no pixels of their own. This is 300 dots an inch on A4.
PDF_LONG_SIDE_PX = 3500


def open_pictures(data: bytes, name: str) -> list[Picture]:
    """The pages of a file, checked against the limits but not yet decoded. Raises VillageError."""
    if not data:
        raise VillageError(Text("error.empty", name=name))
    kind = kind_of(data)
    if kind is FileKind.PDF:
        return _pdf_pages(data, name)
    with _decoding(name):
        if kind is FileKind.HEIF_PICTURE:
            return [_heif_picture(data, name)]
        if kind is FileKind.PILLOW_PICTURE:
            return _pillow_pages(
                jpeg.with_height(data) if data.startswith(jpeg.START) else data, name
            )
    raise VillageError(Text("error.not_an_image", name=name))


def _open(data: bytes) -> ImageFile.ImageFile:
    """Reads the header only. `Image.open` would apply a limit that only a setting for the whole process can lift."""
    decoder = pillow_decoder(data)
    assert decoder, "Only a file that Pillow accepts is opened here."
    return decoder(io.BytesIO(data), "")


def _pillow_pages(data: bytes, name: str) -> list[Picture]:
    image, pictures = _open(data), []
    frames = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    if frames > 2 * MAX_PAGES:
        _check_pages(frames, name)
    for frame in range(frames):
        image.seek(frame)
        if frames == 1 or not getattr(image, "tag_v2", {}).get(TIFF_SUBFILE_TYPE, 0) & NOT_A_PAGE:
            check_size(image.size, _pixel_limit(image), name)
            pictures.append(Picture(max(image.size), partial(_pixels, data, name, frame)))
    _check_pages(len(pictures), name)
    return pictures


def _pixel_limit(image: Image.Image) -> int:
    if image.format in ("JPEG", "MPO") and not image.info.get("progressive"):
        return MAX_JPEG_PIXELS
    return MAX_COSTLY_PIXELS if image.format in ("WEBP", "AVIF") else MAX_PIXELS


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        ValueError,
        SyntaxError,
        EOFError,
        RuntimeError,
        TypeError,
        LookupError,
        struct.error,
    ) as error:
        raise VillageError(Text("error.damaged", name=name)) from error


def _check_pages(pages: int, name: str) -> None:
    if pages > MAX_PAGES:
        raise VillageError(Text("error.too_many_pages", name=name, pages=pages, limit=MAX_PAGES))


def _pixels(data: bytes, name: str, frame: int, long_side_px: int) -> Array:
    with _decoding(name):
        image = _open(data)
        if image.format == "JPEG" and image.mode in ("RGB", "L"):
            pixels = jpeg.decoded(data, max(image.size) // long_side_px)
            if pixels is not None:
                return upright(pixels, image.getexif().get(EXIF_ORIENTATION))
        try:
            return _decoded(image, frame, long_side_px)
        except OSError:
            # Some phones leave out only the marker that ends a JPEG.
            if data.startswith(jpeg.START):
                image = _open(data + jpeg.END)
                pixels = _decoded(image, frame, long_side_px)
                last_block = np.asarray(
                    image.crop((image.width - 2, image.height - 1, *image.size))
                )
                if (last_block != NO_DATA).any():
                    return pixels
            raise


def _decoded(image: ImageFile.ImageFile, frame: int, long_side_px: int) -> Array:
    image.seek(frame)
    factor = max(1, max(image.size) // long_side_px)
    image.draft("RGB", (max(1, image.width // factor), max(1, image.height // factor)))
    image.load()
    return bgr_of(
        image, max(1, max(image.size) // long_side_px), image.getexif().get(EXIF_ORIENTATION)
    )


def _heif_picture(data: bytes, name: str) -> Picture:
    import pillow_heif

    file = pillow_heif.open_heif(io.BytesIO(data))
    plain = file.mode == "RGB" and file.info["bit_depth"] == 8
    check_size(file.size, MAX_HEIC_PIXELS if plain else MAX_COSTLY_PIXELS, name)
    return Picture(max(file.size), partial(_heif_pixels, data, name))


def _heif_pixels(data: bytes, name: str, long_side_px: int) -> Array:
    """The decoder has already turned it upright."""
    import pillow_heif

    with _decoding(name):
        file = pillow_heif.open_heif(io.BytesIO(data), remove_stride=False)
        levels = np.frombuffer(file.data, np.uint8).reshape(-1, file.stride)
        (width, height), mode = file.size, "I;16" if file.mode.startswith("I") else file.mode
        factor = max(1, max(file.size) // long_side_px)
        # Its own buffer may be 600 MB, so it too is converted a strip at a time. Deep grey is scaled as a whole.
        rows = height if mode == "I;16" else STRIP_ROWS * factor
        parts = (levels[top : top + rows] for top in range(0, height, rows))
        strips = (
            Image.frombuffer(mode, (width, len(part)), part, "raw", mode, file.stride, 1)
            for part in parts
        )
        return np.vstack([bgr_of(strip, factor) for strip in strips])


@contextmanager
def _reading_pdf(name: str) -> Iterator[None]:
    import pypdfium2

    try:
        with PDFIUM_LOCK:
            yield
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower() or "security" in str(error).lower()
        raise VillageError(
            Text("error.encrypted" if locked else "error.damaged", name=name)
        ) from error


def _pdf_pages(data: bytes, name: str) -> list[Picture]:
    import pypdfium2

    with _reading_pdf(name), pypdfium2.PdfDocument(data) as document:
        _check_pages(len(document), name)
        for index in range(len(document)):
            long_mm = max(document.get_page_size(index)) * 25.4 / 72
            if long_mm > MAX_PAGE_MM:
                raise VillageError(
                    Text(
                        "error.page_too_large",
                        name=name,
                        page=index + 1,
                        size=round(long_mm),
                        limit=MAX_PAGE_MM,
                    )
                )
        return [
            Picture(PDF_LONG_SIDE_PX, partial(_pdf_pixels, data, name, index))
            for index in range(len(document))
        ]


def _pdf_pixels(data: bytes, name: str, index: int, long_side_px: int) -> Array:
    import pypdfium2

    with _reading_pdf(name), pypdfium2.PdfDocument(data) as document:
        page = document[index]
        for picture in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
            check_size(picture.get_px_size(), MAX_PIXELS, name)
        bitmap = page.render(scale=min(long_side_px, PDF_LONG_SIDE_PX) / max(1, *page.get_size()))
        pixels = np.array(bitmap.to_numpy()[..., :3])
        bitmap.close()
        return pixels
