"""A real server process on loopback."""

import http.client
import io
import random
import re
import shutil
import signal
import socket
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import cv2
import numpy as np
import pytest
from conftest import SAMPLES, SAVED, truth
from PIL import Image
from tables import PHOTO, ROLLS, during_play, exported, log_of, rolls_at, table_of, table_with, tapped_in, with_lists

from training.benchmarks.serving import Server
from training.simulator import games
from training.simulator.camera import photograph
from training.simulator.library import Split
from training.simulator.player import Player
from training.simulator.printed_boards import printed_board
from training.simulator.sheets import played_on, played_sheet
from village.game.board import CELL_NAMES
from village.game.marks import Field, Game, Mark
from village.limits import MAX_UPLOAD_BYTES
from village.web.uploads import MAX_QUEUED_UPLOADS


def at_once(server, path, *forms):
    ready = threading.Barrier(len(forms))

    def tap(form):
        ready.wait()
        return server.post(path, **form).status

    with ThreadPoolExecutor(len(forms)) as pool:
        assert list(pool.map(tap, forms)) == [200] * len(forms)


def rolled(server, table):
    with closing(sqlite3.connect(server.data / "village.sqlite3")) as db:
        query = "SELECT turn, played / 10, played % 10 FROM rolls WHERE played AND table_id = ? ORDER BY turn"
        return db.execute(query, (table.rpartition("/")[2],)).fetchall()


def test_two_phones_that_tap_at_once_roll_once_and_undo_once(server):
    table = server.post("/tables").location
    for turn in range(10):
        at_once(server, f"{table}/roll", *({"turn": turn, "first": die, "second": die} for die in (1, 2)))
        assert rolled(server, table)[turn:] in ([(turn, 1, 1)], [(turn, 2, 2)])
    for turn in reversed(range(10)):
        at_once(server, f"{table}/undo", {"turn": turn}, {"turn": turn})
        assert len(rolled(server, table)) == turn


def test_a_late_tap_for_the_same_turn_changes_nothing(server):
    table = server.post("/tables").location
    for turn, dice in ((0, (3, 5)), (0, (1, 1)), (1, (2, 2))):
        server.post(f"{table}/roll", turn=turn, first=dice[0], second=dice[1])
    for _ in range(2):
        server.post(f"{table}/undo", turn=1)
    assert rolls_at(server, table) == ["35"]
    assert server.post(f"{table}/roll", turn=1, first=7, second=1).status == 400


def test_answers_and_the_name_survive_a_new_photo_of_the_same_sheet_only(server):
    sheet = server.post("/sheets", PHOTO).location
    server.post(f"{sheet}/answers", set="A1=lake")
    server.post(f"{sheet}/name", player="Zoé")
    again = io.BytesIO()
    Image.open(io.BytesIO(PHOTO)).rotate(90, expand=True).save(again, "JPEG")
    assert server.post(f"{sheet}/photo", again.getvalue()).location == sheet
    assert server.post(f"{sheet}/photo", (SAMPLES / "written-scores.jpg").read_bytes()).status == 422
    second = server.post(table_of(sheet) + "/sheets", PHOTO).location
    assert "looks like another photo of “Zoé”" in server.get(second).text
    server.post(f"{second}/replace", sheet=sheet.rpartition("/")[2])
    assert [(saved["player"], saved["village"][0][0]) for saved in exported(server, sheet)] == [("Zoé", "L")]
    server.post(f"{sheet}/answers", forget="drawing-0")
    assert exported(server, sheet)[0]["village"] == truth("turn-numbers")["village"]


def test_a_grid_that_looks_like_no_village_is_refused_unless_the_tables_dice_explain_it(server):
    rng = np.random.default_rng(0)
    game, player = games.play(rng, ROLLS), Player({}, rng, messy=False, kind="ballpoint")
    board = printed_board(rng, Split.TUNE, 110, shape=(6, 6))
    board.nodes_mm = board.nodes_mm[:6]
    photo = cv2.imencode(".jpg", played_on(board, Game(game.village), player, rng))[1].tobytes()
    refused = server.post("/sheets", photo)
    assert refused.status == 422 and "more than 6 × 5 cells" in refused.text
    sheet = server.post(f"{table_with(server)}/sheets", photo).location
    assert " ".join(exported(server, sheet)[0]["village"]) == str(game.village)


def test_taking_back_a_corrected_die_restores_the_roll_as_played(server):
    table = server.post("/tables").location
    server.post(f"{table}/roll", turn=0, first=1, second=1)
    sheet = server.post(f"{table}/sheets", (SAMPLES / "miscount-no-dice.jpg").read_bytes()).location
    server.post(f"{sheet}/answers", mark="roll-0", first=2, second=3)
    assert exported(server, sheet)[0]["rolls"][0] == [2, 3]
    server.post(f"{sheet}/answers", forget="roll-0")
    assert exported(server, sheet)[0]["rolls"][0] == [1, 1]


def test_photos_are_kept_without_their_location_and_deleted_with_their_table(server):
    exif, out = Image.Exif(), io.BytesIO()
    exif.get_ifd(0x8825)[27] = "SECRET-PLACE"
    Image.open(io.BytesIO(PHOTO)).save(out, "JPEG", exif=exif, xmp=b"SECRET-PLACE", comment="SECRET-PLACE")
    before = set(server.data.rglob("*.jpg"))
    sheet = server.post("/sheets", out.getvalue() + b"SECRET-PLACE").location
    kept = set(server.data.rglob("*.jpg")) - before
    assert len(kept) == 2 and not any(
        b"SECRET-PLACE" in path.read_bytes() or Image.open(path).getexif() for path in kept
    )
    server.post(table_of(sheet) + "/delete")
    assert set(server.data.rglob("*.jpg")) == before
    assert server.get(sheet).status == 404


def test_every_page_and_export_in_both_languages(server):
    sheet = server.post("/sheets", PHOTO).location
    marks = [
        f"{sheet}/{kind}/{mark}"
        for kind in ("marks", "crops")
        for mark in ("drawing-0", "turn-1", "roll-0", "score-9", "squares-0", "total-0")
    ]
    exports = [f"{table_of(sheet)}/export.{kind}" for kind in ("png", "html", "csv", "json")]
    for path in (
        "/",
        "/sheet.pdf?paper=letter&per_page=2",
        table_of(sheet),
        sheet,
        f"{sheet}/crops/name",
        *marks,
        *exports,
    ):
        assert [server.get(path, Accept_Language=lang).status for lang in ("en", "fr")] == [200, 200], path
    assert "Tour par tour" in server.get(sheet, Accept_Language="de,fr-CH;q=0.8,en;q=0.5").text
    assert [server.get(f"{sheet}/marks/{mark}").status for mark in ("score-0", "drawing-30")] == [404, 404]


def test_a_bad_upload_says_why_and_makes_no_table(server):
    before = server.get("/").text
    reply = server.post("/sheets", b"not a photo")
    assert (reply.status, "not a photo" in reply.text, server.get("/").text) == (422, True, before)


def test_a_pdf_and_a_page_are_shown_because_chrome_blocks_their_download_over_http(server):
    table = table_of(server.post("/sheets", PHOTO).location)
    for path in ("/sheet.pdf", f"{table}/export.html"):
        assert server.get(path).headers["Content-Disposition"].startswith("inline")
    assert not re.search(r'download href="[^"]*(pdf|html)', server.get("/").text + server.get(table).text)


@pytest.mark.parametrize("spoil", [lambda data: data[:3000], lambda data: b"", lambda data: b"no picture"])
def test_a_damaged_photo_costs_no_page_and_no_export(tmp_path, spoil):
    with Server(tmp_path) as server:
        sheet = server.post("/sheets", PHOTO).location
    for path in tmp_path.rglob("*.jpg"):
        path.write_bytes(spoil(path.read_bytes()))
    paths = [sheet, *(f"{table_of(sheet)}/export.{kind}" for kind in ("png", "html", "csv", "json"))]
    with Server(tmp_path) as server:
        assert [server.get(path).status for path in paths] == [200] * 5
        assert server.get(f"{sheet}/crops/whole").status == 404


def test_a_failed_save_shows_the_phone_no_path_and_makes_no_table(server):
    before, photos = server.get("/").text, server.data / "photos"
    photos.rename(server.data / "away")
    try:
        reply = server.post("/sheets", PHOTO)
    finally:
        (server.data / "away").rename(photos)
    assert (reply.status, "/" in reply.text, server.get("/").text) == (500, False, before)


def test_a_retake_drops_an_answer_about_a_cell_that_was_built_since(server):
    game = games.without_scores(games.play(np.random.default_rng(1)))
    late = [cell for cell in game.village.drawn() if game.turns[cell] > 6]
    early = game
    for cell in late:
        early = early.with_mark(Mark(Field.DRAWING, cell), None)
    photos = []
    for shown in (early, game):
        rng = np.random.default_rng(2)
        photos.append(photograph(played_sheet(shown, Player({}, rng, False, kind="ballpoint"), rng), rng).jpeg)
    sheet = server.post("/sheets", photos[0]).location
    server.post(f"{sheet}/answers", set=f"{CELL_NAMES[late[0]]}=empty")
    assert server.post(f"{sheet}/photo", PHOTO).status == 422
    server.post(f"{sheet}/photo", photos[1])
    assert [(found["status"], found["total"]) for found in exported(server, sheet)] == [
        ("scored", games.counted(game).total)
    ]


def test_host_and_origin_are_checked(server):
    assert server.get("/", Host="evil.example").status == 403
    assert server.get("/", Host=f"localhost:{server.port}").status == 200
    for origin, status in (("http://evil.example", 403), ("null", 403), ("http://127.0.0.1:1", 403), (server.url, 303)):
        assert server.request("POST", "/tables", Origin=origin).status == status
    assert server.request("POST", "/tables", Sec_Fetch_Site="cross-site").status == 403


def test_on_a_network_nothing_is_served_without_the_token(tmp_path):
    server = Server(tmp_path, "--lan")
    try:
        assert len(server.token) >= 22
        for path in ("/", "/static/page.js", "/sheet.pdf", "/nowhere", "/?token=wrong", "/?token=%C3%A9"):
            assert server.get(path).status == 403
        assert server.post("/tables").status == 403
        cookie = server.get(f"/?token={server.token}").headers["Set-Cookie"]
        assert "HttpOnly" in cookie
        table = server.request("POST", "/tables", Cookie=cookie.partition(";")[0]).headers["Location"]
        assert "<svg" in server.get(f"{table}/invitation.svg", Cookie=cookie.partition(";")[0]).text
    finally:
        server.kill()


def start_upload(server, header):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    connection.sendall(f"POST /sheets HTTP/1.1\r\nHost: 127.0.0.1\r\n{header}\r\n\r\n".encode())
    return connection


def test_an_oversized_upload_is_refused_before_it_ends(server):
    with start_upload(server, f"Content-Length: {MAX_UPLOAD_BYTES + 1}") as connection:
        assert b" 413 " in connection.recv(100)
    with start_upload(server, "Transfer-Encoding: chunked") as connection:
        for _ in range(MAX_UPLOAD_BYTES // 2**20 + 1):
            connection.sendall(b"100000\r\n" + bytes(2**20) + b"\r\n")
        assert b" 413 " in connection.recv(100)


def eventually(check):
    return any(check() or time.sleep(0.1) for _ in range(200))


def test_the_queue_is_bounded_and_blocks_nothing_else(server):
    stalled = [start_upload(server, "Content-Length: 10") for _ in range(MAX_QUEUED_UPLOADS)]
    assert server.get("/").status == 200
    assert eventually(lambda: server.post("/sheets", b"x").status == 503)
    assert server.post("/tables").status == 200
    for connection in stalled:
        connection.close()
    assert eventually(lambda: server.post("/sheets", b"x").status == 422)


def test_20_phones_upload_at_once_while_others_roll(server):
    rng = np.random.default_rng(0)
    rolls = games.random_rolls(rng)
    played = [games.play(rng, rolls) for _ in range(20)]
    photos = [
        photograph(played_sheet(game, Player({}, rng, False, kind="ballpoint"), rng, 6), rng).jpeg for game in played
    ]
    table, other = (server.post("/tables").location for _ in range(2))
    with ThreadPoolExecutor(20) as pool:
        uploads = [pool.submit(server.post, f"{table}/sheets", photo) for photo in photos]
        for turn in range(10):
            server.post(f"{other}/roll", turn=turn)
        assert not all(upload.done() for upload in uploads), "the rolls waited for the scans"
        for number, upload in enumerate(uploads):
            server.post(f"{upload.result().location}/name", player=number)
    assert "Turn 9" in server.get(other).text
    found = {int(sheet["player"]): (sheet["status"], sheet["total"]) for sheet in exported(server, table)}
    assert found == {number: ("scored", game.total) for number, game in enumerate(played)}


@pytest.mark.slow
def test_20_kills_lose_no_confirmed_change(tmp_path):
    server, chance = Server(tmp_path), random.Random(0)
    sheet = server.post("/sheets", PHOTO).location
    uploads, totals = [], [0]

    def keep_doing(work):
        with suppress(OSError, http.client.HTTPException):
            while True:
                work()

    def upload_one():
        uploads.append(server.post("/sheets", PHOTO).location)

    def correct():
        total = (totals[-1] + 1) % 1000
        assert server.post(f"{sheet}/answers", set=f"total={total}").location
        totals.append(total)

    try:
        for _ in range(20):
            threads = [threading.Thread(target=keep_doing, args=(work,)) for work in (correct, upload_one)]
            for thread in threads:
                thread.start()
            confirmed = len(uploads)
            assert eventually(lambda confirmed=confirmed: len(uploads) > confirmed)
            time.sleep(chance.uniform(0, 0.3))
            server.kill()
            for thread in threads:
                thread.join()
            server = Server(tmp_path)
            # The one change that was under way may have been saved without being confirmed.
            assert exported(server, sheet)[0]["written_total"] in (totals[-1], (totals[-1] + 1) % 1000)
        for upload in uploads:
            assert exported(server, upload)[0]["total"] == 68 and server.get(f"{upload}/crops/whole").status == 200
        assert len(totals) > 20
    finally:
        server.kill()


@pytest.mark.parametrize("schema", [1, 2, 3, 4, 5, 6, 7, 8, 9])
def test_saved_tables_open_whole(tmp_path, schema):
    saved = SAVED / f"tables-{schema}"
    shutil.copytree(saved / "photos", tmp_path / "photos")
    with closing(sqlite3.connect(tmp_path / "village.sqlite3")) as db:
        db.executescript((saved / "dump.sql").read_text(encoding="utf-8"))
        table, sheet = db.execute("SELECT table_id, id FROM sheets").fetchone()
    server = Server(tmp_path)
    try:
        (found,) = exported(server, f"/tables/{table}")
        assert (found["player"], found["total"], found["written_total"]) == ("Zoé", 68, 70)
        assert server.get(f"/tables/{table}/sheets/{sheet}/crops/name").status == 200
    finally:
        server.kill()


@pytest.mark.parametrize(("make", "words"), [("PRAGMA user_version = 99", "format 99"), (None, "cannot be opened")])
def test_a_newer_or_broken_database_is_refused_untouched(cli, tmp_path, make, words):
    path = tmp_path / "village.sqlite3"
    if make:
        with closing(sqlite3.connect(path)) as db:
            db.execute(make)
    else:
        path.write_bytes(b"not a database" * 100)
    before, result = path.read_bytes(), cli("serve", "--data", tmp_path)
    assert (result.exit_code, words in result.stderr, path.read_bytes()) == (2, True, before)


NEVER_DONE = """import signal, village.cli, village.web.results.saved_scoring
# As in a terminal. A test run that was started in the background hands down an ignored Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)
def score_table(*_, **__):
    print("scoring", flush=True)
    while True: pass
village.web.results.saved_scoring.score_table = score_table
village.cli.main()"""


@pytest.mark.skipif(sys.platform == "win32", reason="one process cannot send another a Ctrl-C there")
def test_ctrl_c_stops_a_server_that_is_scoring(tmp_path):
    with ThreadPoolExecutor() as pool, Server(tmp_path, program=("-c", NEVER_DONE)) as server:
        pool.submit(server.post, "/village", A1="H")
        assert "scoring\n" in server.process.stdout
        assert server.get("/games").status == 200
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(timeout=60) == 130


def test_a_port_in_use_is_explained(cli, server, tmp_path):
    result = cli("serve", "--port", server.port, "--data", tmp_path)
    assert result.exit_code == 2 and "--port" in result.stderr


def test_a_photo_of_a_list_gives_a_table_or_a_sheet_its_dice(server):
    game, _, dice = with_lists()
    table = server.post("/tables").location
    assert server.post(f"{table}/dice/photo", dice).location == f"{table}/dice?read"
    assert rolls_at(server, table) == log_of(game.rolls).split()
    sheet = tapped_in(server, "", str(game.village).split())
    server.post(f"{sheet}/dice/photo", dice)
    assert exported(server, sheet)[0]["rolls"] == list(map(list, game.rolls))
    refused = server.post(f"{table}/dice/photo", b"no photo")
    assert refused.status == 422 and rolls_at(server, table) == log_of(game.rolls).split()


def test_clear_photos_raise_no_question_about_the_turn_that_is_not_yet_rolled(server):
    photos, table = during_play(1)[1], table_with(server, ROLLS[:4])
    sheet = server.post(f"{table}/sheets?in_play", photos[2]).location
    server.post(f"{sheet}/photo?in_play", photos[3])
    assert exported(server, table)[0]["unsure"] == []
