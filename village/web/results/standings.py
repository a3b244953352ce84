"""Players over several games: an evening's standings, and each one's best and average."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from village.web.results.summary import PastGame, SheetSummary
from village.web.store.player_rows import Player
from village.web.store.saved_tables import SavedTable


@dataclass(frozen=True)
class Record:
    player: Player
    games: int
    wins: int
    points: int
    best: int
    # False if any of its games is estimated, or still to be checked.
    exact: bool
    best_is_exact: bool

    @property
    def average(self) -> int:
        return round(self.points / self.games)


def records(games: Iterable[PastGame]) -> list[Record]:
    """For each player, by points. Only a player's best sheet of a game counts, and a game played alone is no win."""
    played: dict[Player, list[tuple[SheetSummary, bool]]] = {}
    for past in games:
        for finishers in past.finishers_by_game.values():
            best_lines = {line.sheet.player: line for line in reversed(finishers)}
            for player, line in best_lines.items():
                if player:
                    played.setdefault(player, []).append(
                        (line.score, line.score.won and len(finishers) > 1)
                    )
    found = (_record(player, scores) for player, scores in played.items())
    return sorted(found, key=lambda record: (-record.points, -record.wins, record.player.label))


def record_of(player: Player | None, games: Iterable[PastGame]) -> Record | None:
    return next((record for record in records(games) if record.player == player), None)


def _record(player: Player, played: list[tuple[SheetSummary, bool]]) -> Record:
    scores = [score for score, _ in played]
    best = max(scores, key=lambda score: (score.points, score.exact))
    return Record(
        player=player,
        games=len(scores),
        wins=sum(won for _, won in played),
        points=sum(score.points or 0 for score in scores),
        best=best.points or 0,
        exact=all(score.exact for score in scores),
        best_is_exact=best.exact,
    )


def expected_players(table: SavedTable, evening: Sequence[PastGame]) -> list[Player]:
    """By name: those who were added, have a phone or a sheet here, or were in the last game that had any players."""
    earlier = (past.table.sheets for past in evening if past.table.id in table.earlier)
    last_players = next(
        filter(None, ({sheet.player for sheet in sheets if sheet.player} for sheets in earlier)), ()
    )
    invited = {
        player
        for player in (*table.guests, *table.seated, *last_players)
        if table.is_playing(player)
    }
    players = invited | {sheet.player for sheet in table.sheets if sheet.player}
    return sorted(players, key=lambda player: player.label.casefold())
