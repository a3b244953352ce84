"""The steps of which a plan is made, the rules that a step may break, and what each step costs."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from operator import attrgetter
from typing import NamedTuple

from village.game.board import Project
from village.game.rules import BONUS, SETUP, Roll, Task
from village.scoring.evidence import BREAK
from village.scoring.search.cell_classes import CellClass


class Fault(Enum):
    """The ways in which one step can break the rules.

    Each value is a tiny cost, in nats, that is added to the cost of a rule break. Where two
    explanations have equally many rule breaks, the one with the likelier faults is then cheaper.
    """

    # The drawing is not a project that the task allows.
    PROJECT = 0.000
    # The task's column was full, and the drawing is not in the column that replaces it.
    FULL_COLUMN = 0.002
    # The bonus is a project that has been a bonus before.
    BONUS_TWICE = 0.003
    # The drawing is in another column, although the task's column had room.
    COLUMN = 0.004
    # Both drawings of the setup are the same project.
    SETUP_ALIKE = 0.005
    # The bonus was not drawn.
    NO_BONUS = 0.012
    # A drawing that the dice asked for was not drawn.
    MISSING = 0.013
    # The turn has a drawing that nothing asked for.
    EXTRA = 0.014

    # The hash of `Enum` is written in Python, and is too slow for the search.
    __hash__ = object.__hash__


_FAULT_COSTS = {None: 0.0} | {fault: BREAK + fault.value for fault in Fault}


class PlanStep(NamedTuple):
    """One drawing that was made or missed, or the close of a turn.

    A step with no `task` closes its turn. Such a step draws nothing, or else one extra drawing.
    """

    turn: int
    roll: Roll | None
    task: Task | None
    # The class and the project are `None` if the step draws nothing.
    cell_class: CellClass | None = None
    project: Project | None = None
    fault: Fault | None = None
    # The columns in which the rules allowed the drawing.
    allowed: tuple[int, ...] = ()
    # The cost of the roll and of the fault, which is the same whichever cell of the class is built.
    fixed_cost: float = 0.0


class StepOption(NamedTuple):
    """A step that the search may take."""

    # The cost of the step if it builds the cheapest cell of its class.
    cost: float
    step: PlanStep
    # The index of the step's class among all the classes, or `None` if the step draws nothing.
    class_index: int | None


class DrawingDue(NamedTuple):
    """A task that the player must do next, with all that decides how the task may be done."""

    turn: int
    roll: Roll | None
    # The cost of reading the dice as this roll. Only the first step of a turn pays it.
    roll_cost: float
    task: Task
    allowed_columns: tuple[int, ...]
    # Where the player picks the project, these are the projects that may not be picked again.
    used_projects: frozenset[Project]


_BY_COST = attrgetter("cost")


def options_to_draw(
    due: DrawingDue, classes: Sequence[CellClass], max_cost: float, may_misplace: bool
) -> list[StepOption]:
    """Return the ways to do a task or to miss it, the cheapest first.

    No step breaks two rules at once. The search explains a wrong project in a wrong column as one
    missed drawing and one extra drawing.
    """
    turn, roll, roll_cost, task, allowed, used_projects = due
    slack = max_cost - roll_cost

    missed = Fault.NO_BONUS if task is BONUS else Fault.MISSING
    cost_to_miss = roll_cost + _FAULT_COSTS[missed]
    step = PlanStep(turn, roll, task, None, None, missed, allowed, cost_to_miss)
    options = [StepOption(cost_to_miss, step, None)]

    for class_index, cell_class in enumerate(classes):
        column_fault = _column_fault(task, allowed, cell_class.column)
        if column_fault and not may_misplace:
            continue
        turn_cost = cell_class.turn_costs[turn]
        if turn_cost + _FAULT_COSTS[column_fault] > slack:
            continue
        for project, project_cost in cell_class.project_costs.items():
            project_fault = _project_fault(turn, task, used_projects, project)
            if column_fault and project_fault:
                continue
            fault = column_fault or project_fault
            fault_cost = _FAULT_COSTS[fault]
            cost = fault_cost + project_cost + turn_cost
            if cost <= slack:
                fixed_cost = roll_cost + fault_cost
                step = PlanStep(turn, roll, task, cell_class, project, fault, allowed, fixed_cost)
                options.append(StepOption(roll_cost + cost, step, class_index))
    return sorted(options, key=_BY_COST)


def options_to_close(
    turn: int, roll: Roll | None, classes: Sequence[CellClass], max_cost: float
) -> list[StepOption]:
    """Return the ways to close a turn, the cheapest first.

    A turn closes with nothing more drawn, or with one drawing that the dice did not ask for.
    `max_cost` limits only the options that have such a drawing.
    """
    fault_cost = _FAULT_COSTS[Fault.EXTRA]
    options = [StepOption(0.0, PlanStep(turn, roll, None), None)]
    for class_index, cell_class in enumerate(classes):
        project = cell_class.likeliest
        cost = fault_cost + cell_class.turn_costs[turn]
        if project and cost <= max_cost:
            step = PlanStep(turn, roll, None, cell_class, project, Fault.EXTRA, (), fault_cost)
            options.append(StepOption(cost, step, class_index))
    return sorted(options, key=_BY_COST)


def _column_fault(task: Task, allowed_columns: tuple[int, ...], column: int) -> Fault | None:
    if column in allowed_columns:
        return None
    if task.column in allowed_columns:
        return Fault.COLUMN
    return Fault.FULL_COLUMN


def _project_fault(
    turn: int, task: Task, used_projects: frozenset[Project], project: Project
) -> Fault | None:
    if task.project:
        return None if project is task.project else Fault.PROJECT
    # The task lets the player pick any basic project that is not used yet.
    if project is Project.SQUARE:
        return Fault.PROJECT
    if project in used_projects:
        return Fault.SETUP_ALIKE if turn == SETUP else Fault.BONUS_TWICE
    return None
