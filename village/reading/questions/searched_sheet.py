"""Runs the search for one sheet, and keeps what the search found for the questions to use."""

from __future__ import annotations

from dataclasses import dataclass

from village.game.board import CELLS
from village.reading.candidates import Candidate
from village.reading.hypothesis_search import Search
from village.reading.marks.field_costs import is_clear
from village.reading.questions.rival_scorer import RivalScorer, most_charitable
from village.reading.scan import Scan
from village.reading.sheet_evidence import Context
from village.scoring.breakdown import Breakdown
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import GAME_WORK

# The search may use this share of a sheet's budget. The rest is for scoring the games it finds.
SEARCH_BUDGET_SHARE = 3 / 4
# A sheet that is hard to read has none of its slips shown, so a rough score is good enough. Scoring
# one of its games gets only this much work.
ROUGH_GAME_WORK = GAME_WORK // 4


@dataclass(frozen=True)
class SearchedSheet:
    """What the search found for one sheet."""

    scan: Scan
    likeliest: Candidate
    # Every game that the search found within its margin, including the likeliest game.
    candidates: list[Candidate]
    score: RivalScorer
    # True if the search ran out of its budget so early that it may have missed a plausible game.
    ran_out: bool
    # True if the search may have missed any game within `Costs.rival_margin`.
    may_lack_rivals: bool

    @property
    def breakdown(self) -> Breakdown:
        """The score of the likeliest game."""
        return self.score(self.likeliest.game)


def search_sheet(scan: Scan, context: Context) -> SearchedSheet:
    costs = context.costs
    budget = Budget(costs.work)
    search = Search(scan, context, budget.part(SEARCH_BUDGET_SHARE))
    candidates = search.within(costs.margin)
    ran_out = search.ran_out(costs.margin)
    # A wider search tells us more about the risk, but without turn numbers it is slow. Such a sheet
    # gets the wider search only if we are about to blame its player.
    if candidates[0].hypothesis.sheet.is_numbered or candidates[0].slips:
        candidates = search.within(costs.rival_margin)

    drawings = candidates[0].hypothesis.evidence.drawings
    may_be_hard_to_read = ran_out and not all(is_clear(drawings[cell], costs) for cell in CELLS)
    score = RivalScorer(budget, ROUGH_GAME_WORK if may_be_hard_to_read else GAME_WORK)
    return SearchedSheet(
        scan=scan,
        likeliest=most_charitable(candidates, score),
        candidates=candidates,
        score=score,
        ran_out=ran_out,
        may_lack_rivals=search.ran_out(costs.rival_margin),
    )
