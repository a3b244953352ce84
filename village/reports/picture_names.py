"""Names and totals on a score card or a postcard, whose fonts lack some alphabets and signs."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

from village.reports.easel import can_draw
from village.sheet.typefaces import Face
from village.table.result import Result
from village.words import Lang, Text


class PictureName(NamedTuple):
    text: str
    # This is true if `text` is the sheet's number, because the font cannot draw the real name.
    is_fallback: bool


def picture_name(result: Result, sheet_number: int, lang: Lang) -> PictureName:
    """Return the sheet's label if the font can draw it, and otherwise a name like "Sheet 3"."""
    label = unicodedata.normalize("NFC", result.label)
    if can_draw(label):
        return PictureName(label, is_fallback=False)
    numbered_name = Text("page.sheet_number", number=sheet_number).say(lang)
    return PictureName(numbered_name, is_fallback=True)


def headline_face(text: str) -> Face:
    """Return the face in which to draw a name or a total in large type.

    We prefer the display face, but it would leave out any character that it lacks, such as a Greek
    letter or the "≈" that marks an estimate.
    """
    return Face.DISPLAY if can_draw(text, Face.DISPLAY) else Face.BOLD
