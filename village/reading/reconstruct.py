"""Finds the likeliest game behind a sheet's marks, and the doubts that a person must settle."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf

from village.game.marks import Field, Game, Mark
from village.reading.candidates import Candidate
from village.reading.costs import COSTS, Costs
from village.reading.habits import with_blank_zeros
from village.reading.hypothesis_search import Search
from village.reading.questions import doubts
from village.reading.questions.overruled import (
    is_only_fit,
    overruled_drawings,
    overruled_numbers,
    turns_read_against_ink,
)
from village.reading.questions.rivals import RivalScorer, doubts_from_rivals, most_charitable
from village.reading.scan import Scan
from village.reading.sheet_evidence import Context
from village.reading.sheet_reading import Answers, Doubt, Habit, Overruled, Reading, RollCosts
from village.scoring.evidence import BREAK
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import GAME_WORK

# The search may use this share of a sheet's budget. The rest is for scoring the games it finds.
SEARCH_BUDGET_SHARE = 3 / 4
# A sheet that is hard to read has none of its slips shown, so a rough score is good enough. Scoring
# one of its games gets only this much work.
ROUGH_GAME_WORK = GAME_WORK // 4


def reconstruct(
    scan: Scan, answers: Answers, rolls: RollCosts | None = None, costs: Costs = COSTS
) -> Reading:
    """Returns the likeliest reading of a scanned sheet, with its score and its doubts.

    `answers` has the marks that a person has already settled. `rolls` has the table's dice, if
    they are to replace the dice that are written on the sheet.
    """
    budget = Budget(costs.work)
    search = Search(scan, Context(answers, rolls, costs), budget.part(SEARCH_BUDGET_SHARE))
    candidates = search.within(costs.margin)
    ran_out = search.ran_out(costs.margin)

    work_per_game = GAME_WORK
    if ran_out:
        unclear = doubts.unclear_drawings(candidates[0], costs.margin)
        if _one_for_each_mark(unclear, answers):
            work_per_game = ROUGH_GAME_WORK
    score = RivalScorer(budget, work_per_game)
    likeliest = most_charitable(candidates, score)

    all_doubts = list(doubts.from_unnamed_signs(likeliest, score))
    all_doubts += doubts_from_rivals(likeliest, candidates, score)
    for find_doubts in doubts.KINDS:
        all_doubts += find_doubts(likeliest, score)
    if ran_out:
        all_doubts += doubts.unclear_drawings(likeliest, costs.margin)
    asked = _one_for_each_mark(all_doubts, answers)

    # A sheet with clear ink and many slips also takes a long search, but it is not hard to read.
    is_hard_to_read = ran_out and bool(asked)
    if not is_hard_to_read:
        further = _doubts_before_blaming(likeliest, search, score, has_doubts=bool(asked))
        asked = _one_for_each_mark([*asked, *further], answers)
    return _reading(likeliest, asked, is_hard_to_read, score)


def _doubts_before_blaming(
    likeliest: Candidate, search: Search, score: RivalScorer, has_doubts: bool
) -> list[Doubt]:
    """Returns more doubts to settle before we name a slip or overrule a player's turn number.

    `has_doubts` says whether the player will be asked about some mark in any case.
    """
    sheet = likeliest.hypothesis.sheet
    costs = sheet.costs
    breakdown = score(likeliest.game)
    accusations = len(breakdown.rule_breaks) + len(breakdown.misunderstandings)
    if breakdown.audit_failed:
        accusations += 1

    further = _doubts_from_wider_search(likeliest, accusations, search, score)
    if further or has_doubts:
        return further

    blamed_cells = frozenset(finding.cell for finding in breakdown.rule_breaks)
    if breakdown.rule_breaks and score.slips(likeliest.game) > 1:
        # One misreading of ours is likelier than several slips by the player.
        return doubts.unclear_drawings(likeliest, BREAK, blamed_cells)[:1]

    margin = costs.wide_margin if accusations else costs.margin
    has_confirmed_a_drawing = any(mark.field is Field.DRAWING for mark in sheet.answers)
    if search.ran_out(margin) and not has_confirmed_a_drawing:
        # The search was cut short, so we ask one question however clear the ink is.
        return doubts.unclear_drawings(likeliest, inf, blamed_cells)[:1]
    return []


def _doubts_from_wider_search(
    likeliest: Candidate, accusations: int, search: Search, score: RivalScorer
) -> list[Doubt]:
    """Searches further for rivals that have fewer slips, or that keep an overruled turn number.

    Returns the doubts that those rivals raise. There is no search if the player is accused of more
    than one misread mark could explain.
    """
    costs = likeliest.hypothesis.sheet.costs
    overruled_turns = turns_read_against_ink(likeliest)
    if not overruled_turns and not accusations:
        return []
    if accusations > costs.max_breaks_of_a_mark:
        return []
    candidates = search.within(costs.wide_margin)
    rivals = []
    if accusations:
        rivals += [rival for rival in candidates if rival.slips < likeliest.slips]
    rivals += [rival for rival in candidates if _keeps_a_number(rival, likeliest, overruled_turns)]
    return doubts_from_rivals(likeliest, rivals, score)


def _keeps_a_number(
    rival: Candidate, likeliest: Candidate, overruled_turns: dict[int, int]
) -> bool:
    """Returns whether the rival keeps a turn number that the likeliest game overrules.

    Such a rival overrules another number instead. The network is wrong about one of the two numbers
    in any case, so we cannot trust it to say which. `overruled_turns` has the ink of each cell
    whose number was overruled.
    """
    return (
        rival.game.village == likeliest.game.village
        and rival.slips <= likeliest.slips
        and any(rival.game.turns[cell] == ink for cell, ink in overruled_turns.items())
        and len(turns_read_against_ink(rival)) <= len(overruled_turns)
    )


def _one_for_each_mark(all_doubts: Iterable[Doubt], answers: Answers) -> tuple[Doubt, ...]:
    """Returns the first doubt about each mark that has no answer yet.

    A doubt about a sign covers every cell with that sign, so the sign is asked about only once.
    """
    kept = []
    covered_marks = set(answers)
    for doubt in all_doubts:
        if doubt.mark not in covered_marks:
            kept.append(doubt)
            covered_marks.add(doubt.mark)
            covered_marks.update(Mark(Field.DRAWING, cell) for cell in doubt.alike)
    return tuple(kept)


def _reading(
    likeliest: Candidate, asked: tuple[Doubt, ...], is_hard_to_read: bool, score: RivalScorer
) -> Reading:
    """Returns the finished reading of the likeliest candidate."""
    game = likeliest.game
    habits = likeliest.habits
    if not score(game).audit_failed:
        # As long as we may have misread a number, we suppose that the player counted right.
        for doubt in doubts.from_miscounts(likeliest, score):
            game = game.with_mark(doubt.mark, doubt.options[0])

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
