"""Follows a game in play: each sheet's points so far, and the rolls that may have been mistyped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from village.game.rules import LAST_TURN, SETUP
from village.scoring.breakdown import Breakdown
from village.scoring.findings import Slip
from village.table.result import Result

# These are the rule breaks that a wrong roll would cause on a sheet that was played correctly.
SLIPS_FROM_A_WRONG_ROLL = (Slip.PROJECT, Slip.COLUMN, Slip.MISSING)
# The comparison of the sheets shows only this many of the latest turns, so that it stays narrow.
LATEST_TURNS_SHOWN = 3

# The fewest and the most points that a sheet may have.
Bounds = tuple[int, int]


class ProgressRow(NamedTuple):
    result: Result
    # The sheet's points after each turn, as `running_totals` gives them.
    totals: dict[int, Bounds]


@dataclass(frozen=True)
class Progress:
    """A comparison of the sheets during play, with a row for each sheet and a column for a turn."""

    # The last turn that every sheet has reached.
    common_turn: int
    # The turns to show, which are the common turn and the latest turns.
    turns: tuple[int, ...]
    # The sheet with the most points after the common turn comes first.
    rows: tuple[ProgressRow, ...]


def summed_turns(breakdown: Breakdown) -> dict[int, Bounds]:
    """Return the turns' ranges of points added up after each turn, until a turn has no score."""
    totals = {SETUP: (0, 0)}
    low = high = 0
    for turn in breakdown.turns[1:]:
        if not turn.points_range:
            break
        turn_low, turn_high = turn.points_range
        low += turn_low
        high += turn_high
        totals[turn.number] = (low, high)
    return totals


def running_totals(result: Result) -> dict[int, Bounds]:
    """Return the sheet's points after each turn that has been scored, without the squares.

    The keys are turns, and the first is the setup, with 0 points. The dictionary is empty if we
    could not score the sheet's turns.
    """
    breakdown = result.breakdown
    if not breakdown or not breakdown.turns:
        return {}
    totals = summed_turns(breakdown)
    latest_turn = max(totals)
    if latest_turn != SETUP and result.bounds and not breakdown.missing_rolls:
        # One building order cannot always put every turn at its best, or every turn at its worst.
        # So the range of the sheet's total can be narrower than the sum of the turns' ranges.
        low, high = result.bounds
        totals[latest_turn] = (low - breakdown.square_points, high - breakdown.square_points)
    return totals


def progress(
    results: Sequence[Result], last_turn_shown: Callable[[Result], int] = lambda _: LAST_TURN
) -> Progress | None:
    """Return the comparison of the sheets, or `None` unless some sheet is still in play.

    A sheet's points after its `last_turn_shown` are left out.
    """
    rows = []
    for result in results:
        if totals := running_totals(result):
            last_turn = max(last_turn_shown(result), SETUP)
            shown = {turn: points for turn, points in totals.items() if turn <= last_turn}
            rows.append(ProgressRow(result, shown))
    if not any(row.result.in_play for row in rows):
        return None

    turns_reached = [max(row.totals) for row in rows]
    common_turn = min(turns_reached)
    latest_turn = max(turns_reached)
    first_of_latest_turns = max(1, latest_turn - LATEST_TURNS_SHOWN + 1)
    turns = {common_turn, *range(first_of_latest_turns, latest_turn + 1)}
    # Sorting by the sum of the two bounds is the same as sorting by the middle of the range.
    rows.sort(key=lambda row: sum(row.totals[common_turn]), reverse=True)
    return Progress(common_turn, tuple(sorted(turns)), tuple(rows))


def turns_to_check(result: Result) -> list[int]:
    """Return the turns in which a wrong roll would explain a rule break on this sheet."""
    if not result.breakdown:
        return []
    turns = set()
    for rule_break in result.breakdown.rule_breaks:
        if rule_break.kind in SLIPS_FROM_A_WRONG_ROLL and rule_break.turn is not None:
            turns.add(rule_break.turn)
    return sorted(turns)


def doubted_by_most(results: Sequence[Result]) -> list[int]:
    """Return the turns whose roll does not fit most of the sheets that have reached that turn."""
    doubting_sheets: Counter[int] = Counter()
    for result in results:
        doubting_sheets.update(turns_to_check(result))
    last_turns = [result.breakdown.last_turn for result in results if result.breakdown]

    doubted_turns = []
    for turn in sorted(doubting_sheets):
        sheets_that_played = sum(last_turn >= turn for last_turn in last_turns)
        if doubting_sheets[turn] > sheets_that_played / 2:
            doubted_turns.append(turn)
    return doubted_turns
