"""Finding the names in the rows of a class list, which may also hold ages, addresses and so on.

A *heading* is a cell that announces names, such as "First name". The *header* is the row of column
titles, and its headings say which columns hold names. Without one, we judge columns by their cells.
Wherever we can tell a first name from a last name, the first name is put first.
"""

from __future__ import annotations

import re
import unicodedata
from itertools import zip_longest
from typing import NamedTuple

Row = list[str]

# School software puts a few lines about the class above the header. We allow for this many.
_MAX_ROWS_ABOVE_HEADER = 12
# If each value occurs this many times in a column, on average, the column holds something that
# pupils share, such as a team or a teacher. We call that a *group*. It is not a pupil's name.
_MIN_REPEATS_OF_A_GROUP = 3
# We need this many cells to tell that a column holds numbers, dates or mail addresses.
_MIN_CELLS_OF_DATA = 2

# The patterns below are matched against a heading in lower case, without accents or punctuation.
# They know English and French, and the commonest headings in German, Dutch, Spanish, Italian,
# Portuguese and Polish.
_PERSON = r"(?:student|pupil|child|children|player|participant|member|eleve|enfant|joueur|joueuse"
_PERSON += r"|etudiant|membre|schuler(?: ?in(?:nen)?)?|spieler(?: ?in(?:nen)?)?"
_PERSON += r"|teilnehmer(?: ?in(?:nen)?)?|leerling(?:en)?|alumn[oa]|alunn[oaie]|alun[oa]|uczen)s?"
# The words that may stand around a heading, as in "Pupil's legal name" and "Nom(s) de l'élève".
_WHOSE_BEFORE = rf"(?:{_PERSON} (?:s )?)?(?:legal |preferred )?"
_WHOSE_AFTER = rf"(?: s)?(?: (?:de l |du |des |of )?{_PERSON})?"
_FIRST = r"first ?names?|first|given ?names?|forenames?|prenoms?(?: usuel| 1)?"
_FIRST += r"|vorname(?:n| n)?|rufname|voornaam|roepnaam|primeiro nome|imie"
_LAST = r"last ?names?|last|surnames?|family ?names?|noms? de famille|nom d usage"
_LAST += r"|nachname|familienname|zuname|achternaam|apellidos?|cognome|sobrenome|apelido|nazwisko"
_NAME = r"names?|noms?|namen|naam|nombres?|nome"
_BOTH = rf"(?:{_FIRST}|{_LAST}|{_NAME}) (?:et |and |und |en |[yei] )?(?:{_FIRST}|{_LAST}|{_NAME})"
_FULL = rf"full ?names?|display ?name|nom complet|nom(?:br)?e completo|{_BOTH}"
_FIRST_HEADING = re.compile(rf"{_WHOSE_BEFORE}(?:{_FIRST}){_WHOSE_AFTER}")
_LAST_HEADING = re.compile(rf"{_WHOSE_BEFORE}(?:{_LAST}){_WHOSE_AFTER}")
# "Name" and "Nom" mean the whole name, unless another column holds one part of the name.
_NAME_HEADING = re.compile(rf"{_WHOSE_BEFORE}(?:{_NAME}){_WHOSE_AFTER}")
_FULL_HEADING = re.compile(rf"{_WHOSE_BEFORE}(?:{_FULL}){_WHOSE_AFTER}|{_PERSON}")
_HEADINGS = (_FIRST_HEADING, _LAST_HEADING, _NAME_HEADING, _FULL_HEADING)
# These headings also occur in a pupil's own row, as a role such as "Student" or as a last name.
_AMBIGUOUS_HEADING = re.compile(rf"{_PERSON}|first|last")
_HEADING_OR_LAST_NAME = re.compile(r"childs?|player|first|last")

# These cells are words, but they are not names.
_NOT_A_NAME = re.compile(
    r"[mfgx]|male|female|boy|girl|fille|garçon|masculin|féminin|yes|no|oui|non|true|false|vrai|faux"
    r"|mr\.?|mrs\.?|ms\.?|mme|m\.",
    re.IGNORECASE,
)
# A number, a date or a mail address.
_DATA = re.compile(r"\d[\d\W]*|[^@\s]+@\S+")
# What follows the comma of "Sam Lee, Jr." is not a first name.
_SUFFIX = re.compile(r"[JS]r\.?|I{2,3}|IV")


class _Columns(NamedTuple):
    """The indexes of the columns that make up a name. A whole name counts as a first name."""

    first: int
    last: int | None = None


def is_heading(cell: str) -> bool:
    """Whether a cell, such as "First name" or "Élève", announces names."""
    return any(heading.fullmatch(_plain(cell)) for heading in _HEADINGS)


def names_by_header(rows: list[Row]) -> list[str] | None:
    """Return the names below the header, or `None` if no row is a header.

    A title such as "Students" looks like a header too, so we take the last row near the top that
    has a heading. A mere repeat of the header, as on each page of an export, is skipped.
    """
    header: Row = []
    start = 0
    for index, row in enumerate(rows[: _MAX_ROWS_ABOVE_HEADER + 1]):
        if row != header and any(map(is_heading, row)) and not _is_a_pupil(index, rows, header):
            header, start = row, index + 1
    # In a typed line such as "Anna, Ben, Child", the last word is a name and not a heading.
    headings = [_plain(cell) for cell in header if is_heading(cell)]
    may_be_names = len(rows) == 1 and all(re.fullmatch(_PERSON, cell) for cell in headings)
    if not header or (may_be_names and len(header) > 1):
        return None

    body = [row for row in rows[start:] if row != header]
    if _width(header) == 1 and any(_width(row) > 1 for row in body):
        # A lone word above rows of several cells is a title, and says nothing about the columns.
        return None
    columns = _columns_by_header(header, body)
    return _names(body, columns) if columns else []


def _is_a_pupil(index: int, rows: list[Row], header_above: Row) -> bool:
    """Whether a row that seems to have a heading is a pupil's, as "Ben,Child" may be."""
    row = rows[index]
    columns = [column for column, cell in enumerate(row) if is_heading(cell)]
    if len(columns) > 1 or _is_a_sure_heading(row[columns[0]]):
        return False
    column = columns[0]
    word = row[column]

    if _width(header_above) > 1 and any(map(_is_a_sure_heading, header_above)):
        return True
    # A role, such as "Student", is in the rows of other pupils too.
    other_rows = [other for other in rows if other != row and _width(other) > 1]
    if _width(row) > 1 and any(_cell(other, column) == word for other in other_rows):
        return True
    # A last name, such as "Child", carries on a column of names.
    above = rows[index - 1] if index else []
    follows_a_name = _width(above) == _width(row) and _may_be_a_name(_cell(above, column))
    return follows_a_name and bool(_HEADING_OR_LAST_NAME.fullmatch(_plain(word)))


def _is_a_sure_heading(cell: str) -> bool:
    return is_heading(cell) and not _AMBIGUOUS_HEADING.fullmatch(_plain(cell))


def _width(row: Row) -> int:
    """Return the number of cells that hold something."""
    return sum(map(bool, row))


def seems_to_have_a_header(rows: list[Row]) -> bool:
    """Whether the first row is a header in words that we do not know.

    The sign of that is a word above a column that otherwise holds only numbers, dates or mail
    addresses, as "Ålder" stands above the pupils' ages.
    """
    if not rows or _width(rows[0]) < 2:
        return False
    for top, *below in zip_longest(*rows, fillvalue=""):
        filled = [cell for cell in below if cell]
        is_data = len(filled) >= _MIN_CELLS_OF_DATA and all(map(_DATA.fullmatch, filled))
        if is_data and _may_be_a_name(top):
            return True
    return False


def names_by_looks(rows: list[Row]) -> list[str] | None:
    """Return the names in a table with no header, or `None` if its columns leave them unclear."""
    if not rows:
        return []
    table = enumerate(zip_longest(*rows, fillvalue=""))
    cells = {index: [cell for cell in column if cell] for index, column in table if any(column)}
    if len(cells) == 1:
        return _names(rows, _Columns(*cells))

    indexes = [index for index in cells if _holds_names(cells[index])]
    people = [index for index in indexes if not _holds_groups(cells[index])]
    # A column that repeats itself is usually a group. But in a short list with no more than two
    # columns of words, it may be the last name of brothers and sisters, and so we keep it.
    if len(indexes) > 2 or len(rows) >= 2 * _MIN_REPEATS_OF_A_GROUP:
        indexes = people
    if len(indexes) not in (1, 2):
        return None
    # French lists write the last name in capitals, and usually put it first. So a column that is
    # all in capitals moves to the end.
    indexes.sort(key=lambda index: all(cell.isupper() for cell in cells[index]))
    return _names(rows, _Columns(*indexes))


def _plain(heading: str) -> str:
    """Return a heading in lower case, with no accents, and with a space for any punctuation."""
    letters = unicodedata.normalize("NFKD", heading.casefold())
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", unaccented))


def _columns_by_header(header: Row, body: list[Row]) -> _Columns | None:
    def column_headed(heading: re.Pattern[str]) -> int | None:
        # A column headed "Student" may hold each student's number, or nothing.
        for index, cell in enumerate(header):
            if heading.fullmatch(_plain(cell)) and any(_has_letter(row, index) for row in body):
                return index
        return None

    first, last, name, full = map(column_headed, _HEADINGS)
    if first is not None:
        return _Columns(first, name if last is None else last)
    if name is not None:
        return _Columns(name, last)
    whole_name = last if full is None else full
    return None if whole_name is None else _Columns(whole_name)


def _has_letter(row: Row, index: int) -> bool:
    return any(character.isalpha() for character in _cell(row, index))


def _cell(row: Row, index: int | None) -> str:
    return row[index] if index is not None and index < len(row) else ""


def _holds_names(cells: list[str]) -> bool:
    """Whether most cells of a column are words, and not numbers, dates, classes or addresses."""
    return 2 * sum(map(_may_be_a_name, cells)) > len(cells)


def _may_be_a_name(cell: str) -> bool:
    has_letters = any(character.isalpha() for character in cell)
    return has_letters and not re.search(r"[\d@]", cell) and not _NOT_A_NAME.fullmatch(cell)


def _holds_groups(cells: list[str]) -> bool:
    values = set(cells)
    is_constant = len(cells) > 1 and len(values) == 1
    return is_constant or len(cells) >= _MIN_REPEATS_OF_A_GROUP * len(values)


def _names(rows: list[Row], columns: _Columns) -> list[str]:
    names = [_name(_cell(row, columns.first), _cell(row, columns.last)) for row in rows]
    return [name for name in names if name]


def _name(first: str, last: str) -> str:
    """Join the two parts of a name. Either cell may turn out to hold the whole name."""
    first, last = _first_name_first(first), _first_name_first(last)
    if last.startswith(f"{first} "):
        return last
    if first.endswith(f" {last}"):
        return first
    return f"{first} {last}".strip()


def _first_name_first(cell: str) -> str:
    """Turn "Martin, Anna" into "Anna Martin"."""
    last, _, first = (part.strip() for part in cell.partition(","))
    if "," in first or _SUFFIX.fullmatch(first):
        return cell
    return f"{first} {last}".strip()
