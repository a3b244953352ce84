"""The sheet as its own legend, on made-up embeddings."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import embedding, in_one_hand, probabilities, scored

from training.simulator.games import play, with_wrong_project, without_scores, without_turns
from village.formats.json_record_writer import record
from village.game.board import CELL_NAMES, PROJECTS
from village.game.marks import NO_ROLLS, Field, Game, Mark
from village.words import Lang

GAMES = [play(np.random.default_rng(seed)) for seed in (5, 6, 8, 9)]
GAME = GAMES[0]


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("basis", [without_scores, without_turns])
@pytest.mark.parametrize("shapes", ["****", "HF*S", "**/*", "HLLS", "FHLS"])
def test_the_dice_say_which_look_is_which_project(game, basis, shapes):
    (result,) = scored(in_one_hand(basis(game), shapes))
    assert (result.status, result.game.village, result.total) == ("scored", game.village, game.total)


@pytest.mark.parametrize("unused", "/X?*")
@pytest.mark.parametrize("basis", [without_scores, without_turns])
def test_a_mark_in_every_unused_cell_means_nothing(unused, basis):
    (result,) = scored(in_one_hand(basis(GAME), unused=unused))
    assert (result.status, result.game.village) == ("scored", GAME.village)


def test_colour_alone_can_tell_the_projects_apart():
    marks = in_one_hand(GAME, "LLLL")
    pens = dict(zip(PROJECTS, ([0.45, 0.45, 0.1], [0.4, 0.15, 0.45], [0.1, 0.3, 0.6], [0.65, 0.3, 0.05]), strict=True))
    marks.looks["drawings"] = [project and embedding(0, cell) for cell, project in enumerate(GAME.village.cells)]
    marks.colours = [project and pens[project] for project in GAME.village.cells]
    (result,) = scored(marks)
    assert (result.status, result.game.village) == ("scored", GAME.village)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shapes", ["HFLS", "****"])
def test_a_drawing_that_looks_like_this_players_lakes_is_a_lake_whatever_the_dice_asked(seed, shapes):
    wrong, cell = with_wrong_project(GAME, np.random.default_rng(seed))
    (result,) = scored(in_one_hand(wrong, shapes))
    assert result.game.village == wrong.village
    assert [found.cell for found in result.breakdown.rule_breaks] == [CELL_NAMES[cell]]


def test_an_unclear_setup_drawing_is_read_by_its_likeness_to_the_rest():
    game = without_scores(GAME)
    for cell in (cell for cell in game.village.drawn() if game.turns[cell] == 0):
        for rival in set("HFL") - {game.village.cells[cell].value}:
            marks = in_one_hand(game)
            marks.drawings[cell] = probabilities("drawings", game.village.cells[cell].value, rival, 0.7)
            (result,) = scored(marks)
            assert (result.status, result.game.village) == ("scored", game.village)


def test_without_dice_each_sign_is_asked_about_once_and_an_answer_names_all_its_cells():
    marks, answers = in_one_hand(Game(GAME.village), "****"), {}
    (result,) = scored(marks)
    assert result.status == "incomplete" and "Are these your" in result.questions[0].text.say()
    assert len(record([result], Lang.EN)["sheets"][0]["unsure"]) == len(GAME.village.drawn())
    while result.questions:
        mark = result.questions[0].mark
        answers[mark] = GAME.marks()[mark]
        (result,) = scored(marks, answers=answers)
    assert result.game.village == GAME.village and len(answers) <= len(PROJECTS)


def test_correcting_one_plain_drawing_does_not_rename_its_look_alikes():
    wrong, cell = with_wrong_project(GAME, np.random.default_rng(0))
    for game in (GAME, replace(GAME, rolls=NO_ROLLS)):
        answer = {Mark(Field.DRAWING, cell): wrong.village.cells[cell]}
        assert scored(in_one_hand(without_scores(game)), answers=answer)[0].game.village == wrong.village
