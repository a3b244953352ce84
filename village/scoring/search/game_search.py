"""The whole search for a typed game, within a budget.

The search looks for explanations with few rule breaks and few miscounts first. If even the best of
them has slips, the search also asks whether one misunderstood rule would explain most of the slips.
"""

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
from village.scoring.search.order_graph import Orders, find_orders
from village.scoring.search.plans import Limits, Plans, find_plans, least_cost
from village.scoring.search.score_readings import MAX_MISCOUNT_FACTOR
from village.scoring.turn_proof import countings_that_may_fit
from village.scoring.weighing.count_odds import Explanation, weigh

# The budget for scoring one game. A legal game with no turn numbers and no setup roll needs about
# 20,000 units of work. The worst of 300 random games needed 320,000.
GAME_WORK = 400_000
# If a village has more rule breaks than this, it was probably built with other dice. The search
# then settles for a rough explanation, which may not be the cheapest.
MANY_BREAKS = 4
# The search for such a rough explanation gets this share of the budget that is left.
LAST_RESORT_SHARE = 0.08
# A sheet without turn numbers is searched only if at most this many rolls are unknown. There are 21
# different rolls, so each unknown roll makes the search up to 21 times as large.
MAX_UNKNOWN_ROLLS = 2
# A sheet counts as numbered if at most this many of its drawings lack a turn number.
MAX_UNNUMBERED_DRAWINGS = 3
# A misunderstanding is accepted only if it leaves at most this many slips unexplained.
MAX_SLIPS_LEFT = 2
# The searches for misunderstandings get an extra budget, which is this share of the game's budget.
MISUNDERSTANDINGS_SHARE = 0.25
# On a sheet without turn numbers, a misunderstanding is named only if it has at least this chance.
MIN_MISUNDERSTANDING_CHANCE = 0.9
# A miscount in a typed game costs at least 1. So an order that costs at most this much more than
# the cheapest order cannot have a further miscount.
ALMOST_A_MISCOUNT_NATS = 0.9
# Sums of costs that should be equal may differ by less than this.
ROUNDING_NATS = 1e-6


class GameSearch(NamedTuple):
    """What the search found for one game."""

    # The game's evidence, with the rules that explain the game best.
    evidence: Evidence
    plans: Plans
    orders: Orders
    # The work that the search spent.
    work: int


@lru_cache(maxsize=1)
def search_game(game: Game, max_work: int) -> GameSearch:
    """Return the cheapest plans and orders of a game, by the rulebook or by a misunderstanding.

    The last result is cached, because an open total is estimated from the same graph of orders
    straight after the game is scored.
    """
    evidence = Evidence.of(game)
    budget = Budget(max_work)
    extra_budget = Budget(max_work * MISUNDERSTANDINGS_SHARE)

    plans = cheapest_plans(evidence, budget)
    built_otherwise = _misunderstood_building(evidence, plans, extra_budget)
    if built_otherwise:
        evidence, plans = built_otherwise

    orders = cheapest_orders(evidence, plans, budget)
    counted_otherwise = _misunderstood_counting(evidence, plans, orders, extra_budget)
    if counted_otherwise:
        evidence, orders = counted_otherwise
    return GameSearch(evidence, plans, orders, budget.spent + extra_budget.spent)


# What can be said of a sheet before any search.


def last_turns(evidence: Evidence) -> list[int]:
    """Return the one or two turns at which the game may have stopped, the earlier turn first.

    The number of drawings says which turn the game reached. The game may also have reached the
    next turn, if the player forgot some drawings.
    """
    # Empty cells are left out. A photo taken during play shows that such a cell was not built by
    # then, and that must not be taken as a sign that the game reached a later turn.
    turn_costs = _turn_costs_of_drawings(evidence)
    reached = _first_turn_with(len(turn_costs), evidence.rules)
    if reached == LAST_TURN:
        return [reached]

    next_turn = reached + 1
    drawings_of_next_turn = sum(
        costs[next_turn] < costs[reached] - ABOUT_AS_LIKELY for costs in turn_costs
    )
    if drawings_of_next_turn > 1:
        return [next_turn]
    if not evidence.rolls[next_turn]:
        return [reached]
    score_costs = evidence.scores[next_turn]
    is_next_turn_scored = score_costs and score_costs.get(None, inf) > 0
    if is_next_turn_scored:
        return [next_turn]
    return [reached, next_turn]


def _turn_costs_of_drawings(evidence: Evidence) -> list[tuple[float, ...]]:
    """Return, for each cell that seems to hold a drawing, its cost of being built in each turn."""
    return [evidence.turns[cell] for cell in CELLS if evidence.likeliest(cell) is not None]


def _first_turn_with(drawing_count: int, rules: Rules) -> int:
    """Return the first turn after which a village has this many drawings, or else the last turn."""
    for turn in TURNS:
        if rules.drawings_after[turn] >= drawing_count:
            return turn
    return LAST_TURN


def is_numbered(evidence: Evidence) -> bool:
    """Return whether nearly every drawing has a turn number, or other evidence of its turn."""
    turn_costs = _turn_costs_of_drawings(evidence)
    unnumbered = sum(max(costs) < ABOUT_AS_LIKELY for costs in turn_costs)
    return unnumbered <= MAX_UNNUMBERED_DRAWINGS


def can_work_out_rolls(evidence: Evidence) -> bool:
    """Return whether the village is enough to work out the rolls that nobody wrote down.

    In a finished village with turn numbers, each turn's drawings say what was rolled. Without turn
    numbers, a few rolls can still be worked out from the drawings that no known roll accounts for,
    provided that all nine scores are written, to check the result against.
    """
    if last_turns(evidence) != [LAST_TURN]:
        return False
    if is_numbered(evidence):
        return True
    unknown_rolls = sum(not roll_costs for roll_costs in evidence.rolls[1:])
    return unknown_rolls <= MAX_UNKNOWN_ROLLS and all(evidence.scores[1:])


def worth_searching(evidence: Evidence) -> bool:
    """Return false if so many rolls are unknown that a search could not tell how the game went."""
    last_turn = last_turns(evidence)[0]
    played_rolls = evidence.rolls[1 : last_turn + 1]
    unknown_rolls = sum(not roll_costs for roll_costs in played_rolls)
    if played_rolls and unknown_rolls == len(played_rolls):
        return can_work_out_rolls(evidence)
    return unknown_rolls <= MAX_UNKNOWN_ROLLS or is_numbered(evidence)


# The search for the plans with the fewest rule breaks.


def cheapest_plans(evidence: Evidence, budget: Budget) -> Plans:
    """Return the cheapest plans, and any that tie with them. Written scores add no cost here."""
    earliest_turn, *later_turns = last_turns(evidence)
    plans = _deepen(evidence, earliest_turn, budget)
    if plans.cost < BREAK:
        return plans
    for last_turn in later_turns:
        if least_cost(evidence, last_turn) < plans.cost + TIE_BREAK:
            longer_plans = _deepen(evidence, last_turn, budget)
            plans = _cheaper_of(plans, longer_plans)
    return plans


def _cheaper_of(shorter: Plans, longer: Plans) -> Plans:
    """Choose between plans that stop at different turns. The longer game wins a tie."""
    if longer.cost < shorter.cost + TIE_BREAK:
        cheaper, dearer = longer, shorter
    else:
        cheaper, dearer = shorter, longer
    # The dearer plans may only seem dearer because their search ran out of its budget. Unless that
    # is ruled out, the result gets a width of 0, which marks it as not exhaustive.
    is_proved = dearer.fewest_breaks >= cheaper.cost // BREAK
    return replace(
        cheaper,
        width=cheaper.width if is_proved else 0.0,
        fewest_breaks=min(shorter.fewest_breaks, longer.fewest_breaks),
    )


def _deepen(evidence: Evidence, last_turn: int, budget: Budget) -> Plans:
    """Return the cheapest plans up to `last_turn`, by iterative deepening.

    The first search allows as few rule breaks as the lower bound does, and each further search
    allows one more.
    """
    proved_breaks = _breaks_in(least_cost(evidence, last_turn))
    for allowed_breaks in range(proved_breaks, MANY_BREAKS + 1):
        limits = Limits(_max_cost_with(allowed_breaks))
        plans = find_plans(evidence, last_turn, limits, budget.part(1 / 2))
        is_exhaustive = plans.width == inf
        if plans.cost < inf:
            breaks = _breaks_in(plans.cost)
            # An earlier search that ran out of its budget may have missed a plan with fewer rule
            # breaks, which this search has now found.
            if breaks < allowed_breaks:
                plans = _only_the_cheapest(plans)
            return replace(plans, fewest_breaks=breaks if is_exhaustive else proved_breaks)
        if is_exhaustive:
            proved_breaks = allowed_breaks + 1
    return _last_resort(evidence, last_turn, proved_breaks, budget)


def _last_resort(evidence: Evidence, last_turn: int, proved_breaks: int, budget: Budget) -> Plans:
    """Return rough plans for a village in which no search found a plan with few rule breaks.

    The result has a width of 0, which marks it as not exhaustive, unless it is proved the cheapest.
    """
    rough = find_plans(evidence, last_turn, Limits(), budget.part(LAST_RESORT_SHARE))
    # A village can be just over `MANY_BREAKS` with only a few mistakes, because one mistake may
    # count as two rule breaks. With turn numbers, one more search can then find the cheapest plans
    # for certain, since it need not look beyond the cost of the rough plans.
    if is_numbered(evidence) and rough.cost // BREAK <= MANY_BREAKS + 1:
        plans = find_plans(evidence, last_turn, Limits(rough.cost + TIE_BREAK), budget)
        if plans.cost < inf and plans.width == inf:
            return _only_the_cheapest(replace(plans, fewest_breaks=_breaks_in(plans.cost)))
    return _only_the_cheapest(replace(rough, width=0.0, fewest_breaks=proved_breaks))


def _only_the_cheapest(plans: Plans) -> Plans:
    return plans.pruned(plans.cost + TIE_BREAK)


def _breaks_in(cost: float) -> int:
    return int(cost // BREAK)


def _max_cost_with(rule_breaks: int) -> float:
    """Return a limit on cost that admits this many rule breaks, of whichever kinds."""
    return rule_breaks * BREAK + TIE_BREAK


def surely_breaks_more(evidence: Evidence, rule_breaks: int, budget: Budget) -> bool:
    """Return whether every plan costs more than this many rule breaks do.

    The answer is false if the budget is too small to prove it.
    """
    if budget.is_spent:
        return False
    limits = Limits(_max_cost_with(rule_breaks))
    for last_turn in last_turns(evidence):
        plans = find_plans(evidence, last_turn, limits, budget)
        if plans.cost < inf or plans.width < inf:
            return False
    return True


# The search for the orders with the fewest miscounts.


def cheapest_orders(evidence: Evidence, plans: Plans, budget: Budget) -> Orders:
    """Return the orders that follow `plans` and have the fewest miscounts."""
    if plans.cost > _max_cost_with(MANY_BREAKS):
        budget = budget.part(LAST_RESORT_SHARE)
    proved_miscounts = 0
    if any(evidence.scores):
        # A search that allows few miscounts is quick, because the written scores rule out most
        # orders. So those searches are tried first.
        for max_miscounts in (0, 1, 2):
            orders = orders_with_miscounts(max_miscounts, evidence, plans, budget.part(1 / 2))
            if orders.cost < inf:
                return _with_fewest_miscounts(orders, proved_miscounts)
            if orders.width == inf:
                proved_miscounts = max_miscounts + 1
    orders = orders_with_miscounts(inf, evidence, plans, budget)
    return _with_fewest_miscounts(orders, proved_miscounts)


def orders_with_miscounts(
    max_miscounts: float, evidence: Evidence, plans: Plans, budget: Budget
) -> Orders:
    """Return the orders that follow `plans` and have at most this many miscounts.

    If the search finds no such order, the cost of the result is `inf`.
    """
    cost_of_miscounts = (max_miscounts * MAX_MISCOUNT_FACTOR + TIE_BREAK) * evidence.miscount
    max_cost = plans.cost + TIE_BREAK + cost_of_miscounts
    return find_orders(evidence, plans, Limits(max_cost), budget)


def _with_fewest_miscounts(orders: Orders, proved_miscounts: int = 0) -> Orders:
    """Keep only the orders with the fewest miscounts.

    Earlier searches have shown that every order has at least `proved_miscounts` miscounts.
    """
    miscounts = sum(move.is_miscounted for move in orders.cheapest())
    # A large miscount costs a little more than a small one. The margin keeps the orders whose
    # miscounts are larger, but not the orders that have more miscounts.
    far_off_margin = miscounts * (MAX_MISCOUNT_FACTOR - 1) + ROUNDING_NATS
    margin = min(max(TIE_BREAK, far_off_margin), ALMOST_A_MISCOUNT_NATS)
    if orders.width == inf:
        proved_miscounts = miscounts
    return replace(orders.within(margin), fewest_miscounts=proved_miscounts)


# The search for a rule that the player misunderstood.


def _max_slips_left(slips: int, one_is_telling: bool) -> int:
    """Return how many of the slips a misunderstanding may leave unexplained.

    A misunderstanding must explain more slips than it leaves. It must also explain at least two,
    unless `one_is_telling`. That means that even one slip which fits the misunderstanding could
    hardly do so by chance. The result is negative if there are too few slips for any
    misunderstanding.
    """
    fewer_than_half = (slips - 1) // 2
    must_explain = 1 if one_is_telling else 2
    return min(fewer_than_half, slips - must_explain, MAX_SLIPS_LEFT)


def _misunderstood_building(
    evidence: Evidence, by_rulebook: Plans, budget: Budget
) -> tuple[Evidence, Plans] | None:
    """Find the wrong way of building that leaves the fewest rule breaks.

    Returns the evidence under those rules, with its plans. Returns `None` if no way of building
    explains enough of the rule breaks that are proved.
    """
    breaks = by_rulebook.fewest_breaks
    most_left = _max_slips_left(breaks, one_is_telling=True)
    for breaks_left, building in product(range(most_left + 1), Building):
        one_is_telling = building is Building.WRAPS and is_numbered(evidence)
        if breaks_left > _max_slips_left(breaks, one_is_telling):
            continue
        variant = replace(evidence, rules=Rules(building))
        last_turn = last_turns(variant)[0]
        # In an unfinished game, a village with its bonuses can pass for a village without them. For
        # example, there are ten drawings halfway through turn 4, or after turn 4 with no bonus.
        if building is Building.NO_BONUS and last_turn < LAST_TURN:
            continue
        limits = Limits(_max_cost_with(breaks_left))
        plans = find_plans(variant, last_turn, limits, budget.part(1 / 3))
        if plans.cost < inf:
            return variant, replace(plans, fewest_breaks=breaks)
    return None


def _misunderstood_counting(
    evidence: Evidence, plans: Plans, by_rulebook: Orders, budget: Budget
) -> tuple[Evidence, Orders] | None:
    """Find the wrong way of counting that leaves the fewest miscounts.

    Returns the evidence under those rules, with its orders. Returns `None` if no way of counting
    explains enough of the miscounts that are proved.
    """
    if not any(evidence.scores) or plans.cost > _max_cost_with(MANY_BREAKS):
        return None
    has_turn_numbers = is_numbered(evidence)
    # One wrong score shows a misunderstanding only on a sheet that has everything written down. If
    # we had to work out a roll, for example, the score may only show that we got that roll wrong.
    one_is_telling = has_turn_numbers and all(evidence.scores[1:]) and all(evidence.rolls[1:])
    most_left = _max_slips_left(by_rulebook.fewest_miscounts, one_is_telling)
    if most_left < 0:
        return None
    if not has_turn_numbers:
        return _likely_counting(evidence, plans, by_rulebook, budget)

    for miscounts_left, counting in product(range(most_left + 1), Counting):
        variant = evidence.counted_by(counting)
        orders = orders_with_miscounts(miscounts_left, variant, plans, budget.part(1 / 2))
        if orders.cost < inf:
            return variant, _with_fewest_miscounts(orders)
    return None


def _likely_counting(
    evidence: Evidence, plans: Plans, by_rulebook: Orders, budget: Budget
) -> tuple[Evidence, Orders] | None:
    """Find a wrong way of counting for a sheet that has no turn numbers.

    On such a sheet, many orders fit by chance. So a way of counting is accepted only if it gives
    every written score, and is much likelier than all the other explanations together.
    """
    fitting = [
        explanation
        for explanation in other_ways_of_counting(evidence, plans, budget)
        if explanation.orders.cost < inf
    ]
    if not fitting:
        return None
    weighed = weigh([Explanation(None, by_rulebook), *fitting])
    likeliest = max(weighed, key=lambda explanation: explanation.chance)
    if likeliest.counting is None or likeliest.chance < MIN_MISUNDERSTANDING_CHANCE:
        return None
    return evidence.counted_by(likeliest.counting), likeliest.orders


def other_ways_of_counting(
    evidence: Evidence, plans: Plans, budget: Budget
) -> Iterator[Explanation]:
    """Yield each wrong way of counting that may fit, with the orders that give every written score.

    The way of counting that `evidence` already has is left out. An explanation may have no orders,
    in which case their cost is `inf`.
    """
    for counting in countings_that_may_fit(plans, evidence.scores):
        if counting is not evidence.rules.counting:
            variant = evidence.counted_by(counting)
            orders = orders_with_miscounts(0, variant, plans, budget.part(1 / 2))
            yield Explanation(counting, orders.within(TIE_BREAK))
