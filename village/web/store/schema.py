"""The database's schema, as the series of migrations that builds it.

A new database runs all the migrations, and an old database runs the migrations that it lacks.
"""

from __future__ import annotations

import sqlite3
from pathlib import Path

from village.web.store import old_data
from village.web.store.settled_rows import settle_every_sheet
from village.words import Cause, Text, VillageError

# `MIGRATIONS[n]` takes a database from schema n to schema n + 1. Users' databases have already run
# the released migrations, so never change one of those. Add a new migration instead.
MIGRATIONS = (
    # Schema 1 has tables with their rolls, and sheets with one photo each and their answers.
    """
    CREATE TABLE tables (
        id TEXT PRIMARY KEY,
        created TEXT NOT NULL,
        playing INTEGER NOT NULL,
        version INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE rolls (
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        turn INTEGER NOT NULL,
        first INTEGER NOT NULL,
        second INTEGER NOT NULL,
        PRIMARY KEY (table_id, turn));
    CREATE TABLE corrected_rolls (
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        turn INTEGER NOT NULL,
        first INTEGER NOT NULL,
        second INTEGER NOT NULL,
        PRIMARY KEY (table_id, turn));
    CREATE TABLE sheets (
        id TEXT PRIMARY KEY,
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        number INTEGER NOT NULL,
        player TEXT,
        photo TEXT NOT NULL,
        reading TEXT NOT NULL);
    CREATE INDEX sheets_by_table ON sheets (table_id);
    CREATE TABLE answers (
        sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE,
        mark TEXT NOT NULL,
        correction TEXT NOT NULL,
        PRIMARY KEY (sheet_id, mark))
    """,
    # Schema 2 adds the list of photos that may be deleted. From here on, the JSON in the column
    # `reading` may be in format 2, which a release that knows only schema 1 would misread.
    """
    CREATE TABLE loose_photos (photo TEXT PRIMARY KEY, delete_after REAL NOT NULL)
    """,
    # Schema 3 adds evenings, phones, several photos for one sheet, the history, requests and
    # summaries. Older versions of SQLite cannot drop a column, so this step rebuilds `sheets`.
    """
    ALTER TABLE tables ADD COLUMN evening TEXT;
    UPDATE tables SET evening = id;
    ALTER TABLE tables ADD COLUMN withdrawn INTEGER;
    ALTER TABLE tables ADD COLUMN real_dice INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tables ADD COLUMN roller TEXT;
    CREATE INDEX tables_by_evening ON tables (evening);
    CREATE TABLE photos (
        id TEXT PRIMARY KEY,
        sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE,
        hidden INTEGER,
        reading TEXT NOT NULL);
    CREATE INDEX photos_by_sheet ON photos (sheet_id);
    INSERT INTO photos SELECT photo, id, NULL, reading FROM sheets;
    CREATE TABLE new_sheets (
        id TEXT PRIMARY KEY,
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        number INTEGER NOT NULL,
        player TEXT,
        village TEXT,
        sender TEXT,
        owner TEXT,
        hidden INTEGER);
    INSERT INTO new_sheets (id, table_id, number, player)
        SELECT id, table_id, number, player
        FROM sheets;
    DROP TABLE sheets;
    ALTER TABLE new_sheets RENAME TO sheets;
    CREATE INDEX sheets_by_table ON sheets (table_id);
    CREATE TABLE forgotten_turns (
        sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE,
        turn INTEGER NOT NULL,
        PRIMARY KEY (sheet_id, turn));
    CREATE TABLE phones (id TEXT PRIMARY KEY, player TEXT NOT NULL);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        sheet_id TEXT REFERENCES sheets ON DELETE CASCADE,
        kind TEXT NOT NULL,
        time REAL NOT NULL,
        undone INTEGER NOT NULL,
        sequence INTEGER NOT NULL);
    CREATE INDEX changes_by_table ON changes (table_id);
    CREATE INDEX changes_in_order ON changes (sequence);
    CREATE TABLE edits (
        change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
        slot TEXT NOT NULL,
        owner TEXT NOT NULL,
        at,
        before,
        after);
    CREATE INDEX edits_by_change ON edits (change_id);
    CREATE INDEX edits_by_owner ON edits (owner);
    CREATE INDEX moves ON edits (before) WHERE slot = 'sheet_table';
    CREATE TABLE requests (key TEXT PRIMARY KEY, location TEXT NOT NULL, time REAL NOT NULL);
    CREATE TABLE summaries (
        table_id TEXT PRIMARY KEY REFERENCES tables ON DELETE CASCADE,
        version INTEGER NOT NULL,
        summary TEXT NOT NULL)
    """,
    # Schema 4 gives each player a row, and each change a `uid` by which a merge can recognise it. A
    # roll and its correction now share one row, in which a roll of 3 and 5 is stored as 35.
    """
    CREATE TABLE players (id TEXT PRIMARY KEY, name TEXT NOT NULL);
    CREATE INDEX sheets_by_player ON sheets (player);
    CREATE TABLE seats (
        phone TEXT PRIMARY KEY,
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE);
    ALTER TABLE tables ADD COLUMN revision TEXT NOT NULL DEFAULT '';
    ALTER TABLE tables ADD COLUMN follows TEXT;
    CREATE INDEX tables_by_follows ON tables (follows);
    ALTER TABLE requests ADD COLUMN fingerprint TEXT;
    CREATE TABLE new_rolls (
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        turn INTEGER NOT NULL,
        played INTEGER,
        corrected INTEGER,
        PRIMARY KEY (table_id, turn));
    INSERT INTO new_rolls
        SELECT table_id, turn, max(played), max(corrected)
        FROM (
        SELECT table_id, turn, first * 10 + second AS played, NULL AS corrected
        FROM rolls
        UNION ALL
        SELECT table_id, turn, NULL, first * 10 + second
        FROM corrected_rolls)
        GROUP BY table_id, turn;
    DROP TABLE rolls;
    DROP TABLE corrected_rolls;
    ALTER TABLE new_rolls RENAME TO rolls;
    CREATE TABLE new_changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        uid TEXT NOT NULL,
        table_id TEXT REFERENCES tables ON DELETE CASCADE,
        sheet_id TEXT REFERENCES sheets ON DELETE CASCADE,
        player_id TEXT REFERENCES players ON DELETE CASCADE,
        kind TEXT NOT NULL,
        time REAL NOT NULL,
        undone INTEGER NOT NULL,
        sequence INTEGER NOT NULL,
        typing TEXT);
    INSERT INTO new_changes
        SELECT id, table_id || kind || sequence || ' ' || CAST(time AS INTEGER), table_id,
            sheet_id, NULL, kind, time, undone, sequence, NULL
        FROM changes;
    DROP TABLE changes;
    ALTER TABLE new_changes RENAME TO changes;
    CREATE INDEX changes_by_table ON changes (table_id);
    CREATE INDEX changes_by_uid ON changes (uid);
    CREATE INDEX changes_in_order ON changes (sequence);
    DROP TABLE summaries;
    CREATE TABLE summaries (
        table_id TEXT PRIMARY KEY REFERENCES tables ON DELETE CASCADE,
        revision TEXT NOT NULL,
        code TEXT NOT NULL,
        summary TEXT NOT NULL)
    """,
    # Schema 5 records who is at a table before they have a sheet there. From here on, a sheet with
    # an empty village is played on the screen.
    """
    CREATE TABLE guests (
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        player TEXT NOT NULL,
        is_playing INTEGER NOT NULL,
        PRIMARY KEY (table_id, player));
    CREATE INDEX guests_by_player ON guests (player)
    """,
    # Schema 6 adds the word that a table's dice are generated from, the strength of the computer
    # that plays a sheet, and the number of hints that a sheet's player took.
    """
    ALTER TABLE tables ADD COLUMN seed TEXT;
    ALTER TABLE sheets ADD COLUMN computer TEXT;
    ALTER TABLE sheets ADD COLUMN hints INTEGER
    """,
    # Schema 7 adds the settled rows, which keep each finished sheet's marks and total. This step
    # makes every summary stale, so that each table is scored once more, which saves its marks.
    # From here on, an answer may name a range of turns: B4@0-5 says that B4 was drawn by turn 5.
    """
    CREATE TABLE settled (
        sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE,
        sheet_evidence TEXT NOT NULL,
        table_evidence TEXT NOT NULL,
        total INTEGER,
        marks TEXT,
        PRIMARY KEY (sheet_id, sheet_evidence));
    CREATE TABLE new_summaries (
        table_id TEXT PRIMARY KEY REFERENCES tables ON DELETE CASCADE,
        revision TEXT NOT NULL,
        summary TEXT NOT NULL);
    INSERT INTO new_summaries SELECT table_id, 'stale', summary FROM summaries;
    DROP TABLE summaries;
    ALTER TABLE new_summaries RENAME TO summaries
    """,
    # Schema 8 records each table at which a phone saw the game being played. This step makes every
    # summary stale, because a summary now also has each sheet's village and its number of slips.
    """
    CREATE TABLE attendance (
        phone TEXT NOT NULL,
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        PRIMARY KEY (phone, table_id));
    INSERT INTO attendance SELECT phone, table_id FROM seats;
    UPDATE summaries SET revision = 'stale'
    """,
    # Schema 9 adds what the real dice showed in a turn that was kept as it was played, and the
    # bonuses that were tapped on the screen. This step makes every summary stale, because a summary
    # now also has each sheet's hints. From here on, the column `reading` may be empty. The reading
    # is then in a file beside the photo's pictures, as the static site keeps it.
    """
    ALTER TABLE rolls ADD COLUMN thrown INTEGER;
    ALTER TABLE sheets ADD COLUMN bonuses TEXT;
    UPDATE summaries SET revision = 'stale'
    """,
)
# This is the first schema that kept a summary of each table's scores.
FIRST_SUMMARIES = 3
# From this schema on, a sheet, a phone and the history hold a player's id in place of a name.
PLAYERS_AS_RECORDS = 4
# From this schema on, each finished sheet keeps its marks and its total in a settled row.
SETTLED_SHEETS = 7
# From this schema on, a sheet on the screen says which drawings were tapped as its bonuses.
STORED_BONUSES = 9


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Bring the database up to the latest schema. Raises an error if a newer release wrote it.

    The caller must have begun a transaction with foreign keys off. Some migrations drop an SQL
    table to rebuild it, and with foreign keys on, that would delete the rows that refer to it.
    """
    (schema,) = db.execute("PRAGMA user_version").fetchone()
    if schema > len(MIGRATIONS):
        message = Text("error.newer", name=path, found=schema, known=len(MIGRATIONS))
        raise VillageError(message, Cause.NEWER)

    # The migrations drop the old summaries or mark them as stale, so we read their totals first.
    totals: dict[str, int] = {}
    if schema == FIRST_SUMMARIES:
        totals = old_data.totals_in_schema_3(db)
    elif FIRST_SUMMARIES < schema < SETTLED_SHEETS:
        totals = old_data.totals_in_schemas_4_to_6(db)

    for new_schema, script in enumerate(MIGRATIONS[schema:], schema + 1):
        # We run the statements one by one, because `executescript` would commit the transaction.
        for statement in script.split(";"):
            db.execute(statement)
        if new_schema == PLAYERS_AS_RECORDS:
            old_data.turn_names_into_players(db)
        db.execute(f"PRAGMA user_version = {new_schema}")
    if schema < SETTLED_SHEETS:
        settle_every_sheet(db, totals)
    if schema < STORED_BONUSES:
        old_data.work_out_bonuses(db)
