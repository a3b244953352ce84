"""A picture with which a person can check our reading of each sheet.

The card has one panel for each sheet. From the top, a panel has the name and total, the village,
a tile for each turn's points, and remarks. To their right is the photo, on which
`photo_overlay.py` tags each mark with what we read. Positions and font sizes are in pixels.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.formats.input_entries import CARD_MARK
from village.formats.json_record_writer import turn_letters
from village.game.board import CELLS, COLUMNS, POINTS, ROW_SUMS
from village.game.marks import Game
from village.game.rules import TURNS
from village.reports import coach_phrases, photo_crops, phrases
from village.reports.easel import Canvas, encoded, width_of
from village.reports.photo_overlay import INK_COLOUR, SOFT_COLOUR, draw_tagged_photo
from village.reports.picture_names import headline_face, picture_name
from village.scoring.breakdown import Breakdown
from village.sheet import art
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
# The village starts here, which leaves room above it for the name, the status and the total.
VILLAGE_TOP_PX = 120
# The tiles start a little below the village's five rows.
TILES_TOP_PX = 540
# The nine turns and the squares make two rows of this many tiles.
TILES_PER_ROW = 5
# The remarks start a little below the second row of tiles.
REMARKS_TOP_PX = 712
# The footer holds one line of small text.
FOOTER_HEIGHT_PX = 44
# The sheet's name is in the largest text on the card, apart from the total.
TITLE_SIZE_PX = 26
# Remarks are in small text, because a sheet may have many.
REMARK_SIZE_PX = 15
# A word longer than this, such as a file name, may be broken at the end of a line.
MAX_UNBROKEN_CHARS = 16
# More sheets would make a picture that is too tall to open. The footer counts the sheets left out.
MAX_SHEETS = 12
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
    panels = [
        _panel(result, sheet_numbers[id(result)], lang, shows_rank=len(scored) > 1)
        for result in scored[:MAX_SHEETS]
    ]
    footer = _footer(date, len(scored) - len(panels), lang)
    return encoded(_stacked([*panels, footer]), suffix, CARD_MARK)


def _stacked(panels: list[Array]) -> Array:
    """Return the panels one below another. A narrow panel is widened by repeating its edge."""
    card_width = max(panel.shape[1] for panel in panels)
    widened = []
    for panel in panels:
        missing_width = card_width - panel.shape[1]
        padding = ((0, 0), (0, missing_width), (0, 0))
        widened.append(np.pad(panel, padding, "edge"))
    return np.vstack(widened)


def _footer(date: str | None, sheets_left_out: int, lang: Lang) -> Array:
    parts = ["Rolling Village"]
    if date:
        parts.append(day_in_words(date, lang))
    if sheets_left_out:
        parts.append(Text("report.more_sheets", count=sheets_left_out).say(lang))
    canvas = Canvas(LEFT_HALF_WIDTH_PX, FOOTER_HEIGHT_PX, PAPER_COLOUR)
    canvas.text(MARGIN_PX, 18, "  ".join(parts), 15, SOFT_COLOUR)
    return canvas.rgb(FOOTER_HEIGHT_PX)


def _panel(result: Result, sheet_number: int, lang: Lang, shows_rank: bool) -> Array:
    """Return the RGB pixels of one sheet's panel. A sheet without a photo has no right half."""
    assert result.game and result.breakdown
    photo = photo_crops.snippet(result, photo_crops.whole_box(result))
    width = LEFT_HALF_WIDTH_PX
    if photo is not None:
        width += RIGHT_HALF_WIDTH_PX
    canvas = Canvas(width, CANVAS_HEIGHT_PX, PAPER_COLOUR)

    _draw_title(canvas, result, sheet_number, lang, shows_rank)
    _draw_status_and_total(canvas, result, lang)
    _draw_village(canvas, result.game, result.breakdown)
    for index, tile in enumerate(_tiles(result)):
        _draw_tile(canvas, tile, index, lang)
    height = _draw_remarks(canvas, _remarks(result), lang)
    if photo is not None:
        draw_tagged_photo(canvas, result, photo, left=LEFT_HALF_WIDTH_PX, top=MARGIN_PX)
        height = max(height, len(photo) + 2 * MARGIN_PX)
    return canvas.rgb(height)


def _draw_title(
    canvas: Canvas, result: Result, sheet_number: int, lang: Lang, shows_rank: bool
) -> None:
    """Draw the sheet's rank and name, cut short if they would run into the total.

    If the font cannot draw the name, the title is the sheet's number. The name then follows in
    the player's own handwriting, provided that the photo has a box for it.
    """
    middle = 52
    total_width = 38 * len(phrases.figure_of(result))
    room = 470 - total_width
    name = picture_name(result, sheet_number, lang)
    title = name.text
    if shows_rank and result.rank:
        title = f"{result.rank}. {title}"

    if name.is_fallback:
        left = MARGIN_PX + width_of(title, TITLE_SIZE_PX, Face.BOLD) + 12
        _draw_handwritten_name(canvas, result, left, MARGIN_PX + room, middle)
    while width_of(title, TITLE_SIZE_PX, Face.BOLD) > room:
        title = title[:-2] + "…"
    canvas.text(MARGIN_PX, middle, title, TITLE_SIZE_PX, INK_COLOUR, Face.BOLD)


def _draw_handwritten_name(
    canvas: Canvas, result: Result, left: float, right: float, middle: float
) -> None:
    handwriting = photo_crops.name_picture(result)
    if handwriting is None:
        return
    height, width = handwriting.shape[:2]
    max_height = 44
    scale = min((right - left) / width, max_height / height)
    canvas.paste(handwriting, left, middle - scale * height / 2, scale)


def _draw_status_and_total(canvas: Canvas, result: Result, lang: Lang) -> None:
    status = phrases.status_text(result).say(lang)
    canvas.text(MARGIN_PX, 88, status, 18, SOFT_COLOUR)
    right = LEFT_HALF_WIDTH_PX - MARGIN_PX
    figure = phrases.figure_of(result)
    canvas.text(right, 66, figure, 58, INK_COLOUR, headline_face(figure), "right")


def _draw_village(canvas: Canvas, game: Game, breakdown: Breakdown) -> None:
    """Draw the village. A cell has its points at the top right, and its turn below them."""
    for patch in art.scenery(game.village):
        canvas.patch(patch.placed(MARGIN_PX, VILLAGE_TOP_PX, CELL_PX), thick=2)
    _draw_row_sums(canvas)
    turns = turn_letters(game, breakdown)
    for cell in CELLS:
        row, column = divmod(cell, COLUMNS)
        right = MARGIN_PX + (column + 1) * CELL_PX
        top = VILLAGE_TOP_PX + row * CELL_PX
        points = str(POINTS[cell] or "")
        canvas.text(right - 13, top + 15, points, 17, INK_COLOUR, Face.DISPLAY, "center")
        turn = turns[cell].strip("?.")
        canvas.text(right - 11, top + CELL_PX - 13, turn, 13, INK_COLOUR, align="center")


def _draw_row_sums(canvas: Canvas) -> None:
    """Draw the dice sums that make each row active, one below another in the left margin."""
    line_height = 18
    for row, dice_sums in ROW_SUMS.items():
        middle = VILLAGE_TOP_PX + (row + 0.5) * CELL_PX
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
