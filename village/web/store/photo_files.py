"""The photos' folder. A photo is only ever deleted if the database lists it as loose: being written, or deleted."""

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
    """A sheet that was read, and the photo of it as a JPEG without metadata."""

    scan: Scan
    photo: bytes


@dataclass(frozen=True)
class Kept:
    """An upload whose pictures are on disk."""

    id: str
    scan: Scan
    reading: str


def new_name() -> str:
    return secrets.token_hex(12)


def write(folder: Path, photo: str, upload: Upload) -> Kept:
    write_new(folder / f"{photo}.jpg", upload.photo)
    for index, view in enumerate(upload.scan.views):
        write_new(folder / f"{photo}-{index}.jpg", view.picture or b"")
    return Kept(photo, upload.scan, json.dumps(scan_to_json(upload.scan)))


def read(folder: Path, photo: str, reading: str) -> Scan:
    saved = json.loads(reading)
    flats = [folder / f"{photo}-{index}.jpg" for index in range(len(saved["ways_up"]))]
    return scan_from_json(saved, list(map(_bytes_or_none, flats)))


def _bytes_or_none(path: Path) -> bytes | None:
    """A lost picture costs a sheet its crops, but not its score."""
    try:
        return path.read_bytes()
    except OSError:
        return None


def unlink(folder: Path, photo: str) -> None:
    for path in folder.glob(f"{photo}*.jpg"):
        path.unlink(missing_ok=True)


def loosen(db: sqlite3.Connection, photos: list[str], delete_after: float = 0) -> None:
    db.executemany(
        "REPLACE INTO loose_photos VALUES (?, ?)", [(photo, delete_after) for photo in photos]
    )
