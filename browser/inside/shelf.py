"""The saved tables, kept in step with the browser's storage.

Only the database is in memory. In the storage it is cut into many pieces, so that a change rewrites only a few. The
index gives each of those pieces the stamp of the save that last wrote it, by which a tab sees what another tab has
changed. Each file of a photo is one piece, which stored_photos.py fetches when a request needs it.

The storage has had two formats, and both must keep opening:

- In format 1, the database holds each photo's reading, and the index also lists the photos' pieces.
- In format 2, a reading is a piece of its own, and the index lists only the pieces of the database.
"""

from __future__ import annotations

import json
import secrets
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from browser.inside.pieces import PIECES_PER_BATCH, NotSaved, Storage, in_batches
from browser.inside.stored_photos import PHOTOS, StoredPhotos
from village.web.store import Store
from village.web.store.photo_files import reading_name
from village.words import Text, VillageError

SHELF_FORMAT = 2
INDEX = "index"
STAMP = "stamp"
# This piece lists the pieces that were written ahead of a save which has not happened yet. See `Shelf.stage`.
STAGED = "staged"
DATABASE = "village.sqlite3"
PIECE_BYTES = 32 * 1024
# SQLite counts its transactions in these bytes of its file.
CHANGE_COUNTER = slice(24, 28)


class _StoreInMemory(Store):
    def _fill_reserve(self) -> None:
        """Keep no file in reserve. It would take memory, and deleting it would free no room in the storage."""


def opened_in_memory(folder: Path, photos: StoredPhotos | None = None) -> Store:
    """Return the store in this folder, with an older release's database brought up to date."""
    return _StoreInMemory(folder, photos)


class Shelf:
    def __init__(self, folder: Path, storage: Storage) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.storage = storage
        self.photos = StoredPhotos(folder / "photos", storage)
        self.database = folder / DATABASE
        # This is the database as the storage has it. We compare with it to save, and copy it back to roll back.
        self._saved_database = folder / "saved.sqlite3"
        self._saved_database.write_bytes(b"")
        self._stamp = b""
        self._index: dict[str, str] = {}
        self._staged_names: list[str] = []
        self.roll_back()

    async def load(self) -> bool:
        """Catch up with the storage, and return whether it had anything newer. Raises VillageError."""
        stamp, staged = await self.storage.read([STAMP, STAGED])
        is_newer = stamp != self._stamp
        if is_newer:
            await self._load_database()
            self._stamp = stamp
            self.roll_back()
        if staged:
            await self.delete_staged()
        return is_newer

    async def _load_database(self) -> None:
        (listed,) = await self.storage.read([INDEX])
        stored: dict[str, Any] = json.loads(listed) if listed else {"format": SHELF_FORMAT, "pieces": {}}
        if stored["format"] > SHELF_FORMAT:
            raise VillageError(Text("page.newer_site"))
        index = {name: stamp for name, stamp in stored["pieces"].items() if name.startswith(DATABASE)}
        # We always read the last piece, because it shows where the database ends.
        last = max(index, default=None)
        changed = [name for name in sorted(index) if index[name] != self._index.get(name) or name == last]
        with self._saved_database.open("r+b") as file:
            async for batch in in_batches(self.storage, changed):
                for name, piece in batch.items():
                    file.seek(int(name.removeprefix(DATABASE)))
                    file.write(piece)
            file.truncate()
        self._index = index

    async def open_store(self) -> Store:
        """Return the store, and bring the storage up to this release's format if it has room. Raises VillageError."""
        store = opened_in_memory(self.database.parent, self.photos)
        try:
            if await self.move_readings_out():
                await self.save()
        except NotSaved:
            # The games open all the same, so that the player can save a backup and delete some.
            self.roll_back()
            await self.delete_staged()
            return opened_in_memory(self.database.parent, self.photos)
        return store

    async def move_readings_out(self) -> bool:
        """Stage each reading that the database holds as a piece, and return whether there were any. Raises NotSaved."""
        query = "SELECT id, reading FROM photos WHERE reading != '' LIMIT ?"
        has_moved_any = False
        with closing(sqlite3.connect(self.database)) as db:
            while rows := db.execute(query, (PIECES_PER_BATCH,)).fetchall():
                await self.stage({PHOTOS + reading_name(photo): reading.encode() for photo, reading in rows})
                with db:
                    db.executemany("UPDATE photos SET reading = '' WHERE id = ?", [(photo,) for photo, _ in rows])
                has_moved_any = True
            if has_moved_any:
                db.execute("VACUUM")
        return has_moved_any

    def photos_with_a_reading_file(self) -> set[str]:
        return set(self._column("SELECT id FROM photos WHERE reading = ''"))

    async def fetch_game_of(self, photo: str) -> str | None:
        """Fetch a photo and the other photos that its table shows. Returns the id of that table, if it has one."""
        joined = "photos JOIN sheets ON sheet_id = sheets.id"
        tables = self._column(f"SELECT table_id FROM {joined} WHERE photos.id = ?", photo)
        table = tables[0] if tables else None
        shown = self._column(f"SELECT photos.id FROM {joined} WHERE table_id = ? AND photos.hidden IS NULL", table)
        await self.photos.fetch({photo, *shown})
        return table

    def _column(self, query: str, *values: str | None) -> list[str]:
        with closing(sqlite3.connect(self.database)) as db:
            return [value for (value,) in db.execute(query, values)]

    async def stage(self, pieces: Mapping[str, bytes]) -> None:
        """Write pieces ahead of the next save, for a change that is too large to be held in memory. Raises NotSaved.

        Nothing refers to these pieces until that save. We list them in the storage, so that they can be deleted if the
        save never comes, even if the tab is killed.
        """
        self._staged_names += pieces
        listing = {"stamp": self._stamp.decode(), "names": self._staged_names}
        await self.storage.write({**pieces, STAGED: json.dumps(listing).encode()})

    async def delete_staged(self) -> None:
        """Delete the pieces that were staged for a save which never came."""
        stamp, staged = await self.storage.read([STAMP, STAGED])
        if not staged:
            return
        listing = json.loads(staged)
        # If the stamp differs, a tab of an older release has saved since, and its games may use these very pieces.
        unused = listing["names"] if listing["stamp"] == stamp.decode() else []
        with suppress(NotSaved):
            await self.storage.write({}, [*unused, STAGED])

    @property
    def has_changes(self) -> bool:
        """Whether anything in memory is not saved yet."""
        if self.photos.new_pieces or self.photos.deleted_photos:
            return True
        return _change_counter(self.database) != _change_counter(self._saved_database)

    def roll_back(self) -> None:
        """Drop all that is not saved. The store must then be opened again, since its upgrade may be dropped too."""
        shutil.copyfile(self._saved_database, self.database)
        self.photos.forget_changes()
        self._staged_names = []

    async def save(self) -> None:
        """Save all that has changed, or nothing. Raises NotSaved."""
        if not self.has_changes:
            return
        stamp = secrets.token_hex(6)
        index, new = {}, dict(self.photos.new_pieces)
        for name, piece, is_changed in self._database_pieces():
            index[name] = stamp if is_changed else self._index[name]
            if is_changed:
                new[name] = piece
        new[INDEX] = json.dumps({"format": SHELF_FORMAT, "pieces": index}).encode()
        new[STAMP] = stamp.encode()
        gone = [*sorted(self._index.keys() - index.keys()), *await self.photos.pieces_of(self.photos.deleted_photos)]
        await self._write_making_room(new, [*gone, STAGED])

        self._update_saved_database(new)
        self._stamp, self._index, self._staged_names = stamp.encode(), index, []
        self.photos.forget_changes()

    def _database_pieces(self) -> Iterator[tuple[str, bytes, bool]]:
        """Yield the name and the bytes of each piece of the database, and whether the piece has changed."""
        with self.database.open("rb") as now, self._saved_database.open("rb") as saved:
            for start in range(0, self.database.stat().st_size, PIECE_BYTES):
                piece = now.read(PIECE_BYTES)
                yield f"{DATABASE} {start:012}", piece, piece != saved.read(PIECE_BYTES)

    async def _write_making_room(self, new: Mapping[str, bytes], gone: list[str]) -> None:
        try:
            await self.storage.write(new, gone)
        except NotSaved:
            # A full storage may have no room even for a deletion, until the pictures that it deletes are out. The
            # readings wait for the save, because a game that has lost only its pictures can still be opened.
            pictures = [name for name in gone if name.endswith(".jpg")]
            if not pictures:
                raise
            await self.storage.write({}, pictures)
            await self.storage.write(new, gone)

    def _update_saved_database(self, new: Mapping[str, bytes]) -> None:
        with self._saved_database.open("r+b") as file:
            file.truncate(self.database.stat().st_size)
            for name, piece in new.items():
                if name.startswith(DATABASE):
                    file.seek(int(name.removeprefix(DATABASE)))
                    file.write(piece)


def _change_counter(database: Path) -> bytes:
    with database.open("rb") as file:
        return file.read(CHANGE_COUNTER.stop)[CHANGE_COUNTER]
