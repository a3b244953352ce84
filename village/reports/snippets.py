"""The part of a flattened photo that shows one mark, or the player's name."""

from __future__ import annotations

import io

from PIL import Image

from village.reading.scan import Scan
from village.scanner.crops import FLAT_PX_PER_MM, FLAT_SIZE, to_flat
from village.scoring.game import Mark
from village.sheet.layout import CELL_BOXES, FIELDS, GRID, NUMBER_BOXES, SHEET, Box
from village.table.result import Result

NAME_BOX = FIELDS["name"][0]


def on_own_sheet(result: Result) -> bool:
    return isinstance(result.entry.content, Scan) and result.entry.content.own_sheet


def box_of(mark: Mark) -> Box:
    if mark.cell:
        return CELL_BOXES[mark.at]
    first, *_, last = NUMBER_BOXES[mark]
    return first._replace(width=last.x + last.width - first.x)


def whole_box(result: Result) -> Box:
    """All that was read: our sheet, or only the grid of another."""
    return SHEET if on_own_sheet(result) else GRID


def snippet(result: Result, box_mm: Box, margin_mm: float = 2) -> Image.Image | None:
    """`None` for a typed game, for boxes that the photographed sheet does not have, and if its picture is damaged."""
    if not (result.view and result.view.picture and (on_own_sheet(result) or box_mm in (GRID, *CELL_BOXES))):
        return None
    (left, top), _, (right, bottom), _ = to_flat(box_mm.corners).tolist()
    pad = margin_mm * FLAT_PX_PER_MM
    try:
        picture = Image.open(io.BytesIO(result.view.picture), formats=["JPEG"])
        return picture.crop((left - pad, top - pad, right + pad, bottom + pad)) if picture.size == FLAT_SIZE else None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def jpeg(image: Image.Image) -> bytes:
    out = io.BytesIO()
    image.save(out, "JPEG", quality=85)
    return out.getvalue()
