"""The audit of a player's written scores.

If the turn numbers fix what each turn scored, we simply recount the turns, and a wrong score is a
miscount. Otherwise we can only ask whether some legal building order gives all the written scores.
If no order does, the audit has *failed*, and the written scores no longer say anything about the
order in which the village was built.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf

from village.game.marks import NO_WINDOWS, Game
from village.game.rules import TURNS
from village.scoring import findings
from village.scoring.findings import Finding
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import GameSearch, cheapest_orders
from village.scoring.search.score_range import Spread, spread_of
from village.scoring.turn_proof import TurnProof


@dataclass(frozen=True)
class Audit:
    miscounts: tuple[Finding, ...]
    # The range of scores and turns over the orders that remain possible. After a failed audit,
    # those are all the orders that fit the village, whatever scores are written.
    spread: Spread
    # True if the turn numbers or the windows fix the turn scores without any written score.
    is_fixed_by_turns: bool = False
    failed: bool = False
    # False if the budget ran out before all the orders that remain possible were found.
    is_spread_complete: bool = True


def audit_scores(
    game: Game,
    search: GameSearch,
    spread: Spread,
    proofs: Mapping[int, TurnProof],
    miscounts: tuple[Finding, ...],
    budget: Budget,
) -> Audit:
    """Decide whether the miscounts can be stated as they are, or only show that the audit failed.

    `spread` summarises the orders of `search`, and `miscounts` are those of its cheapest order.
    """
    if _is_fixed_by_turns(game, spread, proofs):
        return Audit(miscounts, spread, is_fixed_by_turns=True)
    if not miscounts or _are_recounted(miscounts, game, proofs):
        return Audit(miscounts, spread)

    without_scores = replace(search.evidence, scores=({},) * len(TURNS))
    orders_without_scores = cheapest_orders(without_scores, search.plans, budget)
    # The proofs count by the rulebook, so they say nothing of a player who counts in another way.
    if not search.evidence.rules.counting:
        miscounts = tuple(findings.failed_audit(search.orders, proofs))
    return Audit(
        miscounts,
        spread_of(orders_without_scores),
        failed=True,
        is_spread_complete=orders_without_scores.width == inf,
    )


def _is_fixed_by_turns(game: Game, spread: Spread, proofs: Mapping[int, TurnProof]) -> bool:
    has_turn_evidence = any(_has_known_turn(game)) or game.windows != NO_WINDOWS
    if not has_turn_evidence:
        return False
    # `spread` covers only the orders that fit the written scores best, so the scores alone may have
    # fixed its points. The proofs cover every legal order.
    if has_any_score(game):
        return all(proof.is_recounted for proof in proofs.values())
    fewest_points, most_points = spread.points
    return fewest_points == most_points


def _are_recounted(
    miscounts: tuple[Finding, ...], game: Game, proofs: Mapping[int, TurnProof]
) -> bool:
    """Return whether we know what each of the miscounted turns should have scored."""
    if not is_fully_numbered(game):
        return False
    # If a turn's dice are unknown, its true score may be open although every drawing is numbered.
    return all(
        game.rolls[turn] or proofs[turn].is_recounted
        for miscount in miscounts
        for turn in miscount.turns
    )


def _has_known_turn(game: Game) -> list[bool]:
    """Return, for each drawing, whether it has a turn number or a window of a single turn."""
    known = []
    for cell in game.village.drawn():
        window = game.windows[cell]
        known.append(game.turns[cell] is not None or window.first == window.last)
    return known


def is_fully_numbered(game: Game) -> bool:
    """Return whether the village has drawings, and the turn of every drawing is known."""
    known = _has_known_turn(game)
    return bool(known) and all(known)


def has_any_score(game: Game) -> bool:
    return any(score is not None for score in game.scores[1:])


def is_filled_in(game: Game) -> bool:
    """Return whether the sheet gives the turn of every drawing, or else all nine scores."""
    return all(_has_known_turn(game)) or None not in game.scores[1:]
