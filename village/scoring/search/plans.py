"""The first half of the search: in which turn each class of cell was built.

Whether a game is legal depends on columns and projects, never on rows. So the search first finds
the *plans*, which say only from which class each drawing came. A few hundred states are enough for
that. `order_graph.py` then tries each cell of each class, but only along these plans, so it wastes
no work on orders that the rules would reject later in the game.

This half is a beam search, with one layer for each drawing and one for the close of each turn.
Steps that lead to the same state are merged, so the result is a graph.

**Invariant: a plan within the `Limits` is in the graph, unless one of its states was `Plans.width`
or more behind the best state of its layer.** States are compared by `State.min_total`.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from village.game.board import BASIC, COLUMNS, ROWS, Project
from village.game.rules import ALL_ROLLS, BONUS, SETUP, Roll, Task
from village.scoring.evidence import BREAK, Evidence
from village.scoring.search.budget import Budget
from village.scoring.search.cell_classes import CellClass, cell_classes
from village.scoring.search.lower_bound import (
    BEFORE_SETUP,
    LowerBound,
    PointInGame,
    Stock,
    one_less,
    stock_of,
    stock_without,
)
from village.scoring.search.plan_steps import (
    DrawingDue,
    PlanStep,
    StepOption,
    options_to_close,
    options_to_draw,
)

# The budget is charged this much work for trying one step from one state.
STEP_WORK = 4
# The budget is charged this much work for preparing a search's classes and lower bound.
PREPARATION_WORK = 400
# One layer may spend this many even shares of the budget, because most layers need far less.
LAYER_SHARES = 3

_NO_PROJECTS = frozenset[Project]()
_ANY_COLUMN = tuple(range(COLUMNS))
# A roll that nobody wrote down may have been any roll, at no cost.
_ANY_ROLL = dict.fromkeys(ALL_ROLLS, 0.0)
# Without the setup's roll, each of its two drawings may be any basic project in any column.
_SETUP_WITHOUT_A_ROLL = (Task(None, None), Task(None, None))


@dataclass(slots=True, eq=False)
class State:
    """A node of the graph of plans: all that the rules need to know about the steps so far."""

    # For each class, the number of its cells that are not built yet.
    unbuilt: tuple[int, ...]
    # The projects that have been drawn as a bonus.
    bonuses: frozenset[Project]
    # The roll of the turn in progress, and the tasks that this turn has still to do.
    roll: Roll | None
    to_do: tuple[Task, ...]
    # Between the two drawings of the setup, this holds the project that was drawn first.
    setup_drawn: frozenset[Project]
    # The number of steps so far that have a `Fault`. A wrong turn number is not counted here.
    faults: int

    # The fields above identify a state within its layer. The next three follow from them.
    # `stock` is the number of unbuilt cells of each project in each column.
    stock: Stock
    # The number of empty cells in each column.
    room: tuple[int, ...]
    # The lower bound on the cost of finishing the game from this state.
    min_to_go: float

    # The cost of the cheapest way from the start to this state.
    cost: float = inf
    # The cost of the cheapest way from this state to the end. It is known once the graph is whole.
    to_go: float = inf
    # The edges that leave this state, each as (step, cost of the step, next state). They are plain
    # tuples because those are the quickest to make.
    onward: list[tuple[PlanStep, float, State]] = field(default_factory=list)

    @property
    def min_total(self) -> float:
        """No whole plan through this state costs less than this."""
        return self.cost + self.min_to_go


class Limits(NamedTuple):
    """A search need not find any plan or order that is beyond one of these limits."""

    max_cost: float = inf
    max_faults: float = inf
    # A state's `min_total` may be at most this much above that of the best state of its layer.
    max_width: float = inf


@dataclass(frozen=True)
class Plans:
    """The graph of plans. Each path from the first layer to the last layer is one plan."""

    layers: list[list[State]]
    last_turn: int
    classes: list[CellClass]
    # If the budget made the search leave states out, each of them was at least this far behind the
    # best state of its layer. If no state was left out, the width is `inf`.
    width: float
    # It is proved that no plan has fewer rule breaks than this. If the search ran out of its
    # budget, the plans that it found may have more.
    fewest_breaks: int = 0

    @property
    def start(self) -> State:
        """The state before the setup, when the village is empty."""
        return self.layers[0][0]

    @property
    def cost(self) -> float:
        """The cost of the cheapest plan, or `inf` if there is no plan."""
        return self.start.to_go

    def pruned(self, max_cost: float) -> Plans:
        """Drop each step that is on no whole plan within `max_cost`, and return these same plans.

        The graph is changed in place, and each state's `to_go` is brought up to date.
        """
        # The limit must be finite, so that a dead end, which costs `inf`, is always dropped.
        limit = min(max_cost, sys.float_info.max)
        for layer in reversed(self.layers[:-1]):
            for state in layer:
                slack = limit - state.cost
                kept_edges = []
                cheapest = inf
                for edge in state.onward:
                    _, step_cost, next_state = edge
                    to_go = step_cost + next_state.to_go
                    if to_go <= slack:
                        kept_edges.append(edge)
                        if to_go < cheapest:
                            cheapest = to_go
                state.onward = kept_edges
                state.to_go = cheapest
        return self


def least_cost(evidence: Evidence, last_turn: int) -> float:
    """Return a cost that no plan can beat. This takes only the lower bound, and no search."""
    return _Planner(evidence, last_turn, Limits()).start.min_to_go


def find_plans(evidence: Evidence, last_turn: int, limits: Limits, budget: Budget) -> Plans:
    """Return the plans within `limits` for a game that was played up to `last_turn`."""
    budget.spend(PREPARATION_WORK)
    return _Planner(evidence, last_turn, limits).run(budget)


def _points_in_game(last_turn: int, bonus_turns: tuple[int, ...]) -> Iterator[PointInGame]:
    """Yield, for each layer of the search, the point in the game to which its steps lead."""
    for turn in range(last_turn + 1):
        drawings = 3 if turn in bonus_turns else 2
        for drawings_left in reversed(range(drawings)):
            yield PointInGame(turn, drawings_left, is_closed=False)
        yield PointInGame(turn, 0, is_closed=True)


class _Planner:
    """One beam search for plans.

    The methods from `_expand` down run for every state or every step, so they avoid extra calls.
    """

    def __init__(self, evidence: Evidence, last_turn: int, limits: Limits) -> None:
        self.evidence = evidence
        self.rules = evidence.rules
        self.last_turn = last_turn
        self.limits = limits
        self.classes = cell_classes(evidence, last_turn, limits.max_cost)
        self.bound = LowerBound(evidence, self.classes, last_turn)
        self.start = self._empty_village()
        self._begin_layer(BEFORE_SETUP)

    def _empty_village(self) -> State:
        stock = stock_of(self.classes)
        return State(
            unbuilt=tuple(len(cell_class.cells) for cell_class in self.classes),
            bonuses=_NO_PROJECTS,
            roll=None,
            to_do=(),
            setup_drawn=_NO_PROJECTS,
            faults=0,
            stock=stock,
            room=(ROWS,) * COLUMNS,
            min_to_go=self.bound.by_counts(BEFORE_SETUP, stock, _NO_PROJECTS),
            cost=0.0,
        )

    def _begin_layer(self, point: PointInGame) -> None:
        """Reset all that belongs to the layer that is being made."""
        self.point = point
        self.reached: dict[object, State] = {}
        # Most states of a layer have the same options, so each list of options is made only once.
        self.cached_options: dict[object, list[StepOption]] = {}
        self.work = 0
        # This limit falls as better states are found, to stay within `max_width` of the best.
        self.max_cost = self.limits.max_cost

    def run(self, budget: Budget) -> Plans:
        layers = [[self.start]]
        width = inf
        points = list(_points_in_game(self.last_turn, self.rules.bonus_turns))
        for layers_done, point in enumerate(points):
            self._begin_layer(point)
            allowance = budget.for_layer(len(points) - layers_done, LAYER_SHARES)
            layer_width = self._expand_layer(layers[-1], allowance)
            width = min(width, layer_width)
            budget.spend(self.work)
            layers.append(sorted(self.reached.values(), key=_most_promising_first))

        # At the end of the game, all that remains to be paid for is the cells that are not built.
        for state in layers[-1]:
            state.to_go = sum(
                cell_class.left_over_cost * count
                for cell_class, count in zip(self.classes, state.unbuilt, strict=True)
            )
        plans = Plans(layers, self.last_turn, self.classes, width)
        return plans.pruned(self.limits.max_cost)

    def _expand_layer(self, layer: list[State], allowance: float) -> float:
        """Expand the states of a layer, the best first, until the allowance of work is spent.

        Returns how far behind the best state the first unaffordable state is, or `inf` if the
        allowance was enough. The search goes beyond its allowance rather than reach no state.
        """
        for state in layer:
            if state.min_total > self.max_cost:
                break
            if self.work > allowance and self.reached:
                return state.min_total - layer[0].min_total
            self._expand(state)
        return inf

    def _expand(self, state: State) -> None:
        """Take every step that can follow this state."""
        if self.point.is_closed:
            self._close_turn(state)
        elif state.to_do:
            self._do_next_task(state, state.roll, 0.0, state.to_do)
        else:
            self._open_turn(state)

    def _open_turn(self, state: State) -> None:
        """Make a turn's first drawing, for each roll and each order of tasks that could matter."""
        turn = self.point.turn
        roll_costs = self.evidence.rolls[turn]
        if turn == SETUP and not roll_costs:
            self._do_next_task(state, None, 0.0, _SETUP_WITHOUT_A_ROLL)
            return

        bonus = (BONUS,) if turn in self.rules.bonus_turns else ()
        # The two tasks are tried in both orders only if the first drawing could change where the
        # second may go. That can happen if one of their columns is full. It can also happen if one
        # has a single empty cell, which a drawing in the wrong column might take.
        may_misplace = self.max_cost >= BREAK and self.limits.max_faults
        crowded_room = 1 if may_misplace else 0
        room = state.room
        for roll, roll_cost in (roll_costs or _ANY_ROLL).items():
            if state.cost + roll_cost > self.max_cost:
                continue
            first, second = self.rules.dice_tasks(turn, roll)
            self._do_next_task(state, roll, roll_cost, (first, second, *bonus))
            least_room = min(room[roll.first - 1], room[roll.second - 1])
            if least_room <= crowded_room and not roll.doubles:
                self._do_next_task(state, roll, roll_cost, (second, first, *bonus))

    def _do_next_task(
        self, state: State, roll: Roll | None, roll_cost: float, tasks: tuple[Task, ...]
    ) -> None:
        """Do the first of `tasks` in every possible way, and leave the other tasks to do."""
        task = tasks[0]
        if task.column is None:
            allowed_columns = _ANY_COLUMN
        else:
            allowed_columns = self.rules.open_columns(task.column, state.room)
        used_projects = state.bonuses if task is BONUS else state.setup_drawn

        key = (roll, task, allowed_columns, used_projects)
        options = self.cached_options.get(key)
        if options is None:
            due = DrawingDue(self.point.turn, roll, roll_cost, task, allowed_columns, used_projects)
            may_misplace = self.limits.max_faults != 0
            options = options_to_draw(due, self.classes, self.max_cost, may_misplace)
            self.cached_options[key] = options
            self.work += len(self.classes) + len(options)
        self._take_each(state, options, tasks[1:])

    def _close_turn(self, state: State) -> None:
        # A turn may close with an extra drawing, for which no die asked. That drawing always takes
        # a cell from the stock, which usually leaves too few cells for the later turns. So we lower
        # the limit for extra drawings by the cost of that shortage, and seldom have to try any.
        in_stock = sum(map(sum, state.stock))
        key = (state.roll, in_stock)
        options = self.cached_options.get(key)
        if options is None:
            cost_after_extra = self.bound.by_number_of_drawings(self.point, in_stock - 1)
            max_cost = self.max_cost - cost_after_extra
            options = options_to_close(self.point.turn, state.roll, self.classes, max_cost)
            self.cached_options[key] = options
        self._take_each(state, options, ())

    def _take_each(self, state: State, options: list[StepOption], to_do: tuple[Task, ...]) -> None:
        """Add an edge from `state` for each option within the limits.

        `options` must be sorted by cost, because the loop stops at the first that costs too much.
        """
        for step_cost, step, class_index in options:
            cost_so_far = state.cost + step_cost
            if cost_so_far > self.max_cost:
                break
            if class_index is not None and not state.unbuilt[class_index]:
                continue
            if step.fault and state.faults == self.limits.max_faults:
                continue

            self.work += STEP_WORK
            slack = self.max_cost - cost_so_far
            next_state = self._state_after(state, step, class_index, to_do, slack)
            if next_state is None:
                continue
            min_total = cost_so_far + next_state.min_to_go
            if min_total <= self.max_cost:
                if cost_so_far < next_state.cost:
                    next_state.cost = cost_so_far
                state.onward.append((step, step_cost, next_state))
                self.max_cost = min(self.max_cost, min_total + self.limits.max_width)

    def _state_after(
        self,
        state: State,
        step: PlanStep,
        class_index: int | None,
        to_do: tuple[Task, ...],
        slack: float,
    ) -> State | None:
        """Return the state to which a step leads, and add that state to the layer if it is new.

        Returns `None` instead of a new state from which finishing must cost more than `slack`.
        """
        unbuilt = state.unbuilt
        if class_index is not None:
            unbuilt = one_less(unbuilt, class_index)
        bonuses = state.bonuses
        setup_drawn = _NO_PROJECTS
        if step.task is BONUS and step.project in BASIC:
            bonuses |= {step.project}
        elif step.turn == SETUP and to_do and step.project:
            setup_drawn = frozenset([step.project])
        # A closed turn forgets its roll, so that states which differ only in that roll are merged.
        roll = step.roll if step.task else None
        faults = state.faults + 1 if step.fault else state.faults

        key = (unbuilt, bonuses, roll, to_do, setup_drawn, faults)
        next_state = self.reached.get(key)
        if next_state is not None:
            return next_state

        by_turn_numbers = self.bound.by_turn_numbers(self.point, unbuilt)
        if by_turn_numbers > slack:
            return None
        cell_class = step.cell_class
        stock = state.stock
        if cell_class:
            stock = stock_without(stock, cell_class.likeliest, cell_class.column)
        by_counts = self.bound.by_counts(self.point, stock, bonuses)
        if by_counts > slack:
            return None

        room = state.room
        if cell_class:
            room = one_less(room, cell_class.column)
        min_to_go = max(by_turn_numbers, by_counts)
        next_state = State(*key, stock, room, min_to_go)
        self.reached[key] = next_state
        return next_state


def _most_promising_first(state: State) -> tuple[float, float]:
    return state.min_total, state.cost
