"""Finds the likeliest game behind a sheet's marks, and the doubts that a person must settle."""

from __future__ import annotations

from dataclasses import replace

from village.game.marks import Game
from village.reading.candidates import Candidate
from village.reading.costs import COSTS, Costs
from village.reading.habits import with_blank_zeros
from village.reading.questions import beyond_the_ink, risk
from village.reading.questions.overruled import is_only_fit, overruled_drawings, overruled_numbers
from village.reading.questions.rival_scorer import RivalScorer
from village.reading.questions.searched_sheet import SearchedSheet, search_sheet
from village.reading.scan import Scan
from village.reading.sheet_evidence import Context
from village.reading.sheet_reading import Answers, Doubt, Habit, Overruled, Reading, RollCosts


def reconstruct(
    scan: Scan, answers: Answers, rolls: RollCosts | None = None, costs: Costs = COSTS
) -> Reading:
    """Returns the likeliest reading of a scanned sheet, with its score and its doubts.

    `answers` has the marks that a person has already settled. `rolls` has the table's dice, if
    they are to replace the dice that are written on the sheet.
    """
    searched = search_sheet(scan, Context(answers, rolls, costs))
    odds = risk.weigh_rivals(searched)
    weighted_odds = risk.weighted_by_harm(odds, searched)
    reading = _reading(searched, _doubts(searched, weighted_odds))
    return replace(reading, chance_of_error=risk.risk_of(odds), risk=risk.risk_of(weighted_odds))


def _doubts(searched: SearchedSheet, rival_odds: risk.RivalOdds) -> tuple[Doubt, ...]:
    """Returns what only the player can know, followed by whatever else the risk calls for."""
    likeliest = searched.likeliest
    settled_marks = set(likeliest.hypothesis.sheet.answers)
    doubts = []
    for doubt in beyond_the_ink.doubts_about(likeliest, searched.breakdown):
        if doubt.mark not in settled_marks:
            doubts.append(doubt)
            settled_marks.update(risk.marks_settled_by(doubt))
    remaining_odds = risk.without_rivals_about(settled_marks, rival_odds)
    return (*doubts, *risk.doubts_to_remove_risk(remaining_odds, likeliest))


def _reading(searched: SearchedSheet, asked: tuple[Doubt, ...]) -> Reading:
    """Returns the finished reading of the likeliest candidate."""
    likeliest = searched.likeliest
    game = likeliest.game
    habits = likeliest.habits
    score = searched.score
    # Running out of budget is not enough to call a sheet hard to read, because a clear sheet with
    # many slips also takes a long search.
    is_hard_to_read = searched.ran_out and bool(asked)
    if not is_hard_to_read and not searched.breakdown.exhaustive:
        score = score.thorough()

    with_zeros = None if score(game).order_is_known else with_blank_zeros(game)
    if with_zeros and not is_hard_to_read:
        breakdown = score(with_zeros)
        if not breakdown.miscounts and not breakdown.misunderstandings:
            game = with_zeros
            habits = habits | {Habit.ZEROS_LEFT_BLANK}

    overruled = () if is_hard_to_read else _overruled_marks(likeliest, game, asked, score)
    sheet = likeliest.hypothesis.sheet
    breakdown = score(game)
    return Reading(
        game=game,
        breakdown=breakdown,
        doubts=asked,
        view_index=sheet.view_index,
        overruled=overruled,
        habits=habits,
        hard_to_read=is_hard_to_read,
        work=score.budget.spent,
        summed_rolls=tuple(turn for turn in sheet.summed_rolls if turn <= breakdown.last_turn),
    )


def _overruled_marks(
    likeliest: Candidate, game: Game, asked: tuple[Doubt, ...], score: RivalScorer
) -> tuple[Overruled, ...]:
    """Returns the marks that were read against their ink, except those that we will ask about."""
    ink_by_mark = overruled_numbers(likeliest) | overruled_drawings(likeliest)
    asked_marks = {doubt.mark for doubt in asked}
    return tuple(
        Overruled(mark, ink, is_only_fit(game, mark, score))
        for mark, ink in ink_by_mark.items()
        if mark not in asked_marks
    )
