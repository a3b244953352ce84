"""Reading a game record: the JSON edge on the way in."""

from __future__ import annotations

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any

from village.formats.corrections import parse_correction
from village.formats.version import RECORD_FORMAT
from village.game.board import CELL_NAMES, CELLS, COLUMNS, ROWS, Village
from village.game.marks import MAX_WRITTEN, NO_ROLLS, NO_WINDOWS, Game, Rolls, Window
from village.game.rules import FACES, TURNS, Roll
from village.limits import MAX_RECORD_SHEETS
from village.reading.sheet_reading import Doubt
from village.table.entry import Entry, Failure, Typed
from village.words import Text, VillageError

# A doubt has no more options than there are rolls.
MAX_OPTIONS = 40


def parse_record(text: str, name: str) -> list[Entry]:
    """An entry for each sheet; one that cannot be understood carries the reason. Raises VillageError for the file."""
    record = _load(text, name)
    if isinstance(record, list):
        record = {"sheets": record}
    if not isinstance(record, dict):
        raise VillageError(Text("error.not_a_record", name=name))
    version = _whole(record.get("format", RECORD_FORMAT))
    if version is None or version < 1:
        raise VillageError(Text("error.bad_format", name=name))
    if version > RECORD_FORMAT:
        raise VillageError(Text("error.newer", name=name, found=version, known=RECORD_FORMAT))
    sheets = record.get("sheets", [record] if "village" in record else None)
    if (
        not isinstance(sheets, list)
        or not sheets
        or not all(isinstance(sheet, dict) for sheet in sheets)
    ):
        raise VillageError(Text("error.not_a_record", name=name))
    if len(sheets) > MAX_RECORD_SHEETS:
        raise VillageError(
            Text("error.too_many_sheets", name=name, count=len(sheets), limit=MAX_RECORD_SHEETS)
        )
    entries = []
    for number, sheet in enumerate(sheets, 1):
        try:
            entries.append(_entry(sheet, record.get("rolls"), name))
        except VillageError as error:
            player = sheet["player"] if isinstance(sheet.get("player"), str) else None
            entries.append(
                Entry(
                    name,
                    Failure(Text("error.in_sheet", name=name, sheet=number, cause=error.text)),
                    player,
                )
            )
    return _with_places(entries, sheets, name)


def _with_places(entries: list[Entry], sheets: list[dict[str, Any]], name: str) -> list[Entry]:
    """A result says which of its file's sheets each one was. In any other record, the order of the sheets says it."""
    in_file, so_far, placed = Counter(entry.source for entry in entries), Counter[str](), []
    for number, (entry, sheet) in enumerate(zip(entries, sheets, strict=True), 1):
        so_far[entry.source] += 1
        if "source_sheet" in sheet and entry.source == sheet.get("source"):
            place = _whole(sheet["source_sheet"])
        elif entry.source == name:
            place = number if len(entries) > 1 else None
        else:
            place = so_far[entry.source] if in_file[entry.source] > 1 else None
        placed.append(replace(entry, place_in_file=place))
    return placed


def _load(text: str, name: str) -> object:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key.strip().lower() in found:
                raise VillageError(Text("error.key_twice", name=name, key=key[:40]))
            found[key.strip().lower()] = value
        return found

    try:
        return json.loads(text, object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        raise VillageError(
            Text(
                "error.bad_json", name=name, line=error.lineno, column=error.colno, cause=error.msg
            )
        ) from None
    except (RecursionError, ValueError):
        raise VillageError(Text("error.not_a_record", name=name)) from None


def _entry(sheet: dict[str, Any], table_rolls: object, name: str) -> Entry:
    for key in ("source", "player", "same_sheet_as", "sheet_id"):
        if not isinstance(sheet.get(key), str | None):
            raise VillageError(Text("error.bad_name", key=key))
    source, player = sheet.get("source") or name, sheet.get("player") or None
    if sheet.get("village") is None and isinstance(sheet.get("message"), str):
        return Entry(source, Failure(Text("game.plain", text=sheet["message"])), player)
    village = Village.parse(" ".join(_grid(sheet.get("village"), "HFLS.", "error.bad_village")))
    if not village.drawn():
        raise VillageError(Text("error.empty_village"))
    turns = (
        "?" * len(CELLS)
        if sheet.get("turns") is None
        else "".join(_grid(sheet["turns"], "0-9?.", "error.bad_turns"))
    )
    scores = sheet.get("written_scores")
    scores = [None] * (len(TURNS) - 1) if scores in (None, []) else scores
    if not isinstance(scores, list) or len(scores) != len(TURNS) - 1:
        raise VillageError(Text("error.bad_written"))
    sums = ("written_squares", "written_total")
    squares, total = (_points(sheet.get(key), Text("error.bad_number", key=key)) for key in sums)
    game = Game(
        village,
        parse_rolls(sheet.get("rolls") or table_rolls),
        tuple(
            int(turn) if turn.isdigit() and project else None
            for turn, project in zip(turns, village.cells, strict=True)
        ),
        (None, *(_points(score, Text("error.bad_written")) for score in scores)),
        squares,
        total,
        windows=_windows(sheet.get("turn_windows"), village),
    )
    unsure = sheet.get("unsure") or []
    doubts = tuple(map(_doubt, unsure if isinstance(unsure, list) else [unsure]))
    typed = Typed(
        game, doubts, sheet.get("same_sheet_as"), hard_to_read=sheet.get("hard_to_read") is True
    )
    forgotten = _forgotten_turns(sheet.get("forgotten_turns") or [])
    return Entry(source, typed, player, forgotten=forgotten, identity=sheet.get("sheet_id"))


def _forgotten_turns(value: object) -> frozenset[int]:
    turns = [_whole(turn) for turn in value] if isinstance(value, list) else [None]
    if not all(turn in TURNS for turn in turns):
        raise VillageError(Text("error.bad_forgotten"))
    return frozenset(turn for turn in turns if turn is not None)


def _windows(value: object, village: Village) -> tuple[Window, ...]:
    if not isinstance(value, dict | None):
        raise VillageError(Text("error.bad_windows"))
    windows = list(NO_WINDOWS)
    for name, pair in (value or {}).items():
        turns = (
            [turn for turn in map(_whole, pair) if turn is not None and turn in TURNS]
            if isinstance(pair, list)
            else []
        )
        if (
            name.upper() not in CELL_NAMES
            or len(turns) != 2
            or len(pair) != 2
            or turns[0] > turns[1]
        ):
            raise VillageError(Text("error.bad_windows"))
        if village.cells[cell := CELL_NAMES.index(name.upper())]:
            windows[cell] = Window(turns[0], turns[1])
    return tuple(windows)


def _doubt(value: object) -> Doubt:
    parsed = (
        [parse_correction(text) if isinstance(text, str) else None for text in value]
        if isinstance(value, list)
        else []
    )
    options = [option for option in parsed if option]
    if (
        len(options) != len(parsed)
        or len({mark for mark, _ in options}) != 1
        or len(options) > MAX_OPTIONS
    ):
        raise VillageError(Text("error.bad_unsure"))
    return Doubt(options[0][0], tuple(value for _, value in options))


def _grid(value: object, letters: str, complaint: str) -> list[str]:
    rows = value.split() if isinstance(value, str) else value
    if isinstance(rows, list) and len(rows) == ROWS and all(isinstance(row, str) for row in rows):
        # Word processors turn three full stops into one character.
        rows = ["".join(row.split()).upper().replace("…", "...") for row in rows]
        if all(re.fullmatch(f"[{letters}]{{{COLUMNS}}}", row) for row in rows):
            return rows
    raise VillageError(Text(complaint))


def _whole(value: object) -> int | None:
    """3, 3.0 and "3" are all 3."""
    if isinstance(value, int | float | str) and (
        match := re.fullmatch(r"([0-9]{1,9})(\.0+)?", str(value).strip())
    ):
        return int(match[1])
    return None


def _points(value: object, complaint: Text) -> int | None:
    points = _whole(value)
    if value not in (None, "") and (points is None or points > MAX_WRITTEN):
        raise VillageError(complaint)
    return points


def parse_rolls(value: object) -> Rolls:
    if value in (None, []):
        return NO_ROLLS
    if not isinstance(value, list) or len(value) not in (len(TURNS) - 1, len(TURNS)):
        raise VillageError(Text("error.bad_rolls"))
    rolls: list[Roll | None] = [None] * (len(TURNS) - len(value))
    for pair in value:
        dice = [_whole(die) or 0 for die in pair] if isinstance(pair, list) else []
        if pair is not None and (len(dice) != 2 or not all(die in FACES for die in dice)):
            raise VillageError(Text("error.bad_rolls"))
        rolls.append(Roll(*dice) if dice else None)
    return tuple(rolls)
