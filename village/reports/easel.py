"""What the score card is drawn with: Pillow. A browser has its own version of this module, with the same names."""

from __future__ import annotations

import io
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from village.array_type import Array
from village.sheet.art import INK, Patch
from village.sheet.typefaces import Face, Typeface

# Drawn at twice the size and then halved, because Pillow's lines have no smoothing.
ZOOM = 2
EXIF_SOFTWARE = 0x0131


@cache
def font(size: int, face: Face) -> ImageFont.FreeTypeFont:
    """Roboto has the Latin alphabets, Vietnamese, Greek and Cyrillic. The display face has only Western letters."""
    if face is Face.DISPLAY:
        return ImageFont.truetype(io.BytesIO(Typeface.DISPLAY.read()), size * ZOOM)
    file = files("fontpkg_roboto") / "files" / "Roboto[wdth,wght].ttf"
    roboto = ImageFont.truetype(io.BytesIO(file.read_bytes()), size * ZOOM)
    roboto.set_variation_by_name("Bold" if face is Face.BOLD else "Regular")
    return roboto


def can_draw(text: str, face: Face = Face.BOLD) -> bool:
    """A character that the font lacks comes out as the same box as one that no font has."""
    letters = font(26, face)
    box = bytes(letters.getmask("\U0010ffff"))
    return all(char.isspace() or bytes(letters.getmask(char)) != box for char in text)


def width_of(text: str, size: int, face: Face = Face.PLAIN) -> float:
    return font(size, face).getlength(text) / ZOOM


class Canvas:
    def __init__(self, width: int, height: int, ground: str) -> None:
        self._image = Image.new("RGB", (width * ZOOM, height * ZOOM), ground)
        self._draw = ImageDraw.Draw(self._image)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: int,
        colour: str,
        face: Face = Face.PLAIN,
        align: str = "left",
    ) -> None:
        """`y` is the middle of the line. `align` is left, center or right."""
        anchor = {"left": "lm", "center": "mm", "right": "rm"}[align]
        self._draw.text((x * ZOOM, y * ZOOM), text, colour, font(size, face), anchor)

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str | None,
        line: str,
        thick: int = 1,
    ) -> None:
        corners = [v * ZOOM for v in (x, y, x + width, y + height)]
        self._draw.rounded_rectangle(corners, 5 * ZOOM, fill, line, thick * ZOOM)

    def outline(self, points: list[tuple[float, float]], colour: str, thick: int) -> None:
        self._draw.line(
            [(x * ZOOM, y * ZOOM) for x, y in points + points[:2]], colour, thick * ZOOM, "curve"
        )

    def patch(self, patch: Patch, thick: int) -> None:
        self._draw.polygon([(x * ZOOM, y * ZOOM) for x, y in patch.points], patch.fill)
        if patch.outlined:
            self.outline(list(patch.points), INK, thick)

    def paste(self, bgr: Array, x: float, y: float, scale: float = 1) -> None:
        size = (
            max(1, round(bgr.shape[1] * scale * ZOOM)),
            max(1, round(bgr.shape[0] * scale * ZOOM)),
        )
        self._image.paste(
            Image.fromarray(bgr[..., ::-1]).resize(size), (round(x * ZOOM), round(y * ZOOM))
        )

    def rgb(self, height: int) -> Array:
        """Its top, down to `height`."""
        return np.asarray(self._image.crop((0, 0, self._image.width, height * ZOOM)).reduce(ZOOM))


def encoded(rgb: Array, suffix: str, software: str) -> bytes:
    """In the format that `suffix` names, with `software` in its metadata."""
    out, exif = io.BytesIO(), Image.Exif()
    exif[EXIF_SOFTWARE] = software
    Image.fromarray(rgb).save(
        out, {".png": "PNG", ".webp": "WEBP"}.get(suffix.lower(), "JPEG"), quality=88, exif=exif
    )
    return out.getvalue()
