"""When a poor photo is blamed in place of the player, on made-up probabilities."""

import io
from dataclasses import replace

import numpy as np
import pytest
from made_up import probabilities, scan_of, seen

from training.simulator import games
from village.formats.saved_scan import scan_from_json, scan_to_json
from village.game.board import CELL_NAMES, Project
from village.game.marks import Field, Game, Mark
from village.game.rules import TURNS, Roll
from village.reading.scan import PhotoAdvice
from village.reading.sheet_reading import Doubt
from village.reports.as_html import report_html
from village.reports.as_text import brief_text, table_text
from village.table.entry import Entry, Typed
from village.table.reading_cache import Reader
from village.table.table_scoring import score_table
from village.terminal.asking import ask
from village.words import Lang

GAME = games.play(np.random.default_rng(3))
BASIC_CELLS = [cell for cell in GAME.village.drawn() if GAME.village.cells[cell] is not Project.SQUARE]


def with_unclear_cells(count, cover=None):
    """With no dice and no turn numbers, nothing can settle an unclear drawing."""
    marks = seen(Game(GAME.village))
    for cell in BASIC_CELLS[:count]:
        letter = GAME.village.cells[cell].value
        marks.drawings[cell] = probabilities("drawings", letter, "L" if letter == "H" else "H", 0.45)
        if cover:
            marks.covers[f"symbol.{CELL_NAMES[cell]}"] = cover
    return marks


def result_of(marks, advice, answers=None):
    scan = replace(scan_of(marks), advice=advice)
    (result,) = score_table([Entry("photo.jpg", scan, answers=answers or {}, forgotten=frozenset(TURNS))])
    return result


def said(result):
    return " ".join(text.say() for text in (*result.notes, *(question.text for question in result.questions)))


@pytest.mark.parametrize("advice", PhotoAdvice)
def test_a_poor_photo_that_reads_right_gets_no_advice(advice):
    result = result_of(seen(GAME), advice)
    assert (result.status, result.total, result.retake, result.notes) == ("scored", GAME.total, None, ())


@pytest.mark.parametrize(
    ("advice", "words"),
    [(PhotoAdvice.STILL, "hold still"), (PhotoAdvice.CLOSER, "closer"), (PhotoAdvice.LIGHT, "dark")],
)
def test_advice_comes_first_and_in_place_of_many_questions(advice, words):
    result = result_of(with_unclear_cells(6), advice)
    assert len(result.questions) == 6 and words in result.retake.say() and words in result.notes[0].say()
    text = table_text([result], Lang.EN)
    assert words in text.splitlines()[2] and text.count("What is drawn") == 1
    for other in (brief_text([result], Lang.EN), report_html([result], Lang.EN)):
        assert words in other and "What is drawn" not in other and "more question" not in other


def test_one_question_is_less_trouble_than_a_new_photo():
    result = result_of(with_unclear_cells(1), PhotoAdvice.STILL)
    assert (result.retake, len(result.questions)) == (None, 1) and "hold still" in result.notes[-1].say()


def test_a_good_photo_of_unclear_drawings_is_not_blamed():
    result = result_of(with_unclear_cells(6), None)
    assert result.retake is None and table_text([result], Lang.EN).count("What is drawn") == 6


def test_a_person_who_has_answered_a_question_gets_the_others():
    cell = BASIC_CELLS[0]
    result = result_of(with_unclear_cells(6), PhotoAdvice.STILL, {Mark(Field.DRAWING, cell): GAME.village.cells[cell]})
    assert result.retake is None and table_text([result], Lang.EN).count("What is drawn") == 5


def test_a_typed_list_of_scores_is_not_such_an_answer():
    scores = {Mark(Field.SCORE, turn): GAME.scores[turn] for turn in TURNS[1:]}
    assert result_of(with_unclear_cells(6), PhotoAdvice.STILL, scores).retake


@pytest.mark.parametrize("cover", ["pencil", "glare"])
@pytest.mark.parametrize("count", [1, 4])
def test_what_hides_a_mark_is_named_only_in_a_sharp_photo(cover, count):
    sharp = result_of(with_unclear_cells(count, cover), None)
    assert cover in said(sharp) and bool(sharp.retake) == (count == 4)
    for advice in (PhotoAdvice.STILL, PhotoAdvice.CLOSER):
        assert cover not in said(result_of(with_unclear_cells(count, cover), advice))


def without_forests():
    marks = seen(games.without_turns(GAME))
    for cell, project in enumerate(GAME.village.cells):
        if project is Project.FOREST:
            marks.drawings[cell] = probabilities("drawings", ".")
    return marks


def test_a_pen_that_a_scan_has_lost_is_not_blamed_on_the_player():
    assert "darker pen" in result_of(without_forests(), None).retake.say()
    result = result_of(without_forests(), PhotoAdvice.COLOUR)
    assert "in colour" in result.retake.say() and not result.breakdown.slips and result.status != "scored"


def test_a_scan_without_colour_is_not_blamed_for_other_trouble():
    assert "colour" not in said(result_of(with_unclear_cells(6), PhotoAdvice.COLOUR))


@pytest.mark.parametrize("advice", PhotoAdvice)
def test_advice_is_saved_with_a_reading(advice):
    saved = scan_to_json(replace(scan_of(seen(GAME)), advice=advice))
    assert scan_from_json(saved, [None]).advice is advice


@pytest.mark.parametrize(("typed", "goes_on"), [("\n", False), ("y\n\n\n", True)])
def test_the_terminal_asks_its_questions_only_if_the_person_keeps_the_photo(monkeypatch, capsys, typed, goes_on):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    ask([result_of(with_unclear_cells(6), PhotoAdvice.STILL)], False, Reader(), Lang.EN)
    before, _, after = capsys.readouterr().err.partition("Go on with this photo")
    assert "hold still" in before and "What is drawn" not in before
    assert ("What is drawn" in after, "dice" in after) == (goes_on, goes_on)


def question_about(mark, *others):
    doubt = Doubt(mark, (GAME.marks()[mark], *others))
    (result,) = score_table([Entry("game.json", Typed(GAME, (doubt,)))])
    (question,) = result.questions
    return question


def test_a_question_offers_each_answer_once():
    score, roll = GAME.scores[4], GAME.rolls[4]
    question = question_about(Mark(Field.SCORE, 4), score)
    assert (question.options, question.text.say()) == ((score,), f"Turn 4: is the written score {score}?")
    assert question_about(Mark(Field.ROLL, 4), Roll(roll.second, roll.first)).options == (roll,)


def test_a_question_offers_only_its_likeliest_numbers():
    question = question_about(Mark(Field.SCORE, 4), *range(50, 60))
    assert question.options == (GAME.scores[4], 50, 51, 52)
    assert question.text.say().endswith("50, 51, 52 or something else?")
