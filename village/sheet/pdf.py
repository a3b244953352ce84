"""The blank sheet as a vector PDF."""

from __future__ import annotations

import io
from collections.abc import Callable

from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from village.game.board import BASIC, CELL_NAMES, COLUMNS, POINTS, PROJECTS, ROW_SUMS, ROWS, Project
from village.game.rules import BONUS_TURNS, FACES, TURNS, project_of
from village.sheet.layout import (
    CELL_BOXES,
    CELL_HEIGHT,
    CELL_WIDTH,
    FIELDS,
    GRID,
    MARKERS,
    Box,
    Marker,
    turn_origin,
)
from village.sheet.pages import Page
from village.sheet.pen import BOLD, DISPLAY, GOLD, GREEN, INK, SOFT, Pen
from village.sheet.symbols import COLOURS, OUTLINES
from village.words import Lang, Text

BALLPOINT = "#2440a8"


def sheet_pdf(page: Page, pages: int = 1, lang: Lang = Lang.EN) -> bytes:
    return pdf_of(_sheet, "Sheet layout 1", page, pages, lang)


def pdf_of(
    draw: Callable[[Pen, Lang], None], subject: str, page: Page, pages: int, lang: Lang
) -> bytes:
    """`draw` fills the place of each sheet. The same arguments give the same bytes."""
    out = io.BytesIO()
    canvas = Canvas(
        out, pagesize=(page.width_mm * mm, page.height_mm * mm), invariant=1, lang=lang.value
    )
    canvas.setTitle("Rolling Village")
    canvas.setAuthor("village")
    canvas.setSubject(subject)
    canvas.beginForm("page")
    for sheet in page.sheets:
        canvas.saveState()
        canvas.translate(sheet.x_mm * mm, (page.height_mm - sheet.y_mm) * mm)
        canvas.scale(sheet.scale * mm, sheet.scale * mm)
        draw(Pen(canvas), lang)
        canvas.restoreState()
    if len(page.sheets) == 2:
        canvas.setDash(2, 5)
        canvas.setLineWidth(0.3)
        canvas.setStrokeGray(0.6)
        canvas.line(
            page.width_mm * mm / 2, 7 * mm, page.width_mm * mm / 2, (page.height_mm - 7) * mm
        )
    canvas.endForm()
    for _ in range(pages):
        canvas.doForm("page")
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def _word(name: str, lang: Lang) -> str:
    return Text(f"sheet.{name}").say(lang)


def _sheet(pen: Pen, lang: Lang) -> None:
    for marker in MARKERS:
        _marker(pen, marker)
    pen.text(12, 5.6, "Rolling Village", 7.2, DISPLAY, GREEN)
    pen.text(12, 9.2, _word("subtitle", lang), 2, colour=SOFT)
    name = FIELDS["name"][0]
    pen.outline(name, 0.22, SOFT, 1.2)
    pen.text(name.x - 1.2, 5.8, _word("name", lang), 3, DISPLAY, anchor=1)
    _grid(pen)
    _legend(pen, lang)
    _turn_table(pen, lang)
    _example(pen, lang)
    pen.paragraph(0, 172.2, 45, _word("photo", lang), 2.05)
    pen.paragraph(11.5, 183.6, 107, _word("rules", lang), 2.05)


def _marker(pen: Pen, marker: Marker) -> None:
    rows = ["#" * 6, *(f"#{row}#" for row in marker.rows), "#" * 6]
    x, y, side = marker.box.x, marker.box.y, marker.box.width / 6
    pen.blocks(
        [
            Box(x + c * side, y + r * side, side, side)
            for r in range(6)
            for c in range(6)
            if rows[r][c] == "#"
        ],
    )


def _symbol(pen: Pen, project: Project, x: float, y: float, side: float) -> None:
    pen.path(
        [(x + u * side, y + v * side) for u, v in OUTLINES[project]],
        0.42,
        COLOURS[project],
        close=True,
    )


def _grid(pen: Pen) -> None:
    for name, cell, points in zip(CELL_NAMES, CELL_BOXES, POINTS, strict=True):
        box = FIELDS[f"turn.{name}"][0]
        pen.path([box.corners[3], box.corners[0], box.corners[1]], 0.2, SOFT)
        font, colour = (BOLD, GOLD) if points else ("Helvetica", SOFT)
        pen.text(cell.x + 17.2, cell.y + 5, str(points), 4.6 if points else 3, font, colour, 0.5)
    for column in range(1, COLUMNS):
        x = GRID.x + column * CELL_WIDTH
        pen.path([(x, GRID.y), (x, GRID.y + GRID.height)], 0.35)
    for line in range(1, ROWS):
        y = GRID.y + line * CELL_HEIGHT
        pen.path([(GRID.x, y), (GRID.x + GRID.width, y)], 0.35)
    pen.outline(GRID, 0.6, radius=1)
    for face in FACES:
        pen.die(face, GRID.x + (face - 0.5) * CELL_WIDTH - 3.5, 12.4, 7)
    for row, sums in ROW_SUMS.items():
        y = GRID.y + (row + 0.5) * CELL_HEIGHT
        pen.path(
            [(0.2, y - 5), (4.4, y - 5), (6, y), (4.4, y + 5), (0.2, y + 5)], 0.25, SOFT, close=True
        )
        for place, total in enumerate(sums):
            pen.text(
                2.6, y + 1.2 + 4 * place - 2 * (len(sums) - 1), str(total), 3.3, BOLD, anchor=0.5
            )
        pen.text(129, y + 1, row.name, 2.8, BOLD, SOFT, 0.5)


def _legend(pen: Pen, lang: Lang) -> None:
    for place, project in enumerate(PROJECTS):
        x = 16 + 26 * place
        _symbol(pen, project, x, 120.2, 7.4)
        pen.text(x + 9, 122.8, _word(project.word, lang), 3.3, DISPLAY, COLOURS[project])
        for count, face in enumerate(face for face in FACES if project_of(face) is project):
            pen.die(face, x + 9.1 + 4.6 * count, 124, 3.7)
        if project is Project.SQUARE:
            pen.text(x + 9, 126.8, _word("doubles", lang), 2.6)


def _turn_table(pen: Pen, lang: Lang) -> None:
    for name, boxes in FIELDS.items():
        if name.startswith(("die", "score", "squares", "total", "bonus")):
            for box in boxes:
                pen.outline(
                    box,
                    0.25,
                    SOFT if name.startswith("die") else INK,
                    1.6 if name.startswith("die") else 0.3,
                )
    for turn in TURNS:
        x, y = turn_origin(turn)
        bonus = turn in BONUS_TURNS
        pen.text(x + 3, y + 5.2, str(turn), 4.4, BOLD, GOLD if bonus else INK, 0.5)
        if bonus or not turn:
            pen.text(
                x + 3, y + 7.6, _word("bonus" if bonus else "setup", lang).lower(), 1.9, anchor=0.5
            )
        if turn % 3 == 1:
            for offset, word in ((3, "turn"), (14.3, "dice"), (33, "score")):
                pen.text(x + offset, y - 0.8, _word(word, lang), 2.1, colour=SOFT, anchor=0.5)
    pen.text(45.5, 135.4, _word("bonus", lang), 3.3, DISPLAY, GOLD)
    pen.text(45.5, 138.3, _word("bonus_when", lang), 2.3)
    for project in BASIC:
        box = FIELDS[f"bonus.{project.word}"][0]
        _symbol(pen, project, box.x - 6.6, box.y + 0.2, 5.1)
    for name in ("squares", "total"):
        box = FIELDS[name][0]
        pen.text(box.x - 1.5, box.y + 5.4, _word(name, lang), 3.5, DISPLAY, anchor=1)


def _example(pen: Pen, lang: Lang) -> None:
    """One cell as a player fills it in: a house, built in turn 4."""
    cell = Box(26.4, 130.6, 9, 8.6)
    right, bottom = cell.corners[2]
    pen.outline(cell, 0.25, SOFT)
    pen.path([(right - 3.2, bottom), (right - 3.2, bottom - 4), (right, bottom - 4)], 0.15, SOFT)
    pen.text(right - 1.4, cell.y + 2.4, "2", 2.1, BOLD, GOLD, 0.5)
    house = [(0.9, 7), (0.8, 3.9), (2.9, 1.6), (5.1, 3.8), (4.9, 7.1), (0.7, 6.9)]
    pen.path([(cell.x + x, cell.y + y) for x, y in house], 0.3, BALLPOINT)
    for stroke in ([(7.2, 5.2), (6.4, 7.1), (8.4, 7)], [(7.8, 6), (7.6, 8.1)]):
        pen.path([(cell.x + x, cell.y + y) for x, y in stroke], 0.3, BALLPOINT)
    pen.paragraph(right + 0.8, cell.y + 0.8, 9, _word("example", lang), 1.9)
