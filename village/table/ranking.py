"""What each sheet at a table is called, and where it stands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from village.table.chances import chance_to_win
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


def ranked(results: Sequence[Result]) -> list[Result]:
    """Each with its rank and its chance of having won, within its game."""
    games: dict[int | None, list[Result]] = {}
    for result in results:
        games.setdefault(result.game_number, []).append(result)
    placed = []
    for result in results:
        rivals = games[result.game_number]
        placed.append(replace(result, rank=_rank(result, rivals), chance_to_win=chance_to_win(result, rivals)))
    return placed


def _rank(result: Result, rivals: Sequence[Result]) -> int | None:
    """Equal totals share a rank. It is open if another sheet's range could put that sheet above or below."""
    own = result.bounds
    if own is None:
        return None
    others = [other.bounds for other in rivals if other is not result and other.bounds]
    surely, possibly = sum(low > own[1] for low, _ in others), sum(high > own[0] for _, high in others)
    return surely + 1 if surely == possibly and (result.total is not None or others) else None
