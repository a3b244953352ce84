"""Merging a backup's games into the store, value by value.

In this file, `here` is the store's database and `backup` is the backup's database. Each side's
history says which values each slot has had. If one side once had the value that the other side
has now, then the first side has moved on, and its value wins. If neither side ever had the other's
value, the two *truly differ*. We then keep the backup's game as a separate game, and lose nothing.
Such a game is *doubled*.

For example, a sheet was Anna's when the backup was made. If it has since been given to Ben here, it
stays Ben's. If it has also been given to Carl on the backup's side, the game is doubled.

A game also truly differs if each side has another sheet for one player. We cannot tell which of the
two sheets is right, and a merged game would count that player twice.
"""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

from village.game.rules import TURNS
from village.web.store import settled_rows, slots
from village.web.store.slots import Held, Place, Slot
from village.web.store.table_queries import column, load_table
from village.web.store.table_versions import renew_revision

# The two sides may disagree on which phone owns a sheet, or on who is expected at a table. Such a
# disagreement is too small a reason to keep a game twice.
_SLOTS_THAT_MAY_DIFFER = (Slot.OWNER, Slot.GUEST)


class Merged(NamedTuple):
    """What a merge did, in numbers."""

    # This many games were new to the store.
    games: int
    # This many games were in the store, and were brought up to date.
    updated: int
    # This many games differed between the two sides, and are now in the store twice.
    doubled: int
    # This many sheets were new to the store.
    sheets: int


class _Later(Enum):
    """Which side has the later value of a slot. Equal values count as `HERE`."""

    HERE = auto()
    BACKUP = auto()
    NEITHER = auto()


class _Past(NamedTuple):
    """What one side's history says about a place."""

    values: set[Held]
    # This time is in seconds since 1970. It is 0 if the place has never been edited.
    last_changed: float


def merge(here: sqlite3.Connection, backup: sqlite3.Connection) -> tuple[Merged, dict[str, str]]:
    """Merge `backup` into `here`. This alters `backup` too, whose foreign keys must be off.

    Returns the counts, and a dictionary of the photos whose files the caller must move. The
    dictionary maps each photo's original id in the backup to the photo's id here.
    """
    original_photo_ids = {photo: photo for photo in _ids(backup, "photos")}
    doubled_tables = _separate_differing_games(here, backup, original_photo_ids)

    _add_missing_rows(here, backup, "players")
    new_tables = _add_missing_rows(here, backup, "tables")
    new_sheets = _add_missing_rows(here, backup, "sheets")
    new_photos = _add_missing_rows(here, backup, "photos")

    changed_tables = _update_games(here, backup, new_sheets | new_photos)
    _update_players_and_phones(here, backup)
    _add_history(here, backup)
    _add_summaries(here, backup, new_tables)
    _add_settled_rows(here, backup)

    updated_tables = changed_tables - new_tables
    for table in updated_tables:
        _make_sheet_numbers_unique(here, table)
        renew_revision(here, table)
    here.execute("UPDATE tables SET version = version + 1")

    counts = Merged(
        games=len(new_tables - doubled_tables),
        updated=len(updated_tables),
        doubled=len(new_tables & doubled_tables),
        sheets=len(new_sheets),
    )
    photos_to_move = {original_photo_ids[photo]: photo for photo in new_photos}
    return counts, photos_to_move


def _ids(db: sqlite3.Connection, sql_table: str) -> list[str]:
    return column(db, f"SELECT id FROM {sql_table} ORDER BY rowid")


def _sheets(db: sqlite3.Connection, table: str) -> list[str]:
    return column(db, "SELECT id FROM sheets WHERE table_id = ? ORDER BY rowid", table)


def _photos(db: sqlite3.Connection, table: str) -> list[str]:
    query = "SELECT photos.id FROM photos JOIN sheets ON sheet_id = sheets.id WHERE table_id = ?"
    return column(db, query, table)


def _on_either_side(
    here: sqlite3.Connection, backup: sqlite3.Connection, query: str, owner: str
) -> list[str]:
    """Return the values that the query finds in either database, sorted and without repeats."""
    values = column(here, query, owner) + column(backup, query, owner)
    return sorted(set(values))


def _places(here: sqlite3.Connection, backup: sqlite3.Connection, table: str) -> Iterator[Place]:
    """Yield the places that a player can have changed in one of the backup's games.

    The order matters, because a doubled game gets its ids from the first place that differs.
    """
    for turn in TURNS:
        yield Place(Slot.ROLL, table, turn)
        yield Place(Slot.CORRECTED_ROLL, table, turn)
        yield Place(Slot.THROWN_ROLL, table, turn)
    yield Place(Slot.WITHDRAWN, table)
    query = "SELECT player FROM guests WHERE table_id = ?"
    for player in _on_either_side(here, backup, query, table):
        yield Place(Slot.GUEST, table, player)

    for sheet in _sheets(backup, table):
        for slot in (Slot.PLAYER, Slot.OWNER, Slot.SHEET_HIDDEN, Slot.SHEET_TABLE, Slot.HINTS):
            yield Place(slot, sheet)
        for turn in TURNS:
            yield Place(Slot.FORGOTTEN, sheet, turn)
        query = "SELECT mark FROM answers WHERE sheet_id = ?"
        for mark in _on_either_side(here, backup, query, sheet):
            yield Place(Slot.ANSWER, sheet, mark)
        yield Place(Slot.BONUSES, sheet)

    for photo in _photos(backup, table):
        yield Place(Slot.PHOTO_HIDDEN, photo)
        yield Place(Slot.PHOTO_SHEET, photo)


def _later_side(here: sqlite3.Connection, backup: sqlite3.Connection, place: Place) -> _Later:
    value_here = slots.read(here, place)
    value_in_backup = slots.read(backup, place)
    if value_here == value_in_backup:
        return _Later.HERE

    past_here = _past(here, place)
    past_in_backup = _past(backup, place)
    here_has_moved_on = value_in_backup in past_here.values
    backup_has_moved_on = value_here in past_in_backup.values
    if here_has_moved_on and backup_has_moved_on:
        # Each side has had the other's value, as happens after an undo. The clock then decides.
        if past_in_backup.last_changed > past_here.last_changed:
            return _Later.BACKUP
        return _Later.HERE
    if here_has_moved_on:
        return _Later.HERE
    if backup_has_moved_on:
        return _Later.BACKUP
    return _Later.NEITHER


def _past(db: sqlite3.Connection, place: Place) -> _Past:
    query = """SELECT before, after, time FROM edits JOIN changes ON change_id = changes.id
               WHERE slot = ? AND owner = ? AND at IS ?"""
    # Every slot began empty.
    values: set[Held] = {None}
    times = []
    for before, after, time in db.execute(query, place):
        values.update((before, after))
        times.append(time)
    return _Past(values, last_changed=max(times, default=0))


def _separate_differing_games(
    here: sqlite3.Connection, backup: sqlite3.Connection, original_photo_ids: dict[str, str]
) -> set[str]:
    """Give new ids to each of the backup's games that truly differs from the same game here.

    Returns the new ids of those games. `original_photo_ids` maps each photo's present id in the
    backup to its original id, and is kept up to date.
    """
    doubled_tables = set()
    for table in _ids(backup, "tables"):
        # An earlier restore of this backup may already have added a game with the new ids. If that
        # game now differs from the backup's game too, the backup's game needs new ids once more.
        while difference := _first_difference(here, backup, table):
            table = _give_new_ids(backup, table, difference, original_photo_ids)
            doubled_tables.add(table)
    return doubled_tables


def _first_difference(
    here: sqlite3.Connection, backup: sqlite3.Connection, table: str
) -> str | None:
    """Return a text that names the first place in which a game truly differs, if there is any.

    The text also holds the backup's value at that place.
    """
    for place in _places(here, backup, table):
        if place.slot in _SLOTS_THAT_MAY_DIFFER:
            continue
        if _later_side(here, backup, place) is _Later.NEITHER:
            return f"{place.slot} {place.owner} {place.at} {slots.read(backup, place)}"
    if sheet := _second_sheet_of_a_player(here, backup, table):
        return f"second sheet {sheet}"
    return None


def _second_sheet_of_a_player(
    here: sqlite3.Connection, backup: sqlite3.Connection, table: str
) -> str | None:
    """Return a sheet of the backup's game that merging would make a player's second, if any."""
    sheets = _sheets(backup, table)
    # A sheet may have been moved to another table here, and would then stay at that table.
    tables = {str(_merged_value(here, backup, Slot.SHEET_TABLE, sheet)) for sheet in sheets}
    paired_sheets: set[str] = set()
    for merged_table in tables:
        for pair in _new_pairs_of_one_player(here, backup, merged_table):
            paired_sheets.update(pair)
    return min(paired_sheets.intersection(sheets), default=None)


def _new_pairs_of_one_player(
    here: sqlite3.Connection, backup: sqlite3.Connection, table: str
) -> set[tuple[str, str]]:
    """Return each two sheets at a table that would have one player only because of the merge.

    A player may already have two sheets there on one side, since a pile can hold several games.
    """
    merged_players = {}
    for sheet in _on_either_side(here, backup, "SELECT id FROM sheets WHERE table_id = ?", table):
        is_at_table = _merged_value(here, backup, Slot.SHEET_TABLE, sheet) == table
        if is_at_table and not _merged_value(here, backup, Slot.SHEET_HIDDEN, sheet):
            merged_players[sheet] = _merged_value(here, backup, Slot.PLAYER, sheet)
    pairs_here = _pairs_of_one_player(_players_at(here, table))
    pairs_in_backup = _pairs_of_one_player(_players_at(backup, table))
    return _pairs_of_one_player(merged_players) - pairs_here - pairs_in_backup


def _players_at(db: sqlite3.Connection, table: str) -> dict[str, Held]:
    """Return the player of each sheet that is shown at a table, by the id of the sheet."""
    query = "SELECT id, player FROM sheets WHERE table_id = ? AND hidden IS NULL"
    return dict(db.execute(query, (table,)))


def _pairs_of_one_player(players_by_sheet: dict[str, Held]) -> set[tuple[str, str]]:
    named_sheets = sorted(sheet for sheet, player in players_by_sheet.items() if player)
    return {
        (one, other)
        for one, other in combinations(named_sheets, 2)
        if players_by_sheet[one] == players_by_sheet[other]
    }


def _merged_value(
    here: sqlite3.Connection, backup: sqlite3.Connection, slot: Slot, sheet: str
) -> Held:
    """Return what one of a sheet's slots would hold after the merge."""
    place = Place(slot, sheet)
    if not slots.read(backup, Place(Slot.SHEET_TABLE, sheet)):
        return slots.read(here, place)
    is_new_here = not slots.read(here, Place(Slot.SHEET_TABLE, sheet))
    if is_new_here or _later_side(here, backup, place) is _Later.BACKUP:
        return slots.read(backup, place)
    return slots.read(here, place)


def _give_new_ids(
    backup: sqlite3.Connection, table: str, difference: str, original_photo_ids: dict[str, str]
) -> str:
    """Give new ids to a game in the backup, and to its sheets and photos. Returns the game's id.

    The ids are calculated from `difference`. Restoring the same backup again therefore gives the
    same ids, and does not make a third game.
    """

    def change_id(old_id: str, **columns_by_sql_table: str) -> str:
        digest = hashlib.sha256(f"{difference} {old_id}".encode()).hexdigest()
        new_id = digest[: len(old_id)]
        for sql_table, id_column in columns_by_sql_table.items():
            query = f"UPDATE {sql_table} SET {id_column} = ? WHERE {id_column} = ?"
            backup.execute(query, (new_id, old_id))
        return new_id

    before = load_table(backup, table)
    # The summary and the history refer to the old ids, so the separate game goes without them.
    backup.execute("DELETE FROM summaries WHERE table_id = ?", (table,))
    backup.execute("DELETE FROM changes WHERE table_id = ?", (table,))
    for photo in _photos(backup, table):
        new_photo = change_id(photo, photos="id")
        original_photo_ids[new_photo] = original_photo_ids.pop(photo)
    for sheet in _sheets(backup, table):
        change_id(
            sheet,
            sheets="id",
            photos="sheet_id",
            answers="sheet_id",
            forgotten_turns="sheet_id",
        )
    new_table = change_id(
        table,
        tables="id",
        rolls="table_id",
        guests="table_id",
        sheets="table_id",
    )
    # The game gets an evening of its own. Otherwise it would count twice in the standings.
    backup.execute("UPDATE tables SET evening = id, follows = NULL WHERE id = ?", (new_table,))
    settled_rows.carry_over(backup, before, load_table(backup, new_table))
    return new_table


def _add_missing_rows(
    here: sqlite3.Connection, backup: sqlite3.Connection, sql_table: str
) -> set[str]:
    """Copy the rows whose ids only the backup has, and return those ids."""
    known_ids = set(_ids(here, sql_table))
    added_ids = set()
    for row in backup.execute(f"SELECT * FROM {sql_table} ORDER BY rowid"):
        row_id = row[0]
        if row_id not in known_ids:
            placeholders = ", ".join("?" * len(row))
            here.execute(f"INSERT INTO {sql_table} VALUES ({placeholders})", row)
            added_ids.add(row_id)
    return added_ids


def _update_games(
    here: sqlite3.Connection, backup: sqlite3.Connection, new_sheets_and_photos: set[str]
) -> set[str]:
    """Copy each value of a game that is later in the backup. Returns the tables that changed."""
    changed_tables = set()
    for table in _ids(backup, "tables"):
        places = _later_in_backup(here, backup, _places(here, backup, table))
        # A sheet that moves to this table also changes the table that it leaves.
        for place in places:
            if place.slot is Slot.SHEET_TABLE:
                changed_tables.add(str(slots.read(here, place)))
        _copy_values(here, backup, places)
        contents = _sheets(backup, table) + _photos(backup, table)
        if places or new_sheets_and_photos.intersection(contents):
            changed_tables.add(table)
    return changed_tables


def _update_players_and_phones(here: sqlite3.Connection, backup: sqlite3.Connection) -> None:
    places = [Place(Slot.PLAYER_NAME, player) for player in _ids(backup, "players")]
    phones = {*_ids(here, "phones"), *_ids(backup, "phones")}
    places += [Place(Slot.PHONE_PLAYER, phone) for phone in phones]
    _copy_values(here, backup, _later_in_backup(here, backup, places))


def _later_in_backup(
    here: sqlite3.Connection, backup: sqlite3.Connection, places: Iterable[Place]
) -> list[Place]:
    return [place for place in places if _later_side(here, backup, place) is _Later.BACKUP]


def _copy_values(here: sqlite3.Connection, backup: sqlite3.Connection, places: list[Place]) -> None:
    for place in places:
        slots.write(here, place, slots.read(backup, place))


def _add_history(here: sqlite3.Connection, backup: sqlite3.Connection) -> None:
    """Add the backup's changes to the history here.

    A player can then undo those changes here, and the next merge can tell whether its backup is
    older or newer than this backup.
    """
    # A change need not be about a table, a sheet or a player, so `None` is always acceptable.
    tables = {None, *_ids(here, "tables")}
    sheets = {None, *_ids(here, "sheets")}
    players = {None, *_ids(here, "players")}
    (sequence,) = column(here, "SELECT coalesce(max(sequence), 0) FROM changes")
    query = """SELECT id, uid, table_id, sheet_id, player_id, kind, time, undone
               FROM changes ORDER BY sequence"""
    for row in backup.execute(query).fetchall():
        id_in_backup, uid, table, sheet, player, kind, time, undone = row
        sequence += 1
        # A change has the same `uid` in every database, but not the same `id`.
        if column(here, "SELECT id FROM changes WHERE uid = ?", uid):
            query = """UPDATE changes SET time = ?, undone = ?, sequence = ?
                       WHERE uid = ? AND time < ?"""
            here.execute(query, (time, undone, sequence, uid, time))
        elif table in tables and sheet in sheets and player in players:
            query = """INSERT INTO changes
                           (uid, table_id, sheet_id, player_id, kind, time, undone, sequence)
                       VALUES (?, ?, ?, ?, ?, ?, ?, ?)"""
            new_row = (uid, table, sheet, player, kind, time, undone, sequence)
            id_here = here.execute(query, new_row).lastrowid
            _copy_edits(here, backup, id_in_backup, id_here)


def _copy_edits(
    here: sqlite3.Connection,
    backup: sqlite3.Connection,
    change_in_backup: int,
    change_here: int | None,
) -> None:
    query = "SELECT * FROM edits WHERE change_id = ? ORDER BY rowid"
    rows = [(change_here, *edit) for _, *edit in backup.execute(query, (change_in_backup,))]
    here.executemany("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?)", rows)


def _add_summaries(
    here: sqlite3.Connection, backup: sqlite3.Connection, new_tables: set[str]
) -> None:
    """Copy the summary of each new game that has the same sheets here as in the backup."""
    for row in backup.execute("SELECT * FROM summaries"):
        table = row[0]
        if table in new_tables and _sheets(here, table) == _sheets(backup, table):
            here.execute("INSERT INTO summaries VALUES (?, ?, ?)", row)


def _add_settled_rows(here: sqlite3.Connection, backup: sqlite3.Connection) -> None:
    """Copy the backup's settled rows. Where both sides have a row, we keep the store's row."""
    sheets = set(_ids(here, "sheets"))
    rows = [row for row in backup.execute("SELECT * FROM settled") if row[0] in sheets]
    here.executemany("INSERT OR IGNORE INTO settled VALUES (?, ?, ?, ?, ?)", rows)


def _make_sheet_numbers_unique(db: sqlite3.Connection, table: str) -> None:
    """Renumber where the two sides each gave the same number to a different new sheet."""
    query = "SELECT id, number FROM sheets WHERE table_id = ? ORDER BY rowid"
    numbers_by_sheet = dict(db.execute(query, (table,)))
    highest_number = max(numbers_by_sheet.values(), default=0)
    used_numbers = set()
    for sheet, number in numbers_by_sheet.items():
        if number in used_numbers:
            highest_number += 1
            slots.write(db, Place(Slot.SHEET_NUMBER, sheet), highest_number)
        used_numbers.add(number)
