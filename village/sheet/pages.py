"""Placing sheets on a page, and writing the layout file.

The layout file is JSON that tells other programs where each box of a sheet is on the page.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from enum import StrEnum

from village.game.board import CELL_NAMES
from village.sheet.layout import CELL_BOXES, DRAWING_BOXES, SHEET, TURN_BOXES, Box
from village.sheet.printed_layouts import CURRENT_LAYOUT

# The version of the layout file's format.
LAYOUT_FORMAT = 1
# Home printers leave up to 6.4 mm of each edge blank.
MARGIN_MM = 7.0


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


# The short side and the long side of each paper.
PAPER_MM = {Paper.A4: (210.0, 297.0), Paper.LETTER: (215.9, 279.4)}


@dataclass(frozen=True)
class SheetPosition:
    """Where the top left corner of a sheet is on the page, and how large the sheet is printed."""

    x_mm: float
    y_mm: float
    # The number of millimetres on the page for each sheet millimetre.
    scale: float

    def on_page(self, box: Box) -> Box:
        """Return where a box of the sheet is on the page."""
        return Box(
            x=self.x_mm + box.x * self.scale,
            y=self.y_mm + box.y * self.scale,
            width=box.width * self.scale,
            height=box.height * self.scale,
        )


@dataclass(frozen=True)
class Page:
    width_mm: float
    height_mm: float
    sheets: tuple[SheetPosition, ...]


def plan_page(paper: Paper, per_page: int) -> Page:
    """Return a page with one sheet or two.

    One sheet is enlarged to fill an upright page. Two sheets lie side by side, at their true size,
    on a page that is turned on its side.
    """
    short_mm, long_mm = PAPER_MM[paper]
    if per_page == 1:
        # The sheet stands one and a half margins from the top and from the bottom.
        scale = (long_mm - 3 * MARGIN_MM) / SHEET.height
        left_mm = (short_mm - SHEET.width * scale) / 2
        sheet = SheetPosition(left_mm, 1.5 * MARGIN_MM, scale)
        return Page(width_mm=short_mm, height_mm=long_mm, sheets=(sheet,))

    # Each sheet is centred in its half of the page, unless that would put it in the margin.
    side_mm = max(MARGIN_MM, (long_mm / 2 - SHEET.width) / 2)
    top_mm = (short_mm - SHEET.height) / 2
    left_sheet = SheetPosition(side_mm, top_mm, scale=1)
    right_sheet = SheetPosition(long_mm - side_mm - SHEET.width, top_mm, scale=1)
    return Page(width_mm=long_mm, height_mm=short_mm, sheets=(left_sheet, right_sheet))


def layout_json(page: Page) -> str:
    """Return the layout file, which gives the boxes of every field in millimetres on the page."""
    sheets = []
    for sheet in page.sheets:
        fields = {}
        for name, boxes in _published_fields().items():
            fields[name] = [_rounded_inwards(sheet.on_page(box)) for box in boxes]
        sheets.append({"fields": fields})
    layout = {"format": LAYOUT_FORMAT, "page_mm": [page.width_mm, page.height_mm], "sheets": sheets}
    return json.dumps(layout) + "\n"


def _published_fields() -> dict[str, tuple[Box, ...]]:
    """Return the boxes of the sheet that we print, by their names in the layout file."""
    fields: dict[str, tuple[Box, ...]] = {"name": (CURRENT_LAYOUT.name_box,)}
    for cell, name in enumerate(CELL_NAMES):
        fields[f"symbol.{name}"] = (DRAWING_BOXES[cell],)
        fields[f"turn.{name}"] = (TURN_BOXES[cell],)
    fields |= CURRENT_LAYOUT.fields
    for cell, name in enumerate(CELL_NAMES):
        fields[f"cell.{name}"] = (CELL_BOXES[cell],)
    return fields


def _rounded_inwards(box: Box) -> list[float]:
    """Shrink a box a little before rounding it, so that boxes that touch never overlap."""
    return [round(length, 2) for length in box.inset(0.01)]
