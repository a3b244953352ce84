"""The coach's view of a scored sheet."""

from __future__ import annotations

from dataclasses import replace

from village.analysis.engine.coach import coach
from village.analysis.estimate.total_estimate import estimate
from village.analysis.hindsight.best_change import legal_total
from village.game.marks import Field, Mark
from village.table.add_hindsight import as_played, has_hindsight
from village.table.result import Result


def can_be_coached(result: Result) -> bool:
    """A finished game by the rules, with its nine rolls, whose reading is not in doubt."""
    breakdown = result.breakdown
    is_sound = breakdown and not (
        breakdown.breaks_a_rule or breakdown.audit_failed or result.doubts
    )
    return has_hindsight(_with_inferred_rolls(result)) and bool(is_sound) and not result.in_play


def _with_inferred_rolls(result: Result) -> Result:
    """Those that the drawings leave no choice of."""
    if not (result.game and result.breakdown):
        return result
    game = result.game
    for turn, (roll, *others) in result.breakdown.inferred_rolls.items():
        game = game if others else game.with_mark(Mark(Field.ROLL, turn), roll)
    return replace(result, game=game)


def with_coach(result: Result) -> Result:
    """Where the order of building is open, it is judged on the likeliest that gives the total shown."""
    if not can_be_coached(result):
        return result
    ordered = _with_inferred_rolls(result)
    assert ordered.game and result.breakdown
    if not (result.estimate or result.breakdown.order_is_known):
        likeliest = estimate(ordered.game)
        ordered = (
            replace(ordered, estimate=likeliest) if likeliest.total == result.total else ordered
        )
    assert ordered.shown
    game = replace(as_played(ordered), scores=(None, *ordered.shown.turn_scores))
    return replace(result, coaching=coach(game)) if legal_total(game) is not None else result
