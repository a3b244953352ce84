"""What rival readings would change: each is scored as if it had been typed."""

from __future__ import annotations

from collections.abc import Iterable

from village.game.board import CELLS
from village.game.marks import Field, Game, Mark
from village.reading.candidates import Candidate
from village.reading.sheet_reading import Doubt
from village.scoring.breakdown import Breakdown, score_game
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import GAME_WORK


class RivalScorer:
    """Scores each reading of a sheet once, out of that sheet's budget."""

    def __init__(self, budget: Budget, max_work: int = GAME_WORK) -> None:
        self.budget, self._max_work = budget, max_work
        # One reading of a sheet takes about as much work to score as another.
        self._last_work = 0
        self._known: dict[Game, Breakdown] = {}

    def __call__(self, game: Game) -> Breakdown:
        breakdown = self._known.get(game)
        if breakdown is None:
            spent_before = self.budget.spent
            breakdown = self._known[game] = score_game(game, self.budget, self._max_work)
            self._last_work = self.budget.spent - spent_before
        return breakdown

    def can_afford(self, game: Game) -> bool:
        return self.budget.left > self._last_work or game in self._known

    def slips(self, game: Game) -> int:
        return len(self(game).slips)

    def same_total(self, game: Game, other: Game) -> bool:
        ours, theirs = self(game), self(other)
        if ours.missing_rolls and game.own_total != other.own_total:
            return False
        return (ours.total, ours.total_range, ours.last_turn) == (
            theirs.total,
            theirs.total_range,
            theirs.last_turn,
        )

    def only_blame_differs(self, game: Game, other: Game) -> bool:
        """Whether two readings have one village and one score, so that they differ at most in slips over some digit.

        Not over a turn's dice: reading those differently could explain a wrong project away.
        """
        return (
            game.village == other.village
            and game.rolls[1:] == other.rolls[1:]
            and self.same_total(game, other)
        )


def most_charitable(candidates: list[Candidate], score: RivalScorer) -> Candidate:
    """Of the readings that are about as likely as the first and differ only in blame, the one with the fewest slips."""
    first, *others = candidates
    if not score.slips(first.game):
        return first
    near = (
        other for other in others if other.cost < first.cost + first.hypothesis.sheet.costs.blame
    )
    same = [
        other
        for other in near
        if score.can_afford(other.game) and score.only_blame_differs(first.game, other.game)
    ]
    return min([first, *same], key=lambda candidate: score.slips(candidate.game))


def doubts_from_rivals(
    likeliest: Candidate, rivals: Iterable[Candidate], score: RivalScorer
) -> list[Doubt]:
    """One mark for each rival that changes the total or the blame, unless a mark already in doubt tells them apart.

    A rival that the budget cannot score is taken to change something.
    """
    answers, ours = likeliest.hypothesis.sheet.answers, likeliest.game.marks()
    doubts: dict[Mark, Doubt] = {}
    for rival in rivals:
        theirs = rival.game.marks()
        differing = [mark for mark in ours if ours[mark] != theirs[mark] and mark not in answers]
        asked = next((mark for mark in differing if mark in doubts), None)
        if (
            differing
            and not asked
            and (not score.can_afford(rival.game) or _matters(likeliest, rival, score))
        ):
            asked = differing[0]
            doubts[asked] = Doubt(asked, (ours[asked],), _renamed_with(asked, likeliest, rival))
        if asked and theirs[asked] not in (doubt := doubts[asked]).options:
            doubts[asked] = Doubt(asked, (*doubt.options, theirs[asked]), doubt.alike)
    return list(doubts.values())


def _outcome(game: Game, score: RivalScorer) -> object:
    """What a rival must change to be worth a question. Without dice, that is any drawing, or the own total."""
    result = score(game)
    if result.missing_rolls:
        return game.village, game.own_total
    blame = (
        len(result.rule_breaks),
        result.audit_failed,
        [found.kind for found in result.misunderstandings],
    )
    return result.total, result.total_range, result.last_turn, blame


def _matters(likeliest: Candidate, other: Candidate, score: RivalScorer) -> bool:
    game, rival = likeliest.game, other.game
    if _outcome(rival, score) == _outcome(game, score):
        return False
    # Two drawings that both suit another roll vouch for it. One alone may be the player's slip.
    more_breaks = len(score(rival).rule_breaks) - len(score(game).rule_breaks)
    if rival.village == game.village and rival.rolls != game.rolls and more_breaks >= 2:
        return False
    # A rival that would only blame the player for more is not worth their time, unless it is about a likely slip.
    unlikely = other.cost - likeliest.cost > likeliest.hypothesis.sheet.costs.blame_only_margin
    blame_only = score.only_blame_differs(game, rival) or (
        unlikely and score.same_total(game, rival)
    )
    return not (blame_only and score.slips(rival) > score.slips(game))


def _renamed_with(mark: Mark, ours: Candidate, theirs: Candidate) -> tuple[int, ...]:
    """Where the rival has another legend: the other cells whose sign changes its meaning in the same way."""
    sheet = ours.hypothesis.sheet
    another_legend = (
        sheet is theirs.hypothesis.sheet and ours.hypothesis.legend is not theirs.hypothesis.legend
    )
    if mark.field is not Field.DRAWING or not another_legend:
        return ()
    changes = list(zip(ours.game.village.cells, theirs.game.village.cells, strict=True))
    alike = tuple(cell for cell in CELLS if cell != mark.at and changes[cell] == changes[mark.at])
    # Two cells may change alike by chance.
    return alike if len(alike) > 1 else ()
