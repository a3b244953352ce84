"""Finds out what each rival reading would change, and raises a doubt if the change matters.

A *rival* is a game that costs only a little more than the likeliest game. Each rival is scored as
if a person had typed it.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from village.game.board import CELLS
from village.game.marks import Field, Game, Mark
from village.reading.candidates import Candidate
from village.reading.sheet_reading import Doubt
from village.scoring.breakdown import Breakdown, score_game
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import GAME_WORK

# If this many drawings all suit another roll, we believe the drawings and not the written dice.
# A single such drawing may be a slip by the player.
MIN_DRAWINGS_TO_OVERRULE_A_ROLL = 2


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

    def can_afford(self, game: Game) -> bool:
        """Returns whether the game is already scored, or enough budget is left to score it."""
        return self.budget.left > self._latest_work or game in self._breakdowns

    def slips(self, game: Game) -> int:
        return len(self(game).slips)

    def same_total(self, game: Game, rival: Game) -> bool:
        """Returns whether two games end in the same turn with the same total or range of totals.

        If rolls are missing, the players' own counts must agree as well.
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


def doubts_from_rivals(
    likeliest: Candidate, rivals: Iterable[Candidate], score: RivalScorer
) -> list[Doubt]:
    """Returns enough doubts to tell the likeliest game from every rival that matters.

    A rival matters if it changes the total or the slips that the player is blamed for, or if the
    budget is too low to score the rival.

    We ask about the first mark in which such a rival differs. But if a rival differs in a mark that
    is already in doubt, the rival's value only becomes one more option of that doubt.
    """
    answers = likeliest.hypothesis.sheet.answers
    values = likeliest.game.marks()
    doubts: dict[Mark, Doubt] = {}
    for rival in rivals:
        rival_values = rival.game.marks()
        differing = [
            mark for mark in values if values[mark] != rival_values[mark] and mark not in answers
        ]
        if not differing:
            continue
        already_in_doubt = [mark for mark in differing if mark in doubts]
        if already_in_doubt:
            mark = already_in_doubt[0]
            doubt = doubts[mark]
            rival_value = rival_values[mark]
            if rival_value not in doubt.options:
                doubts[mark] = replace(doubt, options=(*doubt.options, rival_value))
        elif not score.can_afford(rival.game) or _matters(likeliest, rival, score):
            mark = differing[0]
            doubts[mark] = Doubt(
                mark=mark,
                options=(values[mark], rival_values[mark]),
                alike=_cells_renamed_with(mark, likeliest, rival),
            )
    return list(doubts.values())


def _outcome(game: Game, score: RivalScorer) -> object:
    """Returns a value that a rival must change in order to be worth a question.

    Usually the value is the total and the blame. If rolls are missing, the value is the village
    and the player's own total.
    """
    breakdown = score(game)
    if breakdown.missing_rolls:
        return game.village, game.own_total
    blame = (
        len(breakdown.rule_breaks),
        breakdown.audit_failed,
        [finding.kind for finding in breakdown.misunderstandings],
    )
    return breakdown.total, breakdown.total_range, breakdown.last_turn, blame


def _matters(likeliest: Candidate, rival: Candidate, score: RivalScorer) -> bool:
    """Returns whether it is worth the player's time to rule this rival out."""
    game = likeliest.game
    rival_game = rival.game
    if _outcome(rival_game, score) == _outcome(game, score):
        return False

    reads_other_dice = rival_game.village == game.village and rival_game.rolls != game.rolls
    extra_breaks = len(score(rival_game).rule_breaks) - len(score(game).rule_breaks)
    if reads_other_dice and extra_breaks >= MIN_DRAWINGS_TO_OVERRULE_A_ROLL:
        return False

    if score.slips(rival_game) <= score.slips(game):
        return True
    # From here on, the rival blames the player for more slips. We never ask if that is the only
    # difference. Otherwise we ask if the rival changes the total, or if it is nearly as likely as
    # the likeliest game.
    if score.only_blame_differs(game, rival_game):
        return False
    is_unlikely = rival.cost - likeliest.cost > likeliest.hypothesis.sheet.costs.blame_only_margin
    return not (is_unlikely and score.same_total(game, rival_game))


def _cells_renamed_with(mark: Mark, likeliest: Candidate, rival: Candidate) -> tuple[int, ...]:
    """Returns the other cells whose meaning the rival changes in the same way as this mark's.

    For example, the rival's legend may take a sign for a lake where ours takes it for a forest.
    The result is empty unless the mark is a drawing and the rival has another legend.
    """
    has_another_legend = (
        rival.hypothesis.sheet is likeliest.hypothesis.sheet
        and rival.hypothesis.legend is not likeliest.hypothesis.legend
    )
    if mark.field is not Field.DRAWING or not has_another_legend:
        return ()
    cells = likeliest.game.village.cells
    rival_cells = rival.game.village.cells
    meaning = cells[mark.at]
    rival_meaning = rival_cells[mark.at]
    alike = []
    for cell in CELLS:
        changes_alike = cells[cell] is meaning and rival_cells[cell] is rival_meaning
        if changes_alike and cell != mark.at:
            alike.append(cell)
    # A single other cell may change in the same way by chance.
    return tuple(alike) if len(alike) > 1 else ()
