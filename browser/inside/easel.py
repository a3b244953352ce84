"""`village.reports.easel` on the browser's canvas, in the phone's own fonts."""

from __future__ import annotations

import struct
import zlib
from functools import cache
from typing import Any

import numpy as np

from browser.inside.canvas import finished, new_pen, showing
from browser.inside.opencv.mats import Array

# PNG's code for eight bits each of red, green and blue.
_RGB = (8, 2)


def _font(size: int, bold: bool) -> str:
    return f"{'bold' if bold else ''} {size}px Roboto, system-ui, sans-serif"


@cache
def _ruler() -> Any:
    return new_pen(1, 1, "white")


def can_draw(text: str) -> bool:
    """A phone has fonts for what is typed on it."""
    return True


def width_of(text: str, size: int, bold: bool = False) -> float:
    _ruler().font = _font(size, bold)
    return float(_ruler().measureText(text).width)


class Canvas:
    def __init__(self, width: int, height: int, ground: str) -> None:
        self._pen = new_pen(width, height, ground)
        self._pen.textBaseline, self._pen.lineJoin = "middle", "round"

    def text(
        self, x: float, y: float, text: str, size: int, colour: str, bold: bool = False, align: str = "left"
    ) -> None:
        self._pen.font, self._pen.fillStyle, self._pen.textAlign = _font(size, bold), colour, align
        self._pen.fillText(text, x, y)

    def box(self, x: float, y: float, width: float, height: float, fill: str | None, line: str, thick: int = 1) -> None:
        self._pen.beginPath()
        self._pen.roundRect(x + thick / 2, y + thick / 2, width - thick, height - thick, 5)
        if fill:
            self._pen.fillStyle = fill
            self._pen.fill()
        self._stroke(line, thick)

    def outline(self, points: list[tuple[float, float]], colour: str, thick: int) -> None:
        self._pen.beginPath()
        for point in points:
            self._pen.lineTo(*point)
        self._pen.closePath()
        self._stroke(colour, thick)

    def _stroke(self, colour: str, thick: int) -> None:
        self._pen.strokeStyle, self._pen.lineWidth = colour, thick
        self._pen.stroke()

    def paste(self, bgr: Array, x: float, y: float, scale: float = 1) -> None:
        height, width = bgr.shape[:2]
        self._pen.drawImage(showing(bgr), x, y, width * scale, height * scale)

    def rgb(self, height: int) -> Array:
        return finished(self._pen, height)[..., :3]


def encoded(rgb: Array, suffix: str, software: str) -> bytes:
    """Always a PNG. The browser's own encoder answers only later, and takes no metadata."""
    rows = np.pad(rgb.reshape(len(rgb), -1), ((0, 0), (1, 0)))
    chunks = (
        b"IHDR" + struct.pack(">II5B", rgb.shape[1], len(rgb), *_RGB, 0, 0, 0),
        b"tEXtSoftware\0" + software.encode(),
        b"IDAT" + zlib.compress(rows.tobytes()),
        b"IEND",
    )
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
