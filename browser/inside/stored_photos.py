"""The folder of photos, kept in the browser's storage and not in memory.

The browser's storage answers only later, and code in the middle of a page cannot wait for it. So reading a photo that
is not in memory raises `NotFetched`. The program then fetches that game's photos, and begins the request again.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path

from browser.inside.pieces import Storage, in_batches
from village.web.store.photo_files import Kept, PhotoFiles, Upload, id_of, reading_name, reading_of, view_name

# The name of a piece is this, followed by the name of the file.
PHOTOS = "photos/"


class NotFetched(BaseException):
    """A request needs a photo that is not in memory.

    This is no `Exception`, so that none of the page's handlers takes it for a failure and carries on without the photo.
    """

    def __init__(self, photo: str) -> None:
        self.photo = photo


class StoredPhotos(PhotoFiles):
    """Holds the files that one request has fetched or written, until the shelf has saved that request's changes."""

    def __init__(self, folder: Path, storage: Storage) -> None:
        super().__init__(folder)
        self._storage = storage
        self.forget_fetched()
        self.forget_changes()

    def forget_fetched(self) -> None:
        self._fetched_photos: set[str] = set()
        self._fetched_pieces: dict[str, bytes] = {}

    def forget_changes(self) -> None:
        self.new_pieces: dict[str, bytes] = {}
        self.deleted_photos: set[str] = set()
        # After a merge, this maps the id of each photo that must be copied from the backup to its id here.
        self.ids_to_restore: Mapping[str, str] = {}

    async def fetch(self, photos: Collection[str]) -> None:
        async for batch in in_batches(self._storage, await self.pieces_of(photos)):
            self._fetched_pieces.update(batch)
        self._fetched_photos.update(photos)

    async def pieces_of(self, photos: Collection[str]) -> list[str]:
        """Return the names of these photos' pieces in the storage."""
        names = await self._storage.names([PHOTOS + photo for photo in photos]) if photos else []
        # One id may be the start of another.
        return [name for name in names if id_of(name.removeprefix(PHOTOS)) in photos]

    def write(self, photo: str, upload: Upload) -> Kept:
        """Keep the reading as a file too, so that the database, which is in memory, stays small."""
        self._replace_file(reading_name(photo), reading_of(upload.scan).encode())
        for index, view in enumerate(upload.scan.views):
            self._replace_file(view_name(photo, index), view.picture or b"")
        return Kept(photo, upload.scan, reading="")

    def unlink(self, photo: str) -> None:
        self.deleted_photos.add(photo)
        for name in list(self.new_pieces):
            if id_of(name.removeprefix(PHOTOS)) == photo:
                del self.new_pieces[name]

    def take_from(self, backup: PhotoFiles, new_ids: Mapping[str, str]) -> None:
        """Only note the photos. Their files are still in the zip, from which backup.py copies them."""
        self.ids_to_restore = new_ids
        self.deleted_photos -= set(new_ids.values())

    def _read_file(self, name: str) -> bytes:
        if PHOTOS + name in self.new_pieces:
            return self.new_pieces[PHOTOS + name]
        if id_of(name) not in self._fetched_photos:
            raise NotFetched(id_of(name))
        if PHOTOS + name not in self._fetched_pieces:
            raise FileNotFoundError(name)
        return self._fetched_pieces[PHOTOS + name]

    def _replace_file(self, name: str, data: bytes) -> None:
        self.new_pieces[PHOTOS + name] = data
