"""Players over several games: the standings, and who is expected at a table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from village.web.results.summary import PastGame, SheetLine, SheetSummary
from village.web.store.player_rows import Player
from village.web.store.saved_tables import SavedTable


@dataclass(frozen=True)
class Record:
    """How one player has done over several games."""

    player: Player
    games: int
    wins: int
    # This is the sum of the player's totals.
    points: int
    # This is the player's highest total.
    best: int
    # This is false if any of the totals is an estimate, or still has to be checked.
    exact: bool
    best_is_exact: bool

    @property
    def average(self) -> int:
        return round(self.points / self.games)


class _Outcome(NamedTuple):
    """How one game ended for one player."""

    score: SheetSummary
    is_win: bool


def records(games: Iterable[PastGame]) -> list[Record]:
    """Return each player's record, with the most points first.

    Only a player's best sheet in each game counts, and a game that was played alone is not a win.
    """
    outcomes: dict[Player, list[_Outcome]] = {}
    for past_game in games:
        for finishers in past_game.finishers_by_game.values():
            had_opponents = len(finishers) > 1
            for player, score in _best_scores(finishers).items():
                outcome = _Outcome(score, is_win=score.won and had_opponents)
                outcomes.setdefault(player, []).append(outcome)
    unsorted = [_record(player, outcomes[player]) for player in outcomes]
    return sorted(unsorted, key=_standing)


def record_of(player: Player | None, games: Iterable[PastGame]) -> Record | None:
    for record in records(games):
        if record.player == player:
            return record
    return None


def _best_scores(finishers: list[SheetLine]) -> dict[Player, SheetSummary]:
    """Return each player's best score in one game. `finishers` has the best sheet first."""
    best_scores = {}
    # We go from the worst sheet to the best, so that a better sheet overwrites a worse sheet.
    for sheet, score in reversed(finishers):
        if sheet.player:
            best_scores[sheet.player] = score
    return best_scores


def _standing(record: Record) -> tuple[int, int, str]:
    return -record.points, -record.wins, record.player.label


def _record(player: Player, outcomes: list[_Outcome]) -> Record:
    scores = [outcome.score for outcome in outcomes]
    best = max(scores, key=lambda score: (score.points, score.exact))
    return Record(
        player=player,
        games=len(scores),
        wins=sum(outcome.is_win for outcome in outcomes),
        points=sum(score.points or 0 for score in scores),
        best=best.points or 0,
        exact=all(score.exact for score in scores),
        best_is_exact=best.exact,
    )


def expected_players(table: SavedTable, evening: Sequence[PastGame]) -> list[Player]:
    """Return the players whose sheets we expect at a table, sorted by name.

    We expect everyone who has a sheet here. We also expect everyone who was added to the game, has
    a phone here, or was in the previous game, unless they sit this game out. `evening` holds
    the games of the table's evening, with the newest first.
    """
    candidates = (*table.guests, *table.seated, *_previous_players(table, evening))
    players = {player for player in candidates if table.is_playing(player)}
    players |= {sheet.player for sheet in table.sheets if sheet.player}
    return sorted(players, key=lambda player: player.label.casefold())


def _previous_players(table: SavedTable, evening: Sequence[PastGame]) -> set[Player]:
    """Return the players of the latest earlier game that had any named players."""
    for past_game in evening:
        if past_game.table.id not in table.earlier:
            continue
        players = {sheet.player for sheet in past_game.table.sheets if sheet.player}
        if players:
            return players
    return set()
