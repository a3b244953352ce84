"""The search over building orders, for a typed game: explanations with few rule breaks first, within a budget."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import NamedTuple

from village.scoring.board import CELLS
from village.scoring.budget import Budget
from village.scoring.evidence import ABOUT_AS_LIKELY, BREAK, TIE_BREAK, Evidence
from village.scoring.game import Game
from village.scoring.orders import MAX_MISCOUNT, Orders, find_orders
from village.scoring.plans import Limits, Plans, find_plans, least_cost
from village.scoring.rules import DRAWINGS_AFTER, LAST_TURN, TURNS

# The budget for scoring one game. A legal one with no turn numbers and no setup roll needs about 20,000;
# the worst of 300 at random needed 320,000.
GAME_WORK = 400_000
# With more rule breaks than this, the dice are not the village's own, and any fair explanation will do.
MANY_BREAKS = 4
# Such an explanation gets this share of the budget.
LAST_RESORT_SHARE = 0.08
# Each unknown roll multiplies the search by up to 21, unless turn numbers hold it down.
MAX_UNKNOWN_ROLLS = 2


def last_turns(evidence: Evidence) -> list[int]:
    """The turn that the game reached, by its number of drawings; then the next, in case some were forgotten."""
    drawn = sum(evidence.likeliest(cell) is not None for cell in CELLS)
    reached = next((turn for turn in TURNS if DRAWINGS_AFTER[turn] >= drawn), LAST_TURN)
    if reached == LAST_TURN or not evidence.rolls[reached + 1]:
        return [reached]
    scored = evidence.scores[reached + 1] and evidence.scores[reached + 1].get(None, inf) > 0
    numbered = sum(costs[reached + 1] < costs[reached] - ABOUT_AS_LIKELY for costs in evidence.turns)
    return [reached + 1] if scored or numbered > 1 else [reached, reached + 1]


def worth_searching(evidence: Evidence) -> bool:
    """False where so many rolls are unknown that the rules have nothing to say."""
    played = evidence.rolls[1 : last_turns(evidence)[0] + 1]
    unknown = sum(not roll for roll in played)
    unnumbered = sum(
        evidence.likeliest(cell) is not None and max(evidence.turns[cell]) < ABOUT_AS_LIKELY for cell in CELLS
    )
    return unknown == 0 or (unknown < len(played) and (unknown <= MAX_UNKNOWN_ROLLS or unnumbered <= 3))


class GameSearch(NamedTuple):
    plans: Plans
    orders: Orders
    work: int


@lru_cache(maxsize=1)
def search_game(game: Game, max_work: int) -> GameSearch:
    """The last one is kept, since an open total is estimated from the graph that it was just scored on."""
    evidence, budget = Evidence.of(game), Budget(max_work)
    plans = cheapest_plans(evidence, budget)
    return GameSearch(plans, cheapest_orders(evidence, plans, budget), budget.spent)


def cheapest_plans(evidence: Evidence, budget: Budget) -> Plans:
    """The cheapest plans, and any that tie with them. Written scores play no part in them."""
    first, *others = last_turns(evidence)
    plans = _deepen(evidence, first, budget)
    for last_turn in others if plans.cost >= BREAK else ():
        if least_cost(evidence, last_turn) < plans.cost + TIE_BREAK:
            longer = _deepen(evidence, last_turn, budget)
            plans = longer if longer.cost < plans.cost + TIE_BREAK else plans
    return plans


def _deepen(evidence: Evidence, last_turn: int, budget: Budget) -> Plans:
    """Iterative deepening: one more rule break is allowed each time, from the fewest that there can be."""
    width = inf
    for breaks in range(int(least_cost(evidence, last_turn) // BREAK), MANY_BREAKS + 1):
        plans = find_plans(evidence, last_turn, Limits(breaks * BREAK + TIE_BREAK), budget.part(1 / 4))
        width = min(width, plans.width)
        if plans.cost < inf:
            return replace(plans, width=width)
    rough = find_plans(evidence, last_turn, Limits(), budget.part(LAST_RESORT_SHARE))
    return replace(rough, width=0.0).pruned(rough.cost + TIE_BREAK)


def surely_breaks_more(evidence: Evidence, rule_breaks: int, budget: Budget) -> bool:
    """Whether no plan has so few. False if the budget does not allow that to be proved."""
    max_cost = rule_breaks * BREAK + TIE_BREAK
    if budget.is_spent:
        return False
    searches = (find_plans(evidence, last_turn, Limits(max_cost), budget) for last_turn in last_turns(evidence))
    return all(plans.cost == plans.width == inf for plans in searches)


def cheapest_orders(evidence: Evidence, plans: Plans, budget: Budget) -> Orders:
    """The cheapest orders among those that follow `plans`, written scores included."""
    if plans.cost > MANY_BREAKS * BREAK + TIE_BREAK:
        budget = budget.part(LAST_RESORT_SHARE)
    # Without a miscount the scores prune most orders, so that is tried first.
    for miscounts in (0, 1, 2, inf) if any(evidence.scores) else (inf,):
        max_cost = plans.cost + TIE_BREAK + (miscounts * MAX_MISCOUNT + TIE_BREAK) * evidence.miscount
        orders = find_orders(evidence, plans, Limits(max_cost), budget if miscounts == inf else budget.part(1 / 2))
        if orders.cost < inf:
            break
    return orders.within(TIE_BREAK)


def all_orders(evidence: Evidence, plans: Plans, budget: Budget) -> Orders:
    """Every order that follows `plans`, however badly it fits the written scores."""
    return find_orders(evidence, plans, Limits(), budget)
