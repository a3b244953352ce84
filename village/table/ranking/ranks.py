"""Where each sheet at a table stands."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from village.table.ranking.win_chances import chances_to_win
from village.table.result import Result


def ranked(results: Sequence[Result], only_finished: bool = False) -> list[Result]:
    """Each with its rank and its chance of having won, within its game. A sheet's second photo has neither."""
    placed = list(results)
    for indices in contenders_by_game(results, only_finished):
        rivals = [results[index] for index in indices]
        for index, rank, chance in zip(
            indices, _ranks(rivals), chances_to_win(rivals), strict=True
        ):
            placed[index] = replace(results[index], rank=rank, chance_to_win=chance)
    return placed


def contenders_by_game(results: Sequence[Result], only_finished: bool) -> list[list[int]]:
    """For each game, the indices of the sheets that are ranked in it."""
    games: dict[int, list[int]] = {}
    for index, result in enumerate(results):
        if (
            result.bounds
            and result.game_number
            and result.copy_of is None
            and not (only_finished and result.in_play)
        ):
            games.setdefault(result.game_number, []).append(index)
    return list(games.values())


def _ranks(rivals: Sequence[Result]) -> list[int | None]:
    """Equal totals share a rank. It is open if another sheet's range could put that sheet above or below."""
    bounds = [rival.bounds or (0, 0) for rival in rivals]
    lows, highs = (sorted(ends) for ends in zip(*bounds, strict=True))
    ranks: list[int | None] = []
    for rival, (low, high) in zip(rivals, bounds, strict=True):
        surely_above = len(lows) - bisect_right(lows, high)
        # An open range is among those that reach above its own low end.
        possibly_above = len(highs) - bisect_right(highs, low) - (high > low)
        is_settled = surely_above == possibly_above and (rival.total is not None or len(rivals) > 1)
        ranks.append(surely_above + 1 if is_settled else None)
    return ranks
