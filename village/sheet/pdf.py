"""Making a vector PDF of sheets to play on, with or without the players' names.

The sheet itself is drawn by `landscape.py`, `playing_area.py` and `legend_and_hints.py`.
"""

from __future__ import annotations

import io
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from village.sheet import name_code
from village.sheet.landscape import draw_hilltop, draw_landscape
from village.sheet.layout import Box
from village.sheet.legend_and_hints import draw_legend_and_hints
from village.sheet.pages import MARGIN_MM, Page, SheetPosition
from village.sheet.pen import LINE_SPACING, SMALLEST_TEXT_MM, WHITE, Pen, name_font
from village.sheet.playing_area import draw_playing_area
from village.sheet.printed_layouts import CURRENT_LAYOUT
from village.words import Lang

# A short name is printed in type of this size, in sheet millimetres.
LARGEST_NAME_MM = 6.0
# If a name would need smaller type than this to fit in one line, it is printed in two lines. Their
# type is then at most this size.
TWO_LINE_NAME_MM = 3.6
# A name keeps this far from each side of its box.
NAME_RIM_MM = 1.5
# The name's code has a white rim of this width.
CODE_RIM_MM = 0.4


def sheet_pdf(page: Page, pages: int = 1, lang: Lang = Lang.EN, names: Sequence[str] = ()) -> bytes:
    """Return a PDF of `pages` pages of sheets.

    With `names`, each player gets a sheet, and `pages` is instead the number of copies of that set.
    Each copy starts on a new page. For example, three names at two sheets to a page make two pages
    for each copy, and the fourth sheet has no name.

    Every name must fit in a code, which `name_code.fits` checks.
    """
    document = Document(page, lang, f"Sheet layout {CURRENT_LAYOUT.version}", _draw_sheet)
    sheets_per_page = len(page.sheets)
    page_starts = range(0, max(1, len(names)), sheets_per_page)
    for start in page_starts:
        names_on_page = [*names[start : start + sheets_per_page]]
        spare_sheets = [None] * (sheets_per_page - len(names_on_page))
        owners = names_on_page + spare_sheets
        document.add_page([partial(_draw_owner, name=name) for name in owners])
    return document.finished(repeats=pages)


def can_print(name: str) -> bool:
    """Return whether our typeface has every letter of a name. If not, we print only its code."""
    known_letters = name_font().face.charToGlyph
    return all(ord(letter) in known_letters for letter in unicodedata.normalize("NFC", name))


class Document:
    """A PDF of sheets that are alike, except for what is added to each, such as a player's name.

    `draw` draws what all the sheets share. The PDF does not record when it was made, so the same
    drawings always give the same bytes.
    """

    def __init__(
        self, page: Page, lang: Lang, subject: str, draw: Callable[[Pen, Lang], None]
    ) -> None:
        self._page = page
        self._page_count = 0
        self._output = io.BytesIO()
        page_size = (page.width_mm * mm, page.height_mm * mm)
        self._canvas = Canvas(self._output, pagesize=page_size, invariant=1, lang=lang.value)
        self._canvas.setTitle("Rolling Village")
        self._canvas.setAuthor("village")
        self._canvas.setSubject(subject)

        # PDF calls a reusable drawing a "form". The file holds each form only once, however many
        # pages show it.
        self._canvas.beginForm("sheets")
        self._draw_on_sheets([lambda pen: draw(pen, lang)] * len(page.sheets))
        if len(page.sheets) == 2:
            self._draw_cutting_line()
        self._canvas.endForm()

    def add_page(self, additions: Sequence[Callable[[Pen], None]] = ()) -> None:
        """Add a page. Each of the `additions` draws on one of its sheets, from left to right."""
        self._canvas.beginForm(f"page{self._page_count}")
        self._draw_on_sheets(additions)
        self._canvas.endForm()
        self._page_count += 1

    def finished(self, repeats: int) -> bytes:
        """Return the PDF, with all its pages repeated this many times."""
        for _ in range(repeats):
            for index in range(self._page_count):
                self._canvas.doForm("sheets")
                self._canvas.doForm(f"page{index}")
                self._canvas.showPage()
        self._canvas.save()
        return self._output.getvalue()

    def _draw_on_sheets(self, drawings: Sequence[Callable[[Pen], None]]) -> None:
        for sheet, draw in zip(self._page.sheets, drawings, strict=False):
            self._canvas.saveState()
            self._move_to(sheet)
            draw(Pen(self._canvas))
            self._canvas.restoreState()

    def _move_to(self, sheet: SheetPosition) -> None:
        """Put the origin at the sheet's top left corner, and make the unit a sheet millimetre."""
        self._canvas.translate(sheet.x_mm * mm, (self._page.height_mm - sheet.y_mm) * mm)
        self._canvas.scale(sheet.scale * mm, sheet.scale * mm)

    def _draw_cutting_line(self) -> None:
        middle = self._page.width_mm * mm / 2
        bottom = MARGIN_MM * mm
        top = (self._page.height_mm - MARGIN_MM) * mm
        self._canvas.setDash(2, 5)
        self._canvas.setLineWidth(0.3)
        self._canvas.setStrokeGray(0.6)
        self._canvas.line(middle, bottom, middle, top)


def _draw_sheet(pen: Pen, lang: Lang) -> None:
    draw_landscape(pen, lang)
    draw_playing_area(pen, lang)
    draw_legend_and_hints(pen, lang)


def _draw_owner(pen: Pen, name: str | None) -> None:
    """Draw a player's name and its code. With no name, draw scenery in the code's place."""
    code_box = CURRENT_LAYOUT.name_code
    assert code_box
    if name is None:
        draw_hilltop(pen, code_box)
        return
    _draw_code(pen, name, code_box)
    if can_print(name):
        _draw_name(pen, unicodedata.normalize("NFC", name), CURRENT_LAYOUT.name_box)


def _draw_code(pen: Pen, name: str, box: Box) -> None:
    side = box.width / name_code.CODE_COLUMNS
    black_squares = []
    for column, row, _ in name_code.black_modules(name):
        black_squares.append(Box(box.x + column * side, box.y + row * side, side, side))
    pen.panel(box.inset(-CODE_RIM_MM), WHITE, radius=CODE_RIM_MM)
    pen.blocks(black_squares)


def _draw_name(pen: Pen, name: str, box: Box) -> None:
    """Write a name in the middle of its box, as large as it fits, in one line or in two."""
    room = box.width - 2 * NAME_RIM_MM
    lines = [name]
    size = min(LARGEST_NAME_MM, room / _width_in_sizes(lines))
    if size < TWO_LINE_NAME_MM:
        lines = _in_two_lines(name, room)
        size = min(TWO_LINE_NAME_MM, room / _width_in_sizes(lines))
        size = max(size, SMALLEST_TEXT_MM)
    middle_x, middle_y = box.centre
    for index, line in enumerate(lines):
        lines_below_middle = index - (len(lines) - 1) / 2
        # The middle of a capital letter is about a third of the type's size above the baseline.
        baseline = middle_y + size * (lines_below_middle * LINE_SPACING + 1 / 3)
        pen.name(middle_x, baseline, line, size, room)


def _in_two_lines(name: str, room: float) -> list[str]:
    """Return the name cut into two lines that are as nearly equal in width as possible.

    We cut after a space or a hyphen, if both lines then fit the width `room` in type of the size
    `SMALLEST_TEXT_MM`. Otherwise we may cut in the middle of a word.
    """
    anywhere = []
    between_words = []
    for cut in range(1, len(name)):
        lines = [name[:cut].strip(), name[cut:].strip()]
        anywhere.append(lines)
        if name[cut - 1] in " -" and _width_in_sizes(lines) * SMALLEST_TEXT_MM <= room:
            between_words.append(lines)
    return min(between_words or anywhere, key=_width_in_sizes)


def _width_in_sizes(lines: list[str]) -> float:
    """Return the width of a name's widest line, as a multiple of the size of its type.

    The result is at least 1, so it is safe to divide by.
    """
    widest = max(name_font().stringWidth(line, 1) for line in lines)
    return max(1.0, widest)
