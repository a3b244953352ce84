"""One search over all the hypotheses about a sheet: the likeliest first, within one budget."""

from __future__ import annotations

from dataclasses import replace
from math import ceil, inf

from village.game.marks import Game
from village.game.rule_variants import RULEBOOK
from village.reading.candidates import Candidate, by_ink_alone, games_in
from village.reading.costs import MAX_COST
from village.reading.hypotheses import Hypothesis, Postponed, ways_up
from village.reading.scan import Scan
from village.reading.sheet_evidence import Context
from village.scoring.evidence import ABOUT_AS_LIKELY, ANY_TURN, BREAK, TIE_BREAK
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import MANY_BREAKS, last_turns, worth_searching
from village.scoring.search.order_graph import Orders, find_orders
from village.scoring.search.plans import Limits, Plans, find_plans, least_cost

# In a budget's units: making some postponed hypotheses, and making a game of one order.
WEIGHING_WORK, CANDIDATE_WORK = 6_000, 80


class Search:
    """Iterative deepening, best first.

    Each hypothesis has a *ceiling*, below which its games have been sought. The lowest ceiling is raised next, so a
    wrong hypothesis, which is slow to explain but quick to rule out, never holds up the right one. Asking again with
    a wider margin goes on from there.
    """

    def __init__(self, scan: Scan, context: Context, budget: Budget) -> None:
        self._costs, self._budget = context.costs, budget
        self._ceilings: dict[Hypothesis, float] = {}
        # Above a hypothesis's own cost. They suit a sheet that reads cleanly, then one with one slip, and with two.
        self._steps = (
            self._costs.margin + ABOUT_AS_LIKELY,
            2 * BREAK - TIE_BREAK,
            3 * BREAK - TIE_BREAK,
            inf,
        )
        # For each, the width of its last beam, where the budget narrowed it.
        self._widths: dict[Hypothesis, float] = {}
        self._found: dict[Game, Candidate] = {}
        self._best = inf
        # Plans do not depend on the scores, so hypotheses that differ only in those share them. Each with its limit.
        self._plans: dict[object, tuple[float, Plans]] = {}
        self._postponed = ways_up(scan, context)
        self._take_up_next()

    def within(self, margin: float) -> list[Candidate]:
        """The likeliest game, then the likeliest for each other value of each mark, within `margin` of it."""
        while self._searched_up_to < self._wanted(margin) and not self._budget.is_spent:
            hypothesis = min(self._ceilings, key=self._ceilings.__getitem__)
            if self._next_postponed_cost < self._ceilings[hypothesis]:
                self._take_up_next()
                continue
            raised = next(
                step for step in self._steps if hypothesis.cost + step > self._ceilings[hypothesis]
            )
            self._deepen(hypothesis, min(hypothesis.cost + raised, self._wanted(margin)))
        if not self._found:
            return by_ink_alone(self._likeliest)
        plausible = [
            candidate for candidate in self._found.values() if candidate.cost <= self._best + margin
        ]
        return sorted(plausible, key=lambda candidate: candidate.rank)

    def ran_out(self, margin: float) -> bool:
        """Whether it gave up, or the budget narrowed it so far as to drop plausible partial games."""
        if not self._found:
            return any(
                _may_fit_the_dice(hypothesis)
                for hypothesis in self._ceilings
                if hypothesis.rules == RULEBOOK
            )
        wanted = self._wanted(margin)
        widths = [
            width for hypothesis, width in self._widths.items() if hypothesis.cost + width < wanted
        ]
        return self._searched_up_to < wanted or min(widths, default=inf) < self._costs.margin

    def _wanted(self, margin: float) -> float:
        if self._found:
            return self._best + margin
        return self._likeliest.cost + MANY_BREAKS * BREAK + self._costs.margin

    @property
    def _searched_up_to(self) -> float:
        return min(self._next_postponed_cost, *self._ceilings.values())

    @property
    def _likeliest(self) -> Hypothesis:
        return min(self._ceilings, key=lambda hypothesis: hypothesis.cost)

    @property
    def _next_postponed_cost(self) -> float:
        return min((postponed.cost for postponed in self._postponed), default=inf)

    def _take_up_next(self) -> None:
        self._budget.spend(WEIGHING_WORK)
        self._postponed.sort(key=lambda postponed: postponed.cost)
        for made in self._postponed.pop(0).make():
            if isinstance(made, Postponed):
                self._postponed.append(made)
            else:
                self._ceilings[made] = made.cost

    def _deepen(self, hypothesis: Hypothesis, ceiling: float) -> None:
        if not worth_searching(hypothesis.evidence):
            self._ceilings[hypothesis] = inf
            for candidate in by_ink_alone(hypothesis):
                self._keep(candidate)
            return
        if self._ceilings[hypothesis] == hypothesis.cost and not any(hypothesis.sheet.rolls):
            # If it would take two slips to work the dice out, they cannot be.
            for candidate in by_ink_alone(hypothesis):
                self._keep(replace(candidate, order_cost=candidate.order_cost + MAX_COST))
        self._ceilings[hypothesis] = ceiling
        orders, self._widths[hypothesis] = self._orders(hypothesis, ceiling - hypothesis.cost)
        for candidate in games_in(orders, hypothesis) if orders else ():
            self._keep(candidate)
            self._budget.spend(CANDIDATE_WORK)
            if candidate.cost - candidate.sums_cost > self._best + self._costs.wide_margin:
                break

    def _keep(self, candidate: Candidate) -> None:
        if candidate.cost < self._found.setdefault(candidate.game, candidate).cost:
            self._found[candidate.game] = candidate
        self._best = min(self._best, candidate.cost)

    def _orders(self, hypothesis: Hypothesis, max_cost: float) -> tuple[Orders | None, float]:
        """With the width of the search. The game may have gone a turn further, if drawings were forgotten."""
        limits = Limits(max_cost, max_width=self._costs.beam_width)
        best: Orders | None = None
        width = inf
        for last_turn in last_turns(hypothesis.evidence):
            plans = self._plans_within(hypothesis, last_turn, limits)
            width = min(width, plans.width)
            if plans.cost <= max_cost:
                orders = find_orders(hypothesis.evidence, plans, limits, self._budget.part(2 / 3))
                width = min(width, orders.width)
                if orders.cost < (best.cost + TIE_BREAK if best else inf):
                    best = orders.within(max_cost - orders.cost + TIE_BREAK)
            if best and best.cost < BREAK:
                break
        return best, width

    def _plans_within(self, hypothesis: Hypothesis, last_turn: int, limits: Limits) -> Plans:
        """Once the cheapest plan is known, rule breaks are supposed only as far as it leaves something to explain.

        Any more would only be other ways to have made the same marks, and there are a great many of those.
        """
        key = hypothesis.legend, hypothesis.evidence.turns, hypothesis.rules.building, last_turn
        max_cost, plans = self._plans.get(key, (-inf, None))
        if plans is None or max_cost < limits.max_cost:
            if plans and plans.cost < inf:
                limits = limits._replace(max_faults=ceil((plans.cost - TIE_BREAK) / BREAK))
            plans = find_plans(hypothesis.evidence, last_turn, limits, self._budget.part(1 / 2))
            self._plans[key] = limits.max_cost, plans
        return plans


def _may_fit_the_dice(hypothesis: Hypothesis) -> bool:
    """False only if several rules are broken however the turn numbers and the unclear drawings are read."""
    evidence, costs = hypothesis.evidence, hypothesis.sheet.costs
    lenient = [
        {project: cost * (cost > costs.margin) for project, cost in ink.items()}
        for ink in evidence.drawings
    ]
    by_drawings = replace(evidence, drawings=tuple(lenient), turns=(ANY_TURN,) * len(lenient))
    return (
        least_cost(by_drawings, last_turns(evidence)[0])
        <= costs.max_breaks_of_a_mark * BREAK + costs.margin
    )
