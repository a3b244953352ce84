"""The page asks for a better photo in place of many questions, on made-up probabilities."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from made_up import probabilities, scan_of, scored, seen
from screens import Screen
from tables import table_of

from training.simulator import games
from village.game.board import CELL_NAMES
from village.game.marks import Field, Game, Mark
from village.reading.scan import PhotoAdvice

GAME, MISREAD = (games.play(np.random.default_rng(seed)) for seed in (3, 4))


WITH_SCORES = Game(MISREAD.village, scores=MISREAD.scores)


def smudge_score(marks, turn):
    digit = MISREAD.scores[turn] % 10
    marks.digits[f"score.{turn}"][1] = probabilities("digits", str(digit), str((digit + 1) % 10), 0.45)


@pytest.fixture
def sheet(room):
    """The address of a sheet whose photo was so shaken that it reads as quite another village."""
    marks = seen(WITH_SCORES)
    for cell in MISREAD.village.drawn()[:6]:
        marks.drawings[cell] = probabilities("drawings", "H", "L", 0.45)
    return send_shaken(room, marks)


def send_shaken(room, marks):
    return room.upload("/sheets", replace(scan_of(marks), advice=PhotoAdvice.STILL)).partition("?")[0]


def test_the_advice_takes_the_place_of_the_questions(room, sheet):
    words = room.words(sheet)
    assert "hold still" in words and "Take it again" in words and "What is drawn" not in words
    assert f"{sheet}?asking" in room.get(sheet).text


def test_the_new_photo_replaces_the_poor_one_however_that_was_misread(room, sheet):
    room.upload(f"{sheet}/photo", GAME)
    assert room.totals(sheet.partition("/sheets")[0]) == [(None, GAME.total)]
    assert "hold still" not in room.words(sheet)


def test_a_player_who_answers_is_not_sent_back_to_the_camera(room, sheet):
    room.post(f"{sheet}/answers", set="A1=house")
    assert 'id="retake"' not in room.get(sheet).text


def test_a_player_who_gives_a_roll_is_not_sent_back_to_the_camera(room, sheet):
    room.post(f"{sheet}/answers", mark="roll-4", first=1, second=5)
    assert 'id="retake"' not in room.get(sheet).text


def screen(room, address):
    return Screen(address, room.get(address).text)


def test_a_total_from_a_poor_photo_is_not_called_the_players_own(room, sheet):
    for address in (f"{sheet}?asking", table_of(sheet)):
        words = room.words(address)
        assert "own total" not in words and "own count" not in words and not re.search(r"\(\d+\)", words)
    (record,) = json.loads(room.get(f"{table_of(sheet)}/export.json").text)["sheets"]
    assert record["own_total"] is None and None not in record["written_scores"]


def test_one_score_in_doubt_holds_back_the_players_own_total_until_it_is_answered():
    marks = seen(WITH_SCORES)
    assert scored(marks)[0].unchecked_total == MISREAD.total
    smudge_score(marks, 1)
    (result,) = scored(marks)
    assert result.unchecked_total is None and "report.own_total_only" not in [note.key for note in result.notes]
    (result,) = scored(marks, answers={Mark(Field.SCORE, 1): MISREAD.scores[1]})
    assert result.unchecked_total == MISREAD.total


def test_the_tables_page_tells_of_the_blur_and_offers_the_camera(room, sheet):
    table = screen(room, table_of(sheet))
    assert "hold still" in table.words and "What a village" not in table.words
    assert [(button.kind, button.url) for button in table.main] == [("camera", f"{sheet}/photo?retake")]


def test_the_camera_stays_on_offer_after_an_answer_and_still_replaces_the_photo(room, sheet):
    room.post(f"{sheet}/answers", set=f"total={GAME.total}")
    shown = screen(room, sheet)
    assert "take it again" in shown.words and not shown.has("retake")
    room.upload(shown.offers("photo?retake").url, GAME)
    assert room.totals(table_of(sheet)) == [(None, GAME.total)]


def test_the_questions_offer_the_camera_and_typing_the_scores(room):
    marks = seen(replace(WITH_SCORES, rolls=MISREAD.rolls))
    for turn in range(1, 10):
        marks.digits[f"score.{turn}"][0] = probabilities("digits", "7", "9", 0.45)
    sheet = send_shaken(room, marks)
    shown = screen(room, f"{sheet}?asking")
    buttons = [button.url for button in shown.buttons if not button.in_menu]
    assert "/answers" in shown.main[0].url
    assert f"{sheet}/photo?retake" in buttons and f"{sheet}/scores" in buttons


def test_a_player_who_types_the_scores_is_not_sent_back_to_the_camera(room, sheet):
    typed = {f"score{turn}": MISREAD.scores[turn] for turn in range(1, 10)}
    assert not screen(room, room.post(f"{sheet}/scores", **typed).location).has("retake")


def test_scores_for_turns_whose_drawings_are_too_faint_bring_advice_on_a_sharp_photo():
    marks = seen(replace(WITH_SCORES, rolls=MISREAD.rolls))
    assert not scored(marks)[0].retake
    for cell in MISREAD.village.drawn():
        if MISREAD.turns[cell] > 6:
            marks.drawings[cell] = probabilities("drawings", ".")
    assert scored(marks)[0].retake.key == "error.advice_faint"


def test_a_slip_is_only_called_possible_while_a_mark_is_in_question(room):
    slipped, _ = games.with_wrong_project(MISREAD, np.random.default_rng(0))
    marks = seen(games.without_scores(slipped))
    clear_cell, unclear_cell = slipped.cells_numbered(0)
    project = slipped.village.cells[unclear_cell]
    (other,) = set("HFL") - {project.value, slipped.village.cells[clear_cell].value}
    marks.drawings[unclear_cell] = probabilities("drawings", project.value, other, 0.45)
    sheet = send_shaken(room, marks)
    assert "unless we misread" in room.words(sheet) and "not quite allowed" not in room.words(sheet)
    room.post(f"{sheet}/answers", set=f"{CELL_NAMES[unclear_cell]}={project.word}")
    assert "unless we misread" not in room.words(sheet) and "not quite allowed" in room.words(sheet)
