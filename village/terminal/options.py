"""What `--rolls`, `--scores` and `--set` say, and which sheet each of them is for."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from village.file_kind import is_picture
from village.formats.corrections import SheetAnswers, correction
from village.formats.text_decoding import decode, too_large
from village.game.marks import Field, Mark, Rolls, Value
from village.game.rules import SETUP
from village.limits import MAX_LOG_BYTES, MAX_PHOTO_BYTES
from village.reading.sheet_reading import RollCosts
from village.scoring.evidence import costs_of_known_rolls
from village.table.entry import Entry
from village.table.identity.sheet_labels import addresses, sheets_called
from village.table.reading_cache import Reader
from village.terminal.read_files import read_bytes
from village.words import Text, VillageError, listing

# An error about an unknown sheet lists at most this many of the call's sheets.
MAX_SHEETS_LISTED = 12
# A `--rolls` that looks like "dice.txt" was meant as a file, even if no such file exists.
_FILE_NAME = re.compile(r"[^\n]*\.[A-Za-z]\w{1,4}")
# The label of the last turn, such as "Turn 9" or "Manche 9".
_LAST_TURN_LABEL = re.compile(r"(round|turn|tour|manche)\s*9", re.IGNORECASE)


class GivenRolls(NamedTuple):
    """What `--rolls` gave: either the rolls themselves, or a photo of a list."""

    rolls: Rolls | None = None
    # The possible readings of the photographed list, the likeliest first. `settled_rolls` later
    # picks the reading that fits the sheets' drawings.
    lists: tuple[RollCosts, ...] = ()


def read_rolls(argument: str, name_of_text: str = "--rolls") -> GivenRolls:
    """Read the text of a dice log, or the path of a log or of a photo of one.

    If the argument is the text itself, an error message calls it `name_of_text`.
    """
    from village.formats.dicelog import parse_log

    # We avoid `Path.exists`, which raises if the argument is too long to be a file name.
    if not os.path.exists(argument):  # noqa: PTH110
        if _FILE_NAME.fullmatch(argument):
            raise VillageError(Text("error.missing", name=argument))
        if len(os.fsencode(argument)) > MAX_LOG_BYTES:
            raise too_large(name_of_text, MAX_LOG_BYTES)
        return GivenRolls(parse_log(argument, name_of_text))

    data = read_bytes(argument, MAX_PHOTO_BYTES)
    if is_picture(data):
        return _rolls_in_photo(data, argument)
    if len(data) > MAX_LOG_BYTES:
        raise too_large(argument, MAX_LOG_BYTES)
    text, _ = decode(data, argument)
    return GivenRolls(parse_log(text, argument))


def _rolls_in_photo(data: bytes, name: str) -> GivenRolls:
    """Read the rolls in a photo of a dice log.

    Our own network reads a bare list of rolls. Unless the network clearly finds all ten rolls, we
    also try Tesseract, an OCR program that is better at a typed log with words.
    """
    from village.scanner.decode.photo_file import open_pictures
    from village.scanner.dice_list import PLAIN_LIST, read_dice_list
    from village.scanner.typed_log import read_typed_log, why_no_log

    picture = open_pictures(data, name)[0]
    lists = read_dice_list(picture)
    is_plainly_ten_rolls = lists and lists[0].cost < PLAIN_LIST and all(lists[0].rolls)
    if not is_plainly_ten_rolls and (typed := read_typed_log(picture, recognised_rolls)):
        # Tesseract may take printed sums for a log, so its rolls are checked against a village too.
        only_reading = costs_of_known_rolls(typed)
        return GivenRolls(lists=(only_reading,))
    if not lists:
        raise why_no_log(name)
    return GivenRolls(lists=tuple(listed.rolls for listed in lists))


def recognised_rolls(text: str) -> Rolls | None:
    """Return the rolls in a text that tesseract read, or `None` if they cannot be trusted."""
    from village.formats.dicelog import parse_log

    try:
        rolls = parse_log(text, "")
    except VillageError:
        return None
    # Nine rolls are taken as turns 1 to 9. But they could be ten rolls of which Tesseract missed
    # one, and then some rolls would be in the wrong turn. So we need the setup's roll, or a label
    # that names turn 9.
    if rolls[SETUP] or _LAST_TURN_LABEL.search(text):
        return rolls
    return None


def roll_answers(rolls: Rolls) -> dict[Mark, Value]:
    """Turn a list of rolls into answers, which replace whatever dice a sheet has."""
    return {Mark(Field.ROLL, turn): roll for turn, roll in enumerate(rolls)}


def apply(entries: list[Entry], givens: Sequence[SheetAnswers]) -> list[Entry]:
    """Return the entries with each name and each correction given to the sheet that it is for."""
    changed = list(entries)
    if all(entry.failure for entry in entries):
        return changed

    # A renaming finds its sheet by the name that the sheet had before any renaming. That is how two
    # sheets can swap their names.
    for given in givens:
        if given.player is not None:
            index = _chosen_sheet(given, entries, fallback=changed)
            changed[index] = replace(changed[index], player=given.player or None)

    # A correction goes to the sheet that the report shows under that name, which is the new name.
    for given in givens:
        if given.player is None:
            index = _chosen_sheet(given, changed, fallback=entries)
            entry = changed[index].answered(given.answers)
            changed[index] = replace(entry, forgotten=entry.forgotten | given.forgotten)
    return changed


def _chosen_sheet(given: SheetAnswers, entries: list[Entry], fallback: list[Entry]) -> int:
    """Return the index of the one sheet that is meant, or raise VillageError.

    `fallback` is the same sheets under other names. It is tried if no name in `entries` fits.
    """
    readable = [index for index, entry in enumerate(entries) if not entry.failure]
    if name := given.sheet.strip():
        chosen = sheets_called(name, entries) or sheets_called(name, fallback)
    else:
        chosen = readable
    if len(chosen) == 1:
        return chosen[0]

    names = addresses(entries)
    sheets = listing(f"{index + 1} ({names[index]})" for index in readable[:MAX_SHEETS_LISTED])
    example = f"{names[readable[0]]}:{given.typed}"
    key = "error.no_such_sheet" if given.sheet else "error.which_sheet"
    message = Text(key, text=given.typed, sheet=given.sheet, example=example, sheets=sheets)
    raise VillageError(message)


def check_turn_numbers(entries: list[Entry], reader: Reader) -> None:
    """Refuse a turn number that was given for an empty cell."""
    for entry in entries:
        if entry.failure:
            continue
        for mark, turn in entry.answers.items():
            if mark.field is not Field.TURN or turn is None:
                continue
            if reader.read(entry).game.village.cells[mark.at] is None:
                _, _, as_typed = correction(mark, turn).partition("@")
                raise VillageError(Text("error.turn_of_nothing", cell=mark.cell, turn=as_typed))
