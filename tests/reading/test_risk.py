"""The one number that decides whether we ask, on made-up probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import probabilities, scan_of, seen

from training.simulator.games import play, without_scores
from village.game.board import BASIC
from village.game.marks import Field, Mark
from village.reading.costs import COSTS
from village.reading.questions.risk import doubts_to_remove_risk, risk_of, weighted_by_harm
from village.reading.questions.rivals import Rival
from village.reading.questions.searched_sheet import search_sheet
from village.reading.reconstruct import reconstruct
from village.reading.sheet_evidence import Context
from village.scoring.breakdown import score_game


def setup_that_matters():
    """Returns a game, a drawing of its setup, and another legal project for that drawing which changes the total."""
    for seed in range(20):
        game = without_scores(play(np.random.default_rng(seed)))
        first, second = game.cells_numbered(0)
        (other,) = set(BASIC) - {game.village.cells[first], game.village.cells[second]}
        mark = Mark(Field.DRAWING, first)
        if score_game(game.with_mark(mark, other)).total != score_game(game).total:
            return game, mark, other
    raise AssertionError("no such game")


GAME, SETUP_MARK, OTHER_PROJECT = setup_that_matters()


def with_unclear_setup(share):
    marks = seen(GAME)
    marks.drawings[SETUP_MARK.at] = probabilities(
        "drawings", GAME.marks()[SETUP_MARK].value, OTHER_PROJECT.value, share
    )
    return scan_of(marks)


def test_the_risk_falls_as_the_ink_gets_clearer_and_an_answer_removes_it():
    risks = [reconstruct(with_unclear_setup(share), {}).risk for share in (0.4, 0.1, 0.01, 1e-6)]
    assert risks == sorted(risks, reverse=True)
    assert risks[0] > 0.1 and risks[-1] < 0.001
    answered = reconstruct(with_unclear_setup(0.4), {SETUP_MARK: GAME.marks()[SETUP_MARK]})
    assert answered.risk < 0.001 and not answered.doubts


def test_we_ask_exactly_when_the_risk_is_over_the_threshold():
    scan = with_unclear_setup(0.1)
    risk = reconstruct(scan, {}).risk
    wary, bold = (reconstruct(scan, {}, costs=replace(COSTS, max_risk=risk * factor)) for factor in (0.99, 1.01))
    assert [doubt.mark for doubt in wary.doubts] == [SETUP_MARK]
    assert bold.doubts == ()


def test_the_first_question_is_about_the_mark_that_settles_most_and_not_about_the_likeliest_rival():
    likeliest = search_sheet(scan_of(seen(GAME)), Context({}, None, COSTS)).likeliest
    alone, shared, second, third, negligible = (Mark(Field.SCORE, turn) for turn in range(1, 6))
    odds = {
        Rival({alone: 1}): 0.3,
        Rival({second: 1, shared: 2}): 0.2,
        Rival({third: 1, shared: 3}): 0.15,
        Rival({negligible: 1}): 0.001,
    }
    doubts = doubts_to_remove_risk(odds, likeliest)
    assert [(doubt.mark, doubt.options) for doubt in doubts] == [(shared, (None, 2, 3)), (alone, (None, 1))]
    assert risk_of(odds) == pytest.approx(0.651 / 1.651)


@pytest.mark.parametrize(("slips", "answers", "doubts"), [(1, 2, 1), (1, 3, 0), (0, 3, 1)])
def test_thinly_spread_risk_does_not_bring_endless_questions_before_a_slip(slips, answers, doubts):
    drawings = [Mark(Field.DRAWING, cell) for cell in GAME.village.drawn()]
    given = {mark: GAME.marks()[mark] for mark in drawings[:answers]}
    likeliest = search_sheet(scan_of(seen(GAME)), Context(given, None, COSTS)).likeliest
    odds = {Rival({mark: None}): COSTS.max_risk / 2 for mark in drawings[answers:]}
    assert len(doubts_to_remove_risk(odds, replace(likeliest, slips=slips))) == doubts


def test_a_rival_counts_as_a_wrong_total_if_we_supposed_a_drawing_in_a_cell_that_looks_empty():
    marks = seen(GAME)
    faint_cell, *_ = GAME.cells_numbered(4)
    marks.drawings[faint_cell] = probabilities("drawings", ".", GAME.village.cells[faint_cell].value, 0.02)
    searched = search_sheet(scan_of(marks), Context({}, None, COSTS))
    assert searched.likeliest.game.village == GAME.village
    of_faint_cell = Rival({Mark(Field.DRAWING, faint_cell): None})
    of_clear_cell = Rival({SETUP_MARK: None})
    weighted = weighted_by_harm({of_faint_cell: 0.01, of_clear_cell: 0.01}, searched)
    assert weighted == {of_faint_cell: 0.01 * COSTS.wrong_total_weight, of_clear_cell: 0.01}


def test_a_written_total_that_we_ignore_counts_as_a_sign_of_a_wrong_total():
    total = score_game(GAME).total
    scan = scan_of(seen(replace(GAME, total=total + 10)), is_our_layout=False)
    searched = search_sheet(scan, Context({}, None, COSTS))
    assert searched.likeliest.game.total is None and not searched.breakdown.slips
    as_written = Rival({Mark(Field.TOTAL): total + 10})
    as_another_number = Rival({Mark(Field.TOTAL): total + 1})
    weighted = weighted_by_harm({as_written: 0.01, as_another_number: 0.01}, searched)
    assert weighted == {as_written: 0.01 * COSTS.wrong_total_weight, as_another_number: 0.01}


@pytest.mark.parametrize(("ran_out", "weight"), [(False, 1), (True, COSTS.wrong_total_weight)])
def test_a_lone_rival_counts_as_a_wrong_total_if_the_search_ran_out(ran_out, weight):
    searched = replace(search_sheet(scan_of(seen(GAME)), Context({}, None, COSTS)), ran_out=ran_out)
    rival = Rival({SETUP_MARK: OTHER_PROJECT})
    assert weighted_by_harm({rival: 0.01}, searched) == {rival: 0.01 * weight}
