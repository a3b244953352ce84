"""Dice logs, in every form that people type or export."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from village.scoring.game import Rolls
from village.scoring.rules import FACES, LAST_TURN, SETUP, TURNS, Roll
from village.words import Text, VillageError

LOG_FORMAT = 1
HEADER = f"# village dice log, format {LOG_FORMAT}"

# These match text that is in lower case and has lost its accents.
_HEADER = re.compile(r"village dice log, format (\d{1,9})")
_SETUP = r"set[ -]?up|start|initial\w*|depart|debut|mise en place|preparation|installation"
_TURN = r"round|turn|tour|manche|roll|throw|lancer|jet"
_LABEL = re.compile(
    rf"\b(?:(?:{_SETUP})\b(?:\W{{0,3}}\b0\b)?|(?:{_TURN}|t|r)\s{{0,3}}(?:#|no\.?|n°)?\s{{0,3}}(\d{{1,3}})(?!\d))"
)
_NUMBERED = re.compile(rf"^[\s*#-]{{0,3}}(\d{{1,2}})(?:st|nd|rd|th|er|eme|e)?\s?(?:\b(?:{_TURN})\b|[.):]\s)")
_DIE_NAME = r"(?:die|dice|des?|d)[ _]?(?:[12ab]|one|two)|(?:first|second|1st|2nd|premier|deuxieme) (?:die|dice|de)"
_DIE_COLUMN = re.compile(rf"{_DIE_NAME}|die|dice|des?|first|second|[ab]|rolls?|lancers?")
_TURN_COLUMN = re.compile(rf"(?:{_TURN})s?(?: ?(?:no|number|#))?|#|no\.?|n°")
_FOOTER = re.compile(r"\W*(?:grand )?(?:totals?|totaux|sum|somme|exported|generated|page)\b")
# A spreadsheet's error values start with # but are not comments.
_CELL_ERROR = re.compile(r"#(?:div/0!|n/a|ref!|val\w+!|num!|nom\w*[?!]|name\?)")
_DATE_OR_TIME = re.compile(
    r"(?<![\d/.-])(?:(?:19|20)\d\d-\d\d-\d\d|\d\d?([/.])\d\d\1(?:20)?\d\d)(?![\d/.-])(?:[ t]\d\d:\d\d(?::\d\d)?)?"
    r"|\b\d\d?(?:h\d{0,2}|(?::\d\d)? ?[ap]m)\b"
)
_COMMENT = r"(?:^|\s)(?:#(?!\d)|//).*"
_FACES = {0x2680 + face - 1: f" {face} " for face in FACES}


class _Line(NamedTuple):
    number: int
    text: str
    turn: int | None = None


class _Entry(NamedTuple):
    line: int
    turn: int | None
    roll: Roll


class _BadLine(Exception):
    def __init__(self, line: int, key: str, **values: object) -> None:
        self.line, self.cause = line, Text(f"error.{key}", **values)


def parse_log(text: str, name: str, unfinished: bool = False) -> Rolls:
    """Ten rolls by turn, `None` where there is none. Raises VillageError with the line and the cause.

    A log may stop early only if `unfinished` says so, or if `village roll` wrote it: otherwise a roll was lost.
    """
    plain = unicodedata.normalize("NFKD", text.translate(_FACES)).lower()
    plain = "".join(char for char in plain if unicodedata.category(char) not in ("Mn", "Cf"))
    if header := _HEADER.search(plain):
        unfinished = True
        if int(header[1]) > LOG_FORMAT:
            raise VillageError(Text("error.newer", name=name, found=header[1], known=LOG_FORMAT))
    plain = _DATE_OR_TIME.sub(" ", _CELL_ERROR.sub("error", plain))
    lines = [_Line(number, line.strip(" ")) for number, line in enumerate(plain.splitlines(), 1)]
    try:
        table = _from_table(lines)
        entries = _from_notes(lines) if table is None else table
        only_headings = table is not None or all(line.text[:1] in ("", "#") for line in lines)
        if not entries and not (unfinished and only_headings):
            raise VillageError(Text("error.no_rolls", name=name))
        if len(entries) < len(TURNS) and all(entry.turn is None for entry in entries):
            _check_nothing_lost(lines, entries)
        return _by_turn(entries, unfinished)
    except _BadLine as bad:
        raise VillageError(Text("error.at_line", name=name, line=bad.line, cause=bad.cause)) from None


def _check_nothing_lost(lines: list[_Line], entries: list[_Entry]) -> None:
    """Ten rolls with one passed over would read as nine, each a turn late."""
    counts = Counter(entry.line for entry in entries)
    for line in lines[entries[0].line - 1 :] if entries else ():
        text = re.sub(_COMMENT, "", line.text)
        if counts[line.number] > 1:
            lost = re.search(r"\?|\d.*\b(?!and\b|et\b)[a-z]", text)
        elif counts[line.number] or _FOOTER.match(text):
            lost = None
        else:
            lost = re.search(r"[\w?]" if line.number < entries[-1].line else r"[\d?]|error", text)
        if lost:
            raise _BadLine(line.number, "not_a_roll", text=_quote(line))


def _numbers(text: str) -> list[str]:
    """A spreadsheet may write 3 as 3.0, 3,00, 3.00E+00 or 03."""
    return [
        number.lstrip("0") or "0"
        for number in re.findall(r"[0-9]+", re.sub(r"(?<=\d)(?:\.0+|,00)(?:e\+?0+)?(?!\d)", "", text))
    ]


def _dice(line: _Line) -> list[int]:
    dice: list[int] = []
    for number in _numbers(line.text):
        if len(number) % 2 == 0 and len(dice) % 2:
            raise _BadLine(line.number, "odd_die", text=_quote(line))
        for digit in number:
            if int(digit) not in FACES:
                raise _BadLine(line.number, "bad_die", value=digit if digit != "0" else number[:12])
            dice.append(int(digit))
    return dice


def _quote(line: _Line) -> str:
    return " ".join(line.text.split())[:60]


def _rolls(line: _Line) -> list[_Entry]:
    """The rolls on a line. Where commas part the rolls, each part must be whole."""
    if summed := re.search(r"(?:=|(?<=\d)\s*\((?=\d+\)))\s*([0-9]{1,2})\W*$", line.text):
        dice = _dice(line._replace(text=line.text[: summed.start()])) if _numbers(line.text[: summed.start()]) else []
        if dice and sum(dice) != int(summed[1]):
            raise _BadLine(line.number, "bad_sum", text=_quote(line))
        line = line._replace(text=line.text[: summed.start()]) if dice else line
    bracketed = re.findall(r"[(\[]([^()\[\]]*)[)\]]", line.text)
    for parts in (bracketed, re.split(r"[,;|/]", line.text), line.text.split()):
        counts = [len("".join(_numbers(part))) for part in parts]
        if counts.count(2) > 1 and (odd := next((p for p, n in zip(parts, counts, strict=True) if n % 2), None)):
            _dice(line._replace(text=odd))
            raise _BadLine(line.number, "odd_die", text=_quote(line._replace(text=odd)))
    dice = _dice(line)
    if len(dice) % 2:
        raise _BadLine(line.number, "odd_die", text=_quote(line))
    if line.turn is not None and len(dice) > 2:
        raise _BadLine(line.number, "not_a_roll", text=_quote(line))
    return [_Entry(line.number, line.turn, Roll(*dice[at : at + 2])) for at in range(0, len(dice), 2)]


def _cells(text: str, delimiter: str) -> list[str]:
    try:
        return [
            cell.strip(" '\"=") for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
        ]
    except csv.Error:
        return [text]


def _from_table(lines: list[_Line]) -> list[_Entry] | None:
    """A table whose header names the dice. Its other columns may hold anything."""
    for at, header in enumerate(lines):
        for delimiter in "\t;,|":
            names = _cells(header.text, delimiter)
            dice = [column for column, name in enumerate(names) if _DIE_COLUMN.fullmatch(name)]
            turn = next(
                (c for c, name in enumerate(names) if _TURN_COLUMN.fullmatch(name) and c not in dice[-2:]), None
            )
            if len(dice) == 2 and re.fullmatch(_TURN, names[dice[0]]) and turn is None:
                turn = dice.pop(0)
            dice = sorted((column for column in dice if column != turn), key=lambda column: _numbers(names[column]))
            if len(dice) in (1, 2) and sum(map(bool, names)) > 1 and not any(name.isdigit() for name in names):
                rows = [(line, _cells(line.text, delimiter)) for line in lines[at + 1 :]]
                return list(_table_rows([row for row in rows if row[1] != names], dice, turn))
    return None


def _table_rows(rows: list[tuple[_Line, list[str]]], dice: list[int], turn: int | None) -> Iterator[_Entry]:
    for line, cells in rows:
        if line.text.startswith("#") or _FOOTER.match(line.text):
            continue
        cells += [""] * (max(*dice, turn or 0) + 1 - len(cells))
        text = " ".join(re.sub(r",0+$", "", cells[column]) for column in dice)
        label = "" if turn is None else cells[turn]
        number = SETUP if re.search(_SETUP, label) else int(_numbers(label)[0][:9]) if _numbers(label) else None
        found = _rolls(_Line(line.number, text, number))
        if len(found) > 1 or (text.strip(" -:") and not found and number is not None):
            raise _BadLine(line.number, "not_a_roll", text=_quote(line))
        yield from found


def _labelled(line: _Line) -> Iterator[_Line]:
    """The line cut at each label like `Setup` or `Round 3`."""
    labels = list(_LABEL.finditer(line.text))
    numbered = _NUMBERED.match(line.text)
    if (
        numbered
        and len("".join(_numbers(line.text))) > 2
        and not any(label.start() >= numbered.end() for label in labels)
    ):
        yield _Line(line.number, line.text[numbered.end() :], int(numbered[1]))
        return
    # In "roll 3 5" and "roll 35" the number is dice, not a turn.
    if not labels or re.fullmatch(r"\W*(?:roll|throw|lancer|jet)\s*\d[^\d:=]{0,3}\d\W*", line.text):
        yield line._replace(text=re.sub(_TURN, "", line.text))
        return
    for label, end in zip(labels, [label.start() for label in labels[1:]] + [None], strict=True):
        yield _Line(line.number, line.text[label.end() : end], int(label[1] or SETUP))


def _from_notes(lines: list[_Line]) -> list[_Entry]:
    lines = [
        line._replace(text=re.sub(rf"{_COMMENT}|(?<=\d)\s*\([^()]*[a-z]{{3}}[^()]*\)", "", line.text)) for line in lines
    ]
    lines = [line for line in lines if _numbers(line.text) and not _FOOTER.match(line.text)]
    rows = [line for line in lines if re.match(rf"\W*(?:{_DIE_NAME})\b", line.text) and len(_numbers(line.text)) > 4]
    if len(rows) == 2:
        return _from_two_rows(*(row._replace(text=re.sub(_DIE_NAME, "", row.text)) for row in rows))
    parts = [
        part._replace(text=re.sub(rf"\b(?:{_DIE_NAME})\b(?=\W+\d)", "", part.text))
        for line in lines
        for part in _labelled(line)
    ]
    parts = [part for part in parts if _numbers(part.text)]
    # A header that only numbers its columns: "die 1 / die 2", "column1,column2", ",0,1".
    if parts and re.fullmatch(rf"(?:\W*(?:{_DIE_NAME}|col[a-z]* ?\d))+\W*|\W?0\W1", lines[0].text):
        parts = [part for part in parts if part.number != lines[0].number]

    def is_title(part: _Line) -> bool:
        wordy = re.search(r"[a-z]{2}", re.sub(r"\b(?:and|et|dice|des|rolls?|lancers?|s)\b", "", part.text))
        dated = re.search(r"\b(?:19|20)\d\d\b", part.text)
        return bool(dated or (part.turn is None and wordy and len(_numbers(part.text)) < 9))

    titles = []
    while parts and is_title(parts[0]):
        titles.append(parts.pop(0))
    while parts and is_title(parts[-1]) and len("".join(_numbers(parts[-1].text))) != 2:
        parts.pop()
    entries = _from_bare(parts)
    for title in titles if len(entries) < len(TURNS) else ():
        has_die_cell = any(re.fullmatch(r"[1-6]", cell.strip()) for cell in re.split(r"[,;\t]", title.text))
        if has_die_cell or re.fullmatch(r"[1-6]{2}", "".join(_numbers(title.text))):
            raise _BadLine(title.number, "title_or_roll", text=_quote(title))
    return entries


def _from_two_rows(first: _Line, second: _Line) -> list[_Entry]:
    firsts, seconds = _dice(first), _dice(second)
    if len(firsts) != len(seconds):
        raise _BadLine(second.number, "odd_die", text=_quote(second))
    return [_Entry(second.number, None, Roll(*dice)) for dice in zip(firsts, seconds, strict=True)]


def _from_bare(parts: list[_Line]) -> list[_Entry]:
    """Lines of numbers, perhaps with a column of turns before the dice or one of sums after them."""
    rows = [_numbers(part.text) for part in parts if part.turn is None]
    two_rows = len(rows) == len(parts) == 2 and all(len("".join(row)) == len("".join(rows[0])) >= 9 for row in rows)
    if two_rows and len(set(re.findall(r"(?<=\d)\D*(?=\d)", parts[0].text))) == 1:
        raise _BadLine(parts[0].number, "two_rows")
    if len(rows) == len(parts) > len(TURNS) and all(len("".join(row)) == 1 for row in rows) and len(rows) % 2 == 0:
        parts = [_Line(b.number, f"{a.text} {b.text}") for a, b in zip(parts[::2], parts[1::2], strict=True)]
    elif rows and sum(len("".join(row)) in (3, 4, 5, 6) for row in rows) > len(rows) / 2:
        firsts = [int(row[0][:9]) for row in rows]
        counting = sum(abs(after - before) == 1 for before, after in pairwise(firsts)) >= 0.7 * (len(rows) - 1)
        if (counting or len(set(firsts)) >= LAST_TURN) and all(
            len(row[0]) == 1 or row[0] in ("10", "11", "12") for row in rows
        ):
            parts = [_without_turn_column(part) if part.turn is None else part for part in parts]
    if parts and all(len(row := _numbers(part.text)) == 3 and _adds_up(row) for part in parts):
        parts = [part._replace(text=" ".join(_numbers(part.text)[:2])) for part in parts]
    return [entry for part in parts for entry in _rolls(part)]


def _adds_up(row: list[str]) -> bool:
    return max(map(len, row)) <= 2 and int(row[0]) + int(row[1]) == int(row[2])


def _without_turn_column(part: _Line) -> _Line:
    turn, *rest = _numbers(part.text)
    return _Line(part.number, " ".join(rest), int(turn))


def _by_turn(entries: list[_Entry], unfinished: bool) -> Rolls:
    if all(entry.turn is None for entry in entries):
        if len(entries) > len(TURNS) or (len(entries) < LAST_TURN and not unfinished):
            raise _BadLine(entries[: len(TURNS) + 1][-1].line, "roll_count", count=len(entries))
        turn = SETUP if len(entries) == LAST_TURN and not unfinished else SETUP - 1
    else:
        turn = SETUP - 1
        # Ten rolls counted from 1 start with the setup all the same.
        if sorted(entry.turn or 0 for entry in entries) == [turn + 1 for turn in TURNS]:
            entries = [entry._replace(turn=(entry.turn or 0) - 1) for entry in entries]
    rolls: dict[int, _Entry] = {}
    for entry in entries:
        turn = turn + 1 if entry.turn is None else entry.turn
        if turn in rolls or turn > LAST_TURN:
            raise _BadLine(entry.line, "turn_twice" if turn in rolls else "turn_beyond", turn=turn)
        rolls[turn] = entry
    for turn in range(1, (max(rolls, default=0) if unfinished else LAST_TURN) + 1):
        if turn not in rolls:
            after = rolls[min((later for later in rolls if later > turn), default=max(rolls))]
            raise _BadLine(after.line, "turn_missing", turn=turn)
    return tuple(rolls[turn].roll if turn in rolls else None for turn in TURNS)
