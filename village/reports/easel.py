"""The drawing tools of the score card and the postcard, made with Pillow.

When the whole program runs inside a browser, it has no Pillow, and `browser/inside/easel.py`
replaces this module. So any name that the score card or the postcard uses must exist in both
modules. All positions and sizes are in the finished picture's pixels, from its top left corner.
"""

from __future__ import annotations

import io
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from village.array_type import Array
from village.sheet.art import INK, Patch
from village.sheet.typefaces import Face, Typeface

# Pillow does not smooth its lines, so we draw this many times too large and shrink the result.
ZOOM = 2
# Every box has slightly rounded corners, as it has in the browser's easel.
BOX_RADIUS_PX = 5
# This is the number of the EXIF tag that names the program which made a picture.
EXIF_SOFTWARE_TAG = 0x0131
# A picture is saved in the format that its suffix names. Any other suffix gives a JPEG.
FORMATS_BY_SUFFIX = {".png": "PNG", ".webp": "WEBP"}
# An anchor tells Pillow which point of a text goes at the given position. The first letter means
# left, middle or right. The second letter, "m", means halfway up the text.
ANCHORS = {"left": "lm", "center": "mm", "right": "rm"}
# Unicode will never assign this code point, so no font has a glyph for it.
NOT_A_CHARACTER = "\U0010ffff"


@cache
def font(size: int, face: Face) -> ImageFont.FreeTypeFont:
    """Return the font for a face, already enlarged by `ZOOM`.

    The display face has only Western letters. The other faces are Roboto, which has the Latin
    alphabets, Vietnamese, Greek and Cyrillic.
    """
    if face is Face.DISPLAY:
        return ImageFont.truetype(io.BytesIO(Typeface.DISPLAY.read()), size * ZOOM)
    file = files("fontpkg_roboto") / "files" / "Roboto[wdth,wght].ttf"
    roboto = ImageFont.truetype(io.BytesIO(file.read_bytes()), size * ZOOM)
    roboto.set_variation_by_name("Bold" if face is Face.BOLD else "Regular")
    return roboto


def can_draw(text: str, face: Face = Face.BOLD) -> bool:
    """Return whether the font has every character of the text.

    A font draws the same placeholder for each character that it lacks, so we look for that.
    """
    sample_font = font(26, face)
    placeholder = bytes(sample_font.getmask(NOT_A_CHARACTER))
    letters = [character for character in text if not character.isspace()]
    return all(bytes(sample_font.getmask(letter)) != placeholder for letter in letters)


def width_of(text: str, size: int, face: Face = Face.PLAIN) -> float:
    return font(size, face).getlength(text) / ZOOM


class Canvas:
    """A picture that is being drawn. `ground` is its background colour."""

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
        """Draw one line of text with its middle at `y`. `align` is "left", "center" or "right"."""
        position = (x * ZOOM, y * ZOOM)
        self._draw.text(position, text, colour, font(size, face), ANCHORS[align])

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
        """Draw a rounded box. Its border has the colour `line`, and is `thick` pixels wide."""
        edges = [edge * ZOOM for edge in (x, y, x + width, y + height)]
        self._draw.rounded_rectangle(edges, BOX_RADIUS_PX * ZOOM, fill, line, thick * ZOOM)

    def outline(self, points: list[tuple[float, float]], colour: str, thick: int) -> None:
        """Draw a closed line through the points."""
        # Pillow rounds only the corners between two segments. We draw the first segment again at
        # the end, so that the corner at the first point is rounded too.
        closed_path = points + points[:2]
        self._draw.line(_zoomed(closed_path), colour, thick * ZOOM, "curve")

    def patch(self, patch: Patch, thick: int) -> None:
        """Draw a filled polygon. If the patch has an outline, that is `thick` pixels wide."""
        self._draw.polygon(_zoomed(patch.points), patch.fill)
        if patch.outlined:
            self.outline(list(patch.points), INK, thick)

    def paste(self, bgr: Array, x: float, y: float, scale: float = 1) -> None:
        """Draw an image whose colours are in OpenCV's order, with its top left corner at x, y."""
        height, width = bgr.shape[:2]
        zoomed_width = max(1, round(width * scale * ZOOM))
        zoomed_height = max(1, round(height * scale * ZOOM))
        image = Image.fromarray(bgr[..., ::-1]).resize((zoomed_width, zoomed_height))
        self._image.paste(image, (round(x * ZOOM), round(y * ZOOM)))

    def rgb(self, height: int) -> Array:
        """Return the top `height` rows of the picture, as an array of height × width × RGB."""
        top_part = self._image.crop((0, 0, self._image.width, height * ZOOM))
        return np.asarray(top_part.reduce(ZOOM))


def _zoomed(points: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    return [(x * ZOOM, y * ZOOM) for x, y in points]


def encoded(rgb: Array, suffix: str, software: str) -> bytes:
    """Return the picture in the format that `suffix` names, with `software` in its metadata."""
    exif = Image.Exif()
    exif[EXIF_SOFTWARE_TAG] = software
    file_format = FORMATS_BY_SUFFIX.get(suffix.lower(), "JPEG")
    out = io.BytesIO()
    Image.fromarray(rgb).save(out, file_format, quality=88, exif=exif)
    return out.getvalue()
