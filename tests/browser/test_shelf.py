"""The site's storage and its backups, without a browser: the same program, on a dictionary in place of IndexedDB."""

import asyncio
import io
import json
import os
import shutil
import sqlite3
import tomllib
import tracemalloc
import zipfile
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count

import pytest
from conftest import SAVED
from rooms import Camera, Reply, Room
from tables import ROLLS, game_of, table_of, table_with

from browser.bundle import ROOT
from browser.inside.pieces import NotSaved
from browser.inside.program import GAMES_CACHED, Program
from browser.inside.shelf import opened_in_memory
from village.game.marks import NO_ROLLS
from village.web.site import Site
from village.web.store.photo_files import Upload
from village.words import catalogue

ONE, OTHER = (replace(game_of(seed, ROLLS), rolls=NO_ROLLS) for seed in range(2))
DATABASE = "village.sqlite3"
FROM_SCRIPT = {"X-Village": "1"}
FLAT = next((SAVED / "tables-8/photos").iterdir()).read_bytes()


class Killed(BaseException):
    """The tab is gone, and none of its code runs any more."""


class Pieces:
    """`Storage`, which can be full, or kill the tab after some more writes."""

    def __init__(self, pieces=()):
        self.pieces, self.room, self.writes_until_killed, self.read_names = dict(pieces), None, None, []

    @property
    def size(self):
        return sum(map(len, self.pieces.values()))

    async def read(self, names):
        self.read_names += names
        # A browser gives copies.
        return [bytes(bytearray(self.pieces.get(name, b""))) for name in names]

    async def names(self, prefixes):
        return sorted(name for name in self.pieces if name.startswith(tuple(prefixes)))

    async def write(self, pieces, gone=()):
        if self.writes_until_killed == 0:
            self.writes_until_killed = None
            raise Killed
        if self.writes_until_killed:
            self.writes_until_killed -= 1
        # As in Chromium, what a write deletes makes no room for that same write.
        if pieces and self.room is not None and self.size + sum(map(len, pieces.values())) > self.room:
            raise NotSaved("QuotaExceededError")
        for name in gone:
            self.pieces.pop(name, None)
        self.pieces.update(pieces)


class CameraWithPictures(Camera):
    async def read(self, request, lang):
        (upload,), _ = await super().read(request, lang)
        view = replace(upload.scan.views[0], picture=FLAT)
        return [Upload(replace(upload.scan, views=(view,)), b"")], 0


class Tab(Room):
    """The site in one tab, used like a `Room`."""

    def __init__(self, folder, storage):
        self.folder, self.storage, self.camera = folder, storage, CameraWithPictures()
        self.program = Program(folder, storage, partial(Site, intake=self.camera))

    def request(self, method, address, body=b"", phone=None):
        reply = asyncio.run(self.program.answer(method, address, FROM_SCRIPT, body))
        return Reply(reply.status, reply.body.decode(errors="replace"))

    def upload(self, address, *games):
        self.camera.games = games
        return self.post(address).location

    def totals(self, table):
        sheets = json.loads(self.get(f"{table}/export.json").text)["sheets"]
        return [(sheet["player"], sheet["total"]) for sheet in sheets]

    def tables(self):
        assert self.get("/").status == 200
        return sorted(f"/tables/{listing.id}" for listing in opened_in_memory(self.folder).listings())

    def everything(self):
        """Each game's record, and the status of each sheet's picture."""
        records = {table: self.get(f"{table}/export.json") for table in self.tables()}
        sheets = [
            f"{table}/sheets/{sheet['sheet_id']}"
            for table, record in records.items()
            if record.status == 200
            for sheet in json.loads(record.text)["sheets"]
        ]
        return records, [self.get(f"{sheet}/crops/whole") for sheet in sheets]

    def back_up(self):
        async def as_file(chunks):
            with (path := self.folder.with_suffix(".zip")).open("wb") as file:
                async for chunk in chunks:
                    file.write(chunk)
            return path

        return asyncio.run(self.program.back_up(FROM_SCRIPT, as_file)).body

    def restore(self, backup):
        with io.FileIO(backup) as file:
            reply = asyncio.run(self.program.restore(FROM_SCRIPT, file))
        return Reply(reply.status, reply.body.decode())


@pytest.fixture
def new_tab(tmp_path, monkeypatch):
    for key, wording in tomllib.loads((ROOT / "browser/inside/words.toml").read_text("utf-8")).items():
        monkeypatch.setitem(catalogue("page"), key, wording)
    numbers = count()
    return lambda storage=None: Tab(tmp_path / f"tab-{next(numbers)}", storage or Pieces())


def photo_pieces(storage):
    return {name for name in storage.pieces if name.startswith("photos/")}


def with_a_game(tab, game=ONE):
    return table_of(tab.upload(f"{table_with(tab)}/sheets", game))


def released_folder(schema, folder):
    shutil.copytree(SAVED / f"tables-{schema}/photos", folder / "photos")
    with closing(sqlite3.connect(folder / DATABASE)) as db:
        db.executescript((SAVED / f"tables-{schema}/dump.sql").read_text("utf-8"))
    # The site kept no whole photo, and wrote an empty file in its place.
    for picture in list((folder / "photos").iterdir()):
        picture.with_name(picture.name.replace("-0", "")).touch()
    return folder


def storage_in_format_1(folder):
    database = (folder / DATABASE).read_bytes()
    pieces = {f"{DATABASE} {start:012}": database[start : start + 32768] for start in range(0, len(database), 32768)}
    pieces |= {f"photos/{path.name}": path.read_bytes() for path in (folder / "photos").iterdir()}
    index = {"format": 1, "pieces": dict.fromkeys(pieces, "0123456789ab")}
    return Pieces(pieces | {"index": json.dumps(index).encode(), "stamp": b"0123456789ab"})


def rezipped(backup, change=lambda files: files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(backup) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path := backup.with_name("changed.zip"), "w", method) as archive:
        for name, data in change(files).items():
            archive.writestr(name, data)
    return path


# The first site saved schema 3, and the release after it schema 6.
@pytest.mark.parametrize("schema", [3, 6, 8])
def test_the_storage_and_the_backups_of_earlier_releases_open_whole(new_tab, tmp_path, schema):
    folder = released_folder(schema, tmp_path / "released")
    storage = storage_in_format_1(folder)
    backup = shutil.make_archive(tmp_path / "backup", "zip", folder)
    served = Room(folder)

    records, pictures = new_tab(storage).everything()
    assert len(records) == len(served.store.listings()) > 0
    assert records == {table: served.get(f"{table}/export.json") for table in records}
    assert any(picture.status == 200 for picture in pictures)
    assert json.loads(storage.pieces["index"])["format"] == 2
    assert not any(b"ways_up" in piece for name, piece in storage.pieces.items() if name.startswith(DATABASE))
    assert new_tab(storage).everything() == (records, pictures)

    restored = new_tab()
    assert restored.restore(backup).status == 200
    assert new_tab(restored.storage).everything() == (records, pictures)


def test_a_full_storage_of_an_earlier_release_opens_and_can_be_backed_up_and_emptied(new_tab, tmp_path):
    folder = released_folder(6, tmp_path / "released")
    expected = new_tab(storage_in_format_1(folder)).everything()
    full = new_tab(storage_in_format_1(folder))
    full.storage.room, before = full.storage.size, dict(full.storage.pieces)
    assert full.everything() == expected and full.storage.pieces == before
    other = new_tab()
    other.restore(full.back_up())
    assert other.everything() == expected
    assert "storage is full" in full.post("/tables").text
    with_photo = next(table for table, record in expected[0].items() if '"total": 68' in record.text)
    assert full.post(f"{with_photo}/delete").status == 200
    assert with_photo not in new_tab(full.storage).tables() and not photo_pieces(full.storage)


def test_a_deletion_that_fails_for_another_reason_than_room_keeps_the_pictures(new_tab, monkeypatch):
    tab = new_tab()
    table = with_a_game(tab)
    before, write = dict(tab.storage.pieces), tab.storage.write

    async def write_only_deletions(pieces, gone=()):
        if pieces:
            raise NotSaved("UnknownError")
        await write(pieces, gone)

    monkeypatch.setattr(tab.storage, "write", write_only_deletions)
    assert tab.post(f"{table}/delete").status != 200
    assert tab.storage.pieces == before and any(name.endswith(".jpg") for name in before)


def test_a_game_reads_only_its_own_photos_and_the_home_page_none(new_tab):
    first = new_tab()
    table = with_a_game(first)
    own = photo_pieces(first.storage)
    with_a_game(first, OTHER)
    tab = new_tab(first.storage)
    tab.storage.read_names.clear()
    assert tab.get("/").status == tab.get("/games").status == 200
    assert not photo_pieces(tab.storage) & set(tab.storage.read_names)
    assert tab.totals(table) == [(None, ONE.total)]
    assert photo_pieces(tab.storage) & set(tab.storage.read_names) == own


def test_the_caches_hold_only_the_latest_games(new_tab):
    tab = new_tab()
    tables = [table_of(tab.upload("/sheets", game_of(0, ROLLS))) for _ in range(GAMES_CACHED + 1)]

    def needs_fetching(table):
        tab.storage.read_names.clear()
        assert tab.get(table).status == 200
        return bool(photo_pieces(tab.storage) & set(tab.storage.read_names))

    for table in tables:
        tab.get(table)
    assert [needs_fetching(table) for table in (tables[-1], tables[0], tables[0])] == [False, True, False]


def test_a_change_that_must_wait_for_photos_is_made_once(new_tab):
    first = new_tab()
    table = with_a_game(first)
    assert new_tab(first.storage).post(f"{table}/players", player="Anna").status == 200
    new_tab(first.storage).upload(f"{table}/sheets", OTHER)
    new_tab(first.storage).post(f"{table}/village", **{"A1": "H"})
    totals = [total for _, total in first.totals(table)]
    assert len(totals) == 3 and {ONE.total, OTHER.total} <= set(totals)
    assert len(photo_pieces(first.storage)) == 4
    assert "Anna (2)" not in first.words(f"{table}/players")


def test_stale_games_are_scored_although_their_photos_are_not_in_memory(new_tab, tmp_path):
    tab = new_tab(storage_in_format_1(released_folder(3, tmp_path / "released")))
    stale_counts = [tab.get("/version").text.rpartition(".")[2] for _ in range(4)]
    assert stale_counts[0] != "0" and stale_counts[-1] == "0"


def test_deleting_a_game_deletes_its_pieces_and_a_backup_brings_it_back(new_tab):
    tab = new_tab()
    with_a_game(tab, OTHER)
    others = photo_pieces(tab.storage)
    table = with_a_game(tab)
    expected, backup = tab.everything(), tab.back_up()
    assert new_tab(tab.storage).post(f"{table}/delete").status == 200
    assert photo_pieces(tab.storage) == others
    assert "games=1" in tab.restore(backup).location
    assert tab.everything() == expected


def test_a_game_that_is_kept_twice_has_its_own_photos(new_tab):
    tab = new_tab()
    sheet = tab.upload(f"{table_with(tab)}/sheets", ONE)
    elsewhere = new_tab(Pieces(tab.storage.pieces))
    tab.post(f"{sheet}/name", player="Anna")
    elsewhere.post(f"{sheet}/name", player="Ben")
    assert "doubled=1" in tab.restore(elsewhere.back_up()).location
    tab.post(f"{table_of(sheet)}/delete")
    later = new_tab(tab.storage)
    assert [later.totals(table) for table in later.tables()] == [[("Ben", ONE.total)]]
    assert [picture.status for picture in later.everything()[1]] == [200]


def test_an_unzipped_backup_opens_on_a_computer_and_zips_again_with_a_folder(new_tab, tmp_path):
    tab = new_tab()
    table = with_a_game(tab)
    zipfile.ZipFile(tab.back_up()).extractall(tmp_path / "by hand/games")
    other = new_tab()
    other.restore(shutil.make_archive(tmp_path / "again", "zip", tmp_path / "by hand"))
    assert other.everything() == tab.everything()
    served = Room(tmp_path / "by hand/games")
    assert served.totals(table) == [(None, ONE.total)]
    served.post(f"{table}/delete")
    assert not list(served.store.photos.iterdir())


def large_tab(new_tab, photo_count):
    """One game, whose sheet has this many photos that later ones have replaced."""
    tab = new_tab()
    with_a_game(tab)
    folder = tab.folder.with_name("large")
    zipfile.ZipFile(tab.back_up()).extractall(folder)
    (reading,) = folder.glob("photos/*.json")
    with closing(sqlite3.connect(folder / DATABASE)) as db, db:
        for number in range(photo_count):
            db.execute("INSERT INTO photos SELECT ?, sheet_id, 1, '' FROM photos LIMIT 1", (f"{number:024x}",))
            shutil.copy(reading, folder / f"photos/{number:024x}.json")
            (folder / f"photos/{number:024x}-0.jpg").write_bytes(FLAT + number.to_bytes(2))
    return new_tab(storage_in_format_1(folder))


def peak_bytes(work):
    """The most that Python held during the work, beyond what it still holds afterwards."""
    tracemalloc.start()
    try:
        result = work()
        held, peak = tracemalloc.get_traced_memory()
        return result, peak - held
    finally:
        tracemalloc.stop()


def test_a_backup_of_over_200_mb_is_written_and_restored_in_little_memory(new_tab):
    tab, other = large_tab(new_tab, 670), new_tab()
    expected = tab.everything()
    backup, writing_bytes = peak_bytes(tab.back_up)
    reply, restoring_bytes = peak_bytes(lambda: other.restore(backup))
    assert backup.stat().st_size > 200 * 10**6 and "games=1" in reply.location
    assert max(writing_bytes, restoring_bytes) < 40 * 10**6
    assert all(other.storage.pieces[name] == tab.storage.pieces[name] for name in photo_pieces(tab.storage))
    assert other.everything() == expected
    assert sum(path.stat().st_size for path in other.folder.rglob("*")) < 2 * 10**6
    shutil.rmtree(backup.parent)


@pytest.mark.parametrize("mishap", ["killed", "full", "damaged at its end"])
def test_a_restore_that_stops_halfway_leaves_nothing_behind(new_tab, mishap):
    backup, tab = large_tab(new_tab, 40).back_up(), new_tab()
    with_a_game(tab, OTHER)
    expected, before = tab.everything(), dict(tab.storage.pieces)
    if mishap == "killed":
        tab.storage.writes_until_killed = 2
        with pytest.raises(Killed):
            tab.restore(backup)
        assert len(tab.storage.pieces) > len(before)
        tab = new_tab(tab.storage)
    elif mishap == "full":
        tab.storage.room = tab.storage.size + 6 * 10**6
        assert "storage is full" in tab.restore(backup).text
    else:
        data = bytearray(backup.read_bytes())
        data[data.rfind(FLAT[:2000]) + 1000] ^= 1
        backup.write_bytes(data)
        assert "damaged" in tab.restore(backup).text
    assert tab.everything() == expected and tab.storage.pieces == before


def with_sql(script):
    def change(files):
        with closing(sqlite3.connect(":memory:")) as db:
            db.deserialize(files[DATABASE])
            db.executescript(script)
            return files | {DATABASE: db.serialize()}

    return partial(rezipped, change=change)


def with_listing(change):
    """The zip's list of files says otherwise than its contents."""

    def changed(backup):
        with zipfile.ZipFile(path := rezipped(backup), "a") as archive:
            change(archive)
            archive.comment = b"changed"
        return path

    return changed


def as_file(change):
    def changed(backup):
        backup.write_bytes(change(backup.read_bytes()))
        return backup

    return changed


def claiming(ending, **sizes):
    def change(archive):
        member = next(member for member in archive.filelist if member.filename.endswith(ending))
        for name, size in sizes.items():
            setattr(member, name, size)

    return with_listing(change)


def without(ending):
    return partial(rezipped, change=lambda files: {name: data for name, data in files.items() if ending not in name})


def overlap(archive):
    picture = next(member for member in archive.filelist if member.filename.endswith(".jpg"))
    for number in range(10):
        twin = zipfile.ZipInfo(f"photos/{number}-0.jpg")
        for name in ("compress_type", "compress_size", "file_size", "CRC", "header_offset"):
            setattr(twin, name, getattr(picture, name))
        archive.filelist.append(twin)


NOT_OURS, TOO_LARGE = "not a backup of ours", "unpacks to far more"
FOR_EVER = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n"
WRONG_FILES = {
    "an empty file": (as_file(lambda data: b""), NOT_OURS),
    "a photo": (as_file(lambda data: FLAT), NOT_OURS),
    "cut short": (as_file(lambda data: data[:-100]), NOT_OURS),
    "no database": (without(DATABASE), NOT_OURS),
    "no reading": (without(".json"), NOT_OURS),
    "zeros for a database": (partial(rezipped, change=lambda files: {DATABASE: bytes(10**7)}), NOT_OURS),
    "another program's database": (with_sql("PRAGMA user_version = 0"), NOT_OURS),
    "a newer database": (with_sql("PRAGMA user_version = 999"), "newer version"),
    "an endless view": (with_sql(f"DROP TABLE summaries; CREATE VIEW summaries AS {FOR_EVER}"), NOT_OURS),
    "packed with bzip2": (partial(rezipped, method=zipfile.ZIP_BZIP2), NOT_OURS),
    "a password": (claiming(DATABASE, flag_bits=1), NOT_OURS),
    "a huge database": (claiming(DATABASE, file_size=10**9), TOO_LARGE),
    "a huge picture": (claiming(".jpg", file_size=30 * 10**6), TOO_LARGE),
    "a picture larger than it says": (claiming(".jpg", file_size=1000), NOT_OURS),
    "overlapping files": (with_listing(overlap), NOT_OURS),
    "a huge list of files": (with_listing(lambda archive: archive.filelist.extend(archive.filelist * 9000)), NOT_OURS),
}


def test_a_wrong_or_hostile_zip_is_refused_in_little_memory_with_nothing_changed(new_tab):
    source, tab = new_tab(), new_tab()
    with_a_game(source)
    with_a_game(tab, OTHER)
    expected, before = tab.everything(), dict(tab.storage.pieces)
    for what, (spoil, words) in WRONG_FILES.items():
        reply, used_bytes = peak_bytes(partial(tab.restore, spoil(source.back_up())))
        assert reply.status == 422 and words in reply.text and used_bytes < 5 * 10**6, what
    assert tab.everything() == expected and tab.storage.pieces == before
    assert "games=1" in tab.restore(rezipped(source.back_up())).location


def test_a_zip_with_other_files_and_paths_gives_only_its_games(new_tab):
    source, tab = new_tab(), new_tab()
    with_a_game(source)
    others = {"../../index": b"x", "photos/../stamp": b"x", "photos/abc-0.jpg": FLAT, "film.mp4": os.urandom(10**6)}
    tab.restore(rezipped(source.back_up(), lambda files: files | others))
    assert tab.everything() == source.everything() and photo_pieces(tab.storage) == photo_pieces(source.storage)
