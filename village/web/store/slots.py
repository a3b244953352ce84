"""Slots: the values that a player can change, with the SQL that reads and writes each of them.

Every such value is read and written in the same way, by its `Place`. That is why one piece of code
can record, undo and merge any change, whether it is to a roll, an answer or a name.
"""

from __future__ import annotations

import sqlite3
from enum import StrEnum, auto
from typing import NamedTuple

from village.formats.corrections import target
from village.game.board import Project
from village.game.marks import Mark
from village.game.rules import Roll
from village.play.screen_turn import Bonuses

# A slot holds a value of this type. An empty slot holds `None`.
Held = str | int | None


class Slot(StrEnum):
    """The kinds of slot. The history stores these values, so they must not be renamed."""

    # These slots belong to a table.
    ROLL = auto()
    CORRECTED_ROLL = auto()
    # This slot holds what a player said that the real dice showed, where that left the game's roll
    # as it was: the players kept the turn as it was played, or the player confirmed the roll.
    THROWN_ROLL = auto()
    # This slot holds 1 if the "Play again" that made the table has been undone.
    WITHDRAWN = auto()
    # This slot holds 1 for a player who was added to the game, and 0 for a player who sits it out.
    GUEST = auto()
    # These slots belong to a sheet.
    ANSWER = auto()
    # This slot holds 1 for a turn that the player does not remember.
    FORGOTTEN = auto()
    HINTS = auto()
    # This slot holds the bonuses that were tapped on the screen, as `packed_bonuses` writes them.
    BONUSES = auto()
    PLAYER = auto()
    # This slot holds the id of the phone whose user said that the sheet is their own. The name has
    # nothing to do with `Place.owner`.
    OWNER = auto()
    # This slot holds 1 for a sheet that we no longer show, but keep for an undo or a redo.
    SHEET_HIDDEN = auto()
    SHEET_TABLE = auto()
    SHEET_NUMBER = auto()
    # These slots belong to a photo.
    PHOTO_HIDDEN = auto()
    PHOTO_SHEET = auto()
    # This slot belongs to a phone.
    PHONE_PLAYER = auto()
    # This slot belongs to a player.
    PLAYER_NAME = auto()


# These two slots together hold the game's roll for a turn.
ROLL_SLOTS = (Slot.ROLL, Slot.CORRECTED_ROLL)


class Place(NamedTuple):
    """The address of one value. The roll of turn 3 is at `Place(Slot.ROLL, table_id, 3)`."""

    slot: Slot
    # This is the id of the table, sheet, photo, phone or player that the slot belongs to.
    owner: str
    # If an owner has many slots of this kind, this says which: it is a turn, a mark or a player.
    at: Held = None


def answer_place(sheet: str, mark: Mark) -> Place:
    """Return the place that holds a person's answer about one mark on a sheet."""
    return Place(Slot.ANSWER, sheet, target(mark))


class _Statements(NamedTuple):
    """The SQL for one kind of slot. It may use the parameters `:owner`, `:at` and `:value`."""

    read: str
    write: str
    clear: str


def _stored_in_column(sql_table: str, column: str) -> _Statements:
    """Return the SQL for a slot that is a column in its owner's row. An empty slot is NULL."""
    write = f"UPDATE {sql_table} SET {column} = :value WHERE id = :owner"
    return _Statements(
        read=f"SELECT {column} FROM {sql_table} WHERE id = :owner",
        write=write,
        clear=write,
    )


def _stored_as_row(sql_table: str, where: str, value: str, row: str) -> _Statements:
    """Return the SQL for a slot that has a row of its own. An empty slot has no row."""
    return _Statements(
        read=f"SELECT {value} FROM {sql_table} WHERE {where}",
        write=f"REPLACE INTO {sql_table} VALUES ({row})",
        clear=f"DELETE FROM {sql_table} WHERE {where}",
    )


def _stored_in_rolls(column: str) -> _Statements:
    """Return the SQL for a played, corrected or thrown roll. They share a row for each turn."""
    where = "table_id = :owner AND turn = :at"
    return _Statements(
        read=f"SELECT {column} FROM rolls WHERE {where}",
        write=f"""INSERT INTO rolls (table_id, turn, {column}) VALUES (:owner, :at, :value)
                  ON CONFLICT (table_id, turn) DO UPDATE SET {column} = :value""",
        clear=f"UPDATE rolls SET {column} = NULL WHERE {where}",
    )


_STATEMENTS = {
    Slot.ROLL: _stored_in_rolls("played"),
    Slot.CORRECTED_ROLL: _stored_in_rolls("corrected"),
    Slot.THROWN_ROLL: _stored_in_rolls("thrown"),
    Slot.WITHDRAWN: _stored_in_column("tables", "withdrawn"),
    Slot.GUEST: _stored_as_row(
        "guests",
        where="table_id = :owner AND player = :at",
        value="is_playing",
        row=":owner, :at, :value",
    ),
    Slot.ANSWER: _stored_as_row(
        "answers",
        where="sheet_id = :owner AND mark = :at",
        value="correction",
        row=":owner, :at, :value",
    ),
    Slot.FORGOTTEN: _stored_as_row(
        "forgotten_turns",
        where="sheet_id = :owner AND turn = :at",
        value="1",
        row=":owner, :at",
    ),
    Slot.HINTS: _stored_in_column("sheets", "hints"),
    Slot.BONUSES: _stored_in_column("sheets", "bonuses"),
    Slot.PLAYER: _stored_in_column("sheets", "player"),
    Slot.OWNER: _stored_in_column("sheets", "owner"),
    Slot.SHEET_HIDDEN: _stored_in_column("sheets", "hidden"),
    Slot.SHEET_TABLE: _stored_in_column("sheets", "table_id"),
    Slot.SHEET_NUMBER: _stored_in_column("sheets", "number"),
    Slot.PHOTO_HIDDEN: _stored_in_column("photos", "hidden"),
    Slot.PHOTO_SHEET: _stored_in_column("photos", "sheet_id"),
    Slot.PHONE_PLAYER: _stored_as_row(
        "phones",
        where="id = :owner",
        value="player",
        row=":owner, :value",
    ),
    Slot.PLAYER_NAME: _stored_in_column("players", "name"),
}


def read(db: sqlite3.Connection, place: Place) -> Held:
    """Return the value at a place. A place whose owner does not exist counts as empty."""
    query = _STATEMENTS[place.slot].read
    row: tuple[Held] | None = db.execute(query, place._asdict()).fetchone()
    return row[0] if row else None


def write(db: sqlite3.Connection, place: Place, value: Held) -> None:
    """Write a value without recording it in the history. `Editor.set` also records it."""
    statements = _STATEMENTS[place.slot]
    query = statements.clear if value is None else statements.write
    db.execute(query, {**place._asdict(), "value": value})


def packed(roll: Roll | None) -> int | None:
    """Return a roll as the number that a slot holds. A roll of 3 and 5 is stored as 35."""
    if not roll:
        return None
    return roll.first * 10 + roll.second


def unpacked(value: Held) -> Roll | None:
    """Return the roll that `packed` turned into this value."""
    if not value:
        return None
    first, second = divmod(int(value), 10)
    return Roll(first, second)


def packed_bonuses(bonuses: Bonuses) -> str | None:
    """Return bonuses as a slot holds them. A lake in turn 3 and a house in turn 6 are "3L 6H"."""
    return " ".join(f"{turn}{bonuses[turn].value}" for turn in sorted(bonuses)) or None


def unpacked_bonuses(value: Held) -> dict[int, Project]:
    """Return the bonuses that `packed_bonuses` turned into this value."""
    return {int(word[0]): Project(word[1]) for word in str(value or "").split()}
