"""Reading a list of players' names, as a person typed it or as a spreadsheet exported it.

This file splits the text into rows of cells, and checks the names. `name_columns.py` decides which
cells of a table make up a name.
"""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from itertools import dropwhile

from village.formats.name_columns import (
    Row,
    is_heading,
    names_by_header,
    names_by_looks,
    seems_to_have_a_header,
)
from village.formats.text_decoding import too_large
from village.limits import MAX_LISTED_NAMES, MAX_NAME_LIST_BYTES
from village.sheet import name_code
from village.table.entry import name_key, printable, short
from village.words import Text, VillageError

# The characters that may separate the cells of a row. If two occur on equally many lines, we choose
# the earlier one here. The comma is last, because it is often inside a cell: "Martin, Anna;4B".
_DELIMITERS = "\t;|,"
# From this many lines like "Martin, Anna", we trust that each line is one person and not two.
_MIN_LINES_OF_LAST_AND_FIRST = 3
# A line that holds no name: a divider such as "-----", the "```" around text that was copied from a
# chat, a comment that starts with "# ", or Excel's "sep=;".
_NO_CONTENT = re.compile(r"[-=_*:|+\s]*|```\w*|\W?sep=.\W*|# +\w[^,;\t]*[,;\t]*")
# The last line of some exports: "Total: 25", "25 students", "Nombre d’élèves". A word such as
# "Count" is somebody's name if only another name follows it.
_FOOTER = re.compile(
    r"(total|count|effectif|nombre)\b(\W*|.*[\d:].*| (of|d[e’']|students|pupils|players).*)"
    r"|\d+ (students|pupils|players|rows|élèves|joueurs)\b.*|points possible",
    re.IGNORECASE,
)
# A line above the names, such as "Class 4B", "Liste des élèves", "Year 4" or "CM1 B". With a
# capital letter, "Anna List" is a name.
_TITLE = re.compile(
    r"(class|classe|klasse|klassenliste|list|liste|roster|register)\b.*|.* ((?-i:list)|class)"
    r"|.*\b(class|student|pupil|player|name)s? list"
    r"|(year|grade|period|room) \d.*|(cp|c[em][12])\b.*",
    re.IGNORECASE,
)
# A heading that may stand anywhere in a list, such as "Girls:" or "Group 2".
_SUBHEADING = re.compile(r".*:|(group|groupe|team|équipe|table) \d+", re.IGNORECASE)
# What stands before a name in a list: "1.", "2)", "3 -", a bullet, or a box to tick.
_BULLET = re.compile(
    r"^(?:\(?#?\d{1,3} ?[-–.):°/]+(?!\d)|[-–—•·▪◦‣●☐\uf0b7]|\*(?!.*\*)|\[[ x]?\])\s*"
)
# A number with no punctuation after it, as in "1 Anna". We remove it only if every name has one,
# so that "50 Cent" keeps his name.
_BARE_NUMBER = re.compile(r"^\d{1,3} (?=\D)")
# A mail program copies a person as "Anna Martin <anna@example.org>".
_MAIL_ADDRESS = re.compile(r"<[^<>@]+@[^<>@]+>")
# The word before the final player of a typed list, as in "Anna, Ben and Cleo".
_AND = re.compile(r"(?:^| )(?:and|et) ")
# A copy from a web page can bring invisible characters, such as a soft hyphen.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff\u202a-\u202e]")


def parse_names(text: str, source: str) -> list[str]:
    """Return the names in a list, in their order. An error message calls the list `source`.

    Raises VillageError if the list is empty, ambiguous or too long, or if it has a name twice.
    """
    if len(text) > MAX_NAME_LIST_BYTES:
        raise too_large(source, MAX_NAME_LIST_BYTES)
    lines = [line for line in text.splitlines() if not _NO_CONTENT.fullmatch(line)]
    try:
        names = _names_in(lines, source)
    except csv.Error:
        raise VillageError(Text("error.names_quotes", name=source)) from None
    names = _without_numbering(names)
    check_names(names, source)
    return names


def _names_in(lines: list[str], source: str) -> list[str]:
    delimiter = _delimiter(lines)
    rows = _rows(lines, delimiter)
    if (names := names_by_header(rows)) is not None:
        return names

    rows = _without_titles(_without_subheadings(rows))
    if len(rows) == 1:
        return _names_on_one_line(rows[0])
    if delimiter == "," and _is_typed_with_commas(lines):
        return _names_typed_on_several_lines(rows, source)
    if seems_to_have_a_header(rows):
        first_line = short(", ".join(_filled(rows[0])))
        raise VillageError(Text("error.title_or_name", name=source, text=first_line))
    names = names_by_looks(rows)
    if names is None:
        raise VillageError(Text("error.names_columns", name=source))
    # A lone cell above rows of several cells may be a title, or a player with only one name. If it
    # was read as a name, we cannot tell which it is, so we ask the user.
    is_a_table = 2 * sum(len(_filled(row)) > 1 for row in rows) > len(rows)
    if is_a_table and _filled(rows[0]) == names[:1]:
        raise VillageError(Text("error.title_or_name", name=source, text=short(names[0])))
    return names


def _delimiter(lines: list[str]) -> str:
    """Return the delimiter that is on the most lines, not counting text in quotes."""
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    return max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in unquoted))


def _rows(lines: list[str], delimiter: str) -> list[Row]:
    """Return the rows that hold something, without a footer. Raises csv.Error."""
    text = "\n".join(lines)
    if text.count('"') % 2:
        raise csv.Error
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [[_tidy(cell) for cell in cells] for cells in reader]
    return [row for row in rows if any(row) and not _is_footer(row)]


def _is_footer(row: Row) -> bool:
    """In French, "Nombre" is a count. In the Spanish header "Nombre;Apellidos", it is a name."""
    first, *others = _filled(row)
    return bool(_FOOTER.fullmatch(first)) and not any(map(is_heading, others))


def _tidy(cell: str) -> str:
    """Return a cell with single spaces, and with its accents in their usual, composed form."""
    cell = _MAIL_ADDRESS.sub("", _INVISIBLE.sub("", cell))
    cell = unicodedata.normalize("NFC", " ".join(cell.split()))
    # A spreadsheet may write a cell as ="Anna", so that the cell stays text.
    return printable(re.sub(r'^="(.*)"$', r"\1", cell))


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def _without_subheadings(rows: list[Row]) -> list[Row]:
    """Return the rows without lines like "Group 2". If all are like that, they are the players."""
    other_rows = [row for row in rows if not _SUBHEADING.fullmatch(" ".join(_filled(row)))]
    return other_rows or rows


def _without_titles(rows: list[Row]) -> list[Row]:
    """Drop the titles at the top. If every row looks like one, the players are whole classes."""
    return list(dropwhile(_is_title, rows)) or rows


def _is_title(row: Row) -> bool:
    first, *others = _filled(row)
    return not others and (is_heading(first) or bool(_TITLE.fullmatch(first)))


def _names_on_one_line(row: Row) -> list[str]:
    """Read a line such as "Players: Anna, Ben and Cleo"."""
    cells = _filled(row)
    heading, colon, first_name = cells[0].partition(":")
    if colon and is_heading(heading):
        cells[0] = first_name
    names = [*cells[:-1], *_AND.split(cells[-1])]
    return names_by_looks([[name.strip()] for name in names if name.strip()]) or []


def _is_typed_with_commas(lines: list[str]) -> bool:
    """Whether a person typed the commas. A spreadsheet puts no space after a comma.

    A list with a column of numbers or mail addresses is read as a table, even if it was typed.
    """
    unquoted = re.sub(r'"[^"]*"', "x", "\n".join(lines))
    has_other_columns = re.search(r", *\d|^\d+ *,|@", unquoted, re.MULTILINE)
    return ", " in unquoted and not has_other_columns


def _names_typed_on_several_lines(rows: list[Row], source: str) -> list[str]:
    """Read either a "Martin, Anna" on each line, or a list with commas that runs over the lines."""
    widths = [len(row) for row in rows]
    if set(widths) == {2} and all(map(all, rows)) and len(rows) >= _MIN_LINES_OF_LAST_AND_FIRST:
        return [f"{first} {_BULLET.sub('', last)}" for last, first in rows]
    pairs = [row for row in rows if len(row) == 2 and all(row)]
    if pairs and max(widths) == 2 and all(map(all, rows)):
        pair = pairs[0]
        raise VillageError(Text("error.names_pair", name=source, text=short(", ".join(pair))))
    return _names_on_one_line([cell for row in rows for cell in row])


def _without_numbering(names: list[str]) -> list[str]:
    names = [_BULLET.sub("", name) for name in names]
    if len(names) > 1 and all(map(_BARE_NUMBER.match, names)):
        names = [_BARE_NUMBER.sub("", name) for name in names]
    return [name for name in names if name]


def check_names(names: list[str], source: str) -> None:
    """Raise VillageError unless each of these names can have a sheet of its own."""
    if not names:
        raise VillageError(Text("error.no_names", name=source))
    if len(names) > MAX_LISTED_NAMES:
        count = len(names)
        raise VillageError(
            Text("error.too_many_names", name=source, count=count, limit=MAX_LISTED_NAMES)
        )
    seen = set()
    for name in names:
        if not name_code.fits(name):
            limit = name_code.MAX_NAME_BYTES
            raise VillageError(
                Text("error.name_too_long", name=source, player=short(name), limit=limit)
            )
        if name_key(name) in seen:
            raise VillageError(Text("error.name_twice", name=source, player=short(name)))
        seen.add(name_key(name))
