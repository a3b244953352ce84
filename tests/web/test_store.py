"""What becomes of saved tables when the disk, the database or a photo fails."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from conftest import SAMPLES, SAVED

from village.formats.input_entries import entries_of
from village.web.store import RESERVE_BYTES, Store, photo_files
from village.web.store.changes import Action
from village.web.store.photo_files import Upload

PHOTO = (SAMPLES / "turn-numbers.jpg").read_bytes()


@pytest.fixture(scope="module")
def upload():
    return Upload(entries_of(PHOTO, "photo", keep_pictures=True)[0].content, PHOTO)


def add_sheet(store, upload):
    with store.keeping([upload]) as (photo,), store.editing() as editor:
        table = editor.new_table(playing=False)
        editor.add_photo(editor.new_sheet(table, None, None, own=False), photo)
        editor.record(table, Action.ADDED)
    return table


def delete_table(store, table):
    store.delete(lambda editor: editor.delete_table(table), "/")


def photos(folder):
    return {path.name for path in (folder / "photos").iterdir()}


def test_photos_that_this_database_does_not_know_are_never_deleted(tmp_path, upload, monkeypatch):
    table = add_sheet(Store(tmp_path), upload)
    kept = photos(tmp_path)
    (tmp_path / "village.sqlite3").rename(tmp_path / "away")
    a_week_on = time.time() + 7 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: a_week_on)
    for _ in range(3):
        store = Store(tmp_path)
        delete_table(store, add_sheet(store, upload))
    assert photos(tmp_path) == kept
    (tmp_path / "away").replace(tmp_path / "village.sqlite3")
    store = Store(tmp_path)
    assert store.scan(store.table(table).sheets[0].photos[0]).views[0].picture


def test_a_photo_left_by_a_crash_is_deleted_but_not_one_still_being_written(tmp_path, upload, monkeypatch):
    def crash(_):
        raise KeyboardInterrupt

    store = Store(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(photo_files, "scan_to_json", crash)
        add_sheet(store, upload)
    assert Store(tmp_path).listings() == [] and len(photos(tmp_path)) == 2
    tomorrow = time.time() + 24 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    Store(tmp_path)
    assert photos(tmp_path) == set()


def test_an_upload_to_a_full_disk_leaves_no_table_and_no_photo(tmp_path, upload, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    store = Store(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        add_sheet(store, upload)
    assert (store.listings(), photos(tmp_path)) == ([], set())


def test_table_after_table_can_be_deleted_from_a_full_disk(tmp_path, upload, monkeypatch):
    store, reserve = Store(tmp_path), tmp_path / "village.reserve"
    tables = [add_sheet(store, upload) for _ in range(3)]
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))

    class Full(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement.startswith("UPDATE") and reserve.exists():
                raise sqlite3.OperationalError("database or disk is full")
            return super().execute(statement, *values)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *path, **options: connect(*path, **options, factory=Full))
    with pytest.raises(sqlite3.OperationalError):
        add_sheet(store, upload)
    for table in tables:
        delete_table(store, table)
        assert reserve.stat().st_size == RESERVE_BYTES
    assert (store.listings(), photos(tmp_path)) == ([], set())


def test_a_name_of_an_earlier_release_is_one_player_unless_two_phones_had_it_at_one_table(tmp_path):
    with closing(sqlite3.connect(tmp_path / "village.sqlite3")) as db:
        db.executescript((SAVED / "tables-3" / "dump.sql").read_text(encoding="utf-8"))
        first, second = (table for (table,) in db.execute("SELECT id FROM tables ORDER BY rowid"))
        sheets = [(first, "Anna", "a"), (first, "Anna", "b"), (second, "anna", "b"), (second, "ZOÉ", None)]
        for number, (table, name, phone) in enumerate(sheets, 5):
            row = (f"s{number}", table, number, name, "H..... " + "...... " * 4, phone, phone)
            db.execute("INSERT INTO sheets VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", row)
        db.execute("INSERT INTO phones VALUES ('b', 'Anna')")
        db.commit()
    store = Store(tmp_path)
    labels = [[sheet.player.label for sheet in store.table(table).sheets] for table in (first, second)]
    assert (labels, store.phone("b").player.label) == ([["Zoé", "Anna", "Anna (2)"], ["Anna (2)", "Zoé"]], "Anna (2)")
