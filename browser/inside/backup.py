"""A backup: the folder of saved tables as a zip. Restoring one adds its games, and replaces nothing."""

from __future__ import annotations

import io
import re
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from village.web.store import Store
from village.words import Cause, Text, VillageError

MAX_BACKUP_BYTES, MAX_UNPACKED_BYTES = 200 * 10**6, 300 * 10**6
# Zipped again by hand, it may have gained a folder.
_OURS = re.compile(r"(?:[^/]+/)??(village\.sqlite3|photos/[0-9a-f]+(?:-\d+)?\.jpg)")
_NEW_TABLE, _NEW_SHEET = "IN (SELECT id FROM new_tables)", "IN (SELECT id FROM new_sheets)"
# A sheet that is here already stays where it is, even if the backup has it at another table.
_MERGE = f"""
    CREATE TEMP TABLE new_tables AS SELECT id FROM backup.tables WHERE id NOT IN (SELECT id FROM main.tables);
    CREATE TEMP TABLE new_sheets AS SELECT id FROM backup.sheets WHERE id NOT IN (SELECT id FROM main.sheets);
    CREATE TEMP TABLE new_changes AS SELECT id, id + (SELECT coalesce(max(id), 0) FROM main.changes) AS here
        FROM backup.changes WHERE table_id {_NEW_TABLE};
    INSERT INTO main.tables SELECT * FROM backup.tables WHERE id {_NEW_TABLE} ORDER BY rowid;
    INSERT INTO main.rolls SELECT * FROM backup.rolls WHERE table_id {_NEW_TABLE};
    INSERT INTO main.corrected_rolls SELECT * FROM backup.corrected_rolls WHERE table_id {_NEW_TABLE};
    INSERT INTO main.sheets SELECT * FROM backup.sheets WHERE id {_NEW_SHEET};
    INSERT OR IGNORE INTO main.photos SELECT * FROM backup.photos WHERE sheet_id {_NEW_SHEET} ORDER BY rowid;
    INSERT INTO main.answers SELECT * FROM backup.answers WHERE sheet_id {_NEW_SHEET};
    INSERT INTO main.forgotten_turns SELECT * FROM backup.forgotten_turns WHERE sheet_id {_NEW_SHEET};
    INSERT OR IGNORE INTO main.phones SELECT * FROM backup.phones;
    INSERT INTO main.changes SELECT here, table_id, sheet_id, kind, time, undone, sequence
        FROM backup.changes JOIN new_changes USING (id);
    INSERT INTO main.edits SELECT here, slot, owner, at, before, after
        FROM backup.edits JOIN new_changes ON change_id = id ORDER BY edits.rowid;
    UPDATE main.tables SET version = version + 1 WHERE id IN (SELECT table_id FROM main.sheets WHERE id {_NEW_SHEET});
"""


def zipped(store: Store) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.write(store.path, store.path.name, zipfile.ZIP_DEFLATED)
        for photo in sorted(store.photos.iterdir()):
            archive.write(photo, f"photos/{photo.name}")
    return out.getvalue()


def restore(data: bytes, store: Store) -> tuple[int, int]:
    """How many games and sheets were added. Raises VillageError, with nothing changed."""
    with tempfile.TemporaryDirectory() as name, closing(sqlite3.connect(store.path, isolation_level=None)) as db:
        try:
            backup = _opened(data, Path(name))
            db.execute("ATTACH ? AS backup", (str(backup.path),))
            if db.execute("PRAGMA backup.quick_check").fetchone() != ("ok",):
                raise VillageError(Text("page.not_a_backup"))
            db.executescript(f"BEGIN; {_MERGE}")
            photos = {photo for (photo,) in db.execute(f"SELECT id FROM main.photos WHERE sheet_id {_NEW_SHEET}")}
            for path in backup.photos.iterdir():
                if path.stem.partition("-")[0] in photos:
                    path.replace(store.photos / path.name)
            db.execute("COMMIT")
        except (zipfile.BadZipFile, zlib.error, sqlite3.Error, EOFError, RuntimeError, NotImplementedError):
            raise VillageError(Text("page.not_a_backup")) from None
        games, sheets = (db.execute(f"SELECT count(*) FROM new_{kind}").fetchone()[0] for kind in ("tables", "sheets"))
        return games, sheets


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
