"""The likeliest game behind a sheet's marks, and the rival readings that a person must settle."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf

from village.game.marks import Field, Mark, Value
from village.reading.candidates import Candidate
from village.reading.costs import COSTS, Costs
from village.reading.habits import with_blank_zeros
from village.reading.hypothesis_search import Search
from village.reading.questions import doubts
from village.reading.questions.overruled import is_only_fit, overruled_drawings, overruled_numbers
from village.reading.questions.rivals import RivalScorer, doubts_from_rivals, most_charitable
from village.reading.scan import Scan
from village.reading.sheet_evidence import Context
from village.reading.sheet_reading import Answers, Doubt, Habit, Overruled, Reading, RollCosts
from village.scoring.evidence import BREAK
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import GAME_WORK


def reconstruct(
    scan: Scan, answers: Answers, rolls: RollCosts | None = None, costs: Costs = COSTS
) -> Reading:
    """`rolls` is the table's dice, where they replace the sheet's own."""
    budget = Budget(costs.work)
    # The rest is for scoring the games that it finds.
    search = Search(scan, Context(answers, rolls, costs), budget.part(3 / 4))
    candidates = search.within(costs.margin)
    ran_out = search.ran_out(costs.margin)
    # Such a sheet is called hard to read, and its slips are not shown. So a rough score will do.
    is_unclear = ran_out and _once_each(
        doubts.unclear_drawings(candidates[0], costs.margin), answers
    )
    score = RivalScorer(budget, GAME_WORK // 4 if is_unclear else GAME_WORK)
    likeliest = most_charitable(candidates, score)
    found = [
        *doubts.from_unnamed_signs(likeliest, score),
        *doubts_from_rivals(likeliest, candidates, score),
        *(doubt for kind in doubts.KINDS for doubt in kind(likeliest, score)),
    ]
    if ran_out:
        found += doubts.unclear_drawings(likeliest, costs.margin)
    asked = _once_each(found, answers)
    # A sheet with clear ink and many slips takes a long search too, but it is not hard to read.
    is_hard = ran_out and bool(asked)
    if not is_hard:
        asked = _once_each(
            [*asked, *_before_blaming(likeliest, bool(asked), search, score)], answers
        )
    return _reading(likeliest, asked, is_hard, score)


def _before_blaming(
    likeliest: Candidate, is_in_doubt: bool, search: Search, score: RivalScorer
) -> list[Doubt]:
    """Before a slip is put to the player, or their turn number overruled, rivals are sought further."""
    costs, result = likeliest.hypothesis.sheet.costs, score(likeliest.game)
    numbers = {
        mark.at: ink
        for mark, ink in overruled_numbers(likeliest).items()
        if mark.field is Field.TURN
    }
    blames = len(result.rule_breaks) + len(result.misunderstandings) + result.audit_failed
    further: list[Doubt] = []
    if (numbers or blames) and blames <= costs.max_breaks_of_a_mark:
        wider = search.within(costs.wide_margin)
        innocent = [rival for rival in wider if blames and rival.slips < likeliest.slips]
        keeping = [rival for rival in wider if _keeps_a_number(rival, likeliest, numbers)]
        further = doubts_from_rivals(likeliest, innocent + keeping, score)
    if further or is_in_doubt:
        return further
    blamed = frozenset(finding.cell for finding in result.rule_breaks)
    if result.rule_breaks and score.slips(likeliest.game) > 1:
        # Several slips are likelier one misreading of ours.
        return doubts.unclear_drawings(likeliest, BREAK, blamed)[:1]
    has_confirmed = any(mark.field is Field.DRAWING for mark in likeliest.hypothesis.sheet.answers)
    if search.ran_out(costs.wide_margin if blames else costs.margin) and not has_confirmed:
        # Nothing is passed without a question on a search that was cut short, however clear the ink.
        return doubts.unclear_drawings(likeliest, inf, blamed)[:1]
    return []


def _keeps_a_number(rival: Candidate, likeliest: Candidate, overruled: dict[int, Value]) -> bool:
    """Whether it overrules another turn number instead. The network is wrong about one, so it cannot say which."""
    return (
        rival.game.village == likeliest.game.village
        and rival.slips <= likeliest.slips
        and any(rival.game.turns[cell] == ink for cell, ink in overruled.items())
        and len(overruled_numbers(rival)) <= len(overruled_numbers(likeliest))
    )


def _once_each(found: Iterable[Doubt], answers: Answers) -> tuple[Doubt, ...]:
    """The first doubt about each mark that is still unanswered. A sign is asked about once, not once a cell."""
    kept, covered = [], set(answers)
    for doubt in found:
        if doubt.mark not in covered:
            kept.append(doubt)
            covered |= {doubt.mark, *(Mark(Field.DRAWING, cell) for cell in doubt.alike)}
    return tuple(kept)


def _reading(
    likeliest: Candidate, asked: tuple[Doubt, ...], is_hard: bool, score: RivalScorer
) -> Reading:
    game, habits = likeliest.game, likeliest.habits
    if not score(game).audit_failed:
        # While a number may be misread, the player is taken to have counted right.
        for doubt in doubts.from_miscounts(likeliest, score):
            game = game.with_mark(doubt.mark, doubt.options[0])
    filled = None if score(game).order_is_known else with_blank_zeros(game)
    if filled and not is_hard and not (score(filled).miscounts or score(filled).misunderstandings):
        game, habits = filled, habits | {Habit.ZEROS_LEFT_BLANK}

    overruled = overruled_numbers(likeliest) | overruled_drawings(likeliest)
    in_question = {doubt.mark for doubt in asked}
    notes = tuple(
        Overruled(mark, ink, is_only_fit(game, mark, score))
        for mark, ink in overruled.items()
        if mark not in in_question and not is_hard
    )
    sheet, breakdown = likeliest.hypothesis.sheet, score(game)
    summed = tuple(turn for turn in sheet.summed_rolls if turn <= breakdown.last_turn)
    return Reading(
        game, breakdown, asked, sheet.view_index, notes, habits, is_hard, score.budget.spent, summed
    )
