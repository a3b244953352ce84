"""Opening an image or a PDF as a list of pictures, and decoding no more pixels than are needed.

There are three decoders: Pillow for most images, pillow-heif for HEIC, and PDFium for PDFs.
"""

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

# This EXIF tag says how to turn and mirror the stored pixels.
EXIF_ORIENTATION_TAG = 0x0112
# This TIFF tag says what a frame is for.
TIFF_SUBFILE_TYPE_TAG = 254
# In that tag, the lowest bit marks a reduced copy of another frame, and the third bit marks a mask.
NOT_A_PAGE_BITS = 0b101
# Where a JPEG's data runs out, the decoder fills the rest of the image with this level of grey.
NO_DATA_LEVEL = 128
# A PDF page has no pixels of its own, so we choose its full size. This is 300 dots an inch on A4.
PDF_LONG_SIDE_PX = 3500
# The decoders report a damaged file with any of these exceptions.
DECODER_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    LookupError,
    struct.error,
)


def open_pictures(data: bytes, name: str) -> list[Picture]:
    """Return the pages of a file, checked against the limits but not yet decoded.

    Raise VillageError if the file is empty, damaged, too large, or not a picture.
    """
    if not data:
        raise VillageError(Text("error.empty", name=name))
    kind = kind_of(data)
    if kind is FileKind.PDF:
        return _pdf_pages(data, name)
    with _decoding(name):
        if kind is FileKind.HEIF_PICTURE:
            return [_heif_picture(data, name)]
        if kind is FileKind.PILLOW_PICTURE:
            if data.startswith(jpeg.START):
                data = jpeg.with_height(data)
            return _pillow_pages(data, name)
    raise VillageError(Text("error.not_an_image", name=name))


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    """Turn a decoder's exception into an error that says that the file is damaged."""
    try:
        yield
    except DECODER_ERRORS as error:
        raise VillageError(Text("error.damaged", name=name)) from error


def _check_page_count(pages: int, name: str) -> None:
    if pages > MAX_PAGES:
        raise VillageError(Text("error.too_many_pages", name=name, pages=pages, limit=MAX_PAGES))


def _open_header(data: bytes) -> ImageFile.ImageFile:
    """Return a Pillow image of which only the header has been read.

    We avoid `Image.open` because it applies Pillow's own limit on pixels. That limit can be lifted
    only by a setting for the whole process.
    """
    decoder = pillow_decoder(data)
    assert decoder, "Only a file that Pillow accepts is opened here."
    return decoder(io.BytesIO(data), "")


def _pillow_pages(data: bytes, name: str) -> list[Picture]:
    image = _open_header(data)
    frames = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    # Each page may come with a thumbnail, so we allow two frames for each page. A file with more
    # frames than that is refused before we look at any of them.
    if frames > 2 * MAX_PAGES:
        _check_page_count(frames, name)
    pictures = []
    for frame in range(frames):
        image.seek(frame)
        if frames > 1 and _is_thumbnail_or_mask(image):
            continue
        check_size(image.size, _pixel_limit(image), name)
        decode = partial(_pillow_pixels, data, name, frame)
        pictures.append(Picture(max(image.size), decode))
    _check_page_count(len(pictures), name)
    return pictures


def _is_thumbnail_or_mask(frame: Image.Image) -> bool:
    tags = getattr(frame, "tag_v2", {})
    return bool(tags.get(TIFF_SUBFILE_TYPE_TAG, 0) & NOT_A_PAGE_BITS)


def _pixel_limit(image: Image.Image) -> int:
    if image.format in ("JPEG", "MPO") and not image.info.get("progressive"):
        return MAX_JPEG_PIXELS
    if image.format in ("WEBP", "AVIF"):
        return MAX_COSTLY_PIXELS
    return MAX_PIXELS


def _reduction(size: tuple[int, int], long_side_px: int) -> int:
    """Return the largest whole divisor that keeps the longer side at `long_side_px` or more.

    The result is 1 for a picture that is already smaller than that.
    """
    return max(1, max(size) // long_side_px)


def _pillow_pixels(data: bytes, name: str, frame: int, long_side_px: int) -> Array:
    with _decoding(name):
        image = _open_header(data)
        if image.format == "JPEG" and image.mode in ("RGB", "L"):
            pixels = jpeg.decoded(data, _reduction(image.size, long_side_px))
            if pixels is not None:
                return upright(pixels, image.getexif().get(EXIF_ORIENTATION_TAG))
        try:
            return _decode_frame(image, frame, long_side_px)
        except OSError:
            # Some phones leave out only the marker that ends a JPEG. We add the marker, and accept
            # the result if the data reaches the last pixel.
            if data.startswith(jpeg.START):
                image = _open_header(data + jpeg.END)
                pixels = _decode_frame(image, frame, long_side_px)
                if _has_data_to_the_end(image):
                    return pixels
            raise


def _has_data_to_the_end(image: Image.Image) -> bool:
    width, height = image.size
    last_pixels = np.asarray(image.crop((width - 2, height - 1, width, height)))
    return bool((last_pixels != NO_DATA_LEVEL).any())


def _decode_frame(image: ImageFile.ImageFile, frame: int, long_side_px: int) -> Array:
    image.seek(frame)
    factor = _reduction(image.size, long_side_px)
    draft_size = (max(1, image.width // factor), max(1, image.height // factor))
    # For a JPEG, `draft` makes the decoder do some or all of the shrinking, and changes the size.
    image.draft("RGB", draft_size)
    image.load()
    remaining_factor = _reduction(image.size, long_side_px)
    return bgr_of(image, remaining_factor, image.getexif().get(EXIF_ORIENTATION_TAG))


def _heif_picture(data: bytes, name: str) -> Picture:
    import pillow_heif

    file = pillow_heif.open_heif(io.BytesIO(data))
    is_ordinary = file.mode == "RGB" and file.info["bit_depth"] == 8
    limit = MAX_HEIC_PIXELS if is_ordinary else MAX_COSTLY_PIXELS
    check_size(file.size, limit, name)
    return Picture(max(file.size), partial(_heif_pixels, data, name))


def _heif_pixels(data: bytes, name: str, long_side_px: int) -> Array:
    """Return the pixels of a HEIC photo. The decoder itself turns the photo upright."""
    import pillow_heif

    with _decoding(name):
        file = pillow_heif.open_heif(io.BytesIO(data), remove_stride=False)
        levels = np.frombuffer(file.data, np.uint8).reshape(-1, file.stride)
        width, height = file.size
        factor = _reduction(file.size, long_side_px)
        # The decoder's buffer may take 600 MB, so we convert it a strip at a time. A grey photo
        # with more than 8 bits is converted whole. Its lightest pixel is taken for white, so
        # separate strips would each get a different white.
        mode = file.mode
        strip_rows = STRIP_ROWS * factor
        if mode.startswith("I"):
            mode = "I;16"
            strip_rows = height
        strips = []
        for top in range(0, height, strip_rows):
            rows = levels[top : top + strip_rows]
            strip = Image.frombuffer(mode, (width, len(rows)), rows, "raw", mode, file.stride, 1)
            strips.append(bgr_of(strip, factor))
        return np.vstack(strips)


@contextmanager
def _reading_pdf(name: str) -> Iterator[None]:
    """Hold PDFium's lock, and turn PDFium's exceptions into errors for the user."""
    import pypdfium2

    try:
        with PDFIUM_LOCK:
            yield
    except pypdfium2.PdfiumError as error:
        reason = str(error).lower()
        is_locked = "password" in reason or "security" in reason
        key = "error.encrypted" if is_locked else "error.damaged"
        raise VillageError(Text(key, name=name)) from error


def _pdf_pages(data: bytes, name: str) -> list[Picture]:
    import pypdfium2

    with _reading_pdf(name), pypdfium2.PdfDocument(data) as document:
        _check_page_count(len(document), name)
        pictures = []
        for index in range(len(document)):
            # A PDF measures its pages in points, of which an inch has 72.
            long_side_mm = max(document.get_page_size(index)) * 25.4 / 72
            if long_side_mm > MAX_PAGE_MM:
                raise VillageError(
                    Text(
                        "error.page_too_large",
                        name=name,
                        page=index + 1,
                        size=round(long_side_mm),
                        limit=MAX_PAGE_MM,
                    )
                )
            decode = partial(_pdf_pixels, data, name, index)
            pictures.append(Picture(PDF_LONG_SIDE_PX, decode))
        return pictures


def _pdf_pixels(data: bytes, name: str, index: int, long_side_px: int) -> Array:
    import pypdfium2

    with _reading_pdf(name), pypdfium2.PdfDocument(data) as document:
        page = document[index]
        for embedded_image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
            check_size(embedded_image.get_px_size(), MAX_PIXELS, name)
        scale = min(long_side_px, PDF_LONG_SIDE_PX) / max(1, *page.get_size())
        bitmap = page.render(scale=scale)
        pixels = np.array(bitmap.to_numpy()[..., :3])
        bitmap.close()
        return pixels
