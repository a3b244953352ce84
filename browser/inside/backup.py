"""A backup: the folder of saved tables as a zip. Restoring one merges its games with those that are here."""

from __future__ import annotations

import io
import re
import sqlite3
import tempfile
import zipfile
import zlib
from pathlib import Path

from village.web.store import Store
from village.web.store.merge import Merged
from village.words import Cause, Text, VillageError

MAX_BACKUP_BYTES, MAX_UNPACKED_BYTES = 200 * 10**6, 300 * 10**6
# Zipped again by hand, it may have gained a folder.
_OURS = re.compile(r"(?:[^/]+/)??(village\.sqlite3|photos/[0-9a-f]+(?:-\d+)?\.jpg)")


def zipped(store: Store) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.write(store.path, store.path.name, zipfile.ZIP_DEFLATED)
        for photo in sorted(store.photos.iterdir()):
            archive.write(photo, f"photos/{photo.name}")
    return out.getvalue()


def restore(data: bytes, store: Store) -> Merged:
    """Raises VillageError, with nothing changed."""
    with tempfile.TemporaryDirectory() as name:
        try:
            return store.restore(_opened(data, Path(name)))
        except (zipfile.BadZipFile, zlib.error, sqlite3.Error, EOFError, RuntimeError, NotImplementedError):
            raise VillageError(Text("page.not_a_backup")) from None


def _opened(data: bytes, folder: Path) -> Store:
    """Opening it brings an older release's tables up to date."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        ours = {match[1]: member for member in archive.infolist() if (match := _OURS.fullmatch(member.filename))}
        if sum(member.file_size for member in ours.values()) > MAX_UNPACKED_BYTES:
            raise VillageError(Text("page.backup_too_large", limit=MAX_UNPACKED_BYTES // 10**6))
        (folder / "photos").mkdir()
        for name, member in ours.items():
            (folder / name).write_bytes(archive.read(member))
    if "village.sqlite3" not in ours or not ours["village.sqlite3"].file_size:
        raise VillageError(Text("page.not_a_backup"))
    try:
        return Store(folder)
    except VillageError as error:
        raise VillageError(Text("page.newer_site" if error.cause is Cause.NEWER else "page.not_a_backup")) from None
