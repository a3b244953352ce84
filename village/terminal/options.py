"""What `--rolls`, `--scores` and `--set` say, and which sheet they say it of."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from village.file_kind import is_picture
from village.formats.corrections import SheetAnswers, correction
from village.formats.text_decoding import decode, too_large
from village.game.marks import Field, Mark, Rolls, Value
from village.limits import MAX_LOG_BYTES, MAX_PHOTO_BYTES
from village.reading.sheet_reading import RollCosts
from village.table.entry import Entry
from village.table.identity.sheet_labels import labels, sheets_called
from village.table.reading_cache import Reader
from village.terminal.read_files import read_bytes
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
    from village.scanner.decode.photo_file import open_pictures
    from village.scanner.dice_list import PLAIN_LIST, read_dice_list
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
    answered = list(entries)
    if all(entry.failure for entry in entries):
        return answered
    # Names come first, so that a correction calls a sheet by the name that the report shows.
    for given in sorted(givens, key=lambda given: given.player is None):
        index = _chosen_sheet(
            given, *((answered, entries) if given.player is None else (entries, answered))
        )
        entry = answered[index].answered(given.answers)
        player = entry.player if given.player is None else given.player or None
        answered[index] = replace(entry, player=player, forgotten=entry.forgotten | given.forgotten)
    return answered


def _chosen_sheet(given: SheetAnswers, entries: list[Entry], under_other_names: list[Entry]) -> int:
    """Raises VillageError unless exactly one sheet is meant."""
    readable = [index for index, entry in enumerate(entries) if not entry.failure]
    name = given.sheet.strip()
    chosen = (
        (sheets_called(name, entries) or sheets_called(name, under_other_names))
        if name
        else readable
    )
    if len(chosen) == 1:
        return chosen[0]
    names = labels(entries)
    key = "error.no_such_sheet" if given.sheet else "error.which_sheet"
    sheets = listing(f"{index + 1} ({names[index]})" for index in readable[:MAX_SHEETS_LISTED])
    example = f"{names[readable[0]]}:{given.typed}"
    raise VillageError(
        Text(key, text=given.typed, sheet=given.sheet, example=example, sheets=sheets)
    )


def check_turn_numbers(entries: list[Entry], reader: Reader) -> None:
    """Refuse a turn number that was given for an empty cell."""
    for entry in entries:
        for mark, turn in () if entry.failure else entry.answers.items():
            if (
                mark.field is Field.TURN
                and turn is not None
                and not reader.read(entry).game.village.cells[mark.at]
            ):
                raise VillageError(
                    Text(
                        "error.turn_of_nothing",
                        cell=mark.cell,
                        turn=correction(mark, turn).partition("@")[2],
                    )
                )
