"""Each player's chance of having won, in a game where some total is only estimated."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import prod

from village.table.result import Result

# We keep a chance at least this far from 0 and from 1, so that rounding never makes it a certainty.
MIN_CHANCE = 0.01
# A sheet whose chance is this close to 0 or to 1 is unlikely to change who has won.
NEGLIGIBLE_CHANCE = 0.05


def chances_to_win(contenders: Sequence[Result]) -> list[float | None]:
    """Return the chance of having won for each sheet of one game. A shared first place is a win.

    Each sheet must have a total or a range. Every chance is `None` unless some total is estimated.
    A chance is exactly 0 or 1 only if the ranges prove the outcome.
    """
    if not any(contender.estimate for contender in contenders):
        return [None] * len(contenders)
    bounds = [contender.bounds or (0, 0) for contender in contenders]
    best_low = max(low for low, _ in bounds)
    # The 0 stands in for the second best total if the game has only one sheet.
    highs = [0] + [high for _, high in bounds]
    best_high, second_best_high = sorted(highs, reverse=True)[:2]

    chances: list[float | None] = []
    for (low, high), chance in zip(bounds, _chances_by_the_model(contenders), strict=True):
        best_opponents_high = second_best_high if high == best_high else best_high
        if low >= best_opponents_high:
            chances.append(1.0)
        elif high < best_low:
            chances.append(0.0)
        else:
            uncertain_chance = min(max(chance, MIN_CHANCE), 1 - MIN_CHANCE)
            chances.append(round(uncertain_chance, 2))
    return chances


def _chances_by_the_model(contenders: Sequence[Result]) -> list[float]:
    """Return each sheet's chance that no other sheet has more, if the totals are independent."""
    distributions = [_chance_of_each_total(contender) for contender in contenders]
    highest_total = max(max(distribution) for distribution in distributions)
    # `cumulatives[sheet][total]` is the chance that the sheet has at most that total.
    cumulatives = [_cumulative(distribution, highest_total) for distribution in distributions]
    # `all_at_most[total]` is the chance that every sheet has at most that total.
    all_at_most = [prod(chances) for chances in zip(*cumulatives, strict=True)]

    chances = []
    for distribution, at_most in zip(distributions, cumulatives, strict=True):
        # `all_at_most[total]` is a product over all the sheets. Dividing it by this sheet's own
        # `at_most[total]` leaves the chance that no other sheet has more than that total.
        chance_to_win = sum(
            chance * all_at_most[total] / at_most[total] for total, chance in distribution.items()
        )
        chances.append(chance_to_win)
    return chances


def _chance_of_each_total(result: Result) -> dict[int, float]:
    """Return the chance of each total. Without an estimate, all totals in range count the same."""
    if result.estimate:
        return dict(result.estimate.chances)
    low, high = result.bounds or (0, 0)
    totals = range(low, high + 1)
    return dict.fromkeys(totals, 1 / len(totals))


def _cumulative(distribution: dict[int, float], highest_total: int) -> list[float]:
    """Return the chance of having at most each total, from 0 up to `highest_total`."""
    chances = (distribution.get(total, 0.0) for total in range(highest_total + 1))
    return list(accumulate(chances))


def decides_the_winner(result: Result) -> bool:
    """Whether a narrower estimate of this sheet's total could well change who has won."""
    if not result.estimate:
        return False
    chance = result.chance_to_win or 0
    return NEGLIGIBLE_CHANCE < chance < 1 - NEGLIGIBLE_CHANCE
