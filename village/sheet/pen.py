"""Drawing on a PDF in sheet millimetres, with y running downward as it does in `layout.py`."""

from __future__ import annotations

import io
from collections.abc import Sequence
from functools import cache
from typing import Final

from reportlab.lib.colors import HexColor
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.pdfgen.pathobject import PDFPathObject

from village.game.board import Project
from village.sheet import art
from village.sheet.art import INK, Patch, Point
from village.sheet.layout import Box
from village.sheet.symbols import OUTLINES, PIPS
from village.sheet.typefaces import Typeface
from village.words import unbroken

# The grey of minor labels, and of the outlines of boxes that a player writes in. It should be
# fainter than the player's writing.
SOFT = "#5b727b"
# The colour of the cells' points, of the outlines of scores, and of highlights in the rules.
GOLD = "#a8641a"
# The colour of titles and headings.
GREEN = "#1f8049"
# Examples of what a player draws or writes are printed in this blue, like a ballpoint's ink.
BALLPOINT = "#2440a8"
# The colour of bare paper.
WHITE = "#ffffff"

# The font of sentences. Every PDF reader has it, so it is not embedded.
REGULAR = "Helvetica"
# The bold form of that font, for single characters such as "+" and "=".
BOLD = "Helvetica-Bold"
# The name under which ReportLab knows our own typeface for headings and numbers.
DISPLAY = "Display"
# No type is smaller than this, which is just over 7 points when two sheets share a page.
SMALLEST_TEXT_MM = 2.5
# The distance from one baseline of a paragraph to the next, as a multiple of the type's size.
LINE_SPACING = 1.15

# An *anchor* is the share of a text's width that lies to the left of the text's `x`.
#
# With this anchor, the text starts at `x`.
LEFT = 0.0
# With this anchor, the text is centred on `x`.
CENTRE = 0.5
# With this anchor, the text ends at `x`.
RIGHT = 1.0

# ReportLab's code for round ends and round corners on a line.
_ROUND = 1
# The PDF code for text whose letters are filled and then outlined.
_FILL_AND_OUTLINE: Final = 2
# The typeface for names has many weights in one file. ReportLab can use only the default weight,
# which is the thinnest. So we thicken each letter with an outline, whose width is this share of the
# type's size.
_NAME_OUTLINE_SHARE = 0.075

registerFont(TTFont(DISPLAY, io.BytesIO(Typeface.DISPLAY.read())))


@cache
def name_font() -> TTFont:
    """Return the font for players' names, which has more alphabets than our other fonts."""
    font = TTFont("Name", io.BytesIO(Typeface.TEXT.read()))
    registerFont(font)
    return font


def _wrapped(text: str, size: float, width: float) -> list[str]:
    """Return the text broken into lines, at ordinary spaces only.

    We do not use ReportLab's function for this, because it also breaks a line at a no-break space.
    """
    first_word, *other_words = text.split(" ")
    lines = [first_word]
    for word in other_words:
        longer_line = f"{lines[-1]} {word}"
        if stringWidth(longer_line, REGULAR, size) <= width:
            lines[-1] = longer_line
        else:
            lines.append(word)
    return lines


class Pen:
    """Draws on a canvas whose origin is the sheet's top left corner and whose unit is a millimetre.

    In a PDF, y runs upward, so every method negates the y that it is given. `width` is the
    thickness of a drawn line, except in `paragraph`, where it is the room for the text.
    """

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas

    def outline(self, box: Box, width: float, colour: str = INK, radius: float = 0) -> None:
        self._set_line_style(width, colour)
        self.canvas.roundRect(box.x, -box.bottom, box.width, box.height, radius)

    def panel(self, box: Box, fill: str, radius: float = 0) -> None:
        """Fill a rectangle, with no outline."""
        self.canvas.setFillColor(HexColor(fill))
        self.canvas.roundRect(box.x, -box.bottom, box.width, box.height, radius, stroke=0, fill=1)

    def path(
        self, points: Sequence[Point], width: float, colour: str = INK, close: bool = False
    ) -> None:
        self._set_line_style(width, colour)
        self.canvas.drawPath(self._path_through(points, close))

    def shape(
        self, points: Sequence[Point], fill: str, width: float = 0, colour: str = INK
    ) -> None:
        """Fill a polygon. If `width` is given, also outline the polygon in `colour`."""
        self._set_line_style(width, colour)
        self.canvas.setFillColor(HexColor(fill))
        self.canvas.drawPath(self._path_through(points, close=True), stroke=int(width > 0), fill=1)

    def patch(self, patch: Patch, width: float) -> None:
        """Draw one of the coloured polygons that make up a picture of `art.py`."""
        self.shape(patch.points, patch.fill, width if patch.outlined else 0)

    def picture(self, project: Project, x: float, y: float, side: float) -> None:
        """Draw a project's picture in colour, with its top left corner at `x`, `y`."""
        for patch in art.PICTURES[project]:
            self.patch(patch.placed(x, y, side), width=side * art.OUTLINE)

    def symbol(self, project: Project, x: float, y: float, side: float) -> None:
        """Draw the simple shape that a player draws for a project, as if with a ballpoint."""
        outline = [(x + across * side, y + down * side) for across, down in OUTLINES[project]]
        self.path(outline, width=side * 0.07, colour=BALLPOINT, close=True)

    def blocks(self, boxes: Sequence[Box]) -> None:
        """Fill boxes with black as one shape, so that no hairline shows between them."""
        self.canvas.setFillGray(0)
        path = self.canvas.beginPath()
        for box in boxes:
            path.rect(box.x, -box.bottom, box.width, box.height)
        self.canvas.drawPath(path, stroke=0, fill=1)

    def die(self, face: int, x: float, y: float, side: float) -> None:
        """Draw a die whose top left corner is at `x`, `y`."""
        box = Box(x, y, side, side)
        self.panel(box, WHITE, radius=side * 0.2)
        self.outline(box, width=side * 0.045, radius=side * 0.2)
        self.canvas.setFillColor(HexColor(INK))
        pip_radius = side * 0.09
        for across, down in PIPS[face]:
            self.canvas.circle(x + across * side, -y - down * side, pip_radius, stroke=0, fill=1)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = SMALLEST_TEXT_MM,
        font: str = REGULAR,
        colour: str = INK,
        anchor: float = LEFT,
    ) -> None:
        """Write one line of text, whose baseline is at `y`."""
        self.canvas.setFont(font, size)
        self.canvas.setFillColor(HexColor(colour))
        self.canvas.drawString(x - anchor * stringWidth(text, font, size), -y, text)

    def name(self, x: float, y: float, name: str, size: float, room: float) -> None:
        """Write one line of a player's name, centred on `x`, with its baseline at `y`.

        If the line is wider than `room`, its letters are made narrower.
        """
        font = name_font()
        squeeze = room / max(room, font.stringWidth(name, size))
        self.canvas.saveState()
        self.canvas.translate(x, -y)
        self.canvas.scale(squeeze, 1)
        self._set_line_style(size * _NAME_OUTLINE_SHARE, INK)
        self.canvas.setFont(font.fontName, size)
        self.canvas.setFillColor(HexColor(INK))
        self.canvas.drawCentredString(0, 0, name, mode=_FILL_AND_OUTLINE)
        self.canvas.restoreState()

    def paragraph(
        self,
        x: float,
        y: float,
        text: str,
        width: float,
        size: float = SMALLEST_TEXT_MM,
        anchor: float = LEFT,
    ) -> float:
        """Write text in lines of at most `width`, with its top at `y`. Returns its height."""
        lines = _wrapped(unbroken(text), size, width)
        for index, line in enumerate(lines):
            baseline = y + size + index * size * LINE_SPACING
            self.text(x, baseline, line, size, anchor=anchor)
        return len(lines) * size * LINE_SPACING

    def _path_through(self, points: Sequence[Point], close: bool) -> PDFPathObject:
        path = self.canvas.beginPath()
        start_x, start_y = points[0]
        path.moveTo(start_x, -start_y)
        for x, y in points[1:]:
            path.lineTo(x, -y)
        if close:
            path.close()
        return path

    def _set_line_style(self, width: float, colour: str) -> None:
        self.canvas.setLineWidth(width)
        self.canvas.setLineJoin(_ROUND)
        self.canvas.setLineCap(_ROUND)
        self.canvas.setStrokeColor(HexColor(colour))
