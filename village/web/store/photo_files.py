"""The files in the folder of photos.

A photo with the id `abc` is saved as `abc.jpg`. The photo's scan has one or more views, each of
which is one way to look at the sheet, such as upside down. A view has a flattened picture, which
shows the sheet as if from straight above. These are saved as `abc-0.jpg`, `abc-1.jpg` and so on.

We delete a photo's files only if the database lists the photo as loose. A photo is loose while it
is being written, and after its sheet has been deleted. Files that the database does not know
are never deleted, so losing the database does not lose the photos too.
"""

from __future__ import annotations

import json
import secrets
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from village.disk import write_new
from village.formats.saved_scan import scan_from_json, scan_to_json
from village.reading.scan import Scan


@dataclass(frozen=True)
class Upload:
    """A sheet that has been scanned, and its photo as a JPEG without metadata."""

    scan: Scan
    photo: bytes


@dataclass(frozen=True)
class Kept:
    """An upload whose pictures are on disk."""

    id: str
    scan: Scan
    # This is the scan as JSON, without its pictures, for the database to store.
    reading: str


def new_id() -> str:
    return secrets.token_hex(12)


def id_of(path: Path) -> str:
    """Return the id of the photo that a file belongs to."""
    return path.stem.partition("-")[0]


def write(folder: Path, photo: str, upload: Upload) -> Kept:
    write_new(folder / f"{photo}.jpg", upload.photo)
    for index, view in enumerate(upload.scan.views):
        write_new(_view_path(folder, photo, index), view.picture or b"")
    reading = json.dumps(scan_to_json(upload.scan))
    return Kept(photo, upload.scan, reading)


def read(folder: Path, photo: str, reading: str) -> Scan:
    """Return the scan that `reading` describes, with its views' pictures from the folder."""
    saved_scan = json.loads(reading)
    view_count = len(saved_scan["ways_up"])
    pictures = [_bytes_or_none(_view_path(folder, photo, index)) for index in range(view_count)]
    return scan_from_json(saved_scan, pictures)


def _view_path(folder: Path, photo: str, index: int) -> Path:
    return folder / f"{photo}-{index}.jpg"


def _bytes_or_none(path: Path) -> bytes | None:
    """A lost picture is no error. We can still score the sheet, but cannot show parts of it."""
    try:
        return path.read_bytes()
    except OSError:
        return None


def unlink(folder: Path, photo: str) -> None:
    """Delete all the files of a photo."""
    for path in folder.glob(f"{photo}*.jpg"):
        path.unlink(missing_ok=True)


def mark_as_loose(db: sqlite3.Connection, photos: list[str], delete_after: float = 0) -> None:
    """Allow the photos to be deleted from the time `delete_after`, in seconds since 1970."""
    rows = [(photo, delete_after) for photo in photos]
    db.executemany("REPLACE INTO loose_photos VALUES (?, ?)", rows)
