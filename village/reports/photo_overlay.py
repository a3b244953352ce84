"""The right half of a score card: the flattened photo, tagged with what each mark was read as.

Positions and font sizes are in the card's pixels, unless a name says millimetres.
"""

from __future__ import annotations

from village.array_type import Array
from village.game.board import Project
from village.game.marks import Field, Mark, Value
from village.reports import photo_crops
from village.reports.easel import Canvas
from village.sheet.layout import Box
from village.sheet.symbols import COLOURS, OUTLINES
from village.sheet.typefaces import Face
from village.table.result import Result

# The whole score card uses this dark blue for its text.
INK_COLOUR = "#1d3540"
# The whole score card uses this grey for whatever should stand back, such as captions.
SOFT_COLOUR = "#5b727b"
# A mark that is in question, or that breaks a rule, gets a colour that no project has.
ALERT_COLOUR = "#b3126b"
# Players may write their numbers in lists beside the grid, rather than in printed boxes. A colour
# then shows whether we read a number as a roll, a score or the total.
LIST_COLOURS = {
    Field.ROLL: "#1f6fb8",
    Field.SCORE: "#25703c",
    Field.TOTAL: "#8f520f",
}


def draw_tagged_photo(canvas: Canvas, result: Result, photo: Array, left: int, top: int) -> None:
    """Draw the photo with a tag on each mark, and a frame around each mark that needs a look.

    `photo` must be the snippet of `photo_crops.whole_box(result)`, with the usual margin.
    """
    assert result.game and result.breakdown
    canvas.paste(photo, left, top)
    pictured_mm = photo_crops.whole_box(result).inset(-photo_crops.MARGIN_MM)
    px_per_mm = photo.shape[1] / pictured_mm.width
    values = result.game.marks()
    cells_breaking_rules = {slip.cell for slip in result.breakdown.rule_breaks}
    asked_marks = {question.mark for question in result.doubts}

    for mark, value in values.items():
        box_mm = photo_crops.box_of(result, mark)
        if not box_mm:
            continue
        box = Box(
            x=left + (box_mm.x - pictured_mm.x) * px_per_mm,
            y=top + (box_mm.y - pictured_mm.y) * px_per_mm,
            width=box_mm.width * px_per_mm,
            height=box_mm.height * px_per_mm,
        )
        if result.view and mark in result.view.places:
            _tag_number_in_list(canvas, box, mark, value, is_asked=mark in asked_marks)
            continue

        if mark in asked_marks:
            _draw_alert(canvas, box, "?")
        elif mark.field is Field.DRAWING and mark.cell in cells_breaking_rules:
            _draw_alert(canvas, box, "!")

        # A cell's turn number has no tag of its own. It shares the tag of the cell's drawing.
        if isinstance(value, Project):
            turn = values[Mark(Field.TURN, mark.at)]
            _tag_drawing(canvas, box, value, turn)
        elif value is not None and not mark.cell:
            _tag_number_in_box(canvas, box, value)


def _draw_alert(canvas: Canvas, box: Box, sign: str) -> None:
    """Draw a thick frame around a mark, with `sign` in its bottom left corner."""
    bottom = box.y + box.height
    canvas.box(*box, fill=None, line=ALERT_COLOUR, thick=4)
    canvas.box(box.x, bottom - 24, 20, 24, ALERT_COLOUR, ALERT_COLOUR)
    canvas.text(box.x + 10, bottom - 12, sign, 17, "white", Face.BOLD, "center")


def _tag_drawing(canvas: Canvas, box: Box, project: Project, turn: Value) -> None:
    """Draw the project's symbol and any turn number in the top left corner of a cell."""
    x, y, _, _ = box
    tag_width = 24 if turn is None else 38
    canvas.box(x + 2, y + 2, tag_width, 24, "white", COLOURS[project])
    _draw_symbol(canvas, project, x + 6, y + 6, side=16)
    if turn is not None:
        canvas.text(x + 31, y + 14, str(turn), 14, INK_COLOUR, Face.BOLD, "center")


def _draw_symbol(canvas: Canvas, project: Project, left: float, top: float, side: float) -> None:
    points = [(left + across * side, top + down * side) for across, down in OUTLINES[project]]
    canvas.outline(points, COLOURS[project], thick=2)


def _tag_number_in_box(canvas: Canvas, box: Box, value: Value) -> None:
    """Draw what a number on our sheet was read as, at the top right corner of its boxes."""
    text = _tag_text(value)
    text_width = 9 * len(text)
    right = box.x + box.width
    canvas.box(right - text_width - 3, box.y - 7, text_width + 7, 15, "white", SOFT_COLOUR)
    canvas.text(right + 1, box.y + 1, text, 12, INK_COLOUR, Face.BOLD, "right")


def _tag_number_in_list(canvas: Canvas, box: Box, mark: Mark, value: Value, is_asked: bool) -> None:
    """Frame a number in a handwritten list, and draw what it was read as above the frame."""
    text = _tag_text(value)
    if is_asked:
        text += "?"
        colour = ALERT_COLOUR
    else:
        colour = LIST_COLOURS[mark.field]
    canvas.box(*box.inset(-2), fill=None, line=colour, thick=4 if is_asked else 1)
    if not text:
        return
    right = box.x + box.width + 8
    tag_width = 7 * len(text) + 5
    canvas.box(right - tag_width, box.y - 12, tag_width, 13, colour, colour)
    canvas.text(right - 2, box.y - 5, text, 11, "white", Face.BOLD, "right")


def _tag_text(value: Value) -> str:
    """Return the value without spaces, which a tag has no room for."""
    return "" if value is None else str(value).replace(" ", "")
