"""The computer's seat, hints, shared dice, and the coach on the page."""

import re
import sqlite3
from contextlib import closing
from dataclasses import replace

from conftest import SAVED
from rooms import Room, id_of
from tables import ROLLS, game_of, tap

from village.game.marks import NO_ROLLS
from village.play.word_dice import seeded_roll


def roll(room, table, turns):
    for turn in turns:
        room.post(f"{table}/roll", turn=turn, first=ROLLS[turn][0], second=ROLLS[turn][1])


def computer(room, table):
    (result,) = room.scored(table).results.values()
    return result


def undo(room, table, back=0):
    change = room.store.changes(id_of(table), 9)[back]
    return room.post(f"{table}/changes/{change.id}/undo")


def test_the_computer_plays_each_roll_follows_corrections_and_stays_for_the_next_game(room):
    table = room.post("/tables").location
    roll(room, table, range(3))
    for _ in range(2):
        room.post(f"{table}/computer", strength="strong")
    assert (computer(room, table).label, computer(room, table).breakdown.last_turn) == ("Computer (strong)", 2)
    roll(room, table, [3])
    assert re.search(rf"Turn 3\D+{ROLLS[3][0]} \+ {ROLLS[3][1]}", room.words(f"{table}/history"))
    undo(room, table)
    assert len(computer(room, table).game.village.drawn()) == 6
    roll(room, table, range(3, 10))
    played = computer(room, table)
    assert played.status == "scored" and "Photograph your sheet" in room.words(table)
    room.post(f"{table}/rolls/2", first=6, second=6, choice="replay")
    assert computer(room, table).status == "scored" and computer(room, table).game != played.game
    undo(room, table)
    assert computer(room, table).game == played.game

    following = room.post(f"{table}/again").location
    roll(room, following, [0])
    assert len(computer(room, following).game.village.drawn()) == 2
    room.post(f"{following}/players", leave=room.scored(following).table.sheets[0].player.id)
    assert room.scored(following).results == {}
    assert room.post(f"{table}/computer", strength="perfect").status == 400


def test_a_correction_is_undone_past_the_computers_later_turns(room):
    table = room.post("/tables").location
    room.post(f"{table}/computer", strength="easy")
    roll(room, table, range(4))
    room.post(f"{table}/rolls/1", first=6, second=6, choice="replay")
    roll(room, table, range(4, 6))
    assert undo(room, table, back=2).status == 200
    roll(room, table, range(6, 10))
    assert computer(room, table).status == "scored" and computer(room, table).game.rolls[1] == tuple(ROLLS[1])


def test_the_computer_neither_ends_the_wait_for_a_sheet_nor_vouches_for_a_mistyped_roll(room, monkeypatch):
    table = room.post("/tables").location
    room.post(f"{table}/computer", strength="easy")
    roll(room, table, range(3))
    room.post(f"{table}/roll", turn=3, first=6, second=3)
    roll(room, table, range(4, 10))
    monkeypatch.setattr("village.web.at_table.attendance.STILL_DRAWING_S", 0)
    assert "Photograph your sheet" in room.words(table)
    room.upload(f"{table}/sheets?mine", replace(game_of(1, ROLLS), rolls=NO_ROLLS))
    assert "Check the dice: Turn 3" in room.words(table)


def test_a_hint_is_shown_until_the_next_drawing_and_stays_on_the_sheet(room):
    table = room.post("/screen").location
    roll(room, table, [0])
    sheet = f"{table}/sheets/{room.scored(table).table.sheets[0].id}"
    assert "Try a " not in room.words(sheet)
    backup = room.copy()
    for _ in range(2):
        room.post(f"{sheet}/hint")
    assert undo(room, table).status == 409
    for _ in range(2):
        project, cell = re.search(r"Try a (\w+) on (\w\d)", room.words(sheet)).groups()
        assert tap(room, sheet, f"{cell}={project}").status == 200
        assert "Try a " not in room.words(sheet)
        room.post(f"{sheet}/hint")
    assert "Played with 2 hints" in room.words(sheet) and "2 hints" in room.get(f"{table}/export.json").text
    backup.restore(room)
    assert "Played with 2 hints" in backup.words(sheet)


def test_a_word_gives_two_tables_the_dice_of_village_roll(room):
    assert 'value="&lt;b&gt; Night"' in room.get("/same-dice?seed=%3Cb%3E+Night").text
    for seed in ("<b> Night", "<B>  night"):
        table = room.post("/tables", seed=seed).location
        assert "<b> Night" not in room.get(table).text
        for turn in range(10):
            room.post(f"{table}/roll", turn=turn)
        assert room.scored(table).table.rolls == tuple(seeded_roll("<b> night", turn) for turn in range(10))


def test_a_finished_sheet_is_coached_and_its_players_page_has_the_points_lost(room):
    room.post("/name", player="Anna")
    lost = []
    for seed in (1, 2):
        sheet = room.upload("/sheets?mine", game_of(seed, ROLLS))
        assert f'data-load="{sheet}/coach' in room.get(sheet).text
        said = re.search(
            r"averages (\d+)\. The dice gave you (\d+) (more|less)\. Your choices cost (\d+)",
            room.words(f"{sheet}/coach"),
        )
        luck = int(said[2]) * (1 if said[3] == "more" else -1)
        assert int(said[1]) + luck - int(said[4]) == game_of(seed, ROLLS).total
        lost.append(said[4])
    player = room.store.phone("phone-of-host").player.id
    assert re.findall(r"<strong>(\d+)<", room.get(f"/players/{player}/losses").text) == lost


def test_a_saved_seed_computer_and_hint_play_on(tmp_path):
    with closing(sqlite3.connect(tmp_path / "village.sqlite3")) as db:
        db.executescript((SAVED / "tables-6" / "dump.sql").read_text(encoding="utf-8"))
        (table,) = db.execute("SELECT '/tables/' || id FROM tables WHERE seed IS NOT NULL").fetchone()
    room = Room(tmp_path)
    room.post(f"{table}/roll", turn=1)
    found = room.scored(table)
    assert found.table.rolls[1] == seeded_roll("village", 1)
    assert [(sheet.computer, sheet.hints) for sheet in found.table.sheets] == [(None, 1), ("medium", 0)]
    assert len(found.result(found.table.sheets[1].id).game.village.drawn()) == 4
