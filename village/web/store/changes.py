"""The history of changes, from which a player can undo and redo.

A change is one thing that a player did. It consists of edits, each of which holds one slot's value
before and after the change.
"""

from __future__ import annotations

import secrets
import sqlite3
import time
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from village.web.store.slots import Held, Place, Slot

# This condition for `load_changes` selects the changes at a table, and takes the table's id twice.
# Moving a sheet counts as a change at both tables, so it also selects the moves away from a table.
AT_TABLE = """(table_id = ?
               OR id IN (SELECT change_id FROM edits WHERE slot = 'sheet_table' AND before = ?))"""


class Action(StrEnum):
    """What a change did. The database stores these values, so they must not be renamed."""

    # "Play again" started the table.
    STARTED = auto()
    # A turn's dice were rolled during play.
    ROLLED = auto()
    # Somebody entered or corrected one or more rolls.
    DICE = auto()
    # A roll was corrected after later turns had been drawn, and everybody plays on from it again.
    REPLAYED = auto()
    # Somebody said what the real dice showed, and the game's roll stayed as it was.
    KEPT = auto()
    # One or more sheets were added.
    ADDED = auto()
    # A sheet got a further photo.
    PHOTO = auto()
    ANSWERED = auto()
    # An answer or a corrected roll was taken back.
    TAKEN_BACK = auto()
    # A player said that they do not remember a turn.
    FORGOT = auto()
    # Somebody said whose sheet or phone this is.
    NAMED = auto()
    # A sheet was moved to another table.
    MOVED = auto()
    # A sheet or a table was deleted for good.
    DELETED = auto()
    # Players were added to the game, or were said to sit it out.
    GUESTS = auto()
    # A player made a drawing on the screen.
    DREW = auto()
    HINTED = auto()
    # A player left the screen, to go on with a pencil.
    PENCIL = auto()
    # The last two actions change a player in all their games, rather than changing one table.
    # `MERGED` joins two players into one, and has nothing to do with merging a backup.
    RENAMED = auto()
    MERGED = auto()


class Edit(NamedTuple):
    place: Place
    before: Held
    after: Held


@dataclass(frozen=True)
class Change:
    """One thing that a player did."""

    id: int
    kind: Action
    sheet: str | None
    # This is when the change was last made, undone or redone, in seconds since 1970.
    time: float
    undone: bool
    edits: tuple[Edit, ...]

    @property
    def can_be_undone(self) -> bool:
        """A deletion has no edits to undo, and a player who has seen a hint cannot unsee it."""
        return bool(self.edits) and self.kind is not Action.HINTED


def load_changes(
    db: sqlite3.Connection, condition: str, *values: Held | float, most: int = 1
) -> list[Change]:
    """Return up to `most` changes, starting with the last change to be made, undone or redone.

    `condition` is SQL, so it must never hold a user's text. Such text belongs in `values`.
    """
    query = f"""SELECT id, kind, sheet_id, time, undone FROM changes WHERE {condition}
                ORDER BY sequence DESC LIMIT ?"""
    rows = db.execute(query, (*values, most)).fetchall()
    return [
        Change(
            id=change_id,
            kind=Action(kind),
            sheet=sheet,
            time=changed_at,
            undone=bool(undone),
            edits=_load_edits(db, change_id),
        )
        for change_id, kind, sheet, changed_at, undone in rows
    ]


def _load_edits(db: sqlite3.Connection, change_id: int) -> tuple[Edit, ...]:
    query = "SELECT * FROM edits WHERE change_id = ? ORDER BY rowid"
    edits = []
    for _, slot, owner, at, before, after in db.execute(query, (change_id,)):
        place = Place(Slot(slot), owner, at)
        edits.append(Edit(place, before, after))
    return tuple(edits)


def add_change(
    db: sqlite3.Connection,
    kind: Action,
    edits: list[Edit],
    *,
    table: str | None,
    sheet: str | None,
    player: str | None,
    typing: str | None,
) -> None:
    """Add a change to the end of the history. `Editor.go_on_typing` explains `typing`."""
    query = """INSERT INTO changes
                   (uid, table_id, sheet_id, player_id, kind, time, undone, sequence, typing)
               VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?)"""
    # When we merge a backup, this random id tells us whether we already have the change.
    uid = secrets.token_hex(8)
    row = (uid, table, sheet, player, kind, time.time(), _next_in_sequence(db), typing)
    change_id = db.execute(query, row).lastrowid
    edit_rows = [(change_id, *place, before, after) for place, before, after in edits]
    db.executemany("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?)", edit_rows)


def set_undone(db: sqlite3.Connection, change_id: int, undone: bool) -> None:
    """Note that a change has just been undone or redone, which makes it the latest change."""
    query = "UPDATE changes SET undone = ?, time = ?, sequence = ?, typing = NULL WHERE id = ?"
    db.execute(query, (undone, time.time(), _next_in_sequence(db), change_id))


def _next_in_sequence(db: sqlite3.Connection) -> int:
    (sequence,) = db.execute("SELECT coalesce(max(sequence), 0) + 1 FROM changes").fetchone()
    return int(sequence)


def value_before_latest_correction(db: sqlite3.Connection, place: Place) -> Held:
    """Return what a place held before the latest correction that has not been taken back.

    We replay the place's history on a stack. A correction pushes the value that it replaced,
    taking a correction back pops a value, and emptying the place clears the stack.
    """
    query = """SELECT kind, before, after FROM edits JOIN changes ON change_id = changes.id
               WHERE slot = ? AND owner = ? AND at IS ? AND NOT undone ORDER BY changes.id"""
    replaced_values: list[Held] = []
    for kind, before, after in db.execute(query, place):
        if after is None:
            replaced_values = []
        elif kind == Action.TAKEN_BACK:
            replaced_values = replaced_values[:-1]
        else:
            replaced_values.append(before)
    return replaced_values[-1] if replaced_values else None
