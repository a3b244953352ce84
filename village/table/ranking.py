"""What each sheet at a table is called, and where it stands."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from village.table.chances import chances_to_win
from village.table.entry import Entry, short
from village.table.result import Result


def labels(entries: Sequence[Entry]) -> list[str]:
    """A name for each sheet that no other has: its player, or its file, numbered if need be."""
    names = [short(entry.player or PurePath(entry.source).name or entry.source) for entry in entries]
    counts, seen = Counter(names), Counter[str]()
    for index, name in enumerate(names):
        seen[name] += 1
        names[index] = f"{name}#{seen[name]}" if counts[name] > 1 else name
    return names


def ranked(results: Sequence[Result], only_finished: bool = False) -> list[Result]:
    """Each with its rank and its chance of having won, within its game. A sheet's second photo has neither."""
    games: dict[int | None, list[int]] = {}
    for index, result in enumerate(results):
        if result.bounds and result.game_number and result.copy_of is None and not (only_finished and result.in_play):
            games.setdefault(result.game_number, []).append(index)
    placed = list(results)
    for indices in games.values():
        rivals = [results[index] for index in indices]
        for index, rank, chance in zip(indices, _ranks(rivals), chances_to_win(rivals), strict=True):
            placed[index] = replace(results[index], rank=rank, chance_to_win=chance)
    return placed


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
