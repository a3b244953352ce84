"""How the players stand over several games, for the command line and the web page alike.

`standings` adds up scores, and does not care what a player is. The web page passes its saved
players, and `pile_standings.py` passes the names on the sheets given to one `village score`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from village.scoring.findings import Slip
from village.table.claims import Status
from village.table.entry import name_key
from village.table.result import Result

PlayerT = TypeVar("PlayerT", bound=Hashable)


class GameScore(NamedTuple):
    """How one game ended for one sheet."""

    # The total or its estimate. It is `None` if the sheet is unfinished, or has neither.
    total: int | None
    # False for an estimate, and for a total that still has to be checked.
    is_exact: bool
    is_win: bool = False
    # The number of the player's mistakes in building and in counting.
    slips: int = 0
    is_estimate: bool = False
    # The player took this many hints while playing on the screen.
    hints: int = 0

    @property
    def is_to_be_checked(self) -> bool:
        """Whether the total is missing or in question, as opposed to settled or estimated."""
        return not (self.is_exact or self.is_estimate)

    @classmethod
    def of(cls, result: Result, is_win: bool) -> GameScore:
        if result.status is Status.INCOMPLETE:
            total = None
        elif result.estimate:
            total = result.estimate.total
        else:
            total = result.total
        slips = result.breakdown.slips if result.breakdown else ()
        return cls(
            total=total,
            is_exact=result.assurance is not None,
            is_win=is_win,
            # If the dice do not fit the village, we may have the wrong dice. That is nobody's slip.
            slips=sum(slip.count for slip in slips if slip.kind is not Slip.DICE),
            is_estimate=result.estimate is not None,
            hints=result.entry.hints,
        )


@dataclass(frozen=True)
class Standing(Generic[PlayerT]):
    """One player's line in the standings."""

    player: PlayerT
    # The player's score in each game, or `None` where the player has no sheet.
    scores: tuple[GameScore | None, ...]
    # Players with equal points share a rank.
    rank: int = 0

    @cached_property
    def played(self) -> list[GameScore]:
        """The scores of the games in which the player has a sheet, with or without a total."""
        return [score for score in self.scores if score]

    @property
    def games(self) -> int:
        """The number of games whose totals are in `points`."""
        return sum(score.total is not None for score in self.played)

    @property
    def wins(self) -> int:
        return sum(score.is_win for score in self.played)

    @property
    def points(self) -> int:
        return sum(score.total or 0 for score in self.played)

    @property
    def best(self) -> GameScore:
        """The best game. A game with hints counts only if the player has no other total."""
        unaided = [score for score in self.played if score.total is not None and not score.hints]
        return max(unaided or self.played, key=_merit)

    @property
    def average(self) -> int:
        """The points of an average game. A half is rounded up, as it is at school."""
        return (2 * self.points + self.games) // (2 * self.games) if self.games else 0


def standings(
    games: Sequence[Iterable[tuple[PlayerT | None, GameScore]]],
    name: Callable[[PlayerT], str] = str,
) -> list[Standing[PlayerT]]:
    """Return a line for each player, with the most points first.

    Each game is given as one `(player, score)` pair for each of its sheets. A sheet whose player is
    `None` gets no line, but it is still an opponent. Among players with equal points, those with
    more wins come first, and then the names are in alphabetical order.
    """
    scores_by_player: dict[PlayerT, list[GameScore | None]] = {}
    for index, sheets in enumerate(games):
        for player, score in _scores_that_count(list(sheets)).items():
            if player not in scores_by_player:
                scores_by_player[player] = [None] * len(games)
            scores_by_player[player][index] = score

    lines = [Standing(player, tuple(scores)) for player, scores in scores_by_player.items()]
    lines.sort(key=lambda line: (-line.points, -line.wins, name_key(name(line.player))))
    rank_by_points: dict[int, int] = {}
    return [
        replace(line, rank=rank_by_points.setdefault(line.points, place))
        for place, line in enumerate(lines, 1)
    ]


def _scores_that_count(sheets: list[tuple[PlayerT | None, GameScore]]) -> dict[PlayerT, GameScore]:
    """Return each player's score in one game.

    A game that was played alone is not a win. If a player has two sheets, one may be somebody
    else's. The better sheet then counts, as a total that is still to be checked.
    """
    had_opponents = sum(score.total is not None for _, score in sheets) > 1
    scores: dict[PlayerT, GameScore] = {}
    for player, score in sheets:
        if player is None:
            continue
        counted = score if had_opponents else score._replace(is_win=False)
        if player in scores:
            counted = max(scores[player], counted, key=_merit)._replace(is_exact=False)
        scores[player] = counted
    return scores


def _merit(score: GameScore) -> tuple[int, bool]:
    return -1 if score.total is None else score.total, score.is_exact
