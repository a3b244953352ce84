"""Turns a saved scan into examples for fitting the risk: the sheet's rivals, and which of them were true."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from training.benchmarks.accuracy import slip_places
from training.benchmarks.scenes import Scene
from training.reader.cases import Case
from training.reader.judge import entry_of
from village.array_type import Array
from village.game.marks import Game, Mark
from village.reading.costs import COSTS
from village.reading.questions import risk
from village.reading.questions.risk_features import features_of, situation_of
from village.reading.questions.rivals import Rival, is_same_value, rivals_of
from village.reading.questions.searched_sheet import SearchedSheet, search_sheet
from village.reading.scan import Scan
from village.reading.sheet_evidence import Context
from village.reading.sheet_reading import Answers
from village.scoring.breakdown import score_game

# A sheet is read again after each answer, so the fit must also learn what an answer tells us. We follow a sheet
# through at most this many truthful answers.
MAX_ANSWERS = 2
# The sheets that ask are the slowest to read, so we answer the questions of only one sheet in this many.
SHEETS_PER_ANSWERED_SHEET = 4
# The saved scans have many slips, so that there are enough examples of each kind. A sheet with a slip counts only this
# much in the fit, as if about one player in fifteen made a slip. That share is our guess. A higher share would make us
# look harder for hidden slips, and ask less often before we name a slip.
WEIGHT_OF_A_SLIP = 0.25


class RiskExample(NamedTuple):
    """The rivals of one sheet's likeliest game, and whether that game was right."""

    # (rivals, features)
    features: Array
    # (rivals,): the `Situation` of each rival.
    situations: Array
    # (rivals,): which rivals count as true (see `_true_rivals`). None does if our total and our slips were right.
    is_true: Array
    # How much the reading counts in the fit.
    weight: float


def first_examples(cases: Iterable[Case]) -> Iterator[RiskExample]:
    """Yields each case as it is first read. A case with no rivals has nothing for the fit to weigh."""
    for case in cases:
        yield from _example_of(_searched(case, case.scene.given), case)


def examples_after_answers(cases: Iterable[Case]) -> Iterator[RiskExample]:
    """Yields what some cases become as their questions get true answers. The fitted risk chooses the questions."""
    for case in cases:
        if case.seed % SHEETS_PER_ANSWERED_SHEET:
            continue
        answers = case.scene.given
        searched = _searched(case, answers)
        for _ in range(MAX_ANSWERS):
            odds = risk.weighted_by_harm(risk.weigh_rivals(searched), searched)
            doubts = risk.doubts_to_remove_risk(odds, searched.likeliest)
            if not doubts:
                break
            asked = doubts[0].mark
            answers = answers | {asked: _on_paper(case.scene).marks()[asked]}
            searched = _searched(case, answers)
            yield from _example_of(searched, case)


def _searched(case: Case, answers: Answers) -> SearchedSheet:
    """Searches the case's sheet. A photographed list of dice is left out, so its sheet counts as one with no dice."""
    scan = entry_of(case).content
    assert isinstance(scan, Scan)
    return search_sheet(scan, Context(answers, None, COSTS))


def _on_paper(scene: Scene) -> Game:
    """Returns what the sheet really says, together with what is typed beside it."""
    game = scene.written
    for mark, value in scene.given.items():
        game = game.with_mark(mark, value)
    return game


def _example_of(searched: SearchedSheet, case: Case) -> Iterator[RiskExample]:
    """Yields one example, or none if the sheet has no rivals."""
    rivals = rivals_of(searched)
    if not rivals:
        return
    on_paper = _on_paper(case.scene)
    is_true = np.zeros(len(rivals), bool)
    if is_wrong(searched, on_paper, case.scene):
        is_true = _true_rivals(rivals, searched.likeliest.game, on_paper)
    yield RiskExample(
        features=features_of(rivals, searched).astype(np.float32),
        situations=np.array([situation_of(rival, searched) for rival in rivals]),
        is_true=is_true,
        weight=WEIGHT_OF_A_SLIP if case.scene.slipped or case.scene.misunderstood else 1.0,
    )


def is_wrong(searched: SearchedSheet, on_paper: Game, scene: Scene) -> bool:
    """Returns whether a misreading has made the total or the blame wrong. `on_paper` is what the sheet really says."""
    game, found = searched.likeliest.game, searched.breakdown
    if not _misread_marks(game, on_paper):
        return False
    as_typed = score_game(on_paper)
    # If the player made no slip and we report none, we are right, even if a miscopied die makes the sheet look wrong.
    is_rightly_cleared = not found.slips and not scene.slipped and not scene.misunderstood
    if slip_places(found) != slip_places(as_typed) and not is_rightly_cleared:
        return True
    if found.last_turn != as_typed.last_turn:
        return True
    if found.total is not None:
        return found.total not in (as_typed.total, scene.truth.total)

    # With no total, we still show the village, the player's own count and perhaps a range.
    if game.village != on_paper.village or game.own_total not in (None, on_paper.own_total):
        return True
    if found.total_range is None or found.total_range == as_typed.total_range or scene.truth.total is None:
        return False
    low, high = found.total_range
    return not low <= scene.truth.total <= high


def _misread_marks(game: Game, on_paper: Game) -> set[Mark]:
    true_values = on_paper.marks()
    return {mark for mark, value in game.marks().items() if not is_same_value(value, true_values[mark])}


def _true_rivals(rivals: list[Rival], game: Game, on_paper: Game) -> Array:
    """Returns which rivals of a wrong reading would lead us to ask about a misread mark.

    A lone rival stands for what the search missed, so it counts only if no found rival does. If no rival points at a
    misread mark, all the rivals count as true, because the sheet should still have had a high risk.
    """
    misread = _misread_marks(game, on_paper)
    is_true = np.array([not misread.isdisjoint(rival.changes) for rival in rivals])
    is_true_and_found: Array = is_true & [rival.candidate is not None for rival in rivals]
    if is_true_and_found.any():
        return is_true_and_found
    return is_true if is_true.any() else ~is_true
