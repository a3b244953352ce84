"""Drawing on a PDF in sheet millimetres, with y running downward as it does in `layout.py`."""

from __future__ import annotations

import io
from collections.abc import Sequence

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.pdfgen.pathobject import PDFPathObject
from reportlab.platypus import Paragraph

from village.sheet.art import Patch
from village.sheet.layout import Box
from village.sheet.symbols import PIPS
from village.sheet.typefaces import Typeface
from village.words import unbroken

# The dark blue of lines and text.
INK = "#1d3540"
# The grey of guides and small print, which should be fainter than a player's writing.
SOFT = "#66808a"
# The colour of points and bonuses.
GOLD = "#a8641a"
# The colour of titles and headings.
GREEN = "#1f8049"

# The font of sentences. Every PDF reader has it, so it is not embedded.
REGULAR = "Helvetica"
# The font of most numbers.
BOLD = "Helvetica-Bold"
# The name under which ReportLab knows our own typeface for headings.
DISPLAY = "Display"

# An anchor is the share of a text's width that lies to the left of the text's `x`. With RIGHT, for
# example, the text ends at `x`.
LEFT = 0.0
CENTRE = 0.5
RIGHT = 1.0

# ReportLab's code for round ends and round corners on a line.
_ROUND = 1
# ReportLab asks how much height a paragraph may take. No paragraph of ours comes near this.
_UNLIMITED_HEIGHT_MM = 1000

registerFont(TTFont(DISPLAY, io.BytesIO(Typeface.DISPLAY.read())))


class Pen:
    """Draws on a canvas whose origin is the sheet's top left corner and whose unit is a millimetre.

    In a PDF, y runs upward, so every method negates the y that it is given. Except in `paragraph`,
    `width` is the thickness of a line.
    """

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas

    def outline(self, box: Box, width: float, colour: str = INK, radius: float = 0) -> None:
        self._set_line_style(width, colour)
        self.canvas.roundRect(box.x, -box.y - box.height, box.width, box.height, radius)

    def path(
        self,
        points: Sequence[tuple[float, float]],
        width: float,
        colour: str = INK,
        close: bool = False,
    ) -> None:
        self._set_line_style(width, colour)
        self.canvas.drawPath(self._path_through(points, close))

    def patch(self, patch: Patch, width: float) -> None:
        self._set_line_style(width, INK)
        self.canvas.setFillColor(HexColor(patch.fill))
        polygon = self._path_through(patch.points, close=True)
        self.canvas.drawPath(polygon, stroke=int(patch.outlined), fill=1)

    def _path_through(self, points: Sequence[tuple[float, float]], close: bool) -> PDFPathObject:
        path = self.canvas.beginPath()
        start_x, start_y = points[0]
        path.moveTo(start_x, -start_y)
        for x, y in points[1:]:
            path.lineTo(x, -y)
        if close:
            path.close()
        return path

    def blocks(self, boxes: Sequence[Box]) -> None:
        """Fill boxes with black as one shape, so that no hairline shows between them."""
        self.canvas.setFillGray(0)
        path = self.canvas.beginPath()
        for box in boxes:
            path.rect(box.x, -box.y - box.height, box.width, box.height)
        self.canvas.drawPath(path, stroke=0, fill=1)

    def die(self, face: int, x: float, y: float, side: float) -> None:
        """Draw a die whose top left corner is at `x`, `y`."""
        self.outline(Box(x, y, side, side), width=side * 0.045, radius=side * 0.2)
        self.canvas.setFillColor(HexColor(INK))
        pip_radius = side * 0.085
        for across, down in PIPS[face]:
            self.canvas.circle(x + across * side, -y - down * side, pip_radius, stroke=0, fill=1)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        font: str = REGULAR,
        colour: str = INK,
        anchor: float = LEFT,
    ) -> None:
        """Write one line of text, whose baseline is at `y`."""
        self.canvas.setFont(font, size)
        self.canvas.setFillColor(HexColor(colour))
        text_width = self.canvas.stringWidth(text, font, size)
        self.canvas.drawString(x - anchor * text_width, -y, text)

    def paragraph(self, x: float, y: float, markup: str, width: float, size: float) -> float:
        """Write text in lines of at most `width`, from the top left corner `x`, `y`.

        `markup` may hold ReportLab's tags, such as <b>. Returns the height of the paragraph.
        """
        style = ParagraphStyle("sheet", fontSize=size, leading=size * 1.15, textColor=HexColor(INK))
        paragraph = Paragraph(unbroken(markup), style)
        _, height = paragraph.wrap(width, _UNLIMITED_HEIGHT_MM)
        paragraph.drawOn(self.canvas, x, -y - height)
        return height

    def _set_line_style(self, width: float, colour: str) -> None:
        self.canvas.setLineWidth(width)
        self.canvas.setLineJoin(_ROUND)
        self.canvas.setLineCap(_ROUND)
        self.canvas.setStrokeColor(HexColor(colour))
