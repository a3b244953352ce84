"""The folder of saved tables, which is in memory, kept in step with the browser's storage.

A photo is one piece there. The database is cut into many, so that a change rewrites only a few. The index gives each
piece the stamp of the save that last wrote it, by which a tab sees what another has changed.
"""

from __future__ import annotations

import json
import secrets
import shutil
from pathlib import Path
from typing import Any

from host import storage
from pyodide.ffi import to_js

from village.words import Text, VillageError

SHELF_FORMAT = 1
INDEX, STAMP, DATABASE = "index", "stamp", "village.sqlite3"
PIECE_BYTES = 32 * 1024
# Where SQLite counts its transactions.
CHANGE_COUNTER = slice(24, 28)


class NotSaved(Exception):
    """With the browser's name for the cause."""

    @property
    def is_full(self) -> bool:
        return "QuotaExceededError" in self.args


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.forget()

    def forget(self) -> None:
        """Drop all that is in memory, saved or not."""
        shutil.rmtree(self.folder, ignore_errors=True)
        (self.folder / "photos").mkdir(parents=True)
        self._stamp, self._database = b"", b""
        self._index: dict[str, str] = {}

    async def load(self) -> bool:
        """Whether the storage had anything newer."""
        (stamp,) = await _read([STAMP])
        if stamp == self._stamp:
            return False
        (listed,) = await _read([INDEX])
        stored: dict[str, Any] = json.loads(listed) if listed else {"format": SHELF_FORMAT, "pieces": {}}
        if stored["format"] > SHELF_FORMAT:
            raise VillageError(Text("page.newer_site"))
        index: dict[str, str] = stored["pieces"]
        changed = [name for name in index if index[name] != self._index.get(name)]
        pieces = _pieces_of(self._database) | dict(zip(changed, await _read(changed), strict=True))
        for name in self._photos() - index.keys():
            (self.folder / name).unlink()
        for name in changed:
            if name.startswith("photos/"):
                (self.folder / name).write_bytes(pieces[name])
        self._database = b"".join(pieces[name] for name in sorted(index) if name.startswith(DATABASE))
        (self.folder / DATABASE).write_bytes(self._database)
        self._stamp, self._index = stamp, index
        return True

    async def save(self) -> None:
        """All that has changed, or nothing. Raises NotSaved."""
        with (self.folder / DATABASE).open("rb") as file:
            if file.read(CHANGE_COUNTER.stop)[CHANGE_COUNTER] == self._database[CHANGE_COUNTER]:
                return
        database, photos, stamp = (self.folder / DATABASE).read_bytes(), self._photos(), secrets.token_hex(6)
        before, now = _pieces_of(self._database), _pieces_of(database)
        new = {name: piece for name, piece in now.items() if piece != before.get(name)}
        new |= {name: (self.folder / name).read_bytes() for name in photos - self._index.keys()}
        index = {name: stamp if name in new else self._index[name] for name in (*now, *photos)}
        new |= {INDEX: json.dumps({"format": SHELF_FORMAT, "pieces": index}).encode(), STAMP: stamp.encode()}
        gone = sorted(self._index.keys() - index.keys())
        failure = await _write(new, gone)
        if failure and (deleted_photos := [name for name in gone if name.startswith("photos/")]):
            # A full store may have no room even for a deletion, until the photos that it deletes are out.
            failure = await _write({}, deleted_photos) or await _write(new, gone)
        if failure:
            raise NotSaved(failure)
        self._stamp, self._index, self._database = stamp.encode(), index, database

    def _photos(self) -> set[str]:
        return {f"photos/{path.name}" for path in (self.folder / "photos").iterdir()}


def _pieces_of(database: bytes) -> dict[str, bytes]:
    starts = range(0, len(database), PIECE_BYTES)
    return {f"{DATABASE} {start:012}": database[start : start + PIECE_BYTES] for start in starts}


async def _read(names: list[str]) -> list[bytes]:
    return [piece.to_bytes() if piece else b"" for piece in await storage.read(to_js(names))]


async def _write(pieces: dict[str, bytes], gone: list[str]) -> str:
    return str(await storage.write(to_js(list(pieces.items())), to_js(gone)))
