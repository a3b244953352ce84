"""Taking changes back, repeated requests, and what a table remembers, through the routes."""

import csv
import io
import json
from datetime import date

import pytest
from conftest import SAMPLES, truth
from tables import PHOTO, ROLLS, during_play, exported, last_change, log_of, rolls_at, table_of, table_with, tapped_in

NO_DICE = (SAMPLES / "miscount-no-dice.jpg").read_bytes()


def state(server, table):
    reply = server.get(f"{table}/export.json")
    return rolls_at(server, table), json.loads(reply.body) if reply.status == 200 else None


def test_every_kind_of_change_is_undone_and_redone(server):
    table = table_with(server, ROLLS[:9])
    sheet = server.post(f"{table}/sheets?in_play", during_play(1)[1][2]).location
    steps = [
        lambda: server.post(f"{table}/roll", turn=9, first=6, second=4),
        lambda: server.post(f"{sheet}/answers", set="total=12"),
        lambda: server.post(f"{sheet}/answers", forget="total-0"),
        lambda: server.post(f"{sheet}/photo", during_play(1)[1][9]),
        lambda: server.post(f"{sheet}/answers", forgotten=exported(server, sheet)[0]["recall"]["turn"]),
        lambda: server.post(f"{sheet}/scores", score1=1, score2=1),
        lambda: server.post(f"{sheet}/name", player="Zoé"),
        lambda: server.post(f"{table}/sheets", NO_DICE),
        lambda: server.post(f"{table}/rolls/0", first=2, second=1),
        lambda: server.post(f"{table}/dice", roll0="", was0="21", roll1="35", was1="53"),
        lambda: server.post(f"{table}/undo", turn=9),
    ]
    for number, step in enumerate(steps):
        before = state(server, table)
        assert step().status == 200
        after, undo = state(server, table), last_change(server, table)
        assert after != before
        for path, expected in ((undo, before), (undo, before), (undo.replace("undo", "redo"), after)):
            assert (server.post(path).status, state(server, table)) == (200, expected), (number, path)


def test_a_change_that_a_later_one_rests_on_is_not_undone(server):
    table = table_with(server, ROLLS[:3])
    turn_2 = last_change(server, table)
    server.post(f"{table}/roll", turn=3)
    sheet = server.post(f"{table}/sheets", PHOTO).location
    server.post(f"{sheet}/answers", set="total=1")
    first_answer = last_change(server, table)
    server.post(f"{sheet}/answers", set="total=2")
    before = state(server, table)
    assert [server.post(path).status for path in (turn_2, first_answer, f"{table}/changes/0/undo")] == [409] * 3
    assert state(server, table) == before


def test_a_merged_photo_is_parted_again(server):
    older = server.post("/sheets", PHOTO).location
    newer = server.post(f"{table_of(older)}/sheets", PHOTO).location
    server.post(f"{newer}/replace", sheet=older.rpartition("/")[2])
    assert (server.get(newer).status, len(exported(server, older))) == (303, 1)
    server.post(last_change(server, table_of(older)))
    assert [sheet["total"] for sheet in exported(server, older)] == [68, 68]


def test_a_name_saved_as_it_is_typed_is_one_change(server):
    sheet = server.post("/sheets", PHOTO).location
    for typed in ("A", "An", "Anna"):
        server.post(f"{sheet}/name", player=typed)
    server.post(last_change(server, table_of(sheet)))
    assert exported(server, sheet)[0]["player"] is None


def test_a_deleted_sheet_leaves_no_photo_and_no_name(server):
    photos = set(server.data.rglob("*.jpg"))
    sheet = server.post("/sheets", PHOTO).location
    server.post(f"{sheet}/photo", PHOTO)
    server.post(f"{sheet}/name", player="Unrepeatable")
    exported(server, sheet)
    server.post(f"{sheet}/delete")
    assert set(server.data.rglob("*.jpg")) == photos
    assert b"Unrepeatable" not in (server.data / "village.sqlite3").read_bytes()


@pytest.mark.parametrize(("path", "body"), [("/tables", b""), ("/sheets", PHOTO), ("/village", b"A1=H")], ids=range(3))
def test_a_request_that_is_repeated_acts_once(server, path, body):
    key = f"the-key-for-{path[1:]}"
    first = server.request("POST", path, body, X_Village="1", Idempotency_Key=key).location
    games, photos = server.get("/games").text, set(server.data.rglob("*.jpg"))
    assert server.request("POST", path, body, X_Village="1", Idempotency_Key=key).location == first
    assert (server.get("/games").text, set(server.data.rglob("*.jpg"))) == (games, photos)


def test_two_phones_that_play_again_get_one_game(server):
    table = table_with(server)
    assert server.post(f"{table}/again").location == server.post(f"{table}/again").location != table


@pytest.mark.parametrize("typed", ["53", " 5 3 ", "5+3", "5/3", "5,3", "5-3", "⚄⚂", "５３", "5 et 3", "(5, 3)"])
def test_a_roll_may_be_typed_in_any_usual_way(server, typed):
    table = server.post("/tables").location
    server.post(f"{table}/dice", roll1=typed)
    assert rolls_at(server, table) == ["53"]


@pytest.mark.parametrize(
    ("form", "words"),
    [({"roll1": "5"}, "Turn 1: “5”"), ({"roll1": "57"}, "not two dice"), ({"roll2": "53"}, "Turn 1 has no dice")],
)
def test_rolls_that_cannot_be_right_are_refused_whole(server, form, words):
    table = server.post("/tables").location
    reply = server.post(f"{table}/dice", roll0="11", **form)
    assert (reply.status, words in reply.text, rolls_at(server, table)) == (422, True, [])


def test_the_ten_boxes_leave_what_another_phone_changed_meanwhile(server):
    table = table_with(server, ROLLS[:3])
    server.post(f"{table}/rolls/1", first=6, second=6)
    server.post(f"{table}/dice", roll1="53", was1="53", roll2="12", was2="44")
    assert rolls_at(server, table) == ["11", "66", "12"]


def test_dice_given_for_one_sheet_serve_the_next(server):
    sheet = server.post("/sheets", NO_DICE).location
    server.post(f"{sheet}/dice", log=log_of(ROLLS))
    tapped_in(server, table_of(sheet), truth("other-board")["village"])
    assert [found["status"] for found in exported(server, sheet)] == ["range", "scored"]


def test_exports_carry_the_date_and_are_in_rank_order(server):
    table, today = table_with(server), date.today().isoformat()
    for photo in (NO_DICE, PHOTO):
        server.post(f"{table}/sheets", photo)
    rows = list(csv.DictReader(io.StringIO(server.get(f"{table}/export.csv").body.decode("utf-8-sig"))))
    assert [(row["Rank"], row["Total"], row["Date"]) for row in rows] == [("1", "68", today), ("2", "28", today)]
    assert [sheet["rank"] for sheet in exported(server, table)] == [1, 2]
    for kind in ("json", "html"):
        reply = server.get(f"{table}/export.{kind}")
        assert today in reply.text and today in reply.headers["Content-Disposition"]
