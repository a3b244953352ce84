"""Drawing on a PDF in sheet millimetres, y downward."""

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

INK, SOFT, GOLD, GREEN = "#1d3540", "#66808a", "#a8641a", "#1f8049"
BOLD, DISPLAY = "Helvetica-Bold", "Display"
registerFont(TTFont(DISPLAY, io.BytesIO(Typeface.DISPLAY.read())))


class Pen:
    """Expects the canvas's origin at the sheet's top left, and one unit to the millimetre."""

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas

    def outline(self, box: Box, width: float, colour: str = INK, radius: float = 0) -> None:
        self._stroke(width, colour)
        self.canvas.roundRect(box.x, -box.y - box.height, box.width, box.height, radius)

    def path(
        self,
        points: Sequence[tuple[float, float]],
        width: float,
        colour: str = INK,
        close: bool = False,
    ) -> None:
        self._stroke(width, colour)
        self.canvas.drawPath(self._through(points, close))

    def patch(self, patch: Patch, width: float) -> None:
        self._stroke(width, INK)
        self.canvas.setFillColor(HexColor(patch.fill))
        self.canvas.drawPath(
            self._through(patch.points, close=True), stroke=int(patch.outlined), fill=1
        )

    def _through(self, points: Sequence[tuple[float, float]], close: bool) -> PDFPathObject:
        path = self.canvas.beginPath()
        path.moveTo(points[0][0], -points[0][1])
        for x, y in points[1:]:
            path.lineTo(x, -y)
        if close:
            path.close()
        return path

    def blocks(self, boxes: Sequence[Box]) -> None:
        """Black boxes as one shape, so that no hairline shows between them."""
        self.canvas.setFillGray(0)
        path = self.canvas.beginPath()
        for box in boxes:
            path.rect(box.x, -box.y - box.height, box.width, box.height)
        self.canvas.drawPath(path, stroke=0, fill=1)

    def die(self, face: int, x: float, y: float, side: float) -> None:
        self.outline(Box(x, y, side, side), side * 0.045, radius=side * 0.2)
        self.canvas.setFillColor(HexColor(INK))
        for u, v in PIPS[face]:
            self.canvas.circle(x + u * side, -y - v * side, side * 0.085, stroke=0, fill=1)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        font: str = "Helvetica",
        colour: str = INK,
        anchor: float = 0,
    ) -> None:
        """`y` is the baseline. `anchor` is 0 for the text's left end at `x`, 0.5 for its middle, 1 for its right."""
        self.canvas.setFont(font, size)
        self.canvas.setFillColor(HexColor(colour))
        self.canvas.drawString(x - anchor * self.canvas.stringWidth(text, font, size), -y, text)

    def paragraph(self, x: float, y: float, width: float, markup: str, size: float) -> float:
        """Returns its height."""
        style = ParagraphStyle("sheet", fontSize=size, leading=size * 1.15, textColor=HexColor(INK))
        paragraph = Paragraph(unbroken(markup), style)
        _, height = paragraph.wrap(width, 1000)
        paragraph.drawOn(self.canvas, x, -y - height)
        return height

    def _stroke(self, width: float, colour: str) -> None:
        self.canvas.setLineWidth(width)
        self.canvas.setLineJoin(1)
        self.canvas.setLineCap(1)
        self.canvas.setStrokeColor(HexColor(colour))
