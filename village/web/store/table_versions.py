"""Marking the tables that a change affects, so that they are shown and scored afresh.

A table's version tells phones to fetch its pages again. Its revision tells the server to score it
again. A change can reach several tables: a renamed player, for example, is in many games.
"""

from __future__ import annotations

import secrets
import sqlite3
from collections.abc import Iterable

from village.web.store import slots
from village.web.store.changes import Action, Edit
from village.web.store.player_rows import holders_of, tables_with_guest
from village.web.store.slots import Held, Place, Slot

# Renaming or merging players leaves a stored summary valid, because a summary names no players.
_ACTIONS_THAT_KEEP_SCORES = (Action.RENAMED, Action.MERGED)


def mark_as_changed(
    db: sqlite3.Connection, table: str | None, action: Action, edits: Iterable[Edit]
) -> None:
    """Mark `table` and every other table that the edits affect."""
    affected_tables: set[Held] = {table}
    for edit in edits:
        affected_tables.update(_tables_affected_by(db, edit))
    for affected in affected_tables - {None}:
        # Other tables show the affected table or link to it, so their versions rise too. Those are
        # the tables of the same evening, and the table at which "Play again" made this table.
        query = """UPDATE tables SET version = version + 1
                   WHERE evening = (SELECT evening FROM tables WHERE id = :table)
                   OR id = (SELECT follows FROM tables WHERE id = :table)"""
        db.execute(query, {"table": affected})
        if action not in _ACTIONS_THAT_KEEP_SCORES:
            renew_revision(db, affected)


def renew_revision(db: sqlite3.Connection, table: Held) -> None:
    """Give the table a new revision, which makes its stored summary stale."""
    db.execute("UPDATE tables SET revision = ? WHERE id = ?", (secrets.token_hex(6), table))


def _tables_affected_by(db: sqlite3.Connection, edit: Edit) -> list[Held]:
    slot, owner, _ = edit.place
    if slot is Slot.PLAYER_NAME:
        sheets = holders_of(db, Slot.PLAYER, owner)
        sheets_tables = [_table_of(db, sheet) for sheet in sheets]
        return [*sheets_tables, *tables_with_guest(db, owner)]

    tables = [_table_of(db, owner)]
    if slot is Slot.GUEST:
        tables.append(owner)
    elif slot is Slot.SHEET_TABLE:
        tables += [edit.before, edit.after]
    return tables


def _table_of(db: sqlite3.Connection, sheet: str) -> Held:
    """Return the id of the sheet's table, or `None` if `sheet` is not the id of a sheet."""
    return slots.read(db, Place(Slot.SHEET_TABLE, sheet))
