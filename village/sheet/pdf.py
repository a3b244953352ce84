"""Drawing the blank sheet as a vector PDF.

Lengths and type sizes are in sheet millimetres. The positions that the scanner relies on come from
`layout.py`. The other numbers here only place labels and decoration.
"""

from __future__ import annotations

import io
from collections.abc import Callable

from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from village.game.board import BASIC, COLUMNS, POINTS, PROJECTS, ROW_SUMS, ROWS, Project
from village.game.rules import BONUS_TURNS, FACES, SETUP, TURNS, project_of
from village.sheet.layout import (
    CELL_BOXES,
    CELL_HEIGHT,
    CELL_WIDTH,
    FIELDS,
    GRID,
    MARKERS,
    TURN_BOXES,
    Box,
    Marker,
    turn_origin,
)
from village.sheet.pages import MARGIN_MM, Page
from village.sheet.pen import BOLD, CENTRE, DISPLAY, GOLD, GREEN, INK, RIGHT, SOFT, Pen
from village.sheet.symbols import COLOURS, OUTLINES
from village.words import Lang, Text

# The example is drawn in this blue, so that it looks like a player's own writing.
BALLPOINT = "#2440a8"
# A marker is this many small squares wide: four of its pattern, and a border on each side.
_MARKER_SQUARES = 6


def sheet_pdf(page: Page, pages: int = 1, lang: Lang = Lang.EN) -> bytes:
    return pdf_of(_draw_sheet, "Sheet layout 1", page, pages, lang)


def pdf_of(
    draw: Callable[[Pen, Lang], None], subject: str, page: Page, pages: int, lang: Lang
) -> bytes:
    """Return a PDF of identical pages, with `draw` called once for each sheet of the page.

    The PDF holds no date, so the same arguments always give the same bytes.
    """
    output = io.BytesIO()
    page_size = (page.width_mm * mm, page.height_mm * mm)
    canvas = Canvas(output, pagesize=page_size, invariant=1, lang=lang.value)
    canvas.setTitle("Rolling Village")
    canvas.setAuthor("village")
    canvas.setSubject(subject)

    # The page is drawn once, as a reusable drawing that PDF calls a "form". Every page of the file
    # refers to that form.
    canvas.beginForm("page")
    for sheet in page.sheets:
        canvas.saveState()
        canvas.translate(sheet.x_mm * mm, (page.height_mm - sheet.y_mm) * mm)
        canvas.scale(sheet.scale * mm, sheet.scale * mm)
        draw(Pen(canvas), lang)
        canvas.restoreState()
    if len(page.sheets) == 2:
        _draw_cutting_line(canvas, page)
    canvas.endForm()

    for _ in range(pages):
        canvas.doForm("page")
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def _draw_cutting_line(canvas: Canvas, page: Page) -> None:
    middle = page.width_mm * mm / 2
    bottom = MARGIN_MM * mm
    top = (page.height_mm - MARGIN_MM) * mm
    canvas.setDash(2, 5)
    canvas.setLineWidth(0.3)
    canvas.setStrokeGray(0.6)
    canvas.line(middle, bottom, middle, top)


def _label(name: str, lang: Lang) -> str:
    return Text(f"sheet.{name}").say(lang)


def _draw_sheet(pen: Pen, lang: Lang) -> None:
    for marker in MARKERS:
        _draw_marker(pen, marker)
    _draw_heading(pen, lang)
    _draw_cells(pen)
    _draw_grid_lines(pen)
    _draw_column_and_row_labels(pen)
    _draw_legend(pen, lang)
    _draw_table_boxes(pen)
    for turn in TURNS:
        _draw_turn_labels(pen, turn, lang)
    _draw_bonus_labels(pen, lang)
    _draw_total_labels(pen, lang)
    _draw_example(pen, lang)
    pen.paragraph(0, 172.2, _label("photo", lang), width=45, size=2.05)
    pen.paragraph(11.5, 183.6, _label("rules", lang), width=107, size=2.05)


def _draw_marker(pen: Pen, marker: Marker) -> None:
    border = "#" * _MARKER_SQUARES
    inner_rows = [f"#{row}#" for row in marker.rows]
    side = marker.box.width / _MARKER_SQUARES
    black_squares = []
    for row, squares in enumerate([border, *inner_rows, border]):
        for column, square in enumerate(squares):
            if square == "#":
                x = marker.box.x + column * side
                y = marker.box.y + row * side
                black_squares.append(Box(x, y, side, side))
    pen.blocks(black_squares)


def _draw_heading(pen: Pen, lang: Lang) -> None:
    pen.text(12, 5.6, "Rolling Village", size=7.2, font=DISPLAY, colour=GREEN)
    pen.text(12, 9.2, _label("subtitle", lang), size=2, colour=SOFT)
    name_box = FIELDS["name"][0]
    pen.outline(name_box, width=0.22, colour=SOFT, radius=1.2)
    pen.text(name_box.x - 1.2, 5.8, _label("name", lang), size=3, font=DISPLAY, anchor=RIGHT)


def _draw_cells(pen: Pen) -> None:
    """Draw each cell's points, and the corner in which its turn number goes."""
    for cell, turn_box, points in zip(CELL_BOXES, TURN_BOXES, POINTS, strict=True):
        top_left, top_right, _, bottom_left = turn_box.corners
        pen.path([bottom_left, top_left, top_right], width=0.2, colour=SOFT)
        x = cell.x + 17.2
        y = cell.y + 5
        if points:
            pen.text(x, y, str(points), size=4.6, font=BOLD, colour=GOLD, anchor=CENTRE)
        else:
            pen.text(x, y, "0", size=3, colour=SOFT, anchor=CENTRE)


def _draw_grid_lines(pen: Pen) -> None:
    right = GRID.x + GRID.width
    bottom = GRID.y + GRID.height
    for column in range(1, COLUMNS):
        x = GRID.x + column * CELL_WIDTH
        pen.path([(x, GRID.y), (x, bottom)], width=0.35)
    for row in range(1, ROWS):
        y = GRID.y + row * CELL_HEIGHT
        pen.path([(GRID.x, y), (right, y)], width=0.35)
    pen.outline(GRID, width=0.6, radius=1)


def _draw_column_and_row_labels(pen: Pen) -> None:
    """Draw a die above each column, and each row's sums and letter beside the row."""
    for face in FACES:
        column_middle = GRID.x + (face - 0.5) * CELL_WIDTH
        pen.die(face, column_middle - 3.5, 12.4, side=7)
    for row, sums in ROW_SUMS.items():
        middle = GRID.y + (row + 0.5) * CELL_HEIGHT
        top = middle - 5
        bottom = middle + 5
        arrow = [(0.2, top), (4.4, top), (6, middle), (4.4, bottom), (0.2, bottom)]
        pen.path(arrow, width=0.25, colour=SOFT, close=True)
        # The sums stand one above the other, centred in the arrow.
        for place, dice_sum in enumerate(sums):
            baseline = middle + 1.2 + 4 * place - 2 * (len(sums) - 1)
            pen.text(2.6, baseline, str(dice_sum), size=3.3, font=BOLD, anchor=CENTRE)
        pen.text(129, middle + 1, row.name, size=2.8, font=BOLD, colour=SOFT, anchor=CENTRE)


def _draw_symbol(pen: Pen, project: Project, left: float, top: float, side: float) -> None:
    outline = [(left + x * side, top + y * side) for x, y in OUTLINES[project]]
    pen.path(outline, width=0.42, colour=COLOURS[project], close=True)


def _draw_legend(pen: Pen, lang: Lang) -> None:
    """Draw each project's symbol and name, with the dice that build the project."""
    for place, project in enumerate(PROJECTS):
        left = 16 + 26 * place
        _draw_symbol(pen, project, left, 120.2, side=7.4)
        name = _label(project.word, lang)
        pen.text(left + 9, 122.8, name, size=3.3, font=DISPLAY, colour=COLOURS[project])
        faces = [face for face in FACES if project_of(face) is project]
        for index, face in enumerate(faces):
            pen.die(face, left + 9.1 + 4.6 * index, 124, side=3.7)
        if project is Project.SQUARE:
            pen.text(left + 9, 126.8, _label("doubles", lang), size=2.6)


def _draw_table_boxes(pen: Pen) -> None:
    """Draw the boxes below the village. A die's box has round corners, like a die."""
    for name, boxes in FIELDS.items():
        for box in boxes:
            if name.startswith("die"):
                pen.outline(box, width=0.25, colour=SOFT, radius=1.6)
            elif name.startswith(("score", "squares", "total", "bonus")):
                pen.outline(box, width=0.25, colour=INK, radius=0.3)


def _draw_turn_labels(pen: Pen, turn: int, lang: Lang) -> None:
    left, top = turn_origin(turn)
    is_bonus_turn = turn in BONUS_TURNS
    colour = GOLD if is_bonus_turn else INK
    pen.text(left + 3, top + 5.2, str(turn), size=4.4, font=BOLD, colour=colour, anchor=CENTRE)
    if is_bonus_turn or turn == SETUP:
        caption = _label("bonus" if is_bonus_turn else "setup", lang)
        pen.text(left + 3, top + 7.6, caption.lower(), size=1.9, anchor=CENTRE)
    starts_a_block = turn % 3 == 1
    if starts_a_block:
        for name, offset in (("turn", 3), ("dice", 14.3), ("score", 33)):
            heading = _label(name, lang)
            pen.text(left + offset, top - 0.8, heading, size=2.1, colour=SOFT, anchor=CENTRE)


def _draw_bonus_labels(pen: Pen, lang: Lang) -> None:
    pen.text(45.5, 135.4, _label("bonus", lang), size=3.3, font=DISPLAY, colour=GOLD)
    pen.text(45.5, 138.3, _label("bonus_when", lang), size=2.3)
    for project in BASIC:
        tick_box = FIELDS[f"bonus.{project.word}"][0]
        _draw_symbol(pen, project, tick_box.x - 6.6, tick_box.y + 0.2, side=5.1)


def _draw_total_labels(pen: Pen, lang: Lang) -> None:
    for name in ("squares", "total"):
        box = FIELDS[name][0]
        pen.text(box.x - 1.5, box.y + 5.4, _label(name, lang), size=3.5, font=DISPLAY, anchor=RIGHT)


def _draw_example(pen: Pen, lang: Lang) -> None:
    """Draw one cell as a player fills it in, with a house that was built in turn 4."""
    cell = Box(x=26.4, y=130.6, width=9, height=8.6)
    right = cell.x + cell.width
    bottom = cell.y + cell.height
    pen.outline(cell, width=0.25, colour=SOFT)
    turn_corner = [(right - 3.2, bottom), (right - 3.2, bottom - 4), (right, bottom - 4)]
    pen.path(turn_corner, width=0.15, colour=SOFT)
    pen.text(right - 1.4, cell.y + 2.4, "2", size=2.1, font=BOLD, colour=GOLD, anchor=CENTRE)

    house = [(0.9, 7), (0.8, 3.9), (2.9, 1.6), (5.1, 3.8), (4.9, 7.1), (0.7, 6.9)]
    angle_of_the_4 = [(7.2, 5.2), (6.4, 7.1), (8.4, 7)]
    stem_of_the_4 = [(7.8, 6), (7.6, 8.1)]
    for stroke in (house, angle_of_the_4, stem_of_the_4):
        points = [(cell.x + x, cell.y + y) for x, y in stroke]
        pen.path(points, width=0.3, colour=BALLPOINT)
    pen.paragraph(right + 0.8, cell.y + 0.8, _label("example", lang), width=9, size=1.9)
