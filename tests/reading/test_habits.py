"""Habits and a player's own digits, on made-up probabilities."""

from dataclasses import replace
from itertools import accumulate

import numpy as np
import pytest
from made_up import embedding, in_one_hand, letters_of, probabilities, scored, seen

from training.simulator.games import play, without_scores, without_turns
from village.game.board import CELL_NAMES
from village.game.marks import Field, Mark

GAME = next(g for g in map(play, map(np.random.default_rng, range(99))) if g.squares and g.scores.count(0) > 1)
BASES = [lambda game: game, without_turns]


def running(game):
    return replace(game, scores=(None, *accumulate(game.scores[1:])))


def is_clean(result):
    return (result.status, result.total, result.breakdown.miscounts) == ("scored", GAME.total, ())


@pytest.mark.parametrize("basis", BASES)
def test_running_totals_are_one_habit_and_not_nine_miscounts(basis):
    (result,) = scored(seen(basis(running(GAME))))
    assert is_clean(result) and result.game.scores == GAME.scores
    assert "running totals" in result.notes[0].say()


@pytest.mark.parametrize("basis", BASES)
def test_under_running_totals_one_given_score_is_that_turns_points_and_nine_may_be_either(basis):
    marks = seen(basis(running(GAME)))
    for game, turns in ((GAME, [6]), (GAME, range(1, 10)), (running(GAME), range(1, 10))):
        (result,) = scored(marks, answers={Mark(Field.SCORE, turn): game.scores[turn] for turn in turns})
        assert is_clean(result) and result.game.scores == GAME.scores


def test_a_miscount_in_running_totals_is_named_once_in_its_turn():
    game = replace(GAME.with_mark(Mark(Field.SCORE, 4), GAME.scores[4] + 2), total=GAME.total + 2)
    (result,) = scored(seen(running(game)))
    assert (result.total, [found.turn for found in result.breakdown.miscounts]) == (GAME.total, [4])


@pytest.mark.parametrize("basis", BASES)
def test_a_count_of_squares_is_not_a_miscount(basis):
    assert is_clean(scored(seen(basis(replace(GAME, squares=GAME.squares // 10))))[0])


def test_a_count_of_squares_that_was_added_as_points_is_a_miscount():
    count = GAME.squares // 10
    (result,) = scored(seen(replace(GAME, squares=count, total=GAME.total - GAME.squares + count)))
    assert result.total == GAME.total and (result.breakdown.miscounts or result.questions)


def test_zeros_left_blank_are_vouched_for_by_the_total():
    blanks = replace(without_turns(GAME), scores=tuple(score or None for score in GAME.scores))
    (result,) = scored(seen(blanks))
    assert is_clean(result) and result.game.scores == GAME.scores
    assert scored(seen(replace(blanks, total=None)))[0].game.scores == blanks.scores


@pytest.mark.parametrize("basis", BASES)
def test_a_slash_is_not_this_players_1(basis):
    marks = in_one_hand(basis(replace(GAME, total=None)))
    for turn in (turn for turn, score in enumerate(GAME.scores) if score == 0):
        marks.digits[f"score.{turn}"][1] = probabilities("digits", "/", "1", 0.5)
        marks.looks[f"score.{turn}"][1] = embedding(30, turn)
    assert is_clean(scored(marks)[0])


def test_a_digit_that_is_always_misread_is_settled_by_the_rules():
    game = without_scores(GAME)
    marks = in_one_hand(game)
    for name, text in letters_of(game).items():
        if text == "6":
            marks.digits[name] = [probabilities("digits", "6", "5", 0.9995)]
    (result,) = scored(marks)
    assert is_clean(result) and (result.game.rolls, result.game.turns) == (game.rolls, game.turns)


def test_lines_inside_the_drawings_that_look_like_figures_are_set_aside():
    marks, rng = seen(without_turns(GAME)), np.random.default_rng(0)
    for cell in GAME.village.drawn():
        marks.digits[f"turn.{CELL_NAMES[cell]}"] = [[*rng.dirichlet(np.full(10, 0.3)).tolist(), 0, 0, 0]]
    assert is_clean(scored(marks)[0])


def test_scores_that_are_something_else_are_set_aside_if_the_total_agrees_and_else_kept_and_asked_about():
    odd = replace(GAME, scores=(None, 40, 2, 55, 7, 61, 3, 90, 44, 1))
    (result,) = scored(seen(odd))
    assert is_clean(result) and "not checked" in result.notes[0].say()
    (result,) = scored(seen(replace(odd, total=None)))
    assert (result.status, result.total, result.game.scores) == ("review", GAME.total, odd.scores)
    # Once the player has confirmed one of the odd numbers, we believe the others.
    asked = result.questions[0].mark
    (result,) = scored(seen(replace(odd, total=None)), answers={asked: odd.marks()[asked]})
    assert (result.status, result.total, result.game.scores) == ("scored", GAME.total, odd.scores)


def test_clear_scores_that_no_rule_explains_are_kept_and_each_is_named():
    scores = [score + 1 + turn % 2 for turn, score in enumerate(GAME.scores[1:])]
    wrong = replace(GAME, scores=(None, *scores), total=sum(scores) + GAME.squares)
    (result,) = scored(seen(wrong))
    assert (result.status, result.total, result.game) == ("scored", GAME.total, wrong)
    assert [found.turn for found in result.breakdown.miscounts] == list(range(1, 10))


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("form", ["{rest}+1", "1+{rest}", "{rest}+1={score}"])
def test_a_score_may_be_written_as_a_sum(basis, form):
    marks, score = seen(basis(replace(GAME, total=None))), GAME.scores[9]
    marks.digits["score.9"] = [probabilities("digits", sign) for sign in form.format(rest=score - 1, score=score)]
    assert is_clean(scored(marks)[0])


@pytest.mark.parametrize("ten", "01?")
def test_turns_may_be_numbered_from_one_to_ten(ten):
    marks = seen(GAME)
    for name, turn in zip(CELL_NAMES, GAME.turns, strict=True):
        if turn is not None:
            marks.digits[f"turn.{name}"] = [probabilities("digits", ten if turn == 9 else str(turn + 1))]
    (result,) = scored(marks)
    assert is_clean(result) and "1 to 10" in result.notes[0].say()


def test_a_miscount_that_could_be_our_misreading_is_asked_about_and_then_named():
    right, mark = GAME.scores[5], Mark(Field.SCORE, 5)
    wrong = right + (1 if right % 10 < 9 else -1)
    marks = seen(replace(GAME.with_mark(mark, wrong), total=None))
    marks.digits["score.5"][1] = probabilities("digits", str(wrong % 10), str(right % 10), 4e-5)
    (result,) = scored(marks)
    assert ([q.options for q in result.questions], result.breakdown.miscounts) == ([(wrong, right)], ())
    (result,) = scored(marks, answers={mark: wrong})
    assert (result.status, [found.turn for found in result.breakdown.miscounts]) == ("scored", [5])


def test_a_clear_score_that_is_far_off_is_asked_about_and_a_near_one_is_named():
    mark = Mark(Field.SCORE, 5)
    near, far = (scored(seen(replace(GAME.with_mark(mark, GAME.scores[5] + off), total=None)))[0] for off in (2, 33))
    assert ([found.turn for found in near.breakdown.miscounts], near.questions) == ([5], ())
    assert (far.breakdown.miscounts, [question.mark for question in far.questions]) == ((), [mark])


def test_only_this_fits_is_not_said_where_it_was_not_checked():
    marks = seen(without_turns(GAME))
    first = GAME.rolls[5][0]
    marks.digits["die.5.1"] = [probabilities("digits", str(first), str(first % 6 + 1), 0.99)]
    (result,) = scored(marks)
    assert result.game.rolls == GAME.rolls
    assert "were read as" in result.notes[0].say() and "only" not in result.notes[0].say()
