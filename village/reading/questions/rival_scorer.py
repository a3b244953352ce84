"""Scores each game that a sheet may show as if a person had typed it, and compares the results."""

from __future__ import annotations

from village.game.marks import Game
from village.reading.candidates import Candidate
from village.scoring.breakdown import Breakdown, score_game
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import GAME_WORK


class RivalScorer:
    """Scores the games that one sheet may show, and takes the work out of that sheet's budget.

    Call the scorer with a game to get the game's `Breakdown`. Each game is scored only once.
    """

    def __init__(self, budget: Budget, max_work: int = GAME_WORK) -> None:
        self.budget = budget
        self._max_work = max_work
        # The games of one sheet all take about the same work to score. So the work that the latest
        # game took is our estimate for the next game.
        self._latest_work = 0
        self._breakdowns: dict[Game, Breakdown] = {}

    def __call__(self, game: Game) -> Breakdown:
        breakdown = self._breakdowns.get(game)
        if breakdown is None:
            spent_before = self.budget.spent
            breakdown = score_game(game, self.budget, self._max_work)
            self._breakdowns[game] = breakdown
            self._latest_work = self.budget.spent - spent_before
        return breakdown

    def thorough(self) -> RivalScorer:
        """Returns a scorer with the same budget that gives each game the full amount of work."""
        return self if self._max_work == GAME_WORK else RivalScorer(self.budget)

    def can_afford(self, game: Game) -> bool:
        """Returns whether the game is already scored, or enough budget is left to score it."""
        return self.budget.left > self._latest_work or game in self._breakdowns

    def slips(self, game: Game) -> int:
        return len(self(game).slips)

    def same_total(self, game: Game, rival: Game) -> bool:
        """Returns whether two games end in the same turn with the same total or range of totals.

        If rolls are missing, the player's own total must also be the same in both games.
        """
        breakdown = self(game)
        rival_breakdown = self(rival)
        if breakdown.missing_rolls and game.own_total != rival.own_total:
            return False
        return (
            breakdown.total == rival_breakdown.total
            and breakdown.total_range == rival_breakdown.total_range
            and breakdown.last_turn == rival_breakdown.last_turn
        )

    def same_outcome(self, game: Game, rival: Game) -> bool:
        """Returns whether two games have the same total, and blame the player for the same slips.

        If rolls are missing there is no total, so the villages must be the same as well.
        """
        if self(game).missing_rolls and game.village != rival.village:
            return False
        return self.same_total(game, rival) and self._blame(game) == self._blame(rival)

    def _blame(self, game: Game) -> set[object]:
        return {(slip.kind, slip.cell, slip.turn) for slip in self(game).slips}

    def only_blame_differs(self, game: Game, rival: Game) -> bool:
        """Returns whether choosing between two games changes at most what the player is blamed for.

        For example, one game reads a score as a wrong 7, and the other reads it as the right 1. The
        games must have the same village and the same total. They must also have the same dice after
        the setup, because reading a die differently could explain a wrong project away.
        """
        return (
            game.village == rival.village
            and game.rolls[1:] == rival.rolls[1:]
            and self.same_total(game, rival)
        )


def most_charitable(candidates: list[Candidate], score: RivalScorer) -> Candidate:
    """Returns the first candidate, or a close rival that differs only in having fewer slips."""
    first, *rivals = candidates
    if not score.slips(first.game):
        return first
    max_cost = first.cost + first.hypothesis.sheet.costs.blame
    choices = [first]
    for rival in rivals:
        if rival.cost >= max_cost or not score.can_afford(rival.game):
            continue
        if score.only_blame_differs(first.game, rival.game):
            choices.append(rival)
    return min(choices, key=lambda candidate: score.slips(candidate.game))
