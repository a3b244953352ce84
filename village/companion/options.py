"""What `--rolls`, `--scores` and `--set` say, and which sheet they say it of."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from village.companion.dicelog import parse_log
from village.companion.entry import Entry
from village.companion.files import decode, read_bytes, too_large
from village.companion.questions import parse_correction
from village.companion.table import labels
from village.limits import MAX_LOG_BYTES, MAX_PHOTO_BYTES
from village.scoring.game import Field, Mark, Rolls, Value
from village.scoring.rules import TURNS
from village.words import Text, VillageError, listing

_PICTURES = re.compile(rb"\xff\xd8\xff|\x89PNG|%PDF|RIFF|II\*\x00|MM\x00\*|GIF8|....ftyp", re.DOTALL)


class Given(NamedTuple):
    """Answers for one sheet, as typed. `sheet` is empty if none was named."""

    typed: str
    sheet: str
    answers: dict[Mark, Value]


def read_rolls(argument: str) -> Rolls:
    """From the text of a log, a file of one, or a photo of a typed one."""
    if not os.path.exists(argument):  # noqa: PTH110  (Path's raises on a long text)
        if re.fullmatch(r"[^\n]*\.[A-Za-z]\w{1,4}", argument):
            raise VillageError(Text("error.missing", name=argument))
        data, name = os.fsencode(argument), "--rolls"
    else:
        data, name = read_bytes(argument, MAX_PHOTO_BYTES), argument
        if _PICTURES.match(data):
            from village.scanner.printed import read_typed_log

            return read_typed_log(data, name, _recognised_rolls)
    if len(data) > MAX_LOG_BYTES:
        raise too_large(name, MAX_LOG_BYTES)
    return parse_log(decode(data, name), name)


def _recognised_rolls(text: str) -> Rolls | None:
    try:
        rolls = parse_log(text, "")
    except VillageError:
        return None
    # Nine rolls with no labels could be ten with one line unread.
    return rolls if rolls[0] or re.search(r"(?i)(round|turn|tour|manche)\s*9", text) else None


def roll_answers(rolls: Rolls) -> dict[Mark, Value]:
    return {Mark(Field.ROLL, turn): roll for turn, roll in enumerate(rolls)}


def parse_scores(typed: str) -> Given:
    sheet, _, text = typed.rpartition(":")
    words = re.findall(r"[^\s,;\[\]()+]+", text)
    if len(words) != len(TURNS) - 1 or not all(re.fullmatch(r"[0-9]{1,3}|[-?._]|null", word) for word in words):
        raise VillageError(Text("error.bad_scores", text=typed))
    return Given(
        typed, sheet, {Mark(Field.SCORE, t): int(word) if word.isdigit() else None for t, word in enumerate(words, 1)}
    )


def parse_set(typed: str) -> Given:
    sheet, _, text = typed.rpartition(":")
    answer = parse_correction(text)
    if answer is None:
        raise VillageError(Text("error.bad_set", text=typed))
    return Given(typed, sheet, dict([answer]))


def apply(entries: list[Entry], givens: Iterable[Given]) -> None:
    """Add the answers to the sheets that they name: by label, number, player or path."""
    names = labels(entries)
    readable = [index for index, entry in enumerate(entries) if not isinstance(entry.content, Text)]
    sheets = listing([f"{index + 1} ({names[index]})" for index in readable[:12]] or ["-"])
    numbered = []
    for given in givens if readable else ():
        chosen = _named(given.sheet.strip(), entries, names) if given.sheet else readable
        if len(chosen) != 1:
            key = "error.no_such_sheet" if given.sheet else "error.which_sheet"
            example = f"{names[readable[0]]}:{given.typed}"
            raise VillageError(Text(key, text=given.typed, sheet=given.sheet, example=example, sheets=sheets))
        entry = entries[chosen[0]]
        entry.answers |= given.answers
        numbered += [
            (entry, mark, turn) for mark, turn in given.answers.items() if mark.field is Field.TURN and turn is not None
        ]
    for entry, mark, turn in numbered:
        if not isinstance(entry.content, Text) and not entry.reading().game.village.cells[mark.at]:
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
