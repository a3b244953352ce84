"""Describes each rival by the numbers from which risk.py estimates its odds.

Every number is scaled to be of about the size of 1. The learnt weights follow the order of the
features, so run `python -m training.reader.fit risk` after any change to them.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from math import exp, log, log1p

import numpy as np

from village.array_type import Array
from village.game.marks import Field
from village.game.rules import LAST_TURN
from village.reading.candidates import Candidate
from village.reading.costs import MAX_COST
from village.reading.questions.mark_facts import MarkFacts
from village.reading.questions.rivals import Rival
from village.reading.questions.searched_sheet import SearchedSheet
from village.scoring.evidence import BREAK

# The names of the features are there only to explain the features to whoever reads this file.
Features = dict[str, float]


class Situation(IntEnum):
    """The kinds of rival that have their own weights, because the features mean different things.

    For example, we usually trust clear ink. But if clear ink shows a slip, something rare has
    happened either way: the player slipped, or the network is sure and wrong. So when we are about
    to blame the player, we trust the ink less.
    """

    FOUND = 0
    LONE = 1
    FOUND_WHEN_WE_BLAME = 2
    LONE_WHEN_WE_BLAME = 3


def situation_of(rival: Rival, searched: SearchedSheet) -> Situation:
    if searched.breakdown.slips:
        return Situation.FOUND_WHEN_WE_BLAME if rival.candidate else Situation.LONE_WHEN_WE_BLAME
    return Situation.FOUND if rival.candidate else Situation.LONE


def features_of(rivals: Sequence[Rival], searched: SearchedSheet) -> Array:
    """Returns the features of each rival, as (rivals, features)."""
    facts = MarkFacts(searched)
    of_the_sheet = _of_the_sheet(searched, facts) | _of_the_competition(rivals, searched)
    rows = []
    for rival in rivals:
        features = _from_the_search(rival, searched)
        features |= _of_the_ink(rival, facts)
        features |= _of_the_hand(rival, facts)
        features |= _of_the_kinds_of_mark(rival, facts)
        features |= of_the_sheet
        rows.append(list(features.values()))
    return np.array(rows, float)


def _from_the_search(rival: Rival, searched: SearchedSheet) -> Features:
    """Describes how the rival's game compares with ours.

    A lone rival has no game from the search, so we compare our game with itself.
    """
    ours = searched.likeliest
    theirs = rival.candidate or ours
    extra_cost = _extra_cost(theirs, searched)
    score = searched.score
    has_another_total = score.can_afford(theirs.game) and not score.same_total(
        ours.game, theirs.game
    )
    has_another_view = theirs.hypothesis.sheet.view_index != ours.hypothesis.sheet.view_index
    has_other_rules = theirs.hypothesis.rules != ours.hypothesis.rules
    return {
        "extra cost": extra_cost / BREAK,
        "is nearly tied": exp(-extra_cost / 2),
        "has more slips": theirs.slips > ours.slips,
        "has fewer slips": theirs.slips < ours.slips,
        "has another total": has_another_total,
        "has another legend": theirs.hypothesis.legend is not ours.hypothesis.legend,
        "has another view": has_another_view,
        "has other habits or rules": theirs.habits != ours.habits or has_other_rules,
    }


def _extra_cost(candidate: Candidate, searched: SearchedSheet) -> float:
    return min(candidate.cost - searched.likeliest.cost, BREAK)


def _of_the_competition(rivals: Sequence[Rival], searched: SearchedSheet) -> Features:
    """Describes all the found rivals together. The more there are, the less likely each one is."""
    costs = [_extra_cost(rival.candidate, searched) for rival in rivals if rival.candidate]
    return {
        "number of found rivals": log(max(len(costs), 1)) / 2,
        "odds of all found rivals by the search": log1p(sum(exp(-cost) for cost in costs)),
    }


def _of_the_ink(rival: Rival, facts: MarkFacts) -> Features:
    """Describes how clear the marks are that the rival reads differently."""
    marks = rival.changes
    cost_for_rival = 0.0
    cost_for_us = 0.0
    for mark, value in marks.items():
        lead = facts.ink_lead_over(mark, value)
        cost_for_rival += max(lead, 0)
        cost_for_us += max(-lead, 0)
    return {
        "number of marks": log(len(marks)),
        "ink is against the rival": min(cost_for_rival / MAX_COST, 1),
        "ink is against us": min(cost_for_us / MAX_COST, 1),
        # A network that is sure of itself is wrong more often than it says. With these two, the fit
        # can let each further nat of ink count for less.
        "log of the ink against the rival": log1p(min(cost_for_rival, MAX_COST)),
        "log of the ink against us": log1p(min(cost_for_us, MAX_COST)),
        "network's doubt": _scaled_log(min(map(facts.network_doubt, marks))),
        "looks like a scribble": _scaled_log(max(map(facts.scribble_probability, marks))),
        "is hidden": not facts.hidden.isdisjoint(marks),
    }


def _of_the_hand(rival: Rival, facts: MarkFacts) -> Features:
    """Describes how a drawing that the rival changes compares with the player's other drawings."""
    likeness = facts.likeness_of_first_drawing(rival.changes)
    return {
        "mean distance to our project's drawings": likeness.mean_to_ours,
        "mean distance to the rival project's drawings": likeness.mean_to_theirs,
        "distance to our project's nearest drawing": likeness.nearest_of_ours,
        "distance to the rival project's nearest drawing": likeness.nearest_of_theirs,
        "shape is ours by the rulebook": _scaled_log(likeness.our_shape),
        "shape is the rival's by the rulebook": _scaled_log(likeness.their_shape),
    }


def _of_the_kinds_of_mark(rival: Rival, facts: MarkFacts) -> Features:
    marks = rival.changes
    fields = {mark.field for mark in marks}
    drawings = [mark for mark in marks if mark.field is Field.DRAWING]
    points_apart = max(facts.points_from(mark, value) for mark, value in marks.items())
    is_blamed = not facts.blamed.isdisjoint(marks)
    return {
        "size of the miscount that it clears": log1p(points_apart) / 2 if is_blamed else 0,
        "changes a drawing": Field.DRAWING in fields,
        "removes a drawing": any(marks[mark] is None for mark in drawings),
        "fills a blank": any(facts.values[mark] is None for mark in marks),
        "changes a turn number": Field.TURN in fields,
        "changes a roll": Field.ROLL in fields,
        "changes a score": Field.SCORE in fields,
        "changes a sum": Field.SQUARES in fields or Field.TOTAL in fields,
        "changes the setup": not facts.of_the_setup.isdisjoint(marks),
        "changes a blamed mark": is_blamed,
        "changes a mark of a blamed turn": not facts.of_blamed_turns.isdisjoint(marks),
    }


def _of_the_sheet(searched: SearchedSheet, facts: MarkFacts) -> Features:
    """Describes the whole reading: how well it fits the sheet, and what checks it."""
    ours = searched.likeliest
    game = ours.game
    sheet = ours.hypothesis.sheet
    breakdown = searched.breakdown
    cost_of_overruling = ours.order_cost + ours.sums_cost - BREAK * len(breakdown.slips)
    return {
        "cost of the ink that we overrule": log1p(max(cost_of_overruling, 0) / BREAK),
        "cost of the hypothesis": log1p(max(ours.hypothesis.cost, 0) / BREAK),
        "further slips": log(max(len(breakdown.slips), 1)),
        "finds a rule break": bool(breakdown.rule_breaks),
        "finds a misunderstanding": bool(breakdown.misunderstandings),
        "a person confirmed a blamed mark": not facts.blamed.isdisjoint(sheet.answers),
        "search ran out": searched.ran_out,
        "search may lack rivals": searched.may_lack_rivals,
        "mean doubt about drawings": _scaled_log(facts.mean_doubt_about_drawings()),
        "mean doubt about numbers": _scaled_log(facts.mean_doubt_about_numbers()),
        "is our layout": sheet.is_our_layout,
        "has handwritten lists": bool(sheet.view.places),
        "dice check the drawings": bool(breakdown.turns),
        "some rolls are worked out": bool(breakdown.inferred_rolls),
        "order is known": breakdown.order_is_known,
        "every score is written": game.own_total is not None,
        "written total agrees": game.total is not None and game.total == breakdown.total,
        "game is finished": breakdown.last_turn == LAST_TURN,
    }


def _scaled_log(probability: float) -> float:
    """Returns what `learnt_functions.log_feature` does, for one number and much more quickly."""
    return log(max(probability, 0) + exp(-MAX_COST)) / MAX_COST
