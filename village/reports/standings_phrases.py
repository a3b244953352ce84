"""The wording of the standings, which the terminal, the HTML report and the web page share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath
from typing import Any

from village.table.entry import short
from village.table.ranking.standings import GameScore, Standing
from village.table.result import Result
from village.words import Text


def total_in_game(score: GameScore | None) -> str:
    """Return "61", or "≈61" for an estimate, or "61?" for a total that is still to be checked.

    A total that was made with hints is "61*". A sheet without a total is "?", and a player without
    a sheet gets a dash.
    """
    if score is None:
        return "–"
    if score.total is None:
        return "?"
    return _marked(score.total, [score])


def points_of(line: Standing[Any]) -> str:
    """Return a player's points, with "≈", "*" or "?" if any of the totals in that sum has one."""
    return _marked(line.points, line.played)


def average_of(line: Standing[Any]) -> str:
    """Return a player's average, with the same signs as `points_of`."""
    return _marked(line.average, line.played)


def _marked(points: int, scores: Sequence[GameScore]) -> str:
    before = "≈" if any(score.is_estimate for score in scores) else ""
    after = "?" if any(score.is_to_be_checked for score in scores) else ""
    hinted = "*" if any(score.hints for score in scores) else ""
    return f"{before}{points}{hinted}{after}"


def key_to_marks(lines: Iterable[Standing[Any]]) -> list[Text]:
    """Return a sentence that explains each sign in these standings: "(2)", "≈", "*" and "?"."""
    scores = [score for line in lines for score in line.played]
    is_used = {
        "report.key_slips": any(score.slips for score in scores),
        "report.key_estimate": any(score.is_estimate for score in scores),
        "report.key_hints": any(score.hints for score in scores),
        "report.key_to_check": any(score.is_to_be_checked for score in scores),
    }
    return [Text(key) for key in is_used if is_used[key]]


def game_title(sheets: Sequence[Result]) -> Text:
    """Return "Game 2", followed by the file or the folder that all the game's sheets came from."""
    title = Text("report.game_number", game=sheets[0].game_number)
    paths = {PureWindowsPath(sheet.entry.source) for sheet in sheets}
    origins = paths if len(paths) == 1 else {path.parent for path in paths}
    if len(origins) == 1 and (origin := origins.pop().name):
        return Text("report.game_from", game=title, origin=short(origin))
    return title
