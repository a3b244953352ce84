"""The folder of photos, kept in the browser's storage and not in memory.

The browser's storage is asynchronous, but the code that builds a page is not, and so cannot wait for the storage.
Reading a photo that is not in memory therefore raises `NotFetched`. program.py catches that, fetches the photos of that
photo's game, and begins the request again.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path

from browser.inside.pieces import Storage, in_batches
from village.web.store.photo_files import Kept, PhotoFiles, Upload, id_of, reading_name, reading_of, view_name

# Each file is one piece in the storage, named with this prefix: the file "abc-0.jpg" is the piece "photos/abc-0.jpg".
PHOTOS = "photos/"


class NotFetched(BaseException):
    """A request needs a photo that is not in memory.

    This does not derive from `Exception`, so that no `except Exception` in the app catches it and carries on without
    the photo.
    """

    def __init__(self, photo: str) -> None:
        self.photo = photo


class StoredPhotos(PhotoFiles):
    """Holds in memory only the files that the current request has fetched or written.

    Nothing here changes the storage. `Shelf.save` does that, from `new_pieces` and `deleted_photos`.
    """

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
        # These are the photos that a restore must copy from the backup. Each key is a photo's id in the backup, and its
        # value is the id that the photo gets here.
        self.ids_to_restore: Mapping[str, str] = {}

    async def fetch(self, photos: Collection[str]) -> None:
        async for batch in in_batches(self._storage, await self.pieces_of(photos)):
            self._fetched_pieces.update(batch)
        self._fetched_photos.update(photos)

    async def pieces_of(self, photos: Collection[str]) -> list[str]:
        """Return the names of these photos' pieces in the storage."""
        names = await self._storage.names([PHOTOS + photo for photo in photos]) if photos else []
        # A search by prefix for the photo "abc" would also find the pieces of a photo "abcd".
        return [name for name in names if id_of(name.removeprefix(PHOTOS)) in photos]

    def write(self, photo: str, upload: Upload) -> Kept:
        """Keep the photo's flattened pictures and its reading (its scan as JSON), but not the photo itself.

        The reading goes into a file and not into the database, because the whole database is held in memory.
        """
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
        """Only record which photos to take. Their files are still in the zip, from which backup.py copies them."""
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
