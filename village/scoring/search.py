"""The search over building orders: cheap explanations first, and a limit on the effort."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

from village.scoring.board import CELLS
from village.scoring.evidence import BREAK, TIE_BREAK, Evidence
from village.scoring.orders import Orders, find_orders
from village.scoring.plans import Plans, find_plans, least_cost
from village.scoring.rules import DRAWINGS_AFTER, LAST_TURN, TURNS


class Effort(NamedTuple):
    """States kept after each drawing. A search that had to drop some says so."""

    plans: int
    orders: int


# Legal games stay far below this. With rule breaks there is no natural bound, so the limit is tighter.
LEGAL_EFFORT = Effort(5_000, 60_000)
BROKEN_EFFORT = Effort(600, 12_000)
# Past this many rule breaks more than the floor, the dice are probably another game's: any fair explanation will do.
DEEPEST_BREAKS = 3
LAST_RESORT = Effort(30, 600)
# Each unknown roll multiplies the search by up to 21, unless turn numbers hold it down.
MAX_UNKNOWN_ROLLS = 2


def last_turns(evidence: Evidence) -> list[int]:
    """The turn that the game reached, by its number of drawings; then the next, in case some were forgotten."""
    drawn = sum(evidence.likeliest(cell) is not None for cell in CELLS)
    reached = next((turn for turn in TURNS if DRAWINGS_AFTER[turn] >= drawn), LAST_TURN)
    if reached == LAST_TURN or not evidence.rolls[reached + 1]:
        return [reached]
    scored = evidence.scores[reached + 1] and evidence.scores[reached + 1].get(None, inf) > 0
    numbered = sum(costs[reached + 1] < costs[reached] - 1 for costs in evidence.turns)
    return [reached + 1] if scored or numbered > 1 else [reached, reached + 1]


def worth_searching(evidence: Evidence) -> bool:
    """False where so many rolls are unknown that the rules have nothing to say."""
    played = evidence.rolls[1 : last_turns(evidence)[0] + 1]
    unknown = sum(not roll for roll in played)
    unnumbered = sum(evidence.likeliest(cell) is not None and max(evidence.turns[cell]) < 1 for cell in CELLS)
    return unknown == 0 or (unknown < len(played) and (unknown <= MAX_UNKNOWN_ROLLS or unnumbered <= 3))


def cheapest_plans(evidence: Evidence) -> Plans:
    """The cheapest plans, and any that tie with them. Written scores play no part in them."""
    first, *others = last_turns(evidence)
    plans = _deepen(evidence, first)
    for last_turn in others if plans.cost >= BREAK else ():
        if least_cost(evidence, last_turn) < plans.cost + TIE_BREAK:
            longer = _deepen(evidence, last_turn)
            plans = longer if longer.cost < plans.cost + TIE_BREAK else plans
    return plans


def _deepen(evidence: Evidence, last_turn: int) -> Plans:
    floor = least_cost(evidence, last_turn)
    for breaks in range(DEEPEST_BREAKS + 1 if floor <= DEEPEST_BREAKS * BREAK else 0):
        budget = floor + breaks * BREAK + TIE_BREAK + 1
        width = (LEGAL_EFFORT if budget < BREAK else BROKEN_EFFORT).plans
        plans = find_plans(evidence, last_turn, budget, width)
        if plans.cost < inf:
            return plans
    rough = find_plans(evidence, last_turn, inf, LAST_RESORT.plans)
    return Plans(rough.layers, last_turn, complete=False).pruned(rough.cost + TIE_BREAK)


def cheapest_orders(evidence: Evidence, plans: Plans) -> Orders:
    """The cheapest orders among those that follow `plans`, written scores included."""
    width = _effort_for(plans).orders
    for miscounts in (0, 1.25, 2.5, inf):
        budget = plans.cost + TIE_BREAK + (miscounts + 0.2) * evidence.miscount
        orders = find_orders(evidence, plans, budget, width)
        if orders.cost < inf:
            if orders.cost + TIE_BREAK > budget:
                wider = find_orders(evidence, plans, orders.cost + TIE_BREAK, width)
                orders = wider if wider.cost < inf else orders
            break
    return orders.within(TIE_BREAK) if orders.cost < inf else orders


def orders_within(evidence: Evidence, budget: float, effort: Effort) -> Orders | None:
    """Every order that costs at most `budget`, as far as the effort allows; `None` if none was found."""
    best: Orders | None = None
    for last_turn in last_turns(evidence):
        if best is None or best.cost >= BREAK:
            plans = find_plans(evidence, last_turn, budget, effort.plans)
            orders = find_orders(evidence, plans, budget, effort.orders) if plans.cost < inf else None
            if orders and orders.cost < (best.cost + TIE_BREAK if best else inf):
                best = orders
    return best


def all_orders(evidence: Evidence, plans: Plans) -> Orders:
    """Every order that follows `plans`, however badly it fits the written scores."""
    return find_orders(evidence, plans, inf, _effort_for(plans).orders)


def _effort_for(plans: Plans) -> Effort:
    return LEGAL_EFFORT if plans.cost < BREAK else BROKEN_EFFORT if plans.complete else LAST_RESORT
