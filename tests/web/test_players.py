"""Whose a sheet is, and whose a phone."""

import pytest
from rooms import id_of
from tables import ROLLS, camera_for, game_of, last_change, rolls_at, table_of, table_with, tapped_in, type_dice

from village.web.results.standings import records

ONE, OTHER, THIRD = (game_of(seed, ROLLS) for seed in range(3))


def standings(room):
    return {record.player.label: record.games for record in records(room.site.scorer.past_games())}


def page_of(room, label):
    return next(f"/players/{player.id}" for player in room.store.players().values() if player.label == label)


@pytest.mark.parametrize("typings", [({}, {}), ({"typing": "first"}, {"typing": "second"})])
def test_undo_takes_back_only_the_second_of_two_names(room, typings):
    sheet = room.upload("/sheets?mine", ONE)
    for name, typing in zip(("Marie", "Paul"), typings, strict=True):
        room.post(f"{sheet}/name?mine", player=name, **typing)
    room.post(last_change(room, table_of(sheet)))
    assert (room.totals(table_of(sheet)), room.player_of("host")) == ([("Marie", ONE.total)], "Marie")


def test_a_name_corrected_as_it_is_typed_is_one_change_and_one_player(room):
    sheet = room.upload("/sheets?mine", ONE)
    for typed in ("Mr", "", "Maroe", "Marie"):
        room.post(f"{sheet}/name?mine", player=typed, typing="one focus")
    assert [player.name for player in room.store.players().values()] == [room.player_of("host")] == ["Marie"]
    room.post(last_change(room, table_of(sheet)))
    assert (room.totals(table_of(sheet)), room.player_of("host")) == ([(None, ONE.total)], None)


def test_a_name_given_before_the_photo_is_what_undo_takes_back(room):
    table = table_with(room, ROLLS[:3])
    room.post(f"{table}/name", player="Marie")
    assert "now plays as “Marie”" in room.words(table)
    room.post(last_change(room, table))
    assert (room.player_of("host"), len(rolls_at(room, table))) == (None, 3)


def test_two_phones_called_anna_are_two_players_all_evening(room):
    table = table_with(room)
    for phone in "ab":
        room.post(f"{table}/name", phone, player="Anna")
    for _ in range(2):
        for phone, game in zip("ab", (ONE, OTHER), strict=True):
            room.upload(f"{table}/sheets?mine", game, phone=phone)
        table = type_dice(room, room.post(f"{table}/again").location, ROLLS)
    assert standings(room) == {"Anna": 2, "Anna (2)": 2}
    assert "Another player is called Anna" in room.words("/name", "b")


def test_one_name_on_two_villages_of_a_game_is_two_players(room):
    table = table_with(room)
    for game in (ONE, OTHER):
        room.post(room.upload(f"{table}/sheets", game) + "/name", player="Anna")
    later = room.upload("/sheets", THIRD)
    room.post(f"{later}/name", player="anna (2)")
    assert standings(room) == {"Anna": 1, "Anna (2)": 2}


@pytest.mark.parametrize("query", ["", "?mine"])
def test_a_friends_name_on_their_sheet_leaves_the_phone_its_own(room, query):
    room.post("/name", player="Marie")
    sheet = room.upload("/sheets?mine", ONE)
    room.post(f"{sheet}/name{query}", player="Paul")
    assert (room.player_of("host"), standings(room)) == ("Marie", {"Paul": 1})


def test_a_village_that_is_tapped_in_is_the_phones_only_if_it_says_so(room):
    room.post("/name", player="Teacher")
    table = table_with(room)
    tapped_in(room, table, ONE.village)
    tapped_in(room, table, OTHER.village, mine="on")
    assert [player for player, _ in room.totals(table)] == [None, "Teacher"]


def test_another_name_for_the_phone_rewrites_no_finished_game(room):
    room.post("/name", player="Marie")
    table = table_with(room)
    room.upload(f"{table}/sheets?mine", ONE)
    room.post(f"{table}/name", player="Paul")
    assert (room.player_of("host"), standings(room)) == ("Paul", {"Marie": 1})


def test_a_player_is_renamed_in_every_game_and_that_is_undone(room):
    room.post("/name", player="Mari")
    tables = [table_of(room.upload("/sheets?mine", game)) for game in (ONE, OTHER)]
    page = page_of(room, "Mari")
    room.post(f"{page}/name", player="<b>Marie</b>")
    assert (
        {player for table in tables for player, _ in room.totals(table)} == {room.player_of("host")} == {"<b>Marie</b>"}
    )
    assert "<b>" not in room.get(page).text + room.get("/games").text
    assert room.post(f"{page}/name", player=" ").status == 422
    room.post(last_change(room, page))
    assert standings(room) == {"Mari": 2}


def test_two_players_are_merged_and_parted_again(room):
    for phone, game in zip("ab", (ONE, OTHER), strict=True):
        room.post("/name", phone, player="Anna")
        room.upload("/sheets?mine", game, phone=phone)
    first, second = page_of(room, "Anna"), page_of(room, "Anna (2)")
    assert room.post(f"{second}/merge", into=id_of(first)).location == first
    assert (standings(room), room.player_of("b")) == ({"Anna": 2}, "Anna")
    room.post(last_change(room, first))
    assert (standings(room), room.player_of("b")) == ({"Anna": 1, "Anna (2)": 1}, "Anna (2)")
    assert [room.post(f"{first}/merge", into=other).status for other in (id_of(first), "nobody")] == [400, 404]


def test_a_sheet_that_is_set_aside_counts_for_nobody(room):
    table = table_with(room)
    room.upload(camera_for(room, table, "Ben"), ONE)
    stray = room.upload(camera_for(room, table, "Anna"), game_of(7))
    assert standings(room) == {"Ben": 1}
    room.post(f"{stray}/move", to="new")
    assert standings(room) == {"Anna": 1, "Ben": 1}
