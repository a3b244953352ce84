"""The files in the folder of photos.

A photo with the id `abc` is saved as `abc.jpg`. The photo's scan has one or more views, each of
which is one way to look at the sheet, such as upside down. A view has a flattened picture, which
shows the sheet as if from straight above. These are saved as `abc-0.jpg`, `abc-1.jpg` and so on.
The static site keeps the flattened pictures, but not `abc.jpg`.

A photo's *reading* is its scan as JSON, without the pictures. The server keeps the reading in the
database, in the column `photos.reading`. The static site holds its whole database in memory, so it
leaves that column empty and keeps the reading in the file `abc.json`. The server reads such files
too, so that it can open a backup of the site.

A photo is *loose* while it belongs to no sheet: while it is being written, and after its sheet has
been deleted. We delete a photo's files only if the database lists the photo as loose. Files that
the database does not know are never deleted, so losing the database does not lose the photos too.
"""

from __future__ import annotations

import json
import secrets
import shutil
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2

from village.disk import write_atomically, write_new
from village.formats.saved_scan import scan_from_json, scan_to_json
from village.reading.scan import Scan
from village.scanner.decode.jpeg import decoded

# The picture of an earlier turn is saved again at this JPEG quality, with as many pixels as before.
# It then takes about a third of the room or less, and its digits can still be read.
EARLIER_TURN_QUALITY = 20


@dataclass(frozen=True)
class Upload:
    """A sheet that has been scanned, and its photo as a JPEG without metadata."""

    scan: Scan
    photo: bytes


@dataclass(frozen=True)
class Kept:
    """An upload whose files have been written by `PhotoFiles.write`."""

    id: str
    scan: Scan
    # The database stores this as the photo's reading. It is empty if the reading is in a file.
    reading: str


def new_id() -> str:
    return secrets.token_hex(12)


def id_of(name: str) -> str:
    """Return the id of the photo that the file with this name belongs to."""
    return name.partition(".")[0].partition("-")[0]


def reading_name(photo: str) -> str:
    """Return the name of the file that holds a photo's reading, if the database does not."""
    return f"{photo}.json"


def view_name(photo: str, index: int) -> str:
    """Return the name of the file that holds the flattened picture of one of a photo's views."""
    return f"{photo}-{index}.jpg"


class PhotoFiles:
    """The folder of photos. The static site has a subclass, which uses the browser's storage."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, photo: str, upload: Upload) -> Kept:
        write_new(self.folder / f"{photo}.jpg", upload.photo)
        for index, view in enumerate(upload.scan.views):
            write_new(self.folder / view_name(photo, index), view.picture or b"")
        return Kept(photo, upload.scan, reading_of(upload.scan))

    def read(self, photo: str, reading: str) -> Scan:
        """Return a photo's scan with its pictures.

        `reading` comes from the database. If it is empty, we take the reading from its file.
        """
        saved_scan = json.loads(reading or self._read_file(reading_name(photo)))
        view_count = len(saved_scan["ways_up"])
        pictures = [self._picture(view_name(photo, index)) for index in range(view_count)]
        return scan_from_json(saved_scan, pictures)

    def shrink(self, photo: str, scan: Scan) -> None:
        """Replace the flattened pictures of a photo with smaller files. Raises VillageError."""
        for index, view in enumerate(scan.views):
            if not view.picture or (pixels := decoded(view.picture, 1)) is None:
                continue
            options = [cv2.IMWRITE_JPEG_QUALITY, EARLIER_TURN_QUALITY]
            _, smaller = cv2.imencode(".jpg", pixels, options)
            if smaller.size < len(view.picture):
                self._replace_file(view_name(photo, index), smaller.tobytes())

    def unlink(self, photo: str) -> None:
        """Delete all the files of a photo."""
        for path in self.folder.glob(f"{photo}*.jpg"):
            path.unlink(missing_ok=True)
        (self.folder / reading_name(photo)).unlink(missing_ok=True)

    def take_from(self, backup: PhotoFiles, new_ids: Mapping[str, str]) -> None:
        """Move photos here from a backup. `new_ids` maps each photo's id there to its id here."""
        for path in backup.folder.iterdir():
            old_id = id_of(path.name)
            if old_id in new_ids:
                shutil.move(path, self.folder / path.name.replace(old_id, new_ids[old_id]))

    def _picture(self, name: str) -> bytes | None:
        """Return `None` for a lost picture. The sheet can still be scored, only not pictured."""
        try:
            return self._read_file(name)
        except OSError:
            return None

    def _read_file(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def _replace_file(self, name: str, data: bytes) -> None:
        write_atomically(self.folder / name, data)


def reading_of(scan: Scan) -> str:
    return json.dumps(scan_to_json(scan))


def mark_as_loose(db: sqlite3.Connection, photos: list[str], delete_after: float = 0) -> None:
    """Allow the photos to be deleted from the time `delete_after`, in seconds since 1970."""
    rows = [(photo, delete_after) for photo in photos]
    db.executemany("REPLACE INTO loose_photos VALUES (?, ?)", rows)
