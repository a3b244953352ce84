"""What `--rolls`, `--scores` and `--set` say, and which sheet they say it of."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from village.formats.corrections import SheetAnswers
from village.formats.file_kind import is_picture
from village.formats.text import decode, too_large
from village.limits import MAX_LOG_BYTES, MAX_PHOTO_BYTES
from village.reading.verdict import RollCosts
from village.scoring.game import Field, Mark, Rolls, Value
from village.table.entry import Entry
from village.table.ranking import labels
from village.table.reader import Reader
from village.terminal.files import read_bytes
from village.words import Text, VillageError, listing

MAX_SHEETS_LISTED = 12


class GivenRolls(NamedTuple):
    """The rolls themselves, or else the ways to read a handwritten list, which the sheets must settle."""

    rolls: Rolls | None = None
    lists: tuple[RollCosts, ...] = ()


def read_rolls(argument: str) -> GivenRolls:
    """From the text of a log, a file of one, or a photo of one."""
    from village.formats.dicelog import parse_log

    if not os.path.exists(argument):  # noqa: PTH110  (Path's raises on a long text)
        if re.fullmatch(r"[^\n]*\.[A-Za-z]\w{1,4}", argument):
            raise VillageError(Text("error.missing", name=argument))
        data, name = os.fsencode(argument), "--rolls"
    else:
        data, name = read_bytes(argument, MAX_PHOTO_BYTES), argument
        if is_picture(data):
            return _from_photo(data, name)
    if len(data) > MAX_LOG_BYTES:
        raise too_large(name, MAX_LOG_BYTES)
    text, _ = decode(data, name)
    return GivenRolls(parse_log(text, name))


def _from_photo(data: bytes, name: str) -> GivenRolls:
    """Unless it is plainly a list of ten rolls, it may be a typed log among words, which tesseract reads better."""
    from village.scanner.dice_list import PLAIN_LIST, read_dice_list
    from village.scanner.photo import open_pictures
    from village.scanner.typed_log import read_typed_log

    picture = open_pictures(data, name)[0]
    lists = read_dice_list(picture)
    is_plain = lists and lists[0].cost < PLAIN_LIST and all(lists[0].rolls)
    if not is_plain and (typed := read_typed_log(picture, recognised_rolls)):
        return GivenRolls(typed)
    if not lists:
        raise VillageError(Text("error.log_photo", name=name))
    return GivenRolls(lists=tuple(listed.rolls for listed in lists))


def recognised_rolls(text: str) -> Rolls | None:
    from village.formats.dicelog import parse_log

    try:
        rolls = parse_log(text, "")
    except VillageError:
        return None
    # Nine rolls with no labels could be ten with one line unread.
    return rolls if rolls[0] or re.search(r"(?i)(round|turn|tour|manche)\s*9", text) else None


def roll_answers(rolls: Rolls) -> dict[Mark, Value]:
    return {Mark(Field.ROLL, turn): roll for turn, roll in enumerate(rolls)}


def apply(entries: list[Entry], givens: Iterable[SheetAnswers]) -> list[Entry]:
    """The entries with the answers and names for the sheets that they name: by label, number, player or path."""
    names, answered = labels(entries), list(entries)
    readable = [index for index, entry in enumerate(entries) if not entry.failure]
    # Names come first, so that a correction may call a sheet by its new one.
    for given in sorted(givens, key=lambda given: given.player is None) if readable else ():
        sheet = given.sheet.strip()
        chosen = (_named(sheet, entries, names) or _named(sheet, answered, labels(answered))) if sheet else readable
        if len(chosen) != 1:
            key = "error.no_such_sheet" if given.sheet else "error.which_sheet"
            sheets = listing(f"{index + 1} ({names[index]})" for index in readable[:MAX_SHEETS_LISTED])
            example = f"{names[readable[0]]}:{given.typed}"
            raise VillageError(Text(key, text=given.typed, sheet=given.sheet, example=example, sheets=sheets))
        answered[chosen[0]] = answered[chosen[0]].answered(given.answers)
        if given.player is not None:
            answered[chosen[0]] = replace(answered[chosen[0]], player=given.player or None)
    return answered


def check_turn_numbers(entries: list[Entry], reader: Reader) -> None:
    """Refuse a turn number that was given for an empty cell."""
    for entry in entries:
        for mark, turn in () if entry.failure else entry.answers.items():
            if mark.field is Field.TURN and turn is not None and not reader.read(entry).game.village.cells[mark.at]:
                raise VillageError(Text("error.turn_of_nothing", cell=mark.cell, turn=turn))


def _named(sheet: str, entries: list[Entry], names: list[str]) -> list[int]:
    ways = (
        names,
        [str(number) for number in range(1, len(entries) + 1)],
        [entry.source for entry in entries],
        [PurePath(entry.source).name for entry in entries],
        [PurePath(entry.source).stem for entry in entries],
    )
    matches = ([index for index, name in enumerate(way) if name.casefold() == sheet.casefold()] for way in ways)
    return next((found for found in matches if found), [])
