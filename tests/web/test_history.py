"""Taking changes back, repeated requests, and what a table remembers, through the routes."""

import csv
import io
import json
from datetime import date

import pytest
from conftest import SAMPLES, truth
from tables import (
    PHOTO,
    ROLLS,
    camera_for,
    during_play,
    exported,
    last_change,
    log_of,
    rolls_at,
    table_of,
    table_with,
    tapped_in,
)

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
        server.post(f"{sheet}/name", player=typed, typing="one focus")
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


def as_phone(server, name, path, body=b""):
    return server.request("POST", path, body, X_Village="1", Cookie=f"village_phone=phone-of-{name}")


def test_typing_a_longer_name_takes_nobodys_sheet(server):
    table = table_with(server)
    as_phone(server, "paul", f"{table}/name", b"player=Paul")
    as_phone(server, "paul", f"{table}/sheets?mine", PHOTO)
    for typed in ("Pau", "Paul", "Pauli", "Pauline"):
        as_phone(server, "pauline", f"{table}/name", f"player={typed}&typing=one-focus".encode())
    as_phone(server, "pauline", f"{table}/sheets?mine", NO_DICE)
    assert [(sheet["player"], sheet["total"]) for sheet in exported(server, table)] == [("Paul", 68), ("Pauline", 28)]


def test_a_move_shows_at_both_tables_and_the_old_one_no_longer_changes_the_sheet(server):
    old, new = table_with(server), table_with(server)
    sheet = server.post(f"{old}/sheets", PHOTO).location
    server.post(f"{sheet}/answers", set="C2=empty")
    undo_the_answer = last_change(server, old)
    server.post(f"{sheet}/move", to=new.rpartition("/")[2])
    assert "moved to another game" in server.get(old).text and "Moved to this game" in server.get(new).text
    assert (server.post(undo_the_answer).status, exported(server, new)[0]["total"]) == (409, 58)
    server.post(last_change(server, old))
    assert (server.post(undo_the_answer).status, exported(server, old)[0]["total"]) == (200, 68)


def test_a_sheet_that_comes_after_play_again_goes_to_its_own_game(server):
    first = table_with(server)
    server.get(first, Cookie="village_phone=was-there")
    second = server.post(f"{first}/again").location
    for phone, is_told in (("was-there", True), ("newcomer", False)):
        assert (
            "for the last game is not in yet" in server.get(second, Cookie=f"village_phone={phone}").text
        ) is is_told
    assert table_of(as_phone(server, "late-one", f"{second}/sheets?mine", NO_DICE).location) == first


def test_a_finished_sheets_dice_do_not_replace_those_of_a_game_just_begun(server):
    table = table_with(server, [(2, 1)])
    sheet = server.post(f"{table}/sheets", NO_DICE).location
    server.post(f"{sheet}/dice", log=log_of(ROLLS))
    assert (rolls_at(server, table), exported(server, table)[0]["total"]) == (["21"], 28)


def test_the_same_real_dice_from_two_phones_are_one_throw_unless_confirmed(server):
    table = server.post("/tables").location
    as_phone(server, "anna", f"{table}/roll", b"turn=0&first=5&second=1")
    asked = as_phone(server, "ben", f"{table}/roll", b"turn=1&first=1&second=5").location
    assert "the same dice" in server.get(asked).text and rolls_at(server, table) == ["51"]
    as_phone(server, "ben", f"{table}/roll?sure", b"turn=1&first=1&second=5")
    assert rolls_at(server, table) == ["51", "15"]


def test_a_roll_is_not_undone_from_under_its_correction(server):
    table = table_with(server, ROLLS[:4])
    rolled = last_change(server, table)
    server.post(f"{table}/rolls/3", first=6, second=6)
    assert server.post(rolled).status == server.post(f"{table}/changes/{10**30}/undo").status == 409


@pytest.mark.parametrize("turn", [2, 9])
def test_another_players_early_photo_does_not_lock_the_owner_out(server, turn):
    (game, own), (_, theirs) = during_play(1), during_play(3)
    table = table_with(server)
    as_phone(server, "owner", f"{table}/sheets?mine&in_play", own[1])
    as_phone(server, "owner", f"{table}/sheets?mine&in_play", theirs[turn])
    assert [as_phone(server, "owner", f"{table}/sheets?mine&in_play", photo).status for photo in own[2:]] == [200] * 8
    assert [sheet["village"] for sheet in exported(server, table)] == [str(game.village).split()]


def test_a_players_second_sheet_at_a_table_is_offered_as_a_later_photo(server):
    table, photos = table_with(server), during_play(1)[1]
    server.post(camera_for(server, table, "Anna") + "&in_play", photos[4])
    elsewhere = server.post("/sheets", photos[9]).location
    server.post(f"{elsewhere}/name", player="anna")
    moved = server.post(f"{elsewhere}/move", to=table.rpartition("/")[2])
    assert "looks like another photo of “Anna (Sheet 1)”" in server.get(moved.location).text


def test_a_sheets_dice_page_changes_only_what_differs(server):
    sheet = server.post(f"{table_with(server)}/sheets", NO_DICE).location
    before = last_change(server, table_of(sheet))
    server.post(f"{sheet}/dice", log=log_of(ROLLS))
    assert last_change(server, table_of(sheet)) == before
    server.post(f"{sheet}/dice", roll4="", was4="31")
    assert (exported(server, sheet)[0]["rolls"][4], len(rolls_at(server, table_of(sheet)))) == (None, 10)
