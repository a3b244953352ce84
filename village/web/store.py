"""Saved tables: SQLite for what is known, and the photos in a folder beside it.

Each method is one transaction, on disk before it returns. Photos are written before the rows that name them.
A photo is only ever deleted if this database lists it as loose: being written, or its sheet deleted.
"""

from __future__ import annotations

import json
import secrets
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from village.disk import sync_folder, write_new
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
    # From here on, readings may be in format 2, which a release that knows only schema 1 would misread.
    "CREATE TABLE loose_photos (photo TEXT PRIMARY KEY, delete_after REAL NOT NULL)",
)
# A photo that is still being written after this long is left from a crash, not the work of another server.
UNFINISHED_AFTER_S = 3600
# Deleting needs room for SQLite's journal. This much is kept aside, to be given up when the disk is full.
RESERVE_BYTES = 4 * 10**6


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

    def sheet(self, sheet: str) -> SavedSheet:
        for saved in self.sheets:
            if saved.id == sheet:
                return saved
        raise NotFound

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
        self._reserve = folder / "village.reserve"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.photos.mkdir(mode=0o700, exist_ok=True)
            self._migrate()
            sync_folder(folder)
            self._tidy()
        except (OSError, sqlite3.Error) as error:
            raise VillageError(
                Text("error.bad_store", name=self.path, cause=getattr(error, "strerror", error))
            ) from None

    @contextmanager
    def _transaction(self, changing: str | None = None, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        """`changing` is the table being changed: it must exist, and its version goes up."""
        with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db:
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
            db.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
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

    def _tidy(self) -> None:
        """Delete the loose photos that are due, and keep some room aside. A full disk puts this off."""
        with suppress(OSError, sqlite3.OperationalError):
            with self._transaction() as db:
                due = db.execute("SELECT photo FROM loose_photos WHERE delete_after <= ?", (time.time(),)).fetchall()
            for (photo,) in due:
                self._unlink(photo)
            if due:
                with self._transaction(mode="IMMEDIATE") as db:
                    db.executemany("DELETE FROM loose_photos WHERE photo = ?", due)
            reserved = self._reserve.exists() and self._reserve.stat().st_size == RESERVE_BYTES
            if not reserved and shutil.disk_usage(self.photos).free > 2 * RESERVE_BYTES:
                self._reserve.write_bytes(secrets.token_bytes(RESERVE_BYTES))

    def _unlink(self, photo: str) -> None:
        for path in self.photos.glob(f"{photo}*.jpg"):
            path.unlink(missing_ok=True)

    def _delete(self, table: str, delete: Callable[[sqlite3.Connection], list[str]]) -> None:
        """`delete` removes some rows and returns their photos. It works on a full disk too."""

        def attempt() -> None:
            with self._transaction(table) as db:
                _loosen(db, delete(db))

        try:
            attempt()
        except sqlite3.OperationalError:
            self._reserve.unlink(missing_ok=True)
            attempt()
        self._tidy()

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
        return scan_from_json(saved, list(map(_bytes_or_none, flats)))

    def start_table(self) -> str:
        with self._transaction(mode="IMMEDIATE") as db:
            return _new_table(db, playing=True)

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

    @contextmanager
    def _kept(self, uploads: list[Upload]) -> Iterator[list[str]]:
        """The uploads' photos on disk, by name. They stay loose until a transaction within this gives them sheets."""
        photos = [secrets.token_hex(12) for _ in uploads]
        with self._transaction(mode="IMMEDIATE") as db:
            _loosen(db, photos, time.time() + UNFINISHED_AFTER_S)
        try:
            for photo, upload in zip(photos, uploads, strict=True):
                write_new(self.photos / f"{photo}.jpg", upload.photo)
                for index, view in enumerate(upload.scan.views):
                    write_new(self.photos / f"{photo}-{index}.jpg", view.picture or b"")
            sync_folder(self.photos)
            yield photos
        except (OSError, NotFound, sqlite3.OperationalError):
            with self._transaction() as db:
                loose = {photo for (photo,) in db.execute("SELECT photo FROM loose_photos")}
            for photo in loose.intersection(photos):
                self._unlink(photo)
            raise

    def add_sheets(self, table: str | None, uploads: list[Upload]) -> tuple[str, list[str]]:
        """The table, which is a new one if none is given, and the new sheets."""
        sheets = [secrets.token_hex(6) for _ in uploads]
        with self._kept(uploads) as photos, self._transaction(table, "IMMEDIATE") as db:
            table = table or _new_table(db, playing=False)
            (last,) = db.execute("SELECT coalesce(max(number), 0) FROM sheets WHERE table_id = ?", (table,)).fetchone()
            for number, (sheet, photo, upload) in enumerate(zip(sheets, photos, uploads, strict=True), last + 1):
                reading = json.dumps(scan_to_json(upload.scan))
                db.execute("INSERT INTO sheets VALUES (?, ?, ?, NULL, ?, ?)", (sheet, table, number, photo, reading))
                db.execute("DELETE FROM loose_photos WHERE photo = ?", (photo,))
        return table, sheets

    def retake(self, table: str, sheet: str, upload: Upload, outdated: list[Mark]) -> None:
        """A new photo of a sheet, which keeps its name and its answers but for the `outdated`."""
        with self._kept([upload]) as (photo,), self._transaction(table) as db:
            _replace_photo(db, table, sheet, (photo, json.dumps(scan_to_json(upload.scan))), outdated)
            db.execute("DELETE FROM loose_photos WHERE photo = ?", (photo,))
        self._tidy()

    def merge(self, table: str, newer: str, older: str, outdated: list[Mark]) -> None:
        """The same, for a new photo that was first saved as a sheet of its own."""
        with self._transaction(table) as db:
            _photo_of(db, table, newer)
            query = "SELECT photo, reading, player FROM sheets WHERE id = ?"
            photo, reading, player = _one(db.execute(query, (newer,)))
            _replace_photo(db, table, older, (photo, reading), outdated)
            db.execute("UPDATE sheets SET player = coalesce(?, player) WHERE id = ?", (player, older))
            db.execute("UPDATE OR REPLACE answers SET sheet_id = ? WHERE sheet_id = ?", (older, newer))
            db.execute("DELETE FROM sheets WHERE id = ?", (newer,))
        self._tidy()

    def answer(self, table: str, sheet: str, answers: dict[Mark, Value]) -> None:
        with self._transaction(table) as db:
            _photo_of(db, table, sheet)
            rows = [(sheet, target(mark), correction(mark, value)) for mark, value in answers.items()]
            db.executemany("REPLACE INTO answers VALUES (?, ?, ?)", rows)

    def forget(self, table: str, sheet: str, marks: list[Mark]) -> None:
        with self._transaction(table) as db:
            _photo_of(db, table, sheet)
            _forget(db, sheet, marks)

    def rename(self, table: str, sheet: str, player: str | None) -> None:
        with self._transaction(table) as db:
            _photo_of(db, table, sheet)
            db.execute("UPDATE sheets SET player = ? WHERE id = ?", (player, sheet))

    def delete_sheet(self, table: str, sheet: str) -> None:
        def delete(db: sqlite3.Connection) -> list[str]:
            photo = _photo_of(db, table, sheet)
            db.execute("DELETE FROM sheets WHERE id = ?", (sheet,))
            return [photo]

        self._delete(table, delete)

    def delete_table(self, table: str) -> None:
        def delete(db: sqlite3.Connection) -> list[str]:
            photos = [photo for (photo,) in db.execute("SELECT photo FROM sheets WHERE table_id = ?", (table,))]
            db.execute("DELETE FROM tables WHERE id = ?", (table,))
            return photos

        self._delete(table, delete)


def _bytes_or_none(path: Path) -> bytes | None:
    """A lost picture costs a sheet its crops, but not its score."""
    try:
        return path.read_bytes()
    except OSError:
        return None


def _new_table(db: sqlite3.Connection, playing: bool) -> str:
    table, created = secrets.token_hex(6), datetime.now(UTC).isoformat(timespec="seconds")
    db.execute("INSERT INTO tables (id, created, playing) VALUES (?, ?, ?)", (table, created, playing))
    return table


def _loosen(db: sqlite3.Connection, photos: list[str], delete_after: float = 0) -> None:
    db.executemany("REPLACE INTO loose_photos VALUES (?, ?)", [(photo, delete_after) for photo in photos])


def _forget(db: sqlite3.Connection, sheet: str, marks: list[Mark]) -> None:
    db.executemany("DELETE FROM answers WHERE sheet_id = ? AND mark = ?", [(sheet, target(mark)) for mark in marks])


def _replace_photo(db: sqlite3.Connection, table: str, sheet: str, new: tuple[str, str], outdated: list[Mark]) -> None:
    """`new` is the photo's name and its reading."""
    _loosen(db, [_photo_of(db, table, sheet)])
    _forget(db, sheet, outdated)
    db.execute("UPDATE sheets SET photo = ?, reading = ? WHERE id = ?", (*new, sheet))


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
