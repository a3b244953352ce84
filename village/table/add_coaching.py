"""Adds the coach's review to a scored sheet: how lucky each roll was, and what each turn lost."""

from __future__ import annotations

from dataclasses import replace

from village.analysis.engine.coach import coach
from village.analysis.estimate.total_estimate import estimate
from village.analysis.hindsight.best_change import legal_total
from village.game.marks import Field, Mark
from village.table.add_hindsight import as_played, has_hindsight
from village.table.result import Result


def can_be_coached(result: Result) -> bool:
    """Whether the game is finished and legal, has all nine rolls, and leaves nothing in doubt."""
    breakdown = result.breakdown
    if not breakdown or result.in_play or result.doubts:
        return False
    if breakdown.breaks_a_rule or breakdown.audit_failed:
        return False
    return has_hindsight(_with_inferred_rolls(result))


def with_coach(result: Result) -> Result:
    """Return the result with its `coaching`, or unchanged if the sheet cannot be coached.

    The coach needs the turn of every drawing. If the sheet leaves the building order open, the
    coach judges a likely order that gives the total that we show.
    """
    if not can_be_coached(result):
        return result
    played = _with_likeliest_order(_with_inferred_rolls(result))
    assert played.shown
    # On a 2 or a 12, the turn's score tells the coach which row the player chose.
    game = replace(as_played(played), scores=(None, *played.shown.turn_scores))
    if legal_total(game) is None:
        return result
    return replace(result, coaching=coach(game))


def _with_inferred_rolls(result: Result) -> Result:
    """Return the result with a missing roll filled in wherever only one roll fits the drawings."""
    if not (result.game and result.breakdown):
        return result
    game = result.game
    for turn, possible_rolls in result.breakdown.inferred_rolls.items():
        if len(possible_rolls) == 1:
            game = game.with_mark(Mark(Field.ROLL, turn), possible_rolls[0])
    return replace(result, game=game)


def _with_likeliest_order(result: Result) -> Result:
    """Return the result with a likely building order, if the sheet leaves the order open.

    The order is stored in `estimate`. The result stays as it is if the estimated total differs from
    the total that we show.
    """
    assert result.game and result.breakdown
    if result.estimate or result.breakdown.order_is_known:
        return result
    likeliest = estimate(result.game)
    if likeliest.total != result.total:
        return result
    return replace(result, estimate=likeliest)
