"""The second half of the search: every building order that follows the plans, as a graph.

It is a beam search too, with the plans' own costs as its heuristic.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from operator import itemgetter
from typing import NamedTuple

from village.game.board import CELLS, Project
from village.game.rules import SETUP, rows_on_offer
from village.scoring.evidence import Evidence
from village.scoring.search.bitboard import ANY_PROJECT, SHIFTS, row_scores
from village.scoring.search.budget import Budget
from village.scoring.search.cell_classes import left_over
from village.scoring.search.plans import Limits, Plans, PlanStep, State

# Of two miscounts, the one nearer to what was written is the likelier. In miscounts for each point of difference.
MISCOUNT_SLOPE = 0.02
# The costliest miscount, in miscounts.
MAX_MISCOUNT = 1.2
# In a budget's units: scoring a turn, and accounting for the cells that are left at the end of the game.
SCORING_WORK, ENDING_WORK = 2, 5
# States are numbered. These two are the empty village, and the end of the game by any way.
START, END = 0, 1


class OrderMove(NamedTuple):
    """An edge between two numbered states. A move that closes a turn has its points, and the score as read."""

    start: int
    end: int
    cost: float
    step: PlanStep
    cell: int | None
    points: int = 0
    written: int | None = None
    # What the player's own way of counting gives: the points, unless they have that wrong.
    counted: int = 0
    # True if the roll let the player choose the row, and the written score is that of a row that is not the best.
    is_of_a_worse_row: bool = False
    # On the last move: the cells that no turn has built, and those of them that hold a drawing all the same.
    unbuilt: tuple[int, ...] = ()
    left_over: tuple[tuple[int, Project], ...] = ()

    @property
    def is_miscounted(self) -> bool:
        return self.written not in (None, self.counted)


@dataclass(frozen=True)
class Orders:
    """Paths from `START` to `END`. Each move comes after all those that lead to it."""

    moves: list[OrderMove]
    last_turn: int
    # For each state, the cheapest way there and the cheapest way on.
    cost_to: list[float]
    cost_from: list[float]
    # As in `Plans`, over both halves of the search.
    width: float
    # It is proved that no order has fewer miscounts than this.
    fewest_miscounts: int = 0

    @property
    def cost(self) -> float:
        return self.cost_from[START]

    def excess(self, move: OrderMove) -> float:
        """How much more than the cheapest order the cheapest one through this move costs."""
        return (
            self.cost_to[move.start] + move.cost + self.cost_from[move.end] - self.cost_from[START]
        )

    def within(self, margin: float) -> Orders:
        before, after, limit = self.cost_to, self.cost_from, self.cost + margin
        moves = [
            move for move in self.moves if before[move.start] + move.cost + after[move.end] <= limit
        ]
        return replace(self, moves=moves)

    def cheapest_through(self, wanted: list[OrderMove]) -> list[list[OrderMove]]:
        """For each move, the cheapest whole order that makes it."""
        into: dict[int, OrderMove] = {}
        out_of: dict[int, OrderMove] = {}
        for move in self.moves:
            if self.cost_to[move.start] + move.cost <= self.cost_to[move.end]:
                into.setdefault(move.end, move)
            if move.cost + self.cost_from[move.end] <= self.cost_from[move.start]:
                out_of.setdefault(move.start, move)
        paths = [[move] for move in wanted]
        for path in paths:
            while path[0].start != START:
                path.insert(0, into[path[0].start])
            while path[-1].end != END:
                path.append(out_of[path[-1].end])
        return paths

    def cheapest(self) -> list[OrderMove]:
        return self.cheapest_through(
            [min((move for move in self.moves if move.start == START), key=self.excess)]
        )[0]


def find_orders(evidence: Evidence, plans: Plans, limits: Limits, budget: Budget) -> Orders:
    graph = _Graph(evidence, plans, limits)
    layer: _Layer = {plans.layers[0][0]: {0: START}}
    for layers_left in range(len(plans.layers) - 1, 0, -1):
        layer = graph.next_layer(graph.affordable(layer, budget, layers_left))
    return Orders(graph.moves, plans.last_turn, graph.cost_to, graph.cost_from(), graph.width)


# The villages reached on one state of the plans: each one's number, by its bitboard.
_States = dict[int, int]
_Layer = dict[State, _States]


class _Score(NamedTuple):
    """One way to read a turn's score. These are the fields of a `OrderMove` that follow its cell."""

    points: int
    written: int | None
    counted: int
    is_of_a_worse_row: bool = False


# A score, after what it costs to read the turn that way.
_Scoring = tuple[float, _Score]
_NOT_SCORED = [(0.0, _Score(0, None, 0))]
# The last two fields of every `OrderMove` but the one that ends the game.
_NOTHING_LEFT = ((), ())
# This makes a `OrderMove` from a tuple of all its fields, in half the time that calling the class takes.
_new_move = partial(tuple.__new__, OrderMove)


class _Choice(NamedTuple):
    """A cell in which a step may draw, or none for a step that draws nothing."""

    cell: int | None
    # In a bitboard: the bits that must be clear, and the one to set.
    occupied: int
    bit: int
    cost: float


class _Graph:
    """The moves found so far, and the cheapest way to each state."""

    def __init__(self, evidence: Evidence, plans: Plans, limits: Limits) -> None:
        self.evidence, self.last_turn, self.width = evidence, plans.last_turn, plans.width
        self.max_cost, self.max_width = limits.max_cost, limits.max_width
        self.moves: list[OrderMove] = []
        self.cost_to = [0.0, inf]
        self.known_scorings: dict[tuple[int, ...], list[_Scoring]] = {}
        self.if_left_over = [left_over(evidence, cell, self.last_turn) for cell in CELLS]

    def next_layer(self, layer: _Layer) -> _Layer:
        reached: _Layer = {}
        for plan, states in layer.items():
            for step, after in self._ways_on(plan):
                if step.task or step.turn < self.last_turn:
                    self._take(
                        step, states, reached.setdefault(after, {}), self.max_cost - after.to_go
                    )
                else:
                    self._end_game(step, states)
        return {plan: states for plan, states in reached.items() if states}

    def _ways_on(self, plan: State) -> list[tuple[PlanStep, State]]:
        """The plans may have been found under a higher limit than this search has."""
        return [
            (step, after)
            for step, cost, after in plan.onward
            if plan.cost + cost + after.to_go <= self.max_cost
        ]

    def affordable(self, layer: _Layer, budget: Budget, layers_left: int) -> _Layer:
        """Pays for going on from the layer: from all of it, or else from its most promising villages."""
        work = {
            plan: sum([self._work_of(step) for step, _ in self._ways_on(plan)]) for plan in layer
        }
        in_all = sum(work[plan] * len(layer[plan]) for plan in layer)
        # Most of the work is in the middle of a game, when half of the cells are built.
        allowance = budget.for_layer(layers_left, even_shares=6)
        if in_all <= allowance and self.max_cost <= self.max_width:
            budget.spend(in_all)
            return layer
        ranked = [
            (self.cost_to[state] + plan.to_go, plan, board, state)
            for plan, states in layer.items()
            for board, state in states.items()
        ]
        kept: _Layer = {}
        spent = 0
        ranked.sort(key=itemgetter(0))
        for min_total, plan, board, state in ranked:
            behind = min_total - ranked[0][0]
            if behind > self.max_width:
                break
            if kept and spent > allowance:
                self.width = min(self.width, behind)
                break
            kept.setdefault(plan, {})[board] = state
            spent += work[plan]
        budget.spend(spent)
        return kept

    def _work_of(self, step: PlanStep) -> int:
        choices = len(step.cell_class.cells) if step.cell_class else 1
        if step.task:
            return choices
        return choices * (SCORING_WORK if step.turn < self.last_turn else ENDING_WORK)

    def cost_from(self) -> list[float]:
        cost_from = [inf] * len(self.cost_to)
        cost_from[END] = 0.0
        for move in reversed(self.moves):
            through = move.cost + cost_from[move.end]
            if through < cost_from[move.start]:
                cost_from[move.start] = through
        return cost_from

    def _choices(self, step: PlanStep) -> list[_Choice]:
        if not (step.cell_class and step.project):
            return [_Choice(None, 0, 0, step.fixed_cost)]
        drawings, turns, shift = self.evidence.drawings, self.evidence.turns, SHIFTS[step.project]
        return [
            _Choice(
                cell,
                ANY_PROJECT[cell],
                1 << cell + shift,
                step.fixed_cost + cost + turns[cell][step.turn],
            )
            for cell in step.cell_class.cells
            if (cost := drawings[cell].get(step.project)) is not None
        ]

    def _take(self, step: PlanStep, states: _States, reached: _States, limit: float) -> None:
        """Take a step from each of these villages, in each way that costs at most `limit` in all.

        Most of a search's time is spent in this loop, which is why it calls as few functions as it can.
        """
        cost_to, add_move = self.cost_to, self.moves.append
        rows = () if step.task else _rows_on_offer(step)
        for cell, occupied, bit, cell_cost in self._choices(step):
            for board, start in states.items():
                if board & occupied:
                    continue
                after = board | bit
                for score_cost, scoring in (
                    self._scorings(after, step, rows) if rows else _NOT_SCORED
                ):
                    cost = cell_cost + score_cost
                    total = cost_to[start] + cost
                    if total > limit:
                        continue
                    end = reached.get(after)
                    if end is None:
                        end = reached[after] = len(cost_to)
                        cost_to.append(total)
                    elif total < cost_to[end]:
                        cost_to[end] = total
                    add_move(_new_move((start, end, cost, step, cell) + scoring + _NOTHING_LEFT))

    def _end_game(self, step: PlanStep, states: _States) -> None:
        """Close the last turn, and account for each cell that no turn has built."""
        rows = _rows_on_offer(step)
        for cell, occupied, bit, cell_cost in self._choices(step):
            for board, start in states.items():
                if board & occupied:
                    continue
                spare = tuple([other for other in CELLS if not (board | bit) & ANY_PROJECT[other]])
                extras = tuple(
                    (other, project) for other in spare if (project := self.if_left_over[other][1])
                )
                final = board | bit | sum(1 << other + SHIFTS[project] for other, project in extras)
                for score_cost, scoring in (
                    self._scorings(final, step, rows) if rows else _NOT_SCORED
                ):
                    cost = (
                        cell_cost + sum(self.if_left_over[other][0] for other in spare) + score_cost
                    )
                    if (total := self.cost_to[start] + cost) <= self.max_cost:
                        self.cost_to[END] = min(self.cost_to[END], total)
                        self.moves.append(
                            OrderMove(start, END, cost, step, cell, *scoring, spare, extras)
                        )

    def _scorings(self, board: int, step: PlanStep, rows: tuple[int, ...]) -> list[_Scoring]:
        counting = self.evidence.rules.counting
        key = step.turn, *row_scores(board, rows, counting)
        if key not in self.known_scorings:
            self.known_scorings[key] = _scorings(
                key[1:], self.evidence.scores[step.turn], self.evidence.miscount
            )
        if not counting:
            return self.known_scorings[key]
        # A row that was chosen by a wrong count is not held against the player.
        points = max(row_scores(board, rows))
        return [(cost, _Score(points, *score[1:])) for cost, score in self.known_scorings[key]]


def _rows_on_offer(step: PlanStep) -> tuple[int, ...]:
    return rows_on_offer(step.roll) if step.roll and step.turn != SETUP else ()


def _scorings(
    scores: tuple[int, ...], written: Mapping[int | None, float], miscount: float
) -> list[_Scoring]:
    """For a turn whose rows on offer give `scores`."""
    best = max(scores)
    if not written:
        return [(0.0, _Score(best, None, best))]
    ways = [
        (written[score], _Score(score, score, score, score < best))
        for score in set(scores)
        if score in written
    ]
    if None in written:
        ways.append((written[None], _Score(best, None, best)))
    plainest = min(written, key=written.__getitem__)
    if plainest is not None and plainest not in scores:
        cost = miscount * min(MAX_MISCOUNT, 1 + MISCOUNT_SLOPE * abs(plainest - best))
        ways.append((cost, _Score(best, plainest, best)))
    return ways
