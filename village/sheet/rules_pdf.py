"""Drawing a worked example and the rules as a PDF, in the space of one sheet.

Lengths and type sizes are in sheet millimetres.
"""

from __future__ import annotations

from collections.abc import Sequence

from village.game.board import COLUMNS, POINTS, ROW_SUMS, ROWS
from village.game.rules import FACES
from village.sheet import art, taught_rules
from village.sheet.layout import SHEET, Box
from village.sheet.legend_and_hints import draw_legend
from village.sheet.pages import Page
from village.sheet.pdf import Document
from village.sheet.pen import BOLD, CENTRE, DISPLAY, GOLD, GREEN, RIGHT, SOFT, Pen
from village.sheet.taught_rules import Rule
from village.words import Lang, Text

# The type size of the sentences.
TEXT_MM = 2.9
# The type size of the headings.
HEADING_MM = 3.8
# The width of each of the two columns of rules.
COLUMN_MM = 62
# The gap between those columns. With it, the columns are exactly as wide as a sheet.
GUTTER_MM = 6
# These rules are in the left column. All the other rules are in the right column.
BUILDING_RULES = (Rule.SETUP, Rule.BUILD, Rule.DOUBLES, Rule.FULL_COLUMN, Rule.BONUS)
# The side of one cell in the example's village.
EXAMPLE_CELL_MM = 9.6
# The place of the example's village. The example is above the rules, because it teaches most of the
# game.
EXAMPLE_GRID = Box(x=8.6, y=26, width=COLUMNS * EXAMPLE_CELL_MM, height=ROWS * EXAMPLE_CELL_MM)
# The legend stands on a strip of meadow below the example.
LEGEND = Box(x=1.2, y=78.6, width=SHEET.width - 2.4, height=13.2)
# The first heading of each column of rules has its baseline here.
RULES_TOP_MM = 99.5


def rules_pdf(page: Page, pages: int = 1, lang: Lang = Lang.EN) -> bytes:
    document = Document(page, lang, "Rules", _draw_page)
    document.add_page()
    return document.finished(repeats=pages)


def _draw_page(pen: Pen, lang: Lang) -> None:
    _draw_heading(pen, lang)
    _draw_example_village(pen)
    _draw_example_labels(pen)
    _outline_active_row(pen)
    _draw_example_story(pen, lang)
    pen.panel(LEGEND.inset(-1.2), art.MEADOW, radius=2.5)
    draw_legend(pen, LEGEND, lang)
    other_rules = [rule for rule in Rule if rule not in BUILDING_RULES]
    _draw_column(pen, BUILDING_RULES, lang, left=0)
    _draw_column(pen, other_rules, lang, left=COLUMN_MM + GUTTER_MM)
    credit = Text("rules.credit").say(lang)
    pen.text(SHEET.width, SHEET.height - 0.6, credit, colour=SOFT, anchor=RIGHT)


def _draw_heading(pen: Pen, lang: Lang) -> None:
    title = Text("rules.title").say(lang)
    goal = Text("rules.goal").say(lang)
    pen.text(0, 7, "Rolling Village", size=9, font=DISPLAY, colour=GREEN)
    pen.text(SHEET.width, 7, title, size=5, font=DISPLAY, anchor=RIGHT)
    pen.paragraph(0, 10.5, goal, width=SHEET.width, size=TEXT_MM + 0.2)


def _draw_column(pen: Pen, rules: Sequence[Rule], lang: Lang, left: float) -> None:
    top = RULES_TOP_MM
    for rule in rules:
        heading = rule.heading.say(lang)
        pen.text(left, top, heading, size=HEADING_MM, font=DISPLAY, colour=GREEN)
        height = pen.paragraph(left, top + 1, rule.text.say(lang), width=COLUMN_MM, size=TEXT_MM)
        top += height + 6.2


def _example_cell_box(cell: int) -> Box:
    row, column = divmod(cell, COLUMNS)
    x = EXAMPLE_GRID.x + column * EXAMPLE_CELL_MM
    y = EXAMPLE_GRID.y + row * EXAMPLE_CELL_MM
    return Box(x, y, EXAMPLE_CELL_MM, EXAMPLE_CELL_MM)


def _draw_example_village(pen: Pen) -> None:
    """Draw the village with its points, and outline the cells that the example builds on."""
    for patch in art.scenery(taught_rules.EXAMPLE_END):
        pen.patch(patch.placed(EXAMPLE_GRID.x, EXAMPLE_GRID.y, EXAMPLE_CELL_MM), width=0.3)
    for cell, points in enumerate(POINTS):
        if points:
            box = _example_cell_box(cell)
            pen.text(box.x + 7.8, box.y + 3.3, str(points), size=3, font=DISPLAY, anchor=CENTRE)
    for cell in taught_rules.EXAMPLE_BUILT:
        box = _example_cell_box(cell)
        pen.outline(box.inset(0.6), width=0.5, colour=GOLD, radius=1.5)


def _draw_example_labels(pen: Pen) -> None:
    """Draw a die above each column, and each row's sums and letter beside the row."""
    for face in FACES:
        column_middle = EXAMPLE_GRID.x + (face - 0.5) * EXAMPLE_CELL_MM
        pen.die(face, column_middle - 2.3, EXAMPLE_GRID.y - 6.4, side=4.6)
    letter_x = EXAMPLE_GRID.x + EXAMPLE_GRID.width + 2.6
    for row, sums in ROW_SUMS.items():
        baseline = EXAMPLE_GRID.y + (row + 0.5) * EXAMPLE_CELL_MM + 1
        sums_text = "·".join(map(str, sums))
        pen.text(4, baseline, sums_text, size=2.9, font=DISPLAY, anchor=CENTRE)
        pen.text(letter_x, baseline, row.name, size=2.6, font=BOLD, colour=SOFT, anchor=CENTRE)


def _outline_active_row(pen: Pen) -> None:
    """Draw a frame around the row that scores in the example."""
    row_with_labels = Box(
        x=0,
        y=EXAMPLE_GRID.y + taught_rules.EXAMPLE_ROW * EXAMPLE_CELL_MM,
        width=EXAMPLE_GRID.x + EXAMPLE_GRID.width + 5,
        height=EXAMPLE_CELL_MM,
    )
    pen.outline(row_with_labels, width=0.5, colour=art.INK, radius=2)


def _draw_example_story(pen: Pen, lang: Lang) -> None:
    """Draw the example's roll and its explanation, to the right of the village."""
    left = 75
    top = EXAMPLE_GRID.y - 2.4
    heading = Text("rules.example_heading").say(lang)
    pen.text(left, top, heading, size=HEADING_MM, font=DISPLAY, colour=GREEN)
    for place, face in enumerate(taught_rules.EXAMPLE_ROLL):
        pen.die(face, SHEET.width - 12 + 6.5 * place, top - 4.2, side=5.4)
    width = SHEET.width - left
    for text in (*taught_rules.worked_example(), Text("rules.what_to_draw")):
        height = pen.paragraph(left, top + 2.6, text.say(lang), width=width, size=TEXT_MM)
        top += height + 2
