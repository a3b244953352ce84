"""The queries that load the values of `saved_tables.py` from the database."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Mapping
from typing import Any

from village.formats.corrections import parse_correction
from village.game.board import Village
from village.game.marks import Rolls
from village.game.rules import TURNS
from village.play.computer_player import Strength
from village.play.followed_rolls import OtherRolls
from village.web.store.player_rows import Player, load_players
from village.web.store.saved_tables import (
    AN_EVENING,
    ListedSheet,
    Listing,
    NotFound,
    Phone,
    SavedSheet,
    SavedTable,
    timestamp,
)
from village.web.store.slots import Held, Slot, unpacked, unpacked_bonuses

# This is a condition on a row of `tables`. Undo only hides things, so a table stays in the database
# after its "Play again" or its only upload is undone. Such a table no longer counts as a game.
_IS_A_GAME = """((playing AND withdrawn IS NULL)
                 OR EXISTS (SELECT 1 FROM sheets WHERE table_id = tables.id AND hidden IS NULL))"""
# These columns of the SQL table `rolls` each hold a roll.
_ROLL_COLUMNS = ("played", "corrected", "thrown")


def required_row(db: sqlite3.Connection, query: str, *values: Held) -> tuple[Any, ...]:
    """Return the first row that the query finds, or raise `NotFound`."""
    row: tuple[Any, ...] | None = db.execute(query, values).fetchone()
    if row is None:
        raise NotFound
    return row


def column(db: sqlite3.Connection, query: str, *values: Held) -> list[Any]:
    """Return the results of a query that selects a single column, as a flat list."""
    return [value for (value,) in db.execute(query, values)]


def load_phone(db: sqlite3.Connection, phone: str | None) -> Phone:
    row = db.execute("SELECT player FROM phones WHERE id = ?", (phone,)).fetchone()
    if not row:
        return Phone(phone)
    (player,) = row
    return Phone(phone, load_players(db).get(player))


def load_table(db: sqlite3.Connection, table: str) -> SavedTable:
    """Return a table with its visible sheets, or raise `NotFound`."""
    query = """SELECT created, playing, version, revision, real_dice, roller, withdrawn, evening,
                   follows, seed
               FROM tables WHERE id = ?"""
    row = required_row(db, query, table)
    created, playing, version, revision, real_dice, roller, withdrawn, evening, follows, seed = row

    evening_tables = _tables_of_evening(db, evening, table)
    onward = _latest_table_in_play(db, table, evening)
    if withdrawn and not onward:
        # The players of a withdrawn table go back to the evening's latest other table. If the
        # evening has no other table, they go back to the table where they chose "Play again".
        other_tables = [other for other in evening_tables if other != table]
        onward = other_tables[-1] if other_tables else follows

    played, corrected, thrown = (_load_rolls(db, table, kind) for kind in _ROLL_COLUMNS)
    players = load_players(db)
    return SavedTable(
        id=table,
        created=created,
        playing=bool(playing),
        version=version,
        revision=revision,
        real_dice=bool(real_dice),
        seed=seed,
        roller=roller,
        withdrawn=bool(withdrawn),
        evening=evening_tables,
        onward=None if onward == table else onward,
        played=played,
        corrected=corrected,
        thrown=thrown,
        other_rolls=_load_other_rolls(db, table, played, corrected, thrown),
        sheets=_load_sheets(db, table, players),
        guests=_load_guests(db, table, players),
        seated=_load_seated(db, table, players),
    )


def _tables_of_evening(db: sqlite3.Connection, evening: str, table: str) -> tuple[str, ...]:
    """Return the ids of the evening's games, with the oldest first.

    `table` is always among them, even if it does not count as a game by `_IS_A_GAME`.
    """
    query = f"""SELECT id FROM tables WHERE evening = ? AND ({_IS_A_GAME} OR id = ?)
                ORDER BY created, rowid"""
    return tuple(column(db, query, evening, table))


def _latest_table_in_play(db: sqlite3.Connection, table: str, evening: str) -> str | None:
    """Return the latest table that is still in play in this evening.

    A table is in play if it was made for playing, is not withdrawn, and is younger than
    `AN_EVENING`. If "Play again" at this table began a new evening, that evening is searched too.
    """
    query = """SELECT id FROM tables
               WHERE evening IN (SELECT ? UNION SELECT evening FROM tables WHERE follows = ?)
               AND playing AND withdrawn IS NULL AND created > ?
               ORDER BY created DESC, rowid DESC"""
    row = db.execute(query, (evening, table, timestamp(AN_EVENING))).fetchone()
    return row[0] if row else None


def _load_rolls(db: sqlite3.Connection, table: str, roll_column: str) -> Rolls:
    query = f"SELECT turn, {roll_column} FROM rolls WHERE table_id = ?"
    rolls_by_turn = dict(db.execute(query, (table,)))
    return tuple(unpacked(rolls_by_turn.get(turn)) for turn in TURNS)


def _load_other_rolls(
    db: sqlite3.Connection, table: str, played: Rolls, corrected: Rolls, thrown: Rolls
) -> OtherRolls:
    """Return the rolls that each turn has ever had, apart from the roll that counts now.

    The history also has the rolls that were corrected twice, removed or undone.
    """
    ever = [[played[turn], thrown[turn]] for turn in TURNS]
    query = "SELECT at, after FROM edits WHERE owner = ? AND slot IN (?, ?, ?) ORDER BY rowid DESC"
    values = (table, Slot.ROLL, Slot.CORRECTED_ROLL, Slot.THROWN_ROLL)
    for turn, packed_roll in db.execute(query, values):
        ever[turn].append(unpacked(packed_roll))

    other_rolls = []
    for turn in TURNS:
        # The order of the two dice makes no difference to a turn.
        by_dice = {roll.ordered(): roll for roll in ever[turn] if roll}
        if counting := corrected[turn] or played[turn]:
            by_dice.pop(counting.ordered(), None)
        other_rolls.append(tuple(by_dice.values()))
    return tuple(other_rolls)


def _load_guests(
    db: sqlite3.Connection, table: str, players: Mapping[str, Player]
) -> dict[Player, bool]:
    rows = db.execute("SELECT player, is_playing FROM guests WHERE table_id = ?", (table,))
    return {players[player]: bool(is_playing) for player, is_playing in rows}


def _load_seated(
    db: sqlite3.Connection, table: str, players: Mapping[str, Player]
) -> frozenset[Player]:
    query = "SELECT player FROM seats JOIN phones ON phone = id WHERE table_id = ?"
    return frozenset(players[player] for player in column(db, query, table))


def _load_sheets(
    db: sqlite3.Connection, table: str, players: Mapping[str, Player]
) -> list[SavedSheet]:
    query = "SELECT id FROM sheets WHERE table_id = ? AND hidden IS NULL ORDER BY number"
    return [_load_sheet(db, sheet, players) for sheet in column(db, query, table)]


def _load_sheet(db: sqlite3.Connection, sheet: str, players: Mapping[str, Player]) -> SavedSheet:
    query = """SELECT number, player, village, sender, owner, computer, hints, bonuses
               FROM sheets WHERE id = ?"""
    row = required_row(db, query, sheet)
    number, player, village, sender, owner, computer, hints, bonuses = row

    query = "SELECT correction FROM answers WHERE sheet_id = ? ORDER BY mark"
    corrections = map(parse_correction, column(db, query, sheet))
    query = "SELECT turn FROM forgotten_turns WHERE sheet_id = ?"
    forgotten_turns = column(db, query, sheet)
    return SavedSheet(
        id=sheet,
        number=number,
        player=players.get(player),
        photos=photos_of(db, sheet),
        village=Village.parse(village) if village else None,
        answers=dict(filter(None, corrections)),
        forgotten=frozenset(forgotten_turns),
        sender=sender,
        owner=owner,
        computer=Strength(computer) if computer else None,
        hints=hints or 0,
        earlier_hints=_earlier_hints(db, sheet),
        bonuses=unpacked_bonuses(bonuses),
    )


def _earlier_hints(db: sqlite3.Connection, sheet: str) -> int:
    """Return the hints on the hidden sheets that this sheet's player had at the same table.

    If a hidden sheet has no player, we know its player by the phone that called it its own.
    """
    query = """SELECT coalesce(sum(earlier.hints), 0)
               FROM sheets AS this JOIN sheets AS earlier USING (table_id)
               WHERE this.id = ? AND earlier.hidden IS NOT NULL
               AND (earlier.player = this.player
                    OR (earlier.player IS NULL AND earlier.owner = this.owner))"""
    (hints,) = required_row(db, query, sheet)
    return int(hints)


def photos_of(db: sqlite3.Connection, sheet: str) -> tuple[str, ...]:
    query = "SELECT id FROM photos WHERE sheet_id = ? AND hidden IS NULL ORDER BY rowid"
    return tuple(column(db, query, sheet))


def load_listings(db: sqlite3.Connection, only: Collection[str] | None) -> list[Listing]:
    """Return all the games, or only the games with these ids. The newest comes first."""
    id_condition = ""
    if only is not None:
        placeholders = ", ".join("?" * len(only))
        id_condition = f"AND id IN ({placeholders})"
    query = f"""SELECT id, created, playing, summary, summaries.revision = tables.revision
                FROM tables LEFT JOIN summaries ON table_id = id
                WHERE {_IS_A_GAME} {id_condition} ORDER BY created DESC, tables.rowid DESC"""
    rows = db.execute(query, tuple(only or ())).fetchall()
    players = load_players(db)
    return [
        Listing(
            id=table,
            created=created,
            playing=bool(playing),
            sheets=_listed_sheets(db, table, players),
            summary=summary,
            is_fresh=bool(is_fresh),
        )
        for table, created, playing, summary, is_fresh in rows
    ]


def _listed_sheets(
    db: sqlite3.Connection, table: str, players: Mapping[str, Player]
) -> list[ListedSheet]:
    query = """SELECT id, number, player FROM sheets
               WHERE table_id = ? AND hidden IS NULL ORDER BY number"""
    return [
        ListedSheet(sheet, number, players.get(player))
        for sheet, number, player in db.execute(query, (table,))
    ]


def stale_tables(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """Return the id and revision of each table that has no summary of its present revision.

    The newest table comes first.
    """
    query = """SELECT id, tables.revision FROM tables LEFT JOIN summaries ON table_id = id
               WHERE summaries.revision IS NOT tables.revision
               ORDER BY created DESC, tables.rowid DESC"""
    return db.execute(query).fetchall()
