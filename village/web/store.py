"""Saved tables: SQLite for what is known, and the photos in a folder beside it.

Each method is one transaction, on disk before it returns. Photos are written before the rows that name them.
"""

from __future__ import annotations

import json
import re
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from village.disk import write_atomically
from village.formats.corrections import correction, parse_correction, target
from village.formats.saved_scan import scan_from_json, scan_to_json
from village.reading.scan import Scan
from village.scoring.game import Mark, Rolls, Value
from village.scoring.rules import TURNS, Roll
from village.words import Text, VillageError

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
    "-- No table changes, but readings may now be in format 2, which a release that knows only schema 1 would misread.",
)
# A photo that no sheet names is left from a crash, unless another server is about to name it.
ORPHAN_AGE_S = 3600


class NotFound(Exception):
    """The table or sheet is not there, or no longer."""


@dataclass(frozen=True)
class SavedSheet:
    id: str
    number: int
    player: str | None
    photo: str
    answers: dict[Mark, Value]


@dataclass(frozen=True)
class SavedTable:
    id: str
    # False for a table made only to hold finished sheets.
    playing: bool
    version: int
    # As played on the screen, and as corrected beside a sheet.
    played: Rolls
    corrected: Rolls
    sheets: list[SavedSheet]

    @property
    def rolls(self) -> Rolls:
        return tuple(corrected or played for played, corrected in zip(self.played, self.corrected, strict=True))


@dataclass(frozen=True)
class Listing:
    id: str
    created: str
    sheets: int
    players: str | None


@dataclass(frozen=True)
class Upload:
    """A sheet that was read, and the photo of it as a JPEG without metadata."""

    scan: Scan
    photo: bytes


class Store:
    def __init__(self, folder: Path) -> None:
        self.path, self.photos = folder / "village.sqlite3", folder / "photos"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.photos.mkdir(mode=0o700, exist_ok=True)
            self._migrate()
            self._sweep()
        except (OSError, sqlite3.Error) as error:
            raise VillageError(
                Text("error.bad_store", name=self.path, cause=getattr(error, "strerror", error))
            ) from None

    @contextmanager
    def _transaction(self, changing: str | None = None, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        """`changing` is the table being changed: it must exist, and its version goes up."""
        with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db:
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
            db.execute(f"BEGIN {'IMMEDIATE' if changing else mode}")
            if (
                changing
                and not db.execute("UPDATE tables SET version = version + 1 WHERE id = ?", (changing,)).rowcount
            ):
                raise NotFound
            yield db
            db.execute("COMMIT")

    def _migrate(self) -> None:
        with self._transaction(mode="IMMEDIATE") as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > len(MIGRATIONS):
                raise VillageError(Text("error.newer", name=self.path, found=version, known=len(MIGRATIONS)))
            for number, script in enumerate(MIGRATIONS[version:], version + 1):
                for statement in script.split(";"):
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {number}")

    def _sweep(self) -> None:
        with self._transaction() as db:
            named = {photo for (photo,) in db.execute("SELECT photo FROM sheets")}
        for path in self.photos.iterdir():
            ours = re.fullmatch(r"([0-9a-f]{24})(-\d)?\.jpg|\.village-\w+\.partial", path.name)
            if ours and ours[1] not in named and time.time() - path.stat().st_mtime > ORPHAN_AGE_S:
                path.unlink(missing_ok=True)

    def listings(self) -> list[Listing]:
        with self._transaction() as db:
            rows = db.execute(
                """SELECT tables.id, created, count(sheets.id), group_concat(player, ', ') FROM tables
                   LEFT JOIN sheets ON table_id = tables.id GROUP BY tables.id ORDER BY tables.rowid DESC"""
            )
            return [Listing(*row) for row in rows]

    def version(self, table: str) -> int:
        with self._transaction() as db:
            return int(_one(db.execute("SELECT version FROM tables WHERE id = ?", (table,)))[0])

    def table(self, table: str) -> SavedTable:
        with self._transaction() as db:
            playing, version = _one(db.execute("SELECT playing, version FROM tables WHERE id = ?", (table,)))
            played = _rolls(db.execute("SELECT * FROM rolls WHERE table_id = ?", (table,)))
            corrected = _rolls(db.execute("SELECT * FROM corrected_rolls WHERE table_id = ?", (table,)))
            sheets = []
            query = "SELECT id, number, player, photo FROM sheets WHERE table_id = ? ORDER BY number"
            for sheet, number, player, photo in db.execute(query, (table,)).fetchall():
                typed = db.execute("SELECT correction FROM answers WHERE sheet_id = ? ORDER BY mark", (sheet,))
                answers = dict(filter(None, (parse_correction(text) for (text,) in typed)))
                sheets.append(SavedSheet(sheet, number, player, photo, answers))
            return SavedTable(table, bool(playing), int(version), played, corrected, sheets)

    def scan(self, photo: str) -> Scan:
        with self._transaction() as db:
            saved = json.loads(_one(db.execute("SELECT reading FROM sheets WHERE photo = ?", (photo,)))[0])
        flats = [self.photos / f"{photo}-{index}.jpg" for index in range(len(saved["ways_up"]))]
        return scan_from_json(saved, [flat.read_bytes() if flat.exists() else None for flat in flats])

    def start_table(self, playing: bool = True) -> str:
        table = secrets.token_hex(6)
        with self._transaction(mode="IMMEDIATE") as db:
            created = datetime.now(UTC).isoformat(timespec="seconds")
            db.execute("INSERT INTO tables (id, created, playing) VALUES (?, ?, ?)", (table, created, playing))
        return table

    def roll(self, table: str, turn: int, roll: Roll) -> None:
        """Only if `turn` is the next one: two phones that tap at once roll once."""
        with self._transaction(table) as db:
            if turn == _last_turn(db, table) + 1 and turn in TURNS:
                db.execute("DELETE FROM corrected_rolls WHERE table_id = ? AND turn = ?", (table, turn))
                db.execute("INSERT INTO rolls VALUES (?, ?, ?, ?)", (table, turn, *roll))

    def undo(self, table: str, turn: int) -> None:
        """Only if `turn` is the last one rolled."""
        with self._transaction(table) as db:
            if turn == _last_turn(db, table):
                db.execute("DELETE FROM rolls WHERE table_id = ? AND turn = ?", (table, turn))
                db.execute("DELETE FROM corrected_rolls WHERE table_id = ? AND turn = ?", (table, turn))

    def correct_roll(self, table: str, turn: int, roll: Roll | None) -> None:
        """`None` takes the correction back, and leaves the roll as it was played."""
        with self._transaction(table) as db:
            db.execute("DELETE FROM corrected_rolls WHERE table_id = ? AND turn = ?", (table, turn))
            if roll:
                db.execute("INSERT INTO corrected_rolls VALUES (?, ?, ?, ?)", (table, turn, *roll))

    def _keep(self, upload: Upload) -> tuple[str, str]:
        photo, scan = secrets.token_hex(12), upload.scan
        write_atomically(self.photos / f"{photo}.jpg", upload.photo)
        for index, view in enumerate(scan.views):
            write_atomically(self.photos / f"{photo}-{index}.jpg", view.picture or b"")
        return photo, json.dumps(scan_to_json(scan))

    def _discard(self, photos: list[str]) -> None:
        for photo in photos:
            for path in self.photos.glob(f"{photo}*.jpg"):
                path.unlink(missing_ok=True)

    def add_sheets(self, table: str, uploads: list[Upload]) -> list[str]:
        kept = {secrets.token_hex(6): self._keep(upload) for upload in uploads}
        try:
            with self._transaction(table) as db:
                (last,) = db.execute(
                    "SELECT coalesce(max(number), 0) FROM sheets WHERE table_id = ?", (table,)
                ).fetchone()
                for number, (sheet, row) in enumerate(kept.items(), last + 1):
                    db.execute("INSERT INTO sheets VALUES (?, ?, ?, NULL, ?, ?)", (sheet, table, number, *row))
        except NotFound:
            self._discard([photo for photo, _ in kept.values()])
            raise
        return list(kept)

    def merge(self, table: str, newer: str, older: str) -> None:
        """The newer sheet's photo and reading replace the older's, which keeps its name and its answers."""
        with self._transaction(table) as db:
            old_photo = _photo_of(db, table, older)
            _photo_of(db, table, newer)
            photo, reading, player = _one(
                db.execute("SELECT photo, reading, player FROM sheets WHERE id = ?", (newer,))
            )
            update = "UPDATE sheets SET photo = ?, reading = ?, player = coalesce(?, player) WHERE id = ?"
            db.execute(update, (photo, reading, player, older))
            db.execute("UPDATE OR REPLACE answers SET sheet_id = ? WHERE sheet_id = ?", (older, newer))
            db.execute("DELETE FROM sheets WHERE id = ?", (newer,))
        self._discard([old_photo])

    def answer(self, table: str, sheet: str, answers: dict[Mark, Value]) -> None:
        with self._transaction(table) as db:
            _photo_of(db, table, sheet)
            rows = [(sheet, target(mark), correction(mark, value)) for mark, value in answers.items()]
            db.executemany("REPLACE INTO answers VALUES (?, ?, ?)", rows)

    def forget(self, table: str, sheet: str, marks: list[Mark]) -> None:
        with self._transaction(table) as db:
            _photo_of(db, table, sheet)
            db.executemany(
                "DELETE FROM answers WHERE sheet_id = ? AND mark = ?", [(sheet, target(mark)) for mark in marks]
            )

    def rename(self, table: str, sheet: str, player: str | None) -> None:
        with self._transaction(table) as db:
            _photo_of(db, table, sheet)
            db.execute("UPDATE sheets SET player = ? WHERE id = ?", (player, sheet))

    def delete_sheet(self, table: str, sheet: str) -> None:
        with self._transaction(table) as db:
            photo = _photo_of(db, table, sheet)
            db.execute("DELETE FROM sheets WHERE id = ?", (sheet,))
        self._discard([photo])

    def delete_table(self, table: str) -> None:
        with self._transaction(table) as db:
            photos = [photo for (photo,) in db.execute("SELECT photo FROM sheets WHERE table_id = ?", (table,))]
            db.execute("DELETE FROM tables WHERE id = ?", (table,))
        self._discard(photos)


def _one(cursor: sqlite3.Cursor) -> tuple[str, ...]:
    row: tuple[str, ...] | None = cursor.fetchone()
    if row is None:
        raise NotFound
    return row


def _photo_of(db: sqlite3.Connection, table: str, sheet: str) -> str:
    return _one(db.execute("SELECT photo FROM sheets WHERE id = ? AND table_id = ?", (sheet, table)))[0]


def _rolls(rows: sqlite3.Cursor) -> Rolls:
    by_turn = {turn: Roll(first, second) for _, turn, first, second in rows}
    return tuple(map(by_turn.get, TURNS))


def _last_turn(db: sqlite3.Connection, table: str) -> int:
    return int(_one(db.execute("SELECT coalesce(max(turn), -1) FROM rolls WHERE table_id = ?", (table,)))[0])
