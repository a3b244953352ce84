"""Each value that a player can change, and so take back: how it is read and written."""

from __future__ import annotations

import sqlite3
from enum import StrEnum, auto
from typing import NamedTuple

from village.formats.corrections import target
from village.game.marks import Mark
from village.game.rules import Roll

# `None` is an empty slot.
Held = str | int | None


class Slot(StrEnum):
    """The history stores these values."""

    # Of a table.
    ROLL = auto()
    CORRECTED_ROLL = auto()
    WITHDRAWN = auto()
    # For each player: 1 if they were added to the game, and 0 if they sit it out.
    GUEST = auto()
    # Of a sheet.
    ANSWER = auto()
    FORGOTTEN = auto()
    HINTS = auto()
    PLAYER = auto()
    OWNER = auto()
    SHEET_HIDDEN = auto()
    SHEET_TABLE = auto()
    SHEET_NUMBER = auto()
    # Of a photo.
    PHOTO_HIDDEN = auto()
    PHOTO_SHEET = auto()
    # Of a phone.
    PHONE_PLAYER = auto()
    # Of a player.
    PLAYER_NAME = auto()


class Place(NamedTuple):
    """`owner` is the id of whatever has the slot. `at` is a turn, a mark or a player, where it has many."""

    slot: Slot
    owner: str
    at: Held = None


def answer_place(sheet: str, mark: Mark) -> Place:
    return Place(Slot.ANSWER, sheet, target(mark))


class _Statements(NamedTuple):
    read: str
    write: str
    clear: str


def _column(table: str, column: str) -> _Statements:
    write = f"UPDATE {table} SET {column} = :value WHERE id = :owner"
    return _Statements(f"SELECT {column} FROM {table} WHERE id = :owner", write, write)


def _row(table: str, where: str, value: str, row: str) -> _Statements:
    return _Statements(
        f"SELECT {value} FROM {table} WHERE {where}",
        f"REPLACE INTO {table} VALUES ({row})",
        f"DELETE FROM {table} WHERE {where}",
    )


def _roll(column: str) -> _Statements:
    where = "table_id = :owner AND turn = :at"
    return _Statements(
        f"SELECT {column} FROM rolls WHERE {where}",
        f"""INSERT INTO rolls (table_id, turn, {column}) VALUES (:owner, :at, :value)
            ON CONFLICT (table_id, turn) DO UPDATE SET {column} = :value""",
        f"UPDATE rolls SET {column} = NULL WHERE {where}",
    )


_STATEMENTS = {
    Slot.ROLL: _roll("played"),
    Slot.CORRECTED_ROLL: _roll("corrected"),
    Slot.WITHDRAWN: _column("tables", "withdrawn"),
    Slot.GUEST: _row(
        "guests", "table_id = :owner AND player = :at", "is_playing", ":owner, :at, :value"
    ),
    Slot.ANSWER: _row(
        "answers", "sheet_id = :owner AND mark = :at", "correction", ":owner, :at, :value"
    ),
    Slot.FORGOTTEN: _row("forgotten_turns", "sheet_id = :owner AND turn = :at", "1", ":owner, :at"),
    Slot.HINTS: _column("sheets", "hints"),
    Slot.PLAYER: _column("sheets", "player"),
    Slot.OWNER: _column("sheets", "owner"),
    Slot.SHEET_HIDDEN: _column("sheets", "hidden"),
    Slot.SHEET_TABLE: _column("sheets", "table_id"),
    Slot.SHEET_NUMBER: _column("sheets", "number"),
    Slot.PHOTO_HIDDEN: _column("photos", "hidden"),
    Slot.PHOTO_SHEET: _column("photos", "sheet_id"),
    Slot.PHONE_PLAYER: _row("phones", "id = :owner", "player", ":owner, :value"),
    Slot.PLAYER_NAME: _column("players", "name"),
}


def read(db: sqlite3.Connection, place: Place) -> Held:
    row: tuple[Held] | None = db.execute(_STATEMENTS[place.slot].read, place._asdict()).fetchone()
    return row[0] if row else None


def write(db: sqlite3.Connection, place: Place, value: Held) -> None:
    statements = _STATEMENTS[place.slot]
    db.execute(
        statements.clear if value is None else statements.write, {**place._asdict(), "value": value}
    )


def packed(roll: Roll | None) -> int | None:
    """3 + 5 is 35."""
    return roll.first * 10 + roll.second if roll else None


def unpacked(value: Held) -> Roll | None:
    return Roll(*divmod(int(value), 10)) if value else None
