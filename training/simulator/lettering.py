"""Printed text, in type or in neat hand lettering."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import reportlab
from PIL import Image, ImageDraw, ImageFont

from training.simulator import shapes
from training.simulator.library import Split
from training.simulator.pens import Paper, Pen
from training.simulator.strokes import curve, moved, unit
from village.array_type import Array

# Fonts that come with reportlab; "" is hand lettering. The test styles use type that training never sees.
FONTS = {
    Split.TRAIN: (
        "Vera.ttf",
        "VeraBd.ttf",
        "_a______.pfb",
        "_ab_____.pfb",
        "_er_____.pfb",
        "com_____.pfb",
        "cob_____.pfb",
        "",
        "",
        "",
        "",
    ),
    Split.TUNE: ("_ai_____.pfb", "_ei_____.pfb", ""),
    Split.TEST: ("VeraIt.ttf", "VeraBI.ttf", "_eb_____.pfb", "_ebi____.pfb", "cobo____.pfb", ""),
}
WORDS = (
    "Village",
    "Score",
    "Total",
    "Bonus",
    "Round",
    "Name",
    "Tour",
    "Points",
    "May",
    "lundi",
    "12:30",
    "yes",
    "4.5",
    "Q7",
    "€ 18",
    "item",
    "N/A",
)


@cache
def _glyphs(font: str, text: str) -> Array:
    face = ImageFont.truetype(Path(reportlab.__file__).parent / "fonts" / font, 64)
    left, top, right, bottom = face.getbbox(text)
    image = Image.new("L", (int(right - left) + 4, int(bottom - top) + 4))
    ImageDraw.Draw(image).text((2 - left, 2 - top), text, 255, face)
    return np.asarray(image)


def stamp(paper: Paper, text: str, x: float, y: float, height: float, font: str, pen: Pen, style: int = 0) -> None:
    """Printed text centred on a point."""
    if not font and text.isdigit():
        for place, figure in enumerate(text):
            strokes = unit([curve(points) for points in shapes.exact_digit(int(figure), style)])
            at = x + (place - (len(text) - 1) / 2) * height * 0.7
            paper.draw(moved(strokes, height, at, y), replace(pen, width_mm=height * (0.08 + style % 7 / 60)))
        return
    glyphs = _glyphs(font or "Vera.ttf", text)
    scale = height * paper.px_per_mm / glyphs.shape[0]
    size = max(1, int(glyphs.shape[1] * scale)), max(1, int(glyphs.shape[0] * scale))
    left, top = int(x * paper.px_per_mm - size[0] / 2), int(y * paper.px_per_mm - size[1] / 2)
    patch = paper.image[max(0, top) : top + size[1], max(0, left) : left + size[0]]
    if patch.shape[1::-1] == size:
        cover = cv2.resize(glyphs, size, interpolation=cv2.INTER_AREA)[..., None] / 255
        patch[:] = patch * (1 - cover * (1 - np.array(pen.colour) / 255))


def print_ink(grey: float, width_mm: float) -> Pen:
    return Pen("print", (int(grey),) * 3, width_mm, 1, 0)
