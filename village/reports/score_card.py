"""A picture with which a person can check our reading of each sheet.

The card is a grid with one panel for each sheet. From the top, a full panel has the name and total,
the village, a tile for each turn's points, and remarks. To their right is the photo, on which
`photo_overlay.py` tags each mark with what we read. The sheets of a class get short panels, with
only the name, the total, the slips in a few words, and the tagged photo or else the village.
Positions and font sizes are in pixels.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.formats.input_entries import CARD_MARK
from village.formats.json_record_writer import turn_letters
from village.game.board import CELLS, COLUMNS, POINTS, ROW_SUMS, ROWS
from village.game.marks import Game
from village.game.rules import TURNS
from village.reports import coach_phrases, photo_crops, phrases
from village.reports.easel import Canvas, encoded, width_of
from village.reports.photo_overlay import ALERT_COLOUR, INK_COLOUR, SOFT_COLOUR, draw_tagged_photo
from village.reports.picture_names import (
    handwritten_name,
    headline_face,
    paste_handwriting,
    picture_name,
)
from village.scoring.breakdown import Breakdown
from village.sheet import art
from village.sheet.layout import Box
from village.sheet.typefaces import Face
from village.table import basis_notes
from village.table.result import Result
from village.words import Lang, Text, day_in_words

# The card's background is the off-white of paper.
PAPER_COLOUR = "#fbf8f1"
# The text and the village keep this far from the left edge, and the photo this far from the top.
MARGIN_PX = 30
# This is the side of one cell of the village.
CELL_PX = 80
# The left half of a panel is as wide as the village's six cells and a margin on each side.
LEFT_HALF_WIDTH_PX = COLUMNS * CELL_PX + 2 * MARGIN_PX
# The right half of a panel has room for a flattened photo of our sheet, and a small margin.
RIGHT_HALF_WIDTH_PX = 700
# A panel is drawn on a canvas this tall, and then cut off below whatever was drawn.
CANVAS_HEIGHT_PX = 1600
# The columns' numbers take this much room above the village.
HEADER_PX = 24
# The village starts here, which leaves room above it for the name, the status and the total.
VILLAGE_TOP_PX = 120 + HEADER_PX
# The tiles start a little below the village's five rows.
TILES_TOP_PX = VILLAGE_TOP_PX + 420
# The nine turns and the squares make two rows of this many tiles.
TILES_PER_ROW = 5
# The remarks start a little below the second row of tiles.
REMARKS_TOP_PX = TILES_TOP_PX + 172
# The footer holds one line of small text.
FOOTER_HEIGHT_PX = 44
# The sheet's name is in the largest text on the card, apart from the total.
TITLE_SIZE_PX = 26
# A label in small text is cut to this length, which fits the left half of a panel.
MAX_LABEL_CHARS = 56
# Remarks are in small text, because a sheet may have many.
REMARK_SIZE_PX = 15
# A word longer than this, such as a file name, may be broken at the end of a line.
MAX_UNBROKEN_CHARS = 16
# With more sheets than this, each sheet gets a short panel.
MAX_FULL_PANELS = 6
# A short panel has a line for the slips above its picture, so the picture starts here.
SHORT_PICTURE_TOP_PX = 140
# A phone opens a picture of this size. A card that would be larger has its panels made smaller.
MAX_CARD_PIXELS = 32 * 10**6
# This is five games of a large class, at half size. The footer counts any sheets left out.
MAX_SHEETS = 150
# A line of this width and colour parts the panels.
RULE_PX = 2
RULE_RGB = (201, 210, 211)
# More remarks than this would not fit under a sheet's turns.
MAX_REMARKS = 12


class _Tile(NamedTuple):
    """The points of one turn, or of the town squares."""

    caption: Text
    points: str
    # This word says whether the turn's written score is proved or taken on trust.
    check: Text | None = None


def score_card(results: list[Result], lang: Lang, suffix: str, date: str | None = None) -> bytes:
    """Return the card, with the best sheet first, in the image format that `suffix` names."""
    scored = [result for result in phrases.by_rank(results) if result.game]
    sheet_numbers = {id(result): number for number, result in enumerate(results, 1)}
    shown = scored[:MAX_SHEETS]
    draw_panel = _full_panel if len(shown) <= MAX_FULL_PANELS else _short_panel
    panels: list[Array] = []
    shrinking = 1
    for result in shown:
        panel = draw_panel(result, sheet_numbers[id(result)], lang, shows_rank=len(scored) > 1)
        if not panels:
            # We judge by the first panel, so that the panels are never all held at full size.
            shrinking = ceil(sqrt(len(shown) * panel.shape[0] * panel.shape[1] / MAX_CARD_PIXELS))
        panels.append(_shrunk(panel, shrinking))
    footer = _footer(date, len(scored) - len(shown), lang)
    return encoded(_stacked([*_rows_of(panels), footer]), suffix, CARD_MARK)


def _shrunk(panel: Array, factor: int) -> Array:
    """Return the panel with each block of `factor` × `factor` pixels averaged into one pixel."""
    if factor == 1:
        return panel
    height, width = panel.shape[0] // factor, panel.shape[1] // factor
    blocks = panel[: height * factor, : width * factor].reshape(height, factor, width, factor, 3)
    return np.asarray(blocks.mean(axis=(1, 3)).round().astype(np.uint8))


def _rows_of(panels: list[Array]) -> Iterator[Array]:
    """Yield the rows of a grid of the panels, with as many columns as make it about square."""
    if len(panels) <= 1:
        yield from panels
        return
    width = max(panel.shape[1] for panel in panels)
    mean_height = sum(len(panel) for panel in panels) / len(panels)
    columns = min(len(panels), max(1, round(sqrt(len(panels) * mean_height / width))))
    for start in range(0, len(panels), columns):
        in_row = panels[start : start + columns]
        height = max(map(len, in_row))
        cells = [_padded(panel, width + RULE_PX, height + RULE_PX) for panel in in_row]
        for cell in cells:
            cell[height:] = RULE_RGB
            cell[:, width:] = RULE_RGB
        yield np.hstack(cells)


def _stacked(rows: list[Array]) -> Array:
    card_width = max(row.shape[1] for row in rows)
    return np.vstack([_padded(row, card_width, len(row)) for row in rows])


def _padded(pixels: Array, width: int, height: int) -> Array:
    """Return a copy of the pixels, with paper added to their right and below them."""
    padded = np.empty((height, width, 3), np.uint8)
    padded[:] = tuple(bytes.fromhex(PAPER_COLOUR.removeprefix("#")))
    padded[: pixels.shape[0], : pixels.shape[1]] = pixels
    return padded


def _footer(date: str | None, sheets_left_out: int, lang: Lang) -> Array:
    parts = ["Rolling Village"]
    if date:
        parts.append(day_in_words(date, lang))
    if sheets_left_out:
        parts.append(Text("report.more_sheets", count=sheets_left_out).say(lang))
    canvas = Canvas(LEFT_HALF_WIDTH_PX, FOOTER_HEIGHT_PX, PAPER_COLOUR)
    canvas.text(MARGIN_PX, 18, "  ".join(parts), 15, SOFT_COLOUR)
    return canvas.rgb(FOOTER_HEIGHT_PX)


def _full_panel(result: Result, sheet_number: int, lang: Lang, shows_rank: bool) -> Array:
    """Return the RGB pixels of one sheet's panel. A sheet without a photo has no right half."""
    assert result.game and result.breakdown
    photo = photo_crops.snippet(result, photo_crops.whole_box(result))
    width = LEFT_HALF_WIDTH_PX
    if photo is not None:
        width += RIGHT_HALF_WIDTH_PX
    canvas = Canvas(width, CANVAS_HEIGHT_PX, PAPER_COLOUR)

    _draw_title(canvas, result, sheet_number, lang, shows_rank)
    _draw_status_and_total(canvas, result, lang)
    _draw_village(canvas, result.game, result.breakdown, VILLAGE_TOP_PX)
    for index, tile in enumerate(_tiles(result)):
        _draw_tile(canvas, tile, index, lang)
    height = _draw_remarks(canvas, _remarks(result), lang)
    if photo is not None:
        draw_tagged_photo(canvas, result, photo, left=LEFT_HALF_WIDTH_PX, top=MARGIN_PX)
        height = max(height, len(photo) + 2 * MARGIN_PX)
    return canvas.rgb(height)


def _short_panel(result: Result, sheet_number: int, lang: Lang, shows_rank: bool) -> Array:
    assert result.game and result.breakdown
    photo = photo_crops.snippet(result, photo_crops.whole_box(result))
    if photo is None:
        width = LEFT_HALF_WIDTH_PX
        height = SHORT_PICTURE_TOP_PX + HEADER_PX + ROWS * CELL_PX + MARGIN_PX
    else:
        width = max(LEFT_HALF_WIDTH_PX, photo.shape[1] + 2 * MARGIN_PX)
        height = SHORT_PICTURE_TOP_PX + len(photo) + MARGIN_PX
    canvas = Canvas(width, height, PAPER_COLOUR)

    _draw_title(canvas, result, sheet_number, lang, shows_rank)
    _draw_status_and_total(canvas, result, lang)
    slips = ", ".join(text.say(lang) for text in phrases.slips_in_short(result))
    canvas.text(MARGIN_PX, 116, slips, 18, ALERT_COLOUR)
    if photo is None:
        _draw_village(canvas, result.game, result.breakdown, SHORT_PICTURE_TOP_PX + HEADER_PX)
    else:
        draw_tagged_photo(canvas, result, photo, left=MARGIN_PX, top=SHORT_PICTURE_TOP_PX)
    return canvas.rgb(height)


def _draw_title(
    canvas: Canvas, result: Result, sheet_number: int, lang: Lang, shows_rank: bool
) -> None:
    """Draw the sheet's rank and name, cut short if they would run into the total.

    If the font cannot draw the name, the title is the sheet's number. Such a sheet, like a sheet
    with no player, shows the picture of its name's box, provided that something is written there.
    """
    middle = 52
    total_width = 38 * len(phrases.figure_of(result))
    room = 470 - total_width
    name = picture_name(result, sheet_number, lang)
    rank = f"{result.rank}. " if shows_rank and result.rank else ""
    title = rank + name.text

    handwriting = handwritten_name(result, name)
    if handwriting is not None:
        rank_width = width_of(rank, TITLE_SIZE_PX, Face.BOLD)
        room_px = Box(MARGIN_PX + rank_width, middle - 22, room - rank_width, 44)
        paste_handwriting(canvas, handwriting, room_px)
        # The label is still needed for `--set`, so it moves to a small line above the picture.
        canvas.text(MARGIN_PX, 17, name.text[:MAX_LABEL_CHARS], 14, SOFT_COLOUR)
        title = rank
    while width_of(title, TITLE_SIZE_PX, Face.BOLD) > room:
        title = title[:-2] + "…"
    canvas.text(MARGIN_PX, middle, title, TITLE_SIZE_PX, INK_COLOUR, Face.BOLD)


def _draw_status_and_total(canvas: Canvas, result: Result, lang: Lang) -> None:
    status = phrases.status_text(result).say(lang)
    if result.label != result.address:
        status += " · " + Text("report.game_number", game=result.game_number).say(lang)
    canvas.text(MARGIN_PX, 88, status, 18, SOFT_COLOUR)
    right = LEFT_HALF_WIDTH_PX - MARGIN_PX
    figure = phrases.figure_of(result)
    canvas.text(right, 66, figure, 58, INK_COLOUR, headline_face(figure), "right")


def _draw_village(canvas: Canvas, game: Game, breakdown: Breakdown, top: int) -> None:
    """Draw the village. A cell has its points at the top right, and its turn below them."""
    for patch in art.scenery(game.village):
        canvas.patch(patch.placed(MARGIN_PX, top, CELL_PX), thick=2)
    _draw_row_sums(canvas, top)
    _draw_cell_names(canvas, top)
    turns = turn_letters(game, breakdown)
    for cell in CELLS:
        row, column = divmod(cell, COLUMNS)
        right = MARGIN_PX + (column + 1) * CELL_PX
        cell_top = top + row * CELL_PX
        points = str(POINTS[cell] or "")
        canvas.text(right - 13, cell_top + 15, points, 17, INK_COLOUR, Face.DISPLAY, "center")
        turn = turns[cell].strip("?.")
        canvas.text(right - 11, cell_top + CELL_PX - 13, turn, 13, INK_COLOUR, align="center")


def _draw_cell_names(canvas: Canvas, top: int) -> None:
    """Draw the rows' letters and the columns' numbers, by which a remark names a cell as B4."""
    for row in ROW_SUMS:
        x = LEFT_HALF_WIDTH_PX - MARGIN_PX / 2
        canvas.text(x, top + (row + 0.5) * CELL_PX, row.name, 17, SOFT_COLOUR, Face.BOLD, "center")
    for column in range(COLUMNS):
        x = MARGIN_PX + (column + 0.5) * CELL_PX
        canvas.text(x, top - 15, str(column + 1), 17, SOFT_COLOUR, Face.BOLD, "center")


def _draw_row_sums(canvas: Canvas, top: int) -> None:
    """Draw the dice sums that make each row active, one below another in the left margin."""
    line_height = 18
    for row, dice_sums in ROW_SUMS.items():
        middle = top + (row + 0.5) * CELL_PX
        y = middle - line_height * (len(dice_sums) - 1) / 2
        for dice_sum in dice_sums:
            canvas.text(13, y, str(dice_sum), 15, INK_COLOUR, Face.DISPLAY, "center")
            y += line_height


def _tiles(result: Result) -> Iterator[_Tile]:
    assert result.breakdown
    ranges = {turn.number: turn.points_range for turn in result.breakdown.turns}
    for turn in TURNS[1:]:
        yield _Tile(
            caption=Text("game.turn", turn=turn),
            points=basis_notes.span(ranges.get(turn)),
            check=phrases.check_of(result, turn),
        )
    yield _Tile(Text("report.squares"), str(result.breakdown.square_points))


def _draw_tile(canvas: Canvas, tile: _Tile, index: int, lang: Lang) -> None:
    row, column = divmod(index, TILES_PER_ROW)
    left = MARGIN_PX + column * 96
    top = TILES_TOP_PX + row * 76
    centre = left + 48
    canvas.box(left + 2, top, 92, 70, "white", "#c9d2d3")
    canvas.text(centre, top + 13, tile.caption.say(lang), 14, SOFT_COLOUR, align="center")
    # A range such as "8–12" needs smaller figures than a single score.
    size = 24 if len(tile.points) < 4 else 20
    canvas.text(centre, top + 37, tile.points, size, INK_COLOUR, Face.BOLD, "center")
    if tile.check:
        canvas.text(centre, top + 59, tile.check.say(lang), 13, SOFT_COLOUR, align="center")


def _remarks(result: Result) -> list[Text]:
    assert result.breakdown
    remarks = []
    if estimate := phrases.estimate_text(result):
        remarks.append(estimate)
    remarks += basis_notes.basis_texts(result)
    remarks += result.notes
    if result.view and result.view.places:
        remarks.append(Text("report.lists_on_card"))
    remarks += phrases.question_texts(result)
    remarks += [slip.text for slip in result.breakdown.slips]
    if result.coaching:
        remarks += coach_phrases.headline(result.coaching)
    # Of hindsight, the card shows only the headline and its caveat.
    remarks += phrases.hindsight_texts(result)[:2]
    return remarks[:MAX_REMARKS]


def _draw_remarks(canvas: Canvas, remarks: list[Text], lang: Lang) -> int:
    """Draw each remark as a paragraph, and return how far down the panel the remarks reach."""
    line_height = 21
    paragraph_gap = 8
    y = REMARKS_TOP_PX
    for remark in remarks:
        for line in _wrapped(remark.say(lang)):
            canvas.text(MARGIN_PX, y, line, REMARK_SIZE_PX, INK_COLOUR)
            y += line_height
        y += paragraph_gap
    return y


def _wrapped(remark: str) -> list[str]:
    """Return the remark as lines that fit the left half of a panel."""
    room = LEFT_HALF_WIDTH_PX - 2 * MARGIN_PX
    lines = [""]
    for piece in _unbreakable_pieces(remark):
        if width_of(lines[-1] + piece.rstrip(), REMARK_SIZE_PX) > room:
            lines.append("")
        lines[-1] += piece
    return lines


def _unbreakable_pieces(text: str) -> Iterator[str]:
    """Yield each word with a space after it. A very long word comes in several pieces."""
    for word in text.split():
        rest = word
        while len(rest) > MAX_UNBROKEN_CHARS:
            yield rest[:MAX_UNBROKEN_CHARS]
            rest = rest[MAX_UNBROKEN_CHARS:]
        yield rest + " "
