"""Drawing the parts of the sheet that teach: the legend, and the hints at the foot.

The legend shows which dice give each project, and how to draw it. The three hints say where to
write the turn number, which row scores, and how to use a bonus.

Lengths and type sizes are in sheet millimetres.
"""

from __future__ import annotations

from village.game.board import BASIC, PROJECTS, Project
from village.game.rules import FACES, project_of
from village.sheet.landscape import MEADOW
from village.sheet.layout import Box
from village.sheet.pen import BALLPOINT, BOLD, CENTRE, DISPLAY, RIGHT, SOFT, WHITE, Pen
from village.sheet.playing_area import HEDGE, draw_cell_print, draw_star
from village.sheet.printed_layouts import CURRENT_LAYOUT
from village.words import Lang, Text

# The legend lies between the two middle towers. A tower is the drawing around a marker.
LEGEND = Box(x=14, y=118, width=102, height=13.2)
# The hints lie between the two bottom towers.
HINTS = Box(x=13.2, y=181.6, width=103.6, height=11.1)


def draw_legend_and_hints(pen: Pen, lang: Lang) -> None:
    draw_legend(pen, LEGEND, lang)
    for left, width in ((0, 29.6), (30.4, 40.2), (71.4, 32.2)):
        pen.panel(HINTS._replace(x=HINTS.x + left, width=width), WHITE, radius=1.5)
    _draw_turn_number_hint(pen, lang)
    _draw_row_hint(pen, lang)
    _draw_bonus_hint(pen, lang)
    pen.text(HINTS.centre[0], 195.3, _label("credit", lang), anchor=CENTRE)


def draw_legend(pen: Pen, box: Box, lang: Lang) -> None:
    """Draw a card for each project.

    The top of a card has the dice that give the project, and the project's name. Below them are its
    picture in colour, an equals sign, and the simple shape that a player draws for it.
    """
    gap = 1.2
    card_width = (box.width + gap) / len(PROJECTS) - gap
    for place, project in enumerate(PROJECTS):
        card = box._replace(x=box.x + place * (card_width + gap), width=card_width)
        _draw_card(pen, card, project, lang)


def _label(name: str, lang: Lang) -> str:
    return Text(f"sheet.{name}").say(lang)


def _draw_card(pen: Pen, card: Box, project: Project, lang: Lang) -> None:
    pen.panel(card, WHITE, radius=1.5)
    middle, _ = card.centre
    faces = [face for face in FACES if project_of(face) is project]
    if faces:
        first_face, second_face = faces
        pen.die(first_face, middle - 10.4, card.y + 0.7, side=3.6)
        pen.text(middle - 5.9, card.y + 3.6, "/", size=3.2, anchor=CENTRE)
        pen.die(second_face, middle - 5, card.y + 0.7, side=3.6)
    else:
        # No single die gives a square. The card says "doubles + square", because on doubles a
        # player draws a square as well as the project that the dice give.
        pen.text(middle - 0.4, card.y + 3.5, _label("doubles", lang) + " +", anchor=RIGHT)
    pen.text(middle + 0.4, card.y + 3.5, _label(project.word, lang), size=3.4, font=DISPLAY)

    pen.picture(project, middle - 9.8, card.y + 4.8, side=7.7)
    pen.text(middle + 0.3, card.y + 10.2, "=", size=4, font=BOLD, colour=SOFT, anchor=CENTRE)
    pen.symbol(project, middle + 3, card.y + 5.6, side=6.4)


def _draw_turn_number_hint(pen: Pen, lang: Lang) -> None:
    """Draw one cell as a player fills it in, with a house that was built in turn 7."""
    cell = Box(HINTS.x + 0.9, HINTS.y + 0.9, width=9.6, height=9.1)
    pen.panel(cell, MEADOW, radius=0.8)
    turn_box = Box(cell.right - 3.4, cell.bottom - 4.4, width=3.4, height=4.4)
    draw_cell_print(pen, turn_box, 2, points_at=(cell.right - 1.5, cell.y + 2.7), size=2.7)
    pen.outline(cell, width=0.25, colour=HEDGE, radius=0.8)
    pen.symbol(Project.HOUSE, cell.x + 0.7, cell.y + 2.2, side=4.9)
    written_7 = [(0.8, 1.1), (2.6, 0.9), (1.5, 3.7)]
    points = [(turn_box.x + x, turn_box.y + y) for x, y in written_7]
    pen.path(points, width=0.35, colour=BALLPOINT)
    pen.paragraph(cell.right + 1.1, HINTS.y + 0.8, _label("turn_hint", lang), width=19)


def _draw_row_hint(pen: Pen, lang: Lang) -> None:
    """Draw two dice being added, and say how their sum picks what scores."""
    left = HINTS.x + 31.4
    top = HINTS.y + 0.7
    pen.die(3, left, top, side=3.6)
    pen.text(left + 4.9, top + 2.8, "+", size=3.2, font=BOLD, anchor=CENTRE)
    pen.die(4, left + 6.2, top, side=3.6)
    pen.text(left + 10.7, top + 2.8, _label("row_hint", lang), size=2.85, font=DISPLAY)
    pen.text(left, top + 6.5, _label("groups_hint", lang))
    pen.text(left, top + 9.3, _label("any_row_hint", lang))


def _draw_bonus_hint(pen: Pen, lang: Lang) -> None:
    """Draw a box for each bonus, which the player ticks once the bonus is used."""
    tick_boxes = [CURRENT_LAYOUT.fields[f"bonus.{project.word}"][0] for project in BASIC]
    left = tick_boxes[0].x - 4.4
    draw_star(pen, left + 1.4, HINTS.y + 2.4, radius=1.7)
    pen.text(left + 3.8, HINTS.y + 3.3, _label("bonus_hint", lang))
    for project, box in zip(BASIC, tick_boxes, strict=True):
        pen.picture(project, box.x - 4.4, box.y + 0.7, side=4.1)
        pen.outline(box, width=0.25, colour=SOFT, radius=0.5)
