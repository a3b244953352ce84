"""Reading a game record, which is JSON that a person typed or that `json_record_writer` wrote.

People edit records by hand, so the reader is lenient about form: keys may be in any case, and 3,
3.0 and "3" are the same number. Results in a record, such as `total`, are not read, because they
are always worked out again.
"""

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
from village.game.rules import FACES, LAST_TURN, TURNS, Roll
from village.limits import MAX_RECORD_SHEETS
from village.reading.sheet_reading import Doubt
from village.table.entry import Entry, Failure, Typed
from village.words import Text, VillageError

# A doubt in a record's `unsure` may list at most this many values for its mark. That is enough for
# the largest doubt, which is about a roll, because two dice can fall in only 36 ways.
MAX_OPTIONS = 40
# A message quotes only the start of a long key.
_MAX_QUOTED_KEY_CHARACTERS = 40
# The keys of a sheet whose values must be text, if they are given.
_TEXT_KEYS = ("source", "player", "same_sheet_as", "sheet_id")
# A whole number, with or without zero decimals: "3", "3.0".
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(\.0+)?")


def parse_record(text: str, name: str) -> list[Entry]:
    """Return an entry for each sheet of a record. `name` is the name of the record's file.

    A sheet that cannot be understood gives an entry that says why. Raises VillageError if the
    file as a whole cannot be understood.
    """
    record = _load_json(text, name)
    if isinstance(record, list):
        record = {"sheets": record}
    if not isinstance(record, dict):
        raise VillageError(Text("error.not_a_record", name=name))
    _check_format(record, name)
    sheets = _sheets_of(record, name)

    entries = []
    for number, sheet in enumerate(sheets, 1):
        try:
            entries.append(_entry(sheet, record.get("rolls"), name))
        except VillageError as error:
            reason = Text("error.in_sheet", name=name, sheet=number, cause=error.text)
            player = sheet["player"] if isinstance(sheet.get("player"), str) else None
            entries.append(Entry(name, Failure(reason), player))
    return _with_places_in_file(entries, sheets, name)


def _load_json(text: str, name: str) -> object:
    """Parse JSON, with every key in lower case. A key that comes twice in an object is refused."""

    def as_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for written_key, value in pairs:
            key = written_key.strip().lower()
            if key in values:
                quoted_key = written_key[:_MAX_QUOTED_KEY_CHARACTERS]
                raise VillageError(Text("error.key_twice", name=name, key=quoted_key))
            values[key] = value
        return values

    try:
        return json.loads(text, object_pairs_hook=as_dict)
    except json.JSONDecodeError as error:
        message = Text(
            "error.bad_json", name=name, line=error.lineno, column=error.colno, cause=error.msg
        )
        raise VillageError(message) from None
    except (RecursionError, ValueError):
        raise VillageError(Text("error.not_a_record", name=name)) from None


def _check_format(record: dict[str, Any], name: str) -> None:
    version = _whole_number(record.get("format", RECORD_FORMAT))
    if version is None or version < 1:
        raise VillageError(Text("error.bad_format", name=name))
    if version > RECORD_FORMAT:
        raise VillageError(Text("error.newer", name=name, found=version, known=RECORD_FORMAT))


def _sheets_of(record: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """Return a record's list of sheets. A record with a village and no list is itself one sheet."""
    if "sheets" not in record and "village" in record:
        return [record]
    sheets = record.get("sheets")
    not_a_record = VillageError(Text("error.not_a_record", name=name))
    if not sheets or not isinstance(sheets, list):
        raise not_a_record
    if not all(isinstance(sheet, dict) for sheet in sheets):
        raise not_a_record
    if len(sheets) > MAX_RECORD_SHEETS:
        raise VillageError(
            Text("error.too_many_sheets", name=name, count=len(sheets), limit=MAX_RECORD_SHEETS)
        )
    return sheets


def _with_places_in_file(
    entries: list[Entry], sheets: list[dict[str, Any]], name: str
) -> list[Entry]:
    """Return the entries, each with its place among the sheets of its source file.

    A place is a number from 1, such as 2 for the second sheet found in one PDF. A record that we
    wrote gives each place as `source_sheet`. In any other record, the order of the sheets gives the
    places. The only sheet of a file has no place.
    """
    sheets_in_source = Counter(entry.source for entry in entries)
    sheets_so_far = Counter[str]()
    placed = []
    for number, (entry, sheet) in enumerate(zip(entries, sheets, strict=True), 1):
        source = entry.source
        sheets_so_far[source] += 1
        if "source_sheet" in sheet and source == sheet.get("source"):
            place = _whole_number(sheet["source_sheet"])
        elif source == name:
            place = number if len(entries) > 1 else None
        elif sheets_in_source[source] > 1:
            place = sheets_so_far[source]
        else:
            place = None
        placed.append(replace(entry, place_in_file=place))
    return placed


def _entry(sheet: dict[str, Any], table_rolls: object, name: str) -> Entry:
    """Return the entry for one sheet.

    `table_rolls` is the `rolls` at the top level of the record. It is used if the sheet has no
    rolls of its own.
    """
    for key in _TEXT_KEYS:
        if not isinstance(sheet.get(key), str | None):
            raise VillageError(Text("error.bad_name", key=key))
    source = sheet.get("source") or name
    player = sheet.get("player") or None

    # We write a photo that could not be read as a sheet with a message and no village.
    message = sheet.get("message")
    if sheet.get("village") is None and isinstance(message, str):
        return Entry(source, Failure(Text("game.plain", text=message)), player)

    typed = Typed(
        game=_game(sheet, table_rolls),
        unsure=_doubts(sheet.get("unsure")),
        same_sheet_as=sheet.get("same_sheet_as"),
        hard_to_read=sheet.get("hard_to_read") is True,
    )
    forgotten = _forgotten_turns(sheet.get("forgotten_turns"))
    return Entry(source, typed, player, forgotten=forgotten, identity=sheet.get("sheet_id"))


def _game(sheet: dict[str, Any], table_rolls: object) -> Game:
    village = _village(sheet.get("village"))
    turns = _turn_numbers(sheet.get("turns"), village)
    scores = _list_of_nine_scores(sheet.get("written_scores"))
    squares = _written_sum(sheet, "written_squares")
    total = _written_sum(sheet, "written_total")
    rolls = parse_rolls(sheet.get("rolls") or table_rolls)
    # `Game` keeps the scores by turn, and the setup has no score.
    scores_by_turn: list[int | None] = [None]
    for score in scores:
        scores_by_turn.append(_points(score, Text("error.bad_written")))
    windows = _windows(sheet.get("turn_windows"), village)
    return Game(village, rolls, turns, tuple(scores_by_turn), squares, total, windows=windows)


def _village(value: object) -> Village:
    rows = _grid_rows(value, "HFLS.", "error.bad_village")
    village = Village.parse(" ".join(rows))
    if not village.drawn():
        raise VillageError(Text("error.empty_village"))
    return village


def _turn_numbers(value: object, village: Village) -> tuple[int | None, ...]:
    """Return the turn number of each cell. A number on an empty cell is ignored."""
    if value is None:
        return (None,) * len(CELLS)
    letters = "".join(_grid_rows(value, "0-9?.", "error.bad_turns"))
    return tuple(
        int(letter) if project and letter.isdigit() else None
        for letter, project in zip(letters, village.cells, strict=True)
    )


def _grid_rows(value: object, allowed_letters: str, error_key: str) -> list[str]:
    """Return the rows of a grid that is given as a list, or as one text with spaces between rows.

    `allowed_letters` is the inside of a regular expression's character class, such as "0-9?.".
    """
    rows = value.split() if isinstance(value, str) else value
    if not isinstance(rows, list) or len(rows) != ROWS:
        raise VillageError(Text(error_key))
    clean_rows = []
    for row in rows:
        if not isinstance(row, str):
            raise VillageError(Text(error_key))
        letters = "".join(row.split()).upper()
        # Word processors turn three full stops into one character.
        letters = letters.replace("…", "...")
        if not re.fullmatch(f"[{allowed_letters}]{{{COLUMNS}}}", letters):
            raise VillageError(Text(error_key))
        clean_rows.append(letters)
    return clean_rows


def _list_of_nine_scores(value: object) -> list[Any]:
    """Return the written scores of turns 1 to 9. Only the length of the list is checked here."""
    if value in (None, []):
        return [None] * LAST_TURN
    if not isinstance(value, list) or len(value) != LAST_TURN:
        raise VillageError(Text("error.bad_written"))
    return value


def _written_sum(sheet: dict[str, Any], key: str) -> int | None:
    return _points(sheet.get(key), Text("error.bad_number", key=key))


def _points(value: object, error_text: Text) -> int | None:
    """Return a number of points, or `None` if none was written."""
    if value in (None, ""):
        return None
    points = _whole_number(value)
    if points is None or points > MAX_WRITTEN:
        raise VillageError(error_text)
    return points


def _whole_number(value: object) -> int | None:
    """Return 3 for 3, 3.0 or "3", and `None` for a value that is negative or no whole number."""
    if not isinstance(value, int | float | str):
        return None
    match = _WHOLE_NUMBER.fullmatch(str(value).strip())
    return int(match[1]) if match else None


def _turn(value: object, error_key: str) -> int:
    turn = _whole_number(value)
    if turn is None or turn not in TURNS:
        raise VillageError(Text(error_key))
    return turn


def _forgotten_turns(value: object) -> frozenset[int]:
    if not value:
        return frozenset()
    if not isinstance(value, list):
        raise VillageError(Text("error.bad_forgotten"))
    return frozenset(_turn(turn, "error.bad_forgotten") for turn in value)


def _windows(value: object, village: Village) -> tuple[Window, ...]:
    """Return the window of each cell, from an object like `{"B4": [2, 5]}`.

    That example says that B4 was drawn in one of the turns 2 to 5. A window on an empty cell is
    ignored.
    """
    if value is None:
        return NO_WINDOWS
    if not isinstance(value, dict):
        raise VillageError(Text("error.bad_windows"))
    windows = list(NO_WINDOWS)
    for cell_name, pair in value.items():
        if cell_name.upper() not in CELL_NAMES:
            raise VillageError(Text("error.bad_windows"))
        cell = CELL_NAMES.index(cell_name.upper())
        window = _window(pair)
        if village.cells[cell]:
            windows[cell] = window
    return tuple(windows)


def _window(pair: object) -> Window:
    if not isinstance(pair, list) or len(pair) != 2:
        raise VillageError(Text("error.bad_windows"))
    first = _turn(pair[0], "error.bad_windows")
    last = _turn(pair[1], "error.bad_windows")
    if first > last:
        raise VillageError(Text("error.bad_windows"))
    return Window(first, last)


def _doubts(value: object) -> tuple[Doubt, ...]:
    if not value:
        return ()
    if not isinstance(value, list):
        raise VillageError(Text("error.bad_unsure"))
    return tuple(_doubt(corrections) for corrections in value)


def _doubt(corrections: object) -> Doubt:
    """Return the doubt in a list of corrections of one mark, like `["B4=lake", "B4=house"]`."""
    if not isinstance(corrections, list) or len(corrections) > MAX_OPTIONS:
        raise VillageError(Text("error.bad_unsure"))
    marks = set()
    options = []
    for text in corrections:
        answer = parse_correction(text) if isinstance(text, str) else None
        if answer is None:
            raise VillageError(Text("error.bad_unsure"))
        mark, value = answer
        marks.add(mark)
        options.append(value)
    if len(marks) != 1:
        raise VillageError(Text("error.bad_unsure"))
    return Doubt(marks.pop(), tuple(options))


def parse_rolls(value: object) -> Rolls:
    """Return the rolls by turn, from a list like `[[3, 5], null, [6, 1], ...]`.

    A list of ten starts with the setup, and a list of nine starts with turn 1. Raises VillageError.
    """
    if value in (None, []):
        return NO_ROLLS
    if not isinstance(value, list) or len(value) not in (LAST_TURN, len(TURNS)):
        raise VillageError(Text("error.bad_rolls"))
    rolls = tuple(_roll(pair) for pair in value)
    if len(rolls) == LAST_TURN:
        return (None, *rolls)
    return rolls


def _roll(pair: object) -> Roll | None:
    if pair is None:
        return None
    if not isinstance(pair, list) or len(pair) != 2:
        raise VillageError(Text("error.bad_rolls"))
    return Roll(_die(pair[0]), _die(pair[1]))


def _die(value: object) -> int:
    die = _whole_number(value)
    if die is None or die not in FACES:
        raise VillageError(Text("error.bad_rolls"))
    return die
