"""A spreadsheet's export whose header names the dice. Its other columns are remarks or numbers."""

from __future__ import annotations

import csv
import re
from typing import NamedTuple

from village.formats.dicelog.log_lines import (
    DIE_NAMES,
    SETUP_WORDS,
    TURN_WORDS,
    BadLine,
    Found,
    Logged,
    LogLine,
    is_comment,
    is_empty,
    is_footer,
    words_beside_dice,
)
from village.formats.dicelog.mentions import NAMES_A_NUMBER
from village.formats.dicelog.roll_text import dice_of, numbers, rolls_of
from village.game.rules import SETUP, Roll

_COLOURS = r"red|blue|white|black|green|yellow|rouge|bleu|blanc|noir|vert|jaune"
_DIE_COLUMN = re.compile(rf"{DIE_NAMES}|die|dice|des?|first|second|[ab]|rolls?|lancers?|{_COLOURS}")
_TURN_COLUMN = re.compile(rf"(?:{TURN_WORDS})s?(?: ?(?:no|number|#))?|#|no\.?|n°")
# "die 1 / die 2", "column1,column2", ",0,1".
_NUMBERED_HEADER = re.compile(rf"(?:\W*(?:{DIE_NAMES}|col[a-z]* ?\d))+\W*|\W?0\W1")
# In a column with such a name, even a cell that holds only "31" is a remark.
_NOTES_COLUMN = re.compile(r"notes|comment\w*|remar[kq]\w*|correct\w*")
# A cell that holds one number, however the spreadsheet wrote it: "12", "3,5", "1.20E+01".
_ONE_NUMBER = re.compile(r"\W?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?\W{0,2}")


class _Columns(NamedTuple):
    dice: list[int]
    turn: int | None
    names: list[str]


def read(lines: list[LogLine]) -> Found | None:
    """`None` if no line is such a header."""
    for at, header in enumerate(lines):
        for delimiter in "\t;,|":
            names = _cells(header.text, delimiter)
            if columns := _columns(names):
                rows = ((line, _cells(line.text, delimiter)) for line in lines[at + 1 :])
                found = _read_rows(
                    [(line, cells) for line, cells in rows if cells != names], columns
                )
                titles = [line for line in lines[:at] if not is_comment(line.text)]
                return found._replace(remarks=[*titles, *found.remarks])
    return None


def _cells(text: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [text]
    return [cell.strip(" '\"=") for cell in cells]


def _columns(names: list[str]) -> _Columns | None:
    dice = [column for column, name in enumerate(names) if _DIE_COLUMN.fullmatch(name)]
    turn = next(
        (c for c, name in enumerate(names) if _TURN_COLUMN.fullmatch(name) and c not in dice[-2:]),
        None,
    )
    if len(dice) == 2 and re.fullmatch(TURN_WORDS, names[dice[0]]) and turn is None:
        turn = dice.pop(0)
    dice = sorted(
        (column for column in dice if column != turn), key=lambda column: numbers(names[column])
    )
    is_header = sum(map(bool, names)) > 1 and not any(name.isdigit() for name in names)
    return _Columns(dice, turn, names) if is_header and len(dice) in (1, 2) else None


def _read_rows(rows: list[tuple[LogLine, list[str]]], columns: _Columns) -> Found:
    with_dice, skipped, remarks = [], [], []
    for line, cells in rows:
        if line.text.startswith("#") or is_empty(line.text):
            continue
        if is_footer(line.text):
            remarks.append(line)
            continue
        cells += [""] * (max(*columns.dice, columns.turn or 0) + 1 - len(cells))
        text = " ".join(re.sub(r",0+$", "", cells[column]) for column in columns.dice)
        turn = None if columns.turn is None else _turn(cells[columns.turn])
        if numbers(text):
            with_dice.append(LogLine(line.number, text, turn))
            remarks += _remarks_in_row(line, cells, columns)
        elif turn is None:
            skipped.append(line)
        elif text.strip(" -:"):
            raise BadLine(line, "not_a_roll")
        else:
            remarks += [
                remark._replace(turn=turn) for remark in _remarks_in_row(line, cells, columns)
            ]
    rolls = rolls_of(with_dice)
    for line in (
        line for line in with_dice if sum(logged.line == line.number for logged in rolls) > 1
    ):
        raise BadLine(line, "not_a_roll")
    return Found(rolls, skipped, remarks)


def _remarks_in_row(line: LogLine, cells: list[str], columns: _Columns) -> list[LogLine]:
    remarks = []
    for column, (name, cell) in enumerate(zip(columns.names, cells, strict=False)):
        if column in columns.dice:
            remarks.append(words_beside_dice(line._replace(text=cell)))
        elif not _is_numeric(name, cell):
            remarks.append(line._replace(text=cell))
    # A note with a comma in it spills past the last column if it was typed without quotes.
    spilled = " ".join(cells[len(columns.names) :]).strip()
    if not _is_numeric("", spilled):
        remarks.append(line._replace(text=spilled))
    return remarks


def _is_numeric(column_name: str, cell: str) -> bool:
    """Whether a cell is a figure, such as a score of "12" or "3+2", and so says nothing about the dice."""
    if _NOTES_COLUMN.fullmatch(column_name):
        return False
    is_column_of_figures = re.search(rf"\b(?:{NAMES_A_NUMBER})\b", column_name)
    return bool(
        _ONE_NUMBER.fullmatch(cell) or (is_column_of_figures and not re.search(r"[a-z]", cell))
    )


def _turn(label: str) -> int | None:
    return (
        SETUP
        if re.search(SETUP_WORDS, label)
        else int(numbers(label)[0][:9])
        if numbers(label)
        else None
    )


def read_row_a_die(lines: list[LogLine]) -> Found | None:
    """A table on its side, with a row named for each die."""
    rows = [
        line
        for line in lines
        if re.match(rf"\W*(?:{DIE_NAMES})\b", line.text) and len(numbers(line.text)) > 4
    ]
    if len(rows) != 2:
        return None
    first, second = (row._replace(text=re.sub(DIE_NAMES, "", row.text)) for row in rows)
    for row in (row for row in (first, second) if re.search(r"[a-z?]", row.text)):
        raise BadLine(row, "not_a_roll")
    if len(dice_of(first)) != len(dice_of(second)):
        raise BadLine(second, "odd_die")
    pairs = zip(dice_of(first), dice_of(second), strict=True)
    other_rows = [line for line in lines if line not in rows]
    return Found([Logged(second.number, None, Roll(*dice)) for dice in pairs], [], other_rows)


def without_numbered_header(lines: list[LogLine]) -> list[LogLine]:
    """A header that only numbers its columns looks like the roll 1 + 2."""
    first = next((line for line in lines if numbers(line.text)), None)
    return [
        line for line in lines if line is not first or not _NUMBERED_HEADER.fullmatch(line.text)
    ]
