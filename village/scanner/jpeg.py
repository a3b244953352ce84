"""Two faults of JPEG files that phones and sheet feeders write, and that leave the picture whole."""

from __future__ import annotations

import re

START, END = b"\xff\xd8", b"\xff\xd9"
_FRAMES, _SCAN = (0xC0, 0xC1, 0xC2), 0xDA
_HEIGHT_LAST = re.compile(rb"\xff\xdc\x00\x04(..)", re.DOTALL)


def with_height(data: bytes) -> bytes:
    """A feeder does not know how long a page is until its end, and gives the height there, in a DNL marker."""
    at, frame = len(START), None
    while data[at : at + 1] == b"\xff" and at + 9 < len(data) and data[at + 1] != _SCAN:
        frame = at if data[at + 1] in _FRAMES else frame
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    if frame is None:
        return data
    last = _HEIGHT_LAST.search(data, max(at, len(data) - 4096))
    if not last and data[frame + 5 : frame + 7] in (b"\0\0", b"\xff\xff"):
        last = _HEIGHT_LAST.search(data, at)
    if not last or END in data[at : last.start()]:
        return data
    return data[: frame + 5] + last[1] + data[frame + 7 : last.start()] + data[last.end() :]
