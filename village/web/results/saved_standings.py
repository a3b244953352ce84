"""Players over several games: the standings, and who is expected at a table.

`table/ranking/standings.py` does the adding up. This module says which saved sheets count.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from village.reading.series.same_sheet import same_sheet
from village.table.ranking.standings import Standing, standings
from village.web.results.saved_scoring import TableScorer
from village.web.results.summary import PastGame, SheetLine
from village.web.store.player_rows import Player
from village.web.store.saved_tables import SavedTable


class Round(NamedTuple):
    """One column of the standings. A table that holds several games gives a round for each."""

    past: PastGame
    # These are the round's finished sheets, with or without a player.
    lines: list[SheetLine]


class SavedStandings(NamedTuple):
    lines: list[Standing[Player]]
    # The oldest round comes first. Each line lists its player's scores in this same order.
    rounds: list[Round]
    # Each of these sheets does not count, because the same paper counts in an earlier round.
    repeats: list[tuple[PastGame, SheetLine]]

    def line_of(self, player: Player) -> Standing[Player] | None:
        return next((line for line in self.lines if line.player == player), None)


def saved_standings(scorer: TableScorer, games: Sequence[PastGame]) -> SavedStandings:
    """Return the standings over these games, which are given with the newest first."""
    oldest_first = games[::-1]
    repeats = _repeated_papers(scorer, oldest_first)
    repeated_ids = {line.sheet.id for _, line in repeats}
    rounds = []
    for past in oldest_first:
        lines_by_game: dict[int, list[SheetLine]] = {}
        for line in past.lines:
            if _is_finished(line) and line.sheet.id not in repeated_ids:
                lines_by_game.setdefault(line.score.game or 0, []).append(line)
        rounds += [Round(past, lines_by_game[number]) for number in sorted(lines_by_game)]

    scores_by_round = [
        [(line.sheet.player, line.score.game_score) for line in lines] for _, lines in rounds
    ]
    lines = standings(scores_by_round, name=lambda player: player.label)
    return SavedStandings(lines, rounds, repeats)


def _is_finished(line: SheetLine) -> bool:
    return line.score.game is not None and not line.score.in_play


def _repeated_papers(
    scorer: TableScorer, oldest_first: Sequence[PastGame]
) -> list[tuple[PastGame, SheetLine]]:
    """Return the named sheets that show the same paper as a named sheet of an earlier game.

    Scoring notices a paper that was photographed twice only within one table, so we look across
    tables here. We compare the pen strokes of two sheets only if their villages are equal, and so
    hardly ever need to load a photo.
    """
    repeats = []
    originals_by_village: dict[str, list[SheetLine]] = {}
    for past in oldest_first:
        for line in past.lines:
            if not (_is_finished(line) and line.sheet.player and line.score.village):
                continue
            originals = originals_by_village.setdefault(line.score.village, [])
            if any(_are_one_paper(scorer, original, line) for original in originals):
                repeats.append((past, line))
            else:
                originals.append(line)
    return repeats


def _are_one_paper(scorer: TableScorer, first: SheetLine, second: SheetLine) -> bool:
    first_photos = scorer.store.photos_of(first.sheet.id)
    second_photos = scorer.store.photos_of(second.sheet.id)
    if not first_photos or not second_photos:
        return False
    return same_sheet(scorer.as_one(first_photos), scorer.as_one(second_photos)).surely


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
