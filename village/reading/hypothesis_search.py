"""Searches all the hypotheses about a sheet for the likeliest games, within one budget.

Each hypothesis is searched in two halves, by the code in scoring/search/. The first half finds the
*plans*, which settle what is legal and take no account of rows. The second half finds the building
*orders*, which also say which cell each drawing went into, and so what each turn scored.
"""

from __future__ import annotations

from dataclasses import replace
from math import ceil, inf
from operator import attrgetter
from typing import NamedTuple

from village.game.marks import Game
from village.game.rule_variants import RULEBOOK
from village.game.rules import SETUP
from village.reading.candidates import Candidate, by_ink_alone, games_in
from village.reading.costs import MAX_COST
from village.reading.hypotheses import Hypothesis, Postponed, all_hypotheses
from village.reading.scan import Scan
from village.reading.sheet_evidence import Context
from village.scoring.evidence import ABOUT_AS_LIKELY, ANY_TURN, BREAK, TIE_BREAK, Evidence
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import MANY_BREAKS, last_turns, worth_searching
from village.scoring.search.order_graph import Orders, find_orders
from village.scoring.search.plans import Limits, Plans, find_plans, least_cost

# What it takes out of the budget to make one batch of postponed hypotheses.
POSTPONED_BATCH_WORK = 6_000
# What it takes out of the budget to turn one building order into a candidate game.
CANDIDATE_WORK = 80
# One search for plans may use this share of the remaining budget, which leaves some for orders.
PLANS_BUDGET_SHARE = 1 / 2
# One search for orders may use this share of the remaining budget, which leaves some for later.
ORDERS_BUDGET_SHARE = 2 / 3


class _KnownPlans(NamedTuple):
    """The result of a search for plans, and the cost up to which that search looked."""

    plans: Plans
    max_cost: float


class Search:
    """A best-first search with iterative deepening, over all the hypotheses about one sheet.

    Each hypothesis has a *ceiling*: we have looked for all of its games that cost less than that.
    The search always raises the lowest ceiling next. Finding a game under a wrong hypothesis is
    slow, but showing that a wrong hypothesis has no cheap game is quick. So a wrong hypothesis
    never holds up the right one.

    If `within` is called again with a wider margin, the search goes on from where it stopped.
    """

    def __init__(self, scan: Scan, context: Context, budget: Budget) -> None:
        self._costs = context.costs
        self._budget = budget
        self._ceilings: dict[Hypothesis, float] = {}
        # The width to which the budget narrowed the beam in each hypothesis's latest search.
        self._beam_widths: dict[Hypothesis, float] = {}
        # The cheapest candidate so far for each game.
        self._candidates: dict[Game, Candidate] = {}
        self._best_cost = inf
        # Plans do not depend on the scores, so hypotheses that differ only in scores share plans.
        self._known_plans: dict[object, _KnownPlans] = {}
        self._postponed = all_hypotheses(scan, context)
        self._make_next_postponed()

    def within(self, margin: float) -> list[Candidate]:
        """Returns the likeliest game, followed by its rivals that cost at most `margin` more.

        For each other value of each mark, the rivals include the likeliest game with that value.
        If the search finds no game at all, the result is the games that the ink alone suggests.
        """
        while self._searched_up_to < self._target_cost(margin) and not self._budget.is_spent:
            hypothesis = min(self._ceilings, key=self._ceilings.__getitem__)
            if self._next_postponed_cost < self._ceilings[hypothesis]:
                self._make_next_postponed()
            else:
                ceiling = min(self._next_ceiling(hypothesis), self._target_cost(margin))
                self._deepen(hypothesis, ceiling)
        if not self._candidates:
            return by_ink_alone(self._likeliest_hypothesis)
        max_cost = self._best_cost + margin
        plausible = [
            candidate for candidate in self._candidates.values() if candidate.cost <= max_cost
        ]
        return sorted(plausible, key=attrgetter("rank"))

    def ran_out(self, margin: float) -> bool:
        """Returns whether the search may have missed a game within `margin` of the likeliest.

        That happens if the search stopped early, or if the budget narrowed the beam so far that
        plausible partial games were dropped.
        """
        if not self._candidates:
            # Finding no game is a sound result only if the drawings cannot fit the dice.
            return any(
                _may_fit_the_dice(hypothesis)
                for hypothesis in self._ceilings
                if hypothesis.rules == RULEBOOK
            )
        target_cost = self._target_cost(margin)
        if self._searched_up_to < target_cost:
            return True
        return any(
            width < self._costs.margin and hypothesis.cost + width < target_cost
            for hypothesis, width in self._beam_widths.items()
        )

    def _target_cost(self, margin: float) -> float:
        """Returns the cost up to which every hypothesis must be searched."""
        if self._candidates:
            return self._best_cost + margin
        return self._likeliest_hypothesis.cost + MANY_BREAKS * BREAK + self._costs.margin

    def _next_ceiling(self, hypothesis: Hypothesis) -> float:
        """Returns the next ceiling. Each ceiling leaves room for one more slip than the last."""
        # Turn numbers make a search quick, so the first search of a numbered sheet goes as far as
        # it can without a slip. That usually saves a second search for the sheet's rivals.
        is_quick = hypothesis.sheet.is_numbered
        with_no_slip = BREAK - TIE_BREAK if is_quick else self._costs.margin + ABOUT_AS_LIKELY
        heights = (with_no_slip, 2 * BREAK - TIE_BREAK, 3 * BREAK - TIE_BREAK, inf)
        ceilings = (hypothesis.cost + height for height in heights)
        return next(ceiling for ceiling in ceilings if ceiling > self._ceilings[hypothesis])

    @property
    def _searched_up_to(self) -> float:
        return min(self._next_postponed_cost, *self._ceilings.values())

    @property
    def _likeliest_hypothesis(self) -> Hypothesis:
        return min(self._ceilings, key=attrgetter("cost"))

    @property
    def _next_postponed_cost(self) -> float:
        return min((postponed.cost for postponed in self._postponed), default=inf)

    def _make_next_postponed(self) -> None:
        """Makes the cheapest batch of postponed hypotheses, and adds them to the search."""
        self._budget.spend(POSTPONED_BATCH_WORK)
        self._postponed.sort(key=attrgetter("cost"))
        batch = self._postponed.pop(0)
        for hypothesis in batch.make():
            if isinstance(hypothesis, Postponed):
                self._postponed.append(hypothesis)
            else:
                self._ceilings[hypothesis] = hypothesis.cost

    def _deepen(self, hypothesis: Hypothesis, ceiling: float) -> None:
        """Raises the hypothesis's ceiling, and keeps the games that are found below it."""
        if not worth_searching(hypothesis.evidence):
            self._ceilings[hypothesis] = inf
            for candidate in by_ink_alone(hypothesis):
                self._keep(candidate)
            return

        is_first_search = self._ceilings[hypothesis] == hypothesis.cost
        if is_first_search and not any(hypothesis.sheet.rolls):
            # The sheet has no dice, so the search will try to work them out. If the dice that it
            # finds need two slips by the player, we would rather read the ink alone. So we add the
            # games that the ink alone suggests, each with the cost of two slips.
            for candidate in by_ink_alone(hypothesis):
                self._keep(replace(candidate, order_cost=candidate.order_cost + MAX_COST))

        self._ceilings[hypothesis] = ceiling
        orders, beam_width = self._find_orders(hypothesis, max_cost=ceiling - hypothesis.cost)
        self._beam_widths[hypothesis] = beam_width
        if not orders:
            return
        for candidate in games_in(orders, hypothesis):
            self._keep(candidate)
            self._budget.spend(CANDIDATE_WORK)
            # The games come in order of their cost without `sums_cost`. So once that cost is too
            # high, all the remaining games are too costly as well.
            cost_without_sums = candidate.cost - candidate.sums_cost
            if cost_without_sums > self._best_cost + self._costs.rival_margin:
                break

    def _keep(self, candidate: Candidate) -> None:
        known = self._candidates.setdefault(candidate.game, candidate)
        if candidate.cost < known.cost:
            self._candidates[candidate.game] = candidate
        self._best_cost = min(self._best_cost, candidate.cost)

    def _find_orders(self, hypothesis: Hypothesis, max_cost: float) -> tuple[Orders | None, float]:
        """Returns the building orders within `max_cost`, if any, and the narrowest beam width used.

        We try each turn at which the game may have stopped, until one needs no rule break.
        """
        limits = Limits(max_cost, max_width=self._costs.beam_width)
        best: Orders | None = None
        beam_width = inf
        for last_turn in _possible_last_turns(hypothesis.evidence):
            plans = self._find_plans(hypothesis, last_turn, limits)
            beam_width = min(beam_width, plans.width)
            if plans.cost <= max_cost:
                budget = self._budget.part(ORDERS_BUDGET_SHARE)
                orders = find_orders(hypothesis.evidence, plans, limits, budget)
                beam_width = min(beam_width, orders.width)
                cost_to_beat = best.cost + TIE_BREAK if best else inf
                if orders.cost < cost_to_beat:
                    best = orders.within(max_cost - orders.cost + TIE_BREAK)
            if best and best.cost < BREAK:
                break
        return best, beam_width

    def _find_plans(self, hypothesis: Hypothesis, last_turn: int, limits: Limits) -> Plans:
        """Returns the plans within the limits, from an earlier search if that went far enough."""
        evidence = hypothesis.evidence
        key = hypothesis.legend, evidence.turns, hypothesis.rules.building, last_turn
        known = self._known_plans.get(key)
        if known and known.max_cost >= limits.max_cost:
            return known.plans
        if known and known.plans.cost < inf:
            # We know the cheapest plan, so we allow only as many rule breaks as its cost could pay
            # for. Plans with more breaks would only be other ways to have made the same marks, and
            # there are a great many of them.
            max_faults = ceil((known.plans.cost - TIE_BREAK) / BREAK)
            limits = limits._replace(max_faults=max_faults)
        plans = find_plans(evidence, last_turn, limits, self._budget.part(PLANS_BUDGET_SHARE))
        self._known_plans[key] = _KnownPlans(plans, limits.max_cost)
        return plans


def _possible_last_turns(evidence: Evidence) -> list[int]:
    """Returns the turns at which the game may have stopped, the likeliest first.

    If the player forgot some drawings, the game went on a turn longer than the number of drawings
    suggests. If neither the turn that the drawings reach nor any later turn has a roll, the game
    may also have stopped a turn earlier: what looks like the start of a turn may be a smudge.
    """
    turns = last_turns(evidence)
    reached_turn = turns[0]
    if reached_turn != SETUP and not any(evidence.rolls[reached_turn:]):
        return [*turns, reached_turn - 1]
    return turns


def _may_fit_the_dice(hypothesis: Hypothesis) -> bool:
    """Returns False only if the drawings surely break more rules than one misread mark could.

    To be sure, we ignore the turn numbers, and make every plausible reading of a drawing free.
    """
    evidence = hypothesis.evidence
    costs = hypothesis.sheet.costs
    lenient_drawings = tuple(
        {project: cost if cost > costs.margin else 0.0 for project, cost in readings.items()}
        for readings in evidence.drawings
    )
    any_turns = (ANY_TURN,) * len(lenient_drawings)
    lenient_evidence = replace(evidence, drawings=lenient_drawings, turns=any_turns)
    last_turn = last_turns(evidence)[0]
    max_cost = costs.max_breaks_of_a_mark * BREAK + costs.margin
    return least_cost(lenient_evidence, last_turn) <= max_cost
