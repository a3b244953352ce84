"""The two layouts that the text report is made of: a village as a grid, and a table in columns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from typer import style

from village.game.board import COLUMNS, PROJECTS, Project, Row, Village
from village.table.entry import printable
from village.words import Lang, Text

# A terminal shows each project's letter in this colour.
COLOURS = {
    Project.HOUSE: "red",
    Project.FOREST: "green",
    Project.LAKE: "blue",
    Project.SQUARE: "yellow",
}
# This matches an ANSI code, which counts in a string's length but takes no room on the screen.
COLOUR_CODE = re.compile(r"\x1b\[\d+m")
# The columns with these keys hold numbers, so they are aligned to the right.
NUMERIC_COLUMNS = (
    "turn",
    "points",
    "written",
    "game",
    "rank",
    "total",
    "own_total",
    "possible",
    "chance",
)

# One row of a table maps each column's key to the lines of text in that cell.
TableRow = dict[str, list[str]]


def said(text: Text, lang: Lang, bold: bool = False) -> str:
    """Return the text in the language, without any characters that could steer a terminal."""
    return style(printable(text.say(lang)), bold=bold)


def grid_lines(village: Village, signs: str, lang: Lang, has_legend: bool = True) -> Iterator[str]:
    """Yield the lines of a village's grid, in which each drawing is its project's initial.

    `signs` has one character for each cell, such as a turn number. It follows the initial.
    """
    names = {project: Text(f"sheet.{project.word}").say(lang) for project in PROJECTS}
    initials = {
        project: style(name[0].upper(), COLOURS[project], bold=True)
        for project, name in names.items()
    }
    yield "    " + "   ".join(str(column + 1) for column in range(COLUMNS))
    for row in Row:
        drawings = []
        for column in range(COLUMNS):
            cell = row * COLUMNS + column
            project = village.cells[cell]
            drawings.append(initials[project] + signs[cell] if project else ". ")
        line = f" {row.name}  " + "  ".join(drawings)
        # The legend stands to the right of the grid, and explains one project on each row.
        if has_legend and row < len(PROJECTS):
            explained = PROJECTS[row]
            line += f"    {initials[explained]} {names[explained]}"
        yield line


def side_by_side(left: Iterable[str], right: Iterable[str], left_width: int) -> Iterator[str]:
    """Yield two blocks of equally many lines beside each other. The lines may be coloured."""
    for left_line, right_line in zip(left, right, strict=True):
        visible_width = len(COLOUR_CODE.sub("", left_line))
        padding = " " * (left_width - visible_width)
        yield (left_line + padding + right_line).rstrip()


def table_lines(keys: list[str], rows: list[TableRow], lang: Lang) -> Iterator[str]:
    """Yield a table of the columns that `keys` names. A column's key also names its heading."""
    headings = [Text(f"report.{key}").say(lang) for key in keys]
    lines: list[Sequence[str]] = []
    for row in rows:
        cells = [row[key] for key in keys]
        lines.extend(zip_longest(*cells, fillvalue=""))
    return in_columns(headings, lines, [key in NUMERIC_COLUMNS for key in keys])


def in_columns(
    headings: Sequence[str], lines: Sequence[Sequence[str]], are_numeric: Sequence[bool]
) -> Iterator[str]:
    """Yield the underlined headings and the lines. A numeric column is aligned to the right."""
    widths = [max(map(len, column)) for column in zip(headings, *lines, strict=True)]
    underlines = ["-" * width for width in widths]
    for line in (headings, underlines, *lines):
        yield "  ".join(map(_aligned, line, widths, are_numeric)).rstrip()


def _aligned(text: str, width: int, is_numeric: bool) -> str:
    return text.rjust(width) if is_numeric else text.ljust(width)
