"""Players. Each is a record, so two may share a name, and one may change theirs."""

from __future__ import annotations

import hashlib
import sqlite3
from collections import Counter
from dataclasses import dataclass
from itertools import count

from village.table.entry import name_key


@dataclass(frozen=True)
class Player:
    id: str
    name: str
    # The name, with a number if an earlier player has it too.
    label: str
    # Whether a sheet, a phone or a table has this player now. The others are kept only for Undo.
    is_active: bool


def load_players(db: sqlite3.Connection) -> dict[str, Player]:
    """By id, the oldest first."""
    rows = db.execute(
        """SELECT id, name, EXISTS (SELECT 1 FROM sheets WHERE player = players.id AND hidden IS NULL)
                            OR id IN (SELECT player FROM phones)
                            OR EXISTS (SELECT 1 FROM guests WHERE player = players.id AND is_playing)
           FROM players ORDER BY rowid"""
    )
    players, namesakes = {}, Counter[str]()
    for player, name, is_active in rows:
        namesakes[name_key(name)] += is_active
        number = namesakes[name_key(name)]
        players[player] = Player(
            player, name, f"{name} ({number})" if number > 1 else name, bool(is_active)
        )
    return players


def add_player(db: sqlite3.Connection, name: str) -> str:
    """The id comes from the name, so that the first Anna of a backup is the first Anna here."""
    for number in count():
        player = hashlib.sha256(f"{number} {name_key(name)}".encode()).hexdigest()[:12]
        if db.execute("INSERT OR IGNORE INTO players VALUES (?, ?)", (player, name)).rowcount:
            break
    return player


def forget_unused_players(db: sqlite3.Connection) -> None:
    """Those that no sheet, no phone, no table and no Undo can need."""
    db.execute(
        """DELETE FROM players WHERE id NOT IN (
               SELECT player FROM sheets WHERE player NOT NULL UNION SELECT player FROM phones
               UNION SELECT player FROM guests UNION SELECT at FROM edits WHERE slot = 'guest'
               UNION SELECT before FROM edits WHERE slot IN ('player', 'phone_player') AND before NOT NULL
               UNION SELECT after FROM edits WHERE slot IN ('player', 'phone_player') AND after NOT NULL)"""
    )
    db.execute(
        "DELETE FROM edits WHERE slot = 'player_name' AND owner NOT IN (SELECT id FROM players)"
    )
