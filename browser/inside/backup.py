"""A backup is a zip of the database and the photos' files. Restoring one merges its games with this browser's games.

A backup may be far larger than a phone's memory, so we pack and unpack its photos a few at a time. We set no limit on
the size of the zip. The limits below only refuse a zip that would take far more time or room to unpack than a real
backup of the same size.
"""

from __future__ import annotations

import io
import re
import shutil
import sqlite3
import struct
import tempfile
import zlib
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import closing
from math import inf
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from browser.inside.pieces import in_batches
from browser.inside.shelf import DATABASE, Shelf, opened_in_memory
from browser.inside.stored_photos import PHOTOS
from village.limits import MAX_UPLOAD_BYTES
from village.web.store import Store
from village.web.store.merge import Merged
from village.web.store.photo_files import id_of, reading_name
from village.words import Cause, Text, VillageError

# The database is unpacked into memory. We refuse a database that is larger than both this and the whole zip. We cannot
# limit it to a multiple of the zip's size, as we do for the photos, because a database whose games were deleted is
# mostly zeros, and packs into almost nothing.
MAX_PACKED_DATABASE_BYTES = 300 * 10**6
# The photos' files may unpack to this many times the size of the zip. A real backup stays far below that: a picture is
# stored as it is, and a reading (a photo's scan as JSON) packs to about a third of its size.
MAX_PHOTOS_RATIO = 20
# `ZipFile` reads the zip's whole list of files into memory, so we limit the list to this share of the zip's size. In
# our backups the list takes under 1%.
MAX_LISTING_SHARE = 0.05
# We add this to the limit on the photos and to the limit on the list, so that neither refuses a small backup.
SMALL_BACKUP_BYTES = 10**6
# We read the zip in parts of this size.
READ_BYTES = 10**6
# Each time that we have unpacked this much of the photos' files, we write those files to the storage.
STAGED_BYTES = 4 * 10**6
# This is the quickest level of compression. Higher levels gain little on readings, which are mostly digits.
COMPRESSION_LEVEL = 1

_SQLITE_START = b"SQLite format 3\0"
# This matches the names of a backup's files. If somebody has unzipped a backup and zipped it again, the files may be
# inside one more folder, as in "backup/village.sqlite3".
_OURS = re.compile(r"(?:[^/]+/)??(village\.sqlite3|photos/[0-9a-f]+(?:(?:-\d+)?\.jpg|\.json))")
# A damaged zip or database raises one of these. `RuntimeError` is for a zip that needs a password, or that uses a
# feature which Python lacks.
_DAMAGE = (
    BadZipFile,
    zlib.error,
    struct.error,
    sqlite3.Error,
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
    TypeError,
)


class _Spool(io.BytesIO):
    """A file that keeps in memory only the bytes that have been written since the last call of `take`.

    Its positions count from the start of the whole file, because `ZipFile` seeks back to fill in a member's header once
    it has written the member. `ZipFile` can also write to a file that cannot seek, but some programs cannot open the
    zip that results.
    """

    _taken_bytes = 0

    def tell(self) -> int:
        return self._taken_bytes + super().tell()

    def seek(self, position: int, whence: int = io.SEEK_SET) -> int:
        return self._taken_bytes + super().seek(position - self._taken_bytes)

    def take(self) -> bytes:
        data = self.getvalue()
        super().seek(0)
        self.truncate()
        self._taken_bytes += len(data)
        return data


async def zipped(shelf: Shelf) -> AsyncIterator[bytes]:
    """Yield a backup of all the games, part by part."""
    spool = _Spool()
    with ZipFile(spool, "w", compresslevel=COMPRESSION_LEVEL) as archive:
        # A database over the limit is stored without compression. The zip is then at least as large as the database, so
        # that `restore` accepts it.
        may_be_packed = shelf.database.stat().st_size <= MAX_PACKED_DATABASE_BYTES
        archive.write(shelf.database, DATABASE, ZIP_DEFLATED if may_be_packed else ZIP_STORED)
        async for batch in in_batches(shelf.storage, await shelf.storage.names([PHOTOS])):
            for name, data in batch.items():
                if data:
                    archive.writestr(name, data, ZIP_STORED if name.endswith(".jpg") else ZIP_DEFLATED)
            yield spool.take()
    yield spool.take()


async def restore(file: io.RawIOBase, shelf: Shelf, store: Store) -> Merged:
    """Merge a backup's games into the store, and save them.

    Raises VillageError or NotSaved. The caller must then roll the shelf back, which undoes the whole merge.
    """
    try:
        size_bytes = file.seek(0, io.SEEK_END)
        with _opened_zip(file, size_bytes) as archive:
            members = _our_members(archive, size_bytes)
            with tempfile.TemporaryDirectory() as folder:
                merged = store.restore(_unpacked_store(archive, members.pop(DATABASE), Path(folder)))
            new_ids = shelf.photos.ids_to_restore
            _check_for_readings(members, new_ids, shelf.photos_with_a_reading_file())
            for pieces in _unpacked_photos(archive, members, new_ids):
                await shelf.stage(pieces)
    except _DAMAGE:
        raise _not_a_backup() from None
    # The backups of earlier releases have the readings in their database.
    await shelf.move_readings_out()
    await shelf.save()
    return merged


def _not_a_backup() -> VillageError:
    return VillageError(Text("page.not_a_backup"))


class _GuardedReader(io.BufferedReader):
    """A file that refuses to give more than `max_read_bytes` at once."""

    max_read_bytes = inf

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > self.max_read_bytes:
            raise _not_a_backup()
        return super().read(size)


def _opened_zip(file: io.RawIOBase, size_bytes: int) -> ZipFile:
    """Open a zip, unless its list of files is too long. `ZipFile` reads that list in one piece, as it opens."""
    reader = _GuardedReader(file, READ_BYTES)
    reader.max_read_bytes = SMALL_BACKUP_BYTES + MAX_LISTING_SHARE * size_bytes
    archive = ZipFile(reader)
    reader.max_read_bytes = inf
    return archive


def _our_members(archive: ZipFile, size_bytes: int) -> dict[str, ZipInfo]:
    """Return the zip's database and photo files, by their names without any outer folder. Nothing is unpacked yet."""
    members = {match[1]: member for member in archive.infolist() if (match := _OURS.fullmatch(member.filename))}
    # With the other methods of compression, bzip2 and LZMA, Python does not limit how much one read unpacks.
    has_usual_methods = all(member.compress_type in (ZIP_STORED, ZIP_DEFLATED) for member in members.values())
    # If the members add up to more than the zip, they overlap, and we would read the same bytes over and over.
    fits_in_the_zip = sum(member.compress_size for member in members.values()) <= size_bytes
    if DATABASE not in members or not has_usual_methods or not fits_in_the_zip:
        raise _not_a_backup()

    photo_sizes = [member.file_size for name, member in members.items() if name != DATABASE]
    if (
        members[DATABASE].file_size > max(MAX_PACKED_DATABASE_BYTES, size_bytes)
        or sum(photo_sizes) > SMALL_BACKUP_BYTES + MAX_PHOTOS_RATIO * size_bytes
        or max(photo_sizes, default=0) > MAX_UPLOAD_BYTES
    ):
        raise VillageError(Text("page.backup_too_large"))
    return members


def _unpacked_store(archive: ZipFile, database: ZipInfo, folder: Path) -> Store:
    """Return the backup's store, without its photos."""
    with archive.open(database) as packed, (folder / DATABASE).open("wb") as unpacked:
        if packed.read(len(_SQLITE_START)) != _SQLITE_START:
            raise _not_a_backup()
        # This file is in memory, where a growing file is copied again and again. So we give it its full size at once.
        unpacked.truncate(database.file_size)
        unpacked.write(_SQLITE_START)
        shutil.copyfileobj(packed, unpacked, READ_BYTES)
    with closing(sqlite3.connect(folder / DATABASE)) as db:
        # We refuse SQL views and triggers. Our databases have none, and a view or a trigger could run for ever.
        kinds = {kind for (kind,) in db.execute("SELECT type FROM sqlite_master")}
        (schema,) = db.execute("PRAGMA user_version").fetchone()
    if kinds != {"table", "index"} or schema < 1:
        raise _not_a_backup()
    try:
        return opened_in_memory(folder)
    except VillageError as error:
        raise VillageError(Text("page.newer_site" if error.cause is Cause.NEWER else "page.not_a_backup")) from None


def _check_for_readings(members: Mapping[str, ZipInfo], new_ids: Mapping[str, str], need_a_file: set[str]) -> None:
    """Refuse a backup that lacks the reading of a photo, since that photo's game could never be opened."""
    for id_in_backup, id_here in new_ids.items():
        if id_here in need_a_file and PHOTOS + reading_name(id_in_backup) not in members:
            raise _not_a_backup()


def _unpacked_photos(
    archive: ZipFile, members: Mapping[str, ZipInfo], new_ids: Mapping[str, str]
) -> Iterator[dict[str, bytes]]:
    """Yield the files of the photos that are new here, a few at a time, by the names of their pieces."""
    pieces: dict[str, bytes] = {}
    unpacked_bytes = 0
    for name, member in members.items():
        file_name = name.removeprefix(PHOTOS)
        old_id = id_of(file_name)
        if old_id not in new_ids or not member.file_size:
            continue
        with archive.open(member) as packed:
            # With a size, `read` unpacks no more than that, even if the member's header lies.
            pieces[PHOTOS + new_ids[old_id] + file_name.removeprefix(old_id)] = packed.read(member.file_size)
        unpacked_bytes += member.file_size
        if unpacked_bytes >= STAGED_BYTES:
            yield pieces
            pieces, unpacked_bytes = {}, 0
    if pieces:
        yield pieces
