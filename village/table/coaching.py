"""The coach's view of a scored sheet."""

from __future__ import annotations

from dataclasses import replace

from village.scoring.coach import coach
from village.scoring.estimate import estimate
from village.scoring.hindsight import legal_total
from village.table.hindsight import as_played, has_hindsight
from village.table.result import Result


def can_be_coached(result: Result) -> bool:
    """A finished game by the rules, with its nine rolls, whose reading is not in doubt."""
    breakdown = result.breakdown
    is_sound = breakdown and not (breakdown.breaks_a_rule or breakdown.audit_failed or result.doubts)
    return has_hindsight(result) and bool(is_sound) and not result.in_play


def with_coach(result: Result) -> Result:
    """Where the order of building is open, it is judged on the likeliest that gives the total shown."""
    if not can_be_coached(result):
        return result
    assert result.game and result.breakdown
    ordered = result
    if not (result.estimate or result.breakdown.order_is_known):
        likeliest = estimate(result.game)
        ordered = replace(result, estimate=likeliest) if likeliest.total == result.total else result
    assert ordered.shown
    game = replace(as_played(ordered), scores=(None, *ordered.shown.turn_scores))
    return replace(result, coaching=coach(game)) if legal_total(game) is not None else result
