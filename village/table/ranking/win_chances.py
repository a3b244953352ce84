"""Each player's chance of having won, where a total at the table is open."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import prod

from village.table.result import Result

# A chance is never rounded to a certainty.
LEAST = 0.01
# The winner depends on a sheet whose chance is further than this from both 0 and 1.
SETTLED = 0.05


def chances_to_win(rivals: Sequence[Result]) -> list[float | None]:
    """For the sheets of one game, each with a total or a range. A shared first place counts as a win.

    All are `None` unless a total is estimated.
    """
    if not any(rival.estimate for rival in rivals):
        return [None] * len(rivals)
    bounds = [rival.bounds or (0, 0) for rival in rivals]
    best_low = max(low for low, _ in bounds)
    best_high, next_high, *_ = sorted([0, *(high for _, high in bounds)], reverse=True)
    spreads = [dict(_chances(rival)) for rival in rivals]
    totals = range(max(max(spread) for spread in spreads) + 1)
    # For each sheet, the chance that it has no more than each total; and the chance that none has more.
    at_most = [list(accumulate(spread.get(total, 0.0) for total in totals)) for spread in spreads]
    all_at_most = [prod(column) for column in zip(*at_most, strict=True)]

    chances: list[float | None] = []
    for (low, high), spread, own in zip(bounds, spreads, at_most, strict=True):
        if low >= (next_high if high == best_high else best_high):
            chances.append(1.0)
        elif high < best_low:
            chances.append(0.0)
        else:
            chance = sum(share * all_at_most[total] / own[total] for total, share in spread.items())
            chances.append(round(min(max(chance, LEAST), 1 - LEAST), 2))
    return chances


def _chances(result: Result) -> Sequence[tuple[int, float]]:
    if result.estimate:
        return result.estimate.chances
    low, high = result.bounds or (0, 0)
    return [(total, 1 / (high - low + 1)) for total in range(low, high + 1)]


def decides_the_winner(result: Result) -> bool:
    return bool(result.estimate) and SETTLED < (result.chance_to_win or 0) < 1 - SETTLED
