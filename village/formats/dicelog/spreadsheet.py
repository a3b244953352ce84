"""Reading a spreadsheet's export, in which a header names the columns or the rows of the dice."""

from __future__ import annotations

import csv
import re
from typing import NamedTuple

from village.formats.dicelog.log_lines import (
    BadLine,
    LogContents,
    LoggedRoll,
    LogLine,
    is_comment,
    is_empty,
    is_footer,
    words_beside_dice,
)
from village.formats.dicelog.mentions import NAMES_A_NUMBER
from village.formats.dicelog.roll_text import dice_of, numbers_in, rolls_of
from village.formats.dicelog.words_for_turns_and_dice import DIE_NAMES, SETUP_WORDS, TURN_WORDS
from village.game.rules import SETUP, Roll

# The characters that may separate the cells of a row, in the order in which they are tried.
_DELIMITERS = "\t;,|"
# People name the two dice by their colours too.
_COLOURS = r"red|blue|white|black|green|yellow|rouge|bleu|blanc|noir|vert|jaune"
# The name of a column that holds one die or both dice: "die 1", "first", "a", "roll", "red".
_DIE_COLUMN = re.compile(rf"{DIE_NAMES}|die|dice|des?|first|second|[ab]|rolls?|lancers?|{_COLOURS}")
# The name of the column of turns: "turn", "round number", "#", "no.".
_TURN_COLUMN = re.compile(rf"(?:{TURN_WORDS})s?(?: ?(?:no|number|#))?|#|no\.?|n°")
# A header that only numbers its columns: "die 1 / die 2", "column1,column2", or pandas' ",0,1".
_NUMBERED_HEADER = re.compile(rf"(?:\W*(?:{DIE_NAMES}|col[a-z]* ?\d))+\W*|\W?0\W1")
# In a column named "notes", "comments" or the like, even a cell that holds only "31" is a remark.
_NOTES_COLUMN = re.compile(r"notes|comment\w*|remar[kq]\w*|correct\w*")
# A cell that holds one number, however the spreadsheet wrote it: "12", "3,5", "1.20e+01".
_ONE_NUMBER = re.compile(r"\W?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?\W{0,2}")
# A table may have a row for each die, like "die 1,3,2,6,1". Such a row has at least this many
# numbers, counting the 1 of "die 1".
_MIN_NUMBERS_IN_A_DIE_ROW = 5
# Only this many digits of a turn are read, because `int` refuses a number of thousands of digits.
_MAX_TURN_DIGITS = 9


class _Header(NamedTuple):
    # The indexes of the two columns of dice, or of the one column that holds both dice.
    dice_columns: list[int]
    turn_column: int | None
    # The name of every column.
    names: list[str]
    delimiter: str


def read(lines: list[LogLine]) -> LogContents | None:
    """Read the rows below the first header that names the dice. Returns `None` if there is none."""
    for index, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            if header := _as_header(line, delimiter):
                contents = _read_rows(lines[index + 1 :], header)
                titles = [title for title in lines[:index] if not is_comment(title.text)]
                return contents._replace(remarks=[*titles, *contents.remarks])
    return None


def _cells(text: str, delimiter: str) -> list[str]:
    try:
        reader = csv.reader([text], delimiter=delimiter, skipinitialspace=True)
        cells = next(reader, [])
    except csv.Error:
        return [text]
    # A spreadsheet may write a cell as '3 or as ="3", so that the cell stays text.
    return [cell.strip(" '\"=") for cell in cells]


def _as_header(line: LogLine, delimiter: str) -> _Header | None:
    """Return the header that a line is, or `None` if the line does not name the dice."""
    names = _cells(line.text, delimiter)
    filled_names = [name for name in names if name]
    if len(filled_names) < 2 or any(name.isdigit() for name in names):
        return None

    dice_columns = [column for column, name in enumerate(names) if _DIE_COLUMN.fullmatch(name)]
    turn_column = _turn_column(names, dice_columns)
    if turn_column in dice_columns:
        dice_columns.remove(turn_column)
    if len(dice_columns) not in (1, 2):
        return None
    # "Die 1" is the first die even if its column comes after "Die 2".
    dice_columns.sort(key=lambda column: numbers_in(names[column]))
    return _Header(dice_columns, turn_column, names, delimiter)


def _turn_column(names: list[str], dice_columns: list[int]) -> int | None:
    """Return the index of the column of turns, if there is one.

    A name like "roll" suits both turns and dice. It names the turns in "roll, die 1, die 2" and in
    "roll, dice", but it names the dice in "turn, roll".
    """
    for column, name in enumerate(names):
        if _TURN_COLUMN.fullmatch(name) and column not in dice_columns[-2:]:
            return column
    if len(dice_columns) == 2 and re.fullmatch(TURN_WORDS, names[dice_columns[0]]):
        return dice_columns[0]
    return None


def _read_rows(lines: list[LogLine], header: _Header) -> LogContents:
    with_dice = []
    skipped = []
    remarks = []
    last_needed_column = max(*header.dice_columns, header.turn_column or 0)
    for line in lines:
        cells = _cells(line.text, header.delimiter)
        repeats_header = cells == header.names
        if repeats_header or line.text.startswith("#") or is_empty(line.text):
            continue
        if is_footer(line.text):
            remarks.append(line)
            continue
        while len(cells) <= last_needed_column:
            cells.append("")

        dice_text = _dice_text(cells, header)
        turn = _turn_of_row(cells, header)
        if numbers_in(dice_text):
            with_dice.append(LogLine(line.number, dice_text, turn))
            remarks += _remarks_in_row(line, cells, header)
        elif turn is None:
            skipped.append(line)
        elif dice_text.strip(" -:"):
            raise BadLine(line, "not_a_roll")
        else:
            # The row names a turn and has no dice, so its remarks are about that turn.
            for remark in _remarks_in_row(line, cells, header):
                remarks.append(remark._replace(turn=turn))

    rolls = rolls_of(with_dice)
    _check_one_roll_a_row(with_dice, rolls)
    return LogContents(rolls, skipped, remarks)


def _dice_text(cells: list[str], header: _Header) -> str:
    """Return the text of a row's dice. A French spreadsheet's "3,0" becomes "3"."""
    dice = [re.sub(r",0+$", "", cells[column]) for column in header.dice_columns]
    return " ".join(dice)


def _turn_of_row(cells: list[str], header: _Header) -> int | None:
    if header.turn_column is None:
        return None
    label = cells[header.turn_column]
    if re.search(SETUP_WORDS, label):
        return SETUP
    if numbers := numbers_in(label):
        return int(numbers[0][:_MAX_TURN_DIGITS])
    return None


def _check_one_roll_a_row(rows: list[LogLine], rolls: list[LoggedRoll]) -> None:
    lines_of_rolls = [logged.line for logged in rolls]
    for row in rows:
        if lines_of_rolls.count(row.number) > 1:
            raise BadLine(row, "not_a_roll")


def _remarks_in_row(line: LogLine, cells: list[str], header: _Header) -> list[LogLine]:
    remarks = []
    for column, (name, cell) in enumerate(zip(header.names, cells, strict=False)):
        remark = line._replace(text=cell)
        if column in header.dice_columns:
            remarks.append(words_beside_dice(remark))
        elif not _is_numeric(name, cell):
            remarks.append(remark)
    # A note with a comma in it spills past the last column if it was typed without quotes.
    spilled = " ".join(cells[len(header.names) :]).strip()
    if not _is_numeric("", spilled):
        remarks.append(line._replace(text=spilled))
    return remarks


def _is_numeric(column_name: str, cell: str) -> bool:
    """Whether a cell holds only a number or a sum, like a score of "12" or "3+2".

    Such a cell says nothing about the dice, so it is not a remark.
    """
    if _NOTES_COLUMN.fullmatch(column_name):
        return False
    if _ONE_NUMBER.fullmatch(cell):
        return True
    is_column_of_figures = re.search(rf"\b(?:{NAMES_A_NUMBER})\b", column_name)
    has_letters = re.search(r"[a-z]", cell)
    return bool(is_column_of_figures) and not has_letters


def read_sideways_table(lines: list[LogLine]) -> LogContents | None:
    """Read a table that has a row for each die, like "die 1,3,2,6,1" above "die 2,5,2,1,4".

    Returns `None` unless the log has exactly two such rows.
    """
    die_rows = [line for line in lines if _is_row_of_one_die(line)]
    if len(die_rows) != 2:
        return None
    first_row = _without_die_name(die_rows[0])
    second_row = _without_die_name(die_rows[1])
    first_dice = dice_of(first_row)
    second_dice = dice_of(second_row)
    if len(first_dice) != len(second_dice):
        raise BadLine(second_row, "odd_die")
    rolls = [
        LoggedRoll(second_row.number, None, Roll(first, second))
        for first, second in zip(first_dice, second_dice, strict=True)
    ]
    other_rows = [line for line in lines if line not in die_rows]
    return LogContents(rolls, skipped=[], remarks=other_rows)


def _is_row_of_one_die(line: LogLine) -> bool:
    if not re.match(rf"\W*(?:{DIE_NAMES})\b", line.text):
        return False
    return len(numbers_in(line.text)) >= _MIN_NUMBERS_IN_A_DIE_ROW


def _without_die_name(row: LogLine) -> LogLine:
    """Return a die's row without its name. Raises BadLine if words or a "?" are left."""
    row = row._replace(text=re.sub(DIE_NAMES, "", row.text))
    if re.search(r"[a-z?]", row.text):
        raise BadLine(row, "not_a_roll")
    return row


def without_numbered_header(lines: list[LogLine]) -> list[LogLine]:
    """Leave out a header like "column1,column2", which would otherwise read as the roll 1 2."""
    first_with_numbers = next((line for line in lines if numbers_in(line.text)), None)
    if first_with_numbers and _NUMBERED_HEADER.fullmatch(first_with_numbers.text):
        return [line for line in lines if line is not first_with_numbers]
    return lines
