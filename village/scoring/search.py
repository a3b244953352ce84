"""The search over building orders, for a typed game: explanations with few rule breaks first, within a budget."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from itertools import product
from math import inf
from typing import NamedTuple

from village.scoring.board import CELLS
from village.scoring.budget import Budget
from village.scoring.evidence import ABOUT_AS_LIKELY, BREAK, TIE_BREAK, Evidence
from village.scoring.game import Game
from village.scoring.orders import MAX_MISCOUNT, Orders, find_orders
from village.scoring.plans import Limits, Plans, find_plans, least_cost
from village.scoring.rules import LAST_TURN, TURNS
from village.scoring.variants import Building, Counting, Rules

# The budget for scoring one game. A legal one with no turn numbers and no setup roll needs about 20,000;
# the worst of 300 at random needed 320,000.
GAME_WORK = 400_000
# With more rule breaks than this, the dice are not the village's own, and any fair explanation will do.
MANY_BREAKS = 4
# Such an explanation gets this share of the budget.
LAST_RESORT_SHARE = 0.08
# Each unknown roll multiplies the search by up to 21, unless turn numbers hold it down.
MAX_UNKNOWN_ROLLS = 2
# A sheet with at most this many drawings that lack a turn number counts as numbered.
MAX_UNNUMBERED = 3
# A misunderstanding leaves at most this many slips besides. Its searches get this share of a budget, on top of it.
MAX_SLIPS_LEFT, VARIANTS_SHARE = 2, 0.25


def last_turns(evidence: Evidence) -> list[int]:
    """The turn that the game reached, by its number of drawings; then the next, in case some were forgotten."""
    # For each drawing, the cost of its being from each turn. Earlier photos put every empty cell in a later one.
    drawn = [evidence.turns[cell] for cell in CELLS if evidence.likeliest(cell) is not None]
    reached = next((turn for turn in TURNS if evidence.rules.drawings_after[turn] >= len(drawn)), LAST_TURN)
    if reached == LAST_TURN:
        return [reached]
    if sum(costs[reached + 1] < costs[reached] - ABOUT_AS_LIKELY for costs in drawn) > 1:
        return [reached + 1]
    if not evidence.rolls[reached + 1]:
        return [reached]
    scored = evidence.scores[reached + 1] and evidence.scores[reached + 1].get(None, inf) > 0
    return [reached + 1] if scored else [reached, reached + 1]


def is_numbered(evidence: Evidence) -> bool:
    drawn = (cell for cell in CELLS if evidence.likeliest(cell) is not None)
    return sum(max(evidence.turns[cell]) < ABOUT_AS_LIKELY for cell in drawn) <= MAX_UNNUMBERED


def gives_its_dice_back(evidence: Evidence) -> bool:
    """In a finished village with turn numbers, each turn's drawings say what was rolled.

    Without them, the drawings that the known dice leave over say it, and the written scores check it.
    """
    few_unknown = sum(not roll for roll in evidence.rolls[1:]) <= MAX_UNKNOWN_ROLLS
    return last_turns(evidence) == [LAST_TURN] and (is_numbered(evidence) or (few_unknown and all(evidence.scores[1:])))


def worth_searching(evidence: Evidence) -> bool:
    """False where so many rolls are unknown that the rules have nothing to say."""
    played = evidence.rolls[1 : last_turns(evidence)[0] + 1]
    unknown = sum(not roll for roll in played)
    if unknown and unknown == len(played):
        return gives_its_dice_back(evidence)
    return unknown <= MAX_UNKNOWN_ROLLS or is_numbered(evidence)


class GameSearch(NamedTuple):
    # With the rules that explain the game best.
    evidence: Evidence
    plans: Plans
    orders: Orders
    work: int


@lru_cache(maxsize=1)
def search_game(game: Game, max_work: int) -> GameSearch:
    """The last one is kept, since an open total is estimated from the graph that it was just scored on."""
    evidence, budget, for_variants = Evidence.of(game), Budget(max_work), Budget(max_work * VARIANTS_SHARE)
    plans = cheapest_plans(evidence, budget)
    evidence, plans = _built_otherwise(evidence, plans, for_variants) or (evidence, plans)
    orders = cheapest_orders(evidence, plans, budget)
    evidence, orders = _counted_otherwise(evidence, plans, orders, for_variants) or (evidence, orders)
    return GameSearch(evidence, plans, orders, budget.spent + for_variants.spent)


def _slips_it_may_leave(slips: int, one_is_telling: bool) -> range:
    """A misunderstanding must explain more slips than it leaves; and two, unless one could hardly be chance."""
    return range(min((slips - 1) // 2, slips - (1 if one_is_telling else 2), MAX_SLIPS_LEFT) + 1)


def _built_otherwise(evidence: Evidence, by_rulebook: Plans, budget: Budget) -> tuple[Evidence, Plans] | None:
    """The way of building that leaves the fewest rule breaks, if one explains enough of them."""
    breaks = int(by_rulebook.cost // BREAK)
    for left, building in product(_slips_it_may_leave(breaks, one_is_telling=True), Building):
        if left not in _slips_it_may_leave(breaks, building is Building.WRAPS and is_numbered(evidence)):
            continue
        variant = replace(evidence, rules=Rules(building))
        last_turn = last_turns(variant)[0]
        # Halfway through a turn, a village with its bonuses can pass for one without.
        if building is Building.NO_BONUS and last_turn < LAST_TURN:
            continue
        plans = find_plans(variant, last_turn, Limits(left * BREAK + TIE_BREAK), budget.part(1 / 3))
        if plans.cost < inf:
            return variant, plans
    return None


def _counted_otherwise(
    evidence: Evidence, plans: Plans, by_rulebook: Orders, budget: Budget
) -> tuple[Evidence, Orders] | None:
    """Likewise for miscounts. With no turn numbers, many orders fit by chance, so then it must explain them all."""
    if not any(evidence.scores) or plans.cost > MANY_BREAKS * BREAK + TIE_BREAK:
        return None
    miscounts, numbered = sum(move.is_miscounted for move in by_rulebook.cheapest()), is_numbered(evidence)
    may_leave = _slips_it_may_leave(miscounts, one_is_telling=numbered and all(evidence.scores[1:]))
    for left, counting in product(may_leave if numbered else may_leave[:1], Counting):
        variant = replace(evidence, rules=evidence.rules._replace(counting=counting))
        orders = find_orders(variant, plans, _with_miscounts(left, evidence, plans), budget.part(1 / 2))
        if orders.cost < inf:
            return variant, orders.within(TIE_BREAK)
    return None


def _with_miscounts(miscounts: float, evidence: Evidence, plans: Plans) -> Limits:
    return Limits(plans.cost + TIE_BREAK + (miscounts * MAX_MISCOUNT + TIE_BREAK) * evidence.miscount)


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
        limits = _with_miscounts(miscounts, evidence, plans)
        orders = find_orders(evidence, plans, limits, budget if miscounts == inf else budget.part(1 / 2))
        if orders.cost < inf:
            break
    return orders.within(TIE_BREAK)


def all_orders(evidence: Evidence, plans: Plans, budget: Budget) -> Orders:
    """Every order that follows `plans`, however badly it fits the written scores."""
    return find_orders(evidence, plans, Limits(), budget)
