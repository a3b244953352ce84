"""Saved tables: SQLite for what is known, and the photos in a folder beside it.

Each change is one transaction, on disk before it returns. Photos are written before the rows that name them.
"""

from __future__ import annotations

import secrets
import shutil
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from village.disk import sync_folder
from village.reading.scan import Scan
from village.table.entry import Settled
from village.table.result import Result
from village.web.store import photo_files, saved_tables, settled_rows
from village.web.store.changes import AT_TABLE, Action, Change, load_changes
from village.web.store.editor import Editor
from village.web.store.merge import Merged, merge
from village.web.store.photo_files import Kept, Upload
from village.web.store.player_rows import Player, load_players
from village.web.store.requests import Keyed, check_is_new
from village.web.store.saved_tables import AN_EVENING, Listing, Phone, SavedTable, one, timestamp
from village.web.store.schema import migrate
from village.words import Text, VillageError

# A photo that is still being written after this long is left from a crash, not the work of another server.
UNFINISHED_AFTER_S = 3600
# Deleting needs room for SQLite's journal. This much is kept aside, to be given up when the disk is full.
RESERVE_BYTES = 4 * 10**6


class Store:
    def __init__(self, folder: Path) -> None:
        self.path, self.photos = folder / "village.sqlite3", folder / "photos"
        self._reserve = folder / "village.reserve"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.photos.mkdir(mode=0o700, exist_ok=True)
            with self._transaction("IMMEDIATE", foreign_keys=False) as db:
                migrate(db, self.path)
            sync_folder(folder)
            self._tidy()
            if shutil.disk_usage(folder).free > 2 * RESERVE_BYTES:
                self._fill_reserve()
        except (OSError, sqlite3.Error) as error:
            raise VillageError(
                Text("error.bad_store", name=self.path, cause=getattr(error, "strerror", error))
            ) from None

    @contextmanager
    def _transaction(
        self, mode: str = "DEFERRED", foreign_keys: bool = True
    ) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db:
            db.executescript(
                f"PRAGMA foreign_keys = {int(foreign_keys)}; PRAGMA secure_delete = ON"
            )
            db.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
            db.execute(f"BEGIN {mode}")
            yield db
            db.execute("COMMIT")

    def _tidy(self) -> None:
        """Delete the loose photos that are due. A full disk puts this off."""
        with suppress(OSError, sqlite3.OperationalError):
            with self._transaction() as db:
                due = db.execute(
                    "SELECT photo FROM loose_photos WHERE delete_after <= ?", (time.time(),)
                ).fetchall()
            for (photo,) in due:
                photo_files.unlink(self.photos, photo)
            if due:
                with self._transaction("IMMEDIATE") as db:
                    db.executemany("DELETE FROM loose_photos WHERE photo = ?", due)

    def _fill_reserve(self) -> None:
        """With as much as there is room for."""
        with suppress(OSError), self._reserve.open("ab") as reserve:
            reserve.write(secrets.token_bytes(max(0, RESERVE_BYTES - reserve.tell())))

    @contextmanager
    def editing(self, request: Keyed | None = None) -> Iterator[Editor]:
        """Raises `Repeated` if this request was carried out before."""
        with self._transaction("IMMEDIATE") as db:
            yield Editor(db, request)

    def check_is_new(self, request: Keyed | None) -> None:
        with self._transaction() as db:
            check_is_new(db, request)

    def delete(
        self, deletion: Callable[[Editor], None], location: str, request: Keyed | None = None
    ) -> str:
        """It works on a full disk too, time after time: the reserve is taken back before anything else can fill it."""

        def attempt() -> None:
            with self.editing(request) as editor:
                deletion(editor)
                editor.redirect_to(location)
            self._tidy()

        try:
            attempt()
        except sqlite3.OperationalError:
            self._reserve.unlink(missing_ok=True)
            try:
                attempt()
            finally:
                self._fill_reserve()
        return location

    def restore(self, backup: Store) -> Merged:
        """Merge another folder's games into these, or change nothing. That folder is used up."""
        with (
            self._transaction("IMMEDIATE") as here,
            backup._transaction(foreign_keys=False) as there,
        ):
            if there.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("damaged")
            merged, new_photos = merge(here, there)
            for path in backup.photos.iterdir():
                photo = path.stem.partition("-")[0]
                if photo in new_photos:
                    shutil.move(path, self.photos / path.name.replace(photo, new_photos[photo]))
        return merged

    @contextmanager
    def keeping(self, uploads: list[Upload]) -> Iterator[list[Kept]]:
        """The uploads on disk. Those that no change within this gives to a sheet are deleted again."""
        names = [photo_files.new_name() for _ in uploads]
        with self._transaction("IMMEDIATE") as db:
            photo_files.loosen(db, names, time.time() + UNFINISHED_AFTER_S)
        try:
            kept = [
                photo_files.write(self.photos, name, upload)
                for name, upload in zip(names, uploads, strict=True)
            ]
            sync_folder(self.photos)
            yield kept
        except Exception:
            self._drop_loose(names)
            raise
        self._drop_loose(names)

    def _drop_loose(self, names: list[str]) -> None:
        with self._transaction() as db:
            loose = {photo for (photo,) in db.execute("SELECT photo FROM loose_photos")}
        for photo in loose.intersection(names):
            photo_files.unlink(self.photos, photo)

    def listings(self, only: Collection[str] | None = None) -> list[Listing]:
        with self._transaction() as db:
            return saved_tables.load_listings(db, only)

    def stale_tables(self) -> list[tuple[str, str]]:
        with self._transaction() as db:
            return saved_tables.stale_tables(db)

    def settled(self, table: SavedTable) -> dict[str, Settled]:
        with self._transaction() as db:
            return settled_rows.load_settled(db, table)

    def keep_scores(self, table: SavedTable, results: Mapping[str, Result], summary: str) -> None:
        """Keep a table's summary, and what its sheets are settled as. `results` are by sheet id.

        Both are made again at the next scoring, so a full disk or a table deleted meanwhile is no failure.
        """
        row, new_rows = (
            (table.id, table.revision, summary),
            settled_rows.rows_to_keep(table, results),
        )
        with suppress(sqlite3.Error):
            with self._transaction() as db:
                stored = db.execute(
                    "SELECT * FROM summaries WHERE table_id = ?", row[:1]
                ).fetchone()
                stored_rows = settled_rows.stored_rows(db, table)
            if stored != row or stored_rows != new_rows:
                with self._transaction("IMMEDIATE") as db:
                    db.execute("REPLACE INTO summaries VALUES (?, ?, ?)", row)
                    settled_rows.replace_rows(db, stored_rows, new_rows)
                    # The other games of the evening show it in their standings.
                    others = [(other,) for other in table.evening if other != table.id]
                    db.executemany("UPDATE tables SET version = version + 1 WHERE id = ?", others)

    def seat(self, phone: str, table: str) -> None:
        """Note that a phone is at this table, if it is in play. A full disk is no failure."""
        query = """SELECT 1 FROM tables WHERE id = ? AND playing AND created > ?
                   AND id NOT IN (SELECT table_id FROM seats WHERE phone = ?)"""
        with suppress(sqlite3.Error):
            with self._transaction() as db:
                has_moved = db.execute(query, (table, timestamp(AN_EVENING), phone)).fetchone()
            if has_moved:
                with self._transaction("IMMEDIATE") as db:
                    db.execute("REPLACE INTO seats VALUES (?, ?)", (phone, table))

    def table_in_play(self, phone: str | None) -> SavedTable | None:
        with self._transaction() as db:
            return saved_tables.table_in_play(db, phone)

    def version(self, table: str) -> int:
        with self._transaction() as db:
            return int(one(db.execute("SELECT version FROM tables WHERE id = ?", (table,)))[0])

    def version_of_all(self) -> str:
        """It changes with anything that a list of games shows."""
        with self._transaction() as db:
            count, changes = one(
                db.execute("SELECT count(*), coalesce(sum(version), 0) FROM tables")
            )
            return f"{count}.{changes}.{len(saved_tables.stale_tables(db))}"

    def table(self, table: str) -> SavedTable:
        with self._transaction() as db:
            return saved_tables.load_table(db, table)

    def table_of(self, sheet: str) -> str:
        with self._transaction() as db:
            return str(one(db.execute("SELECT table_id FROM sheets WHERE id = ?", (sheet,)))[0])

    def scan(self, photo: str) -> Scan:
        with self._transaction() as db:
            (reading,) = one(db.execute("SELECT reading FROM photos WHERE id = ?", (photo,)))
        return photo_files.read(self.photos, photo, reading)

    def phone(self, phone: str | None) -> Phone:
        with self._transaction() as db:
            return saved_tables.load_phone(db, phone)

    def players(self) -> dict[str, Player]:
        with self._transaction() as db:
            return load_players(db)

    def changes(self, table: str, most: int, sheet: str | None = None) -> list[Change]:
        """The latest first. With a `sheet`, none that is about another."""
        with self._transaction() as db:
            return load_changes(
                db, f"{AT_TABLE} AND coalesce(sheet_id = ?, 1)", table, table, sheet, most=most
            )

    def changes_to(self, player: str, most: int) -> list[Change]:
        with self._transaction() as db:
            return load_changes(db, "player_id = ?", player, most=most)

    def last_rolled(self, table: str) -> float:
        """In seconds since 1970; 0 if the history has no roll."""
        query = "SELECT max(time) FROM changes WHERE table_id = ? AND kind IN (?, ?) AND NOT undone"
        with self._transaction() as db:
            return float(one(db.execute(query, (table, Action.ROLLED, Action.STARTED)))[0] or 0)
