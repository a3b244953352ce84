"""From a file as it arrives to upright colour pixels, decoding no more of them than needed."""

from __future__ import annotations

import io
import struct
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from village.limits import MAX_JPEG_PIXELS, MAX_PAGE_MM, MAX_PAGES, MAX_PIXELS
from village.scanner.arrays import Array, shrink
from village.words import Text, VillageError

# Pillow's other decoders are of no use here, and some of them run outside programs.
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF", "AVIF")
HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")
EXIF_ORIENTATION = 0x0112
# PDF pages have no pixels of their own. This is 300 dots an inch on A4.
PDF_LONG_SIDE_PX = 3500
_pillow_limit = threading.Lock()
# PDFium may not be entered by two threads at once.
_pdfium = threading.Lock()


@dataclass(frozen=True)
class Picture:
    """A photo or a page. `pixels(n)` is BGR, with a longer side from `n` to twice `n` where it has that many."""

    long_side_px: int
    pixels: Callable[[int], Array]


def open_pictures(data: bytes, name: str) -> list[Picture]:
    """The pages of a file, checked against the limits but not yet decoded. Raises VillageError."""
    if not data:
        raise VillageError(Text("error.empty", name=name))
    if b"%PDF-" in data[:1024] and not data.startswith((b"\xff\xd8", b"\x89PNG")):
        return _pdf_pages(data, name)
    with _decoding(name):
        if data[4:8] == b"ftyp" and data[8:12] in HEIF_BRANDS:
            import pillow_heif

            size = pillow_heif.open_heif(io.BytesIO(data)).size
            _check_size(size, MAX_PIXELS, name)
            return [Picture(max(size), partial(_heif_pixels, data, name))]
        image = _open(data)
        frames = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        _check_pages(frames, name)
        pictures = []
        for frame in range(frames):
            image.seek(frame)
            _check_size(image.size, MAX_JPEG_PIXELS if image.format in ("JPEG", "MPO") else MAX_PIXELS, name)
            pictures.append(Picture(max(image.size), partial(_pixels, data, name, frame)))
        return pictures


def _open(data: bytes) -> Image.Image:
    """Reads the header only. Pillow's own size limit is lifted meanwhile, because ours says what to do."""
    with _pillow_limit:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            # Naming JPEG alone spares loading every other decoder.
            return Image.open(io.BytesIO(data), formats=FORMATS[:1] if data.startswith(b"\xff\xd8") else FORMATS)
        finally:
            Image.MAX_IMAGE_PIXELS = limit


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError:
        raise VillageError(Text("error.not_an_image", name=name)) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, KeyError, struct.error) as error:
        raise VillageError(Text("error.damaged", name=name)) from error


def _check_size(size: tuple[int, int], limit: int, name: str) -> None:
    if size[0] * size[1] > limit:
        raise VillageError(
            Text("error.too_many_pixels", name=name, width=size[0], height=size[1], limit=limit // 10**6)
        )


def _check_pages(pages: int, name: str) -> None:
    if pages > MAX_PAGES:
        raise VillageError(Text("error.too_many_pages", name=name, pages=pages, limit=MAX_PAGES))


def _pixels(data: bytes, name: str, frame: int, long_side_px: int) -> Array:
    with _decoding(name):
        image = _open(data)
        image.seek(frame)
        factor = max(1, max(image.size) // long_side_px)
        image.draft("RGB", (max(1, image.width // factor), max(1, image.height // factor)))
        image.load()
        orientation = image.getexif().get(EXIF_ORIENTATION)
        factor = max(1, max(image.size) // long_side_px)
        if image.mode.startswith(("I", "F")):
            levels = np.asarray(image)[::factor, ::factor].astype(np.float32)
            image, factor = Image.fromarray(cv2.convertScaleAbs(levels, alpha=255 / max(1e-6, float(levels.max())))), 1
        if image.mode in ("1", "P", "PA"):
            image = image.convert("L" if image.mode == "1" else "RGBA")
        image = _on_white(_reduced(image, factor))
        return _upright(np.frombuffer(image.tobytes("raw", "BGR"), np.uint8).reshape(image.height, -1, 3), orientation)


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    """In strips, because Pillow copies the whole of an image that has transparency before it reduces it."""
    if factor == 1:
        return image
    small, strip = Image.new(image.mode, (-(-image.width // factor), -(-image.height // factor))), 128 * factor
    for top in range(0, image.height, strip):
        small.paste(
            image.crop((0, top, image.width, min(image.height, top + strip))).reduce(factor), (0, top // factor)
        )
    return small


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _upright(pixels: Array, orientation: object) -> Array:
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    for orientations, axis in (((2, 6), 1), ((3, 7), -1), ((4, 8), 0)):
        if orientation in orientations:
            return cv2.flip(pixels, axis)
    return pixels


def _heif_pixels(data: bytes, name: str, long_side_px: int) -> Array:
    import pillow_heif

    with _decoding(name):
        pixels = np.asarray(pillow_heif.open_heif(io.BytesIO(data), bgr_mode=True))
        pixels = shrink(pixels, 1 / max(1, max(pixels.shape) // long_side_px))
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else np.array(pixels[..., :3])


@contextmanager
def _reading_pdf(name: str) -> Iterator[None]:
    import pypdfium2

    try:
        with _pdfium:
            yield
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower() or "security" in str(error).lower()
        raise VillageError(Text("error.encrypted" if locked else "error.damaged", name=name)) from error


def _pdf_pages(data: bytes, name: str) -> list[Picture]:
    import pypdfium2

    with _reading_pdf(name), pypdfium2.PdfDocument(data) as document:
        _check_pages(len(document), name)
        for index in range(len(document)):
            long_mm = max(document.get_page_size(index)) * 25.4 / 72
            if long_mm > MAX_PAGE_MM:
                raise VillageError(
                    Text("error.page_too_large", name=name, page=index + 1, size=round(long_mm), limit=MAX_PAGE_MM)
                )
        return [Picture(PDF_LONG_SIDE_PX, partial(_pdf_pixels, data, name, index)) for index in range(len(document))]


def _pdf_pixels(data: bytes, name: str, index: int, long_side_px: int) -> Array:
    import pypdfium2

    with _reading_pdf(name), pypdfium2.PdfDocument(data) as document:
        page = document[index]
        for picture in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
            _check_size(picture.get_px_size(), MAX_PIXELS, name)
        bitmap = page.render(scale=min(long_side_px, PDF_LONG_SIDE_PX) / max(1, *page.get_size()))
        pixels = np.array(bitmap.to_numpy()[..., :3])
        bitmap.close()
        return pixels
