"""The rules' help, tested on made-up probabilities so that no network is involved."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import probabilities, scan_of, scored, seen

from training.simulator.games import play, with_wrong_project, without_scores, without_turns
from village.game.board import BASIC, CELL_NAMES
from village.game.marks import NO_ROLLS, Field, Mark
from village.game.rules import TURNS
from village.scoring.breakdown import score_game
from village.table.entry import Entry, Typed
from village.table.table_scoring import score_table

GAME = play(np.random.default_rng(5))


def drawn_in(turn):
    return next(cell for cell in GAME.village.drawn() if GAME.turns[cell] == turn and GAME.village.cells[cell] in BASIC)


def test_the_rules_mend_an_unclear_drawing_die_and_turn_number_without_a_question():
    marks, cell, numbered = seen(GAME), drawn_in(2), drawn_in(4)
    right = GAME.village.cells[cell]
    marks.drawings[cell] = probabilities("drawings", right.value, next(p.value for p in BASIC if p is not right), 0.7)
    marks.digits[f"turn.{CELL_NAMES[numbered]}"] = [probabilities("digits", "4", "9", 0.99)]
    marks.digits["die.5.1"] = [probabilities("digits", str(GAME.rolls[5][0]), str(GAME.rolls[5][0] % 6 + 1), 0.95)]
    (result,) = scored(marks)
    assert (result.status, result.game) == ("scored", GAME)
    assert [note.say() for note in result.notes] == [f"{CELL_NAMES[numbered]} looks numbered 9, but only turn 4 fits."]


@pytest.mark.parametrize("seed", range(8))
def test_clear_ink_wins_over_the_rules(seed):
    wrong, cell = with_wrong_project(GAME, np.random.default_rng(seed))
    (result,) = scored(seen(wrong))
    assert (result.status, result.game, result.questions) == ("review", wrong, ())
    assert [found.cell for found in result.breakdown.rule_breaks] == [CELL_NAMES[cell]]


def test_fairly_clear_ink_against_the_rules_is_asked_about_and_the_answer_settles_it():
    wrong, cell = with_wrong_project(GAME, np.random.default_rng(0))
    marks, mark = seen(without_scores(wrong)), Mark(Field.DRAWING, cell)
    marks.drawings[cell] = probabilities(
        "drawings", wrong.village.cells[cell].value, GAME.village.cells[cell].value, 0.002
    )
    (result,) = scored(marks)
    assert (result.status, [question.mark for question in result.questions]) == ("review", [mark])
    (result,) = scored(marks, answers={mark: GAME.village.cells[cell]})
    assert (result.status, result.total) == ("scored", GAME.total)


def test_a_forgotten_drawing_is_never_invented_in_an_empty_cell_to_fit_the_written_scores():
    cell = drawn_in(1)
    marks = seen(GAME.with_mark(Mark(Field.DRAWING, cell), None))
    marks.drawings[cell] = probabilities("drawings", ".", GAME.village.cells[cell].value, 0.002)
    assert scored(marks)[0].status == "review"


def test_a_plainly_wrong_turn_number_is_named():
    cell = drawn_in(5)
    (result,) = scored(seen(GAME.with_mark(Mark(Field.TURN, cell), 4)))
    assert [(found.kind, found.cell) for found in result.breakdown.rule_breaks] == [("turn_number", CELL_NAMES[cell])]


@pytest.mark.parametrize("share", [0.3, 0.05])
def test_a_setup_drawing_is_asked_about_exactly_when_it_changes_the_total(share):
    asked = set()
    for seed in range(12):
        game = without_scores(play(np.random.default_rng(seed)))
        cell, other = (cell for cell in game.village.drawn() if game.turns[cell] == 0)
        rival = next(p for p in BASIC if p not in (game.village.cells[cell], game.village.cells[other]))
        marks = seen(game)
        marks.drawings[cell] = probabilities("drawings", game.village.cells[cell].value, rival.value, share)
        totals = {
            score_table([Entry("", Typed(one))])[0].total
            for one in (game, game.with_mark(Mark(Field.DRAWING, cell), rival))
        }
        assert bool(scored(marks)[0].questions) == (len(totals) > 1)
        asked.add(len(totals))
    assert asked == {1, 2}


def test_an_unclear_score_is_no_miscount_but_a_clear_one_is():
    marks, units = seen(GAME), str(GAME.scores[5] % 10)
    marks.digits["score.5"][1] = probabilities("digits", units, str((int(units) + 1) % 10), 0.9)
    assert scored(marks)[0].breakdown.miscounts == ()
    miscounted = replace(GAME.with_mark(Mark(Field.SCORE, 5), GAME.scores[5] + 1), total=GAME.total + 1)
    (result,) = scored(seen(miscounted))
    assert (result.status, result.total, [found.turn for found in result.breakdown.miscounts]) == (
        "scored",
        GAME.total,
        [5],
    )


def test_illegible_dice_count_as_missing_and_are_not_made_up():
    marks = seen(GAME)
    marks.digits.update({name: [[0.08] * 10 + [0.1, 0.1]] for name in marks.digits if name.startswith("die")})
    (result,) = scored(marks)
    assert (result.game.rolls, result.total) == (NO_ROLLS, GAME.total)


def test_a_reading_that_contradicts_the_ink_all_over_is_not_trusted():
    marks = seen(GAME)
    for turn in range(1, 8):
        marks.digits[f"turn.{CELL_NAMES[drawn_in(turn)]}"] = [probabilities("digits", str(turn), "9", 0.995)]
    assert scored(marks)[0].status == "review"


def test_a_score_in_the_left_hand_box_counts():
    marks = seen(without_turns(GAME))
    for name, boxes in marks.digits.items():
        if name.startswith("score") and np.argmax(boxes[0]) == 10:
            boxes.reverse()
    assert scored(marks)[0].total == GAME.total


def test_the_dice_tell_which_way_is_up():
    marks = seen(without_turns(GAME))
    upside_down = replace(marks, drawings=marks.drawings[::-1])
    scan = scan_of(upside_down, replace(marks, cost=2), is_our_layout=False)
    # The player remembers no turn, so any question would be about the reading.
    (result,) = score_table([Entry("photo", scan, forgotten=frozenset(TURNS))])
    assert (result.status, result.game.village, result.total) == ("scored", GAME.village, GAME.total)


@pytest.mark.parametrize(("total_share", "asked"), [(0.5, True), (0.0, False)])
def test_an_unclear_total_is_no_check_on_a_fairly_clear_score(total_share, asked):
    written = without_turns(GAME)
    # This finds a score that another legal building order would change in its last digit alone.
    turn, other = next(
        (turn, other)
        for turn in TURNS[1:]
        for other in range(10)
        if other != GAME.scores[turn] < 10
        and (GAME.total + other - GAME.scores[turn]) // 10 == GAME.total // 10
        and not score_game(replace(written.with_mark(Mark(Field.SCORE, turn), other), total=None)).slips
    )
    other_total = GAME.total + other - GAME.scores[turn]
    marks = seen(written)
    marks.digits[f"score.{turn}"][-1] = probabilities("digits", str(GAME.scores[turn]), str(other), 0.08)
    marks.digits["total"][-1] = probabilities("digits", str(GAME.total % 10), str(other_total % 10), total_share)
    (result,) = scored(marks)
    # An answer about either number settles both.
    either = (Mark(Field.SCORE, turn), Mark(Field.TOTAL))
    assert [question.mark in either for question in result.questions] == [True] * asked
