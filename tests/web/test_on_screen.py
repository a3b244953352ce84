"""Guests at a table, and sheets that are drawn on the screen, through the page's routes."""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from conftest import SAVED
from rooms import Room, id_of
from screens import Screen
from tables import ROLLS, camera_for, game_of, last_change, table_with, tap, type_dice

from village.game.board import CELL_NAMES, CELLS

GAME = game_of(1, ROLLS)


def on_screen(room, table):
    room.post(f"{table}/screen")
    return f"{table}/sheets/{room.store.table(id_of(table)).sheets[-1].id}"


def lit(room, address):
    return sorted(re.findall(r'class="open \w+" name="set" value="([^"]*)"', room.get(address).text))


def draw_what_is_rolled(room, sheet, rng):
    taps = 0
    while choices := lit(room, sheet):
        assert tap(room, sheet, rng.choice(choices)).status == 200
        taps += 1
    return taps


def result_at(room, table):
    (result,) = room.scored(table).results.values()
    return result


def guests(room, table):
    return {player.label: is_playing for player, is_playing in room.store.table(id_of(table)).guests.items()}


@pytest.mark.parametrize("seed", range(4))
def test_any_lit_cells_make_a_legal_game_with_an_exact_total_and_no_question(room, seed):
    rolls = [(1, 1)] * 10 if seed == 0 else game_of(seed).rolls
    table = table_with(room, rolls)
    assert draw_what_is_rolled(room, on_screen(room, table), np.random.default_rng(seed)) == 23
    result = result_at(room, table)
    assert (result.status, result.breakdown.slips, result.doubts) == ("scored", (), ())


def test_a_cell_that_is_not_lit_is_refused_and_so_is_a_tap_meant_for_an_earlier_turn(room):
    sheet = on_screen(room, table_with(room, ROLLS[:2]))
    assert {drawing[1] for drawing in lit(room, sheet)} == {"1"}
    for drawing in ("A2=house", "A1=square"):
        assert tap(room, sheet, drawing).status == 422
    assert [tap(room, sheet, drawing).status for drawing in ("A1=house", "B1=house", "B1=lake")] == [
        200,
        422,
        200,
    ]
    assert room.post(f"{sheet}/draw?turn=0", set=lit(room, sheet)[0]).status == 422


def test_a_tap_is_undone_and_a_half_drawn_turn_is_neither_scored_nor_blamed(room):
    table = table_with(room, ROLLS[:1])
    sheet = on_screen(room, table)
    draw_what_is_rolled(room, sheet, np.random.default_rng(0))
    room.post(f"{table}/roll", turn=1, first=5, second=3)
    before = lit(room, sheet)
    tap(room, sheet, before[0])
    assert (result_at(room, table).breakdown.last_turn, result_at(room, table).breakdown.slips) == (0, ())
    room.post(last_change(room, table))
    assert lit(room, sheet) == before


def test_a_half_drawn_turn_starts_again_when_its_roll_is_corrected(room):
    table = table_with(room, [(1, 2)])
    sheet = on_screen(room, table)
    tap(room, sheet, "A1=house")
    room.post(f"{table}/rolls/0", first=5, second=6)
    assert draw_what_is_rolled(room, sheet, np.random.default_rng(0)) == 2
    assert {CELL_NAMES[cell][1] for cell in CELLS if result_at(room, table).game.village.cells[cell]} == {"5", "6"}


def test_the_latest_turn_is_drawn_again_if_its_roll_changes_and_nobody_is_blamed(room):
    table, rng = table_with(room, ROLLS[:3]), np.random.default_rng(0)
    sheet = on_screen(room, table)
    draw_what_is_rolled(room, sheet, rng)
    room.post(f"{table}/undo?turn=2")
    assert (result_at(room, table).breakdown.last_turn, result_at(room, table).breakdown.missing_rolls) == (1, ())
    room.post(f"{table}/roll", turn=2, first=2, second=6)
    assert (result_at(room, table).breakdown.last_turn, result_at(room, table).breakdown.slips) == (1, ())
    assert draw_what_is_rolled(room, sheet, rng) == 2
    assert (result_at(room, table).breakdown.last_turn, result_at(room, table).breakdown.slips) == (2, ())


@pytest.mark.parametrize("seed", range(3))
def test_a_photo_replaces_what_was_tapped(room, seed):
    table = table_with(room, ROLLS[:1])
    draw_what_is_rolled(room, on_screen(room, table), np.random.default_rng(seed))
    room.upload(f"{type_dice(room, table, ROLLS)}/sheets?mine", GAME)
    assert (result_at(room, table).total, result_at(room, table).breakdown.slips) == (GAME.total, ())


def test_added_players_share_the_screen_and_keep_it_in_the_next_game(room):
    table = room.post("/screen").location
    assert 'name="on_screen"' in room.get(table).text
    room.post(f"{table}/players", player="Ben", on_screen=1)
    following = room.post(f"{type_dice(room, table, ROLLS)}/again").location
    sheets = room.store.table(id_of(following)).sheets
    assert [(sheet.is_on_screen, sheet.player and sheet.player.name) for sheet in sheets] == [
        (True, None),
        (True, "Ben"),
    ]
    assert room.post(last_change(room, following)).location == table
    following = room.post(f"{table}/again").location
    room.post(f"{following}/roll", turn=0)
    assert lit(room, following)


@pytest.mark.parametrize("name", ["Cleo", ""])
def test_nobody_wins_while_another_phone_is_still_drawing(room, name):
    table = table_with(room)
    room.post(f"{table}/name", "other", player=name)
    room.post(f"{table}/screen", "other")
    for seed, player in enumerate(("Anna", "Ben")):
        room.upload(camera_for(room, table, player), game_of(seed, ROLLS))
    assert "wins!" not in room.words(table) and "Winner:" not in room.words("/games")
    if name:
        assert "Still drawing: Cleo" in room.words(table)
        room.post(f"{table}/players?enough")
        assert "wins!" in room.words(table)


def test_a_past_game_opens_on_its_podium_for_a_phone_that_was_not_there(room):
    table = table_with(room)
    room.upload(camera_for(room, table, "Anna"), GAME)
    room.post(f"{table}/again")
    (link,) = re.findall(f'href="({table}[^"]*)"', room.get("/games", "other").text)
    assert 'id="podium"' in room.get(link, "other").text


def test_guests_are_waited_for_until_they_leave_and_that_is_undone(room):
    table = table_with(room)
    for name in ("Anna", "Ben"):
        room.post(f"{table}/players", player=name)
    room.upload(camera_for(room, table, "Anna"), GAME)
    assert "Photograph Ben’s sheet" in room.words(table) and 'id="podium"' not in room.get(table).text
    room.post(f"{table}/players?enough")
    assert "Ben isn’t playing" in room.words(table) and 'id="podium"' in room.get(table).text
    room.post(last_change(room, table))
    assert guests(room, table) == {"Anna": True, "Ben": True}


def test_guests_and_a_screen_sheet_come_back_from_a_backup(room):
    table = table_with(room, ROLLS[:1])
    elsewhere = room.copy()
    elsewhere.post(f"{table}/players", player="Ben")
    sheet = on_screen(elsewhere, type_dice(elsewhere, table, ROLLS))
    tap(elsewhere, sheet, "A1=house")
    room.restore(elsewhere)
    assert (guests(room, table), lit(room, sheet)) == ({"Ben": True}, lit(elsewhere, sheet))


def test_a_merged_guest_keeps_their_place(room):
    table, other = table_with(room, ROLLS[:1]), table_with(room, ROLLS[:1])
    for at, name in ((table, "Benn"), (other, "Ben")):
        room.post(f"{at}/players", player=name)
    (typo,), (right,) = (room.store.table(id_of(at)).guests for at in (table, other))
    room.post(f"/players/{typo.id}/merge", into=right.id)
    assert guests(room, table) == {"Ben": True}


def test_saved_guests_and_a_saved_screen_sheet_play_on(tmp_path):
    with closing(sqlite3.connect(tmp_path / "village.sqlite3")) as db:
        db.executescript((SAVED / "tables-5" / "dump.sql").read_text(encoding="utf-8"))
    room, table = Room(tmp_path), "/tables/11984dbba350"
    assert guests(room, table) == {"Anna": True, "Ben": True}
    room.post(f"{table}/roll", turn=1, first=2, second=1)
    assert "A2=house" not in (choices := lit(room, f"{table}/sheets/a97676d9c0ac")) and "B2=house" in choices


def shown(room, address, phone="host"):
    return Screen(address, room.get(address, phone).text)


def press(room, button, phone="host"):
    return room.post(button.url, phone, **button.fields).location


def test_players_who_were_added_first_get_their_turns_unless_they_keep_their_pencils(room):
    for label, names in (("We all play on this screen", [None, "Ben"]), ("Only me", [None])):
        table = room.post("/tables").location
        room.post(f"{table}/players", player="Ben")
        press(room, shown(room, f"{table}/screen").offers(label))
        assert room.names(table) == names
    assert "With a pencil: Ben" in room.words(table)
    press(room, shown(room, table).offers("Ben plays on this screen"))
    room.post(f"{table}/roll", turn=0)
    for _ in range(2):
        sheet = press(room, shown(room, table).main[0])
    assert shown(room, sheet).main[0].label == "Over to Ben"


def test_a_second_phone_does_not_take_the_hosts_paper_players_onto_its_screen(room):
    table = room.post("/tables").location
    room.post(f"{table}/name", player="Anna")
    room.get(room.post(f"{table}/players", player="Ben").location)
    press(room, shown(room, f"{table}/screen", "other").main[0], "other")
    assert room.names(table) == [None]


def test_with_real_dice_the_own_village_stays_in_view_and_the_computers_grows_a_turn_behind(room):
    table = table_with(room, ROLLS[:3])
    sheet = on_screen(room, table)
    room.post(f"{table}/computer", strength="easy")

    def drawings(address):
        """How many drawings each village on the page has, by its description."""
        labels = re.findall(r'aria-label="The village: ([^"]*)"', room.get(address).text)
        return [len(re.findall(r"[A-E]\d", label)) for label in labels]

    draw_what_is_rolled(room, sheet, np.random.default_rng(0))
    for address in (sheet, table):
        assert (drawings(address), shown(room, address).main[0].label) == ([6, 6], "Save the dice: Turn 3")
    room.post(f"{table}/roll", turn=3, first=2, second=6)
    assert drawings(table) == [6, 6]
    draw_what_is_rolled(room, sheet, np.random.default_rng(0))
    assert drawings(table) == [9, 9]


def test_a_turns_taps_can_be_rubbed_out_after_a_hint_and_after_another_players_tap(room):
    table = table_with(room, ROLLS[:1])
    sheet = on_screen(room, table)
    room.post(f"{table}/screen", "other")
    before = lit(room, sheet)
    tap(room, sheet, before[0])
    room.post(f"{sheet}/hint")
    assert shown(room, sheet).offers("Undo")
    tap(room, sheet, lit(room, sheet)[0])
    press(room, shown(room, table, "other").main[0], "other")
    for address in (table, sheet):
        press(room, shown(room, address).offers("Rub that out"))
    assert lit(room, sheet) == before and not shown(room, sheet).offers("Rub that out")


def test_a_game_with_hints_is_marked_and_is_no_best_score_beside_a_game_without(room):
    room.post("/name", player="Anna")
    table = table_with(room)
    sheet = on_screen(room, table)
    while lit(room, sheet):
        room.post(f"{sheet}/hint")
        tap(room, sheet, re.search(r'hinted" name="set" value="([^"]*)"', room.get(sheet).text)[1])
    hinted = result_at(room, table).total
    assert "23 hints" in shown(room, table).words and "23 hints" in room.words("/")
    player = f"/players/{room.players()['Anna']}"
    assert f"Best {hinted}*" in room.words(player) and f"Anna 1 {hinted}*" in room.words("/games")
    assert "* marks a game that was played with hints" in room.words("/standings?games=all")
    room.upload(f"{table_with(room, game_of(2).rolls)}/sheets?mine", game_of(2))
    assert game_of(2).total < hinted and f"Best {game_of(2).total} " in room.words(player)


def test_a_player_who_takes_a_pencil_copies_the_village_and_is_asked_for_a_photo(room):
    table = table_with(room, ROLLS[:2])
    room.post(f"{table}/players", player="Ben")
    room.post(f"{table}/screen?player_id={room.players()['Ben']}")
    press(room, shown(room, table).main[0])
    copying = shown(room, shown(room, table).offers("Use a pencil instead").url)
    assert "Copy this village" in copying.words and "elete" not in copying.words
    press(room, copying.main[0])
    assert "Photograph Ben’s sheet" in room.words(table)
    room.post(last_change(room, table))
    assert shown(room, table).has("draw")


def test_a_sheet_on_the_screen_cannot_be_edited_and_the_computer_gets_no_coach(room):
    table = table_with(room)
    own = on_screen(room, table)
    draw_what_is_rolled(room, own, np.random.default_rng(0))
    room.post(f"{table}/computer", strength="easy")
    computers = f"{table}/sheets/{room.store.table(id_of(table)).sheets[-1].id}"
    before = [result.game for result in room.scored(table).results.values()]
    room.site.intake.games = (GAME,)
    for sheet in (own, computers):
        assert not shown(room, sheet).offers("Fix something") and not shown(room, f"{sheet}?correcting").has("correct")
        for edit in ("answers?set=A1%3Dlake", "answers?forget=drawing-0", "scores?score1=9", "move?to=new"):
            assert room.post(f"{sheet}/{edit}").status == 422
    assert [room.post(f"{computers}/{edit}").status for edit in ("photo", "pencil")] == [422, 400]
    assert [result.game for result in room.scored(table).results.values()] == before
    assert shown(room, own).has("coach") and not shown(room, computers).has("coach")
    assert room.get(f"{computers}/coach").status == 404


def test_the_menu_says_another_sheet_only_once_there_is_a_sheet(room):
    table = table_with(room)
    room.post(f"{table}/computer", strength="easy")
    assert "Add a sheet" in room.words(table) and "Another sheet" not in room.words(table)
    room.upload(f"{table}/sheets", GAME)
    assert "Another sheet" in room.words(table)
