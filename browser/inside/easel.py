"""`village.reports.easel` on the browser's canvas, in the display face and the phone's own fonts."""

from __future__ import annotations

import struct
import zlib
from functools import cache
from typing import Any

import js
import numpy as np
from pyodide.ffi import to_js

from browser.inside.canvas import finished, new_pen, showing
from browser.inside.opencv.mats import Array
from village.sheet.art import INK, Patch
from village.sheet.typefaces import Face, Typeface

# PNG's code for eight bits each of red, green and blue.
_RGB = (8, 2)


@cache
def _load_display_face() -> None:
    """A face that is given as bytes is ready at once."""
    js.fonts.add(js.FontFace.new("Display", to_js(Typeface.DISPLAY.read())))


def _font(size: int, face: Face) -> str:
    _load_display_face()
    weight, family = {Face.PLAIN: ("", ""), Face.BOLD: ("bold", ""), Face.DISPLAY: ("", "Display,")}[face]
    return f"{weight} {size}px {family} Roboto, system-ui, sans-serif"


@cache
def _ruler() -> Any:
    return new_pen(1, 1, "white")


def can_draw(text: str, face: Face = Face.BOLD) -> bool:
    """A phone has fonts for what is typed on it."""
    return True


def width_of(text: str, size: int, face: Face = Face.PLAIN) -> float:
    _ruler().font = _font(size, face)
    return float(_ruler().measureText(text).width)


class Canvas:
    def __init__(self, width: int, height: int, ground: str) -> None:
        self._pen = new_pen(width, height, ground)
        self._pen.textBaseline, self._pen.lineJoin = "middle", "round"

    def text(
        self, x: float, y: float, text: str, size: int, colour: str, face: Face = Face.PLAIN, align: str = "left"
    ) -> None:
        self._pen.font, self._pen.fillStyle, self._pen.textAlign = _font(size, face), colour, align
        self._pen.fillText(text, x, y)

    def box(self, x: float, y: float, width: float, height: float, fill: str | None, line: str, thick: int = 1) -> None:
        self._pen.beginPath()
        self._pen.roundRect(x + thick / 2, y + thick / 2, width - thick, height - thick, 5)
        if fill:
            self._pen.fillStyle = fill
            self._pen.fill()
        self._stroke(line, thick)

    def outline(self, points: list[tuple[float, float]], colour: str, thick: int) -> None:
        self._trace(points)
        self._stroke(colour, thick)

    def patch(self, patch: Patch, thick: int) -> None:
        self._trace(list(patch.points))
        self._pen.fillStyle = patch.fill
        self._pen.fill()
        if patch.outlined:
            self._stroke(INK, thick)

    def _trace(self, points: list[tuple[float, float]]) -> None:
        self._pen.beginPath()
        for point in points:
            self._pen.lineTo(*point)
        self._pen.closePath()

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
