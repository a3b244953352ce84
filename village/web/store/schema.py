"""The database's schema, as the steps that lead to it."""

from __future__ import annotations

import sqlite3
from pathlib import Path

from village.words import Cause, Text, VillageError

# MIGRATIONS[n] takes a database from schema n to n + 1. Released ones never change: add another.
MIGRATIONS = (
    """
    CREATE TABLE tables (
        id TEXT PRIMARY KEY, created TEXT NOT NULL, playing INTEGER NOT NULL, version INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE rolls (
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE, turn INTEGER NOT NULL,
        first INTEGER NOT NULL, second INTEGER NOT NULL, PRIMARY KEY (table_id, turn));
    CREATE TABLE corrected_rolls (
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE, turn INTEGER NOT NULL,
        first INTEGER NOT NULL, second INTEGER NOT NULL, PRIMARY KEY (table_id, turn));
    CREATE TABLE sheets (
        id TEXT PRIMARY KEY, table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE, number INTEGER NOT NULL,
        player TEXT, photo TEXT NOT NULL, reading TEXT NOT NULL);
    CREATE INDEX sheets_by_table ON sheets (table_id);
    CREATE TABLE answers (
        sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE, mark TEXT NOT NULL, correction TEXT NOT NULL,
        PRIMARY KEY (sheet_id, mark))
    """,
    # From here on, readings may be in format 2, which a release that knows only schema 1 would misread.
    "CREATE TABLE loose_photos (photo TEXT PRIMARY KEY, delete_after REAL NOT NULL)",
    # Evenings, phones, several photos of a sheet, and the history. Older SQLite cannot drop a column.
    """
    ALTER TABLE tables ADD COLUMN evening TEXT;
    UPDATE tables SET evening = id;
    ALTER TABLE tables ADD COLUMN withdrawn INTEGER;
    ALTER TABLE tables ADD COLUMN real_dice INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tables ADD COLUMN roller TEXT;
    CREATE INDEX tables_by_evening ON tables (evening);
    CREATE TABLE photos (
        id TEXT PRIMARY KEY, sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE, hidden INTEGER,
        reading TEXT NOT NULL);
    CREATE INDEX photos_by_sheet ON photos (sheet_id);
    INSERT INTO photos SELECT photo, id, NULL, reading FROM sheets;
    CREATE TABLE new_sheets (
        id TEXT PRIMARY KEY, table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE, number INTEGER NOT NULL,
        player TEXT, village TEXT, sender TEXT, owner TEXT, hidden INTEGER);
    INSERT INTO new_sheets (id, table_id, number, player) SELECT id, table_id, number, player FROM sheets;
    DROP TABLE sheets;
    ALTER TABLE new_sheets RENAME TO sheets;
    CREATE INDEX sheets_by_table ON sheets (table_id);
    CREATE TABLE forgotten_turns (
        sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE, turn INTEGER NOT NULL,
        PRIMARY KEY (sheet_id, turn));
    CREATE TABLE phones (id TEXT PRIMARY KEY, player TEXT NOT NULL);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        sheet_id TEXT REFERENCES sheets ON DELETE CASCADE, kind TEXT NOT NULL, time REAL NOT NULL,
        undone INTEGER NOT NULL, sequence INTEGER NOT NULL);
    CREATE INDEX changes_by_table ON changes (table_id);
    CREATE INDEX changes_in_order ON changes (sequence);
    CREATE TABLE edits (
        change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE, slot TEXT NOT NULL, owner TEXT NOT NULL,
        at, before, after);
    CREATE INDEX edits_by_change ON edits (change_id);
    CREATE INDEX edits_by_owner ON edits (owner);
    CREATE INDEX moves ON edits (before) WHERE slot = 'sheet_table';
    CREATE TABLE requests (key TEXT PRIMARY KEY, location TEXT NOT NULL, time REAL NOT NULL);
    CREATE TABLE summaries (
        table_id TEXT PRIMARY KEY REFERENCES tables ON DELETE CASCADE, version INTEGER NOT NULL, summary TEXT NOT NULL)
    """,
)


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Within a transaction, with foreign keys off: rebuilding a table must not delete the rows that refer to it."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise VillageError(Text("error.newer", name=path, found=version, known=len(MIGRATIONS)), Cause.NEWER)
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        for statement in script.split(";"):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {number}")
