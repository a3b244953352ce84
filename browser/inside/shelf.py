"""The *shelf* holds the saved games: it loads them from the browser's storage, and saves each change back.

The app works on an SQLite file that is in memory. In the storage, that file is cut into pieces (see pieces.py), so that
a change rewrites only a few of them. The photos are not kept in memory. Each file of a photo is one piece, which
stored_photos.py fetches when a request needs it.

Several tabs may share the storage. So that a tab can see what another tab has changed, each save has a random id, which
we call its *stamp*. The piece `STAMP` holds the stamp of the latest save. The piece `INDEX` lists the pieces of the
database, each with the stamp of the save that last wrote it.

The storage has had two formats, and both must keep opening:

- In format 1, the database holds each photo's reading (its scan as JSON), and the index also lists the photos' pieces.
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
        """Keep no reserve file, which a server deletes to make room when its disk is full.

        Here that file would only take memory, and deleting it would free no room in the browser's storage.
        """


def opened_in_memory(folder: Path, photos: StoredPhotos | None = None) -> Store:
    """Return the store in this folder. If an older release wrote its database, the database is upgraded."""
    return _StoreInMemory(folder, photos)


class Shelf:
    def __init__(self, folder: Path, storage: Storage) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.storage = storage
        self.photos = StoredPhotos(folder / "photos", storage)
        self.database = folder / DATABASE
        # This is a second copy of the database, without the unsaved changes. `save` compares the two copies to find the
        # pieces that have changed, and `roll_back` copies this one over the working database.
        self._saved_database = folder / "saved.sqlite3"
        self._saved_database.write_bytes(b"")
        self._stamp = b""
        self._index: dict[str, str] = {}
        self._staged_names: list[str] = []
        self.roll_back()

    async def load(self) -> bool:
        """Load the latest save if we do not have it yet, and return whether we had to. Raises VillageError."""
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
        # We read the last piece even if it has not changed. The database may have shrunk, and `truncate` below cuts the
        # file at the end of the last piece that we wrote.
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
        """Return the store. A storage in format 1 is converted to format 2, if there is room. Raises VillageError."""
        store = opened_in_memory(self.database.parent, self.photos)
        try:
            if await self.move_readings_out():
                await self.save()
        except NotSaved:
            # We open the games in the old format, so that the player can still save a backup and delete some games.
            self.roll_back()
            await self.delete_staged()
            return opened_in_memory(self.database.parent, self.photos)
        return store

    async def move_readings_out(self) -> bool:
        """Move each reading out of the database into a piece of its own, and return whether there were any.

        The pieces are only staged, so the caller must call `save` afterwards. Raises NotSaved.
        """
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
        """Fetch a photo, and all the photos of its table that are not hidden. Returns the table's id, if any."""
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
        # Our own `save` deletes the listing. So if the stamp differs, the latest save came from a tab that runs an
        # older release, which knows nothing of staging. Its games may use pieces with these names, so we keep those.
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
        """Drop all the changes that are not saved.

        The caller must then open the store again. Opening a store upgrades an old database, and that upgrade may be
        among the dropped changes.
        """
        shutil.copyfile(self._saved_database, self.database)
        self.photos.forget_changes()
        self._staged_names = []

    async def save(self) -> None:
        """Save all that has changed, or nothing. Raises NotSaved.

        There is one exception: a deletion that fails in a full storage may already have deleted its pictures. See
        `_write_making_room`.
        """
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
        except NotSaved as refusal:
            # A full storage may refuse even a save that deletes a game, since that save also writes pieces of the
            # database. So we first delete the pictures alone, and try again. We do not delete the readings early: if
            # the second try fails too, a game without its pictures still opens, but a game without readings does not.
            pictures = [name for name in gone if name.endswith(".jpg")]
            if not refusal.is_full or not pictures:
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
