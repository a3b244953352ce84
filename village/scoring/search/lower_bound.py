"""The least that it can cost to finish a plan: the admissible heuristic with which the search prunes.

**Invariant: the bound is never above the cost of the cheapest way to finish.** If it were, the search would drop the
true game without a word. tests/scoring/test_lower_bound.py checks it against a search that has no bound.

The *stock* is the unbuilt cells, each taken for its likeliest project. The *demand* is what the likeliest rolls still
ask for. Where the two differ, a *repair* is needed: a rule break, or a drawing or a die that is read otherwise.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from math import inf
from operator import mul
from typing import NamedTuple

from village.game.board import BASIC, COLUMNS, PROJECTS, ROWS, Project
from village.game.rules import SETUP, Task
from village.scoring.evidence import BREAK, Evidence
from village.scoring.search.cell_classes import CellClass

# For each project, the number of cells in each column.
Stock = tuple[tuple[int, ...], ...]


class PointInGame(NamedTuple):
    """A point in the game. The dice of `turn` have been rolled, and those of later turns have not."""

    turn: int
    drawings_left: int
    is_closed: bool


BEFORE_SETUP = PointInGame(SETUP - 1, 0, is_closed=True)


def stock_of(classes: Sequence[CellClass]) -> Stock:
    counts = [[0] * COLUMNS for _ in PROJECTS]
    for cells in classes:
        if cells.likeliest:
            counts[PROJECTS.index(cells.likeliest)][cells.column] += len(cells.cells)
    return tuple(map(tuple, counts))


def one_less(counts: tuple[int, ...], place: int) -> tuple[int, ...]:
    fewer = list(counts)
    fewer[place] -= 1
    return tuple(fewer)


def without(stock: Stock, project: Project | None, column: int) -> Stock:
    if project is None:
        return stock
    fewer, place = list(stock), PROJECTS.index(project)
    fewer[place] = one_less(stock[place], column)
    return tuple(fewer)


class LowerBound:
    """The larger of two bounds, by counts and by turn numbers. Both may count a cell that is left over."""

    def __init__(self, evidence: Evidence, classes: Sequence[CellClass], last_turn: int) -> None:
        self._last_turn, self._drawings_after = last_turn, evidence.rules.drawings_after
        self._bonus_turns = tuple(turn for turn in evidence.rules.bonus_turns if turn <= last_turn)
        self._projects = [
            _ProjectBound(project, evidence, classes, last_turn) for project in PROJECTS
        ]
        drawn = [cells for cells in classes if cells.likeliest]
        blank = [cells for cells in classes if not cells.likeliest]
        self._costs_to_drop = _repairs(cells.left_over_cost for cells in drawn for _ in cells.cells)
        self._costs_to_add = _repairs(
            min(cells.project_costs.values()) for cells in blank for _ in cells.cells
        )
        self._cell_costs_from = _cell_costs_from_each_turn(classes, last_turn)
        self._known: dict[tuple[PointInGame, Stock, frozenset[Project]], float] = {}

    def by_turn_numbers(self, at: PointInGame, unbuilt: Sequence[int]) -> float:
        """Each cell that is left is built in one of the turns to come, or never. `unbuilt` counts them by class."""
        cost: float = sum(map(mul, unbuilt, self._cell_costs_from[at.turn + at.is_closed]))
        return cost

    def by_counts(self, at: PointInGame, stock: Stock, bonuses: frozenset[Project]) -> float:
        """`bonuses` are the projects that have been one."""
        cost = self._known.get((at, stock, bonuses))
        if cost is None:
            cost = self._known[at, stock, bonuses] = self._by_counts(at, stock, bonuses)
        return cost

    def _by_counts(self, at: PointInGame, stock: Stock, bonuses: frozenset[Project]) -> float:
        # One repair supplies at most one drawing, of one project, so the projects' costs add up.
        bonuses_due, to_supply = _bonuses_due(at, self._bonus_turns, bonuses), 0.0
        for bound, by_column in zip(self._projects, stock, strict=True):
            to_supply += bound.cost_to_supply(at.turn, by_column, bound.project in bonuses_due)

        drawn_by_end_of_turn = self._drawings_after[at.turn] if at.turn >= SETUP else 0
        still_to_draw = (
            at.drawings_left + self._drawings_after[self._last_turn] - drawn_by_end_of_turn
        )
        surplus = sum(map(sum, stock)) - still_to_draw
        if surplus >= 0:
            # Getting rid of a cell supplies nothing, so each one too many is a repair of its own.
            return to_supply + _cheapest(surplus, self._costs_to_drop)
        # A drawing that was forgotten, or taken for blank, may be the very one that is lacking: one repair does both.
        return max(to_supply, _cheapest(-surplus, self._costs_to_add))


class _ProjectBound:
    """What it costs at least to make up for the drawings of one project that are in demand and not in stock."""

    def __init__(
        self, project: Project, evidence: Evidence, classes: Sequence[CellClass], last_turn: int
    ) -> None:
        self.project, self._evidence, self._last_turn = project, evidence, last_turn
        self._heights = Counter(cells.column for cells in classes for _ in cells.cells)
        # For each column, what it costs to read each of its other cells as this project.
        self._rereadings: list[list[float]] = [[] for _ in range(COLUMNS)]
        for cells in classes:
            if cells.likeliest is not project and cells.project_costs.get(project, inf) < BREAK:
                self._rereadings[cells.column] += [cells.project_costs[project]] * len(cells.cells)
        # For each turn, the columns in which the later ones demand it, and what it costs to be rid of each demand.
        self._demand_after: dict[int, list[tuple[int | None, float]]] = {last_turn: []}
        for turn in range(last_turn, SETUP - 1, -1):
            self._demand_after[turn - 1] = self._demand_after[turn] + self._demand_of(turn)
        self._known: dict[tuple[int, tuple[int, ...], bool], float] = {}

    def _demand_of(self, turn: int) -> list[tuple[int | None, float]]:
        """The setup and an unknown roll demand nothing for sure."""
        rolls = self._evidence.rolls[turn]
        if not rolls:
            return []
        likeliest, *others = sorted(rolls, key=rolls.__getitem__)
        # Another roll may be rid of two demands, so each is charged half its cost.
        to_cancel = rolls[others[0]] / 2 if others else inf
        tasks = self._evidence.rules.dice_tasks(turn, likeliest)
        return [
            (self._sure_column(task), to_cancel) for task in tasks if task.project is self.project
        ]

    def _sure_column(self, task: Task) -> int | None:
        """A column that may fill up passes its drawings on, so it promises nothing."""
        return (
            task.column if task.column is not None and self._heights[task.column] < ROWS else None
        )

    def cost_to_supply(
        self, turn: int, stock_by_column: tuple[int, ...], is_bonus_due: bool
    ) -> float:
        key = turn, stock_by_column, is_bonus_due
        cost = self._known.get(key)
        if cost is None:
            cost = self._known[key] = self._cost_to_supply(*key)
        return cost

    def _cost_to_supply(
        self, turn: int, stock_by_column: tuple[int, ...], is_bonus_due: bool
    ) -> float:
        """Counted over the whole village, and column by column. Both may count one drawing, so the larger is taken."""
        demand, in_all, in_columns = self._demand_after[turn], 0.0, 0.0
        lacking = len(demand) + is_bonus_due - sum(stock_by_column)
        if lacking > 0:
            rereadings = [cost for column in self._rereadings for cost in column]
            in_all = _cheapest(
                lacking, _repairs(rereadings + [to_cancel for _, to_cancel in demand])
            )
        columns = [column for column, _ in demand if column is not None]
        for column in set(columns):
            lacking = columns.count(column) - stock_by_column[column]
            if lacking > 0:
                cancellings = [to_cancel for demanded, to_cancel in demand if demanded == column]
                in_columns += _cheapest(lacking, _repairs(self._rereadings[column] + cancellings))
        return max(in_all, in_columns)


def _repairs(costs: Iterable[float]) -> list[float]:
    """Those that are cheaper than a rule break, the cheapest first."""
    return sorted([cost for cost in costs if cost < BREAK])


def _cheapest(count: int, repairs: list[float]) -> float:
    """The cost of so many of the repairs, and of a rule break for each that is missing."""
    return sum(repairs[:count]) + BREAK * max(0, count - len(repairs)) if count else 0.0


@cache
def _bonuses_due(
    at: PointInGame, bonus_turns: tuple[int, ...], used: frozenset[Project]
) -> frozenset[Project]:
    """The projects that must still be a bonus. None is sure unless there are as many bonuses left as projects."""
    # The bonus is the last drawing of its turn.
    first_open = at.turn if at.drawings_left else at.turn + 1
    to_come = [turn for turn in bonus_turns if first_open <= turn]
    unused = frozenset(BASIC) - used
    return unused if len(unused) == len(to_come) else frozenset()


def _cell_costs_from_each_turn(
    classes: Sequence[CellClass], last_turn: int
) -> dict[int, list[float]]:
    """For each class, the least that one of its cells costs if it is not built before that turn."""
    costs_from = {last_turn + 1: [cells.left_over_cost for cells in classes]}
    for turn in range(last_turn, SETUP - 1, -1):
        built_now = [cells.turn_costs[turn] for cells in classes]
        costs_from[turn] = list(map(min, built_now, costs_from[turn + 1]))
    return costs_from
