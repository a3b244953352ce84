"""The standings of a *pile*, which is all the sheets that are given to one `village score`.

A pile may hold several games. Sheets with the same name are taken to be the same player's.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

from village.table.entry import name_key, short
from village.table.ranking.standings import GameScore, Standing, standings
from village.table.ranking.winners import winners
from village.table.result import Result
from village.words import Text, listing

# A note names at most this many sheets or games, so that it stays readable.
MAX_ITEMS_IN_A_NOTE = 8


@dataclass(frozen=True)
class PileStandings:
    lines: list[Standing[str]]
    # The number of each game, in the order of each line's `scores`.
    game_numbers: list[int]
    # What the lines leave out or leave open, such as a game that has no winner yet.
    notes: list[Text]
    # The first sheet of each player, from which the HTML report shows any handwritten name.
    first_sheets: dict[str, Result]

    @property
    def spans_games(self) -> bool:
        """Whether a name occurs in more than one game. If none does, standings add nothing."""
        return any(len(line.played) > 1 for line in self.lines)


def sheets_by_game(results: Sequence[Result]) -> dict[int, list[Result]]:
    """Return the sheets that count in each game, in the order of the games' numbers."""
    games: dict[int, list[Result]] = {}
    for result in results:
        if result.game_number and not (result.copy_of or result.set_aside):
            games.setdefault(result.game_number, []).append(result)
    return dict(sorted(games.items()))


def pile_standings(results: Sequence[Result]) -> PileStandings:
    games = sheets_by_game(results)
    spellings = _spellings(results)
    scores_by_game = []
    notes: list[Text] = []
    undecided = []
    first_sheets: dict[str, Result] = {}
    for number, sheets in games.items():
        players = [spellings[name_key(_player_of(sheet))] for sheet in sheets]
        winner_ids = set(map(id, winners(sheets)))
        scores = [GameScore.of(sheet, id(sheet) in winner_ids) for sheet in sheets]
        scores_by_game.append(list(zip(players, scores, strict=True)))
        for player, sheet in zip(players, sheets, strict=True):
            first_sheets.setdefault(player, sheet)
        notes += _notes_on_repeated_players(players, number)
        if len(sheets) > 1 and not winner_ids:
            undecided.append(number)
    if undecided:
        notes.append(Text("report.without_winner", games=_some_of(undecided), count=len(undecided)))
    notes += _notes_on_sheets_left_out(results)
    return PileStandings(standings(scores_by_game), list(games), notes, first_sheets)


def _player_of(result: Result) -> str:
    """Return the player's name, or else the name of the sheet's file without its ending.

    So `round1/anna.jpg` and `round2/anna.jpg` are one player. But the third sheets of
    `week1/scan.pdf` and `week2/scan.pdf` need not be one person's. A sheet from a file of several
    sheets is therefore named after its `file_label`, which tells such files apart.
    """
    entry = result.entry
    # The source may come from a game record that was saved on Windows. `PureWindowsPath` accepts
    # both kinds of slash.
    path = PureWindowsPath(entry.source)
    if name := _own_name(result):
        return name
    if entry.place_in_file is None:
        return short(path.stem)
    return result.file_label.replace(f"{path.suffix}#", "#")


def _own_name(result: Result) -> str:
    return short(" ".join((result.entry.player or "").split()))


def _spellings(results: Sequence[Result]) -> dict[str, str]:
    """Return the spelling to show for each `name_key`: a player's "Anna" before a file's "anna"."""
    spellings: dict[str, str] = {}
    for result in sorted(results, key=lambda result: not _own_name(result)):
        name = _player_of(result)
        spellings.setdefault(name_key(name), name)
    return spellings


def _notes_on_repeated_players(players: list[str], game_number: int) -> Iterator[Text]:
    for player, count in Counter(players).items():
        if count > 1:
            yield Text("report.several_sheets", name=player, count=count, game=game_number)


def _notes_on_sheets_left_out(results: Sequence[Result]) -> Iterator[Text]:
    labels = [
        result.label
        for result in results
        if not result.copy_of and (result.set_aside or not result.game_number)
    ]
    if labels:
        yield Text("report.not_in_standings", names=_some_of(labels))


def _some_of(items: Sequence[object]) -> Text:
    if len(items) > MAX_ITEMS_IN_A_NOTE:
        return listing([*items[:MAX_ITEMS_IN_A_NOTE], "…"], last="game.comma")
    return listing(items)
