"""JPEG files: a quick way to decode an ordinary file, and a repair for a sheet feeder's files.

A JPEG is a series of segments. Each segment starts with a marker, which is the byte 0xFF and a
byte for the kind of segment. The frame header gives the picture's size, and the compressed pixels
follow the start-of-scan marker.
"""

from __future__ import annotations

import re
import struct

import cv2
import numpy as np

from village.array_type import Array

# Every JPEG starts with this marker.
START = b"\xff\xd8"
# A complete JPEG has this marker after its pixels.
END = b"\xff\xd9"
# These kinds of segment are the frame headers of baseline, extended and progressive files.
_FRAME_KINDS = (0xC0, 0xC1, 0xC2)
# This kind of segment is the start of a scan.
_SCAN_KIND = 0xDA
# The height, and then the width, lie this far from the start of the frame header.
_HEIGHT_OFFSET_BYTES = 5
# A frame header has one of these heights if the real height was not yet known.
_UNKNOWN_HEIGHTS = (b"\0\0", b"\xff\xff")
# This matches a DNL ("define number of lines") segment, and captures the height that it gives.
_LATE_HEIGHT = re.compile(rb"\xff\xdc\x00\x04(..)", re.DOTALL)
# A DNL segment follows the pixels, so it is usually this close to the end of the file.
_TAIL_BYTES = 4096
# This matches EXIF's orientation tag with one of its four mirrored values, in either byte order.
MIRRORED_TAG = re.compile(
    rb"\x01\x12\0\x03\0\0\0\x01\0[\x02\x04\x05\x07]|\x12\x01\x03\0\x01\0\0\0[\x02\x04\x05\x07]\0"
)
# OpenCV can shrink a JPEG by these factors while decoding. The largest factor must come first.
_REDUCED_MODES = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}


def decoded(data: bytes, factor: int) -> Array | None:
    """Return the BGR pixels, up to `factor` times smaller each way, ignoring EXIF's orientation.

    The result is `None` if the file is cut short or cannot be decoded. OpenCV takes three quarters
    of Pillow's time, but it would silently fill in a file that is cut short, so we check first.
    """
    after_last_end = data[data.rfind(END) + 1 :]
    if bytes([0xFF, _SCAN_KIND]) in after_last_end:
        return None
    mode = _mode_for(factor) | cv2.IMREAD_IGNORE_ORIENTATION
    return cv2.imdecode(np.frombuffer(data, np.uint8), mode)


def _mode_for(factor: int) -> int:
    for reduction, mode in _REDUCED_MODES.items():
        if reduction <= factor:
            return mode
    return cv2.IMREAD_COLOR


def size_of(data: bytes) -> tuple[int, int]:
    """Return the width and the height in the frame header, or zeros if there is no such header."""
    frame_at, _ = _frame_and_scan(data)
    if frame_at is None:
        return 0, 0
    height, width = struct.unpack_from(">HH", data, frame_at + _HEIGHT_OFFSET_BYTES)
    return width, height


def is_stored_mirrored(data: bytes) -> bool:
    """Return whether EXIF says that the stored pixels are a mirror image of the photo."""
    _, scan_at = _frame_and_scan(data)
    return bool(MIRRORED_TAG.search(data, 0, scan_at))


def _frame_and_scan(data: bytes) -> tuple[int | None, int]:
    """Return the offset of the frame header, if there is one, and the offset of the first scan."""
    at = len(START)
    frame_at = None
    while at + 9 < len(data) and data[at] == 0xFF:
        kind = data[at + 1]
        if kind == _SCAN_KIND:
            break
        if kind in _FRAME_KINDS:
            frame_at = at
        length = int.from_bytes(data[at + 2 : at + 4])
        at += 2 + length
    return frame_at, at


def with_height(data: bytes) -> bytes:
    """Return the file with the height from its DNL segment, if it has one, in the frame header.

    A sheet feeder does not know how long a page is until the page ends. So the feeder gives the
    height after the pixels, in a DNL segment. That segment is removed from the result.
    """
    frame_at, scan_at = _frame_and_scan(data)
    if frame_at is None:
        return data
    height_start = frame_at + _HEIGHT_OFFSET_BYTES
    height_end = height_start + 2
    segment = _LATE_HEIGHT.search(data, max(scan_at, len(data) - _TAIL_BYTES))
    if not segment and data[height_start:height_end] in _UNKNOWN_HEIGHTS:
        segment = _LATE_HEIGHT.search(data, scan_at)
    # A match that comes after the end marker is not part of this picture.
    if not segment or END in data[scan_at : segment.start()]:
        return data
    header = data[:height_start] + segment[1]
    return header + data[height_end : segment.start()] + data[segment.end() :]
