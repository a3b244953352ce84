"""Merging a backup's games into those that are here, value by value.

Each side's history says which values it has had. A value that one side has moved on from gives way to the other's.
Where neither has ever had the other's, the two truly differ, and the backup's game is kept as a game of its own.
"""

from __future__ import annotations

import hashlib
import secrets
import sqlite3
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from village.game.rules import TURNS
from village.web.store import settled_rows, slots
from village.web.store.saved_tables import load_table
from village.web.store.slots import Held, Place, Slot


class Merged(NamedTuple):
    """Counts of games: new, brought up to date, and kept twice. Then of new sheets."""

    games: int
    updated: int
    doubled: int
    sheets: int


class _Later(Enum):
    HERE = auto()
    BACKUP = auto()
    NEITHER = auto()


def merge(here: sqlite3.Connection, backup: sqlite3.Connection) -> tuple[Merged, dict[str, str]]:
    """With each new photo's id here, by its id in the backup. `backup` is changed, and needs its foreign keys off."""
    photo_names = {photo: photo for photo in _ids(backup, "photos")}
    copies = set()
    for table in _ids(backup, "tables"):
        while difference := _first_difference(here, backup, table):
            table = _as_another_game(backup, table, difference, photo_names)
            copies.add(table)

    new = {
        kind: _add_missing(here, backup, kind) for kind in ("players", "tables", "sheets", "photos")
    }
    changed = set()
    for table in _ids(backup, "tables"):
        taken = [
            place
            for place in _places(here, backup, table)
            if _later(here, backup, place) is _Later.BACKUP
        ]
        left = {slots.read(here, place) for place in taken if place.slot is Slot.SHEET_TABLE}
        for place in taken:
            slots.write(here, place, slots.read(backup, place))
        if taken or any(
            owner in new["sheets"] or owner in new["photos"] for owner in _contents(backup, table)
        ):
            changed |= {table, *map(str, left)}
    names = [Place(Slot.PLAYER_NAME, player) for player in _ids(backup, "players")]
    phones = [
        Place(Slot.PHONE_PLAYER, phone)
        for phone in {*_ids(here, "phones"), *_ids(backup, "phones")}
    ]
    for place in names + phones:
        if _later(here, backup, place) is _Later.BACKUP:
            slots.write(here, place, slots.read(backup, place))
    _add_history(here, backup)

    for row in backup.execute("SELECT * FROM summaries"):
        if row[0] in new["tables"] and _sheets(here, row[0]) == _sheets(backup, row[0]):
            here.execute("INSERT INTO summaries VALUES (?, ?, ?)", row)
    sheets = set(_ids(here, "sheets"))
    settled_rows = [row for row in backup.execute("SELECT * FROM settled") if row[0] in sheets]
    here.executemany("INSERT OR IGNORE INTO settled VALUES (?, ?, ?, ?, ?)", settled_rows)
    updated = changed - new["tables"]
    for table in updated:
        _renumber(here, table)
        here.execute("UPDATE tables SET revision = ? WHERE id = ?", (secrets.token_hex(6), table))
    here.execute("UPDATE tables SET version = version + 1")
    counts = Merged(
        len(new["tables"] - copies), len(updated), len(new["tables"] & copies), len(new["sheets"])
    )
    return counts, {old: name for name, old in photo_names.items() if name in new["photos"]}


def _column(db: sqlite3.Connection, query: str, *values: Held) -> list[Any]:
    return [value for (value,) in db.execute(query, values)]


def _ids(db: sqlite3.Connection, kind: str) -> list[str]:
    return _column(db, f"SELECT id FROM {kind} ORDER BY rowid")


def _add_missing(here: sqlite3.Connection, backup: sqlite3.Connection, kind: str) -> set[str]:
    known, added = set(_ids(here, kind)), set()
    for row in backup.execute(f"SELECT * FROM {kind} ORDER BY rowid"):
        if row[0] not in known:
            here.execute(f"INSERT INTO {kind} VALUES ({', '.join('?' * len(row))})", row)
            added.add(row[0])
    return added


def _sheets(db: sqlite3.Connection, table: str) -> list[str]:
    return _column(db, "SELECT id FROM sheets WHERE table_id = ? ORDER BY rowid", table)


def _photos(db: sqlite3.Connection, table: str) -> list[str]:
    return _column(
        db,
        "SELECT photos.id FROM photos JOIN sheets ON sheet_id = sheets.id WHERE table_id = ?",
        table,
    )


def _contents(db: sqlite3.Connection, table: str) -> list[str]:
    return _sheets(db, table) + _photos(db, table)


def _places(here: sqlite3.Connection, backup: sqlite3.Connection, table: str) -> Iterator[Place]:
    """All that a player can have changed in one of the backup's games."""
    yield from (
        Place(slot, table, turn) for turn in TURNS for slot in (Slot.ROLL, Slot.CORRECTED_ROLL)
    )
    yield Place(Slot.WITHDRAWN, table)
    query = "SELECT player FROM guests WHERE table_id = ?"
    guests = {*_column(here, query, table), *_column(backup, query, table)}
    yield from (Place(Slot.GUEST, table, player) for player in sorted(guests))
    for sheet in _sheets(backup, table):
        yield from (
            Place(slot, sheet)
            for slot in (Slot.PLAYER, Slot.OWNER, Slot.SHEET_HIDDEN, Slot.SHEET_TABLE)
        )
        yield Place(Slot.HINTS, sheet)
        yield from (Place(Slot.FORGOTTEN, sheet, turn) for turn in TURNS)
        query = "SELECT mark FROM answers WHERE sheet_id = ?"
        marks = {*_column(here, query, sheet), *_column(backup, query, sheet)}
        yield from (Place(Slot.ANSWER, sheet, mark) for mark in sorted(marks))
    for photo in _photos(backup, table):
        yield from (Place(slot, photo) for slot in (Slot.PHOTO_HIDDEN, Slot.PHOTO_SHEET))


def _later(here: sqlite3.Connection, backup: sqlite3.Connection, place: Place) -> _Later:
    ours, theirs = slots.read(here, place), slots.read(backup, place)
    if ours == theirs:
        return _Later.HERE
    (our_past, our_time), (their_past, their_time) = _past(here, place), _past(backup, place)
    if theirs in our_past and ours in their_past:
        return _Later.BACKUP if their_time > our_time else _Later.HERE
    if theirs in our_past:
        return _Later.HERE
    return _Later.BACKUP if ours in their_past else _Later.NEITHER


def _past(db: sqlite3.Connection, place: Place) -> tuple[set[Held], float]:
    """The values that a slot has had, and when it last changed. Every slot began empty."""
    query = """SELECT before, after, time FROM edits JOIN changes ON change_id = changes.id
               WHERE slot = ? AND owner = ? AND at IS ?"""
    edits = db.execute(query, place).fetchall()
    values = {None, *(value for before, after, _ in edits for value in (before, after))}
    return values, max((time for *_, time in edits), default=0)


def _first_difference(
    here: sqlite3.Connection, backup: sqlite3.Connection, table: str
) -> str | None:
    """The backup's side of the first value in which a game truly differs.

    Which phone had a sheet is not one, and nor is who was expected.
    """
    for place in _places(here, backup, table):
        if (
            place.slot not in (Slot.OWNER, Slot.GUEST)
            and _later(here, backup, place) is _Later.NEITHER
        ):
            return f"{place.slot} {place.owner} {place.at} {slots.read(backup, place)}"
    return None


def _as_another_game(
    backup: sqlite3.Connection, table: str, difference: str, photo_names: dict[str, str]
) -> str:
    """Give a game new ids. They follow from the difference, so restoring it again makes no third game."""

    def renamed(old: str, *columns: str) -> str:
        new = hashlib.sha256(f"{difference} {old}".encode()).hexdigest()[: len(old)]
        for kind, _, column in (column.partition(".") for column in columns):
            backup.execute(f"UPDATE {kind} SET {column} = ? WHERE {column} = ?", (new, old))
        return new

    before = load_table(backup, table)
    backup.execute("DELETE FROM summaries WHERE table_id = ?", (table,))
    backup.execute("DELETE FROM changes WHERE table_id = ?", (table,))
    for photo in _photos(backup, table):
        photo_names[renamed(photo, "photos.id")] = photo_names.pop(photo)
    for sheet in _sheets(backup, table):
        renamed(
            sheet, "sheets.id", "photos.sheet_id", "answers.sheet_id", "forgotten_turns.sheet_id"
        )
    copy = renamed(table, "tables.id", "rolls.table_id", "guests.table_id", "sheets.table_id")
    # In the same evening, it would count twice in the standings.
    backup.execute("UPDATE tables SET evening = id, follows = NULL WHERE id = ?", (copy,))
    settled_rows.carry_over(backup, before, load_table(backup, copy))
    return copy


def _add_history(here: sqlite3.Connection, backup: sqlite3.Connection) -> None:
    """So that the backup's changes can be undone here, and a later backup be told from an earlier one."""
    tables, sheets, players = (
        {None, *_ids(here, kind)} for kind in ("tables", "sheets", "players")
    )
    (sequence,) = _column(here, "SELECT coalesce(max(sequence), 0) FROM changes")
    query = "SELECT id, uid, table_id, sheet_id, player_id, kind, time, undone FROM changes ORDER BY sequence"
    for change, uid, table, sheet, player, kind, time, undone in backup.execute(query).fetchall():
        sequence += 1
        if _column(here, "SELECT id FROM changes WHERE uid = ?", uid):
            query = (
                "UPDATE changes SET time = ?, undone = ?, sequence = ? WHERE uid = ? AND time < ?"
            )
            here.execute(query, (time, undone, sequence, uid, time))
        elif table in tables and sheet in sheets and player in players:
            query = """INSERT INTO changes (uid, table_id, sheet_id, player_id, kind, time, undone, sequence)
                       VALUES (?, ?, ?, ?, ?, ?, ?, ?)"""
            added = here.execute(
                query, (uid, table, sheet, player, kind, time, undone, sequence)
            ).lastrowid
            edits = backup.execute(
                "SELECT * FROM edits WHERE change_id = ? ORDER BY rowid", (change,)
            )
            here.executemany(
                "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?)",
                [(added, *edit[1:]) for edit in edits],
            )


def _renumber(db: sqlite3.Connection, table: str) -> None:
    """Both sides may have given a new sheet the same number."""
    rows = db.execute(
        "SELECT id, number FROM sheets WHERE table_id = ? ORDER BY rowid", (table,)
    ).fetchall()
    used, highest = set(), max((number for _, number in rows), default=0)
    for sheet, number in rows:
        if number in used:
            highest += 1
            slots.write(db, Place(Slot.SHEET_NUMBER, sheet), highest)
        used.add(number)
