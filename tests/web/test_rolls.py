"""A game's one list of rolls: corrections, dice that come late, and dice from a word."""

import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from conftest import SAVED
from rooms import Paper, Room, id_of
from screens import Screen
from tables import ROLLS, after_turn, game_of, last_change, log_of, rolls_at, table_of, table_with, type_dice

from training.simulator import games
from village.formats.dicelog import parse_log
from village.game.board import Project
from village.game.game_state import GameState, check_game
from village.game.marks import NO_ROLLS
from village.game.rules import Roll
from village.play.word_dice import next_seed, seeded_roll

# Turn 3 was really 2 + 6. These are the rolls with its correction.
CORRECTED = (*ROLLS[:3], Roll(2, 6), *ROLLS[4:])


def screen(room, address, phone="host"):
    return Screen(address, room.get(address, phone).text)


def draw(room, table, phone="host"):
    """Tap the first lit cell, until nothing is left to draw."""
    while (shown := screen(room, table, phone)).has("draw"):
        assert room.post(shown.main[0].url, phone, **shown.main[0].fields).status == 200


def roll(room, table, turns, rolls=ROLLS):
    for turn in turns:
        room.post(f"{table}/roll?sure", turn=turn, first=rolls[turn][0], second=rolls[turn][1])


def results(room, table):
    return list(room.scored(table).results.values())


def paper(seed, rolls, last_turn=9):
    game = games.without_scores(after_turn(game_of(seed, rolls), last_turn))
    return replace(game, rolls=NO_ROLLS)


@pytest.fixture
def after_turn_5(room):
    table = table_with(room, ROLLS[:6])
    room.post(f"{table}/screen")
    room.post(f"{table}/computer", strength="strong")
    draw(room, table)
    return table


@pytest.mark.parametrize(
    "address",
    ["/rolls/3?first=2&second=6", "/dice?roll3=26", "/sheets/{}/answers?set=roll3%3D26", "/sheets/{}/dice?roll3=26"],
)
def test_every_way_to_correct_a_turn_that_was_built_on_asks_first_and_saves_nothing(room, after_turn_5, address):
    table, before = after_turn_5, results(room, after_turn_5)
    asking = room.post(table + address.format(before[0].entry.identity)).location
    labels = [button.label for button in screen(room, asking).main]
    assert labels == ["Turn 3: play on from there again", "Keep the turns as they were played"]
    assert [result.game for result in results(room, table)] == [result.game for result in before]


@pytest.mark.parametrize(("choice", "rolls", "drawings"), [(0, CORRECTED, 6), (1, ROLLS, 13)], ids=["replay", "keep"])
def test_the_choice_applies_to_every_screen_and_blames_no_paper(room, after_turn_5, choice, rolls, drawings):
    table = after_turn_5
    computer_before = results(room, table)[1].game.village
    room.post(screen(room, room.post(f"{table}/rolls/3", first=2, second=6).location).main[choice].url)
    own, computer = results(room, table)
    assert len(own.game.village.drawn()) == drawings
    assert (computer.game.village == computer_before) is (rolls == ROLLS)
    assert ("so everybody plays on from there again" in room.words(table)) is (rolls == CORRECTED)

    roll(room, table, range(6, 10))
    draw(room, table)
    for seed, followed in enumerate((ROLLS, CORRECTED)):
        room.upload(f"{table}/sheets", paper(seed, followed))
    own, computer, *papers = results(room, table)
    for result in (own, computer):
        assert result.game.rolls == rolls and isinstance(check_game(result.game), GameState)
    assert [result.total for result in papers] == [game_of(0, ROLLS).total, game_of(1, CORRECTED).total]
    assert all(result.rank and not result.breakdown.slips for result in results(room, table))
    assert [button.label for button in screen(room, table).main] == ["Play again"]
    other_paper = papers[rolls == ROLLS]
    assert f"Turn 3 is counted with {other_paper.game.rolls[3]}" in room.words(room.scored(table).link(other_paper))


def test_a_replay_is_undone_until_somebody_has_drawn_again(room, after_turn_5):
    table, before = after_turn_5, [result.game for result in results(room, after_turn_5)]
    room.post(f"{table}/rolls/3", first=2, second=6, choice="replay")
    undo = last_change(room, table)
    assert room.post(undo).status == 200 and [result.game for result in results(room, table)] == before
    room.post(undo.replace("undo", "redo"))
    draw(room, table)
    assert room.post(undo).status == 409


def test_taking_a_correction_back_asks_too(room, after_turn_5):
    room.post(f"{after_turn_5}/rolls/3", first=2, second=6, choice="replay")
    asking = screen(room, room.post(f"{after_turn_5}/rolls/3?forget").location)
    room.post(asking.offers("choice=replay").url)
    table = room.store.table(id_of(after_turn_5))
    assert (table.rolls[:6], any(table.corrected)) == (ROLLS[:6], False)


def test_a_real_slip_is_still_named_in_a_game_with_a_correction(room):
    table = table_with(room, CORRECTED)
    room.post(f"{table}/rolls/3", first=ROLLS[3][0], second=ROLLS[3][1])
    room.upload(f"{table}/sheets", paper(1, (*ROLLS[:3], Roll(5, 4), *ROLLS[4:])))
    assert {slip.turn for slip in results(room, table)[0].breakdown.slips} == {3}


def test_the_podium_stops_asking_about_a_roll_that_is_confirmed(room):
    table = table_with(room)
    room.upload(f"{table}/sheets?mine", paper(1, CORRECTED))
    (check,) = screen(room, table).main
    assert check.label == "Check the dice: Turn 3"
    room.post(check.url, first=ROLLS[3][0], second=ROLLS[3][1])
    assert "Check the dice" not in screen(room, table).words


def test_a_replay_puts_away_only_the_photos_that_followed_the_old_roll(room, after_turn_5):
    table = after_turn_5
    for turn in (2, 5):
        room.upload(f"{table}/sheets?mine&in_play", paper(1, ROLLS, turn), phone="old")
    room.upload(f"{table}/sheets?mine&in_play", paper(2, CORRECTED, 5), phone="new")
    room.post(f"{table}/rolls/3", first=2, second=6, choice="replay")
    assert [result.breakdown.last_turn for result in results(room, table)[2:]] == [2, 5]
    assert "If you drew the old roll, rub out from there" in room.words(table, "old")


def test_a_paper_that_is_redrawn_for_a_corrected_roll_is_still_the_same_paper(room):
    table, before = table_with(room, [(3, 4), (3, 3)]), paper(1, (Roll(3, 4), Roll(3, 3), *ROLLS[2:]), 1)
    after = paper(1, (Roll(3, 4), Roll(1, 2), *ROLLS[2:]), 1)
    room.upload(f"{table}/sheets?mine&in_play", Paper(before))
    room.post(f"{table}/rolls/1", first=1, second=2)
    room.upload(f"{table}/sheets?mine&in_play", Paper(after))
    (result,) = results(room, table)
    assert (result.game.village, result.breakdown.slips) == (after.village, ())


def test_the_tapped_bonus_is_stored_and_is_given_back_with_its_turn(room, after_turn_5):
    table = after_turn_5
    (bonus,) = room.store.table(id_of(table)).sheets[0].bonuses.items()
    assert bonus == (3, Project.HOUSE)
    elsewhere = room.copy()
    elsewhere.post(f"{table}/rolls/3", first=2, second=6, choice="replay")
    assert elsewhere.store.table(id_of(table)).sheets[0].bonuses == {}
    room.post(f"{table}/rolls/3", first=1, second=4, choice="keep")
    roll(room, table, [6])
    for _ in range(2):
        button = screen(room, table).main[0]
        room.post(button.url, **button.fields)
    assert {button.fields["set"][3:] for button in screen(room, table).main} == {"forest", "lake"}


def test_a_kept_turn_and_the_bonuses_come_back_from_a_backup(room, after_turn_5):
    backup = room.copy()
    roll(room, after_turn_5, [6])
    draw(room, after_turn_5)
    room.post(f"{after_turn_5}/rolls/3", first=2, second=6, choice="keep")
    backup.restore(room)
    here, there = (one.store.table(id_of(after_turn_5)) for one in (room, backup))
    assert (there.thrown[3], there.sheets[0].bonuses) == ((2, 6), here.sheets[0].bonuses)


def test_a_game_of_schema_8_whose_roll_was_corrected_keeps_its_bonus_and_blames_nobody(room, after_turn_5):
    with closing(sqlite3.connect(room.store.path)) as db:
        db.executescript(
            """UPDATE rolls SET corrected = 14 WHERE turn = 3; ALTER TABLE rolls DROP COLUMN thrown;
               ALTER TABLE sheets DROP COLUMN bonuses; PRAGMA user_version = 8"""
        )
    upgraded = Room(room.folder)
    assert upgraded.store.table(id_of(after_turn_5)).sheets[0].bonuses == {3: Project.HOUSE}
    assert [result.breakdown.slips for result in results(upgraded, after_turn_5)] == [(), ()]


def test_a_saved_kept_turn_and_bonus_play_on(tmp_path):
    with closing(sqlite3.connect(tmp_path / "village.sqlite3")) as db:
        db.executescript((SAVED / "tables-9" / "dump.sql").read_text(encoding="utf-8"))
        (table_id,) = db.execute("SELECT table_id FROM rolls WHERE thrown").fetchone()
    table = Room(tmp_path).store.table(table_id)
    assert (table.rolls[1], table.thrown[1], table.sheets[0].bonuses) == (ROLLS[1], (2, 6), {3: Project.HOUSE})


@pytest.mark.parametrize("by_the_main_button", [True, False])
@pytest.mark.parametrize("turns_ahead", [1, 2])
def test_dice_that_are_given_after_their_turn_was_drawn_are_the_games_roll(room, by_the_main_button, turns_ahead):
    # A friend's game has the same dice, and is further on.
    table_with(room)
    table, last = table_with(room, ROLLS[:4]), 3 + turns_ahead
    sheet = room.upload(f"{table}/sheets?mine&in_play&watched", paper(1, ROLLS, last))
    for turn in range(4, last + 1):
        dice = {"first": ROLLS[turn][0], "second": ROLLS[turn][1]}
        if by_the_main_button:
            assert f"Turn {turn} is already drawn" in room.words(sheet)
            (save,) = screen(room, sheet).main
            assert room.post(save.url, **save.fields, **dice).location == sheet
        else:
            room.post(f"{sheet}/answers", mark=f"roll-{turn}", **dice)
    assert rolls_at(room, table) == log_of(ROLLS[: last + 1]).split()
    assert screen(room, table).main[0].label == f"Save the dice: Turn {last + 1}"
    (result,) = results(room, table)
    assert (result.set_aside, result.entry.answers, result.breakdown.slips) == (False, {}, ())


def test_the_page_does_not_roll_a_turn_that_somebody_has_drawn_with_real_dice(room):
    table = room.post("/tables").location
    room.upload(f"{table}/sheets?mine&in_play", replace(paper(1, ROLLS, 0), rolls=(ROLLS[0], *NO_ROLLS[1:])))
    shown = screen(room, table, "other")
    assert shown.main[0].label == "Save the dice: Setup"
    assert re.findall(r'id="(\w+-\d)"[^>]* checked', shown.html) == [f"first-{ROLLS[0][0]}", f"second-{ROLLS[0][1]}"]


def test_a_roll_that_was_drawn_on_a_screen_is_not_undone_but_can_be_removed(room):
    table = table_with(room, ROLLS[:1])
    undo_setup = last_change(room, table)
    roll(room, table, [1])
    undo_turn_1 = last_change(room, table)
    assert room.post(undo_setup).status == 409
    room.post(f"{table}/screen")
    draw(room, table)
    assert room.post(undo_turn_1).status == 409
    room.post(f"{table}/undo?turn=1")
    assert len(results(room, table)[0].game.village.drawn()) == 2


def test_dice_that_would_give_a_player_two_sheets_in_one_game_are_refused(room):
    table = table_of(room.upload("/sheets", game_of(1, ROLLS), replace(game_of(2, ROLLS), rolls=game_of(7).rolls)))
    first, second = (f"{table}/sheets/{sheet}" for sheet in room.scored(table).results)
    room.post(f"{first}/name", player="Anna")
    room.post(f"{second}/name", player_id=room.players()["Anna"])
    assert room.names(table) == ["Anna", "Anna"]
    refused = room.post(f"{second}/dice", log=log_of(ROLLS))
    assert (refused.status, "Anna has two sheets" in refused.text) == (409, True)
    room.post(f"{second}/name", player="Ben")
    assert room.post(f"{second}/dice", log=log_of(ROLLS)).status == 200


@pytest.mark.parametrize(
    ("on_the_page", "in_the_terminal"),
    [("l’été", "l'été"), ("“Zoé’s” ‘night’", "\"zoé's\" 'night'"), ("long" * 300,) * 2, ("a\x07b\u202e",) * 2],
    ids=["apostrophe", "quotes", "long", "controls"],
)
def test_a_word_gives_the_same_dice_on_the_page_and_in_the_terminal(room, cli, tmp_path, on_the_page, in_the_terminal):
    table = room.post("/tables", seed=on_the_page).location
    for turn in range(10):
        room.post(f"{table}/roll", turn=turn)
        assert cli("roll", "--seed", in_the_terminal).exit_code == 0
    assert room.store.table(id_of(table)).rolls == parse_log((tmp_path / "village-dice.txt").read_text(), "")


@pytest.mark.parametrize(
    ("word", "dice"),
    [
        ("Blue  Moon", "15 32 21 52 51 62 12 22 55 12"),
        ("l'été", "51 65 24 11 53 11 51 24 45 36"),
        ("Straße 2", "65 33 22 15 43 41 33 23 52 32"),
        ("x" * 200 + "y", "53 21 61 25 23 13 66 21 51 21"),
    ],
    ids=range(4),
)
def test_a_word_gives_the_dice_that_it_gave_in_the_first_release(word, dice):
    assert log_of(seeded_roll(word, turn) for turn in range(10)) == dice


@pytest.mark.parametrize(
    ("word", "following"),
    [
        ("Blue Moon", "Blue Moon 2"),
        ("Blue Moon 9", "Blue Moon 10"),
        ("2024", "2024 2"),
        ("A ２", "a 3"),
        ("x 0", "x 0 2"),
    ],
)
def test_the_next_game_of_a_word_is_the_word_with_a_number(word, following):
    assert next_seed(word) == following


def test_two_friends_who_play_again_keep_the_same_dice_and_see_the_word(room):
    tables = [room.post("/tables", seed=word).location for word in ("L’été", "l'été")]
    for game in (2, 3):
        for table in tables:
            for turn in range(10):
                room.post(f"{table}/roll", turn=turn)
        tables = [room.post(f"{table}/again").location for table in tables]
        assert [room.store.table(id_of(table)).rolls[0] for table in tables] == [seeded_roll(f"l'été {game}", 0)] * 2
        assert f"The dice come from the word “L’été {game}”" in screen(room, tables[0]).words
    type_dice(room, tables[0], ROLLS)
    assert "has left the dice of the word" in room.words(tables[0])


def finish_the_turn(room, shown):
    """Tap lit cells, following each reply as a browser does, and return the first screen that has none."""
    while shown.has("draw"):
        shown = screen(room, room.post(shown.main[0].url, **shown.main[0].fields).location)
    return shown


def test_each_turn_that_is_played_again_shows_its_points_and_can_be_rubbed_out(room, after_turn_5):
    room.post(f"{after_turn_5}/rolls/3", first=2, second=6, choice="replay")
    shown = finish_the_turn(room, screen(room, after_turn_5))
    assert "in turn 3" in shown.words and shown.main[0].label == "On to turn 4"
    shown = screen(room, room.post(shown.offers("Rub that out").url).location)
    assert "draw?turn=3" in shown.main[0].url
    shown = screen(room, finish_the_turn(room, shown).main[0].url)
    assert "draw?turn=4" in shown.main[0].url and not shown.offers("Rub that out")


def test_a_shared_screen_names_each_board_passes_on_after_each_turn_and_offers_the_rolls(room):
    table = table_with(room, ROLLS[:2])
    room.post(f"{table}/name", player="Mum")
    room.post(f"{table}/players", player="Leo")
    room.post(f"{table}/screen")
    room.post(f"{table}/screen", player_id=room.players()["Leo"])
    shown = screen(room, table)
    assert "Mum · Pick" in shown.words
    for name in ("Leo", "Mum", "Leo"):
        shown = finish_the_turn(room, shown)
        assert shown.main[0].label == f"Over to {name}"
        shown = screen(room, shown.main[0].url)
    assert finish_the_turn(room, shown).offers(f"{table}/rolls/1")
    assert screen(room, table).words.count("Mum +") == 1


def test_keeping_the_turns_is_confirmed_once(room, after_turn_5):
    location = room.post(f"{after_turn_5}/rolls/3", first=2, second=6, choice="keep").location
    assert "Turn 3 kept as it was played" in screen(room, location).words
    assert not screen(room, after_turn_5).has("kept")


def computers_turns(room, table):
    """The turns for which the comparison of the players gives the computer's points."""
    comparison = room.get(table).text.partition('id="running"')[2].partition("</table>")[0]
    headings, *rows = comparison.split("<tr>")[1:]
    cells = re.findall(r"<td.*?>(.*?)</td>", next(row for row in rows if "Computer" in row))
    return [int(turn) for turn, cell in zip(re.findall(r">(\d)</th>", headings), cells, strict=True) if cell != "·"]


def test_the_computers_points_stop_where_its_village_does(room, after_turn_5):
    table = after_turn_5
    assert computers_turns(room, table) == [3, 4, 5]
    roll(room, table, range(6, 10))
    assert computers_turns(room, table) == [3, 4, 5] and not screen(room, table).has("ranking")
    draw(room, table)
    assert screen(room, table).has("podium")
    room.post(f"{table}/rolls/3", first=2, second=6, choice="replay")
    assert computers_turns(room, table) == [1, 2] and not screen(room, table).has("ranking")


def test_a_player_with_a_pencil_who_plays_again_is_not_shown_the_computers_total(room):
    table = table_with(room)
    room.post(f"{table}/computer", strength="easy")
    room.post(f"{table}/rolls/3", first=2, second=6, choice="replay")
    assert not screen(room, table).has("ranking")
    room.upload(f"{table}/sheets?mine", paper(1, CORRECTED))
    assert "Computer (easy)" in screen(room, table).words and screen(room, table).has("podium")


@pytest.mark.parametrize("name", ["Mum", None])
def test_hints_stay_marked_after_a_change_to_a_pencil(room, name):
    table = table_with(room)
    if name:
        room.post(f"{table}/name", player=name)
    room.post(f"{table}/screen")
    room.post(screen(room, table).offers("A hint").url)
    room.post(screen(room, table).offers("Use a pencil instead").url)
    room.upload(f"{table}/sheets?mine", paper(1, ROLLS))
    room.upload(f"{table}/sheets?mine", paper(2, ROLLS), phone="guest")
    assert [result.entry.hints for result in results(room, table)] == [1, 0]
    assert "1 hint" in screen(room, table).words
