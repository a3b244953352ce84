"""Ranks each sheet among the sheets of its game."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from village.table.ranking.win_chances import chances_to_win
from village.table.result import Result


def ranked(results: Sequence[Result], only_finished: bool = False) -> list[Result]:
    """Return the results, where each contender has its rank and its chance of having won."""
    updated = list(results)
    for indices in contenders_by_game(results, only_finished):
        contenders = [results[index] for index in indices]
        ranks = _ranks(contenders)
        chances = chances_to_win(contenders)
        for index, rank, chance in zip(indices, ranks, chances, strict=True):
            updated[index] = replace(results[index], rank=rank, chance_to_win=chance)
    return updated


def contenders_by_game(results: Sequence[Result], only_finished: bool) -> list[list[int]]:
    """Return, for each game, the indices of the sheets that are ranked in that game.

    A contender has a total or a range, and is not a copy of another sheet. With `only_finished`, a
    sheet that is still in play is no contender either.
    """
    by_game: dict[int, list[int]] = {}
    for index, result in enumerate(results):
        if not result.bounds or result.copy_of:
            continue
        if only_finished and result.in_play:
            continue
        if result.game_number:
            by_game.setdefault(result.game_number, []).append(index)
    return list(by_game.values())


def _ranks(contenders: Sequence[Result]) -> list[int | None]:
    """Return the rank of each sheet of one game. Equal totals share a rank.

    A rank is `None` if the ranges leave open whether some other sheet is above this sheet. A sheet
    that is alone in its game gets a rank only once it has a total.
    """
    bounds = [contender.bounds or (0, 0) for contender in contenders]
    sorted_lows = sorted(low for low, _ in bounds)
    sorted_highs = sorted(high for _, high in bounds)
    has_opponents = len(contenders) > 1
    ranks: list[int | None] = []
    for contender, (low, high) in zip(contenders, bounds, strict=True):
        surely_above = _count_above(high, sorted_lows)
        possibly_above = _count_above(low, sorted_highs)
        if high > low:
            # The sheet's own high end is above its low end, but a sheet cannot be above itself.
            possibly_above -= 1
        can_be_ranked = has_opponents or contender.total is not None
        if can_be_ranked and surely_above == possibly_above:
            ranks.append(surely_above + 1)
        else:
            ranks.append(None)
    return ranks


def _count_above(total: int, sorted_totals: list[int]) -> int:
    return len(sorted_totals) - bisect_right(sorted_totals, total)
