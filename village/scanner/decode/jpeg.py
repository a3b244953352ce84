"""JPEG files: the quick way to decode an ordinary one, and the faults that phones and sheet feeders leave in them."""

from __future__ import annotations

import re
import struct

import cv2
import numpy as np

from village.array_type import Array

START, END = b"\xff\xd8", b"\xff\xd9"
_FRAMES, _SCAN = (0xC0, 0xC1, 0xC2), 0xDA
_HEIGHT_LAST = re.compile(rb"\xff\xdc\x00\x04(..)", re.DOTALL)
# EXIF's tag for the orientation, with one of its four mirrored values, in either order of bytes.
_MIRRORED = re.compile(
    rb"\x01\x12\0\x03\0\0\0\x01\0[\x02\x04\x05\x07]|\x12\x01\x03\0\x01\0\0\0[\x02\x04\x05\x07]\0"
)
_REDUCED = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}


def decoded(data: bytes, factor: int) -> Array | None:
    """BGR as stored, up to `factor` times smaller each way; `None` unless the file is whole.

    OpenCV does this in three quarters of Pillow's time, but would fill in a file that is cut short without a word.
    """
    if data.rfind(END) < data.rfind(bytes([0xFF, _SCAN])):
        return None
    mode = next(
        (mode for reduction, mode in _REDUCED.items() if reduction <= factor), cv2.IMREAD_COLOR
    )
    return cv2.imdecode(np.frombuffer(data, np.uint8), mode | cv2.IMREAD_IGNORE_ORIENTATION)


def size_of(data: bytes) -> tuple[int, int]:
    """The width and height in its header; zeros if there is none."""
    frame, _ = _frame_and_scan(data)
    height, width = (0, 0) if frame is None else struct.unpack_from(">HH", data, frame + 5)
    return width, height


def is_stored_mirrored(data: bytes) -> bool:
    _, scan = _frame_and_scan(data)
    return bool(_MIRRORED.search(data, 0, scan))


def _frame_and_scan(data: bytes) -> tuple[int | None, int]:
    """Where the frame's header is, and where the picture's data begins."""
    at, frame = len(START), None
    while data[at : at + 1] == b"\xff" and at + 9 < len(data) and data[at + 1] != _SCAN:
        frame = at if data[at + 1] in _FRAMES else frame
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return frame, at


def with_height(data: bytes) -> bytes:
    """A feeder does not know how long a page is until its end, and gives the height there, in a DNL marker."""
    frame, at = _frame_and_scan(data)
    if frame is None:
        return data
    last = _HEIGHT_LAST.search(data, max(at, len(data) - 4096))
    if not last and data[frame + 5 : frame + 7] in (b"\0\0", b"\xff\xff"):
        last = _HEIGHT_LAST.search(data, at)
    if not last or END in data[at : last.start()]:
        return data
    return data[: frame + 5] + last[1] + data[frame + 7 : last.start()] + data[last.end() :]
