"""A game in play: each sheet's points so far, and the dice that several sheets cast doubt on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from village.scoring.findings import Slip
from village.table.result import Result

# The slips that a wrong roll would cause.
OF_THE_DICE = (Slip.PROJECT, Slip.COLUMN, Slip.MISSING)
LATEST_TURNS_SHOWN = 3

Bounds = tuple[int, int]


@dataclass(frozen=True)
class Progress:
    # The last turn that every sheet has reached, by which they are ordered.
    common_turn: int
    turns: tuple[int, ...]
    rows: tuple[tuple[Result, dict[int, Bounds]], ...]


def running_totals(result: Result) -> dict[int, Bounds]:
    """The fewest and the most points after each turn that has been scored. Squares are left out."""
    breakdown, totals, low, high = result.breakdown, {}, 0, 0
    if not breakdown or not breakdown.turns:
        return {}
    for turn in breakdown.turns[1:]:
        if not turn.points_range:
            break
        low, high = low + turn.points_range[0], high + turn.points_range[1]
        totals[turn.number] = low, high
    if totals and result.bounds and not breakdown.missing_rolls:
        # The turns cannot all be at their best in one order, so the whole is known more closely than their sum.
        totals[max(totals)] = (
            result.bounds[0] - breakdown.square_points,
            result.bounds[1] - breakdown.square_points,
        )
    return {0: (0, 0), **totals}


def progress(results: Sequence[Result]) -> Progress | None:
    """`None` unless a sheet is still in play."""
    rows = [(result, totals) for result in results if (totals := running_totals(result))]
    if not any(result.in_play for result, _ in rows):
        return None
    reached = [max(totals) for _, totals in rows]
    common, latest = min(reached), max(reached)
    turns = {common, *range(max(1, latest - LATEST_TURNS_SHOWN + 1), latest + 1)}
    rows.sort(key=lambda row: -sum(row[1][common]))
    return Progress(common, tuple(sorted(turns)), tuple(rows))


def turns_to_check(result: Result) -> list[int]:
    """The turns whose dice, if they are wrong, would explain a rule break."""
    breaks = result.breakdown.rule_breaks if result.breakdown else ()
    return sorted(
        {found.turn for found in breaks if found.kind in OF_THE_DICE and found.turn is not None}
    )


def doubted_by_most(results: Sequence[Result]) -> list[int]:
    """The turns in which most of the sheets that have reached them break a rule."""
    counts = Counter(turn for result in results for turn in turns_to_check(result))
    reached = [result.breakdown.last_turn for result in results if result.breakdown]
    return sorted(
        turn for turn, count in counts.items() if 2 * count > sum(last >= turn for last in reached)
    )
