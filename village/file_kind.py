"""Telling from a file's bytes what kind of file it is. Every reader of a user's files asks here.

A picture is recognised by the library that will decode it. Each of those libraries takes a
twentieth of a second to load, and the static site, which runs this package inside a browser, has
none of them. So a library is imported only when a file could be in one of that library's formats.
"""

from __future__ import annotations

import codecs
import io
import json
import re
import threading
from collections.abc import Callable
from enum import Enum, auto
from importlib import import_module
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

# This much of a file's start is enough to tell whether it is a picture. PDFium also looks this far
# for a PDF's header.
HEAD_BYTES = 1024
# Pillow gives each of its plugins this much of a file to recognise.
PILLOW_PREFIX_BYTES = 16
# The plugins of Pillow that we use. The other plugins read formats that nobody saves a photo in,
# and some of them run outside programs.
PILLOW_PLUGINS = ("Jpeg", "Png", "Bmp", "Gif", "WebP", "Tiff", "Avif")
# An editor may start a text with one of these marks, but no picture starts with any of them.
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# A zip starts with the header of its first file or, if it holds no file, with its closing record.
ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
# A file that starts like "%PDF-1.7" was meant as a PDF, even if it is too damaged to open.
PDF_FIRST_LINE = re.compile(rb"\s*%PDF-\d\.\d")
# PDFium may not be entered by two threads at once, so every call to it holds this lock.
PDFIUM_LOCK = threading.Lock()


class FileKind(Enum):
    """A damaged PDF, for example, is still a PDF, so that the PDF reader can say what is wrong."""

    ZIP = auto()
    PDF = auto()
    # JPEG, PNG, BMP, GIF, WebP, TIFF or AVIF.
    PILLOW_PICTURE = auto()
    # HEIC, as iPhones save it.
    HEIF_PICTURE = auto()
    JSON = auto()
    # Any other text, such as a dice log; an empty file; or a format that we do not read.
    OTHER = auto()


def kind_of(data: bytes, name: str = "") -> FileKind:
    """Return the kind of a file, without decoding any pixels.

    The bytes decide. The name matters in only one case: a text that does not start with "{" or "[",
    but has a "{" near its start, counts as broken JSON if its name ends in ".json".
    """
    if is_zip(data):
        return FileKind.ZIP
    if not _is_clearly_text(data) and (picture_kind := _picture_kind(data)):
        return picture_kind
    if _is_pdf(data):
        return FileKind.PDF
    return FileKind.JSON if _is_meant_as_json(data, name) else FileKind.OTHER


def is_picture(data: bytes) -> bool:
    """Whether the scanner can take pictures from this file.

    `data` may be the whole file, or only its first HEAD_BYTES.
    """
    return kind_of(data) in (FileKind.PILLOW_PICTURE, FileKind.HEIF_PICTURE, FileKind.PDF)


def is_zip(data: bytes) -> bool:
    """Whether to hand a file to `zipfile`.

    `zipfile.is_zipfile` cannot answer this, because it looks only at the end of a file. It says no
    to a zip that was cut short, and yes to a photo that has a zip attached to its end.
    """
    return data.startswith(ZIP_STARTS)


def pillow_decoder(data: bytes) -> Callable[[IO[bytes], str], ImageFile] | None:
    """Return the decoder of the Pillow plugin that accepts this file, if there is one."""
    from PIL import Image

    for plugin in PILLOW_PLUGINS:
        import_module(f"PIL.{plugin}ImagePlugin")
        decoder, accepts = Image.OPEN.get(plugin.upper(), (None, None))
        # A plugin that was built without its codec answers with a message in place of True.
        if decoder and accepts and accepts(data[:PILLOW_PREFIX_BYTES]) is True:
            return decoder
    return None


def _is_clearly_text(data: bytes) -> bool:
    """Whether a file is so clearly text that the picture libraries need not be asked.

    Pillow would take a note that starts with "BM" for a bitmap. But every picture format that
    starts with an ASCII character has zero bytes in its header. A text without a byte order mark
    usually has no zero bytes, except as padding at its end.
    """
    head = data[:HEAD_BYTES]
    if head.startswith(BYTE_ORDER_MARKS):
        return True
    has_zero_bytes = b"\0" in head.rstrip(b"\0")
    return head[:1].isascii() and not has_zero_bytes


def _picture_kind(data: bytes) -> FileKind | None:
    decoder = pillow_decoder(data)
    if decoder and getattr(decoder, "format", None) != "AVIF":
        return FileKind.PILLOW_PICTURE
    # AVIF and HEIC use the same container, and their first bytes may be the same. Only opening the
    # file tells them apart.
    if decoder and _header_opens(decoder, data):
        return FileKind.PILLOW_PICTURE
    import pillow_heif

    return FileKind.HEIF_PICTURE if pillow_heif.is_supported(io.BytesIO(data)) else None


def _header_opens(decoder: Callable[[IO[bytes], str], ImageFile], data: bytes) -> bool:
    try:
        decoder(io.BytesIO(data), "")
    except (SyntaxError, OSError, ValueError, RuntimeError):
        return False
    return True


def _is_pdf(data: bytes) -> bool:
    """Whether a file is a PDF.

    A PDF may be all text, and its header may follow other text. Only opening it with PDFium tells
    such a PDF from a note that mentions "%PDF-".
    """
    head = data[:HEAD_BYTES]
    if PDF_FIRST_LINE.match(head):
        return True
    if b"%PDF-" not in head:
        return False
    import pypdfium2

    try:
        with PDFIUM_LOCK, pypdfium2.PdfDocument(data):
            return True
    except pypdfium2.PdfiumError as error:
        # An encrypted PDF does not open either, but PDFium gives that failure another code.
        return bool(error.err_code != pypdfium2.raw.FPDF_ERR_FORMAT)


def _is_meant_as_json(data: bytes, name: str) -> bool:
    """Whether a file is JSON, or was meant to be.

    Broken JSON counts too, so that the parser can name the line and the column of the mistake.
    """
    head = data[:HEAD_BYTES].decode(json.detect_encoding(data), errors="replace")
    # A byte order mark, padding at the end and white space are not visible in an editor.
    head = head.replace("\ufeff", "").rstrip("\0\x1a")
    visible = "".join(head.split())
    if visible.startswith(("{", "[")):
        return True
    return name.lower().endswith(".json") and "{" in visible and visible.isprintable()
