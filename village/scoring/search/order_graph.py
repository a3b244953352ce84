"""The second half of the search: every building order that follows the plans, as a graph.

A plan says from which class each drawing came. An *order* also says which cell of the class was
built, so an order has a score for each turn, which can be compared with the written score.

This half is a beam search too. It ranks each partly built village by its cost so far, plus the cost
of the cheapest way to finish its plan (`State.to_go`), which the first half has worked out.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from math import inf
from operator import itemgetter
from typing import NamedTuple

from village.game.board import CELLS, Project
from village.game.rules import SETUP, rows_on_offer
from village.scoring.evidence import Evidence
from village.scoring.search.bitboard import ANY_PROJECT, SHIFTS
from village.scoring.search.budget import Budget
from village.scoring.search.cell_classes import left_over
from village.scoring.search.plan_steps import PlanStep
from village.scoring.search.plans import Limits, Plans, State
from village.scoring.search.score_readings import NOT_SCORED, ScoreReader, TurnScore

# The budget is charged this much work for scoring one village at the close of a turn.
SCORING_WORK = 2
# Closing the last turn takes more work, because the unbuilt cells must be explained as well.
ENDING_WORK = 5
# One layer may spend this many even shares of the budget. Most of the work is in the few layers in
# the middle of a game, when half of the cells are built.
LAYER_SHARES = 6

# The nodes of the graph are numbered. This node is the empty village.
START = 0
# This node is the end of the game, which all orders share.
END = 1


class OrderMove(NamedTuple):
    """An edge of the graph, from the node `start` to the node `end`.

    Only a move that closes a turn has points and a written score.
    """

    start: int
    end: int
    cost: float
    step: PlanStep
    # The cell that the move builds, if any.
    cell: int | None
    # What the turn truly scores.
    points: int = 0
    # The player's score for the turn, as this move reads it.
    written: int | None = None
    # What the player's own way of counting gives. Without a misunderstanding, this is `points`.
    counted: int = 0
    # True if the roll let the player choose the row, and the written score is not the best row's.
    is_of_a_worse_row: bool = False
    # On the last move of the game: the cells that no turn has built.
    unbuilt: tuple[int, ...] = ()
    # On the last move of the game: the drawings that are plainly on the sheet, although no turn has
    # built them.
    left_over: tuple[tuple[int, Project], ...] = ()

    @property
    def is_miscounted(self) -> bool:
        return self.written not in (None, self.counted)


@dataclass(frozen=True)
class Orders:
    """The graph of building orders. Each path from `START` to `END` is one order."""

    # Each move is part of a whole order, and is listed after all the moves that lead to it.
    moves: list[OrderMove]
    last_turn: int
    # For each node, the cost of the cheapest way from `START` to the node.
    cost_to: list[float]
    # For each node, the cost of the cheapest way from the node to `END`.
    cost_from: list[float]
    # This means the same as `Plans.width`, but covers both halves of the search.
    width: float
    # It is proved that no order has fewer miscounts than this.
    fewest_miscounts: int = 0

    @property
    def cost(self) -> float:
        """The cost of the cheapest order, or `inf` if there is no order."""
        return self.cost_from[START]

    def excess(self, move: OrderMove) -> float:
        """Return how much more the cheapest order through `move` costs than the cheapest of all."""
        cost_through = self.cost_to[move.start] + move.cost + self.cost_from[move.end]
        return cost_through - self.cost_from[START]

    def within(self, margin: float) -> Orders:
        """Return the graph of the moves whose excess is at most `margin`."""
        cost_to = self.cost_to
        cost_from = self.cost_from
        limit = self.cost + margin
        moves = [
            move
            for move in self.moves
            if cost_to[move.start] + move.cost + cost_from[move.end] <= limit
        ]
        return replace(self, moves=moves)

    def cheapest_through(self, wanted: list[OrderMove]) -> list[list[OrderMove]]:
        """Return, for each wanted move, the cheapest whole order that makes that move."""
        best_move_into: dict[int, OrderMove] = {}
        best_move_out_of: dict[int, OrderMove] = {}
        for move in self.moves:
            start = move.start
            end = move.end
            if self.cost_to[start] + move.cost <= self.cost_to[end]:
                best_move_into.setdefault(end, move)
            if move.cost + self.cost_from[end] <= self.cost_from[start]:
                best_move_out_of.setdefault(start, move)

        paths = [[move] for move in wanted]
        for path in paths:
            while path[0].start != START:
                path.insert(0, best_move_into[path[0].start])
            while path[-1].end != END:
                path.append(best_move_out_of[path[-1].end])
        return paths

    def cheapest(self) -> list[OrderMove]:
        """Return the moves of the cheapest order."""
        first_moves = [move for move in self.moves if move.start == START]
        best_first_move = min(first_moves, key=self.excess)
        return self.cheapest_through([best_first_move])[0]


def find_orders(evidence: Evidence, plans: Plans, limits: Limits, budget: Budget) -> Orders:
    """Return the orders that follow `plans` and are within `limits`, written scores included."""
    graph = _GraphBuilder(evidence, plans, limits)
    empty_board = 0
    layer: _Layer = {plans.start: {empty_board: START}}
    for layers_left in range(len(plans.layers) - 1, 0, -1):
        layer = graph.pay_for(layer, budget, layers_left)
        layer = graph.next_layer(layer)
    return graph.without_dead_ends()


# Many villages share one state of the plans. This maps each village's bitboard to its node.
_Villages = dict[int, int]
_Layer = dict[State, _Villages]

# The last two fields of an `OrderMove`, which are `unbuilt` and `left_over`.
_Leftovers = tuple[tuple[int, ...], tuple[tuple[int, Project], ...]]
# A move that has been tried, and may yet prove to be a dead end. It has the first five fields of an
# `OrderMove`, then the turn's score, and then the leftovers. Most tried moves are dead ends,
# and a plain tuple is several times quicker to make than an `OrderMove`.
_TriedMove = tuple[int, int, float, PlanStep, int | None, TurnScore, _Leftovers]

# Only the move that ends the game can have leftovers. Every other move has this empty value.
_NOTHING_LEFT: _Leftovers = ((), ())
# This makes an `OrderMove` from a tuple of all its fields, in half the time that the class takes.
_new_move = partial(tuple.__new__, OrderMove)


class _Placement(NamedTuple):
    """A cell in which a step may draw. A step that draws nothing has one placement with no cell."""

    cell: int | None
    # The bits of a bitboard that must all be clear for the cell to be empty.
    occupied_bits: int
    # The bit that the drawing sets.
    drawing_bit: int
    cost: float


class _GraphBuilder:
    """The moves that have been found so far, and the cost of the cheapest way to each node."""

    def __init__(self, evidence: Evidence, plans: Plans, limits: Limits) -> None:
        self.evidence = evidence
        self.last_turn = plans.last_turn
        self.width = plans.width
        self.max_cost = limits.max_cost
        self.max_width = limits.max_width
        self.tried_moves: list[_TriedMove] = []
        # At first there are two nodes, `START` and `END`.
        self.cost_to = [0.0, inf]
        self.score_reader = ScoreReader(evidence)
        self.if_left_over = [left_over(evidence, cell, self.last_turn) for cell in CELLS]

    def pay_for(self, layer: _Layer, budget: Budget, layers_left: int) -> _Layer:
        """Charge the budget for going on from a layer, and return the villages that were paid for.

        If the budget cannot pay for the whole layer, only the most promising villages are kept.
        A village that is more than `max_width` behind the best village is dropped in any case.
        """
        work_per_village = {}
        total_work = 0
        for state, villages in layer.items():
            work = sum([self._work_of(step) for step, _ in self._steps_from(state)])
            work_per_village[state] = work
            total_work += work * len(villages)

        allowance = budget.for_layer(layers_left, LAYER_SHARES)
        # If `max_cost` is within `max_width`, no village can be too far behind the best.
        if total_work <= allowance and self.max_cost <= self.max_width:
            budget.spend(total_work)
            return layer

        ranked = [
            (self.cost_to[node] + state.to_go, state, board, node)
            for state, villages in layer.items()
            for board, node in villages.items()
        ]
        ranked.sort(key=itemgetter(0))
        kept: _Layer = {}
        spent = 0
        for min_total, state, board, node in ranked:
            behind_the_best = min_total - ranked[0][0]
            if behind_the_best > self.max_width:
                break
            if kept and spent > allowance:
                self.width = min(self.width, behind_the_best)
                break
            kept.setdefault(state, {})[board] = node
            spent += work_per_village[state]
        budget.spend(spent)
        return kept

    def next_layer(self, layer: _Layer) -> _Layer:
        """Add every move that leaves a layer, and return the villages that the moves reach."""
        reached: _Layer = {}
        for state, villages in layer.items():
            for step, next_state in self._steps_from(state):
                if step.task or step.turn < self.last_turn:
                    next_villages = reached.setdefault(next_state, {})
                    limit = self.max_cost - next_state.to_go
                    self._take_step(step, villages, next_villages, limit)
                else:
                    self._end_game(step, villages)
        return {state: villages for state, villages in reached.items() if villages}

    def without_dead_ends(self) -> Orders:
        """Return the graph of the tried moves from which the game can be finished."""
        cost_from = [inf] * len(self.cost_to)
        cost_from[END] = 0.0
        moves = []
        for tried in reversed(self.tried_moves):
            end = tried[1]
            if cost_from[end] == inf:
                continue
            start, _, cost, step, cell, score, leftovers = tried
            cost_by_move = cost + cost_from[end]
            if cost_by_move < cost_from[start]:
                cost_from[start] = cost_by_move
            moves.append(_new_move((start, end, cost, step, cell) + score + leftovers))
        moves.reverse()
        return Orders(moves, self.last_turn, self.cost_to, cost_from, self.width)

    def _steps_from(self, state: State) -> list[tuple[PlanStep, State]]:
        """Return each step that leaves a state and is within our limit, with its next state.

        The plans may have been found under a higher limit than this search has.
        """
        return [
            (step, next_state)
            for step, step_cost, next_state in state.onward
            if state.cost + step_cost + next_state.to_go <= self.max_cost
        ]

    def _work_of(self, step: PlanStep) -> int:
        """Return the work of taking a step from one village."""
        placements = len(step.cell_class.cells) if step.cell_class else 1
        if step.task:
            return placements
        if step.turn < self.last_turn:
            return placements * SCORING_WORK
        return placements * ENDING_WORK

    def _placements(self, step: PlanStep) -> list[_Placement]:
        project = step.project
        if not (step.cell_class and project):
            return [_Placement(None, 0, 0, step.fixed_cost)]
        placements = []
        for cell in step.cell_class.cells:
            drawing_cost = self.evidence.drawings[cell].get(project)
            if drawing_cost is None:
                continue
            turn_cost = self.evidence.turns[cell][step.turn]
            cost = step.fixed_cost + drawing_cost + turn_cost
            drawing_bit = 1 << (cell + SHIFTS[project])
            placements.append(_Placement(cell, ANY_PROJECT[cell], drawing_bit, cost))
        return placements

    def _take_step(
        self, step: PlanStep, villages: _Villages, reached: _Villages, limit: float
    ) -> None:
        """Take a step from each village, in every way that keeps the cost so far within `limit`.

        The new villages are added to `reached`. Most of a search's time is spent in this loop,
        which is why the loop calls as few functions as it can.
        """
        cost_to = self.cost_to
        add_move = self.tried_moves.append
        read_score = self.score_reader.readings
        turn = step.turn
        rows = () if step.task else _scoring_rows(step)
        for cell, occupied_bits, drawing_bit, placement_cost in self._placements(step):
            for board, start in villages.items():
                if board & occupied_bits:
                    continue
                next_board = board | drawing_bit
                readings = read_score(next_board, turn, rows) if rows else NOT_SCORED
                for score_cost, score in readings:
                    cost = placement_cost + score_cost
                    cost_so_far = cost_to[start] + cost
                    if cost_so_far > limit:
                        continue
                    end = reached.get(next_board)
                    if end is None:
                        end = len(cost_to)
                        reached[next_board] = end
                        cost_to.append(cost_so_far)
                    elif cost_so_far < cost_to[end]:
                        cost_to[end] = cost_so_far
                    add_move((start, end, cost, step, cell, score, _NOTHING_LEFT))

    def _end_game(self, step: PlanStep, villages: _Villages) -> None:
        """Close the last turn from each village, and explain each cell that no turn has built."""
        read_score = self.score_reader.readings
        rows = _scoring_rows(step)
        for cell, occupied_bits, drawing_bit, placement_cost in self._placements(step):
            for board, start in villages.items():
                if board & occupied_bits:
                    continue
                final_board = board | drawing_bit
                unbuilt = tuple([other for other in CELLS if not final_board & ANY_PROJECT[other]])
                unbuilt_cost = sum([self.if_left_over[other].cost for other in unbuilt])

                # A drawing that no turn asked for is on the sheet, so the last turn scores it.
                extras: tuple[tuple[int, Project], ...] = ()
                for other in unbuilt:
                    project = self.if_left_over[other].project
                    if project:
                        extras += ((other, project),)
                        final_board |= 1 << (other + SHIFTS[project])

                readings = read_score(final_board, step.turn, rows) if rows else NOT_SCORED
                for score_cost, score in readings:
                    cost = placement_cost + unbuilt_cost + score_cost
                    total_cost = self.cost_to[start] + cost
                    if total_cost <= self.max_cost:
                        self.cost_to[END] = min(self.cost_to[END], total_cost)
                        leftovers = (unbuilt, extras)
                        self.tried_moves.append((start, END, cost, step, cell, score, leftovers))


def _scoring_rows(step: PlanStep) -> tuple[int, ...]:
    """Return the rows that may score in the step's turn. The setup scores no row."""
    if step.roll and step.turn != SETUP:
        return rows_on_offer(step.roll)
    return ()
