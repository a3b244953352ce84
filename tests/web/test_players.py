"""Whose a sheet is, and whose a phone."""

import pytest
from rooms import id_of
from tables import ROLLS, camera_for, game_of, last_change, rolls_at, table_of, table_with, tapped_in, type_dice

from village.web.results.saved_standings import saved_standings
from village.web.store.slots import Place, Slot

ONE, OTHER, THIRD = (game_of(seed, ROLLS) for seed in range(3))


def standings(room):
    lines = saved_standings(room.site.scorer, room.site.scorer.past_games()).lines
    return {line.player.label: line.games for line in lines}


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


def test_a_name_that_has_a_sheet_is_not_guessed_at_on_an_unnamed_sheet(room):
    table = table_with(room)
    room.post(room.upload(f"{table}/sheets", ONE) + "/name", player="Anna")
    second = room.upload(f"{table}/sheets", OTHER)
    replies = [room.post(f"{second}/name", player=typed, typing="one focus") for typed in ("Ann", "Anna")]
    assert [reply.status for reply in replies] == [200, 409] and "add an initial" in replies[1].text
    assert (room.names(table), list(room.players())) == (["Anna", None], ["Anna"])
    room.post(f"{second}/name", player="Anna B", typing="one focus")
    assert standings(room) == {"Anna": 1, "Anna B": 1}


def two_annas(room):
    table = table_with(room)
    for _ in range(2):
        room.post(f"{table}/players", player="Anna")
    ids = room.players()
    return table, [
        room.upload(f"{table}/sheets?player_id={ids[label]}", game)
        for label, game in zip(ids, (ONE, OTHER), strict=True)
    ]


def test_a_numbered_label_means_that_very_player(room):
    two_annas(room)
    room.post(room.upload("/sheets", THIRD) + "/name", player="anna (2)")
    assert standings(room) == {"Anna": 1, "Anna (2)": 2}


def test_adding_a_numbered_label_again_gives_no_two_players_one_label(room):
    table = table_with(room)
    for typed in ("Anna", "Anna", "Anna (2)"):
        room.post(f"{table}/players", player=typed)
    assert [player.label for player in room.store.players().values()] == ["Anna", "Anna (2)", "Anna (3)"]


def test_the_second_annas_name_is_retyped_and_she_stays_herself(room):
    two_annas(room)
    later = room.upload("/sheets", THIRD)
    for typed in ("Anna (2)", "Anna"):
        room.post(f"{later}/name", player=typed)
    assert standings(room) == {"Anna": 1, "Anna (2)": 2}
    room.post("/name", "hers", player="Anna (2)")
    for typed in ("Anna", "anna (2)"):
        room.post("/name", "hers", player=typed)
        assert room.player_of("hers") == "Anna (2)"


@pytest.mark.parametrize("is_picked", [True, False])
def test_two_mixed_up_sheets_are_swapped_in_one_change(room, is_picked):
    table = table_with(room)
    first = room.upload(camera_for(room, table, "Ben"), ONE)
    room.upload(camera_for(room, table, "Cleo"), OTHER)
    assert "Swap with Cleo" in room.words(f"{first}/whose")
    if is_picked:
        room.post(f"{first}/name", player_id=room.players()["Cleo"])
    else:
        for typed in ("", "Cl", "Cleo"):
            room.post(f"{first}/name", player=typed, typing="one focus")
    assert (room.names(table), sorted(room.players())) == (["Cleo", "Ben"], ["Ben", "Cleo"])
    assert "Ben and Cleo swapped sheets" in room.words(table)
    room.post(last_change(room, table))
    assert room.names(table) == ["Ben", "Cleo"]


def test_picking_a_player_for_an_unnamed_sheet_takes_the_name_off_the_other(room):
    table = table_with(room)
    room.upload(camera_for(room, table, "Ben"), ONE)
    room.post(room.upload(f"{table}/sheets", OTHER) + "/name", player_id=room.players()["Ben"])
    assert room.names(table) == [None, "Ben"]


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


def test_a_phone_that_is_handed_on_rewrites_no_finished_game(room):
    room.post("/name", player="Marie")
    table = table_with(room)
    room.upload(f"{table}/sheets?mine", ONE)
    assert "I’m not Marie" in room.words(f"{table}/players")
    room.post(f"{table}/name?not_me")
    room.post(f"{table}/name", player="Paul")
    assert (room.player_of("host"), standings(room)) == ("Paul", {"Marie": 1})


def test_editing_your_own_name_keeps_your_record_and_your_place_in_the_game(room):
    room.post("/name", player="Mari")
    first = table_with(room)
    room.upload(f"{first}/sheets?mine", ONE)
    second = room.post(f"{first}/again").location
    room.post(f"{second}/name", player="", typing="cleared, and left")
    for typed in ("M", "Mari", "Marie"):
        room.post(f"{second}/name", player=typed, typing="second focus")
    assert (list(room.players()), standings(room)) == (["Marie"], {"Marie": 1})
    assert "“Mari” renamed “Marie”" in room.words(second) and 'id="guest-' not in room.get(second).text
    room.post(last_change(room, second))
    assert list(room.players()) == ["Mari"]


def test_a_phone_that_is_given_a_guests_name_renames_nobody(room):
    room.post("/name", player="Marie")
    room.upload("/sheets?mine", ONE)
    table = table_with(room, ROLLS[:2])
    room.post(f"{table}/players", player="Paul")
    room.post(f"{table}/name", player="Paul")
    assert (room.player_of("host"), standings(room), sorted(room.players())) == (
        "Paul",
        {"Marie": 1},
        ["Marie", "Paul"],
    )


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


def test_two_players_of_one_game_are_not_merged(room):
    table, _ = two_annas(room)
    first, second = page_of(room, "Anna"), page_of(room, "Anna (2)")
    refusal = room.post(f"{second}/merge", into=id_of(first))
    assert (refusal.status, "same game" in refusal.text, room.names(table)) == (409, True, ["Anna", "Anna (2)"])
    assert 'id="into"' not in room.get(second).text


def test_a_person_and_the_computer_are_never_one_player(room):
    table = table_with(room, ROLLS[:1])
    room.post(f"{table}/computer", strength="easy")
    ((name, computer),) = room.players().items()
    sheet = room.upload("/sheets", ONE)
    room.post(f"{sheet}/name", player=name)
    person = room.players()[f"{name} (2)"]
    for merged, kept in ((person, computer), (computer, person)):
        assert room.post(f"/players/{merged}/merge", into=kept).status == 409
        assert 'id="into"' not in room.get(f"/players/{merged}").text
    assert room.post(f"{sheet}/name", player_id=computer).status == 400
    (its_sheet,) = room.scored(table).results
    assert room.post(f"{table}/sheets/{its_sheet}/name", player_id=person).status == 422


def test_neither_a_move_nor_an_undo_gives_a_player_two_sheets(room):
    table = table_with(room)
    first = room.upload(camera_for(room, table, "Ben"), ONE)
    elsewhere = room.upload("/sheets", OTHER)
    room.post(f"{elsewhere}/name", player="Ben")
    assert room.post(f"{elsewhere}/move", to=id_of(table)).status == 409
    room.post(f"{first}/name", player="Cleo")
    undo = last_change(room, table)
    room.post(f"{elsewhere}/move", to=id_of(table))
    assert (room.post(undo).status, room.names(table)) == (409, ["Cleo", "Ben"])


def test_two_sheets_that_an_earlier_release_gave_to_one_player_are_pointed_out(room):
    table, (_, second) = two_annas(room)
    assert "has two sheets" not in room.words(table)
    with room.store.editing() as editor:
        editor.set(Place(Slot.PLAYER, id_of(second)), room.players()["Anna"])
    assert "Anna has two sheets in this game" in room.words(table)


def test_the_delete_screens_say_what_they_delete(room):
    table = table_with(room)
    sheet = room.upload(camera_for(room, table, "Ben"), ONE)
    for address in (table, sheet):
        assert f"Ben · {ONE.total} points" in room.words(f"{address}/delete")
        assert "<time" in room.get(f"{address}/delete").text
