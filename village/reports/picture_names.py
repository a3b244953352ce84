"""Names and totals on a score card or a postcard, whose fonts lack some alphabets and signs."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

from village.array_type import Array
from village.reports.easel import Canvas, can_draw
from village.sheet.layout import Box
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


def handwritten_name(result: Result, name: PictureName) -> Array | None:
    """Return the picture of the name's box, if it says better than `name` whose sheet this is.

    That is so if the box is filled in, and the sheet has no player or the font lacks their name.
    """
    if not result.view or (result.entry.player and not name.is_fallback):
        return None
    # This import loads OpenCV, which a game without photos must not have to wait for.
    from village.reports import photo_crops

    return photo_crops.name_picture(result) if photo_crops.shows_a_name(result) else None


def paste_handwriting(canvas: Canvas, handwriting: Array, room_px: Box) -> None:
    """Draw the picture as large as fits, at the left of the room and halfway up."""
    height, width = handwriting.shape[:2]
    scale = min(room_px.width / width, room_px.height / height)
    top = room_px.y + (room_px.height - scale * height) / 2
    canvas.paste(handwriting, room_px.x, top, scale)


def headline_face(text: str) -> Face:
    """Return the face in which to draw a name or a total in large type.

    We prefer the display face, but it would leave out any character that it lacks, such as a Greek
    letter or the "≈" that marks an estimate.
    """
    return Face.DISPLAY if can_draw(text, Face.DISPLAY) else Face.BOLD
