"""The players in the database.

Each player has an id, so two players may share a name, and a player may change their name.
"""

from __future__ import annotations

import hashlib
import sqlite3
from collections import Counter
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from village.table.entry import name_key
from village.web.store.slots import Slot


@dataclass(frozen=True)
class Player:
    id: str
    name: str
    # This is the name to show. Active players who share a name are numbered in the order in which
    # they were created: "Anna", "Anna (2)" and so on.
    label: str
    # This is true if the player has a sheet or a phone, or was added to a game. We keep the
    # inactive players only because an undo may bring them back.
    is_active: bool
    # This is true if the computer plays all of this player's sheets.
    is_computer: bool


class SheetPair(NamedTuple):
    """Two sheets that one player has at one table. All four fields are ids."""

    table: str
    player: str
    first: str
    second: str


def load_players(db: sqlite3.Connection) -> dict[str, Player]:
    """Return all the players by id, with the oldest first."""
    query = """SELECT id, name,
                   EXISTS (SELECT 1 FROM sheets WHERE player = players.id AND hidden IS NULL)
                   OR id IN (SELECT player FROM phones)
                   OR EXISTS (SELECT 1 FROM guests WHERE player = players.id AND is_playing),
                   (SELECT min(computer NOTNULL) FROM sheets WHERE player = players.id)
               FROM players ORDER BY rowid"""
    players = {}
    active_by_name: Counter[str] = Counter()
    for player, name, is_active, is_computer in db.execute(query):
        key = name_key(name)
        if is_active:
            active_by_name[key] += 1
        number = active_by_name[key]
        label = f"{name} ({number})" if number > 1 else name
        players[player] = Player(player, name, label, bool(is_active), bool(is_computer))
    return players


def add_player(db: sqlite3.Connection, name: str) -> str:
    """Add a new player, even if another player has that name, and return the new id.

    The id is calculated from the name and from the first number that is still free for that name.
    So when we merge a backup, the backup's first Anna is the same player as our first Anna.
    """
    for number in count():
        digest = hashlib.sha256(f"{number} {name_key(name)}".encode()).hexdigest()
        player = digest[:12]
        cursor = db.execute("INSERT OR IGNORE INTO players VALUES (?, ?)", (player, name))
        if cursor.rowcount:
            break
    return player


def holders_of(db: sqlite3.Connection, slot: Slot, player: str) -> list[str]:
    """Return the ids of a player's sheets (for `PLAYER`) or phones (for `PHONE_PLAYER`)."""
    sql_table = {Slot.PLAYER: "sheets", Slot.PHONE_PLAYER: "phones"}[slot]
    rows = db.execute(f"SELECT id FROM {sql_table} WHERE player = ?", (player,))
    return [holder for (holder,) in rows]


def tables_with_guest(db: sqlite3.Connection, player: str) -> list[str]:
    """Return the ids of the tables that the player was added to, or sits out of."""
    rows = db.execute("SELECT table_id FROM guests WHERE player = ?", (player,))
    return [table for (table,) in rows]


def pairs_of_one_player(db: sqlite3.Connection) -> set[SheetPair]:
    query = """SELECT one.table_id, one.player, one.id, other.id
               FROM sheets AS one JOIN sheets AS other USING (table_id, player)
               WHERE one.id < other.id AND one.hidden IS NULL AND other.hidden IS NULL"""
    return {SheetPair(*row) for row in db.execute(query)}


def former_names(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """Return each former name with the id of the player whom it now means, the latest first.

    If Ann was renamed Anna, or was merged into the player Anna, the pair is "Ann" and Anna's id.
    """
    query = """SELECT edits.before, owner, sequence
                   FROM edits JOIN changes ON change_id = changes.id
                   WHERE slot = 'player_name' AND NOT undone
               UNION SELECT name, player_id, sequence
                   FROM edits JOIN changes ON change_id = changes.id
                   JOIN players ON players.id = edits.before
                   WHERE slot = 'player' AND kind = 'merged' AND NOT undone
               ORDER BY sequence DESC"""
    return [(name, player) for name, player, _ in db.execute(query)]


def forget_unused_players(db: sqlite3.Connection) -> None:
    """Delete each player to whom no sheet, phone, table or edit in the history refers.

    The edits that renamed such a player are deleted too, so that no former name stays behind.
    """
    db.execute(
        """DELETE FROM players WHERE id NOT IN (
               SELECT player FROM sheets WHERE player NOT NULL
               UNION SELECT player FROM phones
               UNION SELECT player FROM guests
               UNION SELECT at FROM edits WHERE slot = 'guest'
               UNION SELECT before FROM edits
                   WHERE slot IN ('player', 'phone_player') AND before NOT NULL
               UNION SELECT after FROM edits
                   WHERE slot IN ('player', 'phone_player') AND after NOT NULL)"""
    )
    db.execute(
        "DELETE FROM edits WHERE slot = 'player_name' AND owner NOT IN (SELECT id FROM players)"
    )
