"""The part of a flattened photo that shows one mark, or the player's name."""

from __future__ import annotations

import io
from functools import lru_cache

import numpy as np
from PIL import Image

from village.reading.scan import Scan
from village.scanner.crops import FLAT_PX_PER_MM, FLAT_SIZE, to_flat
from village.scoring.game import Mark
from village.sheet.layout import CELL_BOXES, FIELDS, GRID, NUMBER_BOXES, SHEET, Box
from village.table.result import Result

NAME_BOX = FIELDS["name"][0]
# This far inside a box, its printed border is out of sight.
BORDER_MM = 1.2
# Ink is darker than this share of the paper's light, and one initial covers more than this share of the name's box.
INK_BELOW, LEAST_INK = 0.8, 0.004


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
    if not (result.view and (on_own_sheet(result) or box_mm in (GRID, *CELL_BOXES))):
        return None
    return _cut(result.view.picture, box_mm, margin_mm)


def _cut(flat: bytes | None, box_mm: Box, margin_mm: float) -> Image.Image | None:
    (left, top), _, (right, bottom), _ = to_flat(box_mm.corners).tolist()
    pad = margin_mm * FLAT_PX_PER_MM
    try:
        picture = Image.open(io.BytesIO(flat or b""), formats=["JPEG"])
        return picture.crop((left - pad, top - pad, right + pad, bottom + pad)) if picture.size == FLAT_SIZE else None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def shows_a_name(result: Result) -> bool:
    """Whether anything is written in the name's box."""
    return on_own_sheet(result) and bool(result.view and _is_inked(result.view.picture, NAME_BOX))


@lru_cache(maxsize=128)
def _is_inked(picture: bytes | None, box_mm: Box) -> bool:
    inside = _cut(picture, box_mm, -BORDER_MM)
    if not inside:
        return False
    darkest = np.asarray(inside.convert("RGB")).min(2)
    paper = np.percentile(darkest, 80, axis=0)
    return bool((darkest < INK_BELOW * paper).mean() > LEAST_INK)


def jpeg(image: Image.Image) -> bytes:
    out = io.BytesIO()
    image.save(out, "JPEG", quality=85)
    return out.getvalue()
