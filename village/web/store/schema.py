"""The database's schema, as the steps that lead to it."""

from __future__ import annotations

import sqlite3
from pathlib import Path

from village.table.entry import name_key
from village.web.store.players import add_player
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
    # Players as records, one row for a roll, and changes that a backup's can be matched with. A roll of 3 + 5 is 35.
    """
    CREATE TABLE players (id TEXT PRIMARY KEY, name TEXT NOT NULL);
    CREATE INDEX sheets_by_player ON sheets (player);
    CREATE TABLE seats (phone TEXT PRIMARY KEY, table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE);
    ALTER TABLE tables ADD COLUMN revision TEXT NOT NULL DEFAULT '';
    ALTER TABLE tables ADD COLUMN follows TEXT;
    CREATE INDEX tables_by_follows ON tables (follows);
    ALTER TABLE requests ADD COLUMN fingerprint TEXT;
    CREATE TABLE new_rolls (
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE, turn INTEGER NOT NULL,
        played INTEGER, corrected INTEGER, PRIMARY KEY (table_id, turn));
    INSERT INTO new_rolls SELECT table_id, turn, max(played), max(corrected) FROM (
        SELECT table_id, turn, first * 10 + second AS played, NULL AS corrected FROM rolls
        UNION ALL SELECT table_id, turn, NULL, first * 10 + second FROM corrected_rolls) GROUP BY table_id, turn;
    DROP TABLE rolls;
    DROP TABLE corrected_rolls;
    ALTER TABLE new_rolls RENAME TO rolls;
    CREATE TABLE new_changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, uid TEXT NOT NULL, table_id TEXT REFERENCES tables ON DELETE CASCADE,
        sheet_id TEXT REFERENCES sheets ON DELETE CASCADE, player_id TEXT REFERENCES players ON DELETE CASCADE,
        kind TEXT NOT NULL, time REAL NOT NULL, undone INTEGER NOT NULL, sequence INTEGER NOT NULL, typing TEXT);
    INSERT INTO new_changes
        SELECT id, table_id || kind || sequence || ' ' || CAST(time AS INTEGER), table_id, sheet_id, NULL, kind, time,
        undone, sequence, NULL FROM changes;
    DROP TABLE changes;
    ALTER TABLE new_changes RENAME TO changes;
    CREATE INDEX changes_by_table ON changes (table_id);
    CREATE INDEX changes_by_uid ON changes (uid);
    CREATE INDEX changes_in_order ON changes (sequence);
    DROP TABLE summaries;
    CREATE TABLE summaries (
        table_id TEXT PRIMARY KEY REFERENCES tables ON DELETE CASCADE, revision TEXT NOT NULL, code TEXT NOT NULL,
        summary TEXT NOT NULL)
    """,
    # Who is at a table before their sheet is. From here on, a sheet with an empty village is played on the screen.
    """
    CREATE TABLE guests (
        table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE, player TEXT NOT NULL, is_playing INTEGER NOT NULL,
        PRIMARY KEY (table_id, player));
    CREATE INDEX guests_by_player ON guests (player)
    """,
    # The word that a table's dice come from; the strength of the computer that plays a sheet; and hints taken.
    """
    ALTER TABLE tables ADD COLUMN seed TEXT;
    ALTER TABLE sheets ADD COLUMN computer TEXT;
    ALTER TABLE sheets ADD COLUMN hints INTEGER
    """,
)
# From this schema on, a sheet, a phone and the history hold a player's id in place of a name.
PLAYERS_AS_RECORDS = 4


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Within a transaction, with foreign keys off: rebuilding a table must not delete the rows that refer to it."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise VillageError(Text("error.newer", name=path, found=version, known=len(MIGRATIONS)), Cause.NEWER)
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        for statement in script.split(";"):
            db.execute(statement)
        if number == PLAYERS_AS_RECORDS:
            _make_players(db)
        db.execute(f"PRAGMA user_version = {number}")


def _make_players(db: sqlite3.Connection) -> None:
    """A name was a player, and stays one. Only two phones that each had a sheet of that name at one table are two."""
    sheets = db.execute("SELECT id, table_id, player, owner, hidden FROM sheets ORDER BY rowid").fetchall()
    first_phones: dict[tuple[str, str], str] = {}
    namesakes: set[tuple[str, str]] = set()
    for _, table, name, phone, hidden in sheets:
        if name and phone and not hidden:
            first = first_phones.setdefault((table, name_key(name)), phone)
            # The same two may have sent their sheets in the other order before.
            if first != phone and (name_key(name), first) not in namesakes:
                namesakes.add((name_key(name), phone))
    players: dict[tuple[str, str | None], str] = {}

    def player(name: str | None, phone: str | None) -> str | None:
        if not name:
            return None
        who = name_key(name), phone if (name_key(name), phone) in namesakes else None
        if who not in players:
            players[who] = add_player(db, name)
        return players[who]

    owners = {sheet: phone for sheet, _, _, phone, _ in sheets}
    for sheet, _, name, phone, _ in sheets:
        db.execute("UPDATE sheets SET player = ? WHERE id = ?", (player(name, phone), sheet))
    for phone, name in db.execute("SELECT id, player FROM phones").fetchall():
        db.execute("UPDATE phones SET player = ? WHERE id = ?", (player(name, phone), phone))
    query = "SELECT rowid, owner, before, after FROM edits WHERE slot IN ('player', 'phone_player')"
    for edit, owner, *names in db.execute(query).fetchall():
        before, after = (player(name, owners.get(owner, owner)) for name in names)
        db.execute("UPDATE edits SET before = ?, after = ? WHERE rowid = ?", (before, after, edit))
