"""The rules and a worked example on one page, the size of a sheet."""

from __future__ import annotations

from village.game.board import COLUMNS, POINTS, PROJECTS, ROW_SUMS, ROWS
from village.game.rules import FACES, project_of
from village.sheet import art, taught_rules
from village.sheet.layout import SHEET, Box
from village.sheet.pages import Page
from village.sheet.pdf import pdf_of
from village.sheet.pen import BOLD, DISPLAY, GOLD, GREEN, INK, SOFT, Pen
from village.sheet.taught_rules import Rule
from village.words import Lang, Text

TEXT_MM, COLUMN_MM, GUTTER_MM = 2.9, 62, 6
BUILDING = (Rule.SETUP, Rule.BUILD, Rule.DOUBLES, Rule.FULL_COLUMN, Rule.BONUS)
EXAMPLE_CELL_MM = 10
EXAMPLE = Box(8, 142, COLUMNS * EXAMPLE_CELL_MM, ROWS * EXAMPLE_CELL_MM)


def rules_pdf(page: Page, pages: int = 1, lang: Lang = Lang.EN) -> bytes:
    return pdf_of(_rules, "Rules", page, pages, lang)


def _rules(pen: Pen, lang: Lang) -> None:
    pen.text(0, 7, "Rolling Village", 9, DISPLAY, GREEN)
    pen.text(SHEET.width, 7, Text("rules.title").say(lang), 5, DISPLAY, anchor=1)
    pen.paragraph(0, 10.5, SHEET.width, Text("rules.goal").say(lang), TEXT_MM + 0.2)
    _projects(pen, lang)
    scoring = [rule for rule in Rule if rule not in BUILDING]
    for left, rules in ((0, BUILDING), (COLUMN_MM + GUTTER_MM, scoring)):
        top = 40.0
        for rule in rules:
            pen.text(left, top, rule.heading.say(lang), 3.8, DISPLAY, GREEN)
            top += pen.paragraph(left, top + 1, COLUMN_MM, rule.text.say(lang), TEXT_MM) + 6.2
    _example_village(pen)
    _example_story(pen, lang)


def _projects(pen: Pen, lang: Lang) -> None:
    for place, project in enumerate(PROJECTS):
        left = 33 * place
        for patch in art.PICTURES[project]:
            pen.patch(patch.placed(left, 20.5, 11.5), 11.5 * art.OUTLINE)
        pen.text(left + 13, 25, Text(f"sheet.{project.word}").say(lang), 3.8, DISPLAY)
        faces = [face for face in FACES if project_of(face) is project]
        for count, face in enumerate(faces):
            pen.die(face, left + 13 + 6 * count, 26.8, 5)
        if not faces:
            pen.text(left + 13, 30.4, Text("sheet.doubles").say(lang), TEXT_MM)


def _example_village(pen: Pen) -> None:
    side = EXAMPLE_CELL_MM

    def box_of(cell: int) -> Box:
        row, column = divmod(cell, COLUMNS)
        return Box(EXAMPLE.x + column * side, EXAMPLE.y + row * side, side, side)

    for patch in art.scenery(taught_rules.EXAMPLE_END):
        pen.patch(patch.placed(EXAMPLE.x, EXAMPLE.y, side), 0.3)
    for cell, points in enumerate(POINTS):
        if points:
            pen.text(
                box_of(cell).x + 8.1, box_of(cell).y + 3.4, str(points), 3, DISPLAY, anchor=0.5
            )
    for cell in taught_rules.EXAMPLE_BUILT:
        pen.outline(box_of(cell).inset(0.6), 0.5, GOLD, 1.5)
    for face in FACES:
        pen.die(face, EXAMPLE.x + (face - 0.5) * side - 2.3, EXAMPLE.y - 6.4, 4.6)
    for row, sums in ROW_SUMS.items():
        baseline = EXAMPLE.y + (row + 0.5) * side + 1
        pen.text(3.6, baseline, "·".join(map(str, sums)), 2.9, DISPLAY, anchor=0.5)
        pen.text(EXAMPLE.x + EXAMPLE.width + 2.6, baseline, row.name, 2.6, BOLD, SOFT, 0.5)
    pen.outline(
        Box(0, EXAMPLE.y + taught_rules.EXAMPLE_ROW * side, EXAMPLE.x + EXAMPLE.width + 5, side),
        0.5,
        INK,
        2,
    )


def _example_story(pen: Pen, lang: Lang) -> None:
    left, top = 77, EXAMPLE.y - 2.4
    pen.text(left, top, Text("rules.example_heading").say(lang), 3.8, DISPLAY, GREEN)
    for place, face in enumerate(taught_rules.EXAMPLE_ROLL):
        pen.die(face, SHEET.width - 12 + 6.5 * place, top - 4.2, 5.4)
    for text in taught_rules.worked_example():
        top += pen.paragraph(left, top + 2.6, SHEET.width - left, text.say(lang), TEXT_MM) + 2
    pen.text(SHEET.width, SHEET.height, Text("rules.credit").say(lang), 2.2, colour=SOFT, anchor=1)
