"""How sheets sit on a page, and the layout file that tells other programs."""

from __future__ import annotations

import json
from dataclasses import dataclass
from enum import StrEnum

from village.sheet.layout import FIELDS, SHEET, Box

LAYOUT_FORMAT = 1
# Home printers leave up to 6.4 mm of each edge blank.
MARGIN_MM = 7.0


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


PAPER_MM = {Paper.A4: (210.0, 297.0), Paper.LETTER: (215.9, 279.4)}


@dataclass(frozen=True)
class SheetPosition:
    """A sheet's top left on the page, and page millimetres per sheet millimetre."""

    x_mm: float
    y_mm: float
    scale: float

    def on_page(self, box: Box) -> Box:
        x, y, width, height = (length * self.scale for length in box)
        return Box(self.x_mm + x, self.y_mm + y, width, height)


@dataclass(frozen=True)
class Page:
    width_mm: float
    height_mm: float
    sheets: tuple[SheetPosition, ...]


def plan_page(paper: Paper, per_page: int) -> Page:
    """One sheet fills an upright page; two lie side by side on a page turned on its side."""
    short, long = PAPER_MM[paper]
    if per_page == 1:
        scale = (long - 3 * MARGIN_MM) / SHEET.height
        return Page(
            short, long, (SheetPosition((short - SHEET.width * scale) / 2, 1.5 * MARGIN_MM, scale),)
        )
    x = max(MARGIN_MM, (long / 2 - SHEET.width) / 2)
    y = (short - SHEET.height) / 2
    return Page(long, short, (SheetPosition(x, y, 1), SheetPosition(long - x - SHEET.width, y, 1)))


def layout_json(page: Page) -> str:
    def listed(box: Box) -> list[float]:
        # Rounded inwards, so that boxes that touch never overlap.
        return [
            round(value, 2)
            for value in (box.x + 0.01, box.y + 0.01, box.width - 0.02, box.height - 0.02)
        ]

    sheets = [
        {
            "fields": {
                name: [listed(sheet.on_page(box)) for box in boxes]
                for name, boxes in FIELDS.items()
            }
        }
        for sheet in page.sheets
    ]
    return (
        json.dumps(
            {"format": LAYOUT_FORMAT, "page_mm": [page.width_mm, page.height_mm], "sheets": sheets}
        )
        + "\n"
    )
