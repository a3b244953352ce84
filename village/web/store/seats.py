"""Where each phone is, and where it has been.

A phone's *seat* is the one table that the phone is at now. The SQL table `attendance` lists every
table at which the phone took a seat before the game was over.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Collection

from village.game.rules import LAST_TURN
from village.web.store.player_rows import Player
from village.web.store.saved_tables import AN_EVENING, SavedTable, timestamp
from village.web.store.table_queries import column, load_table

# The constants below are conditions on a row of `tables`.
# A game is over once its last turn has been rolled, and it has a sheet that is not the computer's.
_IS_OVER = f"""(id IN (SELECT table_id FROM rolls WHERE turn = {LAST_TURN} AND played)
                AND id IN (SELECT table_id FROM sheets WHERE computer IS NULL))"""
_HAS_BEGUN = "id IN (SELECT table_id FROM rolls WHERE played UNION SELECT table_id FROM sheets)"
# The phone that rolled this table's dice has gone on to a later table.
_IS_ABANDONED = """EXISTS (SELECT 1 FROM seats JOIN tables AS later ON table_id = later.id
                           WHERE phone = tables.roller AND later.rowid > tables.rowid)"""


def takes_a_new_seat(db: sqlite3.Connection, phone: str, table: str) -> bool:
    """Return whether a phone that opens a page of this table should now count as being there.

    The phone keeps the seat that it has in each of these cases:

    - The table was made only to hold finished sheets, or is older than `AN_EVENING`.
    - The phone's seat is at this table already.
    - This game is over and the phone's seat is at a later table, so its user is just looking back.
    """
    query = f"""SELECT 1 FROM tables WHERE id = :table AND playing AND created > :since
                AND NOT EXISTS (
                    SELECT 1 FROM seats JOIN tables AS seat ON table_id = seat.id
                    WHERE phone = :phone
                    AND (seat.id = :table OR seat.rowid > tables.rowid AND :table IN (
                        SELECT id FROM tables WHERE {_IS_OVER})))"""
    values = {"table": table, "phone": phone, "since": timestamp(AN_EVENING)}
    return db.execute(query, values).fetchone() is not None


def take_seat(db: sqlite3.Connection, phone: str, table: str) -> None:
    db.execute("REPLACE INTO seats VALUES (?, ?)", (phone, table))
    query = f"REPLACE INTO attendance SELECT ?, id FROM tables WHERE id = ? AND NOT {_IS_OVER}"
    db.execute(query, (phone, table))


def tables_taken_part_in(
    db: sqlite3.Connection, phone: str | None, players: Collection[Player]
) -> set[str]:
    query = """SELECT table_id FROM attendance WHERE phone = ?
               UNION SELECT table_id FROM sheets WHERE sender = ?
               UNION SELECT id FROM tables WHERE roller = ?"""
    tables = set(column(db, query, phone, phone, phone))
    query = """SELECT table_id FROM sheets WHERE player = ?
               UNION SELECT table_id FROM guests WHERE player = ?"""
    for player in players:
        tables.update(column(db, query, player.id, player.id))
    return tables


def table_in_play(db: sqlite3.Connection, phone: str | None) -> SavedTable | None:
    """Return the table at which this phone's user is most likely playing.

    We consider the tables that were made for playing within `AN_EVENING`, unless the "Play again"
    that made them was undone. We prefer the phone's seat, then the latest game that has begun and
    is not over, and then the latest of the rest. But a table comes last, even if it is the phone's
    seat, when the phone that rolled its dice has gone on to a later table.

    If the players have gone on from the chosen table to another, we return that other table.
    """
    query = f"""SELECT id FROM tables WHERE playing AND withdrawn IS NULL AND created > ?
                ORDER BY {_IS_ABANDONED},
                    id IN (SELECT table_id FROM seats WHERE phone = ?) DESC,
                    {_HAS_BEGUN} AND NOT {_IS_OVER} DESC,
                    created DESC, rowid DESC"""
    row = db.execute(query, (timestamp(AN_EVENING), phone)).fetchone()
    if not row:
        return None
    table = load_table(db, row[0])
    return load_table(db, table.onward) if table.onward else table
