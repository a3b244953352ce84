"""The database's schema, as the steps that lead to it."""

from __future__ import annotations

import json
import sqlite3
from pathlib import Path

from village.table.entry import name_key
from village.web.store.player_rows import add_player
from village.web.store.settled_rows import settle_every_sheet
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
    # What each finished sheet was settled as. Every summary is marked as stale, so that its table is read once more and
    # its marks are kept. From here on, an answer may be a window of turns, such as B4@0-5.
    """
    CREATE TABLE settled (
        sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE, sheet_evidence TEXT NOT NULL,
        table_evidence TEXT NOT NULL, total INTEGER, marks TEXT, PRIMARY KEY (sheet_id, sheet_evidence));
    CREATE TABLE new_summaries (
        table_id TEXT PRIMARY KEY REFERENCES tables ON DELETE CASCADE, revision TEXT NOT NULL, summary TEXT NOT NULL);
    INSERT INTO new_summaries SELECT table_id, 'stale', summary FROM summaries;
    DROP TABLE summaries;
    ALTER TABLE new_summaries RENAME TO summaries
    """,
)
# From this schema on, a sheet, a phone and the history hold a player's id in place of a name.
PLAYERS_AS_RECORDS = 4
# The first schema that kept a summary of each table's scores. It knows a sheet by its number, and later ones by its id.
FIRST_SUMMARIES = 3
# From this schema on, each finished sheet keeps what it was settled as.
SETTLED_SHEETS = 7


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Within a transaction, with foreign keys off: rebuilding a table must not delete the rows that refer to it."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise VillageError(
            Text("error.newer", name=path, found=version, known=len(MIGRATIONS)), Cause.NEWER
        )
    # A later step drops the old summaries, so they are read first.
    totals = _scored_totals(db, version) if FIRST_SUMMARIES <= version < SETTLED_SHEETS else {}
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        for statement in script.split(";"):
            db.execute(statement)
        if number == PLAYERS_AS_RECORDS:
            _make_players(db)
        db.execute(f"PRAGMA user_version = {number}")
    if version < SETTLED_SHEETS:
        settle_every_sheet(db, totals)


def _scored_totals(db: sqlite3.Connection, schema: int) -> dict[str, int]:
    """By sheet id, the totals that an earlier release saved as `scored`, where its summary is still up to date."""
    totals: dict[str, int] = {}
    if schema == FIRST_SUMMARIES:
        query = "SELECT id, tables.version - summaries.version, summary FROM summaries JOIN tables ON table_id = id"
        for table, versions_behind, summary in db.execute(query).fetchall():
            ids = dict(db.execute("SELECT number, id FROM sheets WHERE table_id = ?", (table,)))
            lines = (
                json.loads(summary)["lines"]
                if versions_behind <= _games_started_since(db, table)
                else []
            )
            totals |= {
                ids[line["number"]]: line["points"]
                for line in lines
                if line["exact"] and line["number"] in ids
            }
    else:
        query = "SELECT summary FROM summaries JOIN tables ON table_id = id WHERE summaries.revision = tables.revision"
        for (summary,) in db.execute(query).fetchall():
            sheets = json.loads(summary)["sheets"]
            totals |= {
                sheet: scores["points"] for sheet, scores in sheets.items() if scores["exact"]
            }
    return totals


def _games_started_since(db: sqlite3.Connection, table: str) -> int:
    """Since the table's last change. In schema 3, each new game of its evening raised its version too."""
    query = """SELECT count(*) FROM changes JOIN tables ON table_id = tables.id
               WHERE kind = 'started' AND evening = (SELECT evening FROM tables WHERE id = :table)
               AND sequence > (SELECT coalesce(max(sequence), 0) FROM changes WHERE table_id = :table)"""
    return int(db.execute(query, {"table": table}).fetchone()[0])


def _make_players(db: sqlite3.Connection) -> None:
    """A name was a player, and stays one. Only two phones that each had a sheet of that name at one table are two."""
    sheets = db.execute(
        "SELECT id, table_id, player, owner, hidden FROM sheets ORDER BY rowid"
    ).fetchall()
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
