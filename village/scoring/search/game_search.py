"""The search over building orders, for a typed game: explanations with few rule breaks first, within a budget."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import product
from math import inf
from typing import NamedTuple

from village.game.board import CELLS
from village.game.marks import Game
from village.game.rule_variants import Building, Counting, Rules
from village.game.rules import LAST_TURN, TURNS
from village.scoring.evidence import ABOUT_AS_LIKELY, BREAK, TIE_BREAK, Evidence
from village.scoring.search.budget import Budget
from village.scoring.search.order_graph import MAX_MISCOUNT, Orders, find_orders
from village.scoring.search.plans import Limits, Plans, find_plans, least_cost
from village.scoring.turn_proof import countings_that_may_fit
from village.scoring.weighing.count_odds import Explanation, weigh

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
# On a sheet without turn numbers, a misunderstanding is named only if it has at least this chance.
SURE_OF_A_MISUNDERSTANDING = 0.9
# A margin of cost that is too small to let in an order with one more miscount.
ALMOST_A_MISCOUNT = 0.9
# Sums of costs that should be equal may differ by less than this.
ROUNDING = 1e-6


def last_turns(evidence: Evidence) -> list[int]:
    """The turn that the game reached, by its number of drawings; then the next, in case some were forgotten."""
    # For each drawing, the cost of its being from each turn. Earlier photos put every empty cell in a later one.
    drawn = [evidence.turns[cell] for cell in CELLS if evidence.likeliest(cell) is not None]
    reached = next(
        (turn for turn in TURNS if evidence.rules.drawings_after[turn] >= len(drawn)), LAST_TURN
    )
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
    return last_turns(evidence) == [LAST_TURN] and (
        is_numbered(evidence) or (few_unknown and all(evidence.scores[1:]))
    )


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
    evidence, budget, for_variants = (
        Evidence.of(game),
        Budget(max_work),
        Budget(max_work * VARIANTS_SHARE),
    )
    plans = cheapest_plans(evidence, budget)
    evidence, plans = _built_otherwise(evidence, plans, for_variants) or (evidence, plans)
    orders = cheapest_orders(evidence, plans, budget)
    evidence, orders = _counted_otherwise(evidence, plans, orders, for_variants) or (
        evidence,
        orders,
    )
    return GameSearch(evidence, plans, orders, budget.spent + for_variants.spent)


def _slips_it_may_leave(slips: int, one_is_telling: bool) -> range:
    """A misunderstanding must explain more slips than it leaves; and two, unless one could hardly be chance."""
    return range(min((slips - 1) // 2, slips - (1 if one_is_telling else 2), MAX_SLIPS_LEFT) + 1)


def _built_otherwise(
    evidence: Evidence, by_rulebook: Plans, budget: Budget
) -> tuple[Evidence, Plans] | None:
    """The way of building that leaves the fewest rule breaks, if one explains enough of those that are proved."""
    breaks = by_rulebook.fewest_breaks
    for left, building in product(_slips_it_may_leave(breaks, one_is_telling=True), Building):
        if left not in _slips_it_may_leave(
            breaks, building is Building.WRAPS and is_numbered(evidence)
        ):
            continue
        variant = replace(evidence, rules=Rules(building))
        last_turn = last_turns(variant)[0]
        # Halfway through a turn, a village with its bonuses can pass for one without.
        if building is Building.NO_BONUS and last_turn < LAST_TURN:
            continue
        plans = find_plans(variant, last_turn, Limits(left * BREAK + TIE_BREAK), budget.part(1 / 3))
        if plans.cost < inf:
            return variant, replace(plans, fewest_breaks=breaks)
    return None


def _counted_otherwise(
    evidence: Evidence, plans: Plans, by_rulebook: Orders, budget: Budget
) -> tuple[Evidence, Orders] | None:
    """The way of counting that leaves the fewest miscounts, if one explains enough of those that are proved."""
    if not any(evidence.scores) or plans.cost > MANY_BREAKS * BREAK + TIE_BREAK:
        return None
    numbered = is_numbered(evidence)
    # Where a roll was worked out, one odd score may only show that we have that roll wrong.
    one_is_telling = numbered and all(evidence.scores[1:]) and all(evidence.rolls[1:])
    may_leave = _slips_it_may_leave(by_rulebook.fewest_miscounts, one_is_telling)
    if may_leave and not numbered:
        return _plainly_counted_otherwise(evidence, plans, by_rulebook, budget)
    for left, counting in product(may_leave, Counting):
        orders = orders_with_miscounts(
            left, evidence.counted_by(counting), plans, budget.part(1 / 2)
        )
        if orders.cost < inf:
            return evidence.counted_by(counting), _with_fewest_miscounts(orders)
    return None


def _plainly_counted_otherwise(
    evidence: Evidence, plans: Plans, by_rulebook: Orders, budget: Budget
) -> tuple[Evidence, Orders] | None:
    """Without turn numbers, many orders fit by chance. So a way of counting must give every score, and be likely."""
    fitting = [
        other
        for other in other_ways_of_counting(evidence, plans, budget)
        if other.orders.cost < inf
    ]
    if not fitting:
        return None
    likeliest = max(
        weigh([Explanation(None, by_rulebook), *fitting]),
        key=lambda explanation: explanation.chance,
    )
    if likeliest.counting is None or likeliest.chance < SURE_OF_A_MISUNDERSTANDING:
        return None
    return evidence.counted_by(likeliest.counting), likeliest.orders


def other_ways_of_counting(
    evidence: Evidence, plans: Plans, budget: Budget
) -> Iterator[Explanation]:
    """Search each misunderstanding, but for the one in `evidence`, for the orders that give every written score."""
    for counting in countings_that_may_fit(plans, evidence.scores):
        if counting is not evidence.rules.counting:
            orders = orders_with_miscounts(
                0, evidence.counted_by(counting), plans, budget.part(1 / 2)
            )
            yield Explanation(counting, orders.within(TIE_BREAK))


def orders_with_miscounts(most: float, evidence: Evidence, plans: Plans, budget: Budget) -> Orders:
    """Find the orders that follow `plans` and have at most this many miscounts. Their cost is `inf` if none does."""
    max_cost = plans.cost + TIE_BREAK + (most * MAX_MISCOUNT + TIE_BREAK) * evidence.miscount
    return find_orders(evidence, plans, Limits(max_cost), budget)


def cheapest_plans(evidence: Evidence, budget: Budget) -> Plans:
    """The cheapest plans, and any that tie with them. Written scores play no part in them."""
    first, *others = last_turns(evidence)
    plans = _deepen(evidence, first, budget)
    for last_turn in others if plans.cost >= BREAK else ():
        if least_cost(evidence, last_turn) < plans.cost + TIE_BREAK:
            longer = _deepen(evidence, last_turn, budget)
            cheaper, dearer = (
                (longer, plans) if longer.cost < plans.cost + TIE_BREAK else (plans, longer)
            )
            # The dearer plans may only seem so because their search ran out.
            is_proved = dearer.fewest_breaks >= cheaper.cost // BREAK
            fewest_breaks = min(plans.fewest_breaks, longer.fewest_breaks)
            plans = replace(
                cheaper, width=cheaper.width if is_proved else 0.0, fewest_breaks=fewest_breaks
            )
    return plans


def _deepen(evidence: Evidence, last_turn: int, budget: Budget) -> Plans:
    """Iterative deepening: one more rule break is allowed each time, from the fewest that there can be."""
    fewest = int(least_cost(evidence, last_turn) // BREAK)
    for breaks in range(fewest, MANY_BREAKS + 1):
        plans = find_plans(
            evidence, last_turn, Limits(breaks * BREAK + TIE_BREAK), budget.part(1 / 2)
        )
        if plans.cost < inf:
            # An earlier search that ran out may have missed a plan with fewer breaks, which this one has found.
            found = int(plans.cost // BREAK)
            plans = plans.pruned(plans.cost + TIE_BREAK) if found < breaks else plans
            return replace(plans, fewest_breaks=found if plans.width == inf else fewest)
        if plans.width == inf:
            fewest = breaks + 1
    rough = find_plans(evidence, last_turn, Limits(), budget.part(LAST_RESORT_SHARE))
    # A few slips can cost as much as many. With turn numbers, one more search is enough to prove them.
    if is_numbered(evidence) and rough.cost // BREAK <= MANY_BREAKS + 1:
        plans = find_plans(evidence, last_turn, Limits(rough.cost + TIE_BREAK), budget)
        if plans.cost < inf and plans.width == inf:
            return replace(plans, fewest_breaks=int(plans.cost // BREAK)).pruned(
                plans.cost + TIE_BREAK
            )
    return replace(rough, width=0.0, fewest_breaks=fewest).pruned(rough.cost + TIE_BREAK)


def surely_breaks_more(evidence: Evidence, rule_breaks: int, budget: Budget) -> bool:
    """Whether no plan has so few. False if the budget does not allow that to be proved."""
    max_cost = rule_breaks * BREAK + TIE_BREAK
    if budget.is_spent:
        return False
    searches = (
        find_plans(evidence, last_turn, Limits(max_cost), budget)
        for last_turn in last_turns(evidence)
    )
    return all(plans.cost == plans.width == inf for plans in searches)


def cheapest_orders(evidence: Evidence, plans: Plans, budget: Budget) -> Orders:
    """The cheapest orders among those that follow `plans`, written scores included."""
    if plans.cost > MANY_BREAKS * BREAK + TIE_BREAK:
        budget = budget.part(LAST_RESORT_SHARE)
    # Without a miscount the scores prune most orders, so that is tried first.
    proved = 0
    for most in (0, 1, 2) if any(evidence.scores) else ():
        orders = orders_with_miscounts(most, evidence, plans, budget.part(1 / 2))
        if orders.cost < inf:
            return _with_fewest_miscounts(orders, proved)
        if orders.width == inf:
            proved = most + 1
    return _with_fewest_miscounts(orders_with_miscounts(inf, evidence, plans, budget), proved)


def _with_fewest_miscounts(orders: Orders, proved: int = 0) -> Orders:
    """Keep only the orders with the fewest miscounts. `proved` is the least number that earlier searches showed."""
    found = sum(move.is_miscounted for move in orders.cheapest())
    # A miscount that is far off costs a little more than a near one, but all of these orders remain possible.
    margin = min(max(TIE_BREAK, found * (MAX_MISCOUNT - 1) + ROUNDING), ALMOST_A_MISCOUNT)
    return replace(orders.within(margin), fewest_miscounts=found if orders.width == inf else proved)
