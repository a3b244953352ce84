"""The saved games of the web page: an SQLite database, and a folder of photos beside it.

Photos, rolls, names and answers come in through an `Editor`. Frozen values such as `SavedTable`
go out. This file holds `Store`, which opens the database and runs each transaction. Read
`saved_tables.py` first for what is saved, and then `slots.py` and `editor.py` for how it changes.

A *table* is a group of sheets that are scored together, unless a comment says "SQL table". The page
lists each table as one game, so the store also calls a table a *game*. A *phone* is any browser.
A *mark* is one thing that is written on a sheet, such as the drawing in B4, and an *answer* is the
value that a person has given for a mark. A *summary* is a table's scores in a few numbers. The
summary is *stale* if the table has changed since the summary was saved.

Arguments named `table`, `sheet`, `photo`, `player` or `phone` are ids if their type is `str`.

Each change is one transaction, and is on disk before the call returns. A photo's files are written
before the rows that refer to them, so that a crash never leaves a sheet without its photo.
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
from village.web.store import photo_files, seats, settled_rows, table_queries
from village.web.store.changes import (
    AT_TABLE,
    Action,
    Change,
    load_changes,
    value_before_latest_correction,
)
from village.web.store.editor import Editor
from village.web.store.merge import Merged, merge
from village.web.store.photo_files import Kept, PhotoFiles, Upload
from village.web.store.player_rows import Player, load_players
from village.web.store.requests import Keyed, check_is_new
from village.web.store.saved_tables import Listing, Phone, SavedTable
from village.web.store.schema import migrate
from village.web.store.slots import Held, Place
from village.web.store.table_queries import column, required_row
from village.words import Text, VillageError

# If a new photo still belongs to no sheet after this long, a crash left the photo behind, and we
# delete it. We wait this long because another server that uses the same folder may still be
# saving the photo.
UNFINISHED_AFTER_S = 3600
# Even deleting needs room for SQLite's journal. We keep a file of this size in reserve, and give
# it up when the disk is full, so that a user can still delete games to make room.
RESERVE_BYTES = 4 * 10**6


class Store:
    """One folder of saved games. Each call opens its own connection, so threads can share it."""

    def __init__(self, folder: Path, files: PhotoFiles | None = None) -> None:
        """Create the folder and the database if they are missing, and upgrade an old database.

        The static site passes `files`, because it keeps the photos in the browser's storage.
        """
        self.path = folder / "village.sqlite3"
        self.photos = folder / "photos"
        self.files = files or PhotoFiles(self.photos)
        self._reserve = folder / "village.reserve"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.photos.mkdir(mode=0o700, exist_ok=True)
            with self._transaction("IMMEDIATE", foreign_keys=False) as db:
                migrate(db, self.path)
            sync_folder(folder)
            self._delete_due_photos()
            if shutil.disk_usage(folder).free > 2 * RESERVE_BYTES:
                self._fill_reserve()
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", error)
            raise VillageError(Text("error.bad_store", name=self.path, cause=cause)) from None

    @contextmanager
    def _transaction(
        self, mode: str = "DEFERRED", foreign_keys: bool = True
    ) -> Iterator[sqlite3.Connection]:
        """Open a transaction, which is committed unless the block raises an exception.

        A block that writes passes "IMMEDIATE", which takes SQLite's write lock at the start.
        """
        with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db:
            db.executescript(
                f"PRAGMA foreign_keys = {int(foreign_keys)}; PRAGMA secure_delete = ON"
            )
            db.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
            db.execute(f"BEGIN {mode}")
            yield db
            db.execute("COMMIT")

    def _delete_due_photos(self) -> None:
        """Delete the photos that belong to no sheet, and whose `delete_after` time has come.

        If the deletion fails, as it may on a full disk, a later call deletes those photos.
        """
        with suppress(OSError, sqlite3.OperationalError):
            with self._transaction() as db:
                query = "SELECT photo FROM loose_photos WHERE delete_after <= ?"
                due_rows = db.execute(query, (time.time(),)).fetchall()
            for (photo,) in due_rows:
                self.files.unlink(photo)
            if due_rows:
                with self._transaction("IMMEDIATE") as db:
                    db.executemany("DELETE FROM loose_photos WHERE photo = ?", due_rows)

    def _fill_reserve(self) -> None:
        """Bring the reserve file up to its full size, or as near as the disk has room for."""
        with suppress(OSError), self._reserve.open("ab") as reserve:
            missing_bytes = max(0, RESERVE_BYTES - reserve.tell())
            reserve.write(secrets.token_bytes(missing_bytes))

    @contextmanager
    def editing(self, request: Keyed | None = None) -> Iterator[Editor]:
        """Give an editor for one transaction. Raises `Repeated` if the request was done before."""
        with self._transaction("IMMEDIATE") as db:
            yield Editor(db, request)

    def check_is_new(self, request: Keyed | None) -> None:
        """Raise `Repeated` or `KeyReused` if a request with this key was carried out before."""
        with self._transaction() as db:
            check_is_new(db, request)

    def delete(
        self, deletion: Callable[[Editor], None], location: str, request: Keyed | None = None
    ) -> str:
        """Run `deletion` in a transaction, and return `location`, the page to go to next.

        This works on a full disk too, by giving up the reserve file. We refill the reserve at
        once, before anything else takes its room, so that the next deletion also works.
        """

        def attempt() -> None:
            with self.editing(request) as editor:
                deletion(editor)
                editor.redirect_to(location)
            self._delete_due_photos()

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
        """Merge a backup's games into this store. If that fails, the database does not change.

        The backup is of no use afterwards: its database is altered, and its photos are moved here.
        """
        with (
            self._transaction("IMMEDIATE") as db,
            backup._transaction(foreign_keys=False) as backup_db,
        ):
            if backup_db.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("damaged")
            merged, new_photo_ids = merge(db, backup_db)
            self.files.take_from(backup.files, new_photo_ids)
        return merged

    @contextmanager
    def keeping(self, uploads: list[Upload]) -> Iterator[list[Kept]]:
        """Write the uploads to disk, so that the block can give them to sheets.

        When the block ends, we delete each photo that `Editor.add_photo` has not given to a sheet.
        """
        photos = [photo_files.new_id() for _ in uploads]
        with self._transaction("IMMEDIATE") as db:
            photo_files.mark_as_loose(db, photos, time.time() + UNFINISHED_AFTER_S)
        try:
            kept = [
                self.files.write(photo, upload)
                for photo, upload in zip(photos, uploads, strict=True)
            ]
            sync_folder(self.photos)
            yield kept
        except Exception:
            self._delete_if_still_loose(photos)
            raise
        self._delete_if_still_loose(photos)

    def _delete_if_still_loose(self, photos: list[str]) -> None:
        with self._transaction() as db:
            loose_photos = set(column(db, "SELECT photo FROM loose_photos"))
        for photo in loose_photos.intersection(photos):
            self.files.unlink(photo)

    def listings(self, only: Collection[str] | None = None) -> list[Listing]:
        """Return all the games, or only the games with these ids. The newest comes first."""
        with self._transaction() as db:
            return table_queries.load_listings(db, only)

    def stale_tables(self) -> list[tuple[str, str]]:
        """Return the id and the revision of each table whose summary is missing or out of date."""
        with self._transaction() as db:
            return table_queries.stale_tables(db)

    def settled(self, table: SavedTable) -> dict[str, Settled]:
        """Return the saved marks and totals of the table's finished sheets, by sheet id."""
        with self._transaction() as db:
            return settled_rows.load_settled(db, table)

    def keep_scores(self, table: SavedTable, results: Mapping[str, Result], summary: str) -> None:
        """Save a table's summary, and its sheets' settled rows. `results` are by sheet id.

        Saving fails if the disk is full, or if the table has been deleted in the meantime. We
        ignore such a failure, because the next scoring makes the summary and the rows again.
        """
        summary_row = (table.id, table.revision, summary)
        new_settled_rows = settled_rows.rows_to_keep(table, results)
        with suppress(sqlite3.Error):
            with self._transaction() as db:
                query = "SELECT * FROM summaries WHERE table_id = ?"
                old_summary_row = db.execute(query, (table.id,)).fetchone()
                old_settled_rows = settled_rows.stored_rows(db, table)
            if old_summary_row == summary_row and old_settled_rows == new_settled_rows:
                return
            with self._transaction("IMMEDIATE") as db:
                db.execute("REPLACE INTO summaries VALUES (?, ?, ?)", summary_row)
                settled_rows.replace_rows(db, old_settled_rows, new_settled_rows)
                # The evening's other games show this game in their standings, so they change too.
                others = [(other,) for other in table.evening if other != table.id]
                db.executemany("UPDATE tables SET version = version + 1 WHERE id = ?", others)

    def seat(self, phone: str, table: str) -> None:
        """Note that a phone is now at this table, if that is news. A full disk is ignored."""
        with suppress(sqlite3.Error):
            with self._transaction() as db:
                has_moved = seats.takes_a_new_seat(db, phone, table)
            if has_moved:
                with self._transaction("IMMEDIATE") as db:
                    seats.take_seat(db, phone, table)

    def tables_taken_part_in(self, phone: str | None, players: Collection[Player]) -> set[str]:
        """Return the ids of the tables at which this phone or one of these players has played."""
        with self._transaction() as db:
            return seats.tables_taken_part_in(db, phone, players)

    def table_in_play(self, phone: str | None) -> SavedTable | None:
        with self._transaction() as db:
            return seats.table_in_play(db, phone)

    def version(self, table: str) -> int:
        """Return a number that rises whenever the table's pages change. May raise `NotFound`."""
        with self._transaction() as db:
            (version,) = required_row(db, "SELECT version FROM tables WHERE id = ?", table)
        return int(version)

    def version_of_all(self) -> str:
        """Return a string that changes whenever anything in the list of games changes."""
        query = "SELECT count(*), coalesce(sum(version), 0) FROM tables"
        with self._transaction() as db:
            table_count, version_sum = required_row(db, query)
            stale_count = len(table_queries.stale_tables(db))
        return f"{table_count}.{version_sum}.{stale_count}"

    def table(self, table: str) -> SavedTable:
        with self._transaction() as db:
            return table_queries.load_table(db, table)

    def table_of(self, sheet: str) -> str:
        with self._transaction() as db:
            (table,) = required_row(db, "SELECT table_id FROM sheets WHERE id = ?", sheet)
        return str(table)

    def photos_of(self, sheet: str) -> tuple[str, ...]:
        with self._transaction() as db:
            return table_queries.photos_of(db, sheet)

    def scan(self, photo: str) -> Scan:
        with self._transaction() as db:
            (reading,) = required_row(db, "SELECT reading FROM photos WHERE id = ?", photo)
        return self.files.read(photo, reading)

    def phone(self, phone: str | None) -> Phone:
        with self._transaction() as db:
            return table_queries.load_phone(db, phone)

    def players(self) -> dict[str, Player]:
        with self._transaction() as db:
            return load_players(db)

    def changes(self, table: str, most: int, sheet: str | None = None) -> list[Change]:
        """Return up to `most` changes at a table, with the latest first.

        If `sheet` is given, the changes that are about another sheet are left out.
        """
        condition = f"{AT_TABLE} AND coalesce(sheet_id = ?, 1)"
        with self._transaction() as db:
            return load_changes(db, condition, table, table, sheet, most=most)

    def latest_change(
        self, table: str, kinds: Collection[Action], sheet: str | None = None
    ) -> Change | None:
        """Return the latest change of one of these kinds that has not been undone.

        If `sheet` is given, the changes that are about another sheet are left out.
        """
        placeholders = ", ".join("?" * len(kinds))
        condition = f"""table_id = ? AND kind IN ({placeholders}) AND NOT undone
                        AND coalesce(sheet_id = ?, 1)"""
        with self._transaction() as db:
            return next(iter(load_changes(db, condition, table, *kinds, sheet)), None)

    def before_latest_correction(self, place: Place) -> Held:
        """Return what a place held before its latest correction: an older value, or nothing."""
        with self._transaction() as db:
            return value_before_latest_correction(db, place)

    def changes_to(self, player: str, most: int) -> list[Change]:
        """Return up to `most` changes to a player, such as a new name, with the latest first."""
        with self._transaction() as db:
            return load_changes(db, "player_id = ?", player, most=most)

    def last_rolled(self, table: str) -> float:
        """Return the time of the latest roll in seconds since 1970, or 0 if there was no roll."""
        query = "SELECT max(time) FROM changes WHERE table_id = ? AND kind IN (?, ?) AND NOT undone"
        with self._transaction() as db:
            (latest,) = required_row(db, query, table, Action.ROLLED, Action.STARTED)
        return float(latest or 0)
