"""The first half of the search: in which turn each class of cell was built.

Whether a game is legal depends on columns and projects, never on rows. So the search first finds the *plans*, a few
hundred states, and `orders` then spreads only those over the rows, without a dead end.

It is a beam search with one layer for each drawing, and one for the close of each turn. Ways that lead to the same
state are merged, so the result is a graph.

**Invariant: a plan within the limits is in the graph, unless it was at some point `width` or more behind the best.**
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from math import inf
from operator import itemgetter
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
    without,
)

# In a budget's units: trying one step, and setting up a search.
STEP_WORK, SETUP_WORK = 4, 400


class Fault(Enum):
    """The values order equally short explanations, the likeliest first."""

    PROJECT = 0.000
    FULL_COLUMN = 0.002
    BONUS_TWICE = 0.003
    COLUMN = 0.004
    SETUP_ALIKE = 0.005
    NO_BONUS = 0.012
    MISSING = 0.013
    EXTRA = 0.014

    __hash__ = object.__hash__


_FAULT_COSTS = {None: 0.0} | {fault: BREAK + fault.value for fault in Fault}


class PlanStep(NamedTuple):
    """One drawing made or missed. The step with no `task` closes the turn, with an extra drawing or none."""

    turn: int
    roll: Roll | None
    task: Task | None
    cell_class: CellClass | None = None
    project: Project | None = None
    fault: Fault | None = None
    allowed: tuple[int, ...] = ()
    # The part of the cost that is the same whichever of the class's cells is built.
    fixed_cost: float = 0.0


class _Option(NamedTuple):
    """A step, what it costs at least, and the index of the class in which it draws."""

    cost: float
    step: PlanStep
    class_index: int | None


@dataclass(slots=True, eq=False)
class State:
    """All that the rules need to know of the steps so far."""

    # For each class, its cells that are not built yet.
    unbuilt: tuple[int, ...]
    bonuses: frozenset[Project]
    # Of the turn in progress: its roll, its tasks still to do and, in the setup, the project already drawn.
    roll: Roll | None
    to_do: tuple[Task, ...]
    setup_drawn: frozenset[Project]
    faults: int
    # These three follow from the rest.
    stock: Stock
    room: tuple[int, ...]
    min_to_go: float

    # The cheapest way here, and the cheapest way on, which is known once the graph is whole.
    cost: float = inf
    to_go: float = inf
    # Each as (step, its cost, the next state).
    onward: list[tuple[PlanStep, float, State]] = field(default_factory=list)

    @property
    def min_total(self) -> float:
        return self.cost + self.min_to_go


class Limits(NamedTuple):
    """What a search need not find."""

    max_cost: float = inf
    max_faults: float = inf
    # How far behind the best of its layer a state may be.
    max_width: float = inf


@dataclass(frozen=True)
class Plans:
    layers: list[list[State]]
    last_turn: int
    classes: list[CellClass]
    # How far behind the best of its layer a state had to be for the budget to leave it out; `inf` if none was.
    width: float
    # It is proved that no plan has fewer rule breaks than this. A search that ran out may have found one with more.
    fewest_breaks: int = 0

    @property
    def cost(self) -> float:
        return self.layers[0][0].to_go

    def pruned(self, max_cost: float) -> Plans:
        """Drop, in place, each step that is on no whole plan within `max_cost`."""
        limit = min(max_cost, sys.float_info.max)
        for layer in reversed(self.layers[:-1]):
            for state in layer:
                slack = limit - state.cost
                state.onward = [
                    (step, cost, after)
                    for step, cost, after in state.onward
                    if cost + after.to_go <= slack
                ]
                state.to_go = min(
                    [cost + after.to_go for _, cost, after in state.onward], default=inf
                )
        return self


def least_cost(evidence: Evidence, last_turn: int) -> float:
    """No plan costs less than this. It takes no search."""
    return _Planner(evidence, last_turn, Limits()).start.min_to_go


def find_plans(evidence: Evidence, last_turn: int, limits: Limits, budget: Budget) -> Plans:
    budget.spend(SETUP_WORK)
    return _Planner(evidence, last_turn, limits).run(budget)


def _moments(last_turn: int, bonus_turns: tuple[int, ...]) -> Iterator[PointInGame]:
    """The moment that each layer's steps lead to."""
    for turn in range(last_turn + 1):
        for drawings_left in reversed(range(2 + (turn in bonus_turns))):
            yield PointInGame(turn, drawings_left, is_closed=False)
        yield PointInGame(turn, 0, is_closed=True)


class _Planner:
    def __init__(self, evidence: Evidence, last_turn: int, limits: Limits) -> None:
        self.evidence, self.rules, self.last_turn, self.limits = (
            evidence,
            evidence.rules,
            last_turn,
            limits,
        )
        self.classes = cell_classes(evidence, last_turn, limits.max_cost)
        self.bound = LowerBound(evidence, self.classes, last_turn)
        unbuilt, stock = tuple(len(cells.cells) for cells in self.classes), stock_of(self.classes)
        nothing = frozenset[Project]()
        min_to_go = self.bound.by_counts(BEFORE_SETUP, stock, nothing)
        self.start = State(
            unbuilt, nothing, None, (), nothing, 0, stock, (ROWS,) * COLUMNS, min_to_go, cost=0.0
        )

        # Of the layer that is being made.
        self.moment = BEFORE_SETUP
        self.reached: dict[object, State] = {}
        self.known_options: dict[object, list[_Option]] = {}
        self.work = 0
        # It falls as better states are found.
        self.max_cost = limits.max_cost

    def run(self, budget: Budget) -> Plans:
        layers, width = [[self.start]], inf
        moments = list(_moments(self.last_turn, self.rules.bonus_turns))
        for done, self.moment in enumerate(moments):
            self.reached, self.known_options, self.work, self.max_cost = (
                {},
                {},
                0,
                self.limits.max_cost,
            )
            allowance = budget.for_layer(len(moments) - done, even_shares=3)
            for state in layers[-1]:
                if state.min_total > self.max_cost:
                    break
                if self.work > allowance and self.reached:
                    width = min(width, state.min_total - layers[-1][0].min_total)
                    break
                self._expand(state)
            budget.spend(self.work)
            layers.append(
                sorted(self.reached.values(), key=lambda state: (state.min_total, state.cost))
            )
        for state in layers[-1]:
            left = zip(self.classes, state.unbuilt, strict=True)
            state.to_go = sum(cells.left_over_cost * count for cells, count in left)
        return Plans(layers, self.last_turn, self.classes, width).pruned(self.limits.max_cost)

    def _expand(self, state: State) -> None:
        if self.moment.is_closed:
            self._take_each(state, self._ways_to_close(state.roll), ())
        elif state.to_do:
            self._draw(state, state.roll, 0.0, state.to_do)
        else:
            for roll, roll_cost, tasks in self._openings(state):
                self._draw(state, roll, roll_cost, tasks)

    def _openings(self, state: State) -> Iterator[tuple[Roll | None, float, tuple[Task, ...]]]:
        """Each roll that the turn may have had and its cost, with its tasks in each order that could matter."""
        turn = self.moment.turn
        if turn == SETUP and not self.evidence.rolls[turn]:
            yield None, 0.0, (Task(None, None),) * 2
            return
        bonus = (BONUS,) if turn in self.rules.bonus_turns else ()
        # The order matters only if a column is full, or if a drawing in the wrong column may fill it.
        crowded_from = 1 if self.max_cost >= BREAK and self.limits.max_faults else 0
        for roll, cost in (self.evidence.rolls[turn] or dict.fromkeys(ALL_ROLLS, 0.0)).items():
            if state.cost + cost <= self.max_cost:
                first, second = self.rules.dice_tasks(turn, roll)
                yield roll, cost, (first, second, *bonus)
                if not roll.doubles and min(state.room[die - 1] for die in roll) <= crowded_from:
                    yield roll, cost, (second, first, *bonus)

    def _draw(
        self, state: State, roll: Roll | None, roll_cost: float, tasks: tuple[Task, ...]
    ) -> None:
        """Do the first of the tasks, in each way. Most states of a layer have the same ways, so those are kept."""
        task = tasks[0]
        allowed = (
            tuple(range(COLUMNS))
            if task.column is None
            else self.rules.open_columns(task.column, state.room)
        )
        taken = state.bonuses if task is BONUS else state.setup_drawn
        key = roll, task, allowed, taken
        if key not in self.known_options:
            self.known_options[key] = self._ways_to_draw(roll, roll_cost, task, allowed, taken)
            self.work += len(self.classes) + len(self.known_options[key])
        self._take_each(state, self.known_options[key], tasks[1:])

    def _ways_to_draw(
        self,
        roll: Roll | None,
        roll_cost: float,
        task: Task,
        allowed: tuple[int, ...],
        taken: frozenset[Project],
    ) -> list[_Option]:
        """The cheapest first. A drawing that breaks two rules at once is taken for one missed and one extra."""
        turn, slack = self.moment.turn, self.max_cost - roll_cost
        missed = Fault.NO_BONUS if task is BONUS else Fault.MISSING
        skip = PlanStep(
            turn, roll, task, None, None, missed, allowed, roll_cost + _FAULT_COSTS[missed]
        )
        options = [_Option(skip.fixed_cost, skip, None)]
        for index, cells in enumerate(self.classes):
            misplaced = _column_fault(task, allowed, cells.column)
            if cells.turn_costs[turn] + _FAULT_COSTS[misplaced] > slack or (
                misplaced and not self.limits.max_faults
            ):
                continue
            for project, project_cost in cells.project_costs.items():
                wrong_project = _project_fault(turn, task, taken, project)
                fault = misplaced or wrong_project
                cost = _FAULT_COSTS[fault] + project_cost + cells.turn_costs[turn]
                if cost <= slack and not (misplaced and wrong_project):
                    step = PlanStep(
                        turn,
                        roll,
                        task,
                        cells,
                        project,
                        fault,
                        allowed,
                        roll_cost + _FAULT_COSTS[fault],
                    )
                    options.append(_Option(roll_cost + cost, step, index))
        return sorted(options, key=itemgetter(0))

    def _ways_to_close(self, roll: Roll | None) -> list[_Option]:
        """With nothing more drawn, or with one drawing that the dice did not ask for."""
        if roll not in self.known_options:
            turn, extra = self.moment.turn, _FAULT_COSTS[Fault.EXTRA]
            options = [_Option(0.0, PlanStep(turn, roll, None), None)]
            for index, cells in enumerate(self.classes):
                if cells.likeliest and extra + cells.turn_costs[turn] <= self.max_cost:
                    step = PlanStep(
                        turn, roll, None, cells, cells.likeliest, Fault.EXTRA, (), extra
                    )
                    options.append(_Option(extra + cells.turn_costs[turn], step, index))
            self.known_options[roll] = sorted(options, key=itemgetter(0))
        return self.known_options[roll]

    def _take_each(self, state: State, options: list[_Option], to_do: tuple[Task, ...]) -> None:
        for cost, step, class_index in options:
            so_far = state.cost + cost
            if so_far > self.max_cost:
                break
            if class_index is not None and not state.unbuilt[class_index]:
                continue
            if step.fault and state.faults == self.limits.max_faults:
                continue
            self.work += STEP_WORK
            after = self._after(state, step, class_index, to_do, self.max_cost - so_far)
            if after and so_far + after.min_to_go <= self.max_cost:
                after.cost = min(after.cost, so_far)
                state.onward.append((step, cost, after))
                self.max_cost = min(self.max_cost, so_far + after.min_to_go + self.limits.max_width)

    def _after(
        self,
        state: State,
        step: PlanStep,
        class_index: int | None,
        to_do: tuple[Task, ...],
        slack: float,
    ) -> State | None:
        """The state that a step leads to. `None` if it is new, and the game cannot be finished within `slack`."""
        unbuilt = state.unbuilt if class_index is None else one_less(state.unbuilt, class_index)
        bonuses, setup_drawn = state.bonuses, self.start.setup_drawn
        if step.task is BONUS and step.project in BASIC:
            bonuses |= {step.project}
        elif step.turn == SETUP and to_do and step.project:
            setup_drawn = frozenset([step.project])
        key = (
            unbuilt,
            bonuses,
            step.roll if step.task else None,
            to_do,
            setup_drawn,
            state.faults + bool(step.fault),
        )
        if key in self.reached:
            return self.reached[key]

        by_turn_numbers = self.bound.by_turn_numbers(self.moment, unbuilt)
        if by_turn_numbers > slack:
            return None
        cells = step.cell_class
        stock = without(state.stock, cells.likeliest, cells.column) if cells else state.stock
        by_counts = self.bound.by_counts(self.moment, stock, bonuses)
        if by_counts > slack:
            return None
        room = one_less(state.room, cells.column) if cells else state.room
        after = self.reached[key] = State(*key, stock, room, max(by_turn_numbers, by_counts))
        return after


def _column_fault(task: Task, allowed: tuple[int, ...], column: int) -> Fault | None:
    if column in allowed:
        return None
    return Fault.COLUMN if task.column in allowed else Fault.FULL_COLUMN


def _project_fault(
    turn: int, task: Task, taken: frozenset[Project], project: Project
) -> Fault | None:
    """Where the player picks the project, `taken` are those that they have had already."""
    if task.project:
        return None if project is task.project else Fault.PROJECT
    if project is Project.SQUARE:
        return Fault.PROJECT
    if project in taken:
        return Fault.SETUP_ALIKE if turn == SETUP else Fault.BONUS_TWICE
    return None
