"""A PNG, decoded a few rows at a time and at little more than the size that is asked for.

A PNG is a series of chunks, each with a length, a kind, its data and a checksum. The IDAT chunks together hold one zlib
stream of the picture's rows. We inflate that stream here, and `static/png.js` turns the rows into pixels.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from typing import Any

import js
from host import release
from pyodide.ffi import to_js

from browser.inside.opencv.decoded_rows import DecodedRows
from browser.inside.scanner_part import codecs
from village.scanner.decode.jpeg import MIRRORED_TAG

START = b"\x89PNG\r\n\x1a\n"
# These colour types say that a pixel is a level of grey, or an index into the palette.
GREY = 0
INDEXED = 3
# A pixel of each colour type has this many samples.
CHANNELS_BY_COLOUR_TYPE = {GREY: 1, 2: 3, INDEXED: 1, 4: 2, 6: 4}
# A sample may have this many bits.
DEPTHS = (1, 2, 4, 8, 16)
# We hand about this many bytes of rows to JavaScript at a time.
STRIP_BYTES = 10**6
# We give this many bytes to zlib at a time. They inflate to a thousand times as many at most.
INPUT_BYTES = 8192


class UnusualPng(Exception):
    """The file is damaged, or is of a rare kind that we leave to the browser."""


def size_of(data: bytes) -> tuple[int, int]:
    """Return the width and the height in the header."""
    return int.from_bytes(data[16:20]), int.from_bytes(data[20:24])


def decoded(data: bytes, long_side_px: int) -> DecodedRows:
    """Return the pixels on a white ground, not turned upright. Raises UnusualPng or JsException."""
    try:
        layout = _layout(data)
        rows = codecs.PngRows.new(to_js(layout, dict_converter=js.Object.fromEntries), long_side_px)
        for strip in _strips(data, 1 + rows.rowBytes, layout["height"]):
            copy = to_js(strip)
            rows.add(copy)
            release(copy)
    except (struct.error, zlib.error, KeyError) as error:
        raise UnusualPng from error
    return DecodedRows(rows.picture)


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    at = len(START)
    while at + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        yield kind, memoryview(data)[at + 8 : at + 8 + length]
        at += length + 12


def _layout(data: bytes) -> dict[str, Any]:
    """Return what `PngRows` needs to know of the picture."""
    chunks = {kind: bytes(content) for kind, content in _chunks(data) if kind in (b"IHDR", b"PLTE", b"tRNS", b"eXIf")}
    width, height, depth, colour_type, _, _, is_interlaced = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    channels = CHANNELS_BY_COLOUR_TYPE[colour_type]
    is_valid = width and height and depth in DEPTHS and (depth >= 8 or channels == 1)
    has_a_transparent_colour = b"tRNS" in chunks and colour_type != INDEXED
    if not is_valid or is_interlaced or has_a_transparent_colour or MIRRORED_TAG.search(chunks.get(b"eXIf", b"")):
        raise UnusualPng
    palette = None
    if colour_type == INDEXED:
        colours = chunks[b"PLTE"].ljust(3 * 256, b"\0")
        alphas = chunks.get(b"tRNS", b"").ljust(256, b"\xff")
        palette = b"".join(colours[3 * index : 3 * index + 3] + alphas[index : index + 1] for index in range(256))
    elif colour_type == GREY and depth <= 8:
        greys = (value * 255 // (2**depth - 1) for value in range(2**depth))
        palette = b"".join(bytes([grey, grey, grey, 255]) for grey in greys)
    return {"width": width, "height": height, "depth": depth, "channels": channels, "palette": palette}


def _strips(data: bytes, row_bytes: int, row_count: int) -> Iterator[bytearray]:
    """Yield the inflated data, in strips of whole rows."""
    inflater = zlib.decompressobj()
    inflated = bytearray()
    contents = (content for kind, content in _chunks(data) if kind == b"IDAT")
    for content in contents:
        for start in range(0, len(content), INPUT_BYTES):
            inflated += inflater.decompress(content[start : start + INPUT_BYTES])
            ready_count = min(len(inflated) // row_bytes, row_count)
            if ready_count == row_count or ready_count * row_bytes >= STRIP_BYTES:
                yield inflated[: ready_count * row_bytes]
                del inflated[: ready_count * row_bytes]
                row_count -= ready_count
            if not row_count:
                return
    raise UnusualPng
