"""Doubtful presence, hidden marks, and the silent errors that they could lead to, on made-up probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import embedding, in_one_hand, probabilities, scan_of, scored, seen

from training.simulator.games import play, without_scores, without_turns
from village.game.board import BASIC, CELL_NAMES, CELLS
from village.game.marks import NO_ROLLS, Field, Game, Mark
from village.reading.scan import Objection
from village.reading.village_resemblance import objection_to
from village.table.entry import Entry
from village.table.table_scoring import score_table

GAMES = [play(np.random.default_rng(seed)) for seed in (5, 6, 8)]
GAME = GAMES[0]


def drawn_in(game, turn):
    return next(cell for cell in game.village.drawn() if game.turns[cell] == turn and game.village.cells[cell] in BASIC)


def another(project):
    return next(other for other in BASIC if other is not project)


@pytest.mark.parametrize("game", GAMES)
def test_signs_that_seem_likelier_blank_are_found_by_the_rules_and_named_by_their_looks(game):
    marks = in_one_hand(without_turns(game), "****")
    for turn in (2, 5):
        marks.drawings[drawn_in(game, turn)] = probabilities("drawings", ".", "*", 0.25)
    (result,) = scored(marks)
    assert (result.status, result.game.village) == ("scored", game.village)


@pytest.mark.parametrize("game", GAMES)
def test_ghosts_that_seem_likelier_drawn_are_left_out_by_the_rules(game):
    marks = in_one_hand(without_scores(game))
    for cell in [cell for cell in CELLS if not game.village.cells[cell]][:3]:
        marks.drawings[cell], marks.looks["drawings"][cell] = (
            probabilities("drawings", "L", ".", 0.3),
            embedding(2, cell),
        )
    (result,) = scored(marks)
    assert (result.status, result.game.village) == ("scored", game.village)


@pytest.mark.parametrize("shows", ["wrong", "."])
def test_whatever_shows_of_a_hidden_cell_no_slip_is_named_and_the_note_says_what_hides_it(shows):
    marks, cell = seen(without_scores(GAME)), drawn_in(GAME, 4)
    marks.drawings[cell] = probabilities(
        "drawings", another(GAME.village.cells[cell]).value if shows == "wrong" else shows
    )
    marks.covers[f"symbol.{CELL_NAMES[cell]}"] = "pencil"
    (result,) = scored(marks)
    assert (result.game.village, result.breakdown.rule_breaks) == (GAME.village, ())
    assert f"Hidden by a pencil, wholly or in part: {CELL_NAMES[cell]}." in [note.say() for note in result.notes]


def test_a_question_about_a_hidden_cell_says_what_hides_it():
    marks, cell = seen(Game(GAME.village)), drawn_in(GAME, 4)
    marks.drawings[cell], marks.covers[f"symbol.{CELL_NAMES[cell]}"] = probabilities("drawings", "?"), "finger"
    (question,) = scored(marks)[0].questions
    assert question.mark == Mark(Field.DRAWING, cell) and question.text.say().endswith("It is hidden by a finger.")


def test_a_hidden_roll_is_given_back_by_its_drawings_but_glare_on_empty_boxes_makes_up_no_dice():
    for game in (GAME, replace(GAME, rolls=NO_ROLLS)):
        marks = seen(game)
        marks.digits["die.4.1"] = marks.digits["die.4.2"] = [probabilities("digits", "?")]
        (result,) = scored(marks)
        assert result.game.rolls == game.with_mark(Mark(Field.ROLL, 4), None).rolls
        assert result.total == GAME.total and 4 in result.breakdown.inferred_rolls


@pytest.mark.parametrize(("first_as_8", "second_as_8"), [(5e-3, 5e-4), (0.33, 0.03)])
def test_of_two_numbers_that_look_the_same_neither_is_overruled_without_asking(first_as_8, second_as_8):
    asked = 0
    for seed in range(40):
        game = without_scores(play(np.random.default_rng(seed)))
        pairs = [
            (first, second)
            for first in game.village.drawn()
            for second in game.village.drawn()
            if (game.turns[first], game.turns[second]) == (7, 8)
            and (first % 6, game.village.cells[first]) == (second % 6, game.village.cells[second])
        ]
        for first, second in pairs[:1]:
            marks = seen(game)
            marks.digits[f"turn.{CELL_NAMES[first]}"] = [probabilities("digits", "7", "8", first_as_8)]
            marks.digits[f"turn.{CELL_NAMES[second]}"] = [probabilities("digits", "7", "8", second_as_8)]
            (result,) = scored(marks)
            assert result.questions or result.total == play(np.random.default_rng(seed)).total
            asked += bool(result.questions)
    assert asked


def test_a_clear_drawing_that_the_dice_and_the_scores_contradict_is_never_passed_over_in_silence():
    for turn in (1, 2, 4, 5):
        cell = drawn_in(GAME, turn)
        misread = GAME.with_mark(Mark(Field.DRAWING, cell), another(GAME.village.cells[cell]))
        (result,) = scored(seen(misread))
        assert result.questions or not result.breakdown.miscounts
        said = [item.text.say() for item in (*result.questions, *result.breakdown.rule_breaks)]
        assert CELL_NAMES[cell] in " ".join(said + [note.say() for note in result.notes])


def test_like_marks_are_never_split_between_projects_without_asking():
    """This player's forests resemble their houses, and two that the dice call forests are plainly houses."""
    game = GAMES[1]
    marks = in_one_hand(without_turns(game), "****")
    forests = [cell for cell in CELLS if game.village.cells[cell] is BASIC[1]]
    for cell in forests:
        between = np.add(embedding(0, cell), embedding(1, cell))
        marks.looks["drawings"][cell] = (between / np.linalg.norm(between)).tolist()
    assert scored(marks)[0].status == "scored"
    for cell in forests[:2]:
        marks.looks["drawings"][cell] = embedding(0, cell)
    first = scored(marks)[0].questions[0].mark
    assert first.at in forests[:2]
    (result,) = scored(marks, answers={first: BASIC[0]})
    (second,) = set(forests[:2]) - {first.at}
    assert result.game.village.cells[second] is BASIC[0] or Mark(Field.DRAWING, second) in [
        question.mark for question in result.questions
    ]


def test_a_drawing_that_the_rules_settle_against_its_ink_is_mentioned():
    marks, cell = seen(GAME), drawn_in(GAME, 2)
    project = GAME.village.cells[cell]
    marks.drawings[cell] = probabilities("drawings", another(project).value, project.value, 0.1)
    (result,) = scored(marks)
    assert result.status == "scored" and result.notes[0].say().startswith(f"{CELL_NAMES[cell]} is unclear:")


def grid_of(signs, shape="*"):
    """Another board, with an embedding for each number in `signs`."""
    marks = seen(Game(GAME.village))
    marks.digits, marks.drawings = {}, [probabilities("drawings", "." if sign is None else shape) for sign in signs]
    marks.looks["drawings"] = [None if sign is None else embedding(sign, cell) for cell, sign in enumerate(signs)]
    return scan_of(marks, is_our_layout=False)


@pytest.mark.parametrize(
    ("signs", "shape", "objection"),
    [
        ([cell % 3 if cell < 23 else None for cell in CELLS], "*", None),
        ([cell % 2 if cell < 4 else None for cell in CELLS], "*", None),
        ([0 if cell < 20 else None for cell in CELLS], "L", Objection.FEW_KINDS),
        ([cell % 10 for cell in CELLS], "*", Objection.MANY_KINDS),
        (list(CELLS), "?", Objection.WRITING),
    ],
)
def test_which_grids_do_not_look_like_a_village(signs, shape, objection):
    assert objection_to(grid_of(signs, shape).views[0]) is objection


def test_the_dice_overrule_an_objection_only_if_they_explain_the_grid():
    signs = [project and "HFLS".index(project.value) for project in GAME.village.cells]
    scan = replace(grid_of(signs), objection=Objection.OTHER_SIZE)

    def with_dice(rolls):
        dice = {Mark(Field.ROLL, turn): roll for turn, roll in enumerate(rolls) if roll}
        return score_table([Entry("grid.jpg", scan, answers=dice)])[0]

    assert with_dice(GAME.rolls).game.village == GAME.village
    assert "the dice do not explain it" in with_dice(GAMES[1].rolls).entry.failure.say()
    assert "If it is a village, give its dice" in with_dice(NO_ROLLS).entry.failure.say()
    table = score_table([Entry("grid.jpg", scan), Entry("ours.jpg", scan_of(seen(GAME)))])
    assert [result.game.village for result in table] == [GAME.village] * 2


@pytest.mark.parametrize("turn", [0, 8])
def test_a_clear_die_that_we_misread_is_not_blamed_on_the_player(turn):
    for seed in range(8):
        game = without_turns(play(np.random.default_rng(seed)))
        marks = seen(game)
        another_face = game.rolls[turn][0] % 6 + 1
        marks.digits[f"die.{turn}.1"] = [probabilities("digits", str(another_face))]
        (result,) = scored(marks)
        assert result.questions or not result.breakdown.slips, seed


def test_a_turn_number_that_strays_into_the_next_cell_of_another_board_is_asked_about():
    asked = 0
    for seed in range(60):
        game = play(np.random.default_rng(seed))
        for upper in game.village.drawn():
            lower = upper + 6
            if lower not in CELLS or game.village.cells[upper] is not game.village.cells[lower]:
                continue
            # The upper drawing seems to have no number, and its number is seen in the lower cell.
            strayed = without_scores(game).with_mark(Mark(Field.TURN, lower), game.turns[upper])
            scan = scan_of(seen(strayed.with_mark(Mark(Field.TURN, upper), None)), is_our_layout=False)
            (result,) = score_table([Entry("photo", scan)])
            assert result.questions or result.total == game.total, seed
            asked += bool(result.questions)
            break
        if asked == 3:
            break
    assert asked == 3
