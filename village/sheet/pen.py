"""Drawing on a PDF in sheet millimetres, y downward."""

from __future__ import annotations

from collections.abc import Sequence

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph

from village.sheet.layout import Box

INK = "#1d3540"


class Pen:
    """Expects the canvas's origin at the sheet's top left, and one unit to the millimetre."""

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas

    def outline(self, box: Box, width: float, colour: str = INK, radius: float = 0) -> None:
        self._stroke(width, colour)
        self.canvas.roundRect(box.x, -box.y - box.height, box.width, box.height, radius)

    def path(self, points: Sequence[tuple[float, float]], width: float, colour: str = INK, close: bool = False) -> None:
        self._stroke(width, colour)
        path = self.canvas.beginPath()
        path.moveTo(points[0][0], -points[0][1])
        for x, y in points[1:]:
            path.lineTo(x, -y)
        if close:
            path.close()
        self.canvas.drawPath(path)

    def blocks(self, boxes: Sequence[Box]) -> None:
        """Black boxes as one shape, so that no hairline shows between them."""
        self.canvas.setFillGray(0)
        path = self.canvas.beginPath()
        for box in boxes:
            path.rect(box.x, -box.y - box.height, box.width, box.height)
        self.canvas.drawPath(path, stroke=0, fill=1)

    def dot(self, x: float, y: float, radius: float) -> None:
        self.canvas.setFillColor(HexColor(INK))
        self.canvas.circle(x, -y, radius, stroke=0, fill=1)

    def text(
        self, x: float, y: float, text: str, size: float, font: str = "Helvetica", colour: str = INK, anchor: float = 0
    ) -> None:
        """`y` is the baseline. `anchor` is 0 for the text's left end at `x`, 0.5 for its middle, 1 for its right."""
        self.canvas.setFont(font, size)
        self.canvas.setFillColor(HexColor(colour))
        self.canvas.drawString(x - anchor * self.canvas.stringWidth(text, font, size), -y, text)

    def paragraph(self, x: float, y: float, width: float, markup: str, size: float) -> None:
        style = ParagraphStyle("sheet", fontSize=size, leading=size * 1.15, textColor=HexColor(INK))
        paragraph = Paragraph(markup, style)
        _, height = paragraph.wrap(width, 1000)
        paragraph.drawOn(self.canvas, x, -y - height)

    def _stroke(self, width: float, colour: str) -> None:
        self.canvas.setLineWidth(width)
        self.canvas.setLineJoin(1)
        self.canvas.setLineCap(1)
        self.canvas.setStrokeColor(HexColor(colour))
