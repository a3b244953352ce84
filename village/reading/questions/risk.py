"""Estimates the risk that our total or our slips are wrong, and picks the marks to ask about.

A rival's *odds* are the probability that the rival points at a misreading which matters, divided by
the probability that our result is right. The logarithm of the odds is a weighted sum of the rival's
features. The weights were fitted by maximum likelihood on simulated sheets (see
training/reader/learn_risk.py). So if the odds give a sheet a 5% chance of an error, about one in
twenty such sheets is wrong. The risk that we compare with the threshold is that chance, with extra
weight on a wrong total.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from operator import itemgetter

import numpy as np

from village.game.board import CELLS
from village.game.marks import Field, Mark, Value
from village.reading import learnt_functions
from village.reading.candidates import Candidate
from village.reading.questions.overruled import overruled_drawings
from village.reading.questions.risk_features import features_of, situation_of
from village.reading.questions.rivals import Rival, is_same_value, rivals_of
from village.reading.questions.searched_sheet import SearchedSheet
from village.reading.sheet_reading import Doubt, cheapest, count_single_answers
from village.scoring.evidence import ABOUT_AS_LIKELY

RivalOdds = Mapping[Rival, float]


def weigh_rivals(searched: SearchedSheet) -> RivalOdds:
    """Returns the odds of each rival."""
    rivals = rivals_of(searched)
    if not rivals:
        return {}
    fitted = learnt_functions.arrays("risk")
    situations = [situation_of(rival, searched) for rival in rivals]
    weighted_features = features_of(rivals, searched) * fitted["weights"][situations]
    odds = np.exp(fitted["offsets"][situations] + weighted_features.sum(1))
    return dict(zip(rivals, odds.tolist(), strict=True))


def weighted_by_harm(odds: RivalOdds, searched: SearchedSheet) -> RivalOdds:
    """Returns the odds with more weight on the rivals that point to a silently wrong total.

    The weightiest rival comes first.
    """
    wrong_total_weight = searched.likeliest.hypothesis.sheet.costs.wrong_total_weight
    overruled = overruled_drawings(searched.likeliest)
    weighted = dict(odds)
    for rival in odds:
        if _points_to_a_wrong_total(rival, searched, overruled):
            weighted[rival] *= wrong_total_weight
    return dict(sorted(weighted.items(), key=itemgetter(1), reverse=True))


def _points_to_a_wrong_total(
    rival: Rival, searched: SearchedSheet, overruled: Mapping[Mark, Value]
) -> bool:
    """Returns whether, if the rival is true, we may state a wrong total that looks certain.

    `overruled` has the drawings that we read as something other than they look, each with what
    it looks like.
    """
    looks_of_overruled = [overruled[mark] for mark in rival.changes if mark in overruled]
    if None in looks_of_overruled:
        # We assume that a cell which looks empty holds a drawing, because the dice require one. The
        # real drawing may be in another cell, where we did not see it at all.
        return True

    ours = searched.likeliest
    theirs = rival.candidate
    score = searched.score
    if theirs is None:
        # A lone rival has no game whose total we could compare with ours. But if the search ran out
        # of its budget, the rival may well stand for a game that the search never reached.
        has_cause_for_doubt = searched.ran_out or _trusts_a_listed_total(rival, ours)
        return has_cause_for_doubt and not searched.breakdown.slips
    if not score.can_afford(theirs.game):
        return False
    # Slips are rare, so a rival that needs a further slip counts only if it changes a drawing
    # that we overruled.
    if theirs.slips > ours.slips and not looks_of_overruled:
        return False
    # If we name a slip and the rival clears it, the player already has a reason to look again.
    if searched.breakdown.slips and theirs.slips < ours.slips:
        return False
    return not score.same_total(ours.game, theirs.game)


def _trusts_a_listed_total(rival: Rival, ours: Candidate) -> bool:
    """Returns whether, on a board that is not our sheet, the rival takes the total as it looks.

    If the rival does so, our own game must have ignored or overruled the written total. For
    example, our scores add up to 14 and the player seems to have written 24. Scores that are listed
    beside a board have no box for each digit, so we may well have read an 11 as a 1.
    """
    sheet = ours.hypothesis.sheet
    if sheet.is_our_layout or not sheet.total:
        return False
    return rival.changes.get(Mark(Field.TOTAL)) == cheapest(sheet.total)


def risk_of(odds: RivalOdds) -> float:
    """Returns the probability that one of the rivals is true."""
    total_odds = sum(odds.values())
    return total_odds / (1 + total_odds)


def without_rivals_about(marks: Collection[Mark], odds: RivalOdds) -> RivalOdds:
    """Returns the rivals that would be left if a person confirmed our reading of these marks."""
    return {rival: value for rival, value in odds.items() if rival.changes.keys().isdisjoint(marks)}


def marks_settled_by(doubt: Doubt) -> list[Mark]:
    """Returns the doubt's own mark, and the other drawings of the same sign if it has any."""
    return [doubt.mark, *(Mark(Field.DRAWING, cell) for cell in doubt.alike)]


def doubts_to_remove_risk(odds: RivalOdds, likeliest: Candidate) -> list[Doubt]:
    """Returns the doubts to ask about. There are none if the risk is within `Costs.max_risk`.

    The first doubt is about the mark whose answer would remove the most risk. A further mark is in
    doubt only if it carries more than `max_risk` on its own. The sheet is read again after every
    answer, so any risk that is spread thinly over the other marks is weighed again then.
    `Costs.max_answers_for_thin_risk` says when we stop asking about such thinly spread risk.
    """
    sheet = likeliest.hypothesis.sheet
    max_risk = sheet.costs.max_risk
    if risk_of(odds) <= max_risk:
        return []
    min_odds = max_risk * (1 + sum(odds.values()))
    answer_count = count_single_answers(sheet.answers)
    has_answered_enough = answer_count >= sheet.costs.max_answers_for_thin_risk
    ignores_thin_risk = has_answered_enough and likeliest.slips > 0
    doubts: list[Doubt] = []
    while odds:
        mark, odds_of_mark = _most_telling_mark(odds)
        if odds_of_mark <= min_odds and (doubts or ignores_thin_risk):
            break
        doubt = _doubt_about(mark, odds, likeliest, min_odds)
        doubts.append(doubt)
        odds = without_rivals_about(marks_settled_by(doubt), odds)
    return doubts


def _most_telling_mark(odds: RivalOdds) -> tuple[Mark, float]:
    """Returns the mark whose answer would settle the most risk, and the odds of its rivals."""
    odds_by_mark: dict[Mark, float] = defaultdict(float)
    for rival, value in odds.items():
        for mark in rival.changes:
            odds_by_mark[mark] += value
    return max(odds_by_mark.items(), key=itemgetter(1))


def _doubt_about(mark: Mark, odds: RivalOdds, likeliest: Candidate, min_odds: float) -> Doubt:
    """Returns a doubt whose options are our reading of the mark, and then the rivals' readings."""
    rivals = [rival for rival in odds if mark in rival.changes]
    options: list[Value] = [likeliest.game.marks()[mark]]
    for rival in rivals:
        value = rival.changes[mark]
        is_new = not any(is_same_value(value, option) for option in options)
        if is_new and (rival is rivals[0] or odds[rival] > min_odds):
            options.append(value)
    if mark.field is Field.DRAWING:
        # A value that would change nothing has no rival, but it may still be the true answer.
        for value, cost in likeliest.hypothesis.ink[mark.at].items():
            if cost < ABOUT_AS_LIKELY and value not in options:
                options.append(value)
    return Doubt(mark, tuple(options), alike=_cells_renamed_with(mark, rivals[0], likeliest))


def _cells_renamed_with(mark: Mark, rival: Rival, likeliest: Candidate) -> tuple[int, ...]:
    """Returns the other cells whose meaning the rival changes in the same way as this mark's.

    For example, the rival's legend may take a sign for a lake where ours takes it for a forest.
    The result is empty unless the mark is a drawing and the rival has another legend.
    """
    if mark.field is not Field.DRAWING or rival.candidate is None:
        return ()
    hypothesis = likeliest.hypothesis
    rival_hypothesis = rival.candidate.hypothesis
    if rival_hypothesis.sheet is not hypothesis.sheet:
        return ()
    if rival_hypothesis.legend is hypothesis.legend:
        return ()
    cells = likeliest.game.village.cells
    rival_cells = rival.candidate.game.village.cells
    alike = []
    for cell in CELLS:
        changes_alike = cells[cell] is cells[mark.at] and rival_cells[cell] is rival_cells[mark.at]
        if changes_alike and cell != mark.at:
            alike.append(cell)
    # A single other cell may change in the same way by chance.
    return tuple(alike) if len(alike) > 1 else ()
