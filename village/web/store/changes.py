"""The history: what each change did, as values, and the query that loads them."""

from __future__ import annotations

import sqlite3
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from village.web.store.slots import Held, Place, Slot

# For `load_changes`, with the table's id twice. A move is a change at both its tables.
AT_TABLE = "(table_id = ? OR id IN (SELECT change_id FROM edits WHERE slot = 'sheet_table' AND before = ?))"


class Action(StrEnum):
    """What a change did. The history stores these values."""

    STARTED = auto()
    ROLLED = auto()
    DICE = auto()
    ADDED = auto()
    PHOTO = auto()
    ANSWERED = auto()
    TAKEN_BACK = auto()
    FORGOT = auto()
    NAMED = auto()
    MOVED = auto()
    DELETED = auto()
    GUESTS = auto()
    DREW = auto()
    HINTED = auto()
    # To a player, in all their games.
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
    # In seconds since 1970: when it was last made, undone or redone.
    time: float
    undone: bool
    edits: tuple[Edit, ...]

    @property
    def can_be_undone(self) -> bool:
        """A hint cannot be unseen."""
        return bool(self.edits) and self.kind is not Action.HINTED


def load_changes(
    db: sqlite3.Connection, condition: str, *values: Held | float, most: int = 1
) -> list[Change]:
    """The latest made, undone or redone first. `condition` is SQL, and never holds a user's text."""
    query = f"SELECT id, kind, sheet_id, time, undone FROM changes WHERE {condition} ORDER BY sequence DESC LIMIT ?"
    changes = []
    for change, kind, sheet, time, undone in db.execute(query, (*values, most)).fetchall():
        rows = db.execute("SELECT * FROM edits WHERE change_id = ? ORDER BY rowid", (change,))
        edits = tuple(
            Edit(Place(Slot(slot), owner, at), before, after)
            for _, slot, owner, at, before, after in rows
        )
        changes.append(Change(change, Action(kind), sheet, time, bool(undone), edits))
    return changes
